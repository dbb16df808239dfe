"""The selected session's prompt, and the record of which of its rows have really been painted.

Only a page that was painted counts as seen. Rows that a jump of the scrollbar or a burst of keys passes over do not.
"""

import math
import time

from rich.text import Text
from textual.geometry import Offset, Region
from textual.message import Message
from textual.strip import Strip

from golemctl.top.lines import Lines
from golemctl.top.reading import Reading, Window
from golemd.approval import UNREAD_SECONDS
from golemd.protocol.model import SessionInfo
from golemd.protocol.text import one_line


class PromptPane(Lines):
    class Changed(Message):
        """More has been seen, or the prompt may now be answered."""

    def __init__(self) -> None:
        super().__init__()
        self.reading: Reading | None = None
        self._origin: int | None = None  # the terminal's row for the prompt's first, as last painted
        self._moved_at = -math.inf
        self._title = ""
        self._gone: tuple[Reading, float] | None = None  # the last prompt that went from under the user, and when

    def show(self, session: SessionInfo | None, window: Window, unread_seconds: float) -> None:
        if (open_so_far := self.reading) and session and session.id == open_so_far.session.id:
            self._gone = self._gone if open_so_far.is_of(session) else (open_so_far, time.monotonic())
        if not session or not session.prompt:
            self.reading = None
        elif self.reading and self.reading.is_of(session):
            self.reading.follow(session, session.prompt)
        else:
            self.reading = Reading(session, session.prompt, unread_seconds)
            self.scroll_to(y=0, animate=False)
        self.display = self.reading is not None
        if reading := self.reading:
            if reading.window != window:
                reading.fit(window)
                self.refresh()  # the rows may look as before, and still have to be seen anew
            self.show_lines([row.text for row in reading.rows])
            self._set_title(reading)

    def just_closed(self, now: float) -> Reading | None:
        """Return a prompt for text that a key pressed at `now` may still have been meant for."""
        reading, at = self._gone or (None, 0)
        return reading if reading and not reading.prompt.options and now < at + UNREAD_SECONDS else None

    def turn_page(self, step: int) -> None:
        """Go a page on or back. After the last page comes the first row that was missed, or else the first page."""
        top = self.scroll_offset.y + step * self.scrollable_content_region.height
        if step > 0 and self.scroll_offset.y >= self.max_scroll_y:
            top = (self.reading and self.reading.first_unseen) or 0
        self.scroll_to(y=top, animate=False)

    def option_at(self, point: Offset) -> int | None:
        """Return the option whose words are at this point of the terminal."""
        region = self.scrollable_content_region
        if not self.reading or not region.contains_point(point):
            return None
        rows = self.reading.rows[point.y - region.y + self.scroll_offset.y :]
        return rows[0].option if rows and point.x - region.x <= rows[0].text.cell_len else None

    def distrust_clicks(self) -> None:
        self._moved_at = time.monotonic()

    def has_just_moved(self, now: float) -> bool:
        """Whether another row may have been under the pointer when the user decided to click."""
        return self._origin != self._present_origin() or now < self._moved_at + UNREAD_SECONDS / 2

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual also asks for single lines, to learn what is under the pointer. That paints nothing.
        if self.reading and crop.height > 1 and self.app.screen is self.screen:
            if self._origin != self._present_origin():
                self._origin = self._present_origin()
                self.distrust_clicks()
            self.call_after_refresh(self._note_painted, self.reading, self.reading.window, self._rows_in_sight())
        return super().render_lines(crop)

    def _present_origin(self) -> int:
        return self.scrollable_content_region.y - self.scroll_offset.y

    def _rows_in_sight(self) -> range:
        """Return the rows that the layout has put in the window at their full width."""
        if not self.reading or not self.region:
            return range(0)
        visible = self.scrollable_content_region.intersection(self.screen.find_widget(self).clip)
        first = visible.y - self._present_origin()
        count = visible.height if visible.width >= self.reading.window[0] else 0
        return range(first, min(first + count, len(self.reading.rows)))

    def _note_painted(self, reading: Reading, window: Window, rows: range) -> None:
        if reading is self.reading and self.app.screen is self.screen:
            still = self._rows_in_sight()
            self._set_title(reading)
            if reading.note_shown(window, range(max(rows.start, still.start), min(rows.stop, still.stop))):
                self.post_message(self.Changed())
                self.set_timer(reading.unread_seconds + 0.01, lambda: self.post_message(self.Changed()))

    def _set_title(self, reading: Reading) -> None:
        rows, total = self._rows_in_sight(), len(reading.rows)
        place = f" … rows {rows.start + 1}-{rows.stop} of {total}" if 0 < len(rows) < total else ""
        if (title := f"{one_line(reading.session.name)} asks{place}") != self._title:
            self._title, self.border_title = title, Text(title)
