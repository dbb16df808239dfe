"""A frame is a 4-byte big-endian length, then that many bytes of msgpack."""

from functools import cache
from typing import Any, Generic, TypeVar

import msgspec

MAX_FRAME_BYTES = 64 * 1024 * 1024
_HEADER_BYTES = 4
_encoder = msgspec.msgpack.Encoder()

Message = TypeVar("Message")


class ProtocolError(Exception):
    """The peer sent something that is not a message. The connection is of no further use."""


def encode(message: object) -> bytes:
    body = _encoder.encode(message)
    return len(body).to_bytes(_HEADER_BYTES) + body


@cache
def _decoder_for(message_type: Any) -> Any:
    return msgspec.msgpack.Decoder(message_type)


class FrameReader(Generic[Message]):
    """Bytes in, however they are split; whole messages out."""

    def __init__(self, message_type: Any, max_bytes: int = MAX_FRAME_BYTES) -> None:
        self._decoder: msgspec.msgpack.Decoder[Message] = _decoder_for(message_type)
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
        try:
            return self._decoder.decode(body)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise ProtocolError(f"unreadable frame: {error}") from None
