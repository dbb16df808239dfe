"""When a session is looked at: soon after anything happens, and once it is quiet only if the kernel has news."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import trio

from golemd.timing import TIMING

if TYPE_CHECKING:
    from golemd.sessions.session import Session

_IN_ONE_GO = 50


class Watch:
    def __init__(self, session: "Session") -> None:
        self.quiet_check_at = math.inf
        self._session = session
        self._nap = trio.CancelScope()
        self._waiters = trio.lowlevel.ParkingLot()
        self._tidied_revision = 0

    async def run(self) -> None:
        session = self._session
        while True:
            with trio.CancelScope(deadline=self._next_look()) as self._nap:
                await trio.sleep_forever()
            if not session.has_exited and self._next_look() <= trio.current_time():
                await session.intake.catch_up()
                session.look()
                if trio.current_time() - session.monitor.last_event >= TIMING.quiet:
                    await self._rest()

    def reschedule(self) -> None:
        """Waking too early is harmless, and cheaper than moving the deadline at every read."""
        if (at := self._next_look()) < self._nap.deadline:
            self._nap.deadline = at

    async def wait(self) -> None:
        """Until the next `wake_waiters`."""
        self._nap.deadline = min(self._nap.deadline, trio.current_time() + TIMING.awaited_look)
        self.quiet_check_at = min(self.quiet_check_at, trio.current_time())
        await self._waiters.park()

    def wake_waiters(self) -> None:
        self._waiters.unpark_all()

    def check_quiet(self) -> bool:
        """A program may start to read without a word. Returns whether that took a look."""
        session, now = self._session, trio.current_time()
        quiet = now - session.monitor.last_event
        if session.has_exited or quiet < TIMING.quiet:
            self.quiet_check_at = math.inf
            return False
        pause = 0 if self._waiters else quiet / (8 if session.state == "working" else 2)
        self.quiet_check_at = now + min(pause, TIMING.quiet_check)
        return bool(session.probe and session.pty and session.probe.has_changed() and session.look())

    async def _rest(self) -> None:
        """Give back the memory that a busy session uses, and leave the watching to `check_quiet`."""
        screen = self._session.screen
        revision, self.quiet_check_at = screen.revision, min(self.quiet_check_at, trio.current_time())
        if revision != self._tidied_revision:
            self._tidied_revision = revision
            await self._session.output.compact()
            while screen.revision == revision and screen.compress():
                await trio.lowlevel.checkpoint()

    def _next_look(self) -> float:
        """Whether the program is ready, and whether its turn is over, depend on the time too."""
        session, monitor = self._session, self._session.monitor
        awaited = session.input.is_in_turn or self._waiters or session.transcripts
        soon = awaited and monitor.last_look - monitor.last_event < TIMING.awaited_quiet
        return min(monitor.next_look(), monitor.last_look + TIMING.awaited_look if soon else math.inf)


async def watch_quiet_sessions(sessions: Mapping[str, "Session"]) -> None:
    """One timer serves them all, since waking a task costs more than the probe does."""
    while True:
        await trio.sleep(TIMING.quiet_tick)
        now = trio.current_time()
        due = [session.watch for session in sessions.values() if session.watch.quiet_check_at <= now]
        for count, watch in enumerate(due, 1):
            if watch.check_quiet() or count % _IN_ONE_GO == 0:
                await trio.lowlevel.checkpoint()
