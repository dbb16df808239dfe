import os
import sys
from pathlib import Path
from typing import Annotated, Any

import trio
import typer

from golemctl.arguments import JsonFlag, as_text, session_names
from golemctl.output import FAILED, REFUSED, WRONG_USAGE, CommandError, print_json, warn
from golemd.approval import MANUAL_TOOL_MARK
from golemd.client import ClientError, NotRunningError, errors
from golemd.client.blocking import connect
from golemd.protocol import messages
from golemd.protocol.text import one_line, plain_lines
from golemd.protocol.ui import ApprovalRequest, Decision, Field, ToolInfo, ToolOutcome
from golemd.storage import StorageError
from golemd.tools import flags
from golemd.tools import trust as trusting
from golemd.tools.approval import Approver, read_decision
from golemd.tools.call import Call
from golemd.tools.definition import ToolContext
from golemd.tools.errors import ToolError
from golemd.tools.loading import Toolbox, load_tools
from golemd.tools.sandbox import Sandbox

SessionOption = Annotated[
    str | None,
    typer.Option(
        "-s",
        "--session",
        metavar="NAME",
        help="A worker, or a session's folder.",
        autocompletion=session_names,
        callback=as_text,
    ),
]


class _Place:
    """Where a tool runs: in a worker, or in this process, in some folder."""

    def __init__(self, session: str | None, *, quiet: bool = False) -> None:
        if session and ":" in session:
            raise CommandError(
                f"put the host first: golemctl --host {session.rpartition(':')[0]} tool -s NAME", WRONG_USAGE
            )
        with connect(start=not quiet) as client:
            self.found = client.request(messages.Locate(session), messages.Whereabouts)
        self.session, self.toolbox = session, Toolbox()
        if self.found.tools is None:
            os.chdir(self.found.cwd or ".")
            self.toolbox = load_tools(Path.cwd())
            for problem in () if quiet else self.toolbox.problems:
                warn(problem)

    @property
    def tools(self) -> list[ToolInfo]:
        return self.toolbox.manual if self.found.tools is None else self.found.tools

    def call(self, name: str, arguments: dict[str, Any], *, approved: bool) -> ToolOutcome:
        if self.session and self.found.tools is not None:
            with connect() as client:
                client.send(messages.CallTool(self.session, name, arguments, approved))
                return errors.expect(client.receive(), messages.ToolDone).outcome
        context = ToolContext(Sandbox(Path.cwd()), by_model=self.found.origin == "agent")
        call, approver = Call(self.toolbox.tools[name], arguments, context), Approver("interactive", _refuse)
        unapproved = None if approved else call.unapproved(approver)
        return unapproved or trio.run(call.run, approver, "given" if approved else "ask")

    def check_answers(self) -> None:
        """Refuse if a person gave this command and an agent has typed since, so that the answers may be its."""
        with connect() as client:
            now = client.request(messages.Locate(), messages.Whereabouts)
        if now.origin != self.found.origin:
            raise CommandError(_explained("only a person can answer for a manual tool", now), REFUSED)


def _explained(refusal: str, found: messages.Whereabouts) -> str:
    return f"{refusal} ({found.why})" if found.why else refusal


async def _refuse(_: ApprovalRequest) -> Decision:
    return "no"


def tools(session: SessionOption = None, json: JsonFlag = False) -> None:
    """List the manual tools, by category."""
    found = sorted(_Place(session).tools, key=lambda info: (info.category, info.name))
    print_json(found) if json else print(plain_lines(flags.describe_tools(found)))


def _complete(ctx: typer.Context, incomplete: str) -> list[str]:
    try:
        known = _Place(ctx.params.get("session"), quiet=True).tools
    except NotRunningError:
        known = load_tools(Path.cwd()).manual
    except (ClientError, OSError):
        return []
    words = [*(ctx.params.get("words") or ()), *ctx.args]
    if not words:
        return [info.name for info in known if info.name.startswith(incomplete)]
    return [
        word for info in known if info.name == words[0] for word in flags.complete_flags(info, words[-1], incomplete)
    ]


def tool(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="TOOL [--FIELD VALUE...]", help="`TOOL --help` lists its fields.", autocompletion=_complete
        ),
    ],
    session: SessionOption = None,
    interactive: Annotated[bool, typer.Option("-i", "--interactive", help="Ask for the fields not given.")] = False,
    yes: Annotated[bool, typer.Option("-y", "--yes", help="Approve it without being asked.")] = False,
) -> None:
    """Run a manual tool."""
    if session is None and "-s" in words[1:-1]:
        at = words.index("-s", 1)
        session, words = as_text(words[at + 1]), words[:at] + words[at + 2 :]
    place = _Place(session)
    try:
        info = flags.find_tool(place.tools, words[0])
    except ToolError as error:
        if words[0] in place.toolbox.tools:
            raise CommandError(f"{words[0]} is for models only; `golemctl tools` lists yours", REFUSED) from None
        raise CommandError(str(error)) from None
    try:
        given = flags.parse_flags(info, [as_text(word) or "" for word in words[1:]] + ["-i"] * interactive)
    except ToolError as error:
        raise CommandError(str(error), WRONG_USAGE) from None
    if given.help:
        print(plain_lines(flags.describe_tool(info)))
        return
    for field in info.fields if given.interactive else ():
        given.values |= {} if field.name in given.values else _ask_for(field)
    if given.interactive:
        place.check_answers()
    outcome = place.call(info.name, given.values, approved=yes or given.yes)
    if outcome.unapproved:
        _confirm(info.name, outcome.unapproved)
        place.check_answers()
        outcome = place.call(info.name, given.values, approved=True)
    _report(info.name, outcome, place.found)


def _ask_for(field: Field) -> dict[str, Any]:
    options = f" [{'/'.join(flags.choices(field))}]" if flags.choices(field) else ""
    while True:
        text = _ask(f"{flags.form_question(field).removesuffix(':')}{options}: ")
        if text is None:
            raise CommandError(f"the input ended before {field.name}; give {field.flag}", WRONG_USAGE)
        try:
            return flags.form_value(field, text)
        except ToolError as error:
            warn(str(error))


def _confirm(name: str, request: ApprovalRequest) -> None:
    if not sys.stdin.isatty():
        raise CommandError(f"{name} needs approval, and there is no terminal to ask on; give --yes", REFUSED)
    print(plain_lines(request.context.expandtabs(4)), file=sys.stderr)
    if read_decision(_ask(f"{MANUAL_TOOL_MARK} {request.question} [y/N] ") or "") != "yes":
        raise CommandError(f"approval was denied, so {name} did not run", REFUSED)


def _ask(question: str) -> str | None:
    print(one_line(question), end="", file=sys.stderr, flush=True)
    line = sys.stdin.buffer.readline()
    return line.decode("utf-8-sig", "replace").rstrip("\r\n") if line else None


def _report(name: str, outcome: ToolOutcome, found: messages.Whereabouts) -> None:
    text = plain_lines(outcome.text.expandtabs(4)) if sys.stdout.isatty() else outcome.text
    if outcome.state == "done":
        print(text.removesuffix("\n"))
        return
    output, _, last = text.rstrip().rpartition("\n")
    if output:
        print(output)
    raise CommandError(
        _explained(last, found) if outcome.state == "denied" else f"{name} failed: {last}",
        REFUSED if outcome.state == "denied" else FAILED,
    )


def trust(revoke: Annotated[bool, typer.Option("--revoke", help="Stop trusting them.")] = False) -> None:
    """Allow this project's .golem/tools/*.py to run, as they are now."""
    if not (folder := trusting.project_tools_folder(Path.cwd())):
        raise CommandError("this project has no .golem/tools folder; run this in one that has")
    with connect() as client:
        found = client.request(messages.Locate(None), messages.Whereabouts)
    if found.origin == "agent" and not revoke:
        refusal = "only a person can trust tool files; ask the user to run `golemctl trust`"
        raise CommandError(_explained(refusal, found), REFUSED)
    sources = trusting.read_sources(folder)
    try:
        trusting.set_trust(folder, None if revoke else sources)
    except StorageError as error:
        raise CommandError(str(error)) from None
    for path in sources:
        print(f"{'no longer trusted' if revoke else 'trusted'} {one_line(str(path))}")
