"""One call of a tool: who may make it, its arguments, its approval, and running it so that it can be cancelled."""

import contextlib
import inspect
import secrets
import threading
import traceback
from collections.abc import Coroutine, Hashable
from typing import Any, Literal

import msgspec
import trio

from golemd.protocol.ui import ApprovalRequest, Diff, ToolOutcome
from golemd.tools.approval import Approver
from golemd.tools.definition import Preview, Tool, ToolContext
from golemd.tools.errors import ArgumentsError, ToolError
from golemd.tools.loops import guess_loop, wrong_loop_advice

_MAX_RESULT_CHARACTERS = 60_000
_UNWIND_SECONDS = 0.1


class Call:
    def __init__(self, tool: Tool, arguments: object, context: ToolContext, *, caller_name: str = "") -> None:
        """`arguments` are plain JSON values. `caller_name` is that of a sub-worker."""
        self.tool, self.context = tool, context
        self.is_in_thread = False  # if it is cancelled now, it goes on there
        self.unseen_diff: Diff | None = None  # of a change that nobody was asked about
        self._given, self._caller_name = arguments, caller_name

    async def run(self, approver: Approver, approval: Literal["given", "ask", "return"] = "ask") -> ToolOutcome:
        """Run the tool, asking for approval if need be. Failures are returned in the outcome, not raised."""
        if not self._is_allowed:
            only = "a manual tool, not for a model or an agent" if self.context.by_model else "for models only"
            return ToolOutcome("denied", f"{self.tool.name} was refused: it is {only}")
        try:
            arguments = self._checked_arguments()
            if self._needs_approval(arguments) and (refusal := await self._approve(arguments, approver, approval)):
                return refusal
            return ToolOutcome("done", _bounded(_as_text(await self._invoke(arguments))))
        except ArgumentsError as error:
            return ToolOutcome("failed", _bounded(str(error)), wrong_fields=error.fields)
        except ToolError as error:
            return ToolOutcome("failed", _bounded(str(error)))
        except (Exception, SystemExit) as error:  # noqa: BLE001 (a tool is the user's code)
            where = traceback.extract_tb(error.__traceback__)[-1]
            return ToolOutcome("failed", _bounded(f"{type(error).__name__}: {error} ({where.filename}:{where.lineno})"))

    def unapproved(self, approver: Approver) -> ToolOutcome | None:
        """Return a denial that holds the approval request, if one is needed, so that the caller can ask."""
        with contextlib.suppress(Exception):  # `run` reports it
            arguments = self._checked_arguments()
            if self._is_allowed and self._needs_approval(arguments) and approver.knows(self._key(arguments)) is None:
                return ToolOutcome(
                    "denied", f"{self.tool.name} needs approval", self._request(self._preview(arguments))
                )
        return None

    @property
    def _is_allowed(self) -> bool:
        return self.tool.mode != ("manual" if self.context.by_model else "llm")

    def _key(self, arguments: msgspec.Struct) -> Hashable:
        return self.tool.name, msgspec.json.encode(arguments, order="sorted"), self.context

    def _request(self, preview: Preview) -> ApprovalRequest:
        lead = f"{self._caller_name}: " if self._caller_name else ""
        person_only = not self.context.by_model
        return ApprovalRequest(
            secrets.token_hex(6), lead + preview.question, preview.details, preview.diff, person_only
        )

    def _checked_arguments(self) -> msgspec.Struct:
        names = [field.name for field in self.tool.info.fields]
        try:
            if isinstance(self._given, dict) and (unknown := [key for key in self._given if key not in names]):
                raise msgspec.ValidationError(f"there is no field {unknown[0]!r}")
            return msgspec.convert(self._given, self.tool.arguments, strict=False)
        except msgspec.ValidationError as error:
            problem, _, path = str(error).rpartition(" - at `$.")
            fields = {name: problem for name in names if path.startswith((f"{name}`", f"{name}.", f"{name}["))}
            complaint = f"invalid arguments for {self.tool.name}: {error}; its fields are {names}"
            raise ArgumentsError(complaint, fields) from None

    def _needs_approval(self, arguments: msgspec.Struct) -> bool:
        rule = self.tool.needs_approval
        return self.context.by_model if rule == "model" else bool(rule(arguments) if callable(rule) else rule)

    async def _approve(self, arguments: msgspec.Struct, approver: Approver, approval: str) -> ToolOutcome | None:
        key, shown, preview = self._key(arguments), None, self._preview(arguments)
        while preview != shown:  # a file may change while its diff is being read
            if (known := approver.knows(key)) or (known is None and approval == "given"):
                self.unseen_diff = preview.diff
                return None
            if not await approver.approves(key, self._request(preview)):
                return ToolOutcome("denied", f"Approval for {self.tool.name} was denied, so it did not run.")
            shown, preview = preview, self._preview(arguments)
        return None

    def _preview(self, arguments: msgspec.Struct) -> Preview:
        if self.tool.preview:
            return self.tool.preview(arguments, self.context)
        values = msgspec.to_builtins(arguments).items()
        lines = (f"{name}: {value if isinstance(value, str) else _json(value)}" for name, value in values)
        return Preview(f"Run {self.tool.label} ({self.tool.name})?", "\n".join(lines))

    async def _invoke(self, arguments: msgspec.Struct) -> object:
        function = self.tool.function
        given = (arguments, self.context)[: len(inspect.signature(function).parameters)]
        if inspect.iscoroutinefunction(function):
            return await self._run_async(function(*given))
        await trio.lowlevel.checkpoint()
        self.is_in_thread = True
        return await trio.to_thread.run_sync(function, *given, abandon_on_cancel=True)

    async def _run_async(self, work: Coroutine[Any, Any, object]) -> object:
        loop = self.tool.loop or guess_loop(self.tool.function)
        try:
            return await (work if loop == "trio" else self._run_on_asyncio(work))
        except Exception as error:
            if advice := wrong_loop_advice(self.tool, loop, error):
                raise ToolError(advice) from error
            raise

    async def _run_on_asyncio(self, work: Coroutine[Any, Any, object]) -> object:
        """Run `work` under asyncio on a thread, so that a tool that blocks does not freeze the worker."""
        import asyncio

        loop, ended = asyncio.new_event_loop(), threading.Event()
        task = loop.create_task(work)

        def run() -> object:
            try:
                with contextlib.closing(loop), contextlib.suppress(asyncio.CancelledError):
                    return loop.run_until_complete(task)
                return None
            finally:
                ended.set()

        try:
            return await trio.to_thread.run_sync(run, abandon_on_cancel=True)
        finally:
            with contextlib.suppress(RuntimeError):
                loop.call_soon_threadsafe(task.cancel)
            with trio.CancelScope(shield=True):
                self.is_in_thread = not await trio.to_thread.run_sync(ended.wait, _UNWIND_SECONDS)


def _as_text(result: object) -> str:
    return result if isinstance(result, str) else "Done." if result is None else _json(result)


def _json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value, enc_hook=str), indent=0).decode()


def _bounded(text: str) -> str:
    if (excess := len(text) - _MAX_RESULT_CHARACTERS) > 0:
        text = f"{text[:_MAX_RESULT_CHARACTERS]}\n[{excess} characters left out]"
    return text.encode(errors="replace").decode()
