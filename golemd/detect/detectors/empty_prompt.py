"""A line editor on an empty row: a REPL with no prompt, a chat whose prompt was wiped, or a question above it."""

import re
from itertools import takewhile

from golemd.detect.detectors.chat import was_entered
from golemd.detect.detectors.line_question import read_line
from golemd.detect.detectors.lines import asks, calls_for_input, is_prompt_like, tells_of_work
from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.offers import names_value
from golemd.vocabulary import pattern

_ORDERS = pattern(r"(?:{pleading_words} )?(?:{typing_words}|{asking_verbs}) ", re.IGNORECASE)
_NEAR_ROWS, _QUESTION_ROWS = 4, 2


def rests_on_empty_row(seen: Observation) -> bool:
    """Whether the editor is the program's own input. Where a row above it may ask, that is left open."""
    if not _waits_on_empty_row(seen):
        return False
    if seen.habits.input_line:
        return True
    rows, vocabulary = _rows_above(seen), seen.scene.vocabulary
    may_ask = any(asks(row, vocabulary) or _ORDERS(vocabulary).match(row) for row in rows)
    may_ask = may_ask or (not seen.habits.has_rested and any("? " in row for row in rows))
    return not (may_ask or _is_asked(seen))


def question_over_editor(seen: Observation) -> Verdict | None:
    if seen.habits.input_line or not (_waits_on_empty_row(seen) and _is_asked(seen)):
        return None
    return Verdict("blocked", "a line editor waits under a question", read_line(seen), False, is_doubtful=True)


def _waits_on_empty_row(seen: Observation) -> bool:
    """Whether a line editor has started since the last Enter, and nothing stands on its row."""
    frame, kernel = seen.scene.frame, seen.kernel
    if not (frame.bracketed_paste and frame.cursor_visible and seen.habits.is_editor_at_input):
        return False
    if frame.alternate_screen or frame.rows[frame.cursor_row].strip():
        return False
    if seen.habits.input_line:
        return seen.waits_for_keys or seen.is_relayed
    # An event loop takes pastes and listens while it works too.
    only_waits = seen.is_listening and kernel is not None and not (kernel.watching or kernel.on_the_side)
    is_busy = tells_of_work(seen.scene.last_line, seen.scene.vocabulary)
    return seen.waits_for_keys and only_waits and not (seen.profile or is_busy)


def _is_asked(seen: Observation) -> bool:
    """Whether the last rows ask, or the program has a prompt of its own that this is not."""
    rows, vocabulary = _rows_above(seen)[:_QUESTION_ROWS], seen.scene.vocabulary
    if (seen.habits.has_rested and seen.resting_line) or any(asks(row, vocabulary) for row in rows):
        return True
    last = "".join(rows[:1])
    is_call = calls_for_input(last, vocabulary) or (names_value(last, vocabulary) and not seen.habits.has_rested)
    return is_prompt_like(last, vocabulary) or (is_call and not last.endswith("."))  # as a banner's advice does


def _rows_above(seen: Observation) -> list[str]:
    """Return the last rows that were printed since the user's line, the lowest first."""
    layout = seen.scene.layout
    near = (layout.rows[y].content for y in reversed(layout.filled_rows[-_NEAR_ROWS:]))
    return list(takewhile(lambda row: not was_entered(seen, row), near))
