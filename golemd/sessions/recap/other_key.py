"""Telling that a key other than Enter has submitted what an agent's box held, as Tab does in codex.

Most such keys only edit, and agents let the user bind any of them. So a key counts by what follows it: the text
leaves the box, and either work begins or the text shows above the box.
"""

import re
from typing import NamedTuple

from golemd.detect.snapshot import Composer, Scene, Snapshot
from golemd.protocol.text import squeeze, tail_of
from golemd.sessions.recap.commands import is_command
from golemd.timing import TIMING

# These erase, cancel or page through the history, and so may empty a box too.
_EDITING_KEY = re.compile(r"[\x03\x08\x0b\x15\x17\x1b\x7f]|\x1b(?:O|\[[\d;:]*)[A-D]")


class Press(NamedTuple):
    """How things stood at a key."""

    at: float  # the time of day
    before: Snapshot  # the last look
    scene: Scene  # the screen, which may be newer
    typed: str

    @property
    def is_screen_behind(self) -> bool:
        return squeeze(self.typed).startswith(squeeze(Composer.of(self.scene).typed))

    @property
    def text(self) -> str:
        """What the input held."""
        return self.typed if self.is_screen_behind else Composer.of(self.scene).typed


def may_submit(key: str, before: Snapshot) -> bool:
    return before.composer.boxed and not (before.question or key.isprintable() or _EDITING_KEY.fullmatch(key))


def has_submitted(press: Press, seen: Snapshot) -> bool:
    tail, here = tail_of(press.text), seen.composer
    if not tail or seen.now - seen.keyboard.last_key > TIMING.reply_start or (here.boxed and here.typed):
        return False
    if is_command(press.text):  # it need not print anything
        return bool(Composer.of(press.scene).typed) and tail not in squeeze(here.line)
    has_begun = press.before.state == "idle" and bool(seen.shows_work or seen.state == "blocked")
    return has_begun or (here.boxed and _above_box(seen.scene).count(tail) > _above_box(press.scene).count(tail))


def _above_box(scene: Scene) -> str:
    return squeeze("".join(scene.frame.rows[: scene.field.first_row if scene.field else None]))
