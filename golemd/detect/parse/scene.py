"""The structure found in one frame. Each part is worked out once, when a detector first asks for it.

A scene never changes: what it keeps is frozen, and the lists that it returns are made anew for each caller.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from golemd.approval import refuses
from golemd.detect.parse.buttons import button_labels, find_buttons, packed_buttons, stacked_buttons
from golemd.detect.parse.choices import Choices, find_lists
from golemd.detect.parse.curses_field import is_in_curses_window
from golemd.detect.parse.fields import Field, find_field
from golemd.detect.parse.key_bar import read_key_bar
from golemd.detect.parse.layout import Layout
from golemd.detect.parse.page_list import find_page_list
from golemd.detect.parse.picker import Picker, find_picker
from golemd.detect.parse.unwrap import Unwrapped, unwrap
from golemd.terminal.frame import Frame
from golemd.vocabulary import DEFAULT, Vocabulary

_MARK = re.compile(r"\([ *]\) |\[[ *xX]\] ")
_STATUS_ROWS = 3
_MAX_CANDIDATES = 10  # of each kind; a live menu is near the bottom, and each costs a pass over the screen


@dataclass(frozen=True)
class Scene:
    frame: Frame
    vocabulary: Vocabulary = DEFAULT

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.frame, self.vocabulary)

    @cached_property
    def field(self) -> Field | None:
        if not (field := find_field(self.layout)):
            return None
        y = self.frame.cursor_row
        on_button = any(y == row.first_row for row in self.bracketed_buttons) or bool(packed_buttons(self.layout, y))
        on_button = on_button or any(stacked_buttons(self.layout))
        on_button = on_button or (is_in_curses_window(self.layout) and self._has_buttons(y))
        in_mark = self.frame.cursor_visible and _MARK.match(
            self.frame.rows[y], max(len(self.frame.before_cursor) - 1, 0)
        )
        return None if on_button or (self.bracketed_buttons and (in_mark or self._is_cursor_on_option)) else field

    def _has_buttons(self, y: int) -> bool:
        """Whether the row has buttons. A label and its field may look like two, but neither refuses nor answers."""
        above = "".join([row.content for row in self.layout.rows[:y] if row.content][-1:])
        rows = (each.labels for each in self._as_drawn if each.across and each.first_row == y)
        is_asked = above.endswith(self.vocabulary["question_marks"])
        return any(len(labels) != 2 or is_asked or any(map(refuses, labels)) for labels in rows)

    @property
    def _is_cursor_on_option(self) -> bool:
        y, x = self.frame.cursor_row, len(self.frame.before_cursor)
        lit = (each for each in self._lists if each.styled and each.highlighted is not None)
        return any((y, x) == (each.first_row + (each.highlighted or 0), each.column) for each in lit)

    @cached_property
    def known_choices(self) -> tuple[Choices, ...]:
        """The lists and rows of buttons that have a known shape."""
        return (*self._wrapped(lambda scene: scene._lists), *self._as_drawn)

    @cached_property
    def choices(self) -> tuple[Choices, ...]:
        """What could be a menu, the likeliest first."""
        wrapped = self._wrapped(lambda scene: _ranked(scene._lists, find_picker(scene.layout)))
        return (*wrapped, *_ranked(self._as_drawn, find_picker(self.layout)))

    @cached_property
    def page_list(self) -> Choices | None:
        return find_page_list(self.layout)

    @cached_property
    def _lists(self) -> tuple[Choices, ...]:
        return (*stacked_buttons(self.layout), *islice(find_lists(self.layout), _MAX_CANDIDATES))

    @cached_property
    def _as_drawn(self) -> tuple[Choices, ...]:
        return (*self._lists, *islice(find_buttons(self.layout), _MAX_CANDIDATES))

    @cached_property
    def _unwrapped(self) -> "tuple[Unwrapped, Scene] | None":
        unwrapped = unwrap(self.layout)
        return unwrapped and (unwrapped, Scene(unwrapped.frame, self.vocabulary))

    def _wrapped(self, find: "Callable[[Scene], Iterable[Choices]]") -> list[Choices]:
        """Return the lists with wrapped options that `find` gives once those are joined."""
        if not self._unwrapped:
            return []
        unwrapped, scene = self._unwrapped
        return list(filter(None, map(unwrapped.on_screen, find(scene))))

    @cached_property
    def key_bar(self) -> tuple[tuple[str, str], ...]:
        """The keys in a bar at the foot of the page, each with what it does."""
        return tuple(read_key_bar(self.layout).items())

    def with_rows(self, rows: Mapping[int, str]) -> "Scene":
        """Return the scene with other text in those rows, in the styles that they had."""
        texts = tuple(rows.get(y, row) for y, row in enumerate(self.frame.rows))
        return Scene(replace(self.frame, rows=texts), self.vocabulary)

    @property
    def has_agent_prompt(self) -> bool:
        """Whether the caret's line starts with a lone mark such as ">", and not with a shell's or a REPL's prompt."""
        return self.layout.caret_line()[1].lstrip().partition(" ")[0] in self.vocabulary["agent_prompts"]

    @property
    def has_input_box(self) -> bool:
        return self.field is not None and self.field.boxed

    @property
    def bracketed_buttons(self) -> list[Choices]:
        """The rows of buttons such as <Ok> <Cancel> inside a box."""
        rows = self.layout.rows
        if not any(row.bars and row.content.startswith(("<", "[")) for row in rows):  # this spares finding them all
            return []
        return [
            c
            for c in self.known_choices
            if c.across and rows[c.first_row].bars and rows[c.first_row].content[0] in "<["
        ]

    @property
    def button_labels(self) -> set[str]:
        """The labels of all that look like buttons, whether or not any is highlighted."""
        rows = (each for each in self.known_choices if each.across and self.layout.rows[each.first_row].right_border)
        return button_labels(self.layout) | {label for each in rows for label in each.labels}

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


def _ranked(known: tuple[Choices, ...], picker: Picker | None) -> tuple[Choices, ...]:
    if not picker:
        return known
    is_first = picker.is_plain_to_see or any(map(picker.goes_before, known))
    return (picker.choices, *known) if is_first else (*known, picker.choices)
