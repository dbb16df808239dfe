"""What outlasts a reboot: enough of each session to list it and start it again. No environment, output or message."""

import math
import re
import signal
from pathlib import Path
from typing import Any

import msgspec
import trio

from golemd import storage
from golemd.logs import log, warn_unstored
from golemd.paths import boot_id
from golemd.protocol.model import Actor, Changes, Size, Worktree, is_valid_name
from golemd.store.record import Baseline, ConversationNote, QueuedMessage, ResumeReport, SessionRecord
from golemd.threads import Writer
from golemd.timing import TIMING
from golemd.wakeup import Wakeup

FORMAT_VERSION = 1
_ID = re.compile(r"[0-9a-f]{16}")
# A machine that shuts down signals the programs and us in any order. Such an end is believed if we outlive it.
_DOUBTFUL_ENDS = (None, *(128 + number for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGKILL)))


class StoredSession(msgspec.Struct, kw_only=True, frozen=True):
    version: int = FORMAT_VERSION
    name: str
    argv: list[bytes]
    cwd: bytes
    size: Size
    started: float
    boot: str
    worker: str | None = None
    worktree: Worktree | None = None
    started_by: str | None = None
    exited_at: float | None = None
    exit_code: int | None = None
    lost: str | None = None
    conversation: ConversationNote | None = None
    resume_report: ResumeReport | None = None
    variables: dict[str, str] | None = None
    baseline: Baseline | str | None = None
    changes: Changes | None = None
    shares_work_tree: bool = False
    queued: int = 0  # messages, whose text is not stored
    memory_limit: int | None = None
    memory_kill: str | None = None

    def as_record(self, session_id: str, now: float) -> SessionRecord:
        """Return the record of a session that no keeper holds any more."""
        same_boot = self.boot == boot_id()
        cause = "ended with the keeper, as at a logout or reboot" if same_boot else "ended by a reboot"
        lost, since = self.lost if self.exited_at else cause, self.exited_at or now
        record = SessionRecord(**lasting_fields(self), id=session_id, since=since, exit_noted=True, lost=lost)
        record.memory_kill = self.memory_kill
        gone = "it was not delivered, and its text went with the keeper; queue it again"
        record.queue = [QueuedMessage(f"lost{n}", "", Actor("queue"), problem=gone) for n in range(1, self.queued + 1)]
        return record


def lasting_fields(session: StoredSession | SessionRecord) -> dict[str, Any]:
    """Return the fields that a record and a stored session have in common, whatever became of the program."""
    names = ("name", "argv", "cwd", "size", "started", "worker", "worktree", "started_by", "memory_limit")
    of_its_work = ("conversation", "resume_report", "variables", "baseline", "changes", "shares_work_tree")
    return {name: getattr(session, name) for name in names + of_its_work}


def is_doubtful_end(record: SessionRecord, exit_code: int | None) -> bool:
    """Whether it may be a machine that shuts down which has ended the program."""
    return exit_code in _DOUBTFUL_ENDS and not (record.killed or record.lost or record.memory_kill)


class Archive:
    """One file for each session, written from a thread."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._boot = folder, boot_id()
        self._known: dict[str, StoredSession] = {}
        self._pending: dict[str, tuple[float, StoredSession | None]] = {}  # when to write what; None deletes
        self._untouchable: set[str] = set()
        self._doubt_seconds = TIMING.doubtful_exit
        self._unwritten: dict[str, StoredSession | None] = {}  # belongs to the writer's thread
        self._changed = Wakeup()
        self._writer = Writer(lambda error: warn_unstored(folder, error), retry=lambda: self._write({}))

    def load(self) -> dict[str, StoredSession]:
        storage.remove_drafts(self._folder)
        for path in sorted(self._folder.glob("*.json")):
            try:
                stored = storage.load(path, StoredSession, FORMAT_VERSION) if _ID.fullmatch(path.stem) else None
            except storage.StorageError as error:
                log.warning("%s", error)
                if isinstance(error, storage.NewerFormatError):
                    self._untouchable.add(path.stem)
                continue
            if stored and stored.argv and is_valid_name(stored.name):
                self._known[path.stem] = stored
        return dict(self._known)

    def note(self, record: SessionRecord, *, exited: bool, exit_code: int | None) -> None:
        end: dict[str, Any] = {"exited_at": record.since if exited else None, "exit_code": exit_code}
        end |= {"lost": record.lost, "memory_kill": record.memory_kill}
        stored = StoredSession(**lasting_fields(record), **end, boot=self._boot, queued=len(record.queue))
        doubtful = exited and is_doubtful_end(record, exit_code)
        if self._known.get(record.id) != stored:
            self._known[record.id] = stored
            self._queue(record.id, stored, self._doubt_seconds if doubtful else 0)

    def forget(self, session_id: str) -> None:
        self._known.pop(session_id, None)
        self._queue(session_id, None, 0)

    def believe_no_doubtful_end(self) -> None:
        """Call this when the daemon is signalled, since it may then take a while to stop, and outlive such an end."""
        now, self._doubt_seconds = trio.current_time(), math.inf
        self._pending = {key: (at, stored) for key, (at, stored) in self._pending.items() if at <= now}

    async def run(self) -> None:
        while True:
            await self._changed.wait(until=min((due for due, _ in self._pending.values()), default=math.inf))
            await self.flush()

    async def flush(self) -> None:
        now = trio.current_time()
        due = {key: self._pending.pop(key)[1] for key, (at, _) in list(self._pending.items()) if at <= now}
        self._writer.submit(lambda: self._write(due))
        try:
            await self._writer.flush()
        except TimeoutError as error:
            warn_unstored(self._folder, error)

    def _queue(self, session_id: str, stored: StoredSession | None, delay: float) -> None:
        if session_id not in self._untouchable:
            self._pending[session_id] = (trio.current_time() + delay, stored)
            self._changed.set()

    def _write(self, changes: dict[str, StoredSession | None]) -> None:
        """Write these, and whatever could not be written before. Raises OSError, having tried them all."""
        self._unwritten |= changes
        failure = None
        for session_id, stored in list(self._unwritten.items()):
            path = self._folder / f"{session_id}.json"
            try:
                storage.store(path, stored) if stored else path.unlink(missing_ok=True)
                del self._unwritten[session_id]
            except OSError as error:
                failure = error
        if failure:
            raise failure
