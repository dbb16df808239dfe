"""Git, within the sandbox's part of the repository."""

from dataclasses import replace
from typing import Annotated

from msgspec import Meta, Struct

from golemd.tools.commands import run_command
from golemd.tools.definition import Preview, ToolContext, tool
from golemd.tools.errors import ToolError

# The read-only tools need no approval, so they must run no program that the repository names.
_GIT = ("git", "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=", "-c", "color.ui=never")
_SECONDS = 300


class Status(Struct):
    pass


@tool(category="Git", loop="trio")
async def git_status(_: Status, context: ToolContext) -> str:
    """Show the branch and the changed files."""
    return await _inspect(context, "status", "--short", "--branch", "--", ".")


class Changes(Struct):
    path: str = "."
    staged: bool = False


@tool(category="Git", loop="trio")
async def git_diff(args: Changes, context: ToolContext) -> str:
    """Show the changes that are not staged, or those that are."""
    path = str(context.sandbox.resolve(args.path))
    return await _inspect(context, "diff", "--no-ext-diff", "--no-textconv", *["--staged"] * args.staged, "--", path)


class Commit(Struct):
    message: Annotated[str, Meta(min_length=1)]
    paths: Annotated[list[str], Meta(description="What to commit; by default every change in the project")] = []


def _preview_commit(args: Commit, _: ToolContext) -> Preview:
    return Preview(f"Commit {', '.join(args.paths) or 'every change, new files too'}?", args.message)


@tool(category="Git", needs_approval=True, preview=_preview_commit, writes=True, loop="trio")
async def git_commit(args: Commit, context: ToolContext) -> str:
    """Stage files and commit them."""
    paths = [str(context.sandbox.resolve(path, writing=True)) for path in args.paths or ["."]]
    await _change(context, "add", "--all", "--", *paths)
    return await _change(context, "commit", f"--message={args.message}", "--", *paths)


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
    return await _change(context, *_push_arguments(args))


async def _inspect(context: ToolContext, *arguments: str) -> str:
    """Run git in a read-only sandbox that shows the whole repository."""
    root = context.sandbox.root
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").is_dir()), None)
    view = replace(context.sandbox, root=top or root, readonly=True)
    argv = [*_GIT, "-C", str(root), *arguments]
    return (await run_command(argv, view, seconds=_SECONDS, confined=top is not None)).checked()


async def _change(context: ToolContext, *arguments: str) -> str:
    return (await run_command([*_GIT, *arguments], context.sandbox, seconds=_SECONDS, confined=False)).checked()
