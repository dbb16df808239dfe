"""Plays the output of an asciicast at its real speed, from some point on: `player.py FILE SECONDS`."""

import json
import lzma
import os
import sys
import time
import tty
from pathlib import Path

path, skipped = Path(sys.argv[1]), float(sys.argv[2])
lines = (lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()).splitlines()[1:]
events = [(at, data.encode()) for at, code, data in map(json.loads, lines) if code == "o"]
tty.setraw(0)
start = time.monotonic() - skipped
while True:
    for at, data in events:
        time.sleep(max(start + at - time.monotonic(), 0))
        os.write(1, data)
    start = time.monotonic()
