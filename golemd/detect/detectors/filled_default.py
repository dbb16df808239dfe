"""A question whose default stands behind it as text to edit, so that the line does not end as a question does.

A line of status, such as "Branch: main", looks the same. So it takes two of three signs: the kernel shows that the
program waits for keys, a line editor has announced itself, and the label calls for a value.
"""

import re

from golemd.detect.detectors.chat import is_chat_prompt, names_replier
from golemd.detect.detectors.first_sight import names_chat_command, names_only_message
from golemd.detect.detectors.lines import asks, calls_for_input, only_accepts_keys, tells_of_work
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.colours import is_dim
from golemd.detect.parse.offers import names_value
from golemd.vocabulary import pattern

_OWN_MARK = re.compile(r" ?(?:[^\w\s]{1,2}+ {1,2}+|\[\w{1,16}+\] )?(?=[^\W\d])")
_PHRASE = re.compile(r"[^\W\d][\w '’,()/-]{2,120}+[:?]?")
_LABEL_AND_DEFAULT = pattern(
    r"([^\W\d][\w '’,()/-]{1,120}+(?:\[\d{1,3}+-\d{1,3}+\])?[{colons}{question_marks}] )[^\s{colons}].{0,400}+(?<! )"
)


def has_default_filled_in(seen: Observation, line: str) -> bool:
    frame, vocabulary = seen.scene.frame, seen.scene.vocabulary
    if not (found := _LABEL_AND_DEFAULT(vocabulary).fullmatch(line)) or not _may_be_label(seen, line, found[1]):
        return False
    label = found[1]
    if line.endswith(vocabulary["agent_prompts"] + vocabulary["box_prompts"] + vocabulary["shell_prompt_ends"]):
        return False
    is_called_for = names_value(label, vocabulary) or calls_for_input(label, vocabulary) or asks(label, vocabulary)
    if seen.is_relayed:
        return frame.bracketed_paste and is_called_for
    if is_called_for:
        return seen.waits_for_keys and (frame.bracketed_paste or not only_accepts_keys(seen))
    is_script = seen.kernel and seen.kernel.is_script  # whose `read` is editing
    return seen.waits_for_keys and frame.bracketed_paste and bool(is_script or " " not in line.removeprefix(label))


def is_bold_with_default(seen: Observation, line: str) -> bool:
    """Whether the line is drawn as a prompt library draws one, with some other mark than "?" or with none."""
    layout, y = seen.scene.layout, seen.scene.frame.cursor_row
    if not seen.waits_for_keys or not (mark := _OWN_MARK.match(line)) or seen.scene.layout.caret_line()[0] != y:
        return False
    own, end = layout.style_at(y, mark.end()), len(line.rstrip()) - 1
    stop = next((x for x in range(mark.end(), end) if layout.style_at(y, x) != own), None)
    if not own.bold or stop is None or not _PHRASE.fullmatch(label := line[mark.end() : stop].strip()):
        return False
    default = layout.style_at(y, end)
    is_edited = bool(default.foreground) and layout.frame.bracketed_paste and not line.endswith(" ")
    is_default = line.endswith(") ") if is_dim(default) else is_edited
    return is_default and _may_be_label(seen, line, label + " ") and not only_accepts_keys(seen)


def is_call_behind_mark(seen: Observation, line: str) -> bool:
    """Whether a line editor starts with words such as "> Project name ", where no colon ends them."""
    mark, vocabulary = _OWN_MARK.match(line), seen.scene.vocabulary
    if not (mark and line.endswith(" ") and seen.scene.frame.bracketed_paste) or seen.habits.has_rested:
        return False
    words = line[mark.end() :]
    is_phrase = _PHRASE.fullmatch(words) and words[0].isupper() and len(words.split()) > 1
    is_call = is_phrase and (calls_for_input(words, vocabulary) or names_value(words, vocabulary))
    if not (is_call and seen.waits_for_keys) or names_only_message(words, vocabulary):
        return False
    return _may_be_label(seen, line, words) and not names_chat_command(seen)


def _may_be_label(seen: Observation, line: str, label: str) -> bool:
    """Whether the line is all the program's, with the cursor at its end, and neither an input nor a word on work."""
    frame, vocabulary = seen.scene.frame, seen.scene.vocabulary
    caret = seen.scene.layout.caret
    is_last = caret is not None and caret[1] >= len(frame.rows[caret[0]])
    if not is_last or frame.alternate_screen or seen.may_be_prose or seen.habits.input_line or seen.profile:
        return False
    front = seen.kernel.foreground[-1:] if seen.kernel else ()
    if any(each.is_interactive_shell or each.is_repl for each in front) or label == seen.resting_line:
        return False
    is_other = is_chat_prompt(seen, label) or names_replier(seen, label) or tells_of_work(line, vocabulary)
    return not (is_other or seen.keyboard.is_composing)
