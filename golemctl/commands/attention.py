import time
from typing import Annotated

import typer

from golemctl.arguments import OptionalSessionName, OptionalSessionNames, host_of
from golemctl.output import WRONG_USAGE, CommandError, warn
from golemctl.several import for_each
from golemd.client import Golem
from golemd.client.remote import Host
from golemd.protocol.model import FOREVER
from golemd.protocol.text import parse_duration


def seen(
    context: typer.Context,
    names: OptionalSessionNames = None,
    everything: Annotated[bool, typer.Option("--all", help="Every session.")] = False,
) -> int:
    """Clear the mark of a finished turn or an exit."""
    if bool(names) == everything:
        raise CommandError("name one or more sessions, or give --all", WRONG_USAGE)

    def clear(host: Host | None, name: str | None) -> None:
        for session in Golem(host=host).seen(name):
            if session.needs_you:
                why = "asks a question" if session.prompt else "has a queued message on hold"
                full = f"{host.name}:{session.name}" if host else session.name
                warn(f"{full} still {why}; `golemctl mute {full}` holds its alert back")

    if names:
        return for_each(context, names, clear)
    clear(host_of(context), None)
    return 0


def mute(
    context: typer.Context,
    name: OptionalSessionName = None,
    length: Annotated[
        str | None, typer.Option("--for", metavar="TIME", help="Such as 45m or 1h30m. By default, until `unmute`.")
    ] = None,
) -> None:
    """Hold back the alerts of one session, or of all."""
    seconds = None if length is None else _parse_length(length)
    host = host_of(context)
    muted = Golem(host=host).mute(name, seconds=seconds)
    until = muted[0].muted_until if name is not None else seconds and time.time() + seconds
    undo = " ".join(["golemctl", *(["--host", host.name] if host else []), "unmute", *([name] if name else [])])
    end = f"`{undo}`" if until is None or until >= FOREVER else _describe_time(until)
    place = f"on {host.name}" if host else "on this machine"
    subject = f"All sessions {place} are" if name is None else f"{host.name + ':' if host else ''}{muted[0].name} is"
    print(f"{subject} muted until {end}.")


def unmute(context: typer.Context, name: OptionalSessionName = None) -> None:
    """End the mute of one session, or every mute."""
    Golem(host=host_of(context)).unmute(name)


def _parse_length(text: str) -> float:
    if not (seconds := parse_duration(text)):
        raise CommandError(f"--for {text} is no length of time; give one such as 90s, 45m, 1h30m or 2d", WRONG_USAGE)
    return seconds


def _describe_time(until: float) -> str:
    end = time.localtime(until)
    return time.strftime("%T" if end[:3] == time.localtime()[:3] else "%F %R", end)
