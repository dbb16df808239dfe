"""The requests that type into a session."""

from typing import TYPE_CHECKING

from golemd.errors import SessionError, deadline_after, time_limit
from golemd.protocol import messages
from golemd.protocol.keys import parse_key
from golemd.server.connection import Connection
from golemd.sessions.input import answer as answering
from golemd.sessions.input import keys as pressing
from golemd.sessions.input.send import Sender
from golemd.sessions.input.typist import Announce

if TYPE_CHECKING:
    from golemd.server.daemon import Daemon


async def send(daemon: "Daemon", connection: Connection, request: messages.Send) -> messages.Outcome:
    session, deadline = daemon.registry.find(request.session), deadline_after(request.timeout)
    origin = connection.origin("drive" if request.scripted else "send", daemon.registry.sessions)
    sender = Sender(session, origin, request.text, request.now, request.wait, request.scripted, deadline)
    connection.is_streaming = True
    turn = await connection.while_connected(lambda: sender.send(_announcer(connection)))
    if turn:
        turn.is_awaited = request.scripted or (request.wait and origin.agent is not None)
    if not request.wait:
        return messages.Outcome(session.info())
    await connection.send(messages.Outcome(session.info()))

    async def await_turn() -> None:
        with time_limit(deadline, f"{session.name} took the message and is still at it; `golemctl wait` waits on"):
            while turn and not turn.is_over:
                await session.next_look()

    try:
        await connection.while_connected(await_turn)
    finally:
        if turn:
            turn.is_awaited = False
    return messages.Outcome(session.info(), turn.reply.text if turn and turn.reply else "")


async def answer(daemon: "Daemon", connection: Connection, request: messages.Answer) -> messages.Outcome:
    session, origin = daemon.registry.find(request.session), connection.origin("answer", daemon.registry.sessions)
    await answering.answer(
        session, origin, request.choice, _announcer(connection), prompt_id=request.prompt, is_private=request.private
    )
    return messages.Outcome(session.info())


async def press_keys(daemon: "Daemon", connection: Connection, request: messages.PressKeys) -> messages.Outcome:
    session, origin = daemon.registry.find(request.session), connection.origin("keys", daemon.registry.sessions)
    try:
        keys = [parse_key(name) for name in request.keys]
    except ValueError as error:
        raise SessionError(str(error)) from None
    await pressing.press_keys(session, origin, keys, _announcer(connection))
    return messages.Outcome(session.info())


async def interrupt(daemon: "Daemon", connection: Connection, request: messages.Interrupt) -> messages.Outcome:
    session, origin = daemon.registry.find(request.session), connection.origin("interrupt", daemon.registry.sessions)
    acted = await pressing.interrupt(session, origin, _announcer(connection))
    return messages.Outcome(session.info(), acted=acted)


def _announcer(connection: Connection) -> Announce:
    """It also fails for a client that gave up while it queued, so that nothing is typed for that one."""
    return lambda: connection.send(messages.Typing())
