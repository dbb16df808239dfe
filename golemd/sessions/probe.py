"""Asking the kernel who is in a terminal's foreground and whether anything waits for its input.

A reader blocked on a terminal holds a lock, so a non-blocking read of zero bytes fails with EAGAIN just then.
That consumes nothing and sees through setuid programs. It is a detail of Linux and not a promise, so it is
tested once; where it fails, /proc/PID/wchan stands in.
"""

import math
import os
import termios
import threading
import time
from functools import cache

from golemd.detect.process import KernelView, Process
from golemd.sessions.pty import Pty, open_slave
from golemd.sessions.waits import EPOLL, FUTEX, READ, SELECT, SLEEP, Waiter, read_proc
from golemd.timing import TIMING

_MAX_PROCESSES = 32
_MAX_ARGUMENTS = 8


class Probe:
    def __init__(self, pty: Pty) -> None:
        self._pty = pty
        self._group = 0
        self._seen: object = None
        self._members: dict[int, Process] = {}
        self._waiters: dict[int, Waiter] = {}
        self._is_first_job, self._deaf_since = False, math.inf
        self._group_since = self._listed_at = 0.0
        self._mode: tuple[bool, bool] | None = None

    def is_being_read(self) -> bool | None:
        """Whether a process is blocked reading the terminal, or None where the kernel does not tell."""
        return _is_being_read(self._pty.slave) if self._pty.slave is not None and lock_probe_works() else None

    def has_changed(self) -> bool:
        """Whether anything has changed since the last `view`. This costs a fraction of one."""
        try:
            modes, group = termios.tcgetattr(self._pty.master)[3], os.tcgetpgrp(self._pty.master)
        except (OSError, termios.error):
            return False
        return self._seen != (modes, group, self.is_being_read(), self._waits())

    def view(self, now: float) -> KernelView | None:
        try:
            modes = termios.tcgetattr(self._pty.master)[3]
            group = os.tcgetpgrp(self._pty.master)
        except (OSError, termios.error):
            return None
        canonical = bool(modes & termios.ICANON)
        locked = self.is_being_read()
        self._list_members(group, (canonical, bool(locked)), now)
        waits = self._waits()
        self._seen = (modes, group, locked, waits)
        if locked is None and not any(wait.strip("0") for wait in waits.values()):
            return None
        waiters = self._waiters
        readers = [pid for pid, wait in waits.items() if wait.startswith(READ)]
        # A line may be awaited in another thread than the first. Go reads /dev/tty through epoll in whichever is free.
        threaded = [pid for pid, wait in waits.items() if canonical and wait.startswith(FUTEX)]
        polling = [pid for pid, wait in waits.items() if wait.startswith(EPOLL)]
        watching = [pid for pid in polling + threaded if waiters[pid].watches_terminal()]
        selecting = [pid for pid, wait in waits.items() if wait.startswith(SELECT) and waiters[pid].has_terminal]
        selecting += [pid for pid in threaded if waiters[pid].selects_in_thread()]
        reading = any(waiters[pid].has_terminal for pid in readers) if locked is None else locked
        if (
            canonical
            or reading
            or watching
            or selecting
            or not waiters
            or any(w.may_listen() for w in waiters.values())
        ):
            self._deaf_since = math.inf
        else:
            self._deaf_since = min(self._deaf_since, now)
        return KernelView(
            canonical=canonical,
            echo=bool(modes & termios.ECHO),
            reading=reading or (canonical and any(self._members[pid].is_shell for pid in selecting)),  # `read -t`
            selecting=bool(selecting or watching),
            on_the_side=reading and not readers and bool(waits) and all(wait.strip("0") for wait in waits.values()),
            foreground=tuple(self._members.values()),
            sleeping=not reading and bool(waits) and all(wait.startswith(SLEEP) for wait in waits.values()),
            watching=bool(watching),
            deaf=now - self._deaf_since > TIMING.between_reads,  # a program that is busy with a key will be back
            is_first_job=self._is_first_job,
        )

    def _waits(self) -> dict[int, str]:
        return {pid: read_proc(pid, "wchan").decode() for pid in self._members}

    def _list_members(self, group: int, mode: tuple[bool, bool], now: float) -> None:
        """Walk /proc if something has changed, and otherwise now and then, since that is the costly part."""
        if group != self._group:
            self._group, self._group_since, self._mode = group, now, None
        if mode != self._mode or now - self._listed_at > min(TIMING.process_list, (now - self._group_since) / 4):
            self._members, self._listed_at, self._mode = _group_members(group), now, mode
            self._waiters = {pid: Waiter(pid, self._pty.device) for pid in self._members}
            self._is_first_job = _leads_session(group)


def _leads_session(pid: int) -> bool:
    try:
        return os.getsid(pid) == pid
    except OSError:
        return False


@cache
def lock_probe_works() -> bool:
    try:
        master, blocking_slave = os.openpty()
    except OSError:
        return False
    reader = threading.Thread(target=os.read, args=(blocking_slave, 1), daemon=True)
    try:
        with open(open_slave(master), "rb", buffering=0) as slave:
            free_at_first = not _is_being_read(slave.fileno())
            reader.start()
            deadline = time.monotonic() + TIMING.probe_test
            while not (seen := _is_being_read(slave.fileno())) and time.monotonic() < deadline:
                time.sleep(TIMING.first_poll)
            os.write(master, b"\n")
            reader.join()
            return free_at_first and seen
    except OSError:
        return False
    finally:
        os.close(master)
        os.close(blocking_slave)


def _is_being_read(slave: int) -> bool:
    try:
        os.read(slave, 0)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def describe_process(pid: int) -> Process | None:
    command = read_proc(pid, "cmdline").rstrip(b"\0")
    words = command.split(b"\0")[:_MAX_ARGUMENTS]
    return Process(tuple(word.decode(errors="replace") for word in words)) if command else None


def _group_members(group: int) -> dict[int, Process]:
    """Return the group's leader and those of its descendants that are in the group too."""
    members: dict[int, Process] = {}
    waiting = [group] if group > 0 else []
    while waiting and len(members) < _MAX_PROCESSES:
        pid = waiting.pop(0)
        try:
            in_group = os.getpgid(pid) == group
        except OSError:
            continue
        if in_group and (process := describe_process(pid)):
            members[pid] = process
            waiting += map(int, read_proc(pid, f"task/{pid}/children").split())
    return members
