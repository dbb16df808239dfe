"""The selected session's screen, last reply, diff or details."""

import threading
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widgets import Static, Tab, Tabs

from golemctl.top import pages
from golemctl.top.columns import folder_of
from golemctl.top.feeds import News, host_named, start_feed
from golemctl.top.lines import Lines
from golemd.client import ClientError, Golem, SessionInfo
from golemd.client.stream import Stream
from golemd.protocol import messages
from golemd.protocol.text import one_line

VIEWS = ("screen", "reply", "diff", "details")
_SETTLE_SECONDS = 0.06  # a held arrow key must not open a connection for each row that it passes
_DIFF_SECONDS = 5
_FRAME_SECONDS = 0.2  # a spinner is not worth more than five frames a second


class Preview(Vertical):
    class ViewChanged(Message):
        """The user has chosen another view."""

    def __init__(self) -> None:
        super().__init__()
        self.view, self.lines = VIEWS[0], Lines()
        self._tabs, self._title = Tabs(*(Tab(view.capitalize(), id=view) for view in VIEWS)), Static()
        self._tabs.can_focus = False
        self._subject: object = None  # the session and the view
        self._version: object = None  # and all that makes its page out of date
        self._ticket = 0  # what arrives with an earlier one is dropped
        self._feed: Stream | None = None
        self._next_frame: tuple[int, str] | None = None
        self._is_drawing = False

    def compose(self) -> ComposeResult:
        yield Horizontal(self._tabs, self._title)
        yield self.lines

    def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        self.view = self._tabs.active or VIEWS[0]
        self.post_message(self.ViewChanged())

    def next_view(self, step: int) -> None:
        self.view = self._tabs.active = VIEWS[(VIEWS.index(self.view) + step) % len(VIEWS)]

    def show(self, session: SessionInfo | None, branch: str, width: int) -> None:
        width -= 1  # for the scrollbar
        subject = session and (session.id, session.pid, self.view)
        is_fetched = self.view in ("reply", "diff")
        version = session and is_fetched and (session.state, session.since, session.changes, session.reply, width)
        title = Text(one_line(f"{session.name} in {folder_of(session)}") if session else "")
        if title != self._title.content:
            self._title.update(title)
        if subject != self._subject:
            self.lines.show_lines([])
            self.lines.follows_end = self.view == "screen"
            self.lines.scroll_to(0, 0, animate=False)
        if (subject, version) != (self._subject, self._version):
            self._subject, self._version, self._ticket = subject, version, self._ticket + 1
            if self._feed:
                self._feed.close()
            if session and self.view != "details":
                self.set_timer(_SETTLE_SECONDS, partial(self._load, self._ticket, session, width))
        if session and self.view == "details":
            self.lines.show_lines(*pages.details_page(session, branch, width))

    def _load(self, ticket: int, session: SessionInfo, width: int) -> None:
        if ticket == self._ticket and self.view == "screen":
            request = messages.Follow(session.id, picture=True)
            self._feed = start_feed(session.host, request, partial(self._receive_screen, ticket))
        elif ticket == self._ticket:
            if not self.lines.virtual_size.height:
                self.lines.show_lines(*pages.note_page("Reading…", width))
            threading.Thread(target=self._fetch, args=(ticket, session, self.view, width), daemon=True).start()

    def _fetch(self, ticket: int, session: SessionInfo, view: str, width: int) -> None:
        golem = Golem(host=host_named(session.host), via="top")
        try:
            if view == "reply":
                page = pages.reply_page(session, golem.last(session.id), width)
            else:
                page = pages.diff_page(session, golem.diff(session.id), width)
        except ClientError as error:
            page = pages.note_page(str(error), width)
        self.call_later(self._show_page, ticket, page)
        if view == "diff":  # nothing tells of a file that changes
            self.call_later(self.set_timer, _DIFF_SECONDS, partial(self._load, ticket, session, width))

    def _show_page(self, ticket: int, page: pages.Page) -> None:
        if ticket == self._ticket:
            self.lines.show_lines(*page)

    def _receive_screen(self, ticket: int, news: News) -> None:
        """Keep only the latest screen. This runs on the feed's thread, also while a session is attached."""
        if isinstance(news, messages.Sight) and ticket == self._ticket:
            is_first = not self.lines.virtual_size.height and not self._next_frame
            self._next_frame = ticket, news.text
            if is_first or not self._is_drawing:
                self._is_drawing = True
                self.call_later(self._draw_frame)

    def _draw_frame(self) -> None:
        self._is_drawing = False
        frame, self._next_frame = self._next_frame, None
        if frame and frame[0] == self._ticket:
            self._is_drawing = True
            self.set_timer(_FRAME_SECONDS, self._draw_frame)
            self.lines.show_lines(*pages.screen_page(frame[1]))
