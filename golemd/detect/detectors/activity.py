"""Signs of work on the screen: a spinner, a running timer, an offer to interrupt, text that streams in."""

import re
from collections.abc import Iterable

from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.layout import KEY_NAME

_INTERRUPT_HINT = re.compile(rf"{KEY_NAME}(?: again| twice)?(?: to|:)? (?:interrupt|stop|abort)\b", re.IGNORECASE)
_CANCEL_HINT = re.compile(r"\besc(?: to|:)? cancel\b", re.IGNORECASE)
_SPINNER_ROW = re.compile("[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏] \\w")  # a program that is short of CPU does not turn it
_FOOTER_ROWS = 6
_BACKGROUND_WORK = re.compile(r"\W*[1-9]\d* background \w+(?: running)?", re.IGNORECASE)
_RUNNING_COUNT = re.compile(
    r"\W*[1-9]\d* (?:local )?(?:shell|bash|task|job|(?:sub)?agent)e?s?(?: still)?(?: running)?", re.IGNORECASE
)
_BETWEEN_PARTS = re.compile(r" [·•|] |, | {2,}")


def judge(seen: Observation) -> Verdict | None:
    """A verdict that is not firm rests on movement alone, which a program at rest may show too."""
    motion, footer = seen.motion, seen.scene.footer
    if any(_INTERRUPT_HINT.search(row) for row in footer):
        return Verdict("working", "the footer offers to interrupt")
    if (
        _offers_to_cancel(footer)
        and seen.resting_rows
        and not _offers_to_cancel(seen.resting_rows[-_FOOTER_ROWS:])
        and not seen.keyboard.is_composing
    ):
        return Verdict("working", "since the last Enter, the footer offers to cancel", firm=False)
    if _has_part(footer + seen.scene.status_rows, _BACKGROUND_WORK) or _has_part(footer, _RUNNING_COUNT):
        return Verdict("working", "the status shows background work")
    if animated := motion.animated_rows(seen.now):
        if any(counts for _, counts in animated):
            return Verdict("working", "a timer or counter is running")
        return Verdict("working", "a spinner is turning", firm=any(_INTERRUPT_HINT.search(row) for row, _ in animated))
    if any(_SPINNER_ROW.match(row) for row in seen.scene.status_rows[-1:]):
        return Verdict("working", "a spinner stands above the input box", firm=False)
    if motion.title_spins(seen.now):
        return Verdict("working", "the title is animated", firm=False)
    field = seen.scene.field
    if motion.is_streaming(seen.now) and (not field or field.boxed):  # a line prompt comes after the output
        return Verdict("working", "text is streaming in", firm=False)
    return None


def _has_part(rows: list[str], pattern: re.Pattern[str]) -> bool:
    """A whole part of a status line, which a sentence that mentions the same is not."""
    return any(pattern.fullmatch(part) for row in rows for part in _BETWEEN_PARTS.split(row))


def _offers_to_cancel(rows: Iterable[str]) -> bool:
    return any(map(_CANCEL_HINT.search, rows))
