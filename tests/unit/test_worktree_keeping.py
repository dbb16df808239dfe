"""What `rm` finds in a worktree that `git status` calls clean."""

import os
import subprocess

import pytest

from golemctl.worktrees.keeping import reason_to_keep
from golemd.protocol.model import Worktree
from tests.support.repositories import git, make_repository

COMMIT = "git commit -q --allow-empty -m new"
MERGED = "git commit -qm new; git branch merged"


@pytest.fixture
def worktree(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    repository = make_repository(tmp_path / "repository", ignored="node_modules\ntarget\n")
    with (repository / ".git/config").open("a") as config:
        config.write("[user]\nname = Test\nemail = test@example.org\n")
    git(repository, "worktree", "add", "-q", "-b", "topic", tmp_path / "topic")
    (tmp_path / "link").symlink_to(tmp_path)
    return Worktree(str(tmp_path / "link/topic"), str(repository / ".git"), "topic", True)


@pytest.mark.parametrize(
    ("work", "reason"),
    [
        ("mkdir node_modules target; touch node_modules/x target/CACHEDIR.TAG", None),
        (f"touch build.sbt; mkdir -p a/target/streams; touch a/b a/target/streams/x; git add .; {MERGED}", None),
        ("git sparse-checkout set --no-cone kept.txt", None),
        ("git update-index --skip-worktree kept.txt; touch kept.txt", None),
        ("git checkout -q --detach; git checkout -q topic; echo x >>kept.txt; git stash -q", None),
        (f"{COMMIT}; {COMMIT}er --amend; git branch merged", None),
        ("git update-index --skip-worktree kept.txt; echo x >>kept.txt", "such as kept.txt"),
        ("git update-index --assume-unchanged kept.txt; echo x >>kept.txt", "such as kept.txt"),
        ("echo x >>kept.txt; GIT_SEQUENCE_EDITOR='sed -i 1ibreak' git rebase -qi --autostash --root", "a rebase"),
        (f"git checkout -q --detach; {COMMIT}; git checkout -q topic", "is on no branch"),
        (f"{COMMIT}; git update-ref refs/worktree/saved HEAD; git reset -q HEAD~", "is on no branch"),
        ("mkdir target; touch target/results.csv", "such as target/"),
        ("git init -q node_modules/fork", "node_modules/fork in it is a repository"),
        (f"git update-index --add --cacheinfo 160000,{'1' * 40},sub; {MERGED}; mkdir sub; touch sub/x", "submodule"),
        ("echo nonsense >.git", "could not be checked"),
    ],
)
def test_it_is_kept_exactly_if_something_would_be_lost(worktree, work, reason):
    subprocess.run(["sh", "-ec", work], cwd=worktree.path, check=True, capture_output=True)
    found = reason_to_keep(worktree, [])
    assert reason in (found or "") if reason else found is None


@pytest.mark.parametrize("use", ["cd topic", "exec 3<topic/kept.txt"])
def test_it_is_kept_while_any_process_uses_it(worktree, tmp_path, use):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["sh", "-c", f"{use}; echo; read line"], cwd=tmp_path, process_group=0, **pipes) as user:
        user.stdout.readline()
        assert reason_to_keep(worktree, []) == f"sh (pid {user.pid}) uses it"
        assert reason_to_keep(worktree, [], daemon=user.pid) is None
    assert reason_to_keep(worktree, []) is None
