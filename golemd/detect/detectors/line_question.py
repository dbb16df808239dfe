"""Reading the words and options of a question that stands on the caret's line, or just above it."""

import math
import re
from dataclasses import replace
from itertools import takewhile

from golemd.approval import refuses
from golemd.detect.detectors.chat import is_chat_prompt, offer_above
from golemd.detect.detectors.context import with_output_context
from golemd.detect.detectors.lines import (
    IN_BRACKETS,
    asks_for_value,
    calls_for_input,
    calls_for_value,
    is_label,
    is_prompt_like,
    is_question,
    is_secret,
    line_at_cursor,
)
from golemd.detect.detectors.list_above import CHOOSES, is_bare, labels_above, options_above, order_above
from golemd.detect.detectors.verdict import Question
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.colours import is_dim
from golemd.detect.parse.dialog import ASKING_MARK, ASKING_VERB, undecorated
from golemd.detect.parse.extent import printed_lines
from golemd.detect.parse.fields import LINE_PROMPT
from golemd.detect.parse.listed import listed_below
from golemd.detect.parse.offers import Offer, are_answers, ends_in_yes_or_no, has_yes_and_no, inline_offer, names_value
from golemd.detect.parse.scene import Scene
from golemd.vocabulary import Vocabulary, pattern

_LABEL_END = "{colons}{question_marks}{hint_marks}>"
_AFTER_LABEL = f"(?<=[{_LABEL_END}] )[^{_LABEL_END}]++"
# A placeholder or a default, which goes when an answer is typed: "(demo)", all that follows "Name: ", or a last word.
_DEFAULT_ANSWER = pattern(rf"(?<=\S )(?:\([^()]*+(?:\) ?)?|(?:{_AFTER_LABEL}|\S++)(?<![{_LABEL_END} ]))$")
_SHOWN_ANSWER = pattern(r"(?<=[{hint_marks}] )(?:{yes_words}|{no_words})$", re.IGNORECASE)  # a key replaces it
_ONLY_DEFAULT = re.compile(IN_BRACKETS + r"\W{1,4}+")
_PLACEHOLDER_CHOICES = re.compile(r"(?<!\S)[a-z-]{1,16}+(?>(?:/[a-z-]{1,16}+){2,12})$")
_POINTS_AHEAD = pattern(r"\b{pointing_words}\b[^{question_marks}]{0,80}+[{question_marks}]", re.IGNORECASE)
_ASKS_AGAIN = pattern(r"(?:\w{1,8}+ )?{retyping_words}(?: it)?[{colons}]", re.IGNORECASE)
_ENTER_GOES_ON = pattern(
    r"\b{enter_keys}\b[^.,]{0,40}? {linking_words} (?:{leaving_as_is_words}|[a-z ]{0,24}?{stepping_words})\b",
    re.IGNORECASE,
)
_NOTE_ON_VALUE = pattern(
    r"\([^()]{1,200}+\)$|[\[(]?(?:{sample_labels}|{default_words})[{colons} ]|\w{1,8}+ (?:it )?{empty_words} "
    r"|\W{0,4}+(?:{help_words}|{advice_labels})[{colons}] ",
    re.IGNORECASE,
)
_MAY_BE_EMPTY = pattern(r"\b(?:{default_words}|{empty_words})\b", re.IGNORECASE)
_LEADING_KEY = re.compile(r"^[\[(]\w[\])] ")
_STARTS_WITH_KEY = re.compile(r"[a-zA-Z]\)[a-z]")  # as in "s)kip"
_NAMES_PATH = pattern(r"\b{path_words}\W{0,2} \(", re.IGNORECASE)
_PROSE = re.compile(r"\W{0,4}+[A-Z][a-z]")
_NO_WORDS = "Waiting for input"
_CONTEXT_ROWS, _MAX_NOTES = 12, 2
_MAX_LINE_CHARACTERS = 400


def asking_line(seen: Observation) -> tuple[int, str]:
    """Return the caret's line, or the whole row if the cursor is hidden, or parked at its start or in a default."""
    (start, line), layout = line_at_cursor(seen), seen.scene.layout
    frame = layout.frame
    row = layout.rows[frame.cursor_row]
    is_parked = not line and ASKING_MARK(layout.vocabulary).match(row.content)
    is_in_default = line.startswith("? ") and line.count("(") > line.count(")") and row.raw.endswith(")")
    if (
        (is_parked or is_in_default or not layout.caret)
        and not seen.keyboard.line
        and len(row.raw) > len(frame.before_cursor)
    ):
        return start, line + row.raw[len(frame.before_cursor) :]
    return start, line


def read_line(seen: Observation, *, secret: bool = False, is_filled: bool = False) -> Question:
    """Read the question at the caret, or just above it where the caret's own line says nothing.

    `is_filled` says that the line's words are a default.
    """
    layout, vocabulary = seen.scene.layout, seen.scene.vocabulary
    start, line = line_at_cursor(seen)
    line = "" if line == seen.keyboard.line else line
    text, position = (
        undecorated(line and asking_line(seen)[1] if seen.keyboard.line else asking_line(seen)[1]),
        seen.scene.frame.scrolled + start,
    )
    wordless = not any(map(str.isalnum, text)) or bool(is_chat_prompt(seen, line) and offer_above(seen, start))
    wordless = wordless or is_filled
    if above := options_above(seen.scene, start, "" if wordless else text):
        listed, heading = above
        if _ONLY_DEFAULT.fullmatch(text) and is_prompt_like(asked := layout.rows[start - 1].content + " ", vocabulary):
            text = undecorated(asked) + " " + text
        is_command = LINE_PROMPT(vocabulary).match(heading.line)  # the user's own, which printed the list
        is_asked_above = (heading.asks or ASKING_VERB(vocabulary).match(heading.question)) and is_bare(text, vocabulary)
        is_named_above = ((wordless or is_asked_above) and not is_command) or ASKING_MARK(vocabulary).match(
            heading.line
        )
        context = heading.context if is_named_above else f"{heading.context}\n{heading.question}"
        text = (heading.question or (_NO_WORDS if len(text) < 2 else text)) if is_named_above else text
        question = Question(
            text, context.strip(), listed.labels, secret, "line", None, listed.keys, position, line=line
        )
        question = with_output_context(seen, replace(question, nearby=question.context), listed.first_row)
        is_told = undecorated(listed.note) in text
        return question if is_told else replace(question, context=f"{question.context}\n{listed.note}".strip("\n"))
    lines = _paragraph_above(seen.scene, start)
    placeholder = layout.rows[start].text[len(line) :].strip() if wordless and not seen.keyboard.line else ""
    if not line and (asked_above := _question_over_code(seen, start)):
        text = asked_above
    elif wordless and (order := order_above(seen, start, line)):
        text = order
    elif wordless:
        text = undecorated(lines.pop(-1 - _count_notes(lines, vocabulary))) if lines else placeholder or text
    elif lines and _is_broken_off(seen.scene, start, text):
        text = f"{undecorated(lines.pop())} {text}"
    text = _with_start_of_choices(text, lines, vocabulary)
    offer = listed_below(layout, start) or inline_offer(text, vocabulary) or _placeholder_offer(seen) or Offer((), ())
    if offer.labels and _is_default(seen, start, offer):
        offer = Offer((), ())
    labels, keys = offer.labels, offer.keys
    is_only_choices = labels and (is_bare(text, vocabulary) or _LEADING_KEY.sub("", text).startswith(labels[0]))
    if is_only_choices and lines and lines[-1].rstrip().endswith(vocabulary["question_marks"]):
        text = undecorated(lines.pop())
    elif lines and _ONLY_DEFAULT.fullmatch(text + " " * bool(labels)):
        text = f"{undecorated(lines.pop())} {text}"
    if not labels and not (seen.kernel and seen.kernel.canonical):
        secret = secret or is_secret(text, vocabulary) or is_secret(placeholder, vocabulary)
        secret = secret or _repeats_secret(text, "".join(lines[-1:]), vocabulary)
    if not labels and len(line) < _MAX_LINE_CHARACTERS:
        line = _DEFAULT_ANSWER(vocabulary).sub("", line)
    elif has_yes_and_no(keys, vocabulary):
        line = _SHOWN_ANSWER(vocabulary).sub("", line)
    question = Question(text or _NO_WORDS, "", labels, secret, "line", None, keys, position, line=line)
    doubtful = () if labels or secret else labels_above(seen.scene, start)
    question = replace(question, takes_text=offer.takes_text, takes_other_keys=offer.takes_other_keys)
    question = replace(question, takes_numbers=offer.takes_numbers, nearby="\n".join(lines), doubtful_labels=doubtful)
    return with_output_context(seen, question, start)


def _is_broken_off(scene: Scene, start: int, text: str) -> bool:
    """Whether `text` is the end of a question that the program has wrapped in the middle of a sentence."""
    above = scene.layout.rows[start - 1]
    has_mark = any(mark in text for mark in scene.vocabulary["question_marks"])
    is_open = _PROSE.match(above.content) and above.content[-1].isalpha() and not text[:1].isupper()
    return bool(has_mark and is_open) and not above.bars and scene.layout.joiner(start - 1) == " "


def question_over_notes(scene: Scene, start: int) -> list[str]:
    """Return a question and the notes on how to answer it that part it from row `start`, or nothing.

    A chat may greet with a question and an example too, so something must tell that one value is wanted.
    """
    lines, vocabulary = _paragraph_above(scene, start), scene.vocabulary
    if count := _count_notes(lines, vocabulary):
        asked = lines[-1 - count :]
        text = " ".join(asked)
        is_value = names_value(text, vocabulary) or is_secret(text, vocabulary) or is_label(asked[0], vocabulary)
        is_form = is_value or any(each(vocabulary).search(text) for each in (_ENTER_GOES_ON, _MAY_BE_EMPTY))
        is_form = is_form or bool(is_question(asked[0], vocabulary) and CHOOSES(vocabulary).search(asked[0]))
        return asked if is_form and scene.layout.rows[start - 1].content else []
    return lines[-1:] if lines and asks_for_value(undecorated(lines[-1]), vocabulary) else []


def _count_notes(lines: list[str], vocabulary: Vocabulary) -> int:
    """Count the last lines that follow a question and ask nothing. The very last must tell how to answer."""
    last = [undecorated(line) for line in reversed(lines[-1 - _MAX_NOTES :])]
    count = sum(1 for _ in takewhile(lambda line: _is_note_on_value(line, vocabulary), last))
    if 0 < count < len(last) and (is_prompt_like(last[count], vocabulary) or calls_for_input(last[count], vocabulary)):
        return count
    if not (lines and _ENTER_GOES_ON(vocabulary).search(lines[-1])) or calls_for_value(lines[-1], vocabulary):
        return 0
    count = next((n for n, line in enumerate(last) if is_prompt_like(line + " ", vocabulary)), 0)
    return count if last[count].endswith(vocabulary["question_marks"]) else 0


def _is_note_on_value(line: str, vocabulary: Vocabulary) -> bool:
    """Whether the line gives a format, an example or a default. One with choices or a question is no mere note."""
    is_note = _NOTE_ON_VALUE(vocabulary).match(line) and not is_question(line, vocabulary)
    return bool(is_note) and not line.endswith(vocabulary["colons"])


def _repeats_secret(text: str, above: str, vocabulary: Vocabulary) -> bool:
    """Whether `text` is a label such as "Again:", under that of a secret whose answer does not show."""
    is_hidden = above.rstrip(" " + "".join(vocabulary["mask_marks"])).endswith(vocabulary["colons"])
    return is_hidden and bool(_ASKS_AGAIN(vocabulary).fullmatch(text)) and is_secret(above, vocabulary)


def _question_over_code(seen: Observation, start: int) -> str:
    """Return a question such as "Run this? (y/n)" that only one block of code parts from the empty row `start`.

    One that has been answered looks the same, so it must have been printed since the user's last Enter. Blank rows must
    set the block apart: any other text may be the output of the code, or a later question.
    """
    layout, vocabulary, kernel, keyboard = seen.scene.layout, seen.scene.vocabulary, seen.kernel, seen.keyboard
    if not (kernel and kernel.canonical and kernel.echo and kernel.reading) or seen.habits.input_line:
        return ""
    if layout.caret_line()[1] != keyboard.line or is_prompt_like(seen.scene.last_line, vocabulary):
        return ""
    above = [y for y in layout.filled_rows if y < start][-_CONTEXT_ROWS:]
    for y in reversed(above):
        text = layout.rows[y].content
        if inline_offer(text, vocabulary):
            is_new = keyboard.last_submit == -math.inf or seen.entered_row < layout.frame.scrolled + y
            is_block = [other for other in above if other > y] == [*range(y + 2, start - 1)]
            is_apart = is_block and not layout.rows[y + 1].raw and y - 1 not in layout.frame.wrapped
            asks = ends_in_yes_or_no(text, vocabulary) and _POINTS_AHEAD(vocabulary).search(text)
            return undecorated(text) if asks and is_new and is_apart and y != above[-1] else ""
        if _PROSE.match(text) or text.casefold() in vocabulary["yes_words"] + vocabulary["no_words"]:
            break
    return ""


def _with_start_of_choices(text: str, lines: list[str], vocabulary: Vocabulary) -> str:
    """Return `text` joined to the lines from which the program has wrapped its choices. Those leave `lines`."""

    def goes_on(line: str) -> bool:
        return line.rstrip().endswith(",") or all(map(_STARTS_WITH_KEY.match, (line, text)))

    count = sum(1 for _ in takewhile(goes_on, reversed(lines)))
    whole = " ".join([*map(str.strip, lines[len(lines) - count :]), text])
    own, joined = inline_offer(text, vocabulary), count and inline_offer(whole, vocabulary)
    if not joined or (own and own.keys == joined.keys):
        return text
    del lines[-count:]
    return whole


def _is_default(seen: Observation, start: int, offer: Offer) -> bool:
    """Whether the supposed options are a library's dim default, such as "(en,de,fr)" or "(Europe/Paris)"."""
    layout, y = seen.scene.layout, seen.scene.frame.cursor_row
    text = layout.rows[y].text
    gaps = (",", ", ", "/") if _NAMES_PATH(layout.vocabulary).search(text) else (",", ", ")
    groups = tuple(f"({gap.join(offer.labels)})" for gap in gaps)
    if not (text.endswith(groups) and ASKING_MARK(layout.vocabulary).match(layout.rows[start].content)):
        return False
    may_decide = are_answers(offer.keys, layout.vocabulary) or any(map(refuses, offer.labels))
    return is_dim(layout.style_at(y, len(text) - 2)) and not may_decide


def _placeholder_offer(seen: Observation) -> Offer | None:
    """Return the choices that an empty field shows in place of an answer, as in "keep/replace/skip".

    One of them must refuse, since an example such as "path/to/file" looks the same.
    """
    y = (seen.scene.layout.caret or (seen.scene.frame.cursor_row, 0))[0]
    found = _PLACEHOLDER_CHOICES.search(seen.scene.layout.rows[y].text)
    if not found or not is_dim(seen.scene.layout.main_style(y, found.start() + 1)):
        return None
    labels = tuple(found[0].split("/"))
    return Offer(labels, labels) if any(map(refuses, labels)) else None


def _paragraph_above(scene: Scene, start: int) -> list[str]:
    rows = scene.layout.rows
    stop = start
    while stop and not rows[stop - 1].content and start - stop < 2:
        stop -= 1
    top = stop
    while top and rows[top - 1].content and stop - top < _CONTEXT_ROWS:
        top -= 1
    if all(row.right_border for row in rows[top:stop]):
        return [row.content for row in rows[top:stop]]
    return printed_lines(scene.layout, top, stop)
