import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golemd.protocol import messages
from golemd.protocol.framing import FrameReader, ProtocolError, encode
from golemd.server import requests


@given(st.lists(st.builds(messages.Input, st.binary(), st.booleans())), st.integers(1, 20))
def test_messages_come_through_any_split(sent, step):
    data, reader, received = b"".join(map(encode, sent)), FrameReader(messages.ClientMessage), []
    for start in range(0, len(data), step):
        reader.feed(data[start : start + step])
        received += iter(reader.next_message, None)
    assert received == sent


def test_garbage_is_a_protocol_error():
    reader = FrameReader(messages.ClientMessage)
    reader.feed(b"\0\0\0\x01\xc1")
    with pytest.raises(ProtocolError):
        reader.next_message()


@given(st.binary())
def test_garbage_is_a_protocol_error_or_a_message(body):
    reader = FrameReader(messages.ClientMessage)
    reader.feed(len(body).to_bytes(4) + body)
    with contextlib.suppress(ProtocolError):
        assert isinstance(reader.next_message(), messages.Message)


@given(st.binary() | st.sampled_from([b"\x81\x90\x01", b"\x91" * 5000, b"\x80", b"\x81\xa4type\xa1\xff"]))
def test_garbage_is_a_protocol_error_or_a_plain_message(body):
    reader = FrameReader(dict)
    reader.feed(len(body).to_bytes(4) + body)
    with contextlib.suppress(ProtocolError):
        assert "type" in reader.next_message()


def test_every_request_has_a_handler():
    assert set(requests._HANDLERS) == set(messages.Request.__args__)
