"""Whether the turn that a message started is over, and what the program printed in it.

The session's state does not say: it is still `idle` just after Enter, and stays so through a turn that is very
short or starts late. So a turn is over once the program is at rest and has shown that it dealt with the message.
"""

import re
from typing import TYPE_CHECKING

import trio

from golemd.detect.detectors.verdict import Question, normalized
from golemd.detect.evidence.observation import Observation
from golemd.detect.settle.weigh import SIGNS_OF_WORK
from golemd.sessions.input.composer import Composer, squeeze
from golemd.sessions.transcript import Transcript
from golemd.timing import TIMING

if TYPE_CHECKING:
    from golemd.sessions.session import Session

_MAX_REPLY_CHARACTERS = 4_000_000
_AGENT_PROMPTS = (">", "❯", "›")
_SPEAKER = re.compile(r"\W{0,4}?(?:(?:you|user|me|human)\W)?", re.IGNORECASE)


class Reply:
    """What a program prints from now on, less its echo of the message."""

    def __init__(self, session: "Session", message: str, before: Composer) -> None:
        self.echoes = [message]  # the forms in which it may be shown; none if it was typed blind
        self.text = ""
        self._session, self._prompt = session, "" if before.boxed else before.content
        self._transcript: Transcript | None = session.follow_output()

    @property
    def has_begun(self) -> bool:
        self.collect()
        untold = self._transcript.untold_lines if self._transcript else []
        return any(map(squeeze, self._without_echo([*self.text.splitlines(), *untold])))

    def collect(self) -> None:
        if self._transcript:
            self.text = (self.text + self._transcript.take())[-_MAX_REPLY_CHARACTERS:]

    def close(self) -> None:
        if transcript := self._transcript:
            session, scene = self._session, self._session.monitor.scene()
            transcript.follow(scene, trio.current_time(), at_rest=True)
            if session.state in ("working", "exited"):
                transcript.finish(scene, trio.current_time())
            self.collect()
            if session.state == "idle":
                self.text += _unended_output(scene.layout.cursor_line()[1], self._prompt)
            lines = self._without_echo(self.text.splitlines())
            self.text = "\n".join(
                _without_dialog(lines, session.input.question, is_declared=session.worker is not None)
            ).strip("\n")
            session.unfollow_output(transcript)
            self._transcript = None

    def _without_echo(self, lines: list[str]) -> list[str]:
        """A program may print a banner's worth of other things before it echoes."""
        for echo in map(squeeze, self.echoes):
            for start in range(min(len(lines), 4)):
                if stop := self._end_of_echo(lines, start, echo):
                    return lines[:start] + lines[stop:]
        return lines

    def _end_of_echo(self, lines: list[str], start: int, echo: str) -> int:
        done = stop = 0
        for index in range(start, len(lines)):
            if not (line := squeeze(lines[index])):
                continue
            rest = line.removeprefix(self._prompt)
            leads = (m.end() for n in range(12) if (m := _SPEAKER.fullmatch(line[:n])))
            piece = next((p for p in (rest, *(line[n:] for n in leads)) if p and echo.startswith(p, done)), "")
            if not piece:
                return index + 1 if not (echo or rest) else stop
            done, stop = done + len(piece), index + 1
            if done == len(echo):
                break
        return stop


def _without_dialog(lines: list[str], question: Question | None, *, is_declared: bool) -> list[str]:
    """The prompt is reported by itself. A worker shows its options on the cursor's line, which is not among these."""
    if not question or question.layout not in ("list", "buttons", "field"):
        return lines
    words, first_option = normalized(question.context + question.text), normalized(" ".join(question.options[:1]))[:20]
    texts = [normalized(line) for line in lines]
    asked = [index for index, text in enumerate(texts) if normalized(question.text)[:20] in text]
    if not asked or not (asked[-1] == len(lines) - 1 if is_declared else first_option in "".join(texts[asked[-1] :])):
        return lines
    start = asked[-1]
    while start and texts[start - 1] in words:
        start -= 1
    return lines[:start]


def _unended_output(line: str, prompt: str) -> str:
    """Output with no newline at its end shares its line with the next prompt."""
    for end in range(len(line) - len(prompt), 0, -1) if prompt and squeeze(line).endswith(prompt) else ():
        if squeeze(line[end:]) == prompt:
            return line[:end].rstrip()
    return ""


class Turn:
    """Made just before Enter. It closes `reply` when it is over."""

    def __init__(
        self, session: "Session", seen: Observation, before: Composer, message: str, reply: Reply | None
    ) -> None:
        self.is_over = False
        self.is_awaited = False
        self.reply = reply
        self._session = session
        self._started = self._last_busy = seen.now
        self._has_worked = False
        self._answered = session.prompt
        self._was_listening = seen.is_listening
        self._is_conversation = bool(message.strip()) and is_conversation(session, seen, before)
        self._patience = TIMING.command_start if message.startswith("/") else TIMING.reply_start
        self._is_repeat, self._rows = message == session.input.last_message, self._rows_above_box(seen)

    def update(self, seen: Observation) -> None:
        """After each look."""
        if self.reply:
            self.reply.collect()
        if not self.is_over and self._has_ended(seen):
            self.end()

    def end(self) -> None:
        self.is_over = True
        if self.reply:
            self.reply.close()

    def _has_ended(self, seen: Observation) -> bool:
        session, tracker = self._session, self._session.tracker
        stance = session.input.stance
        if stance == "busy" or (session.pty and session.pty.unread_bytes):
            self._last_busy = seen.now
            self._has_worked |= tracker.verdict.state == "working" and tracker.decided_by in SIGNS_OF_WORK
            return False
        if stance == "asking":
            return session.prompt != self._answered or seen.now - self._started > TIMING.command_start
        if session.worker:
            return True
        overdue = seen.now - self._last_busy > self._patience
        if self._was_listening and not seen.is_listening and not overdue:
            return False
        if session.state != "idle" or (tracker.decided_by == "kernel" and tracker.verdict.firm):
            return True
        if not self._is_conversation:
            return seen.now - max(seen.motion.last_new_text, self._last_busy) >= TIMING.line_steady
        came_back = tracker.status.since > self._started
        steady = came_back or seen.now - max(seen.motion.last_new_text, self._last_busy) >= TIMING.box_steady
        looks_the_same = self._is_repeat and self._rows == self._rows_above_box(seen)  # a screen full of one exchange
        return steady and (overdue or looks_the_same or self._has_worked or bool(self.reply and self.reply.has_begun))

    @staticmethod
    def _rows_above_box(seen: Observation) -> tuple[str, ...]:
        return seen.scene.frame.rows[: seen.scene.field.first_row if seen.scene.field else None]


def is_conversation(session: "Session", seen: Observation, before: Composer) -> bool:
    """An agent replies to every message. A shell or a REPL may well say nothing."""
    if before.boxed:
        return True
    is_repl = seen.kernel is not None and any(process.is_repl for process in seen.kernel.foreground)
    by_kernel = session.tracker.decided_by == "kernel"
    return seen.scene.frame.bracketed_paste and before.content in _AGENT_PROMPTS and not (is_repl or by_kernel)
