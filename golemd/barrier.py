"""The fault barrier: a bug that one session runs into stays in that session."""

import time
from collections.abc import Awaitable, Callable

import trio

from golemd.logs import log_fault
from golemd.timing import TIMING


class Barrier:
    """All of a session's work runs in stages, each as `with barrier(NAME):`.

    An exception ends only that run of that stage. It is logged once for each stage, and is the session's `fault`
    for a minute. A failure of "detection" leaves the state stale, and so shows until that succeeds again.
    """

    def __init__(self, owner: Callable[[], str]) -> None:
        self._owner = owner
        self._stages: dict[str, _Stage] = {}

    def __call__(self, name: str) -> "_Stage":
        return self._stages.get(name) or self._stages.setdefault(name, _Stage(name, self._owner))

    @property
    def fault(self) -> str | None:
        failing = [stage for stage in self._stages.values() if stage.is_failing or stage.shown_until > time.monotonic()]
        return ", ".join(f"{stage.name} ({stage.error})" for stage in failing) or None

    def note(self, name: str, error: Exception) -> None:
        """Count an exception that the caller has caught itself."""
        self(name).__exit__(type(error), error, None)

    async def keep_running(self, name: str, step: Callable[[], Awaitable[object]]) -> None:
        """Repeat `step` for ever, with a pause after each one that fails."""
        stage = self(name)
        while True:
            with stage:
                await step()
                continue
            await trio.sleep(TIMING.fault_retry)


class _Stage:
    __slots__ = ("_owner", "error", "is_failing", "name", "shown_until")  # each session has some thirty

    def __init__(self, name: str, owner: Callable[[], str]) -> None:
        self.name, self._owner = name, owner
        self.is_failing, self.error, self.shown_until = False, "", 0.0

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        is_fault = isinstance(error, Exception)  # and not a cancellation
        self.is_failing = is_fault and self.name == "detection"
        if error and is_fault:
            if not self.error:
                log_fault(f"{self.name} of {self._owner()}", error)
            self.error, self.shown_until = type(error).__name__, time.monotonic() + TIMING.fault_shown
        return is_fault
