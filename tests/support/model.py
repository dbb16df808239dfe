"""A scripted model on loopback. It speaks three APIs, and rejects what their providers reject."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import trio

from tests.support.providers import anthropic, chat, responses
from tests.support.providers.common import RejectedError, Reply
from tests.support.system import PATIENCE

_PROVIDERS = {"messages": anthropic, "responses": responses, "completions": chat}


def call(tool, /, **arguments):
    return Reply(calls=[(tool, arguments)])


class ModelServer(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests, self.complaints, self.script = [], [], []
        self.respond = lambda _: self.script.pop(0) if self.script else Reply("Noted.")
        self.issued = {}  # what a provider has signed, and checks when it comes back
        self.context, self.tells_context = 1_000_000, False  # its size in tokens, and whether /models gives that
        self.overflows = 0
        self.hanging, self.hung_up = threading.Event(), threading.Event()
        url = self.url = f"http://127.0.0.1:{self.server_port}"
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

    def take_complaints(self):
        """Return the rejections so far, which then do not fail the test."""
        complaints, self.complaints = self.complaints, []
        return complaints

    @staticmethod
    async def until(event):
        assert await trio.to_thread.run_sync(event.wait, PATIENCE, abandon_on_cancel=True)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        size = self.server.context if self.server.tells_context else None
        self._send(200, {"max_input_tokens": size, "data": [{"id": "m", "meta": {"n_ctx": size}}]})

    def do_POST(self):
        server, provider = self.server, _PROVIDERS[self.path.rpartition("/")[2]]
        try:
            request = provider.read(json.loads(self.rfile.read(int(self.headers["Content-Length"]))), server)
        except RejectedError as error:
            server.complaints.append(str(error))
            return self._reject(error)
        request.counted = request.counted or request.tokens
        if request.counted > server.context:
            server.overflows += 1
            return self._reject(provider.too_long(request.counted, server.context))
        server.requests.append(request)
        reply = server.respond(request)
        if reply.barrier:
            reply.barrier.wait(PATIENCE)
        if reply.status != 200:
            return self._reject(RejectedError(reply.text, reply.status, reply.code))
        *events, ending = provider.events(reply, request, server)
        self._send(200, "".join([*events, ending] if reply.ending == "whole" else events))
        if reply.ending == "never":
            server.hanging.set()
            self.rfile.read(1)
            server.hung_up.set()
        return None

    def log_message(self, *_):
        pass

    def _reject(self, error):
        details = {"type": "invalid_request_error", "message": str(error), "code": error.code}
        self._send(error.status, {"type": "error", "error": details})

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if isinstance(body, str) else "application/json")
        self.send_header("x-should-retry", "false")
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())
