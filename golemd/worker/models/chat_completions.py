"""The Chat Completions API, as Ollama, llama.cpp, vLLM, DeepSeek, Gemini and other compatible servers speak it.

Each server keeps its reasoning in fields of its own. It gets back those that it sent, and no other server's.
"""

import json
from typing import Any

from golemd.worker.conversation import ModelTurn, Original, ToolCall, Usage, UserTurn
from golemd.worker.models.exchange import Endpoint, Exchange, Stop, StreamError

_REASONING_TEXTS = ("reasoning_content", "reasoning")
_FOREIGN_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}  # as Google documents it
_STOPS: dict[str, Stop] = {
    **dict.fromkeys(("stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence"), "done"),
    "length": "output_limit",
    "max_tokens": "output_limit",
    "model_length": "context_limit",
    "content_filter": "filtered",
}
_SERVER_FAULTS = ("insufficient_system_resource", "aborted", "abort", "error")
_Fields = dict[str, Any]


async def stream(endpoint: Endpoint, exchange: Exchange) -> None:
    tools = [
        {"type": "function", "function": {"name": name, "description": text, "parameters": schema}}
        for name, text, schema in exchange.tools
    ]
    limit = "max_completion_tokens" if "max_completion_tokens" in endpoint.demands else "max_tokens"
    settings = exchange.settings
    options = {"tools": tools, limit: settings.max_output_tokens, "reasoning_effort": settings.reasoning_effort}
    chunks = await endpoint.client.chat.completions.create(
        model=endpoint.model,
        messages=_messages(endpoint, exchange),
        stream=True,
        stream_options={"include_usage": True},
        **{name: value for name, value in options.items() if value},
    )
    reader = _Reader(exchange)
    async with chunks:
        async for chunk in chunks:
            await reader.take(chunk.to_dict(warnings=False))
    exchange.turn.original = Original(endpoint.source, [reader.fields | {"tool_calls": reader.call_fields}])


class _Reader:
    """Builds a reply from its chunks."""

    def __init__(self, exchange: Exchange) -> None:
        self.fields: _Fields = {}  # the server's own, on the message
        self.call_fields: list[_Fields] = []  # and on each call
        self._exchange = exchange
        self._positions: dict[int | None, int] = {}  # of each call, by the index that it streams under
        self._is_declined = False

    async def take(self, chunk: _Fields) -> None:
        if usage := chunk.get("usage"):
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
            self._exchange.usage = Usage(usage.get("prompt_tokens") or 0, cached, usage.get("completion_tokens") or 0)
        for choice in (chunk.get("choices") or ())[:1]:
            await self._take_delta(choice.get("delta") or {})
            if reason := choice.get("finish_reason"):
                self._finish(reason)

    async def _take_delta(self, delta: _Fields) -> None:
        self._is_declined |= bool(delta.get("refusal"))
        if isinstance(text := delta.get("content") or delta.get("refusal"), list):  # Mistral's, when it reasons
            text = "".join(part.get("text", "") for part in text)
        if text:
            await self._exchange.add_text(text)
        for name in _REASONING_TEXTS:
            if isinstance(delta.get(name), str):
                self.fields[name] = self.fields.get(name, "") + delta[name]
        for piece in delta.get("reasoning_details") or ():
            _add_detail(self.fields.setdefault("reasoning_details", []), piece)
        self.fields |= _extra_content(delta)
        for piece in delta.get("tool_calls") or ():
            self._add_piece(piece)

    def _add_piece(self, piece: _Fields) -> None:
        """Add a piece to its call. Some servers give every call the same index or none, and some give no id."""
        calls, function, index = self._exchange.turn.calls, piece.get("function") or {}, piece.get("index")
        if index not in self._positions or _starts_another(piece, calls[self._positions[index]]):
            self._positions[index] = len(calls)
            calls.append(ToolCall("", ""))
            self.call_fields.append({})
        call, arguments = calls[self._positions[index]], function.get("arguments") or ""
        call.id, call.name = call.id or piece.get("id") or "", function.get("name") or call.name
        call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
        self.call_fields[self._positions[index]] |= _extra_content(piece)

    def _finish(self, reason: str) -> None:
        word = reason.partition(":")[0].lower()  # Gemini adds its own reason after a colon
        if word in _SERVER_FAULTS:
            raise StreamError({"code": "server_error", "message": f"the server ended the reply with {reason}"})
        stop = _STOPS.get(word, "other")
        self._exchange.stop = "declined" if self._is_declined and stop == "done" else stop
        self._exchange.stop_detail = reason


def _starts_another(piece: _Fields, call: ToolCall) -> bool:
    function = piece.get("function") or {}
    has_new_id = piece.get("id") and call.id and piece["id"] != call.id
    follows_whole_call = function.get("arguments") and call.arguments and call.parsed() is not None
    return bool(function.get("name") and (has_new_id or follows_whole_call))


def _extra_content(fields: _Fields) -> _Fields:
    return {"extra_content": fields["extra_content"]} if fields.get("extra_content") else {}


def _add_detail(details: list[_Fields], piece: _Fields) -> None:
    """Add a piece of OpenRouter's reasoning. A text comes in pieces of one index, with its signature last."""
    last = details[-1] if details else {}
    if "data" in piece or not last or any(last.get(key) != piece.get(key) for key in ("type", "index")):
        details.append(piece)
        return
    for key, value in piece.items():
        if value:
            last[key] = (last.get(key) or "") + value if key in ("text", "summary") else value


def _messages(endpoint: Endpoint, exchange: Exchange) -> list[_Fields]:
    messages: list[_Fields] = [{"role": "system", "content": exchange.system}]
    ids = endpoint.call_ids(exchange.entries)
    for entry in exchange.entries:
        if isinstance(entry, ModelTurn):
            messages += [_turn_message(entry, endpoint, ids)] if entry.text or entry.calls else []
        elif not isinstance(entry, UserTurn):
            messages.append({"role": "tool", "tool_call_id": ids[entry.call_id], "content": entry.text})
        else:
            _add_user_message(messages, entry.text, must_alternate="alternating_roles" in endpoint.demands)
    return messages


def _add_user_message(messages: list[_Fields], text: str, *, must_alternate: bool) -> None:
    if must_alternate and messages[-1]["role"] == "user":
        messages[-1]["content"] += f"\n\n{text}"
        return
    if must_alternate and messages[-1]["role"] == "tool":
        messages.append({"role": "assistant", "content": "[No reply]"})
    messages.append({"role": "user", "content": text})


def _turn_message(turn: ModelTurn, endpoint: Endpoint, ids: dict[str, str]) -> _Fields:
    original = endpoint.original_of(turn)
    fields = dict(original.parts[0]) if original else {"tool_calls": [{}] * len(turn.calls)}
    calls = [
        {"id": ids[call.id], "type": "function", "function": {"name": call.name, "arguments": call.valid_arguments}}
        | own
        for call, own in zip(turn.calls, fields.pop("tool_calls"), strict=True)
    ]
    if calls and "thought_signature" in endpoint.demands:
        calls[0].setdefault("extra_content", _FOREIGN_SIGNATURE)
    if "reasoning_content" in endpoint.demands and not fields.get("reasoning_content"):
        fields["reasoning_content"] = " "  # an empty one counts as missing
    return {"role": "assistant", "content": turn.text} | fields | ({"tool_calls": calls} if calls else {})
