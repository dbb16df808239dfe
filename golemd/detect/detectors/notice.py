"""A notice on a full screen that waits for a key, such as a welcome box with "Press Enter to continue"."""

import re

from golemd.detect.detectors.lines import has_figures, line_at_cursor
from golemd.detect.detectors.picker import is_still_and_listens
from golemd.detect.detectors.verdict import Question, Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.boxes import small_boxes
from golemd.detect.parse.key_row import keys_and_verbs
from golemd.detect.parse.offers import Offer
from golemd.vocabulary import Vocabulary, pattern

# It starts its row. Any key will do, or one that goes on.
_CALLS_FOR_KEY = pattern(
    r"\W{0,8}+(?:(?:{pleading_words} )?{press_words} (?:\w{1,8}+ ){0,2}\W?(?:key\W*+$|(\w{1,8}+)\W? {linking_words} "
    r"(?:{proceeding_words}|{starting_words})\b)|{enter_keys}> {linking_words} {proceeding_words}\b)",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d]{3}")
_SENTENCE_END = re.compile(r"(?<=\w\.) ++")
_MAX_PAGE_ROWS, _MAX_RELAYED_ROWS, _LAST_ROWS = 24, 6, 3


def notice_on_page(seen: Observation) -> Verdict | None:
    """Read a floating box, or a whole page, that ends in a call for a key. A file or a chat may only quote one."""
    scene, layout = seen.scene, seen.scene.layout
    if not (scene.frame.alternate_screen and is_still_and_listens(seen)) or seen.is_in_editor or seen.profile:
        return None
    if scene.frame.bracketed_paste and (scene.field or scene.frame.cursor_visible):
        return None
    if seen.keyboard.line.strip() and seen.keyboard.line.strip() in line_at_cursor(seen)[1] and seen.habits.has_rested:
        return None
    page = [layout.rows[y].content for y in layout.filled_rows if _WORD.search(layout.rows[y].content)]
    is_short = len(page) <= (_MAX_RELAYED_ROWS if seen.is_relayed else _MAX_PAGE_ROWS) and "~" not in scene.frame.rows
    texts = [*small_boxes(layout)][:1]
    if is_short and page and not has_figures([layout.rows[y].content for y in layout.filled_rows]):
        texts.append((layout.filled_rows[-1], page))
    for y, lines in texts:
        last = range(max(len(lines) - _LAST_ROWS, 0), len(lines))
        at = next((n for n in last if _CALLS_FOR_KEY(scene.vocabulary).match(lines[n])), None)
        if at is not None and not any(lines[at] in row for row in seen.resting_rows):
            text, *rest = _SENTENCE_END.split(lines[at], 1)
            labels, keys, *_ = _offer(text, scene.vocabulary)
            context = "\n".join(filter(_WORD.search, lines[:at] + rest + lines[at + 1 :]))
            question = Question(text, context, labels, layout="line", keys=keys, position=y, takes_one_key=True)
            return Verdict(
                "blocked", f"a notice that waits for a key, to row {y + 1}", question, False, is_doubtful=True
            )
    return None


def _offer(call: str, vocabulary: Vocabulary) -> Offer:
    """Return the keys that go on and that decline, or else the one letter or space bar that Enter would not do for."""
    if offer := keys_and_verbs(call.strip(" .[]"), vocabulary):
        return offer
    found = _CALLS_FOR_KEY(vocabulary).match(call)
    key = ((found and found[1]) or "").lower()
    keys = (key,) if len(key) == 1 or key == "space" else ()
    return Offer(keys, keys)
