import contextlib
import subprocess
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from golemctl.arguments import OptionalSessionName, OptionalSessionNames, SessionName, SessionNames, as_text, host_of
from golemctl.attach.console import probe_terminal
from golemctl.output import WRONG_USAGE, CommandError, warn
from golemctl.several import for_each, report, side_by_side, targets
from golemd.client import ClientError, Golem
from golemd.client.blocking import connect
from golemd.client.caller import describe_caller
from golemd.client.errors import if_unanswered
from golemd.protocol import messages
from golemd.protocol.text import counted

if TYPE_CHECKING:
    from golemd.client.remote import Host


def kill(context: typer.Context, names: SessionNames) -> int:
    """Hang up on sessions' programs, and kill those that stay."""
    status = 0
    for failure in filter(None, side_by_side(targets(context, names), _kill)):
        status = report(failure, status)
    return status


def _kill(host: "Host | None", name: str) -> None:
    golem = Golem(host=host)
    golem.kill(name)
    with contextlib.suppress(ClientError):  # it may have been removed already
        if left := golem.session(name).queued:
            warn(f"{counted(len(left), 'queued message')} not delivered; see `golemctl queue {name}`")


def rm(
    context: typer.Context,
    names: OptionalSessionNames = None,
    exited: Annotated[bool, typer.Option("--exited", help="All that have exited.")] = False,
) -> int:
    """Forget sessions that have exited."""
    if bool(names) == exited:
        raise CommandError("name one or more sessions, or give --exited", WRONG_USAGE)
    if not names:
        names = [session.name for session in Golem(host=host_of(context)).ls() if session.state == "exited"]
    return for_each(context, names, _remove)


def _remove(host: "Host | None", name: str) -> None:
    golem = Golem(host=host)
    session = golem.session(name)
    for message in golem.queue(name) if session.queued and session.state == "exited" else ():
        warn(f"this was queued and is not known to have arrived: {message.text or '(its text is lost)'}")
    if not session.worktree:
        golem.rm(name)
        return
    from golemctl import hosts
    from golemctl.worktrees.worktree import tidy_up

    if not host:
        golem.rm(name)
        tidy_up(session.worktree)
    elif status := subprocess.call(hosts.command_on(host, ["rm", name])):
        raise CommandError(f"{name} was not removed on {host.name}", status)


def rename(
    context: typer.Context,
    name: SessionName,
    new: Annotated[str, typer.Argument(metavar="NEW", help="Its new name.", callback=as_text)],
) -> None:
    """Give a session another name."""
    with connect(host=host_of(context)) as client:
        client.request(messages.Rename(name, new), messages.Done)


def restart(
    context: typer.Context,
    name: OptionalSessionName = None,
    everything: Annotated[bool, typer.Option("--all", help="Every agent and worker that a reboot ended.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Continue its conversation, however it ended.")] = False,
) -> None:
    """Run an exited session's command again, in your environment."""
    if (name is None) != everything:
        raise CommandError("name one session, or give --all", WRONG_USAGE)
    with connect(host=host_of(context)) as client:
        caller = describe_caller(probe_terminal(), client.login)
        one = messages.Resume if resume else messages.Restart
        request = messages.RestartAll(caller) if name is None else one(name, caller)
        with if_unanswered():
            restarted = client.request(request, messages.Sessions, extra_seconds=60)
    for session in restarted.sessions:
        print(session.name, flush=True)
    failures = restarted.warning.split("\n") if restarted.warning else []
    for line in restarted.notices + failures[:-1]:
        warn(line)
    if failures:
        raise CommandError(failures[-1])
    if not (restarted.sessions or restarted.notices):
        print("No agent or worker was ended by a reboot or a logout.", file=sys.stderr)
