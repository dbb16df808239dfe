"""Finding out from the process tree whether a client is a person or an agent."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from golemd.detect.process import Process
from golemd.detect.profiles.profile import Profile, find_profile
from golemd.drive.origin import Origin
from golemd.protocol.model import Actor
from golemd.sessions.probe import describe_process
from golemd.sessions.session import Session

_MAX_ANCESTORS = 64
_SESSION_VARIABLE = b"GOLEMD_SESSION_ID="


class _Ancestor(NamedTuple):
    pid: int
    leader: int  # of its process session, which a double fork does not change
    started: int
    process: Process


def trace_origin(
    pid: int, via: str, sessions: Mapping[str, Session], profiles: Sequence[Profile], *, declared_agent: bool
) -> Origin:
    line = list(_ancestors(pid))
    live = {session.pid: session for session in sessions.values() if not session.has_exited}
    depth = next((index for index, ancestor in enumerate(line) if ancestor.pid in live), len(line))
    inside = line[: depth + 1]
    home = next((live[key] for ancestor in inside for key in (ancestor.pid, ancestor.leader) if key in live), None)
    home = home or sessions.get(_inherited_session(pid))
    agent = None
    if home and (declared_agent or _is_agents_work(home, [ancestor.process for ancestor in inside], profiles)):
        agent = home.id
    elif declared_agent:
        agent = f"process {pid} {line[0].started if line else 0}"
    names = [ancestor.process.name for ancestor in line[:2]] + ["", ""]
    return Origin(
        Actor(via, "agent" if agent else "person", pid, names[0], names[1], home.name if home else None), agent
    )


def _is_agents_work(home: Session, ancestors: list[Process], profiles: Sequence[Profile]) -> bool:
    return bool(home.worker or home.record.started_by or find_profile(profiles, [*ancestors, home.command]))


def _ancestors(pid: int) -> Iterator[_Ancestor]:
    """Yield the process, then its parent, and so on."""
    for _ in range(_MAX_ANCESTORS):
        try:
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
            yield _Ancestor(pid, int(fields[3]), int(fields[19]), describe_process(pid) or Process(()))
        except (OSError, IndexError):
            return
        pid = int(fields[1])


def _inherited_session(pid: int) -> str:
    """Return the session id in its environment. Some agents run commands from outside their process tree."""
    try:
        variables = Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")
    except OSError:
        return ""
    found = next((entry for entry in variables if entry.startswith(_SESSION_VARIABLE)), b"")
    return found.removeprefix(_SESSION_VARIABLE).decode(errors="replace")
