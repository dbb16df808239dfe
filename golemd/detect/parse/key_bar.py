"""Reading the bar of keys that fills the last two rows of a page, each key in inverse video before what it does."""

import re
from itertools import groupby

from golemd.detect.parse.layout import Layout

BAR_ROWS = 2
_KEY = re.compile(r"(?:\^|M-)?\S|[A-Z][A-Za-z\d]{1,2}")  # such as "Y", "^C", "M-U" and "Ret"
_MAX_LABEL_CHARACTERS = 24


def read_key_bar(layout: Layout) -> dict[str, str]:
    """Return what each key does, column by column, or nothing if the page has no such bar."""
    frame, last = layout.frame, len(layout.rows) - 1
    if not frame.alternate_screen or last <= BAR_ROWS:
        return {}
    if not all("\x1b[7m" in styled for styled in frame.styled_rows[-BAR_ROWS:]):
        return {}
    rows = [_cells(layout, y) for y in (last - 1, last)]
    return {key: label for _, key, label in sorted(rows[0] + rows[1], key=lambda cell: cell[0])} if all(rows) else {}


def _cells(layout: Layout, y: int) -> list[tuple[int, str, str]]:
    """Return the column, key and label of each cell, or nothing if the row holds anything else."""
    text, inverse = layout.frame.rows[y], {*layout.frame.styles(y).inverse_cells()}
    runs = [list(run) for _, run in groupby(range(len(text)), inverse.__contains__)]
    parts = [(run[0], part) for run in runs if (part := text[run[0] : run[-1] + 1]).strip()]
    if len(parts) % 2:
        return []
    cells = []
    for (x, key), (after, label) in zip(parts[::2], parts[1::2], strict=True):
        is_cell = x in inverse and after not in inverse and _KEY.fullmatch(key.strip()) and label.startswith(" ")
        if not is_cell or len(label.strip()) > _MAX_LABEL_CHARACTERS:
            return []
        cells.append((x, key.strip(), label.strip()))
    return cells
