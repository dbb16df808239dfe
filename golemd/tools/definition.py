"""What a tool is."""

import inspect
import re
import typing
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, overload

import msgspec

from golemd.protocol.ui import Diff, ToolInfo
from golemd.tools.fields import derive_fields, derive_schema
from golemd.tools.sandbox import Sandbox

Mode = Literal["llm", "manual", "both"]
Loop = Literal["trio", "asyncio"]
Function = Callable[..., Any]
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")  # what model providers accept


@dataclass(frozen=True)
class ToolContext:
    """A tool's function gets this if it has a second parameter."""

    sandbox: Sandbox
    by_model: bool  # as opposed to a person


class Preview(NamedTuple):
    """What someone is shown in order to approve a call."""

    question: str
    details: str = ""
    diff: Diff | None = None


class _NoArguments(msgspec.Struct):
    pass


@dataclass(frozen=True)
class Tool:
    function: Function
    name: str
    description: str
    arguments: type[msgspec.Struct]
    mode: Mode
    label: str
    category: str
    needs_approval: bool | Literal["model"] | Callable[[Any], bool]
    preview: Callable[[Any, ToolContext], Preview] | None
    writes: bool
    loop: Loop | None = None  # None to have it guessed

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    @cached_property
    def info(self) -> ToolInfo:
        return ToolInfo(
            self.name, self.label, self.category, self.description, self.mode, derive_fields(self.arguments)
        )

    @cached_property
    def schema(self) -> dict[str, Any]:
        return derive_schema(self.arguments)


@overload
def tool(function: Function, /) -> Tool: ...
@overload
def tool(
    *,
    mode: Mode = ...,
    name: str | None = ...,
    label: str | None = ...,
    category: str = ...,
    needs_approval: bool | Literal["model"] | Callable[[Any], bool] = ...,
    preview: Callable[[Any, ToolContext], Preview] | None = ...,
    writes: bool = ...,
    loop: Loop | None = ...,
) -> Callable[[Function], Tool]: ...
def tool(
    function: Function | None = None,
    /,
    *,
    mode: Mode = "llm",
    name: str | None = None,
    label: str | None = None,
    category: str = "General",
    needs_approval: bool | Literal["model"] | Callable[[Any], bool] = False,
    preview: Callable[[Any, ToolContext], Preview] | None = None,
    writes: bool = False,
    loop: Loop | None = None,
) -> Tool | Callable[[Function], Tool]:
    """Make a tool of a function that takes one msgspec.Struct. Its docstring describes it.

    `mode` says who may call it. `needs_approval` says whether to confirm: always, only when a model calls, or as a
    function of the arguments decides. With `writes`, a read-only sandbox withholds it from the model. `loop` names
    the library that an async function is written for; without it, that is guessed from the names that it uses.
    """
    if mode not in typing.get_args(Mode):
        raise ValueError(f"mode cannot be {mode!r}; use 'llm', 'manual' or 'both'")
    if loop not in (None, *typing.get_args(Loop)):
        raise ValueError(f"loop cannot be {loop!r}; use 'trio' or 'asyncio'")

    def define(function: Function) -> Tool:
        own_name = name or function.__name__
        if not NAME.fullmatch(own_name):
            raise ValueError(f"{own_name!r} cannot name a tool; give name= with up to 64 letters, digits, _ and -")
        if loop and not inspect.iscoroutinefunction(function):
            raise ValueError(f"loop is for an async def, and {own_name} is not one; remove loop={loop!r}")
        title = label or own_name.replace("_", " ").capitalize()
        description = inspect.getdoc(function) or title
        arguments = _argument_type(function)
        made = Tool(
            function, own_name, description, arguments, mode, title, category, needs_approval, preview, writes, loop
        )
        _ = made.info, made.schema  # a type that cannot be described should fail here, where the line is known
        return made

    return define(function) if function else define


def _argument_type(function: Function) -> type[msgspec.Struct]:
    if not (parameters := list(inspect.signature(function).parameters)):
        return _NoArguments
    annotation = typing.get_type_hints(function).get(parameters[0])
    if len(parameters) > 2 or not (isinstance(annotation, type) and issubclass(annotation, msgspec.Struct)):
        raise TypeError(f"{function.__name__} must take one argument, annotated with a msgspec.Struct")
    return annotation
