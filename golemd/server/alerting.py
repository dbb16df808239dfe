"""The bridge from the sessions' events to alerts."""

import time
from collections.abc import Mapping

import trio
from msgspec.structs import replace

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
        self._untold_holds: set[str] = set()  # the sessions whose queue was held while a prompt had the alert

    def listen(self, event: events.Event) -> None:
        policy, now = self._policy, trio.current_time()
        match event:
            case events.Attended():
                self._on_attention(event, now)
                return
            case events.Appeared(session, alert=note):
                self._on_appearance(session, note, now)
            case events.Changed():
                self._on_change(event)
            case events.TurnEnded(session, worked, wants_user):
                if wants_user or worked >= policy.settings.min_turn_seconds:
                    self._raise("finished", session, worked)
            case events.QueueHeld(session):
                self._on_queue_held(session)
            case events.Exited(session, is_expected=False):
                self._raise("exited", session, 0)
                self._ring_before_leaving(session)
            case events.Exited(session):
                self._withdraw(session.id)
            case events.MuteChanged(session):
                self._on_mute(session)
            case events.FocusChanged(session_id, focused):
                policy.note_focus(session_id, focused)
                policy.note_look(session_id, now)
            case events.Renamed(session) | events.Redrawn(session) | events.Updated(session):
                self._reword(session)
            case events.Removed(session):
                policy.forget(session.id)
                self._untold_holds.discard(session.id)
        self.notifier.wake()

    def _on_appearance(self, session: SessionInfo, note: AlertNote | None, now: float) -> None:
        self._policy.note_mute(session.id, session.muted_until is not None)
        if note and note.fired and not session.muted_until:
            alert = self._alert(note.kind, session, note.worked)
            alert.is_reminder = note.reminded
            self._policy.restore(alert, now - (time.time() - note.raised), now, command_ran=note.command_ran)
        elif note:
            self._raise(note.kind, session, note.worked)
        else:
            self._withdraw(session.id)

    def _on_mute(self, session: SessionInfo) -> None:
        has_begun = self._policy.note_mute(session.id, session.muted_until is not None)
        if has_begun and (shown := self._policy.alert_of(session.id)):
            self._raise(shown.kind, session, shown.worked)

    def _on_change(self, change: events.Changed) -> None:
        session, shown = change.session, self._policy.alert_of(change.session.id)
        if session.state == "blocked" and self._sessions[session.id].is_asking:
            self._raise("blocked", session, 0)
        elif (change.ends_turn and session.error) or (session.id in self._untold_holds and session.queue_problem):
            self._untold_holds.discard(session.id)
            self._raise("failed", session, 0)
        elif not (shown and shown.is_about_queue):
            self._withdraw(session.id)

    def _on_queue_held(self, session: SessionInfo) -> None:
        if (shown := self._policy.alert_of(session.id)) and shown.kind == "blocked":
            self._untold_holds.add(session.id)
        else:
            self._raise("exited" if session.state == "exited" else "failed", session, 0)

    def _reword(self, session: SessionInfo) -> None:
        if not (shown := self._policy.alert_of(session.id)):
            return
        if shown.is_about_queue and not session.queue_problem:
            self._withdraw(session.id)
        else:
            shown.session = self._alert(shown.kind, session, shown.worked).session

    def _on_attention(self, event: events.Attended, now: float) -> None:
        self._policy.note_look(event.session_id, now)
        if event.answering:
            self._policy.hold(event.session_id, now)
        if event.typed:
            self._policy.note_typing(event.session_id, now)
        alert = self._policy.alert_of(event.session_id)
        if alert and alert.kind != "blocked":  # a question stays until it is answered
            self._withdraw(event.session_id)
            self.notifier.wake()

    def _raise(self, kind: AlertKind, session: SessionInfo, worked: float) -> None:
        """Raise an alert. Under a mute, one that still calls for the user waits, and mere news only leaves its mark."""
        alert = self._alert(kind, session, worked)
        if session.muted_until and not (alert.is_urgent or alert.is_about_queue):
            self._withdraw(session.id)
            self._sessions[session.id].mark_unseen()
        else:
            self._policy.raise_alert(alert, trio.current_time())
            self._sessions[session.id].set_alert(AlertNote(kind, time.time(), worked))

    def _withdraw(self, session_id: str) -> None:
        self._policy.withdraw(session_id)
        self._sessions[session_id].set_alert(None)

    def _on_command(self, alert: Alert) -> None:
        self._sessions[alert.session.id].note_alert(command_ran=True)

    def _on_fire(self, alert: Alert) -> None:
        session = self._sessions[alert.session.id]
        with session.barrier("firing the alert"):
            session.note_alert(fired=True, reminded=alert.is_reminder)
            self._bus.publish(alert.event(time.time()))

    def _ring(self, alerts: list[Alert], is_new_call: bool) -> None:
        """Ring the terminals that show these sessions. For one that none shows, ring the terminal last used."""
        called = {alert.session.id for alert in alerts}
        terminals = [
            (session, attachment)
            for session in self._sessions.values()
            for attachment in session.terminal.audience.attachments
            if not attachment.is_pipe
        ]
        ringing = [(session, attachment) for session, attachment in terminals if session.id in called]
        unheard = called - {session.id for session, _ in ringing}
        unheard -= {key for key in unheard if self._sessions[key].terminal.audience.last_places}
        if is_new_call and (self._policy.settings.bell_everywhere or not alerts):
            ringing = terminals
        elif is_new_call and terminals and unheard:
            ringing.append(max(terminals, key=lambda each: each[1].last_used))
        for session, attachment in ringing:
            with session.barrier("ringing"):
                attachment.ring()
        if is_new_call:
            self._bus.deliver(messages.Bell(), called)

    def _ring_before_leaving(self, session: SessionInfo) -> None:
        """Ring now for an exit, since its terminals will have returned to their shells when the alert fires."""
        if self._policy.settings.bell and not session.muted_until:
            for attachment in self._sessions[session.id].terminal.audience.attachments:
                if attachment.place and attachment.place.parent:
                    attachment.ring()

    def _alert(self, kind: AlertKind, session: SessionInfo, worked: float) -> Alert:
        alert = Alert(
            kind, session if self._policy.settings.show_text else replace(session, task=None, reply=None), worked
        )
        alert.is_from_agent = self._sessions[session.id].takes_messages
        Card.of([alert])  # a fault in its wording shows here, behind that session's barrier, not among all the cards
        return alert
