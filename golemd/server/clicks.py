"""Connects clicks on notifications to the daemon's sessions."""

from pathlib import Path

import trio

from golemd.alerts.buttons import Button
from golemd.alerts.clicks import ClickError, handle_clicks
from golemd.alerts.notifier import Notifier
from golemd.alerts.terminal import open_terminal
from golemd.drive.answer import answer
from golemd.drive.origin import Origin
from golemd.errors import SessionError
from golemd.protocol.model import Actor
from golemd.sessions.session import Session
from golemd.supervisor.registry import Registry


async def obey_clicks(notifier: Notifier, registry: Registry, socket: Path) -> None:
    def find(session_id: str) -> Session:
        if not (session := registry.sessions.get(session_id)):
            raise ClickError("that session is gone")
        return session

    async def press(button: Button) -> None:
        session, origin = find(button.session_id), Origin(Actor("button"))
        try:
            await answer(session.driver, origin, [button.option], trio.lowlevel.checkpoint, prompt_id=button.prompt_id)
        except SessionError as error:
            raise ClickError(str(error), unconfirmed=error.code == "unconfirmed") from None

    async def open_session(session_id: str) -> None:
        await open_terminal(notifier.policy.settings, socket, find(session_id).name)

    await handle_clicks(notifier.desktop.next_click, answer=press, open_session=open_session, tell=notifier.tell)
