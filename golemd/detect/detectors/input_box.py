"""A place to type: an input box, a shell's or REPL's prompt, a line editor or a full-screen editor."""

from golemd.detect.detectors.chat import input_line
from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation


def judge(seen: Observation) -> Verdict | None:
    frame, field = seen.scene.frame, seen.scene.field
    if field and field.boxed:
        return Verdict("idle", f"an input box on row {field.first_row + 1}")
    if prompt := input_line(seen):
        return Verdict("idle", "the prompt at which it takes its messages", input_line=prompt)
    editing = frame.bracketed_paste and frame.cursor_visible
    if field and (frame.bracketed_paste or seen.keyboard.line or not (field.text or seen.may_be_prose)):
        return Verdict("idle", f"a prompt before the cursor on row {frame.cursor_row + 1}")
    if editing and not frame.alternate_screen and frame.before_cursor.strip():
        return Verdict("idle", "a line editor has the cursor", firm=False)
    if frame.alternate_screen and frame.cursor_visible and (editing or frame.application_keys or "~" in frame.rows):
        return Verdict("idle", "a full-screen program shows its cursor and takes keys", firm=False)
    return None
