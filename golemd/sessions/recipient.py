"""Who would get a line that is typed now: an agent as a message, or something that would run it or search for it."""

from collections.abc import Sequence

from golemd.detect.profiles.profile import Profile, matches
from golemd.detect.snapshot import Decider, InputRows, Snapshot
from golemd.drive.send import is_conversation

_SHELL_MARKS = ("!", "$")  # not every mark of a command: "*" starts the message box of gemini's YOLO mode


def is_agent(seen: Snapshot) -> bool:
    """Whether the program is an agent. A shell, here or on another machine, may have a prompt that looks like one's."""
    if is_at_shell(seen):
        return False
    if seen.profile or seen.decided_by is Decider.WORKER or seen.composer.boxed or seen.verdict.input_line:
        return True
    return not is_relayed(seen) and is_conversation(seen)


def is_at_shell(seen: Snapshot) -> bool:
    front = seen.kernel.foreground if seen.kernel else ()
    return bool(front) and front[0].is_interactive_shell


def is_relayed(seen: Snapshot) -> bool:
    return seen.kernel is not None and seen.kernel.is_relay


def is_at_other_input(seen: Snapshot, profiles: Sequence[Profile]) -> bool:
    """Whether an agent takes keys for something other than a message, such as a shell command or a search."""
    if is_at_shell(seen) or seen.is_canonical or seen.decided_by is Decider.WORKER:
        return False
    here, frame, place = seen.composer, seen.scene.frame, InputRows.of(seen.scene)
    rows = [row.content for row in seen.scene.layout.rows[place.top if here.boxed else len(place.rows) - 1 :]]
    # Behind a relay, the kernel does not tell which agent it is.
    candidates = [seen.profile] if seen.profile else profiles if here.boxed and is_relayed(seen) else []
    if any(matches(profile.conversation.other_input, row) for profile in candidates for row in rows):
        return True
    if not here.boxed:
        return seen.has_had_box and not seen.verdict.input_line
    is_cursor_elsewhere = not here.has_caret and frame.cursor_visible and bool(frame.before_cursor.strip())
    return is_cursor_elsewhere or rows[0].partition(" ")[0] in _SHELL_MARKS
