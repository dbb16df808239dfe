"""Noticing that a silent program has begun or ceased to wait for input, at next to no cost."""

from collections.abc import Mapping

import trio

from golemd.sessions.session import Session

_TICK_SECONDS = 1.0
_IN_ONE_GO = 50


async def watch_quiet_sessions(sessions: Mapping[str, Session]) -> None:
    """One timer serves them all, since waking a task costs more than the probe does."""
    while True:
        await trio.sleep(_TICK_SECONDS)
        now = trio.current_time()
        due = [session for session in sessions.values() if session.quiet_check_at <= now]
        for count, session in enumerate(due, 1):
            if session.check_quiet() or count % _IN_ONE_GO == 0:
                await trio.lowlevel.checkpoint()
