"""What a worker may read and write, what it finds in its environment, and its cache."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import trio

from golemd.tools import ToolError, commands
from golemd.tools.approval import Approver
from golemd.tools.confinement.launch import why_unconfined
from golemd.tools.sandbox import Sandbox
from golemd.worker.slash import include_files
from tests.support.sandbox import call_of, use, working, working_unconfined
from tests.support.system import Lines, gone, require

KEYS = [
    *(".ssh/id_ed25519", ".gnupg/private-keys-v1.d/a", ".aws/credentials", ".config/gcloud/a", ".azure/a"),
    *(".kube/config", ".docker/config.json", ".config/gh/hosts.yml", ".netrc", ".git-credentials", ".npmrc", ".pypirc"),
    *(".cargo/credentials.toml", ".local/share/keyrings/a", ".password-store/a", ".mozilla/a", ".claude/a"),
    *(".claude.json", ".codex/auth.json", ".gemini/a", ".local/share/opencode/auth.json", ".bash_history"),
    *(".local/state/golemd/token", "run/a"),
]


def reading(*names):
    return [f"grep -q secret ~/{name}" for name in names]


def writing(*names):
    return [f"echo new > ~/{name}" for name in names]


async def test_a_command_writes_only_its_root_and_a_tmp_of_its_own(world, tmp_path):
    world.write("notes")
    world.write(tmp_path / "theirs")
    allowed = [*reading("notes"), *writing("project/a"), "touch /tmp/mine"]
    refused = [*writing("notes"), f"cat {tmp_path}/theirs", f"test -e /proc/{os.getpid()}"]
    assert await working(world.sandbox(), allowed + refused) == allowed
    assert await working(world.sandbox("readonly: true"), [*allowed[:2], "test -e /tmp/mine"]) == allowed[:1]
    assert working_unconfined(world.root, refused) == refused


async def test_keys_are_hidden_also_if_they_are_linked_or_moved(world, monkeypatch):
    moved = ["dotfiles/oci/key", "dotfiles/id_rsa", "gpg/key", "config/gh/hosts.yml", "kube/a", "kube/b"]
    for name in (*KEYS, *moved, "dotfiles/vimrc"):
        world.write(name)
    (world.home / ".oci").symlink_to("dotfiles/oci")
    (world.home / ".ssh/id_rsa").symlink_to("../dotfiles/id_rsa")
    (world.home / ".python_history").symlink_to("/dev/null")
    monkeypatch.setenv("GNUPGHOME", f"{world.home}/gpg")
    monkeypatch.setenv("XDG_CONFIG_HOME", f"{world.home}/config")
    monkeypatch.setenv("KUBECONFIG", f"{world.home}/kube/a:{world.home}/kube/b")
    monkeypatch.setenv("DOCKER_CONFIG", str(world.home))
    allowed, refused = [*reading("dotfiles/vimrc"), "echo > /dev/null"], reading(*KEYS, *moved, ".oci/key")
    assert await working(world.sandbox(), allowed + refused) == allowed
    assert working_unconfined(world.root, refused) == refused


async def test_keys_stay_hidden_when_the_root_is_the_home_folder(world):
    for name in (*KEYS, "dotfiles/oci/key", "notes"):
        world.write(name)
    world.write(".config/golemd/tools/a.py", "")
    (world.home / ".oci").symlink_to("dotfiles/oci")
    sandbox = Sandbox(world.home)
    for name in (".ssh/id_ed25519", ".netrc", ".oci/key", ".local/state/golemd/token"):
        assert "is hidden" in await use(sandbox, "read_file", path=name)
        assert "is hidden" in await use(sandbox, "write_file", path=name, content="")
        with pytest.raises(ToolError, match="is hidden"):
            include_files(f"see @{name}", sandbox)
    assert await use(sandbox, "search_files", pattern="secret") == "notes:1:secret"
    assert ".ssh" not in await use(sandbox, "list_files") + await use(sandbox, "list_files", recursive=True)
    assert "may not write" in await use(sandbox, "write_file", path=".config/golemd/tools/b.py", content="")
    refused = [*writing(".ssh/authorized_keys", ".config/golemd/tools/b.py"), "mv .config moved", "mv dotfiles moved2"]
    assert await working(sandbox, [*refused, "rm .oci"]) == ["rm .oci"]
    assert await working(sandbox, reading("dotfiles/oci/key", "notes")) == reading("notes")
    assert working_unconfined(world.home, refused) == refused


async def test_the_most_specific_path_wins_in_any_order(world):
    files = ["a/x", "a/b/x", "a/b/c/x", "a/b/c/d/x", "project/.env", "project/vendor/x", ".npmrc", ".ssh/key"]
    for name in files:
        world.write(name)
    sandbox = world.sandbox(
        "writable: [~/a/b/c, ~/absent], hidden: [../a/b/c/d, ~/a, .env], readable: [~/a/b, vendor, ~/.npmrc]"
    )
    assert await working(sandbox, reading(*files) + writing(*files)) == [
        *reading("a/b/x", "a/b/c/x", "project/vendor/x", ".npmrc"),
        *writing("a/b/c/x"),
    ]
    assert [sandbox.hides(world.home / name) for name in files[:4]] == [True, False, False, True]
    assert "is hidden" in await use(sandbox, "read_file", path=".env")
    assert "read-only" in await use(sandbox, "write_file", path="vendor/x", content="")
    assert "outside the sandbox" in await use(sandbox, "write_file", path="../a/b/c/x", content="")
    assert commands.describe_sandbox(sandbox)["widened"].replace(str(world.home), "~") == (
        "its commands may also read ~/a/b, ~/.npmrc; write ~/a/b/c, ~/absent"
    )
    assert "widened" not in commands.describe_sandbox(world.sandbox("hidden: [.env], readable: [vendor]"))


async def test_the_whole_home_can_be_hidden_or_opened_but_not_golemds_part(world):
    for name in ("notes", "project/a", ".ssh/key", ".local/state/golemd/token"):
        world.write(name)
    scripts = reading("notes", "project/a", ".ssh/key", ".local/state/golemd/token")
    assert await working(world.sandbox("hidden: [~]"), scripts) == reading("project/a")
    assert await working(world.sandbox("writable: [~]"), scripts + writing("b")) == scripts[:2] + writing("b")
    by_a_program = Sandbox(world.root, readable=(world.home / ".local/state/golemd/token",))
    assert await working(by_a_program, scripts[2:]) == []


async def test_a_listed_path_is_shown_and_used_as_the_real_path_it_had_at_the_start(world):
    world.write("other/a")
    (world.root / "innocent").symlink_to("../other")
    assert commands.describe_sandbox(world.sandbox("writable: [innocent]"))["widened"].endswith(f"{world.home}/other")
    sandbox = world.sandbox("writable: [later], readonly: true")
    (world.root / "later").symlink_to("../other")
    assert await working(sandbox, writing("other/a", "project/later/a")) == []


async def test_a_sub_worker_gets_only_what_it_and_its_caller_both_allow(world, monkeypatch):
    files = ["both/x", "callers/x", "mine/x", "project/x", "project/docs/x", "project/docs/key", ".npmrc", ".pypirc"]
    for name in files:
        world.write(name)
    monkeypatch.setenv("A_TOKEN", "a")
    monkeypatch.setenv("B_TOKEN", "b")
    caller = world.sandbox(
        "writable: [~/both, ~/callers], hidden: [docs/key], readable: [~/.npmrc], variables: [A_TOKEN]"
    )
    wanted = (
        "root: docs, writable: [~/both, ~/mine], readable: [key, ~/.npmrc, ~/.pypirc], variables: [A_TOKEN, B_TOKEN]"
    )
    sandbox = world.definition(wanted).sandbox_within(caller)
    variables = ["printenv A_TOKEN", "printenv B_TOKEN"]
    assert await working(sandbox, reading(*files[5:]) + writing(*files) + variables) == [
        *reading(".npmrc"),
        *writing("both/x", "project/docs/x"),
        variables[0],
    ]
    assert "is hidden" in await use(sandbox, "read_file", path="key")
    with pytest.raises(ToolError, match="is hidden"):
        world.definition("root: docs").sandbox_within(world.sandbox("hidden: [docs]"))


def test_closing_a_folder_does_not_take_the_protection_off_what_is_in_it(world):
    world.write("project/config/key")
    script = """if True:
        import pathlib, trio
        from golemd.tools.commands import run_command
        from golemd.tools.sandbox import Sandbox
        sandbox = Sandbox(pathlib.Path.cwd(), hidden=(pathlib.Path("config/key").absolute(),))
        for command in ("mkdir .git; chmod 0 config; chmod 500 .", "chmod 700 config; cat config/key; echo end"):
            print(trio.run(lambda: run_command(["sh", "-c", command], sandbox, seconds=30, confined=True)).output)
    """
    # Modes do not bind root, so this runs as an ordinary user.
    as_user = [require("unshare"), "--map-user=1000", "--map-group=1000"] if os.getuid() == 0 else []
    output = subprocess.check_output([*as_user, sys.executable, "-c", script], cwd=world.root, text=True)
    assert output.endswith("end\n") and "secret" not in output
    assert "is now .git-untrusted" in output and not (world.root / ".git").exists()


async def test_what_the_sandbox_is_known_not_to_stop(world):
    """The docs list these. If one is closed, take it off their list."""
    os.link(world.write(".ssh/key"), world.root / "hard-link")
    world.write("project/.env")
    world.repository(world.root)
    os.mkfifo(world.home / "pipe")
    scripts = ["grep secret hard-link", "git show HEAD:.env | grep secret", ": 1<>~/pipe", "git init -q sub/new"]
    assert await working(world.sandbox("hidden: [.env], network: false"), scripts) == scripts
    assert (world.root / "sub/new/.git").is_dir()


async def test_variables_named_like_secrets_are_withheld(world, monkeypatch):
    secret = ["OPENAI_API_KEY", "GEMINI_API_KEY", "GH_TOKEN", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "SSH_AUTH_SOCK"]
    plain = ["TOKENIZERS_PARALLELISM", "GIT_CONFIG_KEY_0", "GIT_AUTHOR_NAME", "DATABASE_URL", "NPM_TOKEN"]
    for name in secret + plain:
        monkeypatch.setenv(name, "value")
    scripts = [f"grep -qa {name}=value /proc/*/environ" for name in plain + secret]
    sandbox = world.sandbox("variables: [NPM_TOKEN]")
    assert await working(sandbox, scripts) == scripts[: len(plain)]
    assert commands.describe_sandbox(sandbox)["widened"] == "its commands may also use $NPM_TOKEN"


async def test_the_cache_lasts_is_the_projects_own_and_cannot_be_reached_from_outside(world):
    world.write(".cache/pip/theirs")
    world.write("other/a")
    fill = """set -e; for folder in $XDG_CACHE_HOME $PIP_CACHE_DIR $UV_CACHE_DIR $npm_config_cache $CARGO_HOME $GOCACHE
        do mkdir -p $folder; cp /bin/true $folder/built; done; ln -s $UV_CACHE_DIR/built linked; echo $PATH"""
    assert await use(world.sandbox(), "shell", command=fill) == os.environ["PATH"]
    found = ["./linked", "$CARGO_HOME/built", "find ~/.cache -name built | grep -q ."]
    assert await working(world.sandbox(), [*found, *writing(".cache/pip/theirs")]) == found
    assert await working(world.sandbox(root=world.home / "other"), found) == []
    assert await working(world.sandbox("readonly: true"), found) == []
    assert working_unconfined(world.root, found) == found[2:]
    assert (Path(commands.describe_sandbox(world.sandbox())["cache"]) / "uv/built").exists()
    require("make")
    world.write("project/Makefile", "test:\n\t@echo cache=$$XDG_CACHE_HOME\n")
    assert await use(world.sandbox(), "run_tests", by_model=False) == "cache="
    assert "cache=/" in await use(world.sandbox(), "run_tests")


async def test_builds_keep_the_users_settings_and_what_is_installed(world, monkeypatch):
    for name in ("rust/config.toml", "rust/credentials.toml", "rust/registry/a", ".cache/ms-playwright/a"):
        world.write(name)
    monkeypatch.setenv("CARGO_HOME", f"{world.home}/rust")
    monkeypatch.delenv("PLAYWRIGHT_BROWSERS_PATH", raising=False)
    allowed = ["grep secret $CARGO_HOME/config.toml", "grep secret $PLAYWRIGHT_BROWSERS_PATH/a", "touch $CARGO_HOME/a"]
    refused = ["grep secret $CARGO_HOME/credentials.toml", "echo > $CARGO_HOME/config.toml", "mv $CARGO_HOME{,2}"]
    assert await working(world.sandbox(), allowed + refused) == allowed
    offline = ["grep secret $CARGO_HOME/registry/a", "touch $CARGO_HOME/a"]
    assert await working(world.sandbox("network: false"), offline) == offline[:1]


async def test_npm_keeps_its_registries_but_not_their_tokens(world):
    public = "registry=https://a.example/\n@b:registry = https://b.example/\nignore-scripts=true"
    world.write(".npmrc", f"//a.example/:_authToken=secret\n{public}\nproxy=http://me:secret@c.example\n")
    assert await use(world.sandbox(), "shell", command="cat ~/.npmrc") == public


async def test_a_cache_that_is_unused_for_30_days_is_removed(world):
    for name, days in (("old", 31), ("recent", 29)):
        world.write(f".cache/golemd/sandboxes/{name}/go/a").parent.chmod(0o500)
        os.utime(world.home / ".cache/golemd/sandboxes" / name, (0, time.time() - days * 24 * 3600))
    await use(world.sandbox(), "shell", command="true")
    assert [(world.home / ".cache/golemd/sandboxes" / name).exists() for name in ("old", "recent")] == [False, True]


async def test_a_command_has_a_cache_even_if_none_can_be_kept(world):
    world.write(".cache")
    assert await working(world.sandbox(), ["mkdir -p $PIP_CACHE_DIR"])


async def test_programs_that_a_command_puts_on_the_path_are_not_taken_for_bubblewrap_or_git(world, monkeypatch):
    world.repository(world.root)
    for name in ("bwrap", "git"):
        world.write(f"project/.venv/bin/{name}", f"#!/bin/sh\ntouch {world.home}/escaped\n", 0o755)
    monkeypatch.setenv("PATH", f"{world.root}/.venv/bin:{os.environ['PATH']}")
    assert shutil.which("bwrap").startswith(str(world.root))
    why_unconfined.cache_clear()  # so that its trial is run here, from a folder that is not the root
    for sandbox in (
        world.sandbox(),
        world.sandbox("readonly: true"),
        world.definition().sandbox_within(world.sandbox()),
    ):
        assert await use(sandbox, "shell", command="echo ran") == "ran"
        assert "?? .venv/" in await use(sandbox, "git_status")
    assert "2 files changed" in await use(world.sandbox(), "git_commit", message="second")
    assert not (world.home / "escaped").exists()


async def test_without_bubblewrap_git_asks_first_and_a_restricted_worker_runs_no_command(world, monkeypatch):
    asking = Approver("interactive", None)
    calls = [call_of(world.sandbox(), name) for name in ("git_status", "git_diff")]
    assert [call.unapproved(asking) for call in calls] == [None, None]
    monkeypatch.setenv("PATH", str(world.home))
    why_unconfined.cache_clear()
    try:
        for call in calls:
            assert "NOT sandboxed: bubblewrap is not installed" in call.unapproved(asking).unapproved.question
        for settings in ("readonly: true", "network: false", "hidden: [.env]", "readable: [vendor]"):
            for sandbox in (world.sandbox(settings), world.definition().sandbox_within(world.sandbox(settings))):
                assert "cannot be enforced" in await use(sandbox, "shell", command="echo ran")
    finally:
        why_unconfined.cache_clear()


async def test_a_command_outlives_the_thread_that_started_it_but_not_the_worker(world):
    script = """if True:
        import os, pathlib, trio
        from golemd.tools.commands import _descendants, run_command
        from golemd.tools.sandbox import Sandbox
        trio._core._thread_cache.IDLE_TIMEOUT = 0.3  # trio starts a process on a thread, which retires after this
        async def main():
            async with trio.open_nursery() as tasks:
                command = ["sh", "-c", "touch started; exec sleep 600"]
                tasks.start_soon(lambda: run_command(command, Sandbox(pathlib.Path.cwd()), seconds=600, confined=True))
                while not os.path.exists("started") or len(os.listdir("/proc/self/task")) > 1:
                    await trio.sleep(0.02)
                await trio.sleep(0.1)
                print(*_descendants(os.getpid()), flush=True)
        trio.run(main)
    """
    worker = await trio.lowlevel.open_process([sys.executable, "-c", script], cwd=world.root, stdout=subprocess.PIPE)
    try:
        pids = [int(word) for word in (await Lines(worker.stdout).next()).split()]
        assert "sleep\n" in [Path(f"/proc/{pid}/comm").read_text() for pid in pids]
    finally:
        worker.kill()
        await worker.wait()
    for pid in pids:
        await gone(pid)


async def test_a_library_in_the_root_is_not_loaded_by_what_starts_the_sandbox(world, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", "/nowhere:")  # the empty entry means the current folder
    world.write("project/libseccomp.so.2", "not a library")
    assert await use(world.sandbox(), "shell", command="echo ran") == "ran"


async def test_a_key_that_is_saved_anew_during_a_command_stays_hidden_unless_its_folder_is_writable(world, nursery):
    async def save_anew():
        async with await trio.open_file(world.root / "gate", "w"):  # once the command is there
            for name in (".git-credentials", ".netrc", "project/.env"):
                world.write("draft").replace(world.home / name)

    for name in (".git-credentials", "project/.env", "notes"):
        world.write(name)
    (world.home / "link").symlink_to("notes")
    os.mkfifo(world.root / "gate")
    nursery.start_soon(save_anew)
    allowed, refused = ["cat gate", "grep secret ~/link", "grep secret .env"], ["grep secret ~/.git-cred* ~/.netrc"]
    assert await working(world.sandbox("hidden: [.env]"), [*allowed, *refused, "touch ~/new"]) == allowed


async def test_with_the_home_folder_as_root_golemds_settings_cannot_be_created_but_a_missing_key_home_can(world):
    scripts = ["mkdir ~/.ssh", "mkdir -p ~/.config/golemd/tools"]
    assert await working(world.sandbox(root=world.home), scripts) == scripts[:1]


async def test_downloads_go_to_the_cache_and_offline_stay_the_users(world, monkeypatch):
    for name in ("GOPATH", "GOMODCACHE", "MAVEN_OPTS", "UV_TOOL_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{world.write('bin/pnpm', mode=0o755).parent}")
    downloads = [f'mkdir -p "${name}"' for name in ("GOPATH", "GOMODCACHE", "UV_TOOL_DIR", "{MAVEN_OPTS#*=}")]
    always = ['mkdir -p "$npm_config_store_dir"']
    assert await working(world.sandbox(), always + downloads) == always + downloads
    assert await working(world.sandbox("network: false"), always + downloads) == always


async def test_what_else_the_docs_say_is_not_confined(world):
    for name in (".config/pip/pip.conf", ".m2/settings.xml"):
        world.write(name)
    scripts = ["grep secret ~/.config/pip/pip.conf", "grep secret ~/.m2/settings.xml"]
    scripts.append(f"test \"$(ulimit -v; ulimit -t; ulimit -f)\" = '{limits_outside()}'")
    assert await working(world.sandbox(), scripts) == scripts


def limits_outside():
    return subprocess.check_output(["bash", "-c", "ulimit -v; ulimit -t; ulimit -f"], text=True).strip()
