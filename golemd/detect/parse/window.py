"""A list that scrolls by rows, so that its window may cut a wrapped option at the top or the bottom."""

from dataclasses import replace

from golemd.approval import refuses
from golemd.detect.parse.choices import Choices
from golemd.detect.parse.dialog import ASKING_MARK
from golemd.detect.parse.hints import SCROLL_HINT
from golemd.detect.parse.layout import Layout

_USUAL_WINDOW = 7  # rows that a library shows at a time, where it scrolls without a mark
_LONG_WORD = 16  # a row with more room than this has not wrapped
_MAX_QUESTION_ROWS = 4


def is_rest_of_hidden_option(layout: Layout, choices: Choices) -> bool:
    """Whether the row between a bold question and its list is the end of an option that has scrolled out of sight."""
    y = choices.first_row - 1
    if y < 1 or choices.across or y in choices.title_rows:
        return False
    indent, inside = layout.rows[y].indent, layout.rows[choices.first_row + 1 : choices.last_row + 1]
    is_description = indent > choices.column and any(row.indent == indent for row in inside)
    is_description = is_description and not any(map(refuses, choices.labels))  # or it may be what is decided on
    if not layout.rows[y].content or not (indent < choices.column or is_description):
        return False
    if not (_says_it_scrolls(layout, choices) or choices.last_row - y + 1 == _USUAL_WINDOW):
        return False
    return not layout.main_style(y, 0).bold and _ends_bold_question(layout, y - 1)


def without_cut_option(layout: Layout, choices: Choices) -> Choices:
    """Leave out the last option if its end may be out of sight. Scrolling brings it into view whole."""
    last, room = len(choices.labels) - 1, layout.frame.size.cols - layout.rows[choices.last_row].width
    if room > _LONG_WORD or last < 2 or choices.across or choices.keys or choices.highlighted == last:
        return choices
    top = choices.first_row - is_rest_of_hidden_option(layout, choices)
    # A library that puts no hints under its list says so when that scrolls.
    is_full = room <= 0 and choices.last_row - top + 1 == _USUAL_WINDOW and bool(layout.filled_below(choices.last_row))
    if not ((is_full or _says_it_scrolls(layout, choices)) and top and _ends_bold_question(layout, top - 1)):
        return choices
    return replace(
        choices,
        labels=choices.labels[:last],
        hot_keys=choices.hot_keys[:last],
        notes=choices.notes[:last],
        ticked=tuple(index for index in choices.ticked if index != last),
    )


def may_be_window(layout: Layout, choices: Choices) -> bool:
    """Whether a few wrapped options fill as many rows as a library shows."""
    top = min((choices.first_row, *choices.title_rows))
    rows = choices.last_row - top + 1 + is_rest_of_hidden_option(layout, choices)
    return rows == _USUAL_WINDOW and not choices.keys and _ends_bold_question(layout, choices.last_row - rows)


def _says_it_scrolls(layout: Layout, choices: Choices) -> bool:
    under = layout.rows[choices.last_row + 1 : choices.last_row + 2]
    return any(SCROLL_HINT(layout.vocabulary).search(row.content) for row in under)


def _ends_bold_question(layout: Layout, last: int) -> bool:
    """Whether a prompt library's question, which may have wrapped, ends on row `last`."""
    for y in range(last, max(last - _MAX_QUESTION_ROWS, -1), -1):
        row = layout.rows[y]
        if ASKING_MARK(layout.vocabulary).match(row.content):
            return layout.style_at(y, row.indent + 2).bold and layout.joiner(last) is None
        if not y or layout.joiner(y - 1) is None:
            break
    return False
