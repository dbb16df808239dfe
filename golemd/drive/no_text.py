"""Questions that only wait for a key, so that typed text would not mean what it says."""

import re

from golemd.approval import refuses
from golemd.detect.snapshot import InputRows, Question, Snapshot
from golemd.vocabulary import Vocabulary, pattern

_WAITS_FOR_KEY = pattern(
    r"\b{press_words} \W?(?:{enter_keys}|any key|a key)\W? {linking_words} {proceeding_words}", re.IGNORECASE
)
_CHORD = pattern(r"{modifiers}[+-]\w|\^[a-z]", re.IGNORECASE)
_ARROWS_MOVE = pattern(r"↑[^↑↓]{0,16}+↓|{key_phrases}", re.IGNORECASE)
_ARROW_HINT = pattern(r"\((?:{use_words}|{press_words}) [{arrows}/]{2,7}+ [^()]{0,80}+\)", re.IGNORECASE)


def would_go_on(question: Question, text: str, vocabulary: Vocabulary) -> bool:
    """Whether `text` refuses, at a pause such as "Press Enter to continue" that does not offer it as an answer."""
    if not _WAITS_FOR_KEY(vocabulary).search(question.text):
        return False
    is_offered = re.search(rf"(?<!\w)(?<!to ){re.escape(text)}(?!\w)", question.text, re.IGNORECASE)
    return bool(_CHORD(vocabulary).fullmatch(text)) or (refuses(text) and not is_offered)


def wants_arrows(seen: Snapshot, question: Question, text: str) -> bool:
    """Whether the question is only a hint on the arrow keys, or a word's letters would work an unread list."""
    vocabulary = seen.scene.vocabulary
    is_unread = question.layout == "unknown" and seen.may_have_menu and not InputRows.of(seen.scene).has_caret
    if is_unread and len(text) > 1 and any(map(_ARROWS_MOVE(vocabulary).search, seen.scene.frame.rows)):
        return True
    return not question.options and bool(_ARROW_HINT(vocabulary).fullmatch(question.text))
