"""What the files of cgroup v2 say. A cgroup is removed once it is empty, so any of them may be gone."""

import os
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from golemd.sessions.waits import read_proc

_MOUNTS = (Path("/sys/fs/cgroup"), Path("/sys/fs/cgroup/unified"))  # the second is beside cgroup v1
_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")


class Usage(NamedTuple):
    memory: int  # bytes
    cpu_seconds: float


class Cgroup:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def named(cls, name: str) -> "Cgroup":
        return cls(_mount() / name.lstrip("/"))

    def read(self, file: str) -> bytes | None:
        """Return a file's text. This does without `Path`, which would cost more than the reading."""
        try:
            descriptor = os.open(f"{self.folder}/{file}", os.O_RDONLY)
        except OSError:
            return None
        try:
            return b"".join(iter(lambda: os.read(descriptor, 1 << 16), b""))
        except OSError:
            return None
        finally:
            os.close(descriptor)

    def count(self, file: str, key: bytes) -> int | None:
        """Return one value of a file that has a key and a number on each line."""
        _, found, rest = (b"\n" + (self.read(file) or b"")).partition(b"\n%s " % key)
        return int(rest.partition(b"\n")[0]) if found else None

    def pids(self) -> set[int]:
        """Return its processes, and those of any cgroups that they have made below it."""
        lists = (Cgroup(Path(folder)).read("cgroup.procs") or b"" for folder, _, _ in os.walk(self.folder))
        return {int(pid) for text in lists for pid in text.split()} - {0}  # which stands for another namespace's

    def usage(self) -> Usage | None:
        microseconds = self.count("cpu.stat", b"usage_usec")
        return None if microseconds is None else Usage(self._memory(), microseconds / 1e6)

    def _memory(self) -> int:
        if current := self.read("memory.current"):
            # Files that were read once would make a search of a large tree look like a leak.
            return max(int(current) - (self.count("memory.stat", b"inactive_file") or 0), 0)
        sizes = (read_proc(int(pid), "statm").split() for pid in (self.read("cgroup.procs") or b"").split())
        return sum(int(fields[1]) for fields in sizes if fields) * _PAGE_BYTES


def cgroup_name(pid: int) -> PurePosixPath:
    """Return the name of a process's cgroup, which is empty if it has none in cgroup v2."""
    lines = os.fsdecode(read_proc(pid, "cgroup", 1 << 16)).splitlines()
    return PurePosixPath(next((line.removeprefix("0::") for line in lines if line.startswith("0::")), ""))


@cache
def _mount() -> Path:
    return next((mount for mount in _MOUNTS if (mount / "cgroup.procs").exists()), _MOUNTS[0])
