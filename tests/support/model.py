"""A scripted model that speaks Anthropic's and OpenAI's streaming protocols, and is as strict about histories."""

import itertools
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import trio

from tests.support.system import PATIENCE

_ids = itertools.count()


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)  # of (name, arguments); arguments in a string are sent as they are
    status: int = 200
    ending: str = "whole"  # or "dropped", or "never"
    barrier: threading.Barrier | None = None


def call(tool, /, **arguments):
    return Reply(calls=[(tool, arguments)])


@dataclass
class Request:
    model: str
    system: str
    tools: dict
    turns: list  # of (kind, text or id, result): user, assistant, call or result

    def texts(self, kind):
        return [turn[-1] for turn in self.turns if turn[0] == kind]


class ModelServer(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests, self.complaints, self.script = [], [], []
        self.respond = lambda _: self.script.pop(0) if self.script else Reply("Noted.")
        self.hanging, self.hung_up = threading.Event(), threading.Event()
        url = f"http://127.0.0.1:{self.server_port}"
        self.env = {
            "ANTHROPIC_BASE_URL": url,
            "OPENAI_BASE_URL": f"{url}/v1",
            "ANTHROPIC_API_KEY": "dummy",
            "OPENAI_API_KEY": "dummy",
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.socket.close()

    @property
    def results(self):
        """Of the tool calls, as the model was last told them."""
        return self.requests[-1].texts("result")

    @staticmethod
    async def until(event):
        assert await trio.to_thread.run_sync(event.wait, PATIENCE, abandon_on_cancel=True)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_anthropic = self.path.endswith("/messages")
        request = _read_anthropic(body) if is_anthropic else _read_openai(body)
        self.server.requests.append(request)
        self.server.complaints += _faults(request.turns)
        reply = self.server.respond(request)
        if reply.barrier:
            reply.barrier.wait(PATIENCE)
        self.send_response(reply.status)
        self.send_header("Content-Type", "text/event-stream" if reply.status == 200 else "application/json")
        self.send_header("x-should-retry", "false")
        self.end_headers()
        if reply.status != 200:
            self.wfile.write(json.dumps({"type": "error", "error": {"type": "error", "message": reply.text}}).encode())
            return
        *events, ending = (_anthropic_events if is_anthropic else _openai_events)(reply)
        self.wfile.write("".join([*events, ending] if reply.ending == "whole" else events).encode())
        if reply.ending == "never":
            self.server.hanging.set()
            self.rfile.read(1)
            self.server.hung_up.set()

    def log_message(self, *_):
        pass


def _faults(turns):
    unanswered = []
    for kind, key, *_ in turns:
        if kind == "call":
            unanswered.append(key)
        elif kind == "result":
            unanswered.remove(key) if key in unanswered else (yield f"a result for no call in {turns}")
        elif unanswered or not key.strip():
            yield f"an empty message, or a call with no result, in {turns}"
    if unanswered or turns[0][0] != "user" or turns[-1][0] == "assistant":
        yield f"a history that starts or ends wrongly: {turns}"


def _read_anthropic(body):
    def turn(role, block):
        if block["type"] == "tool_use":
            return "call", block["id"], dict(block["input"])
        return (
            ("result", block["tool_use_id"], block["content"])
            if block["type"] == "tool_result"
            else (role, block["text"])
        )

    turns = [turn(message["role"], block) for message in body["messages"] for block in message["content"]]
    return Request(
        body["model"], body["system"], {tool["name"]: tool["input_schema"] for tool in body.get("tools", ())}, turns
    )


def _read_openai(body):
    system, *messages = body["messages"]
    turns = []
    for message in messages:
        if message["role"] == "tool":
            turns.append(("result", message["tool_call_id"], message["content"]))
        elif message["content"] or not message.get("tool_calls"):
            turns.append((message["role"], message["content"]))
        turns += [
            ("call", each["id"], json.loads(each["function"]["arguments"])) for each in message.get("tool_calls", ())
        ]
    tools = {tool["function"]["name"]: tool["function"]["parameters"] for tool in body.get("tools", ())}
    return Request(body["model"], system["content"], tools, turns)


def _halves(value):
    text = value if isinstance(value, str) else json.dumps(value)
    return filter(None, (text[: len(text) // 2], text[len(text) // 2 :]))


def _anthropic_events(reply):
    def event(kind, **data):
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n"

    usage = {"input_tokens": 10, "output_tokens": 5}
    yield event(
        "message_start", message={"id": "m", "type": "message", "role": "assistant", "content": [], "usage": usage}
    )
    yield event("content_block_start", index=0, content_block={"type": "text", "text": ""})
    for piece in _halves(reply.text):
        yield event("content_block_delta", index=0, delta={"type": "text_delta", "text": piece})
    for index, (name, arguments) in enumerate(reply.calls, 1):
        block = {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": {}}
        yield event("content_block_start", index=index, content_block=block)
        for piece in _halves(arguments):
            yield event("content_block_delta", index=index, delta={"type": "input_json_delta", "partial_json": piece})
    stop = {"stop_reason": "tool_use" if reply.calls else "end_turn"}
    yield event("message_delta", delta=stop, usage=usage) + event("message_stop")


def _openai_events(reply):
    def event(delta, finish=None):
        return (
            f"data: {json.dumps({'id': 'c', 'choices': [{'index': 0, 'delta': delta, 'finish_reason': finish}]})}\n\n"
        )

    yield from (event({"content": piece}) for piece in _halves(reply.text))
    for index, (name, arguments) in enumerate(reply.calls):
        yield event({"tool_calls": [{"index": index, "id": f"call_{next(_ids)}", "function": {"name": name}}]})
        yield from (event({"tool_calls": [{"index": index, "function": {"arguments": p}}]}) for p in _halves(arguments))
    yield event({}, "tool_calls" if reply.calls else "stop") + "data: [DONE]\n\n"
