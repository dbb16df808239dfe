"""A client for trio. It never starts a daemon. Every method raises ClientError and nothing else."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from golemd.client import errors
from golemd.client.errors import DisconnectedError, Reply
from golemd.paths import Locations
from golemd.protocol import messages
from golemd.protocol.framing import FrameReader, ProtocolError, encode
from golemd.protocol.peer import peer_of


class AsyncClient:
    def __init__(self, stream: trio.SocketStream) -> None:
        self._stream = stream
        self._frames: FrameReader[messages.DaemonMessage] = FrameReader(messages.DaemonMessage)

    async def request(self, message: messages.ClientMessage, reply_type: type[Reply]) -> Reply:
        await self.send(message)
        return errors.expect(await self.receive(), reply_type)

    async def send(self, message: messages.ClientMessage) -> None:
        try:
            await self._stream.send_all(encode(message))
        except trio.BrokenResourceError:
            raise DisconnectedError from None

    async def receive(self) -> messages.DaemonMessage:
        try:
            while (message := self._frames.next_message()) is None:
                if not (data := await self._stream.receive_some()):
                    raise DisconnectedError
                self._frames.feed(data)
        except trio.BrokenResourceError:
            raise DisconnectedError from None
        except ProtocolError as error:
            raise errors.unreadable(error) from None
        return message


@asynccontextmanager
async def open_client(locations: Locations | None = None, *, via: str = "") -> AsyncIterator[AsyncClient]:
    """A connection that closes when the block ends."""
    socket = (locations or Locations()).socket
    try:
        stream = await trio.open_unix_socket(socket)
    except OSError as error:
        raise errors.connect_error(error, socket) from None
    async with stream:
        errors.check_peer(peer_of(stream.socket), socket)
        client = AsyncClient(stream)
        await client.request(errors.hello(via), messages.Welcome)
        yield client
