"""The daemon's connection to the keeper."""

import contextlib
import os
import socket
from collections import deque
from collections.abc import Callable
from pathlib import Path

import trio

from golemd.keeper import messages
from golemd.protocol.framing import FrameReader, ProtocolError, encode
from golemd.protocol.peer import peer_of
from golemd.supervisor.keeper_start import recall_keeper, start_keeper
from golemd.timing import TIMING
from golemd.wakeup import Wakeup

_START_ATTEMPTS = 3

Received = tuple[messages.FromKeeper, int | None]  # the descriptor is the receiver's to close


class KeeperError(Exception):
    pass


class KeeperLink:
    """One connection. Whoever opens it closes it."""

    def __init__(self, connection: trio.socket.SocketType) -> None:
        self.pid = peer_of(connection).pid
        self.programs: list[tuple[messages.Held, int | None]] = []  # what it held when we connected
        self.can_hold = False  # one of the first release cannot hold a child before its exec
        self._connection = connection
        self._frames: FrameReader[messages.FromKeeper] = FrameReader(messages.FromKeeper)
        self._descriptors: deque[int | None] = deque()
        self._outbox: deque[tuple[bytearray, int | None]] = deque()
        self._to_send, self._sent = Wakeup(), Wakeup()

    @classmethod
    async def open(cls, path: Path) -> "KeeperLink":
        """Starts a keeper if none answers. Raises KeeperError."""
        if link := await cls._try(path):
            return link
        if pid := await recall_keeper(path):
            raise KeeperError(
                f"a keeper (pid {pid}) still holds programs, but {path} was deleted and it does not make it again;"
                f" `kill {pid}` ends them with a hang-up, and `golemctl restart --all` then resumes the agents"
            )
        if link := await cls._try(path):
            return link
        for attempt in range(_START_ATTEMPTS):
            await start_keeper(path, use_systemd=attempt < _START_ATTEMPTS - 1)
            with trio.move_on_after(TIMING.keeper_start):
                while not (link := await cls._try(path)):
                    await trio.sleep(TIMING.poll / 2)
                return link
        raise KeeperError(f"the keeper did not start; run `python -m golemd.keeper {path}` to see why")

    @classmethod
    async def _try(cls, path: Path) -> "KeeperLink | None":
        connection = trio.socket.socket(socket.AF_UNIX)
        link = None
        try:
            await connection.connect(bytes(path))
            link = cls(connection)
            greeting, _ = await link._receive()
            link.can_hold = isinstance(greeting, messages.Greeting) and greeting.can_hold
            for _ in range(greeting.programs if isinstance(greeting, messages.Greeting) else 0):
                held, master = await link._receive()
                if isinstance(held, messages.Held):
                    link.programs.append((held, master))
        except BaseException as error:
            for _, master in link.programs if link else ():
                if master is not None:
                    os.close(master)
            connection.close()
            if isinstance(error, OSError | ProtocolError):
                return None
            raise
        return link

    def send(self, message: messages.ToKeeper, descriptor: int | None = None) -> None:
        # Each send waits for a pass of the event loop, so a busy daemon must send many messages in one.
        if descriptor is None and len(self._outbox) > 1:  # the first may be on its way
            self._outbox[-1][0].extend(encode(message))
        else:
            self._outbox.append((bytearray(encode(message)), None if descriptor is None else os.dup(descriptor)))
        self._to_send.set()

    async def flush(self) -> None:
        while self._outbox:
            await self._sent.wait()

    async def run(self, on_message: Callable[[messages.FromKeeper, int | None], None]) -> None:
        """Returns when the connection is lost."""
        async with trio.open_nursery() as tasks:
            tasks.start_soon(self._send_all)
            with contextlib.suppress(OSError, ProtocolError):
                while True:
                    on_message(*await self._receive())
            tasks.cancel_scope.cancel()

    def close(self) -> None:
        self._connection.close()
        for descriptor in (*self._descriptors, *(descriptor for _, descriptor in self._outbox)):
            if descriptor is not None:
                os.close(descriptor)
        self._descriptors.clear()
        self._outbox.clear()
        self._sent.set()

    async def _send_all(self) -> None:
        with contextlib.suppress(OSError):  # the reader notices too
            while True:
                await self._to_send.wait()
                while self._outbox:
                    frame, descriptor = self._outbox[0]
                    sent = await self._connection.sendmsg([frame], messages.pack_descriptor(descriptor))
                    while sent < len(frame):
                        sent += await self._connection.send(frame[sent:])
                    self._outbox.popleft()
                    if descriptor is not None:
                        os.close(descriptor)
                self._sent.set()

    async def _receive(self) -> Received:
        while (message := self._frames.next_message()) is None:
            data, ancillary, flags, _ = await self._connection.recvmsg(
                1 << 16, messages.ANCILLARY_BYTES, socket.MSG_CMSG_CLOEXEC
            )
            if not data:
                raise ConnectionResetError
            self._descriptors.extend(messages.unpack_descriptors(ancillary))
            if flags & socket.MSG_CTRUNC:  # we are out of descriptors
                self._descriptors.append(None)
            self._frames.feed(data)
        carries = isinstance(message, messages.Held) and message.has_master and self._descriptors
        return message, self._descriptors.popleft() if carries else None
