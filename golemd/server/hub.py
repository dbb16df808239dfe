"""Where what happens to sessions becomes alerts and events."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import trio

from golemd.alerts.alert import Alert
from golemd.alerts.desktop import DesktopChannel
from golemd.alerts.notifier import Notifier
from golemd.config import AlertSettings
from golemd.detect.settle.status import Change
from golemd.protocol import messages
from golemd.protocol.model import AlertKind, AnyEvent, HistoryEntry, RemovedEvent, RenamedEvent, StateEvent
from golemd.sessions.session import Session
from golemd.store.answer_log import AnswerLog
from golemd.store.record import AlertNote
from golemd.wakeup import Wakeup

News = messages.Happened | messages.Bell
_MAX_UNREAD_EVENTS = 10_000


class Hub:
    """The sessions' Observer."""

    def __init__(self, settings: AlertSettings, desktop: DesktopChannel, history: AnswerLog) -> None:
        self.history = history
        self.notifier = Notifier(settings, desktop, self._fired, self._command_started, self._ring)
        self.sessions: Mapping[str, Session] = {}
        self._policy = self.notifier.policy
        self._listings: set[Wakeup] = set()
        self._subscribers: dict[trio.MemorySendChannel[News], str | None] = {}

    @contextmanager
    def subscription(self, session_id: str | None) -> Iterator[trio.MemoryReceiveChannel[News]]:
        """The channel ends if its reader falls too far behind."""
        sender, receiver = trio.open_memory_channel[News](_MAX_UNREAD_EVENTS)
        self._subscribers[sender] = session_id
        try:
            yield receiver
        finally:
            self._subscribers.pop(sender, None)

    @contextmanager
    def listing_changes(self) -> Iterator[Wakeup]:
        self._listings.add(changed := Wakeup())
        try:
            yield changed
        finally:
            self._listings.discard(changed)

    def appeared(self, session: Session, *, adopted: bool) -> None:
        if not adopted:
            self._publish(state_event(session))
        note, now = session.record.alert, trio.current_time()
        if not note:
            self._policy.withdraw(session.id)
        elif note.fired:
            alert = Alert(note.kind, session.info(), note.worked)
            self._policy.restore(alert, now - (time.time() - note.raised), now, command_ran=note.command_ran)
        else:
            self._set_alert(session, note.kind, note.worked)
        self.notifier.wake()

    def changed(self, session: Session, change: Change, *, new_state: bool) -> None:
        if new_state:
            self._publish(state_event(session))
        kind: AlertKind | None = None
        if session.state == "blocked":
            kind = "blocked"
        elif change.turn_work is not None and change.status.error:
            kind = "failed"
        elif change.turn_work is not None and change.turn_work >= self._policy.settings.min_turn_seconds:
            kind = None if session.input.is_awaited else "finished"
        self._set_alert(session, kind, change.turn_work or 0)

    def exited(self, session: Session) -> None:
        self._publish(state_event(session))
        watched = session.audience.is_watched(self._policy.settings.min_turn_seconds)
        self._set_alert(session, None if session.record.killed or watched else "exited")

    def answering(self, session: Session) -> None:
        self._policy.hold(session.id, trio.current_time())

    def prompt_closed(self, entry: HistoryEntry) -> None:
        self.history.add(entry)

    def attended(self, session: Session, *, typed: bool) -> None:
        if session.record.unseen:
            session.mark_seen()
            self._note_listing_change()
        if typed:
            self._policy.note_typing(session.id, trio.current_time())
        alert = self._policy.alert_of(session.id)
        if alert and alert.kind != "blocked":  # a question stays until it is answered
            self._set_alert(session, None)

    def focus_changed(self, session: Session) -> None:
        self._policy.note_focus(session.id, session.audience.is_focused)
        self.notifier.wake()

    def renamed(self, session: Session, previous: str) -> None:
        self._publish(RenamedEvent(time.time(), session.name, session.id, previous))
        if alert := self._policy.alert_of(session.id):
            alert.session = session.info()
            self.notifier.wake()

    def removed(self, session: Session) -> None:
        self._publish(RemovedEvent(time.time(), session.name, session.id))
        self._policy.forget(session.id)
        self.notifier.wake()

    def _set_alert(self, session: Session, kind: AlertKind | None, worked: float = 0) -> None:
        if kind:
            self._policy.raise_alert(Alert(kind, session.info(), worked), trio.current_time())
        else:
            self._policy.withdraw(session.id)
        if kind or session.record.alert:
            session.record.alert = AlertNote(kind, time.time(), worked) if kind else None
            session.save()
        self.notifier.wake()

    def _command_started(self, alert: Alert) -> None:
        session = self.sessions[alert.session.id]
        if session.record.alert:
            session.record.alert.command_ran = True
            session.save()

    def _fired(self, alert: Alert) -> None:
        session = self.sessions[alert.session.id]
        if session.record.alert:
            session.record.alert.fired, session.record.unseen = True, alert.kind != "blocked"
            session.save()
        self._publish(alert.event(time.time()))

    def _ring(self, alerts: list[Alert]) -> None:
        for session in self.sessions.values():
            for attachment in session.audience.attachments:
                attachment.ring()
        self._deliver(messages.Bell(), {alert.session.id for alert in alerts})

    def _publish(self, event: AnyEvent) -> None:
        self._deliver(messages.Happened(event), {event.session_id})
        self._note_listing_change()

    def _note_listing_change(self) -> None:
        for changed in self._listings:
            changed.set()

    def _deliver(self, news: News, session_ids: set[str]) -> None:
        for sender, wanted in list(self._subscribers.items()):
            if wanted is None or wanted in session_ids:
                try:
                    sender.send_nowait(news)
                except trio.WouldBlock:
                    del self._subscribers[sender]
                    sender.close()


def state_event(session: Session) -> StateEvent:
    return StateEvent(time.time(), session.name, session.id, session.state, session.prompt, session.exit_code)
