"""OpenAI's Chat Completions API, which Ollama, llama.cpp and vLLM speak too."""

from typing import Any

import openai

from golemd.worker.conversation import Entry, ModelTurn, ToolCall, UserTurn
from golemd.worker.models.model import Exchange


def make_client() -> openai.AsyncOpenAI:
    client = openai.AsyncOpenAI()
    _ = client.chat.completions  # imported on first use
    return client


async def stream(client: Any, model: str, exchange: Exchange) -> None:
    tools = [
        {"type": "function", "function": {"name": name, "description": text, "parameters": schema}}
        for name, text, schema in exchange.tools
    ]
    chunks = await client.chat.completions.create(
        model=model,
        messages=[{"role": "system", "content": exchange.system}, *map(_message, exchange.entries)],
        stream=True,
        stream_options={"include_usage": True},
        **({"tools": tools} if tools else {}),
    )
    calls: dict[int | None, ToolCall] = {}
    async with chunks:
        async for chunk in chunks:
            exchange.tokens = (chunk.usage and chunk.usage.total_tokens) or exchange.tokens
            for choice in (chunk.choices or ())[:1]:
                if choice.delta and (text := choice.delta.content or choice.delta.refusal):
                    await exchange.add_text(text)
                for piece in (choice.delta and choice.delta.tool_calls) or ():
                    _add_piece(piece, calls, exchange.turn)
                if choice.finish_reason:
                    exchange.is_complete, exchange.was_cut_short = True, choice.finish_reason == "length"


def _add_piece(piece: Any, calls: dict[int | None, ToolCall], turn: ModelTurn) -> None:
    """Add a streamed piece to its tool call. Some servers give every call the index 0, and some give no id."""
    call = calls.get(piece.index)
    if not call or (piece.id and call.id and piece.id != call.id):
        call = calls[piece.index] = ToolCall(piece.id or "", "")
        turn.calls.append(call)
    if piece.function:
        call.name = piece.function.name or call.name
        call.arguments += piece.function.arguments or ""


def _message(entry: Entry) -> dict[str, Any]:
    if isinstance(entry, UserTurn):
        return {"role": "user", "content": entry.text}
    if not isinstance(entry, ModelTurn):
        return {"role": "tool", "tool_call_id": entry.call_id, "content": entry.text}
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": call.arguments if call.parsed() else "{}"},
        }
        for call in entry.calls
    ]
    return {"role": "assistant", "content": entry.text} | ({"tool_calls": calls} if calls else {})
