"""One request to a model and its reply, in the terms that all providers share."""

import hashlib
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import msgspec

from golemd.worker.conversation import Entry, ModelTurn, Original, Usage
from golemd.worker.models import ModelSettings

Stop = Literal[
    "done",  # with or without calls
    "paused",  # the provider goes on when it is sent the turn as it is
    "output_limit",
    "context_limit",
    "declined",  # the model says in its own words that it will not
    "refused",  # the provider will not, and goes on refusing while the cause stays in the conversation
    "filtered",  # the provider withholds the reply
    "other",
]
# What only some servers want, and others refuse. Each is learnt from a server's error.
Demand = Literal["reasoning_content", "thought_signature", "max_completion_tokens", "alternating_roles", "no_include"]


class ToolOffer(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]


class StreamError(Exception):
    """An error that a server reported within a stream. `body` is as in the SDKs' errors."""

    def __init__(self, body: object) -> None:
        super().__init__(str(body))
        self.body = body


@dataclass
class Exchange:
    """A provider fills in `turn` and `usage` as it streams, so what came before a failure is not lost."""

    system: str
    entries: Sequence[Entry]
    tools: Sequence[ToolOffer]
    settings: ModelSettings
    on_text: Callable[[str], Awaitable[None]] | None = None
    turn: ModelTurn = field(default_factory=ModelTurn)
    usage: Usage = field(default_factory=Usage)
    stop: Stop | None = None  # None until the reply is complete
    stop_detail: str = ""  # the provider's own words for it

    async def add_text(self, text: str) -> None:
        text = text.encode(errors="replace").decode()
        self.turn.text += text
        if self.on_text:
            await self.on_text(text)


class Endpoint(NamedTuple):
    """A model on a server, by one API."""

    client: Any
    model: str
    source: str  # as in Original
    demands: Collection[Demand]

    def original_of(self, turn: ModelTurn) -> Original | None:
        """Return the turn as it came, if it came from here."""
        return turn.original if turn.original and turn.original.source == self.source else None

    def call_ids(self, entries: Sequence[Entry]) -> dict[str, str]:
        """Map each call's id to the one to send. Nine letters and digits is the form that every server takes."""
        return {
            call.id: call.id if self.original_of(turn) else digest(call.id)[:9]
            for turn in entries
            if isinstance(turn, ModelTurn)
            for call in turn.calls
        }


def digest(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values)).hexdigest()[:32]
