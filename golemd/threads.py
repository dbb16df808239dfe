"""Keeping the file system off the event loop: one dead network mount must not stop every session."""

import errno
import math
import queue
import threading
import time
from collections.abc import Callable
from typing import TypeVar

import trio

from golemd.timing import TIMING

Result = TypeVar("Result")


async def in_thread(work: Callable[..., Result], *arguments: object, seconds: float = TIMING.file_system) -> Result:
    """Run `work` on a thread. If it takes too long, leave it there and raise TimeoutError, which is an OSError."""
    with trio.move_on_after(seconds):
        # With a limiter of its own, a thread that hangs takes no place from the others.
        return await trio.to_thread.run_sync(work, *arguments, abandon_on_cancel=True, limiter=trio.CapacityLimiter(1))
    raise TimeoutError(errno.ETIMEDOUT, f"the file system gave no answer in {seconds:g} s")


class Writer:
    """Runs jobs on one thread, in order, so that none is lost to a cancellation or overtakes one that hangs."""

    def __init__(self, on_error: Callable[[OSError], None], retry: Callable[[], object] | None = None) -> None:
        """`on_error` is called on that thread. After a failure, so is `retry`: now and then, and at each flush."""
        self._on_error, self._retry, self._has_failed = on_error, retry, False
        self._jobs: queue.SimpleQueue[tuple[float, Callable[[], object] | None]] = queue.SimpleQueue()
        self._waiting_since = math.inf  # of the job in hand
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def is_stuck(self) -> bool:
        return time.monotonic() - self._waiting_since > TIMING.file_system

    def submit(self, job: Callable[[], object] | None) -> None:
        """Queue a job. None ends the thread."""
        self._jobs.put((time.monotonic(), job))

    async def flush(self) -> None:
        """Wait for the jobs so far. Raises TimeoutError."""
        self.submit(self._try_again)
        self.submit((done := threading.Event()).set)
        await in_thread(done.wait)

    def _try_again(self) -> None:
        has_failed, self._has_failed = self._has_failed, False
        if has_failed and self._retry:
            self._retry()

    def _work(self) -> None:
        while True:
            try:
                self._waiting_since, job = self._jobs.get(timeout=TIMING.storing_retry if self._has_failed else None)
            except queue.Empty:
                self._waiting_since, job = time.monotonic(), self._try_again
            try:
                if job:
                    job()
            except OSError as error:
                self._has_failed = True
                self._on_error(error)
            self._waiting_since = math.inf
            if not job:
                return
