"""Carries out the policy: fires alerts when they are due and passes them to the channels."""

import time
from collections.abc import Callable

import trio

from golemd.alerts.alert import Alert, Card
from golemd.alerts.body import fitted
from golemd.alerts.command import run_alert_command
from golemd.alerts.desktop import DesktopChannel
from golemd.alerts.policy import AlertPolicy
from golemd.barrier import Barrier
from golemd.config import AlertSettings
from golemd.protocol.text import one_line
from golemd.timing import TIMING
from golemd.wakeup import Wakeup

_COMMANDS_AT_ONCE = 8


class Notifier:
    """Fires the policy's alerts when they are due. After changing `policy`, call `wake`."""

    def __init__(
        self,
        settings: AlertSettings,
        desktop: DesktopChannel,
        on_fire: Callable[[Alert], None],
        on_command: Callable[[Alert], None],
        ring: Callable[[list[Alert], bool], None],
    ) -> None:
        """`ring` gets the alerts that have fired, and whether they are a new call or only join a folded one."""
        self.policy = AlertPolicy(settings)
        self.desktop = desktop
        self._on_fire, self._on_command, self._ring = on_fire, on_command, ring
        self._wakeup = Wakeup()
        self._command_slots = trio.CapacityLimiter(_COMMANDS_AT_ONCE)
        self._queued: dict[str, Alert] = {}  # for the command, by session
        self._notices: dict[str, Card] = {}
        self._stopping = False
        self._barrier = Barrier(lambda: "the daemon")

    def wake(self) -> None:
        self._wakeup.set()

    async def run(self) -> None:
        async with trio.open_nursery() as tasks:
            tasks.start_soon(self.desktop.run)
            await self._barrier.keep_running("alerts", lambda: self._fire_when_due(tasks))

    async def _fire_when_due(self, tasks: trio.Nursery) -> None:
        await self._wakeup.wait(until=self.policy.next_due())
        if self._stopping:
            await trio.sleep_forever()
        due, settings = self.policy.take_due(trio.current_time()), self.policy.settings
        for alert in due.fired:
            self._on_fire(alert)
        if due.fired and settings.bell:
            self._ring(due.fired, due.ring)
        self.desktop.is_critical = settings.critical
        self.desktop.show(self.policy.cards() | self._notices if settings.desktop else {})
        for alert in due.for_command if settings.command else ():
            if alert.session.id not in self._queued:
                tasks.start_soon(self._run_command, alert.session.id)
            self._queued[alert.session.id] = alert

    async def tell(self, summary: str, body: str, clicked: Card) -> None:
        """Show, for a while, a notification that says why a click failed."""
        key = f"notice {trio.current_time()}"
        self._notices[key] = Card(summary, fitted(one_line(body)), False, frozenset(), clicked.session_id)
        self.wake()
        await trio.sleep(TIMING.click_notice)
        self._notices.pop(key, None)
        self.wake()

    async def test(self) -> None:
        """Ring, and show a notification that stays until the next test."""
        self._notices["test"] = Card(
            "golemd test alert", f"Alerts work. It is {time.strftime('%T')}.", False, frozenset(), ""
        )
        self._ring([], True)
        self.wake()
        await trio.sleep(TIMING.test_alert)

    async def stop(self) -> None:
        """Withdraw all notifications, since nobody could once the daemon has gone."""
        self._stopping = True
        await self.desktop.withdraw_all()

    async def _run_command(self, session_id: str) -> None:
        async with self._command_slots:
            alert, settings = self._queued.pop(session_id), self.policy.settings
            if self.policy.alert_of(session_id) is alert and settings.command:
                with self._barrier("the alert command"):
                    self._on_command(alert)
                    await run_alert_command(settings, alert.event(time.time()))
