"""The part of an adapter that turns its calls into Structs, and Structs into its answers."""

import math
from collections.abc import Callable

import trio

from golemd.protocol import ui
from golemd.worker.ui import ToolHandler


class MessagingAdapter:
    """A subclass says where `emit` goes, and calls `deliver`."""

    def __init__(self) -> None:
        self.open_requests: dict[str, ui.InputRequest | ui.ApprovalRequest] = {}
        self._answers: dict[str, trio.MemorySendChannel[ui.UserInput | ui.ApprovalReply]] = {}
        self._post, self._inbox = trio.open_memory_channel[ui.UserInput | None](math.inf)
        self._interrupt: Callable[[], None] = lambda: None
        self._call_tool: ToolHandler | None = None

    def emit(self, event: ui.ToUser) -> None:
        raise NotImplementedError

    def deliver(self, message: ui.UserInput | ui.ApprovalReply | ui.InterruptRequest) -> bool:
        """Hand the worker a message, answer or interrupt. Return False if it answers a request that has closed."""
        if isinstance(message, ui.InterruptRequest):
            self._interrupt()
        elif isinstance(message, ui.UserInput) and message.request is None:
            self._post.send_nowait(message)
        elif answer := self._answers.pop(message.request or "", None):
            answer.send_nowait(message)
        else:
            return False
        return True

    async def call_tool(self, request: ui.ToolRequest) -> ui.ToolOutcome:
        return await self._call_tool(request) if self._call_tool else ui.ToolOutcome("failed", "no worker is running")

    async def initialize(self, tasks: trio.Nursery) -> None:
        pass

    async def shutdown(self) -> None:
        pass

    async def display_message(self, message: ui.ChatMessage) -> None:
        self.emit(message)

    async def display_diff(self, diff: ui.Diff) -> None:
        self.emit(diff)

    async def display_manual_tools(self, tools: list[ui.ToolInfo]) -> None:
        self.emit(ui.ManualTools(tools))

    async def show_progress(self, task: ui.TaskProgress) -> None:
        self.emit(task)

    async def update_status(self, status: ui.WorkerStatus) -> None:
        self.emit(status)

    async def get_user_input(self, request: ui.InputRequest) -> ui.UserInput | None:
        if request.question:
            answer = await self._ask(request)
            return answer if isinstance(answer, ui.UserInput) else None
        if self._inbox.statistics().current_buffer_used:
            return self._inbox.receive_nowait()
        self._open(request)
        try:
            return await self._inbox.receive()
        finally:
            self._close(request)

    async def request_approval(self, request: ui.ApprovalRequest) -> ui.Decision:
        answer = await self._ask(request)
        return answer.decision if isinstance(answer, ui.ApprovalReply) else "no"

    def on_interrupt(self, handler: Callable[[], None]) -> None:
        self._interrupt = handler

    def on_manual_tool_request(self, handler: ToolHandler) -> None:
        self._call_tool = handler

    async def _ask(self, request: ui.InputRequest | ui.ApprovalRequest) -> ui.UserInput | ui.ApprovalReply:
        self._answers[request.id], answer = trio.open_memory_channel[ui.UserInput | ui.ApprovalReply](1)
        self._open(request)
        try:
            return await answer.receive()
        finally:
            self._answers.pop(request.id, None)
            self._close(request)

    def _open(self, request: ui.InputRequest | ui.ApprovalRequest) -> None:
        self.open_requests[request.id] = request
        self.emit(request)

    def _close(self, request: ui.InputRequest | ui.ApprovalRequest) -> None:
        del self.open_requests[request.id]
        self.emit(ui.RequestClosed(request.id))
