"""What a client raises, and the checks on replies that both clients share."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from golemd import __version__
from golemd.protocol.peer import Peer
from golemd.protocol.plain import PROTOCOL_VERSION, Plain

if TYPE_CHECKING:
    from golemd.protocol import messages

Reply = TypeVar("Reply")


def hello(via: str = "", agent: str = "") -> Plain:
    greeting = {"type": "hello", "protocol": PROTOCOL_VERSION, "version": __version__}
    return greeting | {"mcp": via == "mcp", "agent": agent, "via": via}


class _PlainFailure:
    def __init__(self, failure: Plain) -> None:
        self.message, self.code, self.session = failure["message"], failure["code"], None


class ClientError(Exception):
    """The message names the cause and the fix."""

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle it without its constructor, which takes other arguments than the message that it keeps."""
        return _restored, (type(self), *self.args), vars(self)


def _restored(kind: type[ClientError], *arguments: object) -> ClientError:
    return kind.__new__(kind, *arguments)


class NotRunningError(ClientError):
    def __init__(self, socket: Path) -> None:
        super().__init__(f"no daemon is running on {socket}; `golemctl run` or `golemd` starts one")


class HostDownError(NotRunningError):
    def __init__(self, host: str, reason: str, status: int | None = None, *, timed_out: bool = False) -> None:
        ClientError.__init__(self, f"cannot reach golemd on {host}: {reason}; try `ssh {host} golemctl status`")
        self.reason, self.status, self.timed_out = reason, status, timed_out


class DisconnectedError(ClientError):
    def __init__(self) -> None:
        super().__init__("the daemon closed the connection; see `golemctl status`, then try again")


class UnansweredError(DisconnectedError):
    """The daemon went away with a request in hand, which it may have carried out."""

    def __init__(self, outcome: str = "the program may have started", check: str = "ls") -> None:
        advice = f"see `golemctl {check}` before you try again"
        ClientError.__init__(self, f"the daemon went away before it replied, so {outcome}; {advice}")


class RequestError(ClientError):
    """The daemon would not or could not do it."""

    def __init__(self, failure: messages.Failure | _PlainFailure) -> None:
        super().__init__(failure.message)
        self.code, self.session = failure.code, failure.session


class RefusedError(RequestError):
    """Nothing was typed: a prompt is open or has changed, a draft is in the way, or it is not allowed."""


class UnconfirmedError(RequestError):
    """Something was typed, and the program was not seen to take it. Look before you repeat it."""


class TimedOutError(RequestError):
    pass


@contextlib.contextmanager
def if_unanswered(*doubt: str) -> Iterator[None]:
    """Turn a lost connection into UnansweredError, for a request that must not be repeated blindly."""
    try:
        yield
    except DisconnectedError:
        raise UnansweredError(*doubt) from None


def request_error(failure: messages.Failure | _PlainFailure) -> RequestError:
    kinds = {"refused": RefusedError, "unconfirmed": UnconfirmedError, "timeout": TimedOutError}
    return kinds.get(failure.code, RequestError)(failure)


def connect_error(error: OSError, socket: Path) -> ClientError:
    if isinstance(error, FileNotFoundError | ConnectionRefusedError):
        return NotRunningError(socket)
    return ClientError(f"cannot connect to {socket}: {error.strerror or error}; check GOLEMD_SOCKET")


def check_peer(peer: Peer, socket: Path) -> None:
    """Raise ClientError if the daemon is another user's: requests hold the caller's environment."""
    if not peer.is_this_user:
        raise ClientError(f"{socket} is served by another user (uid {peer.uid}); set GOLEMD_SOCKET to your own")


def expect(message: messages.DaemonMessage, reply_type: type[Reply]) -> Reply:
    if isinstance(message, reply_type):
        return message
    from golemd.protocol import messages

    if isinstance(message, messages.Failure):
        raise request_error(message)
    if isinstance(message, messages.Closing):
        raise DisconnectedError
    raise unreadable(f"unexpected {type(message).__name__}")


def expect_plain(message: Plain, reply_type: str) -> Plain:
    if message["type"] == reply_type:
        return message
    if message["type"] == "failure":
        raise plain_request_error(message)
    if message["type"] == "closing":
        raise DisconnectedError
    raise unreadable(f"unexpected {message['type']}")


def plain_request_error(failure: Plain) -> RequestError:
    return request_error(_PlainFailure(failure))


def unreadable(cause: object) -> ClientError:
    return ClientError(f"cannot understand the daemon ({cause}); restart it with `golemctl shutdown`")
