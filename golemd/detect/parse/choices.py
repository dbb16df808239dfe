"""Finding a vertical list of options with one of them highlighted, by its shape alone."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from typing import Literal

from golemd.detect.parse.colours import is_dim
from golemd.detect.parse.dialog import ASKING_MARK
from golemd.detect.parse.hints import KEY_NAME
from golemd.detect.parse.items import (
    SCROLL_BAR,
    Item,
    are_row_numbers,
    has_caret,
    has_focus,
    is_box,
    item_on,
    keeps_asides,
    parse_item,
    with_columns_aligned,
    without_aside,
)
from golemd.detect.parse.layout import Layout
from golemd.detect.parse.siblings import (
    grouped_boxes,
    has_buttons_below,
    has_hot_letter,
    paragraph_under,
    siblings,
    spaced_boxes,
)
from golemd.terminal.frame import Style
from golemd.vocabulary import pattern

_TRAILING_HINT = pattern(
    r"(?<!\s)\s*+(?:[(\[](?:" + KEY_NAME + r"(?: {linking_words} \w+)?|[a-z])[)\]]|[{check_marks}])$", re.IGNORECASE
)
_TWO_PANES = pattern("[{top_right_corners}] {0,4}+[{top_left_corners}]")
_SUBMIT = pattern(r"{submit_words}", re.IGNORECASE)
_SELECT_ALL = pattern(r"{all_options} [(\[]\d{1,4}+/\d{1,4}+[)\]]", re.IGNORECASE)
_MAX_ROWS_PER_OPTION, _MAX_FITTED_WORDS, _MAX_LIST_ROWS = 8, 3, 40
_MAX_PUSH = 4  # columns
_MAX_ANCHORS = 16  # rows from which to look for a list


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
    hot_keys: tuple[str, ...] = ()  # such as the "y" of "Yes (y)"; empty for an option that has none
    marks: Literal["", "round", "radio", "box"] = ""  # what each option has, if it does not just follow the highlight
    ticked: tuple[int, ...] = ()
    submit: int | None = None  # the last row, if it is no option but submits the ticks
    starts_with_select_all: bool = False  # that row counts the ticks and sets them all, and is never ticked itself
    has_caret: bool = False  # the highlighted option is a text field
    notes: tuple[str, ...] = ()  # what stands beside and under each label
    lead: str = ""  # the question, where it shares its row with the options
    is_loose: bool = False  # it has no shape of a known kind, and is a list only by its place at the end of the text
    is_bare: bool = False  # it is loose, with no glyphs and no hints, but with room before its labels
    search_rows: tuple[int, ...] = ()  # those of its search field and its count of matches
    title_rows: frozenset[int] = frozenset()  # those above and among its options that the highlight passes over
    looks: tuple[Style, ...] = ()  # of two buttons that both have a fill, so that the highlight is a guess


def find_lists(layout: Layout) -> Iterator[Choices]:
    """Yield each run of rows that could be a list: numbered, then pointed at, then coloured; the lowest first."""
    items = {y: item_on(layout, y) for y in layout.filled_rows}
    chosen_marks = (*layout.vocabulary["chosen_marks"], "(*)")
    for run in _numbered_runs(layout, items):
        yield _choices(layout, items, run)
    pointed = [item for item in items.values() if not item.key and (item.pointer or item.mark in chosen_marks)]
    for item in sorted(pointed, key=lambda item: (not (item.pointer and item.mark), -item.y))[:_MAX_ANCHORS]:
        run = max(_siblings(layout, items, item), grouped_boxes(layout, items, item), key=len)
        if len(spaced := spaced_boxes(layout, items, item)) > len(run):
            yield _with_paragraphs(layout, _choices(layout, items, spaced), spaced)
        elif len(run) > 1 and (item.pointer or any(other.is_unchosen for other in run)):
            yield _choices(layout, items, run)
    done: set[int] = set()
    others = (item for item in reversed(items.values()) if not (item.key or item.pointer or item.y in done))
    for item in islice(
        (item for item in others if _is_marked(layout, item) or _stands_out(layout, item)), _MAX_ANCHORS
    ):
        run = _siblings(layout, items, item)
        done.update(other.y for other in run)
        in_box = layout.rows[item.y].right_border
        words = [other.label + (other.second_column if in_box else "") for other in run]
        if in_box and run[0].y and _TWO_PANES(layout.vocabulary).search(layout.rows[run[0].y - 1].raw):
            continue  # each row runs through two lists
        has_boxes = in_box and all(is_box(other.mark, layout.vocabulary) for other in run)
        has_words = all(any(map(str.isalpha, text)) for text in words)  # unlike a diff's numbers
        if len(run) > 1 and (has_boxes or has_words):
            yield _choices(layout, items, run)


def odd_one_out(values: list[str] | list[Style], usual: str | Style) -> int | None:
    """Return the index of the one value that differs from the rest. Of two, it is the one that is not `usual`."""
    counts = Counter(values)
    if len(counts) != 2:
        return None
    odd = [index for index, value in enumerate(values) if counts[value] == 1 and (value != usual or len(values) > 2)]
    return odd[0] if len(odd) == 1 else None


def _numbered_runs(layout: Layout, items: dict[int, Item]) -> Iterator[list[Item]]:
    run: list[Item] = []
    for item in reversed(items.values()):
        if run:
            near = run[0].y - item.y <= _MAX_ROWS_PER_OPTION
            if near and item.key and item.ordinal == run[0].ordinal - 1 and abs(item.start - run[0].start) <= 2:
                run.insert(0, item)  # there are 99 at most
                continue
            described = layout.rows[item.y].indent >= run[0].start or item.y - 1 in layout.frame.wrapped
            if near and described and not item.key and run[0].key not in ("1", "a"):
                continue
            if len(run) > 1:
                yield run
        run = [item] if item.key else []
    if len(run) > 1:
        yield run


def _siblings(layout: Layout, items: dict[int, Item], anchor: Item) -> list[Item]:
    """Return the options around `anchor`, less the rows that only go on from a label."""
    run = siblings(layout, items, anchor)
    return [
        item for item in run if item is anchor or item is run[0] or item.mark or not _is_rest_of_label(layout, item.y)
    ]


def _is_rest_of_label(layout: Layout, y: int) -> bool:
    """Whether row `y` goes on from the one above. A row that fills the very last column was rather cut off there."""
    is_clipped = layout.rows[y - 1].width >= layout.frame.size.cols and y - 1 not in layout.frame.wrapped
    has_scroll_bar = SCROLL_BAR(layout.vocabulary).search(layout.rows[y - 1].text)  # which only makes it seem full
    return not (is_clipped or has_scroll_bar or _shares_column(layout, y)) and _continues(layout, y - 1)


def _shares_column(layout: Layout, y: int) -> bool:
    """Whether row `y` is in a box, and has a second column under that of the row above, as in a table."""
    if not layout.rows[y].right_border:
        return False
    text, above = layout.rows[y].text, layout.rows[y - 1].text
    column = parse_item(y, text, layout.vocabulary).columns
    x = len(text) - len(column)
    return bool(column and above[x : x + 1].strip()) and above[x - 2 : x] == "  "


def _continues(layout: Layout, y: int) -> bool:
    """Whether the next row is the rest of this one's label, and not a description in another style."""
    if layout.joiner(y) is None:
        return False
    if has_hot_letter(layout, y + 1) or _may_fit_longest_label(layout, y) or _is_never_wrapped(layout, y):
        return False
    ending = layout.style_at(y, len(layout.rows[y].text) - 1)
    return (
        layout.style_at(y + 1, layout.rows[y + 1].indent) in (ending, layout.main_style(y, 0))
        or y in layout.frame.wrapped
    )


def _is_never_wrapped(layout: Layout, y: int) -> bool:
    """Whether row `y` is in a list that does not wrap a label in line with the others.

    A curses dialog cuts it. Under "? ", a library lets it run on at the margin, though a program may break a sentence.
    """
    rows = layout.rows
    if rows[y].right_border:
        return has_buttons_below(layout, y)
    if rows[y].bars or y in layout.frame.wrapped or not rows[y + 1].indent:
        return False
    above = takewhile(lambda row: row.content, reversed(rows[max(y - _MAX_LIST_ROWS, 0) : y]))
    item = parse_item(y, rows[y].text, layout.vocabulary)
    is_sentence = item.label[:1].isupper() and not rows[y + 1].content[:1].isupper()
    return any(row.raw.startswith("? ") for row in above) and not (item.key or is_sentence)


def _may_fit_longest_label(layout: Layout, y: int) -> bool:
    """Whether a few words are in a narrow box, and the next row starts as a label does."""
    row, following = layout.rows[y], layout.rows[y + 1]
    is_narrow = row.right_border and 2 * (row.right_border - row.bars[-1]) < layout.frame.size.cols
    item = parse_item(y, row.text, layout.vocabulary)
    is_short = len(row.text[item.start :].split()) <= _MAX_FITTED_WORDS
    return bool(is_narrow and is_short) and following.indent == item.start and following.content[0].isupper()


def _is_marked(layout: Layout, item: Item) -> bool:
    return bool(item.mark) and (item.is_unchosen or is_box(item.mark, layout.vocabulary) or has_focus(layout, item))


def _stands_out(layout: Layout, item: Item) -> bool:
    """Whether the row has a fill of its own. With no colours, a dialog is inverse and its highlight is not."""
    fill, neighbours = _end_fill(layout, item), [y for y in (item.y - 1, item.y + 1) if 0 <= y < len(layout.rows)]
    if not fill and layout.rows[item.y].right_border:
        return all(layout.style_at(y, len(layout.rows[item.y].text) - 1).inverse for y in neighbours)
    fill = layout.style_at(item.y, item.label_start).fill
    return bool(fill) and all(layout.style_at(y, item.label_start).fill != fill for y in neighbours)


def _end_fill(layout: Layout, item: Item) -> str:
    return layout.style_at(item.y, len(layout.rows[item.y].text) - 1).fill


def _highlight(layout: Layout, run: list[Item], has_boxes: bool) -> tuple[int | None, bool, bool]:
    """Return the highlighted option, whether it differs in style, and whether a pointer or a mark shows it."""
    stops = (item.label_start + len(without_aside(layout, item, item.label)) for item in run)
    styles = [layout.main_style(item.y, item.label_start, stop) for item, stop in zip(run, stops, strict=True)]
    around = layout.style_at(run[0].y - 1, run[0].label_start).fill if run[0].y else ""
    pointed = [index for index, item in enumerate(run) if item.pointer]
    if not pointed and run[0].mark:  # then the marks may be ticks, with a highlight of their own
        focused = [index for index, item in enumerate(run) if has_focus(layout, item)]
        filled = odd_one_out([layout.style_at(item.y, item.label_stop - 1).fill for item in run], around)
        if len(focused) == 1 or (filled is not None and run[0].mark[0] in "[("):
            return focused[0] if len(focused) == 1 else filled, True, True
    if not pointed and not has_boxes:
        unlit = ("", *layout.vocabulary["partial_marks"])
        pointed = [index for index, item in enumerate(run) if item.mark not in unlit and not item.is_unchosen]
    if len(pointed) == 1:
        return pointed[0], _is_distinct(layout, run[pointed[0]], styles.pop(pointed[0]), styles), True
    highlighted = odd_one_out([style.fill for style in styles], around)
    if highlighted is None and around.startswith("inverse"):
        highlighted = odd_one_out([_end_fill(layout, item) for item in run], around)
    if highlighted is None and (run[0].key or run[0].mark):
        highlighted = odd_one_out(styles, next((style for style in styles if style.faint), Style(background=around)))
    if highlighted is None and run[0].mark and _is_under_library_question(layout, run[0].y):
        bright = [index for index, style in enumerate(styles) if not is_dim(style)]
        highlighted = bright[0] if len(bright) == 1 else None  # disabled options are dim in another way than the rest
    return highlighted, highlighted is not None, False


def _is_under_library_question(layout: Layout, y: int) -> bool:
    return bool(y and ASKING_MARK(layout.vocabulary).match(layout.rows[y - 1].content))


def _submit_row(layout: Layout, items: dict[int, Item], last: Item) -> Item | None:
    """Return the row under a list of check boxes that submits them."""
    rows = (items.get(y) for y in range(last.y + 1, last.y + 4))
    return next((item for item in rows if item and _SUBMIT(layout.vocabulary).fullmatch(item.label)), None)


def _choices(layout: Layout, items: dict[int, Item], run: list[Item]) -> Choices:
    vocabulary, run = layout.vocabulary, with_columns_aligned(layout, run)
    marks = [item.box or item.mark for item in run]
    has_boxes = sum(is_box(mark, vocabulary) for mark in marks) > 1
    ends_in_submit = has_boxes and not marks[-1] and bool(_SUBMIT(vocabulary).fullmatch(run[-1].label))
    if has_boxes and not ends_in_submit and (submit := _submit_row(layout, items, run[-1])):
        run, ends_in_submit = [*run, submit], True
    highlighted, styled, marked = _highlight(layout, run, has_boxes and not run[0].box)
    empty = ("", "( )", "[ ]", *vocabulary["unchosen_marks"], *vocabulary["partial_marks"])
    are_ticks = has_boxes or (marks[0] and any(item.pointer for item in run))
    has_select_all = bool(are_ticks) and _selects_all(layout, run[0])
    ticked = tuple(
        i
        for i, mark in enumerate(marks)
        if mark not in empty and (i or not has_select_all) and (not has_boxes or is_box(mark, vocabulary))
    )
    follows_highlight = (
        ticked == (highlighted,) and not any(item.pointer for item in run) and not has_focus(layout, run[ticked[0]])
    )
    is_round = all(mark in (*vocabulary["chosen_marks"], *empty[1:]) for mark in marks) and not follows_highlight
    kind: Literal["", "round", "radio", "box"] = (
        "box" if has_boxes else "radio" if marks[0][:1] == "(" else "round" if is_round else ""
    )
    # In a curses menu the first column is only a tag.
    is_tagged = bool(layout.rows[run[0].y].right_border) and not any(item.key or item.pointer for item in run)
    has_numbers = is_tagged and all(item.label.isdigit() and item.second_column for item in run)
    has_twins = len({item.label for item in run}) < len({(item.label, item.second_column) for item in run})
    has_twins = has_twins or (are_row_numbers([item.label for item in run]) and all(item.columns for item in run))
    active = {highlighted, *(ticked if has_boxes else ())}
    disabled = {index for index, item in enumerate(run) if index not in active and _is_disabled(layout, item)}
    bare = [each.label if n in disabled else without_aside(layout, each, each.label) for n, each in enumerate(run)]
    asides_stay = keeps_asides([item.label for item in run], bare, {highlighted, *ticked})
    labels, hot_keys, notes = [], [], []
    for index, item in enumerate(run):
        stop = run[index + 1].y if index + 1 < len(run) else len(layout.rows)
        whole, description, last_row = _read_option(layout, item, stop)
        whole = whole.rpartition(" ")[0] if has_select_all and not index else whole
        label = whole if index in disabled or item.key or asides_stay else without_aside(layout, item, whole)
        columns = whole.removeprefix(label).lstrip(" -") + " " + item.columns
        if is_tagged or has_twins:
            label = item.second_column if has_numbers else f"{label} {item.second_column}"
            columns = item.columns.removeprefix(item.second_column)
        hint = None if label[-1:].isalpha() else _TRAILING_HINT(vocabulary).search(label.strip())
        labels.append(label.strip()[: hint.start()] if hint and hint.start() else label.strip())
        hot_keys.append(hint[0].strip(" ()[]") if hint and hint[0].endswith((")", "]")) else "")
        notes.append(" ".join(part.strip() for part in (columns, *description) if any(map(str.isalnum, part))))
    keys = tuple(item.label if has_numbers else item.key for item in run) if run[0].key or has_numbers else ()
    return Choices(
        *(run[0].y, last_row, run[0].start, tuple(labels), keys, highlighted, styled, marked),
        hot_keys=tuple(hot_keys),
        marks=kind,
        ticked=ticked if kind else (),
        submit=len(run) - 1 if ends_in_submit else None,
        starts_with_select_all=has_select_all,
        has_caret=highlighted is not None and has_caret(layout, run[highlighted]),
        notes=tuple(notes),
    )


def _selects_all(layout: Layout, item: Item) -> bool:
    """Whether the row says so, and has a dim count. In the label's own style, that is an option like any other."""
    has_dim_count = layout.is_dim(item.y, item.label_stop - 1) and not _is_disabled(layout, item)
    return has_dim_count and bool(_SELECT_ALL(layout.vocabulary).fullmatch(item.label))


def _is_disabled(layout: Layout, item: Item) -> bool:
    """Whether the label is dim. What follows it is then no description, but rather why it cannot be chosen."""
    return is_dim(layout.style_at(item.y, item.label_start))


def _with_paragraphs(layout: Layout, choices: Choices, run: list[Item]) -> Choices:
    """Take the rows under each option for its description, wherever they start."""
    under = [paragraph_under(layout, item.y) for item in run]
    notes = (f"{item.columns} {_description(layout, rows)}".strip() for item, rows in zip(run, under, strict=True))
    return replace(choices, notes=tuple(notes), last_row=max([choices.last_row, *under[-1]]))


def _description(layout: Layout, rows: list[int]) -> str:
    """Join the rows. The highlight may push the last one further over the edge, so one that long is always cut."""
    texts, room = [layout.rows[y].content for y in rows], layout.frame.size.cols - _MAX_PUSH
    if texts and len(texts[-1]) > room:
        texts[-1] = texts[-1][:room] + "…"
    return " ".join(texts)


def _read_option(layout: Layout, item: Item, stop: int) -> tuple[str, list[str], int]:
    """Return the option's whole label, the rows of its description, and its last row, all from above row `stop`."""
    label, y, description = item.label, item.y, []
    alone_in_row = item.label_stop == len(layout.rows[y].text)
    while alone_in_row and y + 1 < stop and _is_beneath(layout, y, item) and _continues(layout, y):
        label += (layout.joiner(y) or "") + layout.rows[y + 1].content
        y += 1
    while y + 1 < stop and layout.rows[y + 1].content and _is_beneath(layout, y, item):
        description.append(layout.rows[y := y + 1].content)
    return label, description, y


def _is_beneath(layout: Layout, y: int, item: Item) -> bool:
    return y in layout.frame.wrapped or (
        y + 1 < len(layout.rows) and layout.rows[y + 1].indent >= item.start + bool(item.key)
    )


def _is_distinct(layout: Layout, item: Item, style: Style, others: list[Style]) -> bool:
    if style not in others:
        return True
    marker = layout.style_at(item.y, layout.rows[item.y].indent)
    has_own_fill = bool(marker.fill) and all(marker.fill != other.fill for other in others)
    return has_own_fill or (bool(marker.foreground) and all(marker.foreground != other.foreground for other in others))
