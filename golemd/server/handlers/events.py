"""The event stream."""

from golemd.protocol import messages
from golemd.server.bus import state_event
from golemd.server.context import Context


async def stream_events(context: Context, request: messages.Subscribe) -> None:
    connection, registry = context.connection, context.registry
    only = None if request.session is None else registry.find(request.session)
    current = (
        [state_event(session.info()) for session in ([only] if only else registry.by_urgency())]
        if request.current
        else []
    )

    async def stream() -> None:
        for event in current:
            await connection.send(messages.Happened(event, current=True))
        async for news in subscription:
            await connection.send(news)
        await connection.send(messages.Failure("events were lost because they were not read; read them faster"))

    with context.bus.subscription(only.id if only else None) as subscription:
        await connection.send(messages.Done())
        connection.is_streaming = True
        await connection.while_connected(stream)
