"""The daemon's side of a worker: its exact state, from what it asks of its user, and requests to it."""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import trio

from golemd.detect.detectors.verdict import Question
from golemd.detect.settle.status import Declaration
from golemd.errors import SessionError
from golemd.protocol import messages, ui
from golemd.protocol.backlog import Backlog
from golemd.protocol.text import one_line, plain_lines
from golemd.timing import TIMING

if TYPE_CHECKING:
    from golemd.sessions.session import Session

_CONTEXT_CHARACTERS = 20_000
_MAX_UNREAD_EVENTS = 5000


class WorkerLink:
    def __init__(self, session: "Session") -> None:
        self.tools: list[ui.ToolInfo] = []
        self.status: ui.WorkerStatus | None = None
        self.requests: dict[str, ui.InputRequest | ui.ApprovalRequest] = {}
        self._session = session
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

    @contextmanager
    def watching(self) -> Iterator[trio.MemoryReceiveChannel[ui.ToUser]]:
        """All that a user interface is shown. The channel ends if its reader falls too far behind."""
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
        """Yields what is to be sent to the worker."""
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

    async def await_connection(self) -> None:
        """It is starting, or is finding a new daemon. Raises SessionError."""
        session = self._session
        with trio.move_on_after(TIMING.worker_connect):
            while not (self._outbox and self.status):
                if session.has_exited:
                    raise session.exited_error("exited")
                await session.next_look()
            return
        raise SessionError(f"the worker {session.name} does not answer; see `golemctl screen {session.name}`")

    async def request(self, message: ui.ToWorker, seconds: float = math.inf) -> messages.Receipt:
        """After `await_connection`. Raises SessionError."""
        session, number = self._session, next(self._numbers)
        self._awaited[number], receipts = trio.open_memory_channel[messages.Receipt](1)
        try:
            with trio.move_on_after(seconds):
                if self._outbox:
                    self._outbox.send_nowait(messages.ForWorker(number, message))
                    async for receipt in receipts:
                        return receipt
        finally:
            del self._awaited[number]
        raise SessionError(
            f"the worker {session.name} did not confirm it; see `golemctl screen {session.name}`", "unconfirmed"
        )

    def _note(self, event: ui.ToUser) -> bool:
        """Returns whether the state may have changed."""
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
            declaration = Declaration("blocked", _as_question(asked), asked.id)
        elif self.requests and status and not status.busy:
            error = status.error and one_line(status.error, 300)
            declaration = Declaration("idle", error=error, interrupted=status.interrupted)
        else:
            declaration = Declaration("working")
        self._session.declare(declaration)


def _as_question(request: ui.InputRequest | ui.ApprovalRequest) -> Question:
    text = one_line(request.question, 500)
    if isinstance(request, ui.InputRequest):
        return Question(text, options=tuple(map(one_line, request.options)), layout="field")
    context = plain_lines(request.context[:_CONTEXT_CHARACTERS].expandtabs(4))
    cut = "\n… (truncated)" * (len(request.context) > _CONTEXT_CHARACTERS)
    return Question(text, context + cut, tuple(ui.DECISIONS.values()), layout="field", keys=("y", "n", "r"))
