"""Passing the sessions' events on to the clients that subscribe."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import trio

from golemd.protocol import messages
from golemd.protocol.model import AnyEvent, RemovedEvent, RenamedEvent, SessionInfo, StateEvent
from golemd.sessions import events
from golemd.wakeup import Wakeup

News = messages.Happened | messages.Bell
_MAX_UNREAD_EVENTS = 10_000


class EventBus:
    def __init__(self) -> None:
        self._listings: set[Wakeup] = set()
        self._subscribers: dict[trio.MemorySendChannel[News], str | None] = {}

    @contextmanager
    def subscription(self, session_id: str | None) -> Iterator[trio.MemoryReceiveChannel[News]]:
        """Yield the news of one session, or of all. The channel ends if its reader falls too far behind."""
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

    def listen(self, event: events.Event) -> None:
        match event:
            case events.Attended(was_unseen=True) | events.Updated() | events.MuteChanged():
                self._note_listing_change()
            case events.Appeared(session, adopted=False) | events.Changed(session, True) | events.Exited(session):
                self.publish(state_event(session))
            case events.Redrawn(session):
                self.publish(state_event(session))
            case events.Renamed(session, previous):
                self.publish(RenamedEvent(time.time(), session.name, session.id, previous))
            case events.Removed(session):
                self.publish(RemovedEvent(time.time(), session.name, session.id))

    def publish(self, event: AnyEvent) -> None:
        self.deliver(messages.Happened(event), {event.session_id})
        self._note_listing_change()

    def deliver(self, news: News, session_ids: set[str]) -> None:
        for sender, wanted in list(self._subscribers.items()):
            if wanted is None or wanted in session_ids:
                try:
                    sender.send_nowait(news)
                except trio.WouldBlock:
                    del self._subscribers[sender]
                    sender.close()

    def _note_listing_change(self) -> None:
        for changed in self._listings:
            changed.set()


def state_event(session: SessionInfo) -> StateEvent:
    return StateEvent(time.time(), session.name, session.id, session.state, session.prompt, session.exit_code)
