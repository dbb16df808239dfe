"""Leaving out the options that a library's redraw has left in its side bar, after other output has moved the cursor."""

import re
from itertools import takewhile

from golemd.vocabulary import Vocabulary, pattern

_OPTION = pattern(r"[{dividers}]  (?:(?P<lit>[{chosen_radios}])|[{unchosen_marks}{ticked_marks}]) (?P<label>.++)")


def without_stale_options(rows: tuple[str, ...], vocabulary: Vocabulary) -> tuple[str, ...]:
    """Blank the first options of the last list, as often as they stand there again."""
    ends = vocabulary["bottom_left_corners"]
    stop = next((y for y in reversed(range(len(rows))) if rows[y].startswith(ends)), 0)
    options = [*filter(None, takewhile(bool, map(_OPTION(vocabulary).match, reversed(rows[:stop]))))][::-1]
    top, count = stop - len(options), 0
    while size := _repeated_start(options[count:]):
        count += size
    return (*rows[:top], *(row[0] for row in rows[top : top + count]), *rows[top + count :]) if count else rows


def _repeated_start(options: list[re.Match[str]]) -> int:
    """Return how many options come twice in a row at the start, or 0. One is too few, since options may have twins."""
    again = next((n for n in range(1, len(options)) if _is_same(options[0], options[n])), 0)
    return again if 1 < again <= len(options) - again and all(map(_is_same, options[:again], options[again:])) else 0


def _is_same(one: re.Match[str], other: re.Match[str]) -> bool:
    """Whether they differ at most in a remark, which only the highlighted option shows."""
    pairs = ((one, other), (other, one))
    return one["label"] == other["label"] or any(
        a["lit"] and a["label"].startswith(b["label"] + " (") for a, b in pairs
    )
