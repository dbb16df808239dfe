"""Whether a list above a line holds its options. It may as well be a plan or a set of rules.

If such a list were taken for options, an answer that matches a label would be typed as that label's key. If real
options are missed, the label would be typed where its key is wanted. So the line or the heading must tie the two
together, and otherwise the line takes any text but a label.
"""

import re

from golemd.detect.detectors.lines import IN_BRACKETS, is_secret
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.dialog import ASKING_MARK, ASKING_VERB, Heading, read_heading, undecorated
from golemd.detect.parse.listed import lettered_rows, listed_offer, log_prefix, menu_offer, parted_offer
from golemd.detect.parse.numbers import calls_for_number, names_number, row_numbers
from golemd.detect.parse.offers import Offer, are_answers, inline_offer, names_value
from golemd.detect.parse.scene import Scene
from golemd.vocabulary import Vocabulary, pattern

_BRACKETS = re.compile(IN_BRACKETS)
_WORD = re.compile(r"[^\W\d]{2,}")
_NAMES_OPTION = pattern(r"\b{option_words}\b(?! of\b)", re.IGNORECASE)
_OPEN_QUESTION = pattern(r"\W{0,8}+(?:\w{1,4}+ )?(?:{open_question_words}|{asking_verbs})\b", re.IGNORECASE)
_ASKS_WHICH = pattern(r"\b{open_question_words}\b", re.IGNORECASE)
CHOOSES = pattern(r"\b{choosing_words}\b", re.IGNORECASE)
_ORDERS = pattern(r"(?:{pleading_words} )?{choosing_words} ", re.IGNORECASE)
_ORDERS_NAME = pattern(r"\b{typing_words} (?:\w{1,24}+ ){0,3}{name_words}\b", re.IGNORECASE)
_OTHER_NAME = pattern(r"\b{other_name_words}\b", re.IGNORECASE)
_RANGE = re.compile(r"(?<!\w)(\w{1,3}+) ?(?:-|\.\.|to) ?(\w{1,3}+)(?!\w)")
_POINTS_AT_LIST = pattern(r"\b{list_references}\b", re.IGNORECASE)
_LINK_TO_HELP = re.compile(r"\([^()?]{1,80}+\? https?://[^\s()]++\)")  # as in "(Not listed? https://example.com)"
_OR_MESSAGE = pattern(r"\b{or_words} (?:\w{1,8}+ ){0,2}(?=\w\w)(?:{chat_words}|{message_words})\b", re.IGNORECASE)
_NAME = re.compile(r"[^\W\d][\w.+-]*+")
_TAIL_CHARACTERS, _MAX_SMALL_WORD, _MAX_LIST_ROWS = 400, 3, 40


def options_above(scene: Scene, start: int, text: str) -> tuple[Offer, Heading] | None:
    """Return the list that `text`, which is asked on row `start`, wants one of, and the heading of that list."""
    layout, vocabulary, prefix = scene.layout, scene.vocabulary, log_prefix(scene.layout, start)
    text = text.removeprefix(prefix)[-_TAIL_CHARACTERS:]
    listed = _list_above(scene, start)
    if (not listed or listed.note) and _plainly_wants_one(text, vocabulary):  # that row may be one more option
        listed = listed_offer(layout, start, any_form=True) or listed or _list_under_question(scene, start, text)
        listed = listed or lettered_rows(layout, start)
    if not listed and calls_for_number(text, vocabulary):
        is_choice = is_bare(text, vocabulary) or CHOOSES(vocabulary).search(text)  # unlike "Enter the port number"
        listed = parted_offer(layout, start) if is_choice else None
    if not listed or _has_been_answered(listed, text, vocabulary):
        return None
    if not _WORD.search(text) and not (listed_offer(layout, start) or menu_offer(layout, start)):
        text = _row_between(scene, start) or text  # the question may stand between a list and a bare prompt
    heading = read_heading(layout, listed.first_row, layout.rows[listed.first_row].indent)
    heading = heading._replace(question=heading.question.removeprefix(prefix))
    if not _wants_one(text, listed, heading, vocabulary):
        return None
    return (listed._replace(keys=listed.labels) if _wants_name(text, listed, vocabulary) else listed), heading


def _wants_name(text: str, listed: Offer, vocabulary: Vocabulary) -> bool:
    """Whether a row between list and line says to type an entry's name, and neither tells of another way to choose."""
    both = f"{listed.note} {text}"
    is_ordered = _ORDERS_NAME(vocabulary).match(listed.note) and listed.note.endswith(vocabulary["colons"])
    has_number = any(map(str.isdigit, both)) or "#" in both or names_number(both, vocabulary)
    has_other_way = has_number or _OTHER_NAME(vocabulary).search(both) or _NAMES_OPTION(vocabulary).search(listed.note)
    return bool(is_ordered) and not has_other_way and all(map(_NAME.fullmatch, listed.labels))


def _has_been_answered(listed: Offer, text: str, vocabulary: Vocabulary) -> bool:
    """Whether another prompt and one of the list's keys stand between it and `text`, which so is the next question."""
    prompt, _, answer = listed.note.rpartition(" ")
    is_prompt = prompt.endswith(vocabulary["question_marks"] + vocabulary["colons"] + vocabulary["agent_prompts"])
    calls_again = any(each(vocabulary).search(text) for each in (CHOOSES, _NAMES_OPTION)) or _RANGE.search(text)
    is_asked_again = calls_again or undecorated(prompt) in text or is_bare(text, vocabulary)
    return is_prompt and answer in listed.keys and is_bare(prompt, vocabulary) and not is_asked_again


def labels_above(scene: Scene, start: int) -> tuple[str, ...]:
    """Return the labels of any list just above row `start`, whether or not they are its options."""
    listed = _list_above(scene, start)
    return listed.labels if listed else ()


def has_menu_above(seen: Observation, start: int) -> bool:
    """Whether a program that has yet to rest has numbered rows above row `start`, and a call for one or a way out."""
    rows = [row.content for row in seen.scene.layout.rows[max(start - _MAX_LIST_ROWS, 0) : start] if row.content]
    if seen.habits.has_rested or len(row_numbers(rows)) < 2:
        return False
    vocabulary = seen.scene.vocabulary
    if any(label.casefold() in vocabulary["refusals"] for label in labels_above(seen.scene, start)):
        return True  # tips and steps have no row that is only "Exit"
    return any(calls_for_number(row, vocabulary) and not _OR_MESSAGE(vocabulary).search(row) for row in rows)


def order_above(seen: Observation, start: int, line: str) -> str:
    """Return an order such as "Choose a mode:" whose explanation is set in between it and the bare prompt `line`."""
    rows, vocabulary = seen.scene.layout.rows, seen.scene.vocabulary
    if seen.habits.has_rested or any(map(str.isalnum, line)):
        return ""
    above = (y for y in reversed(range(max(start - _MAX_LIST_ROWS, 0), start)) if not rows[y].indent or not rows[y].raw)
    y = next(above, start - 1)
    is_order = (
        y < start - 1 and rows[y].content.endswith(vocabulary["colons"]) and _ORDERS(vocabulary).match(rows[y].raw)
    )
    return rows[y].content if is_order else ""


def _plainly_wants_one(text: str, vocabulary: Vocabulary) -> bool:
    is_bare_call = _WORD.search(text) and is_bare(text, vocabulary)
    return bool(is_bare_call or (CHOOSES(vocabulary).search(text) and not names_value(text, vocabulary)))


def is_bare(text: str, vocabulary: Vocabulary) -> bool:
    """Whether the text only calls for a choice, as "Your selection?" and "Yes/No?" do, and does not say of what."""
    words = _WORD.findall(_BRACKETS.sub("", text).casefold())
    return {*words} <= {*vocabulary["choice_words"], *vocabulary["yes_words"], *vocabulary["no_words"]}


def _list_above(scene: Scene, start: int) -> Offer | None:
    above = [y for y in scene.layout.filled_rows if y < start]
    drawn = next((c for c in scene.known_choices if c.keys and above and above[-2:][0] <= c.last_row < start), None)
    numbered = listed_offer(scene.layout, start) or menu_offer(scene.layout, start)
    if not numbered and (prefix := log_prefix(scene.layout, start)):
        numbered = listed_offer(scene.layout, start, prefix=prefix)
    if drawn and not (numbered and len(numbered.labels) > len(drawn.labels)):
        note = scene.layout.rows[above[-1]].content if drawn.last_row < above[-1] else ""
        return Offer(drawn.labels, drawn.keys, first_row=drawn.first_row, note=note)
    return numbered


def _list_under_question(scene: Scene, start: int, text: str) -> Offer | None:
    """Return a list of names directly under a question such as "Which one?". It may have one entry, and a link.

    Any other words in a row, a note or the call's brackets may offer an answer that the options would shut out.
    """
    layout, vocabulary = scene.layout, scene.vocabulary
    last = max((y for y in layout.filled_rows if start - 2 <= y < start), default=None)
    if last is None or not is_bare(text, vocabulary) or _BRACKETS.search(text):
        return None
    listed = listed_offer(layout, last if _LINK_TO_HELP.fullmatch(layout.rows[last].content) else start, at_least=1)
    if not (listed and listed.first_row and listed.keys[0] == "1" and all(map(_NAME.fullmatch, listed.labels))):
        return None  # R prints its values after "[1]", and a shell the number of a job
    title = layout.rows[listed.first_row - 1].content
    return listed if _OPEN_QUESTION(vocabulary).match(title) and CHOOSES(vocabulary).search(title) else None


def _row_between(scene: Scene, start: int) -> str:
    """Return the last row above `start`, unless it belongs to a list."""
    y = max(y for y in scene.layout.filled_rows if y < start)
    is_in_list = any(choices.keys and choices.first_row <= y <= choices.last_row for choices in scene.choices)
    return "" if is_in_list else undecorated(scene.layout.rows[y].content)


def _wants_one(text: str, listed: Offer, heading: Heading, vocabulary: Vocabulary) -> bool:
    own = inline_offer(text, vocabulary)
    if own and {*map(str.lower, own.keys)} & {*map(str.lower, listed.keys)}:
        return True
    if own and are_answers(own.keys, vocabulary) and not own.takes_numbers:
        return False  # the list is what it asks about, such as a plan
    has_range = any({*ends} <= {*listed.keys} for ends in _RANGE.findall(text))
    if is_bare(text, vocabulary) or has_range or _NAMES_OPTION(vocabulary).search(text):
        return True
    if is_secret(text, vocabulary) or (names_value(text, vocabulary) and not CHOOSES(vocabulary).search(text)):
        return False
    has_default = any(group[1:-1] in listed.keys + listed.labels for group in _BRACKETS.findall(text))
    if has_default or _introduces_options(heading, text, vocabulary):
        return True
    if _is_about_something_else(heading, text, vocabulary):
        return False
    return bool(_OPEN_QUESTION(vocabulary).match(text) or CHOOSES(vocabulary).search(text))


def _introduces_options(heading: Heading, text: str, vocabulary: Vocabulary) -> bool:
    """Whether the heading calls for a choice, or names what `text` asks for, as "Disks:" does for "Disk to erase:"."""
    title = heading.question[-_TAIL_CHARACTERS:]
    if ASKING_MARK(vocabulary).match(heading.line) or _OPEN_QUESTION(vocabulary).match(title):
        return True
    kind = "".join(_WORD.findall(_BRACKETS.sub("", title).casefold())[-1:])
    forms = {kind, kind.removesuffix("s"), kind.removesuffix("es")}
    return bool(_NAMES_OPTION(vocabulary).search(title)) or not forms.isdisjoint(_WORD.findall(text.casefold()))


def _is_about_something_else(heading: Heading, text: str, vocabulary: Vocabulary) -> bool:
    """Whether the list has a title that reports, or none that offers the value which "Which host?" asks for."""
    title = heading.question[-_TAIL_CHARACTERS:].casefold()
    words = {*_WORD.findall(title)}
    asked = {word for word in _WORD.findall(text.casefold()) if len(word) > _MAX_SMALL_WORD}
    is_shared = any(form in words for word in asked for form in (word, word + "s", word + "es"))
    if is_shared or _POINTS_AT_LIST(vocabulary).search(text):
        return False
    is_titled = title.endswith(vocabulary["colons"])
    if is_titled and not words.isdisjoint(vocabulary["reporting_words"]):
        return True
    is_told_to_choose = ASKING_VERB(vocabulary).match(text) or not (is_titled or _ASKS_WHICH(vocabulary).search(text))
    return names_value(text, vocabulary) and not is_told_to_choose and words.isdisjoint(vocabulary["offering_words"])
