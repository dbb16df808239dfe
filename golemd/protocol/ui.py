"""What a worker and its user interfaces say to each other. The daemon relays these as they are."""

from typing import Any, Literal

from msgspec import Struct

Role = Literal["user", "assistant", "notice", "error", "result"]
Decision = Literal["yes", "no", "remember"]
DECISIONS: dict[Decision, str] = {"yes": "Yes", "no": "No", "remember": "Remember for this session"}


class _Tagged(Struct, frozen=True, tag_field="type", tag=str.lower):
    pass


class Field(Struct, frozen=True):
    """One argument of a tool, as a form or a flag shows it."""

    name: str
    kind: Literal["text", "number", "boolean", "select", "json"]
    required: bool
    default: Any = None
    description: str = ""
    options: list[Any] = []

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")


class ToolInfo(Struct, frozen=True):
    name: str
    label: str
    category: str
    description: str
    mode: Literal["llm", "manual", "both"]
    fields: list[Field]


class ChatMessage(_Tagged, frozen=True):
    """Pieces with one id are one message. The last piece, which may be empty, is not partial."""

    id: str
    role: Role
    text: str
    partial: bool = False
    starts_over: bool = False  # the conversation before it has been cleared


class TaskProgress(_Tagged, frozen=True):
    """A tool call or a sub-worker has started or ended."""

    id: str
    title: str
    state: Literal["running", "done", "failed", "denied", "interrupted", "abandoned"]
    parent: str | None = None  # the sub-worker that it belongs to
    depth: int = 0
    is_worker: bool = False
    detail: str = ""  # its result
    arguments: str = ""  # as JSON


class WorkerStatus(_Tagged, frozen=True):
    name: str
    model: str
    busy: bool = False
    error: str | None = None  # what the last turn ended with
    interrupted: bool = False  # the last turn was
    tokens: int = 0  # used by this conversation, in requests and replies
    delegated_tokens: int = 0  # the sub-workers' share of those


class Diff(_Tagged, frozen=True):
    path: str
    text: str  # unified
    id: str = ""  # given on its way to the daemon, unless it is part of a request


class ManualTools(_Tagged, frozen=True):
    tools: list[ToolInfo]


class InputRequest(_Tagged, frozen=True):
    """With no question it is the worker's own prompt."""

    id: str
    question: str = ""
    options: list[str] = []
    person_only: bool = False  # an agent may not answer it


class ApprovalRequest(_Tagged, frozen=True):
    id: str
    question: str
    details: str  # the command or the arguments
    diff: Diff | None = None
    person_only: bool = False  # an agent may not answer it

    @property
    def context(self) -> str:
        return "\n".join(filter(None, (self.details, self.diff.text.rstrip("\n") if self.diff else "")))


class RequestClosed(_Tagged, frozen=True):
    """It was answered, perhaps elsewhere, or withdrawn."""

    id: str


class UserInput(_Tagged, frozen=True):
    text: str
    request: str | None = None  # the question that it answers; none for a message
    origin: Literal["person", "agent", "terminal"] = "person"  # who typed at the terminal is known to the daemon


class ApprovalReply(_Tagged, frozen=True):
    request: str
    decision: Decision


class ToolRequest(_Tagged, frozen=True):
    name: str
    arguments: dict[str, Any]
    approval: Literal["given", "ask", "return"] = "ask"  # `return` gives the ApprovalRequest back to the caller
    origin: Literal["person", "agent"] = "person"


class ToolOutcome(_Tagged, frozen=True):
    state: Literal["done", "failed", "denied", "interrupted", "abandoned"]
    text: str
    unapproved: ApprovalRequest | None = None
    wrong_fields: dict[str, str] = {}  # what is wrong with an argument, by its name


class InterruptRequest(_Tagged, frozen=True):
    pass


Shown = ChatMessage | TaskProgress | Diff  # what a conversation is made of
ToUser = ChatMessage | TaskProgress | WorkerStatus | Diff | ManualTools | InputRequest | ApprovalRequest | RequestClosed
ToWorker = UserInput | ApprovalReply | ToolRequest | InterruptRequest
