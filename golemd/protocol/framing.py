"""A frame is a 4-byte big-endian length, then that many bytes of msgpack.

msgspec codes typed messages, and msgpack plain ones. Each is imported when it is first used; `plain` says why.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, Generic, TypeVar

from golemd.protocol.plain import Plain

MAX_FRAME_BYTES = 64 * 1024 * 1024
_HEADER_BYTES = 4
_FIRST_BUFFER_BYTES = 256  # msgpack's default is so large that each key would map memory

Message = TypeVar("Message")


class ProtocolError(Exception):
    """The peer sent something that is not a message. The connection is of no further use."""


def encode(message: object) -> bytes:
    body = _encoder(isinstance(message, dict))(message)
    return len(body).to_bytes(_HEADER_BYTES) + body


def decode(body: bytearray, message_type: Any) -> Any:
    """Return the message in a frame's body. With `dict` as its type, it is a plain one. Raises ProtocolError."""
    try:
        return _decoder(message_type)(body)
    except (ValueError, RecursionError) as error:
        raise ProtocolError(f"unreadable frame: {error}") from None


@cache
def _encoder(is_plain: bool) -> Callable[[Any], bytes]:
    if is_plain:
        import msgpack

        return lambda message: msgpack.packb(message, buf_size=_FIRST_BUFFER_BYTES)
    import msgspec

    return msgspec.msgpack.Encoder().encode


@cache
def _decoder(message_type: Any) -> Callable[[bytearray], Any]:
    if message_type is not dict:
        import msgspec

        return msgspec.msgpack.Decoder(message_type).decode
    import msgpack

    def decode_plain(body: bytearray) -> Plain:
        try:
            message = msgpack.unpackb(body, strict_map_key=False)
        except TypeError as error:  # a key that is itself a list or a map
            raise ValueError(error) from None
        if not isinstance(message, dict) or "type" not in message:
            raise ValueError("it has no type")
        return message

    return decode_plain


class FrameReader(Generic[Message]):
    """Bytes in, however they are split; whole messages out."""

    def __init__(self, message_type: Any, max_bytes: int = MAX_FRAME_BYTES) -> None:
        self._type = message_type
        self.max_bytes = max_bytes
        self._buffer = bytearray()

    @property
    def is_empty(self) -> bool:
        return not self._buffer

    def lift_limit(self) -> None:
        """Take frames of any size from a peer that has proved to be the daemon: a whole history comes in one."""
        self.max_bytes = 1 << 8 * _HEADER_BYTES

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def next_message(self) -> Message | None:
        """The next message, or None until more bytes are fed. Raises ProtocolError."""
        message: Message | None = self.next_as(self._type)
        return message

    def next_as(self, message_type: Any) -> Any:
        """Do as `next_message` does, for another type than the reader's own."""
        if len(self._buffer) < _HEADER_BYTES:
            return None
        length = int.from_bytes(self._buffer[:_HEADER_BYTES])
        if length > self.max_bytes:
            raise ProtocolError(f"a frame of {length} bytes is over the limit of {self.max_bytes}")
        end = _HEADER_BYTES + length
        if len(self._buffer) < end:
            return None
        body = self._buffer[_HEADER_BYTES:end]
        del self._buffer[:end]
        return decode(body, message_type)
