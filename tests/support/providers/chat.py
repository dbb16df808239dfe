"""Chat Completions. The start of the model's name chooses whose server it is; any other name is a plain, strict one."""

import json
import re
from dataclasses import replace

from tests.support.providers.common import (
    RejectedError,
    Request,
    as_json,
    check_turns,
    count_tokens,
    halves,
    ids,
    parsed_arguments,
)

_STOPS = {"limit": "length", "filter": "content_filter", "refusal": "stop"}
_OWN_FIELDS = {"deepseek": "reasoning_content", "openrouter": "reasoning_details", "gemini": "extra_content"}


def too_long(tokens, size):
    return RejectedError(f"request ({tokens} tokens) exceeds the available context size ({size} tokens)")


def read(body, server):
    system, *messages = body["messages"]
    maker, turns = body["model"].partition("-")[0], []
    _check_options(body, maker)
    for index, message in enumerate(messages):
        _check_message(message, maker, server.issued)
        if maker == "gemma" and message["role"] == messages[index - 1]["role"] and index:
            raise RejectedError("Conversation roles must alternate user/assistant/user/assistant/...")
        if message["role"] == "tool":
            turns.append(("result", message["tool_call_id"], message["content"]))
        elif message["content"] or not message.get("tool_calls"):
            turns.append((message["role"], message["content"]))
        calls = message.get("tool_calls", ())
        turns += [("call", each["id"], parsed_arguments(each["function"]["arguments"])) for each in calls]
    check_turns(turns)
    tools = {tool["function"]["name"]: tool["function"]["parameters"] for tool in body.get("tools", ())}
    request = Request(body["model"], system["content"], tools, turns, body, "chat")
    if maker == "ollama":  # it drops the oldest messages, and then tokens, without a word
        shorter = (replace(request, turns=turns[start:]).tokens for start in range(len(turns)))
        request.counted = next((tokens for tokens in shorter if tokens <= server.context), server.context)
    return request


def _check_options(body, maker):
    if maker == "gpt" and body.get("tools") and body.get("reasoning_effort") != "none":
        raise RejectedError(
            f"Function tools with reasoning_effort are not supported for {body['model']} in /v1/chat/completions. "
            "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
        )
    if maker == "gpt" and "max_tokens" in body:
        raise RejectedError("'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
    if maker != "gpt" and "max_completion_tokens" in body:
        raise RejectedError("Extra inputs are not permitted", 422)


def _check_message(message, maker, issued):
    calls, own = message.get("tool_calls", ()), _OWN_FIELDS.get(maker)
    known = {"role", "content", "tool_calls", "tool_call_id", "id", "type", "function", own}
    if unknown := {key for fields in (message, *calls) for key in fields} - known:
        raise RejectedError(f"property '{unknown.pop()}' is unsupported")
    for call in calls:
        if len(call["id"]) > 40 or (maker == "mistral" and not re.fullmatch("[A-Za-z0-9]{9}", call["id"])):
            raise RejectedError(f"Tool call id was {call['id']} but must be a-z, A-Z, 0-9, with a length of 9.")
    if message["role"] != "assistant":
        return
    sent = issued.get((maker, calls[0]["id"])) if calls else None
    if maker == "deepseek" and (not message.get(own) or (sent and message[own] != sent)):
        raise RejectedError("The `reasoning_content` in the thinking mode must be passed back to the API.")
    if maker == "openrouter" and message.get(own) != sent and calls:
        raise RejectedError("The reasoning details were changed.")
    if maker == "gemini" and calls:
        signature = calls[0].get(own, {}).get("google", {}).get("thought_signature")
        if signature != (sent or "skip_thought_signature_validator"):
            raise RejectedError("Function call is missing a thought_signature in functionCall parts.")


def events(reply, request, server):
    def chunk(delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return f"data: {json.dumps({'id': 'c', 'choices': [choice]})}\n\n"

    maker, thought = request.model.partition("-")[0], f"thought {next(ids)}"
    call_ids = [f"{next(ids):09}" if maker == "mistral" else f"call.{next(ids)}" for _ in reply.calls]
    if maker == "deepseek":
        yield from (chunk({"reasoning_content": piece, "content": None}) for piece in halves(thought))
    if maker == "openrouter":
        detail = {"type": "reasoning.text", "index": 0}
        yield from (chunk({"reasoning_details": [detail | {"text": piece}]}) for piece in halves(thought))
        yield chunk({"reasoning_details": [detail | {"signature": "signed"}]})
        thought = [detail | {"text": thought, "signature": "signed"}]
    server.issued |= {(maker, call_id): thought for call_id in call_ids}
    yield from (chunk({"refusal" if reply.stop == "refusal" else "content": piece}) for piece in halves(reply.text))
    for index, (name, arguments) in enumerate(reply.calls):
        if maker == "gemini":  # whole calls, with no index, and a signature on the first
            call = {"id": call_ids[index], "function": {"name": name, "arguments": as_json(arguments)}}
            signed = {} if index else {"extra_content": {"google": {"thought_signature": thought}}}
            yield chunk({"tool_calls": [call | signed]})
            continue
        yield chunk({"tool_calls": [{"index": index, "id": call_ids[index], "function": {"name": name}}]})
        for piece in halves(arguments):  # some servers give each piece a new id
            yield chunk({"tool_calls": [{"index": index, "id": f"piece{next(ids)}", "function": {"arguments": piece}}]})
    if reply.ending == "overloaded":
        yield f"data: {json.dumps({'error': {'code': 502, 'message': 'Provider disconnected'}})}\n\n"
    finish = _STOPS.get(reply.stop, reply.stop) or ("tool_calls" if reply.calls and maker != "gemini" else "stop")
    usage = {"prompt_tokens": request.counted, "completion_tokens": count_tokens(reply.text, reply.calls)}
    yield chunk({}, finish) + f"data: {json.dumps({'choices': [], 'usage': usage})}\n\ndata: [DONE]\n\n"
