"""Prints one kind of abuse: `hostile.py KIND MEGABYTES`. Then it creates the file `finished`, and waits."""

import itertools
import os
import signal
import sys
import tty
from pathlib import Path

# What comes first, and what is then repeated. %d counts up.
KINDS = {
    "yes": (b"", b"y\r\n"),
    "one line": (b"", b"x"),
    "endless OSC": (b"\x1b]2;", b"x"),
    "endless tmux wrapper": (b"\x1bPtmux;", b"x\x1b\x1b\x07"),
    "links": (b"", b"\x1b]8;;https://example.org/%d\x1b\\link\x1b]8;;\x1b\\\r\n"),
    "all bytes": (b"", bytes(range(256))),
    "queries": (b"", b"\x1b[6n\x1b[c\x1b]11;?\x07"),
    "bells": (b"", b"\x07"),
    "repeats": (b"", b"x\x1b[65535b"),
    "scrolls": (b"", b"x\x1b[65535S\x1b[65535L\x1b[65535@\x1b[2J\x1bc"),
    "images": (b"", b"\x1b_Ga=T,f=24,s=1000,v=1000,m=1;" + b"A" * 4096 + b"\x1b\\\x1bPq" + b"~" * 4096 + b"\x1b\\"),
    "reports": (b"", b"\x1b]7501;state=working:id=%d\x07\x1b]2;title\x07"),
    "combining marks": (b"x", "\u0301".encode()),
}

if __name__ == "__main__":
    (first, unit), left = KINDS[sys.argv[1]], float(sys.argv[2]) * 1e6
    numbers = itertools.count()
    tty.setraw(0)
    os.write(1, first)
    while left > 0:
        count = 32768 // len(unit)
        block = b"".join(unit % next(numbers) for _ in range(count)) if b"%d" in unit else unit * count
        left -= sys.stdout.buffer.write(block)
    sys.stdout.buffer.write(b"\x18\x1b\\\x1b\\\x1bcfinished")
    sys.stdout.flush()
    Path("finished").touch()
    signal.pause()
