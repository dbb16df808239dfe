"""Watching every frame just after a key that answers a menu, for the sign that another dialog took the key.

A program that replaces its dialog as the key arrives draws the new one, reads the key and goes on, all between
two looks. The new dialog is then in the output, though never on the screen that a look sees.
"""

import math
import re

from golemd.detect.detectors.verdict import Question
from golemd.timing import TIMING

_FRAME_START = re.compile(rb"(?=\x1b\[(?:\?2026h|(?:1;1)?H|[02]?J|\d*[AF]))")
_SEQUENCE = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]|\s")
_MAX_FRAMES = 12


class Aftermath:
    def __init__(self) -> None:
        self._answered: Question | None = None
        self._parent: Question | None = None  # the dialog whose answer opened that one
        self._answered_at = self._until = -math.inf
        self._others: list[Question] = []
        self._frames, self._has_drawn = 0, False

    def note_key(self, answered: Question | None, opened_at: float, now: float) -> None:
        """End the last watch, and begin one if the key has `answered` a menu, which has been open since `opened_at`."""
        self._others, self._frames, self._has_drawn, self._until = [], 0, False, -math.inf
        if answered:
            self._parent = self._answered if opened_at - self._answered_at < TIMING.follow_up_dialog else None
            self._answered, self._answered_at, self._until = answered, now, now + TIMING.stray_watch

    def is_open(self, now: float) -> bool:
        return now < self._until and self._frames < _MAX_FRAMES

    def split(self, output: bytes) -> list[bytes]:
        """Cut output wherever a program may begin to draw over what it has just drawn."""
        return _FRAME_START.split(output, _MAX_FRAMES * 8)

    def ends_a_frame(self, piece: bytes) -> bool:
        """Whether the screen, before it is given `piece`, shows text that has not been examined."""
        ends = self._has_drawn and bool(_FRAME_START.match(piece))
        self._has_drawn = (self._has_drawn and not ends) or bool(_SEQUENCE.sub(b"", piece))
        self._frames += ends
        return ends

    def is_other(self, question: Question) -> bool:
        """Whether `question` is a dialog other than the answered one."""
        if not (answered := self._answered) or question.has_heading_of(answered, TIMING.stray_watch):
            return False
        if question.choices and question.choices.is_loose and question.highlighted is None:
            return False  # a few rows of output under the answered question look the same
        if self._parent and question.has_words_of(self._parent, TIMING.stray_watch):
            return False  # a request for confirmation may uncover it as it closes
        # A dialog that is being erased, or drawn once more as it closes, reads as a part of itself.
        is_rest = (question.partial or question.options != answered.options) and _words(question) <= _words(answered)
        return not is_rest

    def note(self, other: Question) -> None:
        self._others.append(other)

    def has_strayed(self, shown: Question | None) -> bool:
        """Whether a dialog other than the answered one was drawn, and is not the one that is `shown` now."""
        return any(not (shown and shown.has_heading_of(other, TIMING.confirm)) for other in self._others)


def _words(question: Question) -> set[str]:
    buttons = question.form.buttons.labels if question.form.buttons else ()
    return set(re.findall(r"\w\w+|\d", " ".join((question.text, question.context, *question.options, *buttons))))
