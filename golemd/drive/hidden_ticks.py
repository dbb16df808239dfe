"""Finding out whether a list that shows no boxes is a multi-select. Enter would submit one with nothing ticked.

Only Space can tell. It ticks in a multi-select, and elsewhere it does nothing, chooses, or starts a search.
"""

from typing import Literal

from golemd.detect.snapshot import Question, Snapshot
from golemd.drive.menu import Menu
from golemd.drive.typist import Typist
from golemd.protocol.keys import Key


def may_hide_ticks(seen: Snapshot, question: Question) -> bool:
    """Whether Space is worth its risk. A plain loop over keys may take any key for an answer, so it gets none."""
    is_script = seen.kernel and any(process.is_shell for process in seen.kernel.foreground[-1:])
    has_room = question.choices and question.choices.is_bare  # its ticks would be read as any others are
    return question.form.is_unexplained and not (seen.profile or seen.is_blocked_in_read or is_script or has_room)


async def try_space(typist: Typist, menu: Menu) -> Literal["ticks", "chose", "nothing"]:
    """Press Space on the highlighted option, and return what it does here. Raises SessionError."""
    label, ticked, heading = menu.highlighted.label, set(menu.ticked), menu.question.text
    if await menu.decide(Key("space")) != "closed":
        return "nothing" if menu.ticked == ticked else "ticks"
    seen = typist.target.snapshot
    shown = "\n".join(seen.scene.frame.rows)
    is_narrowed = seen.question and menu.has_heading(seen) and {*seen.question.options} < {*menu.question.options}
    asks_other = seen.question and not is_narrowed
    has_let_go = typist.target.exit_error or seen.is_canonical or seen.scene.frame.cursor_visible
    if heading in shown and not (asks_other or has_let_go):  # a search may have narrowed the list
        if await menu.comes_back(Key("backspace")):
            return "nothing"
    elif label in shown:
        return "chose"
    raise typist.failure(
        f"Space, which ticks in some lists, changed this one, and nothing shows that it chose {label!r}"
    )
