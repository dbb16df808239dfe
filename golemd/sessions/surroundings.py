"""What a session's recap and its queue need of it."""

from collections.abc import Awaitable, Callable
from typing import Protocol


class Surroundings(Protocol):
    def changed(self) -> None:
        """Store the record, and tell those who list the session."""

    def start(self, stage: str, work: Callable[[], Awaitable[object]]) -> None:
        """Run `work` as a task of its own, behind the session's fault barrier."""
