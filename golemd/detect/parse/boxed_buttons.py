"""Redrawing buttons that each have a box of their own as "< Ok >", so that they read like any others."""

import re

from golemd.vocabulary import Vocabulary, pattern

_TOP = pattern("[{top_left_corners}](?<= .)[{strokes}]{3,26}+[{top_right_corners}](?= )")
_BOTTOM = pattern(r"(?<= )[{bottom_left_corners}][{strokes}]{3,26}+[{other_corners}](?= )")
_BUTTON = pattern(r"(?<= )[{dividers}]( \w[^{dividers}<>]{0,24}(?<=\S) )[{dividers}](?= )")
_SIDES = pattern(r" *+[{dividers}] ++[{dividers}]")
_END = pattern(r" *+[{bottom_left_corners}][{strokes}]")
_MAX_ROWS_TO_END = 4


def with_bracketed_buttons(rows: tuple[str, ...], vocabulary: Vocabulary) -> tuple[str, ...]:
    """Redraw the lowest such buttons, if they end a dialog. Each character keeps its index."""
    top = next((y for y in reversed(range(len(rows) - 3)) if _TOP(vocabulary).search(rows[y])), None)
    if top is None:
        return rows
    above, tops = _TOP(vocabulary).subn(_blank, rows[top])
    below, bottoms = _BOTTOM(vocabulary).subn(_blank, rows[top + 2])
    side = len(above) - len(above.lstrip()) + 1  # the dialog's own is no part of a button
    labels, count = _BUTTON(vocabulary).subn(r"<\1>", rows[top + 1][side:])
    following = (above, below, *rows[top + 3 : top + 3 + _MAX_ROWS_TO_END])
    end = next((n for n, row in enumerate(following) if not _SIDES(vocabulary).fullmatch(row)), 0)
    if not (tops == bottoms == count and end >= 2 and _END(vocabulary).match(following[end])):
        return rows
    return (*rows[:top], above, rows[top + 1][:side] + labels, below, *rows[top + 3 :])


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])
