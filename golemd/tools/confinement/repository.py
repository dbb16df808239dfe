"""Where the parts of a git repository are. Git itself is not asked, since it would obey the repository."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from golemd.tools.confinement.access import real_path

_PATH_SETTING = re.compile(r'^\s*path\s*=\s*"?(.+?)"?\s*$', re.MULTILINE)
# An index entry's mode for a submodule, then its owner, size, SHA-1 and flags, and its path.
_GITLINK = re.compile(rb"\0\0\xe0\0(?=.{34}([^\0]+)\0)", re.DOTALL)
_MAX_FILE_BYTES = 2**20


def top_of(root: Path) -> Path | None:
    """Return the top of the working tree that `root` is in."""
    if os.environ.get("GIT_DIR"):
        named = real_path(root / os.environ.get("GIT_WORK_TREE", "."))
        return named if root.is_relative_to(named) else root
    return next((folder for folder in (root, *root.parents) if os.path.lexists(folder / ".git")), None)


def git_folders(entry: Path) -> Iterator[Path]:
    """Yield the folders that hold the settings and the history of the repository whose .git is `entry`.

    The files that point to them may say anything, so a folder counts only if it looks like what it should be.
    """
    own = real_path(entry.parent / (_read(entry).removeprefix("gitdir: ") or entry.name))
    common = real_path(own / _read(own / "commondir"))
    if _read(own / "HEAD") and _read(common / "HEAD") and os.path.isdir(common / "objects"):
        yield from (own, common)
        yield from (store for store in _object_stores(real_path(common / "objects"), set()) if store.parent != common)


def submodules(top: Path) -> Iterator[Path]:
    """Yield the folders of the submodules under `top`, at any depth, also those that are not checked out."""
    for name in _PATH_SETTING.findall(_read(top / ".gitmodules")):
        if top in (folder := top / name).parents and real_path(folder) == folder:  # git follows no link to one
            yield folder
            yield from submodules(folder)


def gitlinks(top: Path) -> Iterator[Path]:
    """Yield the folders that the index takes for submodules. Git enters them even if .gitmodules names none."""
    if (folder := next(git_folders(top / ".git"), None)) and (folder / "index").is_file():
        with contextlib.suppress(OSError):
            names = _GITLINK.findall((folder / "index").read_bytes())
            yield from (path for name in names if top in (path := real_path(top / os.fsdecode(name))).parents)


def included_settings(git_folder: Path) -> list[Path]:
    """Return the files that a repository's settings include, which may lie in its working tree."""
    names = _PATH_SETTING.findall(_read(git_folder / "config"))
    return [Path.home() / name[2:] if name.startswith("~/") else git_folder / name for name in names]


def nested_repositories(root: Path) -> frozenset[Path]:
    """Return the working trees that are one or two levels below `root`. A whole search could take minutes."""
    children = _subfolders(root)
    below = (*children, *(folder for child in children for folder in _subfolders(child)))
    return frozenset(Path(folder) for folder in below if os.path.lexists(f"{folder}/.git"))


def _subfolders(folder: Path | str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return [entry.path for entry in entries if entry.is_dir(follow_symlinks=False) and entry.name != ".git"]
    except OSError:
        return []


def _object_stores(store: Path, seen: set[Path]) -> Iterator[Path]:
    if store not in seen and os.path.isdir(store / "pack") and os.path.isdir(store / "info"):
        seen.add(store)
        yield store
        for line in _read(store / "info" / "alternates").splitlines():
            yield from _object_stores(real_path(store / line), seen)


def _read(file: Path) -> str:
    """Return a regular file's text, or nothing. A named pipe in its place must not block the worker."""
    try:
        if not file.is_file():
            return ""
        with file.open("rb") as opened:
            return os.fsdecode(opened.read(_MAX_FILE_BYTES)).replace("\0", "").strip()
    except OSError:
        return ""
