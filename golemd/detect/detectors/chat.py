"""Telling a line-oriented program's own input from a question, though both are a line with the cursor after it.

The input comes back after each exchange: a message was entered at it, the program replied, and there it is again.
A question may come back too, but after a word or a number, and with a complaint or nothing in between.
"""

import math
import re
import zlib

from golemd.detect.detectors.lines import is_question, is_secret, line_at_cursor
from golemd.detect.detectors.verdict import Question
from golemd.detect.evidence.habits import Asked
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.dialog import undecorated
from golemd.detect.parse.offers import inline_offer, numbered_offer
from golemd.protocol.text import squeeze
from golemd.vocabulary import pattern

_CHAT_PROMPT = pattern(r"[\W\d]{0,12}+{chat_prompts}[^\w?]{1,8}+$|\([\w.:+-]{3,24}+\) $", re.IGNORECASE)
_REPLY_LABEL = pattern(r"\W{0,8}+{reply_speakers}[{colons}]", re.IGNORECASE)
_ONE_WORD_LABEL = pattern(r"\W{0,8}+[\w.-]{1,32}+[{colons}]", re.IGNORECASE)
_COMPLAINT = pattern(r"\b{complaint_words}\b", re.IGNORECASE)
_MAX_COMPLAINT_ROWS, _COMPARED_ROWS, _COMPARED_CHARACTERS = 2, 6, 200


def input_line(seen: Observation) -> str:
    """Return the prompt on the caret's line if that is the program's input, and otherwise nothing."""
    (start, line), vocabulary, kernel = line_at_cursor(seen), seen.scene.vocabulary, seen.kernel
    if not line.strip() or not seen.scene.layout.caret or (kernel and kernel.canonical and not kernel.echo):
        return ""
    known = seen.habits.input_line
    has_draft = known.strip() and line.startswith(known) and (seen.keyboard.is_composing or seen.kernel is None)
    if not (has_draft and seen.keyboard.is_composing) and _offers_choices(seen, start, line):
        return ""
    if has_draft or line == known:
        return known
    return line if _CHAT_PROMPT(vocabulary).match(line) or has_come_back(seen, line, start) else ""


def is_reply_label(seen: Observation, line: str) -> bool:
    """Whether the line is a speaker's name, such as "Bot: ", after which the reply is still to come."""
    vocabulary = seen.scene.vocabulary
    if seen.is_blocked_in_read and not (seen.kernel and seen.kernel.on_the_side):
        return False
    in_chat = seen.habits.input_line or seen.habits.asked or seen.resting_line
    is_any_name = seen.habits.input_line and _ONE_WORD_LABEL(vocabulary).fullmatch(line.rstrip())
    return bool(in_chat and _REPLY_LABEL(vocabulary).match(line)) or bool(
        is_any_name and not is_secret(line, vocabulary)
    )


def asked_by(question: Question, seen: Observation, since: float) -> Asked | None:
    """Return what to remember of a question that may turn out to be the input."""
    if question.options or question.secret or question.layout not in ("line", "field"):
        return None
    line = question.line if question.layout == "line" else question.text
    return Asked(line, since, _checksum_above(seen, question.position - seen.scene.frame.scrolled))


def has_come_back(seen: Observation, prompt: str, start: int) -> bool:
    """Whether `prompt`, which is asked on row `start`, was asked last time too and got a message and a reply."""
    asked, layout, keyboard, vocabulary = seen.habits.asked, seen.scene.layout, seen.keyboard, seen.scene.vocabulary
    if not asked or asked.line.rstrip() != prompt.rstrip() or asked.above == _checksum_above(seen, start):
        return False
    if is_secret(prompt, vocabulary):
        return False
    label = undecorated(prompt) or prompt.strip()
    above = [y for y in layout.filled_rows if y < start - (label not in layout.rows[start].content)]
    earlier = next((y for y in reversed(above) if undecorated(layout.rows[y].content).startswith(label)), None)
    was_entered = keyboard.last_submit > asked.at
    if earlier is None and not was_entered and keyboard.last_key > -math.inf:
        return False
    shown = "" if earlier is None else undecorated(layout.rows[earlier].content).removeprefix(label)
    message = shown.strip() or keyboard.submitted_line.strip() or "a message" * (earlier is None and not was_entered)
    reply = [y for y in above if earlier is None or (y > earlier and y - 1 not in layout.frame.wrapped)]
    complains = len(reply) <= _MAX_COMPLAINT_ROWS and any(
        _COMPLAINT(vocabulary).search(layout.rows[y].content) for y in reply
    )
    sounds_asked = is_question(prompt, vocabulary) or not any(map(str.isalnum, prompt))
    is_message = (
        len(message.split()) > sounds_asked
        and sum(character.isalpha() or character == "*" for character in message) > 1
    )
    is_answer = message.casefold() in vocabulary["yes_words"] + vocabulary["no_words"]
    return bool(reply) and is_message and not (complains or is_answer)


def _offers_choices(seen: Observation, start: int, line: str) -> bool:
    """Whether the line offers choices, or is a bare mark directly under a line or a list that does."""
    layout, vocabulary = seen.scene.layout, seen.scene.vocabulary
    if inline_offer(line, vocabulary):
        return True
    if not start or any(map(str.isalnum, line)):
        return False
    above = inline_offer(layout.rows[start - 1].content, vocabulary)
    return bool(above and above.ends_line) or bool(not seen.habits.input_line and numbered_offer(layout, start))


def _checksum_above(seen: Observation, start: int) -> int:
    rows = seen.scene.layout.rows[max(start - _COMPARED_ROWS, 0) : max(start, 0)]
    return zlib.crc32(squeeze("".join(row.content for row in rows))[-_COMPARED_CHARACTERS:].encode(errors="replace"))
