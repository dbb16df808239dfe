"""Telling which chat log is a session's own, for an agent that does not say. There is no I/O here.

A log is the session's if it got the text that was submitted there, just after that Enter, and no other session can
have sent it. After a switch of conversations that sends nothing, it is the one whose end the screen shows.
Where the evidence fits several, the answer is none of them.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from golemd.conversation.entries import Entry, Tail
from golemd.protocol.text import squeeze

_TELLING = 20  # so many characters tell a text by themselves
_LONG_REPLY = 200  # the message before such a reply may have left the screen


class Submitted(NamedTuple):
    at: float
    until: float  # by when the agent must have logged it
    forms: tuple[str, ...]  # the text as typed and as shown; each may be only a part of it

    def explains(self, message: Entry) -> bool:
        if not self.at <= message.time <= self.until:
            return False
        whole, forms = _letters(message.text), map(_letters, self.forms)
        return any(form == whole or (len(form) >= _TELLING and form in whole) for form in forms if form)


class Peer(NamedTuple):
    """Another live session of the same agent."""

    conversation: str | None
    submitted: Sequence[Submitted]  # and not yet found in a log


def receivers(tails: Mapping[str, Tail], submitted: Sequence[Submitted]) -> list[str]:
    """Return the conversations that got what was submitted."""
    return [key for key, tail in tails.items() if _explained(tail, submitted)]


def sole_receiver(tails: Mapping[str, Tail], submitted: Sequence[Submitted], peers: Collection[Peer]) -> str | None:
    """Return the one conversation that got what was submitted, and that no peer can have sent it to."""
    taken, rivals = {peer.conversation for peer in peers}, [each for peer in peers for each in peer.submitted]
    own = [
        key
        for key, tail in tails.items()
        if key not in taken and set(_explained(tail, submitted)) - set(_explained(tail, rivals))
    ]
    return own[0] if len(own) == 1 else None


def best_shown(tails: Mapping[str, Tail], screen: str) -> list[str]:
    """Return the conversations whose last exchange stands lowest on the screen. Several may end alike."""
    shown = _letters(screen)
    places = {key: place for key, tail in tails.items() if (place := _place(tail, shown))}
    return [key for key, place in places.items() if place == max(places.values())]


def _explained(tail: Tail, submitted: Sequence[Submitted]) -> list[Entry]:
    return [message for message in tail.messages if any(each.explains(message) for each in submitted)]


def _place(tail: Tail, shown: str) -> tuple[int, int, int] | None:
    """Return where the reply ends, and where its message ends and how much of that shows, or None if not shown."""
    reply, message = _letters(tail.reply), _letters(tail.messages[0].text) if tail.messages else ""
    end = reply[-_TELLING:]
    if not end or (reply_at := shown.rfind(end)) < 0:
        return None
    before = shown[: max(reply_at + len(end) - len(reply) // 2, 0)]
    for part in (message, message[-_TELLING:]):
        if part and (message_at := before.rfind(part)) >= 0:
            return reply_at + len(end), message_at + len(part), len(part)
    if len(reply) >= _LONG_REPLY and reply[-_LONG_REPLY:][:_TELLING] in shown[:reply_at]:
        return reply_at + len(end), 0, 0
    return None


def _letters(text: str) -> str:
    """Return what is left of `text` however it is wrapped, framed or rendered from Markdown."""
    return re.sub(r"[\W_]+", "", text) or squeeze(text)
