"""Preparing to start a user's program from the daemon, without looking at any file on the event loop."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import trio

_NOT_INHERITED = ("NOTIFY_SOCKET", "WATCHDOG_", "JOURNAL_STREAM")
_LOOKUP_SECONDS = 5
_lookup_threads = trio.CapacityLimiter(8)  # a thread that hangs keeps its place, so these are not trio's shared ones


class Launch(NamedTuple):
    argv: list[str]
    cwd: Path
    env: dict[str, str]


async def prepare_launch(find_command: Callable[[], list[str]]) -> Launch:
    """Call `find_command` on a thread, and look there for its program and for the home folder.

    Raises TimeoutError if that hangs, as it does on a dead network mount, and whatever `find_command` raises.
    """

    def prepare() -> Launch:
        program, *arguments = find_command()
        program = os.path.expanduser(program)  # noqa: PTH111
        env = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
        shutil.which(program)  # if the search hangs, let it be here: the thread that starts it cannot be abandoned
        return Launch([program, *arguments], Path.home() if Path.home().is_dir() else Path("/"), env)

    with trio.move_on_after(_LOOKUP_SECONDS):
        return await trio.to_thread.run_sync(prepare, abandon_on_cancel=True, limiter=_lookup_threads)
    raise TimeoutError(f"the home folder or one on PATH did not answer in {_LOOKUP_SECONDS:g} s; check network mounts")
