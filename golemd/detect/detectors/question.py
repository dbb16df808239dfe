"""A question at the cursor, or a text field inside a dialog."""

import re
from dataclasses import replace

from golemd.detect.detectors.context import with_dialog_context, with_output_context
from golemd.detect.detectors.verdict import Question, Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.dialog import ASKING_MARK, read_heading, undecorated
from golemd.detect.parse.extent import printed_lines
from golemd.detect.parse.scene import Scene
from golemd.vocabulary import DEFAULT, Vocabulary, pattern

_END = r"(?: ?[\[(][^\[\]()]*[\])])?\s*[{question_marks}{colons}{hint_marks}>]*\s*$"
_BRACKETED = pattern(r"[\[(] ?((?:[\w?']{1,16}|\[\w+\])(?: ?[/,|] ?(?:[\w?']{1,16}|\[\w+\]))+) ?[\])]" + _END)
_LETTERED = pattern(r"((?:[\w']*[(\[]\w[)\]][\w' ]*(?:/|, ))+[\w']*[(\[]\w[)\]][\w' ]*?)" + _END)
_BARE_YES_NO = pattern(r"\b({yes_words}/{no_words})" + _END, re.IGNORECASE)
_ASKS = pattern(
    r"[^\s{question_marks}] ?[{question_marks}]" + _END + r"|^\? \S|\b{press_words} .{0,12}{pressed_keys}\b",
    re.IGNORECASE,
)
_LABELS = pattern(r"[{colons}]\s*$|[{colons}] [\[(][^\[\]()]*[\])] $")
_SECRET = pattern(r"{secret_words}|\b{secret_whole_words}\b", re.IGNORECASE)
# A placeholder or a default, which goes when an answer is typed.
_DEFAULT_ANSWER = pattern(r"(?<=\S )(?:\([^()]*\) ?|\S*[^\s{colons}{question_marks}{hint_marks}>])$")
_CONTEXT_ROWS = 12
_MAX_ROWS_BELOW_FIELD = 4


def judge(seen: Observation) -> Verdict | None:
    scene, frame = seen.scene, seen.scene.frame
    field, vocabulary = scene.field, scene.vocabulary
    if field and field.boxed and not scene.bracketed_buttons:
        return _field_in_dialog(seen)
    is_nested = field and field.boxed and len(scene.layout.rows[frame.cursor_row].bars) > 1
    if (
        scene.bracketed_buttons
        and frame.cursor_visible
        and (frame.alternate_screen or is_nested)
        and scene.layout.rows[frame.cursor_row].bars
    ):
        return _form(scene)
    start, line = line_at_cursor(seen)
    takes_keys = frame.cursor_visible or seen.is_blocked_in_read or frame.bracketed_paste
    if not (takes_keys or ASKING_MARK(vocabulary).match(line)):
        return None
    if field and start == field.first_row and not _BRACKETED(vocabulary).search(line):
        return None
    if not line.strip() or len(scene.layout.filled_below(frame.cursor_row)) > (0 if frame.alternate_screen else 2):
        return None
    editing = frame.bracketed_paste and not frame.alternate_screen
    if (editing and seen.keyboard.line) or (seen.may_be_prose and not editing):
        return None
    kernel = seen.kernel
    listening = editing or (
        kernel is not None and kernel.selecting and not kernel.canonical and not kernel.is_relay and line.endswith(" ")
    )
    is_label = _LABELS(vocabulary).search(line) and (listening or _SECRET(vocabulary).search(line))
    if not (is_label or asks(line, vocabulary)):
        return None
    return Verdict(
        "blocked", f"a question before the cursor on row {frame.cursor_row + 1}", read_line(seen), firm=editing
    )


def asks(line: str, vocabulary: Vocabulary = DEFAULT) -> bool:
    """Whether the line is a question, offers options such as [y/N], or tells the user to press a key."""
    return bool(_ASKS(vocabulary).search(line) or _inline_options(line, vocabulary))


def is_prompt_like(line: str, vocabulary: Vocabulary) -> bool:
    """Whether the line asks, or ends as a label or a prompt does."""
    return bool(
        asks(line, vocabulary)
        or _LABELS(vocabulary).search(line)
        or line.rstrip().endswith(vocabulary["agent_prompts"])
    )


def line_at_cursor(seen: Observation) -> tuple[int, str]:
    """Return the first row of the cursor's line, and its text without any answer typed so far."""
    start, line = seen.scene.layout.cursor_line()
    return start, line.removesuffix(seen.keyboard.line) or line


def read_line(seen: Observation, *, secret: bool = False) -> Question:
    """Read the question at the cursor, or just above it where the cursor's own line says nothing."""
    layout, vocabulary = seen.scene.layout, seen.scene.vocabulary
    start, line = line_at_cursor(seen)
    if line == seen.keyboard.line:
        line = ""
    above = [y for y in layout.filled_rows if y < start]
    listed = next((c for c in seen.scene.choices if c.keys and above and above[-2:][0] <= c.last_row < start), None)
    text, position = undecorated(line), seen.scene.frame.scrolled + start
    wordless = not any(map(str.isalnum, text))
    if listed:
        heading = read_heading(layout, listed.first_row, listed.column)
        text, context = (
            (heading.question or text, heading.context)
            if wordless
            else (text, f"{heading.context}\n{heading.question}")
        )
        question = Question(
            text, context.strip(), listed.labels, secret, "line", None, listed.keys, position, line=line
        )
        return with_output_context(seen, replace(question, nearby=question.context), listed.first_row)
    lines = _paragraph_above(seen.scene, start)
    if wordless and lines:
        text = undecorated(lines.pop())
    options: tuple[str, ...] = ()
    if found := _inline_options(text, vocabulary):
        options = tuple(option.strip() for option in re.split(r"[/,|]", found[1]))
        options = tuple(option[1:-1] if re.fullmatch(r"\[\w+\]", option) else option for option in options)
    if not options and not (seen.kernel and seen.kernel.canonical):
        secret = secret or bool(_SECRET(vocabulary).search(text))
    keys = tuple(
        letter[1].lower() if (letter := re.search(r"[(\[](\w)[)\]]", option)) else option for option in options
    )
    if not options:
        line = _DEFAULT_ANSWER(vocabulary).sub("", line)
    question = Question(text or "Waiting for input", "", options, secret, "line", None, keys, position, line=line)
    return with_output_context(seen, replace(question, nearby="\n".join(lines)), start)


def _inline_options(line: str, vocabulary: Vocabulary) -> re.Match[str] | None:
    matches = (form(vocabulary).search(line[-200:]) for form in (_LETTERED, _BRACKETED, _BARE_YES_NO))
    found = next(filter(None, matches), None)
    return None if not found or re.fullmatch(r"\d+ ?/ ?\d+", found[1]) else found  # that is a count, such as [3/7]


def _paragraph_above(scene: Scene, start: int) -> list[str]:
    rows = scene.layout.rows
    stop = start
    while stop and not rows[stop - 1].raw and start - stop < 2:
        stop -= 1
    top = stop
    while top and rows[top - 1].content and stop - top < _CONTEXT_ROWS:
        top -= 1
    return printed_lines(scene.layout, top, stop)


def _field_in_dialog(seen: Observation) -> Verdict | None:
    """Find a text field that shares its border with a question. A program's own input box has one to itself."""
    scene, field, rows = seen.scene, seen.scene.field, seen.scene.layout.rows
    if not field or not field.has_caret or not (bars := rows[field.first_row].bars) or not field.first_row:
        return None
    if len(scene.layout.filled_below(field.last_row)) > _MAX_ROWS_BELOW_FIELD:
        return None  # a cursor left behind in a tool's output
    above = rows[field.first_row - 1]
    hangs_from_question = (
        not above.bars and above.indent == bars[0] and above.content[1:2] == " " and not above.content[0].isalnum()
    )
    if not (len(bars) > 1 or hangs_from_question or (field.has_glyph and above.bars)):
        return None
    heading = read_heading(scene.layout, field.first_row, rows[field.first_row].indent)
    inside = any(
        rows[y].content and bars[0] in rows[y].bars for y in range(max(field.first_row - 4, 0), field.first_row)
    )
    if not (inside or hangs_from_question) or not (heading.asks or len(bars) > 1 or hangs_from_question):
        return None
    secret = bool(_SECRET(scene.vocabulary).search(heading.question))
    position = scene.frame.scrolled + field.first_row
    question = Question(heading.question, heading.context, secret=secret, layout="field", position=position)
    question = with_dialog_context(seen, question, heading, field.first_row, rows[field.first_row].indent)
    return Verdict("blocked", f"a text field in a dialog on row {field.first_row + 1}", question)


def _form(scene: Scene) -> Verdict:
    """Read the question of a box that has buttons, and the cursor in its text field."""
    y = scene.frame.cursor_row
    heading = read_heading(scene.layout, y, scene.layout.rows[y].bars[0])
    label = scene.frame.before_cursor.rpartition(":")[0]  # it may stand on the field's own row
    secret = bool(_SECRET(scene.vocabulary).search(f"{heading.question} {label}"))
    question = Question(heading.question, heading.context, secret=secret, layout="field")
    return Verdict("blocked", f"a form with its cursor on row {y + 1}", question)
