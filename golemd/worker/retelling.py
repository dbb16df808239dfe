"""A stored conversation, as the events that show it."""

import secrets
from collections.abc import Sequence

from msgspec.structs import replace

from golemd.protocol import ui
from golemd.protocol.text import one_line
from golemd.worker.agent import task_of
from golemd.worker.conversation import Entry, ModelTurn, ToolResult, UserTurn

_RECALLED_MESSAGES = 6
_ROLES: dict[str, ui.Role] = {"message": "user", "note": "user", "summary": "notice"}


def retell(entries: Sequence[Entry]) -> list[ui.Shown]:
    """Return the messages and the tool calls. What sub-workers did is not stored, only what they returned."""
    results = {entry.call_id: entry for entry in entries if isinstance(entry, ToolResult)}
    events: list[ui.Shown] = []
    for entry in entries:
        if not isinstance(entry, ToolResult) and entry.text:
            role: ui.Role = _ROLES[entry.kind] if isinstance(entry, UserTurn) else "assistant"
            events.append(ui.ChatMessage(secrets.token_hex(6), role, entry.text))
        for call in entry.calls if isinstance(entry, ModelTurn) else ():
            if result := results.get(call.id):
                events.append(replace(task_of(call), state="failed" if result.is_error else "done", detail=result.text))
    return events


def last_words(entries: Sequence[Entry]) -> list[ui.ChatMessage]:
    """Return the last few messages, with all but the model's on one line."""
    said = [event for event in retell(entries) if isinstance(event, ui.ChatMessage)][-_RECALLED_MESSAGES:]
    return [replace(each, text=one_line(each.text, 300)) if each.role != "assistant" else each for each in said]
