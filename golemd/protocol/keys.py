"""The names of keys, as `golemctl keys` and profiles write them."""

import re
from typing import NamedTuple

from golemd.suggestions import suggest

PASTE_START, PASTE_END = b"\x1b[200~", b"\x1b[201~"
NAMED_KEYS = (
    *("enter", "esc", "tab", "space", "backspace", "delete", "insert"),
    *("up", "down", "left", "right", "home", "end", "pageup", "pagedown"),
    *(f"f{number}" for number in range(1, 13)),
)
_ALIASES = {
    "return": "enter",
    "escape": "esc",
    "bspace": "backspace",
    "del": "delete",
    "pgup": "pageup",
    "pgdn": "pagedown",
    "page-up": "pageup",
    "page-down": "pagedown",
    " ": "space",
}
_SAME_BYTE = {"m": "enter", "i": "tab", "[": "esc"}  # with Ctrl
_MODIFIER = re.compile(r"(ctrl|control|c|alt|meta|m|shift|s)[-+](?=.)", re.IGNORECASE)


class Key(NamedTuple):
    name: str  # one of NAMED_KEYS, or one character
    ctrl: bool = False
    alt: bool = False
    shift: bool = False


ENTER = Key("enter")


def parse_key(text: str) -> Key:
    """Parse a name such as ctrl-c. Raises ValueError, with a hint."""
    rest, initials = text, ""
    while modifier := _MODIFIER.match(rest):
        rest, initials = rest[modifier.end() :], initials + modifier[0][0].lower()
    ctrl, alt, shift = "c" in initials, "a" in initials or "m" in initials, "s" in initials
    name = _ALIASES.get(rest.lower(), rest if len(rest) == 1 and not ctrl else rest.lower())
    if name not in NAMED_KEYS and not (len(name) == 1 and name.isprintable()):
        hint = suggest(
            name, NAMED_KEYS, otherwise="use one character, or a name such as enter, esc or ctrl-c", cutoff=0.7
        )
        raise ValueError(f"{text!r} is not a key; {hint}")
    if ctrl and not (alt or shift) and name in _SAME_BYTE:
        return Key(_SAME_BYTE[name])
    if len(name) == 1 and shift and not ctrl:
        return Key(name.upper(), alt=alt)
    return Key(name, ctrl, alt, shift)
