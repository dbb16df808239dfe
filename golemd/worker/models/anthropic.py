"""Anthropic's Messages API.

A turn's blocks go back unchanged and in their order. A thinking block is also bound to the model, the instructions, the
tools and all messages before it, and is refused under any others. So each turn keeps a digest of those, and its
thinking is sent only while that still matches. To leave thinking out is always allowed.
"""

import json
from typing import Any

import anthropic

from golemd.worker.conversation import ModelTurn, Original, ToolCall, ToolResult, Usage, UserTurn
from golemd.worker.models.exchange import Endpoint, Exchange, Stop, digest

_MAX_TOKENS = 32_000  # the API wants a limit, and thinking counts towards it
_STOPS: dict[str, Stop] = {
    "end_turn": "done",
    "tool_use": "done",
    "stop_sequence": "done",
    "pause_turn": "paused",
    "max_tokens": "output_limit",
    "model_context_window_exceeded": "context_limit",
    "refusal": "refused",
}
_Block = dict[str, Any]


def make_client() -> anthropic.AsyncAnthropic:
    client = anthropic.AsyncAnthropic()
    _ = client.messages, client.models  # imported on first use
    return client


def choose_api(*_: object) -> str:
    return "anthropic"


async def context_size(client: Any, model: str) -> object:
    return (await client.models.retrieve(model)).max_input_tokens


async def stream(endpoint: Endpoint, exchange: Exchange) -> None:
    tools = [{"name": name, "description": text, "input_schema": schema} for name, text, schema in exchange.tools]
    messages, prefix = _messages(endpoint, exchange)
    if messages[-1]["role"] == "user":  # each step repeats all before it
        messages[-1]["content"][-1]["cache_control"] = {"type": "ephemeral"}
    options: dict[str, Any] = {"tools": tools} if tools else {}
    if effort := exchange.settings.reasoning_effort:
        options |= {"thinking": {"type": "disabled"}} if effort == "none" else {"output_config": {"effort": effort}}
    events = await endpoint.client.messages.create(
        model=endpoint.model,
        max_tokens=exchange.settings.max_output_tokens or _MAX_TOKENS,
        system=exchange.system,
        messages=messages,
        stream=True,
        **options,
    )
    reader = _Reader(exchange)
    async with events:
        async for event in events:
            await reader.take(event.to_dict(warnings=False))
    exchange.turn.original = Original(endpoint.source, reader.finished_blocks(), prefix)


class _Reader:
    """Builds the blocks of a reply from its events."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self._blocks: dict[int, _Block] = {}
        self._inputs: dict[int, ToolCall] = {}  # of the provider's own tools too
        self._counts: dict[str, Any] = {}

    async def take(self, event: dict[str, Any]) -> None:
        match event["type"]:
            case "message_start":
                self._count(event["message"].get("usage"))
            case "content_block_start":
                await self._open(event["index"], event["content_block"])
            case "content_block_delta":
                await self._extend(event["index"], event["delta"])
            case "message_delta":
                self._count(event.get("usage"))
                if reason := event["delta"].get("stop_reason"):
                    details = event["delta"].get("stop_details") or {}
                    self._exchange.stop = _STOPS.get(reason, "other")
                    self._exchange.stop_detail = details.get("explanation") or details.get("category") or reason

    def finished_blocks(self) -> list[_Block]:
        for index, call in self._inputs.items():
            if not call.arguments and (given := self._blocks[index].get("input")):
                call.arguments = json.dumps(given)  # a compatible server may send it whole
            self._blocks[index]["input"] = call.parsed() or {}
        return list(self._blocks.values())

    async def _open(self, index: int, block: _Block) -> None:
        self._blocks[index] = block
        if block["type"].endswith("tool_use"):
            self._inputs[index] = ToolCall(block.get("id") or "", block.get("name") or "")
            self._exchange.turn.calls += [self._inputs[index]] if block["type"] == "tool_use" else []
        elif block["type"] == "text" and block.get("text"):
            await self._exchange.add_text(block["text"])

    async def _extend(self, index: int, delta: dict[str, Any]) -> None:
        block, field = self._blocks[index], delta["type"].removesuffix("_delta")
        if field == "input_json":
            self._inputs[index].arguments += delta["partial_json"]
        elif field == "citations":
            block["citations"] = [*(block.get("citations") or ()), delta["citation"]]
        elif isinstance(delta.get(field), str):
            block[field] = (block.get(field) or "") + delta[field]
        if field == "text":
            await self._exchange.add_text(delta["text"])

    def _count(self, usage: dict[str, Any] | None) -> None:
        counts = self._counts = self._counts | {name: value for name, value in (usage or {}).items() if value}
        cached = counts.get("cache_read_input_tokens", 0)
        uncached = counts.get("input_tokens", 0) + counts.get("cache_creation_input_tokens", 0)
        self._exchange.usage = Usage(uncached + cached, cached, counts.get("output_tokens", 0))


def _messages(endpoint: Endpoint, exchange: Exchange) -> tuple[list[dict[str, Any]], str]:
    """Return the messages, and the digest that the reply is bound to. Neighbours of one role are joined."""
    messages: list[dict[str, Any]] = []
    prefix, ids = digest(exchange.system, exchange.tools), endpoint.call_ids(exchange.entries)
    for entry in exchange.entries:
        if isinstance(entry, ModelTurn):
            role, blocks = "assistant", _turn_blocks(entry, endpoint.original_of(entry), prefix, ids)
        else:
            role, blocks = "user", [_user_block(entry, ids)]
        if not blocks:
            continue
        if not messages or messages[-1]["role"] != role:
            messages.append({"role": role, "content": []})
        messages[-1]["content"] += blocks
        prefix = digest(prefix, role, blocks)
    return messages, prefix


def _user_block(entry: UserTurn | ToolResult, ids: dict[str, str]) -> _Block:
    if isinstance(entry, UserTurn):
        return {"type": "text", "text": entry.text}
    text = entry.text if entry.text.strip() else "(no output)"
    return {"type": "tool_result", "tool_use_id": ids[entry.call_id], "content": text, "is_error": entry.is_error}


def _turn_blocks(turn: ModelTurn, original: Original | None, prefix: str, ids: dict[str, str]) -> list[_Block]:
    uses = [{"type": "tool_use", "id": ids[c.id], "name": c.name, "input": c.parsed() or {}} for c in turn.calls]
    blocks: list[_Block] = [{"type": "text", "text": turn.text}, *uses]
    if original:
        blocks = [block | uses.pop(0) if block["type"] == "tool_use" else block for block in original.parts]
    is_bound = original is not None and original.prefix == prefix
    return [block for block in blocks if _is_accepted(block, is_bound=is_bound)]


def _is_accepted(block: _Block, *, is_bound: bool) -> bool:
    if block["type"] == "text":
        return bool((block.get("text") or "").strip())
    if block["type"].endswith("thinking"):  # it has no signature if the reply was cut off within it
        return is_bound and bool(block.get("signature") or block.get("data"))
    return True
