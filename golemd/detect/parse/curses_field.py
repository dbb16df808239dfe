"""Fields that a curses program draws by hand: in a small window, or as the rows of a form."""

import re

from golemd.detect.parse.layout import Layout
from golemd.detect.parse.panes import has_curses_cursor

BLANKS = " _.[]"  # what an empty field is drawn with
_FIELD_NAME = re.compile(r"[A-Z][\w()/#-]*+(?>(?: [\w()/#-]++){0,4}) ?:?")
_LEAST_MARGIN, _MAX_WINDOW_ROWS, _MAX_ROWS_APART = 4, 12, 3


def is_in_curses_window(layout: Layout) -> bool:
    """Whether the cursor is in a small, closed box away from the edges, where the rows above it are the program's."""
    frame, row = layout.frame, layout.rows[layout.frame.cursor_row]
    if not (has_curses_cursor(frame) and row.right_border and len(row.bars) == 1):
        return False
    left, right = row.bars[0], frame.size.cols - row.right_border
    height = sum(left in each.bars for each in layout.rows)
    return min(left, right) >= _LEAST_MARGIN and height <= _MAX_WINDOW_ROWS and len(frame.before_cursor) > left


def has_drawn_room(layout: Layout, y: int, x: int) -> bool:
    """Whether underscores, dots, a fill or a closing bracket show room for text from that cell on."""
    row, style = layout.rows[y], layout.style_at(y, x + 1)
    has_glyphs = row.text[x:].startswith(("__", "....")) or (row.text[x:].strip() == "]" and row.text[x] == " ")
    margin = row.bars[-1] + 1 if row.bars else row.indent
    return has_glyphs or style.underline or style.fill != layout.style_at(y, margin).fill


def is_in_curses_form(layout: Layout, x: int, entered: str) -> bool:
    """Whether the cursor's row is one of several that have a name, and a field from index `x` on.

    `entered` is the user's last line, which a field above may hold.
    """
    y = layout.frame.cursor_row

    def has_name(n: int) -> bool:
        text = layout.rows[n].text
        name = text[:x].rstrip(BLANKS).strip()
        is_label = name.endswith(layout.vocabulary["colons"]) or has_drawn_room(layout, y, x)
        return bool(_FIELD_NAME.fullmatch(name)) and is_label and text[x - 1 : x] in " ["

    def is_empty(n: int) -> bool:
        return layout.rows[n].text[x:].strip(BLANKS) in ("", entered.strip(BLANKS) * (n < y))

    if not (has_curses_cursor(layout.frame) and x > 0 and has_name(y)):
        return False
    near = range(max(y - _MAX_ROWS_APART, 0), min(y + _MAX_ROWS_APART + 1, len(layout.rows)))
    # A page of figures has values behind its other names, and no room behind the one that it drew last.
    return any(has_name(n) and (is_empty(n) or has_drawn_room(layout, y, x)) for n in near if n != y)
