"""A question at the cursor, or a text field inside a dialog."""

from golemd.detect.detectors.chat import input_line, is_reply_label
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
    tells_of_work,
)
from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.dialog import ASKING_MARK
from golemd.detect.parse.hints import is_hint
from golemd.detect.parse.offers import inline_offer

_MAX_LABEL_CHARACTERS = 200


def judge(seen: Observation) -> Verdict | None:
    scene, frame, field = seen.scene, seen.scene.frame, seen.scene.field
    if input_line(seen):
        return None
    if field and field.boxed and not scene.bracketed_buttons:
        return field_in_dialog(seen) or field_under_heading(seen)
    is_nested = field and field.boxed and len(scene.layout.rows[frame.cursor_row].bars) > 1
    if (
        scene.bracketed_buttons
        and frame.cursor_visible
        and (frame.alternate_screen or is_nested)
        and scene.layout.rows[frame.cursor_row].bars
    ):
        return form_field(scene)
    return _at_caret(seen) or field_under_heading(seen)


def _at_caret(seen: Observation) -> Verdict | None:
    scene, frame, field, vocabulary = seen.scene, seen.scene.frame, seen.scene.field, seen.scene.vocabulary
    (start, line), caret = asking_line(seen), scene.layout.caret
    y = caret[0] if caret else frame.cursor_row
    takes_keys = caret or seen.is_blocked_in_read or frame.bracketed_paste or seen.waits_for_keys
    if not line.strip() or not (takes_keys or ASKING_MARK(vocabulary).match(line)):
        return None
    if not caret and has_spinner(seen, line):
        return None
    offer = inline_offer(line, vocabulary)
    is_recalled = seen.keyboard.is_composing and seen.resting_line and line.startswith(seen.resting_line)
    if field and start == field.first_row and (not offer or is_recalled or (field.text and not offer.ends_line)):
        return None
    below = [
        other for other in scene.layout.filled_below(y) if not is_hint(scene.layout.rows[other].content, vocabulary)
    ]
    editing = frame.bracketed_paste and not frame.alternate_screen
    if len(below) > (0 if frame.alternate_screen else 2) or (editing and seen.keyboard.line):
        return None
    if (seen.may_be_prose and not editing) or (is_serving(seen) and not is_question(line, vocabulary)):
        return None
    evidence = f"a question before the cursor on row {y + 1}"
    if asks(line, vocabulary) and (not offer or offer.ends_line or not _is_replying(seen) or editing):
        return Verdict("blocked", evidence, read_line(seen), firm=editing)
    if is_reply_label(seen, line):
        return None
    listens = editing or (seen.waits_for_keys and bool(caret) and line.endswith(" "))
    if is_label(line, vocabulary) and (is_secret(line, vocabulary) or editing):
        return Verdict("blocked", evidence, read_line(seen), firm=editing)
    if tells_of_work(line, vocabulary) or len(line) > _MAX_LABEL_CHARACTERS or not any(map(str.isalpha, line)):
        return None
    if is_label(line, vocabulary) and (listens or (seen.is_relayed and caret)):
        return Verdict("blocked", evidence, read_line(seen), firm=False, is_doubtful=not seen.is_listening)
    if listens and is_worded(line) and not (seen.keyboard.line or _is_replying(seen) or frame.alternate_screen):
        return Verdict(
            "blocked", f"words and a blank before the cursor on row {y + 1}", read_line(seen), False, is_doubtful=True
        )
    return None


def _is_replying(seen: Observation) -> bool:
    """Whether a chat has been streaming text since its last message, so that a line may be half of a sentence."""
    since = seen.keyboard.last_submit
    return bool(seen.input_line or seen.asked or seen.resting_line) and sum(at > since for at in seen.motion.growth) > 2
