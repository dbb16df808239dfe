"""Naming a session by the start of its name."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from golemctl.output import CommandError
from golemd.client.blocking import connect
from golemd.client.errors import RequestError

if TYPE_CHECKING:
    from golemd.client.remote import Host

Result = TypeVar("Result")
_MAX_CANDIDATES = 10


def by_prefix(host: "Host | None", name: str, act: Callable[[str], Result]) -> Result:
    """Call `act` with `name`. If no session is called so, call it with the one name that begins so."""
    try:
        return act(name)
    except RequestError as error:
        if not name or error.code != "not_found" or not str(error).startswith(f"no session named {name!r}"):
            raise
        with connect(host=host) as client:
            sessions = client.request_plain({"type": "list"}, "sessions")["sessions"]
        if not (found := sorted(session["name"] for session in sessions if session["name"].startswith(name))):
            raise
    if len(found) > 1:
        names = ", ".join(found[:_MAX_CANDIDATES] + ["…"] * (len(found) > _MAX_CANDIDATES))
        raise CommandError(f"{name!r} begins the names of {len(found)} sessions, {names}; give more of one")
    return act(found[0])
