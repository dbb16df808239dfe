"""A question for one key that a program draws with no buttons of a known kind.

A page may also quote such a question, in a log or a file. So it must have a small box, end on the last row, or stand
on a row of keys that holds its answers.
"""

import re
from dataclasses import replace
from itertools import chain

from golemd.approval import refuses
from golemd.detect.detectors.lines import deciding_keys
from golemd.detect.detectors.page_menu import ASKS_WHICH
from golemd.detect.detectors.verdict import UNTITLED_MENU, Question, Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.boxes import filled_boxes, small_boxes
from golemd.detect.parse.curses_field import is_in_curses_window
from golemd.detect.parse.key_bar import BAR_ROWS
from golemd.detect.parse.key_row import keys_and_verbs, keys_on, starts_with_key
from golemd.detect.parse.listed import listed_offer
from golemd.detect.parse.offers import Offer, has_yes_and_no, keys_in_any_form
from golemd.terminal.frame import Frame
from golemd.vocabulary import Vocabulary

_WORD = re.compile(r"\w+")
_COLUMN_LINE = re.compile(r" [|│] ")
_MAX_NOTE_ROWS, _TYPED_CHARACTERS = 2, 8
_MAX_BARE_ROWS = 6  # a screen with no more text than this is a dialog, and no page


def key_question_on_page(seen: Observation) -> Verdict | None:
    scene, layout = seen.scene, seen.scene.layout
    if not (scene.frame.alternate_screen and (seen.waits_for_keys or seen.is_relayed)) or seen.may_be_prose:
        return None
    if not layout.filled_rows or seen.is_in_editor:
        return None
    if verdict := _question_over_bar(seen) or _question_under_status_line(seen) or _decision_at_foot(seen):
        return verdict
    is_typing = scene.field or (layout.caret and not _is_cursor_parked(layout.frame, scene.vocabulary))
    if is_typing and not _rests_in_keys(seen):
        return None
    # With no border, lone letters are too little: a panel of help has them too.
    filled = (box for box in filled_boxes(layout) if any(keys_on(line, scene.vocabulary) for line in box[1]))
    for y, lines in chain(small_boxes(layout), filled):
        if verdict := read_key_question(seen, y, lines, is_whole=True) or _with_unknown_buttons(seen, y, lines):
            return verdict
    if layout.caret:
        return None
    is_bare = len(layout.filled_rows) <= _MAX_BARE_ROWS
    rows = layout.filled_rows if is_bare else layout.filled_rows[-2:]  # the keys may have a row of their own
    if not is_bare and rows[-1] < len(layout.rows) - 1 - layout.frame.is_pane:
        return None
    if not is_bare and any(mark in layout.rows[rows[-1]].content for mark in scene.vocabulary["question_marks"]):
        rows = rows[-1:]
    return read_key_question(seen, rows[-1], [layout.rows[y].content for y in rows], is_whole=is_bare)


def key_question_in_window(seen: Observation) -> Verdict | None:
    return key_question_on_page(seen) if _rests_in_keys(seen) else None


def question_at_cursor_in_box(seen: Observation) -> Verdict | None:
    """Read a small box over a page's panes, with the cursor behind its choices. It may want Enter too."""
    frame, keyboard = seen.scene.frame, seen.keyboard
    if (
        not (frame.alternate_screen and frame.cursor_visible and seen.waits_for_keys)
        or seen.is_in_editor
        or seen.profile
    ):
        return None
    for y, lines in small_boxes(seen.scene.layout):
        is_typed = keyboard.line and lines[-1].endswith(keyboard.line.rstrip()[-_TYPED_CHARACTERS:])
        is_at_cursor = y == frame.cursor_row and frame.before_cursor.rstrip().endswith(lines[-1]) and not is_typed
        if is_at_cursor and (verdict := read_key_question(seen, y, lines, is_whole=True)) and verdict.question:
            return replace(verdict, question=replace(verdict.question, takes_one_key=False))
    return None


def _rests_in_keys(seen: Observation) -> bool:
    """Whether a curses window has its cursor on the row that names its keys, where nothing can be typed."""
    layout, frame = seen.scene.layout, seen.scene.frame
    row = layout.rows[frame.cursor_row]
    offer = keys_on(row.content, layout.vocabulary) or keys_and_verbs(row.content, layout.vocabulary)
    return (
        bool(offer)
        and len(frame.before_cursor) <= len(row.text)
        and is_in_curses_window(layout)
        and not seen.keyboard.line
    )


def _is_cursor_parked(frame: Frame, vocabulary: Vocabulary) -> bool:
    """Whether the cursor only shows where the drawing ended: on a status line, or behind the last corner of a box."""
    is_behind_box = frame.before_cursor.endswith(vocabulary["box_ends"])
    return frame.cursor_visible and (frame.cursor_row == len(frame.rows) - 1 or is_behind_box)


def _question_over_bar(seen: Observation) -> Verdict | None:
    """Read the row above a bar whose keys are labelled yes and no. In another bar, N may stand for "Next"."""
    layout, vocabulary = seen.scene.layout, seen.scene.vocabulary
    cells = {key: label.strip("[]") for key, label in seen.scene.key_bar if len(key) == 1 and key.isalpha()}
    y = len(layout.rows) - 1 - BAR_ROWS
    if not has_yes_and_no(tuple(cells.values()), vocabulary) or layout.frame.cursor_row != y:
        return None
    text = layout.rows[y].content
    if not any(mark in text for mark in vocabulary["question_marks"]):
        return None
    labels, keys = tuple(cells.values()), tuple(map(str.lower, cells) if "".join(cells).isupper() else cells)
    question = Question(text, "", labels, layout="line", keys=keys, position=y, partial=True, takes_one_key=True)
    evidence = f"a question over a bar of keys, on row {y + 1}"
    return Verdict("blocked", evidence, question, False, is_doubtful=seen.is_relayed)


def _question_under_status_line(seen: Observation) -> Verdict | None:
    """Read the bottom row of an editor that leaves its cursor in the text. The status line parts the row from that."""
    layout, vocabulary, y = seen.scene.layout, seen.scene.vocabulary, seen.scene.layout.filled_rows[-1]
    row, frame = layout.rows[y], layout.frame
    if y < len(layout.rows) - 1 - frame.is_pane or not y or row.indent or not frame.cursor_visible:
        return None
    has_status_line = layout.style_at(y - 1, 0).inverse and layout.style_at(y - 1, frame.size.cols // 2).inverse
    is_asked = any(mark in row.content for mark in vocabulary["question_marks"]) and frame.cursor_row < y
    return read_key_question(seen, y, [row.content], is_whole=False) if has_status_line and is_asked else None


def _decision_at_foot(seen: Observation) -> Verdict | None:
    """Read a page that ends in keys which settle something, with the cursor under them. A list above adds its own."""
    layout, frame, y = seen.scene.layout, seen.scene.frame, seen.scene.layout.filled_rows[-1]
    if not (seen.is_blocked_in_read and frame.cursor_visible and frame.cursor_row == y + 1) or frame.before_cursor:
        return None
    offer, above = deciding_keys(seen.scene.last_line, layout.vocabulary), layout.filled_rows[:-1]
    if not (offer and above):
        return None
    listed = listed_offer(layout, above[-1] + 1, at_least=1)
    if not listed or listed.keys[0] != "0":  # steps and the lines of a file count from 1
        listed = Offer((), (), first_row=y)
    context = [layout.rows[other].content for other in above if other < listed.first_row] or [UNTITLED_MENU]
    asking = [n for n, row in enumerate(context) if row.endswith(layout.vocabulary["question_marks"])]
    text = context.pop(max(asking, default=-1))
    if is_partial := any(len(key) > 1 for key in listed.keys):  # so one key cannot choose
        listed = Offer((), ())
    labels, keys = listed.labels + offer.labels, listed.keys + offer.keys
    question = Question(text, "\n".join(context), labels, layout="line", keys=keys, position=y, takes_one_key=True)
    return Verdict("blocked", f"keys that decide, on row {y + 1}", replace(question, partial=is_partial), firm=False)


def read_key_question(seen: Observation, y: int, lines: list[str], *, is_whole: bool) -> Verdict | None:
    """Read a dialog that ends on row `y` and offers the keys. `is_whole` says that `lines` are all of it."""
    vocabulary, last = seen.scene.vocabulary, len(lines) - 1
    asking = (n for n in reversed(range(len(lines))) if any(mark in lines[n] for mark in vocabulary["question_marks"]))
    at = next(asking, None)
    if at is None and not is_whole and any(map(str.isalpha, lines[last][:1])):
        at = last  # the bottom row of a page needs no question mark
    own = keys_on(lines[last], vocabulary) if at is None and is_whole and last else None
    if own and starts_with_key(lines[last], own):
        at = last - 1  # nor do words above a row that is only yes and no
    if at is None:
        return None
    # In a box, a note may follow the question and its keys.
    places = (last, at) if is_whole and last - at <= _MAX_NOTE_ROWS else (last,)
    offers = ((n, offer) for n in places if (offer := keys_on(lines[n], vocabulary)))
    keys_at, offer = next(offers, (last, None))
    if not offer and is_whole and at < last and lines[at].endswith(vocabulary["question_marks"]):
        is_open = ASKS_WHICH(vocabulary).match(lines[at]) or at < last - 1  # then Enter may submit a field or a list
        offer = keys_in_any_form(lines[last], vocabulary) or (
            None if is_open else keys_and_verbs(lines[last], vocabulary)
        )
    if not offer:
        return None
    context = "\n".join(line for n, line in enumerate(lines) if n not in (at, keys_at))
    question = Question(
        lines[at],
        context,
        offer.labels,
        layout="line",
        keys=offer.keys,
        position=y,
        partial=not is_whole,
        takes_one_key=True,
    )
    return Verdict("blocked", f"a question for one key, on row {y + 1}", question, False, is_doubtful=seen.is_relayed)


def _with_unknown_buttons(seen: Observation, y: int, lines: list[str]) -> Verdict | None:
    """Read a box that ends in a question and words such as "OK" and "Cancel", whose highlight was not found."""
    vocabulary, worded = seen.scene.vocabulary, [line for line in lines if _WORD.search(line)]
    if len(worded) < 2 or not worded[-2].endswith(vocabulary["question_marks"]) or _COLUMN_LINE.search(worded[-2]):
        return None
    *above, text, last = worded
    labels = tuple(_WORD.findall(last))
    others = [word.casefold() for word in labels if not refuses(word)]
    has_one_assent = len(others) == 1 and others[0] in vocabulary["yes_words"] + vocabulary["assents"]
    if len(labels) < 2 or not has_one_assent:
        return None
    question = Question(text, "\n".join(above), labels, layout="buttons", position=y)
    return Verdict("blocked", f"a question and buttons in a box, to row {y + 1}", question, False, is_doubtful=True)
