"""Seeing through a multiplexer such as tmux, which draws any program on the alternate screen, over a status line."""

import re
from dataclasses import replace

from golemd.detect.parse.split import active_pane
from golemd.terminal.frame import Frame

_WINDOW_LIST = re.compile(r"\[[^\]]{1,40}\]? ?\d{1,3}:\S")  # tmux's own, which shows it through ssh too
_MAX_FOOTER_ROWS = 8
_PAGER_PROMPTS = (":", "(END)")


def pane_of(frame: Frame, *, is_multiplexer: bool) -> tuple[Frame, Frame]:
    """Return the frame as the program with the keyboard has drawn it, as far as that can be told, and all panes."""
    last = len(frame.rows) - 1
    if not frame.alternate_screen or not last:
        return frame, frame
    bars = [y for y in (last, 0) if y != frame.cursor_row and _is_bar(frame, y)][:1]
    if not (is_multiplexer or any(_WINDOW_LIST.match(frame.rows[y]) for y in bars)):
        return frame, frame
    if bars == [0] and not _WINDOW_LIST.match(frame.rows[0]):
        bars = []  # the title of an editor
    rows, styled = (
        tuple("" if y in bars else row for y, row in enumerate(each)) for each in (frame.rows, frame.styled_rows)
    )
    window, bottom = replace(frame, rows=rows, styled_rows=styled, is_pane=True), last - (last in bars)
    if pane := active_pane(window, range(0 in bars, bottom + 1)):
        bottom = len(pane.rows) - 2
    pane = pane or window
    return pane if _is_page(pane, bottom) else replace(pane, alternate_screen=False, application_keys=False), window


def _is_bar(frame: Frame, y: int) -> bool:
    styles = frame.styles(y)
    return len(styles) >= frame.size.cols - 8 and bool(styles.at(0).fill and styles.at(-1).fill)


def _is_page(frame: Frame, bottom: int) -> bool:
    """Whether a full-screen program has drawn it. Line by line, a screen fills from the top down to the cursor."""
    y = frame.cursor_row
    if y == bottom and frame.cursor_visible:
        return frame.before_cursor in _PAGER_PROMPTS or frame.styles(y).at(0).inverse
    if y == bottom and frame.rows[y] and _is_bar(frame, y - 1):
        return True  # an editor asks under its status line
    reaches_bottom = any(frame.rows[other] for other in (bottom - 1, bottom) if other > y)
    is_far = bottom - y > _MAX_FOOTER_ROWS or (frame.cursor_visible and not frame.before_cursor.endswith(" "))
    return (reaches_bottom and (is_far or _is_bar(frame, bottom - 1))) or (_is_bar(frame, 0) and _is_bar(frame, bottom))
