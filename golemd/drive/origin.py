"""Who is asking, a person or an agent, and what an agent may do. This guards against mistakes; it confines nobody."""

from dataclasses import dataclass
from typing import NamedTuple

from golemd.errors import SessionError
from golemd.protocol.model import Actor


class Access(NamedTuple):
    """The facts about a session that the rules for agents rest on."""

    id: str
    name: str
    started_by: str | None = None  # the agent, if it was one
    answer_anywhere: bool = False
    person_only: bool = False  # its prompt is about a manual tool
    program: str = ""  # the profile of what runs in it, if that has one


def unplaced_agent(program: str, conversation: str = "") -> str:
    """Return the name of an agent that may be in any session of `program`."""
    return f"some {program}: {conversation}"


@dataclass(frozen=True)
class Origin:
    actor: Actor
    agent: str | None = None  # who it is, if it is one: the id of its session, or else its conversation or process
    why: str = ""  # it counts as an agent, and what a person can do about that, where it may be a surprise
    home: str | None = None  # the id of the session that it runs inside, or whose keys reach it through tmux

    def check_may_type(self, session: Access) -> None:
        if self.agent == session.id:
            raise self._refusal(f"an agent cannot type into its own session, {session.name}; name another")
        if self.agent and self.agent != session.started_by and self.agent.startswith(unplaced_agent(session.program)):
            raise self._refusal(
                f"an agent cannot type into its own session, and {session.name} may be that: every {session.program} "
                "runs its tools under one server, so golemd cannot tell which this is; name one that it started"
            )

    def may_answer(self, session: Access) -> bool:
        own = self.agent == session.started_by or session.answer_anywhere
        return self.agent is None or (own and not session.person_only)

    def check_may_answer(self, session: Access) -> None:
        if self.agent and session.person_only:
            raise self._refusal(f"{session.name} is asking about a manual tool; leave that to the user")
        if not self.may_answer(session):
            raise self._refusal(
                f"an agent answers prompts only in sessions that it started, and {session.name} is not one; "
                "leave it to the user, who can also set agents.answer_anywhere"
            )

    def _refusal(self, text: str) -> SessionError:
        return SessionError(f"{text} ({self.why})" if self.why else text, "refused")
