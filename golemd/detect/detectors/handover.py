"""A line editor that has let go of the keyboard: it took a line, switched bracketed paste off, and is busy.

This is how work shows where the kernel cannot: through ssh, in a container's terminal, in a recording.
"""

from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation


def judge(seen: Observation) -> Verdict | None:
    frame = seen.scene.frame
    let_go = seen.signals.had_line_editor and not frame.bracketed_paste and not frame.alternate_screen
    if let_go and frame.cursor_visible and not frame.before_cursor.strip():
        return Verdict("working", "a line was submitted and no prompt has come back", firm=False)
    return None
