from typing import Annotated

import typer

from golemctl.arguments import SessionName
from golemd.client.blocking import connect
from golemd.protocol import messages


def screen(
    name: SessionName,
    history: Annotated[bool, typer.Option("--history", help="Start with what has scrolled off the screen.")] = False,
    ansi: Annotated[bool, typer.Option("--ansi", help="Keep colours and styles.")] = False,
) -> None:
    """Print a session's screen."""
    with connect() as client:
        if text := client.request(messages.ReadScreen(name, history, ansi), messages.ScreenText).text:
            print(text)
