"""Finding the small closed boxes of a page, which may be drawn over other text."""

import re
from collections.abc import Iterator
from itertools import islice

from golemd.detect.parse.layout import Layout
from golemd.vocabulary import pattern

_TOP = pattern(r"[{top_left_corners}]([^{top_left_corners}{top_right_corners}]{8,}+)[{top_right_corners}]")
_TITLE = re.compile(r"[^\u2500-\u259f]+")
_MAX_ROWS, _MAX_TOPS = 12, 24


def small_boxes(layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Yield the last row of text in each box, and its lines, with the title first."""
    rows, vocabulary = layout.frame.rows, layout.vocabulary
    sides, corners = vocabulary["dividers"] + vocabulary["bars"], vocabulary["bottom_left_corners"]
    tops = ((y, top) for y, row in enumerate(rows) for top in _TOP(vocabulary).finditer(row))
    for y, top in islice(tops, _MAX_TOPS):
        (left, right), last = top.span(), y
        lines = [" ".join("".join(_TITLE.findall(top[1])).split())]
        for below, row in enumerate(rows[y + 1 : y + 2 + _MAX_ROWS], y + 1):
            if row[left : left + 1] in corners and last > y:
                yield last, list(filter(None, lines))
            if row[left : left + 1] not in sides or row[right - 1 : right] not in sides:
                break
            lines.append(row[left + 1 : right - 1].strip())
            last = below if lines[-1] else last
