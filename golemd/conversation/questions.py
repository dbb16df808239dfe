"""Telling whether a reply ends in a question."""

import re

from golemd.vocabulary import Vocabulary, pattern

_CLOSERS = " *_`\"'”’»)]」』"
_ITEM = re.compile(r"\s*(?:[-*•]|\(?\w{1,2}[.)])\s")
_ASIDE = re.compile(r"\s*\([^()]*\)\W*$")
_INNER_QUESTION = pattern(r"[\w`)][{question_marks}][*_]* ")
_MAX_OPTION_LINES = 30


def ends_in_question(reply: str, vocabulary: Vocabulary) -> bool:
    """Whether the last sentence asks something, or an item of a closing list does, or the line before that list."""
    lines, marks = [line for line in reply[-4000:].split("\n") if line.strip()], vocabulary["question_marks"]
    item: list[str] = []  # lines that are set in, and so may go on from an item above them
    for line in reversed(lines[-_MAX_OPTION_LINES - 1 :]):
        if not item and _asks(line, marks):
            return True
        item.insert(0, line)
        if _ITEM.match(line):
            if any(_asks(each, marks) or _INNER_QUESTION(vocabulary).search(each) for each in item):
                return True
            item = []
        elif not line[0].isspace():
            break
    return False


def _asks(line: str, marks: tuple[str, ...]) -> bool:
    """Whether the line ends in a question, which an aside in brackets may follow."""
    return any(_without_decoration(form).endswith(marks) for form in (line, _ASIDE.sub("", line)))


def _without_decoration(line: str) -> str:
    """Drop the closing quotes, emphasis and emoji."""
    return re.sub(r"[\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]", "", line[-200:]).rstrip(_CLOSERS)
