"""The stream that dashboards follow: the list of sessions whenever it changes, and the alerts."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

import trio

from golemd.protocol import messages
from golemd.protocol.model import AlertEvent, Load, OpenAlert
from golemd.protocol.text import one_line
from golemd.server.context import Context
from golemd.sessions.session import Session
from golemd.supervisor.loads import LoadMeter
from golemd.timing import TIMING


async def watch_inbox(context: Context, request: messages.WatchInbox) -> None:
    one_reader = trio.CapacityLimiter(1)  # a folder may be on a network that hangs

    async def send_listings() -> None:
        branches: dict[str, str] = {}
        with context.bus.listing_changes() as changed:
            while True:
                folders = {session.info().cwd for session in context.registry.sessions.values()}
                with trio.move_on_after(TIMING.git_branch):
                    branches = await trio.to_thread.run_sync(
                        _branches, folders, abandon_on_cancel=True, limiter=one_reader
                    )
                sessions = context.registry.by_urgency()
                await context.connection.send(
                    messages.Inbox([s.info() for s in sessions], branches, _open_alerts(sessions))
                )
                await changed.wait()
                await trio.sleep(TIMING.inbox_gather)

    async def stream() -> None:
        with context.bus.subscription(None) as subscription:
            async with trio.open_nursery() as tasks:
                tasks.start_soon(send_listings)
                if request.loads:
                    tasks.start_soon(_send_loads, context)
                async for news in subscription:
                    if isinstance(news, messages.Bell) or isinstance(news.event, AlertEvent):
                        await context.connection.send(news)
                tasks.cancel_scope.cancel()

    context.connection.is_streaming = True
    await context.connection.while_connected(stream)


async def _send_loads(context: Context) -> None:
    meter = LoadMeter()
    sent: dict[str, Load] = {}
    while True:
        if (loads := await meter.read(context.registry.sessions.values())) != sent:
            await context.connection.send(messages.Loads(sent := loads))
        await trio.sleep(TIMING.loads)


def _open_alerts(sessions: Iterable[Session]) -> list[OpenAlert]:
    return [
        OpenAlert(
            session.id, note.kind, note.raised, note.worked, note.fired, note.reminded, session.access.person_only
        )
        for session in sessions
        if (note := session.record.alert)
    ]


def _branches(folders: Iterable[str]) -> dict[str, str]:
    return {folder: branch for folder in folders if (branch := _branch(Path(folder)))}


def _branch(folder: Path) -> str | None:
    """Read the branch from git's files: running git could run the repository's programs."""
    with contextlib.suppress(OSError, ValueError, StopIteration):
        git = next(place / ".git" for place in (folder, *folder.parents) if (place / ".git").exists())
        if git.is_file():
            git = git.parent / git.read_text().removeprefix("gitdir:").strip()
        head = (git / "HEAD").read_text().strip() if (git / "HEAD").is_file() else ""
        return one_line(head.removeprefix("ref: refs/heads/") if head.startswith("ref:") else head[:7], 100)
    return None
