"""Letting clients in, and turning the others away at once."""

import contextlib
import os
import socket
from collections.abc import Sized

import trio

from golemd.logs import log
from golemd.protocol import messages
from golemd.protocol.framing import encode
from golemd.protocol.model import MAX_CONNECTIONS
from golemd.protocol.peer import peer_of
from golemd.server.connection import Connection
from golemd.timing import TIMING


class Doorkeeper:
    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        listener.setblocking(False)
        self._spare: int | None = None  # given up for a moment when there are no descriptors, in order to say so
        self._silent_until = 0.0

    def move_to(self, listener: socket.socket) -> None:
        """Admit from another socket. The caller then closes the old one."""
        trio.lowlevel.notify_closing(self._listener)
        self._listener = listener
        listener.setblocking(False)

    async def admit(self, connected: Sized) -> Connection:
        while True:
            with contextlib.suppress(OSError):
                self._spare = self._spare or os.open(os.devnull, os.O_RDONLY)
            try:
                await trio.lowlevel.wait_readable(self._listener)
                client, _ = self._listener.accept()
            except (BlockingIOError, trio.ClosedResourceError):
                continue
            except OSError as error:
                await self._do_without_descriptors(error)
                continue
            if not (peer := peer_of(client)).is_this_user:
                self._warn(f"refused a connection from uid {peer.uid}")
                client.close()
            elif len(connected) >= MAX_CONNECTIONS:
                self._turn_away(client, f"the daemon has {MAX_CONNECTIONS} connections, the most it takes; close some")
            else:
                return Connection(client)

    async def _do_without_descriptors(self, error: OSError) -> None:
        if self._spare:
            os.close(self._spare)
            self._spare = None
        try:
            client, _ = self._listener.accept()
        except OSError:
            await trio.sleep(5 * TIMING.poll)
        else:
            self._turn_away(
                client, f"the daemon cannot take a connection ({error.strerror}); close some, or raise its `ulimit -n`"
            )

    def _turn_away(self, client: socket.socket, reason: str) -> None:
        self._warn(reason)
        with client, contextlib.suppress(OSError):
            client.send(encode(messages.Failure(reason)), socket.MSG_DONTWAIT)

    def _warn(self, text: str) -> None:
        if trio.current_time() >= self._silent_until:
            self._silent_until = trio.current_time() + TIMING.admission_warning
            log.warning("%s", text)
