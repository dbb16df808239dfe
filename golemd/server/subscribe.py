"""The event stream."""

from golemd.protocol import messages
from golemd.server.connection import Connection
from golemd.server.hub import Hub, state_event
from golemd.supervisor.registry import Registry


async def stream_events(hub: Hub, registry: Registry, connection: Connection, request: messages.Subscribe) -> None:
    only = None if request.session is None else registry.find(request.session)
    current = (
        [state_event(session) for session in ([only] if only else registry.by_urgency())] if request.current else []
    )

    async def stream() -> None:
        for event in current:
            await connection.send(messages.Happened(event, current=True))
        async for news in subscription:
            await connection.send(news)
        await connection.send(messages.Failure("events were lost because they were not read; read them faster"))

    with hub.subscription(only.id if only else None) as subscription:
        await connection.send(messages.Done())
        connection.is_streaming = True
        await connection.while_connected(stream)
