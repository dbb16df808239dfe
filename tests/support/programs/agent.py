"""A stand-in agent with an input box, a spinner and an approval dialog.

The message `ask` opens the dialog, `work SECONDS` spins, and `fail` ends in an error.
"""

import itertools
import os
import re
import select
import time
import tty

OPTIONS = ["Yes", "Yes, always", "No"]
transcript = []


def draw(*bottom):
    rows = [*transcript[-8:], "", *bottom]
    os.write(1, ("\x1b[?2026h\x1b[H\x1b[2J" + "\r\n".join(rows) + "\x1b[?2026l").encode())


def rule():
    return "─" * os.get_terminal_size().columns


def box(draft=""):
    return [rule(), f"❯ {draft}\x1b[7m \x1b[0m", rule()]


def keys(timeout=None):
    if not select.select([0], [], [], timeout)[0]:
        return []
    return re.findall(r"\x1b\[[\d;]*[A-Z~]|.", os.read(0, 4096).decode(), re.DOTALL)


def work(seconds):
    end = time.monotonic() + seconds
    for glyph in itertools.cycle("⠋⠙⠹⠸⠼⠴"):
        draw(f"{glyph} Thinking", *box())
        if "\x1b" in keys(0.1) or time.monotonic() > end:
            return


def ask():
    at = 0
    while True:
        rows = [f"\x1b[36m❯ {n}. {o}\x1b[0m" if n == at + 1 else f"  {n}. {o}" for n, o in enumerate(OPTIONS, 1)]
        draw(rule(), "rm -r build", "", "Do you want to proceed?", *rows)
        for key in keys():
            at = (at + {"\x1b[A": -1, "\x1b[B": 1}.get(key, 0)) % len(OPTIONS)
            if key in ("\r", "1", "2", "3"):
                return OPTIONS[at if key == "\r" else int(key) - 1]


def turn(message):
    transcript.append(f"> {message}")
    word, _, argument = message.partition(" ")
    if word == "ask":
        transcript.extend(f"You chose {ask()}" for _ in range(int(argument or 1)))
    elif word == "work":
        work(float(argument))
    elif word == "fail":
        transcript.append("\x1b[31mAPI Error: 401 your login has expired\x1b[0m")


tty.setraw(0)
os.write(1, b"\x1b[?25l\x1b[?2004h")
draft = ""
while True:
    draw(*box(draft))
    for key in keys():
        if key == "\r":
            turn(draft)
        draft = "" if key == "\r" else draft + key * key.isprintable()
