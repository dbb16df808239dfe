"""Keeping one session's journal in step with its screen, for as long as the disk allows.

When it does not, what was stored stays. The journal is marked once it misses output, and storing is tried again, ever
more rarely, until a checkpoint succeeds.
"""

import contextlib
import errno
import math
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import ClassVar
from weakref import WeakSet

import trio

from golemd.logs import log, log_fault, warn_unstored
from golemd.protocol.model import Size
from golemd.storage import NewerFormatError
from golemd.store.journal import Journal, draft_file, has_gap, mark_gap, older_file, read_journal, recycle, was_cut_off
from golemd.terminal.bookmark import Bookmark
from golemd.terminal.screen import Screen
from golemd.timing import TIMING

_REPLAY_BYTES = 4 * 1024
_USUAL_BYTES = 4 * 1024 * 1024
_NEARLY_FULL_BYTES = 256 * 1024
_WORTH_COMPACTING_BYTES = 1024 * 1024
_GAP_NOTICE = b"[golemd could not store the output that came here, so it is missing.]"


class OutputStore:
    """No method raises OSError: a session goes on without stored output."""

    awaiting_retry: ClassVar[WeakSet["OutputStore"]] = WeakSet()  # nearly always empty, which spares a regular search

    def __init__(self, path: Path, screen: Screen) -> None:
        self._path = path
        self._screen = screen
        self._journal: Journal | None = None
        self._start: Bookmark | None = None  # of the journal, in the history
        self._is_foreign = self._is_sequel = self._has_gap = self._is_closed = False
        self._retry_at, self._retry_pause = math.inf, TIMING.storing_retry
        self._releases = 0  # a checkpoint that is made in steps is void once this has changed

    @property
    def is_retry_due(self) -> bool:
        return time.monotonic() >= self._retry_at

    @property
    def wants_checkpoint(self) -> bool:
        if not (journal := self._journal):
            return self.is_retry_due
        is_long = journal.output_bytes > _USUAL_BYTES and not self._screen.is_behind
        return is_long or not journal.has_room(_NEARLY_FULL_BYTES)

    @property
    def is_bloated(self) -> bool:
        if not (journal := self._journal):
            return False
        return self._is_sequel or journal.output_bytes > 2 * max(journal.checkpoint_bytes, _WORTH_COMPACTING_BYTES)

    def restore(self) -> None:
        """Replay what an earlier daemon stored. Its replies and bells were dealt with then."""
        present_size = self._screen.size
        try:
            if was_cut_off(self._path):  # the draft stays, as the mark of that and as room for the next journal
                self._show_gap(present_size)
                return
            draft_file(self._path).unlink(missing_ok=True)
            for size, output in read_journal(self._path):
                self._screen.resize(size)
                for start in range(0, len(output), _REPLAY_BYTES):
                    self._screen.feed(output[start : start + _REPLAY_BYTES])
            if has_gap(self._path):
                self._show_gap(present_size)
        except FileNotFoundError:
            pass
        except NewerFormatError as error:
            log.warning("%s", error)
            self._is_foreign = True
        except (OSError, ValueError) as error:
            aside = self._path.with_suffix(".corrupt")
            log.warning("cannot restore a screen from %s (%s); moved it to %s", self._path, error, aside)
            with contextlib.suppress(OSError):
                self._path.replace(aside)

    def checkpoint(self, pieces: Iterable[bytes] | None = None, *, is_sequel: bool = False) -> None:
        """Start storing afresh, from the screen as it is."""
        self._release()
        try:
            if not self._is_foreign:
                self._path.parent.mkdir(mode=0o700, exist_ok=True)
                drawn = b"".join(pieces or self._screen.checkpoint(history=not is_sequel))
                self._journal = self._begin_journal(drawn, is_sequel)
                self._start, self._is_sequel = self._screen.bookmark(whole_lines=False), is_sequel
                self._has_gap, self._retry_pause = False, TIMING.storing_retry
            if self._is_closed:
                self._release()
        except OSError as error:
            self._give_up(error)
        except Exception as error:  # noqa: BLE001 (a screen that cannot be stored can still be used)
            log_fault("storing a screen", error)
            self.discard()

    def check_file(self) -> None:
        """Make a retry due if the journal has been deleted."""
        is_expected = (self._journal or self._screen.revision) and self._retry_at == math.inf
        if is_expected and not self._path.exists():
            self._release()
            self._retry_after(0)

    def scrub(self) -> None:
        """Leave nothing stored but the screen as it is, even if that means storing nothing."""
        self.checkpoint()
        if not self._journal:
            self.discard()
            self.checkpoint()

    async def checkpoint_in_steps(self, *, thorough: bool = False) -> None:
        """Make a checkpoint with other tasks running between its steps, and give up if the screen changes."""
        is_sequel = not thorough and self._start is not None and self._start.is_lost
        revision, releases, pieces = self._screen.revision, self._releases, []
        try:
            for piece in self._screen.checkpoint(history=not is_sequel):
                pieces.append(piece)
                await trio.lowlevel.checkpoint()
                if self._screen.revision != revision or self._releases != releases:
                    return
        except Exception:  # noqa: BLE001 (`checkpoint` meets the same fault, and deals with it)
            pieces = []
        self.checkpoint(pieces, is_sequel=is_sequel)

    async def compact(self) -> None:
        """Shrink the journal of a session that has gone quiet, and take it out of memory."""
        if self.is_bloated:
            await self.checkpoint_in_steps(thorough=True)
        if self._journal:
            self._journal.unload()

    def read_through(self, read_into: Callable[[memoryview], int], limit: int) -> bytes:
        """Read output into the journal and return it. The screen must have had all that came before."""
        with self._space(limit) as space:
            count = read_into(space)
            if self._journal:
                self._journal.commit(count)
            elif count:
                self._note_gap()
            return bytes(space[:count])

    def note_resize(self, size: Size) -> None:
        """Store a resize that the screen has just had."""
        if self._journal and not self._journal.has_room(0):
            self.checkpoint()
        elif self._journal:
            try:
                self._journal.note_resize(size)
            except OSError as error:
                self._give_up(error)
        if not self._journal:
            self._note_gap()

    def close(self) -> None:
        """Expect no more output. What could not be stored is tried at once, and stays due for retries."""
        was_open, self._is_closed = not self._is_closed, True
        if self._journal:
            self._release()
        elif was_open and self._retry_at < math.inf:
            self.checkpoint()

    def discard(self) -> None:
        self._release()
        for path in (self._path, older_file(self._path), draft_file(self._path), self._path.with_suffix(".corrupt")):
            with contextlib.suppress(OSError):
                path.unlink()

    def _begin_journal(self, drawn: bytes, is_sequel: bool) -> Journal:
        begin = partial(Journal, self._path, self._screen.size, drawn, is_sequel=is_sequel)
        try:
            return begin()
        except OSError as error:
            # It may be the outdated journal itself that fills the disk, and then no room would ever come.
            if self._has_gap and error.errno in (errno.ENOSPC, errno.EDQUOT) and recycle(self._path, len(drawn)):
                return begin()
            raise

    def _note_gap(self) -> None:
        if not (self._has_gap or self._is_foreign):
            self._has_gap = True
            mark_gap(self._path)

    def _show_gap(self, size: Size) -> None:
        """Move the outdated screen into the history, so that an old question is never taken for the open one."""
        screen, self._has_gap = self._screen, True
        screen.resize(size)
        scroll = b"\x1b[%dH" % size.rows + b"\n" * (screen.text().count("\n") + 1)
        screen.feed(b"\x18\x1b[0m\x1b[r\x1b[?2026l" + scroll + b"\x1b[H" + _GAP_NOTICE + b"\r\n")

    def _release(self) -> None:
        self._retry_at, self._releases = math.inf, self._releases + 1
        self.awaiting_retry.discard(self)
        if self._start:
            self._start.close()
            self._start = None
        if self._journal:
            self._journal.close()
            self._journal = None

    def _space(self, size: int) -> memoryview:
        if self._journal and not self._journal.has_room(size):
            self.checkpoint()
        if self._journal:
            try:
                return self._journal.reserve(size)
            except OSError as error:
                self._give_up(error)
        return memoryview(bytearray(size))

    def _retry_after(self, seconds: float) -> None:
        self._retry_at = time.monotonic() + seconds
        self.awaiting_retry.add(self)

    def _give_up(self, error: OSError) -> None:
        warn_unstored(self._path.parent, error)
        self._release()
        self._retry_after(self._retry_pause)
        self._retry_pause = min(2 * self._retry_pause, TIMING.longest_storing_retry)
