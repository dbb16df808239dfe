"""Arguments that several commands take."""

import os
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from golemd.client.blocking import connect
from golemd.client.errors import ClientError
from golemd.protocol import messages
from golemd.protocol.text import readable

if TYPE_CHECKING:
    from golemd.client.remote import Host


def session_names(incomplete: str) -> list[str]:
    try:
        with connect(start=False) as client:
            sessions = client.request(messages.List(), messages.Sessions).sessions
    except ClientError:
        return []
    return [session.name for session in sessions if session.name.startswith(incomplete)]


def as_text(argument: str | None) -> str | None:
    """Replace the bytes of an argument that are not UTF-8, so that it can be sent as text."""
    return argument and readable(os.fsencode(argument))


def host_of(context: typer.Context) -> "Host | None":
    """Return the machine that HOST:NAME or --host named, or None for this one."""
    if (name := context.meta.get("host")) is None:
        return None
    from golemd.client.remote import Host

    return Host(name)


def strip_host(context: typer.Context, argument: str | None) -> str | None:
    """Return the NAME of [HOST:]NAME, and note the HOST for `host_of`."""
    host, _, name = (as_text(argument) or "").rpartition(":")
    if host:
        context.meta["host"] = host
    return argument and name


def _check_seconds(seconds: float | None) -> float | None:
    if seconds is not None and not 0 <= seconds < 1e9:
        raise typer.BadParameter("give a number of seconds from 0 up")
    return seconds


SessionName = Annotated[
    str, typer.Argument(metavar="NAME", help="The session.", autocompletion=session_names, callback=strip_host)
]
OptionalSessionName = Annotated[
    str | None,
    typer.Argument(metavar="[NAME]", help="The session.", autocompletion=session_names, callback=strip_host),
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]
TimeoutOption = Annotated[
    float | None, typer.Option("--timeout", metavar="S", help="Give up after so many seconds.", callback=_check_seconds)
]
NameOption = Annotated[
    str | None, typer.Option("-n", "--name", metavar="NAME", help="The session's name.", callback=as_text)
]
DetachFlag = Annotated[bool, typer.Option("-d", "--detach", help="Print its name instead of attaching.")]
CleanFlag = Annotated[bool, typer.Option("--clean", help="Print plain text, each finished line once.")]
OnBlockedOption = Annotated[
    Literal["exit", "wait"], typer.Option("--on-blocked", help="At a prompt that the input does not answer.")
]
