"""Leaving out side panes and the page behind a floating dialog, whose text would read as part of its rows."""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, islice

from golemd.detect.parse.caret import find_drawn_caret
from golemd.terminal.frame import Frame, row_styles, width
from golemd.vocabulary import Vocabulary, pattern

_TOP_EDGE = pattern("[^{top_left_corners}]*+([{top_left_corners}]).{10,}[{top_right_corners}]")
_COVERING_EDGE = pattern(
    "[^{top_left_corners}]*+([{top_left_corners}])[^{top_right_corners}]{10,}+[{top_right_corners}](?=[{strokes}])"
)
_NAMES_ENTER = pattern(r"{enter_keys}\W{1,3}+\w", re.IGNORECASE)
_ASKS = pattern(r"\w[{question_marks}]|[{pointers}] \w")
_PANE_SIDES = pattern("[{dividers}](?= {0,3}+[{dividers}{bars}])")
_HOLDS_MENU = pattern(r"\w[{question_marks}][^{question_marks}{pointers}]*+[{pointers}] \w")
_BUTTONS_IN_BOX = pattern(r" *+[{dividers}](?>(?: ++<[^<>]{1,24}+>){1,6}) ++[{dividers}]")
_THICK_TOP = re.compile("█▀[^█]{8,}+(?<=▀)█")
_THICK_SIDE = re.compile(r" *+█(?!\S)")
_MATCH_COUNT = re.compile(r" *+\d{1,9}+/\d")
_MIN_SIDE_ROWS = 3
_MIN_MARGIN, _MAX_BOXES, _MAX_EDGES = 4, 8, 3
_MIN_PANE_COLUMNS = 16
_SHARE_OF_ROWS, _PREVIEW_SHARE, _SIDEBAR_SHARE = 0.85, 0.7, 0.4


def main_pane_rows(frame: Frame, vocabulary: Vocabulary) -> tuple[str, ...]:
    if not frame.alternate_screen:  # dialog(1) draws there too, and a tall box covers its backtitle
        dialog = frame.cursor_visible and _has_buttons(frame.rows, vocabulary) and _floating_dialog(frame, vocabulary)
        return dialog if dialog and _has_buttons(dialog, vocabulary) else frame.rows  # and not a box inside it
    frame = _with_thick_side_as_bar(_with_thick_border_as_lines(frame))
    if dialog := _floating_dialog(frame, vocabulary):
        return dialog
    frame = _without_preview(_without_left_sidebar(frame, vocabulary), vocabulary)
    return _without_scroll_bar(_without_side_pane(frame, vocabulary["dividers"]), frame.size.cols, vocabulary)


def has_curses_cursor(frame: Frame) -> bool:
    """Whether a full screen shows the terminal's cursor and takes no pastes, unlike a chat or a modern editor."""
    return frame.alternate_screen and frame.cursor_visible and not frame.bracketed_paste


def _has_buttons(rows: tuple[str, ...], vocabulary: Vocabulary) -> bool:
    return any(map(_BUTTONS_IN_BOX(vocabulary).fullmatch, rows))


def _with_thick_border_as_lines(frame: Frame) -> Frame:
    """Redraw the first closed box of full and half blocks with lines, so that it reads like any other."""
    rows = list(frame.rows)
    top, edge = next(((y, found) for y, row in enumerate(rows) if (found := _THICK_TOP.search(row))), (0, None))
    if not edge:
        return frame
    left, right = width(rows[top][: edge.start()]), width(rows[top][: edge.end()])
    for y in range(top, len(rows)):
        start, stop = index_at(rows[y], left), index_at(rows[y], right)
        part = rows[y][start:stop]
        if not (len(part) > 2 and part[0] == part[-1] == "█"):
            break
        is_bottom = y > top and not part[1:-1].strip("▄")
        sides = "┌┐" if y == top else "└┘" if is_bottom else "││"
        inside = part[1:-1].replace("▀", "─").replace("▄", "─") if y == top or is_bottom else part[1:-1]
        rows[y] = rows[y][:start] + sides[0] + inside + sides[1] + rows[y][stop:]
        if is_bottom:
            return replace(frame, rows=tuple(rows))
    return frame


def _with_thick_side_as_bar(frame: Frame) -> Frame:
    """Redraw a column of full blocks that starts several rows, so that it reads like any other side of a box."""
    rows: list[str] = []
    for side, group in groupby(frame.rows, lambda row: (found := _THICK_SIDE.match(row)) and found[0]):
        run = list(group)
        rows += [row.replace("█", "▌", 1) for row in run] if side and len(run) >= _MIN_SIDE_ROWS else run
    return frame if tuple(rows) == frame.rows else replace(frame, rows=tuple(rows))


def _without_left_sidebar(frame: Frame, vocabulary: Vocabulary) -> Frame:
    """Blank a narrow box to the left of the one in which the user types, unless it holds a question and a pointer."""
    pair, dividers = _PANE_SIDES(vocabulary), vocabulary["dividers"]
    if not (frame.bracketed_paste and any(map(pair.search, frame.rows))):
        return frame
    cursor = (frame.cursor_row, len(frame.before_cursor)) if frame.cursor_visible else None
    y, x = cursor or find_drawn_caret(frame) or frame.blinked_caret or (0, 0)
    for side in reversed([*pair.finditer(frame.rows[y], 0, x)][-_MAX_EDGES:]):
        if (column := width(frame.rows[y][: side.start()])) > _SIDEBAR_SHARE * frame.size.cols:
            continue  # a main pane
        cells = [row[index_at(row, column) :][:1] for row in frame.rows]
        top = next((n for n in range(y, -1, -1) if cells[n] not in dividers), 0)
        if cells[top] not in vocabulary["top_right_corners"]:
            continue  # a box around the caret's own
        bottom = next((n for n in range(y, len(cells)) if cells[n] not in dividers), len(cells) - 1)
        parts = {n: frame.rows[n][: index_at(frame.rows[n], column + 1)] for n in range(top, bottom + 1)}
        if _HOLDS_MENU(vocabulary).search("".join(parts.values())):
            break
        rows = (" " * len(part := parts.get(n, "")) + row[len(part) :] for n, row in enumerate(frame.rows))
        return replace(frame, rows=tuple(map(str.rstrip, rows)))
    return frame


def _without_preview(frame: Frame, vocabulary: Vocabulary) -> Frame:
    """Cut off a box of full height to the right of a search prompt, whose text follows the highlight."""
    edge = _TOP_EDGE(vocabulary).fullmatch(frame.rows[0])
    if not (edge and frame.cursor_visible and frame.before_cursor.startswith("> ")):
        return frame
    beside = frame.rows[max(frame.cursor_row - 1, 0) : frame.cursor_row + 2]
    if not any(not row or _MATCH_COUNT.match(row) for row in beside):  # the count is blanked while a menu is read
        return frame
    column = width(frame.rows[0][: edge.start(1)])
    sides = sum(row[index_at(row, column) :][:1] in vocabulary["dividers"] for row in frame.rows)
    if column < max(width(frame.before_cursor), _MIN_PANE_COLUMNS) or sides < _PREVIEW_SHARE * len(frame.rows):
        return frame
    return replace(frame, rows=tuple(row[: index_at(row, column)].rstrip() for row in frame.rows))


def _without_scroll_bar(rows: tuple[str, ...], cols: int, vocabulary: Vocabulary) -> tuple[str, ...]:
    """Cut off a line down the last column, in rows that have no other."""
    lines = vocabulary["dividers"] + vocabulary["scroll_bars"]
    ends = {y for y, row in enumerate(rows) if row.endswith(lines) and row[-2:-1] == " " and width(row) == cols}
    alone = {y for y in ends if not any(line in rows[y][:-1] for line in (*lines, *vocabulary["bars"]))}
    if 3 * len(alone) < len(rows):
        return rows
    return tuple(row[:-1].rstrip() if y in alone else row for y, row in enumerate(rows))


def _floating_dialog(frame: Frame, vocabulary: Vocabulary) -> tuple[str, ...] | None:
    """Return the rows of a closed, centred box that covers a page, unless the cursor is out on that page."""
    left_sides = vocabulary["dividers"] + vocabulary["left_joints"]
    edges = ((top, row, edge) for top, row in enumerate(frame.rows) if (edge := _top_edge(row, vocabulary)))
    outer_bottom = -1  # of a centred box that covers nothing
    for top, row, edge in islice(edges, _MAX_BOXES):
        left, right = width(row[: edge.start(1)]), width(row[: edge.end()])
        if left < _MIN_MARGIN or abs(left - (frame.size.cols - right)) > _MIN_MARGIN:
            continue
        parts = {top: row[edge.start(1) : edge.end()]}
        for bottom, line in enumerate(frame.rows[top + 1 :], top + 1):
            parts[bottom] = line[index_at(line, left) : index_at(line, right)]
            if not parts[bottom].startswith(left_sides):
                break
        bottom = max(parts)
        rows = range(top, bottom + 1)
        is_curses_field = has_curses_cursor(frame) and outer_bottom < top < frame.cursor_row < bottom
        is_tall = len(rows) > _MIN_MARGIN or (is_curses_field and left < width(frame.before_cursor) < right)
        closed = is_tall and parts[bottom].startswith(vocabulary["bottom_left_corners"])
        floats = any(frame.rows[y].strip() != parts[y] for y in rows)
        floats = floats or _is_form([*parts.values()], frame.rows[bottom + 1 :], vocabulary)
        if closed and floats and not (frame.cursor_visible and frame.cursor_row not in rows):
            return tuple(
                " " * index_at(frame.rows[y], left) + parts[y] if y in rows else "" for y in range(len(frame.rows))
            )
        outer_bottom = max(bottom * closed, outer_bottom)
    return None


def _top_edge(row: str, vocabulary: Vocabulary) -> re.Match[str] | None:
    """Find the top of a box. A line that runs on from its corner belongs to another box, which it covers."""
    return _COVERING_EDGE(vocabulary).match(row) or _TOP_EDGE(vocabulary).match(row)


def _is_form(rows: list[str], below: tuple[str, ...], vocabulary: Vocabulary) -> bool:
    """Whether a box holds a question, a box for the answer and a word on Enter, and nothing `below` it asks."""
    if any(map(_ASKS(vocabulary).search, below)):
        return False
    insides = [row[1:-1].strip() for row in rows[1:-1]]
    has_field = any(text.startswith(vocabulary["top_left_corners"] + vocabulary["bars"]) for text in insides)
    is_asked = any(text.endswith(vocabulary["question_marks"] + vocabulary["colons"]) for text in insides)
    return has_field and is_asked and any(map(_NAMES_ENTER(vocabulary).search, insides))


def _without_side_pane(frame: Frame, dividers: tuple[str, ...]) -> tuple[str, ...]:
    """Cut off a strip down the right that a fill or a line sets apart, unless the cursor is in it."""
    height, left_of_cursor = frame.size.rows, width(frame.before_cursor) if frame.cursor_visible else 0
    cols, styled_rows = frame.size.cols, frame.styled_rows
    middle, top, bottom = (
        _edges(frame.rows[y], styled_rows[y], cols, dividers) for y in (height // 2, 1 % height, height - 2)
    )
    for column in sorted(middle & (top | bottom))[:_MAX_EDGES]:
        in_rows = sum(
            _is_edge(row, styled, index_at(row, column), dividers)
            for row, styled in zip(frame.rows, styled_rows, strict=True)
        )
        if column >= left_of_cursor and in_rows >= _SHARE_OF_ROWS * height:
            return tuple(row[: index_at(row, column)].rstrip() for row in frame.rows)
    return frame.rows


@lru_cache(maxsize=512)
def _edges(row: str, styled: str, cols: int, dividers: tuple[str, ...]) -> frozenset[int]:
    extra = width(row) - len(row)
    columns = range(cols * 3 // 5, cols - _MIN_PANE_COLUMNS)
    return frozenset(column for column in columns if _is_edge(row, styled, column - extra, dividers))


def _is_edge(row: str, styled: str, x: int, dividers: tuple[str, ...]) -> bool:
    styles = row_styles(styled)
    if 0 < x < len(row) and row[x] in dividers:
        return True
    return (
        0 < x < len(styles)
        and styles.at(x).background != styles.at(x - 1).background
        and styles.at(x).background == styles.at(-1).background
    )


def index_at(row: str, column: int) -> int:
    """Return the index in `row` of the character in that column."""
    x = column
    while (excess := width(row[:x]) + max(x - len(row), 0) - column) > 0:
        x -= (excess + 1) // 2
    return x
