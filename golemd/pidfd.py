"""Process descriptors. A Python built on old kernel headers, such as conda-forge's, has no functions for them."""

import os
import signal

# These numbers are the same on x86-64 and arm64.
_SYS_PIDFD_SEND_SIGNAL, _SYS_PIDFD_OPEN = 424, 434


def open_pidfd(pid: int) -> int:
    """Returns a descriptor that becomes readable when the process ends. The caller closes it. Raises OSError."""
    return os.pidfd_open(pid) if hasattr(os, "pidfd_open") else _syscall(_SYS_PIDFD_OPEN, pid, 0)


def signal_pidfd(pidfd: int, number: int) -> None:
    """Sends a signal to the descriptor's process. Raises OSError."""
    if hasattr(signal, "pidfd_send_signal"):
        signal.pidfd_send_signal(pidfd, number)
    else:
        _syscall(_SYS_PIDFD_SEND_SIGNAL, pidfd, number, 0, 0)


def _syscall(*arguments: int) -> int:
    import ctypes

    result: int = ctypes.CDLL(None, use_errno=True).syscall(*map(ctypes.c_long, arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
