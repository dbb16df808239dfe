"""What the place where text is typed shows: an input box, or the cursor's line."""

import re
from dataclasses import dataclass, replace

from golemd.detect.parse.colours import is_dim
from golemd.detect.parse.fields import find_caret
from golemd.detect.parse.scene import Scene
from golemd.protocol.text import squeeze, tail_of
from golemd.terminal.frame import Style

_CLOSERS = ")]}\"'`"
_FOLLOWING = re.compile(r"^(?: *+[^ ]++(?>(?: [^ ]++)*))?")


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
            start, line = layout.typing_line()
        return cls(False, bool(field), field.text if field else "", line, scene.frame.scrolled + start, True)

    @property
    def content(self) -> str:
        """The text without blanks, and without a placeholder that stands behind the caret."""
        return squeeze(self.typed if self.boxed and self.has_caret else self.line)

    def ends_with(self, text: str) -> bool:
        return bool(tail := tail_of(text)) and self.content.endswith(tail)


@dataclass(frozen=True)
class InputRows:
    """The rows that typed text may be on. Where the input starts is often not known, so these are all of them."""

    rows: tuple[str, ...]  # from the top of the screen to the caret, without side borders
    top: int  # the first that can belong to the input
    room: int  # how many columns the input has
    has_caret: bool
    behind: str = ""  # the word that starts at the caret
    is_hint: bool = False  # it is drawn as a placeholder or a suggestion is, and not as typed text
    beside: str = ""  # all that follows the caret on its row, such as a right prompt
    following: str = ""  # the start of that, with the blanks before it, up to the next wide gap
    is_dim: bool = False  # that is faint or grey. Another colour may be a hint's, or the syntax's

    @classmethod
    def of(cls, scene: Scene) -> "InputRows":
        layout, field, frame = scene.layout, scene.field, scene.frame
        box = field if field and field.boxed else None
        caret = None if box and not box.has_caret else find_caret(layout)
        y, x = caret or (
            (box.last_row, len(layout.rows[box.last_row].text)) if box else (frame.cursor_row, len(frame.before_cursor))
        )
        row = layout.rows[y]
        rows = (*(above.text for above in layout.rows[:y]), row.text[:x].ljust(x))
        top = box.first_row if box else max((n + 1 for n in range(y) if layout.rows[n].is_rule), default=0)
        room = (row.right_border or frame.size.cols) - (row.bars[-1] if row.bars else 0)
        behind = _without_fill(row.text[x:].partition(" ")[0])
        style = layout.main_style(y, x + (len(behind) > 1), x + len(behind))
        following = _without_fill(_FOLLOWING.findall(row.text[x:])[0])
        return cls(
            rows,
            top,
            room,
            bool(caret),
            behind,
            _is_hint(behind, style, layout.style_at(y, max(x - 1, 0))),
            row.text[x:].strip(),
            following,
            is_dim(layout.main_style(y, x + (len(following) > 1), x + len(following))),
        )

    @property
    def text_behind(self) -> str:
        """What follows the caret closely, unless it is drawn dimly."""
        return "" if self.is_dim or self.following.startswith("  ") else self.following

    def with_caret_at_end(self) -> "InputRows":
        return replace(self, rows=(*self.rows[:-1], self.rows[-1] + self.text_behind), behind="", following="")


def _without_fill(text: str) -> str:
    """Remove the underscores or the dots with which some fields show their room."""
    return text.rstrip("." if text.endswith("....") else "_")


def _is_hint(word: str, style: Style, typed: Style) -> bool:
    """Whether `word` only suggests. A bracket that the editor has closed is text, also where it is highlighted."""
    if not word or (style.foreground, style.faint) == (typed.foreground, typed.faint):
        return False
    return is_dim(style) or bool(word.strip(_CLOSERS))
