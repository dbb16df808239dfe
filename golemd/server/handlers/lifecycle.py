"""The requests that start, end and rename sessions."""

from golemd.errors import SessionError
from golemd.protocol import messages
from golemd.server.context import Context
from golemd.server.handlers.attach import Viewing


async def run(context: Context, request: messages.Run) -> messages.Sessions | None:
    viewing = Viewing(context, request.viewer) if request.viewer else None
    session = await context.registry.start(request, context.origin("run").agent, viewing.join if viewing else None)
    if viewing:
        await viewing.stream()
        return None
    return messages.Sessions([session.info()])


async def kill(context: Context, request: messages.Kill) -> messages.Done:
    await context.registry.kill(context.registry.find(request.session))
    return messages.Done()


async def remove(context: Context, request: messages.Remove) -> messages.Done:
    await context.registry.remove(context.registry.find(request.session))
    await context.registry.flush()
    return messages.Done()


async def rename(context: Context, request: messages.Rename) -> messages.Done:
    context.registry.rename(context.registry.find(request.session), request.name)
    await context.registry.flush()
    return messages.Done()


async def restart(context: Context, request: messages.Restart) -> messages.Sessions:
    old = context.registry.find(request.session)
    agent = context.origin("restart").agent
    session = await context.registry.restart(old, request.caller, agent)
    return messages.Sessions([session.info()])


async def restart_all(context: Context, request: messages.RestartAll) -> messages.Sessions:
    agent = context.origin("restart").agent
    started, failures = [], []
    for old in context.registry.resumable():
        try:
            started.append(await context.registry.restart(old, request.caller, agent))
        except SessionError as error:
            failures.append(f"{old.name}: {error}")
    return messages.Sessions([session.info() for session in started], "; ".join(failures) or None)
