"""The requests that are about the daemon itself."""

from golemd.config import ConfigError
from golemd.errors import SessionError
from golemd.protocol import messages
from golemd.server.context import Context


async def status(context: Context, request: messages.GetStatus) -> messages.Status:
    return context.service.status()


async def test_alert(context: Context, request: messages.TestAlert) -> messages.Status:
    await context.service.test_alert()
    return context.service.status()


async def reload(context: Context, request: messages.Reload) -> messages.Done | messages.Failure:
    try:
        await context.service.reload()
    except ConfigError as error:
        return messages.Failure(f"{error} (the daemon keeps its old configuration)")
    return messages.Done()


async def shutdown(context: Context, request: messages.Shutdown) -> None:
    if request.all:
        await context.registry.end_all()
    else:
        try:
            await context.registry.handover.check_kept()
        except SessionError as error:
            raise SessionError(
                f"nothing was stopped: {error}; to end the programs, use `golemctl shutdown --all`"
            ) from None
    try:
        await context.connection.send(
            messages.Sessions([s.info() for s in context.registry.by_urgency() if not s.has_exited])
        )
    finally:
        context.service.stop(context.connection, request)  # even if the requester was in one of the sessions just ended
