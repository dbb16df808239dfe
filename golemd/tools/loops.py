"""Whether an async tool is written for trio or asyncio, and noticing that it ran on the wrong one."""

import inspect
from collections.abc import Callable

from golemd.tools.definition import Loop, Tool

# What is raised when code for the other library runs on this one. Neither has an exception class for it.
_COMPLAINTS: dict[Loop, tuple[str, ...]] = {
    "trio": ("no running event loop", "no current event loop", "unrecognized yield message"),
    "asyncio": (
        "must be called from async context",
        "Task got bad yield",
        "'RunContext' object has no attribute",
    ),
}


def guess_loop(function: Callable[..., object]) -> Loop:
    """Return the library that an async function is written for, judged by the names that it, or else its file, uses."""
    inner = inspect.unwrap(function)
    scope: dict[str, object] = dict(getattr(inner, "__globals__", {}))
    names = inner.__code__.co_names if inspect.isfunction(inner) else ()
    for values in ([scope.get(name, name) for name in names], [inner, *scope.values()]):
        if libraries := {_library_of(value) for value in values} & {"asyncio", "trio"}:
            return "trio" if libraries == {"trio"} else "asyncio"
    return "asyncio"


def _library_of(value: object) -> str:
    if isinstance(value, str):  # imported inside the function
        return value
    name = value.__name__ if inspect.ismodule(value) else str(getattr(value, "__module__", ""))
    is_ours = name.startswith("golemd.") and inspect.iscoroutinefunction(value)
    return "trio" if is_ours else name.partition(".")[0]


def wrong_loop_advice(tool: Tool, used: Loop, error: BaseException) -> str | None:
    """Return what to tell the tool's author if `error` shows that it needs the other loop."""
    if not (complaint := _complaint_in(error, used, set())):
        return None
    needed = "asyncio" if used == "trio" else "trio"
    why = f'it has loop="{used}"' if tool.loop else "that was guessed"
    return f'{tool.name} ran on {used}, since {why}, but it uses {needed} ({complaint}); give @tool loop="{needed}"'


def _complaint_in(error: BaseException | None, used: Loop, seen: set[int]) -> str | None:
    """Look also at what the error wraps, since a task group or the tool itself may have caught the first."""
    if error is None or id(error) in seen:
        return None
    seen.add(id(error))
    if isinstance(error, RuntimeError | TypeError | AttributeError):
        for complaint in _COMPLAINTS[used]:
            if complaint in str(error):
                return complaint
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    found = (_complaint_in(inner, used, seen) for inner in (*members, error.__cause__, error.__context__))
    return next(filter(None, found), None)
