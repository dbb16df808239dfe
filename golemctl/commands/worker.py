import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from golemctl.arguments import CleanFlag, DetachFlag, NameOption, OnBlockedOption, TimeoutOption
from golemctl.output import WRONG_USAGE, CommandError
from golemctl.starting import Program, drive_program, start_program
from golemd.worker.definition import WorkerDefinition, WorkerFileError, find_worker_file, load_worker
from golemd.worker.models import Effort, split_model_name


def worker(
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE.worker]", help="By default, a general coding worker.")
    ] = None,
    task: Annotated[str | None, typer.Option("--task", metavar="TEXT", help="The first message.")] = None,
    model: Annotated[str | None, typer.Option("--model", metavar="PROVIDER:NAME", help="The model.")] = None,
    name: NameOption = None,
    detach: DetachFlag = False,
    approval: Annotated[
        Literal["interactive", "approve-all", "deny-all"], typer.Option("--approval", help="Who approves tools.")
    ] = "interactive",
    max_steps: Annotated[
        int | None, typer.Option("--max-steps", metavar="N", min=1, help="The most model requests in one turn.")
    ] = None,
    max_output_tokens: Annotated[
        int | None, typer.Option("--max-output-tokens", metavar="N", min=1, help="The most tokens in one reply.")
    ] = None,
    reasoning_effort: Annotated[
        Effort | None, typer.Option("--reasoning-effort", help="How much the model reasons.")
    ] = None,
    context_tokens: Annotated[
        int | None, typer.Option("--context-tokens", metavar="N", min=1, help="The size of the model's context.")
    ] = None,
    driver: Annotated[bool, typer.Option("--driver", help="Take lines from standard input, as drive does.")] = False,
    clean: CleanFlag = False,
    timeout: TimeoutOption = None,
    on_blocked: OnBlockedOption = "exit",
) -> int:
    """Start the built-in LLM agent in a new session, and attach."""
    if driver and detach:
        raise CommandError("--driver and -d exclude each other; use -d, then `golemctl drive NAME`", WRONG_USAGE)
    if not driver and (clean or timeout is not None or on_blocked != "exit"):
        raise CommandError("--clean, --timeout and --on-blocked go with --driver; add that", WRONG_USAGE)
    try:
        split_model_name(model) if model is not None else None
    except ValueError as error:
        raise CommandError(f"--model: {error}", WRONG_USAGE) from None
    path = (
        None if file is None else Path(file) if Path(file).is_file() else find_worker_file(file, Path()) or Path(file)
    )
    definition = _checked_definition(path, with_tools=detach)
    options = {"model": model, "task": task, "approval": approval != "interactive" and approval, "max-steps": max_steps}
    options |= {
        "max-output-tokens": max_output_tokens,
        "reasoning-effort": reasoning_effort,
        "context-tokens": context_tokens,
    }
    argv = [sys.executable, "-P", "-m", "golemd.worker", *([str(path.absolute())] if path else [])]
    argv += (f"--{option}={value}" for option, value in options.items() if value)
    program = Program([os.fsencode(word) for word in argv], None, name, worker=definition.name)
    if driver:
        return drive_program(program, timeout, no_wait=False, on_blocked=on_blocked, clean=clean)
    return start_program(program, detach=detach)


def _checked_definition(path: Path | None, *, with_tools: bool) -> WorkerDefinition:
    """Load the worker file, to report a mistake before a session starts. Checking its tools is slow."""
    try:
        definition = load_worker(path) if path else WorkerDefinition()
        definition.sandbox_in(Path.cwd())
        if with_tools and (definition.tools or definition.workers):
            from golemd.tools.loading import load_tools

            toolbox = load_tools(Path.cwd())
            definition.check_tools(toolbox.tools, toolbox.problems)
    except WorkerFileError as error:
        raise CommandError(str(error)) from None
    return definition
