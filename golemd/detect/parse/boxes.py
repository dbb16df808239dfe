"""Finding the small boxes of a page, which have a border or a fill, and may be drawn over other text."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from golemd.detect.parse.layout import Layout
from golemd.vocabulary import pattern

_TOP = pattern(
    r"[{top_left_corners}]([^{top_left_corners}{top_right_corners}]{8,}+)[{top_right_corners}]"
    r"|(?<!-)\+-([^+]{8,}+)(?<=-)\+(?!-)"  # but no cell of a table
)
_TITLE = re.compile(r"[^\u2500-\u259f]+")
_QUESTION_MARK = pattern(r"(?<=\S)[{question_marks}](?!\S)")
_MAX_ROWS, _MAX_TOPS, _MAX_STYLES = 12, 24, 16


def small_boxes(layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Yield the last row of text in each box, and its lines, with the title first."""
    rows, vocabulary = layout.frame.rows, layout.vocabulary
    sides, corners = (*vocabulary["dividers"], *vocabulary["bars"], "|"), (*vocabulary["bottom_left_corners"], "+")
    tops = ((y, top) for y, row in enumerate(rows) for top in _TOP(vocabulary).finditer(row))
    for y, top in islice(tops, _MAX_TOPS):
        (left, right), last = top.span(), y
        lines = [" ".join("".join(_TITLE.findall(top[1] or top[2].strip("-"))).split())]
        for below, row in enumerate(rows[y + 1 : y + 2 + _MAX_ROWS], y + 1):
            if row[left : left + 1] in corners and last > y:
                yield last, list(filter(None, lines))
            if row[left : left + 1] not in sides or row[right - 1 : right] not in sides:
                break
            lines.append(row[left + 1 : right - 1].strip())
            last = below if lines[-1] else last


def filled_boxes(layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Yield the same for each rectangle of one colour that has a question in it, and no border."""
    mark = _QUESTION_MARK(layout.vocabulary)
    marks = ((y, found.start()) for y, row in enumerate(layout.frame.rows) if (found := mark.search(row)))
    for y, x in islice(marks, _MAX_TOPS):
        if texts := _filled_box(layout, y, x):
            yield max(each for each, text in texts.items() if text), list(filter(None, texts.values()))


def _filled_box(layout: Layout, y: int, x: int) -> dict[int, str]:
    """Return the text in each row of the rectangle around a cell. One row alone is rather a highlight."""
    if not (span := _filled_span(layout, y, x)):
        return {}

    def is_inside(other: int) -> bool:
        return _filled_span(layout, other, x) == span

    above = list(takewhile(is_inside, range(y - 1, max(y - 1 - _MAX_ROWS, -1), -1)))
    below = list(takewhile(is_inside, range(y + 1, min(y + 1 + _MAX_ROWS, len(layout.rows)))))
    inside = (*reversed(above), y, *below)
    if not 1 < len(inside) <= _MAX_ROWS:
        return {}
    return {each: layout.frame.rows[each][span[0] : span[1]].strip() for each in inside}


def _filled_span(layout: Layout, y: int, x: int) -> tuple[int, int, str] | None:
    """Return the start, stop and colour of the background around a cell, if it stands well clear of both edges.

    A block of code or a side panel may quote a question, and starts or ends near one.
    """
    backgrounds = layout.frame.styles(y).backgrounds(_MAX_STYLES) or []
    if x >= len(backgrounds) or not (colour := backgrounds[x]):
        return None
    start = x - sum(1 for _ in takewhile(colour.__eq__, reversed(backgrounds[:x])))
    stop = x + sum(1 for _ in takewhile(colour.__eq__, backgrounds[x:]))
    columns = layout.frame.size.cols
    return (start, stop, colour) if min(start, columns - stop) >= columns // 8 else None
