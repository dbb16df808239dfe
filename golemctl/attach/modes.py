"""Following what a program's output does to the user's terminal, in order to undo it without the daemon."""

import os
import re
from collections import Counter
from pathlib import Path

from golemd.protocol.plain import Plain

_FOCUS_REPORTS = b"\x1b[?1004h"
_PUSH_TITLE, _POP_TITLE = b"\x1b[22;0t", b"\x1b[23;0t"
# The look-ahead turns away what every frame has: colours, movements, a hidden cursor and a synchronised update.
_CHANGE = re.compile(
    rb"\x1b(?!\[(?:[\d;:]*+[A-Zm]|\?(?:25|2026)[hl]))"
    rb"(?:\[\?(?P<modes>[\d;]{1,200})(?P<switch>[hlr])|\[(?P<kitty>[<>=])(?P<count>\d{0,4})[\d;]*u"
    rb"|\[2(?P<titles>[23])(?:;\d)*t|\](?P<osc>\d{1,4}(?:;4;)?)|(?P<other>\[>4[;m]|\[\d? q|\[[0-3]?g|\[20h|[c=H]))"
)
_ALTERNATE_SCREENS = (47, 1047, 1049)
_SET_BY_DEFAULT = (7, 8, 25)
_ACTIONS = (3, 1048)  # resetting these would clear the screen or move the cursor
_ORIGIN, _SYNCHRONISED = 6, 2026
_UNDO = {
    b"4": b"\x1b]104\x1b\\",
    b"10": b"\x1b]110\x1b\\",
    b"11": b"\x1b]111\x1b\\",
    b"12": b"\x1b]112\x1b\\",
    b"8": b"\x1b]8;;\x1b\\",
    b"22": b"\x1b]22;\x1b\\",
    b"9;4;": b"\x1b]9;4;0\x1b\\",
    b"7501": b"\x1b]7501;state=clear\x1b\\",
    b"q": b"\x1b[0 q",
    b";": b"\x1b[>4m",
    b"=": b"\x1b>",
    b"h": b"\x1b[20l",
}
# Resetting the scrolling region moves the cursor, hence the save and restore around it.
_ALWAYS = b"\x1b7\x1b[r\x1b8\x1b[0m\x1b(B\x0f\x1b[4l\x1b[?25h"


class ModeTracker:
    """Tracks the modes that output sets, given whole sequences. It keeps the title saved until `undo`."""

    def __init__(self, *, focus_reports: bool) -> None:
        self._focus_reports = focus_reports  # keep them on, whatever the program does
        self._modes: dict[int, bool] = {}
        self._alternate: int | None = None  # the mode that switched to it
        self._kitty_pushes: Counter[bool] = Counter()  # by whether on the alternate screen
        self._kitty_set: set[bool] = set()
        self._titles = 0
        self._touched: set[bytes] = set()

    @property
    def uses_kitty_keys(self) -> bool:
        alternate = self._alternate is not None
        return self._kitty_pushes[alternate] > 0

    @property
    def provokes_input(self) -> bool:
        """Whether the terminal sends things that a shell would take for typing: mouse motion, key releases."""
        return self.uses_kitty_keys or any(self._modes.get(mode) for mode in (1002, 1003))

    @property
    def on_alternate_screen(self) -> bool:
        return self._alternate is not None

    def is_set(self, mode: int) -> bool:
        return self._modes.get(mode, False)

    def note(self, output: bytes) -> bytes:
        """Record the modes in `output`. Return what to write after it to keep the title saved and focus reports on."""
        if _SYNCHRONISED not in self._modes and b"\x1b[?%dh" % _SYNCHRONISED in output:
            self._modes[_SYNCHRONISED] = True
        for change in _CHANGE.finditer(output):
            if change["modes"]:
                self._note_modes(change["modes"], change["switch"] == b"h")
            elif change["kitty"]:
                self._note_kitty(change["kitty"], int(change["count"] or 1))
            elif change["titles"]:
                self._titles = max(self._titles + (1 if change["titles"] == b"2" else -1), 0)
            elif change["other"] == b"c":
                self._alternate, self._modes = None, dict.fromkeys(self._modes, False)
                self._kitty_pushes.clear()
            else:
                self._touched.add(change["osc"] or change["other"][-1:])
        repairs = b""
        if not self._titles:
            repairs, self._titles = _PUSH_TITLE, 1
        if self._focus_reports and not self._modes.get(1004):
            repairs, self._modes[1004] = repairs + _FOCUS_REPORTS, True
        return repairs

    def undo(self, facts: Plain | None, columns: int) -> bytes:
        original = dict.fromkeys(_SET_BY_DEFAULT, True) | (facts["modes"] if facts else {})
        parts = []
        if self._alternate is not None:
            parts += [self._undo_kitty(True, 0), b"\x1b[?%dl" % self._alternate]
        elif self._kitty_pushes[True]:  # left there by a program that switched back
            parts += [b"\x1b[?1049h", self._undo_kitty(True, 0), b"\x1b[?1049l"]
        parts += [self._undo_kitty(False, facts.get("kitty_flags", 0) if facts else 0), _ALWAYS]
        parts += [
            b"\x1b[?%d%s" % (mode, b"h" if original.get(mode) else b"l") for mode in self._modes if mode != _ORIGIN
        ]
        if self._modes.get(_ORIGIN):
            parts.append(b"\x1b[?6l\x1b[9999;1H")
        parts += [undo for key, undo in _UNDO.items() if key in self._touched]
        if b"7" in self._touched:
            parts.append(_own_folder())
        if self._touched & {b"g", b"H"}:
            stops = b"".join(b"\x1b[%dG\x1bH" % column for column in range(9, columns + 1, 8))
            parts.append(b"\x1b7\x1b[3g" + stops + b"\x1b8")
        parts.append(_POP_TITLE * self._titles)
        vars(self).update(vars(ModeTracker(focus_reports=self._focus_reports)))
        return b"".join(parts)

    def _note_modes(self, numbers: bytes, value: bool) -> None:
        for mode in map(int, filter(None, numbers.split(b";"))):
            if mode in _ALTERNATE_SCREENS:
                self._alternate = mode if value else None
            elif mode not in _ACTIONS and (mode in self._modes or len(self._modes) < 200):
                self._modes[mode] = value

    def _note_kitty(self, operation: bytes, count: int) -> None:
        alternate = self._alternate is not None
        if operation == b"=" and not self._kitty_pushes[alternate]:
            self._kitty_set.add(alternate)
        elif operation != b"=":
            self._kitty_pushes[alternate] = max(self._kitty_pushes[alternate] + (1 if operation == b">" else -count), 0)

    def _undo_kitty(self, alternate: bool, original: int) -> bytes:
        pops = b"\x1b[<%du" % self._kitty_pushes[alternate] if self._kitty_pushes[alternate] else b""
        return pops + (b"\x1b[=%du" % original if alternate in self._kitty_set else b"")


def _own_folder() -> bytes:
    """Return the OSC 7 for this process's folder, or the terminal would go on opening new tabs in the session's."""
    from urllib.parse import quote

    try:
        return f"\x1b]7;file://{quote(os.uname().nodename)}{quote(bytes(Path.cwd()))}\x1b\\".encode()
    except OSError:
        return b"\x1b]7;\x1b\\"
