"""The terminals attached to one session: whose size it takes, where the focus is, and what each is shown."""

from typing import TYPE_CHECKING

import trio

from golemd.protocol.model import Size, TerminalFacts
from golemd.sessions.attach.attachment import Attachment
from golemd.sessions.input.origin import Origin
from golemd.terminal.screen import Effects

if TYPE_CHECKING:
    from golemd.sessions.session import Session

_MIN_COLS = 20  # history is counted in wrapped rows, so a very narrow screen would destroy it
_FOCUS_REPORTS = {True: b"\x1b[I", False: b"\x1b[O"}


class Audience:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self.attachments: list[Attachment] = []
        self._driver: Attachment | None = None  # the writable one that attached or typed last
        self._terminals: dict[Attachment, TerminalFacts] = {}

    @property
    def is_focused(self) -> bool:
        return any(attachment.focused for attachment in self.attachments)

    def is_watched(self, within_seconds: float) -> bool:
        """A terminal that does not report its focus counts for a while after it was last used."""
        recently = trio.current_time() - within_seconds
        return any(a.is_pipe or a.focused or (a.focused is None and a.last_active > recently) for a in self.attachments)

    def join(self, attachment: Attachment, terminal: TerminalFacts | None) -> None:
        """Follow with `leave`."""
        if terminal:
            self._terminals[attachment] = terminal
        self._drive(attachment)
        self.attachments.append(attachment)
        attachment.start(self._session.screen)
        if self._session.has_exited:
            attachment.end()
        self._session.observer.attended(self._session, typed=False)

    def leave(self, attachment: Attachment) -> None:
        if attachment.is_pasting and self._session.pty:
            self._session.pty.end_paste()
        if attachment.focused:
            self.focus(attachment, False)
        self.attachments.remove(attachment)
        self._terminals.pop(attachment, None)
        attachment.leave()
        if self._driver is attachment:
            self._driver = None

    def show(self, effects: Effects) -> None:
        if effects.shown and self.attachments:
            self.pass_on(bytes(effects.shown), effects.rang)
        if effects.clipboard_query and self._driver:
            self._driver.show(effects.clipboard_query)

    def pass_on(self, output: bytes, rang: bool = False) -> None:
        for attachment in self.attachments:
            attachment.show(output, rang)

    async def keep_up(self) -> None:
        if self._driver:
            await self._driver.keep_up()

    def looked(self) -> None:
        for attachment in self.attachments:
            attachment.looked()

    def end(self) -> None:
        for attachment in self.attachments:
            attachment.end()

    def input(self, attachment: Attachment, data: bytes, origin: Origin, *, typed: bool, paste_open: bool) -> None:
        # A key is no answer to something that a notice kept from view. A paste must stay whole.
        unseen = typed and attachment.dismiss_notice() and not (paste_open or attachment.is_pasting)
        if unseen or attachment.read_only or not (typed or self._driver in (attachment, None)):
            return
        if typed:
            attachment.last_active = trio.current_time()
        if typed and self._driver is not attachment:
            self._drive(attachment)
        attachment.is_pasting = paste_open
        if typed:
            self._session.input.yield_to_person()
            self._session.write(data, origin, paste_open=paste_open)
            self._session.observer.attended(self._session, typed=True)
        elif self._session.pty and not self._session.input.typist:
            self._session.pty.write(data, paste_open=paste_open)

    def resize(self, attachment: Attachment, size: Size) -> None:
        attachment.size = size
        if self._driver in (attachment, None):
            self._drive(attachment)
        attachment.sizes_changed(self._session.screen)

    def focus(self, attachment: Attachment, focused: bool) -> None:
        session = self._session
        attachment.focused = focused
        session.observer.focus_changed(session)
        if session.pty and not attachment.read_only and session.screen.wants_focus_reports:
            session.pty.reply(
                _FOCUS_REPORTS[any(bool(other.focused) and not other.read_only for other in self.attachments)]
            )

    def learn(self, attachment: Attachment, terminal: TerminalFacts) -> None:
        self._terminals[attachment] = terminal
        if self._driver is attachment:
            self._session.learn(terminal)

    def _drive(self, attachment: Attachment) -> None:
        if attachment.read_only:
            return
        session, size = self._session, attachment.size
        self._driver = attachment
        if terminal := self._terminals.get(attachment):
            session.learn(terminal)
        if size and not attachment.keep_size and size != session.screen.size:
            session.resize(Size(max(size.cols, min(_MIN_COLS, session.screen.size.cols)), size.rows))
            for other in self.attachments:
                other.sizes_changed(session.screen)
