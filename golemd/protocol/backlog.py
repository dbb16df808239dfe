"""The recent part of what a worker has shown, for a user interface that joins late."""

from msgspec.structs import replace

from golemd.protocol import ui

_MAX_EVENTS, _MAX_CHARACTERS = 400, 1_000_000


class Backlog:
    def __init__(self) -> None:
        self._events: dict[object, ui.ChatMessage | ui.TaskProgress | ui.Diff] = {}
        self._characters = 0

    @property
    def events(self) -> list[ui.ToUser]:
        return list(self._events.values())

    def add(self, event: ui.ToUser) -> None:
        """Keep `event`. The pieces of a message are joined, and a task keeps its place as its state changes."""
        if not isinstance(event, ui.ChatMessage | ui.TaskProgress | ui.Diff):
            return
        key = object() if isinstance(event, ui.Diff) else event.id
        self._characters += len(getattr(event, "text", ""))
        if isinstance(event, ui.ChatMessage) and isinstance(earlier := self._events.get(key), ui.ChatMessage):
            event = replace(event, text=earlier.text + event.text)
        self._events[key] = event
        while len(self._events) > _MAX_EVENTS or self._characters > _MAX_CHARACTERS:
            self._characters -= len(getattr(self._events.pop(next(iter(self._events))), "text", ""))
