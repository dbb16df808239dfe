"""An answer at a line that takes more than its options, such as "q" to quit under a numbered list.

golemd lets a place or a few letters stand for an option. Where the program has a use of its own for them, that would
turn what the user meant into another answer.
"""

import re
from collections.abc import Sequence

from golemd.detect.snapshot import Question, Scene
from golemd.drive.choice import exact_option, matching_options
from golemd.vocabulary import Vocabulary, pattern

# A letter that stands alone, but not the words "a" and "I", nor the ending of "file(s)".
_LETTER = re.compile(r"(?<![^\s\[(<'\"`/,|])(?![aI] (?!to |for |[=-] )|(?<=\w\()s\))[a-zA-Z](?!\w|\.\w)")
_CAPITAL = re.compile(r"(?<=[\w,] )[A-Z]|(?<=[a-z])[A-Z]")  # as in "Skip, aBort"
_KEY_BRACKETS = re.compile(r"[\[(](\w)[\])](?=\w)")
_GROUP = re.compile(r"[\[(]([^\[\]()]{1,200}+)[\])]")
_ALTERNATIVE = pattern(r"""(?:(?<!\w)['"`]|\b{or_words} (?:{typing_words} )?)([^\W\d]{2,24}+)""")
_WORD = re.compile(r"[^\W\d]++")
_NUMBERS = re.compile(r"\^?\d{1,6}+(?>(?:[ ,^-]{1,3}+\d{1,6}+){0,200})")  # as in "2", "1,3" and "1-4 ^2"
_ZERO = re.compile(r"(?<![\w.])0(?![\w.])")
_MAX_VERDICTS, _NEAR_ROWS = 4, 3


def is_own_text(question: Question, choices: Sequence[str | int], vocabulary: Vocabulary) -> bool:
    """Whether the answer is no option, at a question that takes other words, numbers or keys too."""
    if len(choices) != 1 or isinstance(choice := choices[0], int):
        return False
    if question.takes_numbers and _NUMBERS.fullmatch(choice):
        return True
    if question.takes_other_keys and len(choice) == 1 and not choice.isdigit():
        return choice.casefold() not in map(str.casefold, question.keys)
    takes_it = question.takes_text or (question.takes_other_keys and len(choice) == 1)
    takes_it = takes_it or (_is_numbered(question) and _is_also_offered(question, choice))
    return takes_it and not matching_options(choice, question.options, question.keys, vocabulary)


def _is_also_offered(question: Question, choice: str) -> bool:
    """Whether the answer is a letter or a zero that the line names, or several of its list's numbers."""
    numbers = re.findall(r"\d+", choice) if _NUMBERS.fullmatch(choice) else []
    are_several = len(numbers) > 1 and {*numbers} <= {*question.keys}
    return are_several or choice in _LETTER.findall(question.line) + _ZERO.findall(question.line)


def may_mean_something_else(question: Question, choice: str, label: str, scene: Scene) -> bool:
    """Whether `choice` fits `label` only by its place or its start, and the program may have its own use for it."""
    vocabulary = scene.vocabulary
    if choice in question.keys:
        return False
    if not _is_numbered(question):
        return question.may_take_number(choice, vocabulary, decides_on_all=_decides_on_all(question, vocabulary))
    if exact_option(choice, question.options, question.keys):
        return False
    choice, first_word = choice.casefold(), label.casefold().partition(" ")[0].rstrip(",.")
    if _decides_on_all(question, vocabulary) and first_word in vocabulary["yes_words"] + vocabulary["no_words"]:
        return False
    if len(choice) == 1 and _binds(question.line.casefold(), choice, first_word):
        return False
    words = _named_words(question, vocabulary)
    is_way_out = any(word.startswith(choice) for word in words if word in vocabulary["refusals"])
    return is_way_out or choice in words or choice in _named_letters(question, scene)


def _binds(line: str, letter: str, word: str) -> bool:
    """Whether the line says that the letter stands for the word, as "q to quit" and "(q)uit" do."""
    key, rest = re.escape(letter), re.escape(word[1:])
    return bool(re.search(rf"(?:[\[(]{key}[\])]|\b{key}\W{{1,3}}(?:\w{{2,3}} ){{0,2}}{key}){rest}\b", line))


def _named_words(question: Question, vocabulary: Vocabulary) -> set[str]:
    """Return the words that the line offers beside its list. A default in brackets is one of the list's own."""
    line, labels = _KEY_BRACKETS.sub(r"\1", question.line.casefold()), [each.casefold() for each in question.options]

    def names_option(group: str) -> bool:
        value = group.rpartition(":")[2].strip()
        return any(f"{label} ".startswith(f"{value} ") or f"={label}" in group.replace("= ", "=") for label in labels)

    groups = (group for group in _GROUP.findall(line) if not names_option(group))
    return {*_WORD.findall(" ".join(groups)), *_ALTERNATIVE(vocabulary).findall(line)}


def _named_letters(question: Question, scene: Scene) -> set[str]:
    """Return the letters that stand as keys anywhere in the prompt but on the rows of its options."""
    y = scene.frame.cursor_row
    rows = [*question.context.splitlines(), *scene.frame.rows[max(y - _NEAR_ROWS, 0) : y]]
    pairs = tuple(zip(question.keys, question.options, strict=True))
    others = (row for row in rows if not any(key in row and row.endswith(label) for key, label in pairs))
    letters = _LETTER.findall("\n".join((*others, question.text, question.line))) + _CAPITAL.findall(question.line)
    return {*map(str.casefold, letters)}


def _decides_on_all(question: Question, vocabulary: Vocabulary) -> bool:
    """Whether the options agree to or refuse all that stands above them, as with a plan."""
    labels = [_KEY_BRACKETS.sub(r"\1", label.casefold()) for label in question.options]
    if any(word in vocabulary["yes_words"] for label in labels for word in _WORD.findall(label)[:1]):
        return True
    words = [re.sub(r"\W", "", label) for label in labels]
    starts_with_verb = len(words) <= _MAX_VERDICTS and not {*words[:1]}.isdisjoint(vocabulary["approval_verbs"])
    return starts_with_verb or not {*words}.isdisjoint(vocabulary["assents"])


def _is_numbered(question: Question) -> bool:
    """Whether the options are printed with numbers, and the answer is typed on a line."""
    return question.layout == "line" and any(map(str.isdigit, question.keys))
