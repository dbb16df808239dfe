"""The user's own alert command. It gets the event as JSON on standard input, never in its arguments."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import msgspec
import trio

from golemd.config import AlertSettings
from golemd.logs import log
from golemd.protocol.model import AlertEvent

_NOT_INHERITED = ("NOTIFY_SOCKET", "WATCHDOG_", "JOURNAL_STREAM")


def child_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}


async def run_alert_command(settings: AlertSettings, event: AlertEvent) -> None:
    """Failures are logged. What the command prints is dropped, since it may well repeat the event."""
    command = settings.command
    argv = ["/bin/sh", "-c", command] if isinstance(command, str) else [os.path.expanduser(command[0]), *command[1:]]  # noqa: PTH111
    with trio.move_on_after(settings.command_timeout_seconds) as limit:
        try:
            done = await trio.run_process(
                argv,
                stdin=msgspec.json.encode(event) + b"\n",
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=child_environment(),
                cwd=Path.home() if Path.home().is_dir() else "/",
                start_new_session=True,
                check=False,
                deliver_cancel=_kill_group,
            )
        except (OSError, ValueError) as error:
            log.warning("cannot run alerts.command: %s", error)
            return
        if done.returncode:
            log.warning("alerts.command failed with status %d", done.returncode)
    if limit.cancelled_caught:
        log.warning(
            "alerts.command was ended after %g s (alerts.command_timeout_seconds)", settings.command_timeout_seconds
        )


async def _kill_group(process: trio.Process) -> None:
    with contextlib.suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)
