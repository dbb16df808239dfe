"""Asking the systemd user manager for scopes, over its own socket.

Each request has a connection of its own. The manager sends all its signals to whoever is connected, and drops every
connection when it executes itself again.
"""

import math
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import trio

from golemd import paths
from golemd.dbus.bus import Bus, BusError, CallError
from golemd.dbus.marshalling import Variant
from golemd.protocol.peer import peer_of
from golemd.sessions.cgroup import Cgroup, cgroup_name
from golemd.timing import TIMING

NO_MANAGER = "no systemd user manager runs"
NO_ANSWER = "the systemd user manager does not answer"

_MANAGER = ("org.freedesktop.systemd1", "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager")
_UNIT_EXISTS = "org.freedesktop.systemd1.UnitExists"
_UNKNOWN_PROPERTY = "org.freedesktop.DBus.Error.PropertyReadOnly"
_EVERY_SCOPE = {
    "Slice": Variant("s", "app-golemd.slice"),
    "CollectMode": Variant("s", "inactive-or-failed"),
    "MemoryAccounting": Variant("b", True),
    "TasksMax": Variant("t", 2**64 - 1),
    "SendSIGHUP": Variant("b", True),  # a shell ignores SIGTERM, and would hold up a logout
    "OOMPolicy": Variant("s", "continue"),  # or a build that the kernel kills would take its agent along
}


class ManagerError(Exception):
    """There is no scope. The message says why."""


def manager_socket() -> Path | None:
    runtime = paths.runtime_folder()
    return socket if runtime and (socket := runtime / "systemd" / "private").exists() else None


async def manager_cgroup() -> Cgroup:
    """Return the cgroup below which the manager makes its units. Raises ManagerError."""
    if not (socket := manager_socket()):
        raise ManagerError(NO_MANAGER)
    with trio.move_on_after(TIMING.scope_for_limit):
        try:
            async with (await Bus.connect(bytes(socket))).stream as stream:
                return Cgroup.named(str(cgroup_name(peer_of(stream.socket).pid).parent))
        except BusError:
            pass
    raise ManagerError(NO_ANSWER)


class UserManager:
    def __init__(self) -> None:
        self._defaults = dict(_EVERY_SCOPE)
        self._turn = trio.Lock()  # or each connection would get the signals of all the others' scopes
        self._missed_at = -math.inf  # when it last failed to answer, unless it has answered since
        self._socket: Path | None = None

    @property
    def is_there(self) -> bool:
        """Whether there is a manager. One that was there is waited for, since it makes its socket anew at times."""
        if found := manager_socket():
            self._socket = found
        return bool(found or (self._socket and self._missed_at == -math.inf))

    async def start_scope(
        self, unit: str, pids: Collection[int], properties: Mapping[str, Any], *, is_vital: bool = False
    ) -> PurePosixPath:
        """Move processes into a new scope, and return its cgroup's name. Raises ManagerError.

        Unless the scope `is_vital`, a manager that has missed an answer is hardly waited for.
        """
        asked_at = trio.current_time()
        async with self._turn:
            if not self.is_there:
                raise ManagerError(NO_MANAGER)
            seconds = TIMING.scope if self._missed_at == -math.inf else TIMING.scope_after_miss
            if self._missed_at < asked_at:
                with trio.move_on_after(TIMING.scope_for_limit if is_vital else seconds):
                    name = await self._start(unit, min(pids), {**properties, "PIDs": Variant("au", sorted(pids))})
                    self._missed_at = -math.inf
                    return name
                self._missed_at = trio.current_time()
            raise ManagerError(NO_ANSWER)

    async def _start(self, unit: str, pid: int, properties: Mapping[str, Any]) -> PurePosixPath:
        while True:
            outcome = await self._ask(unit, {**self._defaults, **properties})
            if (name := cgroup_name(pid)).name == unit:
                return name
            if outcome == _UNKNOWN_PROPERTY and self._defaults.pop("OOMPolicy", None):
                continue  # an older manager, whose scopes go on anyway
            if outcome == "done":
                raise ManagerError("the systemd user manager does not use cgroup v2")
            if outcome not in (None, _UNIT_EXISTS):  # it exists if the answer to an earlier try was lost
                raise ManagerError(f"the systemd user manager refused a scope ({outcome})")
            await trio.sleep(TIMING.poll)

    async def _ask(self, unit: str, properties: Mapping[str, Any]) -> str | None:
        """Return the result of the job or the name of an error, or None if the connection fails."""
        outcome, is_over = None, trio.Event()

        def on_signal(message: Any) -> None:
            nonlocal outcome
            if message.member == "JobRemoved" and message.body[2] == unit:
                outcome = message.body[3]
                is_over.set()

        async def listen(bus: Bus) -> None:
            await bus.dispatch(on_signal, mentioning=b"JobRemoved")

        try:
            bus = await Bus.connect(bytes(self._socket or Path()))
            async with bus.stream, trio.open_nursery() as tasks:
                tasks.start_soon(listen, bus)
                pairs = [list(pair) for pair in properties.items()]
                try:
                    await bus.call(_MANAGER, "StartTransientUnit", "ssa(sv)a(sa(sv))", unit, "fail", pairs, [])
                    await is_over.wait()
                except CallError as error:
                    outcome = str(error)
                tasks.cancel_scope.cancel()
        except* BusError:
            pass
        return outcome
