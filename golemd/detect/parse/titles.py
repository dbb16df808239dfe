"""The rows that a list's highlight passes over: titles, disabled options, blank rows, or a table's header.

Under a prompt library's question, all that follows belongs to the list. So there a title needs no form of its own: it
is a row that is out of line with the options.
"""

from golemd.detect.parse.choices import Choices
from golemd.detect.parse.colours import is_dim
from golemd.detect.parse.glyphs import GlyphRow, are_icons, glyph_row, is_mark
from golemd.detect.parse.hints import SCROLL_HINT, is_hint, is_scroll_mark
from golemd.detect.parse.items import is_group_title
from golemd.detect.parse.layout import Layout
from golemd.terminal.frame import PLAIN

_MAX_LIST_ROWS = 60


def library_question(layout: Layout) -> int | None:
    """Return the row on which the last question starts that a library has marked with a "?" and a style."""
    rows = reversed(layout.filled_rows[-_MAX_LIST_ROWS:])
    y = next((y for y in rows if layout.rows[y].raw.startswith("? ")), None)
    return None if y is None or layout.style_at(y, 0) == layout.style_at(y, 2) == PLAIN else y


def title_rows(layout: Layout) -> frozenset[int]:
    """Return such rows of the list under a library's question."""
    if (question := library_question(layout)) is None:
        return frozenset()
    rows = [glyph_row(layout, y) for y in layout.filled_below(question) if _may_be_in_list(layout, y)]
    pointers = layout.vocabulary["pointers"] + layout.vocabulary["list_pointers"]
    pointed = [row for row in rows if row.glyphs and row.glyphs[0][1] in pointers]
    marked = [row for row in rows if row.glyphs and is_mark(row.glyphs[-1][1], layout.vocabulary)]
    disabled = {row.y for row in rows if _is_disabled(layout, row, among_boxes=bool(marked))}
    rows = [row for row in rows if row.y not in disabled]
    if len(pointed) > 1 or not (pointed or len(marked) > 1) or are_icons(row.glyphs[-1][1] for row in marked):
        return frozenset()
    if not pointed or pointed[0] in marked:
        options, titles = marked, _among_boxes(layout, rows, marked)
    else:
        titles = _among_labels(layout, rows, pointed[0]) | _separators(layout, rows, pointed[0])
        options = [row for row in rows if row.start == pointed[0].start and row.y not in titles]
    first, last = options[0].y, options[-1].y
    own = layout.style_at(question, 2)
    titles -= {y for y in titles if y < first and own.bold and layout.main_style(y, 0) == own}  # more of the question
    titles -= {y for y in titles if is_hint(layout.rows[y].content, layout.vocabulary) and not first < y < last}
    titles = {y for y in titles if y < last or _ends_window(layout, y, last)} | disabled
    return _with_gaps(layout, titles, range(question, max((last, *disabled))))


def _is_disabled(layout: Layout, row: GlyphRow, *, among_boxes: bool) -> bool:
    """Whether the row has a dash and its reason, as "- Redis (not installed)" has.

    A label may start with a dash too. So that must stand in place of a box, or the row be dim.
    """
    is_dashed = layout.rows[row.y].content.startswith(("- ", "-[")) and row.text.endswith(")")
    says_so = row.text.rpartition("(")[2][:-1].casefold() in layout.vocabulary["disabled_words"]
    return is_dashed and (among_boxes or layout.is_dim(row.y, row.start) or says_so)


def titles_of(layout: Layout, choices: Choices) -> tuple[int, list[str]]:
    """Return the first row of the list with its titles, and their words."""
    rows, top = layout.rows, choices.first_row
    own = sorted(choices.title_rows) or [top - 1] * _has_title(layout, choices)
    return min((top, *own)), [rows[y].content for y in own if any(map(str.isalnum, rows[y].content))]


def _has_title(layout: Layout, choices: Choices) -> bool:
    """Whether a name between two strokes stands between any other question and its list."""
    if choices.across or choices.first_row < 2:
        return False
    heading, above = layout.rows[choices.first_row - 2 : choices.first_row]
    return bool(heading.content and above.indent) and is_group_title(above.content)


def _may_be_in_list(layout: Layout, y: int) -> bool:
    """Whether the row is set in or has a glyph, and is neither the rest of the one above nor a scroll mark."""
    row = layout.rows[y]
    if row.bars or y - 1 in layout.frame.wrapped or is_scroll_mark(row, layout.vocabulary):
        return False
    return bool(glyph_row(layout, y).glyphs) or row.indent > (layout.joiner(y - 1) is not None)


def _among_boxes(layout: Layout, rows: list[GlyphRow], boxes: list[GlyphRow]) -> set[int]:
    """Return the rows with no box. One that is set in may be a description, unless its like stands above all boxes."""
    plain = (row.y for row in rows if not row.glyphs or is_group_title(layout.rows[row.y].content))
    bare = [y for y in plain if layout.rows[y].indent]
    leading = {layout.rows[y].indent for y in bare if y < boxes[0].y}
    edge = min(row.glyphs[-1][0] for row in boxes)
    return {y for y in bare if layout.rows[y].indent <= edge or layout.rows[y].indent in leading}


def _among_labels(layout: Layout, rows: list[GlyphRow], pointed: GlyphRow) -> set[int]:
    """Return the rows that start in the pointer's margin, and those in line with the labels that cannot be options.

    An option too may be dim or end in a colon. So such rows must head several groups, or a table.
    """
    others = [row for row in rows if row is not pointed and layout.rows[row.y].indent]
    titles = {row.y for row in others if row.start <= pointed.glyphs[0][0] + 1 or is_group_title(row.text)}
    in_line = [row for row in others if layout.rows[row.y].indent == pointed.start and row.y not in titles]
    if not in_line or in_line[0].y > pointed.y:
        return titles
    if any(SCROLL_HINT(layout.vocabulary).search(row.content) for row in layout.rows[pointed.y :]):
        return titles  # its first row would not stay the first
    dim = [row.y for row in in_line if layout.is_dim(row.y, row.start) and not layout.style_at(row.y, row.start).struck]
    labelled = [row.y for row in (*in_line, pointed) if row.text.endswith(layout.vocabulary["colons"])]
    for found in (dim, labelled):
        is_header = found is dim and len(dim) == 1 and ("  " in in_line[0].text or dim == labelled)
        are_apart = len(found) > 1 and all(y + 1 not in found and y < rows[-1].y for y in found)
        if found[:1] == [in_line[0].y] and len(found) < len(in_line) and pointed.y not in found:
            titles |= {*found} if is_header or are_apart else set()
    return titles


def _separators(layout: Layout, rows: list[GlyphRow], pointed: GlyphRow) -> set[int]:
    """Return each blank row between two options, with the dim title under it. A description has a style of its own."""
    in_line = {row.y: row for row in rows if row.start == pointed.start}
    styles = {y: layout.style_at(y, pointed.start) for y in in_line}
    usual = {PLAIN, *[style for y, style in styles.items() if y != pointed.y and not is_dim(style)][:1]}
    found: set[int] = set()
    for y in in_line:
        if y - 2 not in in_line or layout.rows[y - 1].raw:
            continue
        is_title = layout.is_dim(y, pointed.start) and y + 1 in in_line and not layout.is_dim(y + 1, pointed.start)
        label = in_line[y + is_title]
        is_footer = label.y == max(in_line) and label.text.endswith(".") and not label.text.endswith("..")
        is_alike = styles[label.y] in usual and not (is_footer or is_hint(label.text, layout.vocabulary))
        is_option = label is pointed or is_alike
        found |= {y - 1, y - 1 + is_title} if is_option else set()
    return found


def _ends_window(layout: Layout, y: int, last: int) -> bool:
    """Whether a title under the last option is that of a group which has yet to scroll into view."""
    row, is_next = layout.rows[y], y <= last + 2 and layout.filled_below(last)[:1] == [y]
    return is_next and (row.indent == 1 or is_group_title(row.content))


def _with_gaps(layout: Layout, titles: set[int], span: range) -> frozenset[int]:
    """Add the rules in the list, and each blank row that stands before a title."""
    rules = {y for y in span if layout.rows[y].is_rule and layout.rows[y].indent}
    return frozenset(titles | rules | {y - 1 for y in titles if not layout.rows[y - 1].raw})
