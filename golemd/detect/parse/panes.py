"""Leaving out side panes and the page behind a floating dialog, whose text would read as part of its rows."""

import re

from golemd.terminal.frame import Frame, width

_DIVIDERS = "│┃║"
_TOP_EDGE = re.compile("[╭┌╔┏].{10,}[╮┐╗┓]")
_MIN_MARGIN = 4
_MIN_PANE_COLUMNS = 16
_SHARE_OF_ROWS = 0.85


def main_pane_rows(frame: Frame) -> tuple[str, ...]:
    return (_floating_dialog(frame) or _without_side_pane(frame)) if frame.alternate_screen else frame.rows


def _floating_dialog(frame: Frame) -> tuple[str, ...] | None:
    """A closed box in the middle of the screen, with the page showing on either side and no cursor out there."""
    for top, row in enumerate(frame.rows):
        if not (edge := _TOP_EDGE.search(row)):
            continue
        left, right = width(row[: edge.start()]), width(row[: edge.end()])
        if left < _MIN_MARGIN or abs(left - (frame.size.cols - right)) > _MIN_MARGIN:
            continue
        parts = [line[_index(line, left) : _index(line, right)] for line in frame.rows]
        bottom = next((y for y in range(top + 1, len(parts)) if not parts[y].startswith(tuple(_DIVIDERS + "├╠"))), top)
        rows = range(top, bottom + 1)
        closed = len(rows) > _MIN_MARGIN and parts[bottom].startswith(("╰", "└", "╚", "┗"))
        covers_text = any(frame.rows[y].strip() != parts[y] for y in rows)
        if closed and covers_text and not (frame.cursor_visible and frame.cursor_row not in rows):
            return tuple(" " * _index(frame.rows[y], left) + parts[y] if y in rows else "" for y in range(len(parts)))
    return None


def _without_side_pane(frame: Frame) -> tuple[str, ...]:
    """A pane is a strip down the right of a full screen, set off by a fill or a line, that the cursor is not in."""
    left_of_cursor = width(frame.before_cursor) if frame.cursor_visible else 0
    for column in _edges(frame, frame.size.rows // 2) & (
        _edges(frame, 1 % frame.size.rows) | _edges(frame, frame.size.rows - 2)
    ):
        in_rows = sum(_is_edge(frame, y, _index(row, column)) for y, row in enumerate(frame.rows))
        if column >= left_of_cursor and in_rows >= _SHARE_OF_ROWS * frame.size.rows:
            return tuple(row[: _index(row, column)].rstrip() for row in frame.rows)
    return frame.rows


def _edges(frame: Frame, y: int) -> set[int]:
    row = frame.rows[y]
    extra = width(row) - len(row)
    columns = range(frame.size.cols * 3 // 5, frame.size.cols - _MIN_PANE_COLUMNS)
    return {column for column in columns if _is_edge(frame, y, column - extra)}


def _is_edge(frame: Frame, y: int, x: int) -> bool:
    row, styles = frame.rows[y], frame.styles(y)
    if 0 < x < len(row) and row[x] in _DIVIDERS:
        return True
    return (
        0 < x < len(styles)
        and styles[x].background != styles[x - 1].background
        and styles[x].background == styles[-1].background
    )


def _index(row: str, column: int) -> int:
    x = column
    while (excess := width(row[:x]) + max(x - len(row), 0) - column) > 0:
        x -= (excess + 1) // 2
    return x
