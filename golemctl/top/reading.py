"""One prompt in `top`: its rows, which of them have been on the screen, and the ticks made so far."""

import math
import time

from rich.cells import chop_cells
from rich.text import Text

from golemd.approval import Offer, Shown, offer
from golemd.protocol.model import Prompt
from golemd.protocol.text import one_line

_MARGIN = 2  # for the marks that tell a new line from one that was wrapped
_MIN_COLUMNS = 10


class Reading:
    def __init__(self, prompt: Prompt, unread_seconds: float) -> None:
        """A key counts once the prompt has been on the screen for `unread_seconds`."""
        self.prompt, self.unread_seconds = prompt, unread_seconds
        self.ticked = {index for index, label in enumerate(prompt.options) if label in prompt.selected}
        self.wants_text = False  # for the option that is chosen next
        self._shown_at = math.inf
        self._window = (0, 0)
        self._rows: list[tuple[int | None, Text]] = []  # each with its option, if it is part of one
        self._seen: set[int] = set()
        self._page = range(0)

    def is_of(self, prompt: Prompt) -> bool:
        """Whether `prompt` is this one, apart from the program's own ticks."""
        return all(
            getattr(prompt, key) == getattr(self.prompt, key) for key in ("id", "question", "context", "options")
        )

    def is_fresh(self, now: float) -> bool:
        return now < self._shown_at + self.unread_seconds

    @property
    def offer(self) -> Offer:
        unseen = {option for number, (option, _) in enumerate(self._rows) if number not in self._seen}
        labels = set(range(len(self.prompt.options))) - unseen
        return offer(self.prompt, Shown(bool(self._seen) and None not in unseen, labels))

    @property
    def objection(self) -> str:
        """Say why not every answer may be given, and what to do about that."""
        found = self.offer
        fix = "Enter attaches" if found.is_final else "Space shows more"
        return found.reason and f"{found.reason}; {fix}."

    def tick(self, option: int) -> None:
        self.ticked ^= {option}
        self._rows = self._wrapped()

    def turn_page(self, step: int) -> None:
        """Go a page on or back. After the last page comes the first."""
        onward = self._page.stop if self._page.stop < len(self._rows) else 0
        start = onward if step > 0 else max(self._page.start - len(self._page), 0)
        self._page = range(start, start + len(self._page))

    def draw(self, window: tuple[int, int], room: int) -> tuple[Text, range]:
        """Return the pane's text for `room` rows, and the page that it starts with. A new window size starts afresh."""
        if window != self._window:
            self._window, self._seen, self._page = window, set(), range(0)
            self._rows = self._wrapped()
        length = min(max(room - 1, 1), len(self._rows))
        start = min(self._page.start, len(self._rows) - length)
        self._page = range(start, start + length)
        return Text("\n").join([*(self._rows[number][1] for number in self._page), self._footer()]), self._page

    def note_shown(self, window: tuple[int, int], rows: range) -> bool:
        """Note that these rows have reached the screen. Return whether any had not before."""
        if window != self._window or window[0] < _MIN_COLUMNS or self._seen.issuperset(rows):
            return False
        self._seen.update(rows)
        self._shown_at = min(self._shown_at, time.monotonic())
        return True

    def _footer(self) -> Text:
        page, prompt = self._page, self.prompt
        place = f"… rows {page.start + 1}-{page.stop} of {len(self._rows)}. " * (len(page) < len(self._rows))
        if self.is_fresh(time.monotonic()):
            hint = ""
        elif self.objection:
            hint = self.objection
        elif prompt.multiple:
            hint = "A digit ticks, a submits, s types the choices."
        else:
            hint = "A digit answers, w adds text, s types a label." if prompt.options else "s types the answer."
        return Text(place + hint, "italic")

    def _wrapped(self) -> list[tuple[int | None, Text]]:
        prompt = self.prompt
        lines: list[tuple[int | None, str, str, str]] = [(None, "", prompt.question, "bold")]
        lines += ((None, "│ ", line, "cyan") for line in prompt.context.split("\n") if prompt.context)
        for index, label in enumerate(prompt.options):
            box = ("[x] " if index in self.ticked else "[ ] ") * prompt.multiple
            lines.append((index, "", f"{index + 1} {box}{label}", ""))
        width = max(self._window[0], _MIN_COLUMNS) - _MARGIN
        return [
            (option, Text(("↪ " if number else mark) + piece, style))
            for option, mark, line, style in lines
            for number, piece in enumerate(chop_cells(one_line(line.expandtabs(4)), width) or [""])
        ]
