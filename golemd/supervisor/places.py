"""Which terminals show a session. One that is attached from inside another session shows wherever that one does."""

from collections.abc import Collection, Mapping

from golemd.protocol.model import Place
from golemd.sessions.session import Session


def places_of(session: Session, sessions: Mapping[str, Session], passed: Collection[str] = ()) -> list[Place]:
    """Return the clients that show `session` in a terminal, the last used first."""
    places = []
    for attachment in sorted(session.terminal.audience.attachments, key=lambda each: -each.last_used):
        outer = sessions.get(attachment.inside or "")
        if outer and outer.id not in passed:
            places += places_of(outer, sessions, (*passed, session.id))
        if attachment.place:
            places.append(attachment.place)
    shown = (each.place for other in sessions.values() for each in other.terminal.audience.attachments)
    moved_on = {Place(place.machine, place.parent) for place in shown if place and place.parent}
    return places + [shell for shell in session.terminal.audience.last_places if shell not in moved_on]
