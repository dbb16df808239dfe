"""What the next daemon needs in order to take the sessions over: their journals, and a keeper that it can reach."""

import contextlib
from collections.abc import Collection

import trio

from golemd.errors import SessionError
from golemd.paths import Locations
from golemd.protocol.text import counted
from golemd.sessions.session import Session
from golemd.supervisor.current_keeper import CurrentKeeper
from golemd.supervisor.upkeep import retry_storing
from golemd.timing import TIMING


class Handover:
    def __init__(self, locations: Locations, sessions: Collection[Session], current: CurrentKeeper) -> None:
        """`sessions` is a live view of them all."""
        self._locations, self._sessions, self._keeper = locations, sessions, current
        self._restoring = trio.Lock()

    async def restore_files(self, *, thorough: bool) -> None:
        """Make the journals and the keeper's socket again if they were deleted, since the next daemon needs them."""
        async with self._restoring:  # or a second caller could return while the first one's keeper is dying
            with contextlib.suppress(OSError):
                if self._locations.socket.exists():  # or else the folder cannot be used yet
                    await self._restore_journals(thorough=thorough)
                    await self._keeper.restore_socket()

    async def check_kept(self) -> None:
        """Raise SessionError if programs would end with this daemon, because no keeper holds their terminals."""
        await self.restore_files(thorough=True)
        with trio.move_on_after(TIMING.keeper_awaited):
            while (live := sum(not s.has_exited for s in self._sessions)) and not self._keeper.link:
                await trio.sleep(TIMING.poll)
            return
        raise SessionError(f"{counted(live, 'program')} cannot outlive the daemon, because {self._keeper.trouble()}")

    async def _restore_journals(self, *, thorough: bool) -> None:
        if thorough or not self._locations.output.exists():
            for session in self._sessions:
                session.terminal.store.check_file()
            await retry_storing(self._sessions)
