"""A label with the cursor behind or under it, anywhere on a full screen or inside a box.

An editor's text and a page's own input, such as "Search: ", can look the same. So the words must call for an answer,
or stand in a form or a small window, and the program must have put them there just now.
"""

import math
import re
from dataclasses import replace

from golemd.detect.detectors.context import with_dialog_context
from golemd.detect.detectors.line_question import read_line
from golemd.detect.detectors.lines import (
    calls_for_input,
    is_label,
    is_prompt_like,
    is_question,
    is_secret,
    line_at_cursor,
    tells_of_work,
)
from golemd.detect.detectors.list_above import is_bare, options_above
from golemd.detect.detectors.page import MAX_PANE_MARGIN
from golemd.detect.detectors.verdict import Question, Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.curses_field import BLANKS, has_drawn_room, is_in_curses_form, is_in_curses_window
from golemd.detect.parse.dialog import read_heading
from golemd.detect.parse.hints import is_hint
from golemd.detect.parse.offers import names_value
from golemd.vocabulary import pattern

_OWN_INPUT = pattern(
    r"(?<!\w)(?:{message_words}|{chat_words}|{search_words}|{leaving_commands}|{chat_prompts}(?=[{colons}])|command)\b",
    re.IGNORECASE,
)
_LABEL_AND_DEFAULT = pattern(r"\W*+([A-Z][^{colons}]{1,40}+[{colons}]) {1,24}+\[?+(\S{1,80}+(?: \S{1,80}+)?)")
_HEADS_OUTPUT = pattern(r"[A-Z][a-z]{2,24}+(?<=[^s]s)[{colons}]|(?i:{output_words})[{colons}]")  # a plural does
_LEAD = re.compile(r"\W*+")
_MAX_FORM_ROWS, _MAX_ROWS_TO_LABEL, _MAX_DEFAULT_WORDS = 12, 3, 2


def label_on_page(seen: Observation) -> Verdict | None:
    frame, row = seen.scene.frame, seen.scene.layout.rows[seen.scene.frame.cursor_row]
    if not (frame.cursor_visible and (frame.alternate_screen or row.bars) and _may_ask(seen)):
        return None
    start, line = line_at_cursor(seen)
    label = _LEAD.sub("", line, 1).removesuffix("[")
    if row.text[len(frame.before_cursor) :].strip(BLANKS) or not _is_new(seen, label):
        return None
    if not (_wants_answer(seen, start, label) if label.endswith(" ") else _has_default(seen, line)):
        return None
    evidence = f"a label before the cursor, on row {frame.cursor_row + 1}"
    is_sure = seen.is_listening and is_question(label, seen.scene.vocabulary)
    question = read_line(seen)
    return Verdict(
        "blocked", evidence, replace(question, text=question.text.rstrip(" [")), False, is_doubtful=not is_sure
    )


def _has_default(seen: Observation, line: str) -> bool:
    """Whether the words between a label and the cursor are in a field. A line of status has no room behind it."""
    layout, found = seen.scene.layout, _LABEL_AND_DEFAULT(seen.scene.vocabulary).fullmatch(line)
    if not (found and seen.waits_for_keys and _is_new(seen, found[1])) or _OWN_INPUT(layout.vocabulary).search(
        found[1]
    ):
        return False
    has_room, entered = has_drawn_room(layout, layout.frame.cursor_row, len(line)), seen.keyboard.submitted_line
    return (has_room and is_in_curses_window(layout)) or is_in_curses_form(layout, found.start(2), entered)


def field_in_window(seen: Observation) -> Verdict | None:
    """Read a curses window that has the cursor under its question, or has only a title and a place to type."""
    layout, vocabulary, y = seen.scene.layout, seen.scene.vocabulary, seen.scene.frame.cursor_row
    if not (is_in_curses_window(layout) and _may_ask(seen) and _is_on_field(seen)):
        return None
    above = next((n for n in range(y - 1, max(y - 1 - _MAX_ROWS_TO_LABEL, -1), -1) if layout.rows[n].text), None)
    if above is None:
        return None
    x, is_title = len(layout.frame.before_cursor), layout.rows[above].is_rule
    heading = read_heading(layout, y, x)
    text = heading.question if is_title or heading.asks else layout.rows[above].content
    if not (text and _names_field(seen, text, is_title=is_title) and _is_new(seen, text)):
        return None
    question = Question(text, heading.context, secret=is_secret(text, vocabulary), layout="field", position=y)
    heading = heading if text == heading.question else heading._replace(question=text, line=text, rest="")
    question = with_dialog_context(seen, question, heading, y, x)
    return Verdict("blocked", f"a field in a window, on row {y + 1}", question, False, is_doubtful=True)


def _names_field(seen: Observation, text: str, *, is_title: bool) -> bool:
    """Whether `text` calls for what goes under it. Where words stand there already, it may only head a message."""
    layout, vocabulary, y = seen.scene.layout, seen.scene.vocabulary, seen.scene.frame.cursor_row
    if _OWN_INPUT(vocabulary).search(text) or tells_of_work(text, vocabulary):
        return False
    is_value = names_value(text, vocabulary) or is_secret(text, vocabulary)
    is_asked = is_prompt_like(text + " ", vocabulary)
    if calls_for_input(text, vocabulary) or (is_value and (is_asked or is_title)):
        return True
    is_empty = not layout.rows[y].content.strip(BLANKS + ">").removesuffix(seen.keyboard.line.strip())
    is_called_for = is_asked or (is_title and seen.keyboard.last_key > -math.inf)
    has_one_row = layout.rows[y - 1].is_rule and any(row.is_rule for row in layout.rows[y + 1 : y + 2])
    may_be_log = not has_one_row if is_title else _HEADS_OUTPUT(vocabulary).match(text)
    return is_called_for and (
        has_drawn_room(layout, y, len(layout.frame.before_cursor)) or (is_empty and not may_be_log)
    )


def _is_on_field(seen: Observation) -> bool:
    """Whether only hints and buttons follow the cursor's row, and it holds at most a default, and no message."""
    layout, vocabulary, y = seen.scene.layout, seen.scene.vocabulary, seen.scene.frame.cursor_row
    x, held = len(layout.frame.before_cursor), layout.rows[y].content.strip(BLANKS)
    before = _LEAD.sub("", line_at_cursor(seen)[1], 1)
    if layout.rows[y].text[x:].strip(BLANKS) or is_prompt_like(before, vocabulary) or is_hint(held, vocabulary):
        return False
    buttons = {each.first_row for each in seen.scene.known_choices if each.across}
    below = (n for n in layout.filled_below(y) if layout.rows[n].bars and n not in buttons)
    is_last = all(is_hint(layout.rows[n].content, vocabulary) for n in below)
    return is_last and (len(held.split()) <= _MAX_DEFAULT_WORDS or seen.keyboard.is_composing)


def _may_ask(seen: Observation) -> bool:
    return (seen.waits_for_keys or seen.is_relayed) and not (seen.is_in_editor or seen.profile or seen.may_be_prose)


def _is_new(seen: Observation, label: str) -> bool:
    """Whether the user has not typed the label, and it was not there while the program rested."""
    keyboard, words = seen.keyboard, label.strip()
    return not any(words in text for text in (keyboard.line, keyboard.submitted_line, *seen.resting_rows))


def _wants_answer(seen: Observation, start: int, label: str) -> bool:
    layout, vocabulary = seen.scene.layout, seen.scene.vocabulary
    is_asked, is_own = is_question(label, vocabulary), _OWN_INPUT(vocabulary).search(label)
    is_in_window = is_in_curses_window(layout)
    is_in_form = seen.waits_for_keys and is_in_curses_form(
        layout, len(line_at_cursor(seen)[1]), seen.keyboard.submitted_line
    )
    if not is_own and (is_in_form or (is_in_window and calls_for_input(label, vocabulary))):
        return True
    if not (is_asked or is_label(label, vocabulary)) or not label[0].isupper():
        return False
    row = layout.rows[layout.frame.cursor_row]
    is_form = not layout.frame.alternate_screen or len(layout.filled_rows) <= _MAX_FORM_ROWS
    if options_above(seen.scene, start, label.strip()):
        return True
    may_be_in_file = not (is_form or row.indent) or "~" in layout.frame.rows
    if may_be_in_file or is_own:
        return False
    if is_asked or is_in_window or calls_for_input(label, vocabulary):
        return True
    is_pane = row.right_border and row.bars[-1] <= MAX_PANE_MARGIN  # a page's own field, such as "URL: "
    is_value = names_value(label, vocabulary) and is_form and not is_pane
    return is_value or is_secret(label, vocabulary) or is_bare(label, vocabulary)
