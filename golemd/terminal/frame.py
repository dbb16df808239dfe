"""A still picture of the screen, for detectors. It holds nothing of the emulator."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from golemd.protocol.model import Size

_SGR = re.compile(r"\x1b\[([\d;:]*)m")


class Style(NamedTuple):
    foreground: str = ""  # as in SGR, after the 38 or 48: "5;1" or "2;255;0;0"
    background: str = ""
    bold: bool = False
    faint: bool = False
    inverse: bool = False
    underline: bool = False

    @property
    def fill(self) -> str:
        """What is behind the text. Empty for the terminal's own background."""
        return f"inverse {self.foreground}" if self.inverse else self.background


PLAIN = Style()
_FLAGS = {"1": "bold", "2": "faint", "7": "inverse", "4": "underline"}


@dataclass(frozen=True)
class Frame:
    size: Size
    rows: tuple[str, ...]  # without trailing blanks
    styled_rows: tuple[str, ...]  # with SGR sequences
    wrapped: frozenset[int]  # rows whose line goes on in the next one
    cursor_row: int
    before_cursor: str  # the cursor's row up to the cursor
    cursor_visible: bool
    scrolled: int  # rows of history above the screen
    title: str
    alternate_screen: bool
    bracketed_paste: bool
    application_keys: bool
    is_pane: bool = False  # a multiplexer draws it, and keeps its history
    blinked_caret: tuple[int, int] | None = None  # the row and index of a drawn caret that has just blinked off

    def styles(self, y: int) -> tuple[Style, ...]:
        """Return a style for each character of row `y`, and for the coloured blanks after it."""
        return row_styles(self.styled_rows[y])


@lru_cache(maxsize=4096)
def plain_row(styled: str) -> str:
    return _SGR.sub("", styled).replace("\xa0", " ").rstrip()


def width(text: str) -> int:
    """How many columns `text` takes."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


@lru_cache(maxsize=4096)
def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


@lru_cache(maxsize=2048)
def row_styles(styled: str) -> tuple[Style, ...]:
    first, *rest = _SGR.split(styled)
    style, styles = PLAIN, [PLAIN] * len(first)
    for parameters, text in zip(rest[::2], rest[1::2], strict=True):
        style = _apply(style, parameters)
        styles += [style] * len(text)
    return tuple(styles)


@lru_cache(maxsize=1024)
def _apply(style: Style, parameters: str) -> Style:
    """Return `style` changed by one SGR sequence. The emulator writes one attribute to a sequence."""
    code, _, colour = parameters.replace(":", ";").partition(";")
    if code == "38":
        return style._replace(foreground=colour)
    if code == "48":
        return style._replace(background=colour)
    if code in _FLAGS:
        return style._replace(**{_FLAGS[code]: True})  # type: ignore[arg-type]
    return PLAIN if code == "0" else style
