"""A case: one screen and all evidence for it, as an asciicast v2 recording that any player shows.

Its "o" event draws the screen. Its "e" event holds a `Case` as JSON, in which -Infinity stands for never.
"""

import json
import shlex

import msgspec
from msgspec import Struct

from golemd import __version__
from golemd.detect.evidence.evidence import Evidence
from golemd.protocol.model import Size

VERSION = 1


class Case(Struct, frozen=True):
    version: int
    evidence: Evidence
    is_at_rest: bool = False  # the state was idle before this look
    error: str | None = None
    findings: list[str] = []  # what the detectors made of it, for the reader of a bug report


def write_case(size: Size, drawing: bytes, case: Case) -> str:
    command = shlex.join(case.evidence.command.argv)
    header = {"version": 2, "width": size.cols, "height": size.rows, "command": command, "golemd": __version__}
    body = json.dumps(msgspec.to_builtins(case), ensure_ascii=False, separators=(",", ":"))
    lines = (header, [0, "o", drawing.decode(errors="replace")], [0, "e", body])
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


def read_case(body: str) -> Case:
    """Read the "e" event. Raises ValueError."""
    fields = json.loads(body)
    if isinstance(fields, dict) and isinstance(version := fields.get("version"), int) and version > VERSION:
        raise ValueError(f"a newer golemd saved it, in format {version}; upgrade to read it")
    return msgspec.convert(fields, Case)
