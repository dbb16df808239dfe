"""Recording a session as asciicast v2.

Beside the standard events there are two of our own, which players pass over: "k" holds what the kernel probe
saw and "s" a `golemctl report`, each as JSON.
"""

import codecs
import os
import re
import shlex
import stat
import time

import msgspec

from golemd.detect.evidence.keyboard import KEY, plain_key
from golemd.detect.evidence.signals import StatusReport
from golemd.detect.process import KernelView
from golemd.errors import SessionError
from golemd.logs import log
from golemd.protocol.model import Size
from golemd.protocol.text import readable
from golemd.store.record import SessionRecord

_MASK = "*"


def begin_recording(record: SessionRecord, path: bytes, env: dict[bytes, bytes]) -> None:
    """Write the header. Raises SessionError rather than overwrite anything but an earlier recording."""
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
            file.seek(0)
            file.truncate()
            file.write(msgspec.json.encode(header) + b"\n")
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise SessionError(f"cannot record to {readable(path)}: {reason}; give --record another file") from None


def mask_typing(text: str) -> str:
    """Printable characters are hidden, in whichever encoding they were typed. Other keys stay."""

    def mask(key: re.Match[str]) -> str:
        plain = plain_key(key)
        return _MASK if plain and plain[-1].isprintable() and len(plain) <= 1 + plain.startswith("\x1b") else plain

    return KEY.sub(mask, text)


class Recorder:
    """Appends to a recording. If writing fails it warns once and stops."""

    def __init__(self, record: SessionRecord) -> None:
        self._path = record.recording or b""
        self._epoch = time.monotonic() - (time.time() - record.started)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._kernel: KernelView | None = None
        self._file: int | None = None
        try:
            self._file = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_NONBLOCK)
        except OSError as error:
            self._give_up(error)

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

    def close(self) -> None:
        if self._file is not None:
            os.close(self._file)
            self._file = None

    def _write(self, code: str, data: str) -> None:
        if self._file is None or not data:
            return
        line = msgspec.json.encode([round(time.monotonic() - self._epoch, 3), code, data]) + b"\n"
        try:
            while line:
                line = line[os.write(self._file, line) :]
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        log.warning("stopped recording to %s: %s", readable(self._path), error.strerror)
        self.close()
