"""Streams from daemons, each on a thread of its own, so that a host that is down holds up nothing."""

import contextlib
import threading
from collections.abc import Callable

from golemd.client import ClientError, RequestError
from golemd.client.blocking import Client
from golemd.client.remote import Host
from golemd.client.stream import Stream
from golemd.paths import Locations
from golemd.protocol import messages

News = messages.DaemonMessage | ClientError


def host_named(name: str | None) -> Host | None:
    return Host(name, unattended=True, seconds=15) if name else None


def start_feed(host: str | None, request: messages.ClientMessage, on_news: Callable[[News], None]) -> Stream:
    """Call `on_news` on a new thread with each reply to `request` and each error, until the result is closed."""
    stream = Stream(Locations(), host=host_named(host), on_error=on_news)

    def exchange(client: Client) -> None:
        client.send(request)
        while not stream.is_closed:
            if isinstance(message := client.receive(), messages.Failure):
                raise RequestError(message)
            on_news(message)
            if isinstance(message, messages.Sight) and message.state == "exited":
                return

    def run() -> None:
        with contextlib.suppress(ClientError):  # it was closed
            stream.run(exchange)

    threading.Thread(target=run, daemon=True).start()
    return stream
