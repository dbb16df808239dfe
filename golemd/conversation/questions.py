"""Telling whether a reply ends in a question."""

import re

from golemd.vocabulary import Vocabulary

_CLOSERS = " *_`\"'”’»)]」』"
_ITEM = re.compile(r"\s*(?:[-*•]|\(?\w{1,2}[.)])\s")
_ASIDE = re.compile(r"\s*\([^()]*\)\W*$")
_MAX_OPTION_LINES = 30


def ends_in_question(reply: str, vocabulary: Vocabulary) -> bool:
    """Whether the last sentence asks something. A list of options, or an aside in brackets, may follow it."""
    lines, marks = [line for line in reply[-4000:].split("\n") if line.strip()], vocabulary["question_marks"]
    is_in_item = False
    for line in reversed(lines[-_MAX_OPTION_LINES - 1 :]):
        if not is_in_item and any(_without_decoration(form).endswith(marks) for form in (line, _ASIDE.sub("", line))):
            return True
        is_in_item = not _ITEM.match(line)  # a line that is set in goes on from an item above it
        if is_in_item and not line[0].isspace():
            break
    return False


def _without_decoration(line: str) -> str:
    """Drop the closing quotes, emphasis and emoji."""
    return re.sub(r"[\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]", "", line[-200:]).rstrip(_CLOSERS)
