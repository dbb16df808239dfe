"""A git worktree for one session. It is removed with the session only if nothing in it could be lost."""

import contextlib
import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from golemctl.output import CommandError, warn
from golemctl.worktrees.git import git
from golemctl.worktrees.ignored import copied_patterns, copy_ignored
from golemctl.worktrees.keeping import reason_to_keep
from golemd import paths
from golemd.client import RequestError
from golemd.client.blocking import connect
from golemd.client.caller import working_folder
from golemd.protocol import messages
from golemd.protocol.model import Worktree


@contextlib.contextmanager
def worktree_for(cwd: str | None, branch: str) -> Iterator[tuple[Worktree, str]]:
    """Yield the branch's worktree and the folder to start in. If the daemon refuses the session, tidy it up."""
    worktree, folder = _make_worktree(Path(os.fsdecode(working_folder(cwd))), branch)
    try:
        yield worktree, str(folder)
    except RequestError:
        tidy_up(worktree)
        raise


def _make_worktree(folder: Path, branch: str) -> tuple[Worktree, Path]:
    """Create or reuse the branch's worktree. Return it, and the folder in it that matches `folder`."""
    if not folder.is_dir():
        raise CommandError(f"there is no folder {folder}; create it or give another with --cwd")
    if branch.startswith("-") or "\0" in branch or git(folder, "check-ref-format", f"refs/heads/{branch}").returncode:
        raise CommandError(f"{branch!r} cannot be a branch's name; try one such as fix-login")
    if (found := git(folder, "rev-parse", "--path-format=absolute", "--git-common-dir", "--show-prefix")).returncode:
        raise CommandError(f"{folder} is not in a git repository; run this in one, or leave out --worktree")
    repository, prefix = found.stdout.split("\n")[:2]
    branch, upstream = _local_and_remote(folder, branch)
    project = f"{Path(repository).parent.name}-{hashlib.sha256(os.fsencode(repository)).hexdigest()[:8]}"
    path = paths.xdg_home("XDG_DATA_HOME", ".local/share") / "golemd" / "worktrees" / project / branch
    elsewhere = [] if upstream else [f"refs/remotes/*/{branch}"]
    is_new = not git(folder, "for-each-ref", f"refs/heads/{branch}", *elsewhere).stdout
    if not (path / ".git").exists():
        patterns, start = copied_patterns(), ["--track", upstream] if upstream else []
        how = ["-b", branch, str(path), *start] if is_new else [str(path), branch]
        if (added := git(folder, "worktree", "add", "--quiet", *how)).returncode:
            raise CommandError(f"cannot make a worktree for {branch}: {added.stderr.strip().removeprefix('fatal: ')}")
        copy_ignored(folder, path, patterns)
    return Worktree(str(path), repository, branch, is_new), path / prefix if (path / prefix).is_dir() else path


def _local_and_remote(folder: Path, given: str) -> tuple[str, str]:
    """Return the branch to work on, and for REMOTE/BRANCH the ref that it tracks. Raises CommandError."""
    if not _has_ref(folder, f"refs/heads/{given}"):
        given = re.sub(r"^(?:refs/)?remotes/", "", given)  # as `git branch --all` prints it
    remotes = [remote for remote in git(folder, "remote").stdout.split() if given.startswith(f"{remote}/")]
    if not remotes or _has_ref(folder, f"refs/heads/{given}"):
        return given, ""
    remote = max(remotes, key=len)
    branch, upstream = given.removeprefix(f"{remote}/"), f"refs/remotes/{given}"
    if not _has_ref(folder, upstream) or branch == "HEAD":
        raise CommandError(f"no branch {branch} of {remote} is known here; check its name, or run `git fetch {remote}`")
    tracked = git(folder, "for-each-ref", "--format=%(upstream)", f"refs/heads/{branch}").stdout.strip()
    if _has_ref(folder, f"refs/heads/{branch}"):
        if tracked != upstream:
            raise CommandError(
                f"the branch {branch} here does not track {given}; give --worktree {branch}, or rename it"
            )
        if git(folder, "merge-base", "--is-ancestor", upstream, f"refs/heads/{branch}").returncode:
            warn(f"the branch {branch} here lacks commits of {given}; `git pull` in its worktree gets them")
    return branch, upstream


def _has_ref(folder: Path, ref: str) -> bool:
    return not git(folder, "show-ref", "--verify", "--quiet", ref).returncode


def tidy_up(worktree: Worktree) -> None:
    """Remove the worktree of a session that is gone, or say why it is kept."""
    if not Path(worktree.path).exists():
        return
    with connect() as client:
        sessions = client.request(messages.List(), messages.Sessions).sessions
        daemon = client.request(messages.GetStatus(), messages.Status).pid
    if reason := reason_to_keep(worktree, sessions, daemon) or _remove(worktree):
        warn(f"kept the worktree {worktree.path} of branch {worktree.branch}: {reason}")


def _remove(worktree: Worktree) -> str | None:
    """Remove the worktree, or return why git would not."""
    repository = Path(worktree.repository)
    if (removed := git(repository, "worktree", "remove", worktree.path)).returncode:
        return removed.stderr.strip().removeprefix("fatal: ")
    if worktree.branch_is_new:
        git(repository, "branch", "--delete", worktree.branch)
    return None
