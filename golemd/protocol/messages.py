"""The control protocol.

A client opens with Hello and gets Welcome. Each request then gets one reply, or Failure. Attach, Subscribe and
an attaching Run turn the connection into a stream until it closes. Unknown fields are ignored, so a field with
a default may be added without a new PROTOCOL_VERSION.
"""

from typing import Literal

from msgspec import Struct

from golemd.protocol.model import AnyEvent, Caller, Finding, ReportedState, SessionInfo, Size, TerminalFacts

PROTOCOL_VERSION = 1
MAX_REQUEST_BYTES = 8 * 1024 * 1024


class Message(Struct, frozen=True, tag_field="type", tag=str.lower):
    pass


class Hello(Message, frozen=True):
    protocol: int
    version: str


class Welcome(Message, frozen=True):
    protocol: int
    version: str


class Done(Message, frozen=True):
    pass


FailureCode = Literal["failed", "not_found", "refused", "protocol"]


class Failure(Message, frozen=True):
    message: str
    code: str = "failed"  # a FailureCode today; treat any other as "failed"


class Closing(Message, frozen=True):
    """The daemon is stopping on purpose. A stream that ends without this saw a crash."""

    returning: bool = False  # it may be a restart or a takeover


# Requests. A `session` is a name or an id.


class Viewer(Struct, frozen=True):
    """The terminal that attaches."""

    size: Size | None = None
    read_only: bool = False
    keep_size: bool = False  # never resize the session
    is_pipe: bool = False  # it cannot take a redraw in place of output, so the program waits for it
    terminal: TerminalFacts | None = None
    inside: str | None = None  # the client's GOLEMD_SESSION_ID
    device: int | None = None  # st_rdev of the client's terminal


class Run(Message, frozen=True):
    """Replied to with Sessions, or with the stream of Attach if there is a `viewer`."""

    argv: list[bytes]
    cwd: bytes
    caller: Caller
    name: str | None = None
    size: Size | None = None
    extra_env: dict[bytes, bytes] = {}
    record: bytes | None = None
    viewer: Viewer | None = None


class List(Message, frozen=True):
    pass


class Sessions(Message, frozen=True):
    sessions: list[SessionInfo]
    warning: str | None = None


class ReadScreen(Message, frozen=True):
    session: str
    history: bool = False
    ansi: bool = False


class ScreenText(Message, frozen=True):
    text: str


class Kill(Message, frozen=True):
    session: str


class Remove(Message, frozen=True):
    session: str


class Rename(Message, frozen=True):
    session: str
    name: str


class Restart(Message, frozen=True):
    session: str
    caller: Caller


class Explain(Message, frozen=True):
    session: str


class Explanation(Message, frozen=True):
    session: SessionInfo
    profile: str | None
    decided_by: str
    findings: list[Finding]


class Report(Message, frozen=True):
    session: str
    state: ReportedState
    message: str = ""
    options: list[str] = []
    secret: bool = False


class GetStatus(Message, frozen=True):
    pass


class Status(Message, frozen=True):
    pid: int
    keeper_pid: int | None
    version: str
    protocol: int
    socket: str
    started: float
    auto_started: bool
    sessions: int
    needs_you: int
    notifications: str
    config_error: str | None = None


class Reload(Message, frozen=True):
    pass


class Shutdown(Message, frozen=True):
    """Replied to with the Sessions that stay alive. The connection closes once the socket is free."""

    all: bool = False
    takeover: bool = False


class Subscribe(Message, frozen=True):
    """Replied to with Done, then a stream of Happened and Bell."""

    session: str | None = None
    current: bool = False  # begin with each session's present state


class Happened(Message, frozen=True):
    event: AnyEvent
    current: bool = False  # no change, but the state at the time of subscribing


class Bell(Message, frozen=True):
    pass


class Attach(Message, frozen=True):
    """Replied to with Attached, then a stream of Redraw, Output and Bell that Exited ends."""

    session: str | None
    viewer: Viewer
    history: bool = True


# From the daemon to an attached client. Data never ends inside an escape sequence or a character.


class Attached(Message, frozen=True):
    session: SessionInfo


class Redraw(Message, frozen=True):
    """Draws everything, on a blank terminal in its default modes with the cursor at the top left."""

    data: bytes


class Output(Message, frozen=True):
    data: bytes


class Exited(Message, frozen=True):
    exit_code: int | None


# From an attached client to the daemon.


class Input(Message, frozen=True):
    data: bytes
    typed: bool = True  # false for mouse motion, key releases and terminal reports
    paste_open: bool = False  # more of this bracketed paste follows
    # How many Attached sessions the client had drawn. Keys typed before a dialog was drawn do not answer it.
    drawn: int | None = None


class EndOfInput(Message, frozen=True):
    """The pipe that fed the client has ended."""


class Progress(Message, frozen=True):
    """The client is still writing earlier output to a slow terminal."""


class Resize(Message, frozen=True):
    size: Size


class Focus(Message, frozen=True):
    focused: bool


class Learnt(Message, frozen=True):
    terminal: TerminalFacts


class ShowNotice(Message, frozen=True):
    """Lay a line of text over the bottom row for a moment."""

    text: str


class NextSession(Message, frozen=True):
    """Move on to the next session that needs the user. A new Attached follows, or a notice."""


ViewerMessage = Input | EndOfInput | Progress | Resize | Focus | Learnt | ShowNotice | NextSession
Request = (
    Run
    | List
    | ReadScreen
    | Kill
    | Remove
    | Rename
    | Restart
    | Explain
    | Report
    | GetStatus
    | Reload
    | Shutdown
    | Subscribe
    | Attach
)
ClientMessage = Hello | Request | ViewerMessage
DaemonMessage = (
    Welcome
    | Done
    | Failure
    | Closing
    | Sessions
    | ScreenText
    | Explanation
    | Status
    | Happened
    | Bell
    | Attached
    | Redraw
    | Output
    | Exited
)
