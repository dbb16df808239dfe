import re
import sys
from typing import Annotated

import typer
from msgspec.structs import replace

from golemctl.arguments import JsonFlag, SessionName, TimeoutOption, as_text, host_of
from golemctl.output import REFUSED, WRONG_USAGE, CommandError, describe_prompt, print_json, warn
from golemctl.standard_input import read_message
from golemd.client import Golem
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
    timeout: TimeoutOption = None,
    json: JsonFlag = False,
) -> None:
    """Submit one message, and confirm that the program took it."""
    message = read_message() if text == "-" else text
    outcome = Golem(host=host_of(context)).send(name, message, wait=wait, now=now, timeout=timeout)
    if json:
        print_json({"session": outcome.session, "output": outcome.output})
    elif wait:
        if prompt := outcome.session.prompt:
            prompt = replace(prompt, context=_untold_context(prompt.context, message, outcome.output))
        if shown := "\n\n".join(filter(None, (outcome.output, describe_prompt(prompt) if prompt else ""))):
            print(shown)
        if outcome.session.error and outcome.session.state == "idle":
            warn(f"the turn ended in an error: {outcome.session.error}")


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
    choice: Annotated[
        str | None,
        typer.Argument(metavar="[CHOICE]", help="A number, a label or text. With - or none, it is read from you."),
    ] = None,
    prompt: Annotated[
        str | None, typer.Option("--prompt", metavar="ID", help="Only if this prompt is open.", callback=as_text)
    ] = None,
) -> None:
    """Answer the open prompt, and confirm that it closed."""
    golem, private = Golem(host=host_of(context)), choice in (None, "-")
    if choice is None or private:
        choice, prompt = _ask_user(golem, name, prompt) if sys.stdin.isatty() else (read_message(), prompt)
    golem.answer(name, choice, prompt=prompt, private=private)


def _ask_user(golem: Golem, name: str, wanted: str | None) -> tuple[str, str]:
    """Show the prompt and read an answer. Return the answer, and the id of the prompt that was shown."""
    import getpass

    session = golem.wait(name, ("working", "blocked", "idle", "exited"))
    if not (prompt := session.prompt) or wanted not in (None, prompt.id):
        raise CommandError(f"{session.name} has no such prompt open; it is {session.state}", REFUSED)
    try:
        if prompt.secret:
            return getpass.getpass(f"{session.name}: {one_line(prompt.question)} "), prompt.id
        print(describe_prompt(prompt), "Your answer: ", sep="\n", end="", file=sys.stderr, flush=True)
        return input(), prompt.id
    except EOFError:
        raise CommandError("no answer was given, so nothing was typed", REFUSED) from None


def keys(
    context: typer.Context,
    name: SessionName,
    names: Annotated[list[str], typer.Argument(metavar="KEY...", help="Such as enter, esc, down, ctrl-c or y.")],
) -> None:
    """Press keys, whatever the session is doing."""
    try:
        list(map(parse_key, names))
    except ValueError as error:
        raise CommandError(f"{error}; `golemctl send` types text", WRONG_USAGE) from None
    Golem(host=host_of(context)).keys(name, *names)


def interrupt(context: typer.Context, name: SessionName) -> None:
    """Stop the current turn, and keep the session."""
    if not (outcome := Golem(host=host_of(context)).interrupt(name)).acted:
        print(f"{outcome.session.name} is idle; there was nothing to stop.", file=sys.stderr)
