r"""Sorting what the user's terminal sends: keys for the program, the prefix key, focus changes and replies.

No I/O and no clock. The prefix is Ctrl-\ in any encoding. Bytes that are passed on are never altered.
"""

import re
import sys
from typing import NamedTuple

from golemd.protocol.keys import PASTE_END, PASTE_START

_PREFIX = b"\x1c"
_TOKEN = re.compile(
    rb"[^\x1b\x1c]+|\x1c|\x1b\[M[\x20-\xff]{3}|\x1b\[[0-?]*[ -/]*[@-~]|\x1bO[ -~]"
    rb"|\x1b\]\d[^\x07\x1b]*(?:\x07|\x1b\\)|\x1b(?:P[>01!]|_G)[^\x1b]*\x1b\\|\x1b[^\x1b\x1c]?"
)
_UNFINISHED = re.compile(
    rb"\x1b(?:[O\]P_]|\[M[\x20-\xff]{0,2}|\[[0-?]{0,64}[ -/]?|(?:\]\d|P[>01!]|_G)[^\x07\x1b]*\x1b?)?"
)
_CHARACTER = re.compile(rb"[\xc0-\xff][\x80-\xbf]*|.", re.DOTALL)
_KITTY_KEY = re.compile(rb"\x1b\[(\d{1,7})(?::(\d{0,7}))?(?::(\d{1,7}))?(?:;(\d{0,4})(?::(\d))?)?(?:;[\d:]*)?u")
_OTHER_KEY = re.compile(rb"\x1b\[27;(\d{1,4});(\d{1,7})~")
_RELEASE = re.compile(rb"\x1b\[[\d:]*;\d*:3[^\d:]")
_MOUSE = re.compile(rb"\x1b\[(?:<(\d{1,4});-?\d+;-?\d+[Mm]|(\d{1,4});\d+;\d+M|M(.)..)", re.DOTALL)
# Replies to what we asked. A program's own queries never get as far as the terminal.
_REPLY = re.compile(rb"\x1b(?:\[(?:[?>][\d;]*[cumn]|\?\d+;\d\$y|(?:6|48)(?:;\d+)+t)|\](?:1[012]|4);|P>\|)")
_REPORT = re.compile(rb"\x1b(?:[\]P_]..|\[(?:\??(?!1;\d{1,2}R)\d+;\d+(?:;\d+)?R|[\d;]*(?:[nt]|\$y)))", re.DOTALL)
_SHIFT, _CTRL, _LOCKS = 1, 4, 64 | 128
_MODIFIER_KEYS = (*range(57358, 57361), *range(57441, 57455))
_CTRL_D, _MOTION = 4, 32
_MAX_HELD_BYTES = 4 * 1024 * 1024


class Keys(NamedTuple):
    data: bytes
    typed: bool = True
    paste_open: bool = False


class Command(NamedTuple):
    """The key after the prefix; empty if it is no character."""

    key: str


class FocusChange(NamedTuple):
    focused: bool


class Reply(NamedTuple):
    data: bytes


Scanned = Keys | Command | FocusChange | Reply


class KeyScanner:
    def __init__(self) -> None:
        self._held = b""
        self._in_paste = False
        self._after_prefix = False
        self._swallowed_release = False

    @property
    def passes_letters(self) -> bool:
        """Whether `feed` would now pass any letter on as a key, and be left as it is."""
        return not (self._held or self._in_paste or self._after_prefix or self._swallowed_release)

    def flush_delay(self, escape_is_unambiguous: bool) -> float | None:
        """Return the seconds of silence after which to call `flush`, or None if nothing is held."""
        if self._in_paste:
            return 10.0  # the paste's end was lost
        if not self._held:
            return None
        might_be_a_key = len(self._held) <= 2 and self._held != b"\x1b["  # Esc, or Alt and a letter
        return 0.05 if might_be_a_key and not escape_is_unambiguous else 0.5

    def flush(self) -> list[Scanned]:
        """Return the held bytes as they are, since the rest of their sequence never came."""
        held, self._held = self._held, b""
        if self._in_paste:
            self._in_paste = False
            return [Keys(held + PASTE_END[len(held) :])]
        return self._key(held) if held else []

    def feed(self, data: bytes) -> list[Scanned]:
        data, self._held = self._held + data, b""
        found: list[Scanned] = []
        at = 0
        while at < len(data):
            if self._in_paste:
                at = self._paste(data, at, found)
            elif len(data) - at < _MAX_HELD_BYTES and _UNFINISHED.fullmatch(data, at):
                self._held, at = data[at:], len(data)
            else:
                pattern = _CHARACTER if self._after_prefix and data[at] != 0x1B else _TOKEN
                token = pattern.match(data, at)
                assert token, "both patterns match at any byte"
                found += self._sort(token[0])
                at = token.end()
        return _joined(found)

    def _paste(self, data: bytes, at: int, found: list[Scanned]) -> int:
        end = data.find(PASTE_END, at)
        if end >= 0:
            self._in_paste = False
            found.append(Keys(data[at : end + len(PASTE_END)]))
            return end + len(PASTE_END)
        partial = next((n for n in range(len(PASTE_END) - 1, 0, -1) if data.endswith(PASTE_END[:n], at)), 0)
        self._held = data[len(data) - partial :]
        if at < len(data) - partial:
            found.append(Keys(data[at : len(data) - partial], paste_open=True))
        return len(data)

    def _sort(self, token: bytes) -> list[Scanned]:
        if token == PASTE_START:
            self._in_paste, self._after_prefix = True, False
            return [Keys(token, paste_open=True)]
        if token in (b"\x1b[I", b"\x1b[O"):
            return [FocusChange(token.endswith(b"I"))]
        if _REPLY.match(token):
            return [Reply(token)]
        if mouse := _MOUSE.fullmatch(token):
            buttons = int(mouse[1]) if mouse[1] else (int(mouse[2]) if mouse[2] else mouse[3][0]) - 32
            return [Keys(token, typed=not buttons & _MOTION)]
        return [Keys(token, typed=False)] if _REPORT.match(token) else self._key(token)

    def _key(self, token: bytes) -> list[Scanned]:
        codes, modifiers = _decode(token)
        if _RELEASE.match(token):
            ours = self._swallowed_release and codes and codes[0] not in _MODIFIER_KEYS
            self._swallowed_release &= self._after_prefix or not ours
            return [] if ours else [Keys(token, typed=False)]
        if codes and codes[0] in _MODIFIER_KEYS:
            return [Keys(token, typed=False)]
        is_prefix = token == _PREFIX or (modifiers == _CTRL and ord("\\") in codes)
        was_after_prefix = self._after_prefix
        self._after_prefix = is_prefix and not was_after_prefix
        self._swallowed_release = is_prefix != was_after_prefix
        if is_prefix == was_after_prefix:
            return [Keys(token)]
        return [] if is_prefix else [Command(_character(codes, modifiers))]


def _decode(token: bytes) -> tuple[list[int], int]:
    """Return the key's code with its alternatives (shifted, or in the base layout), and the modifiers held."""
    if kitty := _KITTY_KEY.fullmatch(token):
        return [int(code) for code in kitty.group(1, 2, 3) if code], (int(kitty[4] or 1) - 1) & ~_LOCKS
    if other := _OTHER_KEY.fullmatch(token):
        return [int(other[2])], (int(other[1]) - 1) & ~_LOCKS
    return [token[0]] if len(token) == 1 else [], 0


def _character(codes: list[int], modifiers: int) -> str:
    if _is_ctrl_d(codes, modifiers):
        return "d"
    if modifiers & ~_SHIFT:
        return ""
    if modifiers and ord("/") in codes:
        return "?"
    return next((chr(code).lower() for code in reversed(codes) if ord(" ") <= code <= ord("~")), "")


def _is_ctrl_d(codes: list[int], modifiers: int) -> bool:
    """Whether it is Ctrl-D on any layout. A letter of another script with no Latin one beside it may be that key."""
    is_other_script = bool(codes) and all(0x7F < code <= sys.maxunicode and chr(code).isalpha() for code in codes)
    return codes == [_CTRL_D] or (modifiers == _CTRL and (ord("d") in codes or is_other_script))


def _joined(found: list[Scanned]) -> list[Scanned]:
    """Merge neighbouring keys. One read must become one write, which is how programs tell a paste from typing."""
    joined: list[Scanned] = []
    for item in found:
        last = joined[-1] if joined else None
        if isinstance(item, Keys) and isinstance(last, Keys) and item.typed == last.typed:
            joined[-1] = Keys(last.data + item.data, item.typed, item.paste_open)
        else:
            joined.append(item)
    return joined
