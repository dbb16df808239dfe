"""Reading, listing, searching and changing files in the sandbox."""

import difflib
import os
import shutil
from collections.abc import Iterator
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path
from typing import Annotated

import trio
from msgspec import Meta, Struct

from golemd.protocol.text import one_line
from golemd.protocol.ui import Diff
from golemd.tools.definition import Preview, ToolContext, tool
from golemd.tools.errors import ToolError
from golemd.tools.sandbox import Sandbox

FilePath = Annotated[str, Meta(description="Relative to the project's folder")]
_MAX_ENTRIES, _MAX_MATCHES = 1000, 200
_SKIPPED = {".git", "node_modules", "__pycache__", ".venv", ".mypy_cache", ".ruff_cache", ".pytest_cache", "target"}


class Read(Struct):
    path: FilePath
    start: Annotated[int, Meta(ge=1, description="The first line")] = 1
    lines: Annotated[int, Meta(ge=1, description="How many lines")] = 2000


@tool(category="Files", loop="trio")
async def read_file(args: Read, context: ToolContext) -> str:
    """Read a text file."""
    lines = context.sandbox.read_text(args.path).removeprefix("\ufeff").splitlines(keepends=True)
    stop = args.start - 1 + args.lines
    more = f"\n[{len(lines) - stop} more lines; go on with start={stop + 1}]" if stop < len(lines) else ""
    return "".join(lines[args.start - 1 : stop]) + more or f"(nothing there; the file has {len(lines)} lines)"


class List(Struct):
    path: FilePath = "."
    recursive: bool = False


@tool(category="Files", loop="trio")
async def list_files(args: List, context: ToolContext) -> str:
    """List a folder. Folders end in a slash."""
    sandbox, folder = context.sandbox, context.sandbox.resolve(args.path)
    if not folder.is_dir():
        raise ToolError(f"{args.path} is not a folder")
    found = _walk(folder, sandbox) if args.recursive else sorted(folder.iterdir())
    entries = list(islice((entry for entry in found if not sandbox.hides(entry)), _MAX_ENTRIES + 1))
    names = [str(entry.relative_to(sandbox.root)) + "/" * entry.is_dir() for entry in entries]
    return _listing(names, _MAX_ENTRIES) or "(empty)"


class Search(Struct):
    pattern: Annotated[str, Meta(description="An RE2 regular expression")]
    path: FilePath = "."
    glob: Annotated[str, Meta(description="Only files with such a name, as in *.py")] = "*"


@tool(category="Files", loop="trio")
async def search_files(args: Search, context: ToolContext) -> str:
    """Find the lines that match a pattern, as path:line:text."""
    from golemd.detect.profiles.profile import compile_pattern

    try:
        pattern = compile_pattern(f"(?m){args.pattern}")
    except ValueError as error:
        raise ToolError(f"the pattern is not valid RE2: {error}") from None
    sandbox, start = context.sandbox, context.sandbox.resolve(args.path)
    if not start.exists():
        raise ToolError(f"there is no {args.path}")

    def matches() -> Iterator[str]:
        for file in _walk(start, sandbox) if start.is_dir() else [start]:
            trio.from_thread.check_cancelled()
            name = str(file.relative_to(sandbox.root))
            if not (fnmatch(file.name, args.glob.removeprefix("**/")) or fnmatch(name, args.glob)):
                continue
            try:
                text = sandbox.read_text(name).encode(errors="replace").decode().replace("\r\n", "\n")
            except ToolError:
                continue
            for number, line in enumerate(text.split("\n"), 1) if pattern.search(text) else ():
                if pattern.search(line):
                    yield f"{name}:{number}:{one_line(line.expandtabs(4), 300)}"

    found = await trio.to_thread.run_sync(lambda: list(islice(matches(), _MAX_MATCHES + 1)), abandon_on_cancel=True)
    return _listing(found, _MAX_MATCHES) or "(no match)"


class Write(Struct):
    path: FilePath
    content: str


class Edit(Struct):
    path: FilePath
    old: Annotated[str, Meta(description="The exact text to replace")]
    new: str
    all: Annotated[bool, Meta(description="Replace every occurrence, instead of the only one")] = False


def _preview(args: Write | Edit, context: ToolContext) -> Preview:
    path, before, after = _change(args, context.sandbox)
    name = str(path.relative_to(context.sandbox.root))
    old, new = (
        [f"{line}\n" for line in text.removesuffix("\n").split("\n")] if text else [] for text in (before, after)
    )
    lines = difflib.unified_diff(old, new, "/dev/null" if before is None else f"a/{name}", f"b/{name}")
    text = "".join(lines).replace("\r\n", "\n").encode(errors="replace").decode()
    return Preview(f"{'Create' if before is None else 'Change'} {name}?", "", Diff(name, text))


@tool(category="Files", needs_approval=True, preview=_preview, writes=True, loop="trio")
async def write_file(args: Write, context: ToolContext) -> str:
    """Create a file, or replace all of one."""
    return _apply(args, context.sandbox)


@tool(category="Files", needs_approval=True, preview=_preview, writes=True, loop="trio")
async def edit_file(args: Edit, context: ToolContext) -> str:
    """Replace a piece of text in a file."""
    return _apply(args, context.sandbox)


def _change(args: Write | Edit, sandbox: Sandbox) -> tuple[Path, str | None, str]:
    """Return the file's path, its text if it exists, and its new text."""
    path = sandbox.resolve(args.path, writing=True)
    if isinstance(args, Write):
        return path, sandbox.read_text(args.path) if path.exists() else None, args.content
    before, old, new = sandbox.read_text(args.path), args.old, args.new
    if "\r\n" in before and "\r" not in old + new:
        old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
    count = before.count(old) if old else 0
    if count == 0:
        raise ToolError(f"that text is not in {args.path}; read the file, and copy the text exactly")
    if count > 1 and not args.all:
        raise ToolError(f"that text is in {args.path} {count} times; give more of it, or set all")
    return path, before, before.replace(old, new)


def _apply(args: Write | Edit, sandbox: Sandbox) -> str:
    """Replace the file atomically, which also keeps a hard link from carrying the change out of the sandbox."""
    path, before, after = _change(args, sandbox)
    draft = path.with_name(f".golem-{os.urandom(6).hex()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.write(after.encode(errors="surrogateescape"))
        if before is not None:
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        if os.path.lexists(draft):
            draft.unlink()
        raise ToolError(f"cannot write {args.path}: {error.strerror}") from None
    return f"{'Created' if before is None else 'Changed'} {args.path}"


def _walk(folder: Path, sandbox: Sandbox) -> Iterator[Path]:
    """Yield the files under `folder`, without entering hidden folders or following links to folders."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in _SKIPPED and not sandbox.hides(Path(parent, name)))
        yield from (Path(parent, name) for name in sorted(names))


def _listing(lines: list[str], limit: int) -> str:
    return "\n".join(lines[:limit] + ["[there are more; narrow it down]"] * (len(lines) > limit))
