"""What the kernel knows: who is in the foreground, whether it waits for the terminal, and in which mode.

In canonical mode the answer is exact: a reader is waiting for a line, and with no reader nothing can be asked.
Raw mode means only that keys are accepted, so there the screen mostly decides.
"""

import math
import re

from golemd.detect.detectors.chat import asks_to_decide_above, input_line, is_reply_label, offers_choices, was_entered
from golemd.detect.detectors.field import asks_over_notes
from golemd.detect.detectors.first_sight import is_named_prompt, opens_chat
from golemd.detect.detectors.line_question import read_line
from golemd.detect.detectors.lines import (
    asks,
    calls_for_value,
    has_spinner,
    is_history_search,
    is_prompt_like,
    is_secret,
    is_serving,
    is_worded,
    line_at_cursor,
    names_answer,
    only_accepts_keys,
    tells_of_work,
)
from golemd.detect.detectors.list_above import has_menu_above, labels_above
from golemd.detect.detectors.question_above import ended_question
from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.fields import LINE_PROMPT
from golemd.detect.parse.numbers import calls_for_number
from golemd.detect.process import KernelView
from golemd.vocabulary import pattern

_STEP_PROMPT = re.compile(r"[A-Z][a-z]{2,24}+>> ")
_ADDRESSES_USER = pattern(r"(?=[A-Z])(?i:{typing_words}) (?:your|an?) [\w ]{1,40}+[{colons}] ")
_CALLS_FOR_TYPING = pattern(r"\b(?:{typing_words}|{paste_words})\b", re.IGNORECASE)
_ROWS_ABOVE_ARROW = 3


def judge(seen: Observation) -> Verdict | None:
    if seen.kernel is None:
        return None
    return _canonical(seen, seen.kernel) if seen.kernel.canonical else _raw(seen, seen.kernel)


def _canonical(seen: Observation, kernel: KernelView) -> Verdict:
    (start, line), vocabulary = line_at_cursor(seen), seen.scene.vocabulary
    if (kernel.reading or kernel.selecting) and (prompt := input_line(seen)):
        return Verdict("idle", "it is reading its next message", input_line=prompt)
    if not kernel.reading:
        return _waiting_in_select(seen, kernel, start, line) or Verdict("working", "nothing is reading the terminal")
    if (
        not kernel.echo
        and is_prompt_like(line or seen.scene.last_line, vocabulary)
        and not _is_repls_prompt(seen, line)
    ):
        return Verdict("blocked", "a line is being read with echo off", read_line(seen, secret=True))
    if _is_at_prompt(seen, kernel, start, line):
        return Verdict("idle", "a shell or REPL is reading its next line")
    if _has_printed_nothing(seen, line):
        return Verdict("idle", "it reads the terminal and has asked nothing")
    may_be_busy = seen.talks_while_reading or kernel.on_the_side
    if may_be_busy and not line.strip() and not _ends_in_prompt(seen):
        return Verdict("working", "it listens for input while it runs, and has asked nothing")
    if is_serving(seen):
        return Verdict("working", "it serves, and listens only for the key that stops it")
    return Verdict("blocked", "a line is being read from the terminal", read_line(seen, secret=not kernel.echo))


def _is_repls_prompt(seen: Observation, line: str) -> bool:
    """Whether the line is a REPL's prompt although the echo is off. An arrow under a call for a secret is not."""
    (start, _), vocabulary = line_at_cursor(seen), seen.scene.vocabulary
    above = [row.content for row in seen.scene.layout.rows[max(start - _ROWS_ABOVE_ARROW, 0) : start]]
    is_report = not any(map(_CALLS_FOR_TYPING(vocabulary).search, above))  # such as "Password changed."
    wants_secret = any(is_secret(row, vocabulary) and not (is_report and row.endswith(".")) for row in above)
    is_new_arrow = seen.scene.has_agent_prompt and line != seen.resting_line
    return bool(LINE_PROMPT(vocabulary).fullmatch(line)) and not (is_new_arrow and wants_secret)


def _ends_in_prompt(seen: Observation) -> bool:
    """Whether the last row asks, even if another thread has printed behind the prompt."""
    last, vocabulary = seen.scene.last_line, seen.scene.vocabulary
    is_overrun = bool(_ADDRESSES_USER(vocabulary).match(last)) and not was_entered(seen, last)
    return is_overrun or is_prompt_like(last, vocabulary)


def _waiting_in_select(seen: Observation, kernel: KernelView, start: int, line: str) -> Verdict | None:
    """An event loop may listen all the time, so here only the line can tell that something is asked."""
    vocabulary = seen.scene.vocabulary
    if not kernel.selecting or is_reply_label(seen, line) or is_serving(seen):
        return None
    if kernel.watching and kernel.echo and _is_at_prompt(seen, kernel, start, line) and not asks(line, vocabulary):
        return Verdict("idle", "a REPL is waiting for its next line")
    is_order = calls_for_number(line, vocabulary) or calls_for_value(line, vocabulary)
    has_sign = kernel.watching or not kernel.echo or seen.habits.input_line or is_order
    is_label = is_prompt_like(line, vocabulary) and has_sign
    is_worded_label = kernel.watching and is_worded(line) and not (seen.habits.input_line or seen.may_be_prose)
    if asks(line, vocabulary) or ((is_label or is_worded_label) and not tells_of_work(line, vocabulary)):
        question = read_line(seen, secret=not kernel.echo)
        is_doubtful = not asks(line, vocabulary) and kernel.echo
        return Verdict("blocked", "it waits in select after a question", question, False, is_doubtful=is_doubtful)
    return ended_question(seen)


def _raw(seen: Observation, kernel: KernelView) -> Verdict | None:
    frame, front, vocabulary = seen.scene.frame, kernel.foreground, seen.scene.vocabulary
    _, line = line_at_cursor(seen)
    if _shell_is_alone(kernel) and (frame.bracketed_paste or not kernel.reading or LINE_PROMPT(vocabulary).match(line)):
        return Verdict("idle", f"{front[0].name} is in the foreground, at its prompt")
    if front and front[-1].is_editor_or_pager:
        return Verdict("idle", f"{front[-1].name} is in the foreground", firm=False)
    if frame.alternate_screen or seen.scene.field or kernel.is_relay or not kernel.reading:
        return None
    is_no_question = input_line(seen) or is_reply_label(seen, line) or is_history_search(line, vocabulary)
    return None if is_no_question else _reading_a_key(seen, kernel, line)


def _reading_a_key(seen: Observation, kernel: KernelView, line: str) -> Verdict | None:
    frame, last_line = seen.scene.frame, seen.scene.last_line
    is_status = not line.strip() or tells_of_work(line, seen.scene.vocabulary) or not any(map(str.isalnum, line[:1]))
    if (is_status and only_accepts_keys(seen)) or (not line.strip() and has_spinner(seen, last_line)):
        return None
    is_plain = frame.cursor_visible and not (frame.bracketed_paste or kernel.on_the_side or seen.talks_while_reading)
    is_listed = any(choices.keys and 0 < frame.cursor_row - choices.last_row <= 2 for choices in seen.scene.choices)
    waits = is_plain and (not seen.keyboard.line if line.strip() else is_listed)
    if waits or is_prompt_like(line.strip() or last_line, seen.scene.vocabulary):
        return Verdict("blocked", "a key is being read from the terminal", read_line(seen), firm=False)
    return None


def _shell_is_alone(kernel: KernelView) -> bool:
    return len(kernel.foreground) == 1 and kernel.foreground[0].is_interactive_shell


def _is_at_prompt(seen: Observation, kernel: KernelView, start: int, line: str) -> bool:
    vocabulary = seen.scene.vocabulary
    prompt = LINE_PROMPT(vocabulary).match(line.lstrip())
    if _shell_is_alone(kernel):
        return bool(prompt) or line.rstrip().endswith(vocabulary["shell_prompt_ends"]) or line == seen.resting_line
    has_draft = prompt and line.lstrip()[prompt.end() :].strip() and not seen.keyboard.is_composing
    if not (prompt or is_named_prompt(seen)) or has_draft:
        return False
    if seen.scene.has_agent_prompt and asks_to_decide_above(seen, start):
        return False
    is_answered = seen.entered_row == seen.scene.frame.scrolled + start - 1 and not seen.scene.has_agent_prompt
    above = seen.scene.layout.rows[start - 1].content + " " if start and not is_answered else ""
    is_asked = names_answer(line, vocabulary) or (is_prompt_like(above, vocabulary) and not opens_chat(seen, above))
    is_asked = is_asked or (seen.scene.has_agent_prompt and calls_for_value(above, vocabulary))
    is_asked = is_asked or has_menu_above(seen, start) or _is_next_step(seen, start, line)
    is_asked = is_asked or asks_over_notes(seen, start, line.strip())
    is_arrow = not (seen.scene.has_agent_prompt or any(map(str.isalnum, line)))  # such as a REPL's, under its greeting
    return line == seen.resting_line or not (is_asked or (offers_choices(seen, start, line) and not is_arrow))


def _is_next_step(seen: Observation, start: int, line: str) -> bool:
    """Whether an answer has led to a numbered list and a prompt such as "Update>> ", with no rest in between."""
    has_answered = seen.keyboard.last_submit > -math.inf and seen.resting_line is None
    return bool(has_answered and _STEP_PROMPT.fullmatch(line) and labels_above(seen.scene, start))


def _has_printed_nothing(seen: Observation, line: str) -> bool:
    """Whether the screen is empty or ends with what the user typed, as with `cat` or a filter."""
    if line.strip() and line != seen.keyboard.line:
        return False
    cursor_row, vocabulary = seen.scene.layout.caret_line()[0], seen.scene.vocabulary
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
