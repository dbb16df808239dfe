from typing import Annotated

import typer

from golemctl.arguments import JsonFlag, host_of
from golemctl.listing import gather_sessions, list_sessions
from golemctl.output import WRONG_USAGE, CommandError
from golemctl.status_line import status_line


def ls(
    context: typer.Context,
    json: JsonFlag = False,
    template: Annotated[
        str | None, typer.Option("--format", metavar="FORMAT", help="One line: tmux, waybar, or '{needs_you} waiting'.")
    ] = None,
) -> None:
    """List sessions, those that need you first."""
    if template is None:
        list_sessions(host_of(context), json=json)
    elif json:
        raise CommandError("--format and --json exclude each other; give one", WRONG_USAGE)
    else:  # a status bar must not start a daemon that was stopped
        print(status_line(template, gather_sessions(host_of(context), start=False)[0]))
