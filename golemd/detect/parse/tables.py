"""Redrawing a table that has a column for the pointer as a plain list in a box, so that it reads like any other."""

import re

from golemd.vocabulary import Vocabulary, pattern

_POINTED_ROW = pattern(r" *+[{dividers}] {1,2}+[{pointers}{list_pointers}] {1,3}+[{dividers}](?= )")
_WORD, _LINES = re.compile(r"\S+"), re.compile("[\u2500-\u257f]")
_HEADER_ROWS = 3  # the names of the columns, between two rules


def without_column_lines(rows: tuple[str, ...], vocabulary: Vocabulary) -> tuple[str, ...]:
    """Redraw the table around the one row that has a pointer, with its header as text above the box.

    It must end the text. A printed table may mark a row too, such as the current one.
    """
    pointed = [(y, found) for y, row in enumerate(rows) if (found := _POINTED_ROW(vocabulary).match(row))]
    if len(pointed) != 1:
        return rows
    (y, found), dividers = pointed[0], vocabulary["dividers"]
    margin = found[0]
    unpointed = "".join(glyph if glyph in dividers else " " for glyph in margin)
    first, last = y, y
    while first and rows[first - 1].startswith(unpointed):
        first -= 1
    while last + 1 < len(rows) and rows[last + 1].startswith(unpointed):
        last += 1
    if any(character.isalnum() for row in rows[last + 1 :] for character in row):
        return rows
    line, drawn, above = margin[-1], list(rows), list[str]()
    for n in range(first, last + 1):
        cells = rows[n][len(margin) :].removesuffix(line).split(line)
        text = " ".join(cells)
        if not cells[0].strip() and not _is_wrapped(above, cells):
            text = f" {text.strip()}".ljust(len(text))  # an option with no name, such as "None of these"
        drawn[n], above = f"{rows[n][: len(margin) - 1]} {text}{line}", cells
    for n in range(first - 1, max(first - _HEADER_ROWS, 0) - 1, -1):
        if len(rows[n]) != len(rows[y]) or not _LINES.match(rows[n].lstrip()):
            break
        is_top = n == first - 1
        drawn[n] = (
            f"{' ' * margin.index(line)}┌".ljust(len(rows[y]) - 1, "─") + "┐" if is_top else _LINES.sub(" ", rows[n])
        )
    return tuple(drawn)


def _is_wrapped(above: list[str], cells: list[str]) -> bool:
    """Whether a cell's first word had no room in the cell above it."""
    pairs = ((upper, _WORD.search(cell)) for upper, cell in zip(above, cells, strict=False))
    return any(word and len(upper.rstrip()) + len(word[0]) + 2 > len(upper) for upper, word in pairs)
