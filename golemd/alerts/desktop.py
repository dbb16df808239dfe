"""Desktop notifications, through org.freedesktop.Notifications.

The channel is told which cards should be up and works towards that, one call at a time. So a server that is
missing, slow or restarted simply gets the present picture when it is ready, and nothing queues up.
"""

import contextlib
import html
import itertools
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import trio

from golemd.alerts.alert import Card
from golemd.alerts.buttons import INLINE_REPLY, OPEN, TOO_SOON, Button
from golemd.alerts.clicks import Click
from golemd.approval import UNREAD_SECONDS
from golemd.dbus.bus import Bus, BusError, CallError
from golemd.dbus.marshalling import Variant
from golemd.logs import log, log_fault
from golemd.timing import TIMING
from golemd.wakeup import Wakeup

_NAME = "org.freedesktop.Notifications"
SERVER = (_NAME, "/org/freedesktop/Notifications", _NAME)
_MAX_CLICKABLE, _MAX_WAITING_CLICKS = 1000, 32
_NORMAL, _CRITICAL = 1, 2
_NEVER_EXPIRES, _SERVER_DECIDES = 0, -1


@dataclass
class _Shown:
    card: Card
    id: int  # 0 once it has been closed, or if the server never said
    server: str = ""
    reworded_at: float = -math.inf  # when other words last took the place of those that were up


class _Invoked(NamedTuple):
    notification: tuple[str, int]  # its server and its id
    action: str
    token: str = ""
    text: str = ""


class DesktopChannel:
    def __init__(self, ledger: Path) -> None:
        """`ledger` is a file for the ids of the notifications shown, so that a crash leaves none behind."""
        self._ledger = ledger
        self._bus_id = ""
        self.status = "not tried yet"
        self.is_critical = False  # whether a question passes Do Not Disturb
        self._takes_replies: bool | None = None  # until this server has been asked
        self._token: tuple[tuple[str, int], str] | None = None  # comes just before the click that it belongs to
        self._wanted: dict[str, Card] = {}
        self._shown: dict[str, _Shown] = {}
        self._changed, self._settled = Wakeup(), Wakeup()
        self._call = trio.CancelScope()
        # A server may keep a notification in its list after it was withdrawn, and a click there deserves a reply.
        self._clickable: dict[tuple[str, int], Card] = {}
        self._clicked, self._clicks = trio.open_memory_channel[_Invoked](_MAX_WAITING_CLICKS)

    def show(self, cards: dict[str, Card]) -> None:
        if cards != self._wanted:
            self._wanted = cards
            self._changed.set()

    async def next_click(self) -> Click:
        """Wait for a click or an inline reply. The action is the key of the chosen one, or TOO_SOON."""
        while True:
            notification, action, token, text = await self._clicks.receive()
            if notification not in self._clickable:  # it may have been read together with the reply that names it
                await trio.sleep(TIMING.early_click)
            if card := self._clickable.get(notification):
                return Click(card, TOO_SOON if self._is_too_soon(action) else action, token, text)

    def _is_too_soon(self, action: str) -> bool:
        """Whether `action` is an answer whose button has only just taken the place of one for other words."""
        since = trio.current_time() - UNREAD_SECONDS
        fresh = (key for shown in self._shown.values() if shown.reworded_at > since for key, _ in shown.card.buttons)
        return Button.parse(action) is not None and action in fresh

    async def withdraw_all(self) -> None:
        self.show({})
        while any(shown.id for shown in self._shown.values()):
            await self._settled.wait()

    async def run(self) -> None:
        pause = TIMING.bus_first_retry
        while True:
            try:
                await self._serve()
            except* BusError as failure:
                self._set_status(str(failure.exceptions[0]))
            except* Exception as failure:  # noqa: BLE001 (whatever a bus sends, the daemon goes on)
                log_fault("desktop notifications", failure)
            self._shown.clear()
            self._settled.set()
            await trio.sleep(TIMING.bus_pause)
            await self._changed.wait(until=trio.current_time() + pause if self._wanted else math.inf)
            pause = min(pause * 1.2, TIMING.bus_longest_retry) if self._wanted else TIMING.bus_first_retry

    async def _serve(self) -> None:
        with trio.move_on_after(TIMING.bus_connect) as connecting:
            bus = await Bus.connect()
        if connecting.cancelled_caught:
            raise BusError("the session bus does not answer")
        async with bus.stream, trio.open_nursery() as tasks:
            tasks.start_soon(bus.dispatch, self._on_signal)
            await bus.call_driver("Hello")
            await bus.call_driver("AddMatch", "s", f"type='signal',member='NameOwnerChanged',arg0='{_NAME}'")
            await bus.call_driver("AddMatch", "s", f"type='signal',interface='{_NAME}'")
            has_server = (await bus.call_driver("NameHasOwner", "s", _NAME)).body[0]
            self._bus_id = (await bus.call_driver("GetId")).body[0]
            self._takes_replies = None
            await self._close_leftovers(bus)
            self.status = "ready" if has_server else "no notification server yet"
            while True:
                retry_at = math.inf
                try:
                    while await self._take_step(bus):
                        pass
                except CallError as error:
                    self._set_status(f"no working notification server ({error})")
                    retry_at = trio.current_time() + TIMING.bus_longest_retry
                self._settled.set()
                await self._changed.wait(until=retry_at)

    async def _take_step(self, bus: Bus) -> bool:
        """Make one call that brings the desktop nearer to the wanted cards. Return False if none is needed."""
        stale = next((key for key in self._shown if key not in self._wanted), None)
        new = next(
            (key for key, card in self._wanted.items() if key not in self._shown or self._shown[key].card != card), None
        )
        with trio.move_on_after(TIMING.bus_call) as self._call:
            if stale is not None:
                await self._close(bus, stale)
            elif new is not None and self._takes_replies is None and self._wanted[new].reply_to:
                await self._ask_capabilities(bus)
            elif new is not None:
                await self._notify(bus, new, self._wanted[new])
        self._note_shown()
        return stale is not None or new is not None

    async def _ask_capabilities(self, bus: Bus) -> None:
        self._takes_replies = False
        with contextlib.suppress(CallError):
            reply = await bus.call(SERVER, "GetCapabilities")
            self._takes_replies = reply.signature == "as" and INLINE_REPLY in reply.body[0]

    def _needs_new_id(self, before: Card, card: Card) -> bool:
        """Whether `card` must not take the place of `before` under the same id.

        An inline reply names only its notification, so what was typed for one question would go to the next. And a
        reminder that replaces its alert in place may bring up no banner.
        """
        is_retargeted = bool(self._takes_replies and before.reply_to and before.reply_to != card.reply_to)
        return is_retargeted or any(alert.is_reminder for alert in card.alerts - before.alerts)

    def _note_shown(self) -> None:
        lines = (f"{self._bus_id} {shown.server} {shown.id}\n" for shown in self._shown.values() if shown.id)
        with contextlib.suppress(OSError):
            self._ledger.write_text("".join(lines))

    async def _close_leftovers(self, bus: Bus) -> None:
        """Close what a crashed daemon left up. Calls go to the old server's unique name, not to a newer one."""
        with contextlib.suppress(OSError, ValueError):
            for bus_id, server, notification in map(str.split, self._ledger.read_text().splitlines()):
                with contextlib.suppress(CallError), trio.move_on_after(TIMING.bus_first_retry):
                    if bus_id == self._bus_id:
                        await bus.call((server, *SERVER[1:]), "CloseNotification", "u", int(notification))

    async def _close(self, bus: Bus, key: str) -> None:
        try:
            if notification := self._shown[key].id:
                await bus.call(SERVER, "CloseNotification", "u", notification)
        except CallError:
            pass  # it had gone already
        finally:
            self._shown.pop(key, None)

    async def _notify(self, bus: Bus, key: str, card: Card) -> None:
        before = self._shown.get(key)
        # Counted as shown from here: a server that answers too late has probably shown it all the same.
        shown = self._shown[key] = _Shown(card, before.id if before else 0, before.server if before else "")
        if before and before.id:
            shown.reworded_at = before.reworded_at if card.words == before.card.words else trio.current_time()
        nothing_new = before is not None and bool(card.alerts) and card.alerts <= before.card.alerts
        if nothing_new and not shown.id:
            return  # the user has dismissed it
        if before and shown.id and self._needs_new_id(before.card, card):
            with contextlib.suppress(CallError):
                await bus.call(SERVER, "CloseNotification", "u", shown.id)
            shown.id = 0
        hints = {"urgency": Variant("y", _CRITICAL if card.is_urgent and self.is_critical else _NORMAL)}
        actions = [
            (OPEN, "Open"),
            *card.buttons,
            *[(INLINE_REPLY, "Reply")] * bool(self._takes_replies and card.reply_to),
        ]
        if nothing_new:
            hints["suppress-sound"] = Variant("b", True)
        # Servers read the body as markup, and the summary as plain text.
        body, expiry = html.escape(card.body, quote=False), _NEVER_EXPIRES if card.is_urgent else _SERVER_DECIDES
        try:
            reply = await bus.call(
                SERVER,
                "Notify",
                "susssasa{sv}i",
                "golemd",
                shown.id,
                "utilities-terminal",
                card.summary,
                body,
                list(itertools.chain.from_iterable(actions)),
                hints,
                expiry,
            )
        except CallError:
            self._shown.pop(key, None)
            raise
        shown.id, shown.server = reply.body[0] if reply.signature == "u" else 0, reply.sender
        self._clickable[shown.server, shown.id] = card
        if len(self._clickable) > _MAX_CLICKABLE:
            del self._clickable[next(iter(self._clickable))]
        self._set_status("ready")

    def _on_signal(self, message: Any) -> None:
        if message.member == "NameOwnerChanged" and message.sender == "org.freedesktop.DBus":
            _, old_owner, new_owner = message.body
            self.status = "ready" if new_owner else "no notification server"
            self._takes_replies = None
            if old_owner:  # ids start again with the next server
                self._shown.clear()
                self._call.cancel()
            self._changed.set()
        elif message.signature == "us":
            with contextlib.suppress(trio.WouldBlock):
                self._on_click(message.member, (message.sender, message.body[0]), message.body[1])
        elif message.member == "NotificationClosed" and message.signature == "uu":
            for shown in self._shown.values():
                if (shown.id, shown.server) == (message.body[0], message.sender):
                    shown.id = 0

    def _on_click(self, signal: str, notification: tuple[str, int], value: str) -> None:
        if signal == "ActivationToken":
            self._token = notification, value
        elif signal == "NotificationReplied":
            self._clicked.send_nowait(_Invoked(notification, INLINE_REPLY, text=value))
        elif signal == "ActionInvoked":
            token, self._token = self._token[1] if self._token and self._token[0] == notification else "", None
            self._clicked.send_nowait(_Invoked(notification, value, token))

    def _set_status(self, status: str) -> None:
        if status != self.status:
            (log.info if status == "ready" else log.warning)("desktop notifications: %s", status)
            self.status = status
