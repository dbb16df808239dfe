"""A question at the cursor, or a text field inside a dialog."""

import re

from golemd.detect.detectors.verdict import Question, Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.dialog import ASKING_MARKS, read_heading, undecorated
from golemd.detect.parse.layout import COLONS, QUESTION_MARKS
from golemd.detect.parse.scene import Scene

_END = rf"(?: ?[\[(][^\[\]()]*[\])])?\s*[{QUESTION_MARKS}{COLONS}>›»]*\s*$"
_BRACKETED = re.compile(r"[\[(] ?((?:[\w?']{1,16}|\[\w+\])(?: ?[/,|] ?(?:[\w?']{1,16}|\[\w+\]))+) ?[\])]" + _END)
_LETTERED = re.compile(r"((?:[\w']*[(\[]\w[)\]][\w' ]*(?:/|, ))+[\w']*[(\[]\w[)\]][\w' ]*?)" + _END)
_BARE_YES_NO = re.compile(r"\b(y(?:es)?/no?)" + _END, re.IGNORECASE)
_ASKS = re.compile(
    rf"[^\s{QUESTION_MARKS}] ?[{QUESTION_MARKS}]" + _END + r"|^\? \S|\b(?:press|hit) .{0,12}(?:key|enter|return)\b",
    re.IGNORECASE,
)
_LABELS = re.compile(rf"[{COLONS}]\s*$|[{COLONS}] [\[(][^\[\]()]*[\])] $")
_SECRET = re.compile(
    r"pass(?:word|phrase|wort|code)|\bpin\b|contraseña|mot de passe|senha|парол|密码|パスワード", re.IGNORECASE
)
_CONTEXT_ROWS = 12
_MAX_ROWS_BELOW_FIELD = 4


def judge(seen: Observation) -> Verdict | None:
    scene, frame = seen.scene, seen.scene.frame
    field = scene.field
    if field and field.boxed and not scene.bracketed_buttons:
        return _field_in_dialog(scene)
    if (
        scene.bracketed_buttons
        and frame.cursor_visible
        and frame.alternate_screen
        and scene.layout.rows[frame.cursor_row].bars
    ):
        return _form(scene)
    start, line = line_at_cursor(seen)
    if not (frame.cursor_visible or seen.is_blocked_in_read or frame.bracketed_paste or line.startswith(ASKING_MARKS)):
        return None
    if field and start == field.first_row and not _BRACKETED.search(line):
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
    if not (asks(line) or (_LABELS.search(line) and (listening or _SECRET.search(line)))):
        return None
    return Verdict(
        "blocked", f"a question before the cursor on row {frame.cursor_row + 1}", read_line(seen), firm=editing
    )


def asks(line: str) -> bool:
    return bool(_ASKS.search(line) or _inline_options(line))


def is_prompt_like(line: str) -> bool:
    return asks(line) or bool(_LABELS.search(line)) or line.rstrip().endswith((">", "❯", "›"))


def line_at_cursor(seen: Observation) -> tuple[int, str]:
    """The row it starts on and its text, less any answer typed so far."""
    start, line = seen.scene.layout.cursor_line()
    return start, line.removesuffix(seen.keyboard.line) or line


def read_line(seen: Observation, *, secret: bool = False) -> Question:
    """The question at the cursor, or just above it where the cursor's own line says nothing."""
    layout = seen.scene.layout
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
        return Question(
            text, context.strip(), listed.labels, secret, "line", keys=listed.keys, position=position, line=line
        )
    lines = _paragraph_above(seen.scene, start)
    if wordless and lines:
        text = undecorated(lines.pop())
    options: tuple[str, ...] = ()
    if found := _inline_options(text):
        options = tuple(option.strip() for option in re.split(r"[/,|]", found[1]))
        options = tuple(option[1:-1] if re.fullmatch(r"\[\w+\]", option) else option for option in options)
    secret = secret or bool(not options and _SECRET.search(text) and not (seen.kernel and seen.kernel.canonical))
    keys = tuple(
        letter[1].lower() if (letter := re.search(r"[(\[](\w)[)\]]", option)) else option for option in options
    )
    return Question(
        text or "Waiting for input", "\n".join(lines), options, secret, "line", None, keys, position, line=line
    )


def _inline_options(line: str) -> re.Match[str] | None:
    line = line[-200:]
    found = _LETTERED.search(line) or _BRACKETED.search(line) or _BARE_YES_NO.search(line)
    return None if not found or re.fullmatch(r"\d+ ?/ ?\d+", found[1]) else found  # that is a count, such as [3/7]


def _paragraph_above(scene: Scene, start: int) -> list[str]:
    rows, wrapped = scene.layout.rows, scene.frame.wrapped
    stop = start
    while stop and not rows[stop - 1].raw and start - stop < 2:
        stop -= 1
    top = stop
    while top and rows[top - 1].content and stop - top < _CONTEXT_ROWS:
        top -= 1
    columns = scene.frame.size.cols
    return "".join(
        rows[y].raw.ljust(columns) if y in wrapped else rows[y].raw + "\n" for y in range(top, stop)
    ).splitlines()


def _field_in_dialog(scene: Scene) -> Verdict | None:
    """A program's own input box has a border to itself. One that shares it with other text belongs to a dialog."""
    field, rows = scene.field, scene.layout.rows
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
    secret = bool(_SECRET.search(heading.question))
    position = scene.frame.scrolled + field.first_row
    question = Question(heading.question, heading.context, secret=secret, layout="field", position=position)
    return Verdict("blocked", f"a text field in a dialog on row {field.first_row + 1}", question)


def _form(scene: Scene) -> Verdict:
    """A box with buttons, and the cursor in its text field."""
    y = scene.frame.cursor_row
    heading = read_heading(scene.layout, y, scene.layout.rows[y].bars[0])
    question = Question(
        heading.question, heading.context, secret=bool(_SECRET.search(heading.question)), layout="field"
    )
    return Verdict("blocked", f"a form with its cursor on row {y + 1}", question)
