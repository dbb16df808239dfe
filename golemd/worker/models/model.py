"""Asking a model for its next turn, whichever provider it has."""

import importlib
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import trio

from golemd.protocol.text import one_line
from golemd.worker.conversation import Entry, ModelTurn
from golemd.worker.models import KEY_VARIABLES, has_key, split_model_name

_TOO_LONG = re.compile(r"too long|context[ _](?:length|window|size)|maximum context|too many tokens", re.IGNORECASE)
_GO_ON = "the conversation is kept, so send a message to go on"


class ModelError(Exception):
    """The message names the cause and the fix."""


class ToolOffer(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]


@dataclass
class Exchange:
    """One request. A provider fills in `turn` as it streams, so what came before a failure is not lost."""

    system: str
    entries: Sequence[Entry]
    tools: Sequence[ToolOffer]
    on_text: Callable[[str], Awaitable[None]]
    turn: ModelTurn = field(default_factory=ModelTurn)
    is_complete: bool = False
    was_cut_short: bool = False  # by the limit on output
    tokens: int = 0  # of the request and the reply

    async def add_text(self, text: str) -> None:
        text = text.encode(errors="replace").decode()
        self.turn.text += text
        await self.on_text(text)


class Model:
    def __init__(self, name: str) -> None:
        """Raises ValueError."""
        self.name = name
        self._provider, self._model = split_model_name(name)
        self._module: Any = None
        self._client: Any = None

    async def prepare(self) -> None:
        """Import the SDK, on a thread so that the user can type and interrupt meanwhile."""

        def load() -> tuple[Any, Any]:
            module = importlib.import_module(f"golemd.worker.models.{self._provider}")
            return module, module.make_client()

        if not self._client and has_key(self._provider):
            self._module, self._client = await trio.to_thread.run_sync(load, abandon_on_cancel=True)

    async def ask(self, exchange: Exchange) -> None:
        """Send the request, and stream the reply into `exchange`. Raises ModelError."""
        if not has_key(self._provider):
            raise ModelError(
                f"{KEY_VARIABLES[self._provider][0]} is not set (for a local server any value will do); "
                "set it, then /exit and `golemctl restart` this session, or choose another /model"
            )
        try:
            await self.prepare()
            await self._module.stream(self._client, self._model, exchange)
        except Exception as error:  # noqa: BLE001 (an SDK lets the errors of its HTTP and JSON libraries through)
            raise ModelError(self._explain(error)) from None
        if not exchange.is_complete:
            raise ModelError(f"the stream from {self.name} was dropped before the reply was complete; {_GO_ON}")

    async def close(self) -> None:
        if client := self._client:
            self._client = None
            with trio.move_on_after(1, shield=True):
                await client.close()

    def _explain(self, error: Exception) -> str:
        status, kind, body = getattr(error, "status_code", None), type(error).__name__, getattr(error, "body", None)
        inner = body.get("error", body) if isinstance(body, dict) else None
        said = one_line(str(inner.get("message", inner) if isinstance(inner, dict) else inner or error), 300)
        prefix = self._provider.upper()
        if status in (401, 403):
            return f"{self._provider} refused the key ({status}: {said}); check {prefix}_API_KEY"
        if status == 429:
            return f"{self._provider} is rate limiting this key (429: {said}); wait a moment; {_GO_ON}"
        if status == 413 or _TOO_LONG.search(f"{said} {getattr(error, 'code', '')}"):
            return f"the conversation is too long for the context of {self.name} ({said}); /clear it, or switch /model"
        if status == 404:
            return f"{self.name} was not found (404: {said}); check the name with /model, and {prefix}_BASE_URL"
        if kind in ("APIConnectionError", "APITimeoutError"):
            cause = one_line(str(error.__cause__ or error), 100)
            return (
                f"the connection to {self._provider} failed or was dropped ({cause}); check {prefix}_BASE_URL; {_GO_ON}"
            )
        if status and status != 200:
            return f"{self.name} failed ({status}: {said}); {_GO_ON}"
        return f"the stream from {self.name} was dropped ({said or kind}); {_GO_ON}"
