"""A question that the cursor has moved on from, to an empty row or to a note under it."""

from dataclasses import replace

from golemd.detect.detectors.chat import was_entered
from golemd.detect.detectors.line_question import read_line
from golemd.detect.detectors.lines import (
    has_spinner,
    is_question,
    only_accepts_keys,
    tells_of_work,
)
from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.dialog import ASKING_MARK
from golemd.detect.parse.offers import are_answers, inline_offer
from golemd.detect.parse.scene import Scene

_MAX_NOTE_ROWS, _ECHOED_CHARACTERS = 2, 20


def question_over_note(seen: Observation) -> Verdict | None:
    """Find a prompt library's question with its choices, where the hidden cursor was left behind a note under it."""
    scene, layout = seen.scene, seen.scene.layout
    if layout.caret or scene.frame.alternate_screen or not (seen.waits_for_keys or seen.is_relayed):
        return None
    last_rows = reversed(layout.filled_rows[-1 - _MAX_NOTE_ROWS :])
    marked = (y for y in last_rows if ASKING_MARK(scene.vocabulary).match(layout.rows[y].content))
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


def ended_question(seen: Observation, start: int) -> Verdict | None:
    """Find a question that was printed as a whole line, so that the cursor waits on an empty row under it."""
    scene, keyboard = seen.scene, seen.keyboard
    rows, last = scene.layout.filled_rows, scene.last_line
    is_under_text = (
        rows and 0 < start - rows[-1] <= 2 and scene.frame.cursor_visible and not scene.frame.alternate_screen
    )
    takes_keys = seen.kernel and (seen.kernel.is_relay or (seen.is_listening and seen.waits_for_keys))
    if not (is_under_text and takes_keys) or seen.may_be_prose or has_spinner(seen, last):
        return None
    is_echo = keyboard.submitted_line.strip() and keyboard.submitted_line.endswith(last[-_ECHOED_CHARACTERS:])
    if is_echo or was_entered(seen, last) or seen.motion.last_growth < keyboard.last_key:
        return None
    offer = inline_offer(last, scene.vocabulary)
    is_sentence = last[0].isalpha() and " " in last
    is_in_chat = seen.habits.has_rested or seen.habits.input_line  # where a reply may end in a question
    has_answers = offer and offer.ends_line and are_answers(offer.keys, scene.vocabulary)
    asks = has_answers or (is_sentence and is_question(last, scene.vocabulary) and not (offer or is_in_chat))
    if asks and not only_accepts_keys(seen):
        return Verdict("blocked", "a question above the cursor", read_line(seen), False, is_doubtful=True)
    return None
