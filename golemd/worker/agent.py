"""The model and tool loop of one worker, at any depth."""

import re
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import trio
from msgspec.structs import replace

from golemd.protocol.text import one_line
from golemd.protocol.ui import ChatMessage, TaskProgress, ToolOutcome
from golemd.tools.approval import Approver
from golemd.tools.call import Call
from golemd.tools.definition import Tool, ToolContext
from golemd.tools.errors import ToolError
from golemd.tools.sandbox import Sandbox
from golemd.worker.conversation import Conversation, ModelTurn, ToolCall, ToolResult, UserTurn
from golemd.worker.definition import WorkerDefinition
from golemd.worker.models.model import Exchange, Model, ModelError, ToolOffer
from golemd.worker.ui import UIAdapter

MAX_DEPTH = 5
INTERRUPTED = "[Interrupted]"
_ABANDONED = "It cannot be cancelled, and may still be running."
_TASK_SCHEMA = {
    "type": "object",
    "properties": {"task": {"type": "string", "description": "All that it needs to know: it sees nothing else"}},
    "required": ["task"],
}


@dataclass
class Team:
    """What a worker and all its sub-workers share."""

    ui: UIAdapter
    approver: Approver
    tools: dict[str, Tool]
    max_steps: int
    models: dict[str, Model] = field(default_factory=dict)

    def model(self, name: str) -> Model:
        """Return the shared Model called `name`. Raises ValueError."""
        return self.models.get(name) or self.models.setdefault(name, Model(name))

    async def track(
        self, task: TaskProgress, work: Callable[[], Awaitable[ToolOutcome]], call: Call | None = None
    ) -> ToolOutcome:
        """Show a task from its start to its end, also if that is an interruption."""
        outcome = ToolOutcome("interrupted", INTERRUPTED)
        try:
            await self.ui.show_progress(task)
            outcome = await work()
            return outcome
        finally:
            if outcome.state == "interrupted":
                outcome = cut_off(call)
            with trio.CancelScope(shield=True):
                detail = "" if outcome.state == "interrupted" else outcome.text
                await self.ui.show_progress(replace(task, state=outcome.state, detail=detail))
                if call and call.unseen_diff and outcome.state == "done":
                    await self.ui.display_diff(call.unseen_diff)


def cut_off(call: Call | None) -> ToolOutcome:
    if call and call.is_in_thread:
        return ToolOutcome("abandoned", f"{INTERRUPTED} {_ABANDONED}")
    return ToolOutcome("interrupted", INTERRUPTED)


def task_of(call: ToolCall) -> TaskProgress:
    """Return the running task by which a call is shown."""
    shown = [str(value) for value in (call.parsed() or {}).values() if isinstance(value, str | int | float)]
    title = one_line(f"{call.name} {shown[0]}" if shown else call.name, 100)
    arguments = call.arguments.encode(errors="replace").decode()
    return TaskProgress(secrets.token_hex(6), title, "running", arguments=arguments)


@dataclass
class Agent:
    team: Team
    definition: WorkerDefinition
    model: str
    sandbox: Sandbox
    allowed: frozenset[str]  # the most that its caller may give it
    depth: int = 0
    task_id: str | None = None
    conversation: Conversation = field(default_factory=Conversation)
    notes: list[str] = field(default_factory=list)  # for the model, at its next step
    on_change: Callable[[], None] = lambda: None
    tokens: int = 0

    @property
    def tools(self) -> dict[str, Tool]:
        """The tools that the model is offered."""
        wanted = self.definition.tools
        return {
            name: tool
            for name, tool in self.team.tools.items()
            if name in self.allowed
            and (wanted is None or name in wanted)
            and tool.mode != "manual"
            and not (tool.writes and self.sandbox.readonly)
        }

    async def respond(self, message: str) -> str:
        """Run a turn, and return the model's final reply.

        However this ends, it leaves a history that providers accept. Raises ModelError.
        """
        self.notes.append(message)
        try:
            for _ in range(self.team.max_steps):
                self.take_notes()
                turn = await self._ask_model()
                if not turn.calls:
                    return turn.text
                await self._make_calls(turn.calls)
        finally:
            self.conversation.close_calls()
            self.on_change()
        raise ModelError(
            f"stopped at the iteration limit of {self.team.max_steps} steps in one turn; send a message to go on"
        )

    def take_notes(self) -> None:
        self.conversation.entries += map(UserTurn, self.notes)
        self.notes.clear()
        self.on_change()

    async def _ask_model(self) -> ModelTurn:
        message_id, ui = secrets.token_hex(6), self.team.ui

        async def show(text: str) -> None:
            if self.task_id is None:
                await ui.display_message(ChatMessage(message_id, "assistant", text, partial=True))

        offers = [ToolOffer(name, tool.description, tool.schema) for name, tool in self.tools.items()]
        offers += [ToolOffer(w.name, w.description or f"Ask {w.name}", _TASK_SCHEMA) for w in self.definition.workers]
        system = f"{self.definition.instructions}\n\nThe project's folder is {self.sandbox.root}."
        exchange = Exchange(system, self.conversation.entries, offers, show)
        turn, is_whole = exchange.turn, False
        try:
            await self.team.model(self.model).ask(exchange)
            is_whole, self.tokens = True, exchange.tokens
        finally:
            self._keep(turn if is_whole else ModelTurn(turn.text))
            if turn.text and self.task_id is None:
                with trio.CancelScope(shield=True):
                    await ui.display_message(ChatMessage(message_id, "assistant", ""))
        if exchange.was_cut_short and not turn.calls:
            raise ModelError(f"the reply was cut off at the output limit of {self.model}; send a message to go on")
        if not (turn.calls or turn.text.strip()) and isinstance(self.conversation.entries[-1], UserTurn):
            raise ModelError(f"{self.model} gave an empty reply; send a message to try again")
        return turn

    def _keep(self, turn: ModelTurn) -> None:
        used = {entry.call_id for entry in self.conversation.entries if isinstance(entry, ToolResult)}
        for call in turn.calls:
            call.name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"
            call.id = call.id if call.id and call.id not in used else f"call_{secrets.token_hex(8)}"
            used.add(call.id)
        if turn.calls or turn.text.strip():
            self.conversation.entries.append(turn)
            self.on_change()

    async def _make_calls(self, calls: list[ToolCall]) -> None:
        """Carry out the calls: sub-workers side by side, and tools in order, since one may depend on another."""
        outcomes: dict[str, ToolOutcome] = {}
        running: dict[str, Call] = {}
        workers = {worker.name: worker for worker in self.definition.workers}

        async def make(request: ToolCall) -> None:
            arguments, worker = request.parsed(), workers.get(request.name)
            task = replace(task_of(request), parent=self.task_id, depth=self.depth, is_worker=worker is not None)
            known = self.team.tools.get(request.name)
            if arguments is not None and known and (known.mode == "manual" or request.name in self.tools):
                name = self.definition.name if self.depth else ""
                running[request.id] = Call(known, arguments, ToolContext(self.sandbox, True), caller_name=name)

            async def work() -> ToolOutcome:
                if arguments is None:
                    return ToolOutcome("failed", f"the arguments for {request.name} are malformed: not a JSON object")
                if worker:
                    return await self._delegate(worker, arguments, task.id)
                if call := running.get(request.id):
                    return await call.run(self.team.approver)
                return ToolOutcome("failed", f"there is no tool {request.name}; use one of {[*self.tools, *workers]}")

            outcomes[request.id] = await self.team.track(task, work, running.get(request.id))

        try:
            async with trio.open_nursery() as sub_workers:
                for request in calls:
                    if request.name in workers:
                        sub_workers.start_soon(make, request)
                    else:
                        await make(request)
        finally:
            for request in calls:
                outcome = outcomes.get(request.id) or cut_off(running.get(request.id))
                self.conversation.entries.append(ToolResult(request.id, outcome.text, outcome.state != "done"))

    async def _delegate(self, worker: WorkerDefinition, arguments: dict[str, object], task_id: str) -> ToolOutcome:
        task = arguments.get("task")
        if not isinstance(task, str) or not task.strip():
            return ToolOutcome("failed", f"invalid arguments for {worker.name}: give its `task` as text")
        if self.depth >= MAX_DEPTH:
            return ToolOutcome("denied", f"{worker.name} was refused: delegation is limited to a depth of {MAX_DEPTH}")
        try:
            sandbox = worker.sandbox_within(self.sandbox)
            model = worker.model or self.model
            agent = Agent(self.team, worker, model, sandbox, frozenset(self.tools), self.depth + 1, task_id)
            return ToolOutcome("done", await agent.respond(task) or "Done.")
        except (ModelError, ToolError) as error:
            return ToolOutcome("failed", f"{worker.name} failed: {error}")
