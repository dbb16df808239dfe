"""Cutting the active pane out of a window that tmux has split. That pane has the cursor, and gets the keys.

A program may draw lines too, so a border must have tmux's own look: it is green along the active pane, or along half
of it where there are only two, and otherwise plain.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from golemd.detect.parse.panes import index_at
from golemd.protocol.model import Size
from golemd.terminal.frame import PLAIN, Frame, Style, plain_row, styled_part, width

_ACTIVE = Style(foreground="5;2")
_UPRIGHT, _LEVEL = "│├┤┼", "─┬┴┼"
_HALF_SLACK = 1  # cells, since tmux rounds
_MAX_TRIES = 6  # lines on each side of the cursor that may be the program's own


def active_pane(frame: Frame, window: range) -> Frame | None:
    """Return the pane as a screen of its own, or None if the rows of `window` are not split."""
    y, x = frame.cursor_row, len(frame.before_cursor)
    if y not in window:
        return None
    row = frame.rows[y]
    left = _side(frame, window, (n for n in reversed(range(min(x, len(row)))) if row[n] in _UPRIGHT), -1) + 1
    right = _side(frame, window, (n for n in range(x, len(row)) if row[n] in _UPRIGHT), frame.size.cols)
    top = _end(frame, range(y - 1, window.start - 1, -1), left, right) + 1
    stop = _end(frame, range(y + 1, window.stop), left, right)
    if right <= left or (right - left, stop - top) == (frame.size.cols, len(window)):
        return None
    styled = tuple(_cut(each, left, right) for each in frame.styled_rows[top:stop])
    rows = tuple(map(plain_row, styled))
    wrapped = {other - top for other in frame.wrapped if top <= other < stop - 1}
    if right - left < frame.size.cols:  # tmux places each row by itself, so only its length shows that it goes on
        first = y - top
        while first and _may_go_on(rows[first - 1], right - left):
            first -= 1
        wrapped = set(range(first, y - top))
    return replace(
        frame,
        size=Size(right - left, len(rows) + 1),
        rows=(*rows, ""),  # an empty row stands for the status line, as in a window that is not split
        styled_rows=(*styled, ""),
        wrapped=frozenset(wrapped),
        cursor_row=y - top,
        before_cursor=frame.before_cursor[index_at(frame.before_cursor, left) :],
    )


def _may_go_on(row: str, columns: int) -> bool:
    """Whether the row is text that fills the pane, and no rule or frame."""
    return len(row) == columns and row.isascii() and any(map(str.isalnum, row))


def _side(frame: Frame, window: range, indexes: Iterable[int], edge: int) -> int:
    """Return the column of the first of those places in the cursor's row that is on a border, or else `edge`."""
    columns = (width(frame.rows[frame.cursor_row][:x]) for x in islice(indexes, _MAX_TRIES))
    return next((column for column in columns if _is_upright_border(frame, window, column)), edge)


def _is_upright_border(frame: Frame, window: range, column: int) -> bool:
    """Whether a line runs through the cursor's row, each way to the window's edge or to a joint with another."""
    styles = set()
    for rows in (range(frame.cursor_row, window.start - 1, -1), range(frame.cursor_row, window.stop)):
        for y in rows:
            x = index_at(frame.rows[y], column)
            if not (glyph := frame.rows[y][x : x + 1]) or glyph not in _UPRIGHT + "┬┴":
                return False
            styles.add(frame.styles(y).at(x))
            if glyph not in _UPRIGHT:
                break
    return _ACTIVE in styles and styles <= {_ACTIVE, PLAIN}


def _end(frame: Frame, rows: range, left: int, right: int) -> int:
    """Return the first of `rows` that is a border from column `left` to `right`, or else the one beyond them."""
    lines = islice((y for y in rows if frame.rows[y].count("─") > (right - left) // 2), _MAX_TRIES)
    return next((y for y in lines if _is_level_border(frame, y, left, right)), rows.stop)


def _is_level_border(frame: Frame, y: int, left: int, right: int) -> bool:
    """Whether the row is a border there. It meets another or is half green, unlike a rule or a progress bar."""
    row = frame.rows[y]
    start, stop = index_at(row, left), index_at(row, right)
    if len(row) < stop or row[start:stop].strip(_LEVEL):
        return False
    styles = list(map(frame.styles(y).at, range(start, stop)))
    if _ACTIVE not in styles or not {*styles} <= {_ACTIVE, PLAIN}:
        return False
    is_joined = any(glyph in "├┤┬┴┼" for glyph in row[max(start - 1, 0) : stop + 1])
    return is_joined or abs(styles.count(_ACTIVE) - len(styles) / 2) <= _HALF_SLACK


@lru_cache(maxsize=512)
def _cut(styled: str, left: int, right: int) -> str:
    """Return those columns of a row with SGR sequences."""
    text = plain_row(styled)
    return styled_part(styled, index_at(text, left), index_at(text, right))
