"""When a session is looked at: soon after anything happens, and once it is quiet only if the kernel has news."""

import math
from collections.abc import Sized

import trio

from golemd.detect.monitor import Monitor
from golemd.timing import TIMING


class Schedule:
    def __init__(self, monitor: Monitor, transcripts: Sized) -> None:
        self.quiet_check_at = math.inf
        self._monitor, self._transcripts = monitor, transcripts
        self._sleep = trio.CancelScope()
        self._waiters = trio.lowlevel.ParkingLot()

    @property
    def is_quiet(self) -> bool:
        return trio.current_time() - self._monitor.last_event >= TIMING.quiet

    async def until_due(self) -> None:
        while True:
            with trio.CancelScope(deadline=self._due()) as self._sleep:
                await trio.sleep_forever()
            if self._due() <= trio.current_time():
                return

    def update(self) -> None:
        """Bring the next look forward if need be. Waking early is cheaper than moving the deadline at every read."""
        if (at := self._due()) < self._sleep.deadline:
            self._sleep.deadline = at

    async def next_look(self) -> None:
        """Wait until `wake_waiters` is called, and have the session looked at more often meanwhile."""
        self._sleep.deadline = min(self._sleep.deadline, trio.current_time() + TIMING.awaited_look)
        self.check_soon()
        await self._waiters.park()

    def wake_waiters(self) -> None:
        self._waiters.unpark_all()

    def check_soon(self) -> None:
        self.quiet_check_at = min(self.quiet_check_at, trio.current_time())

    def plan_quiet_check(self) -> bool:
        """Set the time of the next kernel check, ever later, and return whether the session is still quiet."""
        now, monitor = trio.current_time(), self._monitor
        pause = 0 if self._waiters else (now - monitor.last_event) / (8 if monitor.snapshot.state == "working" else 2)
        self.quiet_check_at = now + min(pause, TIMING.quiet_check) if self.is_quiet else math.inf
        return self.is_quiet

    def _due(self) -> float:
        monitor = self._monitor
        awaited = monitor.snapshot.in_turn or self._waiters or self._transcripts  # readiness depends on the time too
        soon = awaited and monitor.last_look - monitor.last_event < TIMING.awaited_quiet
        return min(monitor.next_look(), monitor.last_look + TIMING.awaited_look if soon else math.inf)
