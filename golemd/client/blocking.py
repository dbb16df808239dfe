"""A client on a blocking socket. Every method raises ClientError and nothing else."""

import contextlib
import socket
import time
from typing import Self

from golemd.client import errors
from golemd.client.errors import ClientError, DisconnectedError, NotRunningError, Reply
from golemd.paths import Locations
from golemd.protocol import messages
from golemd.protocol.framing import FrameReader, ProtocolError, encode
from golemd.protocol.peer import peer_of

REPLY_SECONDS = 30.0


class Client:
    """One connection. Close it, or use it in a `with`."""

    def __init__(self, locations: Locations, timeout: float = REPLY_SECONDS, *, mcp: bool = False) -> None:
        """Connect to a running daemon, or raise NotRunningError. `timeout` bounds each wait for a reply."""
        self.socket = socket.socket(socket.AF_UNIX)
        self._timeout = timeout
        self._frames: FrameReader[messages.DaemonMessage] = FrameReader(messages.DaemonMessage)
        try:
            self.socket.settimeout(timeout)
            try:
                self.socket.connect(bytes(locations.socket))
            except OSError as error:
                raise errors.connect_error(error, locations.socket) from None
            self.peer = peer_of(self.socket)
            errors.check_peer(self.peer, locations.socket)
            with contextlib.suppress(DisconnectedError):  # a daemon that turns us away has left its reason
                self.send(errors.hello(mcp=mcp))
            errors.expect(self.receive(timeout), messages.Welcome)
        except BaseException:
            self.close()
            raise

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
            pid = self.peer.pid
            raise ClientError(f"the daemon does not answer; `kill -9 {pid}` ends it and keeps the sessions") from None
        except OSError:
            data = b""
        if not data:
            raise DisconnectedError
        self._frames.feed(data)


def connect(locations: Locations | None = None, *, start: bool = True, mcp: bool = False) -> Client:
    """Connect to the daemon, first starting one if `start` allows it."""
    locations = locations or Locations()
    try:
        return Client(locations, mcp=mcp)
    except (NotRunningError, DisconnectedError):
        if not start:
            raise NotRunningError(locations.socket) from None
    from golemd.client.autostart import start_daemon

    return start_daemon(locations, lambda: Client(locations, mcp=mcp))


class Reconnector:
    """Finds the daemon again for a stream that lost it. It starts one only after a crash."""

    PAUSE_SECONDS = 0.1
    _PATIENCE_SECONDS = 15

    def __init__(self, locations: Locations, closing: messages.Closing | None, *, mcp: bool = False) -> None:
        self._locations, self._mcp = locations, mcp
        self._unannounced = closing is None  # a daemon that stops on purpose also removes its socket
        self._deadline = time.monotonic() + (self._PATIENCE_SECONDS if not closing or closing.returning else 0)

    def _attempt(self) -> Client | None:
        try:
            return connect(self._locations, start=self._unannounced and self._locations.socket.exists(), mcp=self._mcp)
        except (NotRunningError, DisconnectedError):
            if time.monotonic() < self._deadline:
                return None
            raise ClientError("the daemon was stopped; `golemctl ls` starts it again") from None

    def wait(self) -> Client:
        while not (client := self._attempt()):
            time.sleep(self.PAUSE_SECONDS)
        return client
