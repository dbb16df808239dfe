"""Keeping one session's journal in step with its screen, for as long as the disk allows."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from golemd.logs import log, log_fault
from golemd.protocol.model import Size
from golemd.sessions.journal import Journal, read_journal
from golemd.terminal.screen import Screen

BATCH_BYTES = 64 * 1024


class OutputStore:
    """Never raises OSError: a session goes on without stored output."""

    def __init__(self, path: Path, screen: Screen) -> None:
        self._path = path
        self._screen = screen
        self._journal: Journal | None = None

    def restore(self) -> None:
        """Replay what an earlier daemon stored. Its replies and bells were dealt with then."""
        try:
            for size, output in read_journal(self._path):
                self._screen.resize(size)
                self._screen.feed(output)
        except FileNotFoundError:
            pass
        except (OSError, ValueError) as error:
            aside = self._path.with_suffix(".unreadable")
            log.warning("cannot restore a screen from %s (%s); moved it to %s", self._path, error, aside)
            with contextlib.suppress(OSError):
                self._path.replace(aside)

    def checkpoint(self) -> None:
        """Start storing, from the screen as it is."""
        self.close()
        try:
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            self._journal = Journal(self._path, self._screen.size, self._screen.checkpoint())
        except OSError as error:
            self._give_up(error)
        except Exception as error:  # noqa: BLE001 (a screen that cannot be stored can still be used)
            log_fault("storing a screen", error)
            self.discard()

    def read_through(self, read_into: Callable[[memoryview], int], limit: int = BATCH_BYTES) -> bytes:
        """One batch of output, stored before anything else sees it. The screen must have had all earlier ones."""
        with self._space() as whole, whole[:limit] as space:
            count = read_into(space)
            if self._journal:
                self._journal.commit(count)
            return bytes(space[:count])

    def note_resize(self, size: Size) -> None:
        """After the screen was resized."""
        if self._journal and not self._journal.has_room(0):
            self.checkpoint()
        elif self._journal:
            try:
                self._journal.note_resize(size)
            except OSError as error:
                self._give_up(error)

    def close(self) -> None:
        if self._journal:
            self._journal.close()
            self._journal = None

    def discard(self) -> None:
        self.close()
        with contextlib.suppress(OSError):
            self._path.unlink()

    def _space(self) -> memoryview:
        if self._journal and not self._journal.has_room(BATCH_BYTES):
            self.checkpoint()
        if self._journal:
            try:
                return self._journal.reserve(BATCH_BYTES)
            except OSError as error:
                self._give_up(error)
        return memoryview(bytearray(BATCH_BYTES))

    def _give_up(self, error: OSError) -> None:
        log.warning(
            "cannot store output in %s (%s); that screen will not survive a restart", self._path, error.strerror
        )
        self.discard()
