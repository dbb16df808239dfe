"""Comparing two windows on a list that scrolls."""

from itertools import pairwise

_LEAST_CUT_CHARACTERS = 30  # a shorter label has not wrapped


def with_last_completed(window: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    """Return the labels of `window` with the last one as `other` shows it, if the window has cut off its later rows."""
    pairs = pairwise(other) if len(window) > 1 else ()
    whole = next((label for above, label in pairs if above == window[-2] and label.startswith(window[-1] + " ")), None)
    return (*window[:-1], whole) if whole and len(window[-1]) >= _LEAST_CUT_CHARACTERS else window


def follows(upper: tuple[str, ...], lower: tuple[str, ...]) -> bool:
    """Whether the two could be windows on one list. A mark that it scrolls may take the place of a row."""
    pairs = (zip(upper[start:], lower, strict=False) for start in range(len(upper)))
    return any(all(first == second for first, second in shared) for shared in pairs)
