"""Becoming the one daemon of a socket. An flock decides, so a socket file without a lock holder is stale."""

import contextlib
import fcntl
import socket
import time
from collections.abc import Iterator
from typing import TextIO

from golemd.client.blocking import Client
from golemd.client.errors import ClientError, RequestError
from golemd.logs import log
from golemd.paths import Locations, PathError
from golemd.protocol import messages
from golemd.timing import TIMING


class AlreadyRunningError(Exception):
    pass


@contextlib.contextmanager
def own_socket(locations: Locations, *, take_over: bool) -> Iterator[socket.socket]:
    """A listening socket. With `take_over`, an auto-started daemon is asked to leave. May raise PathError."""
    locations.prepare()
    with contextlib.ExitStack() as held:
        try:
            _acquire(held.enter_context(locations.daemon_lock.open("a")), locations, take_over)
            if locations.socket.exists() and not locations.socket.is_socket():
                raise PathError(f"{locations.socket} exists and is not a socket; move it or set GOLEMD_SOCKET")
            locations.socket.unlink(missing_ok=True)
            listener = held.enter_context(socket.socket(socket.AF_UNIX))
            listener.bind(bytes(locations.socket))
            held.callback(locations.socket.unlink, missing_ok=True)
            locations.socket.chmod(0o600)
            listener.listen(socket.SOMAXCONN)
        except OSError as error:
            raise PathError(f"cannot listen on {locations.socket}: {error.strerror}; set GOLEMD_SOCKET") from None
        yield listener


def _acquire(lock: TextIO, locations: Locations, take_over: bool) -> None:
    deadline = time.monotonic() + TIMING.socket_takeover
    while time.monotonic() < deadline:
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        # The holder may be starting or stopping, and so not answer yet.
        with contextlib.suppress(ClientError), Client(locations, timeout=5) as other:
            status = other.request(messages.GetStatus(), messages.Status)
            if not (take_over and status.auto_started):
                raise AlreadyRunningError(
                    f"a daemon (pid {status.pid}) already serves {locations.socket}; stop it with `golemctl shutdown`"
                )
            log.info("taking over from the auto-started daemon (pid %d)", status.pid)
            try:
                other.request(messages.Shutdown(takeover=True), messages.Sessions)
            except RequestError as error:
                raise AlreadyRunningError(f"cannot take over from the daemon (pid {status.pid}): {error}") from None
        time.sleep(TIMING.poll)
    raise PathError(
        f"a daemon holds {locations.daemon_lock} but does not answer; end that process, which keeps the sessions"
    )
