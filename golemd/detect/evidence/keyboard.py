"""What the user has typed lately, in whichever key encoding the program asked for."""

import math
import re

from msgspec import Struct
from msgspec.structs import astuple

PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
KEY = re.compile(
    r"\x1b\[(?P<code>\d+)[\d:]*(?:;(?P<modifiers>\d*)(?::(?P<event>\d))?)?(?:;[\d:]*)?u"
    r"|\x1b\[27;(?P<other_modifiers>\d+);(?P<other_code>\d+)~"
    r"|\x1b\[M...|\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|\x1b[^\x1b]|.",
    re.DOTALL,
)
_SHIFT, _CTRL, _LOCKS = 1, 4, 64 | 128
_KEYPAD_ENTER, _FIRST_FUNCTIONAL, _LAST_FUNCTIONAL = 57414, 57344, 63743
_STOP_KEYS = ("\x1b", "\x03", "\x04", "\x1a")
_REMEMBERED_CHARACTERS = 200


class Keyboard(Struct, frozen=True):
    last_key: float = -math.inf
    last_submit: float = -math.inf  # Enter
    last_stop: float = -math.inf  # a key that commonly interrupts or quits
    line: str = ""  # the end of what was typed since Enter
    submitted_line: str = ""
    in_paste: bool = False

    @property
    def is_composing(self) -> bool:
        """Whether keys came after the last Enter."""
        return self.last_key > self.last_submit or bool(self.line)

    def after(self, text: str, now: float) -> tuple["Keyboard", list[str]]:
        """Return the keyboard once `text` is typed, and the keys in it: plainly encoded, without pasted text."""
        _, submit, stop, line, submitted, in_paste = astuple(self)
        keys: list[str] = []
        while text:
            inside, boundary, text = text.partition(PASTE_END if in_paste else PASTE_START)
            line += inside * in_paste
            for key in () if in_paste else map(plain_key, KEY.finditer(inside[-4 * _REMEMBERED_CHARACTERS :])):
                keys.append(key)
                if key in _STOP_KEYS or (key == "q" and not line):
                    stop = now
                if key in ("\r", "\n"):
                    submit, submitted, line = now, line[-_REMEMBERED_CHARACTERS:], ""
                elif key in ("\x7f", "\b"):
                    line = line[:-1]
                elif key in ("\x03", "\x15"):
                    line = ""
                elif key.isprintable():
                    line += key
            in_paste ^= bool(boundary)
        return Keyboard(now, submit, stop, line[-_REMEMBERED_CHARACTERS:], submitted, in_paste), keys


def mask_typing(text: str) -> str:
    """Hide the printable characters, in whichever encoding they were typed, and keep the other keys."""

    def mask(key: re.Match[str]) -> str:
        plain = plain_key(key)
        return "*" if plain and plain[-1].isprintable() and len(plain) <= 1 + plain.startswith("\x1b") else plain

    return KEY.sub(mask, text)


def plain_key(match: re.Match[str]) -> str:
    """Return what a terminal without the kitty or modifyOtherKeys protocol would have sent, if it has that key."""
    digits = match["code"] or match["other_code"]
    if not digits or len(digits) > 6:
        return match[0]
    if match["event"] == "3":
        return ""
    code = 13 if int(digits) == _KEYPAD_ENTER else int(digits)
    modifiers = (int((match["modifiers"] or match["other_modifiers"] or "1")[:4]) - 1) & ~_LOCKS
    if modifiers == _CTRL and ord("a") <= code <= ord("z"):
        return chr(code & 0x1F)
    if _FIRST_FUNCTIONAL <= code <= _LAST_FUNCTIONAL or (modifiers and (modifiers != _SHIFT or code < 32)):
        return match[0]
    return chr(code).upper() if modifiers else chr(code)
