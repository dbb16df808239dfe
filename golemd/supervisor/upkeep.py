"""The regular round of the sessions that print nothing."""

from collections.abc import Collection

import trio

from golemd.sessions.session import Session
from golemd.store.output_store import OutputStore
from golemd.timing import TIMING
from golemd.wakeup import sleep_to_beat

_CHECKS_IN_ONE_GO = 50


async def check_quiet_sessions(sessions: Collection[Session]) -> None:
    """Ask the kernel about quiet sessions, and try again to store those that could not be stored.

    One timer serves all, since waking a task costs more than asking.
    """
    while True:
        await sleep_to_beat(TIMING.quiet_tick)
        soon = trio.current_time() + TIMING.quiet_tick / 10  # or a check that is due at this beat could miss it
        due = [s.terminal for s in sessions if s.terminal.schedule.quiet_check_at <= soon]
        for count, terminal in enumerate(due, 1):
            if terminal.check_quiet() or count % _CHECKS_IN_ONE_GO == 0:
                await trio.lowlevel.checkpoint()
        await retry_storing(sessions)


async def retry_storing(sessions: Collection[Session]) -> None:
    for session in list(sessions) if OutputStore.awaiting_retry else ():
        if session.terminal.store.is_retry_due:
            with session.barrier("storing the screen"):
                await session.terminal.store.checkpoint_in_steps()
