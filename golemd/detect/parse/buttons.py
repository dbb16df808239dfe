"""Finding a row of buttons with one of them highlighted, by its shape alone."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from golemd.detect.parse.choices import Choices, odd_one_out
from golemd.detect.parse.colours import is_dim, rgb_of
from golemd.detect.parse.dialog import ASKING_MARK
from golemd.detect.parse.hints import KEY_HINT
from golemd.detect.parse.layout import Layout
from golemd.detect.parse.offers import has_yes_and_no
from golemd.terminal.frame import Style
from golemd.vocabulary import Vocabulary, pattern

_BRACKETED = re.compile(r"\[?< *(\w[^<>]{0,30}?) *>\]?|\[ *(\w[^\[\]]{0,30}?) *\]")  # both mark a default
_WIDE_BUTTON = re.compile(r"< [^<>]{1,200}+>")
_RADIOS = "{chosen_radios}{unchosen_radios}"
_RADIO = pattern(rf"([{_RADIOS}]|\([ {{bullets}}]\)) (\w[^{_RADIOS}/(]{{0,30}}?)(?= */| +[{_RADIOS}(]|$)")
_SHADOWED = re.compile(r"(?<!\S)(\w{1,16}+(?>(?: \w{1,16}+){0,3})) {0,16}+▄")
_SPACED = re.compile(r"\S+(?: \S+)*")
_WORDS = re.compile(r"[A-Z]\w{1,16}+(?>(?: [A-Z]\w{1,16}+){1,7})")
_TOGGLE = pattern(r"(.*[{question_marks}{colons}{hint_marks}…·]) +(\w[\w ]{0,30}?) / (\w[\w ]{0,30})")
_SIDE = r"(\w{2,8}+|\[ ?\w{2,8}+ ?\])"
_WORD_PAIR = re.compile(rf"{_SIDE}(?: {{1,4}}+[/|] {{1,4}}+| {{1,16}}+){_SIDE}")
_KEY_AND_LABEL = re.compile(r"[\[(]([a-z\d])[\])] (\S.*)")
_POINTED = pattern("[{pointers}] ")
_MAX_LABEL_CHARACTERS, _MAX_BUTTONS, _MAX_GAP = 32, 8, 16
_GREY_SPREAD, _LEAST_STEP, _HALF_LIT, _BRIGHT = 64, 16, 384, 540  # of red, green and blue, each from 0 to 255
_BLACK, _DARK_GREY, _MIDDLE_GREY, _LIGHT_GREY, _WHITE = 64, 80, 128, 192, 220
_ROWS_TO_QUESTION, _LEAST_BUTTON_MARGIN, _MAX_NAME_WORDS = 4, 4, 2


def find_buttons(layout: Layout) -> Iterator[Choices]:
    """Yield each row that could be a row of buttons, the lowest first."""
    readers = (_toggle, _radios, _bracketed, _shadowed, _spaced, _yes_or_no, packed_buttons, _lone_ok)
    for y in reversed(layout.filled_rows):
        readings = (read(layout, y) for read in readers)
        if found := next(filter(None, readings), None):
            yield found


def stacked_buttons(layout: Layout) -> Iterator[Choices]:
    """Yield the buttons that stand under one another around the cursor, as a list. The cursor shows their focus."""
    rows, y = layout.rows, layout.frame.cursor_row

    def is_alike(other: int) -> bool:
        has_place = (rows[other].indent, rows[other].width) == (rows[y].indent, rows[y].width)
        return has_place and bool(_WIDE_BUTTON.fullmatch(rows[other].content))

    is_inside = rows[y].indent < len(layout.frame.before_cursor) < len(rows[y].text)
    if not (layout.frame.cursor_visible and is_inside and is_alike(y)):
        return
    sides = (range(y - 1, -1, -1), range(y, len(rows)))
    near = (other for side in sides for other in takewhile(lambda n: is_alike(n) or not rows[n].content, side))
    run = sorted(filter(is_alike, near))
    if len(run) > 1:
        labels = tuple(rows[other].content[1:-1].strip() for other in run)
        yield Choices(run[0], run[-1], rows[y].indent + 2, labels, (), run.index(y), True, True)


def button_labels(layout: Layout) -> set[str]:
    """Return the labels of the bracketed buttons that end a row in a box. A default stands close behind its words."""
    labels: set[str] = set()
    for row in (row for row in layout.rows if row.bars and row.right_border and row.text.endswith((">", "]"))):
        start, ending = len(row.text), list[str]()
        for found in reversed(list(_BRACKETED.finditer(row.text))):
            if row.text[found.end() : start].strip():
                break
            start = found.start()
            ending.append(found[1] or found[2])
            labels.update(ending if start == row.indent or row.text[:start].endswith("  ") else ())
    return labels


def _toggle(layout: Layout, y: int) -> Choices | None:
    """Find the two sides of a switch behind its question, as in "Use it? No / Yes", with one of them emphasised."""
    row = layout.rows[y]
    if " / " not in row.text or not (found := _TOGGLE(layout.vocabulary).fullmatch(row.text, row.indent)):
        return None
    styles = [layout.main_style(y, *found.span(side)) for side in (2, 3)]
    emphasised = [style.underline or style.inverse for style in styles]
    if not (any(emphasised) or layout.caret) and ASKING_MARK(layout.vocabulary).match(row.content):
        emphasised = [bool(style.foreground) and not is_dim(style) for style in styles]  # elsewhere that is a default
    if sum(emphasised) != 1:
        return None
    return Choices(y, y, row.indent, (found[2], found[3]), (), emphasised.index(True), True, True, True, lead=found[1])


def _yes_or_no(layout: Layout, y: int) -> Choices | None:
    """Find yes and no alone on a row, where brackets, an underline or a dim neighbour shows the highlight."""
    row = layout.rows[y]
    found = None if layout.frame.cursor_visible else _WORD_PAIR.fullmatch(row.text, row.indent)
    if not (found and has_yes_and_no(labels := tuple(side.strip("[] ") for side in found.groups()), layout.vocabulary)):
        return None
    styles = [layout.main_style(y, *found.span(side)) for side in (1, 2)]
    signs = (
        [side.startswith("[") for side in found.groups()],
        [style.underline for style in styles],
        [style.bold or not is_dim(style) for style in styles],
    )
    if any(style.fill for style in styles) or not (lit := next((sign for sign in signs if sum(sign) == 1), None)):
        return None
    return Choices(y, y, row.indent, labels, (), lit.index(True), True, False, across=True)


def _lone_ok(layout: Layout, y: int) -> Choices | None:
    """Find "OK" alone in a box, with a fill in place of brackets. Under a short name, that is rather a status."""
    row = layout.rows[y]
    if not (row.right_border and row.content in ("OK", "Ok") and row.indent > row.bars[-1] + _LEAST_BUTTON_MARGIN):
        return None
    above = " ".join(each.content for each in layout.rows[max(y - _ROWS_TO_QUESTION, 0) : y] if each.bars).split()
    if len(above) <= _MAX_NAME_WORDS and all(map(str.isalnum, above)):
        return None
    is_filled = layout.style_at(y, row.indent + 1).fill != layout.style_at(y, row.bars[-1] + 1).fill
    return Choices(y, y, row.indent, (row.content,), (), 0, True, False, across=True) if is_filled else None


def _radios(layout: Layout, y: int) -> Choices | None:
    row, radio_pattern = layout.rows[y], _RADIO(layout.vocabulary)
    if not radio_pattern.match(row.text, row.indent):
        return None
    radios, unchosen = list(radio_pattern.finditer(row.text)), (*layout.vocabulary["unchosen_radios"], "( )")
    chosen = [index for index, radio in enumerate(radios) if radio[1] not in unchosen]
    if len(radios) < 2 or len(chosen) != 1:
        return None
    return Choices(y, y, row.indent, tuple(radio[2] for radio in radios), (), chosen[0], True, True, across=True)


def _bracketed(layout: Layout, y: int) -> Choices | None:
    row = layout.rows[y]
    if not row.content.startswith(("<", "[")) or _BRACKETED.sub("", row.content).strip():
        return None
    buttons, frame = list(_BRACKETED.finditer(row.text)), layout.frame
    typed = frame.cursor_visible and frame.cursor_row == y and len(frame.before_cursor) >= len(row.text)
    if typed or (len(buttons) == 1 and row.bars and not row.right_border):
        return None  # such as "[Pasted 3 lines]" in an input box
    styles = [layout.style_at(y, button.end(button.lastindex or 0) - 1) for button in buttons]
    fills = [style.fill for style in styles]
    around = layout.style_at(y, max((row.indent - 2, 0, *row.bars))).fill
    highlighted = 0 if len(fills) == 1 and fills[0] != around else odd_one_out(fills, around)
    looks = tuple[Style, ...]()
    if frame.rows[y][buttons[0].start() :][:1] in layout.vocabulary["dividers"]:
        highlighted = _highlight_in_boxes(layout, y, buttons, fills, highlighted)
    elif _are_both_filled(fills, around):
        highlighted, looks = _livelier(styles, _is_page_light(layout, y, around)), tuple(styles)
    if row.right_border and frame.cursor_row == y and (focused := _at_cursor(layout, buttons)) is not None:
        highlighted, looks = focused, ()
    labels = tuple(button[1] or button[2] for button in buttons)
    return Choices(y, y, row.indent, labels, (), highlighted, highlighted is not None, False, across=True, looks=looks)


def _are_both_filled(fills: list[str], around: str) -> bool:
    return len(fills) == 2 and all(fills) and len({around, *fills}) == 3


def _at_cursor(layout: Layout, buttons: list[re.Match[str]]) -> int | None:
    """Return the button that has the cursor. Curses keeps it on the focus, which a theme may give any colours.

    Other toolkits leave a hidden cursor behind what they drew last, so that must be on the label or before it.
    """
    x, is_visible = len(layout.frame.before_cursor), layout.frame.cursor_visible
    spans = (each.span() if is_visible else (each.start() + 1, each.end(each.lastindex or 0)) for each in buttons)
    return next((n for n, (start, stop) in enumerate(spans) if start <= x < stop), None)


def _highlight_in_boxes(
    layout: Layout, y: int, buttons: list[re.Match[str]], fills: list[str], by_fill: int | None
) -> int | None:
    """Return the button whose label stands out from its own box. That label may have the very colour of the page."""
    edges = [layout.style_at(y, button.start()).fill for button in buttons]
    lit = [n for n, (fill, edge) in enumerate(zip(fills, edges, strict=True)) if fill != edge]
    if lit:
        return lit[0] if len(lit) == 1 else None
    return by_fill if len(buttons) > 1 else None


def _shadowed(layout: Layout, y: int) -> Choices | None:
    """Find buttons in a box that cast a shadow of half blocks. With one fill for all, the highlight's text is white."""
    row = layout.rows[y]
    if not (row.right_border and row.content.endswith("▄")):
        return None
    below = "".join(each.text for each in layout.rows[y + 1 : y + 2]).strip()
    if not below.startswith("▀") or below.strip("▀ "):
        return None
    buttons = list(_SHADOWED.finditer(row.text))
    if _SHADOWED.sub("", row.text).strip() or len(buttons) != len(below.split()):
        return None
    styles = [layout.style_at(y, button.end(1) - 1) for button in buttons]  # the first letter may be a hot key
    is_one_fill = len({style.fill for style in styles}) == 1
    white = [n for n, style in enumerate(styles) if min(rgb_of(style.foreground) or (0,)) > _WHITE]
    lit = white[0] if is_one_fill and len(white) == 1 else None
    return Choices(y, y, row.indent, tuple(button[1] for button in buttons), (), lit, True, False, across=True)


def packed_buttons(layout: Layout, y: int) -> Choices | None:
    """Find buttons with only one blank between them, in the last row of a dialog, under a line across it."""
    rows, row = layout.rows, layout.rows[y]
    if not (row.right_border and 0 < y < len(rows) - 1 and rows[y - 1].is_rule and rows[y + 1].is_rule):
        return None
    if not rows[y - 1].text.lstrip().startswith(layout.vocabulary["left_joints"]) or not _WORDS.fullmatch(row.content):
        return None
    words = list(re.finditer(r"\w+", row.text))
    lit = [n for n, word in enumerate(words) if all(layout.style_at(y, x).inverse for x in range(*word.span()))]
    labels = tuple(word[0] for word in words)
    return Choices(y, y, row.indent, labels, (), lit[0], True, False, across=True) if len(lit) == 1 else None


@lru_cache(maxsize=1024)
def _spaced_labels(text: str, vocabulary: Vocabulary) -> tuple[re.Match[str], ...]:
    """Return the short labels at the start of a row, if there are several with gaps between them."""
    labels: list[re.Match[str]] = []
    for part in _SPACED.finditer(text.replace("█", " ")):  # a flat button has blocks for its sides
        far = bool(labels) and part.start() - labels[-1].end() > _MAX_GAP
        if far or KEY_HINT(vocabulary).match(part[0]) or len(part[0]) > _MAX_LABEL_CHARACTERS:
            break
        if len(labels) == _MAX_BUTTONS:
            return ()  # a table
        labels.append(part)
    if any(
        label[0].startswith(vocabulary["dividers"]) or label[0].endswith(vocabulary["dividers"]) for label in labels
    ):
        return ()  # in boxes of their own, a fill does not tell which is highlighted
    return tuple(labels) if len(labels) > 1 and all(re.search(r"[^\W\d]", label[0]) for label in labels) else ()


def _spaced(layout: Layout, y: int) -> Choices | None:
    row = layout.rows[y]
    is_unstyled = "\x1b" not in layout.frame.styled_rows[y] and not _POINTED(layout.vocabulary).search(row.text)
    if "  " not in row.content or is_unstyled or not (buttons := _spaced_labels(row.text, layout.vocabulary)):
        return None
    pointed = [index for index, button in enumerate(buttons) if _POINTED(layout.vocabulary).match(button[0])]
    styles = [layout.main_style(y, *button.span()) for button in buttons]
    fills = [style.fill for style in styles]
    gap = layout.style_at(y, (buttons[0].end() + buttons[1].start()) // 2).fill
    inverse = [index for index, fill in enumerate(fills) if fill.startswith("inverse")]
    highlighted = inverse[0] if len(inverse) == 1 else odd_one_out(fills, gap)
    styled, looks = highlighted is not None, tuple[Style, ...]()
    if not styled and _are_both_filled(fills, gap):
        highlighted, styled, looks = _livelier(styles, _is_page_light(layout, y, gap)), True, tuple(styles)
    if len(pointed) == 1:
        highlighted, looks = pointed[0], ()
    if highlighted is None and not styled:
        return None
    labels = tuple(_POINTED(layout.vocabulary).sub("", button[0]) for button in buttons)
    keyed = [found for label in labels if (found := _KEY_AND_LABEL.fullmatch(label))]
    keys = tuple(found[1] for found in keyed) if len(keyed) == len(labels) else ()
    labels = tuple(found[2] for found in keyed) if keys else labels
    return Choices(y, y, row.indent, labels, keys, highlighted, styled, len(pointed) == 1, across=True, looks=looks)


def _livelier(styles: list[Style], is_page_light: bool | None) -> int | None:
    """Return which of two filled buttons is highlighted, or None. A guess would have Enter pressed on the wrong one.

    It is a colour beside a grey that recedes, or else the only bold one, the far brighter colour, or the grey further
    from the page.
    """
    colours = [colour for style in styles if (colour := rgb_of(style.fill.removeprefix("inverse ")))]
    if len(colours) < 2:
        return None
    spreads = [max(colour) - min(colour) for colour in colours]
    weak, strong = sorted(spreads)
    vivid, pale = colours[spreads.index(strong)], colours[spreads.index(weak)]
    emphasised = [style.bold or style.underline for style in styles]
    bold = emphasised.index(True) if sum(emphasised) == 1 else None
    if strong - weak >= _LEAST_STEP and weak <= _GREY_SPREAD:
        coloured = spreads.index(strong)
        if is_page_light is None and _is_accent(styles[coloured], vivid):
            is_page_light = min(pale) >= _LIGHT_GREY
        return coloured if bold == coloured or (bold is None and _recedes(pale, vivid, is_page_light)) else None
    if bold is not None:
        return bold
    if weak > _GREY_SPREAD and strong > 2 * weak and sum(vivid) > sum(pale):
        return spreads.index(strong)
    first, second = map(sum, colours)
    if weak > _GREY_SPREAD or first == second or is_page_light is None:
        return None
    return int((second > first) != is_page_light)


def _is_accent(style: Style, fill: tuple[int, ...]) -> bool:
    """Whether the label is white on a bright colour, as only a highlight is. The other button has the page's shade."""
    return sum(fill) > _BRIGHT and min(rgb_of(style.foreground) or (0,)) > _WHITE


def _recedes(grey: tuple[int, ...], colour: tuple[int, ...], is_page_light: bool | None) -> bool:
    """Whether the grey is close to the page's shade, or far darker than the colour. Any other may be a highlight."""
    if is_page_light:
        return min(grey) >= _LIGHT_GREY
    return max(grey) <= _DARK_GREY or (max(grey) < _MIDDLE_GREY and sum(colour) > 2 * sum(grey))


def _is_page_light(layout: Layout, y: int, fill: str) -> bool | None:
    """Whether the page around row `y` is light, by its `fill` or by black or white text. None if neither shows."""
    if page := rgb_of(fill.removeprefix("inverse ")):
        return sum(page) > _HALF_LIT
    above = (other for other in reversed(range(max(y - _ROWS_TO_QUESTION, 0), y)) if layout.rows[other].content)
    style = next((layout.main_style(other, 0) for other in above), None)
    if not style or style.fill or not (text := rgb_of(style.foreground)):
        return None
    return True if max(text) < _BLACK else False if min(text) > _WHITE else None
