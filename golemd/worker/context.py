"""How full a model's context is. With no tokenizer here, it goes by the last reply's usage and estimates the rest."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from golemd.worker.conversation import Conversation, Entry, Measurement, ModelTurn, Usage
from golemd.worker.models.exchange import ToolOffer, digest

ASSUMED_CONTEXT_TOKENS = 200_000
BYTES_PER_TOKEN = 3.5
_ENTRY_BYTES = 20  # for its role and its markers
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


def estimate_tokens(conversation: Conversation, setup: Setup) -> int:
    """Return about how many tokens the next request has."""
    if not (last := _measurement(conversation, setup)):
        return round((setup.size + size_of(conversation.entries)) / BYTES_PER_TOKEN)
    later, reply = conversation.entries[last.entries :], 0
    if last.output and later and isinstance(later[0], ModelTurn):
        later, reply = later[1:], last.output
    return max(last.input, last.least_input) + reply + round(size_of(later) / BYTES_PER_TOKEN)


def measure(conversation: Conversation, setup: Setup, usage: Usage) -> bool:
    """Note the usage of a request that held the whole conversation. Return whether the server dropped a part of it.

    A word is at least one token. So a request counts at least its words, and at least the last request's tokens and the
    words added since. A server that counts fewer has not read it all.
    """
    if not usage.input:
        return False
    entries, last = conversation.entries, _measurement(conversation, setup)
    if last:
        least = last.least_input + _words(_texts(entries[last.entries :]))
    else:
        least = _words([setup.system, *_texts(entries)])
    # A server may count the reasoning that it is sent back, and leave it out later.
    originals = [entry.original.parts for entry in entries if isinstance(entry, ModelTurn) and entry.original]
    lasting = usage.input - len(msgspec.json.encode(originals)) // 2
    conversation.measurement = Measurement(digest(setup), len(entries), usage.input, usage.output, max(least, lasting))
    may_not_fit = max(least, (setup.size + size_of(entries)) / BYTES_PER_TOKEN) > _ALWAYS_FITS
    # A server keeps the instructions and the last message, or else half its context. A lower count is a made-up one.
    is_real = usage.input >= min(_words([setup.system, *_texts(entries[-1:])]), _ALWAYS_FITS // 2)
    return may_not_fit and is_real and usage.input < least * _TOLERANCE


def _measurement(conversation: Conversation, setup: Setup) -> Measurement | None:
    last = conversation.measurement
    return last if last and last.setup == digest(setup) and last.entries <= len(conversation.entries) else None


def _texts(entries: Iterable[Entry]) -> Iterator[str]:
    for entry in entries:
        yield entry.text
        for call in entry.calls if isinstance(entry, ModelTurn) else ():
            yield f"{call.name} {call.valid_arguments}"


def _words(texts: Iterable[str]) -> int:
    return sum(len(_WORD.findall(text)) for text in texts)
