"""The control protocol.

A client opens with Hello and gets Welcome. Each request then gets Done or the reply named with it, or Failure.
Attach, Subscribe, Follow and an attaching Run turn the connection into a stream until it closes. Closing the
connection cancels a request that is still waiting. Unknown fields are ignored, so a field with a default may be added
without a new version.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict

from golemd.protocol import plain, ui
from golemd.protocol.model import (
    AnyEvent,
    Caller,
    Finding,
    HistoryEntry,
    LastReply,
    Load,
    OpenAlert,
    Place,
    Queued,
    ReportedState,
    SessionInfo,
    Size,
    State,
    TerminalFacts,
    Worktree,
)

PROTOCOL_VERSION = plain.PROTOCOL_VERSION
MAX_REQUEST_BYTES = 8 * 1024 * 1024
MAX_FOLLOWED_ROWS = 20_000

Timeout = Annotated[float, Meta(ge=0)] | None  # seconds


class Message(Struct, frozen=True, tag_field="type", tag=str.lower):
    pass


class Hello(Message, frozen=True):
    protocol: int
    version: str
    mcp: bool = False  # the client acts for a model, so its origin is `agent`
    agent: str = ""  # which agent, for a client on another machine that is one
    via: str = ""  # for the history, in place of the request's name


class Welcome(Message, frozen=True):
    protocol: int
    version: str


class Done(Message, frozen=True):
    pass


FailureCode = Literal["failed", "not_found", "exited", "refused", "unconfirmed", "timeout", "protocol"]


class Failure(Message, frozen=True):
    message: str
    code: str = "failed"  # or not_found, exited, refused, unconfirmed, timeout, protocol; treat others as failed
    session: SessionInfo | None = None  # where its state is the reason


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
    as_text: bool = False  # Output holds each finished line once, as plain text
    terminal: TerminalFacts | None = None
    inside: str | None = None  # the client's GOLEMD_SESSION_ID
    device: int | None = None  # st_rdev of the client's terminal
    place: Place | None = None  # with one, the stream also has a Happened when the session is renamed
    ssh_agent: bytes | None = None  # its SSH_AUTH_SOCK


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
    worker: str | None = None  # the program is a worker of this name, and will send Serve
    worktree: Worktree | None = None  # that the client made for it
    transient: bool = False  # remove the session if it ends while someone watches

    def with_memory_limit(self, limit: int | None) -> "Run":
        return self if limit is None else RunWithLimit(**asdict(self), memory_limit=limit)


class RunWithLimit(Run, frozen=True, kw_only=True):
    """A Run that fails unless the limit can be enforced. An older daemon refuses it, and would ignore a new field."""

    memory_limit: Annotated[int, Meta(ge=0, le=1 << 62)]  # bytes; 0 is none, whatever the configuration says


class List(Message, frozen=True):
    """Replied to with Sessions."""

    usage: bool = False  # also read each session's memory and CPU


class Sessions(Message, frozen=True):
    sessions: list[SessionInfo]
    warning: str | None = None
    notices: list[str] = []  # after a start: what the user should know, though nothing failed


class ReadScreen(Message, frozen=True):
    """Replied to with ScreenText."""

    session: str
    history: bool = False
    ansi: bool = False


class ScreenText(Message, frozen=True):
    text: str


class ReadLast(Message, frozen=True):
    """Replied to with Last."""

    session: str


class Last(Message, frozen=True):
    session: SessionInfo
    reply: LastReply


class ReadDiff(Message, frozen=True):
    """Replied to with Patch."""

    session: str
    stat_columns: Annotated[int, Meta(ge=1, le=100_000)] | None = None  # only a summary, so wide
    colours: dict[str, str] | None = None  # colour it, with these color.diff settings of git


class Patch(Message, frozen=True):
    session: SessionInfo
    text: bytes
    is_cut: bool
    shared_with: list[str]  # the other sessions that have run in its work tree meanwhile


class Follow(Message, frozen=True):
    """Replied to with a stream of Sight, which ends when the program has exited."""

    session: str
    picture: bool = False  # the screen alone, with its colours
    history_rows: Annotated[int, Meta(ge=0, le=MAX_FOLLOWED_ROWS)] = 0  # to go with a picture, at most


class Sight(Message, frozen=True):
    text: str  # the screen, after the lines that have scrolled off since the last Sight; at first, all history
    session: SessionInfo
    state: State  # as Wait counts it
    scrolled: list[str] = []  # with `history_rows`: the rows that have left the picture since the last Sight
    rows_above: int | None = None  # if given, `scrolled` replaces all earlier rows, and so many more are above it


class Wait(Message, frozen=True):
    """Replied to with Outcome. It does not count a session as idle while a sent message's turn is not over."""

    session: str
    states: list[State] = []  # any but `working`, if none is given
    at_rest: bool = False  # in place of `states`: until a Send would not have to wait
    past_prompt: str | None = None  # and until this prompt has closed
    timeout: Timeout = None


class Send(Message, frozen=True):
    """Replied to with Typing and then Outcome; with `wait`, a second Outcome follows when the turn has ended."""

    session: str
    text: str
    wait: bool = False
    now: bool = False  # do not wait for the program to be ready
    scripted: bool = False  # as `drive` does: the text may answer any prompt but a secret one
    timeout: Timeout = None


class Enqueue(Message, frozen=True):
    """Leave a message to be delivered when the session is next ready. Replied to with Queue, which has that one."""

    session: str
    text: str
    id: Annotated[str, Meta(pattern=r"^\w{1,32}$")] | None = None  # if given, repeating the request adds nothing


class ReadQueue(Message, frozen=True):
    """Replied to with Queue."""

    session: str


class CancelQueued(Message, frozen=True):
    """Replied to with Queue, which has the messages that were dropped."""

    session: str
    id: str | None = None  # all, if none is given


class Queue(Message, frozen=True):
    session: SessionInfo
    messages: list[Queued]
    obstacle: str | None = None  # what the next message waits for
    delivered: list[str] = []  # after ReadQueue: the ids of the last 100 that arrived


class Answer(Message, frozen=True):
    """Replied to with Typing and then Outcome."""

    session: str
    choice: str
    prompt: str | None = None  # refuse unless the prompt with this id is open
    private: bool = False  # the choice was on no command line, so it may be a secret


class Choose(Message, frozen=True):
    """An Answer with several choices, or with text. Replied to with Typing and then Outcome."""

    session: str
    choices: list[str]  # at a multi-select, exactly these end up ticked
    text: str | None = None  # for the field that the option opens, or else the message that follows a refusal
    prompt: str | None = None
    private: bool = False


class PressKeys(Message, frozen=True):
    """Replied to with Typing and then Outcome."""

    session: str
    keys: list[str]
    prompt: str | None = None  # refuse unless the prompt with this id is open; if it is empty, unless none is


class Interrupt(Message, frozen=True):
    """Replied to with Typing and then Outcome."""

    session: str


class Typing(Message, frozen=True):
    """Until this has come nothing was typed, so a request whose connection broke may be repeated. It may come twice."""


class Outcome(Message, frozen=True):
    session: SessionInfo
    output: str = ""  # what the program printed in the turn that was waited for
    acted: bool = True  # false if there was nothing to interrupt
    ready: bool = False  # after Wait: it wants a message, and asks nothing in particular
    incomplete: bool = False  # some of the output may be missing


class WatchInbox(Message, frozen=True):
    """Replied to with a stream of Inbox, Bell, and Happened for each alert."""

    loads: bool = False  # also send Loads, every few seconds while they change


class Loads(Message, frozen=True):
    sessions: dict[str, Load]  # by id, for all that have a scope


class Inbox(Message, frozen=True):
    sessions: list[SessionInfo]
    branches: dict[str, str]  # by folder
    alerts: list[OpenAlert] | None = None  # null from a daemon that is too old to list them


class WatchWorker(Message, frozen=True):
    """Replied to with a stream of FromWorker, which begins with what it has shown lately."""

    session: str


class TestAlert(Message, frozen=True):
    """Replied to with Status, once the desktop has had a moment to take it."""


class Locate(Message, frozen=True):
    """Replied to with Whereabouts."""

    session: str | None = None


class Whereabouts(Message, frozen=True):
    origin: Literal["person", "agent"]  # of this connection
    cwd: bytes | None = None  # of the session
    tools: list[ui.ToolInfo] | None = None  # its manual tools, if it is a live worker
    typed_by: Literal["person", "agent"] = "person"  # who typed what is on its prompt
    why: str = ""  # this connection counts as an agent's, where that may be a surprise
    agent: str = ""  # which agent this connection is, if it is one


class CallTool(Message, frozen=True):
    """Run a manual tool in a worker. Replied to with ToolDone, which has the request if approval is needed."""

    session: str
    name: str
    arguments: dict[str, Any] = {}
    approved: bool = False


class ToolDone(Message, frozen=True):
    outcome: ui.ToolOutcome


class Serve(Message, frozen=True):
    """From a worker. Replied to with Done; then it sends FromWorker, and gets ForWorker."""

    session: str
    present: list[ui.ToUser]  # what it has shown lately, its status, its tools and its open requests


class FromWorker(Message, frozen=True):
    event: ui.ToUser


class ForWorker(Message, frozen=True):
    """Replied to with a Receipt of that number."""

    number: int
    message: ui.ToWorker


class Receipt(Message, frozen=True):
    number: int
    accepted: bool
    outcome: ui.ToolOutcome | None = None


class ReadHistory(Message, frozen=True):
    """Replied to with History."""

    session: str | None = None
    limit: Annotated[int, Meta(ge=1)] | None = None  # the newest so many


class History(Message, frozen=True):
    entries: list[HistoryEntry]  # oldest first


class MarkSeen(Message, frozen=True):
    """Clear the mark of a finished turn or an exit. Replied to with the Sessions that it was asked for."""

    session: str | None = None  # all, if none is given


class Mute(Message, frozen=True):
    """Hold alerts back. Replied to with the Sessions that it was asked for."""

    session: str | None = None  # all, and those that start meanwhile, if none is given
    seconds: Annotated[float, Meta(gt=0)] | None = None  # until Unmute, if none are given


class Unmute(Message, frozen=True):
    """Replied to with the Sessions that it was asked for."""

    session: str | None = None  # all, if none is given


class FindPlaces(Message, frozen=True):
    """Replied to with Places."""

    session: str


class Places(Message, frozen=True):
    session: SessionInfo
    places: list[Place]  # where it is shown, the last used first


class Kill(Message, frozen=True):
    session: str


class Remove(Message, frozen=True):
    session: str


class Rename(Message, frozen=True):
    session: str
    name: str


class Restart(Message, frozen=True):
    """Replied to with Sessions."""

    session: str
    caller: Caller


class Resume(Message, frozen=True):
    """Restart a session in its own conversation, however it ended. Replied to with Sessions."""

    session: str
    caller: Caller


class RestartAll(Message, frozen=True):
    """Resume the agents and workers that a reboot or a logout ended. Replied to with Sessions."""

    caller: Caller


class Explain(Message, frozen=True):
    """Replied to with Explanation."""

    session: str
    with_case: bool = False


class Explanation(Message, frozen=True):
    session: SessionInfo
    profile: str | None
    decided_by: str
    findings: list[Finding]
    case: str | None = None  # the screen and all evidence, as a recording


class Report(Message, frozen=True):
    session: str
    state: ReportedState
    message: str = ""
    options: list[str] = []
    secret: bool = False


class GetStatus(Message, frozen=True):
    """Replied to with Status."""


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
    muted_until: float | None = None  # if all sessions are
    keeper_allows_scopes: bool = False  # one of the first release does not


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


class Leave(Message, frozen=True):
    """Send what is still to be shown, and then Exited if the program has, or else Done."""


class Progress(Message, frozen=True):
    """The client is still writing earlier output to a slow terminal."""


class Resize(Message, frozen=True):
    size: Size


class Focus(Message, frozen=True):
    focused: bool


class Learnt(Message, frozen=True):
    terminal: TerminalFacts
    ssh_agent: bytes | None = None  # if the terminal has another one now


class ShowNotice(Message, frozen=True):
    """Lay a line of text over the bottom row for a moment."""

    text: str


class NextSession(Message, frozen=True):
    """Move on to the next session that needs the user. A new Attached follows, or a notice."""


ViewerMessage = Input | EndOfInput | Leave | Progress | Resize | Focus | Learnt | ShowNotice | NextSession
Request = (
    Run
    | RunWithLimit
    | List
    | ReadScreen
    | ReadLast
    | ReadDiff
    | Follow
    | Wait
    | Send
    | Enqueue
    | ReadQueue
    | CancelQueued
    | Answer
    | Choose
    | PressKeys
    | Interrupt
    | ReadHistory
    | WatchInbox
    | WatchWorker
    | TestAlert
    | Locate
    | CallTool
    | Serve
    | MarkSeen
    | Mute
    | Unmute
    | FindPlaces
    | Kill
    | Remove
    | Rename
    | Restart
    | Resume
    | RestartAll
    | Explain
    | Report
    | GetStatus
    | Reload
    | Shutdown
    | Subscribe
    | Attach
)
WorkerMessage = FromWorker | Receipt
ClientMessage = Hello | Request | ViewerMessage | WorkerMessage
DaemonMessage = (
    Welcome
    | Done
    | Failure
    | Closing
    | Sessions
    | ScreenText
    | Last
    | Patch
    | Queue
    | Sight
    | Typing
    | Outcome
    | History
    | Whereabouts
    | Places
    | ToolDone
    | ForWorker
    | FromWorker
    | Inbox
    | Loads
    | Explanation
    | Status
    | Happened
    | Bell
    | Attached
    | Redraw
    | Output
    | Exited
)
