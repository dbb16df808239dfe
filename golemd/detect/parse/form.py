"""What surrounds a list and tells how it is worked: hints, scroll marks, the tabs of a form, a row of buttons."""

import re
from collections import Counter
from typing import NamedTuple

from golemd.approval import refuses
from golemd.detect.parse.choices import Choices
from golemd.detect.parse.colours import is_dim
from golemd.detect.parse.dialog import ASKING_MARK, PAGE_COUNT, Heading, own_rows_above
from golemd.detect.parse.hints import ENTER_SUBMITS, KEY_HINT, SCROLL_HINT, is_scroll_mark, submit_letter, tick_key
from golemd.detect.parse.layout import COLOURED_TICK
from golemd.detect.parse.offers import Offer, is_approval
from golemd.detect.parse.scene import Scene
from golemd.detect.parse.window import may_be_window
from golemd.vocabulary import pattern

_ENTER_TICKS = pattern(r"{enter_keys}\W{1,4}(?:{linking_words} )?{toggle_words}", re.IGNORECASE)
_SPACE_TOGGLES = pattern(r"{space_key}\W{1,4}(?:{linking_words} )?{toggle_words}", re.IGNORECASE)
_SCROLL_EDGE = pattern(r"\W*[{scroll_marks}] +\S|.*\s[{scroll_marks}{scroll_thumbs}]$")
_ROUND_TICK = pattern(r"\W{0,4}[{round_ticks}]")
_ASKS_FOR_ONE = pattern(r"\b(?:{asking_verbs}|{open_question_words}) {one_words}\b", re.IGNORECASE)
_SEVERAL = pattern(r"\b{several_words}\b|\w\(s\)", re.IGNORECASE)
_PLURAL = (  # such as "extra services", but not "is" or "how to run tests"
    r"(?:(?!{linking_words} |{clause_words} |{false_plurals} )[\w-]{1,24}+ ){0,3}"
    r"(?!{false_plurals}\b)[a-z]{2,24}+(?<=[^siu]s)\b"
    r"(?! (?!(?:{linking_words}|{clause_words}|{plural_followers})\b)\w)"
)
_ASKS_FOR_PLURAL = pattern(r"\b(?:{asking_verbs}|{open_question_words}) " + _PLURAL, re.IGNORECASE)
_PLURAL_TITLE = pattern(r"\W{0,4}+" + _PLURAL, re.IGNORECASE)
_TITLE_OF_MENU = pattern(r"\b{menu_titles}\b", re.IGNORECASE)
_COUNTS_TICKS = re.compile(r"\d{1,9}+/\d{1,9}+ \([1-9]")
_NEAR_ROWS, _QUESTION_CHARACTERS, _TELLING_CHARACTERS = 6, 200, 40


class Form(NamedTuple):
    multiple: bool = False
    enter_ticks: bool = False  # Enter ticks an option, and so does not submit
    scrolls: bool = False
    has_tabs: bool = False  # it is one page of several
    buttons: Choices | None = None  # such as <OK> <Cancel> under the list
    tick_key: str = ""  # if a hint names it
    may_take_several: bool = False  # although it shows no boxes
    submit_key: str = ""  # of a multi-select, if a hint names a letter in place of Enter
    is_on_disabled: bool = False  # the highlight has come to rest on an option that cannot be chosen
    is_library: bool = False  # its question has a prompt library's mark
    has_unread_ticks: bool = False  # which Enter would submit in place of the highlighted option


def read_form(scene: Scene, choices: Choices, heading: Heading) -> Form:
    if choices.across:
        return Form(has_tabs=heading.has_tabs)
    vocabulary, rows, first, last = scene.vocabulary, scene.layout.rows, choices.first_row, choices.last_row
    hints = scene.layout.run_on((*own_rows_above(scene.layout, first, _NEAR_ROWS), *range(last + 1, last + 4)))
    enter_ticks = bool(_ENTER_TICKS(vocabulary).search(hints))
    names_other_keys = any(KEY_HINT(vocabulary).search(row.content) for row in rows[max(first - 1, 0) : first])
    is_radio = choices.marks == "radio" or (
        choices.marks == "round"
        and (len(choices.ticked) == 1 or names_other_keys)
        and not any(_ROUND_TICK(vocabulary).match(row.content) for row in rows[first : last + 1])
    )
    key = "enter" if enter_ticks else tick_key(hints, vocabulary)
    has_marks = bool(choices.marks or choices.ticked)
    edges = (*rows[max(first - 1, 0) : first], *rows[last + 1 : last + 2])
    scrolls = (
        choices.keys[:1] not in ((), ("0",), ("1",), ("a",))
        or any(is_scroll_mark(row, vocabulary) for row in edges)
        or any(_SCROLL_EDGE(vocabulary).match(row.text) for row in rows[first : last + 1])
        or any(mark(vocabulary).search(hints) for mark in (SCROLL_HINT, PAGE_COUNT))
        or may_be_window(scene.layout, choices)
    )
    buttons = next((row for row in scene.bracketed_buttons if row.first_row > last), None)
    multiple = has_marks and (not is_radio or (bool(key) and choices.marks == "round"))
    is_explained = has_marks or choices.keys or choices.search_rows or buttons
    may_take_several = not is_explained and _may_take_several(scene, choices, heading.question, hints)
    under = rows[last + 1 : last + 4] if multiple and not ENTER_SUBMITS(vocabulary).search(hints) else ()
    submit_key = next(filter(None, (submit_letter(row.content, vocabulary) for row in under)), "")
    form = Form(multiple, enter_ticks, scrolls, heading.has_tabs, buttons, key, may_take_several, submit_key)
    return form._replace(
        is_on_disabled=_is_on_disabled(scene, choices),
        is_library=bool(ASKING_MARK(vocabulary).match(heading.line)),
        has_unread_ticks=not has_marks and _has_unread_ticks(scene, choices, hints),
    )


def _has_unread_ticks(scene: Scene, choices: Choices, hints: str) -> bool:
    """Whether ticks show only as icons, in colour, in a count beside the matches, or as a second pointer."""
    rows = scene.layout.rows
    has_icons = not (choices.is_bare or all(label[:1].isalnum() for label in choices.labels))
    if has_icons and _SPACE_TOGGLES(scene.vocabulary).search(" ".join((hints, *choices.labels[:1]))):
        return True
    if "X" in COLOURED_TICK.findall(scene.frame.rows[choices.first_row]):  # Enter does take a radio button
        return True
    if any(_COUNTS_TICKS.match(rows[y].content) for y in choices.search_rows):
        return True
    margins = (row.text[: choices.column] for row in rows[choices.first_row : choices.last_row + 1])
    glyphs = Counter(glyph for margin in margins for glyph in {*margin} if glyph in scene.vocabulary["pointers"])
    return any(1 < count < len(choices.labels) for count in glyphs.values())


def _is_on_disabled(scene: Scene, choices: Choices) -> bool:
    """Whether the highlighted label is dim, which no library would draw for an option that can be chosen."""
    if choices.highlighted is None:
        return False
    layout, label = scene.layout, choices.labels[choices.highlighted][:_TELLING_CHARACTERS]
    places = ((y, layout.rows[y].text.find(label)) for y in range(choices.first_row, choices.last_row + 1))
    styles = [layout.style_at(y, x) for y, x in places if x >= 0]
    return bool(styles) and all(map(is_dim, styles))


def _may_take_several(scene: Scene, choices: Choices, question: str, hints: str) -> bool:
    """Whether a list with no boxes may be a multi-select. Its question says so, or else nothing says otherwise."""
    vocabulary, question = scene.vocabulary, question[:_QUESTION_CHARACTERS]
    if is_approval(Offer(choices.labels, choices.keys), vocabulary):
        return False
    if _SEVERAL(vocabulary).search(question):
        return True
    if _ASKS_FOR_ONE(vocabulary).search(question):
        return False
    if _ASKS_FOR_PLURAL(vocabulary).search(question):
        return True
    if KEY_HINT(vocabulary).search(hints) or not _has_only_pointer(scene, choices):
        return False
    if _PLURAL_TITLE(vocabulary).match(question) and not _TITLE_OF_MENU(vocabulary).search(question):
        return True
    return _is_in_line(scene, choices) and not any(map(refuses, choices.labels))


def _has_only_pointer(scene: Scene, choices: Choices) -> bool:
    """Whether the list has no bar and no place to type. A library that marks its question draws boxes too."""
    layout, first = scene.layout, choices.first_row
    has_bar = len({layout.main_style(y, choices.column).fill for y in range(first, choices.last_row + 1)}) > 1
    is_marked = any(ASKING_MARK(scene.vocabulary).match(row.content) for row in layout.rows[max(first - 2, 0) : first])
    return not (has_bar or is_marked or layout.caret)


def _is_in_line(scene: Scene, choices: Choices) -> bool:
    """Whether the list is printed among other output, where a program that goes on tends to repeat the choice."""
    rows, first = scene.layout.rows, choices.first_row
    has_frame = rows[first].bars or any(row.is_rule for row in rows[max(first - 2, 0) : first])
    return not (has_frame or scene.frame.alternate_screen)
