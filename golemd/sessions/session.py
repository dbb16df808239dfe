"""One program in one terminal: its output flows to the screen, the detectors and whoever is attached."""

import secrets
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

import trio
from msgspec.structs import replace

from golemd.config import Config
from golemd.detect.evidence.observation import Observation
from golemd.detect.evidence.signals import StatusReport
from golemd.detect.monitor import Monitor
from golemd.detect.process import KernelView, Process
from golemd.detect.profiles.profile import Profile
from golemd.detect.settle.status import Change, Declaration, Status, as_question
from golemd.detect.settle.tracker import Tracker
from golemd.errors import SessionError
from golemd.logs import log_fault
from golemd.protocol.messages import FailureCode
from golemd.protocol.model import HistoryEntry, Prompt, SessionInfo, Size, State, TerminalFacts
from golemd.protocol.text import one_line, readable
from golemd.sessions.attach.audience import Audience
from golemd.sessions.input.answer_note import AnswerNote
from golemd.sessions.input.gate import Gate
from golemd.sessions.input.origin import Origin
from golemd.sessions.intake import Intake
from golemd.sessions.probe import Probe
from golemd.sessions.pty import Pty
from golemd.sessions.suspension import undo_suspensions
from golemd.sessions.transcript import Transcript
from golemd.sessions.watch import Watch
from golemd.sessions.worker_link import WorkerLink
from golemd.store.output_store import OutputStore
from golemd.store.record import SessionRecord
from golemd.store.recorder import Recorder
from golemd.terminal.screen import Screen
from golemd.wakeup import Wakeup


class Observer(Protocol):
    """Told what happens to sessions. Its methods must not block or raise."""

    def appeared(self, session: "Session", *, adopted: bool) -> None: ...
    def changed(self, session: "Session", change: Change, *, new_state: bool) -> None: ...
    def exited(self, session: "Session") -> None: ...
    def answering(self, session: "Session") -> None: ...
    def prompt_closed(self, entry: HistoryEntry) -> None: ...
    def attended(self, session: "Session", *, typed: bool) -> None: ...
    def focus_changed(self, session: "Session") -> None: ...
    def renamed(self, session: "Session", previous: str) -> None: ...
    def removed(self, session: "Session") -> None: ...


class Session:
    def __init__(
        self,
        record: SessionRecord,
        pid: int,
        master: int | None,
        *,
        output_file: Path,
        history_lines: int,
        observer: Observer,
        store: Callable[[SessionRecord], None],
    ) -> None:
        self.record, self.pid, self.observer = record, pid, observer
        self.exit_code: int | None = None
        self.has_exited = False
        self.ended = trio.Event()  # set once its last output has been read
        self.pty = Pty(master) if master is not None else None
        self.screen = Screen(record.size, history_lines)
        self.output = OutputStore(output_file, self.screen)
        self.audience = Audience(self)
        self.input = Gate(self)
        self.config = Config()
        self.transcripts: list[Transcript] = []
        self.intake, self.watch = Intake(self), Watch(self)
        self._store = store
        self.probe = Probe(self.pty) if self.pty else None
        self.recorder = Recorder(record) if record.recording and self.pty else None
        self._alive = trio.CancelScope()
        self._ctrl_z = Wakeup()
        self._faults: set[str] = set()
        now = trio.current_time()
        status = (
            replace(record.status, since=now - max(time.time() - record.since, 0.001))
            if record.status
            else Status("working", now)
        )
        self.tracker = Tracker(status, Process(tuple(map(readable, record.argv))), lambda: secrets.token_hex(6), now)
        self.tracker.on_fault = self.note_fault
        self.monitor = Monitor(self.screen, self.tracker, now)
        self.answer_note = AnswerNote(self.tracker.memory.keyboard, None)
        self.worker = WorkerLink(self) if record.worker else None
        if self.worker:  # this stands until it connects
            asked = status.prompt
            self.tracker.declaration = Declaration(
                status.state, as_question(asked) if asked else None, asked.id if asked else ""
            )
        if record.composing:
            self.tracker.memory.keyboard.last_key = status.since - 1
        for key, report in record.reports.items():
            self.tracker.memory.signals.put(replace(report, at=now), key)
        if record.terminal:
            self.screen.learn(record.terminal)

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def state(self) -> State:
        return "exited" if self.has_exited else self.tracker.status.state

    @property
    def prompt(self) -> Prompt | None:
        return None if self.has_exited else self.tracker.status.prompt

    @property
    def needs_you(self) -> bool:
        return self.state == "blocked" or self.record.unseen

    @property
    def is_reading(self) -> bool:
        """The program has read all its input, and is blocked waiting for more."""
        return bool(self.pty and self.probe and not self.pty.unread_bytes and self.probe.is_being_read())

    def describe_prompt(self) -> str:
        """Why a message cannot be typed, and what to do."""
        prompt = self.prompt or Prompt("", "a question")
        options = f" ({' / '.join(one_line(option, 40) for option in prompt.options)})" if prompt.options else ""
        how = f"golemctl answer {self.name}{'' if prompt.secret else ' CHOICE'}"
        return f"{self.name} is asking: {one_line(prompt.question, 200)}{options}; attach, or use `{how}`"

    def exited_error(self, code: FailureCode) -> SessionError:
        status = "" if self.exit_code is None else f" with status {self.exit_code}"
        hint = f"`golemctl screen {self.name}` shows its last output"
        return SessionError(f"{self.name} has exited{status}; {hint}", code, self.info())

    def info(self) -> SessionInfo:
        return SessionInfo(
            name=self.name,
            state=self.state,
            needs_you=self.needs_you,
            since=self.record.since,
            pid=self.pid,
            command=[readable(word) for word in self.record.argv],
            cwd=readable(self.record.cwd),
            exit_code=self.exit_code,
            prompt=self.prompt,
            id=self.id,
            size=self.screen.size,
            attached=len(self.audience.attachments),
            program=self.record.worker or self.tracker.memory.program,
            worker=self.worker is not None,
            exit_reason=self.record.lost,
            worktree=self.record.worktree,
            error=self.tracker.status.error,
        )

    def configure(self, config: Config, profiles: Sequence[Profile]) -> None:
        self.config = config
        self.tracker.memory.settings, self.tracker.memory.profiles = config.detection, profiles

    def save(self) -> None:
        self.record.status, self.record.reports = self.tracker.status, self.tracker.memory.signals.records
        self._store(self.record)

    def mark_seen(self) -> None:
        if self.record.unseen:
            self.record.unseen = False
            self.save()

    async def run(self) -> None:
        """Until the program has exited and its last output is on the screen. If cancelled, the program lives on."""
        try:
            if pty := self.pty:
                with self._alive:
                    async with trio.open_nursery() as tasks:
                        tasks.start_soon(self.intake.pump, pty)
                        tasks.start_soon(pty.write_queued)
                        tasks.start_soon(self.watch.run)
                        tasks.start_soon(undo_suspensions, pty, self.pid, self._ctrl_z)
        finally:
            self.output.close()
            if self.recorder:
                self.recorder.close()
            if self.pty:
                self.pty.close()
                self.pty = None

    def note_exit(self, exit_code: int | None, at: float) -> None:
        if self.has_exited:
            return
        self.drain()
        if self.prompt and not self.record.exit_noted:
            self._close_prompt(self.prompt)
        self.has_exited, self.exit_code, self.record.since = True, exit_code, at
        self._alive.cancel()
        if not self.record.exit_noted:
            if self.output.is_bloated:
                self.output.checkpoint()
            self.record.exit_noted, self.record.unseen = True, False
            self.save()
            self.observer.exited(self)
        self.output.close()
        while self.screen.compress():
            pass
        self.input.update()
        self.audience.end()
        self.ended.set()
        self.watch.wake_waiters()

    def drain(self) -> None:
        """Read what the program has printed."""
        self.intake.drain()

    def write(self, data: bytes, origin: Origin, *, paste_open: bool = False) -> None:
        """Keys, or a paste."""
        if not self.pty or self.has_exited:
            return
        if self.worker:
            self.input.note_author(origin)
        self.pty.write(data, paste_open=paste_open)
        memory, occurrence = self.tracker.memory, self.tracker.occurrence
        was_seen = memory.seen is not None and memory.seen.now > memory.keyboard.last_key
        keys = self.monitor.input(data, trio.current_time())
        if "\x1a" in keys:
            self._ctrl_z.set()
        if occurrence:
            self.answer_note.note_keys(origin, keys, occurrence.question, highlight_is_known=was_seen)
            self.observer.answering(self)
        self.observer.attended(self, typed=False)
        if self.record.composing != memory.keyboard.is_composing:
            self.record.composing = memory.keyboard.is_composing
            self.save()
        if self.recorder:
            self.recorder.input(data)
        self.watch.reschedule()

    def follow_output(self) -> Transcript:
        """A transcript that is kept up to date until `unfollow_output`."""
        self.transcripts.append(Transcript(self.screen, self.monitor.scene()))
        return self.transcripts[-1]

    def unfollow_output(self, followed: Transcript) -> None:
        self.transcripts.remove(followed)
        followed.close()

    def resize(self, size: Size) -> None:
        if not self.pty or self.has_exited or size == self.screen.size:
            return
        self.drain()  # it was drawn for the old size
        report = self.monitor.resize(size, trio.current_time())
        self.output.note_resize(size)
        self.record.size = size
        self.pty.resize(size, self.record.terminal.cell_pixels if self.record.terminal else None)
        self.pty.reply(report)
        if self.recorder:
            self.recorder.resize(size)
        self.save()
        self.watch.reschedule()

    def learn(self, terminal: TerminalFacts) -> None:
        if terminal != self.record.terminal:
            self.record.terminal = terminal
            self.screen.learn(terminal)
            self.save()

    def report(self, report: StatusReport) -> None:
        self.drain()  # what it printed before it spoke
        self.monitor.report(report)
        if self.recorder:
            self.recorder.report(report)
        self.watch.reschedule()

    def declare(self, declaration: Declaration) -> None:
        self.tracker.declaration = declaration
        self.drain()  # what it printed before it spoke
        if not self.has_exited:
            self.look()

    def look(self) -> Observation | None:
        """Judge the screen now, unless it is half drawn."""
        now, before = trio.current_time(), self.tracker.status
        try:
            change = self.monitor.look(now, self._ask_kernel)
            if not self.monitor.is_current:
                return None
            for transcript in self.transcripts:
                transcript.follow(self.monitor.scene(), now)
        except Exception as error:  # noqa: BLE001 (the session keeps its last state, and the next screen may do)
            self.note_fault("detection", error)
            return None
        finally:
            self.watch.reschedule()
        if change:
            if change.status.prompt != before.prompt:
                self._close_prompt(before.prompt)
            new_state = (change.status.state, change.status.prompt) != (before.state, before.prompt)
            if new_state:
                self.record.since = time.time() - (now - change.status.since)
                self.record.unseen = False
            self.save()
            self.observer.changed(self, change, new_state=new_state)
        self.input.update()
        self.audience.looked()
        self.watch.wake_waiters()
        return self.tracker.memory.seen

    async def next_look(self) -> None:
        """Returns after the next look, or the exit."""
        await self.watch.wait()

    def note_fault(self, where: str, error: Exception) -> None:
        if where not in self._faults:
            self._faults.add(where)
            log_fault(f"{where} of {self.name}", error)

    def _close_prompt(self, prompt: Prompt | None) -> None:
        note, self.answer_note = (
            self.answer_note,
            AnswerNote(self.tracker.memory.keyboard, self.tracker.verdict.question),
        )
        if prompt:
            self.observer.prompt_closed(note.entry(prompt, self.record.since, (self.name, self.id), self.screen.text()))

    def _ask_kernel(self) -> KernelView | None:
        view = self.probe.view(trio.current_time()) if self.probe else None
        if self.recorder:
            self.recorder.kernel(view)
        return view
