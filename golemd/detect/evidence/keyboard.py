"""What the user has typed lately, in whichever key encoding the program asked for."""

import math
import re
from dataclasses import dataclass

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


@dataclass
class Keyboard:
    last_key: float = -math.inf
    last_submit: float = -math.inf  # Enter
    last_stop: float = -math.inf  # a key that commonly interrupts or quits
    line: str = ""  # the end of what was typed since Enter
    submitted_line: str = ""
    in_paste: bool = False

    def note(self, text: str, now: float) -> list[str]:
        """Returns the keys, plainly encoded, without pasted text."""
        self.last_key = now
        keys = []
        while text:
            inside, boundary, text = text.partition(PASTE_END if self.in_paste else PASTE_START)
            if self.in_paste:
                self._add(inside)
            else:
                keys += self._press(inside, now)
            self.in_paste ^= bool(boundary)
        return keys

    def forget_line(self, *, paste_too: bool) -> None:
        """What was typed has been taken back."""
        self.line, self.in_paste = "", self.in_paste and not paste_too

    @property
    def is_composing(self) -> bool:
        """Whether keys came after the last Enter."""
        return self.last_key > self.last_submit or bool(self.line)

    def _press(self, text: str, now: float) -> list[str]:
        keys = [plain_key(match) for match in KEY.finditer(text[-4 * _REMEMBERED_CHARACTERS :])]
        for key in keys:
            if key in _STOP_KEYS or (key == "q" and not self.line):
                self.last_stop = now
            if key in ("\r", "\n"):
                self.last_submit, self.submitted_line, self.line = now, self.line, ""
            elif key in ("\x7f", "\b"):
                self.line = self.line[:-1]
            elif key in ("\x03", "\x15"):
                self.line = ""
            elif key.isprintable():
                self._add(key)
        return keys

    def _add(self, text: str) -> None:
        self.line = (self.line + text)[-_REMEMBERED_CHARACTERS:]


def plain_key(match: re.Match[str]) -> str:
    """What a terminal without the kitty or modifyOtherKeys protocol would have sent, where there is such a thing."""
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
