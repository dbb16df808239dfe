from typing import Annotated

import typer

from golemctl.arguments import as_text, session_names
from golemctl.output import WRONG_USAGE, CommandError
from golemctl.reporting import STATES, send_report


def report(
    state: Annotated[str, typer.Argument(metavar="STATE", help=f"One of {', '.join(STATES)}.")],
    message: Annotated[
        str, typer.Argument(metavar="[MESSAGE]", help="The question, or the error.", show_default=False)
    ] = "",
    session: Annotated[
        str | None,
        typer.Option(
            "-s", "--session", metavar="NAME", help="Another session than this one.", autocompletion=session_names
        ),
    ] = None,
    option: Annotated[list[str] | None, typer.Option("--option", metavar="LABEL", help="A possible answer.")] = None,
    secret: Annotated[bool, typer.Option("--secret", help="The answer is a password.")] = False,
) -> None:
    """Report your own session's state, from a script or a hook.

    Outside a session, or with no daemon, it does nothing and succeeds.
    """
    if state not in STATES:
        raise CommandError(f"{state!r} is not a state; use one of {', '.join(STATES)}", WRONG_USAGE)
    options = [as_text(label) or "" for label in option or ()]
    send_report(state, as_text(message) or "", as_text(session), options, secret)
