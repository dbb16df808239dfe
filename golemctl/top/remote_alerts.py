"""Other machines' alerts on this desktop, for as long as `top` runs."""

import contextlib
import os
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import trio

from golemd.alerts.alert import Alert, Card
from golemd.alerts.body import fitted
from golemd.alerts.buttons import Button, ReplyTo
from golemd.alerts.clicks import ClickError, handle_clicks
from golemd.alerts.desktop import DesktopChannel
from golemd.alerts.terminal import open_terminal
from golemd.client import ClientError, Golem, SessionInfo, UnconfirmedError
from golemd.client.blocking import connect
from golemd.client.remote import Host
from golemd.config import AlertSettings
from golemd.focus.bring_up import bring_up
from golemd.logs import log
from golemd.paths import Locations
from golemd.protocol import messages
from golemd.protocol.model import AlertEvent, AlertKind, Place
from golemd.protocol.text import one_line
from golemd.timing import TIMING

Result = TypeVar("Result")
_NOTICE_SECONDS = 20


class RemoteAlerts:
    """Shows remote sessions' alerts as notifications. Its methods may be called from any thread."""

    def __init__(self, settings: AlertSettings) -> None:
        log.disabled = True  # it would write over the dashboard
        self._settings, self._desktop = settings, DesktopChannel(Path(os.devnull))
        self._desktop.is_critical = settings.critical
        self._alerts: dict[str, tuple[Alert, str]] = {}  # by session, with the body that its daemon gave it
        self._notices: dict[str, Card] = {}
        self._sessions: dict[str, list[SessionInfo]] = {}
        self._events: dict[str, AlertEvent] = {}  # alerts that are ahead of their host's list of sessions
        self._stop, self._withdrawn, started = trio.Event(), threading.Event(), threading.Event()
        self._token: trio.lowlevel.TrioToken
        threading.Thread(target=trio.run, args=(self._run, started), daemon=True).start()
        started.wait()

    def note_sessions(self, host: str, sessions: list[SessionInfo]) -> None:
        def note() -> None:
            if not self._sessions.get(host):
                self._alerts |= {s.id: (Alert("blocked", s), "") for s in sessions if s.prompt}
            self._sessions[host] = sessions
            self._show()
            for session in sessions:
                self._events.pop(session.id, None)

        self._token.run_sync_soon(note)

    def note_alert(self, event: AlertEvent) -> None:
        def note() -> None:
            self._events[event.session_id] = event
            asked = {s.prompt.id for sessions in self._sessions.values() for s in sessions if s.prompt}
            if not event.prompt or event.prompt.id in asked:  # or it would ring with the words of an earlier prompt
                self._show()

        self._token.run_sync_soon(note)

    def close(self) -> None:
        self._token.run_sync_soon(self._stop.set)
        self._withdrawn.wait(2)

    async def _run(self, started: threading.Event) -> None:
        self._token = trio.lowlevel.current_trio_token()
        started.set()
        async with trio.open_nursery() as tasks:
            tasks.start_soon(self._desktop.run)
            tasks.start_soon(self._handle_clicks)
            await self._stop.wait()
            with trio.move_on_after(1):
                await self._desktop.withdraw_all()
            self._withdrawn.set()  # the loop goes on until the process ends, so that late notes have somewhere to go

    def _show(self) -> None:
        cards = {}
        for session in (session for sessions in self._sessions.values() for session in sessions):
            if card := self._card_of(session):
                cards[session.id] = card
        if not self._stop.is_set():
            self._desktop.show(cards | self._notices)

    def _card_of(self, session: SessionInfo) -> Card | None:
        """Bring the session's alert up to date, and return its card. Only a new Alert makes a sound."""

        def stands(kind: AlertKind) -> bool:
            return session.needs_you and not session.muted_until and (kind == "blocked") == (session.prompt is not None)

        if (event := self._events.get(session.id)) and stands(event.kind):
            is_agent = session.worker or session.conversation is not None
            self._alerts[session.id] = (
                Alert(event.kind, session, is_reminder=event.reminder, is_from_agent=is_agent),
                self._events.pop(session.id).body,
            )
        alert, body = self._alerts.get(session.id, (None, ""))
        if not alert or not stands(alert.kind):
            self._alerts.pop(session.id, None)
            return None
        alert.session = session
        if alert.kind == "finished" and not self._settings.show_text:
            body = body.partition("\n")[0]
        return Card.of([alert]) if session.prompt else replace(Card.of([alert]), body=body)

    async def _handle_clicks(self) -> None:
        await handle_clicks(
            self._desktop.next_click, answer=self._answer, reply=self._reply, open_session=self._open, tell=self._tell
        )

    def _find(self, session_id: str) -> SessionInfo:
        if not (found := [s for sessions in self._sessions.values() for s in sessions if s.id == session_id]):
            raise ClickError("that session is gone")
        return found[0]

    async def _answer(self, button: Button) -> None:
        session = self._find(button.session_id)
        if not session.prompt or session.prompt.id != button.prompt_id:
            raise ClickError("that prompt is no longer open")
        golem, label = Golem(host=session.host, via="button", unattended=True), session.prompt.options[button.option]
        await _on_thread(lambda: golem.answer(session.id, label, prompt=button.prompt_id))

    async def _reply(self, target: ReplyTo, text: str) -> None:
        golem = Golem(host=self._find(target.session_id).host, via="reply", unattended=True)
        if target.prompt_id:
            await _on_thread(lambda: golem.answer(target.session_id, text, prompt=target.prompt_id, private=False))
            return
        session = await _on_thread(lambda: golem.session(target.session_id))
        if session.since != target.since:
            raise ClickError(f"{session.name} has moved on since that turn")
        await _on_thread(lambda: golem.send(session.id, text, timeout=TIMING.inline_reply))

    async def _open(self, session_id: str, token: str) -> None:
        session = self._find(session_id)

        def find_places() -> list[Place]:
            # A daemon of an earlier version knows of none.
            with contextlib.suppress(ClientError), connect(host=Host(session.host or "", unattended=True)) as client:
                return client.request(messages.FindPlaces(session_id), messages.Places).places
            return []

        if await bring_up(await _on_thread(find_places), session.name, self._settings, token):
            await _on_thread(lambda: Golem(host=session.host, unattended=True).seen(session_id))
        else:
            await open_terminal(self._settings, Locations().socket, session, token)

    async def _tell(self, summary: str, body: str, clicked: Card) -> None:
        self._notices["notice"] = Card(summary, fitted(one_line(body)), False, frozenset(), clicked.session_id)
        self._show()
        await trio.sleep(_NOTICE_SECONDS)
        self._notices.pop("notice", None)
        self._show()


async def _on_thread(request: Callable[[], Result]) -> Result:
    try:
        return await trio.to_thread.run_sync(request)
    except ClientError as error:
        raise ClickError(str(error), unconfirmed=isinstance(error, UnconfirmedError)) from None
