"""Finding where a prompt library means its cursor to be, once its question takes several rows.

Libraries count characters to place it, and leave out the columns that a break at a blank or a newline skips.
"""

from dataclasses import replace

from golemd.detect.parse.layout import MAX_QUESTION_ROWS, Layout
from golemd.terminal.frame import Frame


def with_cursor_behind_question(frame: Frame) -> Frame:
    """Return the frame with the cursor at the end of such a question, if it has fallen short of that."""
    y = frame.cursor_row
    near = frame.rows[max(y - MAX_QUESTION_ROWS, 0) : y + 1]
    if frame.alternate_screen or not any(row.startswith("? ") for row in near):
        return frame
    layout = Layout(frame)
    if not frame.cursor_visible:
        last = layout.filled_rows[-1]
        is_inside = layout.start_of_question(last) <= y < last and not layout.drawn_caret
        return replace(frame, cursor_row=last, before_cursor=frame.rows[last]) if is_inside else frame
    broken = (other for other in range(layout.start_of_question(y), y) if other not in frame.wrapped)
    skipped = sum(frame.size.cols - layout.rows[other].width for other in broken)
    whole = frame.rows[y].ljust(len(frame.styles(y)))
    return replace(frame, before_cursor=whole) if 0 < len(whole) - len(frame.before_cursor) <= skipped else frame
