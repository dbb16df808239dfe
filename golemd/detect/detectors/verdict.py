"""What a detector concludes."""

import math
import re
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct, field

from golemd.detect.detectors.wording import same_words
from golemd.detect.parse.choices import Choices
from golemd.detect.parse.form import Form
from golemd.detect.parse.notes import Notes
from golemd.detect.parse.numbers import mentions_range, names_number, row_numbers
from golemd.vocabulary import DEFAULT, Vocabulary, pattern

_INCIDENTAL = pattern(r"\b\d+(?: ?{time_units}|:\d\d)\b|[\s\u2190-\u2bff]+")(DEFAULT)


class Drawing(Struct, frozen=True):
    """How a context was drawn. It is stored with the status, so a field may be added but not changed."""

    rows: str = ""  # as the program broke them, if it did the wrapping
    columns: int = 0
    has_doubtful_wrap: bool = False
    anchor: str = ""  # the user's last line, if the context begins with it
    notes: Notes = field(default_factory=Notes)


UNTITLED_MENU = "Choose an option"
_MIN_WINDOW = 5
_MIN_WINDOW_OF_TICKS = 2  # since a tick that is out of sight would be submitted too
_GAUGE = re.compile(r"^[^\w\n]*+\d++[^\w\n]*+$", re.MULTILINE)
_PLAIN_DRAWING, _NO_FORM = Drawing(), Form()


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
    nearby: str | None = None  # the part of the context that stands just above it
    partial: bool = False
    doubtful_labels: tuple[str, ...] = ()  # of a list above it, which may or may not hold its options
    takes_one_key: bool = False  # and shows no echo of it
    takes_text: bool = False  # besides its options
    takes_other_keys: bool = False  # besides those that it shows
    takes_numbers: bool = False  # besides its lettered options
    drawing: Drawing = _PLAIN_DRAWING
    choices: Choices | None = None  # of a drawn menu
    form: Form = _NO_FORM

    @property
    def content(self) -> str:
        """Roughly what it asks: enough to tell whether to ring again, but never what an answer may go to."""
        nearby = _GAUGE.sub("", self.context if self.nearby is None else self.nearby)
        return normalized("\0".join((self.text, nearby, *self.options, str(self.secret))))

    @property
    def may_scroll(self) -> bool:
        """Whether options may be out of sight. Some lists scroll without a mark, once they are long enough."""
        window = _MIN_WINDOW_OF_TICKS if self.form.multiple and not self.form.buttons else _MIN_WINDOW
        return self.form.scrolls or (self.layout == "list" and not self.keys and len(self.options) >= window)

    def may_take_number(self, text: str, vocabulary: Vocabulary, *, decides_on_all: bool) -> bool:
        """Whether `text` may be the number of a row above the question, or lie in a range on its line.

        Where the options decide on all those rows, as on a plan, the line must speak of numbers too.
        """
        is_row = text in map(str, row_numbers(self.context.splitlines()))
        has_range = text.isdigit() and mentions_range(self.line)
        if decides_on_all:
            return is_row and (has_range or names_number(self.line, vocabulary))
        return is_row or has_range

    def has_heading_of(self, earlier: "Question", elapsed: float) -> bool:
        """Whether question and context are exactly those seen `elapsed` seconds before, but for wrapping."""
        if not (same_words(earlier.text, self.text, elapsed) and same_words(earlier.context, self.context, elapsed)):
            return False
        old, new = earlier.drawing, self.drawing
        is_rewrapped = old.columns != new.columns and not (old.has_doubtful_wrap or new.has_doubtful_wrap)
        return is_rewrapped or not (old.rows and new.rows) or _breaks(old.rows) == _breaks(new.rows)

    def has_words_of(self, earlier: "Question", elapsed: float) -> bool:
        """Whether it is the same prompt as `earlier`: the test that an id must pass."""
        return (
            self.has_heading_of(earlier, elapsed)
            and same_words("\n".join(earlier.labels), "\n".join(self.labels), elapsed)
            and _same_notes(earlier.drawing.notes, self.drawing.notes, elapsed)
        )

    @property
    def labels(self) -> tuple[str, ...]:
        """The options that a user can choose: without the row that submits a multi-select."""
        return self.options[: self.choices.submit] if self.choices else self.options


def _same_notes(old: Notes, new: Notes, elapsed: float) -> bool:
    """Whether the notes agree, but for those that come and go with the highlight."""
    if not (old.highlighted and new.highlighted):  # stored by a daemon that did not read them
        return not (str(old) or str(new))
    if (old.highlighted, old.ticked) == (new.highlighted, new.ticked):
        return old.hot_keys == new.hot_keys and same_words(str(old), str(new), elapsed)
    labels = (old.beside.keys() | new.beside.keys()) - {old.highlighted, new.highlighted}
    labels |= old.beside.keys() & new.beside.keys()
    pairs = ((_lasting_note(old, label, new), _lasting_note(new, label, old)) for label in labels)
    return old.hot_keys == new.hot_keys and all(same_words(before, after, elapsed) for before, after in pairs)


def _lasting_note(notes: Notes, label: str, other: Notes) -> str:
    """Return the option's note, less a remark in brackets that it has only while it is highlighted."""
    note, without = notes.beside.get(label, ""), other.beside.get(label, "")
    has_remark = label == notes.highlighted != other.highlighted and note.startswith(without + " (")
    return without if has_remark and note.endswith(")") else note


def _breaks(rows: str) -> list[str]:
    """Return the rows less what `same_words` has compared already, which leaves where they were broken."""
    return [re.sub(r"\d+", "0", " ".join(re.findall(r"[\w -~]+", row)).strip()) for row in rows.splitlines()]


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
    is_doubtful: bool = False  # output that has only paused could look the same, so it must hold for longer
    input_line: str = ""  # with "idle": the prompt of a line-oriented program that takes messages
    lapses_at: float = math.inf  # from then on, it rests on a signal too old to stand against an idle screen
