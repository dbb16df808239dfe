"""The handshake, and one handler for each request."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

import trio

from golemd import __version__
from golemd.config import ConfigError
from golemd.detect.evidence.signals import StatusReport
from golemd.errors import SessionError
from golemd.protocol import messages
from golemd.protocol.framing import ProtocolError
from golemd.protocol.text import one_line, plain_lines
from golemd.server import attach, inbox, subscribe, typing_requests, waiting, workers
from golemd.server.connection import Connection
from golemd.timing import TIMING

if TYPE_CHECKING:
    from golemd.server.daemon import Daemon

_MAX_REPORT_CHARACTERS = 4000
_MAX_REPORT_OPTIONS = 50

# A handler that returns None has used the connection up.
Handler = Callable[["Daemon", Connection, Any], Awaitable[messages.DaemonMessage | None]]


async def serve(daemon: "Daemon", connection: Connection) -> None:
    try:
        if await _shake_hands(connection):
            while reply := await _answer(daemon, connection, await connection.receive()):
                connection.is_streaming = False
                await connection.send(reply)
    except* ProtocolError as failure:
        with trio.move_on_after(1):
            await connection.send(_mismatch(str(failure.exceptions[0])))


async def _shake_hands(connection: Connection) -> bool:
    with trio.move_on_after(TIMING.hello):
        hello = await connection.receive()
        if not isinstance(hello, messages.Hello):
            raise ProtocolError("a connection starts with hello")
        if hello.protocol != messages.PROTOCOL_VERSION:
            raise ProtocolError(f"client {one_line(hello.version, 20)} speaks protocol {hello.protocol}")
        connection.allow_large_frames()
        connection.hello = hello
        await connection.send(messages.Welcome(messages.PROTOCOL_VERSION, __version__))
        return True
    return False


def _mismatch(cause: str) -> messages.Failure:
    return messages.Failure(
        f"golemd {__version__} (protocol {messages.PROTOCOL_VERSION}) cannot serve this: {one_line(cause, 200)};"
        " after an upgrade, `golemctl shutdown` lets the new version take over the sessions",
        "protocol",
    )


async def _answer(
    daemon: "Daemon", connection: Connection, request: messages.ClientMessage
) -> messages.DaemonMessage | None:
    if not (handler := _HANDLERS.get(type(request))):
        raise ProtocolError(f"{type(request).__name__} is not a request")
    try:
        return await handler(daemon, connection, request)
    except SessionError as error:
        return messages.Failure(str(error), error.code, error.session)


async def _run(daemon: "Daemon", connection: Connection, request: messages.Run) -> messages.Sessions | None:
    viewing = attach.Viewing(daemon.registry, connection, request.viewer) if request.viewer else None
    session = await daemon.registry.start(
        request.argv,
        request.cwd,
        request.caller,
        name=request.name,
        size=request.size,
        extra_env=request.extra_env,
        recording=request.record,
        worker=request.worker,
        worktree=request.worktree,
        started_by=connection.origin("run", daemon.registry.sessions).agent,
        on_start=viewing.join if viewing else None,
    )
    if viewing:
        await viewing.stream()
        return None
    return messages.Sessions([session.info()])


async def _attach(daemon: "Daemon", connection: Connection, request: messages.Attach) -> None:
    viewing = attach.Viewing(daemon.registry, connection, request.viewer)
    viewing.join(viewing.choose(request.session), history=request.history)
    await viewing.stream()


async def _subscribe(daemon: "Daemon", connection: Connection, request: messages.Subscribe) -> None:
    await subscribe.stream_events(daemon.hub, daemon.registry, connection, request)


async def _list(daemon: "Daemon", _: Connection, __: messages.List) -> messages.Sessions:
    return messages.Sessions([session.info() for session in daemon.registry.by_urgency()], daemon.warning)


async def _read_screen(daemon: "Daemon", _: Connection, request: messages.ReadScreen) -> messages.ScreenText:
    session = daemon.registry.find(request.session)
    session.drain()
    return messages.ScreenText(session.screen.text(history=request.history, ansi=request.ansi))


async def _kill(daemon: "Daemon", _: Connection, request: messages.Kill) -> messages.Done:
    await daemon.registry.kill(daemon.registry.find(request.session))
    return messages.Done()


async def _remove(daemon: "Daemon", _: Connection, request: messages.Remove) -> messages.Done:
    daemon.registry.remove(daemon.registry.find(request.session))
    await daemon.registry.flush()
    return messages.Done()


async def _rename(daemon: "Daemon", _: Connection, request: messages.Rename) -> messages.Done:
    daemon.registry.rename(daemon.registry.find(request.session), request.name)
    await daemon.registry.flush()
    return messages.Done()


async def _restart(daemon: "Daemon", connection: Connection, request: messages.Restart) -> messages.Sessions:
    old = daemon.registry.find(request.session)
    agent = connection.origin("restart", daemon.registry.sessions).agent
    session = await daemon.registry.restart(old, request.caller, agent and old.record.started_by)
    return messages.Sessions([session.info()])


async def _restart_all(daemon: "Daemon", connection: Connection, request: messages.RestartAll) -> messages.Sessions:
    agent = connection.origin("restart", daemon.registry.sessions).agent
    started, failures = [], []
    for old in daemon.registry.resumable():
        try:
            started.append(await daemon.registry.restart(old, request.caller, agent and old.record.started_by))
        except SessionError as error:
            failures.append(f"{old.name}: {error}")
    return messages.Sessions([session.info() for session in started], "; ".join(failures) or None)


async def _explain(daemon: "Daemon", _: Connection, request: messages.Explain) -> messages.Explanation:
    session = daemon.registry.find(request.session)
    if not session.has_exited:
        session.look()
    profile = session.tracker.memory.profile.name if session.tracker.memory.profile else None
    if session.has_exited:
        return messages.Explanation(session.info(), profile, "the program's exit", [])
    return messages.Explanation(session.info(), profile, session.tracker.decided_by, session.monitor.findings())


async def _report(daemon: "Daemon", _: Connection, request: messages.Report) -> messages.Done:
    report = StatusReport(
        request.state,
        trio.current_time(),
        "golemctl report",
        message=plain_lines(request.message[:_MAX_REPORT_CHARACTERS]).strip(),
        options=tuple(one_line(option, 200) for option in request.options[:_MAX_REPORT_OPTIONS]),
        secret=request.secret,
    )
    daemon.registry.find(request.session).report(report)
    return messages.Done()


async def _read_history(daemon: "Daemon", _: Connection, request: messages.ReadHistory) -> messages.History:
    entries = await trio.to_thread.run_sync(daemon.hub.history.entries)
    if (name := request.session) is not None:
        ids = {name, *(session.id for session in daemon.registry.sessions.values() if session.name == name)}
        entries = [entry for entry in entries if entry.session == name or entry.session_id in ids]
        if not entries:
            daemon.registry.find(name)
    return messages.History(entries[-(request.limit or 0) :])


async def _status(daemon: "Daemon", _: Connection, __: messages.GetStatus) -> messages.Status:
    return daemon.status()


async def _test_alert(daemon: "Daemon", _: Connection, __: messages.TestAlert) -> messages.Status:
    await daemon.hub.notifier.test()
    return daemon.status()


async def _reload(daemon: "Daemon", _: Connection, __: messages.Reload) -> messages.Done | messages.Failure:
    try:
        daemon.reload()
    except ConfigError as error:
        return messages.Failure(f"{error} (the daemon keeps its old configuration)")
    return messages.Done()


async def _shutdown(daemon: "Daemon", connection: Connection, request: messages.Shutdown) -> None:
    if request.all:
        await daemon.registry.end_all()
    try:
        await connection.send(messages.Sessions([s.info() for s in daemon.registry.by_urgency() if not s.has_exited]))
    finally:
        daemon.stop(connection, request)  # even if the requester was in one of the sessions just ended


_HANDLERS: dict[type, Handler] = {
    messages.Run: _run,
    messages.Attach: _attach,
    messages.Subscribe: _subscribe,
    messages.List: _list,
    messages.ReadScreen: _read_screen,
    messages.Follow: waiting.follow,
    messages.Wait: waiting.wait,
    messages.Send: typing_requests.send,
    messages.Answer: typing_requests.answer,
    messages.PressKeys: typing_requests.press_keys,
    messages.Interrupt: typing_requests.interrupt,
    messages.ReadHistory: _read_history,
    messages.Serve: workers.serve_worker,
    messages.WatchInbox: inbox.watch_inbox,
    messages.WatchWorker: workers.watch_worker,
    messages.TestAlert: _test_alert,
    messages.Locate: workers.locate,
    messages.CallTool: workers.call_tool,
    messages.Kill: _kill,
    messages.Remove: _remove,
    messages.Rename: _rename,
    messages.Restart: _restart,
    messages.RestartAll: _restart_all,
    messages.Explain: _explain,
    messages.Report: _report,
    messages.GetStatus: _status,
    messages.Reload: _reload,
    messages.Shutdown: _shutdown,
}
