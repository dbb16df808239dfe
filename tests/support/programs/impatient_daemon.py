"""The daemon, with short waits for its keeper.

The argument `brief-starts` shortens the wait for a program's start too, and `brief-stops` that for a new keeper.
With `without-deadlines`, the keeper is told none, and so acts as one of the first release does.
While the file `uninstalled` exists in its home, no keeper can be started.
"""

import math
import pkgutil
import sys
from pathlib import Path

from msgspec.structs import replace

import golemd.timing

starts = {"spawn": 1, "spawn_reply": 0.5} if "brief-starts" in sys.argv else {}
stops = {"keeper_awaited": 0.5} if "brief-stops" in sys.argv else {}
golemd.timing.TIMING = golemd.timing.Timing(**starts, **stops, keeper_returns=2, socket_check=0.1)
keeper_link = pkgutil.resolve_name("golemd.supervisor.keeper_link")
start_keeper, send = keeper_link.start_keeper, keeper_link.KeeperLink.send


async def start_if_installed(*arguments, **options):
    if not (Path.home() / "uninstalled").exists():
        await start_keeper(*arguments, **options)


def send_without_deadline(link, message, descriptor=None):
    send(link, replace(message, deadline=math.inf) if hasattr(message, "deadline") else message, descriptor)


keeper_link.start_keeper = start_if_installed
if "without-deadlines" in sys.argv:
    keeper_link.KeeperLink.send = send_without_deadline
del sys.argv[1:]
pkgutil.resolve_name("golemd.server.main:main")()
