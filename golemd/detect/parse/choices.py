"""Finding a vertical list of options with one of them highlighted, by its shape alone."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from golemd.detect.parse.layout import KEY_NAME, Layout
from golemd.terminal.frame import Style
from golemd.vocabulary import Vocabulary, pattern

_CHECK_BOX = r"\[[ xX*{check_marks}]\]"
_ITEM = pattern(
    r" *(?:(?P<pointer>[{pointers}{list_pointers}]|{long_pointers})\ufe0f? *|[{scroll_marks}] +)?"
    r"(?:(?P<mark>[{chosen_marks}{unchosen_marks}{ticked_marks}{bullets}]|" + _CHECK_BOX + r"|\([ xX{bullets}]\)) +)?"
    r"(?P<key>(?:(?P<number>\d{1,2}|[a-z](?=\)))[{number_ends}](?: +|(?=[^\x00-\x7f]))"
    r"|[\[(](?P<bracketed>\d{1,2})[\])] +))?"
    rf"(?:{_CHECK_BOX} +)?(?P<label>\S.*)"
)
_TRAILING_HINT = pattern(
    r"\s*(?:[(\[](?:" + KEY_NAME + r"(?: {linking_words} \w+)?|[a-z])[)\]]|[{check_marks}])$", re.IGNORECASE
)
_MAX_ROWS_PER_OPTION = 8


@dataclass(frozen=True)
class _Item:
    y: int
    pointer: str
    mark: str
    is_unchosen: bool  # its mark is an empty one
    key: str
    start: int  # where the key or else the label starts
    label_start: int
    label: str

    @property
    def ordinal(self) -> int:
        return int(self.key) if self.key.isdigit() else ord(self.key)

    @property
    def label_stop(self) -> int:
        return self.label_start + len(self.label)


@dataclass(frozen=True)
class Choices:
    first_row: int
    last_row: int
    column: int
    labels: tuple[str, ...]
    keys: tuple[str, ...]
    highlighted: int | None
    styled: bool  # the highlight shows in colour, which quoted text rarely has
    marked: bool
    across: bool = False


def find_lists(layout: Layout) -> Iterator[Choices]:
    """Yield each run of rows that could be a list: numbered, then pointed at, then coloured; the lowest first."""
    items = {y: _parse_item(y, layout.rows[y].text, layout.vocabulary) for y in layout.filled_rows}
    chosen_marks = (*layout.vocabulary["chosen_marks"], "(*)")
    for run in _numbered_runs(layout, items):
        yield _choices(layout, run)
    for item in reversed(items.values()):
        if not item.key and (item.pointer or item.mark in chosen_marks):
            run = _siblings(layout, items, item)
            if len(run) > 1 and (item.pointer or any(other.is_unchosen for other in run)):
                yield _choices(layout, run)
    for item in reversed(items.values()):
        if not (item.key or item.pointer) and (item.is_unchosen or _stands_out(layout, item)):
            run = _siblings(layout, items, item)
            if len(run) > 1 and all(any(map(str.isalpha, other.label)) for other in run):  # unlike a diff's numbers
                yield _choices(layout, run)


def odd_one_out(values: list[str] | list[Style], usual: str | Style) -> int | None:
    """Return the index of the one value that differs from the rest. Of two, it is the one that is not `usual`."""
    counts = Counter(values)
    if len(counts) != 2:
        return None
    odd = [index for index, value in enumerate(values) if counts[value] == 1 and (value != usual or len(values) > 2)]
    return odd[0] if len(odd) == 1 else None


@lru_cache(maxsize=4096)
def _parse_item(y: int, text: str, vocabulary: Vocabulary) -> _Item:
    found = _ITEM(vocabulary).match(text)
    if not found:  # it starts with a blank that is not a space
        return _Item(y, "", "", False, "", 0, 0, text)
    start = found.start("key") if found["key"] else found.start("label")
    label = re.split(r" {2,}", found["label"])[0]  # a description may follow in a second column
    key = found["number"] or found["bracketed"] or ""
    is_unchosen = found["mark"] in (*vocabulary["unchosen_marks"], "( )", "[ ]")
    return _Item(y, found["pointer"] or "", found["mark"] or "", is_unchosen, key, start, found.start("label"), label)


def _numbered_runs(layout: Layout, items: dict[int, _Item]) -> Iterator[list[_Item]]:
    run: list[_Item] = []
    for item in reversed(items.values()):
        if run:
            near = run[0].y - item.y <= _MAX_ROWS_PER_OPTION
            if near and item.key and item.ordinal == run[0].ordinal - 1 and abs(item.start - run[0].start) <= 2:
                run.insert(0, item)
                continue
            described = layout.rows[item.y].indent >= run[0].start or item.y - 1 in layout.frame.wrapped
            if near and described and not item.key and run[0].key not in ("1", "a"):
                continue
            if len(run) > 1:
                yield run
        run = [item] if item.key else []
    if len(run) > 1:
        yield run


def _siblings(layout: Layout, items: dict[int, _Item], anchor: _Item) -> list[_Item]:
    """Return the unbroken run of rows around `anchor` whose labels line up with its own."""
    run, heading_ends = [anchor], layout.vocabulary["question_marks"] + layout.vocabulary["colons"]
    for step in (-1, 1):
        y = anchor.y + step
        while item := items.get(y):
            heading = step < 0 and item.label.endswith(heading_ends)
            if (
                item.start == anchor.start
                and not (item.pointer or item.key or heading)
                and bool(item.mark) == bool(anchor.mark)
            ):
                run.append(item)
            elif layout.rows[y].indent <= anchor.start:
                break
            y += step
    run.sort(key=lambda item: item.y)
    return [item for item in run if item is anchor or item is run[0] or item.mark or not _continues(layout, item.y - 1)]


def _continues(layout: Layout, y: int) -> bool:
    """Whether the next row is the rest of this one's label, and not a description in another style."""
    if layout.joiner(y) is None:
        return False
    ending = layout.style_at(y, len(layout.rows[y].text) - 1)
    return (
        layout.style_at(y + 1, layout.rows[y + 1].indent) in (ending, layout.main_style(y, 0))
        or y in layout.frame.wrapped
    )


def _stands_out(layout: Layout, item: _Item) -> bool:
    fill = layout.style_at(item.y, item.label_start).fill
    neighbours = [y for y in (item.y - 1, item.y + 1) if 0 <= y < len(layout.rows)]
    return bool(fill) and all(layout.style_at(y, item.label_start).fill != fill for y in neighbours)


def _choices(layout: Layout, run: list[_Item]) -> Choices:
    styles = [layout.main_style(item.y, item.label_start, item.label_stop) for item in run]
    pointed = [index for index, item in enumerate(run) if item.pointer]
    pointed = pointed or [index for index, item in enumerate(run) if item.mark and not item.is_unchosen]
    highlighted: int | None
    if len(pointed) == 1:
        highlighted = pointed[0]
        styled = _is_distinct(layout, run[highlighted], styles.pop(highlighted), styles)
    else:
        around = layout.style_at(run[0].y - 1, run[0].label_start).fill if run[0].y else ""
        highlighted = odd_one_out([style.fill for style in styles], around)
        if highlighted is None and (run[0].key or run[0].mark):
            highlighted = odd_one_out(
                styles, next((style for style in styles if style.faint), Style(background=around))
            )
        styled = highlighted is not None
    starts = {item.y for item in run}
    labels, last_row = [], run[-1].y
    for item in run:
        label, y = item.label, item.y
        alone_in_row = item.label_stop == len(layout.rows[y].text)
        while alone_in_row and y + 1 not in starts and _is_beneath(layout, y, item) and _continues(layout, y):
            label += (layout.joiner(y) or "") + layout.rows[y + 1].content
            y += 1
        labels.append(_TRAILING_HINT(layout.vocabulary).sub("", label.strip()) or label.strip())
        last_row = y
    while (
        last_row + 1 < len(layout.rows) and layout.rows[last_row + 1].content and _is_beneath(layout, last_row, run[-1])
    ):
        last_row += 1  # the last option's description
    keys = tuple(item.key for item in run) if run[0].key else ()
    return Choices(run[0].y, last_row, run[0].start, tuple(labels), keys, highlighted, styled, len(pointed) == 1)


def _is_beneath(layout: Layout, y: int, item: _Item) -> bool:
    return y in layout.frame.wrapped or (
        y + 1 < len(layout.rows) and layout.rows[y + 1].indent >= item.start + bool(item.key)
    )


def _is_distinct(layout: Layout, item: _Item, style: Style, others: list[Style]) -> bool:
    if style not in others:
        return True
    marker = layout.style_at(item.y, layout.rows[item.y].indent)
    return bool(marker.foreground) and all(marker.foreground != other.foreground for other in others)
