"""Giving each program a scope and its memory limit, and what happens where that cannot be done.

A program starts without a scope rather than late. A limit that `run` gave is a condition of the start. The configured
one is not, since it would stop every start, so it is reported instead.
"""

from collections.abc import Iterable

from golemd import paths
from golemd.config import SessionSettings
from golemd.dbus.marshalling import Variant
from golemd.logs import log
from golemd.protocol.text import counted, memory_size, parse_memory_limit
from golemd.sessions.cgroup import Cgroup, cgroup_name
from golemd.sessions.scope import new_unit_name
from golemd.sessions.session import Session
from golemd.store.record import ScopeNote, SessionRecord
from golemd.supervisor.keeper_link import KeeperLink
from golemd.supervisor.user_manager import NO_MANAGER, ManagerError, UserManager

OLD_KEEPER = "the keeper is from an earlier release"
NO_CONTROLLER = "the systemd user manager has no memory controller"


class Scopes:
    def __init__(self, manager: UserManager, settings: SessionSettings) -> None:
        self._manager, self.settings = manager, settings

    def obstacle(self, link: KeeperLink) -> str | None:
        """Say why there is no point in asking for a scope."""
        return NO_MANAGER if not self._manager.is_there else None if link.can_hold else OLD_KEEPER

    async def enclose(self, record: SessionRecord, pid: int) -> str | None:
        """Move a held child into a new scope, and note that in its record. Return why it must not start, if so."""
        limit = self._limit(record)
        # Units stop in the reverse order. At a shutdown, a program that ended first would seem to have quit by itself.
        watchers = [paths.unit_file().name, *_keeper_unit(pid)]
        properties = {"Description": Variant("s", f"golemd session {record.name}"), "Before": Variant("as", watchers)}
        if limit:  # with swap, a program at its limit would fill that and slow the whole machine
            properties |= {"MemoryMax": Variant("t", limit), "MemorySwapMax": Variant("t", 0)}
        unit = new_unit_name(record.id)
        try:
            name = str(await self._manager.start_scope(unit, [pid], properties, is_vital=bool(record.memory_limit)))
        except ManagerError as error:
            log.warning("%s gets no scope, because %s", record.name, error)
            return self.forgo(record, str(error))
        if limit and not (Cgroup.named(name).read("memory.max") or b"").strip().isdigit():
            return self.forgo(record, NO_CONTROLLER, name)
        record.scope = ScopeNote(name, limit or None)
        return None

    def forgo(self, record: SessionRecord, cause: str, cgroup: str | None = None) -> str | None:
        """Note in the record that no limit is enforced. Return why the program must not start then, if so."""
        if record.memory_limit:
            limit = memory_size(record.memory_limit)
            return f"its memory limit of {limit} cannot be enforced, because {cause}; see `golemctl doctor`"
        record.scope = ScopeNote(cgroup, limit_problem=cause if self._limit(record) else None)
        if record.scope.limit_problem:
            log.warning("sessions.memory_limit is not enforced for %s, because %s", record.name, cause)
        return None

    def _limit(self, record: SessionRecord) -> int:
        return parse_memory_limit(self.settings.memory_limit) if record.memory_limit is None else record.memory_limit


def unenforced_limits(sessions: Iterable[Session]) -> list[str]:
    """Return a warning if any of the sessions runs without the configured limit."""
    unlimited = [session for session in sessions if session.record.scope.limit_problem and not session.has_exited]
    if not unlimited:
        return []
    first, *others = unlimited
    names = first.name + (f" and {counted(len(others), 'other')}" if others else "")
    return [f"no memory limit for {names}, because {first.record.scope.limit_problem}; see `golemctl doctor`"]


def _keeper_unit(child: int) -> list[str]:
    name = cgroup_name(child).name
    return [name] if name.startswith("golemd-keeper-") else []
