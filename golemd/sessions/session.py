"""One program in one terminal: its output flows to the screen, the detectors and whoever is attached."""

import secrets
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

import trio
from msgspec.structs import replace

from golemd.config import Config
from golemd.detect.monitor import Monitor
from golemd.detect.process import KernelView, Process
from golemd.detect.profile import Profile
from golemd.detect.signals import StatusReport
from golemd.detect.status import Change, Status
from golemd.detect.tracker import Tracker
from golemd.logs import log_fault
from golemd.protocol.model import Prompt, SessionInfo, Size, State, TerminalFacts
from golemd.protocol.text import readable
from golemd.sessions.audience import Audience
from golemd.sessions.output_store import OutputStore
from golemd.sessions.probe import Probe
from golemd.sessions.pty import Pty
from golemd.sessions.record import SessionRecord
from golemd.sessions.recorder import Recorder
from golemd.sessions.suspension import undo_suspensions
from golemd.terminal.screen import Screen
from golemd.wakeup import Wakeup

_LAST_OUTPUT_BATCHES = 16  # a background child may go on printing after the program has exited


class Observer(Protocol):
    """Told what happens to sessions. Its methods must not block or raise."""

    def appeared(self, session: "Session", *, adopted: bool) -> None: ...
    def changed(self, session: "Session", change: Change, *, new_state: bool) -> None: ...
    def exited(self, session: "Session") -> None: ...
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
        self._store = store
        self._probe = Probe(self.pty) if self.pty else None
        self._recorder = Recorder(record) if record.recording and self.pty else None
        self._alive, self._nap = trio.CancelScope(), trio.CancelScope()
        self._ctrl_z = Wakeup()
        self._detection_failed = False
        now = trio.current_time()
        status = (
            replace(record.status, since=now - max(time.time() - record.since, 0.001))
            if record.status
            else Status("working", now)
        )
        self.tracker = Tracker(status, Process(tuple(map(readable, record.argv))), lambda: secrets.token_hex(6), now)
        self.monitor = Monitor(self.screen, self.tracker, now)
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
            program=self.tracker.memory.program,
            error=self.tracker.status.error,
        )

    def configure(self, config: Config, profiles: Sequence[Profile]) -> None:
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
                        tasks.start_soon(self._pump, pty)
                        tasks.start_soon(pty.write_queued)
                        tasks.start_soon(self._watch)
                        tasks.start_soon(undo_suspensions, pty, self.pid, self._ctrl_z)
        finally:
            self.output.close()
            if self._recorder:
                self._recorder.close()
            if self.pty:
                self.pty.close()
                self.pty = None

    def note_exit(self, exit_code: int | None, at: float) -> None:
        if self.has_exited:
            return
        for _ in range(_LAST_OUTPUT_BATCHES):
            if not self.take_output():
                break
        self.has_exited, self.exit_code, self.record.since = True, exit_code, at
        self._alive.cancel()
        if not self.record.exit_noted:
            self.output.checkpoint()
            self.record.exit_noted, self.record.unseen = True, False
            self.save()
            self.observer.exited(self)
        self.output.close()
        self.audience.end()
        self.ended.set()

    def take_output(self) -> int:
        """Read what the program has printed, up to one batch. Returns how many bytes that was."""
        if not self.pty or self.has_exited or not (data := self.output.read_through(self.pty.read_into)):
            return 0
        try:
            effects = self.monitor.output(data, trio.current_time())
        except Exception as error:  # noqa: BLE001 (one odd sequence must not cost the session)
            log_fault(f"the screen of {self.name}", error)
            return len(data)
        self.pty.reply(effects.replies)
        self.audience.show(effects)
        if self._recorder:
            self._recorder.output(data)
        self._reschedule()
        return len(data)

    def write(self, data: bytes, *, typed: bool, paste_open: bool = False) -> None:
        if not self.pty or self.has_exited:
            return
        self.pty.write(data, paste_open=paste_open)
        if typed:
            if "\x1a" in self.monitor.input(data, trio.current_time()):
                self._ctrl_z.set()
            self.observer.attended(self, typed=True)
            if self._recorder:
                self._recorder.input(data)
            self._reschedule()

    def resize(self, size: Size) -> None:
        if not self.pty or self.has_exited or size == self.screen.size:
            return
        self.take_output()  # it was drawn for the old size
        report = self.monitor.resize(size, trio.current_time())
        self.output.note_resize(size)
        self.record.size = size
        self.pty.resize(size, self.record.terminal.cell_pixels if self.record.terminal else None)
        self.pty.reply(report)
        if self._recorder:
            self._recorder.resize(size)
        self.save()
        self._reschedule()

    def learn(self, terminal: TerminalFacts) -> None:
        if terminal != self.record.terminal:
            self.record.terminal = terminal
            self.screen.learn(terminal)
            self.save()

    def report(self, report: StatusReport) -> None:
        self.take_output()  # what it printed before it spoke
        self.monitor.report(report)
        if self._recorder:
            self._recorder.report(report)
        self._reschedule()

    def look(self) -> None:
        """Judge the screen now."""
        now, before = trio.current_time(), self.tracker.status
        try:
            change = self.monitor.look(now, self._ask_kernel)
        except Exception as error:  # noqa: BLE001 (the session keeps its last state, and the next screen may do)
            if not self._detection_failed:
                log_fault(f"detection for {self.name}", error)
            self._detection_failed = True
            return
        if change:
            new_state = (change.status.state, change.status.prompt) != (before.state, before.prompt)
            if new_state:
                self.record.since = time.time() - (now - change.status.since)
                self.record.unseen = False
            self.save()
            self.observer.changed(self, change, new_state=new_state)

    async def _pump(self, pty: Pty) -> None:
        while True:
            await trio.lowlevel.wait_readable(pty.master)
            if not self.take_output() and pty.hung_up:
                await trio.sleep(0.1)  # it stays readable until someone opens the terminal again
            await self.audience.keep_up()

    async def _watch(self) -> None:
        while True:
            with trio.CancelScope(deadline=self.monitor.next_look()) as self._nap:
                await trio.sleep_forever()
            if not self.has_exited:
                self.look()

    def _reschedule(self) -> None:
        self._nap.deadline = self.monitor.next_look()

    def _ask_kernel(self) -> KernelView | None:
        view = self._probe.view(trio.current_time()) if self._probe else None
        if self._recorder:
            self._recorder.kernel(view)
        return view
