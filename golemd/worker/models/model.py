"""Asking a model for its next turn, whichever provider it has."""

import contextlib
import importlib
import json
from typing import Any

import msgspec
import trio

from golemd.worker.conversation import ModelTurn
from golemd.worker.models import KEY_VARIABLES, has_key, split_model_name
from golemd.worker.models.errors import GO_ON, Failure, ModelError
from golemd.worker.models.exchange import Demand, Endpoint, Exchange, digest

_SIZE_QUERY_SECONDS = 3


class Model:
    def __init__(self, name: str) -> None:
        """Raises ValueError."""
        self.name = name
        self.context_size: int | None = None  # in tokens, if the server has told it
        self._prefix, self._model = split_model_name(name)
        self._provider = self._prefix.partition("-")[0]
        self._sdk: Any = None  # the provider's module
        self._api: Any = None  # the module that streams
        self._api_name = ""
        self._client: Any = None
        self._demands: set[Demand] = set()
        self._was_size_asked = False

    @property
    def may_truncate(self) -> bool:
        """Whether its server might drop what does not fit. One that has told its context's size refuses instead."""
        return self._api_name == "chat_completions" and self.context_size is None

    async def prepare(self) -> None:
        """Import the SDK, on a thread so that the user can type and interrupt meanwhile."""

        def load() -> tuple[Any, Any, str, Any]:
            sdk = importlib.import_module(f"{__package__}.{self._provider}")
            client = sdk.make_client()
            api_name = sdk.choose_api(client, self._prefix)
            return sdk, client, api_name, importlib.import_module(f"{__package__}.{api_name}")

        if not self._client and has_key(self._provider):
            loaded = await trio.to_thread.run_sync(load, abandon_on_cancel=True)
            self._sdk, self._client, self._api_name, self._api = loaded

    def forget_context_size(self) -> None:
        self.context_size, self._was_size_asked = None, False

    async def find_context_size(self) -> None:
        """Ask the server, once. Many do not say, and any real fault shows in the request that follows."""
        if self._was_size_asked or not has_key(self._provider):
            return
        with contextlib.suppress(Exception):
            await self.prepare()
            with trio.move_on_after(_SIZE_QUERY_SECONDS):
                size = await self._sdk.context_size(self._client.with_options(max_retries=0), self._model)
                self.context_size = size if isinstance(size, int) and size > 0 else self.context_size
        self._was_size_asked = True

    async def ask(self, exchange: Exchange) -> None:
        """Send the request, and stream the reply into `exchange`. Raises ModelError."""
        if not has_key(self._provider):
            raise ModelError(
                f"{KEY_VARIABLES[self._provider][0]} is not set (for a local server any value will do); "
                "set it, then /exit and `golemctl restart` this session, or choose another /model"
            )
        met: set[Demand] = set()  # by this request; another, side by side, may have learnt of a demand meanwhile
        while failure := await self._try(exchange):
            self.context_size = failure.context_size or self.context_size
            if failure.is_filtered_output:
                exchange.stop = "filtered"
                break
            if exchange.turn != ModelTurn() or not self._adapt(failure, exchange, met):
                raise failure.explain(self._provider, self.name)
        if not exchange.stop:
            raise ModelError(f"the stream from {self.name} was dropped before the reply was complete; {GO_ON}")
        exchange.turn = _without_surrogates(exchange.turn)
        usage, limit = exchange.usage, exchange.settings.max_output_tokens
        if exchange.stop == "done" and (usage.output == limit or usage.total == self.context_size):
            exchange.stop = "output_limit"  # llama.cpp and vLLM may report a reply that they cut off as complete

    async def close(self) -> None:
        if client := self._client:
            self._client = None
            with trio.move_on_after(1, shield=True):
                await client.close()

    @property
    def _endpoint(self) -> Endpoint:
        source = digest(self._api_name, str(self._client.base_url), self._model)
        return Endpoint(self._client, self._model, source, frozenset(self._demands))

    async def _try(self, exchange: Exchange) -> Failure | None:
        try:
            await self.prepare()
            await self._api.stream(self._endpoint, exchange)
        except Exception as error:  # noqa: BLE001 (an SDK lets the errors of its HTTP and JSON libraries through)
            return Failure.of(error)
        return None

    def _adapt(self, failure: Failure, exchange: Exchange, met: set[Demand]) -> bool:
        """Change what the server found fault with, and return whether there was anything left to change."""
        if (demand := failure.demand) and demand not in met:
            met.add(demand)
            self._demands.add(demand)
            return True
        if not (self._client and failure.is_about_reasoning):
            return False
        turns = (entry for entry in exchange.entries if isinstance(entry, ModelTurn))
        originals = list(filter(None, map(self._endpoint.original_of, turns)))
        for original in originals:
            original.source = ""
        return bool(originals)


def _without_surrogates(turn: ModelTurn) -> ModelTurn:
    """Replace halves of surrogate pairs, which JSON can hold but which can be neither stored nor sent."""
    text = json.dumps(msgspec.to_builtins(turn), ensure_ascii=False)
    return msgspec.convert(json.loads(text.encode(errors="replace")), ModelTurn)
