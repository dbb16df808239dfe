"""Noticing in which scope the kernel has killed a process for memory.

A scope counts those kills, but systemd removes it, and its count, as soon as the last process has died. The slice
around all scopes counts them too, and stays. So a kill that no remaining scope accounts for was in one that is gone.
"""

import contextlib
import os
import select
import time

import trio

from golemd.sessions.cgroup import Cgroup
from golemd.sessions.scope import Scope

_EVENTS = "memory.events"


class MemoryKills:
    def __init__(self) -> None:
        self._counts: dict[Scope, int] = {}  # of the scopes whose programs run
        self._slice: Cgroup | None = None
        self._total = 0
        self._events: int | None = None  # the slice's file
        self._changes = select.epoll()  # trio cannot wait for the urgent data by which that file tells of a change

    def follow(self, scope: Scope) -> None:
        """Follow a scope until `drop`."""
        scope.open()
        self.check()
        if self._events is None:
            self._watch(Cgroup(scope.cgroup.folder.parent))
        self._counts[scope] = _kills(scope.cgroup) or 0

    def drop(self, scope: Scope) -> None:
        self._counts.pop(scope, None)
        scope.close()

    async def run(self) -> None:
        while True:
            await trio.lowlevel.wait_readable(self._changes)
            self.check()

    def check(self) -> None:
        """Tell the scopes of the kills since the last check. Call this before an exit is judged."""
        if self._events is None or not self._slice:
            return
        try:
            os.pread(self._events, 4096, 0)  # which ends the notice of a change
        except OSError:  # the slice was stopped
            self._changes.unregister(self._events)
            os.close(self._events)
            self._events = None
            return
        if (total := _kills(self._slice) or 0) > self._total:
            self._attribute(total - self._total)
        self._total = total

    def _watch(self, parent: Cgroup) -> None:
        with contextlib.suppress(OSError):  # there is no memory controller
            self._events = os.open(parent.folder / _EVENTS, os.O_RDONLY)
            self._changes.register(self._events, select.EPOLLPRI | select.EPOLLET)
            self._slice, self._total = parent, _kills(parent) or 0

    def _attribute(self, kills: int) -> None:
        counts = {scope: _kills(scope.cgroup) for scope in self._counts}
        for scope, count in counts.items():
            if count is not None and count > self._counts[scope]:
                kills -= count - self._counts[scope]
                self._counts[scope], scope.kernel_killed_at = count, time.time()
        for scope, count in counts.items():
            if count is None and kills > 0:
                scope.kernel_killed_at = time.time()


def _kills(cgroup: Cgroup) -> int | None:
    return cgroup.count(_EVENTS, b"oom_kill")
