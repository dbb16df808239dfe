"""A history of any allowed length can be read."""

import socket

import pytest
import trio

from golemd.client import Golem
from golemd.client.asynchronous import open_client
from golemd.paths import Locations
from golemd.protocol import messages
from golemd.protocol.framing import MAX_FRAME_BYTES, encode
from golemd.protocol.model import Size
from golemd.terminal import screen as screen_module
from golemd.terminal.screen import Screen

LINES = [b"\x1b[31mred", b"", b"", b"long " * 30, b"\x1b[0m   ", b"\xe6\xbc\xa2" * 20, b"\x1b[44m\x1b[K\x1b[0m"]


@pytest.mark.parametrize("rows", [5, 6, 7, 8, 9, 11])
def test_a_history_read_in_pieces_is_the_same_whatever_falls_on_a_seam(monkeypatch, rows):
    monkeypatch.setattr(screen_module, "_ROWS_IN_A_PIECE", rows)
    monkeypatch.setattr(screen_module, "_SEAM_ROWS", 4)
    screen = Screen(Size(40, 5), 200)
    screen.feed(b"\r\n".join(LINES * 30) + b"\r\n" * 20)
    pieces = list(screen.history_pieces())
    assert len(pieces) > 5 and "\n".join(pieces) == screen.text(history=True)

    def drawn(text):
        (copy := Screen(Size(40, 5), 300)).feed(text.replace("\n", "\r\n").encode())
        return copy.text(history=True, ansi=True)

    assert drawn("\n".join(screen.history_pieces(ansi=True))) == drawn(screen.text(history=True, ansi=True))


async def test_both_clients_take_a_reply_that_is_larger_than_any_request(home, nursery):
    text, locations = "x" * (MAX_FRAME_BYTES + 1), Locations(home / "control.sock")
    replies = [encode(messages.Welcome(messages.PROTOCOL_VERSION, "0")), encode(messages.ScreenText(text))]

    async def serve(stream):
        for reply in replies:
            await stream.receive_some()
            await stream.send_all(reply)

    listener = trio.socket.socket(socket.AF_UNIX)
    await listener.bind(bytes(locations.socket))
    listener.listen()
    await nursery.start(trio.serve_listeners, serve, [trio.SocketListener(listener)])
    assert len(await trio.to_thread.run_sync(Golem(locations.socket).screen, "a")) == len(text)
    async with open_client(locations) as client:
        assert len((await client.request(messages.ReadScreen("a"), messages.ScreenText)).text) == len(text)
