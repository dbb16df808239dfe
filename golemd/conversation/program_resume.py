"""OSC 7577, Program Resume: a program tells its terminal the command that brings it back."""

import base64
import hashlib
import hmac
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from golemd.detect.process import Process
from golemd.protocol.text import one_line, readable
from golemd.vocabulary import DEFAULT

TOKEN_VARIABLE = b"OSC7577_TOKEN"
INTRODUCER = b"\x1b]7577;"
_MAX_BYTES, _MAX_WORDS, _MAX_CLOCK_DIFFERENCE = 4096, 64, 60
_KEYS = {b"pid", b"time", b"argv", b"cwd", b"clear", b"need"}
_CONTROL = re.compile(rb"[\x00-\x1f\x7f]")
# What programs commonly call the options that choose a conversation or give a first prompt.
_NAMING = ("--resume", "-r", "--session", "--session-id", "-s", "resume")
_REPLACED = (*_NAMING, "--continue", "-c", "--fork", "--prompt", "--")


class Report(NamedTuple):
    pid: int
    time: int
    argv: list[bytes]  # none if it withdraws its command
    cwd: bytes | None


def read_report(sequence: bytes, token: str, now: float) -> Report | None:
    """Return the report in a whole OSC sequence, or None unless it is well formed, signed with `token` and recent."""
    signed = sequence.removeprefix(INTRODUCER).removesuffix(b"\x07").removesuffix(b"\x1b\\")
    body, _, mac = signed.rpartition(b":mac=")
    if not token or len(body) > _MAX_BYTES:
        return None
    expected = hashlib.sha256(body + b":" + token.encode()).hexdigest().encode()
    if not hmac.compare_digest(mac.lower(), expected):
        return None
    fields = dict(pair.partition(b"=")[::2] for pair in body.split(b":"))
    try:
        pid, time = int(fields[b"pid"]), int(fields[b"time"])
        argv = [] if fields.get(b"clear") == b"1" else list(map(_decoded, fields[b"argv"].split(b",")))
        cwd = _decoded(fields[b"cwd"]) if b"cwd" in fields else None
    except (KeyError, ValueError):
        return None
    is_understood = _KEYS.issuperset(filter(None, fields.get(b"need", b"").split(b",")))
    is_runnable = len(argv) <= _MAX_WORDS and all(argv[:1]) and (cwd is None or cwd.startswith(b"/"))
    is_recent = now - _MAX_CLOCK_DIFFERENCE <= time <= now + _MAX_CLOCK_DIFFERENCE
    return Report(pid, time, argv, cwd) if is_understood and is_runnable and is_recent else None


def named_conversation(argv: Sequence[bytes]) -> str | None:
    """Return the value of the option that names a conversation in a reported command."""
    words = [part for word in map(readable, argv) for part in (word.split("=", 1) if word[:1] == "-" else [word])]
    values = (value for option, value in pairwise(words[1:]) if option in _NAMING)
    return next((one_line(value) for value in values if not value.startswith("-")), None)


def find_obstacle(argv: Sequence[bytes], started_as: Sequence[Process], wrappers: Sequence[Process]) -> str:
    """Say what the reported command leaves out that may have restricted the program, if there is anything.

    `started_as` are the program's own command lines, and `wrappers` the other programs that it was started through.
    """
    reported = {word.partition("=")[0] for word in map(readable, argv)}
    for wrapper in wrappers:
        if not wrapper.is_shell and wrapper.name not in DEFAULT["launchers"]:
            return f"it ran inside `{one_line(wrapper.name, 40)}`, and the command that it gave for resuming does not"
    for process in started_as:
        has_own_options = (
            process.target in process.argv and process.name not in DEFAULT["shells"] + DEFAULT["launchers"]
        )
        for word in process.argv[process.argv.index(process.target) + 1 :] if has_own_options else ():
            option = word.partition("=")[0]
            if re.fullmatch(r"--?\w[\w.-]*", option) and option not in reported and option not in _REPLACED:
                return f"the command that it gave for resuming leaves out `{option}`"
    return ""


def _decoded(text: bytes) -> bytes:
    raw = base64.b64decode(text + b"=" * (-len(text) % 4), validate=True)
    if _CONTROL.search(raw):
        raise ValueError("a control character")
    return raw
