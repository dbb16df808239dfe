"""Everything that detectors may know about a session at one moment."""

from collections.abc import Callable
from dataclasses import dataclass

from golemd.config import DetectionSettings
from golemd.detect.evidence.keyboard import Keyboard
from golemd.detect.evidence.motion import Motion
from golemd.detect.evidence.signals import Signals
from golemd.detect.parse.extent import Anchor
from golemd.detect.parse.scene import Scene
from golemd.detect.process import KernelView
from golemd.detect.profiles.profile import Profile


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
    with_history: Callable[[], Scene]  # the scene with the end of the history above it; call it only during the look

    @property
    def is_blocked_in_read(self) -> bool:
        """Whether the kernel shows a process waiting for this terminal's input."""
        return self.kernel is not None and self.kernel.reading

    @property
    def may_be_prose(self) -> bool:
        """Whether text was streaming a moment ago, so that what looks like a prompt may be the middle of it."""
        return self.motion.may_still_stream(self.now, self.last_output) and not self.is_blocked_in_read
