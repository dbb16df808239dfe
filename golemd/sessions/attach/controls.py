"""What attached terminals do to a session: join and leave, type, resize it, and move the focus."""

import trio

from golemd.drive.driver import Driver
from golemd.drive.origin import Origin
from golemd.protocol.model import Size, TerminalFacts
from golemd.sessions.attach.attachment import Attachment
from golemd.sessions.door import Door
from golemd.sessions.terminal import Terminal

_MIN_COLS = 20  # history is counted in wrapped rows, so a very narrow screen would destroy it
_FOCUS_REPORTS = {True: b"\x1b[I", False: b"\x1b[O"}


class Controls:
    def __init__(self, terminal: Terminal, driver: Driver, door: Door) -> None:
        self._terminal, self._audience, self._driver, self._door = terminal, terminal.audience, driver, door
        self._facts: dict[Attachment, TerminalFacts] = {}

    def join(self, attachment: Attachment, facts: TerminalFacts | None) -> None:
        """Start to show the session to `attachment`, until `leave`."""
        if facts:
            self._facts[attachment] = facts
        self._lead(attachment)
        attachment.start(self._terminal.screen)
        self._audience.attachments.append(attachment)
        if not self._terminal.pty:
            attachment.end()
        self._door.note_attention()

    def leave(self, attachment: Attachment) -> None:
        if attachment.is_pasting and self._terminal.pty:
            self._terminal.pty.end_paste()
        if attachment.focused:
            self.focus(attachment, False)
        self._audience.attachments.remove(attachment)
        self._facts.pop(attachment, None)
        attachment.leave()
        if self._audience.leader is attachment:
            self._audience.leader = None

    def input(self, attachment: Attachment, data: bytes, origin: Origin, *, typed: bool, paste_open: bool) -> None:
        # A key is no answer to something that a notice kept from view. A paste must stay whole.
        unseen = typed and attachment.dismiss_notice() and not (paste_open or attachment.is_pasting)
        if unseen or attachment.read_only or not (typed or self._audience.leader in (attachment, None)):
            return
        attachment.is_pasting = paste_open
        if typed:
            attachment.last_active = attachment.last_used = trio.current_time()
            if self._audience.leader is not attachment:
                self._lead(attachment)
            self._driver.yield_to_person()
            self._door.write(data, origin, paste_open=paste_open, typed=True)
        elif self._terminal.pty and not self._driver.typist:
            self._terminal.pty.write(data, paste_open=paste_open)

    def resize(self, attachment: Attachment, size: Size) -> None:
        attachment.size = size
        if self._audience.leader in (attachment, None):
            self._lead(attachment)
        attachment.sizes_changed(self._terminal.screen)

    def focus(self, attachment: Attachment, focused: bool) -> None:
        attachment.focused = focused
        if focused:
            attachment.last_used = trio.current_time()
            if self._audience.leader is None:  # such as after a look from a popup
                self._lead(attachment)
        self._door.note_focus()
        if self._terminal.pty and not attachment.read_only and self._terminal.screen.wants_focus_reports:
            has_focus = any(other.focused and not other.read_only for other in self._audience.attachments)
            self._terminal.pty.reply(_FOCUS_REPORTS[has_focus])

    def learn(self, attachment: Attachment, facts: TerminalFacts) -> None:
        self._facts[attachment] = facts
        if self._audience.leader is attachment and facts != self._terminal.facts:
            self._terminal.learn(facts)
            self._door.save()

    def _lead(self, attachment: Attachment) -> None:
        if attachment.read_only:
            return
        self._audience.leader, screen, size = attachment, self._terminal.screen, attachment.size
        if facts := self._facts.get(attachment):
            self.learn(attachment, facts)
        if size and not attachment.keep_size and size != screen.size:
            self._terminal.resize(Size(max(size.cols, min(_MIN_COLS, screen.size.cols)), size.rows))
            self._door.save()
            for other in self._audience.attachments:
                other.sizes_changed(screen)
