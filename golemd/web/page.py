"""One open page: what the daemon says goes to it as JSON, and its actions go to the daemon as ordinary requests."""

from typing import Any

import msgspec
import trio
from starlette.websockets import WebSocket, WebSocketDisconnect

from golemd.approval import UNREAD_SECONDS, Shown
from golemd.client import ClientError, errors
from golemd.client.asynchronous import AsyncClient, open_client, stay_connected
from golemd.paths import Locations
from golemd.protocol import messages, ui
from golemd.tools import flags
from golemd.tools.errors import ToolError
from golemd.web.prompts import Prompts
from golemd.web.rendering import diff_runs, screen_runs


class _Action(msgspec.Struct):
    action: str  # select, answer, send, interrupt or tool
    session: str
    text: str = ""
    prompt: str | None = None
    choices: list[str] = []
    text_shown: bool = False  # all of the question and the context has been in view
    labels_shown: list[int] = []
    is_worker: bool = False
    tool: ui.ToolInfo | None = None
    values: dict[str, str] = {}
    approved: bool = False


async def serve_page(socket: WebSocket) -> None:
    await socket.accept()
    try:
        async with trio.open_nursery() as tasks:
            page = _Page(socket, tasks)
            tasks.start_soon(page.follow, messages.WatchInbox(), None)
            while True:
                page.obey(msgspec.json.decode(await socket.receive_text(), type=_Action))
    except* (WebSocketDisconnect, msgspec.DecodeError, KeyError):
        pass


class _Page:
    def __init__(self, socket: WebSocket, tasks: trio.Nursery) -> None:
        self._socket, self._tasks = socket, tasks
        self._selection = trio.CancelScope()
        self._prompts = Prompts()
        self._sending = trio.StrictFIFOLock()

    def obey(self, action: _Action) -> None:
        if action.action == "select":
            self._prompts.opened = action.session
            self._selection.cancel()
            self._selection = trio.CancelScope()
            self._tasks.start_soon(self._show_session, action, self._selection)
        else:
            self._tasks.start_soon(self._carry_out, action)

    async def follow(self, request: messages.ClientMessage, session: str | None) -> None:
        """Pass the replies to `request` on to the page. Only the inbox's stream, with no `session`, starts a daemon."""

        async def exchange(client: AsyncClient) -> None:
            await client.send(request)
            await self._tell("reset", session=session, stream=type(request).__name__)
            while not isinstance(message := await client.receive(), messages.Failure):
                await self._pass_on(message, session)
                if isinstance(message, messages.Sight) and message.state == "exited":
                    return

        async def report(error: Exception) -> None:
            if session is None:
                await self._tell("offline", text=str(error))

        await stay_connected(exchange, Locations(), via="web", may_start=session is None, on_error=report)

    async def _show_session(self, action: _Action, scope: trio.CancelScope) -> None:
        with scope:
            async with trio.open_nursery() as streams:
                streams.start_soon(self.follow, messages.Follow(action.session, picture=True), action.session)
                if action.is_worker:
                    streams.start_soon(self.follow, messages.WatchWorker(action.session), action.session)

    async def _pass_on(self, message: messages.DaemonMessage, session: str | None) -> None:
        match message:
            case messages.Inbox():
                offers = {"offers": self._prompts.note_sent(message.sessions), "unread_ms": UNREAD_SECONDS * 1000}
                await self._tell("inbox", sessions=message.sessions, branches=message.branches, **offers)
            case messages.Sight():
                await self._tell("screen", session=session, runs=screen_runs(message.text))
            case messages.FromWorker(event):
                diff = event if isinstance(event, ui.Diff) else getattr(event, "diff", None)
                await self._tell("worker", session=session, event=event, runs=diff_runs(diff.text) if diff else None)

    async def _carry_out(self, action: _Action) -> None:
        try:
            if action.action == "answer":
                shown = Shown(action.text_shown, action.labels_shown)
                self._prompts.check_answer(action.session, action.prompt or "", action.choices, shown)
            elif action.action == "send":
                self._prompts.check_message(action.session)
            async with open_client(via="web") as client:
                await client.send(_request_for(action))
                while isinstance(reply := await client.receive(), messages.Typing):
                    pass
        except (ClientError, ToolError) as error:
            reply = messages.Failure(str(error))
        if isinstance(reply, messages.ToolDone) and reply.outcome.unapproved:
            asked = reply.outcome.unapproved
            await self._tell("confirm", question=asked.question, details=asked.context, action=action)
        elif isinstance(reply, messages.ToolDone) and reply.outcome.state != "done":
            await self._tell("failed", text=reply.outcome.text, action=action)
        elif isinstance(reply, messages.Failure | messages.Closing):
            text = reply.message if isinstance(reply, messages.Failure) else str(errors.DisconnectedError())
            await self._tell("failed", text=text, action=action)
        else:
            await self._tell("done", action=action)

    async def _tell(self, kind: str, **content: Any) -> None:
        async with self._sending:
            with trio.CancelScope(shield=True):  # half a frame would end the connection
                try:
                    await self._socket.send_text(msgspec.json.encode({"kind": kind, **content}).decode())
                except RuntimeError:
                    raise WebSocketDisconnect from None


def _request_for(action: _Action) -> messages.ClientMessage:
    if action.action == "answer" and action.prompt:
        if len(action.choices) == 1 and not action.text:  # which daemons of every version understand
            return messages.Answer(action.session, action.choices[0], action.prompt, private=True)
        return messages.Choose(action.session, action.choices, action.text or None, action.prompt, private=True)
    if action.action == "send":
        return messages.Send(action.session, action.text)
    if action.action == "interrupt":
        return messages.Interrupt(action.session)
    if action.action == "tool" and action.tool:
        given = (flags.form_value(field, action.values.get(field.name, "")) for field in action.tool.fields)
        arguments = {name: value for each in given for name, value in each.items()}
        return messages.CallTool(action.session, action.tool.name, arguments, action.approved)
    raise ToolError(f"{action.action!r} is not an action; reload the page")
