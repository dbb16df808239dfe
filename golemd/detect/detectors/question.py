"""A question at the cursor, or a text field that belongs to one."""

from dataclasses import replace

from golemd.detect.detectors.chat import input_line, is_reply_label, was_entered
from golemd.detect.detectors.field import field_in_dialog, field_under_heading, form_field
from golemd.detect.detectors.line_question import asking_line, read_line
from golemd.detect.detectors.lines import (
    asks,
    has_spinner,
    is_label,
    is_question,
    is_secret,
    is_serving,
    is_worded,
    only_accepts_keys,
    tells_of_work,
)
from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.dialog import ASKING_MARK
from golemd.detect.parse.hints import is_hint
from golemd.detect.parse.offers import are_answers, inline_offer, listed_below
from golemd.detect.parse.scene import Scene

_MAX_ROWS_BELOW = 2  # such as a complaint about the last answer
_MAX_LABEL_CHARACTERS, _ECHOED_CHARACTERS = 200, 20


def judge(seen: Observation) -> Verdict | None:
    scene, frame, field = seen.scene, seen.scene.frame, seen.scene.field
    if input_line(seen):
        return None
    if field and field.boxed and not scene.bracketed_buttons:
        return field_in_dialog(seen) or field_under_heading(seen)
    bars = scene.layout.rows[frame.cursor_row].bars
    is_nested = field and field.boxed and len(bars) > 1
    if scene.bracketed_buttons and frame.cursor_visible and (frame.alternate_screen or is_nested) and bars:
        return form_field(scene)
    start, line = asking_line(seen)
    on_line = _judge_line(seen, line) if _may_ask(seen, start, line) else None
    above = _question_over_note(seen) or (None if line.strip() else _ended_question(seen, start))
    return on_line or field_under_heading(seen) or above


def _question_over_note(seen: Observation) -> Verdict | None:
    """Find a prompt library's question with its choices, where the hidden cursor was left behind a note under it."""
    scene, layout = seen.scene, seen.scene.layout
    if layout.caret or scene.frame.alternate_screen or not (seen.waits_for_keys or seen.is_relayed):
        return None
    marked = (
        y
        for y in layout.filled_rows[-1 - _MAX_ROWS_BELOW :][::-1]
        if ASKING_MARK(scene.vocabulary).match(layout.rows[y].content)
    )
    if (y := next(marked, None)) is None or y >= scene.frame.cursor_row or seen.may_be_prose:
        return None
    offer, row = inline_offer(layout.rows[y].content, scene.vocabulary), layout.rows[y]
    if not (offer and are_answers(offer.keys, scene.vocabulary)) or has_spinner(seen, scene.last_line):
        return None
    if seen.motion.last_growth < seen.keyboard.last_key or tells_of_work(scene.last_line, scene.vocabulary):
        return None
    at_question = Scene(replace(scene.frame, cursor_row=y, before_cursor=row.raw), scene.vocabulary)
    question = read_line(replace(seen, scene=at_question))
    return Verdict("blocked", f"a question over a note, on row {y + 1}", question, False, is_doubtful=True)


def _ended_question(seen: Observation, start: int) -> Verdict | None:
    """Find a question that was printed as a whole line, so that the cursor waits on an empty row under it."""
    scene, keyboard = seen.scene, seen.keyboard
    rows, last = scene.layout.filled_rows, scene.last_line
    is_under_text = (
        rows and 0 < start - rows[-1] <= 2 and scene.frame.cursor_visible and not scene.frame.alternate_screen
    )
    takes_keys = seen.kernel and (seen.kernel.is_relay or (seen.is_listening and seen.waits_for_keys))
    if not (is_under_text and takes_keys) or seen.may_be_prose or has_spinner(seen, last) or only_accepts_keys(seen):
        return None
    is_echo = keyboard.submitted_line.strip() and keyboard.submitted_line.endswith(last[-_ECHOED_CHARACTERS:])
    if is_echo or was_entered(seen, last) or seen.motion.last_growth < keyboard.last_key:
        return None
    offer = inline_offer(last, scene.vocabulary)
    is_sentence = last[0].isalpha() and " " in last
    is_in_chat = seen.habits.has_rested or seen.habits.input_line  # where a reply may end in a question
    if (offer and offer.ends_line and are_answers(offer.keys, scene.vocabulary)) or (
        is_sentence and is_question(last, scene.vocabulary) and not (offer or is_in_chat)
    ):
        return Verdict("blocked", "a question above the cursor", read_line(seen), False, is_doubtful=True)
    return None


def _may_ask(seen: Observation, start: int, line: str) -> bool:
    """Whether the caret's line stands where a question would: last, with the keyboard, and not in a draft."""
    layout, frame, field, vocabulary = seen.scene.layout, seen.scene.frame, seen.scene.field, seen.scene.vocabulary
    takes_keys = layout.caret or seen.is_blocked_in_read or frame.bracketed_paste or seen.waits_for_keys
    if not line.strip() or not (takes_keys or ASKING_MARK(vocabulary).match(line)):
        return False
    if field and start == field.first_row:  # it starts as a shell's prompt does
        offer, resting = inline_offer(line, vocabulary), seen.resting_line
        is_recalled = seen.keyboard.is_composing and resting and line.startswith(resting)
        is_offered = offer and not is_recalled and (offer.ends_line or not field.text)
        if not (is_offered or _is_printed_label(seen, line)):
            return False
    y = layout.caret[0] if layout.caret else frame.cursor_row
    below = sum(not is_hint(layout.rows[other].content, vocabulary) for other in layout.filled_below(y)[:20])
    if below > (0 if frame.alternate_screen else _MAX_ROWS_BELOW) and not listed_below(layout, y):
        return False
    if (not layout.caret and has_spinner(seen, line)) or is_serving(seen):
        return False
    return not (seen.keyboard.line if _is_line_editor(seen) else seen.may_be_prose)


def _is_printed_label(seen: Observation, line: str) -> bool:
    """Whether a line such as "> Name: " is all the program's, and no prompt with a draft after it."""
    field, vocabulary = seen.scene.field, seen.scene.vocabulary
    if not (field and field.text and seen.kernel) or seen.keyboard.is_composing or line == seen.resting_line:
        return False
    return line.endswith(" ") and (is_label(line, vocabulary) or is_question(line, vocabulary))


def _judge_line(seen: Observation, line: str) -> Verdict | None:
    """The less a line sounds like a question, the more it takes to show that something waits at it."""
    vocabulary, caret, is_edited = seen.scene.vocabulary, seen.scene.layout.caret, _is_line_editor(seen)
    offer, is_labelled = inline_offer(line, vocabulary), is_label(line, vocabulary)
    is_quoted = offer and not offer.ends_line and _is_replying(seen) and not is_edited
    if asks(line, vocabulary) and not is_quoted:
        return Verdict("blocked", "a question before the cursor", read_line(seen), firm=is_edited)
    if is_reply_label(seen, line):
        return None
    if is_labelled and (is_edited or is_secret(line, vocabulary)):
        return Verdict("blocked", "a label before the cursor", read_line(seen), firm=is_edited)
    if tells_of_work(line, vocabulary) or len(line) > _MAX_LABEL_CHARACTERS or not any(map(str.isalpha, line)):
        return None
    listens = is_edited or (seen.waits_for_keys and bool(caret) and line.endswith(" "))
    if is_labelled and (listens or (seen.is_relayed and caret)):
        return Verdict(
            "blocked", "a label before the cursor", read_line(seen), False, is_doubtful=not seen.is_listening
        )
    is_prose = seen.keyboard.line or _is_replying(seen) or seen.scene.frame.alternate_screen
    if listens and is_worded(line) and not is_prose:
        return Verdict("blocked", "words and a blank before the cursor", read_line(seen), False, is_doubtful=True)
    return None


def _is_line_editor(seen: Observation) -> bool:
    return seen.scene.frame.bracketed_paste and not seen.scene.frame.alternate_screen


def _is_replying(seen: Observation) -> bool:
    """Whether a chat has been streaming text since its last message, so that a line may be half of a sentence."""
    since = seen.keyboard.last_submit
    return bool(seen.habits.input_line or seen.habits.has_rested) and sum(at > since for at in seen.motion.growth) > 2
