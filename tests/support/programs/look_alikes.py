"""Approval dialogs in pairs that differ by one space. Each approval goes to the file named first, as JSON lines.

Each is replaced after 0.7 to 1.3 seconds. Arguments after the file: `digits` numbers the options, `stays` keeps a
dialog up until it is answered, and `races` learns how soon Enter follows the last arrow and replaces the dialog then.
"""

import itertools
import json
import os
import random
import re
import select
import sys
import time
import tty

OPTIONS = ["Reject", "Explain", "Allow once"]
log, *quirks = sys.argv[1:]
chance = random.Random(log.rpartition("/")[2])
enter_delay = 0.05


def draw(command, at):
    labels = [f"{n}. {label}" if "digits" in quirks else label for n, label in enumerate(OPTIONS, 1)]
    options = [f"\x1b[36m ❯ {label}\x1b[0m" if n == at else f"   {label}" for n, label in enumerate(labels)]
    rows = ["─" * 60, " Bash command", "", f"   {command}", "", " Do you want to proceed?", *options]
    os.write(1, ("\x1b[?2026h\x1b[?25l\x1b[2J\x1b[H" + "\r\n".join(rows) + "\r\n\x1b[?2026l").encode())


def ask(command):
    global enter_delay
    at = 0 if "races" in quirks else chance.choice([0, 2])
    draw(command, at)
    drawn = time.monotonic()
    end = drawn + (3600 if "stays" in quirks else chance.uniform(0.7, 1.3))
    while select.select([0], [], [], max(end - time.monotonic(), 0))[0]:
        for key in re.findall(r"\x1b\[[AB]|.", os.read(0, 16).decode(), re.DOTALL):
            is_digit = "digits" in quirks and key in "123"
            at = int(key) - 1 if is_digit else (at + {"\x1b[A": -1, "\x1b[B": 1}.get(key, 0)) % 3
            if is_digit or key == "\r":
                with open(log, "a") as file:
                    print(json.dumps([command, OPTIONS[at], time.monotonic() - drawn]), file=file)
                enter_delay *= 0.98 if at == 2 else 1
                return
        draw(command, at)
        if "races" in quirks and at == 2:
            end = time.monotonic() + enter_delay
    enter_delay *= 1.02 if at == 2 else 1


tty.setraw(0)
for number in itertools.count():
    ask(f"rm -rf /tmp/build{number}")
    if "stays" not in quirks:
        ask(f"rm -rf / tmp/build{number}")
