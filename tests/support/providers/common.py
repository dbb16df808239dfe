"""What the imitated providers share: a request and a reply in no provider's form, and the rules that all enforce."""

import itertools
import json
import re
import threading
from dataclasses import dataclass, field

ids = itertools.count()


class RejectedError(Exception):
    """A request that the real provider answers with this status, message and code."""

    def __init__(self, message, status=400, code=None):
        super().__init__(message)
        self.status, self.code = status, code


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)  # of (name, arguments); arguments in a string are sent as they are
    status: int = 200
    ending: str = "whole"  # or "dropped", "never" or "overloaded"
    barrier: threading.Barrier | None = None
    stop: str | None = None  # in the provider's own word; or "limit", "refusal" or "filter" for each one's way
    code: str | None = None  # of an error


@dataclass
class Request:
    model: str
    system: str
    tools: dict
    turns: list  # of (kind, text or id, result): user, assistant, call or result
    body: dict
    api: str
    counted: int = 0  # the tokens that the server says it read

    def texts(self, kind):
        return [turn[-1] for turn in self.turns if turn[0] == kind]

    @property
    def tokens(self):
        return count_tokens(self.system, list(self.tools), [turn[-1] for turn in self.turns])


def count_tokens(*values):
    """A token for each run of up to four letters, and for each run of other marks."""
    return len(re.findall(r"\w{1,4}|[^\w\s]+", " ".join(map(str, values))))


def check_turns(turns, *, may_end_with_reply=False):
    unanswered, seen = [], set()
    for kind, key, *_ in turns:
        if kind == "call":
            if key in seen or not key:
                raise RejectedError(f"the call id {key!r} is empty or used twice")
            unanswered.append(key)
            seen.add(key)
        elif kind == "result":
            if key not in unanswered:
                raise RejectedError(f"No tool call found for function call output with call_id {key}.")
            unanswered.remove(key)
        elif not key.strip():
            raise RejectedError("messages: text content blocks must contain non-whitespace text")
        elif unanswered and kind == "user":
            break
    if unanswered:
        raise RejectedError(f"No tool output found for function call {unanswered[0]}.")
    if turns[0][0] != "user" or (turns[-1][0] == "assistant" and not may_end_with_reply):
        raise RejectedError("The conversation must start and end with a user message.")


def parsed_arguments(text):
    try:
        return json.loads(text)
    except ValueError:
        raise RejectedError(f"Failed to parse tool call arguments as JSON: {text}") from None


def as_json(value):
    return value if isinstance(value, str) else json.dumps(value)


def halves(value):
    text = as_json(value)
    return filter(None, (text[: len(text) // 2], text[len(text) // 2 :]))


def event(kind, /, **data):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n"
