"""What `ls` prints."""

import os
import shlex
import sys
import time

from golemctl.output import print_json, table, warn
from golemd.client.blocking import connect
from golemd.protocol import messages
from golemd.protocol.model import SessionInfo
from golemd.protocol.text import duration


def list_sessions(*, json: bool) -> None:
    with connect() as client:
        listed = client.request(messages.List(), messages.Sessions)
    sessions = listed.sessions
    if listed.warning:
        warn(listed.warning)
    if json:
        print_json(sessions)
        return
    if not sessions:
        print("No sessions. Start one with `golemctl run -- CMD`.", file=sys.stderr)
        return
    now, on_terminal = time.time(), sys.stdout.isatty()
    rows = [(s.name, _state(s), duration(now - s.since), _detail(s)) for s in sessions]
    heading, *lines = table(
        [("NAME", "STATE", "FOR", "WHAT"), *rows], os.get_terminal_size().columns if on_terminal else None
    )
    emphasise = on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    shown = (
        f"\x1b[1m{line}\x1b[0m" if emphasise and s.needs_you else line for s, line in zip(sessions, lines, strict=True)
    )
    print(heading, *shown, sep="\n")


def _state(session: SessionInfo) -> str:
    status = "" if session.exit_code is None else f" ({session.exit_code})"
    return session.state + status + ("*" if session.needs_you and session.state != "blocked" else "")


def _detail(session: SessionInfo) -> str:
    if session.prompt:
        return session.prompt.question
    if session.exit_reason:
        return f"{session.exit_reason.capitalize()}; `golemctl restart {session.name}` starts it again"
    if session.needs_you and session.state == "idle":
        return f"Stopped on an error: {session.error}" if session.error else "Finished; not seen yet"
    return f"worker: {session.program}" if session.worker else shlex.join(session.command)
