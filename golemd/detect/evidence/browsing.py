"""Keys that look around in a program at rest, and give it no task."""

import math
from typing import Literal

from msgspec import Struct

from golemd.detect.evidence.keyboard import Keyboard
from golemd.detect.parse.scene import Scene


class Browsing(Struct, frozen=True):
    """The last key at rest, if it may have opened something."""

    at: float = -math.inf
    by: Literal["", "key", "slash command", "shell command"] = ""

    @classmethod
    def after(cls, keys: list[str], keyboard: Keyboard, scene: Scene, *, in_own_menu: bool) -> "Browsing":
        """`keyboard` has these keys already, and `scene` is the last that was seen before them."""
        now, field = keyboard.last_key, scene.field
        if in_own_menu:
            return cls(now, "slash command" if keyboard.last_submit == now else "key")  # Enter may open a submenu
        if keyboard.last_submit < now:
            is_text = not keys or keys[-1].isprintable() or keys[-1] in "\b\x7f"
            opens_list = keyboard.line.rpartition(" ")[2].startswith(scene.vocabulary["completion_marks"])
            return cls(now, "key") if opens_list or not is_text else cls()
        text = field.text if field and field.text else keyboard.submitted_line
        if text.startswith("/") and text.partition(" ")[0].count("/") == 1:
            return cls(now, "slash command")
        return cls(now, "shell command") if field and not field.boxed else cls()
