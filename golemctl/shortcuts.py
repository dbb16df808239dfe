"""The command lines that are run all day, read without typer: importing that takes longer than they do.

Each means here just what it means to typer, which gets every other form, and so every mistake.
"""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial

from golemctl.output import FAILED
from golemd.protocol.text import readable

Command = Callable[[], int | None]


def find_shortcut(words: list[str]) -> Command | None:
    match words:
        case ["ls"] | ["ls", "--json"]:
            from golemctl.listing import list_sessions

            return partial(list_sessions, None, json="--json" in words)
        case ["run", *rest]:
            return _run(rest)
        case ["attach"]:
            return partial(_attach, None)
        case ["attach", name] if _is_operand(name) and ":" not in name:
            from golemctl.prefixes import by_prefix

            return partial(by_prefix, None, _as_text(name), _attach)
        case ["report", state, *message] if len(message) <= 1 and all(map(_is_operand, message)):
            from golemctl.reporting import STATES, send_report

            return partial(send_report, state, _as_text("".join(message))) if state in STATES else None
        case ["shell-init", "bash" | "zsh" | "fish" as shell]:
            from golemctl.shell.functions import init_script

            return lambda: print(init_script(shell))
        case ["shell-run", "--check", "--", *command] | ["shell-run", "--", *command] if command:
            from golemctl.shell import run

            return partial(run.check if words[1] == "--check" else run.run, command)
    return None


def _run(words: list[str]) -> Command | None:
    name, detach = None, False
    while True:
        match words:
            case ["-d" | "--detach", *words]:
                detach = True
            case ["-n" | "--name", given, *words]:
                if not _is_operand(given):
                    return None
                name = _as_text(given)
            case ["--", *command] | [*command] if command and (words[0] == "--" or _is_operand(words[0])):
                return partial(_start, list(map(os.fsencode, command)), name, detach=detach)
            case _:
                return None


def _start(argv: list[bytes], name: str | None, *, detach: bool) -> int:
    from golemctl.starting import Program, start_program

    with _closed_pipe_as_failure():
        return start_program(Program(argv, None, name), detach=detach)


def _attach(name: str | None) -> int:
    from golemctl.attach.loop import AttachLoop, attach_request
    from golemd.client.blocking import connect

    with _closed_pipe_as_failure(), connect() as client:
        return AttachLoop(client).run(partial(attach_request, name), starts_program=False)


@contextlib.contextmanager
def _closed_pipe_as_failure() -> Iterator[None]:
    """Exit as typer does when the reader of our output has gone. Status 141 could be taken for the program's."""
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
        sys.exit(FAILED)


def _is_operand(word: str) -> bool:
    return bool(word) and not word.startswith("-")


def _as_text(word: str) -> str:
    return readable(os.fsencode(word))
