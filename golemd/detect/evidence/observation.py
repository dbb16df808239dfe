"""Everything that detectors may know about a session at one moment."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from golemd.config import DetectionSettings
from golemd.detect.evidence.habits import Habits
from golemd.detect.evidence.keyboard import Keyboard
from golemd.detect.evidence.motion import Motion
from golemd.detect.evidence.signals import Signals
from golemd.detect.parse.extent import Anchor
from golemd.detect.parse.scene import Scene
from golemd.detect.process import KernelView
from golemd.detect.profiles.profile import Profile, matches
from golemd.timing import TIMING


@dataclass(frozen=True)
class Observation:
    now: float
    scene: Scene
    kernel: KernelView | None  # None where there is no probe, as in most recordings
    keyboard: Keyboard
    motion: Motion
    signals: Signals
    profile: Profile | None
    settings: DetectionSettings
    last_output: float
    talks_while_reading: bool  # it has printed by itself while it waited for a line, as a server with hot keys does
    resting_line: str | None  # what stood before the cursor when the program was last idle with nothing typed
    resting_rows: tuple[str, ...]  # the screen when the user last typed at it while it was idle
    anchor: Anchor | None
    entered_row: float  # of the last Enter, counted from the top of history; infinite if that is not known
    habits: Habits
    with_history: Callable[[], Scene]  # the scene with the end of the history above it; call it only during the look

    @property
    def is_blocked_in_read(self) -> bool:
        """Whether the kernel shows a process waiting for this terminal's input."""
        return self.kernel is not None and self.kernel.reading

    @property
    def is_listening(self) -> bool:
        """Whether the program itself is waiting for input at this very moment, in a read or a select."""
        return self.kernel is not None and (self.kernel.reading or self.kernel.selecting) and not self.kernel.is_relay

    @property
    def is_in_editor(self) -> bool:
        """Whether the innermost program in the foreground is known to be an editor or a pager."""
        return self.kernel is not None and any(each.is_editor_or_pager for each in self.kernel.foreground[-1:])

    @property
    def is_relayed(self) -> bool:
        """Whether the kernel says nothing of the program that draws the screen."""
        return self.kernel is None or self.kernel.is_relay

    @property
    def waits_for_keys(self) -> bool:
        """Whether the kernel shows that the program which draws the screen has taken the keyboard, and listens."""
        return self.kernel is not None and not (self.kernel.canonical or self.kernel.deaf or self.kernel.is_relay)

    def counts(self, line: str) -> bool:
        """Whether `line` may mean something, which it does unless the profile says that it is nothing."""
        return not (self.profile and matches(self.profile.lines.nothing, line))

    def lapse_of(self, signalled: float) -> float:
        """Return when a signal of work from that time gives way to an idle screen, if that stays as it is."""
        if signalled < self.signals.lapsed_at:
            return -math.inf
        return max(signalled, self.motion.last_growth, self.keyboard.last_submit) + TIMING.signal_lapse

    @property
    def may_be_prose(self) -> bool:
        """Whether text was streaming a moment ago, so that what looks like a prompt may be the middle of it."""
        return self.motion.may_still_stream(self.now, self.last_output) and not self.is_blocked_in_read
