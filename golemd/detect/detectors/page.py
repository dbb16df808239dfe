"""Telling a full screen's own list, such as a pane of files, from a menu that waits for a choice."""

import re

from golemd.detect.detectors.lines import has_clock, has_figures, page_footer, tells_how_to_go_on
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.choices import Choices
from golemd.detect.parse.dialog import ASKING_VERB, Heading
from golemd.detect.parse.hints import LEAVING_HINT
from golemd.detect.parse.offers import Offer, is_approval
from golemd.vocabulary import Vocabulary, pattern

ENTER_CHOOSES = pattern(
    r"{enter_keys}\W{1,4}+(?:{linking_words} )?(?:{choosing_words}|{submit_words})\b", re.IGNORECASE
)
_NAMES_OPTION = pattern(r"\b(?:{option_words}|{choosing_words})\b", re.IGNORECASE)
_BOUND_KEY = pattern(r"(?<![\w'])(?:[a-z]|{space_key})\W{1,3}+([^\W\d]{3,24}+)")  # as in "d delete"
MAX_PANE_MARGIN = 2  # a box further in may be a dialog


def is_monitor_or_browser(rows: list[str]) -> bool:
    """Whether the rows around a list give figures or the path of a folder."""
    return has_figures(rows) or any(row.startswith(("/", "~")) for row in rows)


def is_part_of_page(seen: Observation, choices: Choices, heading: Heading) -> bool:
    """Whether nothing calls for a choice, and the footer has a clock or offers more than a picker would."""
    scene, vocabulary, first = seen.scene, seen.scene.vocabulary, seen.scene.layout.rows[choices.first_row]
    rows = [scene.layout.rows[y].content for y in page_footer(scene) if y > choices.last_row]
    if not rows or seen.profile or choices.search_rows or choices.keys or choices.marks or scene.bracketed_buttons:
        return False
    is_called_for = heading.asks or ASKING_VERB(vocabulary).match(heading.question)
    if is_called_for or is_approval(Offer(choices.labels, ()), vocabulary) or min(first.bars or (0,)) > MAX_PANE_MARGIN:
        return False
    footer = "  ".join(rows)
    if ENTER_CHOOSES(vocabulary).search(footer) or tells_how_to_go_on(footer, vocabulary):
        return False
    if _NAMES_OPTION(vocabulary).search(f"{heading.question} {heading.context}"):
        return False
    offers_more = len(other_actions(rows[-1], vocabulary)) > 1
    return has_clock(rows) or bool(offers_more and LEAVING_HINT(vocabulary).search(rows[-1]))


def other_actions(hints: str, vocabulary: Vocabulary) -> set[str]:
    """Return what the row binds to a letter or the space bar, other than what the keys of any picker do."""
    return {*_BOUND_KEY(vocabulary).findall(hints.casefold())} - {*vocabulary["picking_words"]}
