"""OpenAI's Responses API, with a model that reasons first, unless its name starts with gpt-4."""

from tests.support.providers.common import (
    RejectedError,
    Request,
    as_json,
    check_turns,
    count_tokens,
    event,
    halves,
    ids,
    parsed_arguments,
)

_INCOMPLETE = {"limit": "max_output_tokens", "filter": "content_filter"}


def too_long(*_):
    return RejectedError("Your input exceeds the context window of this model.", code="context_length_exceeded")


def read(body, server):
    if body.get("store") is not False:
        raise RejectedError("a worker must not have its conversation stored")
    if body.get("include") and body["model"].startswith("gpt-4"):
        raise RejectedError("Encrypted content is not supported with this model.")
    if any(tool.get("strict") is not False for tool in body.get("tools", ())):
        raise RejectedError("without strict=false, every optional field of a tool becomes a required one")
    items, turns = body["input"], []
    for index, item in enumerate(items):
        _check_item(item, index, items, body["model"], server.issued)
        if item["type"] == "message":
            content = item["content"]
            text = content if isinstance(content, str) else content[0].get("text") or content[0]["refusal"]
            turns.append((item["role"], text))
        elif item["type"] == "function_call":
            turns.append(("call", item["call_id"], parsed_arguments(item["arguments"])))
        elif item["type"] == "function_call_output":
            turns.append(("result", item["call_id"], item["output"]))
    check_turns(turns)
    tools = {tool["name"]: tool["parameters"] for tool in body.get("tools", ())}
    return Request(body["model"], body["instructions"], tools, turns, body, "responses")


def _check_item(item, index, items, model, issued):
    if len(item.get("call_id", "")) > 64:
        raise RejectedError(f"Invalid 'input[{index}].call_id': string too long.")
    present = [each.get("id") for each in items]
    if item["type"] != "reasoning":
        if (needed := issued.get(item.get("id"))) and needed not in present[:index]:
            raise RejectedError(f"Item '{item['id']}' was provided without its required 'reasoning' item: '{needed}'.")
        return
    if "status" in item:
        raise RejectedError(f"Unknown parameter: 'input[{index}].status'.")
    if not item.get("encrypted_content"):
        raise RejectedError(f"Item with id '{item['id']}' not found. Items are not persisted.", 404)
    if issued.get(item["encrypted_content"]) != model:
        raise RejectedError("The encrypted content could not be verified.", code="invalid_encrypted_content")
    if index + 1 == len(items) or issued.get(str(present[index + 1]).removesuffix("-begun")) != item["id"]:
        raise RejectedError(
            f"Item '{item['id']}' of type 'reasoning' was provided without its required following item."
        )


def events(reply, request, server):
    output = _output(reply, request, server)
    for index, item in enumerate(output):
        begun = {key: {"content": [], "arguments": "", "encrypted_content": "half"}.get(key, item[key]) for key in item}
        begun["id"] += "-begun"  # as some gateways do
        yield event("response.output_item.added", output_index=index, item=begun)
        for part in item.get("content", ()):
            yield from (event(f"response.{part['type']}.delta", delta=piece) for piece in halves(reply.text))
        for piece in halves(item.get("arguments", "")):
            yield event("response.function_call_arguments.delta", output_index=index, delta=piece)
        if not (reply.stop == "limit" and item is output[-1] and reply.calls):
            yield event("response.output_item.done", output_index=index, item=item)
    usage = {"input_tokens": request.counted, "output_tokens": count_tokens(reply.text, reply.calls)}
    response = {"id": "resp", "output": output, "usage": usage}
    if reply.ending == "overloaded":
        error = {"code": "server_is_overloaded", "message": "Our servers are currently overloaded."}
        yield event("response.failed", response={"status": "failed", "error": error})
    if reply.stop in (None, "refusal"):
        yield event("response.completed", response=response | {"status": "completed"})
    else:
        details = {"reason": _INCOMPLETE.get(reply.stop, reply.stop)}
        yield event("response.incomplete", response=response | {"status": "incomplete", "incomplete_details": details})


def _output(reply, request, server):
    output = []
    if reply.text:
        part = {"type": "output_text", "text": reply.text, "annotations": []}
        part = {"type": "refusal", "refusal": reply.text} if reply.stop == "refusal" else part
        phase = "commentary" if reply.calls else "final_answer"
        output.append({"type": "message", "id": f"msg_{next(ids)}", "role": "assistant", "phase": phase})
        output[-1]["content"] = [part]
    for name, arguments in reply.calls:
        call = {"call_id": f"call_{next(ids)}", "name": name, "arguments": as_json(arguments)}
        output.append({"type": "function_call", "id": f"fc_{next(ids)}", **call})
    if not request.model.startswith("gpt-4"):
        reasoning = {"type": "reasoning", "id": f"rs_{next(ids)}", "summary": []}
        if "reasoning.encrypted_content" in request.body.get("include", ()):
            reasoning["encrypted_content"] = f"sealed{next(ids)}"
            server.issued[reasoning["encrypted_content"]] = request.model
        server.issued |= {item["id"]: reasoning["id"] for item in output}
        output.insert(0, reasoning)
    return [item | {"status": "completed"} for item in output]
