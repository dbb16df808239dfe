"""Giving a question its whole context, and saying when that cannot be known to be whole."""

import re
from collections.abc import Callable
from dataclasses import replace

from golemd.approval import refuses
from golemd.detect.detectors.verdict import Drawing, Question, normalized
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.dialog import (
    ASKING_MARK,
    Heading,
    dialog_lines,
    has_doubtful_wrap,
    split_heading,
    without_hints,
    without_ticks,
)
from golemd.detect.parse.extent import Bounds, Extent, dialog_extent, output_extent, printed_lines
from golemd.detect.parse.layout import Layout, Row
from golemd.detect.parse.notes import Notes, read_notes
from golemd.vocabulary import Vocabulary, pattern

_ELLIPSIS = pattern(r"(?<!\.\.){ellipses}\s*$", re.MULTILINE)  # a longer row of dots cuts nothing
_COUNT = pattern(r"\d (?:{line_words}|{hidden_words})")
_COUNTED_CUT = pattern(r"\d (?:{hidden_words} {line_words}|{line_words} {hidden_words}|{hidden_words} ?[(\]])")
_MARKED_CUT = pattern(r"(?:{ellipses}|[+(\[{scroll_marks}]) ?\+?\d++ (?:{line_words}|{hidden_words})\b")
_CUT_WORD = pattern(r"{cut_words}\b")
_SCROLLED_TEXT = pattern(r"[{strokes}] ?\d\d?%[{strokes}]")  # in the border under a curses dialog's text
_SUBJECT = pattern(r"\b{subject_words}\b", re.IGNORECASE)
_STEP_IN_LOG = re.compile(r"^[\W\d]{0,12}[A-Z](?:[a-z]{2,24}+(?<=ing) .*+|[a-z ]{1,24}+\.\.\.$)", re.MULTILINE)
_ONLY_LINES = re.compile(r"[\s\u2500-\u259f]*")
_MAX_HINT_ROWS = 3
_TITLE_LINES = 3  # a dialog with no more than this does not hold the plan that it asks about


def with_dialog_context(seen: Observation, question: Question, heading: Heading, first: int, column: int) -> Question:
    """Complete a question whose options or field start on row `first`."""
    vocabulary, own = seen.scene.vocabulary, seen.scene.layout
    points_above = _SUBJECT(vocabulary).search(heading.question) and heading.context.count("\n") < _TITLE_LINES
    is_inline = not seen.profile and bool(ASKING_MARK(vocabulary).match(heading.line))  # a prompt library draws no rule
    bounds = Bounds(seen.anchor, seen.profile is not None, not points_above, may_have_top_rule=not is_inline)
    layout, stop, extent = _find(seen, first, lambda layout, y: dialog_extent(layout, y, column, bounds))
    own_top = 0 if seen.profile or extent.is_framed else _row_of(heading.line, layout, stop)
    lines = dialog_lines(layout, extent.top, stop, printed_until=own_top)
    lines = _without_stale_drawing(lines, question, vocabulary)
    text, context = split_heading(lines, heading, vocabulary, reread=extent.is_closed)
    text = text if any(map(str.isalnum, text)) else ""  # a library's mark is all that is left of an empty question
    rows = layout.rows[extent.top : stop]
    below = "\n".join(row.text for row in own.rows[question.choices.last_row + 1 if question.choices else first :])
    near = context if heading.framed else heading.context
    if is_inline and question.options and not any(map(refuses, question.options)):
        near = _STEP_IN_LOG.sub("", near)  # above a plain choice, "Fetching..." is no command that was cut
    is_cut = (
        _ELLIPSIS(vocabulary).search(f"{text}\n{near}")
        or _admits_cut(f"{text}\n{context}\n{'' if question.form.scrolls else below}", vocabulary)
        or any(row.is_rule and _SCROLLED_TEXT(vocabulary).search(row.text) for row in rows)
        or (seen.profile and 0 < seen.profile.clips_at_rows <= len(rows) + sum(bool(r.bars) for r in own.rows[first:]))
        or (not extent.is_closed and (_may_go_on_above(layout) or _starts_inside_dialog(seen, rows)))
    )
    as_broken = _without_wrapped_hint(_as_the_program_broke_them(layout, extent.top, stop), vocabulary)
    as_broken = _without_stale_drawing(as_broken, question, vocabulary)
    drawn = "\n".join(without_hints(without_ticks(text, vocabulary), vocabulary) for text in as_broken)
    notes = read_notes(own, question.choices, question.form.buttons) if question.choices else Notes()
    is_doubtful = has_doubtful_wrap(layout, extent.top, stop)
    drawing = Drawing(drawn.strip("\n"), own.frame.size.cols, is_doubtful, extent.anchor, notes)
    return replace(question, text=text or question.text, context=context, partial=bool(is_cut), drawing=drawing)


def with_output_context(seen: Observation, question: Question, first: int) -> Question:
    """Complete a line question: its context is all that was printed above row `first` since the user's last line."""
    vocabulary = seen.scene.vocabulary
    layout, stop, extent = _find(seen, first, lambda layout, y: output_extent(layout, y, Bounds(seen.anchor)))
    lines = [line.rstrip() for line in printed_lines(layout, extent.top, stop) if not _ONLY_LINES.fullmatch(line)]
    if lines and lines[-1].endswith(question.text) and question.text not in question.line:
        lines.pop()  # the question stands above the cursor's line
    context = "\n".join(lines)
    is_cut = (
        _ELLIPSIS(vocabulary).search("\n".join(lines[-1:]))
        or _admits_cut(context, vocabulary)
        or (not extent.is_closed and _may_go_on_above(layout))
    )
    return replace(question, context=context, partial=bool(is_cut), drawing=Drawing(anchor=extent.anchor))


def _as_the_program_broke_them(layout: Layout, top: int, stop: int) -> list[str]:
    """Return those rows without rules, with the ones that the terminal wrapped joined."""
    ends = ((y, layout.joiner(y) if y in layout.frame.wrapped else None) for y in range(top, stop))
    texts = (layout.rows[y].text + ("\n" if end is None else end) for y, end in ends if not layout.rows[y].is_rule)
    return "".join(texts).rstrip("\n").splitlines()


def _without_stale_drawing(lines: list[str], question: Question, vocabulary: Vocabulary) -> list[str]:
    """Drop the start of a library's menu that stands above the menu again, as other output leaves it at a redraw."""
    marked = [n for n, line in enumerate(lines) if ASKING_MARK(vocabulary).match(line)]
    if not question.choices or len(marked) < 2:
        return lines

    def words(start: int, stop: int) -> str:
        return "".join(normalized(without_hints(line, vocabulary)) for line in lines[start:stop])

    own = words(start := marked.pop(), len(lines))
    for earlier in reversed(marked):
        is_unanswered = own.startswith(words(earlier, earlier + 1))
        if not (is_unanswered and (own + normalized("".join(question.options))).startswith(words(earlier, start))):
            break
        lines, start = lines[:earlier] + lines[start:], earlier
    return lines


def _without_wrapped_hint(rows: list[str], vocabulary: Vocabulary) -> list[str]:
    """Remove a hint on the keys that runs over the last rows. A list may drop it at the first key."""
    for count in range(2, min(_MAX_HINT_ROWS, len(rows)) + 1):
        if len(bare := without_hints(" ".join(rows[-count:]), vocabulary)) <= len(rows[-count]):
            return [*rows[:-count], bare]
    return rows


def _admits_cut(text: str, vocabulary: Vocabulary) -> bool:
    """Whether the text says that some of it is left out, as in "12 more lines"."""
    is_counted = _COUNT(vocabulary).search(text) and any(
        cut(vocabulary).search(text) for cut in (_COUNTED_CUT, _MARKED_CUT)
    )
    return bool(is_counted or _CUT_WORD(vocabulary).search(text))


def _find(seen: Observation, first: int, find: Callable[[Layout, int], Extent]) -> tuple[Layout, int, Extent]:
    """Search the screen, and then the history too. Return the layout that was used, and `first` in its terms."""
    layout, frame = seen.scene.layout, seen.scene.frame
    if (extent := find(layout, first)).is_closed or frame.alternate_screen or not frame.scrolled:
        return layout, first, extent
    layout = seen.with_history().layout
    first += frame.scrolled - layout.frame.scrolled
    return layout, first, find(layout, first)


def _row_of(line: str, layout: Layout, stop: int) -> int:
    """Return the last row above `stop` that `line` may start on."""
    starts = (y for y in reversed(layout.filled_rows) if y < stop and line.startswith(layout.rows[y].content))
    return next(starts, 0)


def _starts_inside_dialog(seen: Observation, rows: tuple[Row, ...]) -> bool:
    """Whether the top of the dialog is missing. A library's side bar has no top, and starts at its bold title."""
    if not rows:
        return False
    row, layout = rows[0], seen.scene.layout
    is_title = row is layout.rows[0] and not (seen.profile or row.right_border) and layout.style_at(0, row.indent).bold
    return row.is_dashed or bool(row.bars and (row.content or row.right_border) and not is_title)


def _may_go_on_above(layout: Layout) -> bool:
    """Whether there is more history than was read, or text runs from top to bottom of a screen that keeps none."""
    frame = layout.frame
    if not (frame.alternate_screen or frame.is_pane):
        return frame.scrolled > 0
    reaches_bottom = any(row.raw for row in layout.rows[-2 - 2 * frame.is_pane :])
    return reaches_bottom and (not frame.alternate_screen or any(row.content for row in layout.rows[:2]))
