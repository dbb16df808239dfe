"""Recording a session as asciicast v2.

Beside the standard events there are two of our own, which players pass over: "k" holds what the kernel probe
saw and "s" a `golemctl report`, each as JSON.
"""

import codecs
import contextlib
import os
import re
import shlex
import stat
import time
from typing import BinaryIO

import msgspec

from golemd.detect.process import KernelView
from golemd.detect.snapshot import StatusReport, mask_typing
from golemd.errors import SessionError
from golemd.logs import log
from golemd.protocol.model import Size
from golemd.protocol.text import readable
from golemd.store.record import SessionRecord
from golemd.threads import Writer
from golemd.timing import TIMING


def begin_recording(record: SessionRecord, path: bytes, env: dict[bytes, bytes]) -> None:
    """Write the header, which may block. Raises SessionError if the file is anything but an earlier recording."""
    deadline = time.monotonic() + TIMING.file_system
    header = {
        "version": 2,
        "width": record.size.cols,
        "height": record.size.rows,
        "timestamp": int(record.started),
        "command": shlex.join(map(readable, record.argv)),
        "env": {"TERM": readable(env[b"TERM"])},
    }
    try:
        with open(
            os.open(path, os.O_RDWR | os.O_CREAT | os.O_NONBLOCK | os.O_NOCTTY, 0o600), "r+b", buffering=0
        ) as file:
            regular = stat.S_ISREG(os.fstat(file.fileno()).st_mode)
            if not regular or not re.match(rb'$|\{\s*"version":\s*2\b', file.read(64)):
                raise SessionError(f"{readable(path)} exists and is not a recording; give --record another file")
            if time.monotonic() > deadline:  # the caller has been told that nothing was done
                return
            file.seek(0)
            file.truncate()
            file.write(msgspec.json.encode(header) + b"\n")
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise SessionError(f"cannot record to {readable(path)}: {reason}; give --record another file") from None


class Recorder:
    """Appends to a recording, from a thread. If that fails or hangs, it warns once and stops."""

    def __init__(self, record: SessionRecord) -> None:
        self._failure: str | None = None
        self._writer = Writer(self._give_up)
        self._path = record.recording or b""
        self._epoch = time.monotonic() - (time.time() - record.started)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._kernel: KernelView | None = None
        self._file: BinaryIO | None = None

    @property
    def failure(self) -> str | None:
        if not self._failure and self._writer.is_stuck:
            self._give_up(TimeoutError(0, "the file system gave no answer in time"))
        return self._failure

    def output(self, data: bytes) -> None:
        self._write("o", self._decoder.decode(data))

    def input(self, data: bytes) -> None:
        self._write("i", mask_typing(readable(data)))

    def resize(self, size: Size) -> None:
        self._write("r", f"{size.cols}x{size.rows}")

    def report(self, report: StatusReport) -> None:
        self._write("s", msgspec.json.encode(report).decode())

    def kernel(self, view: KernelView | None) -> None:
        if view != self._kernel:
            self._kernel = view
            self._write("k", msgspec.json.encode(view).decode())

    async def close(self) -> None:
        self._writer.submit(lambda: self._file and self._file.close())
        try:
            with contextlib.suppress(TimeoutError):
                await self._writer.flush()
        finally:
            self._writer.submit(None)

    def _write(self, code: str, data: str) -> None:
        if data and not self.failure:
            line = msgspec.json.encode([round(time.monotonic() - self._epoch, 3), code, data]) + b"\n"
            self._writer.submit(lambda: self._append(line))

    def _append(self, lines: bytes) -> None:
        if not self._failure:
            self._file = self._file or open(os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_NONBLOCK), "ab")  # noqa: SIM115
            self._file.write(lines)
            self._file.flush()

    def _give_up(self, error: OSError) -> None:
        self._failure = f"recording ({error.strerror})"
        log.warning("stopped recording to %s: %s", readable(self._path), error.strerror)
