"""Reading options that are printed as a list with a key each, above or under the line that asks for one."""

import re
from itertools import takewhile
from string import ascii_lowercase

from golemd.approval import refuses
from golemd.detect.parse.dialog import ASKING_VERB
from golemd.detect.parse.hints import is_hint
from golemd.detect.parse.layout import Layout
from golemd.detect.parse.offers import Offer, has_yes_and_no
from golemd.vocabulary import Vocabulary, pattern

_CELL = pattern(r"(?<!\S)(?:\[ {0,2}+|\()?(\d{1,3})(?:[{number_ends}\]>]| [-=]) ++(?=\S)")
_LETTERED_CELL = re.compile(r"(?:^|(?<=  ))[\[(]?([a-zA-Z?])(?:[)\]]| =) ++(?=\S)")
_REMARK = pattern(r"\((?:{default_words}|{choosing_words})\b[^()]{0,80}+\)", re.IGNORECASE)  # as in "(default: 1)"
_LOG_PREFIX = re.compile(r"(?:[^\W\d][\w.-]{1,31}+:|\[[^\W\d][\w .:-]{1,31}+\]:?) (?=\S)")
_ANY_KEY = r"(\d{1,3}+|[a-zA-Z?](?!\w))"
_ANY_CELL = re.compile(
    rf"(?:[*+>] ++)?(?:[\[(<{{]|#(?=\d))?{_ANY_KEY}"
    r"(?:[\])]?[.:] *+|[\])>}](?:-(?=[A-Z][a-z])| *+- )? *+| ++(?:[-=]{1,3}+>?|[:|→]) ++| {2,}+)(?=\S)"
)
_TOLD_CELL = pattern(
    rf"""(?:{{press_words}}|{{typing_words}}) ['"\[(]?{_ANY_KEY}['"\])]? (?:{{linking_words}}|for) (?=\S)""",
    re.IGNORECASE,
)
_SPELLED_ROW = re.compile(r"([a-z])/(\1[a-z]{1,16}+ ++[-=:] .++)")  # as in "y/yes - Run it"
_COUNTED_ROW = re.compile(r"(\d{1,3}+) (\S.*)")
_LETTERED_ROW = re.compile(r"([a-z]) (\S.*)")
_MARKS = re.compile(r"^\W++")
_MAX_ROWS_PER_ENTRY, _MAX_ROWS_UNDER = 6, 2


def log_prefix(layout: Layout, y: int) -> str:
    """Return a prefix such as "tool: " that stands before the words of both row `y` and the row above."""
    found = _LOG_PREFIX.match(layout.rows[y].raw) if y else None
    return found[0] if found and layout.rows[y - 1].raw.startswith(found[0]) else ""


def listed_below(layout: Layout, y: int) -> Offer | None:
    """Return the options that are listed from just under row `y` to the end of the text, or to its last hint."""
    rows = [other for other in layout.filled_below(y) if not is_hint(layout.rows[other].content, layout.vocabulary)]
    offer = listed_offer(layout, rows[-1] + 1) if rows else None
    return offer if offer and offer.first_row == y + 1 else None


def listed_offer(
    layout: Layout, stop: int, *, any_form: bool = False, at_least: int = 2, prefix: str = ""
) -> Offer | None:
    """Return the options that the rows just above row `stop` list by number or letter, in any columns.

    `any_form` also takes keys that are set off as in a table or in prose. It is for a line that plainly wants one.
    Each row must start with `prefix`.
    """
    cells: dict[str, str] = {}
    rows, first = [y for y in layout.filled_rows if y < stop], stop
    if rows and rows[-1] == stop - 1 and _REMARK(layout.vocabulary).fullmatch(layout.rows[rows[-1]].content):
        first = rows.pop()
    if rows and (_is_menu_in_box(layout, rows[-1], stop) or (any_form and _is_ruled_off(layout, rows[-1], stop))):
        first = rows[-1] + 1
    must_be_whole = any_form  # a gap would show that columns were misread, or that these are the numbers of lines
    for y in reversed(rows):
        text = layout.rows[y].content.removeprefix(prefix).lstrip()
        found = _cells(text, layout.vocabulary, any_form=any_form) if layout.rows[y].raw.startswith(prefix) else {}
        if not found or first - y > 2 or not found.keys().isdisjoint(cells):
            break
        cells, first = found | cells, y
        must_be_whole |= len(found) > 1 or text.split()[0].endswith(layout.vocabulary["colons"])
    numbers = sorted(int(key) for key in cells if key.isdigit())
    has_gaps = numbers and numbers[-1] - numbers[0] != len(numbers) - 1
    is_legend = cells and _SPELLED_ROW.fullmatch(layout.rows[first].content)  # of commands, unless it decides
    if is_legend and not has_yes_and_no(tuple(cells), layout.vocabulary):
        return None
    if len(cells) < at_least or (numbers and numbers[0] > 1) or (has_gaps and must_be_whole):
        return None if prefix else _counted_rows(layout, stop)
    keys = tuple(sorted(cells, key=int) if len(numbers) == len(cells) else cells)
    return Offer(tuple(cells[key] for key in keys), keys, first_row=first)


def parted_offer(layout: Layout, stop: int) -> Offer | None:
    """Return a list above row `stop` that counts from 1 without a gap, though other rows stand between its entries.

    Rows directly under an entry are the rest of its label. After a blank row, they are the title of a group.
    """
    entries: list[tuple[int, str]] = []
    rest: list[str] = []
    last = stop
    for y in reversed(range(stop)):
        text = layout.rows[y].content
        if len(cells := _cells(text, layout.vocabulary, any_form=False)) > 1 or last - y > _MAX_ROWS_PER_ENTRY:
            return None
        if not (key := next(filter(str.isdigit, cells), "")):
            if text and not entries and not layout.rows[y - 1].content:
                return None  # a paragraph parts the list from the line
            rest = [text, *rest] if any(map(str.isalnum, text)) else []
            continue
        if entries and int(key) != entries[0][0] - 1:
            return None
        entries.insert(0, (int(key), " ".join((cells[key], *rest))))
        rest, last = [], y
        if key == "1":
            keys = tuple(str(number) for number, _ in entries)
            return Offer(tuple(label for _, label in entries), keys, first_row=y) if len(keys) > 1 else None
    return None


def _is_menu_in_box(layout: Layout, last: int, stop: int) -> bool:
    """Whether row `last` is an option such as "4 - Exit", and only the end of its box is left above row `stop`."""
    row = layout.rows[last]
    is_near = row.right_border and sum(not (each.bars or each.is_rule) for each in layout.rows[last + 1 : stop]) <= 1
    return bool(is_near) and any(map(refuses, _cells(row.content, layout.vocabulary, any_form=False).values()))


def _is_ruled_off(layout: Layout, last: int, stop: int) -> bool:
    """Whether a rule right under row `last` and one row without text are all that is left above row `stop`."""
    return stop - last == 3 and layout.rows[last + 1].is_rule


def menu_offer(layout: Layout, stop: int) -> Offer | None:
    """Return a numbered list of any form above row `stop`, if one entry is only a way out, as "Exit" is.

    With letters, it may as well be the legend of a REPL's commands.
    """
    listed = listed_offer(layout, stop, any_form=True)
    if not (listed and listed.keys[0].isdigit()):
        return None
    return listed if any(label.casefold() in layout.vocabulary["refusals"] for label in listed.labels) else None


def _counted_rows(layout: Layout, stop: int) -> Offer | None:
    """Return rows such as "1 apple", which may as well be amounts or lines of a file.

    So an order to choose must stand right above them, or row `stop` must give their range.
    """
    above = (_COUNTED_ROW.fullmatch(layout.rows[y].content) for y in reversed(range(stop)))
    found = [row for row in takewhile(bool, above) if row][::-1]
    keys, first = tuple(row[1] for row in found), stop - len(found)
    if len(keys) < 2 or keys not in (tuple(map(str, range(n, n + len(keys)))) for n in (0, 1)):
        return None
    is_ordered = first and ASKING_VERB(layout.vocabulary).match(_MARKS.sub("", layout.rows[first - 1].content))
    line = layout.rows[stop].content if stop < len(layout.rows) else ""
    has_range = re.search(rf"[\[(]{keys[0]} ?(?:-|\.\.) ?{keys[-1]}[\])]", line)
    return Offer(tuple(row[2] for row in found), keys, first_row=first) if is_ordered or has_range else None


def lettered_rows(layout: Layout, stop: int) -> Offer | None:
    """Return rows such as "a apple" that go through the alphabet, with at most two others above row `stop`."""
    above = [_LETTERED_ROW.fullmatch(layout.rows[y].content) for y in reversed(range(stop))]
    last = next((n for n, row in enumerate(above[: _MAX_ROWS_UNDER + 1]) if row), len(above))
    found = [row for row in takewhile(bool, above[last:]) if row][::-1]
    keys = tuple(row[1] for row in found)
    if len(keys) < 2 or not ascii_lowercase.startswith("".join(keys)):
        return None
    note = " ".join(filter(None, (row.content for row in layout.rows[stop - last : stop])))
    return Offer(tuple(row[2] for row in found), keys, first_row=stop - last - len(found), note=note)


def _cells(row: str, vocabulary: Vocabulary, *, any_form: bool) -> dict[str, str]:
    """Return the labels in a row of a list, by their keys."""
    if _LETTERED_CELL.match(row):
        _, *parts = _LETTERED_CELL.split(row)
        return {letter: text.strip() for letter, text in zip(parts[::2], parts[1::2], strict=True)}
    if spelled := _SPELLED_ROW.fullmatch(row):
        return {spelled[1]: spelled[2]}
    before, *parts = _CELL(vocabulary).split(row)
    if before or not all(text.endswith("  ") for text in parts[1:-1:2]):
        cell = (_ANY_CELL.match(row) or _TOLD_CELL(vocabulary).match(row)) if any_form else None
        return {cell[1]: " ".join(row[cell.end() :].split())} if cell else {}
    return {str(int(number)): text.strip() for number, text in zip(parts[::2], parts[1::2], strict=True)}
