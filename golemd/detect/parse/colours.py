"""What a colour of text means."""

import re

from golemd.terminal.frame import Style

_GREY = re.compile(r"5;(?:8|59|102|23\d|24\d)|2;(\d\d?|1\d\d);\1;\1")


def rgb_of(colour: str) -> tuple[int, ...] | None:
    """Return the red, green and blue of a style's colour, or None for the terminal's own."""
    kind, *values = colour.split(";")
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


def is_alarming(style: Style) -> bool:
    """Whether the text is red, orange or yellow."""
    red, green, blue = rgb_of(style.foreground) or (0, 0, 0)
    return red >= 150 and red >= green and red - min(green, blue) >= 70


def is_plain(style: Style) -> bool:
    rgb = rgb_of(style.foreground)
    return not style.faint and (rgb is None or min(rgb) > 200 or max(rgb) < 50)


def is_dim(style: Style) -> bool:
    return style.faint or bool(_GREY.fullmatch(style.foreground))
