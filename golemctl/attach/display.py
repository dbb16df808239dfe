"""Showing sessions on standard output. If that is a terminal, it is left as it was found."""

import os
import time
from collections.abc import Callable

from golemctl.attach.console import STDOUT, terminal_size, write_all, write_with_timeout
from golemctl.attach.facts import FactFinder
from golemctl.attach.modes import ModeTracker
from golemd.protocol.plain import DEFAULT_COLS, DEFAULT_ROWS, Plain

_PIECE_BYTES = 16384
_ECHO_BYTES = 32
_PROGRESS_SECONDS = 0.5
_ABANDON_SEQUENCE = b"\x18"
# Some terminals copy the screen into their scrollback when it is cleared in one go.
_CLEAR_IN_PLACE = b"\x1b[2;1H\x1b[J\x1b[H\x1b[2K"


class Display:
    def __init__(self, finder: FactFinder, on_progress: Callable[[], None], *, interactive: bool, plain: bool) -> None:
        """`on_progress` is called now and then while a slow terminal takes a long piece of output."""
        self._on_progress = on_progress
        self._progress_due = 0.0
        self.is_terminal = os.isatty(STDOUT) and not plain  # plain text needs no care
        self.modes = ModeTracker(focus_reports=interactive)
        self._finder = finder
        self._needs_restore = False
        self._mid_write = False

    def write(self, data: bytes) -> None:
        self._mid_write = True
        for start in range(0, len(data), _PIECE_BYTES):
            write_all(STDOUT, data[start : start + _PIECE_BYTES])
            if len(data) > _ECHO_BYTES and time.monotonic() > self._progress_due:
                self._progress_due = time.monotonic() + _PROGRESS_SECONDS
                self._on_progress()
        self._mid_write = False

    def output(self, data: bytes) -> None:
        repairs = self.modes.note(data) if self.is_terminal else b""
        self.write(data + repairs if repairs else data)

    def redraw(self, data: bytes, *, new_page: bool) -> None:
        """Draw a whole screen. With `new_page`, what was there scrolls into the scrollback first."""
        if self.is_terminal:
            blank = b"\x1b[J\r" + b"\n" * _size()["rows"] + b"\x1b[H" if new_page else _CLEAR_IN_PLACE
            undo, self._needs_restore = self._undo(), True
            self.write(undo + blank + self.modes.note(b""))
        self.output(data)

    def restore(self, *, fresh_line: bool) -> None:
        """Undo the session's modes. With `fresh_line`, the cursor ends on an empty line with nothing below it."""
        if self._needs_restore:
            ending = (b"" if self.modes.on_alternate_screen else b"\r\n") + b"\x1b[J" if fresh_line else b""
            write_with_timeout(STDOUT, (_ABANDON_SEQUENCE if self._mid_write else b"") + self._undo() + ending)

    def _undo(self) -> bytes:
        was_changed, self._needs_restore = self._needs_restore, False
        return self.modes.undo(self._finder.facts, _size()["cols"]) if was_changed else b""


def _size() -> Plain:
    return terminal_size(STDOUT) or {"cols": DEFAULT_COLS, "rows": DEFAULT_ROWS}
