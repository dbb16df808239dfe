"""Servers that one session starts and others then depend on, such as that of tmux.

`kill` spares them. They are also moved to scopes of their own, away from that session's limit and its fate under
systemd-oomd. A session is searched for them a few times after its record has changed, and now and then while it
works, so a quiet one costs nothing.
"""

import math
import secrets
from collections.abc import Sequence
from pathlib import PurePosixPath

import trio

from golemd.dbus.marshalling import Variant
from golemd.detect.profiles.profile import Profile
from golemd.logs import log
from golemd.sessions.lineage import Ancestor, ancestors, open_pipes
from golemd.sessions.session import Session
from golemd.supervisor.user_manager import ManagerError, UserManager
from golemd.timing import TIMING
from golemd.vocabulary import DEFAULT
from golemd.wakeup import Wakeup


class SharedServers:
    def __init__(self, manager: UserManager, profiles: Sequence[Profile]) -> None:
        self._manager, self.profiles = manager, profiles
        self._due: dict[Session, tuple[float, int]] = {}  # the time of its next check, and the checks so far
        self._changed = Wakeup()

    def among(self, pids: set[int], session: Session) -> set[int]:
        """Return those of a session's processes that are shared servers, or run under one."""
        return {pid for members in self._by_server(pids, session).values() for pid in members}

    def check_soon(self, session: Session) -> None:
        if session.scope:
            at, _ = self._due.get(session, (math.inf, 0))
            self._due[session] = min(at, trio.current_time() + TIMING.server_checks[0]), 0
            self._changed.set()

    async def run(self) -> None:
        while True:
            await self._changed.wait(until=min((at for at, _ in self._due.values()), default=math.inf))
            now = trio.current_time()
            for session in [session for session, (at, _) in self._due.items() if at <= now]:
                checks = min(self._due.pop(session)[1] + 1, len(TIMING.server_checks) - 1)
                if session.state == "working" or checks < len(TIMING.server_checks) - 1:
                    self._due[session] = now + TIMING.server_checks[checks], checks
                await trio.lowlevel.checkpoint()
                with session.barrier("moving a shared server"):
                    await self._move_out(session)

    async def _move_out(self, session: Session) -> None:
        pids = session.scope.cgroup.pids() if session.scope else set()
        for server, members in self._by_server(pids, session).items():
            name = server.process.name
            description = {"Description": Variant("s", f"{name}, first started by golemd session {session.name}")}
            try:
                await self._manager.start_scope(f"golemd-shared-{secrets.token_hex(6)}.scope", members, description)
            except ManagerError as error:  # one of them may have ended; the next check tries again
                log.warning("%s (pid %d) stays in the scope of %s, because %s", name, server.pid, session.name, error)

    def _by_server(self, pids: set[int], session: Session) -> dict[Ancestor, set[int]]:
        servers: dict[int, Ancestor | None] = {session.pid: None}  # by pid, the outermost one that it runs under

        def server_of(pid: int) -> Ancestor | None:
            line, server = [], None
            for each in ancestors(pid):
                if each.pid in servers:
                    server = servers[each.pid]
                    break
                line.append(each)
                if each.pid not in pids:  # it may be a server that forked while it was being moved
                    break
            for each in reversed(line):
                server = servers[each.pid] = server or (each if self._is_server(each, session) else None)
            return server

        found: dict[Ancestor, set[int]] = {}
        for pid in pids - {session.pid}:
            if server := server_of(pid):
                found.setdefault(server, set()).add(pid)
        for server in filter(_is_forked_server, found):
            found[server] |= _proxies(server.pid, pids - {session.pid})
        return found

    def _is_server(self, each: Ancestor, session: Session) -> bool:
        if each.terminal or each.leader == session.pid:
            return False
        name = PurePosixPath(each.process.target).name
        with_subcommand = "-".join((name, *each.process.argv[1:2]))  # git runs `git-x` as `git x`
        is_listed = not {name, with_subcommand}.isdisjoint(DEFAULT["shared_servers"]) or _is_forked_server(each)
        return is_listed or any(profile.is_shared_server(each.process) for profile in self.profiles)


def _is_forked_server(each: Ancestor) -> bool:
    return each.is_fork and each.process.executable in DEFAULT["shared_once_forked"]


def _proxies(server: int, pids: set[int]) -> set[int]:
    """Return those whose input comes from the server, as a ProxyCommand's does. The fork is not their parent."""
    held = set(open_pipes(server).values())
    return {pid for pid in pids if open_pipes(pid).get(0) in held}
