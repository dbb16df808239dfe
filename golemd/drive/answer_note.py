"""Who is answering the open prompt and with what, for the history."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from golemd.detect.snapshot import Keyboard, Snapshot
from golemd.drive.origin import Origin
from golemd.protocol.model import Actor, HistoryEntry, Prompt
from golemd.protocol.text import one_line, squeeze

_ANSWER_CHARACTERS, _QUESTION_CHARACTERS, _CONTEXT_CHARACTERS = 200, 300, 500
_MAX_OPTIONS = 20
_KEY_NAMES = {"\r": "Enter", "\n": "Enter", "\x1b": "Esc", "\x03": "Ctrl-C", "\x04": "Ctrl-D", " ": "Space"}


class AnswerNote:
    def __init__(self, seen: Snapshot) -> None:
        self.begin(seen)

    def begin(self, seen: Snapshot) -> None:
        """Start afresh, for the prompt of `seen`."""
        self._typed_before = seen.keyboard.line
        self._stated: tuple[Origin, str] | None = None
        self._actor: Actor | None = None
        self._answer: str | None = None
        self._keeps_context = seen.verdict.question is not None and seen.verdict.question.layout != "line"
        self._is_free_text = self._is_drawn = self._is_one_key = False
        self._was_echoed: bool | None = None  # None if that is not known

    def is_half_typed(self, keyboard: Keyboard) -> bool:
        return self._actor is not None and bool(keyboard.line.removeprefix(self._typed_before))

    def state(self, origin: Origin, answer: str) -> None:
        """Note what the keys that `origin` is about to press mean."""
        self._stated = (origin, answer)

    def note_echo(self, was_echoed: bool) -> None:
        """Note whether the input showed the text that has just been submitted."""
        self._was_echoed = was_echoed

    def note_one_key(self) -> None:
        """Note that the answer is a key for yes or no, given in the open. If it needs no Enter, it is no secret."""
        self._is_one_key = True

    def retract(self) -> None:
        """Forget an answer that was erased again."""
        self._stated = self._actor = self._answer = None
        self._is_one_key = False

    @contextmanager
    def given(self, origin: Origin, answer: str) -> Iterator[None]:
        """Note an answer that takes no keys. It counts unless the block fails."""
        before = self._actor, self._answer
        self._actor, self._answer, self._is_free_text = origin.actor, answer, False
        try:
            yield
        except BaseException:
            self._actor, self._answer = before
            raise

    def note_keys(self, origin: Origin, keys: list[str], before: Snapshot, keyboard: Keyboard) -> None:
        """Work out what the keys meant at the prompt of `before`. `keyboard` has them already."""
        if not (question := before.open_question):
            return
        highlight_is_known = before.now > before.keyboard.last_key
        self._actor, self._is_drawn = origin.actor, question.layout in ("list", "buttons")
        last = keys[-1] if keys else ""
        entered = last in ("\r", "\n")
        typed = (keyboard.submitted_line if entered else keyboard.line).removeprefix(self._typed_before)
        by_key = dict(zip(question.keys, question.options, strict=False))
        self._is_free_text, self._was_echoed = False, _is_echoed(typed, before) or None
        if self._stated and self._stated[0] is origin:
            is_key = self._is_one_key and not entered
            self._answer, self._is_free_text = self._stated[1], not (question.options or is_key)
        elif self._is_drawn and entered and question.highlighted is not None and highlight_is_known and len(keys) == 1:
            self._answer = question.options[question.highlighted]
        elif self._is_drawn or not typed or (last in _KEY_NAMES and not entered):
            self._answer = by_key.get(last) or f"({_KEY_NAMES.get(last, last if last.isprintable() else 'keys')})"
        else:
            label = by_key.get(typed) or by_key.get(typed.swapcase())
            self._answer, self._is_free_text = label or typed, not label

    def entry(self, prompt: Prompt, asked: float, session: tuple[str, str], screen: str) -> HistoryEntry:
        """Make the log entry. Leave out what may be secret: unechoed text, and what stood above a plain question."""
        answer = self._answer
        was_echoed = _follows(answer or "", prompt.question, screen) if self._was_echoed is None else self._was_echoed
        if prompt.secret or (self._is_free_text and answer and not was_echoed):
            answer = None
        kept = Prompt(
            prompt.id,
            one_line(prompt.question, _QUESTION_CHARACTERS),
            prompt.context[:_CONTEXT_CHARACTERS] if self._keeps_context or self._is_drawn else "",
            [one_line(option, _ANSWER_CHARACTERS) for option in prompt.options[:_MAX_OPTIONS]],
            prompt.secret,
        )
        return HistoryEntry(
            time.time(), *session, asked, kept, answer and one_line(answer, _ANSWER_CHARACTERS), self._actor
        )


def _is_echoed(typed: str, seen: Snapshot) -> bool:
    """Whether the kernel echoes what is typed, or the input shows it. A masked field may show a last character."""
    if seen.kernel and seen.kernel.canonical:
        return seen.kernel.echo
    return len(squeeze(typed)) > 1 and seen.composer.content.endswith(squeeze(typed))


def _follows(answer: str, question: str, screen: str) -> bool:
    """Whether the screen has the answer right after its question. The same word elsewhere proves nothing."""
    return bool(re.search(re.escape(squeeze(question)) + r"\W?" + re.escape(squeeze(answer)[:200]), squeeze(screen)))
