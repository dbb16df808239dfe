"""A question that the cursor has moved on from, to an empty row or to a note under it."""

from dataclasses import replace

from golemd.detect.detectors.chat import was_entered
from golemd.detect.detectors.line_question import read_line
from golemd.detect.detectors.lines import (
    asks,
    calls_for_approval,
    has_spinner,
    is_question,
    line_at_cursor,
    only_accepts_keys,
    tells_how_to_go_on,
    tells_of_work,
)
from golemd.detect.detectors.list_above import CHOOSES, options_above
from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.dialog import ASKING_MARK, ASKING_VERB
from golemd.detect.parse.hints import ENTER_SUBMITS
from golemd.detect.parse.items import heading_marks
from golemd.detect.parse.offers import are_answers, ends_in_yes_or_no, inline_offer
from golemd.detect.parse.scene import Scene

_MAX_NOTE_ROWS, _ECHOED_CHARACTERS = 2, 20


def question_over_note(seen: Observation) -> Verdict | None:
    """Find a prompt library's open question, where the cursor was left behind a note under it."""
    scene, layout = seen.scene, seen.scene.layout
    is_typing_elsewhere = layout.caret and (line_at_cursor(seen)[1].strip() or scene.field)
    if is_typing_elsewhere or scene.frame.alternate_screen or not (seen.waits_for_keys or seen.is_relayed):
        return None
    above = [y for y in layout.filled_rows if not (layout.caret and y == layout.caret[0])]
    last_rows = reversed(above[-1 - _MAX_NOTE_ROWS :])
    marked = (y for y in last_rows if ASKING_MARK(scene.vocabulary).match(layout.rows[y].content))
    if (y := next(marked, None)) is None or y >= scene.frame.cursor_row or seen.may_be_prose:
        return None
    offer, row = inline_offer(layout.rows[y].content, scene.vocabulary), layout.rows[y]
    is_open = _is_open_over_notes(seen, y, [other for other in above if other > y])
    if not (is_open or (offer and are_answers(offer.keys, scene.vocabulary) and not layout.caret)):
        return None
    if has_spinner(seen, scene.last_line):
        return None
    is_answered = (
        seen.motion.last_new_text < seen.keyboard.last_submit
        if is_open
        else seen.motion.last_growth < seen.keyboard.last_key
    )
    if is_answered or tells_of_work(scene.last_line, scene.vocabulary):
        return None
    at_question = Scene(replace(scene.frame, cursor_row=y, before_cursor=row.raw), scene.vocabulary)
    question = read_line(replace(seen, scene=at_question))
    return Verdict("blocked", f"a question over a note, on row {y + 1}", question, False, is_doubtful=True)


def _is_open_over_notes(seen: Observation, y: int, notes: list[int]) -> bool:
    """Whether the question on row `y` has no answer yet, and only dim notes or a word on Enter follow it."""
    layout, vocabulary = seen.scene.layout, seen.scene.vocabulary
    text = layout.rows[y].raw.removesuffix(seen.keyboard.line).rstrip()
    if not (notes and text.startswith("? ") and text.endswith(heading_marks(vocabulary))) or seen.profile:
        return False
    rows = [layout.rows[other] for other in notes]
    is_set_off = (row.content[0] in "[(" and layout.is_dim(n, row.indent) for n, row in zip(notes, rows, strict=True))
    return all(dim or ENTER_SUBMITS(vocabulary).search(row.content) for dim, row in zip(is_set_off, rows, strict=True))


def ended_question(seen: Observation) -> Verdict | None:
    """Find a question that was printed as a whole line, so that the cursor waits on an empty row near it."""
    scene, kernel, (start, line) = seen.scene, seen.kernel, line_at_cursor(seen)
    rows, last = scene.layout.filled_rows, scene.last_line
    if not (kernel and rows) or line.strip() or scene.field or scene.frame.alternate_screen:
        return None
    if kernel.is_relay:  # only the place of the cursor can show that the program waits
        is_near = 0 < start - rows[-1] <= 2
        listens = is_near and (scene.frame.cursor_visible or ends_in_yes_or_no(last, scene.vocabulary))
    else:
        listens = kernel.watching if kernel.canonical else seen.waits_for_keys
    if not listens or seen.may_be_prose or has_spinner(seen, last):
        return None
    if not (_asks(seen, last) or _ends_in_options(seen, start)):
        return None
    is_buried = any(any(map(str.isalnum, row.raw)) for row in scene.layout.rows[rows[-1] + 1 : start])  # in a rule
    if is_buried or _is_answered_or_echoed(seen, last) or only_accepts_keys(seen):
        return None
    question = read_line(seen, secret=kernel.canonical and not kernel.echo)
    return Verdict("blocked", "a question above the cursor", question, False, is_doubtful=True)


def _asks(seen: Observation, last: str) -> bool:
    """The less is known of the program, or the likelier the line is a model's, the more plainly it must ask."""
    vocabulary = seen.scene.vocabulary
    offer = inline_offer(last, vocabulary)
    if (offer and offer.ends_line and are_answers(offer.keys, vocabulary)) or calls_for_approval(last, vocabulary):
        return True
    if _may_be_chatting(seen):
        return not seen.is_relayed and last.casefold().startswith(vocabulary["press_words"]) and asks(last, vocabulary)
    if seen.is_relayed:
        if last.casefold().startswith(vocabulary["press_words"]):
            return asks(last, vocabulary) and tells_how_to_go_on(last, vocabulary)
        return last[0].isalpha() and " " in last and is_question(last, vocabulary) and not offer
    return is_question(last, vocabulary) if seen.kernel and seen.kernel.canonical else asks(last, vocabulary)


def _ends_in_options(seen: Observation, start: int) -> bool:
    """Whether a list with keys ends just above row `start`, directly under a call to choose. A reply may end so too."""
    scene, vocabulary = seen.scene, seen.scene.vocabulary
    if _may_be_chatting(seen) or not scene.frame.cursor_visible:
        return False
    found = options_above(scene, start, "")
    if not (found and (y := found[0].first_row)):
        return False
    title, first = scene.layout.rows[y - 1].content, scene.layout.rows[y].content
    # The steps under "What is next?" have plain numbers.
    is_choice = first.startswith("[") or CHOOSES(vocabulary).search(title)
    return bool((is_choice and is_question(title, vocabulary)) or ASKING_VERB(vocabulary).match(title))


def _may_be_chatting(seen: Observation) -> bool:
    """Whether the last line may be the end of a reply. A program that hides the cursor draws a prompt of its own."""
    habits = seen.habits
    return seen.scene.frame.cursor_visible and bool(habits.has_rested or habits.input_line)


def _is_answered_or_echoed(seen: Observation, last: str) -> bool:
    keyboard = seen.keyboard
    is_echo = keyboard.submitted_line.strip() and keyboard.submitted_line.endswith(last[-_ECHOED_CHARACTERS:])
    may_take_any_key = seen.is_relayed or _may_be_chatting(seen)
    answered_at = keyboard.last_key if may_take_any_key else keyboard.last_submit
    offer = inline_offer(last, seen.scene.vocabulary)
    is_ticked_off = last.startswith(seen.scene.vocabulary["check_marks"]) and bool(offer and not offer.ends_line)
    return bool(is_echo) or is_ticked_off or was_entered(seen, last) or seen.motion.last_new_text < answered_at
