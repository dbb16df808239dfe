"""Leaving out a side pane, whose text would otherwise read as part of every row beside it."""

from golemd.terminal.frame import Frame, width

_DIVIDERS = "│┃║"
_MIN_PANE_COLUMNS = 16
_SHARE_OF_ROWS = 0.85


def main_pane_rows(frame: Frame) -> tuple[str, ...]:
    """A pane is a strip down the right of a full screen, set off by a fill or a line, that the cursor is not in."""
    if not frame.alternate_screen:
        return frame.rows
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
