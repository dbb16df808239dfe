"""Keeping the verdicts that are slow to reach, for as long as nothing changes that they rest on.

Most looks find the screen as it was, or only a spinner a step further. Searching it for a menu or a question again
would be most of their cost. The other detectors go by the time, the title or the spinner itself, and are always asked.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.scene import Scene
from golemd.detect.status import Decider
from golemd.terminal.frame import Frame, plain_row
from golemd.timing import TIMING
from golemd.vocabulary import Vocabulary, pattern

_KEPT = (Decider.KERNEL, Decider.MENU, Decider.QUESTION, Decider.INPUT_BOX)
_TELLING = pattern(
    r"[^\W\d]+|[\[\]()<>{pointers}{list_pointers}{chosen_marks}{unchosen_marks}{question_marks}{colons}]"
)
_HIGHLIGHT = re.compile(r"\x1b\[(?:4|7|4[8:][\d;:]*)m")


class Memo:
    def __init__(self) -> None:
        self._verdicts: dict[Decider, Verdict | None] = {}
        self._judged: Observation | None = None  # the look at which they were reached
        self._grounds: object = None

    def begin_look(self, seen: Observation, *, afresh: bool) -> None:
        """Forget the verdicts, unless they still hold for `seen`."""
        grounds = _grounds(seen)
        if afresh or grounds != self._grounds or not self._holds_for_screen(seen):
            self._verdicts, self._judged, self._grounds = {}, seen, grounds

    def ask(self, name: Decider, judge: Callable[[Observation], Verdict | None], seen: Observation) -> Verdict | None:
        if name not in self._verdicts:
            verdict = judge(seen)
            if name in _KEPT:
                self._verdicts[name] = verdict
            return verdict
        kept = self._verdicts[name]
        # The tracker takes the very same question for one that it has held over itself.
        return replace(kept, question=replace(kept.question)) if kept and kept.question else kept

    def _holds_for_screen(self, seen: Observation) -> bool:
        judged = self._judged
        if not judged or seen.now - judged.now > TIMING.verdicts_kept:
            return False
        if seen.scene is judged.scene and seen.last_output == judged.last_output:
            return True
        quotes_screen = any(each and (each.question or each.input_line) for each in self._verdicts.values())
        return not quotes_screen and (seen.scene is judged.scene or _only_spinners_moved(judged.scene, seen))


def _grounds(seen: Observation) -> object:
    """Return all that the kept detectors go by besides the screen. A rule that reads anything else must add it here."""
    motion = seen.motion
    return (
        (seen.kernel, seen.keyboard, seen.profile, seen.settings, seen.habits, seen.talks_while_reading),
        (seen.resting_line, seen.resting_rows, seen.anchor, seen.entered_row, seen.scene.vocabulary),
        (motion.last_new_text, motion.last_growth, seen.now - motion.last_growth >= TIMING.still_list),
        (seen.may_be_prose, bool(motion.animated_rows(seen.now))),
    )


def _only_spinners_moved(before: Scene, seen: Observation) -> bool:
    """Whether the screens differ only in the title and in animated rows, and in nothing that could make a prompt."""
    scene, old, new = seen.scene, before.frame, seen.scene.frame
    if _all_but_text(old) != _all_but_text(new):
        return False
    changed = [y for y, (was, row) in enumerate(zip(old.styled_rows, new.styled_rows, strict=True)) if was != row]
    if old.before_cursor != new.before_cursor and (new.cursor_visible or new.cursor_row not in changed):
        return False
    for y in changed:
        was, row = (_telling_parts(frame.styled_rows[y], scene.vocabulary) for frame in (old, new))
        if was != row or not seen.motion.is_animated(new.rows[y], y, seen.now):
            return False
        if any(each.first_row <= y <= each.last_row for each in before.known_choices):
            return False  # another colour could be its highlight
    return before.layout.caret == scene.layout.caret and before.field == scene.field


def _all_but_text(frame: Frame) -> object:
    return (
        (frame.size, frame.wrapped, frame.scrolled, frame.cursor_row, frame.cursor_visible, frame.blinked_caret),
        (frame.alternate_screen, frame.bracketed_paste, frame.application_keys, frame.is_pane),
    )


@lru_cache(maxsize=256)
def _telling_parts(styled: str, vocabulary: Vocabulary) -> object:
    """Return the row's words, the marks that options and questions have, and the styles that highlight."""
    return _TELLING(vocabulary).findall(plain_row(styled)), set(_HIGHLIGHT.findall(styled))
