"""The tools of `golemctl mcp`. Their docstrings are what a model reads."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
import trio
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from golemctl.output import CommandError
from golemctl.worktrees.worktree import worktree_for
from golemd import __version__
from golemd.client import ClientError, Golem, Outcome, RequestError, SessionInfo
from golemd.client.remote import Host
from golemd.protocol.model import State

Result = TypeVar("Result")

_WAIT_SECONDS = 50.0  # many clients give up on a call after a minute
_MAX_TEXT_CHARACTERS = 50_000
_READ_ONLY = ToolAnnotations(read_only_hint=True)
_INSTRUCTIONS = (
    "Run programs and other agents in terminal sessions, and talk to them. A session is working, blocked (it has "
    "a prompt), idle or exited. You may answer prompts only in sessions that you started. An error that starts "
    "with 'refused' typed nothing. After one that starts with 'unconfirmed', read the screen before you repeat it."
)


def serve(host: Host | None) -> None:
    server = MCPServer("golemd", version=__version__, log_level="WARNING", instructions=_INSTRUCTIONS)
    tools = _Tools(host)
    reading = (tools.list_sessions, tools.screen, tools.wait, tools.last, tools.diff)
    for tool in (
        *(tools.run, tools.list_sessions, tools.screen, tools.send, tools.wait, tools.answer, tools.interrupt),
        *(tools.last, tools.diff, tools.queue),
    ):
        name = tool.__name__.removesuffix("_sessions")
        annotations = _READ_ONLY if tool in reading else None
        server.add_tool(tool, name, description=inspect.getdoc(tool), annotations=annotations)
    trio.run(server.run_stdio_async)


class _Tools:
    def __init__(self, host: Host | None) -> None:
        self._host = host

    async def run(
        self,
        command: list[str],
        name: str | None = None,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        worktree: str | None = None,
    ) -> dict[str, Any]:
        """Start a program in a new terminal session. `command` is the program and its arguments; no shell is used.

        `env` adds variables. With `worktree`, a branch such as fix-login or origin/topic, it starts in a git worktree
        of its own for the repository of `cwd`.
        """
        if bad := [key for key in env or () if not key or "=" in key]:
            raise ToolError(f"{bad[0]!r} cannot be a variable's name; give env as names and their values")
        if worktree is not None and self._host:
            raise ToolError(
                "a worktree cannot be made on another machine from here; make one there, and give it as cwd"
            )

        def start(golem: Golem) -> SessionInfo:
            if worktree is None:
                return golem.run(command, name=name, cwd=cwd, env=env)
            with worktree_for(cwd, worktree) as (made, folder):
                return golem.run(command, name=name, cwd=folder, env=env, worktree=made)

        return _plain(await self._call(start))

    async def list_sessions(self) -> dict[str, Any]:
        """List the sessions with their states, prompts, tasks and replies, those that need attention first."""
        return _plain({"sessions": await self._call(lambda golem: golem.ls())})

    async def screen(self, name: str, history: bool = False) -> str:
        """Read a session's screen as text. With `history`, what has scrolled off comes first."""
        return _end_of(await self._call(lambda golem: golem.screen(name, history=history)))

    async def last(self, name: str) -> dict[str, Any]:
        """Read a session's last reply. If it is `incomplete`, some of it may be missing."""
        reply = await self._call(lambda golem: golem.last(name))
        is_cut = len(reply.text) > _MAX_TEXT_CHARACTERS
        return _plain(reply) | {"text": _end_of(reply.text), "incomplete": reply.incomplete or is_cut}

    async def diff(self, name: str, stat: bool = False) -> dict[str, Any]:
        """Read what has changed in a session's repository since it started. With `stat`, only a line for each file."""
        patch = await self._call(lambda golem: golem.diff(name, stat=stat))
        return {"text": _end_of(patch.text.decode(errors="replace")), "shared_with": patch.shared_with}

    async def queue(self, name: str, cancel: str | None = None) -> dict[str, Any]:
        """List the messages that wait for a session, or drop the one of your own whose id is `cancel`."""
        return _plain({"messages": await self._call(lambda golem: golem.queue(name, cancel=cancel))})

    async def send(
        self, name: str, text: str, wait: bool = False, timeout: float = _WAIT_SECONDS, queue: bool = False
    ) -> dict[str, Any]:
        """Submit one message to a session once it is ready. With `wait`, wait for its turn and return the output.

        If the turn stops at a prompt, the result's state is `blocked` and its prompt says what is asked. With
        `queue`, return at once with the message's id; it is delivered when the session is next ready.
        """
        if queue and wait:
            raise ToolError("queue returns at once, so it cannot wait; give one of them")
        if queue:
            return _plain(await self._call(lambda golem: golem.enqueue(name, text)))
        return _result(await self._call(lambda golem: golem.send(name, text, wait=wait, timeout=timeout)))

    async def wait(
        self, name: str, states: list[State] | None = None, text: str | None = None, timeout: float = _WAIT_SECONDS
    ) -> dict[str, Any]:
        """Wait until a session stops working; or until it is in one of `states` and shows `text`, an RE2 pattern."""
        from golemd.detect.profiles.profile import compile_pattern

        try:
            pattern = None if text is None else compile_pattern(f"(?m){text}")
        except ValueError as error:
            raise ToolError(f"text is not an RE2 pattern: {error}") from None
        return _plain(await self._call(lambda golem: golem.wait(name, states or (), text=pattern, timeout=timeout)))

    async def answer(
        self, name: str, choice: str | int | list[str | int], prompt: str | None = None, text: str | None = None
    ) -> dict[str, Any]:
        """Answer a session's open prompt with an option's label or number, or with text.

        If the prompt is `multiple`, give a list: exactly those end up ticked, and it is submitted. `text` goes into
        the field that the option opens, or follows a refusal as the next message. A form of several questions is one
        prompt after another. If the prompt is `partial`, read the screen with its history before you approve.

        Secrets are the user's to give. Pass the prompt's id as `prompt`, so that nothing is done if the question has
        changed.
        """
        return _result(await self._call(lambda g: g.answer(name, choice, text=text, prompt=prompt, private=False)))

    async def interrupt(self, name: str) -> dict[str, Any]:
        """Stop a session's current turn, and keep the session. It does nothing to an idle one."""
        return _result(await self._call(lambda golem: golem.interrupt(name)))

    async def _call(self, work: Callable[[Golem], Result]) -> Result:
        """Run `work` on a thread. Cancelling closes its connection, so a message that still waits is never typed."""
        try:
            with Golem(host=self._host, via="mcp") as golem:
                return await trio.to_thread.run_sync(work, golem, abandon_on_cancel=True)
        except (ClientError, CommandError) as error:
            raise ToolError(f"{error.code}: {error}" if isinstance(error, RequestError) else str(error)) from None


def _result(outcome: Outcome) -> dict[str, Any]:
    output = {"output": _end_of(outcome.output), "incomplete": outcome.incomplete} if outcome.output else {}
    return _plain(outcome.session) | output


def _plain(value: object) -> dict[str, Any]:
    return dict(msgspec.to_builtins(value))


def _end_of(text: str) -> str:
    return text if len(text) <= _MAX_TEXT_CHARACTERS else "[earlier text left out]\n" + text[-_MAX_TEXT_CHARACTERS:]
