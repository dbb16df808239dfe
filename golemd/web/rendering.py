"""Screens and diffs as runs of text with a look. The page makes text nodes of them, so nothing can become markup."""

from typing import Any

from pygments.lexers.diff import DiffLexer
from pygments.token import STANDARD_TYPES
from rich.console import Console
from rich.style import Style
from rich.terminal_theme import MONOKAI
from rich.text import Text

Run = tuple[str, dict[str, Any] | str]
_CONSOLE = Console(color_system="truecolor")


def screen_runs(styled: str) -> list[Run]:
    """Split a styled screen into runs of text, each with its CSS properties."""
    return [(segment.text, _css(segment.style or Style())) for segment in Text.from_ansi(styled).render(_CONSOLE)]


def diff_runs(diff: str) -> list[Run]:
    """Split a diff into runs of text, each with one of Pygments' class names."""
    return [(text, STANDARD_TYPES.get(kind, "")) for kind, text in DiffLexer().get_tokens(diff)]


def _css(style: Style) -> dict[str, Any]:
    colour = style.color.get_truecolor(MONOKAI).hex if style.color and not style.color.is_default else None
    fill = style.bgcolor.get_truecolor(MONOKAI).hex if style.bgcolor and not style.bgcolor.is_default else None
    if style.reverse:
        colour, fill = fill or "var(--screen)", colour or "var(--screen-text)"
    properties = {
        "color": colour,
        "backgroundColor": fill,
        "fontWeight": style.bold and "bold",
        "fontStyle": style.italic and "italic",
        "opacity": style.dim and 0.7,
        "textDecoration": style.underline and "underline",
    }
    return {name: value for name, value in properties.items() if value}
