"""A program's terminal, as the daemon runs it. Output goes to the journal, the screen, the monitor and the audience."""

import contextlib
import math
from collections.abc import Callable

import trio

from golemd.barrier import Barrier
from golemd.detect.monitor import Monitor
from golemd.detect.process import KernelView
from golemd.detect.snapshot import Declaration, Snapshot, StatusReport
from golemd.protocol.model import Size, TerminalFacts
from golemd.sessions.attach.audience import Audience
from golemd.sessions.probe import Probe
from golemd.sessions.pty import Pty
from golemd.sessions.reader import Reader
from golemd.sessions.schedule import Schedule
from golemd.sessions.suspension import undo_suspension
from golemd.sessions.transcript import Transcript
from golemd.store.output_store import OutputStore
from golemd.store.recorder import Recorder
from golemd.terminal.screen import Screen
from golemd.timing import TIMING
from golemd.wakeup import Wakeup


class Terminal:
    """It owns `pty`, `store` and `recorder`, and closes them when `run` ends. Its stages run behind `barrier`."""

    def __init__(
        self,
        pty: Pty | None,
        screen: Screen,
        monitor: Monitor,
        store: OutputStore,
        recorder: Recorder | None,
        barrier: Barrier,
        on_look: Callable[[Snapshot], None],
    ) -> None:
        self.pty = pty  # None once the program has exited
        self.screen, self.monitor, self.store, self.recorder = screen, monitor, store, recorder
        self.facts: TerminalFacts | None = None  # of the user's real terminal
        self.on_signal: Callable[[bytes], None] = lambda sequence: None  # is given each of Effects.signals
        self.audience = Audience()
        self.transcripts: list[Transcript] = []
        self.schedule = Schedule(monitor, self.transcripts)
        self._own_pty, self._barrier, self._on_look = pty, barrier, on_look
        self._reader = Reader(pty, store, screen, self._take_output) if pty else None
        self._probe = Probe(pty) if pty else None
        self._alive, self._ctrl_z = trio.CancelScope(), Wakeup()
        self._compacted_revision = 0
        self._is_echoing = False  # its last output was one letter, to an attached terminal

    @property
    def unread_bytes(self) -> int:
        return self.pty.unread_bytes if self.pty else 0

    @property
    def is_blocked_in_read(self) -> bool:
        """Whether the program has read all its input and waits for more, so that its output is complete."""
        return bool(self._probe and not self.unread_bytes and self._probe.is_being_read())

    async def run(self, leader: int) -> None:
        """Read and watch until `stop` is called. If this is cancelled, the program lives on."""
        keep_running = self._barrier.keep_running
        try:
            if pty := self.pty:
                with self._alive:
                    async with trio.open_nursery() as tasks:
                        tasks.start_soon(keep_running, "reading", self._read_and_keep_pace)
                        tasks.start_soon(keep_running, "writing", pty.write_queued)
                        tasks.start_soon(keep_running, "watching", self._look_when_due)
                        tasks.start_soon(keep_running, "resuming", lambda: undo_suspension(pty, leader, self._ctrl_z))
        finally:
            self.stop()
            with self._barrier("closing"), trio.move_on_after(TIMING.parting, shield=True):
                if self._own_pty:
                    self._own_pty.close()
                if self.recorder:
                    await self.recorder.close()

    def stop(self) -> None:
        """Read and write no more."""
        self.pty = self._reader = self._probe = None
        self.schedule.quiet_check_at = math.inf
        self._alive.cancel()
        with self._barrier("closing"):
            self.store.close()

    def drain(self) -> None:
        """Read what the program has printed."""
        if self._reader:
            with self._barrier("reading"):
                self._reader.drain()

    def look(self, *, force: bool = False, is_routine: bool = False) -> Snapshot | None:
        """Judge the screen now. Return None if it is half drawn, the program has exited, or detection fails."""
        seen, now = None, trio.current_time()
        if self.pty:
            with self._barrier("detection"):
                seen = self.monitor.look(
                    now, self._ask_kernel, unread=self.unread_bytes > 0, force=force, is_routine=is_routine
                )
            self.schedule.update()
        if seen:
            with self._barrier("the transcript"):
                for transcript in self.transcripts:
                    transcript.follow(self.monitor.scene(), now)
            self._record(lambda recorder: recorder.look(seen))
            self._on_look(seen)
            with self._barrier("showing"):
                self.audience.looked()
            self.schedule.wake_waiters()
        return seen

    def check_quiet(self) -> bool:
        """Look if the kernel has news, since a program may start to read without a word. Return whether it did."""
        with self._barrier("checking"):
            return bool(self._probe and self.schedule.plan_quiet_check() and self._probe.has_changed() and self.look())
        return False

    def write(self, data: bytes, *, paste_open: bool) -> list[str]:
        """Write keys or a paste, and return the keys, plainly encoded."""
        keys = []
        if self.pty:
            self.pty.write(data, paste_open=paste_open)
            echo, is_shown = b"", False
            if self._is_echoing and self._reader and _is_letter(data):
                with self._barrier("reading"):
                    is_shown = self._show_if_echo(echo := self._reader.read_echo())
            with self._barrier("noting keys"):
                keys = self.monitor.input(data, trio.current_time())
            if "\x1a" in keys:
                self._ctrl_z.set()
            self._record(lambda recorder: recorder.input(data, self.monitor.snapshot))
            if echo:
                self._note_output(echo, trio.current_time(), is_shown=is_shown)
            self.schedule.update()
        return keys

    def resize(self, size: Size) -> None:
        if self.pty and size != self.screen.size:
            self.drain()  # it was drawn for the old size
            with self._barrier("resizing"):
                report = self.monitor.resize(size, trio.current_time())
                self.store.note_resize(size)
                self.pty.resize(size, self.facts.cell_pixels if self.facts else None)
                self.pty.reply(report)
            self._record(lambda recorder: recorder.resize(size))
            self.schedule.update()

    def learn(self, facts: TerminalFacts) -> None:
        self.facts = facts
        self.screen.learn(facts)

    def report(self, report: StatusReport) -> None:
        self.drain()  # what it printed before it spoke
        self.monitor.report(report)
        self._record(lambda recorder: recorder.report(report))
        self.schedule.update()

    def declare(self, declaration: Declaration) -> None:
        self.monitor.declare(declaration)
        self.drain()  # what it printed before it spoke
        self.look()

    async def read_history(self, *, ansi: bool = False) -> str:
        """Return the history and the screen as they now are. Other sessions are served while a long one is read."""
        screen, revision = self.screen, self.screen.revision
        pieces: list[str] = []
        with self._reader.paused() if self._reader else contextlib.nullcontext():
            for piece in screen.history_pieces(ansi=ansi):
                pieces.append(piece)
                if len(pieces) > 1:  # reading has unpacked it, to ten times its size or more
                    await self._pack_history(revision)
                if screen.revision != revision:
                    return screen.text(history=True, ansi=ansi)
        return "\n".join(pieces)

    def follow_output(self) -> Transcript:
        """Return a transcript that is kept up to date until `unfollow_output`."""
        self.transcripts.append(Transcript(self.screen, self.monitor.scene()))
        return self.transcripts[-1]

    def unfollow_output(self, transcript: Transcript) -> None:
        self.transcripts.remove(transcript)
        transcript.close()

    async def _read_and_keep_pace(self) -> None:
        await (self._reader.read_share() if self._reader else trio.sleep_forever())
        await self.audience.keep_up()

    def _take_output(self, data: bytes, now: float) -> None:
        self._note_output(data, now, is_shown=self._show_if_echo(data))

    def _show_if_echo(self, data: bytes) -> bool:
        """Send an echo out first: for one letter, the emulator and the detectors' notes are most of the delay."""
        self._is_echoing = _is_letter(data) and bool(self.audience.attachments) and self.screen.is_between_sequences
        if self._is_echoing:
            with self._barrier("showing"):
                self.audience.pass_on(data)
        return self._is_echoing

    def _note_output(self, data: bytes, now: float, *, is_shown: bool) -> None:
        effects = None
        with self._barrier("the screen"):
            effects = self.monitor.output(data, now)
        if effects and self.pty:
            self.pty.reply(effects.replies)
            for sequence in effects.signals:
                with self._barrier("reading a report"):
                    self.on_signal(sequence)
        for transcript in self.transcripts:
            with self._barrier("the transcript"):
                if transcript.is_due:
                    transcript.follow(self.monitor.scene(), now)
        if effects and not is_shown:
            with self._barrier("showing"):
                self.audience.show(effects)
        self._record(lambda recorder: recorder.output(data))
        self.schedule.update()

    async def _look_when_due(self) -> None:
        await self.schedule.until_due()
        if self._reader:
            await self._reader.catch_up()
        self.look(is_routine=True)
        if self.pty and self.schedule.is_quiet:
            self.schedule.check_soon()
            await self._give_back_memory()

    async def _give_back_memory(self) -> None:
        if (revision := self.screen.revision) != self._compacted_revision:
            self._compacted_revision = revision
            await self.store.compact()
            await self._pack_history(revision)

    async def _pack_history(self, revision: int) -> None:
        while self.screen.revision == revision and self.screen.compress():
            await trio.lowlevel.checkpoint()

    def _ask_kernel(self) -> KernelView | None:
        view = None
        with self._barrier("the kernel probe"):
            view = self._probe.view(trio.current_time()) if self._probe else None
        self._record(lambda recorder: recorder.kernel(view))
        return view

    def _record(self, note: Callable[[Recorder], None]) -> None:
        if self.recorder:
            with self._barrier("recording"):
                note(self.recorder)


def _is_letter(data: bytes) -> bool:
    return len(data) == 1 and 0x20 <= data[0] < 0x7F
