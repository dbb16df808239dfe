"""The things that messages speak of. Times are seconds since the Unix epoch."""

import re
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from golemd.protocol import plain
from golemd.protocol.text import counted

State = Literal["working", "blocked", "idle", "exited"]
ReportedState = plain.ReportedState
AlertKind = Literal["blocked", "finished", "failed", "exited"]

MAX_COLS, MAX_ROWS = plain.MAX_COLS, plain.MAX_ROWS
MAX_SESSIONS, MAX_CONNECTIONS = 2000, 3000
MAX_NAME_CHARACTERS = 64
FOREVER = 253402214400.0  # the last day of the year 9999, since JSON has no infinity


def is_valid_name(name: str) -> bool:
    return len(name) <= MAX_NAME_CHARACTERS and re.fullmatch(r"\w[\w.@+-]*", name) is not None


class Size(Struct, frozen=True):
    cols: Annotated[int, Meta(ge=1, le=MAX_COLS)]
    rows: Annotated[int, Meta(ge=1, le=MAX_ROWS)]


DEFAULT_SIZE = Size(plain.DEFAULT_COLS, plain.DEFAULT_ROWS)


class TerminalFacts(Struct, frozen=True):
    """How a real terminal answered our queries. What is missing went unanswered."""

    attributes: str = "62;22"
    secondary_attributes: str | None = None
    version: str | None = None
    colours: dict[str, str] = {}  # by OSC selector: "11" or "4;1"
    modes: dict[int, bool] = {}  # the probed private modes that it knows, and whether each was set
    kitty_flags: int | None = None
    modify_other_keys: int | None = None
    cell_pixels: tuple[int, int] | None = None  # width, height
    colour_scheme: int | None = None  # 1 is dark, 2 is light


OPTIONAL_MODES = plain.OPTIONAL_MODES


class Prompt(Struct, frozen=True):
    """One occurrence of a question. An id is never used again."""

    id: str
    question: str
    context: str = ""
    options: list[str] = []
    secret: bool = False
    partial: bool = False  # question and context may not be all that is being decided
    multiple: bool = False  # several options can be ticked
    selected: list[str] = []  # the labels that are ticked
    form: bool = False  # one click cannot answer it: it is a multi-select, one page of several, or a list that scrolls
    numbers: list[str] = []  # the program's own number for each option, unless it counts 1, 2, 3

    def choice_for(self, option: int) -> str | None:
        """Return what names an option in an answer: its label, or its number if another has the same label.

        Return None if that number is a label too, since the daemon would take it for that one.
        """
        if self.options.count(label := self.options[option]) == 1:
            return label
        number = self.numbers[option] if self.numbers else str(option + 1)
        return None if number in self.options else number


class Worktree(Struct, frozen=True):
    path: str
    repository: str  # its git folder
    branch: str
    branch_is_new: bool


class Changes(Struct, frozen=True):
    """How a work tree differs from what it held when the session started."""

    files: int
    insertions: int
    deletions: int

    def __str__(self) -> str:
        return f"{counted(self.files, 'file')} +{self.insertions} -{self.deletions}"


class Queued(Struct, frozen=True, omit_defaults=True):
    """A message that waits to be delivered."""

    id: str
    text: str
    problem: str | None = None  # why it will not be delivered; it holds the later ones back until it is cancelled


class LastReply(Struct, frozen=True):
    text: str
    source: str  # chat_log, worker or screen
    incomplete: bool = False  # some of it may be missing


class SessionInfo(Struct, frozen=True):
    name: str
    state: State
    needs_you: bool
    since: float
    pid: int
    command: list[str]
    cwd: str
    exit_code: int | None
    prompt: Prompt | None
    id: str
    size: Size
    attached: int
    program: str = ""  # what is in the foreground
    error: str | None = None  # what the last turn ended with
    worker: bool = False
    exit_reason: str | None = None  # if a reboot, a logout or a lack of memory ended it
    worktree: Worktree | None = None
    host: str | None = None  # set by a client that lists several machines
    fault: str | None = None  # what golemd itself fails to do for this session at present
    task: str | None = None  # the last message, or else the program's own title
    reply: str | None = None  # the end of the last reply
    conversation: str | None = None  # the agent's id for it
    changes: Changes | None = None  # as counted when the last turn ended
    shares_work_tree: bool = False  # another session has run in it meanwhile, so the changes may be that one's
    queued: list[Queued] = []
    muted_until: float | None = None  # its alerts are held back until then; FOREVER, if no end was given
    scope: str | None = None  # the systemd unit that it was started in
    memory_limit: int | None = None  # bytes, if one is enforced
    memory: int | None = None  # bytes that its scope uses; this and the next only if List asks for them
    cpu_seconds: float | None = None

    @property
    def queue_problem(self) -> str | None:
        return next((message.problem for message in self.queued if message.problem), None)


class Load(Struct, frozen=True):
    """What a session's scope uses at present."""

    memory: int  # bytes, rounded
    cpu_percent: int | None  # of one core; null until there are two readings


class OpenAlert(Struct, frozen=True):
    """An alert that has been neither answered nor seen."""

    session_id: str
    kind: AlertKind
    raised: float
    worked: float = 0  # seconds, in the turn that has ended
    fired: bool = False  # until then it waits for the user to stop typing, or for a mute to end
    reminded: bool = False
    person_only: bool = False  # the session asks about a manual tool


def urgency(state: State, needs_you: bool) -> int:
    """Return a session's rank in every list: 0 if it asks, 1 if it has news, 2 if it is alive, and otherwise 3."""
    return int(state != "blocked") if needs_you else 2 + (state == "exited")


class Place(Struct, frozen=True):
    """A client that shows a session in a terminal."""

    machine: str  # the boot and the namespace in which the pid means something
    pid: int
    parent: int | None = None  # the shell that has the terminal once the client has gone


class Actor(Struct, frozen=True):
    """Who typed something."""

    via: str  # terminal, button, reply, answer, send, keys, interrupt, drive, queue, mcp, top, web or phone
    origin: Literal["person", "agent"] = "person"
    pid: int | None = None
    process: str = ""
    parent: str = ""  # the process that ran it
    session: str | None = None  # the one that it runs inside


class HistoryEntry(Struct, frozen=True):
    """A prompt that has closed."""

    time: float
    session: str
    session_id: str
    asked: float
    prompt: Prompt
    answer: str | None  # null for a secret, and if nobody answered
    by: Actor | None  # null if nobody answered


class Event(Struct, frozen=True, tag_field="type"):
    time: float
    session: str
    session_id: str


class StateEvent(Event, frozen=True, tag="state"):
    state: State
    prompt: Prompt | None = None
    exit_code: int | None = None


class AlertEvent(Event, frozen=True, tag="alert"):
    kind: AlertKind
    summary: str
    body: str
    cwd: str
    prompt: Prompt | None = None
    exit_code: int | None = None
    task: str | None = None
    reply: str | None = None
    changes: Changes | None = None
    reminder: bool = False  # it repeats the alert of a question that is still open


class RenamedEvent(Event, frozen=True, tag="renamed"):
    previous: str


class RemovedEvent(Event, frozen=True, tag="removed"):
    pass


AnyEvent = StateEvent | AlertEvent | RenamedEvent | RemovedEvent


class Finding(Struct, frozen=True):
    """What one detector makes of a session. With no state, it abstains."""

    detector: str
    state: State | None
    evidence: str


class Caller(Struct, frozen=True):
    """What a program inherits from whoever starts it."""

    env: dict[bytes, bytes]
    umask: Annotated[int, Meta(ge=0, le=0o777)] = 0o022
    soft_limits: dict[int, int] = msgspec.field(default_factory=dict)  # by RLIMIT_ number
    terminal: TerminalFacts | None = None
    niceness: int = 0
    verbatim: bool = False  # keep even the variables that say where the caller runs, such as TMUX
