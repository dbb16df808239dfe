"""Telling when a completion list, or a final backslash, would take the Enter that is meant to submit a message."""

import re

from golemd.detect.snapshot import InputRows, Snapshot
from golemd.protocol.text import squeeze
from golemd.vocabulary import pattern

_COMPLETED_WORD = pattern(r"(?<![\w/])[{completion_marks}]\S*\Z")
_COMMAND = re.compile(r"/[^\s/]+")
_ENTRY = re.compile(r"(?:[^\w\s/] +)?(\S+)")  # after any pointer
_LONGEST_WORD = 1000


def needs_space(text: str, before: Snapshot, seen: Snapshot) -> bool:
    """Whether a space must follow `text`, to close a list that would complete it.

    A command that heads its list gets none: some programs run it only from there, or offer its arguments next.
    """
    if _COMMAND.fullmatch(text):
        return first_offer(text, before, seen) not in (None, text)
    is_completed = bool(_COMPLETED_WORD(seen.scene.vocabulary).search(text[-_LONGEST_WORD:]))
    if before.composer.boxed:
        return is_completed or text.strip() == "\\"  # its new line would look like an empty box
    return is_completed and bool(seen.scene.layout.filled_below(seen.scene.frame.cursor_row))


def is_continued(at_enter: Snapshot, seen: Snapshot) -> bool:
    """Whether an input box took Enter after a backslash for a new line. It may have dropped the backslash."""
    here, held = seen.composer, at_enter.composer.content
    is_kept = bool(here.content) and (held.endswith(here.content) or held[:-1].endswith(here.content))
    return here.boxed and is_kept and not seen.question and not squeeze(InputRows.of(seen.scene).rows[-1])


def first_offer(text: str, before: Snapshot, seen: Snapshot) -> str | None:
    """If `text` is a /command and a list of commands has opened since `before`, return the first of them."""
    if not _COMMAND.fullmatch(text):
        return None
    old, caret_row = {row.content for row in before.scene.layout.rows}, len(InputRows.of(seen.scene).rows) - 1
    for y, row in enumerate(seen.scene.layout.rows):
        entry = y != caret_row and row.content not in old and _ENTRY.match(row.content)
        if entry and entry[1].startswith(("/", text[1:])):  # some lists leave the slash out
            return "/" + entry[1].removeprefix("/")
    return None
