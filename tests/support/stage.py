"""The detectors on a virtual clock, with a real screen."""

import itertools
import textwrap

from golemd.config import DetectionSettings
from golemd.detect.monitor import Monitor
from golemd.detect.process import Process
from golemd.protocol.model import Size
from golemd.terminal.screen import Screen

RULE = "─" * 60
CYAN, GREY, RED, PLAIN = "\x1b[36m", "\x1b[2m", "\x1b[31m", "\x1b[0m"
CARET = "\x1b[7m \x1b[0m"
BOX = f"{RULE}\n❯ {CARET}\n{RULE}"


class Stage:
    def __init__(self, cols=60, rows=20, command="unknown", profiles=()):
        ids = map(str, itertools.count(1))
        self.screen = Screen(Size(cols, rows), 100)
        self.monitor = Monitor(self.screen, Process(tuple(command.split())), lambda: next(ids), 0)
        self.monitor.configure(DetectionSettings(), profiles)
        self.now, self.kernel, self.changes = 0.0, None, []
        self.is_routine, self.looks = True, []

    @property
    def snapshot(self):
        return self.monitor.snapshot

    @property
    def state(self):
        return self.snapshot.state

    @property
    def prompt(self):
        return self.snapshot.prompt

    @property
    def states(self):
        return [change.status.state for change in self.changes]

    def wait(self, seconds):
        end = self.now + seconds
        while (at := self.monitor.next_look()) <= end:
            before = self.snapshot.status
            self.looks.append(seen := self.monitor.look(at, lambda: self.kernel, is_routine=self.is_routine))
            if seen and seen.status is not before:
                self.changes.append(seen)
        self.now = end
        return self

    def print(self, text, wait=1.0):
        self.monitor.output(text.replace("\n", "\r\n").encode(), self.now)
        return self.wait(wait)

    def draw(self, text, wait=1.0):
        """A whole frame, as a full-screen program draws it."""
        return self.print("\x1b[?25l\x1b[?2004h\x1b[H\x1b[2J" + textwrap.dedent(text).strip("\n"), wait)

    def animate(self, frames, seconds, step=0.1):
        for frame in itertools.islice(itertools.cycle(frames), round(seconds / step)):
            self.draw(frame, step)
        return self

    def press(self, keys, wait=0.01):
        self.monitor.input(keys.encode(), self.now)
        return self.wait(wait)

    def resize(self, cols, rows, wait=0.0):
        self.monitor.resize(Size(cols, rows), self.now)
        return self.wait(wait)
