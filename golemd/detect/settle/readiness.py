"""Whether a program is ready for input. Everything that types or waits goes by this one judgement."""

from golemd.detect.evidence.memory import Memory
from golemd.detect.snapshot import Decider, Readiness, Snapshot
from golemd.timing import TIMING

_NO_SIGN_OF_WORK = (Decider.NOBODY, Decider.STALL, Decider.KERNEL)


def judge_readiness(seen: Snapshot, memory: Memory, *, is_confirmed: bool) -> Readiness:
    """Judge the program alone, as if no message were in hand. `is_confirmed` says that the verdict is the state."""
    if seen.question:
        # After an answer the program may be slow to show it, or may have ignored the key.
        ignored = seen.is_listening and seen.now - seen.keyboard.last_key > TIMING.silent_ready
        is_open = is_confirmed and seen.prompt and (ignored or not seen.is_answered)
        return Readiness.ASKING if is_open else Readiness.BUSY
    silence = seen.now - max(seen.last_output, seen.keyboard.last_submit, memory.started)
    needed = TIMING.asleep_ready if seen.kernel and seen.kernel.sleeping else TIMING.silent_ready
    is_ready = seen.state == seen.verdict.state == "idle" or (seen.accepts_keys and silence >= needed)
    return Readiness.READY if is_ready and not seen.has_unread_input else Readiness.BUSY


def accepts_keys(seen: Snapshot, memory: Memory) -> bool:
    """Whether a program that does not read as idle takes keys all the same, and shows no sign of work."""
    kernel = seen.kernel
    if not kernel or seen.decided_by not in _NO_SIGN_OF_WORK or seen.profile:
        return False
    if not memory.has_seen_it_rest:
        return not kernel.canonical or kernel.reading or (kernel.selecting and not seen.status.has_rested)
    # A REPL does not draw its prompt again after output from a timer or a thread.
    if not (seen.is_listening and any(process.is_repl for process in kernel.foreground)):
        return False
    frame, prompt = seen.scene.frame, (seen.resting_line or "").strip()
    later_rows = (row for y, row in enumerate(frame.rows, frame.scrolled) if y > memory.entered_row)
    was_prompted = bool(prompt) and any(row.startswith(prompt) for row in later_rows)
    return was_prompted or memory.prompted_at > seen.keyboard.last_submit
