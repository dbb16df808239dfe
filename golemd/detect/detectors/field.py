"""A text field that belongs to a question: in a dialog, in a form, or alone under its heading."""

import re

from golemd.detect.detectors.chat import (
    asks_at_other_prompt,
    asks_to_decide_above,
    has_come_back,
    lists_options_above,
    open_row_above,
)
from golemd.detect.detectors.context import with_dialog_context
from golemd.detect.detectors.first_sight import names_chat_command, opens_chat
from golemd.detect.detectors.line_question import question_over_notes, read_line
from golemd.detect.detectors.lines import (
    calls_for_value,
    has_spinner,
    is_label,
    is_prompt_like,
    is_question,
    is_secret,
    line_at_cursor,
    tells_of_work,
)
from golemd.detect.detectors.list_above import order_above
from golemd.detect.detectors.verdict import Question, Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.curses_field import is_in_curses_window
from golemd.detect.parse.dialog import ASKING_MARK, Heading, read_heading
from golemd.detect.parse.fields import holds_text, question_above_bar
from golemd.detect.parse.hints import ENTER_SUBMITS, is_hint
from golemd.detect.parse.scene import Scene
from golemd.terminal.frame import PLAIN
from golemd.vocabulary import pattern

CHATS = pattern(r"(?<!\w){chat_words}\b", re.IGNORECASE)
_GREETING_OR_SHELL = pattern(r"(?<!\w)(?:{chat_words}|{leaving_words})\b|[~@]", re.IGNORECASE)
_ARROW = pattern(r"[-=]{0,2}+[{agent_prompts}]{1,3}+")
_MARK = pattern(r"[-=?]{0,2}+[{agent_prompts}{box_prompts}]{1,3}+|[{colons}{question_marks}]")
_VALUE = re.compile(r"[\w./~@+-]{1,200}+(?<=[\w/])")
_MAX_ROWS_BELOW_FIELD = 4


def field_under_heading(seen: Observation) -> Verdict | None:
    """Find a field that is empty but for a mark and perhaps a default, under the line that asks for it."""
    layout, (start, line) = seen.scene.layout, line_at_cursor(seen)
    mark, _, default = line.lstrip().partition(" ")
    has_arrow, has_text = bool(_ARROW(layout.vocabulary).fullmatch(mark)), bool(default.strip())
    is_under_notes = asks_over_notes(seen, start, mark)
    is_bare_default = _is_bare_default(seen, start, line)
    is_filled = is_bare_default or (has_arrow and has_text and (is_under_notes or not layout.frame.cursor_visible))
    is_mark = len(line.strip()) <= 1 or ((has_arrow or is_under_notes) and not has_text) or is_filled
    if not layout.caret or not is_mark or (line.strip().isalnum() and not is_bare_default) or seen.may_be_prose:
        return None
    row, below = layout.rows[layout.caret[0]], [layout.rows[y].content for y in layout.filled_below(layout.caret[0])]
    rules = (each for each in layout.rows[max(start - 1, 0) : start + 2] if each.is_rule)
    corners = layout.vocabulary["bottom_left_corners"]  # a box that has closed above the field is not around it
    is_ruled = row.right_border or any(row.bars or not rule.text.lstrip().startswith(corners) for rule in rules)
    if is_ruled or not all(is_hint(text, layout.vocabulary) for text in below):
        return None
    is_asked = _asks_above_cursor(seen, start) if layout.frame.cursor_visible else _names_field(seen, start, below)
    is_asked = is_asked or is_under_notes or is_bare_default or _is_set_in_under_question(seen, start, line)
    if not is_asked:
        return None
    return Verdict("blocked", f"a field under its question, on row {start + 1}", read_line(seen, is_filled=is_filled))


def _is_bare_default(seen: Observation, start: int, line: str) -> bool:
    """Whether a line editor with no prompt starts with one word to edit, directly under its question."""
    frame, vocabulary = seen.scene.frame, seen.scene.vocabulary
    if not (frame.bracketed_paste and frame.cursor_visible and seen.waits_for_keys and _VALUE.fullmatch(line)):
        return False
    if frame.alternate_screen or seen.habits.has_rested or seen.profile or seen.keyboard.is_composing:
        return False
    above = open_row_above(seen, start)
    is_chat_or_work = opens_chat(seen, above + " ") or tells_of_work(line, vocabulary)
    return above.endswith(vocabulary["question_marks"]) and not is_chat_or_work


def asks_over_notes(seen: Observation, start: int, mark: str) -> bool:
    """Whether a program that has yet to rest asks above the `mark` on row `start`. A chat greets so too."""
    if seen.habits.has_rested or seen.profile or seen.scene.frame.alternate_screen:
        return False
    listens = seen.waits_for_keys or seen.is_relayed or seen.is_listening
    is_marked = listens and _MARK(seen.scene.vocabulary).fullmatch(mark)
    if is_marked and order_above(seen, start, mark) and not names_chat_command(seen):
        return True
    lines = question_over_notes(seen.scene, start) if is_marked else []
    is_chat = any(
        _GREETING_OR_SHELL(seen.scene.vocabulary).search(line) or opens_chat(seen, line + " ") for line in lines
    )
    return bool(lines) and not is_chat


def _asks_above_cursor(seen: Observation, start: int) -> bool:
    """Whether a line editor's bare prompt follows choices, or a question or a label before any input was seen."""
    scene, frame, line = seen.scene, seen.scene.frame, line_at_cursor(seen)[1]
    has_arrow, above = bool(_ARROW(scene.vocabulary).fullmatch(line.strip())), open_row_above(seen, start)
    is_editor = frame.bracketed_paste or (has_arrow and (seen.waits_for_keys or seen.is_relayed))
    is_repl = not scene.has_agent_prompt and line == seen.resting_line
    if not is_editor or frame.alternate_screen or is_repl:
        return False
    if asks_to_decide_above(seen, start) or asks_at_other_prompt(seen, start, line):
        return True
    is_named = (
        has_arrow and is_label(above + " ", scene.vocabulary) and not _GREETING_OR_SHELL(scene.vocabulary).search(above)
    )
    is_named = is_named and not (seen.is_relayed and above[0].islower())  # the first row of a shell's prompt
    is_named = is_named or (has_arrow and calls_for_value(above, scene.vocabulary))
    is_listed = scene.has_agent_prompt and lists_options_above(seen, start)
    is_asked = is_named or is_listed or (len(line.strip()) <= 1 and is_question(above, scene.vocabulary))
    return bool(is_asked) and not (seen.habits.has_rested or seen.profile or opens_chat(seen, above + " "))


def _is_set_in_under_question(seen: Observation, start: int, line: str) -> bool:
    """Whether the cursor was put under a library's question, or under the words that follow a tag such as "dir".

    Output that has only paused leaves it in the first column.
    """
    layout, frame, above = seen.scene.layout, seen.scene.frame, open_row_above(seen, start)
    if not (above and line.startswith(" ") and frame.cursor_visible and (seen.waits_for_keys or seen.is_relayed)):
        return False
    if frame.alternate_screen or seen.profile or seen.habits.input_line or has_spinner(seen, above):
        return False
    if ASKING_MARK(layout.vocabulary).match(layout.rows[layout.start_of_question(start - 1)].content):
        return not line.strip()
    y, x = start - 1, len(line)
    while y and layout.rows[y].indent == x and layout.joiner(y - 1) is not None:
        y -= 1
    row = layout.rows[y]
    is_lined_up = not line.strip() and row.text[x - 1 : x] == " " and row.text[x : x + 1].isalpha()
    has_tag = row.indent < x and row.text[:x].endswith("  ") and layout.style_at(y, row.indent) != PLAIN
    may_be_log = seen.is_relayed or tells_of_work(row.text[x:], layout.vocabulary)
    is_worded = is_prompt_like(above, layout.vocabulary) or not may_be_log
    return is_lined_up and has_tag and is_worded


def _names_field(seen: Observation, start: int, hints: list[str]) -> bool:
    """Whether a drawn field is a form's, and not a chat's input under a greeting."""
    layout, vocabulary = seen.scene.layout, seen.scene.vocabulary
    heading = next((row.content for row in reversed(layout.rows[max(start - 2, 0) : start]) if row.content), "")
    placeholder = layout.rows[start].content
    if seen.habits.has_rested or seen.profile or any(map(CHATS(vocabulary).search, (placeholder, *hints))):
        return False
    is_named = is_question(heading, vocabulary) or is_label(heading, vocabulary)
    is_named = is_named or bool(ASKING_MARK(vocabulary).match(heading) and not layout.caret_line()[1])
    is_named = is_named or is_secret(heading, vocabulary) or is_secret(placeholder, vocabulary)
    return is_named or any(map(ENTER_SUBMITS(vocabulary).search, hints))


def field_in_dialog(seen: Observation) -> Verdict | None:
    """Find a text field that shares its border with a question. A program's own input box has one to itself."""
    scene, field, rows = seen.scene, seen.scene.field, seen.scene.layout.rows
    if not field or not (bars := rows[field.first_row].bars) or not field.first_row:
        return None
    if is_in_curses_window(scene.layout) and not (field.has_glyph or rows[field.first_row - 1].is_rule):
        return None  # the cursor may only rest behind a message there
    if (top := question_above_bar(scene.layout, field.first_row)) is None and not field.has_caret:
        return None
    if len(scene.layout.filled_below(field.last_row)) > _MAX_ROWS_BELOW_FIELD:
        return None  # a cursor left behind in a tool's output
    above = rows[field.first_row - 1 if top is None else top]
    hangs_from_question = (
        not above.bars and above.indent == bars[0] and above.content[1:2] == " " and not above.content[0].isalnum()
    )
    is_titled = above.is_rule and any(map(str.isalpha, above.text)) and not field.has_glyph
    shares_box = above.bars and (field.has_glyph or (above.right_border and not above.is_rule))
    if not (len(bars) > 1 or hangs_from_question or is_titled or shares_box):
        return None
    heading = read_heading(scene.layout, field.first_row, rows[field.first_row].indent)
    hangs_from_question = hangs_from_question or (is_titled and _is_asking_title(seen, heading))
    inside = any(
        rows[y].content and bars[0] in rows[y].bars for y in range(max(field.first_row - 4, 0), field.first_row)
    )
    hints = scene.layout.run_on(scene.layout.filled_below(field.last_row))
    is_form = ENTER_SUBMITS(scene.vocabulary).search(hints) and not (seen.habits.has_rested or seen.profile)
    if not (inside or hangs_from_question) or not (heading.asks or len(bars) > 1 or hangs_from_question or is_form):
        return None
    if hangs_from_question and (
        heading.question == seen.habits.input_line or has_come_back(seen, heading.question, field.first_row)
    ):
        return None
    secret = is_secret(heading.question, scene.vocabulary)
    position = scene.frame.scrolled + field.first_row
    question = Question(heading.question, heading.context, secret=secret, layout="field", position=position)
    question = with_dialog_context(seen, question, heading, field.first_row, rows[field.first_row].indent)
    return Verdict("blocked", f"a text field in a dialog on row {field.first_row + 1}", question)


def _is_asking_title(seen: Observation, heading: Heading) -> bool:
    """Whether the title in a field's border asks for it. On a full screen, a mere name is that of the input."""
    scene, vocabulary = seen.scene, seen.scene.vocabulary
    if is_secret(heading.question, vocabulary):
        return True
    if seen.profile or CHATS(vocabulary).search(heading.line):
        return False
    return heading.asks or not (scene.frame.alternate_screen or scene.frame.cursor_visible or seen.habits.has_rested)


def form_field(scene: Scene) -> Verdict:
    """Read the question of a box that has buttons, and the cursor in its text field."""
    y = scene.frame.cursor_row
    heading = read_heading(scene.layout, y, scene.layout.rows[y].bars[0])
    label = scene.frame.before_cursor.rpartition(":")[0]  # it may stand on the field's own row
    secret = is_secret(heading.question, scene.vocabulary) or is_secret(label, scene.vocabulary)
    question = Question(heading.question, heading.context, secret=secret, layout="field")
    return Verdict("blocked", f"a form with its cursor on row {y + 1}", question)


def invites_message(scene: Scene, y: int) -> bool:
    """Whether the input box on row `y` holds a draft, or its placeholder or footer tells how to chat."""
    hints = (scene.layout.rows[y].content, *scene.footer)
    return holds_text(scene.layout, y) or any(map(CHATS(scene.vocabulary).search, hints))
