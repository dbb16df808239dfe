"""Telling when a completion list, a suggestion or a final backslash would take the Enter that is meant to submit."""

import re

from golemd.detect.snapshot import InputRows, Snapshot
from golemd.protocol.text import squeeze
from golemd.vocabulary import pattern

_COMPLETED_WORD = pattern(r"(?<![\w/])[{completion_marks}]\S*+\Z")
_EMOJI_NAME = pattern(r"(?<!\S)[{emoji_marks}][\w+-]+\Z")
_COMMAND = re.compile(r"/[^\s/]+")
_ENTRY = re.compile(r"(?:[^\w\s/] +)?(\S+)")  # after any pointer
_STRING = re.compile(r"""(["'`])(?!\1\1)(?:\\.|(?!\1)[^\\])*\1""")
_LONGEST_WORD = 1000


def needs_space(text: str, before: Snapshot, seen: Snapshot) -> bool:
    """Whether a space must follow `text`, to close a list or a suggestion that would complete it.

    A command that heads its list gets none: some programs run it only from there, or offer its arguments next.
    """
    if _is_code_with_suggestion(text, before, seen):
        return True
    if not before.accepts_paste:
        return False
    if _COMMAND.fullmatch(text):
        offer, synonyms = (
            first_offer(text, before, seen),
            seen.profile.conversation.new_commands if seen.profile else [],
        )
        return offer not in (None, text) and not (text in synonyms and offer in synonyms)
    end, vocabulary = text[-_LONGEST_WORD:], seen.scene.vocabulary
    is_completed = bool(_COMPLETED_WORD(vocabulary).search(end))
    if before.composer.boxed:
        is_completed = is_completed or bool(_EMOJI_NAME(vocabulary).search(end))
        return is_completed or text.strip() == "\\"  # its new line would look like an empty box
    return is_completed and bool(seen.scene.layout.filled_below(seen.scene.frame.cursor_row))


def _is_code_with_suggestion(text: str, before: Snapshot, seen: Snapshot) -> bool:
    """Whether a REPL suggests more after `text`, at a place where a space means nothing: outside a string."""
    is_repl = seen.kernel and any(p.is_repl and not p.is_interactive_shell for p in seen.kernel.foreground)
    now, then = InputRows.of(seen.scene), InputRows.of(before.scene)
    suggests = now.following and not now.following.startswith("  ") and now.beside != then.beside
    return bool(is_repl and suggests) and not re.search(r"""["'`]|\\$""", _STRING.sub("", text[-_LONGEST_WORD:]))


def took_suggestion(at_enter: Snapshot, seen: Snapshot) -> bool:
    """Whether the line that Enter has left shows, as text, what was only suggested behind the caret."""
    held, layout = InputRows.of(at_enter.scene), seen.scene.layout
    was_y, x = len(held.rows) - 1, len(held.rows[-1])
    y = was_y + at_enter.scene.frame.scrolled - seen.scene.frame.scrolled
    if not held.is_hint or at_enter.composer.boxed or not 0 <= y < len(layout.rows):
        return False
    is_restyled = layout.style_at(y, x) != at_enter.scene.layout.style_at(was_y, x)
    return is_restyled and layout.rows[y].text.startswith(held.rows[-1] + held.behind)


def has_list_below(before: Snapshot, seen: Snapshot) -> bool:
    """Whether rows have appeared under a line as it was typed."""
    now, then = (len(look.scene.layout.filled_below(look.scene.frame.cursor_row)) for look in (seen, before))
    return now > then and seen.scene.frame.cursor_visible and not seen.composer.boxed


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
