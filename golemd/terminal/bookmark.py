"""A place in the history that stays put while lines are added below it and dropped above it."""

import sys
from typing import Any

from pyghostty import lib
from pyghostty._ffi import check, union_fn

from golemd.terminal.c_values import new
from golemd.terminal.emulator import Emulator
from golemd.terminal.frame import with_plain_blanks

_MAX_BLANK_ROWS = 8
_track = union_fn(
    "ghostty_terminal_grid_ref_track", "GhosttyResult(*)(GhosttyTerminal, GhosttyPointS, GhosttyTrackedGridRef*)"
)


class Bookmark:
    """A position in the history, at first its end. The caller closes it."""

    def __init__(self, emulator: Emulator, *, whole_lines: bool) -> None:
        """With `whole_lines` it never rests inside a wrapped line, which takes a walk along that line."""
        self._emulator, self._whole_lines = emulator, whole_lines
        self._skips = emulator.deferred_lines.skips
        self._anchor: Any = None  # on the last row that has been read
        self.advance()

    @property
    def is_lost(self) -> bool:
        """Whether the marked row is gone: the program cleared the history, or printed more than it holds."""
        if self._skips != self._emulator.deferred_lines.skips:
            return True
        return self._anchor is not None and not lib.ghostty_tracked_grid_ref_has_value(self._anchor)

    @property
    def unread_rows(self) -> int:
        emulator, point = self._emulator, new("GhosttyPointCoordinate")
        if emulator.on_alternate_screen:
            return 0
        if (
            self._anchor is None
            or self.is_lost
            or lib.ghostty_tracked_grid_ref_point(self._anchor, lib.GHOSTTY_POINT_TAG_SCREEN, point)
        ):
            return emulator.history_rows
        return max(emulator.history_rows - int(point.y) - 1, 0)

    def read(self, last_rows: int = sys.maxsize) -> tuple[list[str], str]:
        """Return the lines that scrolled off after the mark, and the start of one that continues on the screen."""
        emulator, count = self._emulator, min(self.unread_rows, last_rows)
        if not count:
            return [], ""
        text = with_plain_blanks(emulator.format_rows(-count, -1, unwrap=True).decode(errors="replace"))
        lines = text.split("\n") if text else []
        if emulator.is_wrapped(-1):
            return lines[:-1], "".join(lines[-1:])
        for y in range(-1, -min(count, _MAX_BLANK_ROWS) - 1, -1):  # the formatter drops blank rows at the end
            if emulator.format_rows(y, y):
                break
            lines.append("")
        return lines, ""

    def advance(self) -> None:
        """Move the mark to the last whole line of the history."""
        emulator = self._emulator
        if emulator.on_alternate_screen:
            return
        y, top = -1, -self.unread_rows
        while self._whole_lines and y >= top and emulator.is_wrapped(y):
            y -= 1
        if y >= top or self.is_lost:
            self.close()
        self._skips = emulator.deferred_lines.skips
        if y >= top:
            anchor = new("GhosttyTrackedGridRef")
            check(_track(emulator.handle, emulator.point(emulator.size.cols - 1, y)[0], anchor), "grid_ref_track")
            self._anchor = anchor[0]

    def close(self) -> None:
        if self._anchor is not None:
            lib.ghostty_tracked_grid_ref_free(self._anchor)
            self._anchor = None
