"""The model and tool loop of one worker, at any depth."""

import secrets
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field

import trio
from msgspec.structs import replace

from golemd.protocol.text import one_line
from golemd.protocol.ui import TaskProgress, ToolOutcome
from golemd.tools.approval import Approver
from golemd.tools.call import Call
from golemd.tools.commands import describe_limits
from golemd.tools.definition import Tool, ToolContext
from golemd.tools.errors import ToolError
from golemd.tools.sandbox import Sandbox
from golemd.worker import outcomes
from golemd.worker.context import Setup
from golemd.worker.conversation import Conversation, ToolCall, ToolResult, Usage, UserTurn
from golemd.worker.definition import WorkerDefinition
from golemd.worker.dialogue import Dialogue
from golemd.worker.instructions import ProjectInstructions, read_project_instructions
from golemd.worker.models import ModelSettings
from golemd.worker.models.errors import ModelError
from golemd.worker.models.exchange import Exchange, ToolOffer
from golemd.worker.models.model import Model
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
    on_usage: Callable[[Usage, bool], Awaitable[None]]  # the second argument says whether it is a sub-worker's
    models: dict[str, Model] = field(default_factory=dict)
    _told: set[Hashable] = field(default_factory=set)

    def is_news(self, matter: Hashable) -> bool:
        """Whether the user has yet to be told of `matter`. From now on it is not."""
        was_told = matter in self._told
        self._told.add(matter)
        return not was_told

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
    notes: list[UserTurn] = field(default_factory=list)  # for the model, at its next step
    on_change: Callable[[], None] = lambda: None
    settings: ModelSettings = field(default_factory=ModelSettings)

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

    @property
    def tokens(self) -> int:
        """About how many tokens the conversation takes of the model's context."""
        return self.dialogue().gauge.tokens if self.conversation.entries else 0

    def dialogue(self, project: ProjectInstructions | None = None) -> Dialogue:
        """Begin to talk to the present model. The project's instructions are read now, unless they are given."""
        project = project or read_project_instructions(self.sandbox)
        system = "\n\n".join(filter(None, (self.definition.instructions, describe_limits(self.sandbox), project.text)))
        offers = [ToolOffer(name, tool.description, tool.schema) for name, tool in self.tools.items()]
        offers += [ToolOffer(w.name, w.description or f"Ask {w.name}", _TASK_SCHEMA) for w in self.definition.workers]
        setup = Setup(self.model, system.encode(errors="replace").decode(), offers)
        model, speaker = self.team.model(self.model), self.definition.name if self.depth else ""
        return Dialogue(
            self.conversation, model, self.settings, setup, self.team.ui, speaker, self.on_change, self._count
        )

    async def respond(self, message: str) -> str:
        """Run a turn, and return the model's final reply.

        However this ends, it leaves a history that providers accept. Raises ModelError.
        """
        if not message.strip():
            raise ModelError("the message is empty, so it was not sent")
        self.notes.append(UserTurn(message))
        project = read_project_instructions(self.sandbox)
        dialogue, paused_text, was_cut_off = self.dialogue(project), "", False
        try:
            for problem in filter(self.team.is_news, project.problems):
                await dialogue.say("error", problem)
            for _ in range(self.team.max_steps):
                self.take_notes()
                exchange = await dialogue.next_turn()
                turn = exchange.turn
                if exchange.stop == "output_limit" and turn.calls and not was_cut_off:
                    was_cut_off = True
                    await self._make_calls(turn.calls, refusal=outcomes.CUT_OFF)
                elif complaint := await self._complaint(dialogue, exchange):
                    await self._make_calls(turn.calls if exchange.stop != "filtered" else [], refusal=outcomes.NOT_RUN)
                    raise ModelError(complaint)
                elif turn.calls:
                    await self._make_calls(turn.calls)
                elif exchange.stop != "paused":
                    return paused_text + turn.text
                paused_text = "" if turn.calls else paused_text + turn.text
        finally:
            self.conversation.close_calls()
            self.on_change()
        raise ModelError(
            f"stopped at the iteration limit of {self.team.max_steps} steps in one turn; send a message to go on"
        )

    def take_notes(self) -> None:
        self.conversation.entries += self.notes
        self.notes.clear()
        self.on_change()

    async def _count(self, usage: Usage) -> None:
        await self.team.on_usage(usage, self.depth > 0)

    async def _complaint(self, dialogue: Dialogue, exchange: Exchange) -> str | None:
        """Return why the turn cannot go on, if it cannot."""
        if dialogue.was_truncated:
            # The first time stops the turn, so that it rings. After that the user has chosen to go on.
            if self.team.is_news(("truncated", self.model, self.depth > 0)):
                return outcomes.truncation(exchange, self.model)
            if not dialogue.has_told_of_truncation:
                dialogue.has_told_of_truncation = True
                await dialogue.say("error", outcomes.truncation(exchange, self.model))
        if exchange.stop == "done" and isinstance(self.conversation.entries[-1], UserTurn):
            return f"{self.model} gave an empty reply; send a message to try again"
        return outcomes.complaint(exchange, self.model)

    async def _make_calls(self, calls: list[ToolCall], refusal: str = "") -> None:
        """Carry out the calls: sub-workers side by side, and tools in order, since one may depend on another.

        With a `refusal` none is run, and that is the result of each.
        """
        ended: dict[str, ToolOutcome] = {}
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
                if refusal:
                    return ToolOutcome("failed", refusal)
                if arguments is None:
                    return ToolOutcome("failed", f"the arguments for {request.name} are malformed: not a JSON object")
                if worker:
                    return await self._delegate(worker, arguments, task.id)
                if call := running.get(request.id):
                    return await call.run(self.team.approver)
                return ToolOutcome("failed", f"there is no tool {request.name}; use one of {[*self.tools, *workers]}")

            ended[request.id] = await self.team.track(task, work, running.get(request.id))

        try:
            async with trio.open_nursery() as sub_workers:
                for request in calls:
                    if request.name in workers:
                        sub_workers.start_soon(make, request)
                    else:
                        await make(request)
        finally:
            for request in calls:
                outcome = ended.get(request.id) or cut_off(running.get(request.id))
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
            agent.settings = worker.settings.over(self.settings) if model == self.model else worker.settings
            return ToolOutcome("done", await agent.respond(task) or "Done.")
        except (ModelError, ToolError) as error:
            return ToolOutcome("failed", f"{worker.name} failed: {error}")
