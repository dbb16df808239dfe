"""The adapter for a person at a terminal."""

import contextlib
import sys
from collections.abc import AsyncIterator
from typing import TextIO

import trio

from golemd.protocol import ui
from golemd.protocol.text import one_line
from golemd.tools.approval import APPROVAL_HINT, read_decision
from golemd.worker.adapters.editor import Editor
from golemd.worker.adapters.messaging import MessagingAdapter
from golemd.worker.adapters.painter import Painter

_FRAME_SECONDS = 0.1


class TerminalAdapter(MessagingAdapter):
    """One task owns the terminal: it shows the newest open request, or else what is running."""

    def __init__(self, keyboard: TextIO | None = None, screen: TextIO | None = None) -> None:
        super().__init__()
        self._painter = Painter(screen or sys.stdout)
        self._editor = Editor(keyboard or sys.stdin, screen or sys.stdout, lambda: self._interrupt())
        self._terminal = trio.StrictFIFOLock()
        self._showing = trio.CancelScope()
        self._is_prompting = False
        self._announced: set[str] = set()
        self._running = trio.CancelScope()
        self._stopped = trio.Event()

    async def initialize(self, tasks: trio.Nursery) -> None:
        await tasks.start(self._own_terminal)

    async def shutdown(self) -> None:
        self._running.cancel()
        await self._stopped.wait()

    def emit(self, event: ui.ToUser) -> None:
        match event:
            case ui.ManualTools():
                self._editor.tools = event.tools
            case ui.WorkerStatus():
                # The count is never printed for good, since scripts take what is printed for the reply.
                self._editor.is_busy, self._editor.placeholder = event.busy, _tokens_used(event)
                self._painter.set_footnote(_tokens_used(event))
            case ui.InputRequest() | ui.ApprovalRequest() | ui.RequestClosed():
                self._painter.stop_animating()
                self._showing.cancel()

    async def display_message(self, message: ui.ChatMessage) -> None:
        if message.role == "user":
            self._editor.remember(message.text)
        async with self._above_the_prompt():
            self._painter.message(message)

    async def display_diff(self, diff: ui.Diff) -> None:
        async with self._above_the_prompt():
            self._painter.diff(diff)

    async def show_progress(self, task: ui.TaskProgress) -> None:
        async with self._above_the_prompt():
            self._painter.progress(task)

    @contextlib.asynccontextmanager
    async def _above_the_prompt(self) -> AsyncIterator[None]:
        if not self._is_prompting:
            yield
            return
        self._showing.cancel()
        async with self._terminal:
            yield

    async def _own_terminal(self, task_status: trio.TaskStatus[None]) -> None:
        try:
            with self._running, self._editor.taken_over():
                task_status.started()
                while True:
                    async with self._terminal:
                        with trio.CancelScope() as self._showing:
                            await self._show()
        finally:
            self._painter.stop_animating()
            self._stopped.set()

    async def _show(self) -> None:
        if self._terminal.statistics().tasks_waiting:
            return
        questions = [request for request in self.open_requests.values() if request.question]
        unanswered = [request for request in questions if request.id in self._answers]
        if unanswered or (self.open_requests and not questions):
            self._is_prompting = True
            try:
                await (self._ask_user(unanswered[-1]) if unanswered else self._take_message())
            finally:
                self._is_prompting = False
        async with trio.open_nursery() as tasks:
            tasks.start_soon(self._editor.watch_keys)
            while True:
                await trio.sleep(_FRAME_SECONDS)
                if self._editor.is_busy and not self.open_requests:
                    self._painter.animate()

    async def _take_message(self) -> None:
        text = await self._editor.read_message()
        self._post.send_nowait(None if text is None else ui.UserInput(text, origin="terminal"))

    async def _ask_user(self, request: ui.InputRequest | ui.ApprovalRequest) -> None:
        if isinstance(request, ui.ApprovalRequest):
            if request.id not in self._announced:
                self._announced = {request.id}
                self._painter.approval(request)
            text = await self._editor.read_answer(APPROVAL_HINT)
            self.deliver(ui.ApprovalReply(request.id, read_decision(text or "")))
            return
        options = f" [{'/'.join(request.options)}]" if request.options else ""
        question = one_line(f"{request.question.removesuffix(':')}{options}: ")
        if (text := await self._editor.read_answer(question)) is None:
            self._interrupt()
        else:
            self.deliver(ui.UserInput(text, request.id, "terminal"))


def _tokens_used(status: ui.WorkerStatus) -> str:
    delegated = f", {status.delegated_tokens:,} of them by sub-workers" * bool(status.delegated_tokens)
    return f"{status.tokens:,} tokens used{delegated}" * bool(status.tokens)
