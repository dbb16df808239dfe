"""A screen and its tracker, and the schedule of looks. Live sessions and `replay` both run on this."""

import math
from collections.abc import Callable

from golemd.detect.evidence.signals import StatusReport
from golemd.detect.parse.scene import Scene
from golemd.detect.process import KernelView
from golemd.detect.settle.status import Change
from golemd.detect.settle.tracker import Tracker
from golemd.protocol.model import Finding, Size
from golemd.terminal.frame import Frame
from golemd.terminal.screen import Effects, Screen
from golemd.timing import TIMING
from golemd.vocabulary import DEFAULT


class Monitor:
    def __init__(self, screen: Screen, tracker: Tracker, now: float) -> None:
        self.screen = screen
        self.tracker = tracker
        self._frame: Frame | None = None
        self._unseen_since = now
        self.last_event = self.last_look = now
        self._frame_open_since = math.inf

    def output(self, data: bytes, now: float) -> Effects:
        effects = self.screen.feed(data)
        if effects.shown:  # a program that only polls its terminal is silent
            self.tracker.memory.note_output(now)
            self.tracker.memory.signals.note_output(effects.shown, effects.signals, effects.rang, now)
            if self._frame_open_since < math.inf and b"2026l" in effects.shown:
                self._frame_open_since = math.inf
            self._frame = None
            self._stir(now)
        return effects

    def input(self, data: bytes, now: float) -> list[str]:
        """Returns the keys in it, plainly encoded."""
        self._stir(now)
        return self.tracker.note_input(data.decode(errors="replace"), now)

    def resize(self, size: Size, now: float) -> bytes:
        self.tracker.note_resize(now)
        self._frame = None
        self._stir(now)
        return self.screen.resize(size)

    def report(self, record: StatusReport) -> None:
        self.tracker.memory.signals.put(record)
        self._stir(record.at)

    def next_look(self) -> float:
        """Soon after anything happens, then more rarely, and then only if someone finds that the kernel has news."""
        if self._unseen_since < math.inf:
            patience = TIMING.flood_look if self.screen.is_behind else TIMING.unsettled_look
            settled = min(self.last_event + TIMING.frame_drawn, self._unseen_since + patience)
            if self._frame_open_since < math.inf:
                return max(
                    min(self.last_event + TIMING.frame_drawn, self._frame_open_since + TIMING.open_frame),
                    self.last_look + 0.02,
                )
            return max(settled, self.last_look + TIMING.look_gap)
        quiet, settings = self.last_look - self.last_event, self.tracker.memory.settings
        probe = self.last_look + max(quiet / 4, 0.2) if quiet < TIMING.quiet else math.inf
        stall = max(
            self.tracker.memory.last_output + settings.stall_seconds,
            self.tracker.memory.keyboard.last_key + settings.stall_typing_seconds,
        )
        return min(probe, self.tracker.confirm_at, stall + 0.001 if stall >= self.last_look else math.inf)

    def look(self, now: float, probe: Callable[[], KernelView | None]) -> Change | None:
        self.last_look = now
        if self._frame is None and self.screen.is_mid_frame:
            self._frame_open_since = min(self._frame_open_since, now)
            if now - self._frame_open_since < TIMING.open_frame:
                return None
        self._unseen_since = self._frame_open_since = math.inf
        self._frame = self._frame or self.screen.frame()
        return self.tracker.look(now, self._frame, probe())

    @property
    def is_current(self) -> bool:
        """Whether the last look saw the screen as it is now."""
        seen = self.tracker.memory.seen
        return self._frame is not None and seen is not None and seen.scene.frame == self._frame

    def scene(self) -> Scene:
        seen = self.tracker.memory.seen
        vocabulary = seen.scene.vocabulary if seen else DEFAULT
        return seen.scene if seen and self.is_current else Scene(self.screen.frame(), vocabulary)

    def findings(self) -> list[Finding]:
        return [
            Finding(name, verdict.state, verdict.evidence + ("" if verdict.firm else " (weak)"))
            if verdict
            else Finding(name, None, "")
            for name, verdict in self.tracker.verdicts.items()
        ]

    def _stir(self, now: float) -> None:
        self.last_event = now
        self._unseen_since = min(self._unseen_since, now)
