"""Whether the keys go to a list, or to a line, a field or an input box near it."""

from dataclasses import replace

from golemd.detect.detectors.field import invites_message
from golemd.detect.detectors.lines import is_prompt_like
from golemd.detect.detectors.menu_dialog import MAX_ROWS_BELOW, has_hints
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.choices import Choices
from golemd.detect.parse.dialog import ASKING_MARK
from golemd.detect.parse.hints import ENTER_SUBMITS, is_hint
from golemd.detect.parse.offers import Offer, ends_in_yes_or_no, is_approval
from golemd.detect.parse.scene import Scene
from golemd.terminal.frame import PLAIN


def is_left_above_line(seen: Observation, choices: Choices) -> bool:
    """Whether a list that only arrows can work stands above a later question, or a line that the kernel reads whole."""
    scene, (start, line) = seen.scene, seen.scene.layout.caret_line()
    if choices.keys or choices.across or start <= choices.last_row or start in choices.search_rows:
        return False
    vocabulary, rows = scene.vocabulary, scene.layout.rows
    reads_line = bool(seen.kernel and seen.kernel.canonical and seen.kernel.reading)
    has_cursor = scene.frame.cursor_visible and not scene.frame.alternate_screen
    if has_cursor and _is_finished_library_list(scene, choices) and (reads_line or is_prompt_like(line, vocabulary)):
        return True
    if scene.frame.cursor_visible and ASKING_MARK(vocabulary).match(line) and not is_hint(line, vocabulary):
        return has_cursor and not rows[start - 1].content
    return reads_line and bool(line.strip()) and has_hints(scene, choices)


def is_left_above_question(scene: Scene, choices: Choices) -> bool:
    """Whether the list's library has started another question further down, with the same mark in the same style."""
    layout, y = scene.layout, choices.first_row - 1
    if y < 0 or not (mark := ASKING_MARK(scene.vocabulary).match(layout.rows[y].raw)):
        return False
    later = (n for n in layout.filled_below(choices.last_row) if layout.rows[n].raw.startswith(mark[0]))
    return layout.style_at(y, 0) != PLAIN and any(layout.style_at(n, 0) == layout.style_at(y, 0) for n in later)


def _is_finished_library_list(scene: Scene, choices: Choices) -> bool:
    """Whether a library's question heads the list, and the cursor has gone on past a blank row under it."""
    rows, under = scene.layout.rows, choices.last_row + 1
    is_library = choices.first_row and ASKING_MARK(scene.vocabulary).match(rows[choices.first_row - 1].content)
    return bool(is_library) and scene.frame.cursor_row > under and not rows[under].content


def is_draft(seen: Observation, choices: Choices) -> bool:
    """Whether the supposed highlight is what the user has typed at a prompt, under rows that line up with it."""
    field, typed = seen.scene.field, seen.keyboard.line.strip()
    if not (field and typed and seen.scene.frame.cursor_visible) or choices.keys or choices.search_rows:
        return False
    return field.has_glyph and field.text == typed and field.first_row == choices.last_row


def is_status_line(scene: Scene, choices: Choices) -> bool:
    """Whether the supposed highlight is a page's status line, over a question on the bottom row."""
    is_foot = scene.frame.alternate_screen and choices.last_row == len(scene.layout.rows) - 1
    return is_foot and not (choices.marked or choices.across) and ends_in_yes_or_no(scene.last_line, scene.vocabulary)


def with_focus_kept(scene: Scene, choices: Choices) -> Choices:
    """A list of marks may lose its highlight when the focus goes to the buttons under it. It is still what is asked."""
    if not choices.marks or choices.is_loose:
        return choices
    has_focus = any(row.first_row > choices.last_row and row.highlighted is not None for row in scene.bracketed_buttons)
    return replace(choices, highlighted=choices.highlighted or 0, styled=True, marked=True) if has_focus else choices


def has_the_keys(seen: Observation, choices: Choices) -> bool:
    return not _input_is_elsewhere(seen.scene, choices) or _is_under_marked_question(seen, choices)


def _input_is_elsewhere(scene: Scene, choices: Choices) -> bool:
    """Whether keys go elsewhere, so that the list is quoted text, a completion pop-up or the user's own draft."""
    field, frame = scene.field, scene.frame
    if field is None:
        # A cursor in the text of a full screen is an editor's.
        return frame.cursor_visible and frame.alternate_screen and not choices.styled
    if field.first_row > choices.last_row and _has_the_keys_above(scene, choices, field.first_row):
        return False
    if scene.bracketed_buttons and _is_label_over_field(scene, choices):
        return True
    is_drawn_list = choices.styled and choices.marked and not field.has_glyph  # one of its options has the caret
    if field.first_row == choices.first_row and not is_drawn_list:  # its prompt mark looks like a pointer
        return field.boxed or not (choices.styled and choices.keys)
    if choices.first_row <= field.first_row <= choices.last_row:
        return not choices.styled
    return field.has_glyph or field.first_row > choices.last_row or (frame.cursor_visible and not choices.across)


def _is_under_marked_question(seen: Observation, choices: Choices) -> bool:
    """Whether the supposed input right above a list is its question, behind a mark such as ">". Nobody typed it."""
    field = seen.scene.field
    if not (field and field.text and field.last_row == choices.first_row - 1) or field.boxed:
        return False
    is_printed = not (seen.keyboard.line.strip() or seen.habits.has_rested)
    return is_printed and choices.styled and choices.marked


def _is_label_over_field(scene: Scene, choices: Choices) -> bool:
    """Whether the supposed highlight is a field's strip of colour, with the cursor behind its text."""
    frame = scene.frame
    is_pair = len(choices.labels) == 2 and choices.highlighted == 1 and not (choices.marked or choices.keys)
    is_behind = len(frame.before_cursor) >= len(scene.layout.rows[choices.last_row].text)
    return is_pair and frame.cursor_visible and frame.cursor_row == choices.last_row and is_behind


def _has_the_keys_above(scene: Scene, choices: Choices, input_row: int) -> bool:
    """Whether an approval stands above the input, and that has lost its caret or a hint gives Enter to the approval."""
    layout, vocabulary = scene.layout, scene.vocabulary
    if not (choices.styled and (choices.marked or choices.across)):
        return False
    between = [row.content for row in layout.rows[choices.last_row + 1 : input_row] if row.content]
    has_hint = len(between) <= MAX_ROWS_BELOW and any(map(ENTER_SUBMITS(vocabulary).search, between))
    is_given = has_hint and choices.marked and layout.rows[choices.first_row].right_border
    has_caret = scene.frame.cursor_visible or (scene.field and scene.field.has_caret)
    is_next_to_dead_input = not (has_caret or invites_message(scene, input_row)) and all(
        is_hint(row, vocabulary) for row in between
    )
    return bool(is_given or is_next_to_dead_input) and is_approval(Offer(choices.labels, choices.keys), vocabulary)
