"""A place to type: an input box, a shell's or REPL's prompt, a line editor or a full-screen editor."""

from golemd.detect.detectors.chat import input_line
from golemd.detect.detectors.empty_prompt import rests_on_empty_row
from golemd.detect.detectors.first_sight import is_named_prompt
from golemd.detect.detectors.lines import asks, is_label
from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation

_NEAR_ROWS = 3
_DIALOG_ROWS = 6  # a screen with no more text than this may be a dialog, whatever its words


def judge(seen: Observation) -> Verdict | None:
    frame, field = seen.scene.frame, seen.scene.field
    if field and field.boxed:
        return Verdict("idle", f"an input box on row {field.first_row + 1}")
    if prompt := input_line(seen):
        return Verdict("idle", "the prompt at which it takes its messages", input_line=prompt)
    editing = frame.bracketed_paste and frame.cursor_visible
    if field and (frame.bracketed_paste or seen.keyboard.line or not (field.text or seen.may_be_prose)):
        return Verdict("idle", f"a prompt before the cursor on row {frame.cursor_row + 1}")
    if is_named_prompt(seen) and not seen.may_be_prose:
        return Verdict("idle", f"a name and an arrow before the cursor on row {frame.cursor_row + 1}", firm=False)
    if editing and not frame.alternate_screen and frame.before_cursor.strip():
        return Verdict("idle", "a line editor has the cursor", firm=False)
    if rests_on_empty_row(seen):
        evidence = "a line editor waits with no prompt, or a spinner that ended late has wiped it"
        return Verdict("idle", evidence, firm=False, input_line=seen.habits.input_line)
    if frame.alternate_screen and frame.cursor_visible and (editing or frame.application_keys or "~" in frame.rows):
        return Verdict("idle", "a full-screen program shows its cursor and takes keys", firm=False)
    if _draws_caret_on_page(seen):
        return Verdict("idle", "a full-screen program draws a caret and asks nothing", firm=False)
    return None


def _draws_caret_on_page(seen: Observation) -> bool:
    """Whether it is an editor or a form with a caret of its own. If it may ask something, the stall rule decides."""
    layout, vocabulary = seen.scene.layout, seen.scene.vocabulary
    if not layout.frame.alternate_screen or seen.profile or not (seen.waits_for_keys or seen.is_relayed):
        return False
    if not (caret := layout.drawn_caret) or any(
        each.highlighted is not None and each.marked for each in seen.scene.choices
    ):
        return False
    has_only_line_numbers = all(layout.rows[y].content.isdigit() for y in layout.filled_rows)
    if not has_only_line_numbers and len(layout.filled_rows) <= _DIALOG_ROWS:
        return False
    y, x = caret
    near = (layout.rows[y].text[:x], *(row.content for row in layout.rows[max(y - _NEAR_ROWS, 0) : y]))
    return not any(asks(text, vocabulary) or is_label(text, vocabulary) for text in (*near, seen.scene.last_line))
