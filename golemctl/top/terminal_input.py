"""Reading the terminal, so that only keys act as keys.

Textual's parser turns each character of a sequence that it does not know into a key, even inside a paste. A digit
in a pasted colour code or in a late reply of the terminal would then answer a prompt. So pastes are taken out before
that parser, and it gets each sequence whole and by itself.
"""

import codecs
import contextlib
import os
import re
import select
import time
from collections.abc import Iterator

from textual import events
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.message import Message
from textual.messages import InBandWindowResize

from golemd.protocol.text import printable

_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_UNFINISHED = re.compile(r"\x1b(?:O|\[M.{0,2}|\[[0-?]*[ -/]*|[\]P_][^\x07\x1b]*\x1b?)?\Z", re.DOTALL)
# An old-style mouse report, a control sequence, a reply in a string, a function key, Alt with a key, or plain keys.
_PIECE = re.compile(
    r"\x1b(?:\[M...|\[[0-?]*[ -/]*[@-~]|[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)|O.|[^\x1b])?|[^\x1b]+", re.DOTALL
)
_LONGEST_SEQUENCE = 30
_ESCAPE_SECONDS, _SEQUENCE_SECONDS = 0.1, 2.0  # how long the rest of a sequence is waited for


class InputParser:
    def __init__(self) -> None:
        self._parser, self._pending = XTermParser(), ""
        self._paste: list[str] | None = None

    def feed(self, text: str) -> Iterator[Message]:
        self._pending += text
        while self._pending:
            if self._paste is not None:
                pasted, end, rest = self._pending.partition(_PASTE_END)
                if not end:  # the last few characters may be the start of the end
                    self._paste.append(pasted[: -len(_PASTE_END)])
                    self._pending = pasted[-len(_PASTE_END) :]
                    return
                yield events.Paste(printable("".join([*self._paste, pasted])))
                self._paste, self._pending = None, rest
            elif _UNFINISHED.match(self._pending) or not (piece := _PIECE.match(self._pending)):
                return
            else:
                self._pending = self._pending[piece.end() :]
                yield from self._parse(piece[0])

    def after_silence(self, seconds: float) -> Iterator[Message]:
        """Take a lone Esc for that key, and give up on a sequence that does not end."""
        if self._paste is None and self._pending == "\x1b" and seconds >= _ESCAPE_SECONDS:
            self._pending = ""
            yield from self._parse("\x1b")
        elif self._paste is None and seconds >= _SEQUENCE_SECONDS:
            self._pending = ""

    def _parse(self, piece: str) -> list[Message]:
        if piece == _PASTE_START:
            self._paste = []
        elif piece == "\x1b":
            return [events.Key("escape", piece)]
        elif not piece.startswith("\x1b"):
            return list(self._parser.feed(piece))
        elif len(piece) <= _LONGEST_SEQUENCE and piece.count("\x1b") == 1:
            # It raises on numbers that it does not expect, and holds on to what it does not know.
            with contextlib.suppress(ValueError, LookupError, ArithmeticError):
                if known := list(self._parser.feed(piece)):
                    return known
            self._parser = XTermParser()
        return []


class CarefulDriver(LinuxDriver):
    def run_input_thread(self) -> None:
        parser, decoder = InputParser(), codecs.getincrementaldecoder("utf-8")("replace")
        read_at = time.monotonic()
        while not self.exit_event.is_set():
            if not select.select([self.fileno], [], [], _ESCAPE_SECONDS)[0]:
                found = parser.after_silence(time.monotonic() - read_at)
            elif data := self._read():
                found, read_at = parser.feed(decoder.decode(data)), time.monotonic()
            else:
                self._app.call_later(self._app.exit)  # the terminal has gone
                return
            for message in found:
                if not isinstance(message, InBandWindowResize):  # it would bring mouse positions in pixels
                    self.process_message(message)

    def _read(self) -> bytes:
        try:
            return os.read(self.fileno, 4096)
        except OSError:
            return b""
