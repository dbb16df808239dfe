"""Finding out whether a list that shows no boxes is a multi-select. Enter would submit one with nothing ticked.

Only Space can tell. It ticks in a multi-select, and elsewhere it does nothing, chooses, or starts a search.
"""

from typing import Literal

from golemd.detect.snapshot import Question, Snapshot
from golemd.drive.menu import Menu, Option
from golemd.drive.typist import Typist
from golemd.protocol.keys import Key


def may_hide_ticks(seen: Snapshot, question: Question) -> bool:
    """Whether Space is worth its risk. A plain loop over keys may take any key for an answer, so it gets none."""
    is_script = seen.kernel and any(process.is_shell for process in seen.kernel.foreground[-1:])
    has_room = question.choices and question.choices.is_bare  # its ticks would be read as any others are
    return question.form.is_unexplained and not (seen.profile or seen.is_blocked_in_read or is_script or has_room)


async def try_space(typist: Typist, menu: Menu, start: Option) -> Literal["ticks", "chose", "nothing"]:
    """Press Space on the highlighted option, and return what it does here. Raises SessionError if that is unclear.

    `start` is the option that the list opened on. A list that chooses and asks again would be back on it.
    """
    option, ticked, before = menu.highlighted, set(menu.ticked), typist.target.snapshot
    effect = await menu.decide(Key("space"))
    if effect != "closed":
        if menu.ticked != ticked:
            return "ticks"
        if effect == "none" or menu.highlighted != start:
            return "nothing"
    elif _may_be_searching(menu, seen := typist.target.snapshot) and not typist.target.exit_error:
        if await menu.comes_back(Key("backspace")):
            return "nothing"
    elif _bears_out(option.label, menu, before, seen):
        return "chose"
    raise typist.failure(
        f"the list could be a multi-select, so Space was pressed on {option.label!r}, and it is unclear what that did"
    )


def _may_be_searching(menu: Menu, seen: Snapshot) -> bool:
    """Whether the same heading still has the keyboard, over fewer options or none."""
    if seen.question:
        return menu.has_heading(seen) and {*seen.question.options} < {*menu.question.options}
    has_let_go = seen.is_canonical or seen.scene.frame.cursor_visible
    return not has_let_go and _count(menu.question.text, seen) > 0


def _bears_out(label: str, menu: Menu, before: Snapshot, seen: Snapshot) -> bool:
    """Whether the label has been printed anew, or has stayed while the others went."""
    gains = {each: _count(each, seen) - _count(each, before) for each in menu.question.options}
    return _count(label, seen) > 0 and all(gains[label] > gain for each, gain in gains.items() if each != label)


def _count(text: str, seen: Snapshot) -> int:
    return sum(row.count(text) for row in seen.scene.frame.rows)
