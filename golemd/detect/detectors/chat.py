"""Telling a line-oriented program's own input from a question, though both are a line with the cursor after it.

The input comes back after each exchange: a message was entered at it, the program replied, and there it is again.
A question may come back too, but after yes, no or a number, after a complaint or nothing, or under the same lead-in.
"""

import math
import re
import zlib

from golemd.detect.detectors.first_sight import NICKNAME, is_under_speaker, opens_chat, speaker_above
from golemd.detect.detectors.lines import (
    calls_for_approval,
    is_advice,
    is_label,
    is_question,
    is_secret,
    line_at_cursor,
    tells_how_to_decide,
)
from golemd.detect.detectors.verdict import Question
from golemd.detect.evidence.habits import Asked
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.dialog import undecorated
from golemd.detect.parse.extent import printed_lines
from golemd.detect.parse.listed import listed_offer, menu_offer
from golemd.detect.parse.offers import Offer, are_answers, has_yes_and_no, inline_offer, is_approval, names_value
from golemd.protocol.text import squeeze
from golemd.vocabulary import Vocabulary, pattern

_REPLY_LABEL = pattern(r"\W{0,8}+{reply_speakers}[{colons}]", re.IGNORECASE)
_ONE_WORD_LABEL = pattern(r"\W{0,8}+[\w.-]{1,32}+[{colons}]", re.IGNORECASE)
_COMPLAINT = pattern(r"\b{complaint_words}\b", re.IGNORECASE)
_DECIDES = pattern(r"\b{deciding_words}\b", re.IGNORECASE)
_WANTS_REPLY = pattern(r"\b{answer_words}\W{1,4}+$", re.IGNORECASE)
_HELP_COMMAND = pattern(r"(?<!\S)/{help_words} [a-z]")  # as in "/help for more"
_LAST_REMARK = re.compile(r" \([^() ]*+ [^()]*+\) ?$")  # a question's line is remembered without it
_LONE_DEFAULT = re.compile(r" ++\[[^\[\]]{0,200}+\]\W{1,4}+")
_ENDS_IN_DEFAULT = pattern(r"\w \[[^\[\]]{0,200}+\][{colons}{question_marks}] $")
_UNKNOWN_MESSAGE = "* *"
_ALIKE = 0.6  # the share of their words that two lines from one template have in common
_NEAR_ROWS = 3  # a blank row and the edge of a box may stand between a question and its prompt
_MAX_COMPLAINT_ROWS, _COMPARED_ROWS, _COMPARED_CHARACTERS = 2, 6, 200


def input_line(seen: Observation) -> str:
    """Return the prompt on the caret's line if that is the program's input, and otherwise nothing."""
    (start, line), kernel, known = line_at_cursor(seen), seen.kernel, seen.habits.input_line
    if not seen.scene.layout.caret or (kernel and kernel.canonical and not kernel.echo):
        return ""
    if not line.strip() or line == seen.keyboard.line:
        return _input_above(seen, start)
    starts_as_known = known.strip() and line.startswith(known)
    if starts_as_known and seen.keyboard.is_composing:
        return known
    if offers_choices(seen, start, line):
        return ""
    if starts_as_known and (line == known or kernel is None):  # a recording may lack the keys of a draft
        return known
    is_input = is_chat_prompt(seen, line) or is_under_speaker(seen, start, line) or has_come_back(seen, line, start)
    return line if is_input else ""


def _input_above(seen: Observation, start: int) -> str:
    """Return the label of a chat that takes its message on the row under that."""
    if not (start and (seen.is_listening or seen.is_relayed)):
        return ""
    if speaker := speaker_above(seen, start):
        return speaker
    above = seen.scene.layout.rows[start - 1].content
    if not above.endswith(seen.scene.vocabulary["colons"]) or offers_choices(seen, start - 1, above):
        return ""
    return above if is_chat_prompt(seen, above) or _has_come_back_above(seen, start - 1) else ""


def _has_come_back_above(seen: Observation, y: int) -> bool:
    """Whether the label on row `y` stands further up too, over the last message and another speaker's reply.

    Without that speaker, it may as well be a form's label or a heading in a log.
    """
    layout, vocabulary, message = seen.scene.layout, seen.scene.vocabulary, seen.keyboard.submitted_line.strip()
    label, above = layout.rows[y].content, [other for other in layout.filled_rows if other < y]
    earlier = next((other for other in reversed(above) if layout.rows[other].content == label), None)
    if earlier is None or not _is_message(message, label, vocabulary) or seen.habits.input_line:
        return False
    if _is_always_question(label, vocabulary) or names_value(label, vocabulary):
        return False
    echo, *reply = [line for line in printed_lines(layout, earlier + 1, y) if line] or [""]
    has_replier = reply and any(each(vocabulary).match(reply[0]) for each in (_REPLY_LABEL, NICKNAME))
    return bool(has_replier) and echo.rstrip().endswith(message)


def is_chat_prompt(seen: Observation, line: str) -> bool:
    return line == seen.habits.input_line or opens_chat(seen, line)


def names_replier(seen: Observation, line: str) -> bool:
    """Whether the line is a speaker's name, such as "Bot: ", after which the reply is still to come."""
    in_chat = seen.habits.input_line or seen.habits.asked or seen.resting_line
    return bool(in_chat and _REPLY_LABEL(seen.scene.vocabulary).match(line))


def is_reply_label(seen: Observation, line: str) -> bool:
    """Whether the line may be such a name. Where a chat listens all the time, any one word may be."""
    kernel, vocabulary = seen.kernel, seen.scene.vocabulary
    may_await_server = kernel and kernel.canonical and not kernel.reading  # what select waits for does not show
    if kernel and seen.is_listening and not (kernel.watching or kernel.on_the_side or may_await_server):
        return False  # it waits for this very line
    is_any_name = seen.habits.input_line and _ONE_WORD_LABEL(vocabulary).fullmatch(line.rstrip())
    is_asking = is_secret(line, vocabulary) or is_chat_prompt(seen, line) or seen.scene.frame.bracketed_paste
    is_asking = is_asking or bool(_DECIDES(vocabulary).search(line)) or names_value(line, vocabulary)
    return names_replier(seen, line) or bool(is_any_name and not is_asking)


def asked_by(question: Question, seen: Observation, since: float) -> Asked | None:
    """Return what to remember of a question that may turn out to be the input."""
    if question.options or question.secret or question.layout not in ("line", "field"):
        return None
    line, last = question.line if question.layout == "line" else question.text, seen.habits.asked
    start = question.position - seen.scene.frame.scrolled
    return Asked(line, since, _checksum_above(seen, start), _lead(seen, start), bool(last and last.line == line))


def has_come_back(seen: Observation, prompt: str, start: int) -> bool:
    """Whether `prompt`, which is asked on row `start`, was asked last time too and got a message and a reply."""
    asked, vocabulary = seen.habits.asked, seen.scene.vocabulary
    is_same = asked and asked.line.rstrip() in (prompt.rstrip(), _LAST_REMARK.sub("", prompt[:_COMPARED_CHARACTERS]))
    if not (asked and is_same) or asked.above == _checksum_above(seen, start):
        return False
    if _is_always_question(prompt, vocabulary) or _is_default_of_question(seen, prompt, start):
        return False
    lead = _lead(seen, start)
    if len(lead & asked.lead) >= max(2, _ALIKE * len(lead | asked.lead)):
        return False  # it is asked of one thing after another, or the same complaint has come again
    message, reply = _last_exchange(seen, asked, prompt, start)
    if (known := seen.habits.input_line.strip()) and any(row.startswith(known + " ") for row in reply):
        return False  # the chat's own prompt has come in between, so this is a step of each turn
    complains = len(reply) <= _MAX_COMPLAINT_ROWS and any(map(_COMPLAINT(vocabulary).search, reply))
    may_be_failing_chat = asked.is_repeat and not _ENDS_IN_DEFAULT(vocabulary).search(prompt[-_COMPARED_CHARACTERS:])
    return bool(reply) and _is_message(message, prompt, vocabulary) and (may_be_failing_chat or not complains)


def _is_always_question(prompt: str, vocabulary: Vocabulary) -> bool:
    """Whether the prompt asks for a secret, a decision or an answer, however often it comes back."""
    return is_secret(prompt, vocabulary) or any(each(vocabulary).search(prompt) for each in (_DECIDES, _WANTS_REPLY))


def _is_default_of_question(seen: Observation, prompt: str, start: int) -> bool:
    """Whether the prompt is only a default, set in under the question that it belongs to."""
    return bool(_LONE_DEFAULT.fullmatch(prompt)) and is_question(open_row_above(seen, start), seen.scene.vocabulary)


def _last_exchange(seen: Observation, asked: Asked, prompt: str, start: int) -> tuple[str, list[str]]:
    """Return what was entered at `prompt` last time, and the rows that were printed since."""
    layout, keyboard, label = seen.scene.layout, seen.keyboard, undecorated(prompt) or prompt.strip()
    above = [y for y in layout.filled_rows if y < start - (label not in layout.rows[start].content)]
    earlier = next((y for y in reversed(above) if undecorated(layout.rows[y].content).startswith(label)), None)
    typed = keyboard.submitted_line if keyboard.last_submit > asked.at else ""
    if earlier is None:  # the reply has pushed it out of sight
        has_no_keys = keyboard.last_key == -math.inf and seen.kernel is None
        return _UNKNOWN_MESSAGE if has_no_keys else typed, [layout.rows[y].content for y in above]
    shown = undecorated(layout.rows[earlier].content).removeprefix(label).strip()
    return shown or typed, [layout.rows[y].content for y in above if y > earlier and y - 1 not in layout.frame.wrapped]


def _is_message(text: str, prompt: str, vocabulary: Vocabulary) -> bool:
    """Whether `text` is more than an answer. At a prompt that sounds like a question, it takes several words."""
    words = text.casefold().split()
    sounds_asked = is_question(prompt, vocabulary) or not any(map(str.isalnum, prompt))
    is_wordy = len(words) > sounds_asked and sum(character.isalpha() or character == "*" for character in text) > 1
    return is_wordy and " ".join(words) not in vocabulary["yes_words"] + vocabulary["no_words"]


def offer_above(seen: Observation, start: int) -> Offer | None:
    """Return the choices that the row above `start` ends with, unless that row has been answered."""
    offer = inline_offer(open_row_above(seen, start), seen.scene.vocabulary)
    return offer if offer and offer.ends_line else None


def open_row_above(seen: Observation, start: int) -> str:
    """Return the row that leads up to row `start`, or nothing if the user has answered or typed it.

    It stands directly above, or beyond a blank row if it ends as in "[y/n]:", which a chat's reply does not. Or it is
    a row of keys at the foot of a box.
    """
    rows = seen.scene.layout.rows
    above = rows[start - 1].content if start else ""
    is_beyond_blank = start > 1 and not rows[start - 1].raw and rows[start - 2].content.endswith("]:")
    if is_beyond_blank or _has_keys_in_box_above(seen, start):
        above = rows[start - 2].content
    return "" if was_entered(seen, above) else above


def _has_keys_in_box_above(seen: Observation, start: int) -> bool:
    """Whether a box ends in a row of keys above a bare "? " or ": ". Above any other prompt, it may be a reply."""
    rows, vocabulary = seen.scene.layout.rows, seen.scene.vocabulary
    if start < 2 or not (rows[start - 1].is_rule and rows[start - 2].right_border):
        return False
    last, mark = rows[start - 2].content, line_at_cursor(seen)[1].strip()
    if mark not in vocabulary["question_marks"] + vocabulary["colons"] or not (offer := inline_offer(last, vocabulary)):
        return False
    return offer.ends_line and last.startswith(offer.labels[0]) and has_yes_and_no(offer.keys, vocabulary)


def was_entered(seen: Observation, row: str) -> bool:
    anchor = seen.anchor
    return bool(anchor and any(map(str.isalnum, anchor.start)) and row.startswith(anchor.start.strip()))


def offers_choices(seen: Observation, start: int, line: str) -> bool:
    """Whether the line offers choices, or is a mere prompt directly under a line or a list that does."""
    if inline_offer(line, seen.scene.vocabulary):
        return True
    if any(map(str.isalnum, line)):
        offer = offer_above(seen, start)
        return bool(offer and are_answers(offer.keys, seen.scene.vocabulary))
    return asks_to_decide_above(seen, start) or (not seen.habits.input_line and lists_options_above(seen, start))


def lists_options_above(seen: Observation, start: int) -> bool:
    """Whether a list with keys ends above row `start`, other than the tips of a greeting."""
    layout = seen.scene.layout
    if not (listed := listed_offer(layout, start) or menu_offer(layout, start)):
        return False
    if any(map(_HELP_COMMAND(layout.vocabulary).search, listed.labels)):
        return False
    return not (listed.first_row and is_advice(layout.rows[listed.first_row - 1].content, layout.vocabulary))


def asks_to_decide_above(seen: Observation, start: int) -> bool:
    """Whether what stands above row `start` can only be a call for a decision, and not the end of a reply."""
    above, vocabulary = open_row_above(seen, start), seen.scene.vocabulary
    listed = above and listed_offer(seen.scene.layout, start)
    is_listed = listed and is_approval(listed, vocabulary)
    if is_listed or offer_above(seen, start) or tells_how_to_decide(above, vocabulary):
        return True
    near = (row.content for row in reversed(seen.scene.layout.rows[max(start - _NEAR_ROWS, 0) : start]))
    last = next(filter(None, near), "")
    return calls_for_approval(last, vocabulary) and not was_entered(seen, last)


def asks_at_other_prompt(seen: Observation, start: int, line: str) -> bool:
    """Whether a chat has asked above a prompt that is not its input, so that the question is no end of a reply."""
    known, above, vocabulary = seen.habits.input_line, open_row_above(seen, start), seen.scene.vocabulary
    return bool(known and known != line) and (is_question(above, vocabulary) or is_label(above, vocabulary))


def _checksum_above(seen: Observation, start: int) -> int:
    rows = seen.scene.layout.rows[max(start - _COMPARED_ROWS, 0) : max(start, 0)]
    return _checksum(squeeze("".join(row.content for row in rows))[-_COMPARED_CHARACTERS:])


def _lead(seen: Observation, start: int) -> frozenset[int]:
    rows = seen.scene.layout.rows[max(start - _COMPARED_ROWS, 0) : max(start, 0)]
    line = next((row.content for row in reversed(rows) if row.content), "")
    return frozenset(map(_checksum, re.findall(r"[^\W\d]{2,}", line)))


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
