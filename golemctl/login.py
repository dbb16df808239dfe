"""The PATH of a login on this machine. A command that ssh starts has a shorter one, which seldom finds an agent."""

import contextlib
import os
import pwd
import signal
import subprocess
import tempfile
from functools import cache

_MARK = b"\0golemd path\0"
_PRINT = r"""/bin/sh -c 'printf "\0golemd path\0%s\0" "$PATH"'"""
_SECONDS = 5


@cache
def login_path() -> bytes:
    """Return the PATH that the user's shell sets up at a login, followed by what else is on this process's."""
    shell = os.environ.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell
    # Version managers set themselves up only in an interactive shell, but that may wait, or become another program.
    found = _ask([shell, "-l", "-i", "-c", _PRINT]) or _ask([shell, "-l", "-c", _PRINT])
    folders = (*found.split(b":"), *os.environb.get(b"PATH", b"").split(b":"))
    return b":".join(dict.fromkeys(filter(None, folders)))


def _ask(argv: list[str]) -> bytes:
    quiet = subprocess.DEVNULL
    with contextlib.suppress(OSError), tempfile.TemporaryFile() as output:
        shell = subprocess.Popen(argv, stdin=quiet, stdout=output, stderr=quiet, start_new_session=True)
        try:
            shell.wait(_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(shell.pid, signal.SIGKILL)
            shell.wait()
        output.seek(0)
        return output.read().partition(_MARK)[2].partition(b"\0")[0]
    return b""
