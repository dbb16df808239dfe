"""A still picture of the screen, for detectors. It holds nothing of the emulator."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, compress, repeat
from typing import NamedTuple

from golemd.protocol.model import Size

_SGR = re.compile(r"\x1b\[([\d;:]*)m")
_OTHER_BLANK = re.compile("[\xa0\u2000-\u200a\u202f\u205f]")
_SGR_RUN = re.compile(r"(\x1b\[[\d;:]*+m(?>(?:\x1b\[[\d;:]*+m)*))")
_MAYBE_ODD = re.compile("[^\0-\xac\xae-\u02ff\u2190-\u22ff\u2500-\u25fc]")  # those left out take one column
_MAX_SEQUENCES = 240


class Style(NamedTuple):
    foreground: str = ""  # as in SGR, after the 38 or 48: "5;1" or "2;255;0;0"
    background: str = ""
    bold: bool = False
    faint: bool = False
    inverse: bool = False
    underline: bool = False
    struck: bool = False

    @property
    def fill(self) -> str:
        """What is behind the text. Empty for the terminal's own background."""
        return f"inverse {self.foreground}" if self.inverse else self.background


PLAIN = Style()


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

    def styles(self, y: int) -> "RowStyles":
        return row_styles(self.styled_rows[y])


@lru_cache(maxsize=4096)
def plain_row(styled: str) -> str:
    return with_plain_blanks(_SGR_RUN.sub("", styled)).rstrip()


def styled_part(styled: str, start: int, stop: int) -> str:
    """Return those characters of a row with their SGR sequences. Each run of text starts with its whole style."""
    parts, at, kept = _SGR_RUN.split(styled), 0, []
    for codes, run in zip(["", *parts[1::2]], parts[::2], strict=True):
        if piece := run[max(start - at, 0) : max(stop - at, 0)]:
            kept.append(codes + piece)
        at += len(run)
    return "".join(kept)


def with_plain_blanks(text: str) -> str:
    """Return `text` with a space for each character that shows as one, such as a no-break space or a hair space."""
    return _OTHER_BLANK.sub(" ", text)


def width(text: str) -> int:
    """How many columns `text` takes."""
    if text.isascii():
        return len(text)
    odd = [character for character in set(_MAYBE_ODD.findall(text)) if _character_width(character) != 1]
    return len(text) + sum((_character_width(character) - 1) * text.count(character) for character in odd)


@lru_cache(maxsize=4096)
def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def is_picture(styled: str) -> bool:
    """Whether the row changes its style so often that the styles are an image's, and say nothing of its text."""
    return len(styled) > _MAX_SEQUENCES * 4 and styled.count("\x1b") > _MAX_SEQUENCES


class RowStyles:
    """A style for each character of a row, and for the coloured blanks after it.

    The emulator starts each run of text with a reset, so only the styles that are asked for need to be read.
    """

    def __init__(self, styled: str) -> None:
        parts = [""] if is_picture(styled) else _SGR_RUN.split(styled)
        self._codes = tuple(chain.from_iterable(map(repeat, ["", *parts[1::2]], map(len, parts[::2]))))

    def __len__(self) -> int:
        return len(self._codes)

    def at(self, x: int) -> Style:
        try:
            return _style_of(self._codes[x])
        except IndexError:
            return PLAIN

    def inverse_cells(self) -> list[int]:
        return [x for x, code in enumerate(self._codes) if "[7m" in code]

    def backgrounds(self, most: int) -> list[str] | None:
        """Return each cell's background, unless the row has more than `most` styles, as a picture does."""
        return [_style_of(code).background for code in self._codes] if len(set(self._codes)) <= most else None

    def most_common(self, text: str, start: int, stop: int | None) -> Style:
        """Return the style of most of the visible characters in that part of `text`, which is the row's."""
        codes, part = self._codes[start:stop], text[start:stop]
        if len({*codes}) == 1:  # as in most rows, which spares the counting
            return _style_of(codes[0]) if part[: len(codes)].strip(" ") else PLAIN
        counts = Counter(compress(codes, map(" ".__ne__, part)))
        return _style_of(max(counts, key=counts.__getitem__)) if counts else PLAIN


row_styles = lru_cache(maxsize=2048)(RowStyles)


@lru_cache(maxsize=1024)
def _style_of(sequences: str) -> Style:
    """Read the SGR sequences before a run of text. The emulator writes one attribute to a sequence."""
    codes = dict(
        each.replace(":", ";").partition(";")[::2] for each in _SGR.findall(sequences.rpartition("\x1b[0m")[2])
    )
    return Style(codes.get("38", ""), codes.get("48", ""), *(code in codes for code in ("1", "2", "7", "4", "9")))
