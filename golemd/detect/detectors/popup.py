"""A question of yes or no that a full-screen program draws with no buttons and no cursor, and that one key answers.

A page may also quote such a question, in a log or a file. So it must have a small box, or end on the last row.
"""

from golemd.detect.detectors.verdict import Question, Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.boxes import small_boxes
from golemd.detect.parse.offers import has_yes_and_no, inline_offer

_MAX_BARE_ROWS = 6  # a screen with no more text than this is a dialog, and no page


def key_question_on_page(seen: Observation) -> Verdict | None:
    scene, layout = seen.scene, seen.scene.layout
    if not (scene.frame.alternate_screen and (seen.waits_for_keys or seen.is_relayed)) or seen.may_be_prose:
        return None
    front = seen.kernel.foreground[-1:] if seen.kernel else ()
    if layout.caret or scene.field or not layout.filled_rows or any(each.is_editor_or_pager for each in front):
        return None
    for y, lines in small_boxes(layout):
        if verdict := _read(seen, y, lines, is_whole=True):
            return verdict
    is_bare = len(layout.filled_rows) <= _MAX_BARE_ROWS
    rows = layout.filled_rows if is_bare else layout.filled_rows[-2:]  # the keys may have a row of their own
    if not is_bare and rows[-1] < len(layout.rows) - 1:
        return None
    if not is_bare and any(mark in layout.rows[rows[-1]].content for mark in scene.vocabulary["question_marks"]):
        rows = rows[-1:]
    return _read(seen, rows[-1], [layout.rows[y].content for y in rows], is_whole=is_bare)


def _read(seen: Observation, y: int, lines: list[str], *, is_whole: bool) -> Verdict | None:
    """Read a dialog whose last line, on row `y`, offers the keys. `is_whole` says that `lines` are all of it."""
    vocabulary = seen.scene.vocabulary
    offer = inline_offer(lines[-1], vocabulary)
    if not (offer and offer.ends_line and has_yes_and_no(offer.keys, vocabulary)):
        return None
    asking = (n for n in reversed(range(len(lines))) if any(mark in lines[n] for mark in vocabulary["question_marks"]))
    if (at := next(asking, None)) is None or any(len(key) > 1 for key in offer.keys):
        return None
    context = "\n".join(line for n, line in enumerate(lines[:-1]) if n != at)
    question = Question(
        lines[at],
        context,
        offer.labels,
        layout="line",
        keys=offer.keys,
        position=y,
        partial=not is_whole,
        takes_one_key=True,
    )
    return Verdict("blocked", f"a question for one key, on row {y + 1}", question, False, is_doubtful=seen.is_relayed)
