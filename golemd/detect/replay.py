"""Running the detectors over an asciicast recording, on a virtual clock."""

import itertools
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from golemd.config import DetectionSettings
from golemd.detect.case import read_case
from golemd.detect.evidence.signals import StatusReport
from golemd.detect.monitor import Monitor
from golemd.detect.process import KernelView, Process
from golemd.detect.profiles.profile import Profile
from golemd.detect.status import Status
from golemd.protocol.model import MAX_COLS, MAX_ROWS, Prompt, Size
from golemd.terminal.screen import Screen
from golemd.timing import TIMING

_MAX_SECONDS = 366 * 86400
_HISTORY_LINES = 10_000
_REPORT = re.compile(
    r"\x1b\[(?:[IO]|[?>][\d;]*[cun]|\??\d+;\d+\$y|\d+;\d+R|<35;\d+;\d+M)|\x1b[\]P][^\x07\x1b]*(?:\x07|\x1b\\)"
)

Time = Annotated[float, Meta(ge=0, le=_MAX_SECONDS)]
Columns = Annotated[int, Meta(ge=1, le=MAX_COLS)]
Rows = Annotated[int, Meta(ge=1, le=MAX_ROWS)]


class RecordingError(Exception):
    """The message names the line and what is wrong with it."""


class Transition(Struct, frozen=True):
    t: float
    type: str
    state: str
    prompt: Prompt | None
    detector: str
    error: str | None = None


class _Term(Struct):
    cols: Columns
    rows: Rows


class _Header(Struct):
    version: int
    width: Columns = 80
    height: Rows = 24
    term: _Term | None = None  # version 3 has the size here
    duration: Time | None = None
    command: str | None = None
    golemd: str = ""  # the version that saved it, if it is a case


class Replay:
    def __init__(self, settings: DetectionSettings, profiles: Sequence[Profile]) -> None:
        self._settings, self._profiles = settings, profiles
        self._kernel: KernelView | None = None
        self._screen: Screen
        self.monitor: Monitor

    def transitions(self, lines: Iterable[bytes]) -> Iterator[Transition]:
        """Raises RecordingError."""
        numbered = (
            (number, line) for number, raw in enumerate(lines, 1) if (line := raw.removeprefix(b"\xef\xbb\xbf").strip())
        )
        number, first = next(numbered, (1, b""))
        header = _decode(first, _Header, f"line {number} is not an asciicast header")
        if header.version not in (2, 3):
            raise RecordingError(
                f"it is asciicast version {header.version}; convert it to version 2 or 3 with `asciinema convert`"
            )
        self._begin(header)
        if not header.golemd:
            yield Transition(0.0, "state", "working", None, "start")
        now = 0.0
        for number, line in numbered:
            if line.startswith(b"#"):
                continue
            at, code, data = _decode(line, tuple[Time, str, Any], f"line {number} is not an event")
            now = now + at if header.version == 3 else max(now, at)
            if code == "e" and header.golemd:
                yield self._judge_case(data, number)
                return
            yield from self._look_until(now)
            try:
                self._apply(code, data, now)
            except (msgspec.DecodeError, ValueError, AttributeError, TypeError, RecursionError):
                raise RecordingError(f"line {number} is not a valid {code!r} event") from None
            if code == "k":  # the kernel is asked during a look, so the live session looked just then
                yield from self._look(now)
        if header.golemd:
            raise RecordingError("the case ends before its evidence; save it again with `golemctl explain --save`")
        yield from self._look_until(max(now + TIMING.replay_tail, header.duration or 0))

    def _begin(self, header: _Header) -> None:
        try:
            command = shlex.split(header.command or "")
        except ValueError:
            command = (header.command or "").split()
        ids = map(str, itertools.count(1))
        size = Size(header.term.cols, header.term.rows) if header.term else Size(header.width, header.height)
        self._screen = Screen(size, _HISTORY_LINES)
        self.monitor = Monitor(self._screen, Process(tuple(command)), lambda: next(ids), 0)
        self.monitor.configure(self._settings, self._profiles)

    def _judge_case(self, body: Any, number: int) -> Transition:
        try:
            case = read_case(body)
            evidence, now = case.evidence, case.evidence.now
            status = Status("idle", evidence.last_output) if case.is_at_rest else None
            self.monitor = Monitor(self._screen, evidence.command, str, now, status)
            self.monitor.configure(self._settings, self._profiles)
            seen = self.monitor.judge_case(case)
        except (ValueError, TypeError, LookupError, RecursionError) as error:
            raise RecordingError(f"line {number} does not hold a case's evidence: {error}") from None
        return Transition(0.0, "state", seen.state, seen.prompt, seen.decided_by, seen.status.error)

    def _apply(self, code: str, data: Any, now: float) -> None:
        if code == "o":
            self.monitor.output(data.encode(), now)
        elif code == "i" and (typed := _REPORT.sub("", data)):
            self.monitor.input(typed.encode(), now)
        elif code == "r":
            cols, rows = map(int, data.split("x"))
            self.monitor.resize(Size(min(max(cols, 1), MAX_COLS), min(max(rows, 1), MAX_ROWS)), now)
        elif code == "k":
            self._kernel = msgspec.json.decode(data, type=KernelView | None)
        elif code == "s":
            self.monitor.report(replace(msgspec.json.decode(data, type=StatusReport), at=now))

    def _look_until(self, end: float) -> Iterator[Transition]:
        while (now := self.monitor.next_look()) <= end:
            yield from self._look(now)

    def _look(self, now: float) -> Iterator[Transition]:
        before = self.monitor.snapshot.status
        if (seen := self.monitor.look(now, lambda: self._kernel, is_routine=True)) and seen.status is not before:
            kind = "error" if (seen.state, seen.prompt) == (before.state, before.prompt) else "state"
            kind = "redrawn" if seen.is_redrawn else kind
            yield Transition(round(now, 3), kind, seen.state, seen.prompt, seen.decided_by, seen.status.error)


def _decode(line: bytes, shape: Any, complaint: str) -> Any:
    try:
        return msgspec.json.decode(line, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise RecordingError(f"{complaint} ({error})") from None
