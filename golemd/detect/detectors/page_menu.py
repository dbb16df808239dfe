"""A hand-made menu that is all of a full screen: a list with a highlight, or a list of keys."""

import re
from dataclasses import replace

from golemd.detect.detectors.lines import asks, is_prompt_like
from golemd.detect.detectors.page import ENTER_CHOOSES, is_monitor_or_browser, other_actions
from golemd.detect.detectors.picker import is_still_and_listens
from golemd.detect.detectors.verdict import Question, Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.choices import Choices
from golemd.detect.parse.dialog import ASKING_VERB, MENU_TITLE
from golemd.detect.parse.hints import is_hint
from golemd.detect.parse.items import heading_marks
from golemd.detect.parse.listed import listed_offer
from golemd.vocabulary import Vocabulary, pattern

ASKS_WHICH = pattern(r"(?:{open_question_words}|{asking_verbs}) ", re.IGNORECASE)
_WAY_OUT = pattern(r"(?i:{menu_exits})(?>(?: \w{1,12}+){0,2})|{menu_returns}")
_CHOOSES = pattern(r"{choosing_words} ", re.IGNORECASE)


def page_menu(seen: Observation) -> Choices | None:
    """Return the list that is all of a full screen, if a title, a hint or a way out among its rows makes it a menu."""
    scene, layout, vocabulary = seen.scene, seen.scene.layout, seen.scene.vocabulary
    listens = is_still_and_listens(seen) or _may_poll(seen)
    if not (scene.frame.alternate_screen and listens) or seen.profile or seen.is_in_editor:
        return None
    if not (choices := scene.page_list) or _is_typing_elsewhere(seen, choices):
        return None
    above = [layout.rows[y].content for y in layout.filled_rows if y < choices.first_row]
    below = [layout.rows[y].content for y in layout.filled_below(choices.last_row)]
    title = "".join(above[-1:])
    may_be_file = scene.frame.cursor_visible and not (choices.styled or not seen.is_relayed)  # with a bullet
    if may_be_file and ("~" in scene.frame.rows or not MENU_TITLE(vocabulary).fullmatch(title)):
        return None
    if _calls_for_choice(title, vocabulary) or (not above and _order_at_foot(below, vocabulary)):
        return choices
    hint = next(filter(ENTER_CHOOSES(vocabulary).search, above + below), None)
    is_menu = _has_way_out(choices.labels, vocabulary) or (hint and not other_actions(hint, vocabulary))
    return choices if is_menu and not is_monitor_or_browser(above + below) else None


def page_of_keys(seen: Observation) -> Verdict | None:
    """Read a page that ends in a call for a key and a list of them. A legend has no such call."""
    scene, layout, vocabulary = seen.scene, seen.scene.layout, seen.scene.vocabulary
    if not (scene.frame.alternate_screen and seen.waits_for_keys and is_still_and_listens(seen) and layout.filled_rows):
        return None
    if layout.caret or seen.profile or seen.is_in_editor or scene.field:
        return None
    listed = listed_offer(layout, layout.filled_rows[-1] + 1, any_form=True)
    if not listed or any(len(key) > 1 for key in listed.keys):
        return None
    title = "".join([layout.rows[y].content for y in layout.filled_rows if y < listed.first_row][-1:])
    is_called_for = _calls_for_choice(title, vocabulary) or asks(title, vocabulary)
    if not (ASKING_VERB(vocabulary).match(title) or (is_called_for and _has_way_out(listed.labels, vocabulary))):
        return None
    keys = listed.keys if any(map(str.islower, listed.keys)) else tuple(map(str.lower, listed.keys))
    question = Question(title, "", listed.labels, layout="line", keys=keys, position=listed.first_row, partial=True)
    evidence = f"a page of keys, from row {listed.first_row + 1}"
    return Verdict("blocked", evidence, replace(question, takes_one_key=True), False, is_doubtful=True)


def _may_poll(seen: Observation) -> bool:
    """Whether a program sleeps in raw mode, as between two checks for a key, and has had none since it drew."""
    kernel, motion = seen.kernel, seen.motion
    is_still = not (seen.may_be_prose or motion.animated_rows(seen.now))
    is_unanswered = motion.last_new_text > seen.keyboard.last_submit
    return bool(kernel and kernel.sleeping and not kernel.canonical) and is_still and is_unanswered


def _order_at_foot(below: list[str], vocabulary: Vocabulary) -> bool:
    """Whether only a status line follows the list, and one of its parts is an order such as "Pick a branch"."""
    parts = (part.strip() for part in below[0].split("   ")) if len(below) == 1 else ()
    return any(_CHOOSES(vocabulary).match(part) and not is_hint(part, vocabulary) for part in parts)


def _has_way_out(labels: tuple[str, ...], vocabulary: Vocabulary) -> bool:
    return any(map(_WAY_OUT(vocabulary).fullmatch, labels))


def _is_typing_elsewhere(seen: Observation, choices: Choices) -> bool:
    """Whether the cursor is at a prompt. A hand-made menu often leaves it behind whatever it drew last."""
    frame, scene = seen.scene.frame, seen.scene
    if choices.first_row <= frame.cursor_row <= choices.last_row:
        return bool(seen.keyboard.line.strip()) and frame.cursor_visible and not choices.styled
    line = frame.before_cursor if frame.cursor_visible else ""
    is_prompt = line.endswith(" ") and is_prompt_like(line, scene.vocabulary)
    return is_prompt or bool(scene.field and (scene.field.has_glyph or not frame.cursor_visible))


def _calls_for_choice(title: str, vocabulary: Vocabulary) -> bool:
    is_no_headline = title.endswith(heading_marks(vocabulary)) or _CHOOSES(vocabulary).match(title)
    is_question = ASKS_WHICH(vocabulary).match(title) and is_no_headline
    return bool(is_question or MENU_TITLE(vocabulary).fullmatch(title) or ASKING_VERB(vocabulary).match(title))
