"""Taking in a program's output: stored first, then shown, answered and noted, a fair share at a time."""

from typing import TYPE_CHECKING

import trio

from golemd.sessions.portion import SMALLEST_BYTES, Portion
from golemd.sessions.pty import Pty
from golemd.timing import TIMING

if TYPE_CHECKING:
    from golemd.sessions.session import Session

_DRAIN_BYTES = 256 * 1024  # several times what the kernel holds


class Intake:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self._portion = Portion()
        self._is_catching_up = False

    async def pump(self, pty: Pty) -> None:
        session = self._session
        while True:
            await trio.lowlevel.wait_readable(pty.master)
            share_ends = trio.current_time() + TIMING.fair_share
            while self._take() > SMALLEST_BYTES and trio.current_time() < share_ends:
                pass
            if pty.hung_up:
                await trio.sleep(0.1)  # it stays readable until someone opens the terminal again
            if self._is_catching_up or session.output.wants_checkpoint:
                await self.catch_up()
                if session.output.wants_checkpoint:
                    await session.output.checkpoint_gently()
            await session.audience.keep_up()

    def drain(self) -> None:
        """A flood, or a background child of a program that has exited, may never stop, so this does."""
        taken = 0
        while taken < _DRAIN_BYTES and (count := self._take()):
            taken += count * self._portion.costliness

    def _take(self) -> int:
        """One portion. Returns how many bytes that was."""
        session = self._session
        if not session.pty or session.has_exited:
            return 0
        data = session.output.read_through(session.pty.read_into, self._portion.size(session.screen.is_behind))
        if not data:
            return 0
        # An echo goes out first: for one character, the emulator and the detectors' notes are most of the delay.
        is_echo = len(data) == 1 and 0x20 <= data[0] < 0x7F and session.screen.is_between_sequences
        if is_echo:
            session.audience.pass_on(data)
        now = trio.current_time()
        try:
            effects = session.monitor.output(data, now)
            for transcript in session.transcripts:
                if transcript.is_due:
                    transcript.follow(session.monitor.scene(), now)
        except Exception as error:  # noqa: BLE001 (one odd sequence must not cost the session)
            session.note_fault("the screen", error)
            return len(data)
        session.pty.reply(effects.replies)
        if not is_echo:
            session.audience.show(effects)
        if session.recorder:
            session.recorder.output(data)
        self._portion.note(now, trio.current_time())
        session.watch.reschedule()
        return len(data)

    async def catch_up(self) -> None:
        """Bring the screen up to date after a flood. The pump joins in, and so reads no more meanwhile."""
        screen = self._session.screen
        while screen.is_behind:
            self._is_catching_up, share_ends = True, trio.current_time() + TIMING.fair_share / 2
            while screen.is_behind and trio.current_time() < share_ends:
                screen.catch_up()
            if screen.is_behind:
                await trio.lowlevel.checkpoint()
        self._is_catching_up = False
