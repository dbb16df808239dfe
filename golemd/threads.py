"""Keeping the file system off the event loop: one dead network mount must not stop every session."""

import errno
from collections.abc import Callable
from typing import TypeVar

import trio

from golemd.timing import TIMING
from golemd.wakeup import Wakeup

Result = TypeVar("Result")

_MAX_PENDING_BYTES = 64 * 1024 * 1024


async def in_thread(work: Callable[..., Result], *arguments: object, seconds: float = TIMING.file_system) -> Result:
    """Run `work` on a thread. If it takes too long, leave it there and raise TimeoutError, which is an OSError."""
    with trio.move_on_after(seconds):
        # With a limiter of its own, a thread that hangs takes no place from the others.
        return await trio.to_thread.run_sync(work, *arguments, abandon_on_cancel=True, limiter=trio.CapacityLimiter(1))
    raise TimeoutError(errno.ETIMEDOUT, f"the file system gave no answer in {seconds:g} s")


class Appender:
    """Passes data to `write` on a thread, in order. What cannot be written is dropped, and `on_error` is told."""

    def __init__(self, write: Callable[[bytes], None], on_error: Callable[[OSError], None]) -> None:
        self._write, self._on_error = write, on_error
        self._pending = bytearray()
        self._added, self._writing = Wakeup(), trio.Lock()

    def add(self, data: bytes) -> None:
        if len(self._pending) > _MAX_PENDING_BYTES:
            self._on_error(OSError(errno.ENOBUFS, "the file system does not keep up"))
        else:
            self._pending += data
            self._added.set()

    async def write_next(self) -> None:
        await self._added.wait()
        await self.flush()

    async def flush(self) -> None:
        async with self._writing:
            data, self._pending = bytes(self._pending), bytearray()
            try:
                if data:
                    await in_thread(self._write, data)
            except OSError as error:
                self._on_error(error)
