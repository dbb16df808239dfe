"""What `ls` prints."""

import os
import shlex
import sys
import time
from typing import TYPE_CHECKING

from golemctl.output import print_json, table, terminal_columns, warn
from golemd import paths
from golemd.client import NotRunningError
from golemd.client.blocking import connect
from golemd.protocol import messages
from golemd.protocol.model import FOREVER, SessionInfo, urgency
from golemd.protocol.text import capitalized, counted, duration, end_of, one_line

if TYPE_CHECKING:
    from golemd.client.remote import Host

OPTIONAL_HEADINGS = ("QUEUED", "CHANGES", "TASK")  # of columns that are left out while they are empty
_TASK_CHARACTERS, _REPLY_CHARACTERS = 40, 120
_SHARE_OF_WHAT = 1 / 3


def gather_sessions(
    host: "Host | None", *, start: bool = True, usage: bool = False
) -> tuple[list[SessionInfo], dict[str, str]]:
    """Return the sessions of `host`, or else of this machine and the configured hosts, and why any host is down."""
    try:
        with connect(start=start, host=host) as client:
            listed = client.request(messages.List(usage), messages.Sessions)
    except NotRunningError:
        if start:
            raise
        listed = messages.Sessions([])
    if listed.warning and start:
        warn(listed.warning)
    if host or not (names := _configured_hosts()):
        return listed.sessions, {}
    from golemctl.hosts import list_hosts

    hosts = list_hosts(names, usage=usage)
    sessions = by_urgency([*listed.sessions, *(session for each in hosts for session in each.sessions)])
    return sessions, {each.host: each.problem for each in hosts if each.problem}


def by_urgency(sessions: list[SessionInfo]) -> list[SessionInfo]:
    """Sort by rank, and those that need the user by their wait. Otherwise each daemon's own order stands."""
    return sorted(sessions, key=lambda s: (urgency(s.state, s.needs_you), s.since if s.needs_you else 0))


def _configured_hosts() -> list[str]:
    if not paths.config_file().exists():
        return []
    from golemd.config import ConfigError, load_config

    try:
        return list(dict.fromkeys(load_config().remote.hosts))
    except ConfigError:
        return []  # the daemon and `doctor` report it


def list_sessions(host: "Host | None", *, json: bool) -> None:
    sessions, down = gather_sessions(host, usage=json)
    if json:
        for name, problem in down.items():
            warn(f"{name} is down: {problem}")
        print_json(sessions)
        return
    if not sessions and not down:
        print("No sessions. Start one with `golemctl run -- CMD`.", file=sys.stderr)
        return
    now, on_terminal = time.time(), sys.stdout.isatty()
    width = terminal_columns()
    rows = [["NAME", "STATE", "FOR", *OPTIONAL_HEADINGS]]
    rows += ([s.name, describe_state(s), duration(now - s.since), *optional_cells(s, width)] for s in sessions)
    rows += ([f"{name}:", "down", "", *("" for _ in OPTIONAL_HEADINGS)] for name in down)
    columns = [column for at, column in enumerate(zip(*rows, strict=True)) if at < 3 or any(column[1:])]
    for heading in ("TASK", "CHANGES"):  # in a narrow window these make way for the question
        if width and _room(columns, width) < width * _SHARE_OF_WHAT:
            columns = [column for column in columns if column[0] != heading]
    room = width and max(_room(columns, width), 20)
    columns.append(("WHAT", *(describe_work(session, room) for session in sessions), *down.values()))
    heading, *lines = table(list(zip(*columns, strict=True)), width)
    emphasise = on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    shown = (
        f"\x1b[1m{line}\x1b[0m" if emphasise and s.needs_you else line for s, line in zip(sessions, lines, strict=False)
    )
    print(heading, *shown, *lines[len(sessions) :], sep="\n")


def _room(columns: list[tuple[str, ...]], width: int) -> int:
    return width - sum(max(map(len, column)) + 2 for column in columns)


def describe_state(session: SessionInfo) -> str:
    status = "" if session.exit_code is None else f" ({session.exit_code})"
    mark = "*" if session.needs_you and session.state != "blocked" else ""
    return f"{session.state}{status}{mark} {describe_mute(session)}".rstrip()


def optional_cells(session: SessionInfo, width: int | None) -> list[str]:
    """Return the cells under OPTIONAL_HEADINGS, for a window of that width."""
    changes = (
        f"{session.changes}{' shared' * session.shares_work_tree}" if session.changes and session.changes.files else ""
    )
    task = one_line(session.task or "", min(width // 6, _TASK_CHARACTERS) if width else _TASK_CHARACTERS)
    return [str(len(session.queued) or ""), changes, task]


def describe_mute(session: SessionInfo) -> str:
    """Say that the session is muted and for how much longer, or nothing if it is not."""
    if session.muted_until is None:
        return ""
    return "muted" if session.muted_until >= FOREVER else f"muted {duration(max(session.muted_until - time.time(), 1))}"


def describe_work(session: SessionInfo, room: int | None = None) -> str:
    """Say what matters most about a session. A reply is cut at its start to fit `room`."""
    if session.fault:
        return f"golemd fails at {session.fault}; see its log" + (
            f". {session.prompt.question}" if session.prompt else ""
        )
    if session.prompt:
        return session.prompt.question
    if session.queue_problem:
        return f"{counted(len(session.queued), 'queued message')} not delivered; see `golemctl queue {session.name}`"
    if session.exit_reason:
        return f"{capitalized(session.exit_reason)}; `golemctl restart {session.name}` starts it again"
    if session.state == "idle" and session.needs_you and session.error:
        return f"Stopped on an error: {session.error}"
    if session.state == "idle" and session.reply:
        return end_of(" ".join(one_line(session.reply).split()), room or _REPLY_CHARACTERS)
    if session.state == "idle" and session.needs_you:
        return "Finished; not seen yet"
    return f"worker: {session.program}" if session.worker else shlex.join(session.command)
