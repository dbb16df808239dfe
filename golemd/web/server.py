"""The HTTP side: loopback only, and nothing without the token, our own Host and our own Origin."""

import contextlib
import secrets
import signal
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any

import hypercorn.trio
import trio
from starlette.applications import Starlette
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from golemd.client import ClientError
from golemd.client.blocking import connect
from golemd.web.page import serve_page

_STATIC = Path(__file__).parent / "static"
_FILES = {
    "/": ("index.html", "text/html"),
    "/app.js": ("app.js", "text/javascript"),
    "/prompt.js": ("prompt.js", "text/javascript"),
    "/style.css": ("style.css", "text/css"),
}


def serve(port: int, announce: Callable[[str], None]) -> None:
    """Serve the page until SIGINT, SIGTERM or SIGHUP. `announce` gets its address. Raises ClientError."""
    connect().close()
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise ClientError(f"cannot listen on port {port}: {error.strerror}; give another with --port") from None
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    config = hypercorn.Config()
    config.bind, config.loglevel, config.graceful_timeout = [f"fd://{listener.detach()}"], "ERROR", 0
    config.include_server_header = False

    async def run() -> None:
        with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals:
            async with trio.open_nursery() as tasks:
                app: Any = _guarded(_application(token), token, port)
                await tasks.start(hypercorn.trio.serve, app, config)
                announce(f"http://127.0.0.1:{port}/?token={token}")
                await anext(signals)
                tasks.cancel_scope.cancel()

    with contextlib.suppress(KeyboardInterrupt):
        trio.run(run)


def _application(token: str) -> Starlette:
    async def static(request: Request) -> Response:
        name, media_type = _FILES[request.url.path]
        return Response((_STATIC / name).read_text().replace("{{token}}", token), media_type=media_type)

    return Starlette(routes=[*(Route(path, static) for path in _FILES), WebSocketRoute("/socket", serve_page)])


def _guarded(app: ASGIApp, token: str, port: int) -> ASGIApp:
    """Wrap `app` in the checks of token, Host and Origin.

    The token is in each URL, because a cookie would be sent to every other port of this machine too.
    """
    hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
    policy = (
        f"default-src 'none'; script-src 'self'; style-src 'self'; connect-src {' '.join(f'ws://{h}' for h in hosts)}; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    headers = [
        (b"content-security-policy", policy.encode()),
        (b"x-content-type-options", b"nosniff"),
        (b"referrer-policy", b"no-referrer"),
        (b"cache-control", b"no-store"),
    ]

    def admits(connection: HTTPConnection) -> bool:
        host, origin = connection.headers.get("host"), connection.headers.get("origin")
        own_origin = origin == f"http://{host}" or (origin is None and connection.scope["type"] == "http")
        given = connection.query_params.get("token", "").encode(errors="replace")
        return host in hosts and own_origin and secrets.compare_digest(given, token.encode())

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            starts = message["type"] == "http.response.start"
            await send({**message, "headers": [*message["headers"], *headers]} if starts else message)

        if scope["type"] == "lifespan" or admits(HTTPConnection(scope)):
            await app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            refusal = PlainTextResponse("Open the address that `golemctl web` printed.", 403)
            await refusal(scope, receive, send_with_headers)

    return guard
