"""What a worker needs of a user interface, and how several serve as one."""

from collections import deque
from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar

import trio

from golemd.protocol.ui import (
    ApprovalRequest,
    ChatMessage,
    Decision,
    Diff,
    InputRequest,
    TaskProgress,
    ToolInfo,
    ToolOutcome,
    ToolRequest,
    UserInput,
    WorkerStatus,
)

ToolHandler = Callable[[ToolRequest], Awaitable[ToolOutcome]]
Answer = TypeVar("Answer")


class UIAdapter(Protocol):
    """Every argument and result is a Struct of golemd.protocol.ui, so an adapter may be in another process.

    A request is withdrawn by cancelling the call. One approval is open at a time, but it may come while the
    worker's own prompt is open, and then goes first.
    """

    async def initialize(self, tasks: trio.Nursery) -> None:
        """Start the adapter. It may start tasks in `tasks`, which is cancelled after `shutdown`."""

    async def shutdown(self) -> None: ...

    async def display_message(self, message: ChatMessage) -> None: ...

    async def display_diff(self, diff: Diff) -> None: ...

    async def display_manual_tools(self, tools: list[ToolInfo]) -> None: ...

    async def show_progress(self, task: TaskProgress) -> None: ...

    async def update_status(self, status: WorkerStatus) -> None: ...

    async def get_user_input(self, request: InputRequest) -> UserInput | None:
        """Wait for the user's input. Return None if the user has left."""

    async def request_approval(self, request: ApprovalRequest) -> Decision: ...

    def on_interrupt(self, handler: Callable[[], None]) -> None: ...

    def on_manual_tool_request(self, handler: ToolHandler) -> None: ...


class Panel:
    """Several adapters as one. All are shown everything, and the first answer wins."""

    def __init__(self, *adapters: UIAdapter) -> None:
        self._adapters = adapters
        self._simultaneous: deque[UserInput | None] = deque()

    async def initialize(self, tasks: trio.Nursery) -> None:
        for adapter in self._adapters:
            await adapter.initialize(tasks)

    async def shutdown(self) -> None:
        for adapter in self._adapters:
            await adapter.shutdown()

    async def display_message(self, message: ChatMessage) -> None:
        for adapter in self._adapters:
            await adapter.display_message(message)

    async def display_diff(self, diff: Diff) -> None:
        for adapter in self._adapters:
            await adapter.display_diff(diff)

    async def display_manual_tools(self, tools: list[ToolInfo]) -> None:
        for adapter in self._adapters:
            await adapter.display_manual_tools(tools)

    async def show_progress(self, task: TaskProgress) -> None:
        for adapter in self._adapters:
            await adapter.show_progress(task)

    async def update_status(self, status: WorkerStatus) -> None:
        for adapter in self._adapters:
            await adapter.update_status(status)

    async def get_user_input(self, request: InputRequest) -> UserInput | None:
        if request.question:
            return (await self._race(lambda adapter: adapter.get_user_input(request)))[0]
        if not self._simultaneous:  # a message that came second is the next, and is not lost
            self._simultaneous += await self._race(lambda adapter: adapter.get_user_input(request))
        return self._simultaneous.popleft()

    async def request_approval(self, request: ApprovalRequest) -> Decision:
        return (await self._race(lambda adapter: adapter.request_approval(request)))[0]

    def on_interrupt(self, handler: Callable[[], None]) -> None:
        for adapter in self._adapters:
            adapter.on_interrupt(handler)

    def on_manual_tool_request(self, handler: ToolHandler) -> None:
        for adapter in self._adapters:
            adapter.on_manual_tool_request(handler)

    async def _race(self, ask: Callable[[UIAdapter], Awaitable[Answer]]) -> list[Answer]:
        answers: list[Answer] = []

        async def take_part(adapter: UIAdapter) -> None:
            answers.append(await ask(adapter))
            race.cancel_scope.cancel()

        async with trio.open_nursery() as race:
            for adapter in self._adapters:
                race.start_soon(take_part, adapter)
        return answers
