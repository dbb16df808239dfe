"""A conversation in no provider's form, and its file."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from golemd import storage

FORMAT_VERSION = 1
_MAX_STORED_BYTES = 16 * 1024 * 1024
_NO_RESULT = "[Interrupted] No result was recorded; the tool may or may not have run."


class ToolCall(Struct):
    id: str
    name: str
    arguments: str = ""  # JSON, as the model wrote it

    def parsed(self) -> dict[str, Any] | None:
        try:
            return msgspec.json.decode(self.arguments.strip() or "{}", type=dict[str, Any])
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            return None


class UserTurn(Struct, tag="user"):
    text: str


class ModelTurn(Struct, tag="model"):
    text: str = ""
    calls: list[ToolCall] = []
    thinking: list[dict[str, str]] = []  # Anthropic wants these blocks back as they came


class ToolResult(Struct, tag="result"):
    call_id: str
    text: str
    is_error: bool = False


Entry = UserTurn | ModelTurn | ToolResult


class Conversation(Struct, kw_only=True):
    version: int = FORMAT_VERSION
    model: str | None = None  # if the user has switched to one
    entries: list[Entry] = []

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


def load_conversation(path: Path) -> Conversation | None:
    """Return the conversation stored at `path`, if there is one. Raises StorageError."""
    if conversation := storage.load(path, Conversation, FORMAT_VERSION):
        conversation.close_calls()
    return conversation


def store_conversation(path: Path, conversation: Conversation) -> None:
    """Store the conversation, less its oldest turns if no model's context could hold it. Raises OSError."""
    entries = conversation.entries
    while len(msgspec.json.encode(entries)) > _MAX_STORED_BYTES:
        later = (
            index for index, entry in enumerate(entries) if index > len(entries) // 4 and isinstance(entry, UserTurn)
        )
        entries = entries[next(later, len(entries)) :]
    storage.store(path, msgspec.structs.replace(conversation, entries=entries))
