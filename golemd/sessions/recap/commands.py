"""An agent's /commands, and which of them an Enter may have run."""

import re
from collections.abc import Iterable

from golemd.detect.snapshot import Scene

_ENTRY = re.compile(r"(?:[^\w\s/] +)?/(\S+)  +\S")  # a pointer, a command, a gap and its description


def is_command(text: str) -> bool:
    """Whether `text` is one of an agent's /commands, unlike a message that starts with a path."""
    return re.match(r"/[^\s/]*(\s|$)", text) is not None


def may_run(word: str, commands: Iterable[str], scene: Scene) -> bool:
    """Whether Enter after `word` may run one of `commands`, which a list of completions may have offered for it.

    If the screen lists `word` as a whole command, that list is up to date, and Enter can take only what it shows.
    """
    if not is_command(word):
        return False
    listed = {"/" + entry[1] for row in scene.layout.rows if (entry := _ENTRY.match(row.content))}
    return any(_abbreviates(word, command) and (command in listed or word not in listed) for command in commands)


def _abbreviates(word: str, command: str) -> bool:
    """Whether the letters of `word` are all there, in order."""
    rest = iter(command)
    return all(letter in rest for letter in word.lower())
