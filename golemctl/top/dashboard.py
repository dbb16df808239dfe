"""The main screen: it lays out its parts, draws the inbox into them, and moves about in it."""

import time

from rich.text import Text
from textual.app import App, ComposeResult
from textual.containers import Vertical
from textual.screen import Screen
from textual.widgets import Static

from golemctl.top import answering, keys, layout
from golemctl.top.context import Context
from golemctl.top.inbox import Inbox
from golemctl.top.pages import wrapped
from golemctl.top.preview import Preview
from golemctl.top.prompt_pane import PromptPane
from golemctl.top.requests import Requests
from golemctl.top.status import Status
from golemctl.top.table import SessionTable
from golemd.approval import UNREAD_SECONDS
from golemd.protocol.model import SessionInfo
from golemd.protocol.text import one_line


class Dashboard(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = ""

    def __init__(self, app: App[None], inbox: Inbox) -> None:
        super().__init__()
        self.inbox, self.is_zoomed = inbox, False
        self.table, self.preview, self.prompt, self.status = SessionTable(), Preview(), PromptPane(), Status()
        self._notes, self._hint, self._gap = Static(), Static(id="hint"), Static(id="gap")
        self.context = Context(app, inbox, self.status, Requests(app, self.status))

    def compose(self) -> ComposeResult:
        yield Vertical(self.table, self._notes, self.preview, self._gap, self.prompt, self._hint, id="parts")
        yield self.status
        yield keys.KeyFooter(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.set_interval(1, self.table.draw_rows)
        self.draw()

    def on_resize(self) -> None:
        self.draw()

    def on_screen_resume(self) -> None:
        self.prompt.refresh()  # what was painted under a dialog has not counted as seen
        self.prompt.distrust_clicks()
        self.draw()

    def on_status_changed(self) -> None:
        self.draw()

    def on_preview_view_changed(self) -> None:
        self.draw()

    def on_prompt_pane_changed(self) -> None:
        self._draw_hint()

    def draw(self, unread_seconds: float = UNREAD_SECONDS) -> None:
        """Bring every part up to date. A part repaints only if what it shows has changed."""
        inbox, (width, height) = self.inbox, self.app.size
        self.prompt.show(inbox.selected, (width - 1, height), unread_seconds)  # less the scrollbar
        room = height - 1 - self.status.show(inbox.summary(), width, max(height // 4, 1))
        room -= self._draw_notes(width, max(height // 5, 1))
        rows = len(self.prompt.reading.rows) if self.prompt.reading else 0
        wants_preview = self.preview.view != "screen"
        heights = layout.share(
            room, height, len(inbox.listed), rows, wants_preview=wants_preview, is_zoomed=self.is_zoomed
        )
        self.table.display, self.table.styles.height = heights.sessions > 0, heights.sessions + 1
        self.table.show(inbox, width, heights.sessions)
        self.prompt.styles.height = heights.prompt + 1
        shown = inbox.selected if heights.has_preview else None
        self.preview.display, self._gap.display = bool(shown), not shown and heights.rest > 0
        self.preview.show(shown, inbox.branch_of(shown) if shown else "", width)
        self._draw_hint()

    def select(self, session: SessionInfo | None) -> None:
        if session:
            self.inbox.select(session)
            self.status.say("")
            self.draw(UNREAD_SECONDS / 2)  # the user expects another prompt
            self.table.reveal_selection()

    def move(self, step: int) -> None:
        if listed := self.inbox.listed:
            place = self.inbox.place
            self.select(listed[0 if place is None else (place + step) % len(listed)])

    def turn_page(self, step: int, *, prefers_prompt: bool = False) -> None:
        is_long = self.prompt.reading and self.prompt.max_scroll_y > 0
        is_previewing = self.preview.display and (self.is_zoomed or self.preview.view != "screen")
        if is_long and (prefers_prompt or not is_previewing):
            self.prompt.turn_page(step)
            self.status.say("")
        else:
            self.scroll_preview(0, step * max(self.preview.lines.size.height - 1, 1))

    def scroll_preview(self, right: int, down: int) -> None:
        left, top = self.preview.lines.scroll_offset
        self.preview.lines.scroll_to(left + right, top + down, animate=False)

    def _draw_notes(self, width: int, room: int) -> int:
        rows = [row for note in self.inbox.notes() for row in wrapped(one_line(note), width - 2)]
        if len(rows) > room:
            rows[room - 1 :] = [Text(one_line(rows[room - 1].plain, max(width - 4, 1)) + " …")]
        text = Text("\n").join(Text("  ") + row for row in rows)
        self._notes.display = bool(rows)
        if text != self._notes.content:
            self._notes.update(text)
        return len(rows)

    def _draw_hint(self) -> None:
        reading = self.prompt.reading
        self._hint.display = reading is not None
        if reading and (hint := answering.hint(reading, time.monotonic())) != self._hint.content:
            self._hint.update(hint, layout=False)
