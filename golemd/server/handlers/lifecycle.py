"""The requests that start, end and rename sessions."""

from msgspec.structs import replace

from golemd.errors import SessionError
from golemd.protocol import messages
from golemd.protocol.model import Caller
from golemd.protocol.text import counted
from golemd.server.context import Context
from golemd.server.handlers.attach import Viewing
from golemd.sessions.session import Session
from golemd.supervisor.restarts import can_resume, why_not_resumed
from golemd.supervisor.scopes import unenforced_limits


async def run(context: Context, request: messages.Run) -> messages.Sessions | None:
    viewing = Viewing(context, request.viewer) if request.viewer else None
    agent, on_start = (viewing.agent, viewing.join) if viewing else (context.origin("run").agent, None)
    session = await context.registry.start(request, agent, on_start, context.connection.takes_reply)
    notices = unenforced_limits([session])
    if viewing:
        await viewing.stream(*notices)
        return None
    return messages.Sessions([session.info()], notices=notices)


async def run_with_limit(context: Context, request: messages.RunWithLimit) -> messages.Sessions | None:
    return await run(context, request)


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
    resumes = bool(old.record.lost) and can_resume(old, context.registry.profiles)
    restarted = await _restart(context, old, request.caller, resume=resumes)
    is_left_out = old.record.lost and not resumes and old.identity.profile
    return replace(restarted, notices=restarted.notices + [str(why_not_resumed(old))] * bool(is_left_out))


async def resume(context: Context, request: messages.Resume) -> messages.Sessions:
    return await _restart(context, context.registry.find(request.session), request.caller, resume=True)


async def restart_all(context: Context, request: messages.RestartAll) -> messages.Sessions:
    started, failures, notices = [], [], []
    for old in [session for session in context.registry.by_urgency() if session.record.lost]:
        if not can_resume(old, context.registry.profiles):
            notices += [str(why_not_resumed(old))] if old.identity.profile else []
            continue
        try:
            restarted = await _restart(context, old, request.caller, resume=True)
        except SessionError as error:
            failures.append(str(error) if error.code == "refused" else f"{old.name}: {error}")
        else:
            started += restarted.sessions
            notices += restarted.notices
    return messages.Sessions(started, "\n".join(failures) or None, notices)


async def _restart(context: Context, old: Session, caller: Caller, *, resume: bool) -> messages.Sessions:
    agent, is_wanted = context.origin("restart").agent, context.connection.takes_reply
    session, notice = await context.registry.restart(old, caller, agent, is_wanted, resume=resume)
    notices = [f"{session.name}: {notice}"] if notice else []
    notices += unenforced_limits([session])
    if left := session.queue.messages:
        undelivered = counted(len(left), "queued message")
        notices.append(f"{session.name} still holds {undelivered} from before; see `golemctl queue {session.name}`")
    return messages.Sessions([session.info()], notices=notices)
