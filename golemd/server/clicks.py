"""Connects clicks on notifications, and replies in them, to the daemon's sessions."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import trio

from golemd.alerts.buttons import Button, ReplyTo
from golemd.alerts.clicks import ClickError, handle_clicks
from golemd.alerts.notifier import Notifier
from golemd.alerts.terminal import open_terminal
from golemd.detect.snapshot import Snapshot
from golemd.drive.answer import answer
from golemd.drive.origin import Origin
from golemd.drive.send import Sender
from golemd.errors import SessionError, deadline_after
from golemd.protocol.model import Actor
from golemd.sessions.session import Session
from golemd.supervisor.places import places_of
from golemd.supervisor.registry import Registry
from golemd.timing import TIMING


async def obey_clicks(notifier: Notifier, registry: Registry, socket: Path) -> None:
    unannounced = trio.lowlevel.checkpoint

    def find(session_id: str) -> Session:
        if not (session := registry.sessions.get(session_id)):
            raise ClickError("that session is gone")
        return session

    async def press(button: Button) -> None:
        session, origin = find(button.session_id), Origin(Actor("button"))
        with _explained():
            await answer(session.driver, origin, [button.option], unannounced, prompt_id=button.prompt_id)

    async def reply(target: ReplyTo, text: str) -> None:
        session, origin = find(target.session_id), Origin(Actor("reply"))

        def obstacle(seen: Snapshot) -> str | None:
            has_moved_on = seen.question or session.record.since != target.since or not session.takes_messages
            return f"{session.name} has moved on since that turn" if has_moved_on else None

        with _explained():
            if target.prompt_id:
                await answer(session.driver, origin, [text], unannounced, prompt_id=target.prompt_id)
            else:
                deadline = deadline_after(TIMING.inline_reply)
                await Sender(session.driver, origin, text, deadline=deadline, obstacle=obstacle).send(unannounced)

    async def open_session(session_id: str, token: str) -> None:
        from golemd.focus.bring_up import bring_up  # a daemon that never sees a click does without it

        session, settings = find(session_id), notifier.policy.settings
        if await bring_up(places_of(session, registry.sessions), session.name, settings, token):
            session.note_attention()
        else:
            await open_terminal(settings, socket, session.info(), token)

    await handle_clicks(
        notifier.desktop.next_click, answer=press, reply=reply, open_session=open_session, tell=notifier.tell
    )


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except SessionError as error:
        raise ClickError(str(error), unconfirmed=error.code == "unconfirmed") from None
