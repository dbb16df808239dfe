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


@dataclass(frozen=True)
class Origin:
    actor: Actor
    agent: str | None = None  # who it is, if it is one: the id of its session, or else its process

    def check_may_type(self, session: Access) -> None:
        if self.agent == session.id:
            raise SessionError(f"an agent cannot type into its own session, {session.name}; name another", "refused")

    def may_answer(self, session: Access) -> bool:
        own = self.agent == session.started_by or session.answer_anywhere
        return self.agent is None or (own and not session.person_only)

    def check_may_answer(self, session: Access) -> None:
        if self.agent and session.person_only:
            raise SessionError(f"{session.name} is asking about a manual tool; leave that to the user", "refused")
        if not self.may_answer(session):
            raise SessionError(
                f"an agent answers prompts only in sessions that it started, and {session.name} is not one; "
                "leave it to the user, who can also set agents.answer_anywhere",
                "refused",
            )
