"""The application: it brings the daemons' news and the user's input to the dashboard, each in order."""

import asyncio
import contextlib
import signal
import threading
from functools import partial

from textual import events
from textual.app import App

from golemctl.hosts import qualified
from golemctl.top.controls import Controls
from golemctl.top.dialogs import Dialog
from golemctl.top.feeds import News, start_feed
from golemctl.top.inbox import HERE, Inbox, Source
from golemctl.top.palette import THEME
from golemctl.top.remote_alerts import RemoteAlerts
from golemctl.top.terminal_input import CarefulDriver
from golemd.client import ClientError
from golemd.client.errors import HostDownError
from golemd.client.remote import Host
from golemd.config import Config, ConfigError, load_config
from golemd.protocol import messages
from golemd.protocol.model import AlertEvent

_DIALOG_SECONDS = 5


class Top(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    CSS_PATH = "top.tcss"

    def __init__(self, only: Host | None) -> None:
        """Show the sessions of `only`, or else those of this machine and of every configured host."""
        super().__init__(CarefulDriver, ansi_color=True)
        self.register_theme(THEME)
        self.theme, self.animation_level = THEME.name, "none"
        try:
            self._config, self._problem = load_config(), ""
        except ConfigError as error:
            self._config, self._problem = Config(), str(error)
        self._inbox = Inbox([only.name] if only else [HERE, *self._config.remote.hosts])
        self._dashboard: Controls
        self._remote_alerts: RemoteAlerts | None = None
        # Only the latest news of each daemon is kept, since none is taken while a session is attached.
        self._news: dict[str, Source] = {}
        self._rings, self._lock = False, threading.Lock()

    def get_default_screen(self) -> Controls:
        self._dashboard = Controls(self, self._inbox)
        return self._dashboard

    def on_mount(self) -> None:
        if any(self._inbox.sources) and self._config.alerts.desktop:
            self._remote_alerts = RemoteAlerts(self._config.alerts)
        for host in self._inbox.sources:
            start_feed(host, messages.WatchInbox(loads=True), partial(self._receive, host))
        if self._problem:
            self._dashboard.status.complain(self._problem)
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
            asyncio.get_running_loop().add_signal_handler(number, self.exit)

    def on_unmount(self) -> None:
        if self._remote_alerts:
            self._remote_alerts.close()

    def on_app_focus(self) -> None:
        self._dashboard.prompt.distrust_clicks()  # the click that raises the window is not meant for an option

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste | events.MouseDown | events.MouseUp) and not event.is_forwarded:
            await self._prepare_for(event)
        await super().on_event(event)

    def simulate_key(self, key: str) -> None:
        """Press the key that was clicked on in the footer or a hint, as of the time of that click."""
        event = events.Key(key, None)
        event.time = self._dashboard.context.pressed_at
        self.post_message(event)

    async def _prepare_for(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown):  # it may have queued while a prompt was being drawn
            self._dashboard.context.pressed_at = event.time
        if isinstance(self.screen, Dialog):  # what is typed ahead must reach its field
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self.screen.takes_keys.wait(), _DIALOG_SECONDS)
        elif isinstance(event, events.MouseDown):
            self._dashboard.press(event)
        elif isinstance(event, events.MouseUp):
            self._dashboard.release(event)

    def _receive(self, host: str, news: News) -> None:
        """Take a feed's news. This runs on its thread, so remote alerts also come while a session is attached."""
        if isinstance(news, messages.Loads):  # the table's own timer shows them, so nothing else is drawn again
            self._dashboard.table.loads[host] = news.sessions
            return
        source = None
        if isinstance(news, messages.Inbox):
            source = Source([qualified(host, each) if host else each for each in news.sessions], news.branches)
        elif isinstance(news, ClientError):
            source = Source(problem=f"down: {news.reason if isinstance(news, HostDownError) else news}")
        if host and self._remote_alerts:
            if isinstance(news, messages.Happened) and isinstance(news.event, AlertEvent):
                self._remote_alerts.note_alert(news.event)
            elif source:
                self._remote_alerts.note_sessions(host, source.sessions)
        with self._lock:
            was_quiet = not (self._news or self._rings)
            self._news |= {host: source} if source else {}
            self._rings |= isinstance(news, messages.Bell)
        if was_quiet:
            self.call_later(self._take_news)

    def _take_news(self) -> None:
        with self._lock:
            news, rings, self._news, self._rings = self._news, self._rings, {}, False
        if rings:
            self.bell()
        if news:
            self._inbox.update(news)
            self._dashboard.draw()
