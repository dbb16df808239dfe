"""Finding a list of any look at the end of the text.

Prompt libraries differ in every glyph and colour, but all draw their list last, with at most some hints under it.
Its labels line up, a few glyphs may stand before each, and one row differs from the rest.
"""

import re
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from golemd.detect.parse.choices import Choices
from golemd.detect.parse.colours import is_dim
from golemd.detect.parse.dialog import ASKING_MARK, ASKING_VERB, own_rows_above
from golemd.detect.parse.glyphs import GlyphRow, are_icons, glyph_row
from golemd.detect.parse.hints import KEY_HINT, is_hint, is_instruction, is_pointed_at, is_scroll_mark, tick_key
from golemd.detect.parse.items import (
    ends_as_heading,
    is_box,
    parse_item,
)
from golemd.detect.parse.layout import Layout
from golemd.detect.parse.lone_option import is_lone_option
from golemd.detect.parse.offers import keys_in_any_form
from golemd.detect.parse.picker_options import read_lone_option, read_options
from golemd.detect.parse.search_row import is_search_row
from golemd.terminal.frame import PLAIN, Style, width
from golemd.vocabulary import Vocabulary

_BLOCKS = re.compile(r"[\u2580-\u259f]{3}")
_ITALIC = "\x1b[3m"
_WORD = re.compile(r"\S+")
_MAX_ASIDES, _MAX_ROWS_PER_OPTION, _MAX_EVEN_ROWS, _MAX_RAGGED_ROWS = 4, 6, 3, 40


class Picker(NamedTuple):
    choices: Choices
    is_plain_to_see: bool  # a list of a known kind would miss its search field, its hint on ticks or some rows
    marked_rows: frozenset[int]  # those of its options that have a glyph

    def goes_before(self, known: Choices) -> bool:
        """Whether it is the better reading of rows that are also found as `known`, which may be only some of them."""
        own = self.choices
        others = {*range(own.first_row, known.first_row), *range(known.last_row + 1, own.last_row + 1)}
        is_within = own.first_row <= known.first_row <= known.last_row <= own.last_row and not known.keys
        return is_within and bool(others) and others <= self.marked_rows and own.highlighted is not None


def find_picker(layout: Layout) -> Picker | None:
    vocabulary, filled = layout.vocabulary, list(layout.filled_rows)
    asides: list[int] = []
    while filled and len(asides) < _MAX_ASIDES and _is_aside(layout, filled[-1]):
        asides.append(filled.pop())
    blocks = _blocks(layout, filled[-1]) if filled else []
    ragged = _ragged_rows(layout, filled[-1]) if filled else []
    if is_ragged := len(ragged) > len(blocks) and len({row.start for row in ragged}) > 1:
        blocks = [[row] for row in ragged]
    rows = [block[0] for block in blocks]
    if len(rows) < 2:
        is_lone = filled and is_lone_option(layout, filled[-1], asides)
        return Picker(read_lone_option(layout, filled[-1]), False, frozenset({filled[-1]})) if is_lone else None
    if _ends_in_spinner(rows, vocabulary) or _is_beside_logo(layout, rows):
        return None
    if not any(row.glyphs for row in rows) and keys_in_any_form(rows[0].text, vocabulary):
        return None  # a question's keys, over a line of status
    has_ticks = all(row.glyphs and row.glyphs[0][1] in vocabulary["check_marks"] for row in rows)
    if all(parse_item(0, row.text, vocabulary).key for row in rows) and not has_ticks:
        return None
    above = [y for y in own_rows_above(layout, rows[0].y, _MAX_ASIDES) if layout.rows[y].content]
    key = tick_key(layout.run_on((*above, *reversed(asides))), vocabulary)
    says_tick = bool(key)
    choices = replace(
        read_options(layout, blocks, says_tick=says_tick),
        is_bare=not (asides or any(row.glyphs for row in rows)) and rows[0].start > 0,
        search_rows=tuple(y for y in (*above[-2:], *asides) if is_search_row(layout, y)),
    )
    known = (*vocabulary["unchosen_marks"], *vocabulary["chosen_marks"])
    has_known_marks = any(glyph in known or is_box(glyph, vocabulary) for row in rows for _, glyph in row.glyphs)
    is_described = len(blocks[0]) > 1 and choices.marked and not any(block[-1].glyphs for block in blocks)
    has_odd_ticks = key == "right" or (says_tick and not has_known_marks)  # with arrows, "●" is no pointer
    is_plain_to_see = is_ragged or is_described or bool(choices.search_rows) or has_odd_ticks
    has_icons = all(row.glyphs for row in rows) and are_icons(row.glyphs[-1][1] for row in rows)
    if has_icons and choices.marked and not choices.marks:
        labels = (f"{row.glyphs[-1][1]} {label}" for row, label in zip(rows, choices.labels, strict=True))
        choices, is_plain_to_see = replace(choices, labels=tuple(labels)), True
    return Picker(choices, is_plain_to_see, frozenset(row.y for row in rows if row.glyphs))


def _ends_in_spinner(rows: list[GlyphRow], vocabulary: Vocabulary) -> bool:
    """Whether the last row is a step in progress, under the answer that started it. An option may have such an icon."""
    if not (rows[-1].glyphs and rows[-1].glyphs[0][1] in vocabulary["spinners"] + vocabulary["turning_marks"]):
        return False
    of_steps = vocabulary["dividers"] + vocabulary["check_marks"]
    is_under_steps = all(glyph in of_steps for row in rows[:-1] for _, glyph in row.glyphs)
    return is_under_steps or rows[-1].glyphs[0][1] in vocabulary["spinners"]


def _is_beside_logo(layout: Layout, rows: list[GlyphRow]) -> bool:
    """Whether blocks that are no pointer stand before some of the rows. A sample of colour stands before each."""
    return 0 < sum(bool(_BLOCKS.search(layout.rows[row.y].raw, 0, row.start)) for row in rows) < len(rows)


def _column(layout: Layout, row: GlyphRow) -> int:
    return width(layout.rows[row.y].raw[: row.start])


def _is_aside(layout: Layout, y: int) -> bool:
    """Whether the row, under a list, tells how to work it and is none of its options."""
    vocabulary, content, row = layout.vocabulary, layout.rows[y].content, glyph_row(layout, y)
    if not any(map(str.isalnum, content)) or is_search_row(layout, y) or is_instruction(content, vocabulary):
        return True
    ends_side_bar = y > 0 and layout.rows[y - 1].bars == (0,) and content.startswith(vocabulary["bottom_left_corners"])
    if ends_side_bar or is_scroll_mark(layout.rows[y], vocabulary):  # the first may hold a complaint
        return True
    is_pushed = y > 0 and _has_lit_pointer(layout, y) != _has_lit_pointer(layout, y - 1)
    slack = 1 if is_pushed else 0
    lines_up = y > 0 and layout.rows[y - 1].content and abs(glyph_row(layout, y - 1).start - row.start) <= slack
    words = row.text if is_pushed and _has_lit_pointer(layout, y) else content  # an arrow is a key's name too
    return is_hint(words, vocabulary) and (not lines_up or len(KEY_HINT(vocabulary).findall(words)) > 1)


def _has_lit_pointer(layout: Layout, y: int) -> bool:
    style = layout.style_at(y, glyph_row(layout, y).start)
    return is_pointed_at(layout.rows[y].content, layout.vocabulary) and style != PLAIN and not is_dim(style)


def _has_other_pointer(row: GlyphRow, below: list[GlyphRow], vocabulary: Vocabulary) -> bool:
    """Whether the row is a question behind a second pointer. With the list's own glyph, its words must ask."""
    own = [each.glyphs[0][1] for each in below if each.glyphs]
    is_pointed = len(own) == 1 < len(below) and own[0] in vocabulary["pointers"] + vocabulary["list_pointers"]
    if not (is_pointed and row.glyphs and row.glyphs[0][1] in vocabulary["pointers"]):
        return False
    return row.glyphs[0][1] != own[0] or bool(ASKING_VERB(vocabulary).match(row.text))


def _blocks(layout: Layout, last: int) -> list[list[GlyphRow]]:
    """Return the rows of each option, the last of which ends on row `last`. Blank rows may stand between options."""
    vocabulary, column = layout.vocabulary, _column(layout, glyph_row(layout, last))
    blocks: list[list[GlyphRow]] = [[]]
    for y in range(last, -1, -1):
        row, content = glyph_row(layout, y), layout.rows[y].content
        if not (content or layout.rows[y].is_rule) and blocks[-1]:
            blocks.append([])
            continue
        is_marked_alike = row.glyphs and blocks[-1] and row.glyphs == blocks[-1][0].glyphs and not layout.rows[y].bars
        is_heading = ends_as_heading(content, vocabulary) and not is_marked_alike
        is_heading = is_heading or bool(ASKING_MARK(vocabulary).match(content))
        if not (content and row.text) or is_heading or _column(layout, row) != column or y - 1 in layout.frame.wrapped:
            break
        if is_scroll_mark(layout.rows[y], vocabulary) or _has_other_pointer(row, blocks[-1], vocabulary):
            break
        has_lost_mark = not row.glyphs and len(blocks[0]) > 1 and all(each.glyphs for each in blocks[0])
        if is_search_row(layout, y) or is_instruction(content, vocabulary) or (has_lost_mark and len(blocks) == 1):
            break
        blocks[-1].insert(0, row)
    if not (size := len(blocks[0])):
        return []
    spaced = list(takewhile(lambda block: len(block) == size, blocks))
    if len(uneven := _described_unevenly(layout, blocks)) > len(spaced):
        return uneven[::-1]
    is_described = all(_italic_look(layout, block[0]) != _italic_look(layout, block[-1]) for block in spaced)
    if len(spaced) > 1 and size <= _MAX_EVEN_ROWS and (size == 1 or is_described):
        return spaced[::-1]
    rows = blocks[0]
    if len(rows) > 2 and [layout.is_dim(row.y, row.start) for row in rows] == [False, True] * (len(rows) // 2):
        return [rows[n : n + 2] for n in range(0, len(rows), 2)]  # each has a description under it
    return [[row] for row in rows]


def _described_unevenly(layout: Layout, blocks: list[list[GlyphRow]]) -> list[list[GlyphRow]]:
    """Return the first of `blocks` that are each a label over a description of any length.

    A paragraph over a list with its first row highlighted looks like two of them. So it takes three, with labels that
    look alike but for the highlight.
    """
    found = list(takewhile(lambda block: _is_described(layout, block), blocks))
    return found if len(found) > 2 and len({_look(layout, block[0]) for block in found}) <= 2 else []


def _is_described(layout: Layout, block: list[GlyphRow]) -> bool:
    """Whether the rows are a label and a dim or italic description, and not a group of options under their title."""
    if not 1 < len(block) <= _MAX_ROWS_PER_OPTION or any(row.glyphs and not block[0].glyphs for row in block):
        return False
    label, *rest = (_italic_look(layout, row) for row in block)
    style, is_italic = rest[0]
    return label != rest[0] and len({*rest}) == 1 and (is_italic or is_dim(style))


def _italic_look(layout: Layout, row: GlyphRow) -> tuple[Style, bool]:
    return _look(layout, row), _ITALIC in layout.frame.styled_rows[row.y]


def _ragged_rows(layout: Layout, last: int) -> list[GlyphRow]:
    """Return the rows from a question down to row `last`, if their labels line up in some other way."""
    vocabulary, rows = layout.vocabulary, list[GlyphRow]()
    for y in range(last, max(last - _MAX_RAGGED_ROWS, -1), -1):
        content = layout.rows[y].content
        if not content or ends_as_heading(content, vocabulary) or ASKING_MARK(vocabulary).match(content):
            break
        rows.insert(0, glyph_row(layout, y))
    else:
        return []
    if 1 < sum(bool(parse_item(0, row.text, vocabulary).key) for row in rows) < len(rows):
        return []  # a numbered list under its title
    pointers = [glyph for row in rows for _, glyph in row.glyphs]
    if len(pointers) == 1 and _is_pushed_by_padding(layout, rows):
        return rows
    if not content or len(pointers) != 1 or pointers[0] not in vocabulary["pointers"] + vocabulary["list_pointers"]:
        return []
    ends = [{row.start + word.end() for word in _WORD.finditer(row.text)} for row in rows]
    return rows if set.intersection(*ends) or _is_pushed_by_pointer(layout, rows) else []


def _is_pushed_by_padding(layout: Layout, rows: list[GlyphRow]) -> bool:
    """Whether the row with a glyph has a bar that starts where the other labels do, with a blank before its own."""
    pointed, others = next(row for row in rows if row.glyphs), [row for row in rows if not row.glyphs]
    fill = layout.style_at(pointed.y, pointed.start - 1).fill
    is_own = fill and all(layout.style_at(row.y, row.start).fill != fill for row in others)
    return bool(is_own) and {row.start for row in others} == {pointed.start - 1}


def _is_pushed_by_pointer(layout: Layout, rows: list[GlyphRow]) -> bool:
    """Whether the labels line up, but for one in a colour of its own that its pointer has pushed on.

    A log with one marked line looks the same, unless the others are set in or the cursor is hidden.
    """
    pointed, others = next(row for row in rows if row.glyphs), [row for row in rows if not row.glyphs]
    starts = {row.start for row in others}
    is_in_place_of_label = starts == {pointed.glyphs[0][0]} and not layout.frame.cursor_visible
    if not (is_in_place_of_label or (starts == {pointed.start - 1} and pointed.start > 1)):
        return False
    return layout.style_at(pointed.y, pointed.start) not in (
        PLAIN,
        *(layout.style_at(row.y, row.start) for row in others),
    )


def _look(layout: Layout, row: GlyphRow) -> Style:
    return layout.main_style(row.y, row.start)
