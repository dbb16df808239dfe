import os
import resource

_SPARE_DESCRIPTORS = 16


def raise_open_file_limit() -> int:
    """Allow this process as many descriptors as it may have. Returns the limit it had."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    return soft


def has_spare_descriptors() -> bool:
    """Whether there are enough to start a session, and still to serve the clients that could end one."""
    opened = []
    try:
        for _ in range(_SPARE_DESCRIPTORS):
            opened.append(os.open(os.devnull, os.O_RDONLY))
    except OSError:
        return False
    finally:
        for descriptor in opened:
            os.close(descriptor)
    return True
