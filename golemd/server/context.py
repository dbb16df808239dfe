"""What request handlers are given to work with."""

from dataclasses import dataclass
from typing import Protocol

from golemd.drive.origin import Origin
from golemd.protocol import messages
from golemd.protocol.text import one_line
from golemd.server.bus import EventBus
from golemd.server.connection import Connection
from golemd.store.answer_log import AnswerLog
from golemd.supervisor.registry import Registry
from golemd.supervisor.tracing import trace_origin


class Service(Protocol):
    """The daemon as a whole."""

    warning: str | None

    def status(self) -> messages.Status: ...

    async def reload(self) -> None: ...

    async def test_alert(self) -> None: ...

    def stop(self, requester: Connection, request: messages.Shutdown) -> None: ...


@dataclass(frozen=True)
class Context:
    connection: Connection
    registry: Registry
    bus: EventBus
    answers: AnswerLog
    service: Service

    def origin(self, via: str) -> Origin:
        """Return who the client is. `via` names the request, unless the client has named itself."""
        hello, registry = self.connection.hello, self.registry
        via, is_agent = "mcp" if hello.mcp else one_line(hello.via, 20) or via, hello.mcp or bool(hello.agent)
        origin = trace_origin(
            self.connection.peer.pid, via, registry.sessions, registry.profiles, declared_agent=is_agent
        )
        return Origin(origin.actor, f"remote {hello.agent}") if hello.agent else origin
