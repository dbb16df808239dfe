"""What a detector concludes."""

from dataclasses import dataclass
from typing import Literal

from golemd.vocabulary import DEFAULT, pattern

# A countdown or a blinking mark inside a dialog does not make it another question.
_INCIDENTAL = pattern(r"\b\d+ ?{time_units}\b|[\s\u2190-\u2bff]+")(DEFAULT)


@dataclass(frozen=True)
class Question:
    text: str
    context: str = ""
    options: tuple[str, ...] = ()
    secret: bool = False
    layout: Literal["list", "buttons", "line", "field", "unknown"] = "unknown"
    highlighted: int | None = None
    keys: tuple[str, ...] = ()  # the number or letter shown with each option
    position: int = 0  # its row, counted from the top of history
    rows_below: int = 0  # that hold text
    line: str = ""  # for the "line" layout: what stood before the cursor

    @property
    def content(self) -> str:
        return normalized("\0".join((self.text, self.context, *self.options, str(self.secret))))


def normalized(text: str) -> str:
    """Remove blanks, symbols and countdowns, so that a text compares equal however it is wrapped or decorated."""
    return _INCIDENTAL.sub("", text)


@dataclass(frozen=True)
class Verdict:
    state: Literal["working", "blocked", "idle"]
    evidence: str
    question: Question | None = None
    firm: bool = True  # a verdict that is not firm could be an accident of the text, and gives way more easily
    error: str | None = None  # with "idle": the turn failed
