"""Reading the choices that a person typed under a numbered list of options."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from golemd.protocol.model import Prompt

HOW_TO_TICK = "All that are to be ticked, with commas between them, or none"


def read_choices(prompt: Prompt, typed: str) -> list[str]:
    """Return the choices in `typed`: one, unless the prompt is a multi-select. Raises ValueError if it names none."""
    if not prompt.multiple or typed.strip() in prompt.options:
        return [_label(prompt, typed)]
    if typed.strip().casefold() == "none":
        return []
    lines = [line.strip() for line in typed.splitlines()]
    between = r"[,\s]" if re.fullmatch(r"[\d,\s]*", typed) else ","
    words = [word.strip() for line in lines for word in ([line] if line in prompt.options else re.split(between, line))]
    if not any(words):
        raise ValueError("no choice was given, so nothing was typed; to tick nothing, say none")
    return [_label(prompt, word) for word in words if word]


def numbered_options(prompt: Prompt) -> list[tuple[str, str]]:
    """Return each label with the number that `answer` takes for it."""
    places = [str(place + 1) for place in range(len(prompt.options))]
    return list(zip(prompt.numbers or places, prompt.options, strict=False))


def _label(prompt: Prompt, word: str) -> str:
    """Return the label that was shown beside the number `word`."""
    numbered = {number: label for number, label in numbered_options(prompt) if prompt.options.count(label) == 1}
    return word if word.strip() in prompt.options else numbered.get(word.strip(), word)
