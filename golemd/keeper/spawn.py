"""Starting one program in a new PTY, as its caller's shell would have."""

import contextlib
import errno
import os
import resource
import signal
import termios

from ptyprocess import PtyProcess

from golemd.keeper.limits import has_spare_descriptors
from golemd.keeper.messages import Spawn

_IUTF8 = 0o40000


class SpawnError(Exception):
    pass


def spawn(request: Spawn, open_file_limit: int) -> tuple[int, int]:
    """Start the program. Return its pid and PTY master, which the caller then owns. Raises SpawnError."""
    _check_resources()
    # ptyprocess rewrites argv[0] and lets some errors escape inside the forked child, where they would run our
    # code. It does report what `preexec_fn` raises, so everything that can fail, exec included, happens there.
    try:
        process = PtyProcess.spawn(
            ["/bin/sh"],
            dimensions=(request.rows, request.cols),
            preexec_fn=lambda: _become(request, open_file_limit),
        )
    except Exception as error:  # noqa: BLE001 (ptyprocess re-creates whichever type the child raised)
        raise SpawnError(str(error)) from None
    process.closed = True  # or collecting the object would kill the program
    try:
        return process.pid, os.dup(process.fd)
    except OSError as error:
        raise SpawnError(str(error)) from None
    finally:
        process.fileobj.close()


def _check_resources() -> None:
    """Raise SpawnError if descriptors or PTYs have run out. ptyprocess would leak a pipe on finding that."""
    if not has_spare_descriptors():
        raise SpawnError("the keeper is out of file descriptors; end some sessions, or raise its `ulimit -n`")
    try:
        for descriptor in os.openpty():
            os.close(descriptor)
    except OSError as error:
        raise SpawnError(f"no PTY is free ({error.strerror}); end some sessions, or raise kernel.pty.max") from None


def _become(request: Spawn, open_file_limit: int) -> None:
    signal.set_wakeup_fd(-1)
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for limit, soft in ({resource.RLIMIT_NOFILE: open_file_limit} | request.soft_limits).items():
        with contextlib.suppress(ValueError, OSError):
            hard = resource.getrlimit(limit)[1]
            within = hard == resource.RLIM_INFINITY or 0 <= soft <= hard
            resource.setrlimit(limit, (soft if within else hard, hard))
    with contextlib.suppress(OSError):  # only root may lower it
        os.setpriority(os.PRIO_PROCESS, 0, request.niceness)
    attributes = termios.tcgetattr(0)
    attributes[0] |= _IUTF8
    termios.tcsetattr(0, termios.TCSANOW, attributes)
    os.umask(request.umask)
    try:
        os.chdir(request.cwd)
        _execute(request)
    except OSError as error:
        missing_interpreter = error.errno == errno.ENOENT and error.filename == request.executable
        reason = "the interpreter that it names does not exist" if missing_interpreter else error.strerror
        raise RuntimeError(reason) from None


def _execute(request: Spawn) -> None:
    try:
        os.execve(request.executable, request.argv, request.env)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
        os.execve(b"/bin/sh", [b"sh", request.executable, *request.argv[1:]], request.env)  # a script with no #!
