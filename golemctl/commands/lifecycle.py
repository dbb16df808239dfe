from typing import Annotated

import typer

from golemctl.arguments import SessionName, as_text
from golemctl.attach.console import probe_terminal
from golemctl.caller import describe_caller
from golemd.client.blocking import connect
from golemd.protocol import messages

LONGEST_GRACE_SECONDS = 60


def kill(name: SessionName) -> None:
    """Hang up on a session's program, and kill it if it stays."""
    with connect() as client:
        client.request(messages.Kill(name), messages.Done, extra_seconds=LONGEST_GRACE_SECONDS)


def rm(name: SessionName) -> None:
    """Forget a session that has exited."""
    with connect() as client:
        client.request(messages.Remove(name), messages.Done)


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
