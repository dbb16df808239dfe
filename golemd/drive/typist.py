"""The steps that all input is made of: look, write what that look allows, and wait for the effect."""

from collections.abc import Callable
from typing import NamedTuple

import trio

from golemd.detect.snapshot import Composer, Snapshot
from golemd.drive.answer_note import AnswerNote
from golemd.drive.origin import Origin
from golemd.drive.reply import Exchange
from golemd.drive.target import Intent, MovedOnError, Target
from golemd.errors import SessionError
from golemd.protocol.keys import Key
from golemd.timing import TIMING


class Leftover(NamedTuple):
    """Text that was typed and that Enter did not take."""

    composer: Composer
    can_be_told: bool  # from its prompt, and so be seen to be erased


class Typist:
    """The holder of a session's input lock. Its methods raise SessionError."""

    def __init__(self, target: Target, origin: Origin, note: AnswerNote) -> None:
        self.target, self.origin, self.note, self.name = target, origin, note, target.access.name
        self.prompt = target.snapshot.prompt  # the one that was open when it began
        self.message = ""  # that it is typing
        self.exchange: Exchange | None = None  # of the message that it has submitted
        self.left_behind: Leftover | None = None  # by this typist or an earlier one
        self.has_typed = self.is_interrupting = False
        self._is_aborted = self._is_pasting = False

    def failure(self, reason: str) -> SessionError:
        """Make the error to raise: a refusal if nothing was typed, and otherwise `unconfirmed`."""
        if not self.has_typed:
            return SessionError(reason, "refused", self.target.info())
        advice = f"check `golemctl screen {self.name}` before you repeat it"
        return SessionError(
            f"input to {self.name} is unconfirmed: {reason}; {advice}", "unconfirmed", self.target.info()
        )

    def abort(self) -> None:
        self._is_aborted = True
        self.end_paste()

    def end_paste(self) -> None:
        if self._is_pasting:
            self._is_pasting = False
            self.target.end_paste(self.origin)

    async def look(self) -> Snapshot:
        """Wait for a whole frame, and return its snapshot."""
        started = trio.current_time()
        while not (exited := self.target.exit_error):
            waited = trio.current_time() - started
            if seen := self.target.look(even_if_printing=waited > TIMING.output_unpaused):
                return seen
            if waited > TIMING.confirm:
                raise self.failure(f"the screen of {self.name} cannot be judged; see the daemon's log")
            await trio.sleep(TIMING.output_paused / 6)
        raise SessionError(str(exited), "unconfirmed", exited.session) if self.has_typed else exited

    async def until(self, condition: Callable[[Snapshot], object], seconds: float) -> Snapshot | None:
        """Return the first look that meets `condition`, or None if the time runs out."""
        deadline, pause = trio.current_time() + seconds, TIMING.first_poll
        while not condition(seen := await self.look()):
            if trio.current_time() >= deadline:
                return None
            await trio.sleep(pause)
            pause = min(pause * 2, TIMING.longest_poll)
        return seen

    async def until_done(self, condition: Callable[[Snapshot], object], seconds: float) -> bool:
        """Wait as `until` does, after input that may end the program. Its exit then counts as the condition."""
        try:
            return await self.until(condition, seconds) is not None
        except SessionError as error:
            if self.target.exit_error and str(error) == str(self.target.exit_error):
                return True
            raise

    async def until_read(self, seconds: float = TIMING.confirm) -> bool:
        """Wait until all input is read, or return False once the program has read nothing for that long."""
        pause, unread, since = 0.0, -1, 0.0
        while count := self.target.unread_bytes:
            if count != unread:
                unread, since = count, trio.current_time()
            if trio.current_time() - since > seconds:
                return False
            await trio.sleep(pause)
            pause = min(pause * 2 or TIMING.first_poll, TIMING.longest_poll)
        return True

    def withdraw(self, *, paste_too: bool = False) -> SessionError:
        """Take back what the program has not read, since it would answer whatever is asked next."""
        if not self._is_aborted:
            self.target.withdraw(paste_too=paste_too)
            self._is_pasting &= not paste_too
        return self.failure("the program did not read it, so the rest was taken back")

    def try_write(self, data: bytes | Key, after: Snapshot, *, paste_open: bool = False) -> bool:
        """Write, or return False if the screen has moved on since `after`."""
        if self._is_aborted:
            raise self.failure(f"someone typed in {self.name} or interrupted it meanwhile")
        try:
            self.target.write(data, after=after, origin=self.origin, paste_open=paste_open)
        except MovedOnError:
            return False
        self.has_typed, self._is_pasting = True, paste_open
        return True

    async def write(
        self,
        data: bytes | Key,
        after: Snapshot,
        check: Callable[[Snapshot], None] | None = None,
        *,
        paste_open: bool = False,
    ) -> Snapshot:
        """Write, and return the look that allowed it. If the screen has moved on since `after`, look again.

        `check` raises for a look that does not allow the write. Without one, keys must still mean what they did.
        """
        seen = after
        while True:
            if check:
                check(seen)
            if (not check and not seen.takes_input_as(after)) or seen.now - after.now > TIMING.confirm:
                raise self.failure(f"the screen of {self.name} changed just before a key; look again")
            if self.try_write(data, seen, paste_open=paste_open):
                return seen
            await trio.sleep(TIMING.first_poll)
            seen = await self.look()

    async def deliver(self, intent: Intent, after: Snapshot) -> bool:
        """Hand `intent` over whole, or return False if it has to be typed."""
        try:
            delivered = await self.target.deliver(intent, after=after, origin=self.origin)
        except MovedOnError:
            raise self.failure(f"that prompt of {self.name} has just been answered elsewhere") from None
        self.has_typed |= delivered
        return delivered
