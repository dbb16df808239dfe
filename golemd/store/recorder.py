"""Recording a session as asciicast v2.

Beside the standard events there are two of our own, which players pass over: "k" holds what the kernel probe
saw and "s" a `golemctl report`, each as JSON. A secret must not be stored, so typed characters are masked, and
processes are listed without their arguments.
"""

import codecs
import contextlib
import os
import re
import shlex
import stat
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

import msgspec

from golemd.detect.process import KernelView
from golemd.detect.snapshot import Snapshot, StatusReport, mask_typing
from golemd.errors import SessionError
from golemd.logs import log
from golemd.protocol.model import Size
from golemd.protocol.text import readable, squeeze
from golemd.store.glimpses import without_glimpses
from golemd.store.record import SessionRecord
from golemd.threads import Writer
from golemd.timing import TIMING

_MAX_HELD_EVENTS, _MAX_HELD_CHARACTERS = 200, 1 << 16


@dataclass
class _Answer:
    """Text that is being typed at a question, and may turn out to be a secret."""

    rows: Sequence[str]  # the screen before its first key
    prompt_id: str | None = None
    typed: str = ""  # all that the field may have held, with what was erased again
    is_plain: bool = False  # the field shows all of it
    is_submitted: bool = False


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
        self._answer: _Answer | None = None
        self._held: list[tuple[float, str, str]] = []  # the events since the answer began

    @property
    def failure(self) -> str | None:
        if not self._failure and self._writer.is_stuck:
            self._give_up(TimeoutError(0, "the file system gave no answer in time"))
        return self._failure

    def output(self, data: bytes) -> None:
        self._write("o", self._decoder.decode(data))

    def input(self, data: bytes, seen: Snapshot) -> None:
        """`seen` has these keys already. At a text question, events are held back until it is plain what it hides."""
        text, keyboard, question = readable(data), seen.keyboard, seen.open_question or seen.question
        if question and not question.choices and not seen.is_canonical:
            if self._answer and self._answer.is_submitted and keyboard.line:
                self._end_answer()
            self._answer = self._answer or _Answer(seen.scene.frame.rows)
        if answer := self._answer:
            answer.prompt_id, answer.is_submitted = seen.prompt_id, not keyboard.is_composing
            answer.is_plain &= not text.strip()
            # The keyboard has decoded the keys, but keeps only the end of a long line.
            line = keyboard.submitted_line if answer.is_submitted else keyboard.line
            answer.typed = f"{answer.typed} {text} {line}"[-_MAX_HELD_CHARACTERS:]
        self._write("i", mask_typing(text))

    def look(self, seen: Snapshot) -> None:
        """Release what was held back once the answer is over. A field may begin to mask only after some characters."""
        if not (answer := self._answer):
            return
        if typed := squeeze(seen.keyboard.line):
            answer.is_plain = len(typed) > 1 and seen.composer.content.endswith(typed)
        is_asking = bool(seen.open_question or seen.question) and (bool(typed) or seen.prompt_id == answer.prompt_id)
        if not (is_asking or seen.has_unread_input):
            self._end_answer()

    def resize(self, size: Size) -> None:
        self._write("r", f"{size.cols}x{size.rows}")

    def report(self, report: StatusReport) -> None:
        self._write("s", msgspec.json.encode(report).decode())

    def kernel(self, view: KernelView | None) -> None:
        view = view and view.without_arguments()
        if view != self._kernel:
            self._kernel = view
            self._write("k", msgspec.json.encode(view).decode())

    async def close(self) -> None:
        self._release()
        self._writer.submit(lambda: self._file and self._file.close())
        try:
            with contextlib.suppress(TimeoutError):
                await self._writer.flush()
        finally:
            self._writer.submit(None)

    def _write(self, code: str, data: str) -> None:
        if data and not self.failure:
            self._held.append((round(time.monotonic() - self._epoch, 3), code, data))
            is_full = (
                len(self._held) > _MAX_HELD_EVENTS or sum(len(each[2]) for each in self._held) > _MAX_HELD_CHARACTERS
            )
            if not self._answer or is_full:
                self._release()

    def _end_answer(self) -> None:
        self._release()
        self._answer = None

    def _release(self) -> None:
        held, self._held = self._held, []
        outputs = [data for _, code, data in held if code == "o"]
        if self._answer and not self._answer.is_plain:
            outputs = without_glimpses(outputs, self._answer.typed, self._answer.rows)
        kept = iter(outputs)
        for at, code, data in held:
            event = [at, code, next(kept) if code == "o" else data]
            self._writer.submit(partial(self._append, msgspec.json.encode(event) + b"\n"))

    def _append(self, lines: bytes) -> None:
        if not self._failure:
            self._file = self._file or open(os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_NONBLOCK), "ab")  # noqa: SIM115
            self._file.write(lines)
            self._file.flush()

    def _give_up(self, error: OSError) -> None:
        self._failure = f"recording ({error.strerror})"
        log.warning("stopped recording to %s: %s", readable(self._path), error.strerror)
