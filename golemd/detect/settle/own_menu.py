"""Telling a menu that the user has just opened from a prompt that the program has raised."""

import re

from golemd.detect.detectors.verdict import UNTITLED_MENU, Question
from golemd.detect.evidence.browsing import Browsing
from golemd.timing import TIMING
from golemd.vocabulary import Vocabulary


def is_own_menu(question: Question, browsed: Browsing, since: float, vocabulary: Vocabulary) -> bool:
    """Whether `question`, which has shown from `since`, was opened by the last key. In doubt it is not."""
    if since - browsed.at > TIMING.menu_opened or question.secret or question.layout == "unknown":
        return False
    verdicts = vocabulary["yes_words"] + vocabulary["assents"] + vocabulary["open_refusals"]
    if any(
        re.sub(r"[()\[\]]", "", label).casefold().replace(",", " ").partition(" ")[0] in verdicts
        for label in question.options
    ):
        return False  # an approval, however soon it comes
    if browsed.by == "shell command":  # a command may ask anything, but a picker such as fzf asks nothing
        return question.text == UNTITLED_MENU
    return browsed.by == "key" or question.choices is not None
