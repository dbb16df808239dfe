"""A frame's rows as parts of a layout: borders, rules, indents, fills and wrapped lines."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from golemd.detect.parse.boxed_buttons import with_bracketed_buttons
from golemd.detect.parse.caret import BLOCK_CARET, find_drawn_caret
from golemd.detect.parse.colours import is_dim
from golemd.detect.parse.panes import main_pane_rows
from golemd.detect.parse.rejected import with_question_reopened
from golemd.detect.parse.stale import without_stale_options
from golemd.detect.parse.tables import without_column_lines
from golemd.terminal.frame import PLAIN, Frame, Style, row_styles, width
from golemd.vocabulary import DEFAULT, Vocabulary, pattern

_BARS = "{dividers}{bars}"
_CORNERS = "{top_left_corners}{top_right_corners}{bottom_left_corners}{left_joints}{other_corners}"
_STROKES = "{strokes}{dashes}"
_LEFT_BORDER = pattern(rf"(?:[ {{shades}}]*[{_BARS}](?: {{0,4}}[{_BARS}])*)?")
_ASCII_BORDERS = re.compile(r"( *)\|( .* )\|")
_INNER_ASCII_BORDERS = re.compile(r" \|( .* )\| ")
_RULE = pattern(
    rf" *(?:[{_CORNERS}+][{_STROKES}-]|[{_STROKES}]{{2}}.*[{_STROKES}]{{4}}|[-=_]{{12,}}$)| *[{_CORNERS}]$"
    rf"| *[{{top_left_corners}}].*[{_STROKES}{{left_joints}}][{{top_right_corners}}]$"  # a title fills it
)
_DASHED = pattern("[{dashes}]{4}")
COLOURED_TICK = re.compile("▐([X●])▌(?= \\S)")  # a box or a radio button, which is set if it is bright
MAX_QUESTION_ROWS = 12
_MAX_ROWS_BELOW_CARET = 4
_WRAP_MARGIN = 5  # padding that a program may keep to the right of wrapped text


@dataclass(frozen=True)
class Row:
    raw: str
    text: str  # with the side borders blanked, so that its indexes are those of `raw`
    indent: int
    bars: tuple[int, ...]  # where its left borders are
    right_border: int | None  # a column
    is_rule: bool  # a horizontal line
    is_dashed: bool  # a dashed rule
    content: str  # its text without the indent; empty for a rule
    width: int  # of its text, in columns


@dataclass(frozen=True)
class Layout:
    frame: Frame
    vocabulary: Vocabulary = DEFAULT

    @cached_property
    def rows(self) -> tuple[Row, ...]:
        rows = with_bracketed_buttons(main_pane_rows(self.frame, self.vocabulary), self.vocabulary)
        rows = without_stale_options(with_question_reopened(rows, self.vocabulary), self.vocabulary)
        rows = rows if self.frame.cursor_visible else without_column_lines(rows, self.vocabulary)
        return tuple([_parse(row, self.vocabulary) for row in rows])

    @cached_property
    def filled_rows(self) -> tuple[int, ...]:
        return tuple([y for y, row in enumerate(self.rows) if row.content])

    @cached_property
    def drawn_caret(self) -> tuple[int, int] | None:
        caret = find_drawn_caret(self.frame) or self.frame.blinked_caret
        if caret and self.frame.rows[caret[0]] and not self.rows[caret[0]].raw:  # a dialog has hidden that row
            shown = tuple(styled * bool(row.raw) for styled, row in zip(self.frame.styled_rows, self.rows, strict=True))
            caret = find_drawn_caret(replace(self.frame, styled_rows=shown)) or self.frame.blinked_caret
        return None if caret and self._is_behind_dialog(*caret) else caret

    def _is_behind_dialog(self, y: int, x: int) -> bool:
        """Whether the cell is on the page that a floating dialog covers, and whose text has been left out."""
        row = self.rows[y]
        return bool(self.frame.rows[y][: x + 1].strip()) and bool(row.bars) and x < row.bars[0]

    @cached_property
    def caret(self) -> tuple[int, int] | None:
        """The row and index of the cursor, or of a caret that is drawn in its place near the end of the text."""
        if self.frame.cursor_visible:
            return self.frame.cursor_row, len(self.frame.before_cursor)
        drawn, frame = self.drawn_caret, self.frame
        is_asked_below = frame.cursor_row == len(self.rows) - 1 and frame.before_cursor == frame.rows[-1]
        if drawn and drawn[0] < frame.cursor_row and is_asked_below and frame.rows[-1].endswith("?"):
            return None  # that cell only marks something on the page
        return drawn if drawn and len(self.filled_below(drawn[0])) <= _MAX_ROWS_BELOW_CARET else None

    def style_at(self, y: int, x: int) -> Style:
        return self.frame.styles(y).at(x)

    def main_style(self, y: int, start: int, stop: int | None = None) -> Style:
        """Return the style of most of the visible characters in that part of the row."""
        return _main_style(self.rows[y].text, self.frame.styled_rows[y], start, stop)

    def is_dim(self, y: int, start: int) -> bool:
        """Whether the row is dim from `start` on. A label with a long, dim description beside it is not."""
        return is_dim(self.style_at(y, start)) and is_dim(self.main_style(y, start))

    def filled_below(self, y: int) -> list[int]:
        return list(self.filled_rows[bisect_right(self.filled_rows, y) :])

    def joiner(self, y: int) -> str | None:
        """Return what joins row `y` to the next: a space, "" inside a word, or None if the row was not wrapped."""
        if y not in self._joiners:
            self._joiners[y] = self._find_joiner(y)
        return self._joiners[y]

    def run_on(self, rows: Iterable[int]) -> str:
        """Return the text of those rows as one line. A word that the terminal has broken is whole again."""
        ends = ((y, self.joiner(y) if y in self.frame.wrapped else None) for y in rows if y < len(self.rows))
        return "".join(self.rows[y].content + ("" if end == "" else " ") for y, end in ends).rstrip()

    @cached_property
    def _joiners(self) -> dict[int, str | None]:
        return {}

    def _find_joiner(self, y: int) -> str | None:
        row = self.rows[y]
        following = self.rows[y + 1].content if y + 1 < len(self.rows) else ""
        used = row.width
        if not following or not row.content or (used > self.frame.size.cols and y not in self.frame.wrapped):
            return None  # only a row that has been unwrapped is wider than the screen
        if y in self.frame.wrapped:
            blanks = self.frame.size.cols - used + self.rows[y + 1].indent
            return " " * (blanks if blanks <= _WRAP_MARGIN else 1)  # more than a few are padding
        if self.rows[y + 1].raw.startswith("? "):
            return None  # a library's next question
        edge = row.right_border or self.frame.size.cols
        edge -= min(_WRAP_MARGIN, (edge - row.indent) // 8)
        first_word, last_word = following.split(maxsplit=1)[0], row.content.rsplit(maxsplit=1)[-1]
        if width(first_word[0]) == 2:  # such scripts break anywhere
            return "" if used + 2 > edge else None
        if used + 1 + width(first_word) <= edge:
            return None
        too_long_to_keep_whole = width(last_word + first_word) > edge - row.indent
        return "" if used >= edge and too_long_to_keep_whole else " "

    def cursor_line(self) -> tuple[int, str]:
        """Return the row on which the cursor's line starts, and the line up to the cursor."""
        return self._cursor_line

    def caret_line(self) -> tuple[int, str]:
        """Return the same for the caret, where the program draws one in place of the cursor."""
        if self.frame.cursor_visible or not self.caret:
            return self._cursor_line
        y, x = self.caret
        return self._line_up_to(y, self.rows[y].text[:x].ljust(x))

    def typing_line(self) -> tuple[int, str]:
        """Return the caret's line without the rows that a library has broken off, which an answer may part from it."""
        if self.frame.cursor_visible or not self.caret:
            return self._line_up_to(self.frame.cursor_row, self._before_cursor, joins_question=False)
        y, x = self.caret
        return self._line_up_to(y, self.rows[y].text[:x].ljust(x), joins_question=False)

    @cached_property
    def _cursor_line(self) -> tuple[int, str]:
        return self._line_up_to(self.frame.cursor_row, self._before_cursor)

    @property
    def _before_cursor(self) -> str:
        """The text before the cursor, with blanks for a page that is behind a floating dialog."""
        before, row = self.frame.before_cursor, self.rows[self.frame.cursor_row]
        left = row.bars[0] if row.bars and row.bars[0] < len(before) and row.raw[: row.bars[0]].isspace() else 0
        return " " * left + before[left:]

    def _line_up_to(self, y: int, end: str, *, joins_question: bool = True) -> tuple[int, str]:
        frame, parts = self.frame, [end]
        top = self.start_of_question(y) if joins_question and end.strip() and not frame.alternate_screen else y
        while y and (y > top or y - 1 in frame.wrapped or self._is_wrapped_by_editor(y - 1)):
            y -= 1
            if y not in frame.wrapped:  # it may repeat its prompt mark
                parts[-1] = parts[-1].removeprefix("> ")
            blanks = frame.size.cols - width(frame.rows[y])
            parts.append(frame.rows[y] + " " * (blanks if y in frame.wrapped else min(blanks, 1)))
        return y, "".join(reversed(parts))

    def start_of_question(self, last: int) -> int:
        """Return the first row of a prompt library's question that it has broken to end on row `last`, or `last`.

        Each break must fall in the question's words, its faint default or a plain remark. An answer has another style.
        """
        y, edges = last, list[tuple[int, int]]()
        while not self.rows[y].raw.startswith("? "):
            if not y or last - y == MAX_QUESTION_ROWS or not (self.rows[y].content and self.rows[y - 1].content):
                return last
            edges += (y, self.rows[y].indent), (y - 1, len(self.rows[y - 1].raw) - 1)
            y -= 1
        own = self.style_at(y, 2)
        opens, closes = (self._last_place(mark, y, last) for mark in "()")  # a typed answer may follow the default
        has_remark = own != PLAIN and self.frame.bracketed_paste and all(map(self._is_full, range(y, last)))
        styles = ((self.style_at(*edge), opens <= edge <= closes) for edge in edges)
        is_whole = all(
            style == own or (style.faint and is_default) or (style == PLAIN and has_remark)
            for style, is_default in styles
        )
        if not is_whole or (own == PLAIN and self.style_at(y, 0) == PLAIN):
            return last
        # Only where the question's own style sets it apart may a row end early, at a blank or a newline.
        return y if own.bold or all(map(self._is_full, range(y, last))) else last

    def _is_full(self, y: int) -> bool:
        return self.rows[y].width >= self.frame.size.cols - 1

    def _last_place(self, mark: str, first: int, last: int) -> tuple[int, int]:
        """Return the row and index of the last `mark` in those rows, or a place before them."""
        places = ((y, self.rows[y].raw.rfind(mark)) for y in range(first, last + 1) if mark in self.rows[y].raw)
        return max(places, default=(-1, 0))

    def _is_wrapped_by_editor(self, y: int) -> bool:
        """Whether a line editor, and not the terminal, broke a long line at the end of row `y`."""
        frame, row = self.frame, self.rows[y]
        if not frame.bracketed_paste or row.is_rule or row.bars or width(row.raw) < frame.size.cols - 1:
            return False
        style = self.style_at(y, len(row.raw) - 1)
        return style != PLAIN and style == self.style_at(y + 1, 0) and frame.before_cursor != "> "


@lru_cache(maxsize=1024)
def _main_style(text: str, styled: str, start: int, stop: int | None) -> Style:
    return row_styles(styled).most_common(text, start, stop)


@lru_cache(maxsize=256)
def _right_edge(vocabulary: Vocabulary) -> str:
    return " " + "".join(glyph for key in ("dividers", "bars", "scroll_bars", "shades") for glyph in vocabulary[key])


@lru_cache(maxsize=4096)
def _parse(raw: str, vocabulary: Vocabulary) -> Row:
    raw = COLOURED_TICK.sub("   ", raw)
    boxed = _ASCII_BORDERS.fullmatch(raw)
    inner = boxed and _INNER_ASCII_BORDERS.fullmatch(boxed[2])
    text = f"{boxed[1]}│ │{inner[1]}│ │" if boxed and inner else f"{boxed[1]}│{boxed[2]}│" if boxed else raw
    left = _LEFT_BORDER(vocabulary).match(text)
    start = left.end() if left else 0
    bars = tuple(x for x in range(start) if text[x] in vocabulary["dividers"] + vocabulary["bars"])
    right_border = None
    inside = text[start:].rstrip(_right_edge(vocabulary))
    if bars and text[start + len(inside) :].rstrip() not in ("", BLOCK_CARET, " " + BLOCK_CARET):
        edge = text[start + len(inside) :]  # a list's scroll bar may come before the border
        first_bar = len(text) - len(edge.lstrip(" " + "".join(vocabulary["shades"])) or edge.lstrip())
        text, right_border = text[: start + len(inside)], width(text[:first_bar])
    text = (" " * start + text[start:]).rstrip()
    is_rule = bool(_RULE(vocabulary).match(text))
    is_dashed = is_rule and bool(_DASHED(vocabulary).search(text))
    indent = len(text) - len(text.lstrip())
    return Row(raw, text, indent, bars, right_border, is_rule, is_dashed, "" if is_rule else text[indent:], width(text))
