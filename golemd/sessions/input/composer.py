"""What the place where text is typed shows: an input box, or the cursor's line."""

import re
from dataclasses import dataclass

from golemd.detect.detectors.question import asks
from golemd.detect.evidence.observation import Observation

_LAYOUT = re.compile(r"[\s\u2500-\u259f]+")
_TAIL_CHARACTERS = 16


def squeeze(text: str) -> str:
    """What is left of `text` however it is wrapped and framed."""
    return _LAYOUT.sub("", text)


def tail_of(text: str) -> str:
    return squeeze(text.rstrip().rpartition("\n")[2][-200:])[-_TAIL_CHARACTERS:]


@dataclass(frozen=True)
class Composer:
    boxed: bool
    has_prompt: bool  # it is a box, or the line starts as a shell's or a REPL's does
    typed: str  # after the prompt and before the caret
    line: str  # the box's rows, or the cursor's line up to the cursor
    row: int  # counted from the top of history; 0 for a box, which moves about
    has_caret: bool

    @classmethod
    def of(cls, seen: Observation) -> "Composer":
        field, layout = seen.scene.field, seen.scene.layout
        if field and field.boxed:
            rows = "\n".join(row.content for row in layout.rows[field.first_row : field.last_row + 1])
            return cls(True, True, field.text, rows[field.has_glyph :], 0, field.has_caret)
        start, line = (field.first_row, field.text) if field else (0, "")
        if seen.scene.frame.cursor_visible or not field:
            start, line = layout.cursor_line()
        return cls(False, bool(field), field.text if field else "", line, seen.scene.frame.scrolled + start, True)

    @property
    def content(self) -> str:
        """A placeholder, which stands behind the caret, is no part of it."""
        return squeeze(self.typed if self.boxed and self.has_caret else self.line)

    def ends_with(self, text: str) -> bool:
        return bool(tail := tail_of(text)) and self.content.endswith(tail)

    def is_in_a_new_question(self, before: "Composer", text: str) -> bool:
        """Whether `text` has landed behind a question that was not there when it was typed."""
        last = text.rpartition("\n")[2].strip()
        lead = self.line.rstrip().removesuffix(last)
        if self.boxed or squeeze(lead) == before.content or squeeze(lead)[-_TAIL_CHARACTERS:] in squeeze(text):
            return False
        return asks(lead)


def draft_in(seen: Observation) -> str:
    """Text that was typed and not submitted."""
    here, typed = Composer.of(seen), squeeze(seen.keyboard.line)
    if here.boxed:
        behind_the_caret = bool(typed) and squeeze(here.line) == typed
        return here.typed or (
            here.line.strip() if behind_the_caret or (not here.has_caret and here.ends_with(typed)) else ""
        )
    if not seen.keyboard.is_composing:
        return ""
    frame = seen.scene.frame
    whole_line = here.line + frame.rows[frame.cursor_row][len(frame.before_cursor) :]
    if typed and squeeze(whole_line).endswith(typed):
        return seen.keyboard.line
    return here.typed if here.line != seen.resting_line else ""
