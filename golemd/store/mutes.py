"""Which sessions' alerts are held back, and until when. This outlasts the daemon, the keeper and a reboot."""

import math
import time
from collections.abc import Callable, Collection
from pathlib import Path

import msgspec
import trio
from msgspec.structs import replace

from golemd import storage
from golemd.errors import SessionError
from golemd.logs import log, warn_unstored
from golemd.protocol.model import FOREVER
from golemd.threads import Writer, in_thread
from golemd.timing import TIMING
from golemd.wakeup import Wakeup

FORMAT_VERSION = 1


class MuteTable(msgspec.Struct, frozen=True, kw_only=True):
    """Times are seconds since the Unix epoch, and sessions go by their ids."""

    version: int = FORMAT_VERSION
    everything: float = 0
    exempt: list[str] = []  # unmuted while everything was muted
    sessions: dict[str, float] = {}

    def until(self, session_id: str) -> float | None:
        return max(self.sessions.get(session_id, 0), 0 if session_id in self.exempt else self.everything) or None

    def muting(self, session_id: str | None, until: float) -> "MuteTable":
        if session_id is None:
            return replace(self, everything=until, exempt=[])
        return replace(self, sessions=self.sessions | {session_id: until})

    def unmuting(self, session_id: str | None) -> "MuteTable":
        if session_id is None:
            return MuteTable()
        others = {key: until for key, until in self.sessions.items() if key != session_id}
        return replace(self, sessions=others, exempt=sorted({*self.exempt, session_id}) if self.everything else [])

    def in_force(self, now: float, session_ids: Collection[str]) -> "MuteTable":
        """Return the table without the mutes that have ended, and without the sessions that are gone."""
        everything = self.everything if self.everything > now else 0
        return MuteTable(
            everything=everything,
            exempt=[key for key in self.exempt if everything and key in session_ids],
            sessions={key: until for key, until in self.sessions.items() if until > now and key in session_ids},
        )

    @property
    def next_end(self) -> float:
        ends = (self.everything, *self.sessions.values())
        return min((until for until in ends if 0 < until < FOREVER), default=math.inf)


class Mutes:
    def __init__(self, path: Path, session_ids: Collection[str], on_change: Callable[[str], None]) -> None:
        """`session_ids` is a live view of all sessions. `on_change` gets each one whose mute has changed."""
        self.table = MuteTable()
        self._path, self._session_ids, self._on_change = path, session_ids, on_change
        self._changed, self._writer = Wakeup(), Writer(lambda error: warn_unstored(path.parent, error), self._store)
        self._failure: OSError | None = None  # of the last attempt to store
        self._is_untouchable = False

    async def load(self) -> None:
        try:
            self.table = await in_thread(lambda: storage.load(self._path, MuteTable, FORMAT_VERSION) or MuteTable())
        except (storage.StorageError, TimeoutError) as error:
            log.warning("no session is muted: %s", error)
            self._is_untouchable = isinstance(error, storage.NewerFormatError)

    async def run(self) -> None:
        """End each mute on time. The timer stands still while the machine sleeps, so it looks at the clock often."""
        while True:
            self._take(self.table)
            left = self.table.next_end - time.time()
            await self._changed.wait(until=trio.current_time() + min(left, TIMING.clock) if left < math.inf else left)

    async def change(self, table: MuteTable) -> None:
        """Put `table` in force, and store it. Raises SessionError if only the first could be done."""
        self._take(table)
        self._changed.set()
        try:
            if self._is_untouchable:
                raise OSError(0, "a newer golemd wrote it")
            self._writer.submit(self._store)
            await self._writer.flush()
            if failure := self._failure:
                raise failure
        except OSError as error:
            raise SessionError(
                f"that holds only until the daemon stops, as long as {self._path} cannot be written: {error.strerror}"
            ) from None

    def _store(self) -> None:
        try:
            storage.store(self._path, self.table)
        except OSError as error:
            self._failure = error
            raise
        self._failure = None

    def _take(self, table: MuteTable) -> None:
        before, self.table = self.table, table.in_force(time.time(), self._session_ids)
        for session_id in list(self._session_ids):
            if before.until(session_id) != self.table.until(session_id):
                self._on_change(session_id)
