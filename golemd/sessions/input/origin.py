"""Who is asking: a person or an agent, and what an agent may do. This guards against mistakes; it confines nobody."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from golemd.detect.process import Process
from golemd.detect.profiles.profile import find_profile
from golemd.errors import SessionError
from golemd.protocol.model import Actor
from golemd.sessions.probe import describe_process

if TYPE_CHECKING:
    from golemd.sessions.session import Session

_MAX_ANCESTORS = 64
_SESSION_VARIABLE = b"GOLEMD_SESSION_ID="


@dataclass(frozen=True)
class Origin:
    actor: Actor
    agent: str | None = None  # who it is, if it is one: the id of its session, or else its process

    def check_may_type(self, session: "Session") -> None:
        if self.agent == session.id:
            raise SessionError(f"an agent cannot type into its own session, {session.name}; name another", "refused")

    def may_answer(self, session: "Session") -> bool:
        own = self.agent == session.record.started_by or session.config.agents.answer_anywhere
        return self.agent is None or (own and not _is_about_manual_tool(session))

    def check_may_answer(self, session: "Session") -> None:
        if self.agent and _is_about_manual_tool(session):
            raise SessionError(f"{session.name} is asking about a manual tool; leave that to the user", "refused")
        if not self.may_answer(session):
            raise SessionError(
                f"an agent answers prompts only in sessions that it started, and {session.name} is not one; "
                "leave it to the user, who can also set agents.answer_anywhere",
                "refused",
            )


def _is_about_manual_tool(session: "Session") -> bool:
    asked = session.worker.question if session.worker else None
    return asked is not None and asked.person_only


class _Ancestor(NamedTuple):
    pid: int
    leader: int  # of its process session, which a double fork does not change
    started: int
    process: Process


def trace_origin(pid: int, via: str, sessions: Mapping[str, "Session"], *, declared_agent: bool) -> Origin:
    line = list(_ancestors(pid))
    live = {session.pid: session for session in sessions.values() if not session.has_exited}
    depth = next((index for index, ancestor in enumerate(line) if ancestor.pid in live), len(line))
    inside = line[: depth + 1]
    home = next((live[key] for ancestor in inside for key in (ancestor.pid, ancestor.leader) if key in live), None)
    home = home or sessions.get(_inherited_session(pid))
    agent = None
    if home and (declared_agent or _is_agents_work(home, [ancestor.process for ancestor in inside])):
        agent = home.id
    elif declared_agent:
        agent = f"process {pid} {line[0].started if line else 0}"
    names = [ancestor.process.name for ancestor in line[:2]] + ["", ""]
    return Origin(
        Actor(via, "agent" if agent else "person", pid, names[0], names[1], home.name if home else None), agent
    )


def _is_agents_work(home: "Session", ancestors: list[Process]) -> bool:
    memory = home.tracker.memory
    return bool(home.worker or home.record.started_by or find_profile(memory.profiles, [*ancestors, memory.command]))


def _ancestors(pid: int) -> Iterator[_Ancestor]:
    """The process itself first."""
    for _ in range(_MAX_ANCESTORS):
        try:
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
            yield _Ancestor(pid, int(fields[3]), int(fields[19]), describe_process(pid) or Process(()))
        except (OSError, IndexError):
            return
        pid = int(fields[1])


def _inherited_session(pid: int) -> str:
    """Some agents run commands from a daemon of their own, which has left the session's process tree."""
    try:
        variables = Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")
    except OSError:
        return ""
    found = next((entry for entry in variables if entry.startswith(_SESSION_VARIABLE)), b"")
    return found.removeprefix(_SESSION_VARIABLE).decode(errors="replace")
