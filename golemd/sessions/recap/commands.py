"""An agent's /commands, and which of them an Enter may have run."""

import re
from collections.abc import Iterable


def is_command(text: str) -> bool:
    """Whether `text` is one of an agent's /commands, unlike a message that starts with a path."""
    return re.match(r"/[^\s/]*(\s|$)", text) is not None


def may_run(word: str, commands: Iterable[str]) -> bool:
    """Whether Enter after `word` may run one of `commands`, which a list of completions may have offered for it."""
    return is_command(word) and any(_abbreviates(word, command) for command in commands)


def _abbreviates(word: str, command: str) -> bool:
    """Whether the letters of `word` are all there, in order."""
    rest = iter(command)
    return all(letter in rest for letter in word.lower())
