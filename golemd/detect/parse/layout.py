"""A frame's rows as parts of a layout: borders, rules, indents, fills and wrapped lines."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from golemd.detect.parse.panes import main_pane_rows
from golemd.terminal.frame import PLAIN, Frame, Style, width

_BARS = "│┃║╎┆┊▌▐▎▏▕▍"
_CORNERS = "╭╮╰╯┌┐└┘╔╗╚╝┏┓┗┛├┤╠╣╹╻"
TOP_CORNERS = "╭┌╔┏"
_LEFT_BORDER = re.compile(rf"(?:[ ▒░]*[{_BARS}](?: {{0,4}}[{_BARS}])*)?")
_RIGHT_BORDER = re.compile(rf"(?: *[{_BARS}█▒░])+$")
_ASCII_BORDERS = re.compile(r"( *)\|( .* )\|")
_STROKES = "─━═▀▄▔▁╌╍┄┅┈"
_RULE = re.compile(
    rf" *(?:[{_CORNERS}+][{_STROKES}-]|[{_STROKES}]{{2}}.*[{_STROKES}]{{4}}|[-=_]{{12,}}$)| *[{_CORNERS}]$"
)
_DASHED = re.compile("[╌╍┄┅┈]{4}")
_WRAP_MARGIN = 5  # padding that a program may keep to the right of wrapped text

KEY_NAME = (
    r"(?:(?:ctrl|alt|shift|cmd|meta)[+-]\S+|esc(?:ape)?|enter|return|tab|space|\^[a-z]|[↑↓←→⇆⏎↵⇥][↑↓←→/]*)(?![^\W\d])"
)
KEY_HINT = re.compile(rf"(?<![^\W\d]){KEY_NAME}|arrow keys", re.IGNORECASE)
QUESTION_MARKS = "?？؟"
COLONS = ":："


@dataclass(frozen=True)
class Row:
    raw: str
    text: str  # with the side borders blanked, so that its indexes are those of `raw`
    indent: int
    bars: tuple[int, ...]  # where its left borders are
    right_border: int | None  # a column
    is_rule: bool

    @property
    def content(self) -> str:
        return "" if self.is_rule else self.text[self.indent :]

    @property
    def is_dashed(self) -> bool:
        return self.is_rule and bool(_DASHED.search(self.text))


class Layout:
    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.rows = [_parse(row) for row in main_pane_rows(frame)]
        self.filled_rows = [y for y, row in enumerate(self.rows) if row.content]

    def style_at(self, y: int, x: int) -> Style:
        styles = self.frame.styles(y)
        return styles[x] if x < len(styles) else PLAIN

    def main_style(self, y: int, start: int, stop: int | None = None) -> Style:
        """The style of most of the visible characters in that part of the row."""
        pairs = zip(self.rows[y].text[start:stop], self.frame.styles(y)[start:stop], strict=False)
        counts = Counter(style for character, style in pairs if character != " ")
        return counts.most_common(1)[0][0] if counts else PLAIN

    def filled_below(self, y: int) -> list[int]:
        return [other for other in self.filled_rows if other > y]

    def joiner(self, y: int) -> str | None:
        """What joins the next row to this one if this one was wrapped: a space, or nothing inside a word."""
        row = self.rows[y]
        following = self.rows[y + 1].content if y + 1 < len(self.rows) else ""
        if not following or not row.content:
            return None
        used = width(row.text)
        if y in self.frame.wrapped:
            return " " if used < self.frame.size.cols or self.rows[y + 1].indent else ""
        edge = row.right_border or self.frame.size.cols
        edge -= min(_WRAP_MARGIN, (edge - row.indent) // 8)
        first_word, last_word = following.split()[0], row.content.split()[-1]
        if width(first_word[0]) == 2:  # such scripts break anywhere
            return "" if used + 2 > edge else None
        if used + 1 + width(first_word) <= edge:
            return None
        too_long_to_keep_whole = width(last_word + first_word) > edge - row.indent
        return "" if used >= edge and too_long_to_keep_whole else " "

    def cursor_line(self) -> tuple[int, str]:
        """The row on which the cursor's line starts, and the line up to the cursor."""
        frame = self.frame
        y, line = frame.cursor_row, frame.before_cursor
        while y and (y - 1 in frame.wrapped or self._is_wrapped_by_editor(y - 1)):
            y -= 1
            rest = line if y in frame.wrapped else line.removeprefix("> ")  # it may repeat its prompt mark
            line = frame.rows[y] + " " * (frame.size.cols - width(frame.rows[y])) + rest
        return y, line

    def _is_wrapped_by_editor(self, y: int) -> bool:
        """A line editor may break a long line itself, at the margin."""
        frame, row = self.frame, self.rows[y]
        if not frame.bracketed_paste or row.is_rule or row.bars or width(row.raw) < frame.size.cols - 1:
            return False
        style = self.style_at(y, len(row.raw) - 1)
        return style != PLAIN and style == self.style_at(y + 1, 0) and frame.before_cursor != "> "


@lru_cache(maxsize=4096)
def _parse(raw: str) -> Row:
    boxed = _ASCII_BORDERS.fullmatch(raw)
    text = f"{boxed[1]}│{boxed[2]}│" if boxed else raw
    left = _LEFT_BORDER.match(text)
    start = left.end() if left else 0
    bars = tuple(x for x in range(start) if text[x] in _BARS)
    right = _RIGHT_BORDER.search(text, start) if bars else None
    right_border = None
    if right:
        first_bar = len(text) - len(right[0].lstrip())
        text, right_border = text[: right.start()], width(text[:first_bar])
    text = (" " * start + text[start:]).rstrip()
    return Row(raw, text, len(text) - len(text.lstrip()), bars, right_border, bool(_RULE.match(text)))
