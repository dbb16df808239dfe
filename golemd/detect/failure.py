"""Telling from the screen that a turn ended in an error, such as an expired login or a rate limit."""

import re

from golemd.detect.profile import Profile, matches
from golemd.detect.scene import Scene
from golemd.protocol.text import one_line
from golemd.terminal.frame import Style

_LEAD = re.compile(r"[^\w\[]*")
_LABELLED = re.compile(r"\[?(?:API )?(?:[\w.]*Error|ERROR|error|[Ff]atal)\b(?::| \(|\] )")
_TROUBLE = re.compile(
    r"\b(?:[45]\d\d|errors?|failed|unauthori[sz]ed|expired|invalid|(?:rate|usage|session|weekly).limit\w*|quota|credits?"
    r"|overloaded|log ?in|too many requests)\b",
    re.IGNORECASE,
)
_ECHO = re.compile(r"[❯›>$] ")
_ROWS = 10
_MAX_CHARACTERS = 300


def find_failure(scene: Scene, profile: Profile | None) -> str | None:
    """Looks at the last thing printed. A model may well write about errors, but not in the colour of one."""
    layout, field = scene.layout, scene.field
    rows = [y for y in layout.filled_rows if not field or y < field.first_row][-_ROWS:]
    found = None
    for y in reversed(rows):
        content = layout.rows[y].content
        text = _LEAD.sub("", content, count=1)
        style = layout.main_style(y, 0)
        if _ECHO.match(content):
            break
        by_profile = profile is not None and matches(profile.error, content)
        if (
            by_profile
            or (_is_alarming(style) and (_LABELLED.match(text) or _TROUBLE.search(text)))
            or (found is None and y == rows[-1] and _LABELLED.match(text) and layout.joiner(y - 1) is None)
        ):
            found = y
        elif found is not None and not (_is_alarming(style) and y + 1 == found):
            break
        elif found is not None:
            found = y
        elif _is_plain(style) and len(text.split()) > 3 and (profile is None or layout.joiner(y - 1) is None):
            break  # the reply went on after whatever is above
    if found is None:
        return None
    message = _LEAD.sub("", layout.rows[found].content, count=1)
    while (joiner := layout.joiner(found)) is not None and found + 1 in rows:
        found += 1
        message += joiner + layout.rows[found].content
    return one_line(message, _MAX_CHARACTERS)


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
    """Red, orange or yellow."""
    red, green, blue = _rgb(style) or (0, 0, 0)
    return red >= 150 and red >= green and red - min(green, blue) >= 70


def _is_plain(style: Style) -> bool:
    rgb = _rgb(style)
    return not style.faint and (rgb is None or min(rgb) > 200 or max(rgb) < 50)
