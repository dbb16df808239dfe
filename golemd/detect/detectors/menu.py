"""A live menu: sibling options, one of them highlighted, in a dialog, with no input box active."""

import re
from dataclasses import replace
from itertools import islice

from golemd.detect.detectors.context import with_dialog_context
from golemd.detect.detectors.menu_dialog import has_hints, is_dialog, rows_beneath
from golemd.detect.detectors.menu_focus import (
    has_the_keys,
    is_draft,
    is_left_above_line,
    is_left_above_question,
    is_status_line,
    with_focus_kept,
)
from golemd.detect.detectors.page import is_part_of_page
from golemd.detect.detectors.page_menu import page_menu
from golemd.detect.detectors.picker import is_live_picker, is_still_and_listens, without_echo
from golemd.detect.detectors.stall import seems_to_wait
from golemd.detect.detectors.verdict import UNTITLED_MENU, Question, Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.choices import Choices
from golemd.detect.parse.dialog import ASKING_MARK, Heading, read_heading, undecorated
from golemd.detect.parse.form import Form, read_form
from golemd.detect.parse.hints import ENTER_SUBMITS, is_scroll_mark
from golemd.detect.parse.scene import Scene
from golemd.detect.parse.titles import titles_of
from golemd.detect.parse.window import is_rest_of_hidden_option, without_cut_option
from golemd.timing import TIMING

_LINE_OF_CODE = re.compile(r"\d{1,6}+ [|│]")
_MAX_ROWS_BELOW_STALLED = 4


def judge(seen: Observation) -> Verdict | None:
    verdict, whole = _first_live_menu(seen), page_menu(seen)
    if whole and (not verdict or _is_part_of(verdict, whole)):
        verdict = _read_menu(seen, whole, seen.scene, is_vouched_for=True)
    return verdict or _review_page(seen) or _unfocused_buttons(seen) or _stalled_list(seen)


def _is_part_of(verdict: Verdict, whole: Choices) -> bool:
    """Whether the menu is only those rows of a centred list that happen to start in one column."""
    part = verdict.question and verdict.question.choices
    return bool(part and {*part.labels} < {*whole.labels} and not part.across)


def _first_live_menu(seen: Observation) -> Verdict | None:
    for found in seen.scene.choices if is_still_and_listens(seen) else seen.scene.known_choices:
        choices = with_focus_kept(seen.scene, found)
        has_highlight = choices.highlighted is not None or (choices.across and choices.styled)  # on either button
        is_live = choices.is_loose or (has_highlight and has_the_keys(seen, choices))
        is_live = is_live and not (is_left_above_line(seen, choices) or is_status_line(seen.scene, choices))
        is_live = is_live and not (is_draft(seen, choices) or is_left_above_question(seen.scene, choices))
        if is_live and (verdict := _read_menu(without_echo(seen, choices), choices, seen.scene)):
            return verdict
    return None


def _unfocused_buttons(seen: Observation) -> Verdict | None:
    """Read a dialog by its buttons while its text, which scrolls, or one of its settings has the focus."""
    scene = seen.scene
    if not (scene.frame.alternate_screen and is_still_and_listens(seen)) or scene.field or scene.layout.caret:
        return None
    rows = (row for row in scene.bracketed_buttons if row.highlighted is None)
    buttons = next((row for row in rows if _may_close_dialog(row, scene)), None)
    return _read_menu(seen, buttons, scene) if buttons else None


def _may_close_dialog(buttons: Choices, scene: Scene) -> bool:
    """Whether the row ends its box, and one of its buttons agrees or refuses. A page's own bar has other words."""
    verdicts = scene.vocabulary["yes_words"] + scene.vocabulary["assents"] + scene.vocabulary["refusals"]
    is_verdict = any(len(label) > 1 and label.casefold() in verdicts for label in buttons.labels)
    below = (row for row in scene.layout.rows[buttons.first_row + 1 :] if row.content or row.is_rule)
    return is_verdict and any(row.is_rule for row in islice(below, 1))


def _stalled_list(seen: Observation) -> Verdict | None:
    """Read a list that nothing else speaks for, where the stall rule would ring anyway and could give no options."""
    scene, is_still = seen.scene, seen.now - seen.motion.last_growth >= TIMING.still_list
    if not is_still or scene.field or scene.layout.caret or seen.profile or seen.kernel is None:
        return None
    is_answered = seen.keyboard.last_submit > seen.motion.last_new_text
    if is_answered or seen.is_in_editor:
        return None
    lists = (each for each in scene.choices if not each.across and each.highlighted is not None)
    choices = next((each for each in lists if _is_last_and_marked(scene, each)), None)
    if not choices or not seems_to_wait(seen):
        return None
    return _read_menu(without_echo(seen, choices), choices, scene, is_vouched_for=True)


def _is_last_and_marked(scene: Scene, choices: Choices) -> bool:
    is_marked = choices.marked or (choices.styled and choices.is_loose)
    return is_marked and len(rows_beneath(scene, choices)) <= _MAX_ROWS_BELOW_STALLED


def _read_menu(seen: Observation, choices: Choices, drawn: Scene, *, is_vouched_for: bool = False) -> Verdict | None:
    """`seen` has only the menu's own words, and `drawn` is the scene as it stands.

    `is_vouched_for` says that the caller has found it live, though on weak evidence.
    """
    choices = without_cut_option(drawn.layout, choices)
    scene, top = seen.scene, titles_of(drawn.layout, choices)[0]
    has_scroll_mark = top > 1 and not choices.across and is_scroll_mark(scene.layout.rows[top - 1], scene.vocabulary)
    has_cut_option = is_rest_of_hidden_option(scene.layout, choices)
    top -= has_scroll_mark or has_cut_option
    heading = read_heading(scene.layout, top, choices.column)
    if choices.lead:
        lead = undecorated(choices.lead).rstrip("".join(scene.vocabulary["hint_marks"]) + "…· ")
        heading = Heading(lead, "", True, False)
    if not is_vouched_for and not (
        is_live_picker(seen, choices, heading, drawn, has_hints=has_hints(drawn, choices))
        if choices.is_loose
        else is_dialog(seen, choices, heading, drawn)
    ):
        return None
    if is_part_of_page(seen, choices, heading) or _is_quoted_code(scene, choices, heading):
        return None
    firm = choices.styled and (heading.framed or heading.asks or has_hints(drawn, choices)) and not is_vouched_for
    if not firm and seen.may_be_prose:
        return None
    is_untitled = choices.search_rows and max(choices.search_rows) > choices.last_row  # it is read from the bottom up
    question = Question(
        UNTITLED_MENU if is_untitled or not any(map(str.isalnum, heading.question)) else heading.question,
        heading.context,
        choices.labels,
        layout="buttons" if choices.across else "list",
        highlighted=choices.highlighted,
        keys=choices.keys,
        position=scene.frame.scrolled + choices.first_row,
        rows_below=len(scene.layout.filled_below(choices.last_row)),
        nearby=heading.context,
        choices=choices,
        form=read_form(drawn, choices, heading),
    )
    question = with_dialog_context(seen, question, heading, top, choices.column)
    if has_cut_option and not has_scroll_mark:  # that row is left out, and may after all belong to the question
        question = replace(question, partial=True)
    shape = "buttons" if choices.across else "options"
    place = "none highlighted" if choices.highlighted is None else f"on number {choices.highlighted + 1}"
    evidence = f"{len(choices.labels)} {shape} at row {choices.first_row + 1}, {place}"
    is_doubtful = choices.is_loose and not (heading.asks and seen.is_listening)
    return Verdict("blocked", evidence, question, firm, is_doubtful=is_doubtful)


def _is_quoted_code(scene: Scene, choices: Choices, heading: Heading) -> bool:
    """Whether the rows are numbered lines under a compiler's message, which points at the faulty one."""
    is_code = all(map(_LINE_OF_CODE.match, choices.labels)) and not has_hints(scene, choices)
    return is_code and not (choices.search_rows or ASKING_MARK(scene.vocabulary).match(heading.line))


def _review_page(seen: Observation) -> Verdict | None:
    """Find the last page of a form where it has no options, only the hint that Enter submits."""
    layout, vocabulary = seen.scene.layout, seen.scene.vocabulary
    hints = (y for y in layout.filled_rows[-3:] if ENTER_SUBMITS(vocabulary).search(layout.rows[y].content))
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
