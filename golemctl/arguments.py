"""Arguments that several commands take."""

import functools
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import typer

from golemctl.prefixes import by_prefix
from golemd.client.blocking import connect
from golemd.client.errors import ClientError
from golemd.protocol import messages
from golemd.protocol.text import readable

if TYPE_CHECKING:
    from golemd.client.remote import Host

Result = TypeVar("Result")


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


def host_of(context: typer.Context, own: str = "") -> "Host | None":
    """Return the machine that `own`, HOST:NAME or --host named, or None for this one."""
    if (name := own or context.meta.get("host")) is None:
        return None
    from golemd.client.remote import Host

    return Host(name)


def split_host(argument: str | None) -> tuple[str, str]:
    host, _, name = (as_text(argument) or "").rpartition(":")
    return host, name


def strip_host(context: typer.Context, argument: str | None) -> str | None:
    """Return the NAME of [HOST:]NAME, and note the HOST for `host_of`."""
    host, name = split_host(argument)
    if host:
        context.meta["host"] = host
    return argument and name


def takes_prefix(command: Callable[..., Result]) -> Callable[..., Result]:
    """Let a command's NAME be a unique prefix. That is only for commands that can do no harm to the wrong session."""

    @functools.wraps(command)
    def completing(context: typer.Context, name: str | None, **options: Any) -> Result:
        if name is None:
            return command(context, name=None, **options)
        return by_prefix(host_of(context), name, lambda full: command(context, name=full, **options))

    return completing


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
SessionNames = Annotated[
    list[str], typer.Argument(metavar="NAME...", help="The sessions.", autocompletion=session_names)
]
OptionalSessionNames = Annotated[
    list[str] | None, typer.Argument(metavar="[NAME]...", help="The sessions.", autocompletion=session_names)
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
