"""The entries of a chat log, and the exchange that they end in. There is no I/O here."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Literal, NamedTuple

from golemd.detect.profiles.conversation import ChatLogRules, Role
from golemd.detect.profiles.profile import compile_pattern
from golemd.protocol.text import printable

MAX_REPLY_CHARACTERS = 4_000_000
_MATCHED_CHARACTERS = 1000
_MILLISECONDS_FROM = 1e11


class Entry(NamedTuple):
    role: Role | Literal["gap"]  # a gap stands for what could not be read
    text: str = ""
    time: float = 0
    key: str = ""  # a later entry with the same key takes this one's place


GAP = Entry("gap")


class Tail(NamedTuple):
    """The end of a conversation."""

    messages: list[Entry]  # oldest first
    reply: str
    replied_at: float
    is_complete: bool


def read_tail(newest_first: Iterable[Entry], since: float | None) -> Tail:
    """Return the messages and the reply from the time `since` on, or else the last message that has a reply."""
    messages: list[Entry] = []
    pieces: list[str] = []
    known: set[tuple[str, str]] = set()
    has_gap, is_finished, replied_at, room = False, None, 0.0, MAX_REPLY_CHARACTERS
    for entry in newest_first:
        if entry.role == "gap":
            has_gap = True
        elif since is not None and entry.time < since:
            break
        elif entry.key and (entry.key, entry.role) in known:
            continue
        elif entry.role == "message":
            messages.append(entry)
            if since is None and pieces:
                break
            is_finished = None if since is None else bool(is_finished)
        else:
            is_finished = entry.role == "reply" if is_finished is None else is_finished
            if (text := entry.text.strip("\n").rstrip()) and room > 0:
                pieces.append(text[-room:])
                replied_at = max(replied_at, entry.time)
            room -= len(text)
        known.add((entry.key, entry.role))
    reply = printable("\n\n".join(reversed(pieces)))
    return Tail(messages[::-1], reply, replied_at, bool(is_finished) and not has_gap and room >= 0)


def entries_of(line: object, rules: ChatLogRules, default_time: float) -> list[Entry]:
    """Return what one decoded JSON line stands for, in the order of the rules."""
    found = []
    for rule in rules.entries:
        if all(_has(line, *each) for each in rule.when.items()) and not any(
            _has(line, *each) for each in rule.unless.items()
        ):
            text = "\n".join(piece for piece in values_at(line, rule.text) if isinstance(piece, str))
            if text or rule.role == "step":
                time = as_time(next(values_at(line, rules.time_key), None)) or default_time
                found.append(Entry(rule.role, text, time, str(next(values_at(line, rules.entry_key), ""))))
    return found


def values_at(value: object, key: str) -> Iterator[object]:
    """Yield the values under a dotted key, through any arrays. A string counts as a block that has it as `text`."""
    name, _, rest = key.partition(".")
    for each in value if isinstance(value, list) else [value]:
        if isinstance(each, str) and key == "text":
            yield each
        elif isinstance(each, dict) and name in each:
            yield from values_at(each[name], rest) if rest else [each[name]]


def as_time(value: object) -> float | None:
    """Read an ISO time, or seconds or milliseconds since the epoch. A whole second counts as its end."""
    try:
        number = datetime.fromisoformat(value).timestamp() if isinstance(value, str) else value
        if not isinstance(number, int | float):
            return None
        return number / 1000 if number > _MILLISECONDS_FROM else number + 0.999 * (number % 1 == 0)
    except (ValueError, OverflowError):
        return None


def _has(line: object, key: str, pattern: str) -> bool:
    texts = (
        value[:_MATCHED_CHARACTERS] if isinstance(value, str) else str(value).lower()
        for value in values_at(line, key)
        if not isinstance(value, dict | list)
    )
    return any(compile_pattern(pattern).fullmatch(text.encode(errors="replace").decode()) for text in texts)
