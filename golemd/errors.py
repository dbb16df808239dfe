import math
from collections.abc import Iterator
from contextlib import contextmanager

import trio

from golemd.protocol.messages import FailureCode
from golemd.protocol.model import SessionInfo


class SessionError(Exception):
    """Something asked of a session cannot be done. The message names the cause and the fix."""

    def __init__(self, message: str, code: FailureCode = "failed", session: SessionInfo | None = None) -> None:
        super().__init__(message)
        self.code, self.session = code, session


def deadline_after(seconds: float | None) -> float:
    return math.inf if seconds is None else trio.current_time() + seconds


@contextmanager
def time_limit(deadline: float, complaint: str) -> Iterator[None]:
    with trio.move_on_at(deadline) as scope:
        yield
    if scope.cancelled_caught:
        raise SessionError(complaint, "timeout")
