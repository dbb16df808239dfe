"""A stand-in agent with an input box, a spinner and an approval dialog, and the quirks of real ones.

Messages: `ask [COUNT]` opens the dialog, `work SECONDS` spins, `late SECONDS` looks idle before it replies, `fail`
ends in an error, and `run COMMAND` runs a shell command. An Enter just after a paste is swallowed, and Ctrl-C at the
input box quits. What it was told goes to the file `heard`, as JSON lines.

Arguments: `arrows` (the dialog ignores digits), `moves` (a digit only moves the highlight), `buttons`, `deaf` (Enter
never submits), `slow` (it reads 2 KB at a time), `trap` (a paste opens the dialog), `restores` (an interrupted message
goes back into the box), `plain` (a prompt in place of the box).
"""

import codecs
import itertools
import json
import os
import re
import select
import subprocess
import sys
import time
import tty
from pathlib import Path

OPTIONS = ["Yes", "Yes, always", "No"]
KEY = re.compile(r"\x1b\[200~.*?(?:\x1b\[201~|\Z)|\x1b\[[\d;]*[A-Z~]|.", re.DOTALL)
quirks, transcript, pending = sys.argv[1:], [], []
decoder = codecs.getincrementaldecoder("utf-8")()


def note(**what):
    with Path("heard").open("a") as log:
        print(json.dumps(what), file=log)


def draw(*bottom):
    rows = [*transcript[-8:], "", *bottom]
    os.write(1, ("\x1b[?2026h\x1b[H\x1b[2J" + "\r\n".join(rows) + "\x1b[?2026l").encode())


def rule():
    return "─" * os.get_terminal_size().columns


def short(text):
    return f"[Pasted {len(text)} characters]" if "\n" in text or len(text) > 60 else text


def box(draft=""):
    if "plain" in quirks:
        return [f"> {short(draft)}\x1b[?25h"]
    return [rule(), f"❯ {short(draft)}\x1b[7m \x1b[0m", rule()]


def key(timeout=None):
    if not pending and select.select([0], [], [], timeout)[0]:
        text = decoder.decode(os.read(0, 2048))
        while text.rfind("\x1b[200~") > text.rfind("\x1b[201~"):
            time.sleep(0.01 * ("slow" in quirks))
            text += decoder.decode(os.read(0, 2048))
        pending.extend(KEY.findall(text))
    return pending.pop(0) if pending else ""


def work(seconds):
    """Returns whether it ran to its end."""
    end = time.monotonic() + seconds
    for glyph in itertools.cycle("⠋⠙⠹⠸⠼⠴"):
        draw(f"{glyph} Thinking", *box())
        if (stopped := key(0.1) in ("\x1b", "\x03")) or time.monotonic() > end:
            return not stopped
    return True


def dialog(at):
    if "buttons" in quirks:
        row = "   ".join(f"\x1b[{44 if n == at else 49}m {label} \x1b[0m" for n, label in enumerate(OPTIONS))
        return ["┃ rm -r build", "┃", "┃ Do you want to proceed?", "┃", f"┃ {row}"]
    rows = [f"\x1b[36m❯ {n}. {o}\x1b[0m" if n == at + 1 else f"  {n}. {o}" for n, o in enumerate(OPTIONS, 1)]
    return [rule(), "rm -r build", "", "Do you want to proceed?", *rows]


def ask():
    at, steps = 0, {"\x1b[D": -1, "\x1b[C": 1} if "buttons" in quirks else {"\x1b[A": -1, "\x1b[B": 1}
    while True:
        draw(*dialog(at))
        pressed = key()
        is_digit = pressed in ("1", "2", "3") and not {"arrows", "buttons"} & set(quirks)
        at = int(pressed) - 1 if is_digit else (at + steps.get(pressed, 0)) % len(OPTIONS)
        stray = pressed.startswith("\x1b") and pressed not in steps
        if stray or pressed == "\r" or (is_digit and "moves" not in quirks):
            note(chose=(chosen := "nothing" if stray else OPTIONS[at]))
            transcript.append(f"You chose {chosen}")
            return


def turn(message):
    """Returns what the box holds afterwards."""
    note(message=message)
    transcript.append(f"> {short(message)}")
    word, _, argument = message.partition(" ")
    if word == "ask":
        for _ in range(int(argument or 1)):
            ask()
    elif word == "work":
        if not work(float(argument.split()[0])):
            return message * ("restores" in quirks)
    elif word == "late":
        draw(*box())
        key(float(argument))
        transcript.append("Sorry for the delay")
    elif word == "fail":
        transcript.append("\x1b[31mAPI Error: 401 your login has expired\x1b[0m")
    elif word == "run":
        done = subprocess.run(
            argument, shell=True, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
        )
        note(status=done.returncode, stderr=done.stderr)
        transcript.append(f"Status {done.returncode}")
    elif message:
        transcript.append(f"Heard {len(message)} characters")
    return ""


tty.setraw(0)
os.write(1, b"\x1b[?25l\x1b[?2004h")
draft, pasted_at = "", 0
while True:
    draw(*box(draft))
    pressed = key()
    if pressed.startswith("\x1b[200~"):
        draft, pasted_at = draft + pressed[6:-6], time.monotonic()
        if "trap" in quirks:
            ask()
    elif pressed == "\x03":
        sys.exit(130)
    elif pressed == "\x15":
        draft = ""
    elif pressed != "\r":
        draft += pressed * pressed.isprintable()
    elif "deaf" in quirks or time.monotonic() - pasted_at < 0.2:
        note(swallowed=True)
    else:
        draft = turn(draft)
