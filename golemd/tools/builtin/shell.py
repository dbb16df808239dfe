"""Running commands and the project's tests."""

import shlex
import shutil
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from golemd.tools.commands import run_command
from golemd.tools.confinement.launch import CONFINEMENT_FIX, why_unconfined
from golemd.tools.definition import Preview, ToolContext, tool
from golemd.tools.errors import ToolError

Seconds = Annotated[float, Meta(gt=0, le=3600, description="Seconds after which it is ended")]
_TEST_COMMANDS = (
    (("Cargo.toml",), ["cargo", "test"]),
    (("go.mod",), ["go", "test", "./..."]),
    (("package.json",), ["npm", "test", "--"]),
    (("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "test_*.py", "tests/*.py"), ["python3", "-m", "pytest"]),
    (("Makefile",), ["make", "test"]),
)


class Shell(Struct):
    command: str
    timeout: Seconds = 120


def preview_command(question: str, command: str) -> Preview:
    reason = why_unconfined()
    return Preview(f"{question} It is NOT sandboxed: {reason}." if reason else question, f"$ {command}")


@tool(
    category="Shell",
    needs_approval=True,
    preview=lambda args, _: preview_command("Run this command?", args.command),
    loop="trio",
)
async def shell(args: Shell, context: ToolContext) -> str:
    """Run a shell command in the project's folder, with no input. It can write there, but not in .git.

    Its /tmp and its background processes end with it.
    """
    return await _run_confined([shutil.which("bash") or "/bin/sh", "-c", args.command], context, args.timeout)


class Tests(Struct):
    only: Annotated[str | None, Meta(description="A file or a test's name, passed to the test runner")] = None
    timeout: Seconds = 600


def _preview_tests(args: Tests, context: ToolContext) -> Preview:
    return preview_command("Run the tests?", shlex.join(_test_command(args, context.sandbox.root)))


@tool(mode="both", label="Run tests", category="Testing", needs_approval="model", preview=_preview_tests, loop="trio")
async def run_tests(args: Tests, context: ToolContext) -> str:
    """Run the project's tests with pytest, npm, cargo, go or make."""
    command = _test_command(args, context.sandbox.root)
    if context.by_model:
        return await _run_confined(command, context, args.timeout)
    return (await run_command(command, context.sandbox, seconds=args.timeout, confined=False)).checked()


async def _run_confined(argv: list[str], context: ToolContext, seconds: float) -> str:
    reason = why_unconfined()
    if reason and context.sandbox.restricts_commands():
        raise ToolError(f"this worker's sandbox cannot be enforced on a command, because {reason}; {CONFINEMENT_FIX}")
    finished = await run_command(argv, context.sandbox, seconds=seconds, confined=True)
    return finished._replace(output=f"[not sandboxed: {reason}]\n" * bool(reason) + finished.output).checked()


def _test_command(args: Tests, root: Path) -> list[str]:
    for patterns, command in _TEST_COMMANDS:
        if any(next(root.glob(pattern), None) for pattern in patterns):
            if "pytest" in command:
                own = root / ".venv" / "bin" / "pytest"
                command = [str(own)] if own.exists() else ["pytest"] if shutil.which("pytest") else command
            return [*command, args.only] if args.only else command
    raise ToolError(f"no tests were found in {root}; it has no pytest, npm, cargo, go or make project")
