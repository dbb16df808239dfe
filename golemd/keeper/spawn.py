"""Starting one program in a new PTY, as its caller's shell would have."""

import contextlib
import errno
import os
import resource
import signal
import termios
import time
from dataclasses import dataclass
from itertools import pairwise
from typing import NoReturn

from ptyprocess import PtyProcess

from golemd.keeper.limits import has_spare_descriptors
from golemd.keeper.messages import Spawn

_IUTF8 = 0o40000
_MAX_DESCRIPTOR = 1 << 20  # on an old kernel, closing a range takes a call for each


@dataclass
class Launch:
    """A child on its way to becoming the program. Whoever holds this owns its descriptors."""

    request: Spawn
    pid: int
    master: int
    report: int  # a pipe that closes at the exec, or carries the reason why there was none
    deadline: float
    gate: int | None  # while the child is held, a pipe that it waits on

    def close_gate(self, *, proceed: bool) -> None:
        if self.gate is not None:
            with contextlib.suppress(OSError):  # the child has died
                os.write(self.gate, b"!" * proceed)
            os.close(self.gate)
            self.gate = None


def spawn(request: Spawn, open_file_limit: int) -> Launch:
    """Fork, without waiting for the exec, which hangs on a dead mount. Raises OSError."""
    if time.monotonic() >= request.deadline:
        raise OSError("it was too late when the keeper got to it; try again")
    _check_resources()
    report, reporter = os.pipe()
    waiter, gate = os.pipe()
    try:
        # ptyprocess rewrites argv[0], waits for the exec, and lets some errors escape inside the forked child,
        # where they would run our code. So `preexec_fn` does all that can fail, and never returns.
        process = PtyProcess.spawn(
            ["/bin/sh"],
            dimensions=(request.rows, request.cols),
            preexec_fn=lambda: _run_child(request, open_file_limit, reporter, waiter),
            pass_fds=[reporter, waiter],
        )
        process.closed = True  # or collecting the object would kill the program
        with process.fileobj:
            deadline = min(time.monotonic() + request.start_seconds, request.deadline)
            launch = Launch(request, process.pid, os.dup(process.fd), report, deadline, gate)
    except OSError:
        os.close(report)
        os.close(gate)
        raise
    finally:
        os.close(reporter)
        os.close(waiter)
    if not request.hold:
        launch.close_gate(proceed=True)
    return launch


def _check_resources() -> None:
    """Raise OSError if descriptors or PTYs have run out. ptyprocess would leak a pipe on finding that."""
    if not has_spare_descriptors():
        raise OSError("the keeper is out of file descriptors; end some sessions, or raise its `ulimit -n`")
    try:
        for descriptor in os.openpty():
            os.close(descriptor)
    except OSError as error:
        raise OSError(f"no PTY is free ({error.strerror}); end some sessions, or raise kernel.pty.max") from None


def _run_child(request: Spawn, open_file_limit: int, reporter: int, waiter: int) -> NoReturn:
    try:
        # Among these is the pipe that ptyprocess waits on.
        for below, above in pairwise([2, *sorted((reporter, waiter)), min(os.sysconf("SC_OPEN_MAX"), _MAX_DESCRIPTOR)]):
            os.closerange(below + 1, above)
        _prepare(request, open_file_limit)
        if os.read(waiter, 1):  # or the keeper has died
            _become(request)
    except Exception as error:  # noqa: BLE001 (whatever it is, the caller must be told)
        os.write(reporter, (str(error) or type(error).__name__).encode())
    finally:
        os._exit(1)


def _prepare(request: Spawn, open_file_limit: int) -> None:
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


def _become(request: Spawn) -> None:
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
