"""Talking to the daemon. `Golem` is the client for scripts; `blocking` and `asynchronous` carry raw messages."""

from importlib import import_module
from typing import TYPE_CHECKING

from golemd.client.errors import (
    ClientError,
    DisconnectedError,
    NotRunningError,
    RefusedError,
    RequestError,
    TimedOutError,
    UnconfirmedError,
)

if TYPE_CHECKING:
    from golemd.client.golem import Golem
    from golemd.protocol.messages import Outcome, Patch
    from golemd.protocol.model import Changes, HistoryEntry, LastReply, Prompt, Queued, SessionInfo

__all__ = [
    "Changes",
    "ClientError",
    "DisconnectedError",
    "Golem",
    "HistoryEntry",
    "LastReply",
    "NotRunningError",
    "Outcome",
    "Patch",
    "Prompt",
    "Queued",
    "RefusedError",
    "RequestError",
    "SessionInfo",
    "TimedOutError",
    "UnconfirmedError",
]


def __getattr__(name: str) -> object:
    """Import an export at its first use, so that a client of plain messages does not wait for the typed ones."""
    if name in ("blocking", "golem"):
        return import_module(f"{__name__}.{name}")
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    homes = map(import_module, ("golemd.protocol.model", "golemd.protocol.messages", "golemd.client.golem"))
    return next(getattr(home, name) for home in homes if hasattr(home, name))


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
