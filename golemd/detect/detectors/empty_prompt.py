"""A line editor on an empty row: a REPL with no prompt, a chat whose prompt was wiped, or a question above it."""

from itertools import takewhile

from golemd.detect.detectors.chat import was_entered
from golemd.detect.detectors.line_question import read_line
from golemd.detect.detectors.lines import asks, calls_for_input, is_prompt_like
from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.offers import names_value

_NEAR_ROWS = 4


def waits_on_empty_row(seen: Observation) -> bool:
    """Whether a line editor has started since the last Enter, and nothing stands on its row."""
    frame = seen.scene.frame
    if not (frame.bracketed_paste and frame.cursor_visible and seen.habits.is_editor_at_input):
        return False
    if frame.alternate_screen or frame.rows[frame.cursor_row].strip():
        return False
    if seen.habits.input_line:
        return seen.waits_for_keys or seen.is_relayed
    return seen.waits_for_keys and seen.is_listening and not seen.profile


def is_asked_above(seen: Observation) -> bool:
    """Whether such an editor is no chat's, and the program has asked just above it or has a prompt of its own."""
    layout, vocabulary = seen.scene.layout, seen.scene.vocabulary
    if seen.habits.input_line:
        return False
    near = (layout.rows[y].content for y in reversed(layout.filled_rows[-_NEAR_ROWS:]))
    rows = list(takewhile(lambda row: not was_entered(seen, row), near))
    if (seen.habits.has_rested and seen.resting_line) or any(asks(row, vocabulary) or "? " in row for row in rows):
        return True
    last = "".join(rows[:1])
    is_call = calls_for_input(last, vocabulary) or names_value(last, vocabulary)
    return is_prompt_like(last, vocabulary) or (is_call and not (last.endswith(".") or seen.habits.has_rested))


def question_over_editor(seen: Observation) -> Verdict | None:
    if not (waits_on_empty_row(seen) and is_asked_above(seen)):
        return None
    return Verdict("blocked", "a line editor waits under a question", read_line(seen), False, is_doubtful=True)
