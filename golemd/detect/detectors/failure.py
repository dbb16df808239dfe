"""Telling from the screen that a turn ended in an error, such as an expired login or a rate limit."""

import re

from golemd.detect.parse.layout import Layout
from golemd.detect.parse.scene import Scene
from golemd.detect.profiles.profile import Profile, matches
from golemd.protocol.text import one_line
from golemd.terminal.frame import Style
from golemd.vocabulary import pattern

_LEAD = re.compile(r"[^\w\[{]*")
_LABELLED = pattern(r"\[?(?:{error_sources} )?(?:[\w.]*{error_suffixes}|{error_labels})\b(?::| \(|\] )")
_TROUBLE = pattern(r"\b(?:[45]\d\d|{trouble_words}|{limit_kinds}.{limit_words}\w*)\b", re.IGNORECASE)
_ECHO = pattern("[{agent_prompts}$] ")
_DIFF_LINE = re.compile(r"\d*\s*[-+]\s")
_ROWS = 10
_MAX_CHARACTERS = 300


def find_failure(scene: Scene, profile: Profile | None, rows_before_turn: tuple[str, ...]) -> str | None:
    """Return the error that the turn printed last, if any. Colour tells it from a model's words about errors."""
    layout, field = scene.layout, scene.field
    rows = [y for y in layout.filled_rows if not field or y < field.first_row][-_ROWS:]
    found = None
    for y in reversed(rows):
        if _ECHO(layout.vocabulary).match(layout.rows[y].content):
            break
        if _states_error(layout, y, profile, is_last=y == rows[-1]):
            found = y
        elif (found is not None and layout.joiner(y) is None) or _is_reply(layout, y):
            break
    if found is None:
        return None
    raw = layout.rows[found].raw
    echoed = any(_ECHO(layout.vocabulary).match(layout.rows[y].content) for y in rows if y < found)
    if not echoed and scene.frame.rows.count(raw) <= rows_before_turn.count(raw):
        return None  # an earlier turn's
    message = _LEAD.sub("", layout.rows[found].content, count=1)
    while (joiner := layout.joiner(found)) is not None and found + 1 in rows:
        found += 1
        message += joiner + layout.rows[found].content
    return one_line(message, _MAX_CHARACTERS)


def _states_error(layout: Layout, y: int, profile: Profile | None, *, is_last: bool) -> bool:
    row = layout.rows[y]
    if profile and matches(profile.error, row.content):
        return True
    if _DIFF_LINE.match(row.content):
        return False
    text = _LEAD.sub("", row.content, count=1)
    if _is_alarming(layout.main_style(y, 0)) or (row.bars and _is_alarming(layout.style_at(y, row.bars[0]))):
        return bool(_LABELLED(layout.vocabulary).match(text) or _TROUBLE(layout.vocabulary).search(text))
    return is_last and bool(_LABELLED(layout.vocabulary).match(text)) and (not y or layout.joiner(y - 1) is None)


def _is_reply(layout: Layout, y: int) -> bool:
    """Whether the row is ordinary reply text. If that follows an error, the turn did not end in the error."""
    text, ends = layout.rows[y].content, layout.vocabulary["sentence_ends"]
    return _is_plain(layout.main_style(y, 0)) and (text.endswith(ends) or len(text.split()) > 5)


def _rgb(style: Style) -> tuple[int, ...] | None:
    kind, *values = style.foreground.split(";")
    numbers = tuple(int(value) for value in values if value.isdigit())
    if kind == "2" and len(numbers) == 3:
        return numbers
    if kind != "5" or not numbers:
        return None
    index = numbers[0]
    if index < 16:
        return (128, 128, 128) if index == 8 else tuple(230 * (index >> bit & 1) for bit in range(3))
    if index >= 232:
        return (8 + 10 * (index - 232),) * 3
    return tuple(level and 55 + 40 * level for level in ((index - 16) // 36, (index - 16) // 6 % 6, (index - 16) % 6))


def _is_alarming(style: Style) -> bool:
    """Whether the text is red, orange or yellow."""
    red, green, blue = _rgb(style) or (0, 0, 0)
    return red >= 150 and red >= green and red - min(green, blue) >= 70


def _is_plain(style: Style) -> bool:
    rgb = _rgb(style)
    return not style.faint and (rgb is None or min(rgb) > 200 or max(rgb) < 50)
