"""The requests that wait for a session's state or its text."""

import contextlib
from typing import TYPE_CHECKING

from golemd.errors import deadline_after, time_limit
from golemd.protocol import messages
from golemd.server.connection import Connection
from golemd.sessions.session import Session

if TYPE_CHECKING:
    from golemd.server.daemon import Daemon


async def wait(daemon: "Daemon", connection: Connection, request: messages.Wait) -> messages.Outcome:
    session = daemon.registry.find(request.session)

    async def watch() -> None:
        while not _has_reached(session, request):
            if session.has_exited:
                raise session.exited_error("exited")
            await session.next_look()

    connection.is_streaming = True
    session.drain()
    if not session.has_exited:
        session.look()
    if not _has_reached(session, request):
        with time_limit(deadline_after(request.timeout), f"{session.name} did not get there in time"):
            await connection.while_connected(watch)
    return messages.Outcome(session.info(), ready=session.input.wants_a_message)


def _has_reached(session: Session, request: messages.Wait) -> bool:
    if session.prompt and session.prompt.id == request.past_prompt:
        return False
    if request.at_rest:
        return session.input.is_at_rest
    state = session.input.settled_state
    return state in request.states if request.states else state != "working"


async def follow(daemon: "Daemon", connection: Connection, request: messages.Follow) -> None:
    session = daemon.registry.find(request.session)

    async def stream() -> None:
        session.drain()
        text, last = session.screen.text(history=not request.picture, ansi=request.picture), None
        with contextlib.closing(session.screen.bookmark()) as bookmark:
            while True:
                sight = messages.Sight(text, session.info(), session.input.settled_state)
                if sight != last:
                    await connection.send(last := sight)
                if sight.state == "exited":
                    return
                if not session.has_exited:
                    await session.next_look()
                text = session.screen.text(
                    history=not request.picture, ansi=request.picture, history_rows=bookmark.unread_rows
                )
                bookmark.advance()

    connection.is_streaming = True
    await connection.while_connected(stream)
