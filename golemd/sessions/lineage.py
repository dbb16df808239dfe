"""What /proc says of a process and its ancestors."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from golemd.detect.process import Process
from golemd.sessions.probe import describe_process

_MAX_ANCESTORS = 64
_PF_FORKNOEXEC = 0x40


class Ancestor(NamedTuple):
    pid: int
    leader: int  # of its process session, which a double fork does not change
    started: int  # in ticks since the boot
    in_foreground: bool  # of its terminal
    is_fork: bool  # it still runs its parent's program, as a subshell does
    process: Process

    @property
    def is_shell_at_terminal(self) -> bool:
        """Whether it is a shell that takes its commands from a terminal."""
        if self.is_fork or not self.process.is_interactive_shell:
            return False
        try:
            return Path(f"/proc/{self.pid}/fd/0").readlink().is_relative_to("/dev/pts")
        except OSError:
            return False


def ticks_now() -> int:
    """Return the time on the clock of `Ancestor.started`."""
    return time.clock_gettime_ns(time.CLOCK_BOOTTIME) * os.sysconf("SC_CLK_TCK") // 10**9


def ancestors(pid: int) -> Iterator[Ancestor]:
    """Yield the process, then its parent, and so on."""
    for _ in range(_MAX_ANCESTORS):
        try:
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
            parent, group, leader, _, foreground, flags = map(int, fields[1:7])
            process = describe_process(pid) or Process(())
            yield Ancestor(pid, leader, int(fields[19]), group == foreground, bool(flags & _PF_FORKNOEXEC), process)
        except (OSError, IndexError, ValueError):
            return
        pid = parent


def environment(pid: int) -> dict[str, str]:
    """Return the variables that the process started with, or none if they cannot be read."""
    try:
        entries = Path(f"/proc/{pid}/environ").read_bytes().decode(errors="replace").split("\0")
    except OSError:
        return {}
    return {name: value for name, _, value in (entry.partition("=") for entry in entries)}
