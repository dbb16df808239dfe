"""Which of a prompt's options a notification offers, and the action keys that stand for them."""

import re
from typing import NamedTuple

from golemd.approval import Offer, Shown, in_button_order, offer, refuses
from golemd.protocol.model import Prompt
from golemd.protocol.text import one_line

OPEN = "default"  # the action of a click on the notification itself
OPEN_BUTTON = "open"  # does the same
INLINE_REPLY = "inline-reply"  # servers that offer it show a field in place of this action
TOO_SOON = "too soon"  # stands for a button that was pressed just as the notification's words changed
_MAX_BUTTONS = 3  # GNOME shows no more
_LABEL_CHARACTERS = 40


class Button(NamedTuple):
    session_id: str
    prompt_id: str
    option: int

    @property
    def key(self) -> str:
        """The button's action key. It holds the prompt's id, so a click can only mean the prompt that was shown."""
        return f"answer:{self.session_id}:{self.prompt_id}:{self.option}"

    @classmethod
    def parse(cls, key: str) -> "Button | None":
        found = re.fullmatch(r"answer:(\w+):(\w+):([0-9]{1,4})", key)
        return cls(found[1], found[2], int(found[3])) if found else None


class ReplyTo(NamedTuple):
    """What text that is typed into a notification is meant for."""

    session_id: str
    prompt_id: str | None  # or else it is the next message
    since: float  # when the state that the notification tells of began


def offer_for(prompt: Prompt, *, shown_whole: bool) -> Offer:
    """Return what a notification may offer. `shown_whole` says that its body holds the question and the context."""
    labels = [index for index, label in enumerate(prompt.options) if len(label) <= _LABEL_CHARACTERS]
    return offer(prompt, Shown(shown_whole, labels, works_forms=False))


def buttons_for(session_id: str, prompt: Prompt, offered: Offer) -> tuple[tuple[str, str], ...]:
    """Return each button's action key and label."""
    if prompt.form or prompt.multiple:
        return ((OPEN_BUTTON, "Open the form"),)
    options = in_button_order(prompt, offered.options)
    refusals = [index for index in options if refuses(prompt.options[index])]
    kept = refusals[:1] or options[-1:]  # in a language that we do not know, the last is the likeliest refusal
    kept += [index for index in options if index not in kept][: _MAX_BUTTONS - 1]
    return tuple(
        (Button(session_id, prompt.id, index).key, one_line(prompt.options[index], _LABEL_CHARACTERS))
        for index in options
        if index in kept
    )
