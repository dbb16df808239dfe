"""A client on a blocking socket. Every method raises ClientError and nothing else."""

from __future__ import annotations

import contextlib
import os
import socket
from typing import TYPE_CHECKING, Any, Self

from golemd.client import errors
from golemd.client.errors import ClientError, DisconnectedError, NotRunningError, Reply
from golemd.paths import Locations
from golemd.protocol.framing import FrameReader, ProtocolError, encode
from golemd.protocol.peer import peer_of
from golemd.protocol.plain import Plain

if TYPE_CHECKING:
    from golemd.client.remote import Host, Login
    from golemd.protocol import messages

REPLY_SECONDS = 30.0


class Client:
    """One connection, for typed messages and plain ones. Close it, or use it in a `with`."""

    def __init__(
        self,
        locations: Locations,
        timeout: float = REPLY_SECONDS,
        *,
        via: str = "",
        host: Host | None = None,
        start_remote: bool = False,
    ) -> None:
        """Connect to a running daemon, or raise NotRunningError. `timeout` bounds each wait for a reply."""
        self.login: Login | None
        self.socket, self.login = host.open(start=start_remote) if host else (socket.socket(socket.AF_UNIX), None)
        self.host = host
        self.is_returning: bool | None = None  # set once the daemon has said that it is stopping
        self._timeout, self._pid = timeout, 0
        self._frames: FrameReader[Plain] = FrameReader(dict)
        try:
            self.socket.settimeout(timeout)
            if not host:
                self._connect(locations)
            with contextlib.suppress(DisconnectedError):  # a daemon that turns us away has left its reason
                self.send(errors.hello(via, _agent_here(locations, via) if host else ""))
            self._await_plain("welcome")
            self._frames.lift_limit()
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

    def request_plain(self, message: Plain, reply_type: str) -> Plain:
        self.send(message)
        return self._await_plain(reply_type)

    def _await_plain(self, reply_type: str) -> Plain:
        self.socket.settimeout(self._timeout)
        while (message := self.buffered_plain()) is None:
            self.read_more()
        return errors.expect_plain(message, reply_type)

    def send(self, message: messages.ClientMessage | Plain) -> None:
        try:
            self.socket.sendall(encode(message))
        except OSError:
            raise DisconnectedError from None

    def receive(self, timeout: float | None = None) -> messages.DaemonMessage:
        self.socket.settimeout(timeout)
        while (message := self.buffered()) is None:
            self.read_more()
        return message

    def wait_readable(self, timeout: float | None) -> bool:
        """Wait up to `timeout` for data from the daemon, and return whether any came."""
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
        """Return a message that has already been read, if any. With `read_more`, this serves a select loop."""
        from golemd.protocol import messages

        message: messages.DaemonMessage | None = self._next_as(messages.DaemonMessage)
        if isinstance(message, messages.Closing):
            self.is_returning = message.returning
        return message

    def buffered_plain(self) -> Plain | None:
        message: Plain | None = self._next_as(dict)
        if message and message["type"] == "closing":
            self.is_returning = message["returning"]
        return message

    def _next_as(self, message_type: Any) -> Any:
        try:
            return self._frames.next_as(message_type)
        except ProtocolError as error:
            raise errors.unreadable(error) from None

    @property
    def is_between_frames(self) -> bool:
        return self._frames.is_empty

    def feed(self, data: bytes) -> None:
        """Take bytes that the caller has read from the socket itself."""
        self._frames.feed(data)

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
    host: Host | None = None,
    timeout: float = REPLY_SECONDS,
) -> Client:
    """Connect to the daemon, first starting one if `start` allows it."""
    locations = locations or Locations()
    if host:
        return Client(locations, timeout, via=via, host=host, start_remote=start)
    try:
        return Client(locations, timeout, via=via)
    except (NotRunningError, DisconnectedError):
        if not start:
            raise NotRunningError(locations.socket) from None
    from golemd.client.autostart import start_daemon

    return start_daemon(locations, lambda: Client(locations, timeout, via=via))


def _agent_here(locations: Locations, via: str) -> str:
    """Return this agent's name, or "" for a person. A remote daemon cannot tell from our ancestors."""
    session = os.environ.get("GOLEMD_SESSION_ID")
    if via == "mcp":
        return f"{socket.gethostname()} {session or os.getpid()}"
    with contextlib.suppress(ClientError):
        if session:
            with Client(locations) as client:
                found = client.request_plain({"type": "locate"}, "whereabouts")
            if found["origin"] == "agent":
                return f"{socket.gethostname()} {found.get('agent') or session}"
    return ""
