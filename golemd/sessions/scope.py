"""The systemd scope that a session's program was started in, and whether it was killed for memory there."""

import contextlib
import math
import os
import secrets
import signal

from golemd.protocol.text import memory_size
from golemd.sessions.cgroup import Cgroup
from golemd.store.record import ScopeNote
from golemd.timing import TIMING

_OOMD_MARKS = {"user.oomd_ooms", "user.oomd_kill"}  # attributes of the cgroup's folder; older versions set the second


def new_unit_name(session_id: str) -> str:
    """Name the scope of one run. That of an earlier run lasts while anything is left in it."""
    return f"golemd-session-{session_id}-{secrets.token_hex(3)}.scope"


class Scope:
    def __init__(self, note: ScopeNote) -> None:
        self.cgroup = Cgroup.named(note.cgroup or "")
        self.unit, self._limit = self.cgroup.folder.name, note.memory_limit
        self.kernel_killed_at = -math.inf  # when the kernel last killed one of its processes for memory
        self._folder: int | None = None

    def of_all_runs(self) -> list[Cgroup]:
        """Return the cgroups of this run and of the session's earlier ones, as far as they are left."""
        parent, prefix = self.cgroup.folder.parent, self.unit.rpartition("-")[0]
        try:
            with os.scandir(parent) as entries:  # `glob` takes several times as long, and a shutdown does this for all
                return [Cgroup(parent / entry.name) for entry in entries if entry.name.startswith(prefix)]
        except OSError:
            return []

    def open(self) -> None:
        """Hold the cgroup's folder until `close`, so that its attributes can be read after it has been removed."""
        with contextlib.suppress(OSError):
            self._folder = os.open(self.cgroup.folder, os.O_RDONLY | os.O_DIRECTORY)

    def close(self) -> None:
        if self._folder is not None:
            os.close(self._folder)
            self._folder = None

    def memory_kill(self, exit_code: int | None, at: float) -> str | None:
        """Say who has killed the program for memory, if that is why it failed.

        The kernel's victim may be a child, such as the agent under a wrapper, which then picks its own status.
        """
        if at - self.kernel_killed_at < TIMING.memory_kill:
            limit = f", with a limit of {memory_size(self._limit)}" if self._limit else ""
            return f"killed for memory by the kernel{limit}"
        with contextlib.suppress(OSError):
            is_killed = exit_code in (None, 128 + signal.SIGKILL)
            if is_killed and self._folder is not None and _OOMD_MARKS.intersection(os.listxattr(self._folder)):
                return "killed for memory by systemd-oomd"
        return None
