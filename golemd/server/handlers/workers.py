"""The requests that come from workers, and those that reach their tools."""

from typing import Literal

import trio

from golemd.errors import SessionError
from golemd.protocol import messages, ui
from golemd.protocol.framing import ProtocolError
from golemd.server.context import Context


async def serve_worker(context: Context, request: messages.Serve) -> None:
    session = context.registry.find(request.session)
    if (
        not session.worker
        or session.has_exited
        or (session.worker.link.is_connected and context.connection.peer.pid != session.pid)
    ):
        raise SessionError(f"this process is not the worker of {session.name}")

    async def transmit() -> None:
        await context.connection.send(messages.Done())
        async for message in unsent:
            await context.connection.send(message)

    with session.worker.link.connected(request.present) as unsent:
        async with trio.open_nursery() as tasks:
            tasks.start_soon(transmit)
            while isinstance(message := await context.connection.receive(), messages.FromWorker | messages.Receipt):
                session.worker.link.hear(message)
            raise ProtocolError(f"{type(message).__name__} does not belong in a worker's stream")


async def watch_worker(context: Context, request: messages.WatchWorker) -> None:
    session = context.registry.find(request.session)
    if not (worker := session.worker):
        raise SessionError(f"{session.name} is not a worker")

    async def stream() -> None:
        if not session.has_exited:
            await worker.connect()
        with worker.link.watching() as events:
            async for event in events:
                await context.connection.send(messages.FromWorker(event))

    context.connection.is_streaming = True
    await context.connection.while_connected(stream)


async def locate(context: Context, request: messages.Locate) -> messages.Whereabouts:
    origin = context.origin("tool")
    if request.session is None:
        return messages.Whereabouts(origin.actor.origin, why=origin.why, agent=origin.agent or "")
    session = context.registry.find(request.session)
    if worker := None if session.has_exited else session.worker:
        await worker.connect()
    typed_by: Literal["person", "agent"] = "agent" if session.record.agent_typed else "person"
    tools = worker.link.tools if worker else None
    return messages.Whereabouts(
        origin.actor.origin, session.record.cwd, tools, typed_by, origin.why, origin.agent or ""
    )


async def call_tool(context: Context, request: messages.CallTool) -> messages.ToolDone:
    session, origin = context.registry.find(request.session), context.origin("tool")
    if not (worker := session.worker):
        raise SessionError(f"{session.name} is not a worker")
    origin.check_may_type(session.access)
    if request.approved:
        origin.check_may_answer(session.access)
    await worker.connect()
    approval: Literal["given", "return"] = "given" if request.approved else "return"
    call = ui.ToolRequest(request.name, request.arguments, approval, origin.actor.origin)
    receipt = await context.connection.while_connected(lambda: worker.request(call))
    return messages.ToolDone(receipt.outcome or ui.ToolOutcome("failed", "the worker gave no result"))
