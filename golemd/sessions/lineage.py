"""What /proc says of a process and its ancestors."""

import contextlib
import os
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from golemd.detect.process import Process
from golemd.sessions.probe import describe_process
from golemd.sessions.waits import read_proc

_MAX_ANCESTORS = 64
_MAX_COMMAND_BYTES = 256 * 1024
_PF_FORKNOEXEC = 0x40
_INPUT_TIME_STEP = 8  # seconds; the kernel notes a terminal's input no more finely, to hide the rhythm of typing


class Ancestor(NamedTuple):
    pid: int
    leader: int  # of its process session, which a double fork does not change
    terminal: int  # the device that controls it, or 0
    started: int  # in ticks since the boot
    in_foreground: bool  # of its terminal
    is_fork: bool  # it still runs its parent's program, as a subshell does
    process: Process

    @property
    def started_at(self) -> float:
        """The time of day at which it started, or a moment earlier."""
        return time.time() - (ticks_now() + 1 - self.started) / os.sysconf("SC_CLK_TCK")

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
            parent, group, leader, terminal, foreground, flags = map(int, fields[1:7])
            process = describe_process(pid) or Process(())
            is_fork = bool(flags & _PF_FORKNOEXEC)
            yield Ancestor(pid, leader, terminal, int(fields[19]), group == foreground, is_fork, process)
        except (OSError, IndexError, ValueError):
            return
        pid = parent


def foreground_of(master: int) -> Iterator[Ancestor]:
    """Yield the processes in a terminal's foreground, parents first."""
    with contextlib.suppress(OSError):
        waiting = [os.tcgetpgrp(master)]
        for pid in islice(waiting, _MAX_ANCESTORS):
            if (process := next(ancestors(pid), None)) and process.in_foreground:
                yield process
                waiting += map(int, read_proc(pid, f"task/{pid}/children").split())


def command_line(pid: int) -> list[bytes]:
    """Return all of a process's arguments, or none if it has ended."""
    raw = read_proc(pid, "cmdline", _MAX_COMMAND_BYTES).rstrip(b"\0")
    return raw.split(b"\0") if raw else []


def working_folder(pid: int) -> bytes:
    try:
        return bytes(Path(f"/proc/{pid}/cwd").readlink())
    except OSError:
        return b""


def open_terminals(pid: int) -> set[int]:
    """Return the devices of the terminals that the process has open, not counting those that it provides."""
    devices = set()
    with contextlib.suppress(OSError):
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with contextlib.suppress(OSError):
                if (path := descriptor.readlink()).is_relative_to("/dev/pts") and path.name.isdigit():
                    devices.add(descriptor.stat().st_rdev)
    return devices


def open_pipes(pid: int) -> dict[int, str]:
    """Return the names of the pipes that the process has open, by their descriptors."""
    pipes = {}
    with contextlib.suppress(OSError):
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with contextlib.suppress(OSError):
                if (name := str(descriptor.readlink())).startswith("pipe:"):
                    pipes[int(descriptor.name)] = name
    return pipes


def last_input(terminal: int) -> float:
    """Return the latest tick at which input may have been read from a terminal. If that is unknown, it is now."""
    try:
        read_at = Path(f"/dev/pts/{os.minor(terminal)}").stat().st_atime if terminal else time.time()
    except OSError:
        read_at = time.time()
    step_end = (read_at // _INPUT_TIME_STEP + 1) * _INPUT_TIME_STEP
    return ticks_now() + (step_end - time.time()) * os.sysconf("SC_CLK_TCK")


def environment(pid: int) -> dict[str, str]:
    """Return the variables that the process started with, or none if they cannot be read."""
    try:
        entries = Path(f"/proc/{pid}/environ").read_bytes().decode(errors="replace").split("\0")
    except OSError:
        return {}
    return {name: value for name, _, value in (entry.partition("=") for entry in entries)}
