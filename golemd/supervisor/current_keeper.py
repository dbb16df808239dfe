"""The keeper that the daemon has at present, if any: one may die, and another take its place."""

import os
import shlex
import signal

import trio

from golemd.keeper import messages as keeper
from golemd.logs import log
from golemd.paths import Locations
from golemd.supervisor.keeper_link import KeeperError, KeeperLink
from golemd.supervisor.keeper_start import recall_keeper
from golemd.timing import TIMING


class CurrentKeeper:
    def __init__(self, locations: Locations) -> None:
        self.link: KeeperLink | None = None
        self._locations = locations

    @property
    def pid(self) -> int | None:
        return self.link.pid if self.link else None

    def tell(self, message: keeper.ToKeeper, descriptor: int | None = None) -> None:
        """Send to the keeper. Without one the message is dropped: the next is told how things stand."""
        if self.link:
            self.link.send(message, descriptor)

    async def flush(self) -> None:
        if self.link:
            await self.link.flush()

    def trouble(self) -> str:
        """Say why the keeper is of no use now, and what to do about it."""
        if pid := self.pid:
            return f"the keeper does not answer; `kill -9 {pid}` replaces it and keeps the sessions"
        command = f"python -m golemd.keeper {shlex.quote(str(self._locations.keeper_socket))} &"
        return (
            f"the keeper has died and no new one starts; install golemd again, or run `{command}` where it is installed"
        )

    async def restore_socket(self) -> None:
        """Have the keeper make its socket again if that was deleted, or else replace it."""
        places, link = self._locations, self.link
        if link and await recall_keeper(places.keeper_socket) == link.pid and places.socket.exists():
            log.warning("replacing the keeper, which does not make %s again", places.keeper_socket)
            os.kill(link.pid, signal.SIGKILL)
            with trio.move_on_after(TIMING.keeper_exit):
                while self.link is link:
                    await trio.sleep(TIMING.poll)

    async def reopen(self) -> KeeperLink:
        """Return a link to a new keeper, however long that takes."""
        while True:
            try:
                return await KeeperLink.open(self._locations.keeper_socket)
            except (KeeperError, OSError) as error:
                log.error("%s", error)
                await trio.sleep(TIMING.keeper_start)
