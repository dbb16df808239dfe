"""Finding the rows that belong to one list, from any one of them.

Whichever row has the highlight, the same rows must come out. A list may be parted into groups. In doubt a row
is left out, since text that is taken for an option shifts the numbers of the real ones.
"""

import re
import unicodedata
from itertools import pairwise, takewhile

from golemd.detect.parse.dialog import ASKING_MARK, ASKING_VERB
from golemd.detect.parse.hints import KEY_HINT, is_hint, is_instruction, works_ticks
from golemd.detect.parse.items import Item, heading_marks, is_box, is_group_title
from golemd.detect.parse.layout import Layout

_BUTTONS = re.compile(r"(?>(?:<[^<>]{1,24}+> *+){1,6})")
_TEXT_MARGIN = 3
_GROUP_INDENT = 4  # of options under the one that stands for them all
_MAX_ROWS_TO_QUESTION = 40
_UNSEEN_WIDTH = 40  # a library may count a row's colour codes as its text


def siblings(layout: Layout, items: dict[int, Item], anchor: Item) -> list[Item]:
    """Return the rows around `anchor` whose labels line up with its own."""
    if described := _description_under(layout, anchor):
        run = _lined_up(layout, items, anchor, described[-1] + 1)
        if len(run) > 1 and not any(_is_dim(layout, item.y) for item in run):  # or that is how options look
            return run
    return _lined_up(layout, items, anchor, anchor.y + 1)


def _lined_up(layout: Layout, items: dict[int, Item], anchor: Item, next_row: int) -> list[Item]:
    run, question = [anchor], _question_above(layout, items, anchor)
    marks = layout.vocabulary["question_marks"]  # the options may be questions themselves
    for step, start, is_no_option in ((-1, anchor.y - 1, _is_heading), (1, next_row, _is_footer)):
        y = start
        while item := items.get(y := y + step * _parts_groups(layout, items, y, anchor, question)):
            asks_too = question is not None and all(each.label.endswith(marks) for each in (item, anchor))
            asks_too = asks_too and not layout.style_at(y, item.label_start).bold  # as more of the question is
            if _lines_up(layout, item, anchor) and (asks_too or not is_no_option(layout, item)):
                run.append(item)
            elif layout.rows[y].indent <= anchor.start:
                break
            y += step
    return sorted(run, key=lambda item: item.y)


def _description_under(layout: Layout, anchor: Item) -> list[int]:
    """Return the dim rows under an underlined option, if they hold a description that had no room beside its label."""
    if not anchor.pointer or anchor.mark or not layout.style_at(anchor.y, anchor.label_start).underline:
        return []
    rows = list(takewhile(lambda y: _is_dim(layout, y), range(anchor.y + 1, len(layout.rows))))
    is_one_text = all(layout.joiner(y) is not None for y in rows[:-1])
    needed = layout.rows[anchor.y].width + sum(len(layout.rows[y].content) for y in rows) + _UNSEEN_WIDTH
    return rows if is_one_text and needed >= layout.frame.size.cols else []


def _is_dim(layout: Layout, y: int) -> bool:
    """Whether the row is dim, and is not struck out as a disabled option is."""
    row = layout.rows[y]
    return bool(row.content) and layout.is_dim(y, row.indent) and not layout.style_at(y, row.indent).struck


def spaced_boxes(layout: Layout, items: dict[int, Item], anchor: Item) -> list[Item]:
    """Return the check boxes around `anchor`, where each starts a paragraph and has its description under it.

    A list of tasks in a reply looks the same. So the cursor must be hidden, the pointer or its label have a style, and
    the text end in hints that tell how to tick or submit.
    """
    frame, rows, vocabulary = layout.frame, layout.rows, layout.vocabulary
    if frame.cursor_visible or not (anchor.pointer and is_box(anchor.mark, vocabulary)):
        return []
    run = [item for item in items.values() if is_box(item.mark, vocabulary)]
    if "\x1b" not in frame.styled_rows[anchor.y] or any(
        item.key or (item.pointer and item is not anchor) for item in run
    ):
        return []
    if len({rows[item.y].text.index(item.mark) for item in run}) > 1:
        return []
    # Every box in sight must belong, since a tick in a part that is left out would be submitted too.
    for item, following in pairwise(run):
        if item.y + len(paragraph_under(layout, item.y)) + 2 != following.y:
            return []
    end = run[-1].y + len(paragraph_under(layout, run[-1].y))
    under = [rows[y].content for y in layout.filled_rows if y > end]
    is_explained = any(works_ticks(row, vocabulary) for row in under)
    is_last = all(works_ticks(row, vocabulary) or is_hint(row, vocabulary) for row in under)
    return run if is_explained and is_last and any(paragraph_under(layout, item.y) for item in run[:-1]) else []


def grouped_boxes(layout: Layout, items: dict[int, Item], anchor: Item) -> list[Item]:
    """Return all check boxes under a library's bold question, whatever titles stand between them."""
    rows, vocabulary = layout.rows, layout.vocabulary
    if layout.frame.cursor_visible or not (anchor.pointer and _can_be_ticked(anchor, layout)):
        return []
    above = range(anchor.y - 1, max(anchor.y - _MAX_ROWS_TO_QUESTION, -1), -1)
    top = next((y for y in above if ASKING_MARK(vocabulary).match(rows[y].raw)), None)
    if top is None or not layout.style_at(top, 2).bold or "\x1b" not in layout.frame.styled_rows[anchor.y]:
        return []
    run = [item for item in items.values() if item.y > top and _can_be_ticked(item, layout)]
    is_one_list = all(
        item.start == anchor.start and not item.key and (item is anchor or not item.pointer) for item in run
    )
    return run if is_one_list else []


def paragraph_under(layout: Layout, y: int) -> list[int]:
    """Return the rows of text that follow row `y` with no blank one between."""
    return list(takewhile(lambda other: layout.rows[other].content, range(y + 1, len(layout.rows))))


def _lines_up(layout: Layout, item: Item, anchor: Item) -> bool:
    is_grouped = abs(item.start - anchor.start) <= _GROUP_INDENT and all(
        _can_be_ticked(each, layout) for each in (item, anchor)
    )
    is_alike = bool(item.mark) == bool(anchor.mark) and not ((item.pointer and not item.mark) or item.key)
    is_grouped = is_grouped and layout.rows[item.y].bars == layout.rows[anchor.y].bars
    return (item.start == anchor.start or is_grouped) and is_alike and not is_group_title(layout.rows[item.y].content)


def _question_above(layout: Layout, items: dict[int, Item], anchor: Item) -> int | None:
    """Return the row of a question that starts left of the labels, if only the list lies between it and `anchor`."""
    rows, vocabulary = layout.rows, layout.vocabulary
    for y in range(anchor.y - 1, max(anchor.y - _MAX_ROWS_TO_QUESTION, -1), -1):
        item, content = items.get(y), rows[y].content
        if not item or _lines_up(layout, item, anchor) or is_group_title(content) or _is_disabled(layout, y):
            continue
        if y and rows[y].indent < anchor.start and layout.joiner(y - 1) is not None:
            continue  # the question has wrapped
        starts_asking = ASKING_MARK(vocabulary).match(content) or ASKING_VERB(vocabulary).match(content)
        is_asked = starts_asking or content.endswith(vocabulary["question_marks"])
        return y if is_asked and rows[y].indent < anchor.start else None
    return None


def _is_heading(layout: Layout, item: Item) -> bool:
    """Whether a row that lines up with the options under it is none of them."""
    vocabulary = layout.vocabulary
    is_search = layout.caret == (item.y, item.label_stop + 1) and item.label.endswith(vocabulary["agent_prompts"])
    if is_instruction(item.label, vocabulary) or is_search:
        return True
    if _can_be_ticked(item, layout) or (item.columns and item.label.endswith(vocabulary["colons"])):
        return False
    return item.label.endswith(heading_marks(vocabulary))


def _is_footer(layout: Layout, item: Item) -> bool:
    """Whether a row that lines up with the options above it only tells how they are worked."""
    names_keys = len(KEY_HINT(layout.vocabulary).findall(item.label)) > 1
    signs = (names_keys, layout.is_dim(item.y, item.label_start), is_instruction(item.label, layout.vocabulary))
    return not item.mark and sum(signs) > 1


def _parts_groups(layout: Layout, items: dict[int, Item], y: int, anchor: Item, question: int | None) -> bool:
    """Whether the highlight passes over the row. A dialog's own rule is long, or starts further left."""
    if not 0 < y < len(layout.rows) - 1:
        return False
    row = layout.rows[y]
    if not anchor.pointer and row.right_border and not row.text.strip():
        return _is_blank_entry(layout, items, y, anchor)
    if not anchor.pointer:
        return bool(row.is_rule and row.right_border) and all(has_hot_letter(layout, n) for n in (y - 1, y + 1))
    if not row.text:
        return question is not None and _is_gap_in_list(layout, items, y, anchor)
    if _is_disabled(layout, y) and row.indent < anchor.start:
        return question is not None
    is_line = row.is_rule or unicodedata.category(row.content[0]) == "Pd"  # a dash of any length
    is_plain = is_line and len({*row.text.strip()}) == 1 and row.width < layout.frame.size.cols // 2
    return (is_plain or is_group_title(row.text.strip())) and layout.rows[anchor.y].indent < row.indent <= anchor.start


def _is_blank_entry(layout: Layout, items: dict[int, Item], y: int, anchor: Item) -> bool:
    """Whether a blank row parts two of a curses menu's options, which are set in further than the dialog's text."""
    rows = layout.rows
    sides = [items.get(n) for n in (y - 1, y + 1) if rows[n].right_border and not _BUTTONS.fullmatch(rows[n].content)]
    are_in_line = len(sides) == 2 and all(item and item.start == anchor.start for item in sides)
    is_set_in = anchor.start > rows[y].bars[-1] + _TEXT_MARGIN
    return are_in_line and is_set_in and has_buttons_below(layout, y)


def has_buttons_below(layout: Layout, y: int) -> bool:
    """Whether the box that row `y` stands in ends in buttons such as <Ok>, as a curses dialog does."""
    below = takewhile(lambda row: row.bars or row.is_rule, layout.rows[y + 1 :])
    return any(_BUTTONS.fullmatch(row.content) for row in below)


def has_hot_letter(layout: Layout, y: int) -> bool:
    """Whether one letter of a row in a box has a colour of its own, as in a curses menu."""
    row, usual = layout.rows[y], layout.main_style(y, 0)
    if not row.right_border or row.content.startswith(("<", "[")):
        return False
    letters = (x for x, character in enumerate(row.text) if character.isalnum())
    return sum(layout.style_at(y, x).foreground != usual.foreground for x in letters) == 1


def _is_disabled(layout: Layout, y: int) -> bool:
    """Whether the row is an option with a dash in place of its pointer, which is dim or gives its reason."""
    text = layout.rows[y].content
    return text.startswith("- ") and (text.endswith(")") or _is_dim(layout, y))


def _is_gap_in_list(layout: Layout, items: dict[int, Item], y: int, anchor: Item) -> bool:
    """Whether check boxes stand on both sides of a blank row. Plain text beyond one may be what the list is about."""
    sides = (items.get(y - 1), items.get(y + 1))
    return all(
        item and _can_be_ticked(item, layout) and (item is anchor or _lines_up(layout, item, anchor)) for item in sides
    )


def _can_be_ticked(item: Item, layout: Layout) -> bool:
    vocabulary = layout.vocabulary
    is_chosen = item.mark in vocabulary["chosen_marks"] and item.mark not in vocabulary["asking_marks"]
    return item.is_unchosen or is_chosen or is_box(item.mark, vocabulary)
