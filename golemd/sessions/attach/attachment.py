"""One attached terminal's view of a session.

A terminal of the session's size gets the program's output as it is. One of another size gets cropped pictures.
One that falls too far behind gets nothing until it reads again, and then a redraw.
"""

import math
from collections import deque
from collections.abc import Callable
from typing import Literal, NamedTuple

import trio

from golemd.protocol.model import Place, Size
from golemd.terminal.redraw import Crop, notice_row, repaint_crop
from golemd.terminal.screen import Screen
from golemd.timing import TIMING
from golemd.wakeup import Wakeup

REDRAWN_HISTORY_ROWS = 2000
_BEHIND_BYTES = 256 * 1024
_LOST_BYTES = 4 * 1024 * 1024
_PIECES_IN_ONE_UPDATE = 64
_SHORTCUT_BYTES = 1024  # more is likely to be followed by more, and goes out together with that


class Update(NamedTuple):
    kind: Literal["redraw", "output", "bell", "renamed", "exited"]
    data: bytes = b""


class Attachment:
    def __init__(self, size: Size | None, *, read_only: bool, keep_size: bool, is_pipe: bool, history: bool) -> None:
        self.size = size  # None takes whatever comes, as a pipe does
        self.read_only = read_only
        self.keep_size = keep_size
        self.is_pipe = is_pipe
        self.focused: bool | None = None  # None until the terminal says
        self.last_active = self.last_used = trio.current_time()  # the second also counts getting the focus
        self.place: Place | None = None
        self.inside: str | None = None  # the id of the session whose terminal this one is
        self.is_pasting = False
        self.shortcut: Callable[[bytes], None] | None = None  # takes output at once, while `next_update` is waiting
        self._history_rows = REDRAWN_HISTORY_ROWS if history else 0
        self._updates: deque[Update] = deque()
        self._backlog = 0
        self._needs_redraw = True
        self._crop: Crop | None = None  # what it shows, if it is cropped
        self._crop_due = math.inf
        self._cropped_at = -math.inf
        self._notice = ""
        self._notice_until = -math.inf
        self._notice_hides_output = False
        self._ended = self._is_waiting = self._is_ringing = False
        self._to_send, self._taken = Wakeup(), Wakeup()

    def fits(self, screen: Screen) -> bool:
        return self.size is None or self.size == screen.size

    def start(self, screen: Screen) -> None:
        """Draw now, so that everything the program prints from here on passes through."""
        self._updates.append(self._redraw(screen))

    def show(self, output: bytes, rang: bool = False) -> None:
        is_clear = self._is_waiting and not (self._updates or self._crop or self._needs_redraw)
        if is_clear and self.shortcut and len(output) < _SHORTCUT_BYTES:
            self.shortcut(output)
            return
        if self._notice_until > -math.inf:
            self._notice_until = min(self._notice_until, trio.current_time() + TIMING.notice_over_output)
            self._notice_hides_output = True
        if self._crop:
            self._crop_due = self._cropped_at + TIMING.crop_interval
            if rang:
                self.ring()
        elif not self._needs_redraw:
            self._updates.append(Update("output", output))
            self._backlog += len(output)
            if self._backlog > _LOST_BYTES:
                self.redraw()
        self._to_send.set()

    def looked(self) -> None:
        """React to a new look at the session. A terminal has no need to."""

    def ring(self) -> None:
        if not self._is_ringing:
            self._is_ringing = True
            self._updates.append(Update("bell"))
            self._to_send.set()

    def tell_new_name(self, previous: str) -> None:
        if self.place:
            self._updates.append(Update("renamed", previous.encode()))
            self._to_send.set()

    def redraw(self) -> None:
        self._updates = deque(update for update in self._updates if update.kind != "output")
        self._backlog, self._needs_redraw, self._notice_until = 0, True, -math.inf
        self._to_send.set()
        self._taken.set()

    def sizes_changed(self, screen: Screen) -> None:
        """Redraw, unless this terminal was resized with the session, and so has rearranged itself alike."""
        if self._crop or not self.fits(screen):
            self.redraw()

    def notice(self, text: str) -> None:
        self._notice = text
        self.dismiss_notice()

    def dismiss_notice(self) -> bool:
        """Take the notice down, and return whether it kept the user from seeing newer output."""
        hid_output = self._notice_hides_output and self._notice_until > trio.current_time()
        if self._notice or self._notice_until > -math.inf:
            self._notice_until, self._notice_hides_output = -math.inf, False
            self._to_send.set()
        return hid_output

    def note_progress(self) -> None:
        self._taken.set()

    def end(self) -> None:
        """End the stream once what is queued has been shown."""
        self._ended = True
        self._to_send.set()

    def leave(self) -> None:
        self.redraw()

    async def keep_up(self) -> None:
        """Wait for a terminal that is slower than the program, as the program would, but not for one that stalls."""
        while self._backlog > _BEHIND_BYTES:
            with trio.move_on_after(math.inf if self.is_pipe else TIMING.terminal_stalled) as waited:
                await self._taken.wait()
            if waited.cancelled_caught:
                self.redraw()

    async def next_update(self, screen: Screen) -> Update:
        while True:
            now = trio.current_time()
            if now < self._notice_until and not self._ended:
                await self._to_send.wait(until=self._notice_until)
            elif update := self._ready_update(screen, now):
                return update
            else:
                self._is_waiting = True
                try:
                    await self._to_send.wait(until=self._crop_due)
                finally:
                    self._is_waiting = False

    def _ready_update(self, screen: Screen, now: float) -> Update | None:
        if self._updates:
            update = self._updates.popleft()
            self._is_ringing &= update.kind != "bell"
            if update.kind == "output":
                pieces = [update.data]
                while self._updates and self._updates[0].kind == "output" and len(pieces) < _PIECES_IN_ONE_UPDATE:
                    pieces.append(self._updates.popleft().data)
                update = Update("output", b"".join(pieces))
                self._backlog -= len(update.data)
                self._taken.set()
            return update
        if self._needs_redraw:
            return self._redraw(screen)
        if self._crop and self.size and self._crop_due < math.inf and (now >= self._crop_due or self._ended):
            before, self._crop = self._crop, screen.crop(self.size)
            self._cropped_at, self._crop_due = now, math.inf
            return (
                Update("output", repaint_crop(before, self._crop))
                if before.modes == self._crop.modes
                else self._redraw(screen)
            )
        if self._notice:
            return self._show_notice(screen, now)
        return Update("exited") if self._ended else None

    def _redraw(self, screen: Screen) -> Update:
        """Draw everything, but the history only once: a second time would double it in the scrollback."""
        history_rows, self._history_rows = self._history_rows, 0
        self._needs_redraw, self._crop_due = False, math.inf
        self._crop = None if self.size is None or self.fits(screen) else screen.crop(self.size)
        return Update(
            "redraw", self._crop.modes + repaint_crop(None, self._crop) if self._crop else screen.redraw(history_rows)
        )

    def _show_notice(self, screen: Screen, now: float) -> Update:
        """Show the notice. Output waits behind it and the repair of its row, so none is lost."""
        self._notice_hides_output = False
        text, self._notice, self._notice_until = self._notice, "", now + TIMING.notice
        if self._crop and self.size:
            self._needs_redraw = True
            return Update("output", notice_row(text, self.size))
        shown, repair = screen.overlay(text)
        self._updates.append(Update("output", repair))
        self._backlog += len(repair)
        return Update("output", shown)
