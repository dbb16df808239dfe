"""Remembering a drawn caret while it blinks, so that its field does not come and go with it."""

import math
from dataclasses import replace

from golemd.detect.parse.caret import find_drawn_caret
from golemd.terminal.frame import Frame
from golemd.timing import TIMING


class Blink:
    def __init__(self) -> None:
        self._caret, self._row, self._seen_at = (0, 0), "", -math.inf

    def note(self, caret: tuple[int, int], frame: Frame, now: float) -> None:
        self._caret, self._row, self._seen_at = caret, frame.rows[caret[0]], now

    def restore(self, frame: Frame, now: float, last_event: float) -> Frame:
        """Return `frame` with the caret that it lacks. `last_event` is the last key or new text."""
        y = self._caret[0]
        if self._seen_at == -math.inf or frame.cursor_visible or frame.rows[y : y + 1] != (self._row,):
            return frame
        # A caret may also stay off, as when the window loses the focus.
        is_recent = last_event <= self._seen_at or now - self._seen_at < TIMING.caret_blink
        is_off = is_recent and find_drawn_caret(frame) != self._caret  # the page behind a dialog may keep its own
        return replace(frame, blinked_caret=self._caret) if is_off else frame
