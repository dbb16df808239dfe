"""What the kernel knows: who is in the foreground, whether it waits for the terminal, and in which mode.

In canonical mode the answer is exact: a reader is waiting for a line, and with no reader nothing can be asked.
Raw mode means only that keys are accepted, so there the screen mostly decides.
"""

import math

from golemd.detect.detectors.question import asks, is_prompt_like, line_at_cursor, read_line
from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.fields import LINE_PROMPT
from golemd.detect.process import KernelView


def judge(seen: Observation) -> Verdict | None:
    if seen.kernel is None:
        return None
    return _canonical(seen, seen.kernel) if seen.kernel.canonical else _raw(seen, seen.kernel)


def _canonical(seen: Observation, kernel: KernelView) -> Verdict:
    (start, line), vocabulary = line_at_cursor(seen), seen.scene.vocabulary
    if not kernel.reading:
        if kernel.selecting and (asks(line, vocabulary) or (not kernel.echo and is_prompt_like(line, vocabulary))):
            return Verdict(
                "blocked", "it waits in select after a question", read_line(seen, secret=not kernel.echo), False
            )
        return Verdict("working", "nothing is reading the terminal")
    if (
        not kernel.echo
        and is_prompt_like(line or seen.scene.last_line, vocabulary)
        and not LINE_PROMPT(vocabulary).fullmatch(line)
    ):
        return Verdict("blocked", "a line is being read with echo off", read_line(seen, secret=True))
    if _is_at_prompt(seen, kernel, start, line):
        return Verdict("idle", "a shell or REPL is reading its next line")
    if _has_printed_nothing(seen, line):
        return Verdict("idle", "it reads the terminal and has asked nothing")
    may_be_busy = seen.talks_while_reading or kernel.on_the_side
    if may_be_busy and not line.strip() and not is_prompt_like(seen.scene.last_line, vocabulary):
        return Verdict("working", "it listens for input while it runs, and has asked nothing")
    return Verdict("blocked", "a line is being read from the terminal", read_line(seen, secret=not kernel.echo))


def _raw(seen: Observation, kernel: KernelView) -> Verdict | None:
    frame, front, vocabulary = seen.scene.frame, kernel.foreground, seen.scene.vocabulary
    _, line = line_at_cursor(seen)
    if _shell_is_alone(kernel) and (frame.bracketed_paste or not kernel.reading or LINE_PROMPT(vocabulary).match(line)):
        return Verdict("idle", f"{front[0].name} is in the foreground, at its prompt")
    if front and front[-1].is_editor_or_pager:
        return Verdict("idle", f"{front[-1].name} is in the foreground", firm=False)
    if kernel.reading and not frame.alternate_screen and not seen.scene.field:
        worded = line.strip() and frame.cursor_visible and not frame.bracketed_paste and not seen.keyboard.line
        worded = worded and not (kernel.on_the_side or seen.talks_while_reading)
        listed = (
            frame.cursor_visible
            and not line.strip()
            and any(choices.keys and 0 < frame.cursor_row - choices.last_row <= 2 for choices in seen.scene.choices)
        )
        listed = listed and not (frame.bracketed_paste or kernel.on_the_side or seen.talks_while_reading)
        if worded or listed or is_prompt_like(line.strip() or seen.scene.last_line, vocabulary):
            return Verdict("blocked", "a key is being read from the terminal", read_line(seen), firm=False)
    return None


def _shell_is_alone(kernel: KernelView) -> bool:
    return len(kernel.foreground) == 1 and kernel.foreground[0].is_interactive_shell


def _is_at_prompt(seen: Observation, kernel: KernelView, start: int, line: str) -> bool:
    vocabulary = seen.scene.vocabulary
    prompt = LINE_PROMPT(vocabulary).match(line.lstrip())
    if _shell_is_alone(kernel):
        return bool(prompt) or line.rstrip().endswith(vocabulary["shell_prompt_ends"]) or line == seen.resting_line
    if not prompt or (line.lstrip()[prompt.end() :].strip() and not seen.keyboard.is_composing):
        return False
    asked_above = start > 0 and is_prompt_like(seen.scene.layout.rows[start - 1].content, vocabulary)
    return line == seen.resting_line or not asked_above


def _has_printed_nothing(seen: Observation, line: str) -> bool:
    """Whether the screen is empty or ends with what the user typed, as with `cat` or a filter."""
    if line.strip() and line != seen.keyboard.line:
        return False
    cursor_row, vocabulary = seen.scene.layout.cursor_line()[0], seen.scene.vocabulary
    above = [y for y in seen.scene.layout.filled_rows if y < cursor_row]
    if not above:
        return True
    last, submitted, resting = seen.scene.frame.rows[above[-1]], seen.keyboard.submitted_line.strip(), seen.resting_line
    if resting is None or seen.keyboard.last_submit == -math.inf:
        return False
    if not resting:  # it was a silent reader before
        return (
            last.endswith(submitted)
            if submitted and asks(submitted, vocabulary)
            else not is_prompt_like(last, vocabulary)
        )
    return last.startswith(resting.rstrip()) or bool(submitted and last.endswith(submitted[-len(last) :]))
