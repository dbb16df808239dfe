"""What commands print, and how they fail."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from golemctl.choices import numbered_options
from golemd.client.errors import ClientError, RequestError
from golemd.protocol.text import one_line, plain_lines

if TYPE_CHECKING:
    from golemd.protocol.model import Prompt

FAILED, WRONG_USAGE, REFUSED, UNCONFIRMED, TIMED_OUT = 1, 2, 3, 4, 124
_EXIT_STATUSES = {"refused": REFUSED, "unconfirmed": UNCONFIRMED, "timeout": TIMED_OUT}
PARTIAL = "(This may not be all that is being decided; `golemctl attach` shows the session.)"
INCOMPLETE = "this reply may be incomplete; `golemctl attach {name}` shows the session"


class CommandError(Exception):
    """The message names the cause and the fix."""

    def __init__(self, message: str, exit_status: int = FAILED) -> None:
        super().__init__(message)
        self.exit_status = exit_status


def exit_status_of(error: CommandError | ClientError) -> int:
    if isinstance(error, CommandError):
        return error.exit_status
    return _EXIT_STATUSES.get(error.code, FAILED) if isinstance(error, RequestError) else FAILED


def warn(message: str) -> None:
    print(f"golemctl: {one_line(message)}", file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    import msgspec

    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
    sys.stdout.buffer.flush()


def describe_options(prompt: Prompt) -> list[str]:
    """Return a numbered line for each option, with its tick at a multi-select."""
    boxes = {label: ("[x] " if label in prompt.selected else "[ ] ") * prompt.multiple for label in prompt.options}
    return [f"{number}. {boxes[label]}{one_line(label)}" for number, label in numbered_options(prompt)]


def describe_prompt(prompt: Prompt) -> str:
    lines = [*filter(None, [plain_lines(prompt.context)]), one_line(prompt.question)]
    lines += (f"  {line}" for line in describe_options(prompt))
    return "\n".join(lines + [PARTIAL] * prompt.partial)


def terminal_columns() -> int | None:
    return os.get_terminal_size().columns if sys.stdout.isatty() else None


def table(rows: Sequence[Sequence[str]], width: int | None = None) -> list[str]:
    """Return the rows as aligned lines. With a `width`, the last column is cut to fit."""
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]) - 1)]
    lines = []
    for row in rows:
        start = "".join(one_line(cell).ljust(size + 2) for cell, size in zip(row, widths, strict=False))
        lines.append((start + one_line(row[-1], width and max(width - len(start), 20))).rstrip())
    return lines
