"""Cutting a program's output only between escape sequences and characters.

The emulator and every attached terminal are given whole sequences alone. So a query is recognised however it
was split over reads, and a redraw or a bell may be put between any two pieces.
"""

import re
from typing import Any

import re2

MAX_SEQUENCE_BYTES = 8 * 1024 * 1024  # room for an inline image or a large copy to the clipboard

_ESC = b"\x1b"
_TMUX_WRAPPER = b"\x1bPtmux;"
_OPEN_STRING = rb"\x1b(?:\][^\x07\x18\x1a\x1b]*+|[P_^X][^\x18\x1a\x1b]*+|k[^\x00-\x1f]{0,256}+)"
_UNFINISHED = re.compile(rb"(?:%s|\x1b\[[\x00-\x17\x19\x1c-\x3f]{0,1024}+|\x1b[ -/]{0,16}+)\Z" % _OPEN_STRING)
_HALF_TERMINATED = re.compile(rb"%s\x1b\Z" % _OPEN_STRING)
_UNFINISHED_WRAPPER = re.compile(rb"\x1bPtmux;(?>(?:[^\x1b]++|\x1b\x1b)*)\x1b?\Z")
_UNFINISHED_CHARACTER = re.compile(rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})\Z")
_STRING_END = re.compile(rb"[\x07\x18\x1a]|\x1b\\|(?=\x1b)")
_LONG_BYTES = 2048  # only a string grows to this


def bytes_pattern(source: bytes) -> Any:
    """Compile an RE2 pattern for output, which need not be valid UTF-8."""
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    return re2.compile(source, options)


class SequenceBuffer:
    def __init__(self) -> None:
        self._held = bytearray()
        self._overflowed = False

    @property
    def held(self) -> bytes:
        """The start of a sequence whose end has not come."""
        return bytes(self._held)

    @property
    def is_empty(self) -> bool:
        return not (self._held or self._overflowed)

    def take(self, data: bytes) -> bytes:
        """Add `data`, and return the output that is now complete. A string over MAX_SEQUENCE_BYTES is dropped."""
        if self._overflowed:
            if not (end := _STRING_END.search(data)):
                return b""
            self._overflowed, data = False, data[end.end() :]
        if len(self._held) > _LONG_BYTES and not self._may_end_in(data):
            self._held += data
            complete = b""
        else:
            data = bytes(self._held) + data if self._held else data
            cut = _start_of_unfinished(data)
            complete, self._held = data[:cut], bytearray(data[cut:])
        if len(self._held) > MAX_SEQUENCE_BYTES:
            self._held, self._overflowed = bytearray(), True
        return complete

    def _may_end_in(self, data: bytes) -> bool:
        """Whether `data` may end the held string. Scanning that string again would take quadratic time."""
        held = self._held
        if held.startswith(_TMUX_WRAPPER):  # inside it each ESC is doubled
            tail = held[-_LONG_BYTES:]
            unpaired = _ESC * ((len(tail) - len(tail.rstrip(_ESC))) % 2)
            return _ESC in (unpaired + data).replace(_ESC * 2, b"")[:-1]
        ending = data if held.startswith(b"\x1b]") else data.replace(b"\x07", b"")  # BEL ends only an OSC
        return held.endswith(_ESC) or _STRING_END.search(ending) is not None


def _start_of_unfinished(data: bytes) -> int:
    last = data.rfind(_ESC)
    if last >= 0:
        wrapper = data.rfind(_TMUX_WRAPPER)
        if wrapper >= 0 and _UNFINISHED_WRAPPER.match(data, wrapper):
            return wrapper
        if last == len(data) - 1 and (previous := data.rfind(_ESC, 0, last)) >= 0:
            return previous if _HALF_TERMINATED.match(data, previous) else last
        if _UNFINISHED.match(data, last):
            return last
    character = _UNFINISHED_CHARACTER.search(data, max(len(data) - 3, 0))
    return character.start() if character else len(data)
