"""A client for trio. Every method raises ClientError and nothing else."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import trio

from golemd.client import errors
from golemd.client.blocking import connect
from golemd.client.errors import ClientError, DisconnectedError, Reply
from golemd.client.stream import Outage, Result
from golemd.paths import Locations
from golemd.protocol import messages
from golemd.protocol.framing import FrameReader, ProtocolError, encode
from golemd.protocol.peer import peer_of
from golemd.protocol.plain import Plain


class AsyncClient:
    def __init__(self, stream: trio.SocketStream) -> None:
        self._stream = stream
        self.is_returning: bool | None = None  # set once the daemon has said that it is stopping
        self._frames: FrameReader[messages.DaemonMessage] = FrameReader(messages.DaemonMessage)

    async def request(self, message: messages.ClientMessage | Plain, reply_type: type[Reply]) -> Reply:
        await self.send(message)
        return errors.expect(await self.receive(), reply_type)

    async def send(self, message: messages.ClientMessage | Plain) -> None:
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
        if isinstance(message, messages.Welcome):
            self._frames.lift_limit()
        if isinstance(message, messages.Closing):
            self.is_returning = message.returning
        return message


@asynccontextmanager
async def open_client(locations: Locations | None = None, *, via: str = "") -> AsyncIterator[AsyncClient]:
    """Connect to a running daemon, and close the connection when the block ends."""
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


async def stay_connected(
    exchange: Callable[[AsyncClient], Awaitable[Result]],
    locations: Locations,
    *,
    via: str = "",
    may_start: bool = False,
    on_error: Callable[[Exception], Awaitable[None]] | None = None,
) -> Result:
    """Run `exchange` on one connection after another until it returns. This is `Stream.run` for trio.

    It never gives up. It starts a daemon after a crash only if it `may_start` one.
    """
    outage = Outage(locations, None)
    while True:
        client = None
        try:
            async with open_client(locations, via=via) as client:
                return await exchange(client)
        except* ClientError as failure:
            if on_error:
                await on_error(failure.exceptions[0])
        if client:
            outage = Outage(locations, client.is_returning)
        await trio.sleep(outage.next_pause(starting=may_start and outage.is_crash))
        if may_start and outage.is_crash:
            with suppress(ClientError):  # the next attempt reports that there is no daemon
                await trio.to_thread.run_sync(lambda: connect(locations).close())
