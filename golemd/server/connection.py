"""One client's connection, as messages."""

import select
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

import trio

from golemd.protocol import messages
from golemd.protocol.framing import FrameReader, encode
from golemd.protocol.peer import peer_of
from golemd.sessions.errors import SessionError
from golemd.sessions.input.origin import Origin, trace_origin
from golemd.sessions.session import Session

Result = TypeVar("Result")


class ClientGoneError(Exception):
    pass


class Connection:
    """`receive` and `send` raise ClientGoneError; `receive` also raises ProtocolError."""

    def __init__(self, stream: trio.SocketStream) -> None:
        self.stream = stream
        self.peer = peer_of(stream.socket)
        self.is_streaming = self.is_mcp = False
        self._frames: FrameReader[messages.ClientMessage] = FrameReader(
            messages.ClientMessage, messages.MAX_REQUEST_BYTES
        )
        self._sending = trio.StrictFIFOLock()

    @property
    def has_hung_up(self) -> bool:
        poll = select.poll()
        poll.register(self.stream.socket.fileno(), select.POLLRDHUP)
        return bool(poll.poll(0))

    def origin(self, via: str, sessions: Mapping[str, Session]) -> Origin:
        return trace_origin(self.peer.pid, "mcp" if self.is_mcp else via, sessions, declared_agent=self.is_mcp)

    async def while_connected(self, work: Callable[[], Awaitable[Result]]) -> Result:
        """`work` is cancelled if the client hangs up."""

        async def notice_hang_up() -> None:
            await trio.lowlevel.wait_readable(self.stream.socket)
            while not self.has_hung_up:  # it has sent its next request early
                await trio.sleep(0.5)
            raise ClientGoneError

        try:
            async with trio.open_nursery() as tasks:
                tasks.start_soon(notice_hang_up)
                result = await work()
                tasks.cancel_scope.cancel()
        except* SessionError as failure:
            raise failure.exceptions[0] from None
        return result

    async def receive(self) -> messages.ClientMessage:
        while (message := self._frames.next_message()) is None:
            try:
                data = await self.stream.receive_some()
            except (trio.BrokenResourceError, trio.ClosedResourceError):
                data = b""
            if not data:
                raise ClientGoneError
            self._frames.feed(data)
        return message

    async def send(self, message: messages.DaemonMessage) -> None:
        async with self._sending:
            try:
                await self.stream.send_all(encode(message))
            except (trio.BrokenResourceError, trio.ClosedResourceError):
                raise ClientGoneError from None
