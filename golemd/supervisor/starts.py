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
from golemd.protocol.messages import Run
from golemd.protocol.model import DEFAULT_SIZE, Caller
from golemd.protocol.text import readable
from golemd.sessions.recap.work_tree import Baselines
from golemd.sessions.session import Session
from golemd.store.record import Baseline, SessionRecord, encode_record
from golemd.supervisor.current_keeper import CurrentKeeper
from golemd.supervisor.keeper_link import KeeperLink
from golemd.supervisor.launch import prepare_spawn
from golemd.supervisor.ssh_agents import SshAgents
from golemd.timing import TIMING


@dataclass
class Starting:
    record: SessionRecord
    on_start: Callable[[Session], None] | None
    outcome: Session | str | None = None  # the second is why it failed
    done: trio.Event = field(default_factory=trio.Event)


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
    )


class Starts:
    def __init__(self, socket: Path, current: CurrentKeeper, baselines: Baselines, ssh_agents: SshAgents) -> None:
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
        record.resume_token, listed, taken = secrets.token_urlsafe(24), profile.variables if profile else (), None
        try:
            record.variables = await trio.to_thread.run_sync(digest_variables, record, listed, caller.env)
            request = await prepare_spawn(record, caller, self._socket, self._ssh_agents)
            if not isinstance(record.baseline, Baseline):
                taken = record.baseline = await self._baselines.take(record.cwd)
                request = replace(request, blob=encode_record(record))
            await self._order(replace(request, deadline=deadline), starting, is_wanted)
        finally:
            del self.pending[record.id]
        if not isinstance(starting.outcome, Session):
            await self._baselines.discard(taken)
            raise SessionError(f"cannot start {readable(record.argv[0])}: {starting.outcome}")
        return starting.outcome

    def note_failure(self, failed: keeper.Failed) -> None:
        if starting := self.pending.get(failed.id):
            starting.outcome = failed.reason
            starting.done.set()
        else:
            self._given_up.pop(failed.id, None)

    def note_held(self, session_id: str) -> bool:
        """Return whether the keeper has started a program whose start was reported as failed."""
        return self._given_up.pop(session_id, None) is not None

    def note_keeper_lost(self) -> None:
        for starting in self.pending.values():
            starting.done.set()

    async def _order(self, request: keeper.Spawn, starting: Starting, is_wanted: Callable[[], bool]) -> None:
        """Have the keeper start the program, and set the outcome. The keeper starts nothing after the deadline."""
        while not self._keeper.link and time.monotonic() < request.deadline:
            await trio.sleep(TIMING.poll)
        if not (link := self._keeper.link):
            starting.outcome = self._keeper.trouble()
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
                starting.outcome = self._keeper.trouble() if self._keeper.link is link else "the keeper died; try again"
