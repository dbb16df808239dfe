"""Talking to the daemon. `Golem` is the client for scripts; `blocking` and `asynchronous` carry raw messages."""

from golemd.client.errors import (
    ClientError,
    DisconnectedError,
    NotRunningError,
    RefusedError,
    RequestError,
    TimedOutError,
    UnconfirmedError,
)
from golemd.client.golem import Golem
from golemd.protocol.messages import Outcome
from golemd.protocol.model import HistoryEntry, Prompt, SessionInfo

__all__ = [
    "ClientError",
    "DisconnectedError",
    "Golem",
    "HistoryEntry",
    "NotRunningError",
    "Outcome",
    "Prompt",
    "RefusedError",
    "RequestError",
    "SessionInfo",
    "TimedOutError",
    "UnconfirmedError",
]
