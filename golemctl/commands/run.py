import os
import re
from typing import Annotated

import typer

from golemctl.arguments import DetachFlag, NameOption, host_of
from golemctl.output import WRONG_USAGE, CommandError
from golemctl.starting import Program, start_program
from golemd.protocol.model import MAX_COLS, MAX_ROWS, Size
from golemd.protocol.text import parse_memory_limit


def run(
    context: typer.Context,
    command: Annotated[list[str], typer.Argument(metavar="-- CMD...", help="The program and its arguments.")],
    name: NameOption = None,
    detach: DetachFlag = False,
    cwd: Annotated[str | None, typer.Option("--cwd", metavar="DIR", help="The folder to start in.")] = None,
    size: Annotated[str | None, typer.Option("--size", metavar="COLSxROWS", help="The screen's size.")] = None,
    env: Annotated[list[str] | None, typer.Option("-e", "--env", metavar="K=V", help="Set a variable.")] = None,
    record: Annotated[str | None, typer.Option("--record", metavar="FILE", help="Record it as asciicast.")] = None,
    worktree: Annotated[
        str | None, typer.Option("--worktree", metavar="BRANCH", help="Start in a git worktree of its own.")
    ] = None,
    memory_limit: Annotated[
        str | None, typer.Option("--memory-limit", metavar="SIZE", help="The most memory that it may use, such as 8G.")
    ] = None,
) -> int:
    """Start a program in a new session, and attach."""
    argv = [os.fsencode(word) for word in command]
    program = Program(
        argv, cwd, name, _parse_size(size), dict(map(_parse_variable, env or ())), record, host=host_of(context)
    )
    try:
        program = program._replace(memory_limit=None if memory_limit is None else parse_memory_limit(memory_limit))
    except ValueError as error:
        raise CommandError(f"--memory-limit cannot be {memory_limit!r}; {error}", WRONG_USAGE) from None
    if worktree is None:
        return start_program(program, detach=detach)
    from golemctl import hosts
    from golemctl.worktrees.worktree import worktree_for

    if program.host:
        hosts.run_on_host(program.host, context.meta["words"])
    with worktree_for(cwd, worktree) as (made, folder):
        return start_program(program._replace(worktree=made, folder=folder), detach=detach)


def _parse_size(text: str | None) -> Size | None:
    if text is None:
        return None
    found = re.fullmatch(r"([0-9]{1,5})[xX×]([0-9]{1,5})", text.strip())
    if not found or not (2 <= int(found[1]) <= MAX_COLS and 1 <= int(found[2]) <= MAX_ROWS):
        raise CommandError(f"--size {text} is not COLSxROWS from 2x1 to {MAX_COLS}x{MAX_ROWS}; try 120x36", WRONG_USAGE)
    return Size(int(found[1]), int(found[2]))


def _parse_variable(text: str) -> tuple[bytes, bytes]:
    name, equals, value = os.fsencode(text).partition(b"=")
    if not name or not equals:
        raise CommandError(f"-e {text} sets nothing; write it as NAME=VALUE", WRONG_USAGE)
    return name, value
