"""Starting a daemon on demand. Clients take turns under a lock, so ten at once start one."""

import fcntl
import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import TypeVar

from golemd import paths
from golemd.client.errors import ClientError, DisconnectedError, NotRunningError
from golemd.protocol.endpoint import find_listener

_START_SECONDS = 30
_RETURN_SECONDS = 6  # for a daemon to make its deleted socket again; a new one then says what is wrong
_MAX_LOG_BYTES = 1 << 20

Connection = TypeVar("Connection")


def start_daemon(locations: paths.Locations, connect: Callable[[], Connection]) -> Connection:
    """Start a daemon, and return what `connect` returns once it answers. Raises ClientError."""
    try:
        locations.prepare()
        with locations.start_lock.open("a") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            return _start(locations, connect)
    except paths.PathError as error:
        raise ClientError(str(error)) from None
    except OSError as error:
        raise ClientError(f"cannot start the daemon: {error}") from None


def _start(locations: paths.Locations, connect: Callable[[], Connection]) -> Connection:
    _await_cut_off_daemon(locations)
    deadline = time.monotonic() + _START_SECONDS
    try_unit = locations.is_default and paths.unit_file().exists()
    daemon: subprocess.Popen[bytes] | None = None
    while time.monotonic() < deadline:
        try:
            return connect()
        except (NotRunningError, DisconnectedError):
            pass
        if try_unit:
            try_unit = False
            _start_unit()  # if that fails, starting directly either works or says why not
        elif daemon and daemon.poll():
            raise ClientError(f"the daemon did not start: {_last_log_line(locations)}")
        elif not daemon or daemon.returncode == 0:  # it gave way to a daemon that has gone since
            daemon = _start_directly(locations)
        time.sleep(0.02)
    raise ClientError(f"the daemon did not start within {_START_SECONDS} s; see {locations.log}")


def _await_cut_off_daemon(locations: paths.Locations) -> None:
    """Wait while a daemon's socket is deleted. One that we started meanwhile could take its place after a shutdown."""
    deadline = time.monotonic() + _RETURN_SECONDS
    while not locations.socket.exists() and find_listener(locations.socket) and time.monotonic() < deadline:
        time.sleep(0.1)


def _start_unit() -> None:
    command = ["systemctl", "--user", "start", "golemd.service"]
    try:
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_START_SECONDS / 2, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return


def _start_directly(locations: paths.Locations) -> subprocess.Popen[bytes]:
    # The caller may itself run under systemd or in a session; the daemon is part of neither.
    inherited = ("NOTIFY_SOCKET", "WATCHDOG_", "JOURNAL_STREAM", "GOLEMD_SESSION")
    env = {name: value for name, value in os.environ.items() if not name.startswith(inherited)}
    with open(locations.log, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as log:
        if log.tell() > _MAX_LOG_BYTES:
            log.truncate(0)
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "golemd", "--auto-started"],
            env=env | {"GOLEMD_SOCKET": str(locations.socket)},
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )


def _last_log_line(locations: paths.Locations) -> str:
    lines = locations.log.read_text(errors="replace").splitlines()
    return lines[-1].removeprefix("golemd: ") if lines else f"it left nothing in {locations.log}"
