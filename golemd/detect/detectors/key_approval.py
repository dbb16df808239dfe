"""An agent's approval that takes one key, at the end of its conversation or next to its input box.

A model's reply may end in the same words. So the program must have put its input away, or show in some other way that
the question is its own.
"""

import re
from dataclasses import replace

from golemd.detect.detectors.chat import was_entered
from golemd.detect.detectors.context import with_output_context
from golemd.detect.detectors.field import invites_message
from golemd.detect.detectors.lines import calls_for_approval
from golemd.detect.detectors.picker import is_still_and_listens
from golemd.detect.detectors.popup import read_key_question
from golemd.detect.detectors.verdict import Question, Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.boxes import small_boxes
from golemd.detect.parse.fields import Field, holds_text
from golemd.detect.parse.key_row import keys_and_verbs, keys_on, starts_with_key
from golemd.detect.parse.layout import Layout
from golemd.detect.parse.listed import listed_offer
from golemd.detect.parse.offers import Offer, has_yes_and_no
from golemd.vocabulary import pattern

_AWAITS_VERDICT = pattern(
    r"\b(?:{awaiting_words}(?: \w{1,8}+){0,2}? {verdict_words}|{verdict_words} {awaiting_words}|y ?/ ?n)\b",
    re.IGNORECASE,
)
_MAX_ROWS_TO_INPUT = 5  # with the borders of both boxes
_FOOT_ROWS = 4


def key_approval_at_end(seen: Observation) -> Verdict | None:
    """Read an approval that ends the text, where the program shows no input."""
    scene, layout = seen.scene, seen.scene.layout
    if layout.caret or scene.field or not (_may_be_open(seen) and is_still_and_listens(seen)):
        return None
    if scene.frame.alternate_screen and not seen.habits.has_rested:
        return None  # a pager may show one
    return _ending(seen, list(layout.filled_rows))


def key_approval_at_input(seen: Observation) -> Verdict | None:
    """Read an approval that stands right above an empty input box, in it as a placeholder, or under it."""
    field, layout = seen.scene.field, seen.scene.layout
    if not field or field.text or seen.profile or not _may_be_open(seen):
        return None
    if seen.keyboard.is_composing and holds_text(layout, field.first_row):
        return None
    own = [y for y in layout.filled_rows if y >= field.first_row and layout.rows[y].raw not in seen.resting_rows]
    if _tells_of_waiting(seen, own):  # a spinner may turn meanwhile
        verdict = _under_conversation(seen, field, own) or _above_input(seen, field, is_awaited=True)
        return verdict and replace(verdict, firm=True)
    if not is_still_and_listens(seen):
        return None
    return _under_conversation(seen, field, own) or _above_input(seen, field, is_awaited=False)


def _may_be_open(seen: Observation) -> bool:
    listens = (seen.waits_for_keys or seen.is_relayed) and not (seen.is_in_editor or seen.may_be_prose)
    return listens and seen.motion.last_new_text >= seen.keyboard.last_key


def _tells_of_waiting(seen: Observation, rows: list[int]) -> bool:
    """Whether the rows have words such as "Waiting for approval", which the foot of the screen did not have at rest."""
    words = _AWAITS_VERDICT(seen.scene.vocabulary).findall(" ".join(seen.scene.layout.rows[y].content for y in rows))
    foot = "\n".join([*filter(None, seen.resting_rows)][-_FOOT_ROWS:])
    return any(word not in foot for word in words)


def _under_conversation(seen: Observation, field: Field, rows: list[int]) -> Verdict | None:
    """Read the new rows in the input box and under it, where a model's words never are."""
    for y in rows:
        text = seen.scene.layout.rows[y].content[field.has_glyph and y == field.first_row :].strip()
        may_be_suggestion = y == field.first_row and not calls_for_approval(text, seen.scene.vocabulary)
        verdict = (
            None if may_be_suggestion or was_entered(seen, text) else read_key_question(seen, y, [text], is_whole=True)
        )
        if verdict and verdict.question:
            return _placed(seen, verdict.question, field.first_row, y)
    below = [y for y in rows if y > field.last_row]
    return _ending(seen, below) if below else None


def _above_input(seen: Observation, field: Field, *, is_awaited: bool) -> Verdict | None:
    layout = seen.scene.layout
    above = [y for y in layout.filled_rows if y < field.first_row]
    if not above or field.first_row - above[-1] > _MAX_ROWS_TO_INPUT:
        return None
    invites = invites_message(seen.scene, field.first_row)
    is_dead = not (field.has_caret or invites)
    if layout.rows[above[-1]].right_border:
        is_own = is_awaited or is_dead or (not invites and _is_programs_box(layout, above[-1]))
        return _in_box(seen, above[-1]) if is_own else None
    verdict = _ending(seen, above) if is_awaited or is_dead else None
    if not (verdict and verdict.question):
        return None
    has_row_of_keys = verdict.question.text != layout.rows[above[-1]].content
    return (
        verdict
        if is_awaited or has_row_of_keys or calls_for_approval(verdict.question.text, layout.vocabulary)
        else None
    )


def _is_programs_box(layout: Layout, y: int) -> bool:
    """Whether the row's box spans the screen, in a colour of its own. A model's is narrow, and coloured as its text."""
    row = layout.rows[y]
    colour = layout.style_at(y, row.bars[0]).foreground if row.bars else ""
    is_wide = 4 * (row.right_border or 0) > 3 * layout.frame.size.cols
    is_coloured = colour and not layout.is_dim(y, row.bars[0]) and colour != layout.main_style(y, row.indent).foreground
    return is_wide and bool(is_coloured)


def _in_box(seen: Observation, y: int) -> Verdict | None:
    lines = next((lines for last, lines in small_boxes(seen.scene.layout) if last == y), None)
    verdict = read_key_question(seen, y, lines, is_whole=True) if lines else None
    return verdict and replace(verdict, is_doubtful=True)


def _ending(seen: Observation, rows: list[int]) -> Verdict | None:
    """Read the approval in which these rows end. One dim line of status may follow it, set apart."""
    layout = seen.scene.layout
    if len(rows) > 1 and rows[-1] > rows[-2] + 1 and layout.is_dim(rows[-1], layout.rows[rows[-1]].indent):
        return _last_rows(seen, rows) or _last_rows(seen, rows[:-1])
    return _last_rows(seen, rows) if rows else None


def _last_rows(seen: Observation, rows: list[int]) -> Verdict | None:
    layout, vocabulary, y = seen.scene.layout, seen.scene.vocabulary, rows[-1]
    last, marks = layout.rows[y].content, vocabulary["question_marks"]
    listed = listed_offer(layout, y + 1)
    listed = listed if listed and all(len(key) == 1 for key in listed.keys) else None
    offer = listed if listed and has_yes_and_no(listed.keys, vocabulary) else None
    first = offer.first_row if offer else y
    above = next((other for other in reversed(rows) if first - 2 <= other < first), None)
    asked = "" if above is None else layout.rows[above].content
    may_be_buttons = len(last.split()) == 2 and last.replace(" ", "").isalpha()
    if last.endswith(vocabulary["sentence_ends"]) or may_be_buttons or was_entered(seen, asked):
        return None
    if above is not None and asked.endswith(marks):
        offer = offer or keys_and_verbs(last, vocabulary)
        verdict = None if offer else read_key_question(seen, y, [asked, last], is_whole=True)
        question = _question(asked, offer) if offer else verdict and verdict.question
        return _placed(seen, question, above, y) if question else None
    if not seen.habits.has_rested or not (
        offer := offer or keys_and_verbs(last, vocabulary) or keys_on(last, vocabulary)
    ):
        return None  # a log may end so, but an agent that has put its input away is asking
    is_only_keys = offer is listed or starts_with_key(last, offer)
    if above is not None and is_only_keys:
        return _placed(seen, _question(asked, offer), above, y)
    return _placed(seen, _question(last, offer), y, y)


def _question(text: str, offer: Offer) -> Question:
    return Question(text, "", offer.labels, layout="line", keys=offer.keys, takes_one_key=True)


def _placed(seen: Observation, question: Question, first: int, last: int) -> Verdict:
    """Give the question, which stands from row `first` to row `last`, its position and its context."""
    question = with_output_context(seen, replace(question, position=seen.scene.frame.scrolled + last), first)
    return Verdict("blocked", f"a question for one key, on row {last + 1}", question, False, is_doubtful=True)
