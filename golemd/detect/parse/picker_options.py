"""Reading the labels, ticks and highlight from the rows of a list of any look."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from golemd.detect.parse.choices import Choices
from golemd.detect.parse.colours import is_dim, rgb_of
from golemd.detect.parse.glyphs import GlyphRow, are_icons, glyph_row, is_mark
from golemd.detect.parse.items import (
    are_row_numbers,
    aside_start,
    is_box,
    keeps_asides,
    split_columns,
)
from golemd.detect.parse.layout import Layout
from golemd.terminal.frame import PLAIN, Style
from golemd.vocabulary import Vocabulary

Marks = Literal["", "round", "radio", "box"]


def read_options(layout: Layout, blocks: list[list[GlyphRow]], *, says_tick: bool) -> Choices:
    rows = [block[0] for block in blocks]
    labels = _labels([row.text for row in rows])
    pointed, marks = _read_glyphs(rows, layout.vocabulary)
    ticked = tuple(n for n, row in enumerate(rows) if _is_ticked(layout, row, marks[n]))
    styles = [_label_style(layout, row, label) for row, label in zip(rows, labels, strict=True)]
    styled = _stands_out(styles, ticked)
    if styled is None and not ticked and all(row.glyphs for row in rows):
        styled = _stands_out([layout.style_at(row.y, row.glyphs[-1][0]) for row in rows], ())
    highlighted = styled if pointed is None else pointed
    kind = _kind([glyph for _, glyph in marks], layout.vocabulary, says_tick=says_tick)
    follows_tick = styled is None or (kind != "box" and styled in ticked)
    if len(ticked) == 1 and pointed is None and follows_tick and not says_tick:
        highlighted, kind = ticked[0], ""  # the mark is all that shows the highlight, or goes with it
    labels = _without_passing_asides(layout, rows, labels, {highlighted, *ticked})
    notes = (_behind(labels[n], " ".join(row.text for row in block)) for n, block in enumerate(blocks))
    return Choices(
        *(rows[0].y, blocks[-1][-1].y, rows[0].start, labels, (), highlighted),
        styled=styled is not None and styled == highlighted,
        marked=pointed is not None or (highlighted is not None and any(glyph for _, glyph in marks)),
        hot_keys=("",) * len(rows),
        marks=kind,
        ticked=ticked if kind else (),
        notes=tuple(notes),
        is_loose=True,
    )


def read_lone_option(layout: Layout, y: int) -> Choices:
    row, vocabulary = glyph_row(layout, y), layout.vocabulary
    choices, (_, glyph) = read_options(layout, [[row]], says_tick=False), row.glyphs[-1]
    is_radio = len(row.glyphs) == len(layout.rows[y].bars) + 1 and glyph in vocabulary["chosen_radios"]
    kind = _kind([glyph], vocabulary, says_tick=False) if is_mark(glyph, vocabulary) and not is_radio else ""
    ticked = (0,) if kind and _is_ticked(layout, row, row.glyphs[-1]) else ()
    return replace(choices, highlighted=0, marked=True, marks=kind, ticked=ticked)


def _behind(label: str, text: str) -> str:
    """Return the rest of `text`, which starts with the words of `label`, though perhaps with wider gaps."""
    if text.startswith(label):
        return text.removeprefix(label).strip()
    for word in label.split():
        text = text.removeprefix(word).lstrip()
    return text.rstrip()


def _without_passing_asides(
    layout: Layout, rows: list[GlyphRow], labels: tuple[str, ...], active: set[int | None]
) -> tuple[str, ...]:
    bare = [label[: aside_start(layout, row.y, row.start, label)] for row, label in zip(rows, labels, strict=True)]
    return labels if keeps_asides(labels, bare, active) else tuple(bare)


def _labels(texts: Sequence[str]) -> tuple[str, ...]:
    """Return the first column, with the second if the first only counts or does not tell the rows apart."""
    first = _first_column(texts)
    second = _first_column([text.removeprefix(label).lstrip() for text, label in zip(texts, first, strict=True)])
    needs_second = len({*first}) < len({*zip(first, second, strict=True)}) or are_row_numbers(first)
    return tuple(f"{a} {b}".strip() for a, b in zip(first, second, strict=True)) if needs_second else first


def _first_column(texts: Sequence[str]) -> tuple[str, ...]:
    """Return the first column. Only one blank sets its widest text off from the second."""
    parts = [(label := split_columns(text)[0], text.removeprefix(label)) for text in texts]
    starts = [len(text) - len(rest.lstrip()) for text, (_, rest) in zip(texts, parts, strict=True) if rest]
    cut = starts[0] - 1 if len({*starts}) == 1 and len(starts) >= max(2, len(texts) // 2) else 0
    return tuple(label[:cut] if cut and not rest and label[cut : cut + 1] == " " else label for label, rest in parts)


def _label_style(layout: Layout, row: GlyphRow, label: str) -> Style:
    """Return the style of most of the label, leaving aside a dim description that outweighs it."""
    style = layout.main_style(row.y, row.start, row.start + len(label))
    return layout.style_at(row.y, row.start) if is_dim(style) else style


def _read_glyphs(rows: Sequence[GlyphRow], vocabulary: Vocabulary) -> tuple[int | None, list[tuple[int, str]]]:
    """Return the row that a pointer marks, and each row's mark. A mark is in a column that every row has, or ticks."""
    ignored = (*vocabulary["scroll_marks"], "v", "^")
    never_marks = (*vocabulary["dividers"], *vocabulary["bars"], "|", *ignored, *vocabulary["pointers"])
    ticks = (*vocabulary["check_marks"], *vocabulary["ticked_marks"], *vocabulary["unchosen_marks"])
    in_column = Counter(row.start - x for row in rows for x, _ in row.glyphs)
    pointed, marks = [], []
    for number, row in enumerate(rows):
        mark = (0, "")
        for x, glyph in row.glyphs:
            is_in_all = in_column[row.start - x] == len(rows)
            marks_it = glyph in ticks or len(glyph) == 3 or (is_in_all and glyph not in never_marks)
            if marks_it:
                mark = (x, glyph)
            if glyph[0] == "{" or not (marks_it or is_in_all or glyph in ignored):  # braces stand out among parentheses
                pointed.append(number)
        marks.append(mark)
    if pointed and are_icons(glyph for _, glyph in marks):
        marks = [(0, "")] * len(rows)
    return pointed[0] if len(set(pointed)) == 1 else None, marks


def _is_ticked(layout: Layout, row: GlyphRow, mark: tuple[int, str]) -> bool:
    (x, glyph), vocabulary = mark, layout.vocabulary
    if len(glyph) == 3:
        return glyph[1] != " "
    if glyph in vocabulary["check_marks"]:  # some lists draw the tick that is not set in grey or black
        style = layout.style_at(row.y, x)
        return not (is_dim(style) or rgb_of(style.foreground) == (0, 0, 0))
    return glyph in vocabulary["ticked_marks"] + vocabulary["chosen_marks"]


def _kind(glyphs: Sequence[str], vocabulary: Vocabulary, *, says_tick: bool) -> Marks:
    if any(
        glyph[:1] in ("(", "{") or glyph in vocabulary["unchosen_marks"] + vocabulary["chosen_marks"]
        for glyph in glyphs
    ):
        return "box" if any(is_box(glyph, vocabulary) for glyph in glyphs) else "round"
    has_boxes = all(glyphs) and any(is_box(glyph, vocabulary) or glyph in vocabulary["check_marks"] for glyph in glyphs)
    return "box" if has_boxes or says_tick else ""


def _stands_out(styles: Sequence[Style], ticked: Sequence[int]) -> int | None:
    """Return the one label that is drawn unlike the others, leaving aside a style that goes with the ticks."""
    emphasised = [n for n, style in enumerate(styles) if style.inverse or style.underline]
    if len(emphasised) == 1:
        return emphasised[0]
    enabled = [n for n, style in enumerate(styles) if not style.struck]
    for group in (enabled, [n for n in enabled if n not in ticked], ticked):
        counts = Counter(styles[n] for n in group)
        odd = [n for n in group if counts[styles[n]] == 1] if len(counts) == 2 else []
        if len(odd) == 2:  # of two, the highlight is the one that is not faint, or else the one that is not plain
            odd = [n for n in odd if not styles[n].faint]
            odd = [n for n in odd if styles[n] != PLAIN or len(odd) == 1]
        if len(odd) == 1 and not (styles[odd[0]].faint and PLAIN in counts):  # that is a note, or disabled
            return odd[0]
    return None
