"""The event stream."""

import trio

from golemd.protocol import messages
from golemd.server.connection import Connection
from golemd.server.hub import Hub, state_event
from golemd.sessions.registry import Registry


async def stream_events(hub: Hub, registry: Registry, connection: Connection, request: messages.Subscribe) -> None:
    only = None if request.session is None else registry.find(request.session)
    current = (
        [state_event(session) for session in ([only] if only else registry.by_urgency())] if request.current else []
    )
    with hub.subscription(only.id if only else None) as subscription:
        await connection.send(messages.Done())
        connection.is_streaming = True
        async with trio.open_nursery() as tasks:
            tasks.start_soon(_notice_hang_up, connection)
            for event in current:
                await connection.send(messages.Happened(event, current=True))
            async for news in subscription:
                await connection.send(news)
            await connection.send(messages.Failure("events were lost because they were not read; read them faster"))
            tasks.cancel_scope.cancel()


async def _notice_hang_up(connection: Connection) -> None:
    while True:
        await connection.receive()
