from typing import Annotated

import typer

from golemctl.arguments import SessionName, host_of, takes_prefix
from golemd.client import Golem


@takes_prefix
def screen(
    context: typer.Context,
    name: SessionName,
    history: Annotated[bool, typer.Option("--history", help="Start with what has scrolled off the screen.")] = False,
    ansi: Annotated[bool, typer.Option("--ansi", help="Keep colours and styles.")] = False,
) -> None:
    """Print a session's screen."""
    if text := Golem(host=host_of(context)).screen(name, history=history, ansi=ansi):
        print(text)
