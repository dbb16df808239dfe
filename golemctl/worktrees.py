"""A git worktree for one session. It is removed with the session only if nothing in it could be lost."""

import hashlib
import os
import subprocess
from pathlib import Path

from golemctl.output import CommandError, warn
from golemd import paths
from golemd.client import Golem
from golemd.protocol.model import Worktree

_REBUILDABLE = {"__pycache__", "node_modules", ".venv", ".mypy_cache", ".pytest_cache", ".ruff_cache", "target"}


def make_worktree(folder: Path, branch: str) -> tuple[Worktree, Path]:
    """Create or reuse the branch's worktree. Return it, and the folder in it that matches `folder`."""
    if branch.startswith("-") or _git(folder, "check-ref-format", f"refs/heads/{branch}").returncode:
        raise CommandError(f"{branch!r} cannot be a branch's name; try one such as fix-login")
    if (found := _git(folder, "rev-parse", "--path-format=absolute", "--git-common-dir", "--show-prefix")).returncode:
        raise CommandError(f"{folder} is not in a git repository; run this in one, or leave out --worktree")
    repository, prefix = found.stdout.split("\n")[:2]
    project = f"{Path(repository).parent.name}-{hashlib.sha256(os.fsencode(repository)).hexdigest()[:8]}"
    path = paths.xdg_home("XDG_DATA_HOME", ".local/share") / "golemd" / "worktrees" / project / branch
    is_new = not _git(folder, "for-each-ref", f"refs/heads/{branch}", f"refs/remotes/*/{branch}").stdout
    if not (path / ".git").exists():
        how = ["-b", branch, str(path)] if is_new else [str(path), branch]
        if (added := _git(folder, "worktree", "add", "--quiet", *how)).returncode:
            raise CommandError(f"cannot make a worktree for {branch}: {added.stderr.strip().removeprefix('fatal: ')}")
    return Worktree(str(path), repository, branch, is_new), path / prefix if (path / prefix).is_dir() else path


def tidy_up(worktree: Worktree) -> None:
    """Remove the worktree of a session that is gone, or say why it is kept."""
    users = [s.name for s in Golem().ls() if Path(s.cwd).is_relative_to(worktree.path)]
    if reason := f"{users[0]} uses it" if users else _remove(worktree):
        warn(f"kept the worktree {worktree.path} of branch {worktree.branch}: {reason}")


def _remove(worktree: Worktree) -> str | None:
    """Remove the worktree if no work would be lost. Otherwise return the reason to keep it."""
    path, repository = Path(worktree.path), Path(worktree.repository)
    if not path.exists():
        return None
    status = _git(
        path, "status", "--porcelain", "-z", "--ignored", "--untracked-files=normal", "--ignore-submodules=none"
    )
    entries = filter(None, status.stdout.split("\0"))
    if status.returncode or any(entry[:2] != "!!" or Path(entry[3:]).name not in _REBUILDABLE for entry in entries):
        return "it has files that are not committed"
    others = ("--not", f"--exclude={worktree.branch}", "--branches", f"--exclude=*/{worktree.branch}", "--remotes")
    unmerged = _git(path, "rev-list", "-1", "HEAD", f"refs/heads/{worktree.branch}", *others)
    if unmerged.returncode or unmerged.stdout:
        return "it has commits that are not merged"
    if (removed := _git(repository, "worktree", "remove", str(path))).returncode:
        return removed.stderr.strip().removeprefix("fatal: ")
    if worktree.branch_is_new:
        _git(repository, "branch", "--delete", worktree.branch)
    return None


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    env = {
        name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    }
    try:
        return subprocess.run(
            ["git", "-C", folder, *arguments],
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="surrogateescape",
            check=False,
        )
    except FileNotFoundError:
        raise CommandError("git is not installed; worktrees need it") from None
