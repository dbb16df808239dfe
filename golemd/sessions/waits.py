"""What a process waits for, as far as /proc tells."""

import os
import re
import select
from functools import cached_property

READ = ("wait_woken", "n_tty_read")
SLEEP = ("hrtimer_nanosleep", "do_nanosleep", "do_wait")
SELECT = ("do_select", "core_sys_select", "poll_schedule_timeout", "do_poll", "do_sys_poll")
EPOLL = ("ep_poll", "do_epoll")
FUTEX = ("futex", "__futex")

_CONTROLLING_TERMINAL = os.makedev(5, 0)
_WATCHED = re.compile(rb"^tfd: +(\d+) events: +([0-9a-f]+)", re.MULTILINE)
_MAX_FILES, _MAX_THREADS = 128, 64
_MAX_FDINFO_BYTES = 1 << 16


class Waiter:
    """One process in a terminal's foreground. Its open files are listed once, so make a new one now and then."""

    def __init__(self, pid: int, terminal: int | None) -> None:
        self._pid, self._devices = pid, (terminal, _CONTROLLING_TERMINAL)

    @property
    def has_terminal(self) -> bool:
        """Whether the terminal is its standard input, or it has opened /dev/tty."""
        return self._is_terminal(0) or "/dev/tty" in self._files.values()

    def watches_terminal(self) -> bool:
        """Whether one of its epoll sets waits for input from the terminal. What select waits for does not show."""
        sets = (name for name, target in self._files.items() if target == "anon_inode:[eventpoll]")
        listings = (read_proc(self._pid, f"fdinfo/{name}", _MAX_FDINFO_BYTES) for name in sets)
        return any(
            int(events, 16) & select.EPOLLIN and self._is_terminal(int(descriptor))
            for listing in listings
            for descriptor, events in _WATCHED.findall(listing)
        )

    def may_listen(self) -> bool:
        """Whether any of its threads may be waiting for the terminal in select, poll or epoll."""
        if not self._files or self.watches_terminal():  # another user's process shows nothing
            return True
        return self.selects_in_thread()

    def selects_in_thread(self) -> bool:
        """Whether it has the terminal, and one of its threads is in select or poll, or in a wait that does not show."""
        for thread in self._list("task")[:_MAX_THREADS] if self.has_terminal else ():
            wait = read_proc(self._pid, f"task/{thread}/wchan").decode()
            if wait.startswith(SELECT) or (wait == "0" and b") S " in read_proc(self._pid, f"task/{thread}/stat")):
                return True
        return False

    @cached_property
    def _files(self) -> dict[str, str]:
        files = {}
        for name in self._list("fd")[:_MAX_FILES]:
            try:
                files[name] = os.readlink(f"/proc/{self._pid}/fd/{name}")  # noqa: PTH115 (on a hot path)
            except OSError:
                continue
        return files

    def _list(self, folder: str) -> list[str]:
        try:
            return os.listdir(f"/proc/{self._pid}/{folder}")  # noqa: PTH208 (on a hot path)
        except OSError:
            return []

    def _is_terminal(self, descriptor: int) -> bool:
        try:
            return os.stat(f"/proc/{self._pid}/fd/{descriptor}").st_rdev in self._devices  # noqa: PTH116 (the same)
        except OSError:
            return False


def read_proc(pid: int, name: str, limit: int = 2048) -> bytes:
    try:
        descriptor = os.open(f"/proc/{pid}/{name}", os.O_RDONLY)
        try:
            return os.read(descriptor, limit)
        finally:
            os.close(descriptor)
    except OSError:
        return b""
