"""Answering a program's questions about its terminal.

Questions about the screen's state are answered from the emulator. Questions about the terminal itself are
answered as the user's real one answered them, silence included: an invented background colour or keyboard
protocol would change what the program does.
"""

import re
from collections.abc import Callable

from golemd.protocol.model import OPTIONAL_MODES, TerminalFacts
from golemd.terminal.emulator import Emulator
from golemd.terminal.settings import Settings, colour_pairs, split_osc

# Stands in until a real terminal is seen. Any terminal that attaches later can live with these claims.
UNSEEN_TERMINAL = TerminalFacts(
    secondary_attributes="1;10;0",
    version="golemd",
    colours={
        "10": "rgb:e5e5/e5e5/e5e5",
        "11": "rgb:0000/0000/0000",
        "12": "rgb:e5e5/e5e5/e5e5",
        "4;0": "rgb:0000/0000/0000",
    },
    modes={2026: False},
    kitty_flags=0,
    modify_other_keys=0,
    cell_pixels=(8, 16),
    colour_scheme=1,
)

_END = rb"(?:\x07|\x1b\\)"
_TEXT = rb"[^\x07\x18\x1a\x1b]*"  # CAN and SUB cancel a string
_GRAPHICS_TERMINALS = ("kitty", "ghostty", "WezTerm")
_UNRELAYED_MODES = (2033, 5522)  # the emulator knows them, but their reports would not reach the program


class Responder:
    def __init__(self, emulator: Emulator, settings: Settings) -> None:
        self._emulator = emulator
        self._settings = settings
        self.facts = UNSEEN_TERMINAL

    def answer(self, query: bytes) -> bytes:
        """Return the reply to a sequence that matches ESC and QUERY; empty if the real terminal would give none."""
        return next(answer(self, query) for pattern, answer in _ANSWERS if pattern.fullmatch(query, 1))

    def size_report(self) -> bytes:
        """Return the in-band resize report (mode 2048), or nothing if the program did not ask for it."""
        if 2048 not in self.facts.modes or not self._emulator.mode(2048):
            return b""
        size, (width, height) = self._emulator.size, self.facts.cell_pixels or (0, 0)
        return b"\x1b[48;%d;%d;%d;%dt" % (size.rows, size.cols, size.rows * height, size.cols * width)

    def _from_emulator(self, query: bytes) -> bytes:
        return self._emulator.ask(query)

    def _silence(self, _: bytes) -> bytes:
        return b""

    def _attributes(self, _: bytes) -> bytes:
        return _fill("\x1b[?{}c", self.facts.attributes)

    def _secondary_attributes(self, _: bytes) -> bytes:
        return _fill("\x1b[>{}c", self.facts.secondary_attributes)

    def _version(self, _: bytes) -> bytes:
        return _fill("\x1bP>|{}\x1b\\", self.facts.version)

    def _colour_scheme(self, _: bytes) -> bytes:
        return _fill("\x1b[?997;{}n", self.facts.colour_scheme)

    def _extended_position(self, _: bytes) -> bytes:
        return b"\x1b[?%s;1R" % self._emulator.ask(b"\x1b[6n")[2:-1]

    def _kitty_flags(self, query: bytes) -> bytes:
        return b"" if self.facts.kitty_flags is None else self._emulator.ask(query)

    def _modify_other_keys(self, _: bytes) -> bytes:
        default, chosen = self.facts.modify_other_keys, self._settings.modify_other_keys
        return _fill("\x1b[>4;{}m", default if default is None or chosen is None else chosen)

    def _private_mode(self, query: bytes) -> bytes:
        mode = int(query[3:-2])
        if mode in _UNRELAYED_MODES or (mode in OPTIONAL_MODES and mode not in self.facts.modes):
            return b"\x1b[?%d;0$y" % mode
        return self._emulator.ask(query)

    def _window(self, query: bytes) -> bytes:
        size, number = self._emulator.size, int(query[2:4])
        if number in (18, 19):
            return b"\x1b[%d;%d;%dt" % (number - 10, size.rows, size.cols)
        if not self.facts.cell_pixels:
            return b""
        width, height = self.facts.cell_pixels
        scale = (1, 1) if number == 16 else (size.rows, size.cols)
        return b"\x1b[%d;%d;%dt" % (number - 10, height * scale[0], width * scale[1])

    def _colours(self, query: bytes) -> bytes:
        (command, *arguments), terminator = split_osc(query)
        replies = []
        for selector, value in colour_pairs(command, arguments):
            if value != b"?":
                continue
            real = self.facts.colours.get(selector.decode())
            # Only the first 16 palette entries are probed; the rest are the same everywhere.
            standard = not real and command == b"4" and "4;0" in self.facts.colours
            if selector in self._settings.colours or standard:
                replies.append(self._emulator.ask(b"\x1b]%s;?%s" % (selector, terminator)))
            elif real:
                replies.append(b"\x1b]%s;%s%s" % (selector, real.encode(), terminator))
        return b"".join(replies)

    def _capabilities(self, query: bytes) -> bytes:
        return b"\x1bP0+r%s\x1b\\" % query[4:-2].partition(b";")[0]  # "unknown": the program falls back on terminfo

    def _graphics(self, query: bytes) -> bytes:
        if not (self.facts.version or "").startswith(_GRAPHICS_TERMINALS):
            return b""
        keys = query[3:-2].partition(b";")[0].split(b",")
        image = b",".join(key for key in keys if key.startswith(b"i="))
        direct = all(key == b"t=d" for key in keys if key.startswith(b"t="))  # a file may be on another machine
        return b"\x1b_G%s;%s\x1b\\" % (image, b"OK" if direct else b"EINVAL:unsupported medium")

    def _status_protocol(self, query: bytes) -> bytes:
        return query


def _fill(template: str, value: object) -> bytes:
    return b"" if value is None else template.format(value).encode()


_TABLE: list[tuple[bytes, Callable[[Responder, bytes], bytes]]] = [
    (rb"\[[56]n|\[=0?c|\[\d{1,5}\$p|P\$q[^\x18\x1a\x1b]{0,8}\x1b\\", Responder._from_emulator),
    (rb"\[0?c|Z", Responder._attributes),
    (rb"\[>0?c", Responder._secondary_attributes),
    (rb"\[>0?q", Responder._version),
    (rb"\[\?6n", Responder._extended_position),
    (rb"\[\?996n", Responder._colour_scheme),
    (rb"\[\?u", Responder._kitty_flags),
    (rb"\[\?4m", Responder._modify_other_keys),
    (rb"\[\?\d{1,5}\$p", Responder._private_mode),
    (rb"\[1[45689](?:;\d)?t", Responder._window),
    (rb"\](?:4|1[012]);(?=%s\?)%s%s" % (_TEXT, _TEXT, _END), Responder._colours),
    (rb"\]7501;\?" + _END, Responder._status_protocol),
    (rb"P\+q[0-9A-Fa-f;]*\x1b\\", Responder._capabilities),
    (rb"_G(?:[^;\x18\x1a\x1b]*,)?a=q[^\x18\x1a\x1b]*\x1b\\", Responder._graphics),
    # Only the real terminal could answer these, late and once for each client. To the program it lacks them.
    (rb"\[(?:1[13]|2[01])(?:;\d)?t|\[\?\d{1,4}(?:;\d+)?n|\[\?\d;[14](?:;\d+)*S|\[\?\dm|\[[01]?x", Responder._silence),
    (rb"\](?:5|1[3-9]|2[12]|50|99);(?:%s[;=])?\?%s%s" % (_TEXT, _TEXT, _END), Responder._silence),
    (rb"\]1337;(?:Capabilities|ReportCellSize)" + _END, Responder._silence),
]
_ANSWERS = [(re.compile(pattern), answer) for pattern, answer in _TABLE]

QUERY = b"|".join(pattern for pattern, _ in _TABLE)  # what follows ESC
