"""A conversation, and its file. Each of the model's turns is kept in no provider's form, and also as it came."""

from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from golemd import storage

FORMAT_VERSION = 2
_NO_RESULT = "[Interrupted] No result was recorded; the tool may or may not have run."
_WITHHELD = "[The result is withheld, because the provider refused the request that held it.]"
_FORMAT_1_NOTE = "[The user ran "


class ToolCall(Struct):
    id: str
    name: str
    arguments: str = ""  # JSON, as the model wrote it

    def parsed(self) -> dict[str, Any] | None:
        try:
            return msgspec.json.decode(self.arguments.strip() or "{}", type=dict[str, Any])
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            return None

    @property
    def valid_arguments(self) -> str:
        """The arguments to send back. Servers parse them, and refuse a history with malformed ones."""
        return self.arguments if self.parsed() else "{}"


class UserTurn(Struct, tag="user"):
    text: str
    kind: Literal["message", "note", "summary"] = "message"  # only a message was written by the user

    def __post_init__(self) -> None:
        self.text = self.text.encode(errors="replace").decode()  # a lone surrogate can be neither stored nor sent


class Original(Struct):
    """A turn as its provider sent it, with the reasoning that only that provider can read."""

    source: str  # a digest of the API, the server and the model; empty once they have refused to take it back
    parts: list[dict[str, Any]] = []  # blocks, items or one message, with the calls in the order of the turn's
    prefix: str = ""  # a digest of all that came before it, where the provider binds reasoning to that


class ModelTurn(Struct, tag="model"):
    text: str = ""
    calls: list[ToolCall] = []
    thinking: list[dict[str, str]] = []  # from format 1, which lost the blocks' order, so they are never sent
    original: Original | None = None


class ToolResult(Struct, tag="result"):
    call_id: str
    text: str
    is_error: bool = False


Entry = UserTurn | ModelTurn | ToolResult


class Usage(Struct):
    """Tokens, as providers count them. `input` includes `cached`, and `output` includes reasoning."""

    input: int = 0
    cached: int = 0
    output: int = 0

    @property
    def total(self) -> int:
        return self.input + self.output

    def add(self, other: "Usage") -> None:
        self.input += other.input
        self.cached += other.cached
        self.output += other.output


class Measurement(Struct):
    """What the last reply's usage said of the conversation's size. It holds while the conversation only grows."""

    setup: str  # a digest of the model, the instructions and the tools
    entries: int  # how many were sent
    input: int
    output: int
    least_input: int  # what any later request must count for those entries, if the server reads them all


class Conversation(Struct, kw_only=True):
    version: int = FORMAT_VERSION
    model: str | None = None  # if the user has switched to one
    settings: dict[str, Any] = {}  # those that the user has changed with /set
    entries: list[Entry] = []
    measurement: Measurement | None = None
    usage: Usage = field(default_factory=Usage)  # of all requests, those of sub-workers included
    delegated_tokens: int = 0  # the sub-workers' share

    def close_calls(self) -> None:
        """Give each unanswered tool call a result, because providers refuse a history without one."""
        answered = set()
        for entry in reversed(self.entries):
            if isinstance(entry, ToolResult):
                answered.add(entry.call_id)
                continue
            for call in entry.calls if isinstance(entry, ModelTurn) else ():
                if call.id not in answered:
                    self.entries.append(ToolResult(call.id, _NO_RESULT, True))
            return

    def rewrite(self, entries: list[Entry]) -> None:
        self.entries, self.measurement = entries, None

    def withdraw_messages(self) -> int:
        """Take out the messages and notes that the model has not answered, and return how many there were."""
        kept = list(self.entries)
        while kept and isinstance(last := kept[-1], UserTurn) and last.kind != "summary":
            kept.pop()
        count = len(self.entries) - len(kept)
        self.rewrite(kept)
        return count

    def withhold_results(self) -> int:
        """Blank the results at the end of the conversation, and return how many there were."""
        count = 0
        for entry in reversed(self.entries):
            if not isinstance(entry, ToolResult):
                break
            entry.text, count = _WITHHELD, count + (entry.text != _WITHHELD)
        return count


def load_conversation(path: Path) -> Conversation | None:
    """Return the conversation stored at `path`, if there is one. Raises StorageError."""
    if not (conversation := storage.load(path, Conversation, FORMAT_VERSION)):
        return None
    for entry in conversation.entries if conversation.version == 1 else ():
        if isinstance(entry, UserTurn) and entry.text.startswith(_FORMAT_1_NOTE):
            entry.kind = "note"
    conversation.version = FORMAT_VERSION
    conversation.close_calls()
    return conversation
