"""Who is at the other end of a Unix socket."""

import os
import socket
import struct
from typing import NamedTuple, Protocol

_CREDENTIALS = struct.Struct("iII")


class _Socket(Protocol):
    def getsockopt(self, level: int, optname: int, buflen: int, /) -> bytes: ...


class Peer(NamedTuple):
    pid: int
    uid: int

    @property
    def is_this_user(self) -> bool:
        return self.uid == os.geteuid()


def peer_of(connection: _Socket) -> Peer:
    pid, uid, _ = _CREDENTIALS.unpack(connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size))
    return Peer(pid, uid)
