"""Anthropic's Messages API."""

import re
from collections.abc import Sequence
from typing import Any

import anthropic

from golemd.worker.conversation import Entry, ModelTurn, ToolCall, UserTurn
from golemd.worker.models.model import Exchange

_MAX_TOKENS = 16_000


def make_client() -> anthropic.AsyncAnthropic:
    client = anthropic.AsyncAnthropic()
    _ = client.messages  # imported on first use
    return client


async def stream(client: Any, model: str, exchange: Exchange) -> None:
    tools = [{"name": name, "description": text, "input_schema": schema} for name, text, schema in exchange.tools]
    messages = _messages(exchange.entries)
    messages[-1]["content"][-1]["cache_control"] = {"type": "ephemeral"}  # each step repeats all before it
    events = await client.messages.create(
        model=model,
        max_tokens=_MAX_TOKENS,
        system=exchange.system,
        messages=messages,
        stream=True,
        **({"tools": tools} if tools else {}),
    )
    blocks: dict[int, Any] = {}
    async with events:
        async for event in events:
            if event.type == "content_block_start":
                blocks[event.index] = await _open_block(event.content_block, exchange)
            elif event.type == "content_block_delta":
                await _extend_block(blocks.get(event.index), event.delta, exchange)
            elif event.type == "message_start" and (usage := event.message.usage):
                exchange.tokens = sum(
                    filter(None, (usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens))
                )
            elif event.type == "message_delta":
                exchange.is_complete = event.delta.stop_reason is not None
                exchange.was_cut_short = event.delta.stop_reason in ("max_tokens", "model_context_window_exceeded")
                exchange.tokens += (event.usage and event.usage.output_tokens) or 0


async def _open_block(block: Any, exchange: Exchange) -> object:
    turn = exchange.turn
    if block.type == "tool_use":
        turn.calls.append(ToolCall(block.id, block.name))
        return turn.calls[-1]
    if block.type == "thinking":
        turn.thinking.append({"type": "thinking", "thinking": block.thinking or "", "signature": block.signature or ""})
        return turn.thinking[-1]
    if block.type == "redacted_thinking":
        turn.thinking.append({"type": block.type, "data": block.data})
    elif block.type == "text" and block.text:
        await exchange.add_text(block.text)
    return None


async def _extend_block(block: Any, delta: Any, exchange: Exchange) -> None:
    if delta.type == "text_delta":
        await exchange.add_text(delta.text)
    elif delta.type == "input_json_delta" and block:
        block.arguments += delta.partial_json
    elif delta.type == "thinking_delta":
        block["thinking"] += delta.thinking
    elif delta.type == "signature_delta":
        block["signature"] += delta.signature


def _messages(entries: Sequence[Entry]) -> list[dict[str, Any]]:
    """Convert the history to Anthropic's messages. Roles must alternate, so neighbours of one role are joined."""
    messages: list[dict[str, Any]] = []
    for entry in entries:
        role = "assistant" if isinstance(entry, ModelTurn) else "user"
        if not messages or messages[-1]["role"] != role:
            messages.append({"role": role, "content": []})
        messages[-1]["content"] += _blocks(entry)
    return messages


def _blocks(entry: Entry) -> list[dict[str, Any]]:
    if isinstance(entry, UserTurn):
        return [{"type": "text", "text": entry.text}]
    if isinstance(entry, ModelTurn):
        text = [{"type": "text", "text": entry.text}] if entry.text.strip() else []
        uses = [{"type": "tool_use", "id": _id(c.id), "name": c.name, "input": c.parsed() or {}} for c in entry.calls]
        return [*map(dict, entry.thinking), *text, *uses]
    result = {"tool_use_id": _id(entry.call_id), "content": entry.text or "(no output)", "is_error": entry.is_error}
    return [{"type": "tool_result", **result}]


def _id(call_id: str) -> str:
    """Make a call's id valid for Anthropic; it may have come from another provider."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", call_id)
