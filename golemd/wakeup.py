"""Waking one task when there is something for it to do."""

import math

import trio


async def sleep_to_beat(period: float) -> None:
    """Sleep until the clock is a multiple of `period`, so that the regular tasks share one waking of the daemon."""
    await trio.sleep(period - trio.current_time() % period)


class Wakeup:
    """An event that resets itself. A `set` while nobody waits ends the next wait at once."""

    def __init__(self) -> None:
        self._is_set = False
        self._waiters = trio.lowlevel.ParkingLot()

    def set(self) -> None:
        self._is_set = True
        self._waiters.unpark_all()

    async def wait(self, until: float = math.inf) -> None:
        if self._is_set:
            await trio.lowlevel.checkpoint()
        elif until == math.inf:
            await self._waiters.park()
        else:
            with trio.move_on_at(until):
                await self._waiters.park()
        self._is_set = False
