"""The daemon's end of a program's terminal."""

import contextlib
import fcntl
import os
import select
import struct
import termios

import trio

from golemd.protocol.keys import PASTE_END
from golemd.protocol.model import Size
from golemd.wakeup import Wakeup

_TIOCGPTPEER = 0x5441
_SHORT_READ_BYTES = 256
_MAX_QUEUED_BYTES = 1024 * 1024


class Pty:
    """Owns `master`. Writes never block: what the program is not ready for is queued, in order."""

    def __init__(self, master: int) -> None:
        self.master = master
        os.set_blocking(master, False)
        # With a slave open the master never reports a hang-up, even if the program closes all of its own.
        self.slave: int | None = None
        with contextlib.suppress(OSError):
            self.slave = open_slave(master)
        self.hung_up = False
        self._line_ended = True
        self._queued = bytearray()
        self._held_replies: bytearray | None = None  # while a paste is open
        self._to_write, self._written = Wakeup(), Wakeup()

    @property
    def device(self) -> int | None:
        return None if self.slave is None else os.fstat(self.slave).st_rdev

    @property
    def is_canonical(self) -> bool:
        try:
            return bool(termios.tcgetattr(self.master)[3] & termios.ICANON)
        except termios.error:
            return False

    @property
    def is_backed_up(self) -> bool:
        return len(self._queued) > _MAX_QUEUED_BYTES

    @property
    def unread_bytes(self) -> int:
        """Input that the program could read and has not. In canonical mode an unfinished line is not counted."""
        if self.slave is None:
            return len(self._queued)
        poll = select.poll()
        poll.register(self.slave, select.POLLIN)
        poll.poll(0)  # this has the kernel deliver what it was still passing on
        try:
            return len(self._queued) + int(struct.unpack("i", fcntl.ioctl(self.slave, termios.FIONREAD, bytes(4)))[0])
        except OSError:
            return len(self._queued)

    def discard_unread(self) -> None:
        self._queued.clear()
        with contextlib.suppress(termios.error):
            termios.tcflush(self.master if self.slave is None else self.slave, termios.TCIFLUSH)

    def has_output_within(self, seconds: float) -> bool:
        """Wait for output, blocking the whole daemon."""
        poll = select.poll()
        poll.register(self.master, select.POLLIN)
        return bool(poll.poll(seconds * 1000))

    def read_into(self, space: memoryview) -> int:
        """Read what is there, as far as it fits. One read gives 4 KB at most, and a short one means that was all."""
        count, self.hung_up = 0, False
        while True:
            try:
                read = os.readv(self.master, [space[count:]])
            except BlockingIOError:
                return count
            except OSError:
                read = 0
            count, self.hung_up = count + read, not read
            if read < _SHORT_READ_BYTES or len(space) - count < _SHORT_READ_BYTES:
                return count

    def write(self, data: bytes | bytearray, *, paste_open: bool = False) -> None:
        held, self._line_ended = self._held_replies, data.endswith((b"\r", b"\n"))
        self._held_replies = (held or bytearray()) if paste_open else None
        self._send(data + held if held and not paste_open else data)

    def reply(self, data: bytes | bytearray) -> None:
        """Write a reply to a query: never inside a paste, and not to a program that asks without reading."""
        if self._held_replies is not None:
            if len(self._held_replies) < _MAX_QUEUED_BYTES:
                self._held_replies += data
        elif data and not self.is_backed_up:
            self._send(data)

    def end_input(self) -> None:
        """Signal the end of input to a program that reads lines. To any other, Ctrl-D might mean "quit"."""
        with contextlib.suppress(termios.error):
            if self.is_canonical:
                self.write(termios.tcgetattr(self.master)[6][termios.VEOF] * (1 if self._line_ended else 2))

    def end_paste(self) -> None:
        if self._held_replies is not None:
            self.write(PASTE_END)

    async def wait_for_room(self) -> None:
        while self.is_backed_up:
            await self._written.wait()

    async def write_queued(self) -> None:
        """Wait for input to be queued, and write it as the program makes room."""
        await self._to_write.wait()
        while self._queued:
            await trio.lowlevel.wait_writable(self.master)
            self._flush()
            self._written.set()

    def resize(self, size: Size, cell_pixels: tuple[int, int] | None) -> None:
        width, height = cell_pixels or (0, 0)
        pixels = (min(max(size.cols * width, 0), 0xFFFF), min(max(size.rows * height, 0), 0xFFFF))
        with contextlib.suppress(OSError):
            fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", size.rows, size.cols, *pixels))

    def close(self) -> None:
        self._queued.clear()
        self._written.set()
        os.close(self.master)
        if self.slave is not None:
            os.close(self.slave)

    def _send(self, data: bytes | bytearray) -> None:
        waiting = bool(self._queued)
        self._queued += data
        if not waiting:
            self._flush()
            if self._queued:
                self._to_write.set()

    def _flush(self) -> None:
        try:
            del self._queued[: os.write(self.master, self._queued)]
        except BlockingIOError:
            pass
        except OSError:
            self._queued.clear()


def open_slave(master: int) -> int:
    return fcntl.ioctl(master, _TIOCGPTPEER, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY | os.O_CLOEXEC)
