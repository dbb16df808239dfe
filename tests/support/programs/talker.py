"""A stand-in for the agent whose name it is run under. It keeps that agent's files, and shows only its last rows.

Messages: `treatise` gets 80 lines, `quickq` a question, `ask` a dialog, `write FILE` writes three lines, and `mute`
stops the reading of keys. `/clear`, `/resume ID` and `/exit` work as in an agent; the resume leaves no trace.
A leading `!` turns the box into that of a shell mode. As codex, it takes Tab for Enter.
With the variable LOG, the chat log is `missing`, `cut` short, `headless` or of an `unknown` format.
What it was told goes to the file `heard`, as JSON lines.
"""

import json
import os
import re
import sys
import time
import tty
from pathlib import Path

from tests.support.chat_logs import TREATISE, ChatLog

AGENT, FAULT, HOME = Path(sys.argv[0]).name, os.environ.get("LOG"), Path.home()
FAREWELLS = {
    "claude": "claude --resume {}",
    "gemini": "│ To resume this session: gemini --resume {} │",
    "codex": "  codex resume {}",
    "opencode": "  Continue  opencode -s {}",
}
KEY = re.compile(r"\x1b\[200~.*?\x1b\[201~|\x1b\[[\d;]*[A-Z~]|.", re.DOTALL)
pending = []


def note(**what):
    with (HOME / "heard").open("a") as file:
        print(json.dumps(what), file=file)


def enter(conversation):
    global log, rows
    log = ChatLog(AGENT, HOME, Path.cwd(), conversation)
    log.announce()
    kept = HOME / f"rows-{log.id}"
    rows = kept.read_text().split("\n") if kept.exists() else []
    note(entered=log.id)


def say(role, text):
    rows.extend((f"> {text}" if role == "user" else text).split("\n"))
    (HOME / f"rows-{log.id}").write_text("\n".join(rows))
    if FAULT == "unknown":
        with log.path.open("a") as file:
            print(json.dumps({"speaker": role, "words": text}), file=file)
    elif FAULT != "missing":
        log.add(role, text)
    if FAULT == "headless":  # as gemini writes a log again that another has deleted
        log.path.write_text(re.sub(r'.*"sessionId".*\n', "", log.path.read_text()))
    if FAULT == "cut" and role == "assistant":
        log.path.write_bytes(log.path.read_bytes()[:-20] + b"\n")


def draw(*bottom):
    pinned = [row for row in rows[:-24] if row.startswith("> ")][-1:]  # as codex keeps the message in view
    os.write(
        1, ("\x1b[?2026h\x1b[H\x1b[2J" + "\r\n".join([*pinned, *rows[-24:], "", *bottom]) + "\x1b[?2026l").encode()
    )


def key():
    while not pending:
        text = os.read(0, 65536).decode()
        while text.count("\x1b[200~") > text.count("\x1b[201~"):
            text += os.read(0, 65536).decode()
        pending.extend(KEY.findall(text))
    return pending.pop(0)


def turn(message):
    word, _, argument = message.partition(" ")
    if message == "/resume":
        draw(RULE, "Resume which conversation?", "\x1b[36m❯ 1. about the key\x1b[0m", "  2. about the lock")
        key()
        return
    if message == "/new":
        draw(RULE, "Where should it run?", "\x1b[36m❯ 1. here\x1b[0m", "  2. in a work tree")
        key()
        return
    if word in ("/clear", "/resume"):
        enter(argument or None)
        return
    if word == "/exit":
        os.write(1, f"\x1b[?1049l\r\n{FAREWELLS.get(AGENT, '').format(log.id)}\r\n".encode())
        sys.exit()
    note(message=message)
    say("user", message)
    if word == "ask":
        draw(RULE, "rm -r build", "", "Do you want to proceed?", "\x1b[36m❯ 1. Yes\x1b[0m", "  2. No")
        note(chose=key())
    elif word == "write":
        Path(argument).write_text("one\ntwo\nthree\n")
    replies = {"treatise": TREATISE, "quickq": "Do you mean the v1 or the v2 API?"}
    say("assistant", replies.get(word, f"Done with {len(message)} characters."))


RULE = "─" * os.get_terminal_size().columns
note(arguments=sys.argv[1:])
enter(next((word for word in sys.argv[1:] if re.fullmatch(r"ses_\w+|[0-9a-f-]{36}", word)), None))
tty.setraw(0)
os.write(1, b"\x1b[?1049h\x1b[?25l\x1b[?2004h")
draft = ""
while True:
    line = f"! {draft[1:]}" if draft.startswith("!") else f"❯ {draft}"
    draw(RULE, f"{line}\x1b[7m \x1b[0m", RULE)
    pressed = key()
    pressed = "\r" if pressed == "\t" and AGENT == "codex" else pressed
    if pressed == "\r" and draft == "mute":
        note(message=draft)
        time.sleep(600)
    elif pressed == "\r":
        turn(draft)
    draft = "" if pressed in ("\r", "\x15") else draft + pressed.removeprefix("\x1b[200~").removesuffix("\x1b[201~")
