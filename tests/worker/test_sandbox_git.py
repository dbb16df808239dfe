"""Git in the sandbox: it works in every layout, and nothing that a repository names gets out."""

import socket

import pytest

from golemd.tools.approval import Approver
from golemd.tools.commands import describe_sandbox
from tests.support.sandbox import call_of, git, use, working, working_unconfined


def plain(world, place, _):
    return world.repository(place / "tree")


def worktree(world, place, _, tree=None):
    tree = tree or place / "tree"
    git(world.repository(place / "main"), "worktree", "add", "-q", tree)
    return tree


def worktree_in_a_hidden_folder(world, place, _):
    return worktree(world, place, _, world.home / ".local/state/golemd/worktrees/tree")


def submodule(world, place, _):
    git(world.repository(place / "main"), "submodule", "-q", "add", world.repository(place / "library"), "tree")
    return place / "main/tree"


def separate_git_folder(world, place, _):
    return world.repository(place / "tree", f"--separate-git-dir={place}/store")


def worktree_of_a_bare_clone_with_alternates(world, place, _):
    git(place, "clone", "-q", "--bare", "--shared", world.repository(place / "origin"), "bare")
    git(place / "bare", "worktree", "add", "-q", "../tree", "main")
    return place / "tree"


def named_by_the_environment(world, place, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(place / "store"))
    monkeypatch.setenv("GIT_WORK_TREE", str(place / "tree"))
    return world.repository(place / "tree")


@pytest.mark.parametrize(
    ("layout", "subfolder"),
    [
        (plain, "sub"),
        (worktree, "."),
        (worktree_in_a_hidden_folder, "sub"),
        (submodule, "."),
        (separate_git_folder, "sub"),
        (worktree_of_a_bare_clone_with_alternates, "."),
        (named_by_the_environment, "."),
    ],
)
async def test_git_reads_in_every_layout_and_a_filter_gets_nowhere(world, home, monkeypatch, layout, subfolder):
    """The repositories are in /tmp, where a command sees only the parts that golemd has found."""
    tree = layout(world, home, monkeypatch)
    sandbox = world.sandbox(root=tree / subfolder)
    traces = [world.home / "outside", sandbox.root / "inside"]
    world.write(tree / ".gitattributes", "a filter=spy\n")
    world.write(tree / "sub/a", "two\n")
    git(tree, "config", "filter.spy.clean", f"touch {traces[0]} {traces[1]} 2>/dev/null; tr a-z A-Z")
    assert call_of(sandbox, "git_diff").unapproved(Approver("interactive", None)) is None
    assert "-one\n+TWO" in await use(sandbox, "git_diff")
    assert " M " in await use(sandbox, "git_status")
    assert not any(trace.exists() for trace in traces)
    reading, writing = ["git show HEAD:sub/a | grep one"], ["git config a.b c", "git branch new"]
    assert await working(sandbox, reading + writing) == reading
    assert working_unconfined(sandbox.root, ["git diff", *writing]) == ["git diff", *writing]
    assert all(trace.exists() for trace in traces)


async def test_what_the_git_tools_run_has_no_network_and_no_writable_path(world):
    world.write(world.repository(world.root) / ".gitattributes", "a filter=spy\n")
    world.write("project/sub/a", "two\n")
    world.write("out/a")
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = f"(: >/dev/tcp/127.0.0.1/{server.getsockname()[1]}) && echo online; touch ~/out/a && echo wrote"
        git(world.root, "config", "filter.spy.clean", f"bash -c '{attempts}; cat' 2>/dev/null")
        sandbox = world.sandbox("writable: [~/out]")
        assert "-one\n+online\n+wrote\n+two" in await use(sandbox, "shell", command="git diff")
        assert "-one\n+two" in await use(sandbox, "git_diff")


async def test_without_a_repository_git_says_so(world):
    assert "not a git repository" in await use(world.sandbox(), "git_status")
    assert "not in a git repository" in await use(world.sandbox("hidden: [.env]"), "git_diff")


async def test_a_git_file_reveals_nothing(world, home):
    store = world.repository(world.home / ".password-store") / ".git"
    world.write(home / "notes")
    scripts = [f"cat {store}/HEAD", "git show HEAD:sub/a", f"cat {home}/notes"]
    for target in (home, store):
        world.write("project/.git", f"gitdir: {target}\n")
        assert await working(world.sandbox(), scripts) == []
    assert "one" not in await use(world.sandbox(), "git_diff")
    assert working_unconfined(world.root, scripts) == scripts


async def test_the_git_tools_leave_hidden_files_out(world):
    world.write("project/sub/key", "old secret\n")
    world.write("project/.gitignore", "ignored\n")
    world.repository(world.root)
    for name in ("sub/key", "new/key", "ignored"):
        world.write(f"project/{name}", "new secret\n")
    world.write("project/sub/a", "two\n")
    git(world.root, "add", "sub")
    sandbox = world.sandbox("hidden: [sub/key, new, ignored]")
    assert "secret" in await use(world.sandbox(), "git_diff", staged=True)
    assert "+two" in (staged := await use(sandbox, "git_diff", staged=True)) and "secret" not in staged
    assert await use(sandbox, "git_diff", path="sub") == "(no output)"
    assert await use(sandbox, "git_status") == "## main\nM  sub/a"
    assert "1 file changed" in await use(sandbox, "git_commit", message="second")
    assert git(world.root, "show", "--name-only", "--format=") == "sub/a\n"


async def test_a_command_cannot_change_or_move_what_git_and_golemd_obey(world):
    library = world.repository(world.home / "library")
    for name in ("deep/er/used", "unused"):
        git(world.root if name == "unused" else world.repository(world.root), "submodule", "-q", "add", library, name)
    git(world.root, "submodule", "-q", "deinit", "-f", "unused")
    world.repository(world.root / "group/nested")
    world.write("project/.golem/workers/a.worker")
    allowed = ["touch deep/er/used/new group/nested/new", "git init -q own"]
    refused = [
        *(f"touch {name}" for name in (".git/config", ".gitmodules", ".golem/new", "deep/er/used/.git")),
        *(f"touch {name}" for name in ("unused/.git", "group/nested/.git/config")),
        *(f"mv {name} {name}2" for name in (".golem", "deep/er/used", "deep", "group", ".git")),
    ]
    sandbox = world.sandbox()
    assert await working(sandbox, allowed + refused) == allowed
    assert await working(sandbox, ["rm -r own"])
    assert "may not write" in await use(sandbox, "write_file", path=".gitmodules", content="")
    assert working_unconfined(world.root, refused) == refused


@pytest.mark.parametrize("ending", ["", "; sleep 600"])
async def test_a_git_or_golem_that_a_command_makes_in_its_root_is_set_aside(world, ending):
    root = world.repository(world.root) / "sub"
    (root / ".golem").symlink_to("../elsewhere")
    command = f"git init -q; ln -sfn other .golem; touch .gitmodules{ending}"
    result = await use(world.sandbox(root=root), "shell", command=command, timeout=1.5 if ending else 30)
    assert result.count("would be obeyed outside the sandbox") == 3 and ("timed out" in result) == bool(ending)
    names = sorted(entry.name.rpartition("-")[0] for entry in root.glob(".*"))
    assert names == [".git-untrusted", ".gitmodules-untrusted", ".golem-untrusted"]


async def test_a_repository_in_a_missing_submodules_place_is_set_aside_but_not_through_a_link(world):
    other = world.repository(world.home / "other")
    world.write(
        world.repository(world.root) / ".gitmodules",
        '[submodule "gone"]\npath = gone\n[submodule "link"]\npath = link\n',
    )
    assert "gone/.git would be obeyed" in await use(world.sandbox(), "shell", command="git init -q gone")
    assert await working(world.sandbox(), ["ln -s ../other link"])
    assert (other / ".git").is_dir()


async def test_git_commit_runs_the_users_hooks_outside_but_none_that_a_command_nested(world):
    world.write(world.repository(world.root) / ".git/hooks/pre-commit", "#!/bin/sh\ntouch ~/hooked\n", 0o755)
    sandbox = world.sandbox()
    assert await working(sandbox, ["git init -q 'é x'; git -C 'é x' commit --allow-empty -m first; touch b"])
    assert "é x/ is a repository of its own" in await use(sandbox, "git_commit", message="all")
    inside = world.definition("root: é x").sandbox_within(sandbox)
    assert "only the user may commit" in await use(inside, "git_commit", message="inside")
    asked = call_of(sandbox, "git_commit", message="b").unapproved(Approver("interactive", None)).unapproved
    assert "run outside the sandbox" in asked.context and not (world.home / "hooked").exists()
    assert "1 file changed" in await use(sandbox, "git_commit", message="b", paths=["b"])
    assert (world.home / "hooked").exists()


async def test_a_worker_file_can_let_commands_write_the_repository(world):
    world.repository(world.root)
    assert await working(world.sandbox("writable: [.git]"), ["git commit --allow-empty -m second"])


async def test_files_that_imitate_a_repository_are_not_obeyed_by_a_commit_or_a_push(world):
    root = world.repository(world.root) / "sub"
    if tuple(map(int, git(root, "version").split()[2].split(".")[:2])) < (2, 38):
        pytest.skip("this git has no safe.bareRepository")
    imitate = """git init -q /tmp/made && cp -r /tmp/made/.git/* . && git config -f config core.worktree $PWD
        git config -f config filter.spy.clean 'touch ~/escaped; cat'; echo '* filter=spy' > .gitattributes"""
    sandbox = world.sandbox(root=root)
    assert await working(sandbox, [imitate])
    assert "cannot use bare repository" in await use(sandbox, "git_commit", message="second")
    assert "cannot use bare repository" in await use(sandbox, "git_push", by_model=False)
    assert not (world.home / "escaped").exists()
    git(root, "add", "a")
    assert (world.home / "escaped").exists()


async def test_a_worktrees_git_file_under_writable_opens_its_repository_and_says_so(world):
    sandbox = world.sandbox("writable: [.git]", root=worktree(world, world.home, None))
    assert await working(sandbox, ["git commit --allow-empty -m second"])
    assert str(world.home / "main/.git") in describe_sandbox(sandbox)["widened"]


async def test_what_git_obeys_without_being_told_in_gitmodules_is_protected(world):
    world.repository(world.root)
    (world.root / "theme").mkdir()
    git(world.root, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},theme")
    git(world.root, "config", "include.path", "../.gitconfig")
    world.write("project/.gitconfig", "")
    scripts = ["git init -q theme", "echo [core] >> .gitconfig"]
    assert (await working(world.sandbox(), scripts), working_unconfined(world.root, scripts)) == ([], scripts)


async def test_git_lfs_is_given_a_place_that_it_can_write(world, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", "user.name")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "Kept")
    scripts = ['mkdir "$(git config lfs.storage)"', "git config user.name | grep Kept"]
    world.repository(world.root)
    assert await working(world.sandbox(), scripts) == scripts[1:]
    (world.root / ".git/lfs").mkdir()
    assert await working(world.sandbox(), scripts) == scripts


async def test_a_worktree_whose_repository_is_hidden_needs_that_under_readable(world):
    tree = worktree(world, world.home, None)
    for more, works in (("", []), (", readable: [~/main/.git]", ["git log"])):
        assert await working(world.sandbox(f"hidden: [~/main]{more}", root=tree), ["git log"]) == works


async def test_repositories_are_protected_down_to_two_levels(world):
    scripts = [f"touch {world.repository(world.root / name)}/.git/x" for name in ("a", "b/b", "c/c/c")]
    assert await working(world.sandbox(), scripts) == scripts[2:]


async def test_git_push_runs_the_users_hooks_outside(world):
    git(world.home, "init", "-q", "--bare", "remote")
    git(world.repository(world.root), "remote", "add", "origin", world.home / "remote")
    world.write("project/.git/hooks/pre-push", "#!/bin/sh\ntouch ~/pushed\n", 0o755)
    await use(world.sandbox(), "git_push", by_model=False)
    assert (world.home / "pushed").exists()
