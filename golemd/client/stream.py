"""A connection that outlives the daemon's restarts and crashes.

`Outage` holds the rules, for `Stream` here and for `asynchronous.stay_connected`:

- A daemon that stops on purpose sends Closing and removes its socket. No stream starts it again.
- Any other loss is a crash, and a stream starts a new daemon.
- A stream with an `on_error` tries forever. One without gives up after 15 s, or at once if no daemon is coming back.
"""

import contextlib
import socket
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from golemd.client.blocking import Client, connect
from golemd.client.errors import ClientError, DisconnectedError, HostDownError, NotRunningError
from golemd.paths import Locations

if TYPE_CHECKING:
    from golemd.client.remote import Host

_PATIENCE_SECONDS = 15
_FIRST_PAUSE_SECONDS, _LOCAL_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.05, 0.2, 5.0

Result = TypeVar("Result")
ErrorHandler = Callable[[ClientError], None]


class Outage:
    """Decides how a stream looks for a daemon that it has lost. `is_returning` is from its Closing, if it sent one."""

    def __init__(self, locations: Locations, is_returning: bool | None, host: "Host | None" = None) -> None:
        self._locations, self._has_closed, self._host = locations, is_returning is not None, host
        self._deadline = time.monotonic() + (0 if is_returning is False else _PATIENCE_SECONDS)
        self._pause = _FIRST_PAUSE_SECONDS / 2

    @property
    def is_crash(self) -> bool:
        return not self._has_closed and (self._host is not None or self._locations.socket.exists())

    def next_pause(self, *, starting: bool) -> float:
        """Return the seconds until the next attempt. Attempts that run ssh or start a daemon become rare."""
        self._pause = min(2 * self._pause, _LONGEST_PAUSE_SECONDS if starting or self._host else _LOCAL_PAUSE_SECONDS)
        return self._pause

    def raise_if_hopeless(self, error: ClientError) -> None:
        """Raise ClientError, unless an attempt that failed with `error` is worth repeating."""
        if not isinstance(error, NotRunningError | DisconnectedError):
            raise error
        if time.monotonic() >= self._deadline:
            stopped = ClientError("the daemon was stopped; `golemctl ls` starts it again")
            raise (error if isinstance(error, HostDownError) else stopped) from None


class Stream:
    """Runs an exchange with the daemon, and again on each new connection. `close` may come from any thread."""

    def __init__(
        self, locations: Locations, *, host: "Host | None" = None, via: str = "", on_error: ErrorHandler | None = None
    ) -> None:
        self._locations, self._host, self._via, self._on_error = locations, host, via, on_error
        self._client: Client | None = None
        self.is_closed = False

    def close(self) -> None:
        """Make `run` and `reconnect` raise DisconnectedError."""
        self.is_closed = True
        if client := self._client:
            with contextlib.suppress(OSError):
                client.socket.shutdown(socket.SHUT_RDWR)

    def run(self, exchange: Callable[[Client], Result], *, again: bool = True) -> Result:
        """Return what `exchange` returns. Without `again`, it gets only one connection. Raises ClientError."""
        client: Client | None = None
        is_first_attempt = True
        while True:
            try:
                with (client := self._connect(start=True) if is_first_attempt else self.reconnect(client)):
                    if self.is_closed:
                        raise DisconnectedError
                    return exchange(client)
            except ClientError as error:
                if self.is_closed or not again or not (self._on_error or isinstance(error, DisconnectedError)):
                    raise
                if self._on_error:
                    self._on_error(error)
            is_first_attempt = False

    def reconnect(self, lost: Client | None) -> Client:
        """Return a connection in place of `lost`, which is None if there never was one. Raises ClientError."""
        outage, reported = Outage(self._locations, lost.is_returning if lost else None, self._host), ""
        while True:
            time.sleep(outage.next_pause(starting=not lost or outage.is_crash))
            if self.is_closed:
                raise DisconnectedError
            try:
                return self._connect(start=not lost or outage.is_crash)
            except ClientError as error:
                if not self._on_error:
                    outage.raise_if_hopeless(error)
                elif str(error) != reported:
                    reported = str(error)
                    self._on_error(error)

    def _connect(self, *, start: bool) -> Client:
        self._client = connect(self._locations, start=start, via=self._via, host=self._host)
        return self._client
