"""Finding the list of a hand-made full-screen menu, whose labels may be centred and have blank rows between them."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from golemd.detect.parse.choices import Choices
from golemd.detect.parse.colours import is_dim
from golemd.detect.parse.dialog import MENU_TITLE
from golemd.detect.parse.hints import is_hint
from golemd.detect.parse.items import heading_marks, parse_item
from golemd.detect.parse.layout import Layout
from golemd.terminal.frame import Style, width
from golemd.vocabulary import pattern

_ROW = pattern(
    r"(?:(?P<mark>(?:{long_pointers}|[{pointers}{list_pointers}{bullets}<\[]{1,2}+)) {0,2}+)?"
    r"(?P<words>[\w'\"(+./](?>(?: ?[^ <>\[\]{closing_pointers}{bullets}])*))"
    r"(?(mark) {0,2}+(?:<[-=]|[{closing_pointers}{bullets}>\]]{1,2}+)?)"
)
_LEAST_OPTIONS, _MAX_CHARACTERS, _MAX_OFF_CENTRE, _MAX_PUSH = 3, 48, 2, 3
_WORD = re.compile(r"[^\W\d]{3}")
_MAX_OTHER_ROWS = 10


class _Row(NamedTuple):
    y: int
    start: int
    words: str
    style: Style
    is_marked: bool


def find_page_list(layout: Layout) -> Choices | None:
    """Return the one list of a page that holds little else, if exactly one of its rows stands out."""
    rows = {y: row for y in layout.filled_rows if (row := _read_row(layout, y))}
    lists = [found for step in (1, 2) for run in _runs(layout, rows, step) if (found := _as_list(layout, run))]
    if len(lists) != 1:
        return None
    worded = sum(bool(_WORD.search(layout.rows[y].content)) for y in layout.filled_rows)  # a logo has no words
    return lists[0] if worded - len(lists[0].labels) <= _MAX_OTHER_ROWS else None


def _read_row(layout: Layout, y: int) -> _Row | None:
    row, vocabulary = layout.rows[y], layout.vocabulary
    found = _ROW(vocabulary).fullmatch(row.text, row.indent) if len(row.content) <= _MAX_CHARACTERS else None
    if not found or row.content.endswith(heading_marks(vocabulary)):
        return None
    start, stop = found.span("words")
    return _Row(y, start, found["words"], layout.main_style(y, start, stop), bool(found["mark"]))


def _runs(layout: Layout, rows: dict[int, _Row], step: int) -> Iterator[list[_Row]]:
    """Yield the rows that follow each other at that distance and line up."""
    run: list[_Row] = []
    for row in rows.values():
        is_next = run and row.y == run[-1].y + step and (step == 1 or not layout.rows[row.y - 1].text)
        if not (is_next and _line_up(run[-1], row)):
            yield run
            run = []
        run.append(row)
    yield run


def _line_up(above: _Row, row: _Row) -> bool:
    push = _MAX_PUSH if above.is_marked or row.is_marked else 0
    off_centre = 2 * (above.start - row.start) + width(above.words) - width(row.words)  # in half columns
    return abs(above.start - row.start) <= push or abs(off_centre) <= _MAX_OFF_CENTRE + push


def _as_list(layout: Layout, run: list[_Row]) -> Choices | None:
    run = _without_title_and_hint(layout, run) if len(run) >= _LEAST_OPTIONS else []
    looks = Counter((row.style, row.is_marked) for row in run)
    if len(run) < _LEAST_OPTIONS or sorted(looks.values()) != [1, len(run) - 1]:
        return None
    at = next(n for n, row in enumerate(run) if looks[row.style, row.is_marked] == 1)
    lit, usual = run[at], run[at - 1]
    is_filled = bool(lit.style.fill) and lit.style.fill != usual.style.fill
    has_title = layout.filled_rows[0] < run[0].y  # or the first row, in bold or a colour, is the title itself
    if usual.is_marked or not (lit.is_marked or is_filled or (has_title and not is_dim(lit.style))):
        return None
    if _goes_on(layout, run, usual.style):
        return None
    items = [parse_item(row.y, row.words, layout.vocabulary) for row in run]
    is_numbered = [item.key for item in items] == [str(n + 1) for n in range(len(run))]
    if not is_numbered and any(item.key for item in items):
        return None
    labels = tuple(item.label for item in items)
    keys = tuple(item.key for item in items if is_numbered)
    column, is_styled = min(row.start for row in run), lit.style != usual.style
    return Choices(run[0].y, run[-1].y, column, labels, keys, at, is_styled, lit.is_marked, is_loose=True)


def _goes_on(layout: Layout, run: list[_Row], style: Style) -> bool:
    """Whether a row next to the list may be one more option, which was not read. That would shift the numbers."""
    step, vocabulary = run[1].y - run[0].y, layout.vocabulary

    def may_be_option(y: int) -> bool:
        text = layout.rows[y].content
        is_other = text.endswith(heading_marks(vocabulary)) or is_hint(text, vocabulary) or _read_row(layout, y)
        return bool(_WORD.search(text)) and not is_other and layout.main_style(y, 0) == style

    return any(may_be_option(y) for y in (run[0].y - step, run[-1].y + step) if y in layout.filled_rows)


def _without_title_and_hint(layout: Layout, run: list[_Row]) -> list[_Row]:
    """Leave out a first row that names the menu or is a second one to stand out, and a last row that names keys."""
    vocabulary, first = layout.vocabulary, run[0]
    run = run[: -1 if is_hint(run[-1].words, vocabulary) and len(run[-1].words.split()) > 3 else None]
    has_other_highlight = len({(row.style, row.is_marked) for row in run[1:]}) > 1
    is_unlike = (first.style, first.is_marked) not in {(row.style, row.is_marked) for row in run[1:]}
    is_named = first.y == layout.filled_rows[0] and MENU_TITLE(vocabulary).fullmatch(first.words)
    is_title = is_unlike or is_named or (parse_item(0, run[1].words, vocabulary).key == "1")
    return run[1:] if has_other_highlight and is_title else run
