"""The sessions of every daemon in one list, and which of them is selected."""

import math
import time
from collections import Counter
from dataclasses import dataclass, field

from golemctl.listing import by_urgency
from golemctl.top.columns import searchable
from golemd.approval import UNREAD_SECONDS
from golemd.protocol.model import SessionInfo

HERE = ""


@dataclass
class Source:
    """What is known of one daemon."""

    sessions: list[SessionInfo] = field(default_factory=list)
    branches: dict[str, str] = field(default_factory=dict)
    problem: str | None = None


class Inbox:
    """The selection stays on its session. Only if that leaves the list does it pass to another by itself."""

    def __init__(self, hosts: list[str]) -> None:
        self.sources = {host: Source(problem="connecting") for host in hosts}
        self.filter = ""
        self.sessions: list[SessionInfo] = []
        self.listed: list[SessionInfo] = []  # those that the filter lets through
        self.selected: SessionInfo | None = None
        self._last_selected: SessionInfo | None = None  # it is selected again when its daemon is back
        self._slipped_at = -math.inf

    def update(self, sources: dict[str, Source]) -> None:
        before, place = self._last_selected, self.place or 0
        self.sources |= sources
        self._list(place)
        if before and self.selected and self.selected.id != before.id:
            self._slipped_at = time.monotonic()

    def set_filter(self, text: str) -> None:
        self.filter = text
        self._list(0)

    def select(self, session: SessionInfo) -> None:
        self.selected = self._last_selected = session
        self._slipped_at = -math.inf

    def has_just_slipped(self, now: float) -> bool:
        """Whether a key that was pressed at `now` may have been meant for a session that has left the list."""
        return now < self._slipped_at + UNREAD_SECONDS

    @property
    def place(self) -> int | None:
        return next((at for at, session in enumerate(self.listed) if session is self.selected), None)

    @property
    def awaited(self) -> SessionInfo | None:
        """The session that was selected when its daemon went away."""
        last = self._last_selected
        return last if last and self.sources[last.host or HERE].problem else None

    def find(self, session_id: str) -> SessionInfo | None:
        return next((session for session in self.sessions if session.id == session_id), None)

    def branch_of(self, session: SessionInfo) -> str:
        return self.sources[session.host or HERE].branches.get(session.cwd, "")

    def next_in_need(self) -> SessionInfo | None:
        """Return the most urgent session that needs the user, or from such a one, the next."""
        waiting = [session for session in self.listed if session.needs_you]
        after = next((at + 1 for at, session in enumerate(waiting) if session is self.selected), 0)
        return waiting[after % len(waiting)] if waiting else None

    def summary(self) -> str:
        counts = Counter("with news" if s.needs_you and s.state != "blocked" else s.state for s in self.sessions)
        counts["muted"] = sum(session.muted_until is not None for session in self.sessions)
        kinds = ("blocked", "with news", "working", "idle", "exited", "muted")
        return ", ".join(f"{counts[kind]} {kind}" for kind in kinds if counts[kind])

    def notes(self) -> list[str]:
        """Say why sessions are missing from the list."""
        notes = [f"{host or 'this machine'}: {each.problem}" for host, each in self.sources.items() if each.problem]
        if self.filter:
            notes.append(f"filter: {self.filter} ({len(self.listed)} of {len(self.sessions)}; Esc shows all)")
        if not self.sessions and len(notes) < len(self.sources):
            notes.append("No sessions; n starts one.")
        return notes

    def _list(self, fallback: int) -> None:
        self.sessions = by_urgency([session for source in self.sources.values() for session in source.sessions])
        wanted, last = self.filter.casefold(), self._last_selected
        self.listed = [s for s in self.sessions if not wanted or wanted in searchable(s, self.branch_of(s)).casefold()]
        self.selected = next((session for session in self.listed if last and session.id == last.id), None)
        if not self.selected and self.listed and not self.awaited:
            self.selected = self.listed[min(fallback, len(self.listed) - 1)]
        self._last_selected = self.selected or last
