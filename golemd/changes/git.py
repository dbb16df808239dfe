"""Running git within a time limit."""

import os
import subprocess
import time
from collections.abc import Mapping
from typing import IO

from golemd.protocol.text import one_line, readable


class GitError(Exception):
    """The message says why the changes are not known."""


class Git:
    """Runs git in `folder`. All of its runs share one time limit."""

    def __init__(self, folder: bytes, env: Mapping[str, str], seconds: float) -> None:
        self._folder, self._env = folder, {"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C", **env}
        self._seconds, self._deadline = seconds, time.monotonic() + seconds

    def run(
        self, *arguments: str, stdin: bytes = b"", stdout: IO[bytes] | None = None, env: Mapping[str, str] | None = None
    ) -> bytes:
        """Return what git prints, unless that goes to `stdout`. Raises GitError."""
        try:
            done = subprocess.run(
                ["git", "-C", os.fsdecode(self._folder), *arguments],
                input=stdin,
                stdout=stdout or subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**self._env, **(env or {})},
                timeout=max(self._deadline - time.monotonic(), 0),
                check=False,
            )
        except FileNotFoundError:
            raise GitError("git is not on the daemon's PATH; install it") from None
        except subprocess.TimeoutExpired:
            raise too_slow(self._seconds) from None
        if done.returncode:
            lines = readable(done.stderr).splitlines()
            complaint = next((line for line in lines if line.startswith(("fatal:", "error:"))), "".join(lines[-1:]))
            raise GitError(f"git failed: {one_line(complaint.partition(': ')[2] or complaint, 300)}")
        return done.stdout or b""


def too_slow(seconds: float) -> GitError:
    return GitError(f"its repository is too large or too slow to be read in {seconds:g} s")
