"""When to alert. Events and times go in; there is no I/O and no clock.

A session has at most one alert: a newer one takes the older one's place. That of a muted session waits.
"""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from golemd.alerts.alert import Alert, Card
from golemd.config import AlertSettings
from golemd.timing import TIMING

FOLD_FROM = 4


@dataclass
class _Presence:
    typed_at: float = -math.inf
    looked_at: float = -math.inf
    focused: bool = False
    muted: bool = False


@dataclass(eq=False)
class _Entry:
    alert: Alert
    raised_at: float
    fired_at: float | None = None
    card: str = ""
    command_ran: bool = False
    held_until: float | None = None


@dataclass
class _Burst:
    last: float = -math.inf
    entries: list[_Entry] = field(default_factory=list)
    card: str = ""  # once folded


class Due(NamedTuple):
    fired: list[Alert]
    ring: bool
    for_command: list[Alert]


class AlertPolicy:
    def __init__(self, settings: AlertSettings) -> None:
        self.settings = settings
        self._entries: dict[str, _Entry] = {}  # by session id
        self._presence: dict[str, _Presence] = {}
        self._replaced: dict[str, _Entry] = {}  # stays up until its successor fires, so as to be replaced in place
        self._burst = _Burst()
        self._folds = 0

    def alert_of(self, session_id: str) -> Alert | None:
        entry = self._entries.get(session_id)
        return entry.alert if entry else None

    def raise_alert(self, alert: Alert, now: float) -> None:
        session_id, entry = alert.session.id, _Entry(alert, now)
        previous = self._entries.pop(session_id, None)
        self._entries[session_id] = entry
        if previous and previous.fired_at is not None and self._fires_at(entry) <= now + TIMING.alert_gather:
            self._replaced[session_id] = previous

    def restore(self, alert: Alert, raised_at: float, now: float, *, command_ran: bool) -> None:
        """Show again, without ringing, an alert that an earlier daemon fired."""
        entry = self._entries[alert.session.id] = _Entry(alert, raised_at, command_ran=command_ran)
        self._fire([entry], now)

    def withdraw(self, session_id: str) -> None:
        self._entries.pop(session_id, None)
        self._replaced.pop(session_id, None)

    def forget(self, session_id: str) -> None:
        self.withdraw(session_id)
        self._presence.pop(session_id, None)

    def note_typing(self, session_id: str, now: float) -> None:
        self._presence.setdefault(session_id, _Presence()).typed_at = now

    def note_look(self, session_id: str, now: float) -> None:
        """Note that the user has turned to the session, which puts its reminder off."""
        self._presence.setdefault(session_id, _Presence()).looked_at = now

    def hold(self, session_id: str, now: float) -> None:
        """Delay the session's alert briefly, because something such as a script is already answering."""
        if (entry := self._entries.get(session_id)) and entry.held_until is None:
            entry.held_until = now + TIMING.being_answered

    def note_focus(self, session_id: str, focused: bool) -> None:
        self._presence.setdefault(session_id, _Presence()).focused = focused

    def note_mute(self, session_id: str, muted: bool) -> bool:
        """Note whether the session is muted, and return whether that has only just begun."""
        presence = self._presence.setdefault(session_id, _Presence())
        has_begun, presence.muted = muted and not presence.muted, muted
        return has_begun

    def next_due(self) -> float:
        steps = (min(self._next_step(entry), self._reminds_at(entry)) for entry in self._entries.values())
        return min(steps, default=math.inf)

    def take_due(self, now: float) -> Due:
        waiting = [(self._fires_at(entry), entry) for entry in self._entries.values() if entry.fired_at is None]
        any_due = any(time <= now for time, _ in waiting)
        fired = [entry for time, entry in waiting if any_due and time <= now + TIMING.alert_gather]
        for entry in self._entries.values():
            if self._reminds_at(entry) <= now:
                entry.alert = replace(entry.alert, is_reminder=True)
                fired.append(entry)
        ring = bool(fired) and self._fire(fired, now)
        if fired or not any(time <= now + TIMING.alert_gather for time, _ in waiting):
            self._replaced.clear()
        for_command = [
            entry for entry in self._entries.values() if entry.fired_at is not None and self._next_step(entry) <= now
        ]
        for entry in for_command:
            entry.command_ran = True
        return Due([entry.alert for entry in fired], ring, [entry.alert for entry in for_command])

    def cards(self) -> dict[str, Card]:
        """Return what the desktop should show now, by a key that lasts as long as the notification does."""
        groups: dict[str, list[Alert]] = {}
        for entry in (self._entries | self._replaced).values():
            if entry.fired_at is not None:
                groups.setdefault(entry.card, []).append(entry.alert)
        return {key: Card.of(alerts) for key, alerts in groups.items()}

    def _fires_at(self, entry: _Entry) -> float:
        presence = self._presence.get(entry.alert.session.id, _Presence())
        if presence.muted:
            return math.inf
        unattended = math.inf if presence.focused else presence.typed_at + self.settings.typing_seconds
        anyway = entry.raised_at + self.settings.max_defer_seconds if presence.typed_at <= entry.raised_at else math.inf
        return max(min(unattended, anyway), entry.raised_at + TIMING.alert_gather, entry.held_until or 0)

    def _reminds_at(self, entry: _Entry) -> float:
        alert, seconds = entry.alert, self.settings.remind_seconds
        if entry.fired_at is None or alert.kind != "blocked" or alert.is_reminder or not seconds:
            return math.inf
        return max(entry.fired_at, self._presence.get(alert.session.id, _Presence()).looked_at) + seconds

    def _next_step(self, entry: _Entry) -> float:
        if entry.fired_at is None:
            return self._fires_at(entry)
        return (
            math.inf
            if entry.command_ran
            else max(entry.fired_at, entry.raised_at + self.settings.command_delay_seconds)
        )

    def _fire(self, entries: list[_Entry], now: float) -> bool:
        """Mark `entries` as fired, and return whether to ring. Joining a folded notification does not ring."""
        burst = self._burst
        burst.entries = [entry for entry in burst.entries if self._entries.get(entry.alert.session.id) is entry]
        if now - burst.last > TIMING.burst_gap or not burst.entries:
            burst = self._burst = _Burst()
        was_folded, burst.last = bool(burst.card), now
        burst.entries += [entry for entry in entries if entry not in burst.entries]
        if len(burst.entries) >= FOLD_FROM and not was_folded:
            self._folds += 1
            burst.card = f"fold {self._folds}"
        for entry in entries:
            entry.fired_at = now
        for entry in burst.entries:
            entry.card = burst.card or entry.alert.session.id
        return not was_folded
