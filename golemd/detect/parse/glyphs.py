"""Parting a row into the glyphs at its start, whatever they are, and the text after them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from golemd.detect.parse.layout import Layout
from golemd.terminal.frame import plain_row, row_styles, width
from golemd.vocabulary import Vocabulary, pattern

_GLYPH = re.compile(r" *+(?P<glyph>\[.\]|[({][\W xXo][)}]|(?:[v^*>|+-]|[-=]>)(?= |\[.\] )|[^\w\s\0-\x7f]\ufe0f?)")
_ENCLOSED = pattern(
    r"(?P<opening>(?:\[|<{1,2}+|>>) ?)?(?P<label>\w[^\[\]<>]{0,60}?(?<! ))"
    r"(?(opening) ?(?:\]|>{1,2}+|<<)| {1,24}+(?:[{closing_pointers}←]{1,2}+|<[-=]{1,2}+))"
)
_MARKED_LABEL = pattern(
    r" {0,8}+(?:[{pointers}{list_pointers}] {1,4}+)?(?<= )"
    r"([{bullets}{check_marks}{chosen_marks}{unchosen_marks}{ticked_marks}]) \w"
)
_UNDERLINE = "\x1b[4m"
_MAX_GLYPHS, _MAX_ROWS_TO_POINTER = 4, 24


class GlyphRow(NamedTuple):
    y: int
    glyphs: tuple[tuple[int, str], ...]  # before the label, each with its index
    start: int
    text: str


def glyph_row(layout: Layout, y: int) -> GlyphRow:
    row = layout.rows[y]
    split = _split(y, row.raw[: len(row.text)], layout.vocabulary)
    if (x := own_mark(layout, y)) is not None:
        return GlyphRow(y, tuple(glyph for glyph in split.glyphs if glyph[0] < x), x, row.text[x:])
    return _enclosed(layout, split) or split


def own_mark(layout: Layout, y: int) -> int | None:
    """Return the index of a mark that starts the row's label, as in "* main" among other branches.

    It stands where the labels around it start, and the list has a pointer further left. Or the highlight underlines it.
    """
    rows, vocabulary = layout.rows, layout.vocabulary
    if not (found := _MARKED_LABEL(vocabulary).match(rows[y].text)):
        return None
    x = found.start(1)
    if x == _underlined_mark(layout.frame.styled_rows, vocabulary):
        return x
    if found[1] not in vocabulary["bullets"] + vocabulary["check_marks"]:
        return None
    above = takewhile(lambda n: rows[n].content, range(y - 1, max(y - _MAX_ROWS_TO_POINTER, -1), -1))
    below = takewhile(lambda n: rows[n].content, range(y + 1, min(y + _MAX_ROWS_TO_POINTER, len(rows))))
    if not any(rows[n].text[x : x + 1].isalnum() for n in (y - 1, y + 1) if 0 <= n < len(rows)):
        return None
    splits = [_split(n, rows[n].raw[: len(rows[n].text)], vocabulary) for n in (y, *above, *below)]
    starts = [row.start for row in splits[1:] if row.text[:1].isalpha()]
    pointers = vocabulary["pointers"] + vocabulary["list_pointers"]
    has_pointer = any(at < x and glyph in pointers for row in splits for at, glyph in row.glyphs)
    return x if has_pointer and x in starts and splits[0].start not in starts else None


@lru_cache(maxsize=4)
def _underlined_mark(styled_rows: tuple[str, ...], vocabulary: Vocabulary) -> int | None:
    """Return the index of a mark that is underlined with its label behind a pointer, as no check box is."""
    for styled in (row for row in reversed(styled_rows) if _UNDERLINE in row):
        text, styles = plain_row(styled), row_styles(styled)
        if (found := _MARKED_LABEL(vocabulary).match(text)) and text[: found.start(1)].strip():
            x = found.start(1)
            return x if [styles.at(x + n).underline for n in (-1, 0, 2)] == [False, True, True] else None
    return None


def _enclosed(layout: Layout, row: GlyphRow) -> GlyphRow | None:
    """Read a row whose highlight stands around or behind its label, as in "[ Save ]" or "Save <".

    A label may have brackets of its own, so the words inside must line up with a neighbour's.
    """
    if row.text[-1:].isalnum() or not (found := _ENCLOSED(layout.vocabulary).fullmatch(row.text)):
        return None
    start = row.start + found.start("label")
    near = (y for y in range(max(row.y - 2, 0), min(row.y + 3, len(layout.rows))) if y != row.y)
    if not any(layout.rows[y].indent == start and layout.rows[y].content for y in near):
        return None
    mark = () if row.glyphs[len(layout.rows[row.y].bars) :] else ((row.start - (start == row.start), ">"),)
    return GlyphRow(row.y, (*row.glyphs, *mark), start, found["label"])


@lru_cache(maxsize=2048)
def _split(y: int, raw: str, vocabulary: Vocabulary) -> GlyphRow:
    glyphs: list[tuple[int, str]] = []
    at = 0
    while len(glyphs) < _MAX_GLYPHS and (found := _GLYPH.match(raw, at)):
        if _is_emoji(found["glyph"], vocabulary):
            break  # it is part of the label
        glyph = found["glyph"].rstrip("\ufe0f")
        if glyphs and is_mark(glyphs[-1][1], vocabulary) and not _may_follow_mark(glyph, vocabulary):
            break  # so is this, since an option has one mark
        glyphs.append((found.start("glyph"), glyph))
        at = found.end()
    text = raw[at:].lstrip()
    return GlyphRow(y, tuple(glyphs), len(raw) - len(text), text)


def is_mark(glyph: str, vocabulary: Vocabulary) -> bool:
    """Whether the glyph shows that an option is or is not chosen."""
    kinds = ("check_marks", "ticked_marks", "chosen_marks", "unchosen_marks")
    return len(glyph) == 3 or any(glyph in vocabulary[kind] for kind in kinds)


def are_icons(glyphs: Iterable[str]) -> bool:
    """Whether a column has more kinds than "ticked" and "not ticked". A dash marks an option that is disabled."""
    return len({glyph for glyph in glyphs if len(glyph) == 1} - {"-"}) > 2


def _may_follow_mark(glyph: str, vocabulary: Vocabulary) -> bool:
    kinds = ("pointers", "list_pointers", "scroll_marks")
    return glyph in ("v", "^") or any(glyph in vocabulary[kind] for kind in kinds)


def _is_emoji(glyph: str, vocabulary: Vocabulary) -> bool:
    """Whether the glyph is wide, or asks to be drawn as a picture, and is not known as a pointer or a mark."""
    if width(glyph[0]) > 1:
        return glyph[0] not in vocabulary["list_pointers"]
    kinds = ("pointers", "list_pointers", "check_marks", "ticked_marks", "unchosen_marks")
    return glyph.endswith("\ufe0f") and not any(glyph[0] in vocabulary[kind] for kind in kinds)
