from typing import Annotated

import typer

from golemctl.arguments import JsonFlag
from golemctl.listing import gather_sessions, list_sessions
from golemctl.output import WRONG_USAGE, CommandError
from golemctl.status_line import status_line


def ls(
    json: JsonFlag = False,
    template: Annotated[
        str | None, typer.Option("--format", metavar="FORMAT", help="One line: tmux, waybar, or '{needs_you} waiting'.")
    ] = None,
) -> None:
    """List sessions, those that need you first."""
    if template is None:
        list_sessions(json=json)
    elif json:
        raise CommandError("--format and --json exclude each other; give one", WRONG_USAGE)
    else:  # a status bar must not start a daemon that was stopped
        print(status_line(template, gather_sessions(start=False)[0]))
