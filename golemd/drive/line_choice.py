"""An answer at a line that takes more than its options, such as "q" to quit under a numbered list.

golemd lets a place or a few letters stand for an option. Where the program has a use of its own for them, that would
turn what the user meant into another answer.
"""

import re
from collections.abc import Sequence

from golemd.detect.snapshot import Question, Scene
from golemd.drive.choice import exact_option, matching_options
from golemd.vocabulary import Vocabulary

_LETTER = re.compile(r"(?<![^\s\[(<'\"`/,|])(?![aI] (?!to |for |[=-] ))[a-zA-Z](?!\w|\.\w)")  # and no article
_CAPITAL = re.compile(r"(?<=[\w,] )[A-Z]|(?<=[a-z])[A-Z]")  # as in "Skip, aBort"
_GROUP = re.compile(r"[\[(][^\[\]()]{1,200}+[\])]")
_WORD = re.compile(r"[^\W\d]++")
_ROW_NUMBER = re.compile(r"^ {0,8}+[\[(]?(\d{1,3}+)[\]).:] ", re.MULTILINE)
_MAX_VERDICTS, _NEAR_ROWS = 4, 3


def is_own_text(question: Question, choices: Sequence[str | int], vocabulary: Vocabulary) -> bool:
    """Whether the answer is no option, at a question that takes other words or keys too."""
    if len(choices) != 1 or isinstance(choice := choices[0], int):
        return False
    if question.takes_other_keys and len(choice) == 1 and not choice.isdigit():
        return choice.casefold() not in map(str.casefold, question.keys)
    takes_it = question.takes_text or (question.takes_other_keys and len(choice) == 1)
    takes_it = takes_it or (_is_numbered(question) and choice in _LETTER.findall(question.line))
    return takes_it and not matching_options(choice, question.options, question.keys, vocabulary)


def may_mean_something_else(question: Question, choice: str, scene: Scene) -> bool:
    """Whether `choice` fits an option only by its place or its start, and the program may have its own use for it."""
    vocabulary, y = scene.vocabulary, scene.frame.cursor_row
    if not _is_numbered(question):
        is_row = choice not in question.keys and choice in _ROW_NUMBER.findall(question.context)
        return is_row and not _is_approval(question, vocabulary)
    if choice in question.keys or exact_option(choice, question.options, question.keys):
        return False
    named = {word for group in _GROUP.findall(question.line.casefold()) for word in _WORD.findall(group)}
    near = "\n".join((question.context, question.text, *scene.frame.rows[max(y - _NEAR_ROWS, 0) : y + 1]))
    named |= {*map(str.casefold, _LETTER.findall(near))}
    named |= {*map(str.casefold, _CAPITAL.findall(question.line))}
    fits = matching_options(choice, question.options, question.keys, vocabulary)
    is_verdict = choice.casefold() in vocabulary["yes_words"] + vocabulary["no_words"]  # which fits only its like
    return bool(fits) and not is_verdict and choice.casefold() in named


def _is_approval(question: Question, vocabulary: Vocabulary) -> bool:
    """Whether the options decide on all the rows above at once, as on a plan."""
    words = [re.sub(r"\W", "", label).casefold() for label in question.options]
    is_short = len(words) <= _MAX_VERDICTS and not {*words[:1]}.isdisjoint(vocabulary["approval_verbs"])
    return is_short or not {*words}.isdisjoint(vocabulary["yes_words"] + vocabulary["assents"])


def _is_numbered(question: Question) -> bool:
    """Whether the options are printed with numbers, and the answer is typed on a line."""
    return question.layout == "line" and any(map(str.isdigit, question.keys))
