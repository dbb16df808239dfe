"""The requests that read or report what sessions are doing."""

import trio
from msgspec.structs import replace

from golemd.detect.snapshot import StatusReport
from golemd.errors import SessionError
from golemd.protocol import messages
from golemd.protocol.model import SessionInfo
from golemd.protocol.text import one_line, plain_lines
from golemd.server.context import Context
from golemd.sessions.session import Session
from golemd.supervisor.scopes import unenforced_limits
from golemd.timing import TIMING

_MAX_REPORT_CHARACTERS = 4000
_MAX_REPORT_OPTIONS = 50


async def list_sessions(context: Context, request: messages.List) -> messages.Sessions:
    with trio.move_on_after(TIMING.listing_recap):
        for session in list(context.registry.sessions.values()):
            await session.recap.until_told()
    sessions = context.registry.by_urgency()
    warning = context.service.warning or next(iter(unenforced_limits(sessions)), None)
    return messages.Sessions([_info_with_usage(s) if request.usage else s.info() for s in sessions], warning)


def _info_with_usage(session: Session) -> SessionInfo:
    if session.scope and (usage := session.scope.cgroup.usage()):
        return replace(session.info(), memory=usage.memory, cpu_seconds=usage.cpu_seconds)
    return session.info()


async def read_screen(context: Context, request: messages.ReadScreen) -> messages.ScreenText:
    terminal = context.registry.find(request.session).terminal
    terminal.drain()
    if request.history:
        return messages.ScreenText(await terminal.read_history(ansi=request.ansi))
    return messages.ScreenText(terminal.screen.text(ansi=request.ansi))


async def explain(context: Context, request: messages.Explain) -> messages.Explanation:
    session = context.registry.find(request.session)
    seen = session.terminal.look(force=request.with_case) or session.snapshot
    profile = seen.profile.name if seen.profile else None
    if session.has_exited:
        return messages.Explanation(session.info(), profile, "the program's exit", [])
    case = session.terminal.monitor.case() if request.with_case else None
    return messages.Explanation(session.info(), profile, seen.decided_by, seen.findings, case)


async def report(context: Context, request: messages.Report) -> messages.Done:
    report = StatusReport(
        request.state,
        trio.current_time(),
        "golemctl report",
        message=plain_lines(request.message, _MAX_REPORT_CHARACTERS).strip(),
        options=tuple(one_line(option, 200) for option in request.options[:_MAX_REPORT_OPTIONS]),
        secret=request.secret,
    )
    context.registry.find(request.session).terminal.report(report)
    return messages.Done()


async def read_history(context: Context, request: messages.ReadHistory) -> messages.History:
    try:
        entries = await context.answers.entries()
    except TimeoutError as error:
        raise SessionError(f"cannot read the history: {error.strerror}; check the state folder's mount") from None
    if (name := request.session) is not None:
        ids = {name, *(session.id for session in context.registry.sessions.values() if session.name == name)}
        entries = [entry for entry in entries if entry.session == name or entry.session_id in ids]
        if not entries:
            context.registry.find(name)
    return messages.History(entries[-(request.limit or 0) :])
