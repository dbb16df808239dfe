"""A root worker: its conversation, its turns, manual tools and interruption."""

import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple, Self

import msgspec
import trio

from golemd.protocol.ui import ChatMessage, Role, ToolInfo, ToolOutcome, ToolRequest, WorkerStatus
from golemd.storage import NewerFormatError, StorageError, store
from golemd.tools.approval import ApprovalMode, Approver
from golemd.tools.call import Call
from golemd.tools.definition import Tool, ToolContext
from golemd.tools.loading import load_tools
from golemd.worker.agent import INTERRUPTED, Agent, Team, cut_off, task_of
from golemd.worker.conversation import Conversation, ToolCall, Usage, UserTurn, load_conversation
from golemd.worker.definition import WorkerDefinition
from golemd.worker.models import ModelSettings, default_model
from golemd.worker.models.errors import ModelError
from golemd.worker.ui import UIAdapter

DEFAULT_MAX_STEPS = 50


class TurnResult(NamedTuple):
    text: str  # the model's last words, "[Interrupted]", or the error
    state: Literal["done", "interrupted", "failed"]


class WorkerRuntime:
    """Use it inside `async with runtime.open()`. It reaches its user through `ui` alone."""

    def __init__(
        self,
        definition: WorkerDefinition,
        ui: UIAdapter,
        *,
        model: str | None = None,
        folder: Path | None = None,
        tools: Iterable[Tool] = (),
        approval: ApprovalMode = "interactive",
        max_steps: int = DEFAULT_MAX_STEPS,
        conversation_file: Path | None = None,
        settings: ModelSettings | None = None,
    ) -> None:
        """`tools` add to those found for `folder`. `model` and `settings` go before the definition's.

        Raises WorkerFileError, or ValueError for a model's name.
        """
        folder = (folder or Path.cwd()).resolve()
        sandbox = definition.sandbox_in(folder)
        self._toolbox = load_tools(folder)
        self._toolbox.tools |= {tool.name: tool for tool in tools}
        self.ui, self._warnings = ui, self._toolbox.problems
        definition.check_tools(self._toolbox.tools, self._warnings)
        self.team = Team(ui, Approver(approval, ui.request_approval), self._toolbox.tools, max_steps, self._count)
        self._file = conversation_file
        stored = self._restore()
        self.is_continued = stored is not None
        conversation = stored or Conversation()
        model = self.team.model(conversation.model or model or definition.model or default_model()).name
        self.agent = Agent(self.team, definition, model, sandbox, frozenset(self.team.tools), conversation=conversation)
        self.agent.on_change = self._store
        self.agent.settings = (settings or ModelSettings()).over(definition.settings).changed(conversation.settings)
        self._scopes: set[trio.CancelScope] = set()
        self._one_turn = trio.StrictFIFOLock()
        self._cannot_store = False

    @property
    def manual_tools(self) -> list[ToolInfo]:
        return self._toolbox.manual

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Self]:
        """Starts the adapter, and shuts it down at the end."""
        async with trio.open_nursery() as tasks:
            self.ui.on_interrupt(self.interrupt)
            self.ui.on_manual_tool_request(self.call_tool)
            await self.ui.initialize(tasks)
            try:
                self._store()
                await self.ui.display_manual_tools(self.manual_tools)
                await self.show_status()
                yield self
            finally:
                with trio.move_on_after(3, shield=True):
                    await self.ui.shutdown()
                    for model in self.team.models.values():
                        await model.close()
                tasks.cancel_scope.cancel()

    async def run(self, message: str) -> TurnResult:
        """Run one turn. A failure is shown and returned, and keeps the conversation."""
        return await self._take_turn(lambda: self.agent.respond(message))

    async def compact(self) -> TurnResult:
        """Replace the older part of the conversation with a summary. It is shown and interrupted as a turn is."""

        async def work() -> str:
            if not await self.agent.dialogue().compact():
                await self.say("notice", "There is nothing to compact yet.")
            return ""

        return await self._take_turn(work)

    async def _take_turn(self, work: Callable[[], Awaitable[str]]) -> TurnResult:
        result = TurnResult(INTERRUPTED, "interrupted")
        with self.interruptible():
            async with self._one_turn:
                await self.show_status()
                try:
                    result = TurnResult(await work(), "done")
                except ModelError as error:
                    result = TurnResult(str(error), "failed")
                finally:
                    self.agent.take_notes()
        if result.state != "done":
            await self.say("error" if result.state == "failed" else "notice", result.text)
        await self.show_status(result)
        return result

    async def call_tool(self, request: ToolRequest) -> ToolOutcome:
        """Run a tool for the user, even during a turn. The model hears of it at its next step."""
        tool = self.team.tools.get(request.name)
        if not tool or tool.mode == "llm":
            return ToolOutcome("failed", f"there is no manual tool named {request.name!r}")
        call = Call(tool, request.arguments, ToolContext(self.agent.sandbox, by_model=request.origin == "agent"))
        arguments = msgspec.json.encode(request.arguments).decode()
        task = task_of(ToolCall("", tool.name, arguments))
        outcome = None
        if request.approval == "return" and (outcome := call.unapproved(self.team.approver)):
            return outcome
        try:
            with self.interruptible():
                await self.show_status()
                outcome = await self.team.track(task, lambda: call.run(self.team.approver, request.approval), call)
            outcome = outcome or cut_off(call)
            if outcome.state != "denied":
                note = f"[The user ran {tool.name} {arguments}; {outcome.state}]\n{outcome.text}"
                self.agent.notes.append(UserTurn(note, "note"))
            if not self._one_turn.locked():
                self.agent.take_notes()
            if outcome.state in ("interrupted", "abandoned"):
                await self.say("notice", INTERRUPTED)
            elif "\n" in outcome.text or len(outcome.text) > 60:  # more than its progress line shows
                await self.say("result", outcome.text)
        finally:
            with trio.CancelScope(shield=True):
                await self.show_status(TurnResult("", "done" if outcome and outcome.state == "done" else "interrupted"))
        return outcome

    def interrupt(self) -> None:
        """Cancel the model's stream, running tools and all sub-workers."""
        for scope in self._scopes:
            scope.cancel()

    @contextmanager
    def interruptible(self) -> Iterator[trio.CancelScope]:
        with trio.CancelScope() as scope:
            self._scopes.add(scope)
            try:
                yield scope
            finally:
                self._scopes.discard(scope)

    def switch_model(self, name: str) -> None:
        """Continue the conversation with the model called `name`. Raises ValueError."""
        self.agent.model = self.agent.conversation.model = self.team.model(name).name
        self.team.model(name).forget_context_size()
        self._store()

    def change_setting(self, name: str, value: int | str | None) -> None:
        """Change one of the ModelSettings from the next turn on. None leaves it to the provider. Raises ValueError."""
        self.agent.settings = self.agent.settings.changed({name: value})
        self.agent.conversation.settings[name] = getattr(self.agent.settings, name)
        self.team.model(self.agent.model).forget_context_size()
        self._store()

    def clear(self) -> None:
        conversation = self.agent.conversation
        conversation.rewrite([])
        conversation.usage, conversation.delegated_tokens = Usage(), 0
        self._store()

    async def say(self, role: Role, text: str) -> None:
        await self.ui.display_message(ChatMessage(secrets.token_hex(6), role, text))

    async def show_status(self, ended: TurnResult | None = None) -> None:
        while self._warnings:
            await self.say("error", self._warnings.pop(0))
        error = ended.text if ended and ended.state == "failed" else None
        interrupted = ended is not None and ended.state == "interrupted"
        name, conversation = self.agent.definition.name, self.agent.conversation
        used = conversation.usage.total, conversation.delegated_tokens
        await self.ui.update_status(WorkerStatus(name, self.agent.model, bool(self._scopes), error, interrupted, *used))

    async def _count(self, usage: Usage, is_delegated: bool) -> None:
        conversation = self.agent.conversation
        conversation.usage.add(usage)
        conversation.delegated_tokens += usage.total if is_delegated else 0
        await self.show_status()

    def _restore(self) -> Conversation | None:
        try:
            return load_conversation(self._file) if self._file else None
        except StorageError as error:
            self._warnings.append(f"{error}; this is a new conversation")
            if isinstance(error, NewerFormatError):
                self._file = None
            return Conversation()

    def _store(self) -> None:
        try:
            if self._file:
                store(self._file, self.agent.conversation)
            self._cannot_store = False
        except OSError as error:
            if not self._cannot_store:
                self._warnings.append(f"cannot store the conversation in {self._file}: {error.strerror}")
            self._cannot_store = True
