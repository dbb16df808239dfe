"""The requests that come from workers, and those that reach their tools."""

from typing import TYPE_CHECKING, Literal

import trio

from golemd.errors import SessionError
from golemd.protocol import messages, ui
from golemd.protocol.framing import ProtocolError
from golemd.server.connection import Connection

if TYPE_CHECKING:
    from golemd.server.daemon import Daemon


async def serve_worker(daemon: "Daemon", connection: Connection, request: messages.Serve) -> None:
    session = daemon.registry.find(request.session)
    if not session.worker or session.has_exited or (session.worker.is_connected and connection.peer.pid != session.pid):
        raise SessionError(f"this process is not the worker of {session.name}")

    async def transmit() -> None:
        await connection.send(messages.Done())
        async for message in unsent:
            await connection.send(message)

    with session.worker.connected(request.present) as unsent:
        async with trio.open_nursery() as tasks:
            tasks.start_soon(transmit)
            while isinstance(message := await connection.receive(), messages.FromWorker | messages.Receipt):
                session.worker.hear(message)
            raise ProtocolError(f"{type(message).__name__} does not belong in a worker's stream")


async def watch_worker(daemon: "Daemon", connection: Connection, request: messages.WatchWorker) -> None:
    session = daemon.registry.find(request.session)
    if not (link := session.worker):
        raise SessionError(f"{session.name} is not a worker")

    async def stream() -> None:
        if not session.has_exited:
            await link.await_connection()
        with link.watching() as events:
            async for event in events:
                await connection.send(messages.FromWorker(event))

    connection.is_streaming = True
    await connection.while_connected(stream)


async def locate(daemon: "Daemon", connection: Connection, request: messages.Locate) -> messages.Whereabouts:
    origin = connection.origin("tool", daemon.registry.sessions).actor.origin
    if request.session is None:
        return messages.Whereabouts(origin)
    session = daemon.registry.find(request.session)
    link = None if session.has_exited else session.worker
    if link:
        await link.await_connection()
    typed_by: Literal["person", "agent"] = "agent" if session.record.agent_typed else "person"
    return messages.Whereabouts(origin, session.record.cwd, link.tools if link else None, typed_by)


async def call_tool(daemon: "Daemon", connection: Connection, request: messages.CallTool) -> messages.ToolDone:
    session, origin = daemon.registry.find(request.session), connection.origin("tool", daemon.registry.sessions)
    if not (link := session.worker):
        raise SessionError(f"{session.name} is not a worker")
    origin.check_may_type(session)
    if request.approved:
        origin.check_may_answer(session)
    await link.await_connection()
    approval: Literal["given", "return"] = "given" if request.approved else "return"
    call = ui.ToolRequest(request.name, request.arguments, approval, origin.actor.origin)
    receipt = await connection.while_connected(lambda: link.request(call))
    return messages.ToolDone(receipt.outcome or ui.ToolOutcome("failed", "the worker gave no result"))
