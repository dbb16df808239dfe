"""A live menu: sibling options, one of them highlighted, in a dialog, with no input box active."""

import re
from dataclasses import replace

from golemd.detect.detectors.context import with_dialog_context
from golemd.detect.detectors.verdict import UNTITLED_MENU, Question, Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.choices import Choices
from golemd.detect.parse.dialog import Heading, read_heading, undecorated
from golemd.detect.parse.form import Form, is_scroll_mark, read_form
from golemd.detect.parse.layout import KEY_HINT
from golemd.detect.parse.scene import Scene
from golemd.vocabulary import pattern

_ENTER_SUBMITS = pattern(r"{enter_keys} (?:{linking_words} )?{submit_words}\b", re.IGNORECASE)
_MAX_ROWS_BELOW = 8


def judge(seen: Observation) -> Verdict | None:
    scene = seen.scene
    for choices in scene.choices:
        if choices.highlighted is None or _input_is_elsewhere(scene, choices):
            continue
        top = choices.first_row  # of the list, with its mark for options that have scrolled off
        top -= top > 1 and not choices.across and is_scroll_mark(scene.layout.rows[top - 1], scene.vocabulary)
        heading = read_heading(scene.layout, top, choices.column)
        if choices.lead:
            heading = Heading(
                undecorated(choices.lead).rstrip("".join(scene.vocabulary["hint_marks"]) + "…· "), "", True, False
            )
        if not _is_dialog(scene, choices, heading):
            continue
        firm = choices.styled and (heading.framed or heading.asks or _has_hints(scene, choices))
        if not firm and seen.may_be_prose:
            continue
        question = Question(
            heading.question or UNTITLED_MENU,
            heading.context,
            choices.labels,
            layout="buttons" if choices.across else "list",
            highlighted=choices.highlighted,
            keys=choices.keys,
            position=scene.frame.scrolled + choices.first_row,
            rows_below=len(scene.layout.filled_below(choices.last_row)),
            nearby=heading.context,
            choices=choices,
            form=read_form(scene, choices, has_tabs=heading.has_tabs),
        )
        question = with_dialog_context(seen, question, heading, top, choices.column)
        shape = "buttons" if choices.across else "options"
        evidence = f"{len(choices.labels)} {shape} at row {choices.first_row + 1}, on number {choices.highlighted + 1}"
        return Verdict("blocked", evidence, question, firm)
    return _review_page(seen)


def _review_page(seen: Observation) -> Verdict | None:
    """Find the last page of a form where it has no options, only the hint that Enter submits."""
    layout, vocabulary = seen.scene.layout, seen.scene.vocabulary
    hints = (y for y in layout.filled_rows[-3:] if _ENTER_SUBMITS(vocabulary).search(layout.rows[y].content))
    if seen.scene.field or (y := next(hints, None)) is None:
        return None
    column = layout.rows[y].indent
    heading = read_heading(layout, y, column)
    if not (heading.has_tabs and heading.framed) or heading.asks:
        return None
    choices = Choices(y, y, column, ("Submit",), (), 0, True, False)
    question = Question(heading.question, heading.context, choices.labels, layout="list", highlighted=0)
    question = replace(question, nearby=heading.context, choices=choices, form=Form(has_tabs=True))
    return Verdict(
        "blocked", f"a form's last page, on row {y + 1}", with_dialog_context(seen, question, heading, y, column)
    )


def _input_is_elsewhere(scene: Scene, choices: Choices) -> bool:
    """Whether keys go elsewhere, so that the list is quoted text, a completion pop-up or the user's own draft."""
    field, frame = scene.field, scene.frame
    if field is None:
        # A cursor in the text of a full screen is an editor's.
        return frame.cursor_visible and frame.alternate_screen and not choices.styled
    if field.first_row == choices.first_row:  # its prompt mark looks like a pointer
        return field.boxed or not (choices.styled and choices.keys)
    if choices.first_row < field.first_row <= choices.last_row:
        return not choices.styled
    return field.has_glyph or field.first_row > choices.last_row or (frame.cursor_visible and not choices.across)


def _is_dialog(scene: Scene, choices: Choices, heading: Heading) -> bool:
    hints, beneath = _has_hints(scene, choices), _prose_beneath(scene, choices)
    if choices.across:
        pointed_at = not scene.frame.cursor_visible or scene.frame.cursor_row == choices.first_row
        bordered = bool(scene.layout.rows[choices.first_row].bars)
        return pointed_at and not beneath and bool(heading.question) and (bordered or heading.asks)
    if not choices.marked:
        has_buttons = any(other.first_row > choices.last_row for other in scene.bracketed_buttons)
        if scene.frame.cursor_visible and not has_buttons:
            return False
        supported = has_buttons or (heading.asks and (hints or not beneath)) or (bool(choices.keys) and hints)
        return supported and beneath <= 2
    if choices.styled:
        return beneath <= 3 and (heading.asks or heading.framed or hints or not beneath)
    return not beneath and (heading.asks or hints or bool(choices.keys))


def _rows_beneath(scene: Scene, choices: Choices) -> list[int]:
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


def _has_hints(scene: Scene, choices: Choices) -> bool:
    rows = [*_rows_beneath(scene, choices)[:3], *([choices.first_row] if choices.across else [])]
    return any(KEY_HINT(scene.vocabulary).search(scene.layout.rows[y].content) for y in rows)


def _prose_beneath(scene: Scene, choices: Choices) -> int:
    """Count the rows below the options that are neither key hints nor set off from ordinary text."""
    layout, rows = scene.layout, _rows_beneath(scene, choices)
    if len(rows) > _MAX_ROWS_BELOW:
        return len(rows)
    ordinary = {layout.main_style(y, choices.column).foreground for y in range(choices.first_row, choices.last_row + 1)}

    def is_prose(y: int) -> bool:
        style, text = layout.main_style(y, 0), layout.rows[y].content
        set_off = style.faint or (choices.styled and bool(style.foreground) and style.foreground not in ordinary)
        return not set_off and not KEY_HINT(scene.vocabulary).search(text) and any(map(str.isalpha, text))

    return sum(map(is_prose, rows))
