"""Making a prompt library's question of several rows read like any other, for detectors and for typing alike."""

import re
from dataclasses import replace

from golemd.detect.parse.layout import MAX_QUESTION_ROWS, Layout
from golemd.terminal.frame import PLAIN, Frame

_COUNTER = re.compile(r" ?\((\d{1,4}+)(?:/\d{1,4}+)?\) ")


def with_plain_question(frame: Frame) -> Frame:
    """Return the frame with the cursor where typed text goes, and with no count of that text before it."""
    y = frame.cursor_row
    near = frame.rows[max(y - MAX_QUESTION_ROWS, 0) : y + 1]
    if frame.alternate_screen or not any(row.startswith("? ") for row in near):
        return frame
    layout = Layout(frame)
    if not frame.cursor_visible:
        return _with_cursor_on_last_row(layout)
    return _without_counter(layout) or _with_cursor_caught_up(layout)


def _with_cursor_on_last_row(layout: Layout) -> Frame:
    """Move a hidden cursor that was left inside the question, or under it by a list of tasks that draws it."""
    frame, last = layout.frame, layout.filled_rows[-1]
    is_inside = layout.start_of_question(last) <= frame.cursor_row < last
    is_under = frame.cursor_row == last + 1 and not frame.before_cursor and _is_unanswered(layout, last)
    is_under = is_under and any(row.content.startswith(layout.vocabulary["spinners"]) for row in layout.rows[:last])
    if layout.drawn_caret or not (is_inside or is_under):
        return frame
    row = frame.rows[last]
    is_typed_in = is_under and layout.style_at(last, len(row) - 1) == PLAIN
    return replace(frame, cursor_row=last, before_cursor=row + " " * (not is_typed_in))


def _is_unanswered(layout: Layout, y: int) -> bool:
    """Whether the row is a bold question with a coloured mark. Its answer would be in colour too."""
    row, mark, words = layout.rows[y].raw, layout.style_at(y, 0), layout.style_at(y, 2)
    return (
        row.startswith("? ")
        and bool(mark.foreground)
        and words.bold
        and not layout.style_at(y, len(row) - 1).foreground
    )


def _with_cursor_caught_up(layout: Layout) -> Frame:
    """Libraries count characters to place the cursor, and so miss the columns that a break at a blank has skipped."""
    frame, y = layout.frame, layout.frame.cursor_row
    broken = (other for other in range(layout.start_of_question(y), y) if other not in frame.wrapped)
    skipped = sum(frame.size.cols - layout.rows[other].width for other in broken)
    whole = frame.rows[y].ljust(len(frame.styles(y)))
    return replace(frame, before_cursor=whole) if 0 < len(whole) - len(frame.before_cursor) <= skipped else frame


def _without_counter(layout: Layout) -> Frame | None:
    """Blank a count of characters, such as "(12) ", that starts the answer on the row under the question."""
    frame, y = layout.frame, layout.frame.cursor_row
    if not (y and (counter := _COUNTER.match(frame.before_cursor)) and y - 1 not in frame.wrapped):
        return None
    if not frame.rows[layout.start_of_question(y - 1)].startswith("? "):
        return None
    if int(counter[1]) > max(len(frame.rows[y]), len(frame.before_cursor)) - counter.end():
        return None  # it counts more than has been typed, and so is a default
    row, before_cursor = (" " * counter.end() + text[counter.end() :] for text in (frame.rows[y], frame.before_cursor))
    return replace(frame, rows=(*frame.rows[:y], row.rstrip(), *frame.rows[y + 1 :]), before_cursor=before_cursor)
