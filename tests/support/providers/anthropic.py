"""Anthropic's Messages API, with a model that thinks before its text and before each call."""

import json
import re

from tests.support.providers.common import (
    RejectedError,
    Request,
    check_turns,
    count_tokens,
    event,
    halves,
    ids,
)

_STOPS = {"limit": "max_tokens", "filter": "refusal"}
_MODIFIED = "`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified."
_UNBOUND = "Invalid `signature` in `thinking` block. The block is bound to a different conversation."


def too_long(tokens, size):
    return RejectedError(f"prompt is too long: {tokens} tokens > {size} maximum")


def read(body, server):
    blocks = _blocks(body)
    turns = [_turn(role, block) for role, block in blocks if block["type"] in ("text", "tool_use", "tool_result")]
    check_turns(turns, may_end_with_reply=blocks[-1][1] in server.issued.get("paused", ()))
    if any(not re.fullmatch(r"[\w-]+", turn[1], re.ASCII) for turn in turns if turn[0] == "call"):
        raise RejectedError("tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'")
    if body.get("output_config", {}).get("effort", "low") not in ("low", "medium", "high", "xhigh", "max"):
        raise RejectedError("output_config.effort: Input should be 'low', 'medium', 'high', 'xhigh' or 'max'")
    _check_thinking(body, blocks, server.issued)
    tools = {tool["name"]: tool["input_schema"] for tool in body.get("tools", ())}
    return Request(body["model"], body["system"], tools, turns, body, "anthropic")


def events(reply, request, server):
    content = [_thinking(), {"type": "text", "text": reply.text}]
    for name, arguments in reply.calls:
        content += [_thinking(), {"type": "tool_use", "id": f"toolu_{next(ids)}", "name": name, "input": arguments}]
    if reply.stop == "pause_turn":
        content.append({"type": "server_tool_use", "id": f"srv_{next(ids)}", "name": "search", "input": {"q": "x"}})
        server.issued.setdefault("paused", []).append(content[-1])
    whole = [_as_returned(block) for block in content if block["type"] != "text" or reply.text.strip()]
    for block in filter(_seal, content):
        server.issued[_seal(block)] = _setup(request.body), _blocks(request.body), whole
    usage = {"input_tokens": 2, "cache_read_input_tokens": request.counted - 2, "output_tokens": 1}
    yield event("message_start", message={"id": "m", "type": "message", "content": [], "usage": usage})
    for index, block in enumerate(content):
        yield from _block_events(index, block)
    if reply.ending == "overloaded":
        yield event("error", error={"type": "overloaded_error", "message": "Overloaded"})
    stop = {"stop_reason": _STOPS.get(reply.stop, reply.stop) or ("tool_use" if reply.calls else "end_turn")}
    if stop["stop_reason"] == "refusal":
        stop["stop_details"] = {"type": "refusal", "category": "cyber", "explanation": None}
    usage = {"output_tokens": count_tokens(reply.text, reply.calls)}
    yield event("message_delta", delta=stop, usage=usage) + event("message_stop")


def _thinking():
    if (number := next(ids)) % 5 == 0:
        return {"type": "redacted_thinking", "data": f"sealed{number}"}
    return {"type": "thinking", "thinking": "Let me think." * (number % 2), "signature": f"signed{number}"}


def _block_events(index, block):
    def delta(kind, **data):
        return event("content_block_delta", index=index, delta={"type": f"{kind}_delta", **data})

    empty = {"text": "", "thinking": "", "signature": "", "input": {}}
    yield event("content_block_start", index=index, content_block={k: empty.get(k, v) for k, v in block.items()})
    for name in ("text", "thinking", "signature"):
        yield from (delta(name, **{name: piece}) for piece in halves(block.get(name, "")))
    yield from (delta("input_json", partial_json=piece) for piece in halves(block.get("input", "")))
    yield event("content_block_stop", index=index)


def _as_returned(block):
    """A call whose input was no JSON object can only come back with an empty one."""
    if not isinstance(block.get("input"), str):
        return block
    try:
        return block | {"input": dict(json.loads(block["input"]))}
    except ValueError:
        return block | {"input": {}}


def _check_thinking(body, blocks, issued):
    """A turn with thinking comes back whole and in order, under the same model, system, tools and earlier blocks."""
    for position, (_, block) in enumerate(blocks):
        if not block["type"].endswith("thinking"):
            continue
        if _seal(block) not in issued:
            raise RejectedError("Invalid `signature` in `thinking` block")
        setup, before, whole = issued[_seal(block)]
        start = position - whole.index(block) if block in whole else -1
        if start < 0 or [each for _, each in blocks[start : start + len(whole)]] != whole:
            raise RejectedError(_MODIFIED)
        then, now = ([each for each in side if _seal(each[1])] for side in (before, blocks[:start]))
        has_same_text = [each for each in before if each not in then] == [e for e in blocks[:start] if e not in now]
        if setup != _setup(body) or not has_same_text or then[len(then) - len(now) :] != now:  # the oldest may go
            raise RejectedError(_UNBOUND)


def _seal(block):
    return block.get("signature") or block.get("data")


def _setup(body):
    return body["model"], body["system"], body.get("tools")


def _blocks(body):
    return [
        (message["role"], {key: value for key, value in block.items() if key != "cache_control"})
        for message in body["messages"]
        for block in message["content"]
    ]


def _turn(role, block):
    if block["type"] == "tool_use":
        return "call", block["id"], dict(block["input"])
    return ("result", block["tool_use_id"], block["content"]) if "tool_use_id" in block else (role, block["text"])
