"""Painting the screen's rows cell by cell.

Ghostty's own formatter is faster, but it loses links and coloured blanks, gives skipped cells their
neighbour's style and cannot crop. It serves for history; what the user is looking at is painted here.
"""

from itertools import groupby
from typing import Any

from pyghostty import ffi, lib
from pyghostty._ffi import check

from golemd.terminal.c_values import new, new_sized
from golemd.terminal.emulator import Emulator

# The layout of a packed cell, as ghostty_type_json() gives it for the pinned version.
_TAG_MASK, _CONTENT_SHIFT, _CONTENT_MASK = 3, 2, 0xFFFFFF
_STYLE_MASK, _WIDTH_SHIFT, _LINK_BIT = 0xFFFF << 26, 42, 1 << 45
_GRAPHEME, _PALETTE_BLANK, _RGB_BLANK = 1, 2, 3
_WIDE, _WIDE_TAIL = 1, 2

_ATTRIBUTES = {
    "bold": 1,
    "faint": 2,
    "italic": 3,
    "blink": 5,
    "inverse": 7,
    "invisible": 8,
    "strikethrough": 9,
    "overline": 53,
}
_PLAIN = ("", "")
END_LINK = "\x1b]8;;\x1b\\"


class Painter:
    """Holds the screen's cells as they were when it was made. Use it before the emulator changes."""

    def __init__(self, emulator: Emulator) -> None:
        self._emulator = emulator
        self._rows = _read_cells(emulator)

    def is_blank(self, y: int) -> bool:
        return not any(self._rows[y])

    def start_of_character(self, x: int, y: int) -> int:
        return x - 1 if self._rows[y][x] >> _WIDTH_SHIFT & 3 == _WIDE_TAIL and x else x

    def paint(self, y: int, start: int = 0, stop: int | None = None, *, fill: bool = False) -> bytes:
        """Draws columns `start` to `stop` onto blank cells and ends in the default style.

        Blank cells at the end are left out, unless `fill` asks for the row to reach the margin and so to wrap.
        """
        cells = self._rows[y][start:stop]
        if cells and cells[-1] >> _WIDTH_SHIFT & 3 == _WIDE:
            cells.pop()  # its other half is cropped
        while cells and not cells[-1] and not fill:
            cells.pop()
        styles: dict[int, str] = {0: ""}
        appearances = [
            self._appearance(cell, x, y, styles) if cell > _CONTENT_MASK or cell & 2 else _PLAIN
            for x, cell in enumerate(cells, start)
        ]
        parts, x = [], start
        for (style, link), run in groupby(appearances):
            end = x + len(list(run))
            text = "".join([self._text(cells[column - start], column, y) for column in range(x, end)])
            text = f"\x1b[{style}m{text}\x1b[0m" if style else text
            parts.append(f"\x1b]8;;{link}\x1b\\{text}{END_LINK}" if link else text)
            x = end
        return "".join(parts).encode(errors="replace")

    def _appearance(self, cell: int, x: int, y: int, styles: dict[int, str]) -> tuple[str, str]:
        """Return the cell's SGR parameters and link."""
        tag, content = cell & _TAG_MASK, cell >> _CONTENT_SHIFT & _CONTENT_MASK
        if tag == _PALETTE_BLANK:
            return _palette_colour(40, content & 0xFF), ""
        if tag == _RGB_BLANK:
            return f"48;2;{content & 0xFF};{content >> 8 & 0xFF};{content >> 16}", ""
        style = cell & _STYLE_MASK
        if style not in styles:
            styles[style] = _sgr_parameters(self._emulator.cell_at(x, y))
        return styles[style], _link(self._emulator.cell_at(x, y)) if cell & _LINK_BIT else ""

    def _text(self, cell: int, x: int, y: int) -> str:
        tag = cell & _TAG_MASK
        if cell >> _WIDTH_SHIFT & 3 == _WIDE_TAIL:
            return ""
        if tag == _GRAPHEME:
            points, count = new("uint32_t[64]"), new("size_t")
            if not lib.ghostty_grid_ref_graphemes(self._emulator.cell_at(x, y), points, len(points), count):
                return "".join(map(chr, points[0 : count[0]]))
        return " " if tag > _GRAPHEME else chr(cell >> _CONTENT_SHIFT & 0x1FFFFF or 32)


def _read_cells(emulator: Emulator) -> list[list[int]]:
    state, rows = new("GhosttyRenderState"), new("GhosttyRenderStateRowIterator")
    view = new("GhosttyCellsView")
    check(lib.ghostty_render_state_new(ffi.NULL, state), "render_state_new")
    try:
        check(lib.ghostty_render_state_row_iterator_new(ffi.NULL, rows), "row_iterator_new")
        check(lib.ghostty_render_state_update(state[0], emulator.handle), "render_state_update")
        check(lib.ghostty_render_state_get(state[0], lib.GHOSTTY_RENDER_STATE_DATA_ROW_ITERATOR, rows), "rows")
        cells = []
        while lib.ghostty_render_state_row_iterator_next(rows[0]):
            check(lib.ghostty_render_state_row_get(rows[0], lib.GHOSTTY_RENDER_STATE_ROW_DATA_CELLS_RAW, view), "cells")
            cells.append(ffi.unpack(view.ptr, view.len))
        return cells
    finally:
        lib.ghostty_render_state_row_iterator_free(rows[0])
        lib.ghostty_render_state_free(state[0])


def _link(reference: Any) -> str:
    address, size = new("uint8_t[4096]"), new("size_t")
    if lib.ghostty_grid_ref_hyperlink_uri(reference, address, len(address), size):
        return ""
    return bytes(ffi.buffer(address, size[0])).decode(errors="replace")


def _sgr_parameters(reference: Any) -> str:
    style = new_sized("GhosttyStyle")
    check(lib.ghostty_grid_ref_style(reference, style), "style")
    parameters = [str(code) for name, code in _ATTRIBUTES.items() if getattr(style, name)]
    if style.underline:
        parameters.append("4" if style.underline == 1 else f"4:{style.underline}")
    for base, colour in ((30, style.fg_color), (40, style.bg_color), (50, style.underline_color)):
        if colour.tag == lib.GHOSTTY_STYLE_COLOR_PALETTE:
            parameters.append(_palette_colour(base, colour.value.palette))
        elif colour.tag == lib.GHOSTTY_STYLE_COLOR_RGB:
            rgb = colour.value.rgb
            parameters.append(f"{base + 8};2;{rgb.r};{rgb.g};{rgb.b}")
    return ";".join(parameters)


def _palette_colour(base: int, index: int) -> str:
    if index >= 16 or base == 50:
        return f"{base + 8};5;{index}"
    return str(base + index if index < 8 else base + 60 + index - 8)
