"""The signs that a line takes a number of the program's own, so that "2" must not be read as its second option."""

import re

from golemd.vocabulary import Vocabulary, pattern

_RANGE = r"[01] ?(?:[-–]|\.\.|to) ?\d{1,4}+(?![\w:-]|\.\d)"
_NUMBER = r"{number_words}\b(?! of)"
_AMONG_CHOICES = pattern(
    rf"\b{{or_words}} (?:{{articles}} {_NUMBER}|{_NUMBER}[\])])|(?:[,/] ?|\b{{or_words}} ){_RANGE}[\]),/]",
    re.IGNORECASE,
)
_BESIDE_CHOICES = pattern(
    rf"[\[(] ?{_RANGE}(?: ?[,/]|[\])]?,? {{or_words}} )|\b{{or_words}} \(?(?:{_RANGE}(?! [a-z])|1 2\b)"
    rf"|\b(?:{{typing_words}}|{{choosing_words}}) [\[(]?(?:{_RANGE}|(?:{{articles}} (?:[a-z]{{2,16}}+ )?)?{_NUMBER})",
    re.IGNORECASE,
)
_MENTIONED = re.compile(rf"[\[(,] ?{_RANGE}")
_CALL = pattern(
    r"^(?:{typing_words}|{asking_verbs}) (?:(?:\w{1,16}+ ){0,3}{number_words}\b|(?:\w{1,16}+ ){1,3}#)"
    r"|\({example_words}\W{1,3}+1[ ,-]{1,2}+\d",
    re.IGNORECASE,
)
_ROW_NUMBER = re.compile(r" {0,8}+[\[(]? ?(\d{1,3}+)([\]).:])? ")
_NAMES_NUMBER = pattern(rf"\b{_NUMBER}", re.IGNORECASE)


def also_takes_numbers(line: str, vocabulary: Vocabulary, *, is_decision: bool) -> bool:
    """Whether a line with lettered choices calls for a number too. A range may be what a yes or no is about."""
    if is_decision:
        last_group = max(map(line.rfind, "[("))
        return bool(_AMONG_CHOICES(vocabulary).search(line, last_group))
    return any(each(vocabulary).search(line) for each in (_AMONG_CHOICES, _BESIDE_CHOICES))


def mentions_range(line: str) -> bool:
    return bool(_MENTIONED.search(line))


def names_number(line: str, vocabulary: Vocabulary) -> bool:
    return bool(_NAMES_NUMBER(vocabulary).search(line))


def calls_for_number(line: str, vocabulary: Vocabulary) -> bool:
    """Whether the line is an order such as "Enter a number", or gives numbers as its example."""
    return bool(_CALL(vocabulary).search(line))


def row_numbers(rows: list[str]) -> set[int]:
    """Return the numbers that count rows. A bare one with no neighbour is rather an amount, as in "14 files"."""
    found = {int(match[1]): match[2] for match in map(_ROW_NUMBER.match, rows) if match}
    return {number for number, mark in found.items() if mark or number - 1 in found or number + 1 in found}
