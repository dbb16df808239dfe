"""An alert, and the words for it."""

import signal
from collections.abc import Sequence
from dataclasses import dataclass

from golemd.alerts.body import LINE_BREAK, fits, fitted
from golemd.alerts.buttons import buttons_for, offer_for
from golemd.approval import Offer, refuses
from golemd.protocol.model import AlertEvent, AlertKind, Prompt, SessionInfo
from golemd.protocol.text import duration, one_line

_LINE_CHARACTERS = 300
_FOLDED_LINES, _FOLDED_LINE_CHARACTERS = 8, 100


@dataclass(eq=False)
class Alert:
    """One event that the user should hear of. Alerts are compared by identity."""

    kind: AlertKind
    session: SessionInfo
    worked: float = 0

    @property
    def is_urgent(self) -> bool:
        return self.kind == "blocked"

    @property
    def summary(self) -> str:
        verb = {"blocked": "needs you", "finished": "finished", "failed": "stopped on an error", "exited": "exited"}
        return f"{self.session.name} {verb[self.kind]}"

    @property
    def headline(self) -> str:
        session = self.session
        if self.kind == "blocked" and session.prompt:
            return one_line(session.prompt.question, _LINE_CHARACTERS)
        if self.kind == "failed":
            return one_line(session.error or "", _LINE_CHARACTERS)
        return f"Worked for {duration(self.worked)}" if self.kind == "finished" else _exit_words(session.exit_code)

    @property
    def body(self) -> str:
        if not (prompt := self.session.prompt):
            return fitted(self.headline)
        offered = _offer(prompt)
        may_approve = any(not refuses(prompt.options[index]) for index in offered.options)
        needs_note = prompt.options and offered.reason and not may_approve
        return fitted(_prompt_text(prompt), f"({offered.reason}; click to open it.)" if needs_note else "")

    @property
    def buttons(self) -> tuple[tuple[str, str], ...]:
        prompt = self.session.prompt
        return buttons_for(self.session.id, prompt, _offer(prompt)) if prompt else ()

    def event(self, time: float) -> AlertEvent:
        session, words = self.session, (self.kind, self.summary, self.body)
        return AlertEvent(time, session.name, session.id, *words, session.cwd, session.prompt, session.exit_code)


@dataclass(frozen=True)
class Card:
    """What one desktop notification shows: an alert, or several that came at once."""

    summary: str
    body: str
    is_urgent: bool
    alerts: frozenset[Alert]
    session_id: str  # the one that a click opens
    buttons: tuple[tuple[str, str], ...] = ()

    @property
    def words(self) -> tuple[str, ...]:
        return self.body, *(label for _, label in self.buttons)

    @classmethod
    def of(cls, alerts: Sequence[Alert]) -> "Card":
        urgent = any(alert.is_urgent for alert in alerts)
        if len(alerts) == 1:
            return cls(
                alerts[0].summary, alerts[0].body, urgent, frozenset(alerts), alerts[0].session.id, alerts[0].buttons
            )
        first = sorted(alerts, key=lambda alert: not alert.is_urgent)
        return cls(f"{len(alerts)} sessions need you", _folded(first), urgent, frozenset(alerts), first[0].session.id)


def _prompt_text(prompt: Prompt) -> str:
    context = LINE_BREAK.join(one_line(line.expandtabs(4)) for line in prompt.context.split("\n"))
    return "\n".join(filter(None, (one_line(prompt.question), context)))


def _offer(prompt: Prompt) -> Offer:
    return offer_for(prompt, shown_whole=fits(_prompt_text(prompt)))


def _folded(alerts: Sequence[Alert]) -> str:
    """Return a line for as many alerts as fit, and one that counts the rest."""
    for count in range(_FOLDED_LINES, 0, -1):
        lines = [f"{alert.session.name}: {alert.headline}" for alert in alerts[:count]]
        if rest := alerts[count:]:
            lines.append(f"and {len(rest)} more: {', '.join(alert.session.name for alert in rest)}")
        if fits(body := "\n".join(one_line(line, _FOLDED_LINE_CHARACTERS) for line in lines)):
            break
    return fitted(body)


def _exit_words(exit_code: int | None) -> str:
    if exit_code is None:
        return "Its exit status is unknown"
    if exit_code - 128 in list(signal.Signals):
        return f"Exit status {exit_code} ({signal.Signals(exit_code - 128).name})"
    return f"Exit status {exit_code}"
