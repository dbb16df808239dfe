"""The bridge from the sessions' events to alerts."""

import time
from collections.abc import Mapping

import trio

from golemd.alerts.alert import Alert, Card
from golemd.alerts.desktop import DesktopChannel
from golemd.alerts.notifier import Notifier
from golemd.config import AlertSettings
from golemd.protocol import messages
from golemd.protocol.model import AlertKind, SessionInfo
from golemd.server.bus import EventBus
from golemd.sessions import events
from golemd.sessions.session import Session
from golemd.store.record import AlertNote


class AlertBridge:
    def __init__(
        self, settings: AlertSettings, desktop: DesktopChannel, bus: EventBus, sessions: Mapping[str, Session]
    ) -> None:
        self.notifier = Notifier(settings, desktop, self._on_fire, self._on_command, self._ring)
        self._policy, self._bus, self._sessions = self.notifier.policy, bus, sessions

    def listen(self, event: events.Event) -> None:
        policy, now = self._policy, trio.current_time()
        match event:
            case events.Attended():
                self._on_attention(event, now)
                return
            case events.Appeared(session, alert=AlertNote(fired=True) as note):
                alert = _alert(note.kind, session, note.worked)
                policy.restore(alert, now - (time.time() - note.raised), now, command_ran=note.command_ran)
            case events.Appeared(session, alert=note):
                self._raise(note.kind, session, note.worked) if note else self._withdraw(session.id)
            case events.Changed(session) if kind := self._kind_of(event):
                self._raise(kind, session, event.turn_work or 0)
            case events.Exited(session, is_expected=False):
                self._raise("exited", session, 0)
            case events.Changed(session) | events.Exited(session):
                self._withdraw(session.id)
            case events.FocusChanged(session_id, focused):
                policy.note_focus(session_id, focused)
            case events.Renamed(session) | events.Redrawn(session) if shown := policy.alert_of(session.id):
                shown.session = _alert(shown.kind, session, shown.worked).session
            case events.Removed(session):
                policy.forget(session.id)
        self.notifier.wake()

    def _kind_of(self, change: events.Changed) -> AlertKind | None:
        if change.session.state == "blocked":
            return "blocked" if change.session.needs_you else None
        if change.turn_work is None:
            return None
        if change.session.error:
            return "failed"
        is_news = change.turn_work >= self._policy.settings.min_turn_seconds and not change.is_awaited
        return "finished" if is_news else None

    def _on_attention(self, event: events.Attended, now: float) -> None:
        if event.answering:
            self._policy.hold(event.session_id, now)
        if event.typed:
            self._policy.note_typing(event.session_id, now)
        alert = self._policy.alert_of(event.session_id)
        if alert and alert.kind != "blocked":  # a question stays until it is answered
            self._withdraw(event.session_id)
            self.notifier.wake()

    def _raise(self, kind: AlertKind, session: SessionInfo, worked: float) -> None:
        self._policy.raise_alert(_alert(kind, session, worked), trio.current_time())
        self._sessions[session.id].set_alert(AlertNote(kind, time.time(), worked))

    def _withdraw(self, session_id: str) -> None:
        self._policy.withdraw(session_id)
        self._sessions[session_id].set_alert(None)

    def _on_command(self, alert: Alert) -> None:
        self._sessions[alert.session.id].note_alert(command_ran=True)

    def _on_fire(self, alert: Alert) -> None:
        session = self._sessions[alert.session.id]
        with session.barrier("firing the alert"):
            session.note_alert(fired=True)
            self._bus.publish(alert.event(time.time()))

    def _ring(self, alerts: list[Alert]) -> None:
        for session in self._sessions.values():
            with session.barrier("ringing"):
                session.terminal.audience.ring()
        self._bus.deliver(messages.Bell(), {alert.session.id for alert in alerts})


def _alert(kind: AlertKind, session: SessionInfo, worked: float) -> Alert:
    alert = Alert(kind, session, worked)
    Card.of([alert])  # a fault in its wording shows here, behind that session's barrier, and not among all the cards
    return alert
