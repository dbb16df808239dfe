"""One row of a list: its pointer, mark, key and label."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice, pairwise

from golemd.detect.parse.glyphs import own_mark
from golemd.detect.parse.layout import Layout
from golemd.vocabulary import Vocabulary, pattern

_CHECK_BOX = r"\[[ xX*{check_marks}]\]"
_ITEM = pattern(
    r" *+(?:[{scroll_marks}] ++)?(?:(?P<pointer>{long_pointers}|[{pointers}{list_pointers}])\ufe0f? *+)?"
    r"(?:[{branches}] (?=[{empty_boxes}{ticked_marks}] ))?"
    r"(?:(?P<mark>[{chosen_marks}{unchosen_marks}{ticked_marks}{bullets}]|[{partial_marks}](?= (?i:{all_options}))|"
    rf"{_CHECK_BOX}|\([ xX{{bullets}}]\)) +"
    r"(?:[{scroll_marks}] +)?)?"
    r"(?P<key>(?:(?P<number>\d{1,2}|[a-z](?=\)))[{number_ends}](?: +|(?=[^\x00-\x7f]))"
    r"|[\[(](?P<bracketed>\d{1,2})[\])] +))?"
    rf"(?:(?P<box>{_CHECK_BOX}) +)?(?P<label>\S.*)"
)
SCROLL_BAR = pattern(r"(?<! ) ++(?:[{scroll_marks}{scroll_thumbs}]|(?<=   )[v^])$")
_CLOSING_POINTER = pattern(r"(?<! ) ++[{closing_pointers}]{1,2}+$")
_GAP = re.compile(r"  (?<!   ) *+(?!\])")
_ICON = re.compile(r"[^\w\0-\x7f]{1,8}+ {2,8}+(?=\S)")
_ASIDE = re.compile(r" - | \((?![^()]{0,40}+\) \w)")  # a tag in the middle of a label is none
_GROUP_TITLE = re.compile(r"(?!-- )([-=─━═]{1,24}+) ?[^-=─━═]{1,60}+\1[-=─━═]*+")
_OPENING_MARKS = {"»": "«", "›": "‹"}
_MAX_ASIDES = 3
_LEAST_WINDOW = 5  # rows of a list that scrolls


@dataclass(frozen=True)
class Item:
    y: int
    pointer: str
    mark: str
    is_unchosen: bool  # its mark is an empty one
    key: str
    start: int  # where the key or else the label starts
    label_start: int
    label: str
    box: str = ""  # a check box after its key
    second_column: str = ""
    columns: str = ""  # all that follows the label

    @property
    def ordinal(self) -> int:
        return int(self.key) if self.key.isdigit() else ord(self.key)

    @property
    def label_stop(self) -> int:
        return self.label_start + len(self.label)


def item_on(layout: Layout, y: int) -> Item:
    """Read a row among its neighbours, which tell whether its mark is part of the label."""
    item = parse_item(y, text := layout.rows[y].text, layout.vocabulary)
    if not item.mark or item.key or (x := own_mark(layout, y)) is None:
        return item
    return replace(item, mark="", start=x, label_start=x, label=text[x : item.label_stop])


@lru_cache(maxsize=4096)
def parse_item(y: int, text: str, vocabulary: Vocabulary) -> Item:
    found = _ITEM(vocabulary).match(text)
    if not found:  # it starts with a blank that is not a space
        return Item(y, "", "", False, "", 0, 0, text)
    start = found.start("key") if found["key"] else found.start("label")
    words = found["label"]
    if not words[-1].isalnum() or words[-1] == "v":  # the search is slow in a long row
        words = SCROLL_BAR(vocabulary).sub("", words)
    if found["pointer"]:
        words = _CLOSING_POINTER(vocabulary).sub("", words)
    label, second_column, *_ = (*split_columns(words), "")
    key = found["number"] or found["bracketed"] or ""
    is_unchosen = found["mark"] in (*vocabulary["unchosen_marks"], "( )", "[ ]")
    return Item(
        y,
        found["pointer"] or "",
        found["mark"] or "",
        is_unchosen,
        key,
        start,
        found.start("label"),
        label,
        found["box"] or "",
        second_column,
        words.removeprefix(label).strip(),
    )


def split_columns(text: str) -> list[str]:
    """Split a row at its wide gaps. An icon at its start belongs to the label, however far apart it stands."""
    icon = found[0] if (found := _ICON.match(text)) else ""
    first, *rest = _GAP.split(text.removeprefix(icon))
    return [icon + first, *rest]


def with_columns_aligned(layout: Layout, run: list[Item]) -> list[Item]:
    """Split the widest label from its second column, which only one blank sets off where the others are padded."""
    starts = {layout.rows[item.y].text.find(item.columns, item.label_stop) for item in run if item.columns}
    if len(starts) != 1:
        return run
    is_dim = all(layout.is_dim(item.y, min(starts)) for item in run)
    if sum(bool(item.columns) for item in run) < max(1 if is_dim else 2, len(run) // 2):
        return run

    def aligned(item: Item) -> Item:
        cut = min(starts) - item.label_start
        if cut < 2 or item.label[cut - 1 : cut] != " " or item.columns:
            return item
        return replace(item, label=item.label[: cut - 1], second_column=item.label[cut:], columns=item.label[cut:])

    return list(map(aligned, run))


@lru_cache(maxsize=256)
def heading_marks(vocabulary: Vocabulary) -> tuple[str, ...]:
    """Return what the text above a list ends in, and an option does not."""
    return (*vocabulary["question_marks"], *vocabulary["colons"], *(f" {mark}" for mark in vocabulary["hint_marks"]))


def ends_as_heading(text: str, vocabulary: Vocabulary) -> bool:
    """Whether the text ends in such a mark, other than one that closes a pair, as in "« auto »"."""
    opening = _OPENING_MARKS.get(text[-1:])
    return text.endswith(heading_marks(vocabulary)) and not (opening and opening in text)


def is_group_title(text: str) -> bool:
    """Whether the text is a name between two strokes, as in "--- Web ---", which the highlight passes over.

    "-- None --" is how a form writes an option.
    """
    return bool(_GROUP_TITLE.fullmatch(text))


def are_row_numbers(labels: Sequence[str]) -> bool:
    """Whether the labels only count the rows of a table. A list that scrolls may start anywhere, and go round."""
    if not all(label.isdecimal() and len(label) < 4 for label in labels):
        return False
    restart = 1 if len(labels) >= _LEAST_WINDOW else None
    return all(int(label) in (int(above) + 1, restart) for above, label in pairwise(labels))


def is_box(mark: str, vocabulary: Vocabulary) -> bool:
    return mark.startswith("[") or mark in (*vocabulary["ticked_marks"], *vocabulary["empty_boxes"])


def has_focus(layout: Layout, item: Item) -> bool:
    """Whether the label is underlined, or the inside of the option's mark has the cursor or a fill of its own."""
    frame, start = layout.frame, layout.rows[item.y].indent
    has_cursor = frame.cursor_row == item.y and len(frame.before_cursor) == start + 1
    is_filled = layout.style_at(item.y, start + 1).fill != layout.style_at(item.y, start).fill
    return (len(item.mark) == 3 and (has_cursor or is_filled)) or layout.style_at(item.y, item.label_start).underline


def has_caret(layout: Layout, item: Item) -> bool:
    frame = layout.frame
    if frame.cursor_visible:
        return frame.cursor_row == item.y and len(frame.before_cursor) >= item.label_start
    return sum(x >= item.label_start for x in frame.styles(item.y).inverse_cells()) == 1


def without_aside(layout: Layout, item: Item, label: str) -> str:
    """Drop the description that some lists add, set off by its style, to an option that is highlighted or ticked."""
    return label[: aside_start(layout, item.y, item.label_start, item.label)]


def keeps_asides(labels: Sequence[str], bare: Sequence[str], active: Container[int | None]) -> bool:
    """Whether the descriptions belong to the labels: most options have one, or only they tell two options apart.

    One that only the `active` options have comes and goes with the highlight. One that few options have looks the same
    once the highlight is on it, so it is left out everywhere.
    """
    described = [n for n, (label, start) in enumerate(zip(labels, bare, strict=True)) if label != start]
    is_usual = 2 * len(described) > len(labels) or len({*bare}) < len({*labels})
    return is_usual and any(n not in active for n in described)


def aside_start(layout: Layout, y: int, start: int, label: str) -> int | None:
    """Return where such a description starts in `label`, which itself starts at index `start` of row `y`."""
    for aside in islice(_ASIDE.finditer(label), _MAX_ASIDES) if " - " in label or " (" in label else ():
        style = layout.style_at(y, start + aside.start() - 1)  # a highlight may cover only a tag
        is_only_coloured = aside[0] == " (" and all(
            layout.style_at(y, start + x) == style for x in (*range(*aside.span()), len(label) - 1)
        )
        if any(layout.style_at(y, start + x) != style for x in aside.span()) and not is_only_coloured:
            return aside.start()
    return None
