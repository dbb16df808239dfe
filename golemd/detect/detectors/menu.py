"""A live menu: sibling options, one of them highlighted, in a dialog, with no input box active."""

import re
from dataclasses import replace
from itertools import islice

from golemd.detect.detectors.context import with_dialog_context
from golemd.detect.detectors.field import CHATS
from golemd.detect.detectors.lines import only_accepts_keys
from golemd.detect.detectors.page import is_monitor_or_browser, is_part_of_page, other_actions
from golemd.detect.detectors.page_menu import ASKS_WHICH, page_menu
from golemd.detect.detectors.picker import is_live_picker, is_still_and_listens, without_echo
from golemd.detect.detectors.stall import seems_to_wait
from golemd.detect.detectors.verdict import UNTITLED_MENU, Question, Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.choices import Choices
from golemd.detect.parse.dialog import ASKING_MARK, ASKING_VERB, Heading, read_heading, undecorated
from golemd.detect.parse.fields import holds_text
from golemd.detect.parse.form import Form, read_form
from golemd.detect.parse.hints import ENTER_SUBMITS, KEY_HINT, is_hint, is_scroll_mark
from golemd.detect.parse.offers import Offer, ends_in_yes_or_no, has_yes_and_no, is_approval
from golemd.detect.parse.scene import Scene
from golemd.detect.parse.titles import titles_of
from golemd.detect.parse.window import is_rest_of_hidden_option, without_cut_option
from golemd.timing import TIMING
from golemd.vocabulary import pattern

_ENTER_TAKES = pattern(r"{enter_keys}\W{1,4}+(?:{linking_words} )?(?:{submit_words}|{taking_words})\b", re.IGNORECASE)
_POINTS_AT_LATER_BUTTON = pattern(r"\] {1,8}+[{pointers}] ?\[")
_LINE_OF_CODE = re.compile(r"\d{1,6}+ [|│]")
_MAX_ROWS_BELOW, _MAX_ROWS_BELOW_STALLED, _MAX_TITLE_ROWS = 8, 4, 2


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
        choices = _with_focus_kept(seen.scene, found)
        has_highlight = choices.highlighted is not None or (choices.across and choices.styled)  # on either button
        is_live = choices.is_loose or (has_highlight and not _input_is_elsewhere(seen.scene, choices))
        is_live = is_live and not (_is_left_above_line(seen, choices) or _is_status_line(seen.scene, choices))
        is_live = is_live and not _is_draft(seen, choices)
        if is_live and (verdict := _read_menu(without_echo(seen, choices), choices, seen.scene)):
            return verdict
    return None


def _is_left_above_line(seen: Observation, choices: Choices) -> bool:
    """Whether a list that only arrows can work stands above a later question, or a line that the kernel reads whole."""
    scene, (start, line) = seen.scene, seen.scene.layout.caret_line()
    if choices.keys or choices.across or start <= choices.last_row or not line.strip() or start in choices.search_rows:
        return False
    if scene.frame.cursor_visible and ASKING_MARK(scene.vocabulary).match(line) and not is_hint(line, scene.vocabulary):
        return not scene.frame.alternate_screen and not scene.layout.rows[start - 1].content
    return bool(seen.kernel and seen.kernel.canonical and seen.kernel.reading) and _has_hints(scene, choices)


def _is_draft(seen: Observation, choices: Choices) -> bool:
    """Whether the supposed highlight is what the user has typed at a prompt, under rows that line up with it."""
    field, typed = seen.scene.field, seen.keyboard.line.strip()
    if not (field and typed and seen.scene.frame.cursor_visible) or choices.keys or choices.search_rows:
        return False
    return field.has_glyph and field.text == typed and field.first_row == choices.last_row


def _is_status_line(scene: Scene, choices: Choices) -> bool:
    """Whether the supposed highlight is a page's status line, over a question on the bottom row."""
    is_foot = scene.frame.alternate_screen and choices.last_row == len(scene.layout.rows) - 1
    return is_foot and not (choices.marked or choices.across) and ends_in_yes_or_no(scene.last_line, scene.vocabulary)


def _with_focus_kept(scene: Scene, choices: Choices) -> Choices:
    """A list of marks may lose its highlight when the focus goes to the buttons under it. It is still what is asked."""
    if not choices.marks or choices.is_loose:
        return choices
    has_focus = any(row.first_row > choices.last_row and row.highlighted is not None for row in scene.bracketed_buttons)
    return replace(choices, highlighted=choices.highlighted or 0, styled=True, marked=True) if has_focus else choices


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
    return is_marked and len(_rows_beneath(scene, choices)) <= _MAX_ROWS_BELOW_STALLED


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
        is_live_picker(seen, choices, heading, drawn, has_hints=_has_hints(drawn, choices))
        if choices.is_loose
        else _is_dialog(seen, choices, heading, drawn)
    ):
        return None
    if is_part_of_page(seen, choices, heading) or _is_quoted_code(scene, choices, heading):
        return None
    firm = choices.styled and (heading.framed or heading.asks or _has_hints(drawn, choices)) and not is_vouched_for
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
    is_code = all(map(_LINE_OF_CODE.match, choices.labels)) and not _has_hints(scene, choices)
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
    has_hint = len(between) <= _MAX_ROWS_BELOW and any(map(ENTER_SUBMITS(vocabulary).search, between))
    is_given = has_hint and choices.marked and layout.rows[choices.first_row].right_border
    has_caret = scene.frame.cursor_visible or (scene.field and scene.field.has_caret)
    is_next_to_dead_input = not (has_caret or _invites_message(scene, input_row)) and all(
        is_hint(row, vocabulary) for row in between
    )
    return bool(is_given or is_next_to_dead_input) and is_approval(Offer(choices.labels, choices.keys), vocabulary)


def _invites_message(scene: Scene, y: int) -> bool:
    """Whether the input box on row `y` holds a draft, or its placeholder or footer tells how to chat."""
    hints = (scene.layout.rows[y].content, *scene.footer)
    return holds_text(scene.layout, y) or any(map(CHATS(scene.vocabulary).search, hints))


def _is_dialog(seen: Observation, choices: Choices, heading: Heading, scene: Scene) -> bool:
    if _is_page_of_choices(seen, choices, heading, scene):
        return True
    hints, beneath = _has_hints(scene, choices), _prose_beneath(scene, choices)
    if choices.across:
        pointed_at = not scene.frame.cursor_visible or scene.frame.cursor_row == choices.first_row
        bordered = bool(scene.layout.rows[choices.first_row].bars)
        listens = seen.waits_for_keys or (seen.is_relayed and has_yes_and_no(choices.labels, scene.vocabulary))
        is_last = listens and choices.styled and not _rows_beneath(scene, choices)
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
    frame, rows = scene.frame, _rows_beneath(scene, choices)
    if not (frame.alternate_screen and seen.waits_for_keys) or scene.layout.caret or scene.field or seen.is_in_editor:
        return False
    is_foot = 0 < len(rows) <= _MAX_ROWS_BELOW and rows[0] > choices.last_row + 1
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
