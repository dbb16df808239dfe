"""Whether a list or a row of buttons of a known shape is a dialog, by what stands above and beneath it."""

import re

from golemd.detect.detectors.lines import only_accepts_keys
from golemd.detect.detectors.page import is_monitor_or_browser, other_actions
from golemd.detect.detectors.page_menu import ASKS_WHICH
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.choices import Choices
from golemd.detect.parse.dialog import ASKING_MARK, ASKING_VERB, Heading
from golemd.detect.parse.hints import KEY_HINT
from golemd.detect.parse.offers import Offer, has_yes_and_no, is_approval
from golemd.detect.parse.scene import Scene
from golemd.vocabulary import pattern

_ENTER_TAKES = pattern(r"{enter_keys}\W{1,4}+(?:{linking_words} )?(?:{submit_words}|{taking_words})\b", re.IGNORECASE)
_POINTS_AT_LATER_BUTTON = pattern(r"\] {1,8}+[{pointers}] ?\[")
MAX_ROWS_BELOW, _MAX_TITLE_ROWS = 8, 2


def is_dialog(seen: Observation, choices: Choices, heading: Heading, scene: Scene) -> bool:
    if _is_page_of_choices(seen, choices, heading, scene):
        return True
    hints, beneath = has_hints(scene, choices), _prose_beneath(scene, choices)
    if choices.across:
        pointed_at = not scene.frame.cursor_visible or scene.frame.cursor_row == choices.first_row
        bordered = bool(scene.layout.rows[choices.first_row].bars)
        listens = seen.waits_for_keys or (seen.is_relayed and has_yes_and_no(choices.labels, scene.vocabulary))
        is_last = listens and choices.styled and not rows_beneath(scene, choices)
        is_asked = (
            bordered or heading.asks or (is_last and not scene.frame.alternate_screen and not only_accepts_keys(seen))
        )
        is_asked = is_asked or (listens and has_yes_and_no(choices.labels, scene.vocabulary))
        return pointed_at and not beneath and bool(heading.question) and is_asked
    near = scene.layout.rows[max(choices.first_row - 2, 0) : choices.first_row]
    is_told = any(map(ASKING_VERB(scene.vocabulary).match, (heading.question, *(row.content for row in near))))
    if not choices.marked:
        has_buttons = any(other.first_row > choices.last_row for other in scene.bracketed_buttons)
        on_question = scene.frame.cursor_row == choices.first_row - 1 and ASKING_MARK(scene.vocabulary).match(
            heading.line
        )
        if scene.frame.cursor_visible and not (has_buttons or on_question):
            return False
        asks = heading.asks or (heading.framed and is_told)
        supported = has_buttons or (asks and (hints or not beneath)) or (bool(choices.keys) and hints)
        return supported and beneath <= 2
    if choices.styled:
        if is_told and heading.asks and _has_only_foot_beneath(seen, choices, scene):
            return True
        is_told = is_told or (
            beneath == 1 and scene.frame.alternate_screen and is_approval(Offer(choices.labels, ()), scene.vocabulary)
        )
        return beneath <= 3 and (heading.asks or is_told or heading.framed or hints or not beneath)
    return not beneath and (heading.asks or hints or bool(choices.keys))


def _has_only_foot_beneath(seen: Observation, choices: Choices, scene: Scene) -> bool:
    """Whether a full screen that takes keys has only a few rows under the list, set apart from it.

    Enter also presses a button there, so the pointer must be on the first, which goes on.
    """
    frame, rows = scene.frame, rows_beneath(scene, choices)
    if not (frame.alternate_screen and seen.waits_for_keys) or scene.layout.caret or scene.field or seen.is_in_editor:
        return False
    is_foot = 0 < len(rows) <= MAX_ROWS_BELOW and rows[0] > choices.last_row + 1
    return is_foot and not any(_POINTS_AT_LATER_BUTTON(scene.vocabulary).search(frame.rows[y]) for y in rows)


def _is_page_of_choices(seen: Observation, choices: Choices, heading: Heading, scene: Scene) -> bool:
    """Whether a full screen is only a menu: a bar on one option, and a question or a word that Enter takes it."""
    layout, y = scene.layout, scene.frame.cursor_row
    if choices.across or not (choices.styled and scene.frame.alternate_screen and seen.waits_for_keys) or seen.profile:
        return False
    above = layout.filled_rows.index(choices.first_row)
    if not choices.first_row <= y <= choices.last_row or above > _MAX_TITLE_ROWS:
        return False
    titles = [layout.rows[other].content for other in layout.filled_rows[:above]]
    if is_monitor_or_browser(titles):
        return False
    below = [layout.rows[other].content for other in layout.filled_below(choices.last_row)[:2]]
    if hint := next(filter(_ENTER_TAKES(scene.vocabulary).search, below), None):
        return bool(choices.keys) or not other_actions(hint, scene.vocabulary)
    return len(below) < 2 and _is_bar_under_question(seen, choices, heading, [*titles, *below])


def _is_bar_under_question(seen: Observation, choices: Choices, heading: Heading, others: list[str]) -> bool:
    """Whether the cursor is on an inverse bar under "Which one?". Any page's title may hold a question mark."""
    layout, vocabulary, y = seen.scene.layout, seen.scene.vocabulary, seen.scene.frame.cursor_row
    if not (heading.asks and ASKS_WHICH(vocabulary).match(heading.line)):
        return False
    if seen.is_in_editor or len(other_actions("  ".join(others), vocabulary)) > 1:
        return False
    return y == choices.first_row + (choices.highlighted or 0) and layout.main_style(y, choices.column).inverse


def rows_beneath(scene: Scene, choices: Choices) -> list[int]:
    """Return the rows of text under the options, leaving out the page behind a dialog that has a closed box."""
    layout = scene.layout
    rows = layout.filled_below(choices.last_row)
    own = layout.rows[choices.last_row]
    if own.right_border and scene.frame.alternate_screen:
        end = next(
            (y for y in range(choices.last_row, len(layout.rows)) if own.bars[0] not in layout.rows[y].bars), None
        )
        return [y for y in rows if end is None or y < end]
    return rows


def has_hints(scene: Scene, choices: Choices) -> bool:
    rows = [*rows_beneath(scene, choices)[:3], *([choices.first_row] if choices.across else [])]
    return any(KEY_HINT(scene.vocabulary).search(scene.layout.rows[y].content) for y in rows)


def _prose_beneath(scene: Scene, choices: Choices) -> int:
    """Count the rows below the options that are neither key hints nor set off from ordinary text."""
    layout, rows = scene.layout, rows_beneath(scene, choices)
    if len(rows) > MAX_ROWS_BELOW:
        return len(rows)
    ordinary = {layout.main_style(y, choices.column).foreground for y in range(choices.first_row, choices.last_row + 1)}

    def is_prose(y: int) -> bool:
        style, text = layout.main_style(y, 0), layout.rows[y].content
        set_off = style.faint or (choices.styled and bool(style.foreground) and style.foreground not in ordinary)
        return not set_off and not KEY_HINT(scene.vocabulary).search(text) and any(map(str.isalpha, text))

    return sum(map(is_prose, rows))
