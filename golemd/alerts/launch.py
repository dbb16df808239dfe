"""Preparing to start a user's program from the daemon, without looking at any file on the event loop."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from golemd.threads import in_thread
from golemd.timing import TIMING

_NOT_INHERITED = ("NOTIFY_SOCKET", "WATCHDOG_", "JOURNAL_STREAM")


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

    try:
        return await in_thread(prepare, seconds=TIMING.program_lookup)
    except TimeoutError:
        raise TimeoutError("the home folder or one on PATH did not answer in time; check network mounts") from None
