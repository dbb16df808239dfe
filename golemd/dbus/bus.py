"""A D-Bus connection on trio. dbus-next has no trio back end, so this uses only its messages and marshalling."""

import io
import itertools
import os
import socket
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote_to_bytes

import trio

from golemd import paths
from golemd.dbus.marshalling import Message, MessageType, Unmarshaller

_FIXED_HEADER_BYTES = 16
_MAX_MESSAGE_BYTES = 1 << 20
_DRIVER = ("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus")


class BusError(Exception):
    """The connection could not be made, or is lost."""


class CallError(Exception):
    """One call failed; the connection is fine."""


def session_bus_addresses() -> list[bytes]:
    addresses = []
    for address in os.environ.get("DBUS_SESSION_BUS_ADDRESS", "").split(";"):
        transport, _, rest = address.partition(":")
        keys = {key: unquote_to_bytes(value) for key, _, value in (pair.partition("=") for pair in rest.split(","))}
        if transport == "unix" and ("path" in keys or "abstract" in keys):
            addresses.append(keys.get("path") or b"\0" + keys.get("abstract", b""))
    runtime = paths.runtime_folder()
    return [*addresses, *([bytes(runtime / "bus")] if runtime else [])]


class Bus:
    """A connection to a bus or a peer. Calls get replies only while `dispatch` runs. The caller closes `stream`."""

    def __init__(self, stream: trio.SocketStream) -> None:
        self.stream = stream
        self._buffer = bytearray()
        self._serials = itertools.count(1)
        self._waiting: dict[int, trio.MemorySendChannel[Any]] = {}
        self._sending = trio.Lock()

    @classmethod
    async def connect(cls, peer: bytes | None = None) -> "Bus":
        """Connect to the socket `peer`, or else to the session bus. Raises BusError."""
        for address in [peer] if peer else session_bus_addresses():
            connection = trio.socket.socket(socket.AF_UNIX)
            try:
                await connection.connect(address)
                bus = cls(trio.SocketStream(connection))
                await bus._authenticate()
            except (OSError, BusError):
                connection.close()
            except BaseException:
                connection.close()
                raise
            else:
                return bus
        raise BusError("no session bus")

    async def call(self, target: tuple[str, str, str], member: str, signature: str = "", *body: object) -> Any:
        """Call a method and return the reply. `target` is destination, path and interface."""
        serial = next(self._serials)
        destination, path, interface = target
        message = Message(destination, path, interface, member, signature=signature, body=list(body), serial=serial)
        self._waiting[serial], replies = trio.open_memory_channel[Any](1)
        try:
            await self._send(message._marshall())
            reply = await replies.receive()
        finally:
            del self._waiting[serial]
        if reply.message_type == MessageType.ERROR:
            raise CallError(reply.error_name)
        return reply

    async def call_driver(self, member: str, signature: str = "", *body: object) -> Any:
        return await self.call(_DRIVER, member, signature, *body)

    async def dispatch(self, on_signal: Callable[[Any], None], *, mentioning: bytes = b"") -> None:
        """Hand replies to their calls and signals to `on_signal`, until the connection fails with BusError.

        A signal without the bytes `mentioning` is dropped before it is parsed, which is slow.
        """
        while True:
            data = await self._receive()
            if data[1] == MessageType.SIGNAL.value and mentioning not in data:
                continue
            message = Unmarshaller(io.BytesIO(data)).unmarshall()
            if message.message_type == MessageType.SIGNAL:
                on_signal(message)
            elif (waiting := self._waiting.get(message.reply_serial)) and not waiting.statistics().current_buffer_used:
                waiting.send_nowait(message)

    async def _authenticate(self) -> None:
        # systemd may overlook a call that it reads together with BEGIN, so BEGIN goes before the wait.
        await self._send(b"\0AUTH EXTERNAL %s\r\nBEGIN\r\n" % str(os.getuid()).encode().hex().encode())
        while b"\r\n" not in self._buffer:
            await self._fill(len(self._buffer) + 1)
        if not self._buffer.startswith(b"OK "):
            raise BusError("the bus refused us")
        del self._buffer[: self._buffer.index(b"\r\n") + 2]

    async def _send(self, data: bytes) -> None:
        async with self._sending:
            try:
                await self.stream.send_all(data)
            except (trio.BrokenResourceError, trio.ClosedResourceError):
                raise BusError("the session bus went away") from None

    async def _receive(self) -> bytes:
        await self._fill(_FIXED_HEADER_BYTES)
        body, fields = (
            int.from_bytes(self._buffer[at : at + 4], "little" if self._buffer[0] == ord("l") else "big")
            for at in (4, 12)
        )
        length = _FIXED_HEADER_BYTES + fields + -fields % 8 + body
        await self._fill(length)
        data = bytes(self._buffer[:length])
        del self._buffer[:length]
        return data

    async def _fill(self, count: int) -> None:
        if count > _MAX_MESSAGE_BYTES:
            raise BusError("the session bus sent an oversized message")
        while len(self._buffer) < count:
            try:
                data = await self.stream.receive_some()
            except trio.BrokenResourceError:
                data = b""
            if not data:
                raise BusError("the session bus went away")
            self._buffer += data
