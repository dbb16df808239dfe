"""A list that shows no boxes may yet be a multi-select, which Enter submits with nothing ticked.

Space would tell, but in other lists it chooses, cancels or searches. So it is not tried, and the answer counts as
confirmed only if the screen then bears it out.
"""

from golemd.detect.snapshot import Question, Snapshot
from golemd.drive.typist import Typist
from golemd.timing import TIMING


def may_hide_ticks(seen: Snapshot, question: Question) -> bool:
    """Whether a toolkit has drawn the list, and nothing shows what kind it is. A plain loop over keys has no ticks."""
    kernel, choices = seen.kernel, question.choices
    is_loop = seen.is_blocked_in_read or (kernel and any(process.is_shell for process in kernel.foreground[-1:]))
    if not (choices and choices.styled and question.form.is_unexplained) or choices.is_bare or seen.profile or is_loop:
        return False
    rows = range(choices.first_row, choices.last_row + 1)
    return not any(seen.scene.layout.main_style(y, choices.column).fill for y in rows)  # those with a bar draw boxes


async def see_it_taken(typist: Typist, label: str, asked: Snapshot, question: Question) -> None:
    """Wait for `label` to be printed anew, to get a check mark, or to stay while others go. Raises SessionError."""
    marked = [f"{label} {mark}" for mark in asked.scene.vocabulary["check_marks"]]

    def bears_out(seen: Snapshot) -> bool:
        if any(_count(text, seen) > _count(text, asked) for text in (label, *marked)):
            return True
        return _count(label, seen) > 0 and not all(_count(option, seen) for option in question.options)

    await typist.until_done(bears_out, TIMING.key_ignored)
    if not bears_out(typist.target.snapshot):
        raise typist.failure(
            f"Enter was pressed on {label!r}, but nothing shows that it was taken; if the list takes several choices, "
            "it was submitted with none"
        )


def _count(text: str, seen: Snapshot) -> int:
    return sum(row.count(text) for row in seen.scene.frame.rows)
