"""Which sessions share a work tree, so that one's changes may be another's."""

from collections.abc import Iterable

from golemd.sessions.session import Session


def sharers(session: Session, sessions: Iterable[Session]) -> list[Session]:
    """Return the other sessions that have run in the session's work tree while it has."""
    if (top := session.work_tree.top) is None:
        return []
    others = (other for other in sessions if other is not session and other.work_tree.top == top)
    return [other for other in others if not (_ended_before(session, other) or _ended_before(other, session))]


def note_sharers(session: Session, sessions: Iterable[Session]) -> None:
    """Mark a session that has just got its baseline, and those that it joins. The mark outlasts the others."""
    others = sharers(session, sessions)
    for each in [session, *others] if others else ():
        each.note_shared_work_tree()


def _ended_before(first: Session, second: Session) -> bool:
    return first.has_exited and first.record.since <= second.record.started
