"""The daemon's task tree, from start to stop."""

import contextlib
import os
import select
import signal
import time
from collections.abc import AsyncIterator
from pathlib import Path

import trio

from golemd import __version__
from golemd.alerts.desktop import DesktopChannel
from golemd.config import Config, ConfigError, load_config
from golemd.detect.profiles.loading import load_profiles
from golemd.detect.profiles.profile import Profile
from golemd.errors import SessionError
from golemd.logs import log, log_fault
from golemd.paths import Locations, config_file
from golemd.pidfd import open_pidfd
from golemd.protocol import messages
from golemd.protocol.endpoint import Endpoint
from golemd.server import systemd
from golemd.server.admission import Doorkeeper
from golemd.server.alerting import AlertBridge
from golemd.server.bus import EventBus
from golemd.server.clicks import obey_clicks
from golemd.server.connection import ClientGoneError, Connection
from golemd.server.context import Context
from golemd.server.ownership import restore_socket
from golemd.server.requests import serve
from golemd.sessions import events
from golemd.sessions.probe import lock_probe_works
from golemd.store.answer_log import AnswerLog
from golemd.supervisor.keeper_link import KeeperError
from golemd.supervisor.registry import Registry
from golemd.threads import in_thread
from golemd.timing import TIMING
from golemd.wakeup import sleep_to_beat


def load_settings() -> tuple[Config, list[Profile]]:
    """Read the configuration and the profiles. Raises ConfigError."""
    return load_config(), load_profiles()


class Daemon:
    def __init__(self, locations: Locations, endpoint: Endpoint, *, auto_started: bool) -> None:
        self._config_error: str | None = None
        self.warning: str | None = None
        try:
            config, profiles = load_settings()
        except ConfigError as error:
            config, profiles = Config(), load_profiles(Path(os.devnull))
            self._config_error = str(error)
            self.warning = f"the daemon runs on its defaults until you mend this and run `golemctl reload`: {error}"
            log.error("%s", self.warning)
        self.registry, self._bus, self._answers = (
            Registry(locations, config, profiles),
            EventBus(),
            AnswerLog(locations.state),
        )
        alerts = AlertBridge(config.alerts, DesktopChannel(locations.notifications), self._bus, self.registry.sessions)
        self._notifier = alerts.notifier
        self.registry.listeners = {"events": self._bus.listen, "alerts": alerts.listen, "history": self._log_answer}
        self._locations, self._auto_started = locations, auto_started
        self._endpoint, self._door = endpoint, Doorkeeper(endpoint.listener)
        self._started = time.time()
        self._connections: set[Connection] = set()
        self._stop = trio.Event()
        self._closing = messages.Closing(returning=True)
        self._waiting_for_exit: list[int] = []
        self._ending_keeper: int | None = None

    async def run(self) -> None:
        """Serve until told to stop. Raises KeeperError if it cannot start."""
        if not lock_probe_works():
            log.warning("this kernel does not show who reads a terminal; falling back on /proc")
        failure = None
        with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
            async with trio.open_nursery() as tasks:
                try:
                    await tasks.start(self.registry.run)
                except KeeperError as error:
                    failure = error
                else:
                    tasks.start_soon(self._notifier.run)
                    tasks.start_soon(obey_clicks, self._notifier, self.registry, self._locations.socket)
                    tasks.start_soon(self._obey_signals, signals)
                    tasks.start_soon(systemd.feed_watchdog)
                    tasks.start_soon(self._accept)
                    tasks.start_soon(self._stay_reachable)
                    log.info(
                        "golemd %s serves %s with %d sessions",
                        __version__,
                        self._locations.socket,
                        len(self.registry.sessions),
                    )
                    systemd.notify("READY=1")
                    await self._stop.wait()
                    await self._part()
                tasks.cancel_scope.cancel()
        if failure:
            raise failure

    def status(self) -> messages.Status:
        sessions = self.registry.sessions.values()
        return messages.Status(
            pid=os.getpid(),
            keeper_pid=self.registry.keeper_pid,
            version=__version__,
            protocol=messages.PROTOCOL_VERSION,
            socket=bytes(self._locations.socket).decode(errors="replace"),
            started=self._started,
            auto_started=self._auto_started,
            sessions=len(sessions),
            needs_you=sum(session.needs_you for session in sessions),
            notifications=self._notifier.desktop.status if self._notifier.policy.settings.desktop else "off",
            config_error=self._config_error,
            muted_until=self.registry.mutes.table.everything or None,
            keeper_allows_scopes=self.registry.keeper_can_hold,
        )

    async def test_alert(self) -> None:
        await self._notifier.test()

    async def reload(self) -> None:
        """Read the configuration again. Raises ConfigError, and then keeps the old one."""
        try:
            config, profiles = await in_thread(load_settings)
        except (ConfigError, TimeoutError) as error:
            hangs = isinstance(error, TimeoutError)
            self._config_error = f"cannot read {config_file()}: {error.args[1]}" if hangs else str(error)
            log.error("keeping the old configuration: %s", self._config_error)
            raise ConfigError(self._config_error) from None
        self._config_error = self.warning = None
        self.registry.configure(config, profiles)
        self._notifier.policy.settings = config.alerts
        self._notifier.wake()
        log.info("reloaded the configuration")

    def stop(self, requester: Connection, request: messages.Shutdown) -> None:
        """Begin to stop. The requester's connection stays open until `say_goodbye`."""
        self._waiting_for_exit.append(os.dup(requester.socket.fileno()))
        self._closing = messages.Closing(returning=request.takeover)
        if request.all:
            self._ending_keeper = self.registry.keeper_pid
        self._stop.set()

    def say_goodbye(self) -> None:
        """Wait for a keeper that was told to end. Call this once the socket has been given up."""
        if self._ending_keeper:
            with contextlib.suppress(OSError), open(open_pidfd(self._ending_keeper)) as keeper:
                select.select([keeper], [], [], TIMING.keeper_exit)
        log.info("stopped")

    async def _part(self) -> None:
        systemd.notify("STOPPING=1")

        async def tell(connection: Connection) -> None:
            with contextlib.suppress(ClientGoneError):
                await connection.send(self._closing)

        with trio.move_on_after(TIMING.parting):
            async with trio.open_nursery() as tasks:
                tasks.start_soon(self._notifier.stop)
                for connection in self._connections:
                    if connection.is_streaming:
                        tasks.start_soon(tell, connection)
        with trio.move_on_after(TIMING.parting):
            await self.registry.flush()
            await self._answers.writer.flush()

    def _log_answer(self, event: events.Event) -> None:
        if isinstance(event, events.PromptClosed):
            self._answers.add(event.entry)

    async def _obey_signals(self, signals: AsyncIterator[int]) -> None:
        async for number in signals:
            if number == signal.SIGHUP:
                with contextlib.suppress(ConfigError):
                    await self.reload()
            else:
                self.registry.note_stop_signal()
                try:
                    self._restore_socket()
                    await self.registry.handover.check_kept()
                except SessionError as error:  # whoever sent the signal would only follow it with SIGKILL
                    log.error("%s", error)
                self._stop.set()

    async def _stay_reachable(self) -> None:
        while True:
            await sleep_to_beat(TIMING.socket_check)
            await self.registry.handover.restore_files(thorough=self._restore_socket())

    def _restore_socket(self) -> bool:
        """Listen again if the socket was deleted, and return whether it was."""
        if old := restore_socket(self._endpoint, self._locations):
            log.warning("%s was deleted; made it again", self._locations.socket)
            self._door.move_to(self._endpoint.listener)
            old.close()
        return old is not None

    async def _accept(self) -> None:
        async with trio.open_nursery() as tasks:
            while True:
                connection = await self._door.admit(self._connections)
                self._connections.add(connection)
                tasks.start_soon(self._serve, connection)

    async def _serve(self, connection: Connection) -> None:
        with contextlib.closing(connection):
            try:
                if not self._stop.is_set():
                    await serve(Context(connection, self.registry, self._bus, self._answers, self))
            except* ClientGoneError:
                pass
            except* Exception as error:  # noqa: BLE001 (a fault in one connection never ends the daemon)
                log_fault("a connection", error)
            finally:
                self._connections.discard(connection)
