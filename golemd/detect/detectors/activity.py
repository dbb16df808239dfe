"""Signs of work on the screen: a spinner, a running timer, an offer to interrupt, text that streams in."""

import re
from functools import lru_cache, partial

from golemd.detect.detectors.lines import is_question
from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.hints import KEY_NAME
from golemd.detect.parse.offers import has_yes_and_no, inline_offer
from golemd.vocabulary import Vocabulary, pattern

_INTERRUPT_HINT = pattern(KEY_NAME + r"(?: {repeat_words})?(?: {linking_words}|:)? {interrupt_words}\b", re.IGNORECASE)
_CANCEL_HINT = pattern(r"\b{cancel_keys}(?: {linking_words}|:)? {cancel_words}\b", re.IGNORECASE)
_SPINNER_ROW = pattern(r"[{spinners}] \w")  # a program that is short of CPU does not turn it
_FOOTER_ROWS = 6
_BACKGROUND_WORK = pattern(r"\W*+[1-9]\d*+ {background_words} \w+(?: {running_words})?", re.IGNORECASE)
_RUNNING_COUNT = pattern(
    r"\W*+[1-9]\d*+ (?:{task_adjectives} )?{task_words}e?s?(?: {still_words})?(?: {running_words})?", re.IGNORECASE
)
_BETWEEN_PARTS = pattern(r" [{status_separators}] |, | {2,}")


def judge(seen: Observation) -> Verdict | None:
    """Look for signs of work. Movement alone gives a weak verdict, since an idle program may move too."""
    motion, vocabulary = seen.motion, seen.scene.vocabulary
    footer, status_rows = (list(filter(seen.counts, rows)) for rows in (seen.scene.footer, seen.scene.status_rows))
    offers_interrupt, offers_cancel = (partial(_has, hint(vocabulary)) for hint in (_INTERRUPT_HINT, _CANCEL_HINT))
    if any(offers_interrupt(row) for row in footer):
        return Verdict("working", "the footer offers to interrupt")
    if (
        any(map(offers_cancel, footer))
        and seen.resting_rows
        and not any(map(offers_cancel, seen.resting_rows[-_FOOTER_ROWS:]))
        and not seen.keyboard.is_composing
    ):
        return Verdict("working", "since the last Enter, the footer offers to cancel", firm=False)
    in_background = _has_part(footer + status_rows, _BACKGROUND_WORK(vocabulary), vocabulary)
    if in_background or _has_part(footer, _RUNNING_COUNT(vocabulary), vocabulary):
        return Verdict("working", "the status shows background work")
    if animated := [each for each in motion.animated_rows(seen.now) if _may_show_work(seen, each[0])]:
        if any(counts for _, counts in animated):
            return Verdict("working", "a timer or counter is running")
        return Verdict("working", "a spinner is turning", firm=any(offers_interrupt(row) for row, _ in animated))
    if any(_SPINNER_ROW(vocabulary).match(row) for row in seen.scene.status_rows[-1:] if row in status_rows):
        return Verdict("working", "a spinner stands above the input box", firm=False)
    field = seen.scene.field
    if motion.is_streaming(seen.now) and (not field or field.boxed):  # a line prompt comes after the output
        return Verdict("working", "text is streaming in", firm=False)
    if motion.title_spins(seen.now):
        return Verdict("working", "the title is animated", firm=False, lapses_at=seen.lapse_of(motion.title_since))
    return None


def _may_show_work(seen: Observation, row: str) -> bool:
    """Whether a row that moves may be a sign of work. A countdown in the cursor's question is the time to answer it."""
    frame = seen.scene.frame
    if not seen.counts(row) or seen.scene.field or row.split() != frame.rows[frame.cursor_row].split():
        return seen.counts(row)
    return not (seen.motion.counts_down(row) and _wants_answer(row, seen.scene.vocabulary))


def _wants_answer(row: str, vocabulary: Vocabulary) -> bool:
    """Whether the row has a question mark, or yes and no. A wait that a key may cut short goes on by itself."""
    if (offer := inline_offer(row, vocabulary)) and has_yes_and_no(offer.keys, vocabulary):
        return True
    return any(mark in row for mark in vocabulary["question_marks"]) and is_question(row, vocabulary)


@lru_cache(maxsize=1024)
def _has(wanted: re.Pattern[str], row: str) -> bool:
    return bool(wanted.search(row))


def _has_part(rows: list[str], wanted: re.Pattern[str], vocabulary: Vocabulary) -> bool:
    """Whether a whole part of a status line matches. A sentence that only mentions the same does not count."""
    return any(_row_has_part(row, wanted, vocabulary) for row in rows)


@lru_cache(maxsize=1024)
def _row_has_part(row: str, wanted: re.Pattern[str], vocabulary: Vocabulary) -> bool:
    return any(map(wanted.fullmatch, _BETWEEN_PARTS(vocabulary).split(row)))
