"""The handshake, and which handler gets each request."""

import inspect
from collections.abc import Awaitable, Callable
from typing import Any

import trio

from golemd import __version__
from golemd.errors import SessionError
from golemd.protocol import messages
from golemd.protocol.framing import ProtocolError
from golemd.protocol.text import one_line
from golemd.server.connection import Connection
from golemd.server.context import Context
from golemd.server.handlers import (
    attach,
    attention,
    events,
    inbox,
    input,
    lifecycle,
    queue,
    recap,
    service,
    state,
    waiting,
    workers,
)
from golemd.timing import TIMING

Handler = Callable[[Context, Any], Awaitable[messages.DaemonMessage | None]]


async def serve(context: Context) -> None:
    connection = context.connection
    try:
        if await _shake_hands(connection):
            while reply := await _answer(context, await connection.receive()):
                connection.is_streaming = False
                await connection.send(reply)
    except* ProtocolError as failure:
        with trio.move_on_after(TIMING.parting):
            await connection.send(_mismatch(str(failure.exceptions[0])))


async def _shake_hands(connection: Connection) -> bool:
    with trio.move_on_after(TIMING.hello):
        hello = await connection.receive()
        if not isinstance(hello, messages.Hello):
            raise ProtocolError("a connection starts with hello")
        if hello.protocol != messages.PROTOCOL_VERSION:
            raise ProtocolError(f"client {one_line(hello.version, 20)} speaks protocol {hello.protocol}")
        connection.allow_large_frames()
        connection.hello = hello
        await connection.send(messages.Welcome(messages.PROTOCOL_VERSION, __version__))
        return True
    return False


def _mismatch(cause: str) -> messages.Failure:
    return messages.Failure(
        f"golemd {__version__} (protocol {messages.PROTOCOL_VERSION}) cannot serve this: {one_line(cause, 200)};"
        " after an upgrade, `golemctl shutdown` lets the new version take over the sessions",
        "protocol",
    )


async def _answer(context: Context, request: messages.ClientMessage) -> messages.DaemonMessage | None:
    if not (handler := _HANDLERS.get(type(request))):
        raise ProtocolError(f"{type(request).__name__} is not a request")
    try:
        return await handler(context, request)
    except SessionError as error:
        return messages.Failure(str(error), error.code, error.session)


# Each public coroutine of these modules handles the request that its annotations name.
_HANDLERS: dict[type, Handler] = {
    handler.__annotations__["request"]: handler
    for module in (attach, attention, events, inbox, input, lifecycle, queue, recap, service, state, waiting, workers)
    for handler in vars(module).values()
    if inspect.iscoroutinefunction(handler) and handler.__module__ == module.__name__ and handler.__name__[0] != "_"
}
