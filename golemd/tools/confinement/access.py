"""What may be done with a path. Rules give that for some paths, and the nearest one above any other decides."""

import enum
import os
from pathlib import Path


class Access(enum.IntEnum):
    """In order, from the least to the most."""

    HIDDEN = 0
    REPLACED = 1  # a command has a folder of its own there, as for /tmp
    READABLE = 2
    WRITABLE = 3


Rules = dict[Path, Access]  # by real path


def access_to(path: Path, rules: Rules) -> Access:
    return next((rules[folder] for folder in (path, *path.parents) if folder in rules), Access.READABLE)


def intersect(first: Rules, second: Rules) -> Rules:
    """Return the rules that allow only what both allow."""
    return {path: min(access_to(path, first), access_to(path, second)) for path in first | second}


def real_path(path: Path | str) -> Path:
    return Path(os.path.realpath(path))


def is_socket(path: Path) -> bool:
    try:
        return path.is_socket()
    except OSError:
        return False


def is_kernel_path(path: Path) -> bool:
    """Whether `path` is in /proc or /dev, of which a command gets its own whatever the rules say."""
    return path.parts[1:2] in (("proc",), ("dev",)) and Path("/dev/shm") not in path.parents
