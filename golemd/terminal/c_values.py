"""Allocating the C values that Ghostty's functions take.

cffi parses each type's name the first time it is used, which takes 15 ms. Naming them all in one declaration keeps
that out of the event loop.
"""

from functools import cache
from typing import Any

from pyghostty import ffi

_GHOSTTY = (
    "CellsView ColorRgb Formatter FormatterTerminalOptions GridRef KeyEncoder KeyEvent PointCoordinate PointS"
    " RenderState RenderStateRowIterator Row Selection SnapshotDecoder String Style Terminal"
    " TerminalCompressionResult TerminalModeConfig TrackedGridRef"
)
_PLAIN = ("bool", "int", "size_t", "uint16_t", "uint64_t", "uint8_t*")
_ARRAYS = {"char[128]": "char(*)[128]", "uint32_t[64]": "uint32_t(*)[64]", "uint8_t[4096]": "uint8_t(*)[4096]"}
_DECLARED = {name: f"{name}*" for name in (*_PLAIN, *(f"Ghostty{name}" for name in _GHOSTTY.split()))} | _ARRAYS
_POINTERS = ffi.typeof(f"void(*)({', '.join(_DECLARED.values())})").args
_TYPES = {name: c_type.item if name in _ARRAYS else c_type for name, c_type in zip(_DECLARED, _POINTERS, strict=True)}


def new(name: str, value: object = None) -> Any:
    """Allocate a value of the C type `name`, and return a pointer to it, or the array."""
    return ffi.new(_TYPES[name], value)


def new_sized(name: str) -> Any:
    """Allocate a struct whose first field is its own size."""
    value = ffi.new(_TYPES[name])
    value.size = _size_of(name)
    return value


@cache
def _size_of(name: str) -> int:
    return int(ffi.sizeof(_TYPES[name].item))
