import contextlib
import inspect
import os
import resource
import shutil
from pathlib import Path

import pytest
import trio

from golemd.pidfd import open_pidfd

PATIENCE = 30  # seconds that any one event may take on a loaded machine


def require(program):
    """The program's path. Without it the test is skipped, or in CI fails."""
    if found := shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin"):
        return found
    return do_without(f"{program} is not installed")


def do_without(reason):
    """Skips the test, or in CI fails it."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


async def eventually(check):
    """Returns the first true result of `check`, for what has no event to wait on. It may be async."""
    with trio.fail_after(PATIENCE):
        while not (result := await found if inspect.isawaitable(found := check()) else found):
            await trio.sleep(0.02)
    return result


async def gone(pid):
    """Waits for any process to end."""
    try:
        descriptor = open_pidfd(pid)
    except ProcessLookupError:
        return
    try:
        with trio.fail_after(PATIENCE):
            await trio.lowlevel.wait_readable(descriptor)
    finally:
        os.close(descriptor)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@contextlib.contextmanager
def full_disk(room=0):
    """In the block, this process cannot make any file longer than `room` bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


class Lines:
    """A process's output, a line at a time."""

    def __init__(self, stream):
        self._stream, self._buffer = stream, b""

    async def next(self):
        with trio.fail_after(PATIENCE):
            while b"\n" not in self._buffer:
                data = await self._stream.receive_some()
                assert data, f"the output ended after {self._buffer!r}"
                self._buffer += data
        line, _, self._buffer = self._buffer.partition(b"\n")
        return line.decode()

    async def until(self, text):
        while text not in (line := await self.next()):
            pass
        return line


def memory_kb(pid, field="VmRSS"):
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{field}:")[2].split()[0])


def descriptors(pid):
    return len(list(Path(f"/proc/{pid}/fd").iterdir()))


def children(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
