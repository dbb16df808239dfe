"""Joining options that have wrapped and leaving out titles, so that a list can be read with one row for each option.

Most prompt libraries let a long option run on at the margin, to the left of the labels, where it would end the list.
"""

from dataclasses import replace
from typing import NamedTuple

from golemd.detect.parse.choices import Choices
from golemd.detect.parse.dialog import ASKING_MARK
from golemd.detect.parse.glyphs import glyph_row
from golemd.detect.parse.hints import is_hint, is_scroll_mark
from golemd.detect.parse.items import parse_item
from golemd.detect.parse.layout import Layout
from golemd.detect.parse.titles import title_rows
from golemd.terminal.frame import Frame, is_picture, plain_row, styled_part

_MAX_ROWS_PER_OPTION = 4
_MAX_ROWS_UNDER_LIST = 8
_MAX_JOINS = 20


class Unwrapped(NamedTuple):
    frame: Frame
    spans: tuple[range, ...]  # for each of its rows, the rows of the screen that it was joined from
    titles: frozenset[int]  # the rows of the screen that it lacks

    def on_screen(self, choices: Choices) -> Choices | None:
        """Return a list that was found in `frame` with its rows on the screen, or None if it is drawn just so."""
        first, last = self.spans[choices.first_row][0], self.spans[choices.last_row][-1]
        top = first
        while top - 1 in self.titles:
            top -= 1
        while last + 1 in self.titles:
            last += 1
        if last - top == choices.last_row - choices.first_row:
            return None
        search_rows = tuple(self.spans[y][0] for y in choices.search_rows)
        titles = self.titles.intersection(range(top, last + 1))
        return replace(choices, first_row=first, last_row=last, search_rows=search_rows, title_rows=titles)


def unwrap(layout: Layout) -> Unwrapped | None:
    """Join the wrapped options in the last paragraphs of the text. Return None if there are none, nor titles."""
    frame, spans = layout.frame, list[range]()
    floor, y = _top_of_last_paragraphs(layout), 0
    while y < len(layout.rows):
        if y - len(spans) > _MAX_JOINS:
            return None  # it is rather a page of prose, which would be slow to read twice
        spans.append(range(y, y := _end_of_option(layout, y) if y >= floor else y + 1))
    wrapped = [y for span in spans if len(span) > 1 for y in span]
    titles = title_rows(layout).difference(wrapped)
    if not (wrapped or titles) or any(is_picture(frame.styled_rows[y]) for y in wrapped):
        return None
    spans = [span for span in spans if span[0] not in titles]
    styled = tuple(_joined(layout, span) if len(span) > 1 else frame.styled_rows[span[0]] for span in spans)
    rows = tuple(plain_row(styled[n]) if len(span) > 1 else layout.rows[span[0]].raw for n, span in enumerate(spans))
    joined = replace(
        frame,
        rows=rows,
        styled_rows=styled,
        wrapped=frozenset(n for n, span in enumerate(spans) if span[-1] in frame.wrapped),
        cursor_row=max(n for n, span in enumerate(spans) if span[0] <= frame.cursor_row),
        alternate_screen=False,  # its side panes have been left out already
        blinked_caret=None,
    )
    return Unwrapped(joined, tuple(spans), titles)


def _top_of_last_paragraphs(layout: Layout) -> int:
    """Return the first row of the paragraphs that a live list could end in."""
    y = layout.filled_rows[-_MAX_ROWS_UNDER_LIST:][0] if layout.filled_rows else 0
    while y and layout.rows[y - 1].content:
        y -= 1
    return y


def _end_of_option(layout: Layout, first: int) -> int:
    """Return the row after an option that starts on row `first`. That is the next one, unless it runs on."""
    row, stop = layout.rows[first], first + 1
    is_short = 2 * row.width < layout.frame.size.cols and not _has_remark_below(layout, first)
    if is_short or row.right_border or first - 1 in layout.frame.wrapped:
        return stop
    if ASKING_MARK(layout.vocabulary).match(row.content) or not any(map(str.isalpha, row.content)):
        return stop
    start = glyph_row(layout, first).start
    while stop - first < _MAX_ROWS_PER_OPTION and stop < len(layout.rows) and _runs_on(layout, stop, start):
        stop += 1
    return stop


def _has_remark_below(layout: Layout, y: int) -> bool:
    """Whether a long remark in brackets has gone to the next row whole, where it breaks the list's side bar."""
    return bool(layout.rows[y].bars) and any(row.raw.startswith("(") for row in layout.rows[y + 1 : y + 2])


def _runs_on(layout: Layout, y: int, label_start: int) -> bool:
    """Whether row `y` goes on from the one above, and starts to the left of a label that starts at `label_start`."""
    row, vocabulary = layout.rows[y], layout.vocabulary
    if not row.content or row.indent >= label_start or layout.joiner(y - 1) is None:
        return False
    if y - 1 in layout.frame.wrapped:
        return True
    has_glyph = len(glyph_row(layout, y).glyphs) > len(row.bars) or ASKING_MARK(vocabulary).match(row.content)
    if has_glyph or parse_item(y, row.text, vocabulary).key or row.bars not in ((), layout.rows[y - 1].bars):
        return False
    return not (is_hint(row.content, vocabulary) or is_scroll_mark(row, vocabulary))


def _joined(layout: Layout, span: range) -> str:
    frame, rows = layout.frame, layout.rows
    parts = [styled_part(frame.styled_rows[span[0]], 0, len(rows[span[0]].text))]
    for y in span[1:]:
        # A library that wraps at blanks seldom fills the very last column, and one that breaks anywhere always does.
        is_broken_in_word = rows[y - 1].width >= frame.size.cols and not rows[y].indent
        parts.append("" if is_broken_in_word else layout.joiner(y - 1) or "")
        parts.append("\x1b[0m" + styled_part(frame.styled_rows[y], rows[y].indent, len(rows[y].text)))
    return "".join(parts)
