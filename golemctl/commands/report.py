import os
from typing import Annotated, cast, get_args

import typer

from golemctl.arguments import as_text, session_names
from golemctl.output import WRONG_USAGE, CommandError
from golemd.client.blocking import Client
from golemd.client.errors import ClientError, RequestError
from golemd.paths import Locations
from golemd.protocol import messages
from golemd.protocol.model import ReportedState

_STATES = get_args(ReportedState)
_REPLY_SECONDS = 3  # a busy daemon must not lose the report, and a hung one must not hang a hook


def report(
    state: Annotated[str, typer.Argument(metavar="STATE", help=f"One of {', '.join(_STATES)}.")],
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
    if state not in _STATES:
        raise CommandError(f"{state!r} is not a state; use one of {', '.join(_STATES)}", WRONG_USAGE)
    if not (target := as_text(session or os.environ.get("GOLEMD_SESSION_ID"))):
        return
    options = [as_text(label) or "" for label in option or ()]
    try:
        with Client(Locations(), _REPLY_SECONDS) as client:
            client.request(
                messages.Report(target, cast(ReportedState, state), as_text(message) or "", options, secret),
                messages.Done,
            )
    except ClientError as error:
        if session and isinstance(error, RequestError):
            raise
