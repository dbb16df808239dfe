"""A short way for typed letters and their echoes.

Each key finds the processor's caches cold, so its delay grows with the amount of code that it passes through.
"""

import math
import os
import select
import time
from typing import NamedTuple

from golemctl.attach.console import STDIN, STDOUT, write_all
from golemd.protocol.framing import encode

_READ_BYTES = 64 * 1024
_LETTERS = frozenset(bytes([code]) for code in range(0x20, 0x7F))
_ECHO_START = encode({"type": "output", "data": b"."})[:-1]


class Leftover(NamedTuple):
    typed: bytes = b""
    unsent: bytes = b""
    received: bytes = b""


def is_letter(data: bytes) -> bool:
    return data in _LETTERS


def pass_letters(daemon: int, other: int, drawn: int, until: float) -> Leftover:
    """Pass single letters both ways until anything else comes, `other` is readable, or the clock reaches `until`.

    The `daemon` socket must not block, and must be between frames both ways. An end or an error of either stream is
    left for the caller's next read to find.
    """
    key_start = encode({"type": "input", "drawn": drawn, "data": b"."})[:-1]
    waiting = select.poll()
    for descriptor in (other, STDIN, daemon):
        waiting.register(descriptor, select.POLLIN)
    while ready := waiting.poll(None if until == math.inf else max(until - time.monotonic(), 0) * 1000):
        if (source := ready[0][0]) == other:
            break
        try:
            data = os.read(source, _READ_BYTES)
        except OSError:
            break
        if source == daemon:
            if data[:-1] != _ECHO_START or data[-1:] not in _LETTERS:
                return Leftover(received=data)
            write_all(STDOUT, data[-1:])
        elif data not in _LETTERS:
            return Leftover(typed=data)
        else:
            frame = key_start + data
            try:
                sent = os.write(daemon, frame)
            except OSError:
                sent = 0
            if sent < len(frame):
                return Leftover(unsent=frame[sent:])
    return Leftover()
