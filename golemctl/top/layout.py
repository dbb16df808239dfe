"""How the table, the preview and the prompt share the window's height."""

from typing import NamedTuple

_PROMPT_FRAME = 2  # its title and its hint
_LEAST_PREVIEW = 3  # with its tabs


class Heights(NamedTuple):
    sessions: int  # without the table's heading
    prompt: int  # without its frame
    rest: int

    @property
    def has_preview(self) -> bool:
        return self.rest >= _LEAST_PREVIEW


def share(room: int, window: int, sessions: int, prompt: int, *, wants_preview: bool, is_zoomed: bool) -> Heights:
    """Share out `room` rows. The prompt comes before the preview, unless the user has asked for that.

    The table's height goes by the `window` alone while there is room, so that its rows stay under the pointer.
    """
    least_prompt = min(prompt, 3) + _PROMPT_FRAME if prompt else 0
    listed = 0 if is_zoomed else max(min(sessions, max(window // 3, 3), room - 1 - least_prompt), 0)
    room -= listed + bool(listed)
    most = room // 3 if is_zoomed else room // 2 if wants_preview else room
    shown = max(min(prompt, max(most - _PROMPT_FRAME, 3), room - _PROMPT_FRAME), 1) if prompt else 0
    return Heights(listed, shown, room - (shown and shown + _PROMPT_FRAME))
