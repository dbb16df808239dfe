"""A question at the cursor, or a text field that belongs to one."""

import math
import re

from golemd.detect.detectors.chat import input_line, is_reply_label, offers_choices
from golemd.detect.detectors.empty_prompt import question_over_editor
from golemd.detect.detectors.field import field_in_dialog, field_under_heading, form_field
from golemd.detect.detectors.filled_default import has_default_filled_in, is_bold_with_default, is_call_behind_mark
from golemd.detect.detectors.key_approval import key_approval_at_end, key_approval_at_input
from golemd.detect.detectors.line_question import asking_line, read_line
from golemd.detect.detectors.lines import (
    asks,
    calls_for_input,
    ends_in_legend,
    has_spinner,
    is_arrow_for_value,
    is_history_search,
    is_label,
    is_question,
    is_secret,
    is_serving,
    is_worded,
    line_at_cursor,
    names_answer,
    tells_of_work,
)
from golemd.detect.detectors.notice import notice_on_page
from golemd.detect.detectors.page_label import field_in_window, label_on_page
from golemd.detect.detectors.page_menu import page_of_keys
from golemd.detect.detectors.popup import key_question_in_window, key_question_on_page, question_at_cursor_in_box
from golemd.detect.detectors.question_above import ended_question, question_over_note
from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.dialog import ASKING_MARK
from golemd.detect.parse.hints import is_hint
from golemd.detect.parse.layout import Layout
from golemd.detect.parse.listed import listed_below
from golemd.detect.parse.offers import Offer, defaults_to_yes_or_no, ends_in_yes_or_no, inline_offer, is_approval
from golemd.vocabulary import pattern

_SHORT_LABEL = pattern(r"[A-Z][^{colons}{question_marks}]{1,80}+[{colons}] ")
_ASSIGNMENT = re.compile(r"\W{0,4}+(\w[\w.-]{0,63}+) = ")
_MAX_ROWS_BELOW = 2  # such as a complaint about the last answer
_MAX_LABEL_CHARACTERS, _MAX_OFF_CENTRE = 200, 2


def judge(seen: Observation) -> Verdict | None:
    scene, frame, field = seen.scene, seen.scene.frame, seen.scene.field
    if input_line(seen) or is_history_search(line_at_cursor(seen)[1], scene.vocabulary):
        return None
    if field and field.boxed and not scene.bracketed_buttons:
        in_dialog = field_in_dialog(seen) or field_under_heading(seen)
        in_dialog = in_dialog or question_at_cursor_in_box(seen) or key_question_in_window(seen)
        on_page = in_dialog or label_on_page(seen) or notice_on_page(seen)
        return on_page or field_in_window(seen) or key_approval_at_input(seen)
    bars = scene.layout.rows[frame.cursor_row].bars
    if bars and frame.cursor_visible and (buttons := scene.bracketed_buttons):
        is_nested = field and field.boxed and len(bars) > 1
        decides = any(is_approval(Offer(row.labels, ()), scene.vocabulary) for row in buttons)
        if frame.alternate_screen or is_nested or decides:
            return form_field(scene)
    start, line = asking_line(seen)
    return (
        (_judge_line(seen, line) if _may_ask(seen, start, line) else None)
        or field_under_heading(seen)
        or question_over_note(seen)
        or ended_question(seen)
        or question_over_editor(seen)
        or key_question_on_page(seen)
        or key_approval_at_end(seen)
        or label_on_page(seen)
        or page_of_keys(seen)
        or notice_on_page(seen)
        or field_in_window(seen)
    )


def _may_ask(seen: Observation, start: int, line: str) -> bool:
    """Whether the caret's line stands where a question would: last, with the keyboard, and not in a draft."""
    layout, frame, field, vocabulary = seen.scene.layout, seen.scene.frame, seen.scene.field, seen.scene.vocabulary
    takes_keys = layout.caret or seen.is_blocked_in_read or frame.bracketed_paste or seen.waits_for_keys
    takes_keys = takes_keys or (seen.is_relayed and line.endswith(" ") and _asks_yes_or_no(seen, line))
    if not line.strip() or not (takes_keys or ASKING_MARK(vocabulary).match(line)):
        return False
    if field and start == field.first_row:  # it starts as a shell's prompt does
        offer, resting = inline_offer(line, vocabulary), seen.resting_line
        is_recalled = seen.keyboard.is_composing and resting and line.startswith(resting)
        is_offered = offer and not is_recalled and (offer.ends_line or not field.text)
        is_own = _is_printed_label(seen, line) or is_bold_with_default(seen, line) or is_call_behind_mark(seen, line)
        if not (is_offered or is_own):
            return False
    y = layout.caret[0] if layout.caret else frame.cursor_row
    below = sum(not is_hint(layout.rows[other].content, vocabulary) for other in layout.filled_below(y)[:20])
    front = seen.kernel.foreground[-1:] if seen.kernel else ()
    is_no_editor = bool(front) and not (seen.is_relayed or front[0].is_editor_or_pager)
    has_status_line = is_no_editor and y == len(layout.rows) - 2
    is_footer_label = y >= len(layout.rows) - 1 - _MAX_ROWS_BELOW and _is_short_label(seen, line)
    is_on_page = frame.alternate_screen and is_no_editor and (_asks_yes_or_no(seen, line) or is_footer_label)
    room = _MAX_ROWS_BELOW if is_on_page or not frame.alternate_screen else has_status_line
    if below > room and not ((is_on_page and _stands_apart(layout, y)) or listed_below(layout, y)):
        return False
    if (
        (not layout.caret and has_spinner(seen, line) and not _is_still_library_question(seen, line))
        or is_serving(seen)
        or ends_in_legend(seen)
    ):
        return False
    return not (seen.keyboard.line if _is_line_editor(seen) else seen.may_be_prose)


def _stands_apart(layout: Layout, y: int) -> bool:
    """Whether the row is centred between two blank ones, as a line in a file is not."""
    row = layout.rows[y]
    is_centred = row.indent > 0 and abs(layout.frame.size.cols - row.width - row.indent) <= _MAX_OFF_CENTRE
    return is_centred and layout.frame.cursor_visible and not any(each.raw for each in layout.rows[y - 1 : y + 2 : 2])


def _is_still_library_question(seen: Observation, line: str) -> bool:
    """Whether a library asks on the last row, while a spinner turns elsewhere, as in a list of tasks."""
    y, layout = seen.scene.frame.cursor_row, seen.scene.layout
    is_last = line.startswith("? ") and not layout.filled_below(y) and not seen.profile
    is_last = is_last and (seen.waits_for_keys or seen.is_relayed)
    return is_last and not seen.motion.is_animated(layout.rows[y].raw, y, seen.now)


def _asks_yes_or_no(seen: Observation, line: str) -> bool:
    return ends_in_yes_or_no(line, seen.scene.vocabulary) or defaults_to_yes_or_no(line, seen.scene.vocabulary)


def _is_short_label(seen: Observation, line: str) -> bool:
    """Whether a key has brought up a few words and a colon before the cursor. A page's own input is there at rest."""
    if seen.keyboard.last_key == -math.inf or line == seen.resting_line:
        return False
    is_bare = seen.scene.frame.cursor_visible and seen.scene.layout.rows[seen.scene.frame.cursor_row].raw == line[:-1]
    return is_bare and bool(_SHORT_LABEL(seen.scene.vocabulary).fullmatch(line))


def _is_printed_label(seen: Observation, line: str) -> bool:
    """Whether a line such as "> Name: " is all the program's, and no prompt with a draft after it."""
    field, vocabulary = seen.scene.field, seen.scene.vocabulary
    if not (field and seen.kernel) or seen.keyboard.is_composing or line == seen.resting_line:
        return False
    if not field.text:
        return names_answer(line, vocabulary)
    return line.endswith(" ") and (is_label(line, vocabulary) or is_question(line, vocabulary))


def _judge_line(seen: Observation, line: str) -> Verdict | None:
    """The less a line sounds like a question, the more it takes to show that something waits at it."""
    vocabulary, caret, is_edited = seen.scene.vocabulary, seen.scene.layout.caret, _is_line_editor(seen)
    offer, is_labelled = inline_offer(line, vocabulary), is_label(line, vocabulary)
    is_labelled = is_labelled or (not seen.habits.has_rested and is_arrow_for_value(seen)) or _is_assignment(seen, line)
    is_quoted = offer and not offer.ends_line and _is_replying(seen) and not is_edited
    if asks(line, vocabulary) and not is_quoted:
        return Verdict("blocked", "a question before the cursor", read_line(seen), firm=is_edited)
    if is_reply_label(seen, line):
        return None
    if has_default_filled_in(seen, line) or is_bold_with_default(seen, line):
        return Verdict("blocked", "a label and its default before the cursor", read_line(seen), False, is_doubtful=True)
    if is_call_behind_mark(seen, line):
        return Verdict("blocked", "a call for a value before the cursor", read_line(seen), False, is_doubtful=True)
    if _is_mark_under_keys(seen, line):
        return Verdict("blocked", "a bare prompt under a list of keys", read_line(seen), False, is_doubtful=True)
    if is_labelled and (is_edited or is_secret(line, vocabulary)):
        return Verdict("blocked", "a label before the cursor", read_line(seen), firm=is_edited)
    if tells_of_work(line, vocabulary) or len(line) > _MAX_LABEL_CHARACTERS or not any(map(str.isalpha, line)):
        return None
    listens = is_edited or (seen.waits_for_keys and bool(caret) and line.endswith(" "))
    is_prose = seen.keyboard.line or _is_replying(seen) or seen.scene.frame.alternate_screen
    is_called_for = caret and calls_for_input(line, vocabulary)
    if is_labelled and (listens or (seen.is_relayed and caret) or (seen.waits_for_keys and _is_last_word(seen))):
        return Verdict(
            "blocked", "a label before the cursor", read_line(seen), False, is_doubtful=not seen.is_listening
        )
    if (listens or (seen.is_relayed and is_called_for)) and is_worded(line) and not is_prose:
        return Verdict("blocked", "words and a blank before the cursor", read_line(seen), False, is_doubtful=True)
    return None


def _is_assignment(seen: Observation, line: str) -> bool:
    """Whether a program that takes keys shows a bold name and "= ". A plain one may wait for a result."""
    found = _ASSIGNMENT.fullmatch(line) if seen.waits_for_keys else None
    return bool(found and seen.scene.layout.style_at(seen.scene.frame.cursor_row, found.start(1)).bold)


def _is_last_word(seen: Observation) -> bool:
    """Whether the cursor shows at the end of printed text, which is no reply."""
    frame = seen.scene.frame
    return frame.cursor_visible and not (frame.alternate_screen or seen.habits.input_line or seen.habits.has_rested)


def _is_mark_under_keys(seen: Observation, line: str) -> bool:
    """Whether the line is only "? " or ": ", under some keys. A pager's prompt and a search have no blank."""
    vocabulary = seen.scene.vocabulary
    colons = () if seen.scene.frame.alternate_screen else vocabulary["colons"]  # on a page, one starts a command
    if line[1:] != " " or line[0] not in vocabulary["question_marks"] + colons:
        return False
    listens = (seen.waits_for_keys or seen.is_relayed) and not seen.is_in_editor
    return bool(listens and seen.scene.layout.caret) and offers_choices(seen, line_at_cursor(seen)[0], line)


def _is_line_editor(seen: Observation) -> bool:
    return seen.scene.frame.bracketed_paste and not seen.scene.frame.alternate_screen


def _is_replying(seen: Observation) -> bool:
    """Whether a chat has been streaming text since its last message, so that a line may be half of a sentence."""
    since = seen.keyboard.last_submit
    return bool(seen.habits.input_line or seen.habits.has_rested) and sum(at > since for at in seen.motion.growth) > 2
