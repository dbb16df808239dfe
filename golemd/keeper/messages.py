"""The keeper's protocol. A newer daemon must be able to talk to every older keeper: only ever add to this.

On connecting, the daemon gets Greeting and then one Held for each program. A message whose `has_master` is
true carries the PTY master as SCM_RIGHTS.
"""

import array
import math
import socket

from msgspec import Struct

KEEPER_PROTOCOL_VERSION = 1
ANCILLARY_BYTES = socket.CMSG_SPACE(16 * 4)

Ancillary = list[tuple[int, int, bytes]]


class Message(Struct, frozen=True, tag_field="type", tag=str.lower):
    pass


class Spawn(Message, frozen=True):
    """Answered with Held or Failed. Takes the place of an exited program of the same id."""

    id: str
    executable: bytes
    argv: list[bytes]
    env: dict[bytes, bytes]
    cwd: bytes
    umask: int
    soft_limits: dict[int, int]
    cols: int
    rows: int
    blob: bytes
    niceness: int = 0
    start_seconds: float = 10  # a program that has not started by then is given up
    deadline: float = math.inf  # by time.monotonic(); the same, however late this message is read
    hold: bool = False  # answer with Forked first, and keep the child from its exec until Proceed


class Proceed(Message, frozen=True):
    """Let a held child become the program. It is given up instead if its daemon leaves first."""

    id: str
    blob: bytes


class Abandon(Message, frozen=True):
    """End a held child. Answered with Failed, for this reason."""

    id: str
    reason: str


class Store(Message, frozen=True):
    id: str
    blob: bytes


class Signal(Message, frozen=True):
    """Sent on to the program's process group and to the terminal's foreground group."""

    id: str
    number: int


class Release(Message, frozen=True):
    """Close an exited program's PTY: its last output has been read."""

    id: str


class Forget(Message, frozen=True):
    id: str


class Greeting(Message, frozen=True):
    protocol: int
    pid: int
    programs: int
    can_hold: bool = False  # it knows Spawn.hold, Proceed and Abandon


class Forked(Message, frozen=True):
    id: str
    pid: int


class Held(Message, frozen=True):
    """A program that the keeper holds. From the daemon, it hands over one whose keeper died."""

    id: str
    pid: int
    blob: bytes
    has_master: bool
    exited_at: float | None = None
    exit_code: int | None = None


class Failed(Message, frozen=True):
    id: str
    reason: str


class Reaped(Message, frozen=True):
    id: str
    exited_at: float
    exit_code: int | None  # 128+N for a signal; None for a program that was handed over


ToKeeper = Spawn | Proceed | Abandon | Store | Signal | Release | Forget | Held
FromKeeper = Greeting | Forked | Held | Failed | Reaped


def pack_descriptor(descriptor: int | None) -> Ancillary:
    if descriptor is None:
        return []
    return [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [descriptor]).tobytes())]


def unpack_descriptors(ancillary: Ancillary) -> list[int]:
    return [
        descriptor for _, kind, data in ancillary if kind == socket.SCM_RIGHTS for descriptor in array.array("i", data)
    ]
