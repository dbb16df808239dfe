"""What `ls` prints."""

import os
import shlex
import sys
import time
from typing import TYPE_CHECKING

from golemctl.output import print_json, table, warn
from golemd import paths
from golemd.client import NotRunningError
from golemd.client.blocking import connect
from golemd.protocol import messages
from golemd.protocol.model import SessionInfo
from golemd.protocol.text import duration

if TYPE_CHECKING:
    from golemd.client.remote import Host


def gather_sessions(host: "Host | None", *, start: bool = True) -> tuple[list[SessionInfo], dict[str, str]]:
    """Return the sessions of `host`, or else of this machine and the configured hosts, and why any host is down."""
    try:
        with connect(start=start, host=host) as client:
            listed = client.request(messages.List(), messages.Sessions)
    except NotRunningError:
        if start:
            raise
        listed = messages.Sessions([])
    if listed.warning and start:
        warn(listed.warning)
    if host or not (names := _configured_hosts()):
        return listed.sessions, {}
    from golemctl.hosts import list_hosts

    hosts = list_hosts(names)
    sessions = by_urgency([*listed.sessions, *(session for each in hosts for session in each.sessions)])
    return sessions, {each.host: each.problem for each in hosts if each.problem}


def by_urgency(sessions: list[SessionInfo]) -> list[SessionInfo]:
    """Sort those that need the user first and exited ones last. Otherwise each daemon's own order stands."""
    return sorted(sessions, key=lambda s: (0, s.since) if s.needs_you else (1 + (s.state == "exited"), 0))


def _configured_hosts() -> list[str]:
    if not paths.config_file().exists():
        return []
    from golemd.config import ConfigError, load_config

    try:
        return list(dict.fromkeys(load_config().remote.hosts))
    except ConfigError:
        return []  # the daemon and `doctor` report it


def list_sessions(host: "Host | None", *, json: bool) -> None:
    sessions, down = gather_sessions(host)
    if json:
        for name, problem in down.items():
            warn(f"{name} is down: {problem}")
        print_json(sessions)
        return
    if not sessions and not down:
        print("No sessions. Start one with `golemctl run -- CMD`.", file=sys.stderr)
        return
    now, on_terminal = time.time(), sys.stdout.isatty()
    rows = [(s.name, describe_state(s), duration(now - s.since), describe_work(s)) for s in sessions]
    rows += [(f"{name}:", "down", "", problem) for name, problem in down.items()]
    heading, *lines = table(
        [("NAME", "STATE", "FOR", "WHAT"), *rows], os.get_terminal_size().columns if on_terminal else None
    )
    emphasise = on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    shown = (
        f"\x1b[1m{line}\x1b[0m" if emphasise and s.needs_you else line for s, line in zip(sessions, lines, strict=False)
    )
    print(heading, *shown, *lines[len(sessions) :], sep="\n")


def describe_state(session: SessionInfo) -> str:
    status = "" if session.exit_code is None else f" ({session.exit_code})"
    return session.state + status + ("*" if session.needs_you and session.state != "blocked" else "")


def describe_work(session: SessionInfo) -> str:
    if session.fault:
        return f"golemd fails at {session.fault}; see its log" + (
            f". {session.prompt.question}" if session.prompt else ""
        )
    if session.prompt:
        return session.prompt.question
    if session.exit_reason:
        return f"{session.exit_reason.capitalize()}; `golemctl restart {session.name}` starts it again"
    if session.needs_you and session.state == "idle":
        return f"Stopped on an error: {session.error}" if session.error else "Finished; not seen yet"
    return f"worker: {session.program}" if session.worker else shlex.join(session.command)
