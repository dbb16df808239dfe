"""Letting a running program reach the ssh agent of the terminal that attached last.

A program's SSH_AUTH_SOCK is a link of its own, which each attach turns. The agents that it has pointed to are listed
in a file beside it, so that it can go back to the one before when a login ends. A link outlasts its session for as
long as its agent does, because what the program has left running may still use it.
"""

import contextlib
import math
import os
import time
from collections.abc import Collection
from pathlib import Path

import trio

from golemd.logs import warn_unstored
from golemd.paths import MAX_SOCKET_PATH_BYTES
from golemd.threads import in_thread
from golemd.timing import TIMING
from golemd.wakeup import Wakeup

VARIABLE = b"SSH_AUTH_SOCK"
_LIST = ".agents"
_MAX_LISTED = 8


class SshAgents:
    def __init__(self, folder: Path, session_ids: Collection[str]) -> None:
        """`session_ids` is a live view of all sessions."""
        self._folder, self._session_ids = folder, session_ids
        self._offers: dict[str, bytes] = {}
        self._changed = Wakeup()

    def link(self, session_id: str, agent: bytes) -> bytes:
        """Make the link for a program that is about to start, and return what to give it for `agent`. This blocks."""
        link = self._folder / session_id
        if not agent.startswith(b"/") or len(bytes(link)) > MAX_SOCKET_PATH_BYTES:
            return agent
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            link.with_suffix(_LIST).unlink(missing_ok=True)
            _turn(link, self._behind(agent))
        except OSError:
            return agent
        return bytes(link)

    def offer(self, session_id: str, agent: bytes) -> None:
        """Note the agent of a terminal that has attached. The link turns to it, unless it is not there."""
        self._offers[session_id] = agent
        self._changed.set()

    async def run(self) -> None:
        with contextlib.suppress(OSError):
            await in_thread(self._sweep, set(self._session_ids))
        while True:
            offers, self._offers, may_fall_back = self._offers, {}, True
            try:
                may_fall_back = await in_thread(self._tend, offers, set(self._session_ids))
            except OSError as error:
                warn_unstored(self._folder, error)
            await self._changed.wait(until=trio.current_time() + TIMING.agent_check if may_fall_back else math.inf)

    def _tend(self, offers: dict[str, bytes], session_ids: set[str]) -> bool:
        """Take the offers, and turn each link to its newest living agent. Return whether any has several."""
        for session_id, offered in offers.items():
            link, agent = self._folder / session_id, self._behind(offered)
            if link.is_symlink() and _is_there(agent):
                newest_first = list(dict.fromkeys([agent, *_listed(link)]))
                del newest_first[_MAX_LISTED - 1 : -1]  # the oldest is the likeliest to last
                if len(newest_first) > 1:
                    link.with_suffix(_LIST).write_bytes(b"\0".join(newest_first))
        links = [path.with_suffix("") for path in self._folder.glob(f"*{_LIST}")]
        for link in links:
            is_orphan = link.name not in session_ids
            living = next(filter(_is_there, reversed(_listed(link)) if is_orphan else _listed(link)), None)
            if living and not (link.is_symlink() and living == bytes(link.readlink())):
                _turn(link, living)
            if is_orphan:
                link.with_suffix(_LIST).unlink()
        return bool(links)

    def _sweep(self, session_ids: set[str]) -> None:
        """Delete the links whose session and agent have both gone. A new one's session may only be starting."""
        for link in self._folder.iterdir():
            if (
                link.name not in session_ids
                and not link.exists()
                and time.time() - link.lstat().st_mtime > TIMING.spawn
            ):
                link.unlink()

    def _behind(self, agent: bytes) -> bytes:
        """Return `agent`, or its target if it is one of these links, so that they never form a loop."""
        with contextlib.suppress(OSError, ValueError):
            if (path := Path(os.fsdecode(agent))).parent == self._folder:
                return bytes(path.readlink())
        return agent


def _listed(link: Path) -> list[bytes]:
    with contextlib.suppress(FileNotFoundError):
        return link.with_suffix(_LIST).read_bytes().split(b"\0")
    return [bytes(link.readlink())]


def _is_there(agent: bytes) -> bool:
    with contextlib.suppress(OSError):
        return agent.startswith(b"/") and Path(os.fsdecode(agent)).is_socket()
    return False


def _turn(link: Path, agent: bytes) -> None:
    (draft := link.with_suffix(".new")).unlink(missing_ok=True)
    draft.symlink_to(os.fsdecode(agent))
    draft.replace(link)
