"""The daemon's side of a worker: its exact state, from what it asks of its user, and requests to it."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import trio

from golemd.detect.snapshot import Declaration, Question
from golemd.protocol import messages, ui
from golemd.protocol.backlog import Backlog
from golemd.protocol.text import one_line, plain_lines, printable

_CONTEXT_CHARACTERS = 20_000
_MAX_UNREAD_EVENTS = 5000


class WorkerLink:
    def __init__(self, declare: Callable[[Declaration], None]) -> None:
        self.tools: list[ui.ToolInfo] = []
        self.status: ui.WorkerStatus | None = None
        self.requests: dict[str, ui.InputRequest | ui.ApprovalRequest] = {}
        self._on_declaration = declare
        self._outbox: trio.MemorySendChannel[messages.ForWorker] | None = None
        self._awaited: dict[int, trio.MemorySendChannel[messages.Receipt]] = {}
        self._backlog = Backlog()
        self._watchers: set[trio.MemorySendChannel[ui.ToUser]] = set()
        self._numbers = itertools.count(1)

    @property
    def question(self) -> ui.InputRequest | ui.ApprovalRequest | None:
        return next((request for request in reversed(self.requests.values()) if request.question), None)

    @property
    def is_connected(self) -> bool:
        return self._outbox is not None

    def last_reply(self) -> str:
        """Return what the worker's model has said since the last message."""
        said = (event for event in reversed(self._backlog.events) if isinstance(event, ui.ChatMessage))
        pieces = [
            each.text
            for each in itertools.takewhile(lambda each: each.role != "user", said)
            if each.role == "assistant"
        ]
        return printable("\n\n".join(reversed(pieces))).strip("\n")

    @contextmanager
    def watching(self) -> Iterator[trio.MemoryReceiveChannel[ui.ToUser]]:
        """Yield all that a user interface is shown. The channel ends if its reader falls too far behind."""
        watcher, events = trio.open_memory_channel[ui.ToUser](_MAX_UNREAD_EVENTS)
        for event in (*self._backlog.events, self.status, ui.ManualTools(self.tools), *self.requests.values()):
            if event:
                watcher.send_nowait(event)
        self._watchers.add(watcher)
        try:
            yield events
        finally:
            self._watchers.discard(watcher)

    @contextmanager
    def connected(self, present: Sequence[ui.ToUser]) -> Iterator[trio.MemoryReceiveChannel[messages.ForWorker]]:
        """Yield what is to be sent to the worker."""
        outbox, unsent = trio.open_memory_channel[messages.ForWorker](math.inf)
        self._outbox, self.requests, self._backlog = outbox, {}, Backlog()
        for event in present:
            self._note(event)
        self._declare()
        try:
            yield unsent
        finally:
            if self._outbox is outbox:
                self._outbox = None
                for receipts in self._awaited.values():
                    receipts.close()

    def hear(self, message: messages.FromWorker | messages.Receipt) -> None:
        if isinstance(message, messages.Receipt):
            if receipts := self._awaited.get(message.number):
                receipts.send_nowait(message)
        elif self._note(message.event):
            self._declare()

    async def request(self, message: ui.ToWorker, seconds: float) -> messages.Receipt | None:
        """Send a message and return its receipt, or None if the connection ends or the time runs out."""
        number = next(self._numbers)
        self._awaited[number], receipts = trio.open_memory_channel[messages.Receipt](1)
        try:
            with trio.move_on_after(seconds):
                if self._outbox:
                    self._outbox.send_nowait(messages.ForWorker(number, message))
                    async for receipt in receipts:
                        return receipt
        finally:
            del self._awaited[number]
        return None

    def _note(self, event: ui.ToUser) -> bool:
        """Return whether the state may have changed."""
        self._backlog.add(event)
        for watcher in list(self._watchers):
            try:
                watcher.send_nowait(event)
            except trio.WouldBlock:
                self._watchers.discard(watcher)
                watcher.close()
        match event:
            case ui.InputRequest() | ui.ApprovalRequest():
                self.requests[event.id] = event
            case ui.RequestClosed():
                self.requests.pop(event.id, None)
            case ui.WorkerStatus():
                self.status = event
            case ui.ManualTools():
                self.tools = event.tools
            case _:
                return False
        return True

    def _declare(self) -> None:
        status, asked = self.status, self.question
        if asked:
            declaration = Declaration("blocked", _as_question(asked), asked.id, person_only=asked.person_only)
        elif self.requests and status and not status.busy:
            error = status.error and one_line(status.error, 300)
            declaration = Declaration("idle", error=error, interrupted=status.interrupted)
        else:
            declaration = Declaration("working")
        self._on_declaration(declaration)


def _as_question(request: ui.InputRequest | ui.ApprovalRequest) -> Question:
    text = one_line(request.question, 500)
    if isinstance(request, ui.InputRequest):
        return Question(text, options=tuple(map(one_line, request.options)), layout="field")
    context = plain_lines(request.context[:_CONTEXT_CHARACTERS].expandtabs(4))
    cut = "\n… (truncated)" * (len(request.context) > _CONTEXT_CHARACTERS)
    return Question(
        text, context + cut, tuple(ui.DECISIONS.values()), layout="field", keys=("y", "n", "r"), partial=bool(cut)
    )
