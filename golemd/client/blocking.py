"""A client on a blocking socket. Every method raises ClientError and nothing else."""

import contextlib
import os
import socket
import time
from typing import TYPE_CHECKING, Self

from golemd.client import errors
from golemd.client.errors import ClientError, DisconnectedError, HostDownError, NotRunningError, Reply
from golemd.paths import Locations
from golemd.protocol import messages
from golemd.protocol.framing import FrameReader, ProtocolError, encode
from golemd.protocol.peer import peer_of

if TYPE_CHECKING:
    from golemd.client.remote import Host, Login

REPLY_SECONDS = 30.0
default_host: "Host | None" = None  # golemctl sets it for --host


class Client:
    """One connection. Close it, or use it in a `with`."""

    def __init__(
        self,
        locations: Locations,
        timeout: float = REPLY_SECONDS,
        *,
        via: str = "",
        tunnel: "tuple[socket.socket, Login] | None" = None,
    ) -> None:
        """Connect to a running daemon, or raise NotRunningError. `timeout` bounds each wait for a reply."""
        self.socket = tunnel[0] if tunnel else socket.socket(socket.AF_UNIX)
        self.login = tunnel[1] if tunnel else None
        self._timeout, self._pid = timeout, 0
        self._frames: FrameReader[messages.DaemonMessage] = FrameReader(messages.DaemonMessage)
        try:
            self.socket.settimeout(timeout)
            if not tunnel:
                self._connect(locations)
            with contextlib.suppress(DisconnectedError):  # a daemon that turns us away has left its reason
                self.send(errors.hello(via, _agent_here(locations, via) if tunnel else ""))
            errors.expect(self.receive(timeout), messages.Welcome)
        except BaseException:
            self.close()
            raise

    def _connect(self, locations: Locations) -> None:
        try:
            self.socket.connect(bytes(locations.socket))
        except OSError as error:
            raise errors.connect_error(error, locations.socket) from None
        errors.check_peer(peer := peer_of(self.socket), locations.socket)
        self._pid = peer.pid

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.socket.close()

    def request(self, message: messages.ClientMessage, reply_type: type[Reply], *, extra_seconds: float = 0) -> Reply:
        self.send(message)
        return errors.expect(self.receive(self._timeout + extra_seconds), reply_type)

    def send(self, message: messages.ClientMessage) -> None:
        try:
            self.socket.sendall(encode(message))
        except OSError:
            raise DisconnectedError from None

    def receive(self, timeout: float | None = None) -> messages.DaemonMessage:
        self.socket.settimeout(timeout)
        while (message := self.buffered()) is None:
            self.read_more()
        return message

    def has_news(self, timeout: float | None) -> bool:
        """Whether anything arrives in that time."""
        self.socket.settimeout(timeout)
        try:
            if self._frames.is_empty:
                self.socket.recv(1, socket.MSG_PEEK)
        except (TimeoutError, BlockingIOError):
            return False
        except OSError:
            pass  # reading will tell why
        return timeout != 0

    def buffered(self) -> messages.DaemonMessage | None:
        """A message that has already been read. With `read_more`, this serves a select loop."""
        try:
            return self._frames.next_message()
        except ProtocolError as error:
            raise errors.unreadable(error) from None

    def read_more(self) -> None:
        try:
            data = self.socket.recv(1 << 17)
        except BlockingIOError:
            return
        except TimeoutError:
            fix = f"`kill -9 {self._pid}` ends it and keeps the sessions" if self._pid else "check that machine"
            raise ClientError(f"the daemon does not answer; {fix}") from None
        except OSError:
            data = b""
        if not data:
            raise DisconnectedError
        self._frames.feed(data)


def connect(
    locations: Locations | None = None,
    *,
    start: bool = True,
    via: str = "",
    host: "Host | None" = None,
    timeout: float = REPLY_SECONDS,
) -> Client:
    """Connect to the daemon, first starting one if `start` allows it."""
    locations = locations or Locations()
    if host := host or default_host:
        return Client(locations, timeout, via=via, tunnel=host.open(start=start))
    try:
        return Client(locations, timeout, via=via)
    except (NotRunningError, DisconnectedError):
        if not start:
            raise NotRunningError(locations.socket) from None
    from golemd.client.autostart import start_daemon

    return start_daemon(locations, lambda: Client(locations, timeout, via=via))


def _agent_here(locations: Locations, via: str) -> str:
    """Who we are, if an agent: the other machine cannot see our ancestors."""
    session = os.environ.get("GOLEMD_SESSION_ID")
    if via == "mcp":
        return f"{socket.gethostname()} {session or os.getpid()}"
    with contextlib.suppress(ClientError):
        if session:
            with Client(locations) as client:
                if client.request(messages.Locate(), messages.Whereabouts).origin == "agent":
                    return f"{socket.gethostname()} {session}"
    return ""


class Reconnector:
    """Finds the daemon again for a stream that lost it. It starts one only after a crash."""

    PAUSE_SECONDS = 0.1
    _PATIENCE_SECONDS = 15

    def __init__(
        self, locations: Locations, closing: messages.Closing | None, *, via: str = "", host: "Host | None" = None
    ) -> None:
        self._locations, self._via, self._host = locations, via, host or default_host
        self._unannounced = closing is None  # a daemon that stops on purpose also removes its socket
        self._deadline = time.monotonic() + (self._PATIENCE_SECONDS if not closing or closing.returning else 0)

    def _attempt(self) -> Client | None:
        try:
            start = self._unannounced and (self._host is not None or self._locations.socket.exists())
            return connect(self._locations, start=start, via=self._via, host=self._host)
        except (NotRunningError, DisconnectedError) as error:
            if time.monotonic() < self._deadline:
                return None
            if isinstance(error, HostDownError):
                raise
            raise ClientError("the daemon was stopped; `golemctl ls` starts it again") from None

    def wait(self) -> Client:
        while not (client := self._attempt()):
            time.sleep(1 if self._host else self.PAUSE_SECONDS)
        return client
