"""Knowing a chat's prompt the first time that it shows, before it has come back after an exchange.

No form asks "You: ". One may ask "Message: " or "User: ", so such a label needs a second sign: an arrow at its end,
a line editor or a picture at a speaker's name, or a word on how to leave, which only a loop has need of.
"""

import re

from golemd.detect.detectors.lines import (
    IN_BRACKETS,
    is_arrow_for_value,
    is_prompt_like,
    is_secret,
    line_at_cursor,
    names_answer,
)
from golemd.detect.detectors.list_above import labels_above, options_above
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.dialog import ASKING_MARK
from golemd.detect.parse.hints import LEAVING_HINT
from golemd.detect.parse.offers import names_value
from golemd.vocabulary import Vocabulary, pattern

_SPEAKER = pattern(
    r"(?:\[[\w.:/+-]{1,32}+\] )?[\W\d]{0,12}+{chat_prompts}[^\w?]{1,8}+$|\([\w.:+-]{3,24}+\) $", re.IGNORECASE
)
_SPEAKER_ICON = pattern(r" ?[{speaker_icons}][^\w?]{1,8}+")
_SPEAKER_ALONE = pattern(r"[^\w{colons}]*+({chat_prompts})[^\w{colons}]*+", re.IGNORECASE)
_LIST_ROW = re.compile(r" |[-*•] |[a-z]")
_REMARK = re.compile(r"(?<=\w) ?" + IN_BRACKETS)
_ENDS_IN_ARROW = pattern(r"[{agent_prompts}{box_prompts}{list_pointers}] $")
_ENDS_IN_COLON = pattern(r"[{colons}] ?$")
_NAME_AND_ARROW = pattern(
    r" ?(?:([^\s{question_marks}{asking_marks}]{1,40}+)(?<![{colons}]) )?"
    r"[{agent_prompts}{box_prompts}{list_pointers}] $"
    r"| ?[\U0001f300-\U0001faff]\ufe0f?:? $"
)
NICKNAME = pattern(r"<[\w.@-]{1,32}+>[{colons}] ?")
_GREETING = pattern(r"\b{greetings}\b", re.IGNORECASE)
_LEAVING_COMMAND = pattern(r"""(?:(?<![\w/])[/'"`]|\b{typing_words} [.!:\\]?){leaving_commands}\b""", re.IGNORECASE)
_CHAT_COMMAND = pattern(r"(?<![\w/(])[/!]{leaving_commands}\b", re.IGNORECASE)
_GIVES_UP = pattern(r"\b{linking_words} (?!{leaving_commands}){refusals}\b", re.IGNORECASE)
_ENDS_CHAT = pattern(r"\b{leaving_commands}\W? {linking_words} (?:\w{1,8}+ ){1,2}{conversation_words}\b", re.IGNORECASE)
_FEEDBACK = pattern(r"\b{feedback_words}\b", re.IGNORECASE)
_DECIDES = pattern(r"[{question_marks}]|\b{proceeding_words}\b", re.IGNORECASE)
_DEFAULT = re.compile(r"\w \[[^\W\d]\w{0,32}+\]")
_WANTS_ANSWER = pattern(r"\b(?:{deciding_words}|{option_words}|{approval_verbs})\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d]+")
_MAX_CHARACTERS, _GREETING_ROWS = 120, 16


def opens_chat(seen: Observation, line: str) -> bool:
    """Whether `line`, which has the caret after it or under it, calls for a chat's next message."""
    vocabulary = seen.scene.vocabulary
    ends_chat = len(line) <= 2 * _MAX_CHARACTERS and _invites_feedback(line, vocabulary)
    if len(line) > _MAX_CHARACTERS and not ends_chat:
        return False
    label = _REMARK.sub("", line)
    if _SPEAKER(vocabulary).match(label):
        return True
    if ASKING_MARK(vocabulary).match(line) or labels_above(seen.scene, line_at_cursor(seen)[0]):
        return False  # a prompt library's question, or a menu
    if _GREETING(vocabulary).search(line):
        return True
    if _DEFAULT.search(line) or is_secret(line, vocabulary) or _WANTS_ANSWER(vocabulary).search(line):
        return False
    if _SPEAKER_ICON(vocabulary).fullmatch(label):
        return _has_second_sign(seen, label, is_decorated=seen.scene.frame.bracketed_paste)
    words = {*_WORD.findall(label.casefold())}
    if words and words <= {*vocabulary["speakers"]}:
        is_decorated = seen.scene.frame.bracketed_paste or not label.isascii()
        return _has_second_sign(seen, label, is_decorated=is_decorated)
    if NICKNAME(vocabulary).fullmatch(line):  # the first that shows is the user's, and a later one the model's
        is_first = not (seen.habits.asked or seen.habits.input_line)
        is_name = is_first and seen.is_listening and not names_value(line, vocabulary)
        return is_name and names_chat_command(seen)
    if names_only_message(label, vocabulary):
        return _has_second_sign(seen, label, is_decorated=False) and not is_arrow_for_value(seen)
    is_prompt = is_prompt_like(label, vocabulary) and not names_value(label, vocabulary)
    is_way_out = _GIVES_UP(vocabulary).search(line)  # "exit to stop" leaves one question, and no conversation
    return is_prompt and (ends_chat or not is_way_out) and bool(_LEAVING_COMMAND(vocabulary).search(line))


def _invites_feedback(line: str, vocabulary: Vocabulary) -> bool:
    """Whether the line only calls for a message and tells how to end the chat. An approval may tell that too."""
    is_inviting = _ENDS_CHAT(vocabulary).search(line) and _FEEDBACK(vocabulary).search(line)
    return bool(is_inviting) and not (_DECIDES(vocabulary).search(line) or _WANTS_ANSWER(vocabulary).search(line))


def is_under_speaker(seen: Observation, start: int, line: str) -> bool:
    """Whether `line` is a bare mark under a name such as "Human (q to quit)", or under a chat's call to type."""
    above = seen.scene.layout.rows[start - 1].content if start and not any(map(str.isalnum, line)) else ""
    name = above[:_MAX_CHARACTERS].partition(" (")[0] if above.endswith(")") else above[:_MAX_CHARACTERS]
    if name.casefold() in seen.scene.vocabulary["chat_prompts"]:
        return True
    return bool(LEAVING_HINT(seen.scene.vocabulary).search(name)) and opens_chat(seen, name.rstrip(".:") + ": ")


def speaker_above(seen: Observation, start: int) -> str:
    """Return a name such as "You" that heads row `start`: alone, in a rule or in a box, while a line is awaited."""
    rows, frame = seen.scene.layout.rows, seen.scene.frame
    is_boxed = start > 1 and rows[start - 1].is_rule and rows[start - 2].right_border
    found = _SPEAKER_ALONE(seen.scene.vocabulary).fullmatch(rows[start - 1 - bool(is_boxed)].text)
    waits = (frame.bracketed_paste or seen.is_blocked_in_read) and not frame.alternate_screen
    is_list_row = not is_boxed and not rows[start - 1].is_rule and _LIST_ROW.match(rows[start - 1].raw)
    return found[1] if found and waits and not is_list_row else ""


def names_chat_command(seen: Observation) -> bool:
    """Whether the last rows name a command such as "/quit". A form too may say to type "quit", but with no slash."""
    return _shows(seen, _CHAT_COMMAND(seen.scene.vocabulary))


def names_only_message(label: str, vocabulary: Vocabulary) -> bool:
    """Whether the label calls for a message and says nothing else, as "Enter your question" does."""
    own = {*_WORD.findall(LEAVING_HINT(vocabulary).sub("", label).casefold())}
    own -= {*vocabulary["choice_words"], *vocabulary["chat_prompts"], *vocabulary["message_fillers"]}
    return bool(own) and own <= {*vocabulary["message_words"]}


def _has_second_sign(seen: Observation, label: str, *, is_decorated: bool) -> bool:
    vocabulary = seen.scene.vocabulary
    if not _ENDS_IN_COLON(vocabulary).search(label):
        return bool(_ENDS_IN_ARROW(vocabulary).search(label))
    return is_decorated or _shows(seen, _LEAVING_COMMAND(vocabulary)) or _shows(seen, LEAVING_HINT(vocabulary))


def is_named_prompt(seen: Observation) -> bool:
    """Whether the cursor's line is a name or a picture with an arrow apart from it, as in "gpt-4o ➤ "."""
    scene, vocabulary, (start, line) = seen.scene, seen.scene.vocabulary, line_at_cursor(seen)
    if scene.field or scene.frame.alternate_screen or not scene.frame.cursor_visible:
        return False  # other rules know a shell's prompt and a toolkit's field
    found = _NAME_AND_ARROW(vocabulary).match(line)
    if not found or names_answer(line, vocabulary) or is_secret(line, vocabulary):
        return False
    if line == seen.resting_line:
        return True
    may_be_label = not found[1] or found[1].replace("-", "").isalpha()
    return (not may_be_label or _shows(seen, _LEAVING_COMMAND(vocabulary))) and not options_above(scene, start, line)


def _shows(seen: Observation, wanted: re.Pattern[str]) -> bool:
    layout = seen.scene.layout
    return any(wanted.search(layout.rows[y].content) for y in layout.filled_rows[-_GREETING_ROWS:])
