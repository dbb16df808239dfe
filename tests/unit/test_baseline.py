import os
import shutil

import pytest

from golemd.changes.baseline import count_changes, show_changes, take_baseline
from golemd.changes.git import GitError
from golemd.protocol.model import Changes
from tests.support.repositories import git, make_repository


@pytest.fixture
def project(tmp_path):
    return make_repository(tmp_path / "pro:ject")


def take(folder, seconds=60):
    return take_baseline(bytes(folder), folder.parent / "state/baselines/one", seconds)


def patch(baseline):
    return show_changes(baseline, 60, stat_columns=None, colours=None)[0].decode(errors="replace")


def fingerprint(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


@pytest.mark.parametrize("index", [(), ("update-index", "--split-index"), ("sparse-checkout", "set", "--sparse-index")])
def test_commits_and_new_files_count_and_what_was_there_before_does_not(project, index):
    (project / "folder").mkdir()
    (project / "folder/deep.txt").write_text("deep\n")
    git(project, "add", "folder")
    git(project, "commit", "-qm", "Add a folder")
    git(project, *index or ["status"])
    (project / "kept.txt").write_text("a\nb\nbefore\n")
    (project / "notes").write_text("before\n")
    before = fingerprint(project)
    baseline = take(project)
    assert count_changes(baseline, 60) == Changes(0, 0, 0)
    assert fingerprint(project) == before or "--sparse-index" in index
    (project / "kept.txt").write_text("a\nb\nbefore\nafter\n")
    git(project, "rm", "-q", "gone.txt")
    git(project, "commit", "-qam", "Work")
    for name in ("notes", ":(odd) *\n", os.fsdecode(b"\xff"), "ignored.log"):
        with (project / name).open("a") as file:
            file.write("fresh\n")
    assert count_changes(baseline, 60) == Changes(5, 4, 1)
    assert {line for line in patch(baseline).split("\n") if line[1:].isalpha() and line[0] in "+-"} == {
        *("+after", "+fresh", "-old")
    }


def test_nothing_of_the_users_is_written_and_none_of_their_programs_is_run(project, tmp_path):
    git(project, "submodule", "-q", "add", str(make_repository(tmp_path / "library")), "library")
    git(project, "commit", "-qm", "Add the library")
    trap = tmp_path / "trap"
    trap.write_text(f"#!/bin/sh\ntouch {tmp_path}/sprung\ncat\n")
    trap.chmod(0o755)
    (project / ".git/hooks/post-index-change").symlink_to(trap)
    for folder in (project, project / "library"):
        (folder / ".gitattributes").write_text("* filter=trap diff=trap\n")
        (folder / "kept.txt").write_text("c\nd\n")
        for key in ("filter.trap.clean", "diff.trap.textconv", "diff.external", "core.fsmonitor"):
            git(folder, "config", key, str(trap))
    (project / "copy.txt").write_text("old\n")  # its content is among the user's objects already
    before = fingerprint(project)
    baseline = take(project)
    assert fingerprint(project) == before
    (project / "another.txt").write_text("old\n")
    before = fingerprint(project)
    assert count_changes(baseline, 60) == Changes(1, 1, 0) and "+old" in patch(baseline)
    assert fingerprint(project) == before and not (tmp_path / "sprung").exists()


def test_a_file_and_a_folder_that_change_places_count_as_deleted(project):
    (project / "folder").mkdir()
    (project / "folder/deep.txt").write_text("deep\n")
    baseline = take(project)
    shutil.rmtree(project / "folder")
    (project / "folder").write_text("flat\n")
    (project / "kept.txt").unlink()
    (project / "kept.txt").mkdir()
    (project / "kept.txt/inner").write_text("inner\n")
    before = fingerprint(project)
    assert count_changes(baseline, 60) == Changes(4, 2, 3)
    assert fingerprint(project) == before


def test_a_tracked_folder_that_is_a_link_at_the_start(project):
    (project / "folder").mkdir()
    (project / "folder/deep.txt").write_text("deep\n")
    git(project, "add", "folder")
    (project / "folder").rename(project.parent / "elsewhere")
    (project / "folder").symlink_to(project.parent / "nowhere")
    assert count_changes(take(project), 60) == Changes(0, 0, 0)


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_file_that_git_was_told_to_pass_over_counts(project, flag):
    git(project, "update-index", flag, "kept.txt")
    (project / "kept.txt").write_text("a\nb\nbefore\n")
    baseline = take(project)
    (project / "kept.txt").write_text("a\nb\nbefore\nafter\n")
    assert count_changes(baseline, 60) == Changes(1, 1, 0)


def test_a_repository_without_commits_and_a_linked_work_tree(project, tmp_path):
    git(tmp_path, "init", "-q", "empty/a")
    git(project, "worktree", "add", "-q", str(tmp_path / "linked/a"))
    for folder in (tmp_path / "empty/a", tmp_path / "linked/a"):
        baseline = take(folder)
        (folder / "new").write_text("1\n2\n")
        assert count_changes(baseline, 60) == Changes(1, 2, 0)


def test_the_time_limit_is_the_reason_and_leaves_nothing_behind(project, tmp_path):
    with pytest.raises(GitError, match="too large or too slow"):
        take(project, seconds=0)
    assert list(tmp_path.glob("state/baselines/*")) == []
    with pytest.raises(GitError, match="too large or too slow"):
        count_changes(take(project), 0)
