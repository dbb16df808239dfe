"""Telling a menu that the user has just opened from a prompt that the program has raised."""

import re

from golemd.approval import refuses
from golemd.detect.detectors.verdict import UNTITLED_MENU, Question
from golemd.detect.evidence.browsing import Browsing
from golemd.timing import TIMING
from golemd.vocabulary import Vocabulary


def is_own_menu(question: Question, browsed: Browsing, since: float, vocabulary: Vocabulary) -> bool:
    """Whether `question`, which has shown from `since`, was opened by the last key. In doubt it is not."""
    if since - browsed.at > TIMING.menu_opened or question.secret or question.layout == "unknown":
        return False
    if _is_approval(question, vocabulary):  # however soon it comes
        return False
    if browsed.by == "shell command":  # a command may ask anything, but a picker such as fzf asks nothing
        return question.text == UNTITLED_MENU
    return browsed.by == "key" or question.choices is not None


def _is_approval(question: Question, vocabulary: Vocabulary) -> bool:
    """Whether it offers yes or no, or asks and can be refused. A picker may have a way back, but under a title."""
    verdicts = vocabulary["yes_words"] + vocabulary["assents"] + vocabulary["open_refusals"]
    first_words = (re.sub(r"[^\w ]", "", label).casefold().partition(" ")[0] for label in question.options)
    is_asked = question.text.endswith(vocabulary["question_marks"])
    return any(word in verdicts for word in first_words) or (is_asked and any(map(refuses, question.options)))
