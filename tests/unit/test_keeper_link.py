import contextlib
import os
import socket

import trio

from golemd.keeper import messages
from golemd.protocol.framing import FrameReader
from golemd.supervisor.keeper_link import KeeperLink


async def test_a_backlog_reaches_the_keeper_in_order_and_in_a_few_passes_of_the_loop():
    ours, keeper = socket.socketpair()
    sent = [messages.Held("a", 1, b"", True) if n % 100 == 50 else messages.Store(str(n), b"x") for n in range(300)]
    with keeper, contextlib.closing(KeeperLink(trio.socket.from_stdlib_socket(ours))) as link:
        for message in sent:
            link.send(message, keeper.fileno() if isinstance(message, messages.Held) else None)
        async with trio.open_nursery() as tasks:
            tasks.start_soon(link.run, print)
            for _ in range(30):
                await trio.lowlevel.checkpoint()
            tasks.cancel_scope.cancel()
        keeper.setblocking(False)
        frames, received, descriptors = FrameReader(messages.ToKeeper), [], []
        while len(received) < len(sent):
            data, more, _, _ = socket.recv_fds(keeper, 1 << 20, 1)
            frames.feed(data)
            received += iter(frames.next_message, None)
            descriptors += more
            assert len(descriptors) >= sum(isinstance(each, messages.Held) for each in received)
        for descriptor in descriptors:
            os.close(descriptor)
    assert received == sent and len(descriptors) == 3
