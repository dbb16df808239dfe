"""One open page: what the daemon says goes to it as JSON, and its actions go to the daemon as ordinary requests."""

from typing import Any

import msgspec
import trio
from starlette.websockets import WebSocket, WebSocketDisconnect

from golemd.web.access import Access
from golemd.web.actions import Action, Actions, Environment
from golemd.web.feeds import Feeds
from golemd.web.prompts import Prompts

_TOKEN_SECONDS = 1  # how soon a page that only watches loses a token that was renewed
_BEATS_APART = 5  # checks of the token between two signs of life


async def serve_page(socket: WebSocket, *, access: Access, environment: Environment) -> None:
    await socket.accept()
    try:
        async with trio.open_nursery() as tasks:
            page = _Page(socket, access, environment, tasks)
            while True:
                await page.obey(msgspec.json.decode(await socket.receive_text(), type=Action))
    except* (WebSocketDisconnect, msgspec.DecodeError, RecursionError, KeyError):
        pass


class _Page:
    def __init__(self, socket: WebSocket, access: Access, environment: Environment, tasks: trio.Nursery) -> None:
        self._socket, self._access, self._tasks = socket, access, tasks
        self._sending = trio.StrictFIFOLock()
        self._prompts = Prompts()
        self._feeds = Feeds(self._tell, self._prompts)
        self._actions = Actions(self._prompts, environment)
        self._selection = trio.CancelScope()
        tasks.start_soon(self._feeds.follow_inbox)
        tasks.start_soon(self._keep_alive)

    async def obey(self, action: Action) -> None:
        await self._check_token()
        if action.action == "select":
            self._prompts.opened = action.session
            self._selection.cancel()
            self._selection = trio.CancelScope()
            if action.session:
                self._tasks.start_soon(self._show_session, action, self._selection)
        else:
            self._tasks.start_soon(self._carry_out, action)

    async def _show_session(self, action: Action, scope: trio.CancelScope) -> None:
        with scope:
            await self._feeds.follow_session(action.session, action.history_rows, is_worker=action.is_worker)

    async def _carry_out(self, action: Action) -> None:
        kind, content = await self._actions.carry_out(action)
        await self._tell(kind, action=action, **content)

    async def _keep_alive(self) -> None:
        """Send signs of life, by which the page notices a connection that died while its device slept."""
        while True:
            for _ in range(_BEATS_APART):
                await trio.sleep(_TOKEN_SECONDS)
                await self._check_token()
            await self._tell("alive")

    async def _check_token(self) -> None:
        if not self._access.admits(self._socket.query_params["token"]):
            raise WebSocketDisconnect

    async def _tell(self, kind: str, **content: Any) -> None:
        async with self._sending:
            with trio.CancelScope(shield=True):  # half a frame would end the connection
                try:
                    await self._socket.send_text(msgspec.json.encode({"kind": kind, **content}).decode())
                except RuntimeError:
                    raise WebSocketDisconnect from None
