"""Whether a list of no known shape is a live menu. Output can look the same, so more than its look must say so."""

import re
from dataclasses import replace

from golemd.detect.detectors.filled_default import has_default_filled_in
from golemd.detect.detectors.line_question import question_over_notes
from golemd.detect.detectors.lines import has_figures, is_prompt_like, is_question, only_accepts_keys
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.choices import Choices
from golemd.detect.parse.dialog import ASKING_MARK, ASKING_VERB, MENU_TITLE, Heading, without_hints
from golemd.detect.parse.hints import KEY_HINT, is_pointed_at
from golemd.detect.parse.items import heading_marks
from golemd.detect.parse.layout import Layout
from golemd.detect.parse.scene import Scene
from golemd.vocabulary import pattern

_TICK_SUMMARY = pattern(r"{ticked_words}[{colons}]", re.IGNORECASE)
_MAX_ROWS_TO_QUESTION = 6
_TICK_COUNT = pattern(r"[(\[](\d{1,4}+)(?:/\d{1,4}+)? {ticked_words}[)\]] ?", re.IGNORECASE)
_TELLS_OF_STEPS = re.compile(r"\W{0,4}+[A-Z][a-z]{2,24}+(?<=ing)\b")  # as "Deploying the app" does
_NEAR_ROWS = 4


def is_live_picker(seen: Observation, choices: Choices, heading: Heading, drawn: Scene, *, has_hints: bool) -> bool:
    """`has_hints` says that key hints stand under the list."""
    vocabulary, hides_cursor = drawn.vocabulary, not drawn.frame.cursor_visible
    is_library = bool(ASKING_MARK(vocabulary).match(heading.line))
    if not _may_have_keyboard(seen, choices, drawn, is_library=is_library):
        return False
    near = drawn.layout.rows[max(choices.first_row - _NEAR_ROWS, 0) : choices.first_row]
    is_asked = heading.asks or bool(ASKING_VERB(vocabulary).match(heading.question))
    is_asked = is_asked or (seen.waits_for_keys and bool(MENU_TITLE(vocabulary).fullmatch(heading.question)))
    is_asked = is_asked and any(row.content and row.content in heading.line for row in near)
    has_hints = has_hints or bool(KEY_HINT(vocabulary).search(heading.line))
    if choices.highlighted is None:  # it has no default until the first arrow key, or check boxes and no colours
        has_no_colours = "\x1b" not in "".join(drawn.frame.styled_rows[choices.first_row : choices.last_row + 1])
        may_show_none = not choices.marks or (choices.marks == "box" and has_no_colours)
        return is_library and is_asked and seen.waits_for_keys and hides_cursor and may_show_none
    if choices.search_rows or (is_asked and (is_library or has_hints)):
        return True
    is_clear = _has_clear_highlight(choices, drawn)
    if not seen.waits_for_keys:
        return hides_cursor and is_clear and (is_asked or (has_hints and not only_accepts_keys(seen)))
    if is_asked:
        return is_clear or hides_cursor
    may_be_picker = _is_inline_picker(choices, drawn) and not _TELLS_OF_STEPS.match(heading.question)
    return (is_clear or has_hints) and not only_accepts_keys(seen, may_be_picker=may_be_picker)


def _is_inline_picker(choices: Choices, drawn: Scene) -> bool:
    """Whether a program has hidden the cursor, and printed a title and a list with one pointer."""
    rows = [row.content for row in drawn.layout.rows[choices.first_row : choices.last_row + 1]]
    if drawn.frame.cursor_visible or drawn.frame.alternate_screen or not choices.first_row or has_figures(rows):
        return False
    return sum(is_pointed_at(row, drawn.vocabulary) for row in rows) == 1


def is_still_and_listens(seen: Observation) -> bool:
    """Whether a picker could be live at all."""
    is_moving = seen.may_be_prose or seen.motion.animated_rows(seen.now)
    return (seen.waits_for_keys or seen.is_relayed) and not is_moving


def _may_have_keyboard(seen: Observation, choices: Choices, drawn: Scene, *, is_library: bool) -> bool:
    """Whether keys could go to the list: the program is still and listens, and has no input elsewhere."""
    field, front = drawn.field, seen.kernel.foreground[-1:] if seen.kernel else ()
    if not is_still_and_listens(seen):
        return False
    if any(process.is_editor_or_pager or process.is_interactive_shell for process in front):
        return False
    frame = drawn.frame
    line = drawn.layout.cursor_line()[1] if frame.cursor_visible and frame.cursor_row == choices.last_row else ""
    if line and (is_question(line, drawn.vocabulary) or (not choices.marked and has_default_filled_in(seen, line))):
        return False  # its last row is a question in other colours
    if not choices.search_rows and _is_typing_under(choices, drawn):
        return False
    if choices.search_rows or not field:
        return bool(choices.search_rows) or not (seen.keyboard.line.strip() and drawn.frame.cursor_visible)
    rows = drawn.layout.rows
    if frame.cursor_visible and rows[field.first_row].bars and not rows[choices.first_row].bars:
        return False  # an input box, between rows that line up with its text
    is_in_list = choices.first_row <= field.first_row <= choices.last_row
    return (is_in_list or is_library) and not (field.boxed and seen.habits.has_rested)


def _is_typing_under(choices: Choices, drawn: Scene) -> bool:
    """Whether the supposed options are only notes above the cursor's question, or between a question and its arrow."""
    frame, (start, line) = drawn.frame, drawn.layout.cursor_line()
    if not frame.cursor_visible or start < choices.last_row:
        return False
    if start == choices.last_row:
        return drawn.has_agent_prompt and bool(question_over_notes(drawn, start))
    names_keys = len(KEY_HINT(drawn.vocabulary).findall(line)) > 1  # one may be the verb "Enter"
    return is_prompt_like(line, drawn.vocabulary) and not (names_keys or _has_clear_highlight(choices, drawn))


def _has_clear_highlight(choices: Choices, drawn: Scene) -> bool:
    """Whether a glyph, a fill or an underline marks the highlight. A bullet and its second row do not count."""
    if choices.marked:
        return choices.styled or len(choices.labels) > 2 or not drawn.frame.cursor_visible
    styles = (drawn.layout.main_style(y, choices.column) for y in range(choices.first_row, choices.last_row + 1))
    return sum(bool(style.fill or style.underline) for style in styles) == 1


def without_echo(seen: Observation, choices: Choices) -> Observation:
    """Leave out what follows the keys and is no part of the question: a search field, a counter or an echo."""
    layout, first = seen.scene.layout, choices.first_row
    echoes = (*choices.search_rows, *_tick_summary(layout, choices))
    rows = {y: layout.rows[y].raw[: max(layout.rows[y].bars, default=-1) + 1] for y in echoes}
    if choices.is_loose and not all(row.bars for row in layout.rows[first : choices.last_row + 1]):
        rows |= {y: layout.rows[y].text for y in range(first, choices.last_row + 1) if layout.rows[y].bars}
    if first and choices.highlighted is not None and not choices.across:
        above, frame = layout.rows[first - 1].raw, layout.frame
        label, key = choices.labels[choices.highlighted], "".join(choices.keys[choices.highlighted :][:1])
        if above.endswith(tuple(f"{mark} {label}" for mark in (")", "]", "…", *heading_marks(layout.vocabulary)))):
            rows[first - 1] = above.removesuffix(" " + label)
        elif key and frame.cursor_row == first - 1 and frame.before_cursor == above and above.endswith(" " + key):
            rows[first - 1] = above.removesuffix(" " + key)
        if choices.ticked and (bare := _without_ticked(layout, first - 1, choices)) != above:
            rows[first - 1] = bare
        count = _TICK_COUNT(layout.vocabulary).search(rows.get(first - 1, above)) if choices.marks else None
        if count and int(count[1]) == len(choices.ticked):  # any other count may be what is decided on
            rows[first - 1] = count.string.replace(count[0], "").rstrip()
    if not (rows := {y: text for y, text in rows.items() if text != layout.rows[y].raw}):
        return seen

    def with_history() -> Scene:
        tall = seen.with_history()
        shift = layout.frame.scrolled - tall.frame.scrolled
        return tall.with_rows({y + shift: text for y, text in rows.items()})

    return replace(seen, scene=seen.scene.with_rows(rows), with_history=with_history)


def _tick_summary(layout: Layout, choices: Choices) -> list[int]:
    """Return the rows such as "Selected: api, web" or "api, web" between a library's question and its check boxes."""
    if choices.marks != "box":
        return []
    rows, vocabulary = layout.rows, layout.vocabulary
    above = range(choices.first_row - 1, max(choices.first_row - _MAX_ROWS_TO_QUESTION, 0) - 1, -1)
    top = next((y for y in above if ASKING_MARK(vocabulary).match(rows[y].content)), None)
    if top is None:
        return []
    ticked = [choices.labels[index] for index in choices.ticked]

    def is_summary(text: str) -> bool:
        parts = text.split(", ")
        return bool(_TICK_SUMMARY(vocabulary).match(text)) or all(part in ticked for part in parts)

    return [y for y in range(top + 1, choices.first_row) if is_summary(rows[y].content)]


def _without_ticked(layout: Layout, y: int, choices: Choices) -> str:
    """Remove the list of ticked labels that some libraries keep after the question."""
    heading = without_hints(row := layout.rows[y].raw, layout.vocabulary)
    ticked = sorted(choices.labels[index] for index in choices.ticked)
    question, echo = heading[: -len(", ".join(ticked)) - 1], heading[-len(", ".join(ticked)) :]
    is_set_off = layout.style_at(y, max(len(question) - 1, 0)) != layout.style_at(y, len(question) + 1)
    is_echo = sorted(echo.split(", ")) == ticked and (is_set_off or question.endswith(heading_marks(layout.vocabulary)))
    return question + row[len(heading) :] if is_echo else row
