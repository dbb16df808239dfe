"""Lines of a flood that the emulator has not been given yet.

Emulating is most of a flood's cost, and all but the last lines would only pass through the history and out again.
Plain output (text, line ends, colours) leaves nothing behind but its last lines and the pen. So it is held here,
and what would not stay in the history is never emulated.
"""

import re
from collections import deque

from golemd.terminal.stream import bytes_pattern

_NOT_PLAIN = bytes_pattern(rb"[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f]|\x1b(?:[^\[]|\[[0-9;:]*[^0-9;:mK])")
_SGR = re.compile(rb"\x1b\[[0-9;:]*m")
_START_AFRESH = b"\x1b[H\x1b[2J\x1b[3J"  # so that the history has no gap in it
_PIECE_BYTES = 16 * 1024
_MAX_BYTES = 8 * 1024 * 1024
_MAX_PEN_BYTES = 4096


def is_plain(output: bytes) -> bool:
    """Whether `output`, which holds whole sequences, has only text, line ends and colours."""
    return _NOT_PLAIN.search(output) is None


class DeferredLines:
    def __init__(self) -> None:
        self.skips = 0  # each has replaced the whole history
        self.enter_history = True  # lines on the alternate screen do not, and leave it as it is
        self._pieces: deque[tuple[bytes, int]] = deque()  # each with the lines that it ends
        self._lines = self._bytes = 0
        self._pen: bytes | None = None  # what the skipped output did to it, if any was skipped

    def __bool__(self) -> bool:
        return bool(self._pieces)

    @property
    def is_full(self) -> bool:
        return self._bytes > _MAX_BYTES or len(self._pen or b"") > _MAX_PEN_BYTES

    def add(self, plain: bytes, kept_lines: int) -> None:
        lines = plain.count(b"\r\n")
        self._pieces.append((plain, lines))
        self._lines, self._bytes = self._lines + lines, self._bytes + len(plain)
        while self._lines - self._pieces[0][1] > kept_lines:
            self._skip(self._pop())

    def take(self) -> bytes:
        """Remove and return the next piece for the emulator, small enough to emulate quickly."""
        if self._pen is None:
            piece = self._pop()
            if (cut := piece.find(b"\n", _PIECE_BYTES) + 1) and cut < len(piece):
                piece, rest = piece[:cut], piece[cut:]
                self._push_back(rest)
            return piece
        line_end = piece = b""
        while not line_end:  # the first line that is kept has lost its start
            skipped, line_end, piece = self._pop().partition(b"\r\n")
            self._skip(skipped)
        pen, self._pen = self._pen, None
        self._push_back(piece)
        return _START_AFRESH + pen

    def _push_back(self, piece: bytes) -> None:
        self._pieces.appendleft((piece, lines := piece.count(b"\r\n")))
        self._lines, self._bytes = self._lines + lines, self._bytes + len(piece)

    def _pop(self) -> bytes:
        piece, lines = self._pieces.popleft()
        self._lines, self._bytes = self._lines - lines, self._bytes - len(piece)
        return piece

    def _skip(self, piece: bytes) -> None:
        self.skips += self.enter_history
        reset = piece.rfind(b"\x1b[0m")
        reset = piece.rfind(b"\x1b[m") if reset < 0 else reset
        self._pen = (self._pen or b"") * (reset < 0) + b"".join(_SGR.findall(piece, max(reset, 0)))
