"""The starts that are under way, and those that were reported as failed while the keeper had yet to answer."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import trio
from msgspec.structs import replace

from golemd.conversation.variables import digest_variables
from golemd.detect.process import Process
from golemd.detect.profiles.profile import Profile, find_profile
from golemd.errors import SessionError
from golemd.keeper import messages as keeper
from golemd.keeper.limits import has_spare_descriptors
from golemd.protocol.messages import Run, RunWithLimit
from golemd.protocol.model import DEFAULT_SIZE, Caller
from golemd.protocol.text import readable
from golemd.sessions.recap.work_tree import Baselines
from golemd.sessions.session import Session
from golemd.store.record import Baseline, SessionRecord, encode_record
from golemd.supervisor.current_keeper import CurrentKeeper
from golemd.supervisor.keeper_link import KeeperLink
from golemd.supervisor.launch import prepare_spawn
from golemd.supervisor.scopes import Scopes
from golemd.supervisor.ssh_agents import SshAgents
from golemd.timing import TIMING

_CLIENT_GONE = "the client has gone"


@dataclass
class Starting:
    record: SessionRecord
    on_start: Callable[[Session], None] | None
    outcome: Session | str | None = None  # the second is why it failed
    held_pid: int | None = None  # of its child, which the keeper holds before the exec
    has_baseline: trio.Event = field(default_factory=trio.Event)  # which must come before the exec
    answered: trio.Event = field(default_factory=trio.Event)  # it is held, or done
    done: trio.Event = field(default_factory=trio.Event)

    def finish(self, outcome: Session | str | None) -> None:
        self.outcome = self.outcome or outcome
        self.answered.set()
        self.done.set()


def first_record(run: Run, name: str, started_by: str | None) -> SessionRecord:
    now = time.time()
    return SessionRecord(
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
        memory_limit=run.memory_limit if isinstance(run, RunWithLimit) else None,
    )


class Starts:
    def __init__(
        self, socket: Path, current: CurrentKeeper, baselines: Baselines, ssh_agents: SshAgents, scopes: Scopes
    ) -> None:
        self._scopes = scopes
        self.pending: dict[str, Starting] = {}  # by id
        self._given_up: dict[str, KeeperLink] = {}  # by id, with the keeper that has yet to answer
        self._socket, self._keeper, self._baselines, self._ssh_agents = socket, current, baselines, ssh_agents

    async def spawn(
        self,
        record: SessionRecord,
        caller: Caller,
        profiles: Sequence[Profile],
        on_start: Callable[[Session], None] | None,
        is_wanted: Callable[[], bool],
    ) -> Session:
        """Return the session once the registry has taken it from the keeper. Raises SessionError."""
        deadline = time.monotonic() + TIMING.spawn
        if self._keeper.link in self._given_up.values():
            raise SessionError(f"nothing was started, because {self._keeper.trouble()}")
        if not has_spare_descriptors():
            raise SessionError("the daemon is out of file descriptors; end some sessions, or raise its `ulimit -n`")
        starting = self.pending[record.id] = Starting(record, on_start)
        profile = find_profile(profiles, [Process(tuple(map(readable, record.argv)))])
        record.resume_token, listed = secrets.token_urlsafe(24), profile.variables if profile else ()
        earlier_baseline = record.baseline
        try:
            record.variables = await trio.to_thread.run_sync(digest_variables, record, listed, caller.env)
            request = await prepare_spawn(record, caller, self._socket, self._ssh_agents)
            async with trio.open_nursery() as tasks:  # git works while the kernel moves the child to its scope
                tasks.start_soon(self._take_baseline, starting)
                await self._order(replace(request, deadline=deadline), starting, is_wanted)
        finally:
            del self.pending[record.id]
        if not isinstance(starting.outcome, Session):
            await self._baselines.discard(None if record.baseline is earlier_baseline else record.baseline)
            raise SessionError(f"cannot start {readable(record.argv[0])}: {starting.outcome}")
        return starting.outcome

    def note_fork(self, forked: keeper.Forked) -> None:
        if starting := self.pending.get(forked.id):
            starting.held_pid = forked.pid
            starting.answered.set()
        else:
            self._keeper.tell(keeper.Abandon(forked.id, "its start was reported as failed"))

    def note_failure(self, failed: keeper.Failed) -> None:
        if starting := self.pending.get(failed.id):
            starting.finish(failed.reason)
        else:
            self._given_up.pop(failed.id, None)

    def note_held(self, session_id: str) -> bool:
        """Return whether the keeper has started a program whose start was reported as failed."""
        return self._given_up.pop(session_id, None) is not None

    def note_keeper_lost(self) -> None:
        for starting in self.pending.values():
            starting.finish(None)

    async def _take_baseline(self, starting: Starting) -> None:
        if not isinstance(starting.record.baseline, Baseline):
            starting.record.baseline = await self._baselines.take(starting.record.cwd)
        starting.has_baseline.set()

    async def _order(self, request: keeper.Spawn, starting: Starting, is_wanted: Callable[[], bool]) -> None:
        """Have the keeper start the program, and set the outcome. The keeper starts nothing after the deadline."""
        if not self._keeper.link or self._scopes.obstacle(self._keeper.link):  # no child will be held
            await starting.has_baseline.wait()
        while not self._keeper.link and time.monotonic() < request.deadline:
            await trio.sleep(TIMING.poll)
        if not (link := self._keeper.link):
            starting.outcome = self._keeper.trouble()
        elif not is_wanted():
            starting.outcome = _CLIENT_GONE
        elif (obstacle := self._scopes.obstacle(link)) and (refusal := self._scopes.forgo(starting.record, obstacle)):
            starting.outcome = refusal
        else:
            self._given_up.pop(request.id, None)
            starting.answered, starting.done = trio.Event(), trio.Event()
            link.send(replace(request, hold=not obstacle, blob=encode_record(starting.record)))
            with trio.move_on_after(max(request.deadline - time.monotonic(), 0) + TIMING.spawn_reply):
                await starting.answered.wait()
                if starting.held_pid and not starting.done.is_set():
                    link.send(await self._enclose(starting, starting.held_pid, is_wanted))
                await starting.done.wait()
            if starting.outcome is None:
                self._given_up[request.id] = link
                starting.outcome = self._keeper.trouble() if self._keeper.link is link else "the keeper died; try again"

    async def _enclose(self, starting: Starting, pid: int, is_wanted: Callable[[], bool]) -> keeper.ToKeeper:
        """Put a held child in its scope, and return the keeper's next order."""
        record = starting.record
        refusal = await self._scopes.enclose(record, pid)
        await starting.has_baseline.wait()
        refusal = refusal or (None if is_wanted() else _CLIENT_GONE)
        return keeper.Abandon(record.id, refusal) if refusal else keeper.Proceed(record.id, encode_record(record))
