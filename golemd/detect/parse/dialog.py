"""Reading the text above a set of options or a field: where the dialog starts, its question and its context."""

import re
import textwrap
from typing import NamedTuple

from golemd.detect.parse.layout import KEY_HINT, Layout
from golemd.vocabulary import Vocabulary, pattern

ASKING_MARK = pattern("[{asking_marks}] ")  # how prompt libraries start a question
_LOOSE_ROWS = 12
_TITLE_CHARACTERS = 80
_DECORATION = re.compile(r"^[?!\u2190-\u2bff\ufe0f]+\s+|\s+[\u2500-\u259f]{3,}$")
_QUESTION = pattern(r"(.*?[^\s{question_marks}]\s?[{question_marks}])(?:\s+(.*))?|(.*[{unspaced_question_marks}])(.*)")
_BORDER_TITLE = re.compile(r"[^\W_].*[^\s\u2500-\u259f+-]")
_TRAILING_HINT = pattern(r" (?:(\([^()]*\))|[{hint_marks}…](?: .*)?)$")
_HINT_AFTER_QUESTION = pattern(r"[{hint_marks}]|[(\[].*[)\]]$")


class Heading(NamedTuple):
    question: str
    context: str
    asks: bool  # the question ends as one does
    framed: bool


def read_heading(layout: Layout, first: int, column: int) -> Heading:
    """Read the question and context above options that start on row `first`, at `column`."""
    vocabulary = layout.vocabulary
    top, framed = _top(layout, first, column)
    lines = _lines(layout, top, first)
    index, question, rest = _pick_question(lines, framed, vocabulary)
    marked = index is not None and bool(ASKING_MARK(vocabulary).match(lines[index].lstrip()))
    if (hint := _TRAILING_HINT(vocabulary).search(question)) and (
        hint[1] is None or KEY_HINT(vocabulary).search(hint[0])
    ):
        question = question[: hint.start()]
    if index is not None:
        lines[index : index + 1] = [rest] if rest and not _HINT_AFTER_QUESTION(vocabulary).match(rest) else []
    asks = marked or question.endswith(vocabulary["question_marks"] + vocabulary["colons"])
    return Heading(question, textwrap.dedent("\n".join(lines)).strip(), asks, framed)


def undecorated(line: str) -> str:
    return _DECORATION.sub("", line.strip())


def _top(layout: Layout, first: int, column: int) -> tuple[int, bool]:
    """Return the dialog's first row, and whether a border, a rule or a fill marks it."""
    rows, y = layout.rows, first
    if rows[first].bars:
        bar = rows[first].bars[0]
        while y and (bar in rows[y - 1].bars or rows[y - 1].raw[bar : bar + 1] in layout.vocabulary["left_joints"]):
            y -= 1
        titled = y and rows[y - 1].raw[bar : bar + 1].strip() and rows[y - 1].indent <= bar
        y -= bool(titled)
        if _lines(layout, y, first):
            return y, True
        return _loose_top(layout, y)[0], True  # the question stands above the box
    fill = layout.style_at(first - 1, column).fill if first else ""
    if fill and fill != layout.style_at(0, column).fill:
        while y and (layout.style_at(y - 1, column).fill == fill or fill == layout.style_at(y - 1, 0).fill):
            y -= 1
        if _lines(layout, y, first):
            return y, True
    return _loose_top(layout, first)


def _loose_top(layout: Layout, first: int) -> tuple[int, bool]:
    rows = layout.rows
    sectioned = any(row.is_dashed for row in rows[max(first - 6, 0) : first])
    for y in range(first - 1, -1, -1):
        if rows[y].is_rule and not rows[y].is_dashed and any(row.content for row in rows[y:first]):
            if sectioned or first - y <= 2 * _LOOSE_ROWS:
                return y, True
            break
    if sectioned:
        return 0, True  # its top has scrolled away
    y, seen_text = first, False
    while y and first - y < _LOOSE_ROWS:
        if seen_text and not rows[y - 1].content and (y < 2 or not rows[y - 2].content):
            break
        y -= 1
        seen_text |= bool(rows[y].content)
    return y, False


def _lines(layout: Layout, top: int, stop: int) -> list[str]:
    """Return the dialog's lines, with wrapped ones joined and the common indent removed."""
    lines: list[str] = []
    joiner, corners = None, "".join(layout.vocabulary["top_left_corners"])
    margin = min((row.indent for row in layout.rows[top:stop] if row.content), default=0)
    for y in range(top, stop):
        row = layout.rows[y]
        if row.is_rule and y == top and (title := _BORDER_TITLE.search(row.text)):
            lines.append(title[0])
        elif row.content and joiner is not None:
            lines[-1] += joiner + row.content
        elif row.content:
            lines.append(row.text[max(margin, row.bars[-1] + 2 if row.bars else 0) :].lstrip(corners))
        # A question is a line of its own, however full the row before it.
        starts_question = y + 2 == stop and layout.main_style(y, 0) != layout.main_style(y + 1, 0)
        joiner = None if starts_question or not row.content else layout.joiner(y)
    return lines


def _pick_question(lines: list[str], framed: bool, vocabulary: Vocabulary) -> tuple[int | None, str, str]:
    """Return the index of the question's line, the question, and the rest of that line."""
    if not lines:
        return None, "", ""
    last = len(lines) - 1
    if lines[last].endswith(vocabulary["question_marks"]):
        return last, undecorated(lines[last]), ""
    order = range(len(lines)) if framed else range(last, -1, -1)
    for index in order:
        if lines[index].endswith(vocabulary["question_marks"]) and _is_prose(lines[index]):
            return index, undecorated(lines[index]), ""
    for index in order:
        if (found := _QUESTION(vocabulary).fullmatch(undecorated(lines[index]))) and _is_prose(lines[index]):
            return index, found[1] or found[3], found[2] or found[4] or ""
    if lines[last].endswith(vocabulary["colons"]) or ASKING_MARK(vocabulary).match(lines[last]):
        return last, undecorated(lines[last]), ""
    index = next((index for index in order if len(lines[index]) <= _TITLE_CHARACTERS), order[0])
    return index, undecorated(lines[index]), ""


def _is_prose(line: str) -> bool:
    """Whether the line is neither a command nor part of a diff, which may hold a question mark too."""
    return not re.match(r"\s*(?:[$#>+-]\s|\d+\s)", line)
