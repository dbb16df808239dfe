"""Becoming and staying the one daemon of a socket. An flock decides, so a socket without a lock holder is stale."""

import contextlib
import socket
import time
from collections.abc import Iterator

from golemd.client.blocking import Client
from golemd.client.errors import ClientError, RequestError
from golemd.logs import log
from golemd.paths import Locations, PathError
from golemd.protocol import messages
from golemd.protocol.endpoint import Endpoint, find_listener
from golemd.timing import TIMING


class AlreadyRunningError(Exception):
    pass


@contextlib.contextmanager
def own_socket(locations: Locations, *, take_over: bool) -> Iterator[Endpoint]:
    """Listen on the socket. With `take_over`, an auto-started daemon is asked to leave. May raise PathError."""
    locations.prepare()
    with contextlib.closing(Endpoint(locations.socket, locations.daemon_lock)) as endpoint:
        try:
            _acquire(endpoint, locations, take_over)
            _listen(endpoint, locations).close()
        except OSError as error:
            raise PathError(f"cannot listen on {locations.socket}: {error.strerror}; set GOLEMD_SOCKET") from None
        yield endpoint


def restore_socket(endpoint: Endpoint, locations: Locations) -> socket.socket | None:
    """Make again what was deleted. If that is the socket, return the old one for the caller to close."""
    with contextlib.suppress(OSError, PathError):  # the next check tries again
        if not endpoint.is_reachable and locations.folder.parent.exists():  # after a logout, the next login makes that
            locations.prepare()
        if endpoint.lock() and not endpoint.is_reachable:
            return _listen(endpoint, locations)
    return None


def _listen(endpoint: Endpoint, locations: Locations) -> socket.socket:
    if locations.socket.exists() and not locations.socket.is_socket():
        raise PathError(f"{locations.socket} exists and is not a socket; move it or set GOLEMD_SOCKET")
    return endpoint.listen()


def _acquire(endpoint: Endpoint, locations: Locations, take_over: bool) -> None:
    deadline = time.monotonic() + TIMING.socket_takeover
    while time.monotonic() < deadline:
        # A daemon whose files were deleted still reads the terminals, and is about to make those files again.
        if not (holder := find_listener(locations.socket)) and endpoint.lock():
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
    if holder and not locations.socket.exists():
        keeper = find_listener(locations.keeper_socket)
        first = f"`kill {keeper}` so that it starts a new keeper, and some seconds later " if keeper else ""
        raise PathError(
            f"a daemon still runs, but its socket was deleted; to keep the programs, run {first}`kill {holder}`"
        )
    raise PathError(
        f"a daemon holds {locations.daemon_lock} but does not answer; end that process, which keeps the sessions"
    )
