"""The stream that dashboards follow: the list of sessions whenever it changes, and the alerts."""

import contextlib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import trio

from golemd.protocol import messages
from golemd.protocol.model import AlertEvent
from golemd.protocol.text import one_line
from golemd.server.connection import Connection
from golemd.timing import TIMING

if TYPE_CHECKING:
    from golemd.server.daemon import Daemon


async def watch_inbox(daemon: "Daemon", connection: Connection, _: messages.WatchInbox) -> None:
    one_reader = trio.CapacityLimiter(1)

    async def send_listings() -> None:
        branches: dict[str, str] = {}
        with daemon.hub.listing_changes() as changed:
            while True:
                folders = {session.info().cwd for session in daemon.registry.sessions.values()}
                with trio.move_on_after(TIMING.git_branch):
                    branches = await trio.to_thread.run_sync(
                        _branches, folders, abandon_on_cancel=True, limiter=one_reader
                    )
                await connection.send(messages.Inbox([s.info() for s in daemon.registry.by_urgency()], branches))
                await changed.wait()
                await trio.sleep(TIMING.inbox_gather)

    async def stream() -> None:
        with daemon.hub.subscription(None) as subscription:
            async with trio.open_nursery() as tasks:
                tasks.start_soon(send_listings)
                async for news in subscription:
                    if isinstance(news, messages.Bell) or isinstance(news.event, AlertEvent):
                        await connection.send(news)
                tasks.cancel_scope.cancel()

    connection.is_streaming = True
    await connection.while_connected(stream)


def _branches(folders: Iterable[str]) -> dict[str, str]:
    return {folder: branch for folder in folders if (branch := _branch(Path(folder)))}


def _branch(folder: Path) -> str | None:
    """From git's files: running git could run the repository's programs."""
    with contextlib.suppress(OSError, ValueError, StopIteration):
        git = next(place / ".git" for place in (folder, *folder.parents) if (place / ".git").exists())
        if git.is_file():
            git = git.parent / git.read_text().removeprefix("gitdir:").strip()
        head = (git / "HEAD").read_text().strip() if (git / "HEAD").is_file() else ""
        return one_line(head.removeprefix("ref: refs/heads/") if head.startswith("ref:") else head[:7], 100)
    return None
