"""Asking the user's terminal what it is, so that the daemon can answer programs in its place."""

import re

from golemd.protocol.plain import OPTIONAL_MODES, Plain

# Terminals differ in how these start out, so to restore one we have to know.
_VARYING_MODES = (12, 1004, 1007, 1036)

# Every terminal answers the last query, and in order, so its reply ends the wait. Some print a letter of what
# they do not know; that is wiped.
QUERIES = b"".join(
    (
        b"\x1b7\x1b[>0q\x1b[>c\x1b[?u\x1b[16t\x1b[?996n",
        *(b"\x1b[?%d$p" % mode for mode in (*OPTIONAL_MODES, *_VARYING_MODES)),
        *(b"\x1b]%d;?\x1b\\" % number for number in (10, 11, 12)),
        *(b"\x1b]4;%d;?\x1b\\" % index for index in range(16)),
        b"\x1b[?4m\x1b[0m\x1b8\x1b[K\x1b[c",
    )
)

_NUMBER = r"(\d{1,5})"
_SIMPLE_REPLIES: dict[str, tuple[str, type]] = {
    "attributes": (r"\[\?([\d;]{1,100})c", str),
    "secondary_attributes": (r"\[>([\d;]{1,100})c", str),
    "version": (r"P>\|([ -~]{1,100})\x1b\\", str),
    "kitty_flags": (rf"\[\?{_NUMBER}u", int),
    "modify_other_keys": (rf"\[>4;{_NUMBER}m", int),
    "colour_scheme": (r"\[\?997;([12])n", int),
}


class FactFinder:
    def __init__(self) -> None:
        self.facts: Plain | None = None  # as TerminalFacts
        self.is_waiting = False
        self._found: Plain = {}

    def ask(self) -> bytes:
        self.is_waiting, self._found = True, {"colours": {}, "modes": {}}
        return QUERIES

    def ask_colours_again(self) -> bytes:
        """Return queries for the colours. They move nothing, so they are safe amid a program's output."""
        return b"\x1b]10;?\x1b\\\x1b]11;?\x1b\\" + self.ask_for_receipt()

    def ask_for_receipt(self) -> bytes:
        self.is_waiting = True
        return b"\x1b[c"

    def note(self, reply: bytes) -> bool:
        """Record one reply. Return whether it was the last, so that `facts` is new."""
        text = reply[1:].decode("ascii", "replace")
        if not self._found:
            return False
        for name, (pattern, convert) in _SIMPLE_REPLIES.items():
            if found := re.fullmatch(pattern, text):
                self._found[name] = convert(found[1])
        if found := re.match(r"\](1[012]|4;\d{1,3});(rgba?:[0-9a-fA-F/]{5,24})", text):
            self._found["colours"][found[1]] = found[2]
        elif found := re.fullmatch(rf"\[\?{_NUMBER};([123])\$y", text):
            self._found["modes"][int(found[1])] = found[2] != "2"
        elif found := re.fullmatch(rf"\[6;{_NUMBER};{_NUMBER}t", text):
            self._found["cell_pixels"] = (int(found[2]), int(found[1]))
        elif self.is_waiting and re.fullmatch(r"\[\?[\d;]*c", text):
            self.is_waiting = False
            self.facts = self._found | {table: dict(self._found[table]) for table in ("colours", "modes")}
            return True
        return False
