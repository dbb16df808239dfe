"""Telling a prompt that opens while text is typed from the one that it answers, and from its own words."""

import re

from golemd.detect.snapshot import Readiness, Snapshot, normalized
from golemd.drive.echo import ARRIVED, Echo
from golemd.drive.editing import PROBE_KEY
from golemd.protocol.text import squeeze, tail_of
from golemd.vocabulary import pattern

COMPLAINT = pattern(r"\b{complaint_words}\b", re.IGNORECASE)


class Lookout:
    def __init__(self, before: Snapshot, text: str, echo: Echo) -> None:
        """`before` is the look at the empty input."""
        self._before, self._question, self._text, self._echo = before, before.question, text, echo

    def is_in_new_question(self, seen: Snapshot) -> bool:
        """Whether the cursor is behind a question that was not there when the text was typed."""
        here, prompt = seen.composer, self._before.composer.content
        if here.boxed or (prompt and here.content.startswith(prompt)):
            return False
        lead = here.line.rstrip()
        ends = self._text.rpartition("\n")[2].strip(), self._text[:1], PROBE_KEY
        typed = max(ends, key=lambda end: lead.endswith(end) * len(end))
        lead = lead.removesuffix(typed)
        is_known = prompt.startswith(squeeze(lead)) or tail_of(lead) in squeeze(self._text)
        is_known = is_known or self._echo.has_lost_default(seen, lead)
        return not is_known and seen.asks(lead) and self._echo.judge(seen) not in ARRIVED

    def is_on_screen(self, seen: Snapshot) -> bool:
        """Whether the end of the text has appeared anywhere."""
        tail = tail_of(self._text)
        shown, before = (squeeze("".join(look.scene.frame.rows)) for look in (seen, self._before))
        return seen.composer.ends_with(self._text) or shown.count(tail) > before.count(tail)

    def is_foreign(self, seen: Snapshot, *, quoted_is_ours: bool) -> bool:
        """Whether something is being asked, other than what this answers and what its own words look like."""
        question, answered = seen.question, self._before.prompt if self._question else None
        if not question or (answered and seen.prompt == answered and seen.readiness is Readiness.ASKING):
            return False
        if question.layout == "line" and quoted_is_ours:
            asked = self._question  # is_in_new_question tells apart those whose lines differ
            if asked and asked.options and question.options and question.position > asked.position:
                return True  # it took one key, and has asked the next
            return bool(asked and question.position == asked.position and question.context != asked.context)
        words = normalized(self._text)
        quoted = all(normalized(part) in words for part in (question.text, *question.options))
        return not (quoted and quoted_is_ours)

    def has_question_gone(self, seen: Snapshot) -> bool:
        """Whether a full screen has dropped the question that was answered, and neither asks another nor complains."""
        frame, asked = seen.scene.frame, self._question
        if not (asked and frame.alternate_screen) or seen.question:
            return False
        text = " ".join(frame.rows)
        return squeeze(asked.text) not in squeeze(text) and not COMPLAINT(seen.scene.vocabulary).search(text)

    def has_next_field(self, seen: Snapshot, *, holds_text: bool) -> bool:
        """Whether another question has replaced the one answered. Its field may hold a default, even the same text.

        A field that rejects its text may add a mark to its title, or show a complaint in place of it. A script may
        reopen its dialog with that text, under any title.
        """
        asked, now = self._question, seen.question
        if not (asked and now and asked.text) or asked.text in now.text:
            return False
        if COMPLAINT(seen.scene.vocabulary).search(now.text):
            return False
        frame = seen.scene.frame
        is_dialog = frame.alternate_screen or seen.scene.bracketed_buttons
        return not holds_text or not (is_dialog or squeeze(asked.text) in squeeze("".join(frame.rows)))
