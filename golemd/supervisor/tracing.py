"""Finding out from the process tree, and from who typed what, whether a client is a person or an agent."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from golemd.detect.profiles.profile import Profile, find_profile
from golemd.drive.origin import Origin, unplaced_agent
from golemd.protocol.model import Actor
from golemd.sessions.lineage import Ancestor, ancestors, environment, last_input, open_terminals
from golemd.sessions.session import Session
from golemd.vocabulary import DEFAULT

# Every codex runs its tools under one server. That descends from the first codex, and has that one's environment.
_CODEX, _CODEX_SERVER, _CODEX_CONVERSATION = "codex", "app-server", "CODEX_THREAD_ID"


class _Route(NamedTuple):
    session: Session
    line: list[Ancestor]  # the process, and those of its ancestors that the session's keys concern
    reached_until: float  # the tick after which no key can have come this way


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
    elif declared_agent:
        agent = _identify(line[0]) if line else f"process {pid}"
    keyboard = home  # the session that its keys come through
    for route in () if agent else _routes(inside, home, live.values()):
        keyboard = route.session
        if agent := keyboard.authors.agent_behind(route.line, route.reached_until):
            why = (
                f"an agent has typed into {keyboard.name} or restarted it, so this command counts as the agent's: "
                "a person can press Ctrl-C there and type it again, at an empty shell prompt"
            )
            break
    names = [ancestor.process.name for ancestor in line[:2]] + ["", ""]
    actor = Actor(via, "agent" if agent else "person", pid, names[0], names[1], home.name if home else None)
    return Origin(actor, agent, why, keyboard.id if keyboard else None)


def _routes(inside: list[Ancestor], home: Session | None, live: Collection[Session]) -> Iterator[_Route]:
    """Yield each way by which keys that were typed into a session may have led to the process."""
    if home and (own := [index for index, each in enumerate(inside) if _is_from(home, each)]):
        line = inside[: own[-1] + 1]
        is_orphan = line[-1].pid != home.pid
        yield _Route(home, line, line[-1].started if is_orphan else math.inf)
    for index, server in enumerate(inside[1:], 1):
        if not server.terminal and server.process.executable in DEFAULT["relays"]:
            yield from _routes_through(server, inside[:index], live)


def _is_from(home: Session, ancestor: Ancestor) -> bool:
    """Whether the process was started in the session, unlike one that has only adopted its orphans."""
    return ancestor.leader == home.pid or environment(ancestor.pid).get("GOLEMD_SESSION_ID") == home.id


def _routes_through(server: Ancestor, pane: list[Ancestor], live: Collection[Session]) -> Iterator[_Route]:
    """Yield the sessions that are attached to a multiplexer's server, which holds its clients' terminals open.

    Only the server knows which keys went where. So a session is ruled out if the pane has had no input since an agent
    began to type there, or if a person's terminal has.
    """
    terminals = open_terminals(server.pid)
    attached = {pty.device: session for session in live if (pty := session.terminal.pty) and pty.device in terminals}
    persons = terminals - {device for device, session in attached.items() if session.authors.present_agent}
    for device, session in attached.items():
        spans = session.authors.spans
        if not spans or all(last_input(other) < spans[-1].start for other in persons - {device}):
            yield _Route(session, pane, last_input(pane[-1].terminal))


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
