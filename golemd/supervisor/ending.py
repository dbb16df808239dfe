"""Ending a program and what it has left behind, and noticing its end, with a keeper or without one."""

import contextlib
import os
import signal
import time
from collections.abc import Callable

import trio

from golemd.errors import SessionError
from golemd.keeper import messages as keeper
from golemd.pidfd import open_pidfd
from golemd.sessions.session import Session
from golemd.supervisor.current_keeper import CurrentKeeper
from golemd.supervisor.shared_servers import SharedServers
from golemd.timing import TIMING


async def end_session(session: Session, current: CurrentKeeper, servers: SharedServers, grace_seconds: float) -> None:
    """End the program, and then all else in the session's scopes but shared servers. Raises SessionError."""
    cgroups = session.scope.of_all_runs() if session.scope else []  # now, since a restart may follow the exit at once
    deadline = trio.current_time() + grace_seconds
    await _end_program(session, current, grace_seconds)

    def leftovers() -> set[int]:
        pids = {pid for cgroup in cgroups for pid in cgroup.pids()}
        return pids - servers.among(pids, session)

    _signal_each(leftovers(), signal.SIGTERM, signal.SIGHUP, signal.SIGCONT)
    with trio.move_on_after(max(deadline - trio.current_time(), min(grace_seconds, TIMING.least_leftover_grace))):
        while leftovers():
            await trio.sleep(TIMING.poll)
    with trio.move_on_after(TIMING.kill):
        while pids := leftovers():
            _signal_each(pids, signal.SIGKILL)
            await trio.sleep(TIMING.poll)
    if pids := leftovers():
        raise SessionError(f"{session.name} left pid {min(pids)}, which outlasted SIGKILL; it may run as another user")


async def _end_program(session: Session, current: CurrentKeeper, grace_seconds: float) -> None:
    """Hang up, and after the grace kill. Does nothing to a session that has exited."""
    if session.has_exited:
        return
    session.note_kill()
    steps = (
        ((signal.SIGHUP, signal.SIGCONT), grace_seconds),
        ((signal.SIGKILL,), TIMING.kill),
    )
    for signals, seconds in steps:
        for number in signals:
            signal_program(session, current, number)
        with trio.move_on_after(seconds):
            await session.ended.wait()
            while _signal_group(session.pid, signals[0] if signals[0] == signal.SIGKILL else 0):
                await trio.sleep(TIMING.poll)  # a wrapper script may be gone and its agent not
            return
    if session.has_exited:
        return
    raise SessionError(f"{session.name} (pid {session.pid}) outlasted SIGKILL; it may run as another user")


def signal_program(session: Session, current: CurrentKeeper, number: int) -> None:
    if current.link:
        current.link.send(keeper.Signal(session.id, number))
    elif not session.has_exited:
        _signal_group(session.pid, number)


async def watch_exit(session: Session, on_exit: Callable[[Session, int | None, float], None]) -> None:
    """Call `on_exit` when the program ends, in place of a keeper that is missing."""
    await trio.sleep(TIMING.keeper_missed)  # a keeper that only dropped the link knows the exit status
    try:
        with open(open_pidfd(session.pid)) as process:
            await trio.lowlevel.wait_readable(process)
    except ProcessLookupError:
        pass
    except OSError:
        return  # out of descriptors; the next keeper will tell
    on_exit(session, None, time.time())


def _signal_each(pids: set[int], *numbers: int) -> None:
    for pid in pids:
        with contextlib.suppress(OSError):
            for number in numbers:
                os.kill(pid, number)


def _signal_group(group: int, number: int) -> bool:
    """Signal a process group, and return whether it still has members. With SIGKILL, what is left then are zombies."""
    try:
        os.killpg(group, number)
    except OSError:
        return False
    return number != signal.SIGKILL
