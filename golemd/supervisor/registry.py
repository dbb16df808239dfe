"""All sessions: starting, adopting, finding, ending and forgetting them, in step with the keeper."""

import contextlib
import os
import secrets
import shlex
import signal
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import trio
from msgspec.structs import replace

from golemd.config import Config
from golemd.conversation.variables import digest_variables
from golemd.detect.process import Process
from golemd.detect.profiles.profile import Profile, find_profile
from golemd.errors import SessionError
from golemd.keeper import messages as keeper
from golemd.keeper.limits import has_spare_descriptors
from golemd.logs import log, log_fault
from golemd.paths import Locations
from golemd.pidfd import open_pidfd
from golemd.protocol.messages import Run
from golemd.protocol.model import DEFAULT_SIZE, MAX_SESSIONS, Caller, urgency
from golemd.protocol.text import counted, readable
from golemd.sessions import events
from golemd.sessions.recap.work_tree import Baselines
from golemd.sessions.session import Services, Session
from golemd.store.archive import Archive, StoredSession
from golemd.store.mutes import Mutes
from golemd.store.record import Baseline, SessionRecord, decode_record, encode_record
from golemd.store.worker_log import WorkerLog
from golemd.supervisor import names
from golemd.supervisor.keeper_link import KeeperError, KeeperLink
from golemd.supervisor.keeper_start import recall_keeper
from golemd.supervisor.launch import prepare_spawn
from golemd.supervisor.restarts import next_record, plan_restart
from golemd.supervisor.sharing import note_sharers
from golemd.supervisor.ssh_agents import SshAgents
from golemd.threads import in_thread
from golemd.timing import TIMING

_CHECKS_IN_ONE_GO = 50


@dataclass
class _Starting:
    record: SessionRecord
    on_start: Callable[[Session], None] | None
    outcome: Session | str | None = None  # the second is why it failed
    done: trio.Event = field(default_factory=trio.Event)


class Registry:
    def __init__(self, locations: Locations, config: Config, profiles: Sequence[Profile]) -> None:
        self.sessions: dict[str, Session] = {}  # by id
        self.listeners: dict[str, events.Listener] = {}  # of every session
        self._locations = locations
        self._config, self.profiles = config, profiles
        self._starting: dict[str, _Starting] = {}
        self._given_up: dict[str, KeeperLink] = {}  # the starts that were reported as failed, by who has yet to answer
        self._archive = Archive(locations.state / "sessions")
        self._baselines = Baselines(locations.baselines)
        self.mutes = Mutes(locations.state / "mutes.json", self.sessions.keys(), self._on_mute)
        self.ssh_agents = SshAgents(locations.ssh_agents, self.sessions.keys())
        self._link: KeeperLink | None = None
        self._restoring = trio.Lock()
        self._tasks: trio.Nursery

    @property
    def keeper_pid(self) -> int | None:
        return self._link.pid if self._link else None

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
            self._tasks.start_soon(self._check_quiet_sessions)
            task_status.started()
            while True:
                try:
                    await link.run(self._on_keeper_message)
                finally:
                    self._link = None
                    link.close()
                log.warning("lost the keeper; handing the sessions to a new one")
                for starting in list(self._starting.values()):
                    starting.done.set()
                link = await self._reopen()
                self._synchronise(link)

    def configure(self, config: Config, profiles: Sequence[Profile]) -> None:
        self._config, self.profiles = config, profiles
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
        if len(self.sessions) + len(self._starting) >= MAX_SESSIONS:
            raise SessionError(f"there are {MAX_SESSIONS} sessions, the most there can be; `golemctl rm` an exited one")
        now = time.time()
        record = SessionRecord(
            id=secrets.token_hex(8),
            name=name,
            argv=run.argv,
            cwd=run.cwd,
            size=run.size or DEFAULT_SIZE,
            started=now,
            since=now,
            extra_env=run.extra_env,
            terminal=run.caller.terminal,
            recording=run.record,
            worker=run.worker,
            worktree=run.worktree,
            agent_typed=started_by is not None,
            started_by=started_by,
            transient=run.transient,
        )
        return await self._spawn(record, run.caller, on_start, is_wanted)

    async def restart(
        self, session: Session, caller: Caller, agent: str | None, is_wanted: Callable[[], bool], *, resume: bool
    ) -> tuple[Session, str]:
        """Run the command again, or continue its conversation. Return the session, and anything to tell the user."""
        self._check_exited(session)
        await session.recap.until_told()
        plan = await plan_restart(session, self.sessions.values(), self.profiles, caller) if resume else None
        self._check_exited(session)
        restarted = await self._spawn(next_record(session.record, plan, caller, agent), caller, None, is_wanted)
        if restarted.record.baseline != session.work_tree.baseline:
            await self._baselines.discard(session.work_tree.baseline)
        return restarted, plan.notice if plan else ""

    async def kill(self, session: Session) -> None:
        """Hang up, and after the grace kill. Does nothing to a session that has exited."""
        if session.has_exited:
            return
        session.note_kill()
        steps = (
            ((signal.SIGHUP, signal.SIGCONT), self._config.sessions.kill_grace_seconds),
            ((signal.SIGKILL,), TIMING.kill),
        )
        for signals, seconds in steps:
            for number in signals:
                self._signal(session, number)
            with trio.move_on_after(seconds):
                await session.ended.wait()
                while _signal_group(session.pid, signals[0] if signals[0] == signal.SIGKILL else 0):
                    await trio.sleep(TIMING.poll)  # a wrapper script may be gone and its agent not
                return
        if session.has_exited:
            return
        raise SessionError(f"{session.name} (pid {session.pid}) outlasted SIGKILL; it may run as another user")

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

    async def restore_files(self, *, thorough: bool) -> None:
        """Make the journals and the keeper's socket again if they were deleted, since the next daemon needs them."""
        async with self._restoring:  # or a second caller could return while the first one's keeper is dying
            with contextlib.suppress(OSError):
                if self._locations.socket.exists():  # or else the folder cannot be used yet
                    await self._restore_journals(thorough=thorough)
                    await self._restore_keeper_socket()

    async def _restore_journals(self, *, thorough: bool) -> None:
        if thorough or not self._locations.output.exists():
            for session in self.sessions.values():
                session.terminal.store.check_file()
            await self._retry_storing()

    async def _restore_keeper_socket(self) -> None:
        places, link = self._locations, self._link
        if link and await recall_keeper(places.keeper_socket) == link.pid and places.socket.exists():
            log.warning("replacing the keeper, which does not make %s again", places.keeper_socket)
            os.kill(link.pid, signal.SIGKILL)
            with trio.move_on_after(TIMING.keeper_exit):
                while self._link is link:
                    await trio.sleep(TIMING.poll)

    async def check_kept(self) -> None:
        """Raise SessionError if programs would end with this daemon, because no keeper holds their terminals."""
        await self.restore_files(thorough=True)
        with trio.move_on_after(TIMING.keeper_awaited):
            while (live := sum(not s.has_exited for s in self.sessions.values())) and not self._link:
                await trio.sleep(TIMING.poll)
            return
        raise SessionError(f"{counted(live, 'program')} cannot outlive the daemon, because {self._keeper_trouble()}")

    def note_stop_signal(self) -> None:
        self._archive.believe_no_doubtful_end()

    async def flush(self) -> None:
        """Wait until every change so far has been sent to the keeper and stored."""
        await self.flush_keeper()
        await self._archive.flush()

    async def flush_keeper(self) -> None:
        if self._link:
            await self._link.flush()

    def _unlist(self, session: Session) -> None:
        del self.sessions[session.id]
        session.terminal.store.discard()
        self._archive.forget(session.id)
        self._tell(keeper.Forget(session.id))
        session.emit(events.Removed(session.info()))

    async def _delete_files(self, session: Session) -> None:
        for path in (self._locations.conversation(session.id), WorkerLog(self._locations, session.id).path):
            with contextlib.suppress(OSError):
                await in_thread(path.unlink)
        await self._baselines.discard(session.work_tree.baseline)

    def _check_exited(self, session: Session) -> None:
        if not session.has_exited or session.id in self._starting or self.find(session.id) is not session:
            raise SessionError(f"{session.name} is still running; end it first with `golemctl kill {session.name}`")

    def _names(self) -> set[str]:
        return {s.name for s in self.sessions.values()} | {starting.record.name for starting in self._starting.values()}

    def _tell(self, message: keeper.ToKeeper, descriptor: int | None = None) -> None:
        """Send to the keeper. Without one the message is dropped: the next is told how things stand."""
        if self._link:
            self._link.send(message, descriptor)

    def _signal(self, session: Session, number: int) -> None:
        if self._link:
            self._link.send(keeper.Signal(session.id, number))
        elif not session.has_exited:
            _signal_group(session.pid, number)

    async def _spawn(
        self,
        record: SessionRecord,
        caller: Caller,
        on_start: Callable[[Session], None] | None,
        is_wanted: Callable[[], bool],
    ) -> Session:
        deadline = time.monotonic() + TIMING.spawn
        if self._link in self._given_up.values():
            raise SessionError(f"nothing was started, because {self._keeper_trouble()}")
        if not has_spare_descriptors():
            raise SessionError("the daemon is out of file descriptors; end some sessions, or raise its `ulimit -n`")
        starting = self._starting[record.id] = _Starting(record, on_start)
        profile = find_profile(self.profiles, [Process(tuple(map(readable, record.argv)))])
        record.resume_token, listed, taken = secrets.token_urlsafe(24), profile.variables if profile else (), None
        try:
            record.variables = await trio.to_thread.run_sync(digest_variables, record, listed, caller.env)
            request = await prepare_spawn(record, caller, self._locations.socket, self.ssh_agents)
            if not isinstance(record.baseline, Baseline):
                taken = record.baseline = await self._baselines.take(record.cwd)
                request = replace(request, blob=encode_record(record))
            await self._order(replace(request, deadline=deadline), starting, is_wanted)
        finally:
            del self._starting[record.id]
        if not isinstance(starting.outcome, Session):
            await self._baselines.discard(taken)
            raise SessionError(f"cannot start {readable(record.argv[0])}: {starting.outcome}")
        return starting.outcome

    async def _order(self, request: keeper.Spawn, starting: _Starting, is_wanted: Callable[[], bool]) -> None:
        """Have the keeper start the program, and set the outcome. The keeper starts nothing after the deadline."""
        while not self._link and time.monotonic() < request.deadline:
            await trio.sleep(TIMING.poll)
        if not (link := self._link):
            starting.outcome = self._keeper_trouble()
        elif not is_wanted():
            starting.outcome = "the client has gone"
        else:
            self._given_up.pop(request.id, None)
            starting.done = trio.Event()
            link.send(request)
            with trio.move_on_after(max(request.deadline - time.monotonic(), 0) + TIMING.spawn_reply):
                await starting.done.wait()
            if starting.outcome is None:
                self._given_up[request.id] = link
                starting.outcome = self._keeper_trouble() if self._link is link else "the keeper died; try again"

    def _keeper_trouble(self) -> str:
        if pid := self.keeper_pid:
            return f"the keeper does not answer; `kill -9 {pid}` replaces it and keeps the sessions"
        command = f"python -m golemd.keeper {shlex.quote(str(self._locations.keeper_socket))} &"
        return (
            f"the keeper has died and no new one starts; install golemd again, or run `{command}` where it is installed"
        )

    async def _undo_late_start(self, session: Session, *, is_new: bool) -> None:
        """End a program whose start was reported as failed. A keeper of the first release knows no deadline."""
        log.warning("ending %s, which the keeper started too late", session.name)
        session.note_kill()
        self._signal(session, signal.SIGKILL)
        await session.ended.wait()
        if is_new:
            with contextlib.suppress(SessionError):
                await self.remove(session)

    async def _reopen(self) -> KeeperLink:
        """Return a link to a new keeper, however long that takes. Meanwhile, notice exits in its place."""
        async with trio.open_nursery() as watchers:
            for session in self.sessions.values():
                if not session.has_exited:
                    watchers.start_soon(self._watch_exit, session)
            while True:
                try:
                    link = await KeeperLink.open(self._locations.keeper_socket)
                    break
                except (KeeperError, OSError) as error:
                    log.error("%s", error)
                    await trio.sleep(TIMING.keeper_start)
            watchers.cancel_scope.cancel()
        return link

    async def _watch_exit(self, session: Session) -> None:
        await trio.sleep(TIMING.keeper_missed)  # a keeper that only dropped the link knows the exit status
        try:
            with open(open_pidfd(session.pid)) as process:
                await trio.lowlevel.wait_readable(process)
        except ProcessLookupError:
            pass
        except OSError:
            return  # out of descriptors; the next keeper will tell
        self._on_exit(session, None, time.time())

    def _synchronise(self, link: KeeperLink) -> None:
        self._link = link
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
            self._tell(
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
            self._tell(ended)
            self._on_held(ended, None)
        with contextlib.suppress(OSError):
            for path in self._locations.output.iterdir():
                if path.stem not in held and path.stem not in stored:
                    path.unlink()

    def _on_keeper_message(self, message: keeper.FromKeeper, master: int | None) -> None:
        match message:
            case keeper.Held():
                self._on_held(message, master)
            case keeper.Failed() if starting := self._starting.get(message.id):
                starting.outcome = message.reason
                starting.done.set()
            case keeper.Failed():
                self._given_up.pop(message.id, None)
            case keeper.Reaped() if session := self.sessions.get(message.id):
                self._on_exit(session, message.exit_code, message.exited_at)
                self._drop_if_over(session)

    def _on_held(self, held: keeper.Held, master: int | None) -> None:
        starting, is_new = self._starting.get(held.id), held.id not in self.sessions
        is_late = self._given_up.pop(held.id, None) is not None
        try:
            session = self._build(held, master, adopted=starting is None)
        except Exception as error:  # noqa: BLE001 (the other sessions must still be adopted)
            log_fault(f"adopting session {held.id} (pid {held.pid}), which stays with the keeper", error)
            if starting:
                self._tell(keeper.Signal(held.id, signal.SIGKILL))
                starting.outcome = "golemd failed while taking it over, and ended it; see the daemon's log"
                starting.done.set()
            return
        self.sessions[session.id] = session
        if starting:
            log.info("started %s (pid %d)", session.name, session.pid)
            starting.outcome = session
            starting.done.set()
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
            self._tell(keeper.Store(record.id, encode_record(record)))
            self._archive.note(record, exited=current.has_exited, exit_code=current.exit_code)

    def _on_exit(self, session: Session, exit_code: int | None, at: float) -> None:
        if not session.record.exit_noted:
            log.info("%s exited with status %s", session.name, "unknown" if exit_code is None else exit_code)
        with session.barrier("exiting"):
            session.note_exit(exit_code, at)
        self._tell(keeper.Release(session.id))

    def _drop_if_over(self, session: Session) -> None:
        """Remove a transient session whose end the user has seen, before its terminal is told of that end."""
        if session.record.transient and session.ended_in_view:
            self._unlist(session)
            self._tasks.start_soon(self._delete_files, session)

    async def _check_quiet_sessions(self) -> None:
        """Ask the kernel about quiet sessions, and try again to store those that could not be stored.

        One timer serves all, since waking a task costs more than asking.
        """
        while True:
            await trio.sleep(TIMING.quiet_tick)
            now = trio.current_time()
            due = [s.terminal for s in self.sessions.values() if s.terminal.schedule.quiet_check_at <= now]
            for count, terminal in enumerate(due, 1):
                if terminal.check_quiet() or count % _CHECKS_IN_ONE_GO == 0:
                    await trio.lowlevel.checkpoint()
            await self._retry_storing()

    async def _retry_storing(self) -> None:
        for session in list(self.sessions.values()):
            if session.terminal.store.is_retry_due:
                with session.barrier("storing the screen"):
                    await session.terminal.store.checkpoint_in_steps()


def _signal_group(group: int, number: int) -> bool:
    """Signal a process group, and return whether it still has members. With SIGKILL, what is left then are zombies."""
    try:
        os.killpg(group, number)
    except OSError:
        return False
    return number != signal.SIGKILL
