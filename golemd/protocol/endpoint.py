"""The socket that a daemon or a keeper listens on, and the lock that makes it the only one to do so.

Both are files, which a logout, a cleaner or a slip can delete under a live process. That process makes them again,
and meanwhile `find_listener` keeps another from taking its place.
"""

import contextlib
import fcntl
import os
import socket
from pathlib import Path

_LISTENING = b"00010000"  # the flags of such a socket in /proc/net/unix


class Endpoint:
    """Whoever makes one closes it."""

    def __init__(self, path: Path, lock: Path) -> None:
        self.listener = socket.socket(socket.AF_UNIX)
        self._path, self._lock_path = path, lock
        self._lock: int | None = None
        self._bound: os.stat_result | None = None

    def lock(self) -> bool:
        """Take the lock, again if its file was deleted. Return False if another process has it. Raises OSError."""
        if self._lock is not None and _is_at(self._lock_path, os.fstat(self._lock)):
            return True
        lock = os.open(self._lock_path, os.O_CREAT | os.O_RDWR, 0o600)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            os.close(lock)
            if isinstance(error, BlockingIOError):
                return False
            raise
        if self._lock is not None:
            os.close(self._lock)
        self._lock = lock
        return True

    @property
    def is_reachable(self) -> bool:
        return self._bound is not None and _is_at(self._path, self._bound)

    def listen(self) -> socket.socket:
        """Make a new `listener`, and return the old one for the caller to close. Lock first. Raises OSError."""
        listener = socket.socket(socket.AF_UNIX)
        try:
            self._path.unlink(missing_ok=True)
            listener.bind(bytes(self._path))
            self._path.chmod(0o600)
            listener.listen(socket.SOMAXCONN)
            self._bound = self._path.stat()
        except OSError:
            listener.close()
            raise
        old, self.listener = self.listener, listener
        return old

    def close(self) -> None:
        if self.is_reachable:
            self._path.unlink(missing_ok=True)
        self.listener.close()
        if self._lock is not None:
            os.close(self._lock)


def find_listener(path: Path) -> int | None:
    """Return the pid of a process of this user that listens at `path`, even if the socket's file has been deleted."""
    with contextlib.suppress(OSError):
        rows = (line.split(None, 7) for line in Path("/proc/net/unix").read_bytes().split(b"\n"))
        sockets = {f"socket:[{int(row[6])}]" for row in rows if row[7:] == [bytes(path)] and row[3] == _LISTENING}
        for process in Path("/proc").glob("[0-9]*") if sockets else ():
            if _holds_any(process, sockets):
                return int(process.name)
    return None


def _holds_any(process: Path, sockets: set[str]) -> bool:
    with contextlib.suppress(OSError):
        # In a container, the same path is another file.
        if process.stat().st_uid == os.geteuid() and (process / "ns/mnt").samefile("/proc/self/ns/mnt"):
            for descriptor in (process / "fd").iterdir():
                with contextlib.suppress(FileNotFoundError):
                    if str(descriptor.readlink()) in sockets:
                        return True
    return False


def _is_at(path: Path, file: os.stat_result) -> bool:
    try:
        return os.path.samestat(path.stat(), file)
    except OSError:
        return False
