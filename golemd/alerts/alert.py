"""An alert, and the words for it."""

import re
import signal
from collections.abc import Sequence
from dataclasses import dataclass

from golemd.alerts.body import LINE_BREAK, fits, fitted, with_end_of
from golemd.alerts.buttons import ReplyTo, buttons_for, offer_for
from golemd.approval import Offer, refuses
from golemd.protocol.model import AlertEvent, AlertKind, Prompt, SessionInfo
from golemd.protocol.text import capitalized, counted, duration, end_of, one_line
from golemd.vocabulary import DEFAULT, pattern

_LINE_CHARACTERS, _TASK_CHARACTERS = 300, 60
_FOLDED_LINES, _FOLDED_LINE_CHARACTERS = 8, 100
# Some programs ask for a secret with the echo on.
_NAMES_A_SECRET = pattern(r"{secret_words}|\b(?:{secret_whole_words}|{secret_ends})\b", re.IGNORECASE)(DEFAULT)


@dataclass(eq=False)
class Alert:
    """One event that the user should hear of. Alerts are compared by identity."""

    kind: AlertKind
    session: SessionInfo
    worked: float = 0
    is_reminder: bool = False
    is_from_agent: bool = False  # which takes a message; a shell or a REPL would run it

    @property
    def is_urgent(self) -> bool:
        return self.kind == "blocked"

    @property
    def is_about_queue(self) -> bool:
        """Whether what has failed is a queued message. It has no kind of its own, which older clients would reject."""
        return self.kind == "failed" and self.session.queue_problem is not None

    @property
    def summary(self) -> str:
        if self.is_about_queue:
            return f"{self.session.name} has a queued message on hold"
        if self.is_reminder:
            return f"{self.session.name} still needs you"
        verb = {"blocked": "needs you", "finished": "finished", "failed": "stopped on an error", "exited": "exited"}
        return f"{self.session.name} {verb[self.kind]}"

    @property
    def headline(self) -> str:
        session = self.session
        if self.kind == "blocked" and session.prompt:
            return one_line(session.prompt.question, _LINE_CHARACTERS)
        if self.is_about_queue:
            return f"It may not have arrived, and will not be repeated; see `golemctl queue {session.name}`"
        if self.kind == "failed":
            return one_line(session.error or "", _LINE_CHARACTERS)
        if self.kind == "exited":
            return capitalized(session.exit_reason) if session.exit_reason else _exit_words(session.exit_code)
        if not (session.changes and session.changes.files):
            return f"Worked for {duration(self.worked)}"
        return f"Worked for {duration(self.worked)}; {session.changes}{' (shared)' * session.shares_work_tree}"

    @property
    def body(self) -> str:
        if not (prompt := self.session.prompt):
            return self._report()
        offered = _offer(prompt)
        may_approve = any(not refuses(prompt.options[index]) for index in offered.options)
        needs_note = prompt.options and offered.reason and not may_approve
        return fitted(_prompt_text(prompt), f"({offered.reason}; click to open it.)" if needs_note else "")

    @property
    def buttons(self) -> tuple[tuple[str, str], ...]:
        prompt = self.session.prompt
        return buttons_for(self.session.id, prompt, _offer(prompt)) if prompt else ()

    @property
    def reply_to(self) -> ReplyTo | None:
        """What a typed reply would answer, if the notification may take one."""
        session, prompt = self.session, self.session.prompt
        if prompt:
            is_secret = prompt.secret or _NAMES_A_SECRET.search(prompt.question)
            is_free_text = not (prompt.options or is_secret or _offer(prompt).reason)
            return ReplyTo(session.id, prompt.id, session.since) if is_free_text else None
        return ReplyTo(session.id, None, session.since) if self.kind == "finished" and self.is_from_agent else None

    def event(self, time: float) -> AlertEvent:
        session = self.session
        return AlertEvent(
            *(time, session.name, session.id, self.kind, self.summary, self.body, session.cwd, session.prompt),
            exit_code=session.exit_code,
            task=session.task,
            reply=session.reply,
            changes=session.changes,
            reminder=self.is_reminder,
        )

    def _report(self) -> str:
        """Return the body of an alert that asks nothing. That of a finished turn ends as its reply does."""
        session, undelivered = self.session, ""
        if session.queue_problem and not self.is_about_queue:
            undelivered = f"{counted(len(session.queued), 'queued message')} not delivered; see `golemctl queue`"
        if self.kind != "finished":
            return fitted(self.headline, undelivered)
        task = session.task and f"Task: {one_line(session.task, _TASK_CHARACTERS)}"
        return with_end_of("\n".join(filter(None, (self.headline, undelivered, task))), session.reply or "")


@dataclass(frozen=True)
class Card:
    """What one desktop notification shows: an alert, or several that came at once."""

    summary: str
    body: str
    is_urgent: bool
    alerts: frozenset[Alert]
    session_id: str  # the one that a click opens
    buttons: tuple[tuple[str, str], ...] = ()
    reply_to: ReplyTo | None = None

    @property
    def words(self) -> tuple[str, ...]:
        return self.body, *(label for _, label in self.buttons)

    @classmethod
    def of(cls, alerts: Sequence[Alert]) -> "Card":
        urgent = any(alert.is_urgent for alert in alerts)
        if len(alerts) == 1:
            one = alerts[0]
            return cls(one.summary, one.body, urgent, frozenset(alerts), one.session.id, one.buttons, one.reply_to)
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
        lines = [f"{alert.session.name}: {_gist(alert)}" for alert in alerts[:count]]
        if rest := alerts[count:]:
            lines.append(f"and {len(rest)} more: {', '.join(alert.session.name for alert in rest)}")
        if fits(body := "\n".join(one_line(line, _FOLDED_LINE_CHARACTERS) for line in lines)):
            break
    return fitted(body)


def _gist(alert: Alert) -> str:
    reply = alert.session.reply if alert.kind == "finished" else None
    return end_of(" ".join(reply.split()), _TASK_CHARACTERS) if reply else alert.headline


def _exit_words(exit_code: int | None) -> str:
    if exit_code is None:
        return "Its exit status is unknown"
    if exit_code - 128 in list(signal.Signals):
        return f"Exit status {exit_code} ({signal.Signals(exit_code - 128).name})"
    return f"Exit status {exit_code}"
