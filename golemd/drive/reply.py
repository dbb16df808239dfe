"""What a program prints in the turn that a message started."""

import re
from dataclasses import dataclass

from golemd.detect.snapshot import Composer, Decider, Question, Submission, normalized
from golemd.drive.target import Target
from golemd.protocol.model import LastReply
from golemd.protocol.text import squeeze
from golemd.vocabulary import pattern

_MAX_REPLY_CHARACTERS, _BOXED_ROWS = 4_000_000, 3
_WORD = re.compile(r"\w+")
_SPEAKER = pattern(r"\W{0,4}?(?:{speakers}\W)?", re.IGNORECASE)


class Reply:
    """What a program prints from now on, less its echo of the message. Close it, once."""

    def __init__(self, target: Target, message: str, before: Composer) -> None:
        self.echoes = [message]  # the forms in which it may be shown; none if it was typed blind
        self.text = ""
        self._target, self._prompt = target, "" if before.boxed else before.content
        self._speaker = _SPEAKER(target.snapshot.scene.vocabulary)
        self._output = target.follow_output()

    def has_begun(self) -> bool:
        self.collect()
        return any(map(squeeze, self._without_echo([*self.text.splitlines(), *self._output.untold_lines])))

    def collect(self) -> None:
        self.text = (self.text + self._output.take())[-_MAX_REPLY_CHARACTERS:]

    def close(self) -> None:
        self._target.stop_following(self._output)
        self.collect()
        seen = self._target.snapshot
        if seen.state == "idle" and not self._target.exit_error:
            self.text += unended_output(seen.scene.layout.cursor_line()[1], self._prompt)
        lines = self._without_echo(self.text.splitlines())
        lines = _without_dialog(lines, seen.question, is_declared=seen.decided_by is Decider.WORKER)
        if seen.verdict.input_line and not seen.scene.frame.before_cursor:
            lines = _without_label(lines, seen.verdict.input_line)
        self.text = "\n".join(lines).strip("\n")

    def _without_echo(self, lines: list[str]) -> list[str]:
        """Drop the echo of the message. A program may print a few other lines before it."""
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
            if not (rest := line.removeprefix(self._prompt)) and done:
                continue  # a blank line of the message, behind the prompt that each of its lines has
            leads = (m.end() for n in range(12) if (m := self._speaker.fullmatch(line[:n])))
            piece = next((p for p in (rest, *(line[n:] for n in leads)) if p and echo.startswith(p, done)), "")
            if not piece:
                return index + 1 if not (echo or rest) else stop
            done, stop = done + len(piece), index + 1
            if done == len(echo):
                break
        return stop


def _without_dialog(lines: list[str], question: Question | None, *, is_declared: bool) -> list[str]:
    """Drop the dialog, which is reported apart. A worker's options are on the cursor's line, not among these."""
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


def unended_output(line: str, prompt: str) -> str:
    """Return output that has no newline at its end, and so shares `line` with the next prompt."""
    for end in range(len(line) - len(prompt), 0, -1) if prompt and squeeze(line).endswith(prompt) else ():
        if squeeze(line[end:]) == prompt:
            return line[:end].rstrip()
    return ""


@dataclass
class Exchange:
    """A message that was submitted, and its reply. The driver closes it when the turn is over."""

    submission: Submission
    reply: Reply | None
    is_awaited: bool = False  # by a program, so the user need not hear of its end
    is_printed: bool = False  # by `send --wait`
    is_over: bool = False
    last_reply: LastReply | None = None  # as the session has worked it out, if the turn ended with the exchange

    def collect(self) -> None:
        if self.reply:
            self.reply.collect()

    def close(self) -> None:
        self.is_over = True
        if self.reply:
            self.reply.close()


def _without_label(lines: list[str], label: str) -> list[str]:
    """Drop a prompt that stands above the cursor, with the box around it."""
    if lines and lines[-1].strip() == label:  # it may have no words
        return lines[:-1]
    words = _WORD.findall(label)
    for rows in (1, _BOXED_ROWS):
        if words and _WORD.findall("\n".join(lines[-rows:])) == words:
            return lines[:-rows]
    return lines
