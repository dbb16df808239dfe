"""Reading what the user typed: slash commands, their completions, and @path."""

import re
import shlex
from collections.abc import Collection, Sequence
from typing import NamedTuple, get_args

from golemd.protocol.ui import ToolInfo
from golemd.tools.errors import ToolError
from golemd.tools.flags import complete_flags
from golemd.tools.sandbox import Sandbox
from golemd.worker.models import Effort, ModelSettings

BUILT_IN = {
    "help": ("/help", "show this"),
    "model": ("/model [name]", "show the model, or switch to PROVIDER:NAME"),
    "set": ("/set [NAME VALUE]", "show the model's settings, or change one; `default` is the provider's"),
    "compact": ("/compact", "replace the older part of the conversation with a summary"),
    "clear": ("/clear", "forget the conversation"),
    "status": ("/status", "describe this worker, and the tokens it has used"),
    "tools": ("/tools", "list the manual tools"),
    "tool": ("/tool NAME --flag value", "run one; -i asks for its fields, and --help lists them"),
    "t": ("/t NAME, /NAME", "the same, shorter"),
    "exit": ("/exit", "end the worker"),
}
_COMMAND = re.compile(r"/([\w-]*)(?:\s+(.*))?", re.DOTALL)
_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]+)"|(\S+))')
_MAX_INCLUDED_CHARACTERS = 200_000


class Command(NamedTuple):
    name: str
    words: list[str]


def parse_command(text: str) -> Command | None:
    """Parse a slash command. Return None for a message, even one that starts with a path. Raises ToolError."""
    if not (found := _COMMAND.fullmatch(text.strip())):
        return None
    try:
        return Command(found[1], shlex.split(found[2] or ""))
    except ValueError as error:
        fix = "an unclosed quote; close it" if "quotation" in str(error) else "a \\ at its end; double it"
        raise ToolError(f"that command has {fix}") from None


def is_built_in(name: str, tool_names: Collection[str]) -> bool:
    """Whether /NAME is a built-in command. /set and /compact yield to a manual tool, which scripts may call so."""
    return name in BUILT_IN and not (name in ("set", "compact") and name in tool_names)


def complete_command(line: str, tools: Sequence[ToolInfo]) -> list[str]:
    """Return the completions of the last word of a line that starts with a slash."""
    *before, word = line[1:].split(" ")
    by_name = {tool.name: tool for tool in tools}
    if not before:
        return [f"/{name}" for name in dict.fromkeys([*BUILT_IN, *by_name]) if name.startswith(word)]
    if before[0] in ("tool", "t"):
        if len(before) == 1:
            return [name for name in by_name if name.startswith(word)]
        before = before[1:]
    elif is_built_in(before[0], by_name):
        words = {("set",): ModelSettings.__struct_fields__, ("set", "reasoning_effort"): get_args(Effort)}
        return [each for each in words.get(tuple(before), ()) if each.startswith(word)]
    return complete_flags(by_name[before[0]], before[-1], word) if before[0] in by_name else []


def include_files(message: str, sandbox: Sandbox) -> tuple[str, list[str]]:
    """Return the message with the files that it mentions, and the mentions that name none. Raises ToolError."""
    files, missing = {}, []
    for mention in _MENTION.finditer(message):
        written = mention[1] or mention[2]
        names = (written, written.rstrip(".,;:!?)'\""))
        if name := next((name for name in names if name and _exists(sandbox, name)), None):
            files[name] = sandbox.read_text(name).removeprefix("\ufeff").encode(errors="replace").decode()
            if len(files[name]) > _MAX_INCLUDED_CHARACTERS:
                raise ToolError(f"{name} is too long to include; leave out the @, and the model can read parts of it")
        elif re.fullmatch(r"[\w./ -]*(?:/[\w.-]+|\.\w{1,4})", names[1]):  # unlike a decorator or a person's handle
            missing.append(names[1])
    return "\n\n".join([message, *(f'<file path="{name}">\n{text}\n</file>' for name, text in files.items())]), missing


def _exists(sandbox: Sandbox, name: str) -> bool:
    try:
        return sandbox.resolve(name).is_file()
    except OSError:
        return False
