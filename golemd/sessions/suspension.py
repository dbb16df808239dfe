"""Waking a program that suspended itself, where there is no shell to say `fg`."""

import contextlib
import os
import signal
import termios

import trio

from golemd.sessions.pty import Pty
from golemd.wakeup import Wakeup

_CHECKS_AFTER_SECONDS = (0.3, 1.0)


async def undo_suspensions(pty: Pty, leader: int, ctrl_z: Wakeup) -> None:
    """Such a program restores line mode and then waits for SIGCONT. Under a shell, the shell has the foreground."""
    while True:
        await ctrl_z.wait()
        for seconds in _CHECKS_AFTER_SECONDS:
            await trio.sleep(seconds)
            with contextlib.suppress(OSError, termios.error):
                if pty.is_canonical and os.tcgetpgrp(pty.master) == leader:
                    os.killpg(leader, signal.SIGCONT)
                    break
