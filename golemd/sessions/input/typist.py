"""Holding a session's input lock: looking at the screen, writing, and waiting for the effect."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

import trio

from golemd.detect.evidence.observation import Observation
from golemd.errors import SessionError
from golemd.protocol.keys import Key
from golemd.sessions.input.origin import Origin
from golemd.terminal.keyboard import PASTE_END
from golemd.timing import TIMING

if TYPE_CHECKING:
    from golemd.sessions.session import Session


Announce = Callable[[], Awaitable[None]]


class Typist:
    """Write only straight after `look`, with no await between."""

    def __init__(self, session: "Session", origin: Origin) -> None:
        self.session, self.origin = session, origin
        self.prompt = session.prompt  # the one that was open when it began
        self.has_typed = self.is_interrupting = False
        self._is_aborted = self._is_pasting = False

    def failure(self, reason: str) -> SessionError:
        """Refused if nothing was typed, and otherwise unconfirmed."""
        name = self.session.name
        if not self.has_typed:
            return SessionError(reason, "refused", self.session.info())
        return SessionError(
            f"input to {name} is unconfirmed: {reason}; check `golemctl screen {name}` before you repeat it",
            "unconfirmed",
            self.session.info(),
        )

    def abort(self) -> None:
        self._is_aborted = True
        self.end_paste()

    def end_paste(self) -> None:
        if self._is_pasting:
            self._is_pasting = False
            self.session.write(PASTE_END, self.origin)

    async def look(self) -> Observation:
        """Read all that the program has printed, and judge a whole frame of it."""
        session, started = self.session, trio.current_time()
        while True:
            has_stopped = session.is_reading  # then its output is complete
            session.drain()
            now, memory = trio.current_time(), session.tracker.memory
            settled = has_stopped or now - memory.last_output >= TIMING.output_paused
            if session.has_exited or not session.pty:
                raise session.exited_error("unconfirmed" if self.has_typed else "exited")
            if (settled or now - started > TIMING.output_unpaused) and (seen := session.look()):
                return seen
            if now - started > TIMING.confirm:
                raise self.failure(f"the screen of {session.name} cannot be judged; see the daemon's log")
            await trio.sleep(TIMING.output_paused / 6)

    async def until(self, condition: Callable[[Observation], bool], seconds: float) -> bool:
        deadline, pause = trio.current_time() + seconds, TIMING.first_poll
        while not condition(await self.look()):
            if trio.current_time() >= deadline:
                return False
            await trio.sleep(pause)
            pause = min(pause * 2, TIMING.longest_poll)
        return True

    async def until_read(self, seconds: float = TIMING.confirm) -> bool:
        """False once the program has read nothing for that long. A program that has exited has read all it will."""
        pause, unread, since = 0.0, -1, 0.0
        while not self.session.has_exited and (pty := self.session.pty) and (count := pty.unread_bytes):
            if count != unread:
                unread, since = count, trio.current_time()
            if trio.current_time() - since > seconds:
                return False
            await trio.sleep(pause)
            pause = min(pause * 2 or TIMING.first_poll, TIMING.longest_poll)
        return True

    def withdraw(self, *, paste_too: bool = False) -> SessionError:
        """Take back what the program has not read: it would answer whatever is asked next."""
        if self.session.pty and not self._is_aborted:
            self.session.pty.discard_unread()
            self.session.tracker.memory.keyboard.forget_line(paste_too=paste_too)
            self._is_pasting &= not paste_too
        return self.failure("the program did not read it, so the rest was taken back")

    def write(self, data: bytes, *, paste_open: bool = False) -> None:
        if self._is_aborted:
            raise self.failure(f"someone typed in {self.session.name} or interrupted it meanwhile")
        self.has_typed, self._is_pasting = True, paste_open
        self.session.write(data, self.origin, paste_open=paste_open)

    def press(self, key: Key) -> None:
        self.write(self.session.screen.encode_key(key))


@asynccontextmanager
async def take_over(session: "Session", origin: Origin, announce: Announce) -> AsyncIterator[Typist]:
    """`announce` is awaited before anything can be typed, so that a client knows when it must not try again."""
    gate = session.input
    origin.check_may_type(session)
    async with gate.lock:
        if session.worker:
            await session.worker.await_connection()
        await announce()
        await trio.sleep_until(gate.last_person_key + TIMING.person_echo)  # until their keys show
        typist = gate.typist = Typist(session, origin)
        try:
            yield typist
        finally:
            typist.end_paste()
            gate.typist = None
