import re
import sys
from typing import Annotated

import typer
from msgspec.structs import replace

from golemctl.arguments import JsonFlag, SessionName, TimeoutOption, as_text, host_of
from golemctl.choices import HOW_TO_TICK, read_choices
from golemctl.output import INCOMPLETE, PARTIAL, REFUSED, WRONG_USAGE, CommandError, describe_prompt, print_json, warn
from golemctl.standard_input import read_message
from golemd.client import Golem, Prompt
from golemd.protocol.keys import parse_key
from golemd.protocol.text import one_line

_LEAD = re.compile(r"\s*(?:\w*[>❯›]+|(?i:you|user|me|human):) ")  # before a program's echo of a message
_ECHO_CHARACTERS = 40


def send(
    context: typer.Context,
    name: SessionName,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The message, or - to read it from standard input.")],
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the turn to end, and print its output.")] = False,
    now: Annotated[bool, typer.Option("--now", help="Type it even while the session is working.")] = False,
    queue: Annotated[
        bool, typer.Option("--queue", help="Return at once; it is typed when the session is ready.")
    ] = False,
    timeout: TimeoutOption = None,
    json: JsonFlag = False,
) -> None:
    """Submit one message, and confirm that the program took it."""
    if queue and (wait or now or timeout is not None):
        raise CommandError("--queue returns at once, so give no --wait, --now or --timeout with it", WRONG_USAGE)
    message = read_message() if text == "-" else text
    if queue:
        _enqueue(Golem(host=host_of(context)), name, message, json=json)
        return
    outcome = Golem(host=host_of(context)).send(name, message, wait=wait, now=now, timeout=timeout)
    if json:
        print_json({"session": outcome.session, "output": outcome.output, "incomplete": outcome.incomplete})
    elif wait:
        if prompt := outcome.session.prompt:
            prompt = replace(prompt, context=_untold_context(prompt.context, message, outcome.output))
        if shown := "\n\n".join(filter(None, (outcome.output, describe_prompt(prompt) if prompt else ""))):
            print(shown, flush=True)
        if outcome.incomplete:
            warn(INCOMPLETE.format(name=outcome.session.name))
        if outcome.session.error and outcome.session.state == "idle":
            warn(f"the turn ended in an error: {outcome.session.error}")


def _enqueue(golem: Golem, name: str, message: str, *, json: bool) -> None:
    queued = golem.enqueue(name, message)
    session = golem.session(name)
    print_json({"session": session, "output": "", "id": queued.id}) if json else print(queued.id, flush=True)
    if session.queue_problem:
        warn(f"the queue is on hold, so this waits too; see `golemctl queue {session.name}`")


def _untold_context(context: str, message: str, output: str) -> str:
    """Return the part of a prompt's context that the turn's output has not shown.

    Without a frame around the prompt, its context includes earlier turns.
    """
    lines, start = context.split("\n"), message.strip().partition("\n")[0][:_ECHO_CHARACTERS].rstrip()
    if lines[-1] in output.splitlines()[-1:]:
        return ""
    echoes = [at for at, line in enumerate(lines) if (lead := _LEAD.match(line)) and line.startswith(start, lead.end())]
    return "\n".join(lines[echoes[-1] + 1 :]) if start and echoes else context


def answer(
    context: typer.Context,
    name: SessionName,
    choices: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[CHOICE]...",
            help="A number, a label or text; several at a multi-select. With - or no CHOICE, it is read from you.",
        ),
    ] = None,
    text: Annotated[
        str | None,
        typer.Option("--text", metavar="TEXT", help="For the field that the option opens, or to follow a refusal."),
    ] = None,
    none: Annotated[bool, typer.Option("--none", help="Submit a multi-select with nothing ticked.")] = False,
    prompt: Annotated[
        str | None, typer.Option("--prompt", metavar="ID", help="Only if this prompt is open.", callback=as_text)
    ] = None,
) -> None:
    """Answer the open prompt, and confirm that it closed."""
    golem, choices = Golem(host=host_of(context)), choices or []
    if none and choices:
        raise CommandError("--none ticks nothing, so give no CHOICE with it", WRONG_USAGE)
    if "-" in choices and len(choices) > 1:
        raise CommandError("- reads all the choices, so give no other with it", WRONG_USAGE)
    if is_read := not none and choices in ([], ["-"]):
        session = golem.session(name)
        if not (asked := session.prompt) or prompt not in (None, asked.id):
            problem = "asks nothing" if prompt is None else "has no such prompt open"
            raise CommandError(f"{session.name} {problem}; it is {session.state}", REFUSED)
        prompt, choices = asked.id, _read_answer(session.name, asked)
    golem.answer(name, choices, text=text, prompt=prompt, private=is_read and text is None)


def _read_answer(name: str, prompt: Prompt) -> list[str]:
    """Read the choices from standard input. At a terminal, show the prompt first."""
    import getpass

    try:
        if not sys.stdin.isatty():
            return read_choices(prompt, read_message()) if prompt.multiple else [read_message()]
        if prompt.secret:
            return [getpass.getpass(f"{PARTIAL}\n" * prompt.partial + f"{name}: {one_line(prompt.question)} ")]
        request = HOW_TO_TICK if prompt.multiple else "Your answer"
        print(describe_prompt(prompt), f"{request}: ", sep="\n", end="", file=sys.stderr, flush=True)
        return read_choices(prompt, input())
    except EOFError:
        raise CommandError("no answer was given, so nothing was typed", REFUSED) from None
    except ValueError as error:
        raise CommandError(str(error), REFUSED) from None


def keys(
    context: typer.Context,
    name: SessionName,
    names: Annotated[list[str], typer.Argument(metavar="KEY...", help="Such as enter, esc, down, ctrl-c or y.")],
) -> None:
    """Press keys, whatever the session is doing."""
    try:
        list(map(parse_key, names))
    except ValueError as error:
        raise CommandError(f"{error} (`golemctl send` types text)", WRONG_USAGE) from None
    Golem(host=host_of(context)).keys(name, *names)


def interrupt(context: typer.Context, name: SessionName) -> None:
    """Stop the current turn, and keep the session."""
    if not (outcome := Golem(host=host_of(context)).interrupt(name)).acted:
        print(f"{outcome.session.name} is idle; there was nothing to stop.", file=sys.stderr)
