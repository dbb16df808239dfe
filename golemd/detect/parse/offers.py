"""Reading the options that a line question offers: on its own line, as in [y/N], or numbered above it."""

import re
from typing import NamedTuple

from golemd.detect.parse.hints import is_hint
from golemd.detect.parse.layout import Layout
from golemd.vocabulary import Vocabulary, pattern

_WORD = r"(?:[\w?'.-]{1,16}+|\[\w{1,16}+\]|\w{0,8}+[(\[]\w[)\]][\w']{0,16}+)"
_BRACKETED = re.compile(rf"[\[(] ?({_WORD}(?: ?[/,|] ?{_WORD}){{1,24}}+) ?[\])]")
_LETTER = r"[\w']{0,16}+[(\[]\w[)\]](?:[\w']{1,16}+| (?=[\w']{1,16}+(?![(\[]\w[)\]]))){0,12}+"
_LETTERED = re.compile(rf"(?<![\w'])({_LETTER}(?:(?: ?[/|] ?|,? |, or ){_LETTER}){{1,12}}+)")
_BARE_YES_NO = pattern(r"(?<![\w/.])({yes_words}/{no_words})(?![\w/.])", re.IGNORECASE)
_END = pattern(r"(?: ?[\[(][^\[\]()]{0,80}+[\])])?\s*+[{question_marks}{colons}{hint_marks}{agent_prompts}]*+\s*+$")
_LETTERED_GAP = re.compile(r" ?[/|] ?|, (?:or )?| (?=[\w']{0,16}+[(\[]\w[)\]])")
_KEY = re.compile(r"[(\[](\w)[)\]]")
_CELL = pattern(r"(?<!\S)[\[(]?(\d{1,3})(?:[{number_ends}\]]| -) ++(?=\S)")
_TAIL_CHARACTERS = 400


class Offer(NamedTuple):
    labels: tuple[str, ...]
    keys: tuple[str, ...]
    ends_line: bool = True
    first_row: int = 0  # of a numbered list


def inline_offer(line: str, vocabulary: Vocabulary) -> Offer | None:
    """Return the last choices that the line offers. Where more text follows, they must be unmistakably choices."""
    line = line[-_TAIL_CHARACTERS:]
    for form in (_LETTERED, _BRACKETED, _BARE_YES_NO(vocabulary)):
        for found in reversed(list(form.finditer(line))):
            parts = _LETTERED_GAP.split(found[1]) if form is _LETTERED else re.split(r"[/,|]", found[1])
            labels = tuple(part[1:-1] if re.fullmatch(r"\[\w+\]", part) else part for part in map(str.strip, parts))
            keys = tuple(key[1].lower() if (key := _KEY.search(label)) else label for label in labels)
            is_count = len(labels) == 2 and all(map(str.isdigit, labels)) and labels != ("1", "2")
            ends_line = bool(_END(vocabulary).match(line, found.end() + (line[found.end() :][:1] in "])")))
            are_plurals = form is _LETTERED and len(set(keys)) < len(keys)  # as in "file(s), folder(s)"
            if not (is_count or are_plurals) and (ends_line or _are_answers(keys, vocabulary)):
                return Offer(labels, keys, ends_line)
    return None


def _are_answers(keys: tuple[str, ...], vocabulary: Vocabulary) -> bool:
    lower = {key.casefold() for key in keys}
    has_yes_and_no = not (lower.isdisjoint(vocabulary["yes_words"]) or lower.isdisjoint(vocabulary["no_words"]))
    return has_yes_and_no or (len(keys) > 2 and all(len(key) == 1 and not key.isdigit() for key in keys))


def numbered_below(layout: Layout, y: int) -> Offer | None:
    """Return the options that are numbered from just under row `y` to the end of the text, or to its last hint."""
    rows = [other for other in layout.filled_below(y) if not is_hint(layout.rows[other].content, layout.vocabulary)]
    offer = numbered_offer(layout, rows[-1] + 1) if rows else None
    return offer if offer and offer.first_row == y + 1 else None


def numbered_offer(layout: Layout, stop: int) -> Offer | None:
    """Return the options that the rows just above row `stop` number, in one column or in several."""
    cells: dict[int, str] = {}
    rows, first = [y for y in layout.filled_rows if y < stop], stop
    for y in reversed(rows):
        _, *parts = split = _CELL(layout.vocabulary).split(layout.rows[y].content)
        if split[0] or not parts or first - y > 2 or not all(text.endswith("  ") for text in parts[1:-1:2]):
            break
        found = {int(number): text.strip() for number, text in zip(parts[::2], parts[1::2], strict=True)}
        if not found.keys().isdisjoint(cells):
            break
        cells, first = cells | found, y
    numbers = sorted(cells)
    if len(numbers) < 2 or numbers[0] > 1 or numbers[-1] - numbers[0] != len(numbers) - 1:
        return None
    return Offer(tuple(cells[number] for number in numbers), tuple(map(str, numbers)), first_row=first)
