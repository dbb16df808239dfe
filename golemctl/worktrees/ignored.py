"""A worktree's ignored files: those that it is given, and those that can go with it."""

import filecmp
import os
import shutil
from pathlib import Path

from golemctl.output import CommandError, warn
from golemctl.worktrees.git import git
from golemd.config import ConfigError, load_config

_REBUILDABLE = {"__pycache__", "node_modules", ".venv", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
_BUILT_INTO_TARGET = ("Cargo.toml", "pom.xml", "build.sbt", "project.clj", "target/CACHEDIR.TAG")


def copied_patterns() -> list[str]:
    try:
        return load_config().worktrees.copy
    except ConfigError as error:
        raise CommandError(str(error)) from None


def copy_ignored(folder: Path, worktree: Path, patterns: list[str]) -> None:
    """Copy the ignored files that match `patterns` from the checkout of `folder` into a new worktree."""
    top = Path(git(folder, "rev-parse", "--show-toplevel").stdout.removesuffix("\n") or folder)
    for pattern in patterns:
        listed = git(top, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", f":(glob){pattern}")
        if listed.returncode:
            warn(f"worktrees.copy: {listed.stderr.strip().removeprefix('fatal: ')}; give paths within the repository")
        names = [name for name in listed.stdout.split("\0") if name and not os.path.lexists(worktree / name)]
        # What the branch does not ignore, an agent might commit.
        ignored = set(git(worktree, "check-ignore", "-z", "--stdin", given="\0".join(names)).stdout.split("\0"))
        for name in names:
            try:
                if name not in ignored:
                    raise OSError(0, "that branch does not ignore it")
                for parent in reversed(Path(name).parents):
                    (worktree / parent).mkdir((top / parent).stat().st_mode & 0o777 | 0o700, exist_ok=True)
                if (top / name).is_symlink():
                    (worktree / name).symlink_to((top / name).resolve())
                else:
                    shutil.copy2(top / name, worktree / name)
            except OSError as error:
                warn(f"{name} was not copied to the worktree: {error.strerror}")


def is_expendable(worktree: Path, name: str) -> bool:
    """Whether an ignored file or folder can be built again, or is the same as in the main checkout."""
    path = worktree / name
    if path.is_dir() and (path.name in _REBUILDABLE or (path.name == "target" and _is_built(worktree, path))):
        return True
    main = Path(git(worktree, "worktree", "list", "--porcelain").stdout.partition("\n")[0].removeprefix("worktree "))

    def is_copy(ours: Path, theirs: Path) -> bool:
        if ours.is_symlink():
            return ours.resolve() == theirs.resolve()
        if theirs.resolve().is_relative_to(worktree.resolve()):
            return False
        if ours.is_dir():
            return all(is_copy(child, theirs / child.name) for child in ours.iterdir())
        return filecmp.cmp(ours, theirs, shallow=False)

    try:
        return is_copy(path, main / name)
    except (OSError, RuntimeError):  # the second is a loop of links
        return False


def _is_built(worktree: Path, target: Path) -> bool:
    # The modules of an sbt build have no build file of their own.
    is_of_module = (worktree / "build.sbt").exists() and (target / "streams").is_dir()
    return is_of_module or any((target.parent / sign).exists() for sign in _BUILT_INTO_TARGET)
