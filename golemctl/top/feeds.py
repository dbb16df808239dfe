"""Streams from daemons, each on a thread of its own, so that a host that is down holds up nothing."""

import contextlib
import socket
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from golemd.client import ClientError, RequestError
from golemd.client.blocking import Client, connect
from golemd.protocol import messages

if TYPE_CHECKING:
    from golemd.client.remote import Host

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.2, 5.0


class Feed:
    """It reconnects until `close`. `on_news` is called on its thread, with each message or with what went wrong."""

    def __init__(
        self,
        host: "Host | None",
        request: messages.ClientMessage,
        on_news: Callable[[messages.DaemonMessage | ClientError], None],
    ) -> None:
        self._host, self._request, self._on_news = host, request, on_news
        self._closed = threading.Event()
        self._client: Client | None = None
        threading.Thread(target=self._run, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        if client := self._client:
            with contextlib.suppress(OSError):
                client.socket.shutdown(socket.SHUT_RDWR)

    def _run(self) -> None:
        pause, may_start = _FIRST_PAUSE_SECONDS, True
        while not self._closed.is_set():
            try:
                with connect(host=self._host, start=may_start) as self._client:
                    self._client.send(self._request)
                    pause, may_start = _FIRST_PAUSE_SECONDS, True
                    while not self._closed.is_set():
                        message = self._client.receive()
                        may_start &= not isinstance(message, messages.Closing)  # it was stopped on purpose
                        if isinstance(message, messages.Failure):
                            raise RequestError(message)
                        self._on_news(message)
            except ClientError as error:
                if not self._closed.is_set():
                    self._on_news(error)
            self._closed.wait(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
