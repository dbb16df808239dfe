"""Reading the options that a line question offers: on its own line, as in [y/N], or listed above it with a key each."""

import re
from typing import NamedTuple

from golemd.detect.parse.hints import is_hint
from golemd.detect.parse.layout import Layout
from golemd.vocabulary import Vocabulary, pattern

_WORD = r"(?:\w{0,8}+[(\[]\w[)\]][\w']{0,16}+|[\w?'.-]{1,16}+|\[\w{1,16}+\])"
_BRACKETED = re.compile(rf"[\[(] ?({_WORD}(?: ?[/,|] ?{_WORD}){{1,24}}+) ?[\])]")
_CHARACTERS = re.compile(r"\[((?:[^\s,\[\]],){2,24}+[^\s,\[\]])\]")  # as git has them, with / among them
_LETTER = r"[\w']{0,16}+[(\[]\w[)\]](?:[\w']{1,16}+| (?=[\w']{1,16}+(?![(\[]\w[)\]]))){0,12}+"
_LETTERED = re.compile(rf"(?<![\w'])({_LETTER}(?:(?: ?[/|] ?|,? |, or ){_LETTER}){{1,12}}+)")
_BARE_YES_NO = pattern(r"(?<![\w/.])({yes_words}/{no_words})(?![\w/.])", re.IGNORECASE)
_BARE_KEYS = re.compile(r"(?<![\w/.~:-])([a-zA-Z](?:/[a-zA-Z?]){2,24}+)(?= ?[?:>] ?$)")
_PACKED = re.compile(r"[\[(]([yY][nN][a-zA-Z?]{0,12}+)[\])]")  # a letter for each, as in (ynH)
_END = pattern(r"(?: ?[\[(][^\[\]()]{0,80}+[\])])?\s*+[{question_marks}{colons}{hint_marks}{agent_prompts}]*+\s*+$")
_NAMES_PATH = pattern(
    r"\b{path_words}(?: \([^()]{0,80}+\))?[{colons}]? \[[\w.-]{2,16}+/[\w.-]{2,16}+\]$", re.IGNORECASE
)
_LETTERED_GAP = re.compile(r" ?[/|] ?|, (?:or )?| (?=[\w']{0,16}+[(\[]\w[)\]])")
_KEY = re.compile(r"[(\[](\w)[)\]]")
_CELL = pattern(r"(?<!\S)[\[(]?(\d{1,3})(?:[{number_ends}\]]| [-=]) ++(?=\S)")
_LETTERED_CELL = re.compile(r"(?:^|(?<=  ))[\[(]?([a-zA-Z?])(?:[)\]]| =) ++(?=\S)")
_TAIL_CHARACTERS = 400


class Offer(NamedTuple):
    labels: tuple[str, ...]
    keys: tuple[str, ...]
    ends_line: bool = True
    first_row: int = 0  # of a list


def inline_offer(line: str, vocabulary: Vocabulary) -> Offer | None:
    """Return the last choices that the line offers. Where more text follows, they must be unmistakably choices."""
    line = line[-_TAIL_CHARACTERS:]
    enclosed = ((_LETTERED, _LETTERED_GAP), (_CHARACTERS, ","), (_BRACKETED, "[/,|]"), (_PACKED, "(?<=.)(?=.)"))
    for form, separator in (*enclosed, (_BARE_KEYS, "/"), (_BARE_YES_NO(vocabulary), "/")):
        for found in reversed(list(form.finditer(line))):
            parts = map(str.strip, re.split(separator, found[1]))
            labels = tuple(part[1:-1] if re.fullmatch(r"\[\w+\]", part) else part for part in parts)
            keys, rest = _keys(labels), line[found.end() :].removeprefix("]").removeprefix(")")
            ends_line = bool(_END(vocabulary).match(rest))
            is_path = form is _BRACKETED and len(keys) == 2 and _NAMES_PATH(vocabulary).search(line[: found.end()])
            is_remark = is_path or _is_remark(found[0], keys, rest, vocabulary)
            if are_answers(keys, vocabulary) or (ends_line and not is_remark):
                return Offer(labels, keys, ends_line)
    return None


def are_answers(keys: tuple[str, ...], vocabulary: Vocabulary) -> bool:
    """Whether these can only be choices: yes and no, or several single keys."""
    lower = {key.casefold() for key in keys}
    has_yes_and_no = not (lower.isdisjoint(vocabulary["yes_words"]) or lower.isdisjoint(vocabulary["no_words"]))
    return has_yes_and_no or (len(set(keys)) > 2 and all(len(key) == 1 and not key.isdigit() for key in keys))


def is_approval(offer: Offer, vocabulary: Vocabulary) -> bool:
    """Whether one label agrees and another does nothing but refuse, which no list in a reply has."""
    labels = [re.findall(r"\w+", label.casefold()) or [""] for label in offer.labels]
    agrees = any(first in vocabulary["yes_words"] + vocabulary["assents"] for first, *_ in labels)
    objects = {*vocabulary["refusal_objects"]}
    return agrees and any(first in vocabulary["open_refusals"] and {*rest} <= objects for first, *rest in labels)


def _keys(labels: tuple[str, ...]) -> tuple[str, ...]:
    """Return what to type for each label. Marked letters that are all capitals are so only for the eye."""
    marked = [_KEY.search(label) for label in labels]
    are_capitals = all(key[1].isupper() for key in marked if key)
    letters = (key and (key[1].lower() if are_capitals else key[1]) for key in marked)
    return tuple(letter or label for letter, label in zip(letters, labels, strict=True))


def _is_remark(group: str, keys: tuple[str, ...], rest: str, vocabulary: Vocabulary) -> bool:
    """Whether a group at the end of a line is something else: a count, a date's format, plurals, or a list of names."""
    is_count = len(keys) == 2 and all(map(str.isdigit, keys)) and keys != ("1", "2")
    is_format = all(len(key) > 1 and len(set(key)) == 1 for key in keys)
    is_listing = "," in group and rest.lstrip().startswith(vocabulary["question_marks"])
    has_names = any(mark in group for mark in ".-") and not (group[0] == "[" and "," not in group)
    return is_count or is_format or len(set(keys)) < len(keys) or is_listing or has_names


def listed_below(layout: Layout, y: int) -> Offer | None:
    """Return the options that are listed from just under row `y` to the end of the text, or to its last hint."""
    rows = [other for other in layout.filled_below(y) if not is_hint(layout.rows[other].content, layout.vocabulary)]
    offer = listed_offer(layout, rows[-1] + 1) if rows else None
    return offer if offer and offer.first_row == y + 1 else None


def listed_offer(layout: Layout, stop: int) -> Offer | None:
    """Return the options that the rows just above row `stop` list by number or letter, in any columns."""
    cells: dict[str, str] = {}
    rows, first = [y for y in layout.filled_rows if y < stop], stop
    must_be_whole = False  # a gap would show that columns were misread, or that these are the numbers of lines
    for y in reversed(rows):
        found = _cells(layout.rows[y].content, layout.vocabulary)
        if not found or first - y > 2 or not found.keys().isdisjoint(cells):
            break
        cells, first = found | cells, y
        must_be_whole |= len(found) > 1 or layout.rows[y].content.split()[0].endswith(layout.vocabulary["colons"])
    numbers = sorted(int(key) for key in cells if key.isdigit())
    has_gaps = numbers and numbers[-1] - numbers[0] != len(numbers) - 1
    if len(cells) < 2 or (numbers and numbers[0] > 1) or (has_gaps and must_be_whole):
        return None
    keys = tuple(sorted(cells, key=int) if len(numbers) == len(cells) else cells)
    return Offer(tuple(cells[key] for key in keys), keys, first_row=first)


def _cells(row: str, vocabulary: Vocabulary) -> dict[str, str]:
    """Return the labels in a row of a list, by their keys."""
    if _LETTERED_CELL.match(row):
        _, *parts = _LETTERED_CELL.split(row)
        return {letter: text.strip() for letter, text in zip(parts[::2], parts[1::2], strict=True)}
    before, *parts = _CELL(vocabulary).split(row)
    if before or not all(text.endswith("  ") for text in parts[1:-1:2]):
        return {}
    return {str(int(number)): text.strip() for number, text in zip(parts[::2], parts[1::2], strict=True)}
