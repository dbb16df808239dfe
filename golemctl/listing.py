"""What `ls` prints."""

import os
import shlex
import sys
import time

from golemctl.output import print_json, table, warn
from golemd import paths
from golemd.client import NotRunningError, blocking
from golemd.client.blocking import connect
from golemd.protocol import messages
from golemd.protocol.model import SessionInfo
from golemd.protocol.text import duration


def gather_sessions(*, start: bool = True) -> tuple[list[SessionInfo], dict[str, str]]:
    """Those of the configured hosts too, and why each host that is down is."""
    try:
        with connect(start=start) as client:
            listed = client.request(messages.List(), messages.Sessions)
    except NotRunningError:
        if start:
            raise
        listed = messages.Sessions([])
    if listed.warning and start:
        warn(listed.warning)
    if blocking.default_host or not (names := _configured_hosts()):
        return listed.sessions, {}
    from golemctl.hosts import list_hosts

    hosts = list_hosts(names)
    sessions = by_urgency([*listed.sessions, *(session for host in hosts for session in host.sessions)])
    return sessions, {host.host: host.problem for host in hosts if host.problem}


def by_urgency(sessions: list[SessionInfo]) -> list[SessionInfo]:
    """Apart from those that need the user, each daemon's own order stands."""
    return sorted(sessions, key=lambda s: (0, s.since) if s.needs_you else (1 + (s.state == "exited"), 0))


def _configured_hosts() -> list[str]:
    if not paths.config_file().exists():
        return []
    from golemd.config import ConfigError, load_config

    try:
        return list(dict.fromkeys(load_config().remote.hosts))
    except ConfigError:
        return []  # the daemon and `doctor` report it


def list_sessions(*, json: bool) -> None:
    sessions, down = gather_sessions()
    if json:
        for host, problem in down.items():
            warn(f"{host} is down: {problem}")
        print_json(sessions)
        return
    if not sessions and not down:
        print("No sessions. Start one with `golemctl run -- CMD`.", file=sys.stderr)
        return
    now, on_terminal = time.time(), sys.stdout.isatty()
    rows = [(s.name, describe_state(s), duration(now - s.since), describe_work(s)) for s in sessions]
    rows += [(f"{host}:", "down", "", problem) for host, problem in down.items()]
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
