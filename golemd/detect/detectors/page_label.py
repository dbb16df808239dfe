"""A label with the cursor behind it, anywhere on a full screen or inside a box.

An editor's text and a page's own input, such as "Search: ", can look the same. So the words must call for an answer,
and the program must have put them there just now.
"""

import re

from golemd.detect.detectors.line_question import read_line
from golemd.detect.detectors.lines import calls_for_input, is_label, is_question, is_secret, line_at_cursor
from golemd.detect.detectors.list_above import is_bare, options_above
from golemd.detect.detectors.page import MAX_PANE_MARGIN
from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.offers import names_value
from golemd.vocabulary import pattern

_OWN_INPUT = pattern(
    r"(?<!\w)(?:{message_words}|{chat_words}|{search_words}|{leaving_commands}|command)\b", re.IGNORECASE
)
_LEAD = re.compile(r"\W*+")
_BLANKS = " _.[]"  # what an empty field is drawn with
_MAX_FORM_ROWS = 12


def label_on_page(seen: Observation) -> Verdict | None:
    frame, row = seen.scene.frame, seen.scene.layout.rows[seen.scene.frame.cursor_row]
    if not (frame.cursor_visible and (frame.alternate_screen or row.bars) and (seen.waits_for_keys or seen.is_relayed)):
        return None
    (start, line), behind = line_at_cursor(seen), row.text[len(frame.before_cursor) :]
    label = _LEAD.sub("", line, 1)
    if not label.endswith(" ") or behind.strip(_BLANKS) or seen.is_in_editor or seen.profile or seen.may_be_prose:
        return None
    if not (_is_new(seen, label) and _wants_answer(seen, start, label)):
        return None
    evidence = f"a label before the cursor, on row {frame.cursor_row + 1}"
    is_sure = seen.is_listening and is_question(label, seen.scene.vocabulary)
    return Verdict("blocked", evidence, read_line(seen), False, is_doubtful=not is_sure)


def _is_new(seen: Observation, label: str) -> bool:
    """Whether the user has not typed the label, and it was not there while the program rested."""
    keyboard, words = seen.keyboard, label.strip()
    return not any(words in text for text in (keyboard.line, keyboard.submitted_line, *seen.resting_rows))


def _wants_answer(seen: Observation, start: int, label: str) -> bool:
    layout, vocabulary = seen.scene.layout, seen.scene.vocabulary
    is_asked = is_question(label, vocabulary)
    if not (is_asked or is_label(label, vocabulary)) or not label[0].isupper():
        return False
    row = layout.rows[layout.frame.cursor_row]
    is_form = not layout.frame.alternate_screen or len(layout.filled_rows) <= _MAX_FORM_ROWS
    if options_above(seen.scene, start, label.strip()):
        return True
    may_be_in_file = not (is_form or row.indent) or "~" in layout.frame.rows
    if may_be_in_file or _OWN_INPUT(vocabulary).search(label):
        return False
    if is_asked or calls_for_input(label, vocabulary) or is_secret(label, vocabulary) or is_bare(label, vocabulary):
        return True
    is_pane = row.right_border and row.bars[-1] <= MAX_PANE_MARGIN  # a page's own field, such as "URL: "
    return names_value(label, vocabulary) and is_form and not is_pane
