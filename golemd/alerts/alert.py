"""An alert, and the words for it."""

import signal
from collections.abc import Sequence
from dataclasses import dataclass

from golemd.alerts.buttons import buttons_for
from golemd.protocol.model import AlertEvent, AlertKind, SessionInfo
from golemd.protocol.text import duration, one_line
from golemd.vocabulary import DEFAULT, pattern

_CONTEXT_LINES = 8
_LINE_CHARACTERS = 300
_FOLDED_LINES = 8
_SHOWN_CHARACTERS = 400  # servers cut off a longer body, and do not say so
_CUT_BY_PROGRAM = pattern(r"(?m){ellipses}\s*$|\b\d+ (?:{hidden_words} )?{line_words}\b|\b{cut_words}\b")(DEFAULT)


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
        context = self.session.prompt.context.splitlines() if self.session.prompt else []
        shown = context if len(context) <= _CONTEXT_LINES else [*context[: _CONTEXT_LINES - 1], "…"]
        return "\n".join([self.headline, *(one_line(line, _LINE_CHARACTERS) for line in shown)])

    @property
    def buttons(self) -> tuple[tuple[str, str], ...]:
        if not (prompt := self.session.prompt):
            return ()
        whole = "\n".join(filter(None, (prompt.question, prompt.context)))
        fits = self.body == whole and len(whole) <= _SHOWN_CHARACTERS and not _CUT_BY_PROGRAM.search(prompt.context)
        return buttons_for(self.session.id, prompt, shown_whole=fits)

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

    @classmethod
    def of(cls, alerts: Sequence[Alert]) -> "Card":
        urgent = any(alert.is_urgent for alert in alerts)
        if len(alerts) == 1:
            return cls(
                alerts[0].summary, alerts[0].body, urgent, frozenset(alerts), alerts[0].session.id, alerts[0].buttons
            )
        first = sorted(alerts, key=lambda alert: not alert.is_urgent)
        lines = [one_line(f"{alert.session.name}: {alert.headline}", 100) for alert in first[:_FOLDED_LINES]]
        if rest := first[_FOLDED_LINES:]:
            lines.append(one_line(f"and {len(rest)} more: {', '.join(a.session.name for a in rest)}", _LINE_CHARACTERS))
        return cls(f"{len(alerts)} sessions need you", "\n".join(lines), urgent, frozenset(alerts), first[0].session.id)


def _exit_words(exit_code: int | None) -> str:
    if exit_code is None:
        return "Its exit status is unknown"
    if exit_code - 128 in list(signal.Signals):
        return f"Exit status {exit_code} ({signal.Signals(exit_code - 128).name})"
    return f"Exit status {exit_code}"
