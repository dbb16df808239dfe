"""Starting, entering, stopping, renaming and restarting sessions, and running tools in them."""

import json
import os
import shlex
from functools import partial

from golemctl.top.columns import folder_of
from golemctl.top.context import SLIPPED, Context
from golemctl.top.dialogs import AskChoice, Choice
from golemctl.top.feeds import host_named
from golemctl.top.requests import address, golem_on, golemctl
from golemd.client import ClientError
from golemd.client.blocking import connect
from golemd.protocol import messages
from golemd.protocol.model import SessionInfo
from golemd.protocol.text import one_line


def attach(top: Context, session: SessionInfo) -> None:
    top.requests.run_in_terminal("attach", address(session))


def focus(top: Context, session: SessionInfo) -> None:
    def bring_up() -> None:
        golemctl("focus", address(session))
        is_in_popup = "TMUX" in os.environ and "TMUX_PANE" not in os.environ
        if is_in_popup and not top.requests.unfinished:  # it would cover what was brought up
            top.app.call_later(top.app.exit)

    top.requests.act(f"Bringing up {session.name}", bring_up)


def interrupt(top: Context, session: SessionInfo) -> None:
    top.requests.act(f"Interrupting {session.name}", lambda: golem_on(session.host).interrupt(session.id))


def start(top: Context) -> None:
    beside, draft = top.inbox.selected, ("", "command")
    host, folder = (beside.host, beside.cwd) if beside else (next(iter(top.inbox.sources)), None)

    def take(command: str) -> None:
        def run() -> SessionInfo:
            try:
                return golem_on(host).run(shlex.split(command), cwd=folder)
            except ValueError:
                raise ValueError("a quote or a backslash is left open; close it") from None

        if command.strip():
            top.requests.act(f"Starting {one_line(command, 60)}", run, top.keeper(draft, command, "n"))

    place = f"{host + ':' if host else ''}{one_line(folder_of(beside)) if beside else '.'}"
    top.ask_text(f"Command to start in {place}", take, draft)


def kill(top: Context, session: SessionInfo) -> None:
    verb = "Remove" if session.state == "exited" else "Kill"

    def request() -> str | None:
        if verb == "Remove":  # the command also tidies up its worktree
            return golemctl("rm", address(session))[1]
        golem = golem_on(session.host)
        if golem.session(session.id).pid != session.pid:
            raise ClientError("it has been restarted meanwhile; press k again to kill the new run")
        golem.kill(session.id)
        return None

    confirm = partial(top.requests.act, f"{verb} {session.name}", request)
    top.ask(AskChoice(f"{verb} {session.name}?", [("No", None), (verb, confirm)]))


def rename(top: Context, session: SessionInfo) -> None:
    draft, has_slipped = (session.id, "name"), top.has_slipped

    def request(name: str) -> None:
        with connect(host=host_named(session.host)) as client:
            client.request(messages.Rename(session.id, name), messages.Done)

    def take(name: str) -> None:
        if has_slipped:
            top.status.complain(f"Nothing was renamed. {SLIPPED}.")
        elif name.strip():
            top.requests.act(f"Renaming {session.name}", partial(request, name.strip()), top.keeper(draft, name, "r"))

    top.ask_text(f"New name for {session.name}", take, draft)


def restart(top: Context, session: SessionInfo) -> None:
    if session.state != "exited":
        top.status.say(f"{session.name} still runs; k kills it, and then R restarts it.")
        return

    def run(*flags: str) -> None:
        top.requests.act(f"Restarting {session.name}", lambda: golemctl("restart", address(session), *flags)[1])

    choices: list[Choice] = [("Run its command again", run), ("Continue its conversation", partial(run, "--resume"))]
    top.ask(AskChoice(f"Restart {session.name}", choices[::-1] if session.conversation else choices))


def run_tool(top: Context) -> None:
    session = top.inbox.selected
    host = session.host if session else next(iter(top.inbox.sources))
    where, target = ["--host", host] if host else [], ["-s", session.id] if session else []
    top.ask(dialog := AskChoice("Looking for tools…", []))

    def offer(tools: list[dict[str, str]]) -> None:
        run = partial(top.requests.run_in_terminal, *where, "tool", *target, "-i", pause=True)
        choices = [(one_line(f"{tool['category']}: {tool['label']}"), partial(run, tool["name"])) for tool in tools]
        dialog.extend(f"Which tool{f', for {session.name}' if session else ''}?", choices)

    top.requests.fetch(lambda: json.loads(golemctl(*where, "tools", *target, "--json")[0]), offer, dialog.extend)
