"""The fault barrier: a bug that one session runs into stays in that session."""

from collections.abc import Awaitable, Callable

import trio

from golemd.logs import log_fault
from golemd.timing import TIMING


class Barrier:
    """All of a session's work runs in stages, each as `with barrier(NAME):`.

    An exception ends only that run of that stage. It is logged once for each stage, and is the session's `fault`
    until the stage next succeeds.
    """

    def __init__(self, owner: Callable[[], str]) -> None:
        self._owner = owner
        self._stages: dict[str, _Stage] = {}

    def __call__(self, name: str) -> "_Stage":
        return self._stages.get(name) or self._stages.setdefault(name, _Stage(name, self._owner))

    @property
    def fault(self) -> str | None:
        failing = [f"{stage.name} ({stage.failure})" for stage in self._stages.values() if stage.failure]
        return ", ".join(failing) or None

    async def keep_running(self, name: str, step: Callable[[], Awaitable[object]]) -> None:
        """Repeat `step` for ever, with a pause after each one that fails."""
        stage = self(name)
        while True:
            with stage:
                await step()
                continue
            await trio.sleep(TIMING.fault_retry)


class _Stage:
    def __init__(self, name: str, owner: Callable[[], str]) -> None:
        self.name, self._owner = name, owner
        self.failure: str | None = None
        self._was_logged = False

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if not isinstance(error, Exception):  # success, or a cancellation
            self.failure = None
            return False
        self.failure = type(error).__name__
        if not self._was_logged:
            self._was_logged = True
            log_fault(f"{self.name} of {self._owner()}", error)
        return True
