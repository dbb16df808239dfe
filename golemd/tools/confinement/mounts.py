"""Turning a sandbox's rules into bubblewrap's mounts."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from golemd.tools.confinement.access import Access, Rules, access_to, is_socket, real_path

_MAX_FROZEN_ENTRIES = 500  # each is a mount, and bubblewrap slows down with the square of their number
_LISTENER = re.compile(rb"^\S+ \S+ \S+ 00010000 \S+ \S+ +\d+ (/[^\0\n]*)$", re.MULTILINE)


def mount_options(rules: Rules, more: Sequence[str], stand_in: Callable[[Path], int]) -> list[str]:
    """Return the options that enforce `rules`.

    `more` are further mounts, which may lie in hidden folders. `stand_in` opens what replaces a hidden file.
    """
    top = Path("/")
    options = ["--bind" if access_to(top, rules) is Access.WRITABLE else "--ro-bind", "/", "/"]
    options += ["--dev", "/dev", "--proc", "/proc"]
    last: list[str] = []
    mounts = _mounts(rules)
    listings = _folders_to_freeze(mounts, rules)
    for path in sorted({*mounts, *listings}):  # a folder sorts before what is in it
        name, access = str(path), access_to(path, rules) if path in listings else mounts[path]
        if path in listings:
            options += ["--tmpfs", name, *(word for entry in listings[path] for word in _showing(entry))]
            last += ["--remount-ro", name]
        elif access >= Access.READABLE:
            options += ["--bind-try" if access is Access.WRITABLE else "--ro-bind-try", name, name]
        elif path.is_dir():
            options += ["--tmpfs", name]
            last += ["--remount-ro", name] * (access is Access.HIDDEN)
        else:
            options += ["--ro-bind-data", str(stand_in(path)), name]
    return [*options, *more, *last]


def _mounts(rules: Rules) -> Rules:
    """Return the paths that need a mount of their own."""
    # A command could open such a folder again, and find the path in it unprotected.
    rules = rules | dict.fromkeys(_closed_folders(rules), Access.HIDDEN)
    # A path that has become a link since its rule was made would carry the rule to wherever it leads.
    rules = {path: access for path, access in rules.items() if os.path.exists(path) and real_path(path) == path}
    # The guard lets a command connect to what is on a writable mount, which other programs' sockets must not be.
    rules |= {path: Access.READABLE for path in _listening_sockets() if access_to(path, rules) is Access.WRITABLE}
    mounts: Rules = {}
    for path, access in sorted(rules.items()):
        if path == path.parent or access == access_to(path.parent, rules):
            continue
        mounts[path] = access
        # A mount cannot be renamed, but a folder above it could, and the next command would find it unprotected.
        mounts |= {folder: Access.WRITABLE for folder in path.parents[:-1] if _can_be_renamed(folder, rules)}
    return mounts


def _folders_to_freeze(mounts: Rules, rules: Rules) -> dict[Path, list[Path]]:
    """Return the read-only folders that hold a hidden file, each with those of its entries that have no mount.

    Programs save a file by renaming a new one over it, which takes away a mount on that file. So such a folder is
    rebuilt from its present entries, and the command never sees one that comes later.
    """
    hidden_files = (path for path, access in mounts.items() if access is Access.HIDDEN and not path.is_dir())
    listings = {}
    for folder in {path.parent for path in hidden_files} - {Path("/")}:
        with contextlib.suppress(OSError):
            entries = [entry for entry in folder.iterdir() if entry not in mounts]
            if access_to(folder, rules) is Access.READABLE and len(entries) <= _MAX_FROZEN_ENTRIES:
                listings[folder] = [entry for entry in entries if access_to(entry, rules) >= Access.READABLE]
    return listings


def _showing(entry: Path) -> list[str]:
    """Return the options that show an entry of a rebuilt folder. A broken mount there must not stop the command."""
    with contextlib.suppress(OSError):
        return ["--symlink", str(entry.readlink()), str(entry)]
    return ["--ro-bind-try", str(entry), str(entry)] if os.path.exists(entry) else []


def _can_be_renamed(folder: Path, rules: Rules) -> bool:
    return access_to(folder, rules) is access_to(folder.parent, rules) is Access.WRITABLE


def _listening_sockets() -> Iterator[Path]:
    names = _LISTENER.findall(Path("/proc/net/unix").read_bytes())
    return filter(is_socket, (real_path(os.fsdecode(name)) for name in names))


def _closed_folders(rules: Rules) -> Iterator[Path]:
    """Yield the writable folders that cannot be entered now, and so conceal a path that has a rule."""
    for folder in {folder for path in rules for folder in path.parents}:
        if access_to(folder, rules) is Access.WRITABLE and os.path.isdir(folder) and not os.access(folder, os.X_OK):
            yield folder
