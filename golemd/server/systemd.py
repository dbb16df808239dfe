"""The sd_notify protocol. Without systemd, all of this does nothing."""

import contextlib
import os
import socket

import trio


def notify(message: str) -> None:
    address = os.environ.get("NOTIFY_SOCKET", "")
    if not address.startswith(("/", "@")):
        return
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.settimeout(1)
        manager.sendto(message.encode(), "\0" + address[1:] if address.startswith("@") else address)


async def feed_watchdog() -> None:
    """From the event loop, so that a daemon whose loop hangs is restarted."""
    microseconds, pid = os.environ.get("WATCHDOG_USEC", ""), str(os.getpid())
    while microseconds.isdigit() and int(microseconds) and os.environ.get("WATCHDOG_PID", pid) == pid:
        notify("WATCHDOG=1")
        await trio.sleep(int(microseconds) / 3e6)
