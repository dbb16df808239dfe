"""What is remembered of a session. The keeper holds it, in memory only, for the next daemon."""

import msgspec
from msgspec import Struct

from golemd.detect.snapshot import Status, StatusReport
from golemd.protocol.model import Actor, AlertKind, Changes, Size, TerminalFacts, Worktree

FORMAT_VERSION = 1


class AlertNote(Struct):
    """The session's open alert, so that the next daemon neither loses nor repeats it."""

    kind: AlertKind
    raised: float
    worked: float = 0
    fired: bool = False
    command_ran: bool = False
    reminded: bool = False


class AgentSpan(Struct, frozen=True):
    """A time in which the session acted on an agent's input, in clock ticks since the boot."""

    agent: str
    start: int
    end: int | None = None
    prompt: str | None = None  # the one that it began at, if that could be taken for a continuation prompt

    def covers(self, tick: int) -> bool:
        return self.start <= tick and (self.end is None or tick < self.end)


class ConversationNote(Struct, frozen=True):
    """Which conversation the session's agent is in. It outlasts a reboot, so it holds nothing that was said."""

    program: str  # the agent's profile
    home: bytes  # where the agent keeps its files
    folder: bytes  # that it runs in
    pid: int = 0
    started: int = 0  # that process, in clock ticks since the boot
    id: str | None = None  # or the name of a chat log that has lost it
    options: list[bytes] | None = None  # of an agent that another program started, if they could all be placed
    is_blank: bool = False  # it is new, and has had no message
    is_switching: bool = False  # the user may be choosing another, and no message has shown which
    has_other_mode: bool = False  # what it may do has perhaps been changed inside it


class ResumeReport(Struct, frozen=True):
    """The command that a program has named, by OSC 7577, for bringing it back."""

    argv: list[bytes]
    cwd: bytes | None
    pid: int
    started: int
    time: int
    obstacle: str = ""  # why that command may give it more rights than it had


class Baseline(Struct, frozen=True):
    """Where to find what a work tree held when the session started."""

    top: bytes  # of the work tree
    folder: bytes  # our own git folder for it
    objects: bytes  # the repository's
    excluded: bytes = b""  # the state folder, if that is inside the work tree


class ScopeNote(Struct, frozen=True):
    """What came of giving the program a scope."""

    cgroup: str | None = None  # as /proc names it
    memory_limit: int | None = None  # that is enforced
    limit_problem: str | None = None  # why the configured one is not


class OpenTurn(Struct, frozen=True):
    started: float
    is_asked: bool = False  # a message or a command line began it
    had_prompt: bool = False
    worked: float = 0
    was_stopped: bool = False  # by the user


class LastInput(Struct, frozen=True):
    at: float
    echoes: list[str]  # by which it can be found on the screen
    to_agent: bool


class QueuedMessage(Struct, frozen=True):
    id: str
    text: str
    actor: Actor
    agent: str | None = None  # these three are of the sender's origin
    why: str = ""
    home: str | None = None
    is_for_agent: bool = False
    is_being_typed: bool = False
    problem: str | None = None
    mark: str = ""  # the prompt of the program behind a relay that it is meant for, if that may be an agent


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
    transient: bool = False  # it is removed if it ends while someone watches
    exit_noted: bool = False
    conversation: ConversationNote | None = None
    resume_token: str = ""  # OSC7577_TOKEN
    resume_report: ResumeReport | None = None
    variables: dict[str, str] | None = None  # digests of those that bear on its rights; empty for a blank one
    baseline: Baseline | str | None = None  # or why there is none
    changes: Changes | None = None
    shares_work_tree: bool = False
    turn: OpenTurn | None = None
    last_input: LastInput | None = None
    task: str | None = None
    reply: str | None = None
    queue: list[QueuedMessage] = []
    delivered: list[str] = []  # the ids of the last queued messages that arrived
    memory_limit: int | None = None  # that `run` gave in place of the configured one; 0 is none
    scope: ScopeNote = ScopeNote()
    memory_kill: str | None = None  # who has killed it for memory, in words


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
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None
