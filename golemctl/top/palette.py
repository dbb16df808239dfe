"""Colours that can be read on a light and on a dark terminal, whose own background and text colour stay."""

from functools import lru_cache

from rich.color import Color, ColorType
from rich.style import Style
from textual.theme import BUILTIN_THEMES, Theme

# A terminal's own green and cyan are often too pale on white, and its red and blue too dark on black.
RED, GREEN, BLUE, GREY = "color(167)", "color(29)", "color(32)", "color(244)"

_DEFAULT, _GREY = "ansi_default", "#808080"
THEME = Theme(
    name="terminal",
    ansi=True,
    primary=_DEFAULT,
    secondary=_DEFAULT,
    accent=_DEFAULT,
    foreground=_DEFAULT,
    background=_DEFAULT,
    surface=_DEFAULT,
    panel=_DEFAULT,
    boost=_DEFAULT,
    variables=dict.fromkeys(BUILTIN_THEMES["ansi-dark"].variables, _DEFAULT)
    | dict.fromkeys(("border", "border-blurred", "scrollbar", "scrollbar-hover", "scrollbar-active"), _GREY)
    | dict.fromkeys(("scrollbar-background", "scrollbar-background-hover", "scrollbar-background-active"), _DEFAULT)
    | dict.fromkeys(("footer-key-foreground", "block-hover-background"), _DEFAULT)
    | {"input-cursor-text-style": "reverse", "footer-words": "#0087d7", "asking": "#d75f5f"},
)


_DARKEST, _LIGHTEST = 90, 150  # of 255: between these, text shows on black and on white


@lru_cache(1024)
def legible(style: Style) -> Style:
    """Return a program's style so that its text shows, though it may have been chosen for the other background."""
    text, fill = (None if not each or each.is_default else each for each in (style.color, style.bgcolor))
    if fill:
        return style if text else style + Style(color="color(16)" if _brightness(fill) > 128 else "color(231)")
    if not text or _DARKEST <= (brightness := _brightness(text)) <= _LIGHTEST:
        return style
    parts = text.get_truecolor()
    if max(parts) - min(parts) < 32:
        return style + Style(color="default")
    if text.type == ColorType.STANDARD:  # the user's own palette
        return style
    if brightness > _LIGHTEST:
        return style + Style(color=Color.from_rgb(*(part * _LIGHTEST / brightness for part in parts)))
    return style + Style(color=Color.from_rgb(*(min(part + _DARKEST - brightness, 255) for part in parts)))


def _brightness(colour: Color) -> float:
    red, green, blue = colour.get_truecolor()
    return 0.299 * red + 0.587 * green + 0.114 * blue
