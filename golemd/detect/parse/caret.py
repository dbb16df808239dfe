"""Finding the caret that a program draws for itself while it hides the cursor."""

import re
from functools import lru_cache

from golemd.terminal.frame import Frame, row_styles

BLOCK_CARET = "█"
_REST_OF_DEFAULT = re.compile(r"[./]{0,2}+[^\W_][^%\u2500-\u259f]*+")  # and not of a progress bar
_FIELD_START = re.compile(r" *+[│┃║](?=\w)")
_FIELD_END = re.compile(r"(?<=\s)▎")
_PATH_STARTS = (" .", " /", " ./", " ../", " ~/")
_MAX_STYLES, _MAX_FILLED_ROWS = 16, 60
_FAR = 8  # columns
_MAX_PADDING = 3  # between the side of an empty field and its caret


def find_drawn_caret(frame: Frame) -> tuple[int, int] | None:
    """Return the row and index of a single inverse cell, or else of one with a fill of its own, or of a block."""
    if frame.cursor_visible:
        return None
    if _is_filled_at_cursor(frame):
        return frame.cursor_row, len(frame.before_cursor)
    rows = list(enumerate(frame.styled_rows))[::-1]
    for y, styled in rows:
        x = _inverse_cell(frame.rows[y], styled) if "\x1b[7m" in styled else None
        if x is not None and not _is_scroll_thumb(frame, y, x):
            return y, x
    is_editor = "~" in frame.rows  # on any other page with a fill, a first letter that stands out is a hot key
    for y, styled in [(y, styled) for y, styled in rows if frame.rows[y]][:_MAX_FILLED_ROWS]:
        x = _filled_cell(frame.rows[y], styled, is_editor) if "\x1b[48" in styled else None
        x = _block_cell(frame.rows[y]) if x is None and BLOCK_CARET in frame.rows[y] else x
        if x is not None and not _is_part_of_bar(frame, y, x):
            return y, x
    return _underlined_at_cursor(frame)


def _is_filled_at_cursor(frame: Frame) -> bool:
    """Whether a toolkit has drawn its caret at the hidden cursor. No other cell that stands out is one then."""
    y, x = frame.cursor_row, len(frame.before_cursor)
    styled = frame.styled_rows[y]
    is_filled = frame.alternate_screen and "\x1b[48" in styled and _filled_cell(frame.rows[y], styled, False) == x
    return is_filled and not _is_part_of_bar(frame, y, x)


def _underlined_at_cursor(frame: Frame) -> tuple[int, int] | None:
    """Find one underlined cell in a box, at the hidden cursor, which toolkits keep at their caret."""
    y, x = frame.cursor_row, len(frame.before_cursor)
    marks = [frame.styles(y).at(other).underline for other in (x - 1, x, x + 1)]
    is_in_box = x and any(map(_is_drawing, frame.before_cursor)) and frame.bracketed_paste
    return (y, x) if is_in_box and marks == [False, True, False] and not frame.rows[y][x : x + 1].isalpha() else None


@lru_cache(maxsize=1024)
def _inverse_cell(row: str, styled: str) -> int | None:
    cells = [x for x in row_styles(styled).inverse_cells() if not _is_drawing(row[x : x + 1])]
    return cells[0] if len(cells) == 1 else None


@lru_cache(maxsize=1024)
def _filled_cell(row: str, styled: str, is_editor: bool) -> int | None:
    fills = [*(row_styles(styled).backgrounds(_MAX_STYLES) or ()), ""]
    cells = [x for x in range(1, len(fills) - 1) if fills[x] and fills[x - 1] == fills[x + 1] != fills[x]]
    own = _FIELD_END.split(row, 1)[0]  # a button may stand beside the field
    if not cells and not any(map(str.isalnum, own)):  # before words, such a cell is the accent of a button or a row
        stop = len(fills) - 2 if own == row else min(len(own), len(fills) - 1)
        cells = [x for x in range(1, stop) if _swaps_colours(row, styled, fills, x)]
    if not cells and (side := _FIELD_START.match(row)) and _covers_placeholder(styled, fills, side.end()):
        return side.end()
    if not cells and fills[0] and row[:2].isalnum() and _is_page_behind(row, fills, is_editor):
        return 0  # on the first letter of a line of text
    if len(cells) != 1 or _is_drawing(row[(x := cells[0]) : x + 1]):
        return None
    if row[:x].endswith("▐") and row[x + 1 :].startswith("▌"):
        return None  # the inside of a check box
    return x if x <= _MAX_PADDING or row[x - _MAX_PADDING : x + 1].strip() else None


def _is_page_behind(row: str, fills: list[str], is_editor: bool) -> bool:
    """Whether all cells but the first have the page's shade: no fill, or an editor's that runs well past the text."""
    rest = {*fills[1:-1]}
    is_even = len(rest) == 1 and fills[0] not in rest and len(fills) > len(row) + 2 * _MAX_PADDING
    return not any(rest) or (is_editor and is_even)


def _swaps_colours(row: str, styled: str, fills: list[str], x: int) -> bool:
    """Whether one cell is filled with the colour of the text after it, as a caret at the start of a tinted row is."""
    if not (fills[x] and fills[x + 1]) or fills[x] in (fills[x - 1], fills[x + 1]) or _is_drawing(row[x + 1 : x + 2]):
        return False
    return fills[x] == row_styles(styled).at(x + 1).foreground


def _covers_placeholder(styled: str, fills: list[str], x: int) -> bool:
    """Whether the first letter in a tinted box is drawn in the colour of that tint, on a fill of its own."""
    if x + 2 >= len(fills) or not fills[x] or fills[x] in (fills[x - 1], fills[x + 1]):
        return False
    return fills[x + 1] == fills[x + 2] == row_styles(styled).at(x).foreground


def _block_cell(row: str) -> int | None:
    """Find a lone block that ends the row, or covers the first character of a default behind a label."""
    before, _, behind = row.partition(BLOCK_CARET)
    if behind and not (before.endswith(": ") and _REST_OF_DEFAULT.fullmatch(behind)):
        return None
    is_behind_text = any(map(str.isalnum, before)) or len(before.strip()) == 1 or before.endswith(_PATH_STARTS)
    return len(before) if is_behind_text and not before.endswith("  ") else None


def _is_part_of_bar(frame: Frame, y: int, x: int) -> bool:
    """Whether the cell above or below looks the same, as in a scroll bar, a gutter or a shadow."""
    cell = (frame.rows[y][x : x + 1] == BLOCK_CARET, frame.styles(y).at(x))
    beside = (other for other in (y - 1, y + 1) if 0 <= other < len(frame.rows))
    return any((frame.rows[other][x : x + 1] == BLOCK_CARET, frame.styles(other).at(x)) == cell for other in beside)


def _is_scroll_thumb(frame: Frame, y: int, x: int) -> bool:
    """Whether the cell is near the right edge, and has its like above or below it, or no text or border before it."""
    if 4 * x <= 3 * frame.size.cols:
        return False
    beside = (other for other in (y - 1, y + 1) if 0 <= other < len(frame.rows))
    has_like = any(_inverse_cell(frame.rows[other], frame.styled_rows[other]) == x for other in beside)
    return has_like or not frame.rows[y][x - _FAR : x + 1].strip()


def _is_drawing(character: str) -> bool:
    return "\u2500" <= character <= "\u259f"
