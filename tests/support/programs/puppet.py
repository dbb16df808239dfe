"""Prints its argument (with Python escapes) in raw mode, then logs every byte that it receives to the file `input`.

`!` makes it print its second argument, and `=` its window's size.
"""

import codecs
import os
import sys
import tty
from pathlib import Path

first, second = (codecs.escape_decode(argument.encode())[0] for argument in [*sys.argv[1:], "", ""][:2])
tty.setraw(0)
with Path("input").open("wb", buffering=0) as log:
    os.write(1, first + b"ready\r\n")
    while data := os.read(0, 65536):
        log.write(data)
        if b"!" in data and b"\x1bP!" not in data:
            os.write(1, second)
        if b"=" in data:
            os.write(1, b"size %dx%d\r\n" % tuple(os.get_terminal_size(0)))
        if data.endswith(b"."):
            os.write(1, b"got %d\r\n" % log.tell())
