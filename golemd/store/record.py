"""What is remembered of a session. The keeper holds it, in memory only, for the next daemon."""

import msgspec
from msgspec import Struct

from golemd.detect.snapshot import Status, StatusReport
from golemd.protocol.model import AlertKind, Size, TerminalFacts, Worktree

FORMAT_VERSION = 1


class AlertNote(Struct):
    """The session's open alert, so that the next daemon neither loses nor repeats it."""

    kind: AlertKind
    raised: float
    worked: float = 0
    fired: bool = False
    command_ran: bool = False


class AgentSpan(Struct, frozen=True):
    """A time in which the session acted on an agent's input, in clock ticks since the boot."""

    agent: str
    start: int
    end: int | None = None
    prompt: str | None = None  # the one that it began at, if that could be taken for a continuation prompt

    def covers(self, tick: int) -> bool:
        return self.start <= tick and (self.end is None or tick < self.end)


class SessionRecord(Struct, kw_only=True):
    """A field may be added, with a default, within one FORMAT_VERSION."""

    version: int = FORMAT_VERSION
    id: str
    name: str
    argv: list[bytes]
    cwd: bytes
    size: Size
    started: float
    since: float  # when the present state began
    extra_env: dict[bytes, bytes] = {}
    terminal: TerminalFacts | None = None
    recording: bytes | None = None
    status: Status | None = None
    reports: dict[str, StatusReport] = {}
    unseen: bool = False  # the end of a turn or of the program was alerted, and nobody has looked
    alert: AlertNote | None = None
    started_by: str | None = None  # the agent, if it was one
    worker: str | None = None  # its name, if the program is one
    worktree: Worktree | None = None
    agent_typed: bool = False  # some of what is on its prompt may be an agent's
    agent_spans: list[AgentSpan] = []
    composing: bool = False  # keys have come since the last Enter
    lost: str | None = None  # why it ended, if that was not the program's doing or the user's
    killed: bool = False
    exit_noted: bool = False


class _AnyVersion(Struct):
    version: int


def encode_record(record: SessionRecord) -> bytes:
    return msgspec.msgpack.encode(record)


def decode_record(blob: bytes) -> SessionRecord:
    """Raises ValueError."""
    try:
        version = msgspec.msgpack.decode(blob, type=_AnyVersion).version
        if version > FORMAT_VERSION:
            raise ValueError(f"a newer golemd stored it, in format {version}")
        return msgspec.msgpack.decode(blob, type=SessionRecord)
    except msgspec.DecodeError as error:
        raise ValueError(str(error)) from None
