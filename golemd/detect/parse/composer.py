"""What the place where text is typed shows: an input box, or the cursor's line."""

from dataclasses import dataclass

from golemd.detect.parse.scene import Scene
from golemd.protocol.text import squeeze, tail_of


@dataclass(frozen=True)
class Composer:
    boxed: bool
    has_prompt: bool  # it is a box, or the line starts as a shell's or a REPL's does
    typed: str  # after the prompt and before the caret
    line: str  # the box's rows, or the cursor's line up to the cursor
    row: int  # counted from the top of history; 0 for a box, which moves about
    has_caret: bool

    @classmethod
    def of(cls, scene: Scene) -> "Composer":
        field, layout = scene.field, scene.layout
        if field and field.boxed:
            rows = "\n".join(row.content for row in layout.rows[field.first_row : field.last_row + 1])
            return cls(True, True, field.text, rows[field.has_glyph :], 0, field.has_caret)
        start, line = (field.first_row, field.text) if field else (0, "")
        if scene.frame.cursor_visible or not field:
            start, line = layout.cursor_line()
        return cls(False, bool(field), field.text if field else "", line, scene.frame.scrolled + start, True)

    @property
    def content(self) -> str:
        """The text without blanks, and without a placeholder that stands behind the caret."""
        return squeeze(self.typed if self.boxed and self.has_caret else self.line)

    def ends_with(self, text: str) -> bool:
        return bool(tail := tail_of(text)) and self.content.endswith(tail)
