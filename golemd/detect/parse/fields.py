"""Finding where typed text would go: an input box, or the prompt of a shell or REPL."""

from dataclasses import dataclass

from golemd.detect.parse.curses_field import is_in_curses_window
from golemd.detect.parse.dialog import ASKING_MARK
from golemd.detect.parse.hints import is_pointed_at
from golemd.detect.parse.layout import Layout, Row
from golemd.detect.parse.offers import defaults_to_yes_or_no, ends_in_yes_or_no, inline_offer
from golemd.vocabulary import pattern

_GLYPH = pattern("[{agent_prompts}{box_prompts}{command_prompts}](?: |$)")
_ANY_MARK = pattern("[{box_marks}](?: |$)")
_LABEL = pattern(r"[^\W\d]{1,16}+(?:(?>(?: [^\W\d]{1,16}+){0,2})[{colons}]| ?[{agent_prompts}{box_prompts}]) ")
_ASKS = pattern(r"""[\w)\]'"`][{question_marks}]$""")
_ORDERS = pattern(r"(?=[A-Z])(?i:{typing_words}|{asking_verbs}|{requesting_words}) ")
_MESSAGE = pattern(r"[{message_marks}] \w")
_BLOCK_EDGE = pattern("[{bars}]")
_LATER_RADIO = pattern(" [{chosen_radios}{unchosen_radios}] ")
LINE_PROMPT = pattern(
    r"(?:\(\S+\) )?(?:"
    r"(?!\?#)\S*(?:[{word_prompt_ends}{agent_prompts}]|(?<!\d)%)"  # $, bash-5.2#, >>>, sqlite>; not zsh's select
    r"|(?![A-Z]?[a-z]++ [a-z\[(]|[^\W\d]++ \w++>)[^\s<>?]{1,24}+ [^\s<>=-]{1,80}+>"  # [1] pry(main)>, but no phrase
    r"|[^\s@]++@[^\s{shell_prompt_ends}][^{shell_prompt_ends}{path_prompt_ends}]{0,300}+"
    r"[{shell_prompt_ends}{path_prompt_ends}]"  # user@host ~ %
    r"|\[[^\]]+\][{shell_prompt_ends}]|[~/]\S* (?:\(\S+\) ?)?[{shell_prompt_ends}{path_prompt_ends}]"
    r"|[{shell_prompt_starts}] +\S+|In \[\d+\]:|\((?:{python_debuggers}\+*|{debuggers})\)|\.\.\.:?|(?:\| )?\?-"
    r")(?: |$)"
)
_MAX_DRAFT_ROWS = 20
_MAX_FOOTER_ROWS = 12
_MAX_QUESTION_ROWS = 6


@dataclass(frozen=True)
class Field:
    first_row: int
    last_row: int
    boxed: bool
    has_caret: bool
    has_glyph: bool
    text: str  # what stands before the caret, or on the row; a placeholder does not count


def find_field(layout: Layout) -> Field | None:
    caret = find_caret(layout)
    found = _box_around(layout, *caret) or _line_prompt(layout, *caret) if caret else None
    if caret and found and not _is_left_in_output(layout, found, caret[0]):
        return found
    return _empty_box(layout) or _colourless_field(layout)


def _is_left_in_output(layout: Layout, field: Field, caret_row: int) -> bool:
    """Whether the caret is drawn under the title in a finished tool's box, since an agent's message follows that."""
    frame, rows = layout.frame, layout.rows
    if frame.cursor_visible or frame.alternate_screen or field.has_glyph or not rows[field.first_row].right_border:
        return False
    below = (rows[y].raw for y in layout.filled_below(field.last_row))
    return field.first_row < caret_row and any(map(_MESSAGE(layout.vocabulary).match, below))


def find_caret(layout: Layout) -> tuple[int, int] | None:
    """Return the row and index of the cursor, or of the caret that a program draws in its place."""
    frame = layout.frame
    if caret := layout.caret or layout.drawn_caret:
        return caret
    row = layout.rows[frame.cursor_row]
    if _is_inset(row) and row.bars[-1] < len(frame.before_cursor) < (row.right_border or 0):
        return frame.cursor_row, len(frame.before_cursor)  # toolkits keep it there for input methods
    parked = row.indent < len(frame.before_cursor) <= len(row.text) + 2 and _GLYPH(layout.vocabulary).match(row.content)
    return (frame.cursor_row, len(frame.before_cursor)) if parked and not row.content[2:].strip() else None


def _box_around(layout: Layout, y: int, x: int) -> Field | None:
    rows = layout.rows
    if rows[y].is_rule:
        return None
    first, last = _extent(layout, y, x, -1), _extent(layout, y, x, 1)
    if first is None or last is None:
        return None
    if label := _own_label(layout, y, x) or _own_edge(layout, y, x):
        return Field(y, y, True, True, False, rows[y].text[label:x].strip())
    is_underlined = layout.style_at(y, x + 1).underline and x >= len(rows[y].text)  # as a field of one row is
    is_one_row = rows[y].right_border and (is_underlined or _is_filled_apart(layout, y, x))
    first = y if is_one_row else _first_typed_row(layout, first, y)
    filled = [other for other in range(first, y + 1) if rows[other].content]
    glyphs = [other for other in filled if _GLYPH(layout.vocabulary).match(rows[other].content)]
    start = filled[0] if filled else y
    if glyphs and glyphs[0] != start:
        if not rows[y].bars:
            return None  # a dialog, with the caret on one of its options
        start = glyphs[-1]
    if not glyphs and start != y and not rows[y].bars and layout.frame.cursor_visible and last - first > 6:
        return None  # a page of text between two rules, as in an editor
    lines = [rows[other].content for other in range(start, y)] + [rows[y].text[:x].strip()]
    text = "\n".join(lines)[bool(glyphs) :].strip()
    # A placeholder mostly stands behind the caret, but may have it at its end.
    is_hint = start == y and text.endswith(layout.vocabulary["ellipses"]) and layout.is_dim(y, rows[y].text.find(text))
    return Field(start, last, True, True, bool(glyphs), "" if is_hint or _is_gutter(layout, y, x, text) else text)


def _is_gutter(layout: Layout, y: int, x: int, text: str) -> bool:
    """Whether all that an editor holds is the number of its first line, set off by a colour and a gap."""
    if text != "1" or not layout.frame.alternate_screen:
        return False
    indent = layout.rows[y].indent
    return x > indent + 1 and layout.style_at(y, indent).foreground != layout.style_at(y, x + 1).foreground


def _is_filled_apart(layout: Layout, y: int, x: int) -> bool:
    """Whether the cursor is in a strip of colour of its own. A tint on its line would start at the edge."""
    row, fill = layout.rows[y], layout.style_at(y, x).background
    if not (y and fill and layout.frame.cursor_visible):
        return False
    return fill not in (layout.style_at(y - 1, x).background, layout.style_at(y, row.bars[-1] + 1).background)


def _own_label(layout: Layout, y: int, x: int) -> int:
    """Return the end of a coloured label such as "Message: " or "jq > ", with which a full screen's field starts."""
    row = layout.rows[y]
    if not (layout.frame.alternate_screen and row.right_border) or _is_inset(row):
        return 0
    label = _LABEL(layout.vocabulary).match(row.text[:x].ljust(x), row.indent)
    colour = layout.style_at(y, row.indent).foreground
    is_one_colour = label and colour == layout.style_at(y, label.end() - 2).foreground  # unlike highlighted syntax
    is_own = label and (is_one_colour or label[0][-2] in layout.vocabulary["colons"])
    return label.end() if label and is_own and colour and colour != layout.style_at(y, x + 1).foreground else 0


def _own_edge(layout: Layout, y: int, x: int) -> int:
    """Return the index behind the left edge of a toolkit's field that shares its row with other widgets."""
    rows = layout.rows
    if not (layout.frame.alternate_screen and 0 < y < len(rows) - 1):
        return 0
    edges = (found.start() for found in _BLOCK_EDGE(layout.vocabulary).finditer(rows[y].text, 0, x))
    tall = [at for at in edges if rows[y - 1].raw[at : at + 1] == rows[y + 1].raw[at : at + 1] == rows[y].raw[at]]
    return tall[-1] + 1 if tall else 0


def question_above_bar(layout: Layout, y: int) -> int | None:
    """Return the first row of a library's question from which the side bar of row `y` hangs."""
    rows, vocabulary = layout.rows, layout.vocabulary
    if not rows[y].bars or rows[y].right_border:
        return None
    for top in range(y - 1, max(y - _MAX_QUESTION_ROWS, -1), -1):
        row = rows[top]
        if ASKING_MARK(vocabulary).match(row.content) and not row.bars:
            return top if row.indent == rows[y].bars[0] else None
        if row.is_rule or not (row.bars or row.content or top == y - 1) or not (row.bars or row.content[:1].isascii()):
            break  # the end of a box, a blank row, or the mark of a question that has been answered
    return None


def _first_typed_row(layout: Layout, first: int, y: int) -> int:
    """Return where the input starts, in a box with its caret on row `y`. A question may take the first rows."""
    ends = layout.vocabulary["question_marks"] + layout.vocabulary["colons"]
    above = next((layout.rows[n].content for n in reversed(range(first, y)) if layout.rows[n].content), "")
    if (above.endswith(ends) or _ORDERS(layout.vocabulary).match(above)) and is_in_curses_window(layout):
        return y
    if (top := question_above_bar(layout, first)) is None:
        labels = (n for n in reversed(range(first, y)) if layout.rows[n].content.endswith(ends))
        bold = (n for n in labels if layout.rows[n].right_border and _is_bold(layout, n))  # as no draft is
        return first if layout.frame.alternate_screen else next(bold, first - 1) + 1

    def wraps(other: int) -> bool:
        return 3 * layout.rows[other].width > 2 * layout.frame.size.cols and layout.joiner(other) is not None

    while top < y - 1 and wraps(top) and not layout.rows[top].content.endswith(ends):
        top += 1
    while y - 1 > top and layout.joiner(y - 1) is not None and not layout.rows[y - 1].content.endswith(ends):
        y -= 1
    return max(first, y)


def _is_bold(layout: Layout, y: int) -> bool:
    row = layout.rows[y]
    return layout.style_at(y, row.indent).bold and layout.style_at(y, len(row.text) - 1).bold


def _extent(layout: Layout, y: int, x: int, step: int) -> int | None:
    """Return the box's last row, going up or down from the caret to a rule or the end of a side bar or fill."""
    rows = layout.rows
    bars, column = rows[y].bars, max(min(x, rows[y].indent if rows[y].content else x) - 1, 0)
    fill = layout.style_at(y, column).background if x or layout.frame.cursor_visible else ""  # a caret's own is no box
    if fill == layout.style_at(0, column).background == layout.style_at(len(rows) - 1, column).background:
        fill = ""  # the whole page has it
    if fill and not bars and _is_coloured_prompt(layout, y, x, fill):
        fill = ""
    for other in range(y + step, y + step * (len(rows) + 1 if rows[y].right_border else _MAX_DRAFT_ROWS), step):
        if not 0 <= other < len(rows):
            return other - step if bars or fill else None
        if rows[other].is_rule or (bars and bars[-1] not in rows[other].bars):
            return other - step
        if fill and not bars and layout.style_at(other, column).background != fill:
            return other - step
    return None


def _is_coloured_prompt(layout: Layout, y: int, x: int, fill: str) -> bool:
    """Whether the fill only sets off a prompt's own words: it ends before the caret, or they offer choices."""
    row, vocabulary = layout.rows[y], layout.vocabulary
    if not row.content or x < len(row.raw):
        return False
    offer = inline_offer(row.content, vocabulary)
    asks = (offer and offer.ends_line) or defaults_to_yes_or_no(row.content + " ", vocabulary)
    is_one_row = not (y and layout.style_at(y - 1, row.indent).background == fill)
    return layout.style_at(y, x).background != fill or bool(
        asks and is_one_row and not _GLYPH(vocabulary).match(row.content)
    )


def _line_prompt(layout: Layout, y: int, x: int) -> Field | None:
    frame = layout.frame
    first, line = layout.cursor_line() if frame.cursor_visible else (y, layout.rows[y].text[:x].ljust(x))
    prompt = LINE_PROMPT(layout.vocabulary).match(line.lstrip())
    if not prompt or (frame.alternate_screen and not _GLYPH(layout.vocabulary).match(line.lstrip())):
        return None
    # An agent's prompt starts an input box even without a border: on a full screen, or pinned under its output.
    is_pinned = not frame.cursor_visible and frame.cursor_row < y and not frame.rows[frame.cursor_row]
    is_composer = (frame.alternate_screen or is_pinned) and line.lstrip()[0] in layout.vocabulary["agent_prompts"]
    return Field(first, y, is_composer, True, True, line.lstrip()[prompt.end() :].strip())


def _empty_box(layout: Layout) -> Field | None:
    """Find an input box whose caret is not drawn, because it blinks or the terminal lost the focus."""
    rows, vocabulary = layout.rows, layout.vocabulary
    for y in reversed(layout.filled_rows[-_MAX_FOOTER_ROWS:]):
        content, at_the_bottom = rows[y].content, rows[y].right_border and len(layout.filled_below(y)) <= 2
        marked = _GLYPH(vocabulary).match(content) or (
            at_the_bottom and _ANY_MARK(vocabulary).match(content) and not _LATER_RADIO(vocabulary).search(content)
        )
        if 0 < y < len(rows) - 1 and rows[y - 1].is_rule and rows[y + 1].is_rule and (marked or _is_inset(rows[y])):
            if rows[y - 1].is_dashed or rows[y].content[0] in vocabulary["command_prompts"] or len(rows[y].bars) > 1:
                return None  # a command, shown for approval
            if _is_prompting_below(layout, y + 1) or _is_sent_above_question(layout, y):
                return None  # a message that has been sent
            return Field(y, y, True, False, bool(marked), "")
    return None


def _is_prompting_below(layout: Layout, y: int) -> bool:
    """Whether the cursor shows under row `y`, one blank behind a colon, a question or some choices."""
    frame, vocabulary = layout.frame, layout.vocabulary
    ends = tuple(f"{mark} " for mark in (*vocabulary["colons"], *vocabulary["question_marks"], "]", ")"))
    return frame.cursor_visible and frame.cursor_row > y and frame.before_cursor.endswith(ends)


def holds_text(layout: Layout, y: int) -> bool:
    """Whether more than a dim placeholder follows the prompt mark on row `y`."""
    row = layout.rows[y]
    return bool(row.content[2:]) and not layout.is_dim(y, row.indent + 2)


def _is_sent_above_question(layout: Layout, y: int) -> bool:
    """Whether the box on row `y` holds text that is no placeholder, and a question or a list stands further down.

    A list of completions or a footer follows its box at once, and a turn's output after a blank row.
    """
    vocabulary = layout.vocabulary
    if not holds_text(layout, y) or any(each.raw for each in layout.rows[y + 2 : y + 3]):
        return False
    below = [layout.rows[n].content for n in layout.filled_below(y) if not layout.is_dim(n, layout.rows[n].indent)]
    if any(is_pointed_at(text, vocabulary) for text in below[2:]):
        return True
    return any(_ASKS(vocabulary).search(text) or ends_in_yes_or_no(text, vocabulary) for text in below)


def _colourless_field(layout: Layout) -> Field | None:
    """Find the one row between a library's question and the end of its side bar. Without colours it has no caret."""
    frame, vocabulary, y = layout.frame, layout.vocabulary, layout.frame.cursor_row - 2
    if frame.cursor_visible or y < 1 or frame.rows[y + 1].strip() not in vocabulary["bottom_left_corners"]:
        return None
    if "\x1b" in frame.styled_rows[y] or layout.filled_below(y) or question_above_bar(layout, y) != y - 1:
        return None
    return None if _LATER_RADIO(vocabulary).search(layout.rows[y].text) else Field(y, y, True, False, False, "")


def _is_inset(row: Row) -> bool:
    """Whether the row lies in a border of block characters, which is how toolkits draw a field."""
    return bool(row.bars and row.right_border) and "\u2580" <= row.raw[row.bars[-1]] <= "\u259f"
