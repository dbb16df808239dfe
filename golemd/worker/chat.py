"""The prompt of a root worker. Whatever is typed, sent or driven comes through `Chat.handle`."""

import os
import secrets
from collections.abc import Awaitable, Callable
from typing import Any, Literal

import trio
from msgspec.structs import asdict

from golemd.protocol.ui import ChatMessage, Field, InputRequest, ToolInfo, ToolRequest, UserInput
from golemd.suggestions import suggest
from golemd.tools import flags
from golemd.tools.commands import describe_sandbox, describe_widening
from golemd.tools.errors import ToolError
from golemd.worker.agent import INTERRUPTED
from golemd.worker.instructions import read_project_instructions
from golemd.worker.retelling import last_words
from golemd.worker.runtime import TurnResult, WorkerRuntime
from golemd.worker.slash import BUILT_IN, Command, include_files, is_built_in, parse_command
from golemd.worker.ui import UIAdapter

_KEYS = "@path includes a file. Alt+Enter or \\ then Enter adds a line. Esc or Ctrl-C interrupts; Ctrl-D exits."

WhoTyped = Callable[[], Awaitable[Literal["person", "agent"]]]


class Chat:
    def __init__(self, runtime: WorkerRuntime, who_typed: WhoTyped | None = None) -> None:
        """Without `who_typed`, whoever is at the terminal is a person."""
        self._runtime, self._who_typed = runtime, who_typed
        self._is_over = False

    async def run(self, task: str | None = None, terminal: UIAdapter | None = None) -> None:
        """Chat until /exit. `task` is the first message of a new conversation.

        The end of an earlier one is shown again: on `terminal` alone, if that is given.
        """
        runtime, agent = self._runtime, self._runtime.agent
        await runtime.say("notice", f"{agent.definition.name} on {agent.model}, in {agent.sandbox.root}. /help helps.")
        if widening := describe_widening(agent.sandbox):
            await runtime.say("notice", f"By its worker file, {widening}.")
        for path in agent.sandbox.hidden:
            if not os.path.lexists(path):
                await runtime.say("error", f"the worker file hides {path}, which does not exist; check that path")
        if files := read_project_instructions(agent.sandbox).files:
            await runtime.say("notice", f"Following {', '.join(os.path.relpath(file) for file in files)}.")
        if entries := agent.conversation.entries:
            await runtime.say("notice", f"Continuing a conversation of {len(entries)} messages; /clear ends it.")
        for message in last_words(entries):
            await (terminal or runtime.ui).display_message(message)
        if task and not runtime.is_continued:
            await self.handle(UserInput(task, origin="terminal"))
        while not self._is_over and (entered := await runtime.ui.get_user_input(InputRequest(secrets.token_hex(6)))):
            await self.handle(entered)

    async def handle(self, entered: UserInput) -> None:
        runtime = self._runtime
        if not entered.text.strip():
            await runtime.show_status()
            return
        if not await self._unless_interrupted(lambda: runtime.say("user", entered.text)):
            return
        try:
            if command := parse_command(entered.text):
                await self._obey(command, entered)
                return
            message, missing = include_files(entered.text, runtime.agent.sandbox)
        except ToolError as error:
            await runtime.say("error", str(error))
            return
        for name in missing:
            await runtime.say("notice", f"There is no file {name}, so it was not included.")
        await runtime.run(message)

    async def _unless_interrupted(self, work: Callable[[], Awaitable[None]]) -> bool:
        with self._runtime.interruptible() as scope:
            await work()
        if scope.cancel_called:
            await self._runtime.say("notice", INTERRUPTED)
        await self._runtime.show_status(TurnResult("", "interrupted") if scope.cancel_called else None)
        return not scope.cancel_called

    async def _obey(self, command: Command, entered: UserInput) -> None:
        runtime, (name, words) = self._runtime, command
        if name in ("tool", "t"):
            if not words:
                raise ToolError("name a tool, as in /tool run_tests; /tools lists them")
            await self._run_tool(flags.find_tool(runtime.manual_tools, words[0]), words[1:], entered)
        elif is_built_in(name, [tool.name for tool in runtime.manual_tools]):
            if len(words) > {"model": 1, "set": 2}.get(name, 0):
                raise ToolError(f"/{name} does not take {words[-1]!r}; see /help")
            if name == "compact":
                await runtime.compact()
            elif text := self._built_in(name, words):
                said = ChatMessage(secrets.token_hex(6), "result", text, starts_over=name == "clear")
                await runtime.ui.display_message(said)
                await runtime.show_status()
        elif any(tool.name == name.replace("-", "_") or tool.name == name for tool in runtime.manual_tools):
            await self._run_tool(flags.find_tool(runtime.manual_tools, name), words, entered)
        else:
            known = [*BUILT_IN, *(tool.name for tool in runtime.manual_tools)]
            hint = suggest(name, known, quote="/{}".format, otherwise="see /help")
            raise ToolError(f"unknown command /{name}; {hint}")

    def _built_in(self, name: str, words: list[str]) -> str:
        runtime = self._runtime
        if name == "help":
            return "\n".join([*(f"{usage:25}{about}" for usage, about in BUILT_IN.values()), _KEYS])
        if name == "model":
            try:
                runtime.switch_model(words[0]) if words else None
            except ValueError as error:
                raise ToolError(str(error)) from None
            return f"The model is {runtime.agent.model}."
        if name == "set":
            return self._set(words)
        if name == "clear":
            runtime.clear()
            return "The conversation is cleared."
        self._is_over = name == "exit"
        return (
            flags.describe_tools(runtime.manual_tools) if name == "tools" else "" if self._is_over else self._status()
        )

    def _set(self, words: list[str]) -> str:
        if len(words) == 1:
            raise ToolError("give a name and a value, as in /set reasoning_effort high; /set alone lists the names")
        try:
            self._runtime.change_setting(words[0], None if words[1] == "default" else words[1]) if words else None
        except ValueError as error:
            raise ToolError(str(error)) from None
        settings = asdict(self._runtime.agent.settings)
        return "\n".join(f"{name:19}{value or 'default'}" for name, value in settings.items())

    def _status(self) -> str:
        agent = self._runtime.agent
        project, conversation = read_project_instructions(agent.sandbox), agent.conversation
        dialogue, usage, delegated = agent.dialogue(project), conversation.usage, conversation.delegated_tokens
        tokens = dialogue.gauge.tokens if conversation.entries else 0
        is_known = agent.settings.context_tokens or dialogue.model.context_size
        rows = {
            "worker": f"{agent.definition.name}, at depth {agent.depth}",
            "model": agent.model,
            "messages": f"{len(conversation.entries)}" + f", about {tokens} tokens" * bool(tokens),
            "context": f"{dialogue.gauge.size:,} tokens" + ("" if is_known else " (assumed)"),
            "used": f"{usage.total:,} tokens: {usage.input:,} in ({usage.cached:,} cached) and {usage.output:,} out"
            + f"; {delegated:,} of them by sub-workers" * bool(delegated),
            "project": ", ".join(map(str, project.files)) or "no AGENTS.md",
            **describe_sandbox(agent.sandbox),
            "approval": self._runtime.team.approver.mode,
            "tools": ", ".join(agent.tools) or "none",
            "workers": ", ".join(worker.name for worker in agent.definition.workers) or "none",
        }
        return "\n".join(f"{name:10}{value}" for name, value in rows.items())

    async def _run_tool(self, tool: ToolInfo, words: list[str], entered: UserInput) -> None:
        runtime, given = self._runtime, flags.parse_flags(tool, words)
        if given.help:
            await runtime.say("result", flags.describe_tool(tool))
            return
        origin = entered.origin
        if origin == "terminal":
            origin = await self._who_typed() if self._who_typed else "person"
        if origin == "agent" and tool.mode == "manual":
            raise ToolError(f"{tool.name} was refused: it is a manual tool, and this came from an agent")

        async def fill_in() -> None:
            for field in tool.fields:
                if field.name not in given.values:
                    given.values |= await self._ask_for(field, person_only=origin == "person")

        if given.interactive and not await self._unless_interrupted(fill_in):
            return
        approval: Literal["given", "ask"] = "given" if given.yes and origin == "person" else "ask"
        await runtime.call_tool(ToolRequest(tool.name, given.values, approval, origin))

    async def _ask_for(self, field: Field, *, person_only: bool) -> dict[str, Any]:
        runtime = self._runtime
        while True:
            request = InputRequest(secrets.token_hex(6), flags.form_question(field), flags.choices(field), person_only)
            if not (entered := await runtime.ui.get_user_input(request)):
                runtime.interrupt()
                await trio.lowlevel.checkpoint()
                return {}
            await runtime.say("result", f"{request.question} {entered.text}".rstrip())
            try:
                return flags.form_value(field, entered.text)
            except ToolError as error:
                await runtime.say("error", str(error))
