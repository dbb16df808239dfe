"""A manual tool's fields as flags, help, completions and form questions. No I/O."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import msgspec

from golemd.protocol.ui import Field, ToolInfo
from golemd.suggestions import suggest
from golemd.tools.errors import ToolError

_BOOLEANS = dict.fromkeys(("true", "yes", "y", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "off", "0"), False
)


@dataclass
class Flags:
    values: dict[str, Any] = field(default_factory=dict)
    interactive: bool = False
    help: bool = False
    yes: bool = False


def find_tool(tools: Sequence[ToolInfo], name: str) -> ToolInfo:
    """Return the tool called `name`, in which - may stand for _. Raises ToolError."""
    by_name = {tool.name: tool for tool in tools}
    if found := by_name.get(name) or by_name.get(name.replace("-", "_")):
        return found
    raise ToolError(f"there is no manual tool named {name!r}; {suggest(name, by_name)}")


def parse_flags(tool: ToolInfo, words: Sequence[str]) -> Flags:
    """Parse a tool's command line. A field's own flag wins over -i, --help and --yes. Raises ToolError."""
    by_flag = {spelling: each for each in tool.fields for spelling in (each.flag, f"--{each.name}")}
    flags, rest = Flags(), list(words)
    while rest:
        word = rest.pop(0)
        flag, equals, text = word.partition("=")
        negated = by_flag.get("--" + flag.removeprefix("--no-")) if flag.startswith("--no-") and not equals else None
        if each := by_flag.get(flag):
            if not equals:
                text = _take_value(each, rest)
            flags.values[each.name] = parse_value(each, text)
        elif negated and negated.kind == "boolean":
            flags.values[negated.name] = False
        elif word in ("-i", "--interactive"):
            flags.interactive = True
        elif word in ("-h", "--help"):
            flags.help = True
        elif word in ("-y", "--yes"):
            flags.yes = True
        else:
            raise ToolError(f"{tool.name} does not take {word!r}; {suggest(flag, [each.flag for each in tool.fields])}")
    missing = [each.flag for each in tool.fields if each.required and each.name not in flags.values]
    if missing and not (flags.interactive or flags.help):
        raise ToolError(f"{tool.name} needs {' and '.join(missing)}; give that, or -i to be asked")
    return flags


def parse_value(each: Field, text: str) -> Any:
    """Convert `text` to the field's type. Raises ToolError."""
    try:
        if each.kind == "boolean":
            return _BOOLEANS[text.strip().lower()]
        if each.kind == "select":
            return {str(option): option for option in each.options}[text]
        if each.kind == "number":
            number = int(text) if re.fullmatch(r"\s*[-+]?[0-9]+\s*", text) else float(text)
            if not math.isfinite(number):
                raise ValueError
            return number
        return msgspec.json.decode(text) if each.kind == "json" else text
    except (LookupError, ValueError, OverflowError, RecursionError, msgspec.DecodeError):
        wanted = {"boolean": "true or false", "number": "a number", "json": 'JSON, such as ["a", "b"]'}
        raise ToolError(
            f"{each.flag} cannot be {text!r}; give {wanted.get(each.kind) or 'one of ' + ', '.join(choices(each))}"
        ) from None


def choices(each: Field) -> list[str]:
    return ["yes", "no"] if each.kind == "boolean" else [str(option) for option in each.options]


def form_question(each: Field) -> str:
    default = "required" if each.required else "optional" if each.default is None else f"default {_shown(each.default)}"
    return f"{each.name}{f' - {each.description}' if each.description else ''} ({default}):"


def form_value(each: Field, text: str) -> dict[str, Any]:
    """Parse a form's answer. An empty one keeps the default, and a select takes a number too. Raises ToolError."""
    if not text:
        if each.required:
            raise ToolError(f"{each.name} is required")
        return {}
    options = choices(each) if each.kind == "select" else []
    numbered = {str(number): option for number, option in enumerate(options, 1)}
    return {each.name: parse_value(each, text if text in options else numbered.get(text, text))}


def describe_tool(tool: ToolInfo) -> str:
    def usage(each: Field) -> str:
        value = "|".join(choices(each)) if each.kind == "select" else each.kind.upper()
        return each.flag if each.kind == "boolean" else f"{each.flag} {value}"

    def note(each: Field) -> str:
        default = "(required)" if each.required else "" if each.default is None else f"(default {_shown(each.default)})"
        return f"{each.description} {default}".strip()

    width = max(map(len, map(usage, tool.fields)), default=0)
    lines = (f"  {usage(each):{width}}  {note(each)}".rstrip() for each in tool.fields)
    return "\n".join([f"{tool.name}: {tool.description}", *lines])


def describe_tools(tools: Iterable[ToolInfo]) -> str:
    ordered = sorted(tools, key=lambda tool: (tool.category, tool.name))
    width, lines = max((len(tool.name) for tool in ordered), default=0), []
    for category, members in groupby(ordered, key=lambda tool: tool.category):
        lines.append(category)
        lines += (f"  {t.name:{width}}  {t.label}: {t.description.splitlines()[0]}" for t in members)
    return "\n".join(lines)


def complete_flags(tool: ToolInfo, previous: str, word: str) -> list[str]:
    awaiting = next((each for each in tool.fields if each.flag == previous and each.kind != "boolean"), None)
    candidates = choices(awaiting) if awaiting else [each.flag for each in tool.fields]
    return [candidate for candidate in candidates if candidate.startswith(word)]


def _take_value(each: Field, rest: list[str]) -> str:
    if each.kind == "boolean":
        return rest.pop(0) if rest and rest[0].lower() in _BOOLEANS else "true"
    if not rest or rest[0].startswith("--") or rest[0] == "-i":
        raise ToolError(f"{each.flag} needs a value; write {each.flag}=VALUE for one that starts with --")
    return rest.pop(0)


def _shown(value: object) -> str:
    return value if isinstance(value, str) and value else msgspec.json.encode(value).decode()
