"""Which of a prompt's options a notification offers, and the action keys that stand for them."""

import re
from typing import NamedTuple

from golemd.protocol.model import Prompt
from golemd.protocol.text import one_line
from golemd.vocabulary import DEFAULT, pattern

OPEN = "default"  # the action of a click on the notification itself
_MAX_BUTTONS = 3  # GNOME shows no more
_LABEL_CHARACTERS = 40
_REFUSAL = pattern(r"{refusals}\b|{unspaced_refusals}")(DEFAULT)
_FIRM_REFUSAL = pattern(r"{firm_refusals}\b(?! {reassurances})")(DEFAULT)
# "Don't ask again" and "skip confirmation" approve as often as they refuse.
_AMBIGUOUS = pattern(r"\b(?:{ambiguous_words}|{ambiguous_stems}\w*)\b")(DEFAULT)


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


def buttons_for(session_id: str, prompt: Prompt, *, shown_whole: bool) -> tuple[tuple[str, str], ...]:
    """Return each button's action key and label. A prompt that is not shown whole gets only a refusal."""
    options = [] if prompt.secret else list(range(len(prompt.options)))
    refusals = [index for index in options if refuses(prompt.options[index])]
    if not shown_whole:
        chosen = refusals[:1]
    else:  # in a language that we do not know, the last option is the likeliest refusal
        kept = refusals[:1] or options[-1:]
        chosen = sorted(kept + [index for index in options if index not in kept][: _MAX_BUTTONS - 1])
    return tuple(
        (Button(session_id, prompt.id, index).key, one_line(prompt.options[index], _LABEL_CHARACTERS))
        for index in chosen
    )


def refuses(label: str) -> bool:
    words = re.sub(r"[^\w\s]", "", label).casefold().strip()
    return bool(_REFUSAL.match(words)) and (bool(_FIRM_REFUSAL.match(words)) or not _AMBIGUOUS.search(words))
