"""A question whose default stands behind it as text to edit, so that the line does not end as a question does.

A line of status, such as "Branch: main", looks the same. So it takes two of three signs: the kernel shows that the
program waits for keys, a line editor has announced itself, and the label calls for a value.
"""

from golemd.detect.detectors.chat import is_chat_prompt, names_replier
from golemd.detect.detectors.lines import asks, calls_for_input, only_accepts_keys, tells_of_work
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.offers import names_value
from golemd.vocabulary import pattern

_LABEL_AND_DEFAULT = pattern(r"([^\W\d][\w '’,()/-]{1,120}+[{colons}{question_marks}] )[^\s{colons}].{0,400}+(?<! )")


def has_default_filled_in(seen: Observation, line: str) -> bool:
    frame, vocabulary, habits = seen.scene.frame, seen.scene.vocabulary, seen.habits
    if not (found := _LABEL_AND_DEFAULT(vocabulary).fullmatch(line)) or frame.alternate_screen:
        return False
    is_last = frame.cursor_visible and frame.rows[frame.cursor_row] == frame.before_cursor
    if not is_last or seen.keyboard.is_composing or seen.may_be_prose or habits.input_line or seen.profile:
        return False
    front, label = seen.kernel.foreground[-1:] if seen.kernel else (), found[1]
    if any(each.is_interactive_shell or each.is_repl for each in front) or label == seen.resting_line:
        return False
    if is_chat_prompt(seen, label) or names_replier(seen, label) or tells_of_work(line, vocabulary):
        return False
    is_called_for = names_value(label, vocabulary) or calls_for_input(label, vocabulary) or asks(label, vocabulary)
    if seen.is_relayed:
        return frame.bracketed_paste and is_called_for
    return seen.waits_for_keys and (frame.bracketed_paste or (is_called_for and not only_accepts_keys(seen)))
