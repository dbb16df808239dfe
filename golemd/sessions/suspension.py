"""Waking a program that suspended itself, where there is no shell to say `fg`."""

import contextlib
import os
import signal

import trio

from golemd.sessions.pty import Pty
from golemd.timing import TIMING
from golemd.wakeup import Wakeup


async def undo_suspension(pty: Pty, leader: int, ctrl_z: Wakeup) -> None:
    """Wait for Ctrl-Z, and continue the program if it then restores line mode and keeps the foreground."""
    await ctrl_z.wait()
    for seconds in TIMING.suspension_checks:
        await trio.sleep(seconds)
        with contextlib.suppress(OSError):
            if pty.is_canonical and os.tcgetpgrp(pty.master) == leader:
                os.killpg(leader, signal.SIGCONT)
                return
