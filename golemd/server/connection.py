"""One client's connection, as messages."""

import select
import socket
from collections.abc import Awaitable, Callable
from typing import TypeVar

import trio

from golemd.errors import SessionError
from golemd.protocol import messages
from golemd.protocol.framing import FrameReader, ProtocolError, encode
from golemd.protocol.peer import peer_of
from golemd.timing import TIMING

Result = TypeVar("Result")

_MAX_HELLO_BYTES = 4096
_READ_BYTES = 64 * 1024


class ClientGoneError(Exception):
    pass


class Connection:
    """`receive` and `send` raise ClientGoneError; `receive` also raises ProtocolError."""

    def __init__(self, client: socket.socket) -> None:
        """Take over `client`. It is used directly, since each call of a trio stream costs a pass of the loop."""
        self.socket = client
        client.setblocking(False)
        self.peer = peer_of(client)
        self.is_streaming = False
        self.hello = messages.Hello(0, "")
        self._frames: FrameReader[messages.ClientMessage] = FrameReader(messages.ClientMessage, _MAX_HELLO_BYTES)
        self._next: messages.ClientMessage | None = None
        self._unsent = bytearray()
        self._is_broken = False
        self._flushing = trio.StrictFIFOLock()

    @property
    def has_hung_up(self) -> bool:
        return self._shows(select.POLLRDHUP)

    def takes_reply(self) -> bool:
        """Whether the client is still there to be told. Unlike `has_hung_up`, it may have closed its sending side."""
        return not self._shows(select.POLLHUP)

    async def while_connected(self, work: Callable[[], Awaitable[Result]]) -> Result:
        """Run `work`, and cancel it if the client hangs up."""

        async def notice_hang_up() -> None:
            await trio.lowlevel.wait_readable(self.socket)
            while not self.has_hung_up:  # it has sent its next request early
                await trio.sleep(TIMING.hang_up_poll)
            raise ClientGoneError

        try:
            async with trio.open_nursery() as tasks:
                tasks.start_soon(notice_hang_up)
                result = await work()
                tasks.cancel_scope.cancel()
        except* SessionError as failure:
            refusal = failure.exceptions[0]
        else:
            return result
        raise refusal  # within `except*`, Python before 3.11.4 would wrap it in a group again

    def allow_large_frames(self) -> None:
        self._frames.max_bytes = messages.MAX_REQUEST_BYTES

    def close(self) -> None:
        trio.lowlevel.notify_closing(self.socket)
        self.socket.close()

    def buffered(self) -> messages.ClientMessage | None:
        """Return the message that `receive` would return at once."""
        self._next = self._next or self._frames.next_message()
        return self._next

    async def receive(self) -> messages.ClientMessage:
        if self.buffered():
            await trio.lowlevel.checkpoint()
        while (message := self.buffered()) is None:
            if self._frames.is_empty:
                await trio.lowlevel.wait_readable(self.socket)
            else:
                await self._await_rest_of_frame()
            try:
                data = self.socket.recv(_READ_BYTES)
            except BlockingIOError:
                continue
            except OSError:
                data = b""
            if not data:
                raise ClientGoneError
            self._frames.feed(data)
        self._next = None
        return message

    def send_at_once(self, message: messages.DaemonMessage) -> bool:
        """Send without waiting, and return whether some of it has to wait for `flush`."""
        self._unsent += encode(message)
        self._transmit()
        return bool(self._unsent)

    async def send(self, message: messages.DaemonMessage) -> None:
        self.send_at_once(message)
        await self.flush()

    async def flush(self) -> None:
        async with self._flushing:
            while self._unsent:
                try:
                    await trio.lowlevel.wait_writable(self.socket)
                except trio.ClosedResourceError:
                    raise ClientGoneError from None
                self._transmit()
        if self._is_broken:
            raise ClientGoneError

    def _shows(self, event: int) -> bool:
        poll = select.poll()
        poll.register(self.socket.fileno(), event)
        return bool(poll.poll(0))

    async def _await_rest_of_frame(self) -> None:
        with trio.move_on_after(TIMING.rest_of_frame):
            await trio.lowlevel.wait_readable(self.socket)
            return
        raise ProtocolError("a frame was cut short")

    def _transmit(self) -> None:
        try:
            del self._unsent[: self.socket.send(self._unsent)]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent.clear()
            self._is_broken = True
