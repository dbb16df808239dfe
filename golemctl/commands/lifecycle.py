from typing import Annotated

import typer

from golemctl.arguments import SessionName, as_text
from golemctl.attach.console import probe_terminal
from golemd.client import Golem
from golemd.client.blocking import connect
from golemd.client.caller import describe_caller
from golemd.protocol import messages


def kill(name: SessionName) -> None:
    """Hang up on a session's program, and kill it if it stays."""
    Golem().kill(name)


def rm(name: SessionName) -> None:
    """Forget a session that has exited."""
    Golem().rm(name)


def rename(
    name: SessionName, new: Annotated[str, typer.Argument(metavar="NEW", help="Its new name.", callback=as_text)]
) -> None:
    """Give a session another name."""
    with connect() as client:
        client.request(messages.Rename(name, new), messages.Done)


def restart(name: SessionName) -> None:
    """Run an exited session's command again, with your present environment."""
    with connect() as client:
        print(
            client.request(messages.Restart(name, describe_caller(probe_terminal())), messages.Sessions)
            .sessions[0]
            .name
        )
