"""The user's terminal: a real PTY with an emulator at its far end."""

import contextlib
import fcntl
import os
import re
import struct
import termios

import pyghostty
import trio

from tests.support.system import PATIENCE

PREFIX = b"\x1c"
SYNCHRONIZED_UPDATE = 2026
MODES = (1, 5, 6, 7, 25, 66, 69, 1000, 1002, 1003, 1004, 1006, 1049, 2004, 2026, 2027, 2031)


class UserTerminal:
    def __init__(self, cols=80, rows=24, background=(0, 0, 0), answers=True, ignores=None):
        self.master, self.slave = os.openpty()
        os.set_blocking(self.master, False)
        self.emulator = pyghostty.Terminal(cols, rows, fg=(200, 200, 200), bg=background)
        self.received = b""
        self.process = None
        self.resize(cols, rows)
        self.first_settings, self.first_state = termios.tcgetattr(self.slave), self.state()
        self._answers, self._ignores = answers, ignores
        self._changed, self._reading = trio.Event(), trio.CancelScope()

    def stdio(self):
        def take_control():
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)

        return {"stdin": self.slave, "stdout": self.slave, "stderr": self.slave, "preexec_fn": take_control}

    async def run(self):
        with self._reading, contextlib.suppress(trio.ClosedResourceError):
            while self.master is not None:
                await trio.lowlevel.wait_readable(self.master)
                self._drain()

    def stop_reading(self):
        self._reading.cancel()
        self._reading = trio.CancelScope()

    def close(self):
        self._reading.cancel()
        if self.master is not None:
            trio.lowlevel.notify_closing(self.master)
            os.close(self.master)
            os.close(self.slave)
            self.master = None

    def type(self, data):
        assert os.write(self.master, data) == len(data)

    def resize(self, cols, rows):
        self.emulator.resize(cols, rows)
        self.set_window(cols, rows)

    def set_window(self, cols, rows):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, cols, 0, 0))

    @property
    def text(self):
        return "\n".join(row.rstrip() for row in self.emulator.text().split("\n")).rstrip()

    @property
    def bells(self):
        return re.sub(rb"\x1b\][^\x07\x1b]*\x07", b"", self.received).count(b"\x07")

    def state(self):
        """Everything that attaching has to leave as it was."""
        replies = []
        self.emulator.on_reply(replies.append)
        self.emulator.feed(b"\x1b[?u\x1bP$qm\x1b\\\x1bP$q q\x1b\\\x1bP$qr\x1b\\\x1b]11;?\x07\x1b]4;1;?\x07\x1b[4$p")
        return {mode: self.emulator.mode(mode) for mode in MODES}, replies

    async def until(self, condition):
        """Like a real terminal, this shows no frame that is only half drawn."""
        with trio.move_on_after(PATIENCE):
            while self.emulator.mode(SYNCHRONIZED_UPDATE) or not condition():
                await self._changed.wait()
        assert condition(), f"{self.text}\n{self.received[-400:]}"

    async def shows(self, text):
        await self.until(lambda: text in self.text)

    async def exit_status(self):
        with trio.fail_after(PATIENCE):
            status = await self.process.wait()
        while self._drain():
            pass
        return status

    async def detach(self):
        self.type(PREFIX + b"d")
        assert await self.exit_status() == 0

    def assert_restored(self):
        assert termios.tcgetattr(self.slave) == self.first_settings
        assert self.state() == self.first_state

    def _drain(self):
        if self.master is None:
            return False
        try:
            data = os.read(self.master, 65536)
        except BlockingIOError:
            return False
        self.received += data
        replies = []
        self.emulator.on_reply(replies.append)
        self.emulator.feed(re.sub(self._ignores, b"", data) if self._ignores else data)
        if replies and self._answers:
            self.type(b"".join(replies))
        self._changed.set()
        self._changed = trio.Event()
        return True
