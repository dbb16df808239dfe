"""The structure found in one frame. Each part is worked out once, when a detector first asks for it.

A scene never changes: what it keeps is frozen, and the lists that it returns are made anew for each caller.
"""

from dataclasses import dataclass
from functools import cached_property

from golemd.detect.parse.buttons import find_buttons
from golemd.detect.parse.choices import Choices, find_lists
from golemd.detect.parse.fields import Field, find_field
from golemd.detect.parse.layout import Layout
from golemd.terminal.frame import Frame
from golemd.vocabulary import DEFAULT, Vocabulary

_STATUS_ROWS = 3


@dataclass(frozen=True)
class Scene:
    frame: Frame
    vocabulary: Vocabulary = DEFAULT

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.frame, self.vocabulary)

    @cached_property
    def field(self) -> Field | None:
        field = find_field(self.layout)
        on_button = field and any(self.layout.frame.cursor_row == row.first_row for row in self.bracketed_buttons)
        return None if on_button else field

    @cached_property
    def choices(self) -> tuple[Choices, ...]:
        return (*find_lists(self.layout), *find_buttons(self.layout))

    @property
    def has_input_box(self) -> bool:
        return self.field is not None and self.field.boxed

    @property
    def bracketed_buttons(self) -> list[Choices]:
        """The rows of buttons such as <Ok> <Cancel> inside a box."""
        rows = self.layout.rows
        return [c for c in self.choices if c.across and rows[c.first_row].bars and rows[c.first_row].content[0] in "<["]

    @property
    def last_line(self) -> str:
        rows = self.layout.filled_rows
        return self.layout.rows[rows[-1]].content if rows else ""

    @property
    def status_rows(self) -> list[str]:
        """The rows just above an input box: the program's own status, or the end of the model's words."""
        if not self.field or not self.field.boxed:
            return []
        above = [y for y in self.layout.filled_rows if y < self.field.first_row]
        return [self.layout.rows[y].content for y in above[-_STATUS_ROWS:]]

    @property
    def footer(self) -> list[str]:
        """The rows under an input box, where a program shows its own status and a model's words never are."""
        if not self.field or not self.field.boxed:
            return []
        return [self.layout.rows[y].content for y in self.layout.filled_below(self.field.last_row)]
