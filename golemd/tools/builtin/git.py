"""Git, within the sandbox's part of the repository."""

import os
import re
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from golemd.tools.builtin.shell import preview_command
from golemd.tools.commands import run_command
from golemd.tools.confinement import repository
from golemd.tools.confinement.access import Access
from golemd.tools.confinement.launch import find_program, why_unconfined
from golemd.tools.definition import Preview, ToolContext, tool
from golemd.tools.errors import ToolError
from golemd.tools.sandbox import Sandbox

_OPTIONS = ("--no-optional-locks", "--no-literal-pathspecs", "-c", "core.fsmonitor=", "-c", "color.ui=never")
# Files named HEAD, config and so on, which any tool may write, must not pass for the repository.
_NO_BARE_REPOSITORY = ("-c", "safe.bareRepository=explicit")
_SECONDS = 300
_WHOLE_OUTPUT = 2**40


def _is_unconfined(_: Struct) -> bool:
    """Even to look, git runs the filters that the repository names. Outside a sandbox that needs approval."""
    return why_unconfined() is not None


def _preview_look(args: Struct, _: ToolContext) -> Preview:
    command = f"git diff {'--staged ' * args.staged}{args.path}" if isinstance(args, Changes) else "git status"
    return preview_command("Run git, and any filter that the repository names?", command)


class Status(Struct):
    pass


@tool(category="Git", needs_approval=_is_unconfined, preview=_preview_look, loop="trio")
async def git_status(_: Status, context: ToolContext) -> str:
    """Show the branch and the changed files."""
    sandbox = context.sandbox
    return await _inspect(sandbox, "status", "--short", "--branch", *_pathspecs(sandbox, [sandbox.root]))


class Changes(Struct):
    path: str = "."
    staged: bool = False


@tool(category="Git", needs_approval=_is_unconfined, preview=_preview_look, loop="trio")
async def git_diff(args: Changes, context: ToolContext) -> str:
    """Show the changes that are not staged, or those that are."""
    sandbox = context.sandbox
    if not repository.top_of(sandbox.root):  # git would compare the pathspecs as two files
        raise ToolError(f"{sandbox.root} is not in a git repository")
    options = ["--no-ext-diff", "--no-textconv", "--submodule=short", *["--staged"] * args.staged]
    return await _inspect(sandbox, "diff", *options, *_pathspecs(sandbox, [sandbox.resolve(args.path)]))


class Commit(Struct):
    message: Annotated[str, Meta(min_length=1)]
    paths: Annotated[list[str], Meta(description="What to commit; by default every change in the project")] = []


def _preview_commit(args: Commit, context: ToolContext) -> Preview:
    question = f"Commit {', '.join(args.paths) or 'every change, new files too'}?"
    top = repository.top_of(context.sandbox.root) or context.sandbox.root
    return Preview(question, f"{args.message}\n\nThe hooks and filters of {top} run outside the sandbox.")


@tool(category="Git", needs_approval=True, preview=_preview_commit, writes=True, loop="trio")
async def git_commit(args: Commit, context: ToolContext) -> str:
    """Stage files and commit them."""
    sandbox = context.sandbox
    pathspecs = _pathspecs(sandbox, [sandbox.resolve(path, writing=True) for path in args.paths or ["."]])
    await _refuse_new_repositories(sandbox, pathspecs)
    await _change(sandbox, *_NO_BARE_REPOSITORY, "add", "--all", *pathspecs)
    return await _change(sandbox, *_NO_BARE_REPOSITORY, "commit", f"--message={args.message}", *pathspecs)


async def _refuse_new_repositories(sandbox: Sandbox, pathspecs: list[str]) -> None:
    """Once a nested repository is staged, every `git status` outside the sandbox obeys its settings."""
    top = repository.top_of(sandbox.root) or sandbox.root
    if sandbox.caller_could_write(top / ".git"):
        raise ToolError(f"a command may have made the repository {top}, so only the user may commit in it")
    listing = ["-c", "core.quotePath=true", "ls-files", "--others", "--modified", "--exclude-standard", *pathspecs]
    argv = [*_git(sandbox), *_NO_BARE_REPOSITORY, *listing]
    found = await run_command(argv, sandbox, seconds=_SECONDS, confined=False, bytes_per_end=_WHOLE_OUTPUT)
    known = set(repository.submodules(top))
    for name in map(_unquoted, found.checked().splitlines()):
        is_repository = os.path.lexists(sandbox.root / name / ".git") and not (sandbox.root / name).is_symlink()
        if is_repository and sandbox.root / name not in known:
            raise ToolError(f"{name} is a repository of its own, which only the user may add; commit other paths")


def _unquoted(name: str) -> str:
    """Undo git's quoting of a name with unusual bytes in it."""
    if not name.startswith('"'):
        return name
    return os.fsdecode(name[1:-1].encode().decode("unicode_escape").encode("latin-1"))


class Push(Struct):
    remote: Annotated[str, Meta(description="Where to")] = "origin"
    branch: Annotated[str | None, Meta(description="The current one, if none is given")] = None
    force: Annotated[bool, Meta(description="Overwrite what was last fetched from there")] = False


def _push_arguments(args: Push) -> list[str]:
    if any(name.startswith(("-", "+", ":")) or not name for name in (args.remote, args.branch or "HEAD")):
        raise ToolError("a remote or a branch cannot be empty or start with -, + or a colon; use --force to overwrite")
    return ["push", *["--force-with-lease"] * args.force, args.remote, args.branch or "HEAD"]


def _preview_push(args: Push, context: ToolContext) -> Preview:
    return Preview(f"Push from {context.sandbox.root}?", " ".join(["$ git", *_push_arguments(args)]))


@tool(mode="manual", label="Push", category="Git", needs_approval=True, preview=_preview_push, loop="trio")
async def git_push(args: Push, context: ToolContext) -> str:
    """Push commits to a remote."""
    options = _NO_BARE_REPOSITORY if repository.top_of(context.sandbox.root) else ()
    return await _change(context.sandbox, *options, *_push_arguments(args))


def _pathspecs(sandbox: Sandbox, paths: list[Path]) -> list[str]:
    """Return the arguments that select `paths` without what is hidden, which git could show from its history."""
    rules = sandbox.current_rules()
    hidden = [path for path in rules if rules[path] is Access.HIDDEN and any(top in path.parents for top in paths)]
    included = [f":(literal){path.relative_to(sandbox.root)}" for path in paths]
    # Patterns, not literal names: `git add` fails if it is given an ignored file's name, even to exclude it.
    patterns = [re.sub(r"^.|[*?[\\]", r"\\\g<0>", str(path.relative_to(sandbox.root))) for path in hidden]
    return ["--", *included, *(f":(exclude){pattern}{below}" for pattern in patterns for below in ("", "/*"))]


def _git(sandbox: Sandbox) -> list[str]:
    return [find_program("git", sandbox) or "git", *_OPTIONS]


async def _inspect(sandbox: Sandbox, *arguments: str) -> str:
    argv = [*_git(sandbox), *arguments]
    return (await run_command(argv, sandbox.for_reading(), seconds=_SECONDS, confined=True, cached=False)).checked()


async def _change(sandbox: Sandbox, *arguments: str) -> str:
    return (await run_command([*_git(sandbox), *arguments], sandbox, seconds=_SECONDS, confined=False)).checked()
