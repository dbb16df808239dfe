"""The line above the footer: what has just happened, or else how many sessions are in each state."""

from rich.text import Text
from textual.message import Message
from textual.timer import Timer
from textual.widgets import Static

from golemctl.top.pages import wrapped
from golemctl.top.palette import RED
from golemd.protocol.text import one_line

_SAID_SECONDS = 6


class Status(Static):
    class Changed(Message):
        """It has something else to say, and may need other room."""

    def __init__(self) -> None:
        super().__init__()
        self._said, self._problems = "", list[str]()
        self._timer: Timer | None = None

    def say(self, text: str, *, stays: bool = False) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(_SAID_SECONDS, lambda: self.say("")) if text and not stays else None
        if text != self._said:
            self._said = text
            self.post_message(self.Changed())

    def complain(self, text: str) -> None:
        """Show `text` until the user clears it or asks for something else. Later news does not replace it."""
        self._problems = [text, *(each for each in self._problems if each != text)]
        self.say("")
        self.post_message(self.Changed())

    def clear(self) -> bool:
        """Return whether there was anything to clear."""
        had_text, self._problems = bool(self._problems or self._said), []
        self.say("")
        self.post_message(self.Changed())
        return had_text

    def show(self, summary: str, width: int, room: int) -> int:
        """Fill at most `room` rows, and return how many."""
        rows = wrapped(one_line(self._said), width, "bold") if self._said else []
        rows += (row for problem in self._problems for row in wrapped(one_line(problem), width, RED))
        if len(rows) > room:
            rows = rows[:room]
            rows[-1].truncate(width - 1)
            rows[-1].append("…")
        text = Text("\n").join(rows or [Text(summary)])
        if text != self.content:
            self.update(text)
        return len(rows) or 1
