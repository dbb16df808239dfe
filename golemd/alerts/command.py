"""The user's own alert command. It gets the event as JSON on standard input, never in its arguments."""

import contextlib
import os
import signal
import subprocess

import msgspec
import trio

from golemd.alerts.launch import prepare_launch
from golemd.config import AlertSettings
from golemd.logs import log
from golemd.protocol.model import AlertEvent


async def run_alert_command(settings: AlertSettings, event: AlertEvent) -> None:
    """Run the command and log any failure. What it prints is dropped, since it may well repeat the event."""
    command, seconds = settings.command, settings.command_timeout_seconds
    try:
        launch = await prepare_launch(lambda: ["/bin/sh", "-c", command] if isinstance(command, str) else list(command))
        with trio.move_on_after(seconds) as limit:
            done = await trio.run_process(
                launch.argv,
                stdin=msgspec.json.encode(event) + b"\n",
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=launch.env,
                cwd=launch.cwd,
                start_new_session=True,
                check=False,
                deliver_cancel=_kill_group,
            )
    except (OSError, ValueError) as error:
        log.warning("cannot run alerts.command: %s", error)
        return
    if limit.cancelled_caught:
        log.warning("alerts.command was ended after %g s (alerts.command_timeout_seconds)", seconds)
    elif done.returncode:
        log.warning("alerts.command failed with status %d", done.returncode)


async def _kill_group(process: trio.Process) -> None:
    with contextlib.suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)
