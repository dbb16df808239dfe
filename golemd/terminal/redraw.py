"""The bytes that bring a blank terminal in its default modes to a session's state. They hold no query or bell."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from golemd.protocol.model import Size
from golemd.protocol.text import one_line
from golemd.terminal.cells import END_LINK, Painter
from golemd.terminal.emulator import Cursor, Emulator
from golemd.terminal.settings import Settings

# Mouse tracking modes stand in rising order, since the last one set wins.
_INPUT_MODES = (1, 9, 67, 1000, 1002, 1003, 1004, 1005, 1015, 1006, 1016, 1007, 1035, 1036, 1039, 2004, 2031, 2048)
_DRAWING_MODES = (5, 7, 12, 45, 69, 1045)
_SET_BY_DEFAULT = (7, 1007, 1035, 1036)
_KEYPAD, _ORIGIN, _CURSOR_VISIBLE, _GRAPHEMES, _INSERT, _NEWLINE = 66, 6, 25, 2027, 4, 20
_DEFAULT_TAB_WIDTH = 8
_ROWS_IN_A_PIECE = 250
_PLAIN_PEN = b"\x1b[0m\x1b(B\x0f" + END_LINK.encode()


class Crop(NamedTuple):
    """The screen as a terminal of another size shows it."""

    modes: bytes
    rows: list[bytes]
    cursor: bytes


def redraw(emulator: Emulator, settings: Settings, history_rows: int) -> Iterator[bytes]:
    """Yield the sequences that draw the history and the screen, in pieces that are each quick to make."""
    yield _private_modes(emulator, (_GRAPHEMES,))
    if emulator.on_alternate_screen:
        with emulator.primary_screen() as primary:
            if primary:
                yield from _content(primary, Painter(primary), history_rows)
                yield _move(primary.cursor)
        yield settings.kitty_sequences(on_alternate_screen=False) + b"\x1b[?1049h\x1b[H"
    painter = Painter(emulator)
    yield from _content(emulator, painter, history_rows)
    parts = [
        _tab_stops(emulator),
        _move(saved) + b"\x1b7" if (saved := settings.saved_cursors.get(emulator.on_alternate_screen)) else b"",
        _input_modes(emulator, settings),
        _private_modes(emulator, _DRAWING_MODES),
        emulator.format_extras("scrolling_region"),
        _cursor_and_pen(emulator, painter),
    ]
    yield b"".join(parts)


def crop(emulator: Emulator, settings: Settings, size: Size) -> Crop:
    """Cut the screen to `size`: its left edge, and the rows down to the last in use unless that hides the cursor."""
    painter, cursor, height = Painter(emulator), emulator.cursor, emulator.size.rows
    last = max((y for y in range(height) if not painter.is_blank(y)), default=0)
    top = max(last + 1 - size.rows, 0)
    visible = emulator.mode(_CURSOR_VISIBLE)
    if visible:
        top = max(min(top, cursor.y), cursor.y + 1 - size.rows)
    rows = [painter.paint(y, stop=size.cols) if y < height else b"" for y in range(top, top + size.rows)]
    shown = _move(Cursor(cursor.x, cursor.y - top)) + b"\x1b[?25h" if visible and cursor.x < size.cols else b""
    return Crop(_private_modes(emulator, (_GRAPHEMES,)) + _input_modes(emulator, settings), rows, shown)


def repaint_crop(before: Crop | None, after: Crop) -> bytes:
    changed = [(y, row) for y, row in enumerate(after.rows) if row != (before.rows[y] if before else b"")]
    rows = b"".join(_move(Cursor(0, y)) + b"\x1b[2K" + row for y, row in changed)
    return b"\x1b[?25l" + rows + after.cursor


def notice_row(text: str, size: Size) -> bytes:
    return b"\x1b[%d;1H\x1b[2K\x1b[7m%s\x1b[0m" % (size.rows, one_line(f" {text} ", size.cols - 1).encode())


def overlay(emulator: Emulator, text: str) -> tuple[bytes, bytes]:
    """Return the bytes that lay `text` over the screen's bottom row, and the bytes that restore that row."""
    size, painter = emulator.size, Painter(emulator)
    show = _PLAIN_PEN + b"\x1b[?6l\x1b[4l\x1b[?25l" + notice_row(text, size)
    row = b"\x1b[%d;1H\x1b[2K" % size.rows + painter.paint(size.rows - 1)
    return show, row + b"\x1b[?25h" + _cursor_and_pen(emulator, painter)


def _content(emulator: Emulator, painter: Painter, history_rows: int) -> Iterator[bytes]:
    """Yield the rows from top to bottom, so that history enters the scrollback and long lines stay whole."""
    first, height = -min(history_rows, emulator.history_rows), emulator.size.rows
    while first < 0:
        last = min(first + _ROWS_IN_A_PIECE, 0) - 1
        while last < -1 and emulator.is_wrapped(last) and last - first < 2 * _ROWS_IN_A_PIECE:
            last += 1
        goes_on = emulator.is_wrapped(last) and (last < -1 or not painter.is_blank(0))
        yield _history(emulator, first, last) + (b"" if goes_on else b"\r\n")
        first = last + 1
    for y in range(height):
        wraps = y + 1 < height and emulator.is_wrapped(y) and not painter.is_blank(y + 1)
        yield painter.paint(y, fill=wraps) + (b"" if wraps or y + 1 == height else b"\r\n")


def _history(emulator: Emulator, first: int, last: int) -> bytes:
    """Return rows `first` to `last` of the history, with the trailing blank ones that the formatter drops."""
    for start in (last, first):
        if tail := emulator.format_rows(start, last, styled=True):
            break
    blank_rows = last - start - tail.count(b"\n")
    return emulator.format_rows(first, last, styled=True, unwrap=True) + b"\x1b[0m" + b"\r\n" * blank_rows


def _tab_stops(emulator: Emulator) -> bytes:
    sequences = emulator.format_extras("tabstops")
    columns = [int(column) - 1 for column in re.findall(rb"(\d+)G", sequences)]
    return (
        b""
        if columns == list(range(_DEFAULT_TAB_WIDTH, columns[-1] + 1 if columns else 9, _DEFAULT_TAB_WIDTH))
        else sequences
    )


def _private_modes(emulator: Emulator, modes: tuple[int, ...]) -> bytes:
    changed = [mode for mode in modes if emulator.mode(mode) != (mode in _SET_BY_DEFAULT)]
    return b"".join(b"\x1b[?%d%s" % (mode, b"l" if mode in _SET_BY_DEFAULT else b"h") for mode in changed)


def _input_modes(emulator: Emulator, settings: Settings) -> bytes:
    title = one_line(emulator.title)
    parts = [
        _private_modes(emulator, _INPUT_MODES),
        b"\x1b=" if emulator.mode(_KEYPAD) else b"",
        b"\x1b[20h" if emulator.mode(_NEWLINE, ansi=True) else b"",
        settings.kitty_sequences(emulator.on_alternate_screen),
        settings.sequences(),
        b"\x1b]2;%s\x1b\\" % title.encode() if title else b"",
    ]
    return b"".join(parts)


def _cursor_and_pen(emulator: Emulator, painter: Painter) -> bytes:
    x, y = emulator.cursor
    parts, top = [], 0
    if emulator.mode(_ORIGIN):
        region = re.search(rb"\[(\d+);\d+r", emulator.format_extras("scrolling_region"))
        top = int(region[1]) - 1 if region else 0
        parts.append(b"\x1b[?6h")
    if emulator.wrap_is_pending:  # only printing in the last column brings that about
        start = painter.start_of_character(x, y)
        parts += [_move(Cursor(start, y - top)), painter.paint(y, start, x + 1, fill=True)]
    else:
        parts.append(_move(Cursor(x, y - top)))
    parts += [
        b"\x1b[4h" if emulator.mode(_INSERT, ansi=True) else b"",
        emulator.format_extras("style", "hyperlink", "protection", "charsets"),
        b"" if emulator.mode(_CURSOR_VISIBLE) else b"\x1b[?25l",
    ]
    return b"".join(parts)


def _move(cursor: Cursor) -> bytes:
    return b"\x1b[%d;%dH" % (cursor.y + 1, cursor.x + 1)
