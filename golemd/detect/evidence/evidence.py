"""All that detectors know besides the screen, in a form that can be stored."""

import math

from msgspec import Struct, field

from golemd.detect.evidence.browsing import Browsing
from golemd.detect.evidence.habits import Habits
from golemd.detect.evidence.keyboard import Keyboard
from golemd.detect.evidence.motion import Motion
from golemd.detect.evidence.signals import Signals
from golemd.detect.process import KernelView, Process


class Evidence(Struct, frozen=True, kw_only=True):
    """It is stored in saved cases, so here and in its parts a field may be added but not changed."""

    now: float  # the other times are on the same clock
    command: Process
    kernel: KernelView | None = None
    keyboard: Keyboard = Keyboard()
    signals: Signals = field(default_factory=Signals)
    motion: Motion = field(default_factory=Motion)
    browsed: Browsing = Browsing()
    habits: Habits = Habits()
    caret: tuple[int, int] | None = None  # if it had blinked off
    last_output: float = -math.inf
    talks_while_reading: bool = False
    resting_line: str | None = None
    resting_rows: tuple[str, ...] = ()
