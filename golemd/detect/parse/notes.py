"""What a menu says besides its labels: over its groups, beside each option, and under them all."""

from msgspec import Struct

from golemd.detect.parse.choices import Choices
from golemd.detect.parse.hints import KEY_HINT, SCROLL_HINT, is_scroll_mark
from golemd.detect.parse.layout import Layout
from golemd.detect.parse.titles import titles_of

_MAX_BLANK_ROWS = 1  # text further down belongs to the page


class Notes(Struct, frozen=True):
    """It is stored with the status, so a field may be added but not changed."""

    beside: dict[str, str] = {}  # by label: a second column or a description
    below: str = ""
    hot_keys: tuple[str, ...] = ()
    # What they were drawn with, since some notes follow the highlight or count the ticks.
    highlighted: str = ""
    ticked: tuple[int, ...] = ()
    titles: tuple[str, ...] = ()  # of the groups that are in view

    def __str__(self) -> str:
        beside = (f"{label}: {note}" for label, note in self.beside.items())
        return "\n".join(filter(None, [*self.titles, *beside, self.below]))


def read_notes(layout: Layout, choices: Choices, buttons: Choices | None) -> Notes:
    """`buttons` stand under the list."""
    beside = {label: note for label, note in zip(choices.labels, choices.notes, strict=False) if note}
    below = _below(layout, choices, buttons.first_row if buttons else len(layout.rows))
    titles = tuple(titles_of(layout, choices)[1])
    return Notes(beside, below, choices.hot_keys, choices.labels[choices.highlighted or 0], choices.ticked, titles)


def _below(layout: Layout, choices: Choices, stop: int) -> str:
    """Return the dialog's text under the options, less key hints and scroll marks."""
    vocabulary, own, lines, blanks = layout.vocabulary, layout.rows[choices.last_row], [], 0
    for row in layout.rows[choices.last_row + 1 : stop]:
        blanks = 0 if row.content else blanks + 1
        if row.is_rule or blanks > _MAX_BLANK_ROWS or (own.bars and not row.bars):
            break
        is_hint = any(hint(vocabulary).search(row.content) for hint in (KEY_HINT, SCROLL_HINT))
        if any(map(str.isalnum, row.content)) and not (is_hint or is_scroll_mark(row, vocabulary)):
            lines.append(row.content)
    return "\n".join(lines)
