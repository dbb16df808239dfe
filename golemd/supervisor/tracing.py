"""Finding out from the process tree, and from who typed what, whether a client is a person or an agent."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from golemd.detect.profiles.profile import Profile, find_profile
from golemd.drive.origin import Origin, unplaced_agent
from golemd.protocol.model import Actor
from golemd.sessions.lineage import Ancestor, ancestors, environment
from golemd.sessions.session import Session

# Every codex runs its tools under one server. That descends from the first codex, and has that one's environment.
_CODEX, _CODEX_SERVER, _CODEX_CONVERSATION = "codex", "app-server", "CODEX_THREAD_ID"


def trace_origin(
    pid: int, via: str, sessions: Mapping[str, Session], profiles: Sequence[Profile], *, declared_agent: bool
) -> Origin:
    line, variables = list(ancestors(pid)), environment(pid)
    live = {session.pid: session for session in sessions.values() if not session.has_exited}
    depth = next((index for index, ancestor in enumerate(line) if ancestor.pid in live), len(line))
    inside = line[: depth + 1]
    home = next((live[key] for ancestor in inside for key in (ancestor.pid, ancestor.leader) if key in live), None)
    why = ""
    if agent := _codex_behind(inside, variables.get(_CODEX_CONVERSATION), is_in_session=home is not None):
        home = None
    elif home := home or sessions.get(variables.get("GOLEMD_SESSION_ID", "")):  # it may have left the process tree
        if declared_agent or _is_agents_work(home, inside, profiles):
            agent = home.id
            if home.record.started_by:
                why = f"an agent started {home.name}, so all in it counts as an agent's: a person needs another shell"
        elif agent := home.authors.agent_behind(inside):
            why = (
                f"an agent has typed into {home.name}, so this command counts as the agent's: "
                "a person can type it again there, at an empty shell prompt"
            )
    elif declared_agent:
        agent = _identify(line[0]) if line else f"process {pid}"
    names = [ancestor.process.name for ancestor in line[:2]] + ["", ""]
    actor = Actor(via, "agent" if agent else "person", pid, names[0], names[1], home.name if home else None)
    return Origin(actor, agent, why, home.id if home else None)


def _is_agents_work(home: Session, inside: list[Ancestor], profiles: Sequence[Profile]) -> bool:
    processes = [*(ancestor.process for ancestor in inside), home.command]
    return bool(home.worker or home.record.started_by or find_profile(profiles, processes))


def _codex_behind(inside: list[Ancestor], conversation: str | None, *, is_in_session: bool) -> str | None:
    """Return the agent that a tool of codex's shared server stands for: its conversation, or else that one tool."""
    for tool, parent in pairwise(inside):
        if parent.process.name == _CODEX and _CODEX_SERVER in parent.process.argv:
            return unplaced_agent(_CODEX, conversation or _identify(tool))
    return unplaced_agent(_CODEX, conversation) if conversation and not is_in_session else None


def _identify(ancestor: Ancestor) -> str:
    return f"process {ancestor.pid} {ancestor.started}"
