"""One client's connection, as messages."""

import select

import trio

from golemd.protocol import messages
from golemd.protocol.framing import FrameReader, encode
from golemd.protocol.peer import peer_of


class ClientGoneError(Exception):
    pass


class Connection:
    """`receive` and `send` raise ClientGoneError; `receive` also raises ProtocolError."""

    def __init__(self, stream: trio.SocketStream) -> None:
        self.stream = stream
        self.peer = peer_of(stream.socket)
        self.is_streaming = False
        self._frames: FrameReader[messages.ClientMessage] = FrameReader(
            messages.ClientMessage, messages.MAX_REQUEST_BYTES
        )
        self._sending = trio.StrictFIFOLock()

    @property
    def has_hung_up(self) -> bool:
        poll = select.poll()
        poll.register(self.stream.socket.fileno(), select.POLLRDHUP)
        return bool(poll.poll(0))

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
