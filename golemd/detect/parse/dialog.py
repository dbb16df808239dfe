"""Reading the text above a set of options or a field: where the dialog starts, its question and its context."""

import re
import textwrap
from typing import NamedTuple

from golemd.detect.parse.extent import enclosure_top
from golemd.detect.parse.hints import KEY_HINT, KEY_NAME, tells_how_to_choose, tick_key
from golemd.detect.parse.layout import Layout
from golemd.vocabulary import Vocabulary, pattern

ASKING_MARK = pattern(r"(?:[{asking_marks}]|\[\?\]) ")  # how prompt libraries start a question
ASKING_VERB = pattern(r"(?:[\[(]\d{1,3}+/\d{1,3}+[\])] )?{asking_verbs} \w", re.IGNORECASE)
MENU_TITLE = pattern(r"\W{0,40}+(?:[\w.'-]{1,24}+ (?:- )?){0,4}{menu_words}\W{0,40}+", re.IGNORECASE)
PAGE_COUNT = pattern(r" ?[\[(]{page_words} \d{1,4}+/\d{1,4}+[\])]", re.IGNORECASE)
_LOOSE_ROWS = 12
_TITLE_CHARACTERS, _HINT_CHARACTERS, _ESSAY_CHARACTERS = 80, 200, 200
_DECORATION = re.compile(r"^(?:[?!\u2190-\u2bff\ufe0f]++|\[\?\]|::)\s++|(?<!\s)\s++(?:[\u2500-\u259f]{3,}+|[│┃║])$")
_QUESTION = pattern(r"(.*?[^\s{question_marks}]\s?[{question_marks}])(?:\s+(.*))?|(.*[{unspaced_question_marks}])(.*)")
# A question mark that ends no question: "#?", "press ?", or ", ? for help".
_NAMES_MARK = pattern(r"^[\W\d]++$|(?:\b{press_words}|\b{typing_words}|,) .$", re.IGNORECASE)
_TAGGED_QUESTION = pattern(r"\w[{question_marks}] \({question_tags}\)$", re.IGNORECASE)
_ANSWERED = pattern(
    r"^[{check_marks}] .*[{question_marks}] \S|[{question_marks}] (?:{yes_words}|{no_words})$", re.IGNORECASE
)
_MARGIN_TAG = re.compile(r" {0,12}+[a-z][\w.]{0,11}+ {2,4}+(?=[A-Z])")
_BORDER_TITLE = re.compile(r"[^\W_].*[^\s\u2500-\u259f+|-]")
_TRAILING_GROUP = pattern(
    r"(?:^|(?<! ) ++|(?<=\))(?=\())(?:[(\[](?>(?:[^()\[\]]|\[\w++\]|\([^()]{1,24}+\))*)[)\]]"
    r"|[{hint_marks}…](?: [^{hint_marks}…]*+…?)?)$"
)
_INSTRUCTION = pattern(r"\W*(?:(?:{press_words}|{use_words}) |" + KEY_NAME + r")\D*$", re.IGNORECASE)
_SENTENCE = re.compile(r"[A-Z].{1,120}[.:]")
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[^\W\d]{3,}")
_AFTER_HINT_MARK = pattern(r" [{hint_marks}…] .*")
_LAST_TAB = pattern(r"\w(?=\W*?  )\W*+{submit_words}\W*+$", re.IGNORECASE)


class Heading(NamedTuple):
    """The text just above the options, which is enough to tell that something is asked."""

    question: str
    context: str
    asks: bool  # the question ends as one does
    framed: bool
    line: str = ""  # that the question was found in
    rest: str = ""  # of that line
    has_tabs: bool = False


def read_heading(layout: Layout, first: int, column: int) -> Heading:
    """Read the question and the nearby context above options that start on row `first`, at `column`."""
    top, framed = _top(layout, first, column)
    lines = dialog_lines(layout, top, first)
    heading, edge = _heading(lines, framed, layout.vocabulary), layout.rows[top]
    is_title = edge.is_rule and len(lines) > 1 and heading.line == lines[0] and heading.line in edge.text
    # A curses dialog asks in its text, under its title, and so does any box whose text starts with a label.
    asks_below = is_title and (layout.style_at(top, edge.indent).fill or lines[1].endswith(layout.vocabulary["colons"]))
    if asks_below and not heading.asks and layout.rows[first].right_border:
        body = _heading(lines[1:], framed, layout.vocabulary)
        is_essay = body.line != lines[1].strip() or len(body.question) > _ESSAY_CHARACTERS
        has_buttons_only = layout.rows[first].content.startswith("<")  # which decide on the text, however long
        if body.asks or has_buttons_only or not is_essay:
            return body._replace(context=f"{lines[0]}\n{body.context}".strip())
    return heading


def split_heading(lines: list[str], near: Heading, vocabulary: Vocabulary, *, reread: bool) -> tuple[str, str]:
    """Return the question and context of a whole dialog. With `reread`, a question further up beats a mere title."""
    if reread and not near.asks and (whole := _heading(lines, False, vocabulary)).asks and not near.framed:
        return whole.question, whole.context
    at = next((index for index in reversed(range(len(lines))) if near.line and lines[index].strip() == near.line), None)
    return near.question, _context(lines, at, near.rest, vocabulary)


def is_tab_row(line: str, vocabulary: Vocabulary) -> bool:
    """Whether the line names the pages of a form, the last of which submits it."""
    is_words = "  " in line and len(line) < 2 * _TITLE_CHARACTERS and not re.search(r"[!-/:-@\[-`{-~]", line)
    return is_words and line.rstrip(" →").rpartition(" ")[2].istitle() and bool(_LAST_TAB(vocabulary).search(line))


def without_ticks(line: str, vocabulary: Vocabulary) -> str:
    """Remove the marks that a form's tabs gain as its pages are answered."""
    return "  ".join(re.findall(r"\w+(?: \w+)*", line)) if is_tab_row(line, vocabulary) else line


def without_hints(text: str, vocabulary: Vocabulary) -> str:
    """Remove instructions such as "(Use arrow keys)" from the end of `text`. Anything else there may be decided on."""
    floor = max(len(text) - _HINT_CHARACTERS, 0)
    if text.endswith((")", "]")) and (page := PAGE_COUNT(vocabulary).search(text, floor)) and page.end() == len(text):
        text = text[: page.start()]
    ends = (text.rfind(mark + " ", floor) for mark in vocabulary["question_marks"] + vocabulary["colons"])
    if (end := max(ends)) > 0 and text[end - 1] != " " and _is_only_about_keys(text[end + 1 :], vocabulary):
        return text[: end + 1]
    if not text.endswith((")", "]")) and not any(mark in text for mark in ("…", *vocabulary["hint_marks"])):
        return text  # most rows, and much faster than the search
    while group := _TRAILING_GROUP(vocabulary).search(text, floor):
        is_bare_mark = len(group[0].strip()) == 1
        is_instruction = _INSTRUCTION(vocabulary).match(group[0]) and KEY_HINT(vocabulary).search(group[0])
        if not (is_bare_mark or is_instruction or "".join(vocabulary["arrows"][:2]) in group[0]):
            break
        text = text[: group.start()]
    return text


def _is_only_about_keys(text: str, vocabulary: Vocabulary) -> bool:
    """Whether the text tells how a list is worked and nothing else, as "Use arrow keys or type to search" does."""
    words = {*_WORD.findall(text.casefold())}
    is_hint = KEY_HINT(vocabulary).search(text) or text.lstrip().startswith("(")
    is_phrase = len(words) > 2 or any(f" {word} " in text for word in vocabulary["linking_words"])
    return bool(is_hint and is_phrase and words) and words <= {*vocabulary["picking_words"]} and not _DIGIT.search(text)


def has_doubtful_wrap(layout: Layout, top: int, stop: int) -> bool:
    """Whether the program broke a line at the very edge, so that a space may or may not have stood there."""
    return any(
        y not in layout.frame.wrapped
        and (joiner := layout.joiner(y)) is not None
        and (not joiner or row.width >= (row.right_border or layout.frame.size.cols) - 1)
        for y, row in enumerate(layout.rows[top : stop - 1], top)
    )


def _heading(lines: list[str], framed: bool, vocabulary: Vocabulary) -> Heading:
    has_tabs = any(is_tab_row(line, vocabulary) for line in lines[:2])
    index, question, rest = _pick_question(lines, framed, vocabulary)
    line = "" if index is None else lines[index].strip()
    question, rest = without_hints(question, vocabulary), without_hints(rest, vocabulary)
    rest = "" if _is_only_about_keys(rest, vocabulary) else rest
    ends = vocabulary["question_marks"] + vocabulary["colons"]
    if line.startswith("? ") and _SENTENCE.fullmatch(rest) and not KEY_HINT(vocabulary).search(rest):
        question, rest = f"{question} {rest}", ""  # a library's question is all of its line
    elif not question.endswith(ends) and (typed := _AFTER_HINT_MARK(vocabulary).search(question)):
        question, rest = question[: typed.start()].rstrip(), typed[0].lstrip()  # such as the filter of a list
    if has_tabs and is_tab_row(line, vocabulary):
        index, question, line = None, "Review the answers", ""
    asks = ASKING_MARK(vocabulary).match(line) or question.endswith(ends)
    return Heading(question, _context(lines, index, rest, vocabulary), bool(asks), framed, line, rest, has_tabs)


def _context(lines: list[str], question_at: int | None, rest: str, vocabulary: Vocabulary) -> str:
    kept = lines if question_at is None else [*lines[:question_at], *[rest] * bool(rest), *lines[question_at + 1 :]]
    if kept and kept[-1].lstrip().startswith("("):
        bare = without_hints(kept[-1], vocabulary)  # a list may drop its hint at the first key
        kept = [*kept[:-1], bare] if _is_only_about_keys(kept[-1].removeprefix(bare), vocabulary) else kept
    return textwrap.dedent("\n".join(kept)).strip()


def own_rows_above(layout: Layout, first: int, count: int) -> range:
    """Return up to `count` rows above row `first`, but none above a library's question: those are an earlier one's."""
    rows = range(max(first - count, 0), first)
    marked = (y for y in reversed(rows) if ASKING_MARK(layout.vocabulary).match(layout.rows[y].raw))
    return range(next(marked, rows.start), first)


def undecorated(line: str) -> str:
    return _DECORATION.sub("", line.strip())


def _top(layout: Layout, first: int, column: int) -> tuple[int, bool]:
    """Return the dialog's first row, and whether a border, a rule or a fill marks it."""
    top = enclosure_top(layout, first, column)
    if top is not None and dialog_lines(layout, top, first):
        return top, True
    if top is not None and layout.rows[first].bars:
        return _loose_top(layout, top)[0], True  # the question stands above the box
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


def _is_one_remark(first: str, last: str) -> bool:
    """Whether a bracket that opens in the first row is closed at the end of the last."""
    return first.count("(") > first.count(")") and last.endswith(")") and last.count(")") > last.count("(")


def dialog_lines(layout: Layout, top: int, stop: int, *, printed_until: int = 0) -> list[str]:
    """Return the dialog's lines, with wrapped ones joined and the common indent removed.

    Rows above `printed_until` are plain output, which nothing but the terminal has wrapped.
    """
    lines: list[str] = []
    joiner, corners = None, "".join(layout.vocabulary["top_left_corners"])
    margin = min((row.indent for row in layout.rows[top:stop] if row.content), default=0)
    in_box = stop < len(layout.rows) and bool(layout.rows[stop].bars)
    for y in range(top, stop):
        row = layout.rows[y]
        if row.is_rule and (y == top or not row.text.isascii()):
            title = _border_title(row.text)
            lines += [title] if title and (y == top or any(map(str.isalpha, title))) else []
        elif row.is_rule or (row.bars and not in_box and row.raw[row.bars[0]] == "|"):  # a table in a command
            lines.append((row.text if row.is_rule else row.raw)[min((margin, *row.bars, row.indent)) :])
        elif row.content and joiner is not None:
            lines[-1] += joiner + row.content
        elif row.content:
            inside = min(row.bars[-1] + 2, row.indent) if row.bars else 0  # the text may touch the border
            text = row.text[max(margin, inside) :].lstrip(corners)
            lines.append(without_ticks(text, layout.vocabulary))
        # A question is a line of its own, however full the row before it.
        starts_question = y + 2 == stop and layout.main_style(y, 0) != layout.main_style(y + 1, 0)
        if _is_one_remark(row.content, layout.rows[stop - 1].content):
            starts_question = False  # a hint in several styles runs on
        elif starts_question and y in layout.frame.wrapped:
            starts_question = layout.style_at(y, len(row.raw) - 1) != layout.style_at(y + 1, 0)
        ends_line = y < printed_until and not row.bars and y not in layout.frame.wrapped
        joiner = None if starts_question or ends_line or not row.content else layout.joiner(y)
    return lines


def _pick_question(lines: list[str], framed: bool, vocabulary: Vocabulary) -> tuple[int | None, str, str]:
    """Return the index of the question's line, the question, and the rest of that line."""
    if not lines:
        return None, "", ""
    last = len(lines) - 1
    if lines[last].endswith(vocabulary["question_marks"]):
        return last, undecorated(lines[last]), ""
    order = range(len(lines)) if framed else range(last, -1, -1)
    is_tagged = not framed and _TAGGED_QUESTION(vocabulary).search(lines[last]) and _is_prose(lines[last])
    is_step = not framed and _is_latest_step(lines, vocabulary)
    if is_tagged or is_step or ASKING_MARK(vocabulary).match(lines[last]):  # what stands above it has been answered
        order = range(last, last + 1)
    elif not framed and (answered := [n for n in range(last) if _ANSWERED(vocabulary).search(lines[n])]):
        order = range(last, answered[-1], -1)
    for index in order:
        if lines[index].endswith(vocabulary["question_marks"]) and _is_prose(lines[index]):
            return index, undecorated(lines[index]), ""
    for index in order:
        found = _QUESTION(vocabulary).fullmatch(undecorated(lines[index]))
        if found and _is_prose(lines[index]) and not _NAMES_MARK(vocabulary).search(found[1] or found[3]):
            return index, found[1] or found[3], found[2] or found[4] or ""
    starts_asking = ASKING_MARK(vocabulary).match(lines[last]) or ASKING_VERB(vocabulary).match(lines[last])
    if lines[last].endswith(vocabulary["colons"]) or starts_asking:
        return last, undecorated(lines[last]), ""
    # Instructions or notes may stand between a marked question and its options, if it shows no answer.
    marked = next((n for n in range(last, -1, -1) if ASKING_MARK(vocabulary).match(lines[n])), None)
    if marked is not None and (KEY_HINT(vocabulary).search(lines[last]) or _is_open(lines[marked], vocabulary)):
        return marked, undecorated(lines[marked]), ""
    titles = (n for n in order if len(lines[n]) <= _TITLE_CHARACTERS and not (framed and lines[n].startswith("- ")))
    index = next(titles, order[0])
    return index, undecorated(lines[index]), ""


def _is_open(line: str, vocabulary: Vocabulary) -> bool:
    """Whether a library's question ends in a hint on how to work a list, which its answer would have replaced."""
    hint = line[line.rfind(" (") :][-_HINT_CHARACTERS:] if line.endswith(")") else ""
    return bool(tick_key(hint, vocabulary) or tells_how_to_choose(hint, vocabulary))


def _is_latest_step(lines: list[str], vocabulary: Vocabulary) -> bool:
    """Whether the last line and the questions above it have a tag in the margin, as " db   Pick a database" has."""
    steps = [*filter(_QUESTION(vocabulary).fullmatch, lines[:-1]), lines[-1]]
    ends = {found and found.end() for found in map(_MARGIN_TAG.match, steps)}
    return len(steps) > 1 and len(ends) == 1 and None not in ends


def _is_prose(line: str) -> bool:
    """Whether the line is no command, no part of a diff and no library's mark, which may hold a question mark too."""
    return not re.match(r"\s*(?:[$#>+-]\s|\d+\s|\?$)", line)


def _border_title(rule: str) -> str:
    """Return the words in a box's border, without the brackets of "[ Setup ]"."""
    title = found[0] if (found := _BORDER_TITLE.search(rule)) else ""
    return title if "[" in title else title.rstrip(" ]")
