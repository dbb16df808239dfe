"""The set of all sessions, kept in step with the keeper and the archive."""

import contextlib
import os
import signal
import time
from collections.abc import Callable, Sequence
from functools import partial

import trio

from golemd.config import Config
from golemd.detect.process import Process
from golemd.detect.profiles.profile import Profile, find_profile
from golemd.errors import SessionError
from golemd.keeper import messages as keeper
from golemd.logs import log, log_fault
from golemd.paths import Locations
from golemd.protocol.messages import Run
from golemd.protocol.model import MAX_SESSIONS, Caller, urgency
from golemd.protocol.text import readable
from golemd.sessions import events
from golemd.sessions.recap.work_tree import Baselines
from golemd.sessions.session import Services, Session
from golemd.store.archive import Archive, StoredSession
from golemd.store.mutes import Mutes
from golemd.store.record import SessionRecord, decode_record, encode_record
from golemd.store.worker_log import WorkerLog
from golemd.supervisor import names
from golemd.supervisor.current_keeper import CurrentKeeper
from golemd.supervisor.ending import end_session, signal_program, watch_exit
from golemd.supervisor.handover import Handover
from golemd.supervisor.keeper_link import KeeperLink
from golemd.supervisor.memory_kills import MemoryKills
from golemd.supervisor.restarts import next_record, plan_restart
from golemd.supervisor.scopes import Scopes
from golemd.supervisor.shared_servers import SharedServers
from golemd.supervisor.sharing import note_sharers
from golemd.supervisor.ssh_agents import SshAgents
from golemd.supervisor.starts import Starts, first_record
from golemd.supervisor.upkeep import check_quiet_sessions
from golemd.supervisor.user_manager import UserManager
from golemd.threads import in_thread


class Registry:
    def __init__(self, locations: Locations, config: Config, profiles: Sequence[Profile]) -> None:
        self.sessions: dict[str, Session] = {}  # by id
        self.listeners: dict[str, events.Listener] = {}  # of every session
        self._locations = locations
        self._config, self.profiles = config, profiles
        self._archive = Archive(locations.state / "sessions")
        self._baselines = Baselines(locations.baselines)
        self.mutes = Mutes(locations.state / "mutes.json", self.sessions.keys(), self._on_mute)
        self.ssh_agents = SshAgents(locations.ssh_agents, self.sessions.keys())
        self._keeper = CurrentKeeper(locations)
        manager = UserManager()
        self._scopes = Scopes(manager, config.sessions)
        self._memory_kills = MemoryKills()
        self._servers = SharedServers(manager, profiles)
        self._starts = Starts(locations.socket, self._keeper, self._baselines, self.ssh_agents, self._scopes)
        self.handover = Handover(locations, self.sessions.values(), self._keeper)
        self._tasks: trio.Nursery

    @property
    def keeper_pid(self) -> int | None:
        return self._keeper.pid

    @property
    def keeper_can_hold(self) -> bool:
        return bool(self._keeper.link and self._keeper.link.can_hold)

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        """Keep in step with the keeper. The task has started once its sessions are adopted. Raises KeeperError."""
        link = await KeeperLink.open(self._locations.keeper_socket)
        async with trio.open_nursery() as self._tasks:
            stored = None
            try:
                stored = await in_thread(self._archive.load)
            except TimeoutError as error:
                log.warning(
                    "cannot list the sessions that ended with their keeper: %s: %s", self._locations.state, error
                )
            await self.mutes.load()
            self._synchronise(link)
            if stored is not None:
                self._recall(stored, {held.id for held, _ in link.programs})
            self._tasks.start_soon(self._archive.run)
            self._tasks.start_soon(self.mutes.run)
            self._tasks.start_soon(self.ssh_agents.run)
            self._tasks.start_soon(self._memory_kills.run)
            self._tasks.start_soon(self._servers.run)
            self._tasks.start_soon(check_quiet_sessions, self.sessions.values())
            task_status.started()
            while True:
                try:
                    await link.run(self._on_keeper_message)
                finally:
                    self._keeper.link = None
                    link.close()
                log.warning("lost the keeper; handing the sessions to a new one")
                self._starts.note_keeper_lost()
                link = await self._reopen()
                self._synchronise(link)

    def configure(self, config: Config, profiles: Sequence[Profile]) -> None:
        self._config, self.profiles = config, profiles
        self._scopes.settings, self._servers.profiles = config.sessions, profiles
        for session in self.sessions.values():
            session.configure(config, profiles)

    def find(self, name_or_id: str) -> Session:
        """Return the session of that name or id. Raises SessionError, with a suggestion."""
        by_name = {session.name: session for session in self.sessions.values()}
        if session := by_name.get(name_or_id) or self.sessions.get(name_or_id):
            return session
        raise names.unknown_name(name_or_id, by_name)

    def by_urgency(self) -> list[Session]:
        """Return the sessions by rank. Those that need the user go by their wait, and the others by their age."""
        return sorted(
            self.sessions.values(),
            key=lambda s: (urgency(s.state, s.needs_you), s.record.since if s.needs_you else s.record.started),
        )

    async def start(
        self,
        run: Run,
        started_by: str | None,
        on_start: Callable[[Session], None] | None,
        is_wanted: Callable[[], bool],
    ) -> Session:
        """Start a session, and call `on_start` before any output is read. Raises SessionError, leaving none.

        `is_wanted` is asked at the last moment, since a client that has given up has reported a failure.
        """
        name = run.name
        if name is None:
            command = Process(tuple(map(readable, run.argv)))
            profile = find_profile(self.profiles, [command])
            name = names.default_name(run.worker or (profile or command).name, readable(run.cwd), self._names())
        names.check_name(name, self._names())
        if len(self.sessions) + len(self._starts.pending) >= MAX_SESSIONS:
            raise SessionError(f"there are {MAX_SESSIONS} sessions, the most there can be; `golemctl rm` an exited one")
        record = first_record(run, name, started_by)
        return await self._starts.spawn(record, run.caller, self.profiles, on_start, is_wanted)

    async def restart(
        self, session: Session, caller: Caller, agent: str | None, is_wanted: Callable[[], bool], *, resume: bool
    ) -> tuple[Session, str]:
        """Run the command again, or continue its conversation. Return the session, and anything to tell the user."""
        self._check_exited(session)
        await session.recap.until_told()
        plan = await plan_restart(session, self.sessions.values(), self.profiles, caller) if resume else None
        self._check_exited(session)
        record = next_record(session.record, plan, caller, agent)
        restarted = await self._starts.spawn(record, caller, self.profiles, None, is_wanted)
        if restarted.record.baseline != session.work_tree.baseline:
            await self._baselines.discard(session.work_tree.baseline)
        return restarted, plan.notice if plan else ""

    async def kill(self, session: Session) -> None:
        await end_session(session, self._keeper, self._servers, self._config.sessions.kill_grace_seconds)

    async def remove(self, session: Session) -> None:
        self._check_exited(session)
        self._unlist(session)
        await self._delete_files(session)

    def rename(self, session: Session, name: str) -> None:
        if name != session.name:
            names.check_name(name, self._names())
            session.rename(name)

    async def end_all(self) -> None:
        async def end(session: Session) -> None:
            try:
                await self.kill(session)
                await self.remove(session)
            except SessionError as error:
                log.warning("%s", error)

        async with trio.open_nursery() as tasks:
            for session in list(self.sessions.values()):
                tasks.start_soon(end, session)

    def note_stop_signal(self) -> None:
        self._archive.believe_no_doubtful_end()

    async def flush(self) -> None:
        """Wait until every change so far has been sent to the keeper and stored."""
        await self.flush_keeper()
        await self._archive.flush()

    async def flush_keeper(self) -> None:
        await self._keeper.flush()

    def _unlist(self, session: Session) -> None:
        del self.sessions[session.id]
        session.terminal.store.discard()
        self._archive.forget(session.id)
        self._keeper.tell(keeper.Forget(session.id))
        session.emit(events.Removed(session.info()))

    async def _delete_files(self, session: Session) -> None:
        for path in (self._locations.conversation(session.id), WorkerLog(self._locations, session.id).path):
            with contextlib.suppress(OSError):
                await in_thread(path.unlink)
        await self._baselines.discard(session.work_tree.baseline)

    def _check_exited(self, session: Session) -> None:
        if not session.has_exited or session.id in self._starts.pending or self.find(session.id) is not session:
            raise SessionError(f"{session.name} is still running; end it first with `golemctl kill {session.name}`")

    def _names(self) -> set[str]:
        return {s.name for s in self.sessions.values()} | {
            starting.record.name for starting in self._starts.pending.values()
        }

    async def _undo_late_start(self, session: Session, *, is_new: bool) -> None:
        """End a program whose start was reported as failed. A keeper of the first release knows no deadline."""
        log.warning("ending %s, which the keeper started too late", session.name)
        session.note_kill()
        signal_program(session, self._keeper, signal.SIGKILL)
        await session.ended.wait()
        if is_new:
            with contextlib.suppress(SessionError):
                await self.remove(session)

    async def _reopen(self) -> KeeperLink:
        """Return a link to a new keeper, however long that takes. Meanwhile, notice exits in its place."""
        async with trio.open_nursery() as watchers:
            for session in self.sessions.values():
                if not session.has_exited:
                    watchers.start_soon(watch_exit, session, self._on_exit)
            link = await self._keeper.reopen()
            watchers.cancel_scope.cancel()
        return link

    def _synchronise(self, link: KeeperLink) -> None:
        self._keeper.link = link
        unheld = dict(self.sessions)
        for held, master in link.programs:
            session = unheld.pop(held.id, None)
            if session is None or session.pid != held.pid:
                self._on_held(held, master)
                continue
            if master is not None:
                os.close(master)
            session.save()
            if held.exited_at is not None:
                self._on_exit(session, held.exit_code, held.exited_at)
        for session in unheld.values():
            master = session.terminal.pty.master if session.terminal.pty else None
            exited_at = session.record.since if session.has_exited else None
            blob = encode_record(session.record)
            self._keeper.tell(
                keeper.Held(session.id, session.pid, blob, master is not None, exited_at, session.exit_code), master
            )

    def _recall(self, stored: dict[str, StoredSession], held: set[str]) -> None:
        """List the sessions that ended together with their keeper, and delete output that is nobody's."""
        taken = self._names()
        for session_id in stored.keys() - held:
            record = stored[session_id].as_record(session_id, time.time())
            record.name = names.free_name(record.name, taken)
            taken.add(record.name)
            ended = keeper.Held(session_id, 0, encode_record(record), False, record.since, stored[session_id].exit_code)
            self._keeper.tell(ended)
            self._on_held(ended, None)
        with contextlib.suppress(OSError):
            for path in self._locations.output.iterdir():
                if path.stem not in held and path.stem not in stored:
                    path.unlink()

    def _on_keeper_message(self, message: keeper.FromKeeper, master: int | None) -> None:
        match message:
            case keeper.Held():
                self._on_held(message, master)
            case keeper.Forked():
                self._starts.note_fork(message)
            case keeper.Failed():
                self._starts.note_failure(message)
            case keeper.Reaped() if session := self.sessions.get(message.id):
                self._on_exit(session, message.exit_code, message.exited_at)
                self._drop_if_over(session)

    def _on_held(self, held: keeper.Held, master: int | None) -> None:
        starting, is_new = self._starts.pending.get(held.id), held.id not in self.sessions
        is_late = self._starts.note_held(held.id)
        try:
            session = self._build(held, master, adopted=starting is None)
        except Exception as error:  # noqa: BLE001 (the other sessions must still be adopted)
            log_fault(f"adopting session {held.id} (pid {held.pid}), which stays with the keeper", error)
            if starting:
                self._keeper.tell(keeper.Signal(held.id, signal.SIGKILL))
                starting.finish("golemd failed while taking it over, and ended it; see the daemon's log")
            return
        self.sessions[session.id] = session
        if starting:
            log.info("started %s (pid %d)", session.name, session.pid)
            starting.finish(session)
        with session.barrier("reading the scope"):
            if session.scope and held.exited_at is None:
                self._memory_kills.follow(session.scope)
                self._servers.check_soon(session)
        self._tasks.start_soon(session.terminal.run, session.pid)
        if is_late:
            self._tasks.start_soon(partial(self._undo_late_start, session, is_new=is_new))
        if starting and starting.on_start:
            with session.barrier("attaching"):
                starting.on_start(session)
        if held.exited_at is not None:
            self._on_exit(session, held.exit_code, held.exited_at)
        with session.barrier("appearing"):
            session.emit(events.Appeared(session.info(), starting is None, session.record.alert))
            self._archive.note(session.record, exited=session.has_exited, exit_code=session.exit_code)
            self._note_sharers(session) if starting else session.go_on()
        self._drop_if_over(session)

    def _build(self, held: keeper.Held, master: int | None, *, adopted: bool) -> Session:
        if earlier_run := self.sessions.get(held.id):
            earlier_run.terminal.store.discard()
        session = Session(
            decode_record(held.blob),
            held.pid,
            master,
            journal=self._locations.output / held.id,
            history_lines=self._config.sessions.history_lines,
            services=Services(
                *(self.listeners, self._store, self.flush_keeper, self._tasks.start_soon),
                *(self.sessions, self._baselines, self._note_sharers, self.mutes),
            ),
        )
        session.configure(self._config, self.profiles)
        with session.barrier("restoring"):
            if adopted:
                session.terminal.store.restore()
        if master is not None:
            session.terminal.store.checkpoint()
        return session

    def _note_sharers(self, session: Session) -> None:
        note_sharers(session, self.sessions.values())

    def _on_mute(self, session_id: str) -> None:
        session = self.sessions[session_id]
        session.emit(events.MuteChanged(session.info()))

    def _store(self, record: SessionRecord) -> None:
        current = self.sessions.get(record.id)
        if current and current.record is record:  # not one that was removed or restarted
            self._keeper.tell(keeper.Store(record.id, encode_record(record)))
            self._archive.note(record, exited=current.has_exited, exit_code=current.exit_code)
            self._servers.check_soon(current)

    def _on_exit(self, session: Session, exit_code: int | None, at: float) -> None:
        if not session.record.exit_noted:
            log.info("%s exited with status %s", session.name, "unknown" if exit_code is None else exit_code)
        with session.barrier("reading the scope"):
            self._memory_kills.check()
        with session.barrier("exiting"):
            session.note_exit(exit_code, at)
        if session.scope:
            self._memory_kills.drop(session.scope)
        self._keeper.tell(keeper.Release(session.id))

    def _drop_if_over(self, session: Session) -> None:
        """Remove a transient session whose end the user has seen, before its terminal is told of that end."""
        if session.record.transient and session.ended_in_view:
            self._unlist(session)
            self._tasks.start_soon(self._delete_files, session)
