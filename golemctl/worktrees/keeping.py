"""Why a worktree must be kept: it is in use, or something would be lost with it. A check that fails is a reason too."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from golemctl.worktrees.git import git
from golemctl.worktrees.ignored import is_expendable
from golemd.protocol.model import SessionInfo, Worktree
from golemd.protocol.text import one_line

# These are in the worktree's own git folder, and go with it. They may hold a stash, or commits yet to be applied.
_UNFINISHED = {
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase or `git am`",
    "MERGE_HEAD": "a merge",
    "MERGE_AUTOSTASH": "a merge",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "sequencer": "a cherry-pick or revert",
    "BISECT_LOG": "a bisection",
}
_NO_SHORTCUTS = [f"core.{name}=false" for name in ("ignoreStat", "fsmonitor", "sparseCheckout", "splitIndex")]


def reason_to_keep(worktree: Worktree, sessions: Iterable[SessionInfo], daemon: int | None = None) -> str | None:
    """Return why the worktree must stay, or None if it can go. `sessions` are those that remain; `daemon` is a pid."""
    path = Path(worktree.path).resolve()
    try:
        return (
            _in_use(path, sessions, daemon)
            or _unfinished(path)
            or _uncommitted(path)
            or _hidden_changes(path)
            or _other_repository(path)
            or _unmerged(path, worktree.branch)
        )
    except OSError as error:
        return f"it could not be checked for work ({one_line(str(error))})"


def _in_use(path: Path, sessions: Iterable[SessionInfo], daemon: int | None) -> str | None:
    for session in sessions:
        if Path(os.path.realpath(session.cwd)).is_relative_to(path):
            return f"{session.name} uses it"
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):  # it has ended, or is another user's
            # The daemon's process group has the git that counts the changes of a session which has just ended.
            if (pid := int(process.name)) != os.getpid() and os.getpgid(pid) != daemon and _is_within(process, path):
                return f"{one_line((process / 'comm').read_text(errors='replace').strip())} (pid {pid}) uses it"
    return None


def _is_within(process: Path, path: Path) -> bool:
    """Whether the process works in `path` or has a file open there. Raises OSError."""
    for link in (process / "cwd", *(process / "fd").iterdir()):
        with contextlib.suppress(FileNotFoundError):
            if link.readlink().is_relative_to(path):
                return True
    return False


def _unfinished(path: Path) -> str | None:
    own_folder = Path(_ask(path, "rev-parse", "--absolute-git-dir").removesuffix("\n"))
    return next(
        (f"{what} is unfinished in it" for name, what in _UNFINISHED.items() if (own_folder / name).exists()), None
    )


def _uncommitted(path: Path) -> str | None:
    listed = _ask(
        path, "status", "--porcelain", "-z", "--ignored", "--untracked-files=normal", "--ignore-submodules=none"
    )
    entries = filter(None, listed.split("\0"))
    return _first_of(entry[3:] for entry in entries if entry[:2] != "!!" or not is_expendable(path, entry[3:]))


def _hidden_changes(path: Path) -> str | None:
    """Compare each file's content with HEAD, since the index can tell `git status` to pass a file over."""
    options = [word for setting in _NO_SHORTCUTS for word in ("-c", setting)]
    with tempfile.TemporaryDirectory() as folder:
        index = Path(folder) / "index"
        _ask(path, *options, "read-tree", "HEAD", index=index)
        _ask(path, *options, "update-index", "-q", "--refresh", index=index)
        # A sparse checkout lacks files, and a file that is missing holds no work.
        changed = _ask(path, *options, "diff-files", "--name-only", "-z", "--diff-filter=d", index=index)
    return _first_of(filter(None, changed.split("\0")))


def _first_of(names: Iterable[str]) -> str | None:
    return next((f"it has files that are not committed, such as {one_line(name)}" for name in names), None)


def _other_repository(path: Path) -> str | None:
    """Find what git does not look into: a repository at any depth, or files in the folder of a submodule."""
    entries = _ask(path, "ls-files", "--stage", "-z").split("\0")
    submodules = {str(path / entry.partition("\t")[2]) for entry in entries if entry.startswith("160000 ")}
    for folder, folders, files in os.walk(path, onerror=_raise):
        names = folders + files
        if folder != str(path) and (".git" in names or (names and folder in submodules)):
            return (
                f"{one_line(os.path.relpath(folder, path))} in it is a repository or a submodule, which may hold work"
            )
    return None


def _unmerged(path: Path, branch: str) -> str | None:
    # Work that was only pushed is not merged yet. But a branch that has never moved holds none of the session's.
    has_moved = len(_ask(path, "reflog", "--format=%H", f"refs/heads/{branch}").split()) != 1
    others = ("--not", f"--exclude={branch}", "--branches", *[f"--exclude=*/{branch}"] * has_moved, "--remotes")
    if _ask(path, "rev-list", "-1", "HEAD", f"refs/heads/{branch}", *others):
        return "it has commits that are not merged"
    # Only this worktree's own refs and its log of HEAD lead to these.
    tips = _ask(path, "for-each-ref", "--format=%(objectname)", "refs/worktree", "refs/bisect").split()
    tips += re.findall(r"(?m)^checkout: moving from ([0-9a-f]{40,64}) to ", _ask(path, "reflog", "--format=%gs"))
    if left := _ask(path, "rev-list", "-1", "--abbrev-commit", *tips, "--not", "--branches", "--tags", "--remotes"):
        return f"its commit {left.strip()} is on no branch"
    return None


def _ask(path: Path, *arguments: str, index: Path | None = None) -> str:
    """Return git's output. Raises OSError if it fails."""
    if (done := git(path, *arguments, index=index)).returncode:
        raise OSError(done.stderr.strip().removeprefix("fatal: ") or "git failed")
    return done.stdout


def _raise(error: OSError) -> None:
    raise error
