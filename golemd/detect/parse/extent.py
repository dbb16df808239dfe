"""How far up a prompt's context reaches. In doubt it reaches further, since too little would hide what is decided."""

import re
from typing import NamedTuple

from golemd.detect.parse.layout import Layout
from golemd.terminal.frame import width
from golemd.vocabulary import pattern

_MESSAGE = pattern("[{message_marks}{agent_prompts}] ")
_LOWER_EDGE = pattern("[{bottom_left_corners}{left_joints}]")
_ASCII_RULE = re.compile(r"[-=_+]")


class Anchor(NamedTuple):
    """The line that the user last entered. What is asked now was printed after it."""

    start: str
    end: str = ""


class Bounds(NamedTuple):
    anchor: Anchor | None = None
    is_agent: bool = False  # a mark in the margin starts one of its messages, and is not an item of a list
    within_frame: bool = True  # a dialog's own frame ends the context
    may_have_top_rule: bool = True


class Extent(NamedTuple):
    top: int
    is_closed: bool  # something marks the top, so that nothing above it belongs
    anchor: str = ""  # the line at the top, if that is what marks it
    is_framed: bool = False  # the top is the dialog's own edge


def enclosure_top(layout: Layout, first: int, column: int) -> int | None:
    """Return the first row of the side bar or the fill that row `first` stands in, if it stands in one."""
    rows, y = layout.rows, first
    if rows[first].bars:
        bar = rows[first].bars[0]
        while y and (bar in rows[y - 1].bars or rows[y - 1].raw[bar : bar + 1] in layout.vocabulary["left_joints"]):
            y -= 1
        if not (y and rows[y - 1].raw[bar : bar + 1].strip() and rows[y - 1].indent <= bar):
            return y
        y -= 1
        while y and rows[y].raw[:1].isascii() and layout.joiner(y - 1) is not None:  # its question has wrapped
            y -= 1
        return y
    fill = layout.style_at(first - 1, column).fill if first else ""
    if not fill or fill == layout.style_at(0, column).fill:
        return None
    while y and fill in (layout.style_at(y - 1, column).fill, layout.style_at(y - 1, 0).fill):
        y -= 1
    return y


def dialog_extent(layout: Layout, first: int, column: int, bounds: Bounds) -> Extent:
    """Find the top of the dialog whose options or field start on row `first`."""
    rows, top = layout.rows, enclosure_top(layout, first, column)
    if top is not None and bounds.within_frame and any(row.content for row in rows[top:first]):
        hangs_from_text = rows[first].bars and rows[top].content and not rows[top].bars
        if rows[first].right_border and not rows[top].is_rule:  # a box whose top was not drawn
            return Extent(top + bool(hangs_from_text), False, is_framed=True)
        if not hangs_from_text:
            return Extent(top, top > 0 or rows[top].is_rule, is_framed=True)
    margin = None  # the least indent so far
    seeks_rule = bounds.within_frame and bounds.may_have_top_rule
    for y in range(first - 1, -1, -1):
        row = rows[y]
        if y - 1 in layout.frame.wrapped and not row.is_rule:
            continue
        if line := _anchored(layout, y, bounds.anchor):
            return Extent(y, True, line)
        if margin is not None and seeks_rule and _is_frame(layout, y, first, margin):
            return Extent(y, True, is_framed=True)
        if margin and bounds.is_agent and row.indent < margin and _MESSAGE(layout.vocabulary).match(row.content):
            return Extent(y, True)
        if row.content:
            indent = min((row.indent, *row.bars))
            margin = indent if margin is None else min(margin, indent)
    return Extent(0, False)


def output_extent(layout: Layout, first: int, bounds: Bounds) -> Extent:
    """Find the top of the output that a question on row `first` follows."""
    anchored = (
        Extent(y, True, line) for y in range(first - 1, -1, -1) if (line := _anchored(layout, y, bounds.anchor))
    )
    return next(anchored, Extent(0, False))


def printed_lines(layout: Layout, top: int, stop: int) -> list[str]:
    """Return the rows as the lines that were printed, joined where the terminal wrapped them."""
    frame = layout.frame
    rows = ((layout.rows[y].raw, y in frame.wrapped) for y in range(top, stop))
    return "".join(raw + (" " * (frame.size.cols - width(raw)) if wraps else "\n") for raw, wraps in rows).splitlines()


def _anchored(layout: Layout, y: int, anchor: Anchor | None) -> str:
    """Return the line that starts on row `y` if it is the anchor, and otherwise nothing."""
    if not anchor or y - 1 in layout.frame.wrapped or not layout.rows[y].raw.startswith(anchor.start[:1]):
        return ""
    stop = y + 1
    while stop - 1 in layout.frame.wrapped and stop < len(layout.rows):
        stop += 1
    line = "".join(printed_lines(layout, y, stop)).rstrip()
    return line if line.startswith(anchor.start) and line.endswith(anchor.end) else ""


def _is_frame(layout: Layout, y: int, first: int, margin: int) -> bool:
    """Whether row `y` is the dialog's top edge. A rule in a command is neither set out nor as wide as the window."""
    row = layout.rows[y]
    if not row.is_rule or row.is_dashed or row.bars or row.indent > margin:
        return False
    heads_other_box = layout.rows[y + 1].bars and not layout.rows[first].bars
    if heads_other_box or _LOWER_EDGE(layout.vocabulary).match(row.text, row.indent):
        return False  # a box or a table that was printed before
    is_set_out, spans_window = row.indent < margin, width(row.raw) >= layout.frame.size.cols - 2
    if _ASCII_RULE.match(row.text, row.indent):
        return is_set_out and spans_window
    heads_screen = y == 0 and all(width(other.raw) <= width(row.raw) for other in layout.rows[:first])
    return is_set_out or spans_window or heads_screen
