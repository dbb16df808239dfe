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
