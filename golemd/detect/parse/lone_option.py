"""Telling a list of one option from whatever else stands under a library's question: a field, a complaint or a task."""

import re

from golemd.detect.parse.colours import is_alarming, is_dim
from golemd.detect.parse.dialog import ASKING_MARK
from golemd.detect.parse.glyphs import glyph_row, is_mark
from golemd.detect.parse.hints import tick_key
from golemd.detect.parse.layout import Layout
from golemd.terminal.frame import PLAIN
from golemd.vocabulary import pattern

_ARROWS = pattern(r"[{arrows}]|{key_phrases}", re.IGNORECASE)


def is_lone_option(layout: Layout, y: int, asides: list[int]) -> bool:
    """Whether row `y` is such a list. Only the rows `asides` follow it."""
    vocabulary, frame, row, top = layout.vocabulary, layout.frame, glyph_row(layout, y), y - 1
    while top > 0 and layout.joiner(top - 1) is not None:
        top -= 1
    if top < 0 or not ASKING_MARK(vocabulary).match(layout.rows[top].content) or not row.text:
        return False
    glyphs, style = [glyph for _, glyph in row.glyphs[len(layout.rows[y].bars) :]], layout.main_style(y, row.start)
    pointers = vocabulary["pointers"] + vocabulary["list_pointers"]
    if not glyphs or not all(is_mark(glyph, vocabulary) or glyph in pointers for glyph in glyphs):
        return False
    has_caret = layout.drawn_caret or (frame.cursor_visible and frame.cursor_row >= y)
    if has_caret or is_alarming(style) or any(is_mark(character, vocabulary) for character in row.text):
        return False
    hints = layout.run_on((*range(top, y), *reversed(asides)))
    if not frame.cursor_visible and (_ARROWS(vocabulary).search(hints) or tick_key(hints, vocabulary)):
        return True
    has_box = glyphs[-1] not in pointers + vocabulary["check_marks"]
    return (has_box or (style != PLAIN and not is_dim(style))) and _has_no_answer(layout, top, y - 1)


def _has_no_answer(layout: Layout, top: int, last: int) -> bool:
    """Whether the question on those rows ends in its own style or a dim one. An answer has a colour."""
    style = layout.style_at(last, len(layout.rows[last].text) - 1)
    return is_dim(style) or style == layout.style_at(top, layout.rows[top].indent + 3)
