"""A session's baseline and the count of its changes, with git kept off the event loop."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import trio

from golemd.changes.baseline import count_changes, show_changes, take_baseline
from golemd.changes.git import GitError, too_slow
from golemd.errors import SessionError
from golemd.sessions.surroundings import Surroundings
from golemd.store.record import Baseline, SessionRecord
from golemd.threads import in_thread
from golemd.timing import TIMING

_NOT_NOTED = "an earlier version of golemd started it, and did not note what its folder held"
_COUNTS_AT_ONCE = 4


class Baselines:
    """Those of all sessions, each in a folder of its own."""

    def __init__(self, folder: Path) -> None:
        self.counting = trio.CapacityLimiter(_COUNTS_AT_ONCE)
        self._folder = folder

    async def take(self, cwd: bytes) -> Baseline | str:
        """Return a new baseline, or the reason why there is none."""
        try:
            work = partial(take_baseline, cwd, self._folder / secrets.token_hex(8), TIMING.baseline)
            return await in_thread(work, seconds=TIMING.baseline + TIMING.git_exit)
        except TimeoutError:
            return str(too_slow(TIMING.baseline))
        except GitError as error:
            return str(error)

    async def discard(self, baseline: Baseline | str | None) -> None:
        if isinstance(baseline, Baseline):
            folder = self._folder / Path(os.fsdecode(baseline.folder)).name
            with contextlib.suppress(OSError):  # moved first, so that a count in progress can add nothing to it
                await in_thread(lambda: shutil.rmtree(folder.rename(folder.with_suffix(".gone")), ignore_errors=True))


class WorkTree:
    def __init__(
        self, record: SessionRecord, baselines: Baselines, around: Surroundings, on_new: Callable[[], None]
    ) -> None:
        """`on_new` is told of a baseline that is taken while the session runs."""
        self.baseline, self.changes = record.baseline, record.changes
        self._baselines, self._around, self._on_new, self._tried = baselines, around, on_new, record.cwd
        self.is_slow = False  # the last count took too long to be waited for
        self._counting = trio.StrictFIFOLock()
        self._next_count: trio.Event | None = None

    @property
    def top(self) -> bytes | None:
        return self.baseline.top if isinstance(self.baseline, Baseline) else None

    def follow_agent(self, folder: bytes) -> None:
        """Take a baseline where an agent has started, if the session itself began outside any repository."""

        async def take() -> None:
            if isinstance(baseline := await self._baselines.take(folder), Baseline):
                self.baseline = baseline
                self._on_new()
                self._around.changed()

        if isinstance(self.baseline, str) and folder and folder != self._tried:
            self._tried = folder
            self._around.start("noting the work tree", take)

    def count_soon(self) -> trio.Event:
        """Have `changes` brought up to date, and return what is set then. Requests that wait share one count."""
        if not isinstance(baseline := self.baseline, Baseline):
            (done := trio.Event()).set()
            return done
        if not self._next_count:
            self._next_count = trio.Event()
            self._around.start("counting the changes", partial(self._count, baseline, self._next_count))
        return self._next_count

    async def _count(self, baseline: Baseline, done: trio.Event) -> None:
        async with self._counting, self._baselines.counting:
            self._next_count, started = None, trio.current_time()
            try:
                seconds = TIMING.changes + TIMING.git_exit
                self.changes = await in_thread(count_changes, baseline, TIMING.changes, seconds=seconds)
            except (GitError, TimeoutError):
                self.changes = None
            finally:
                self.is_slow = trio.current_time() - started > TIMING.changes_awaited
                done.set()
        self._around.changed()

    async def diff(self, name: str, stat_columns: int | None, colours: Mapping[str, str] | None) -> tuple[bytes, bool]:
        """Return the patch or its summary, and whether that is whole. Raises SessionError."""
        try:
            if not isinstance(self.baseline, Baseline):
                raise GitError(self.baseline or _NOT_NOTED)
            work = partial(show_changes, self.baseline, TIMING.changes, stat_columns=stat_columns, colours=colours)
            return await in_thread(work, seconds=TIMING.changes + TIMING.git_exit)
        except (GitError, TimeoutError) as error:
            reason = too_slow(TIMING.changes) if isinstance(error, TimeoutError) else error
            raise SessionError(f"what {name} has changed is not known: {reason}") from None
