"""How full a model's context is. With no tokenizer here, it goes by the last reply's usage and estimates the rest."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from golemd.worker.conversation import Conversation, Entry, Measurement, ModelTurn, Usage, UserTurn
from golemd.worker.models.exchange import ToolOffer, digest

ASSUMED_CONTEXT_TOKENS = 200_000
BYTES_PER_TOKEN = 3.5
_ENTRY_BYTES = 20  # for its role and its markers
_NEARLY_FULL = 0.8
_END_OF_THOUGHT = "</think>"  # some servers leave reasoning in the text, and strip it from earlier turns
_WORD = re.compile(r"\w+")
_ALWAYS_FITS = 1800  # tokens; the smallest default context of any server is 2,048
_TOLERANCE = 0.95


class Setup(NamedTuple):
    """All of a request but the conversation."""

    model: str
    system: str
    tools: Sequence[ToolOffer]

    @property
    def size(self) -> int:
        return len(self.system.encode()) + len(msgspec.json.encode(self.tools))


def size_of(entries: Iterable[Entry]) -> int:
    """Return the bytes of the entries' texts and calls."""
    return sum(len(text.encode()) + _ENTRY_BYTES for text in _texts(entries))


def latest_message(entries: Sequence[Entry]) -> Sequence[Entry]:
    """Return the user's latest message, if there is one. It is never shortened."""
    return [entry for entry in entries if isinstance(entry, UserTurn) and entry.kind == "message"][-1:]


class Gauge(NamedTuple):
    """A conversation's next request, held against a context of `size` tokens."""

    conversation: Conversation
    setup: Setup
    size: int

    @property
    def tokens(self) -> int:
        """About how many tokens the request has."""
        entries = self.conversation.entries
        if not (last := _measurement(self.conversation, self.setup)):
            return round(self.all_bytes / BYTES_PER_TOKEN)
        later, reply = entries[last.entries :], 0
        if last.output and later and isinstance(later[0], ModelTurn):
            later, reply = later[1:], last.output
        return max(last.input, last.least_input) + reply + round(size_of(later) / BYTES_PER_TOKEN)

    @property
    def can_fit(self) -> bool:
        """Whether the request may fit once all is compacted that can be. The estimate is high for prose."""
        return self._fixed_bytes / BYTES_PER_TOKEN < self.size * 1.25

    def room(self, tokens: float) -> int:
        """Return the bytes that `tokens` leave for the part of the conversation that can be compacted."""
        density = min(self.all_bytes / max(self.tokens, 1), BYTES_PER_TOKEN)
        return max(round(tokens * density) - self._fixed_bytes, 0)

    def is_nearly_full(self, reply_tokens: int) -> bool:
        limit = max(min(self.size * _NEARLY_FULL, self.size - reply_tokens), self.size / 2)
        return self.tokens > limit and self.can_fit

    @property
    def all_bytes(self) -> int:
        return self.setup.size + size_of(self.conversation.entries)

    @property
    def _fixed_bytes(self) -> int:
        return self.setup.size + size_of(latest_message(self.conversation.entries))


def measure(conversation: Conversation, setup: Setup, usage: Usage) -> bool:
    """Note the usage of a request that held the whole conversation. Return whether the server dropped a part of it.

    A word is at least one token. So a request counts at least its words, and at least the last request's tokens and the
    words added since. A server that counts fewer has not read it all.
    """
    if not usage.input:
        return False
    entries, last = conversation.entries, _measurement(conversation, setup)
    least = last.least_input + _words(entries[last.entries :]) if last else _words([UserTurn(setup.system), *entries])
    lasting = usage.input - _reasoning_bytes(entries) // 2  # a server may count reasoning now, and leave it out later
    conversation.measurement = Measurement(digest(setup), len(entries), usage.input, usage.output, max(least, lasting))
    may_not_fit = max(least, (setup.size + size_of(entries)) / BYTES_PER_TOKEN) > _ALWAYS_FITS
    # A server keeps the instructions and the last message, or else half its context. A lower count is a made-up one.
    is_real = usage.input >= min(_words([UserTurn(setup.system), *entries[-1:]]), _ALWAYS_FITS // 2)
    return may_not_fit and is_real and usage.input < least * _TOLERANCE


def _measurement(conversation: Conversation, setup: Setup) -> Measurement | None:
    last = conversation.measurement
    return last if last and last.setup == digest(setup) and last.entries <= len(conversation.entries) else None


def _texts(entries: Iterable[Entry]) -> Iterator[str]:
    for entry in entries:
        yield entry.text
        for call in entry.calls if isinstance(entry, ModelTurn) else ():
            yield f"{call.name} {call.valid_arguments}"


def _reasoning_bytes(entries: Iterable[Entry]) -> int:
    turns = [entry for entry in entries if isinstance(entry, ModelTurn)]
    inline = sum(len(turn.text.rpartition(_END_OF_THOUGHT)[0].encode()) for turn in turns)
    return inline + len(msgspec.json.encode([turn.original.parts for turn in turns if turn.original]))


def _words(entries: Iterable[Entry]) -> int:
    """Count the words that every server reads. In other scripts than ASCII, only spaces are sure to part tokens."""
    pieces = (piece for text in _texts(entries) for piece in text.rpartition(_END_OF_THOUGHT)[2].split())
    return sum(len(_WORD.findall(piece)) if piece.isascii() else 1 for piece in pieces)
