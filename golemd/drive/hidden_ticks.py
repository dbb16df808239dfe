"""A list that shows no boxes may yet be a multi-select, which Enter submits with nothing ticked.

Space would tell, but in other lists it chooses, cancels or searches. So it is tried only where there is room for a
tick, and an answer that may have gone astray counts as confirmed only if the screen then bears it out.
"""

from golemd.approval import refuses
from golemd.detect.snapshot import Question, Scene, Snapshot
from golemd.drive.typist import Typist
from golemd.timing import TIMING
from golemd.vocabulary import Vocabulary

_SUBMITTED_EMPTY = "if the list takes several choices, it was submitted with none"


def has_room_for_ticks(question: Question, vocabulary: Vocabulary) -> bool:
    """Whether the list shows only room for a tick before each label. One that offers "Exit" takes a single choice."""
    choices = question.choices
    has_exit = any(refuses(label) and label.casefold() in vocabulary["leaving_commands"] for label in question.labels)
    return bool(choices and choices.is_bare and not (question.form.buttons or choices.search_rows or has_exit))


def may_hide_ticks(seen: Snapshot, question: Question) -> bool:
    """Whether a toolkit has drawn a list that may take several choices. A plain loop over keys has no ticks."""
    kernel, choices = seen.kernel, question.choices
    is_loop = seen.is_blocked_in_read or (kernel and kernel.is_script)
    is_doubtful = choices and choices.styled and question.form.may_take_several and not choices.is_bare
    return bool(is_doubtful) and not (seen.profile or is_loop)


async def see_it_taken(
    typist: Typist, label: str, asked: Snapshot, question: Question, *, by_space: bool = False
) -> None:
    """Wait for `label` to be printed anew, to get a check mark, or to stay while others go. Raises SessionError."""
    marked = [f"{label} {mark}" for mark in asked.scene.vocabulary["check_marks"]]

    def bears_out(scene: Scene) -> bool:
        if any(_count(text, scene) > _count(text, asked.scene) for text in (label, *marked)):
            return True
        return _count(label, scene) > 0 and not all(_count(option, scene) for option in question.options)

    await typist.until_done(lambda seen: bears_out(seen.scene), TIMING.key_ignored)
    if not (bears_out(typist.target.snapshot.scene) or (typist.target.exit_error and bears_out(typist.target.scene()))):
        key, doubt = ("Space", "it may have cancelled the list") if by_space else ("Enter", _SUBMITTED_EMPTY)
        raise typist.failure(f"{key} was pressed on {label!r}, but nothing shows that it was taken; {doubt}")


def _count(text: str, scene: Scene) -> int:
    return sum(row.count(text) for row in scene.frame.rows)
