"""Colours that can be read on a light and on a dark terminal, whose own background and text colour stay."""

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
    | dict.fromkeys(("block-cursor-text-style", "input-cursor-text-style"), "reverse")
    | dict.fromkeys(("footer-key-foreground", "block-hover-background"), _DEFAULT)
    | {"footer-words": "#0087d7", "asking": "#d75f5f"},
)
