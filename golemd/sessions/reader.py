"""Reading a program's output into its journal, a fair share at a time, so that no session holds up the others."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import trio

from golemd.sessions.pty import Pty
from golemd.store.output_store import OutputStore
from golemd.terminal.screen import Screen
from golemd.timing import TIMING

_SMALLEST_BYTES, _USUAL_BYTES, _FRAMES_BYTES, _FLOOD_BYTES = 128, 4096, 32 * 1024, 64 * 1024
_DRAIN_BYTES = 256 * 1024  # several times what the kernel holds


class Reader:
    def __init__(self, pty: Pty, store: OutputStore, screen: Screen, on_output: Callable[[bytes, float], None]) -> None:
        self._pty, self._store, self._screen, self._on_output = pty, store, screen, on_output
        self._read_size = _USUAL_BYTES
        self._slow_at = self._last_read = -math.inf
        self._is_catching_up = False
        self._pauses = 0

    async def read_share(self) -> None:
        """Wait for output, and read until it pauses or the other sessions are due their turn."""
        await trio.lowlevel.wait_readable(self._pty.master)
        while self._pauses:
            await trio.sleep(TIMING.poll)
        share_ends = trio.current_time() + TIMING.fair_share
        while self._read() > _SMALLEST_BYTES and trio.current_time() < share_ends:
            pass
        if self._pty.hung_up:
            await trio.sleep(TIMING.closed_pty_poll)
        if self._is_catching_up or self._store.wants_checkpoint:
            await self.catch_up()
            if self._store.wants_checkpoint:
                await self._store.checkpoint_in_steps()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leave the output with the kernel during the block, unless `drain` is called."""
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1

    def drain(self) -> None:
        """Read what is waiting, up to a limit: a flood, or the child of a program that has exited, may never stop."""
        cost = 0
        while cost < _DRAIN_BYTES and (count := self._read()):
            cost += count * max(_USUAL_BYTES // self._read_size, 1)

    def read_echo(self) -> bytes:
        """Return what the program prints at once, if anything. The caller must treat it as `on_output` would."""
        if self._pauses or not self._pty.has_output_within(TIMING.fair_share):
            return b""
        return self._store.read_through(self._pty.read_into, _SMALLEST_BYTES)

    async def catch_up(self) -> None:
        """Bring the screen up to date after a flood. `read_share` joins in, and so reads no more meanwhile."""
        screen = self._screen
        while screen.is_behind:
            self._is_catching_up, share_ends = True, trio.current_time() + TIMING.fair_share / 2
            while screen.is_behind and trio.current_time() < share_ends:
                screen.catch_up()
            if screen.is_behind:
                await trio.lowlevel.checkpoint()
        self._is_catching_up = False

    def _read(self) -> int:
        # A flood's lines are cheap, but what follows them in one read might not be.
        is_cheap = self._screen.is_behind and self._last_read - self._slow_at > TIMING.slow_output
        if data := self._store.read_through(self._pty.read_into, _FLOOD_BYTES if is_cheap else self._read_size):
            self._on_output(data, started := trio.current_time())
            self._adapt_read_size(len(data), started, trio.current_time())
        return len(data)

    def _adapt_read_size(self, count: int, started: float, ended: float) -> None:
        """Read less at a time of output that is slow to process, as queries are, and more of a flood that is quick."""
        self._last_read = ended
        if ended - started > 20 * TIMING.fair_share:
            self._slow_at = ended
        wanted = self._read_size // 2 if ended - started > 2 * TIMING.fair_share else self._read_size * 5 // 4
        is_quick = ended - started < TIMING.fair_share and ended - self._slow_at > TIMING.slow_output
        largest = min(max(2 * count, _USUAL_BYTES), _FRAMES_BYTES) if is_quick else _USUAL_BYTES
        self._read_size = min(max(wanted, _SMALLEST_BYTES), largest)
