"""OpenAI's Responses API. Nothing is stored there, so the encrypted reasoning is carried from request to request."""

from typing import Any

from golemd.worker.conversation import ModelTurn, Original, ToolCall, Usage, UserTurn
from golemd.worker.models.exchange import Endpoint, Exchange, Stop, StreamError

_INCOMPLETE: dict[str, Stop] = {"max_output_tokens": "output_limit", "content_filter": "filtered"}
_Item = dict[str, Any]


async def stream(endpoint: Endpoint, exchange: Exchange) -> None:
    # Unless strict is off, the API makes every optional field a required one.
    tools = [
        {"type": "function", "name": name, "description": text, "parameters": schema, "strict": False}
        for name, text, schema in exchange.tools
    ]
    effort = exchange.settings.reasoning_effort
    options = {
        "tools": tools,
        "max_output_tokens": exchange.settings.max_output_tokens,
        "reasoning": effort and {"effort": effort},
        "include": "no_include" not in endpoint.demands and ["reasoning.encrypted_content"],
    }
    events = await endpoint.client.responses.create(
        model=endpoint.model,
        instructions=exchange.system,
        input=_input(endpoint, exchange),
        store=False,
        stream=True,
        **{name: value for name, value in options.items() if value},
    )
    reader = _Reader(exchange)
    async with events:
        async for event in events:
            await reader.take(event.to_dict(warnings=False))
    items = reader.items
    exchange.turn.calls = [
        ToolCall(item.get("call_id") or "", item.get("name") or "", item.get("arguments") or "")
        for item in items
        if item["type"] == "function_call"
    ]
    exchange.turn.original = Original(endpoint.source, items)


class _Reader:
    """Collects the items of a reply from its events."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self._items: dict[object, _Item] = {}
        self._is_declined = False
        self._gap = ""  # before the next text

    @property
    def items(self) -> list[_Item]:
        return list(self._items.values())

    async def take(self, event: dict[str, Any]) -> None:
        match event.get("type"):
            case "response.output_text.delta" | "response.refusal.delta" as kind:
                self._is_declined |= kind == "response.refusal.delta"
                text, self._gap = self._gap + event["delta"], ""
                await self._exchange.add_text(text)
            case "response.output_item.added":
                self._gap = "\n\n" if self._exchange.turn.text else ""
                if event["item"]["type"] == "function_call":  # so that a call that is cut off is known
                    self._keep(event["item"])
            case "response.output_item.done":
                self._keep(event["item"])
                if event["item"]["type"] == "message" and not self._exchange.turn.text:  # no piece of it was streamed
                    for part in event["item"].get("content") or ():
                        await self._exchange.add_text(part.get("text") or "")
            case "response.completed" | "response.incomplete" | "response.failed" as kind:
                self._finish(event["response"], kind.removeprefix("response."))
            case "error":
                raise StreamError(event)

    def _keep(self, item: _Item) -> None:
        self._items[item.get("call_id") or item.get("id") or object()] = item  # a gateway may change a call's id

    def _finish(self, response: dict[str, Any], status: str) -> None:
        exchange, usage = self._exchange, response.get("usage") or {}
        cached = (usage.get("input_tokens_details") or {}).get("cached_tokens") or 0
        exchange.usage = Usage(usage.get("input_tokens") or 0, cached, usage.get("output_tokens") or 0)
        if status == "failed":
            raise StreamError(response.get("error") or {"code": "server_error", "message": "no reason was given"})
        if status == "completed":
            exchange.stop = "declined" if self._is_declined else "done"
        else:
            exchange.stop_detail = (response.get("incomplete_details") or {}).get("reason") or status
            exchange.stop = _INCOMPLETE.get(exchange.stop_detail, "other")


def _input(endpoint: Endpoint, exchange: Exchange) -> list[_Item]:
    items: list[_Item] = []
    ids = endpoint.call_ids(exchange.entries)
    for entry in exchange.entries:
        if isinstance(entry, ModelTurn):
            items += _turn_items(entry, endpoint.original_of(entry), ids)
        elif isinstance(entry, UserTurn):
            items.append({"type": "message", "role": "user", "content": entry.text})
        else:
            items.append({"type": "function_call_output", "call_id": ids[entry.call_id], "output": entry.text})
    return items


def _turn_items(turn: ModelTurn, original: Original | None, ids: dict[str, str]) -> list[_Item]:
    """Return a turn's own items if the API would take them back, and else plain ones, which have no ids to look up."""
    calls: list[_Item] = [
        {"type": "function_call", "call_id": ids[call.id], "name": call.name, "arguments": call.valid_arguments}
        for call in turn.calls
    ]
    items = list(original.parts) if original else []
    while items and items[-1]["type"] == "reasoning":  # it is refused without the item that it led to
        items.pop()
    has_text = not turn.text.strip() or any(item["type"] == "message" for item in items)
    if items and has_text and all(item.get("encrypted_content") for item in items if item["type"] == "reasoning"):
        return [_as_input(item) | (calls.pop(0) if item["type"] == "function_call" else {}) for item in items]
    return [{"type": "message", "role": "assistant", "content": turn.text}] * bool(turn.text.strip()) + calls


def _as_input(item: _Item) -> _Item:
    """Return an item without its status, which only a message may bring back."""
    return {key: value for key, value in item.items() if key != "status" or item["type"] == "message"}
