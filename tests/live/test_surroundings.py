"""What a program needs in order to keep working: an ssh agent, its branch, its ignored files and its PATH."""

import socket
import subprocess
from pathlib import Path

import pytest
import trio

from tests.live.test_clients import McpClient
from tests.live.test_hosts import box  # noqa: F401
from tests.support.golem import GOLEMCTL
from tests.support.repositories import git, make_repository
from tests.support.shells import install
from tests.support.system import PATIENCE

pytestmark = pytest.mark.shared_daemon


async def test_a_program_reaches_the_agent_that_attached_last_and_then_the_one_before(golem):
    async def reaches(name):
        with trio.fail_after(PATIENCE):
            while link.resolve().name != name:
                await trio.sleep(0.03)

    for name in ("desk", "laptop", "onlooker"):
        with socket.socket(socket.AF_UNIX) as agent:
            agent.bind(str(golem.home / name))
    golem.env["SSH_AUTH_SOCK"] = str(golem.home / "desk")
    await golem.start("a", "echo $SSH_AUTH_SOCK ready; sleep 600")
    link = Path((await golem.shows("a", "ready")).split()[0])
    await reaches("desk")
    for name, options in (("laptop", ()), ("onlooker", ("--read-only",)), ("gone", ())):
        golem.env["SSH_AUTH_SOCK"] = str(golem.home / name)
        await (await golem.attach("a", *options, shows="ready")).detach()
        await reaches("laptop")
    (golem.home / "laptop").unlink()
    await reaches("desk")
    await golem.ctl("run", "-d", "-n", "b", "-e", "SSH_AUTH_SOCK=/own", "--", "printenv", "SSH_AUTH_SOCK")
    await golem.shows("b", "/own")


async def test_attach_tells_the_folder_and_detach_takes_it_back(golem):
    await golem.start("a", r"printf '\e]7;file://box/first\a\e]7;file://box/a;b\e\\ready'; sleep 600")
    await golem.shows("a", "ready")
    terminal = await golem.attach("a", shows="ready")
    await terminal.detach()
    told = [part.partition(b"\x1b")[0].decode() for part in terminal.received.split(b"\x1b]7;")[1:]]
    assert told == ["file://box/a;b", f"file://{socket.gethostname()}{golem.home}"]


@pytest.fixture
async def clone(golem):
    up = make_repository(golem.home / "up", ignored=".env\nsecrets/\n*.log\n")
    git(up, "checkout", "-qb", "topic")
    git(up, "commit", "-qm", "Theirs", "--allow-empty")
    git(up, "checkout", "-q", "-")
    git(golem.home, "clone", "-q", "up", "mine")
    return golem.home / "mine"


async def test_a_worktree_tracks_a_remote_branch(golem, clone):
    await golem.ctl("run", "-d", "-n", "a", "--worktree", "origin/topic", "--", "true", cwd=clone)
    folder = (await golem.sessions())["a"].cwd
    assert git(folder, "status", "-sb") == "## topic...origin/topic\n"
    assert git(folder, "log", "-1", "--format=%s") == "Theirs\n"
    assert "git fetch origin" in await golem.error("run", "--worktree", "origin/nothing", "--", "true", cwd=clone)
    await golem.reaches("a", "exited")
    await golem.ctl("rm", "a")
    assert not Path(folder).exists()
    await golem.ctl("run", "-d", "--worktree", "remotes/origin/topic", "--", "true", cwd=clone)
    git(clone, "branch", "--unset-upstream", "topic")
    assert "does not track" in await golem.error("run", "--worktree", "origin/topic", "--", "true", cwd=clone)


@pytest.mark.parametrize(("work", "is_kept"), [("true", False), ("echo new >>secrets/key", True)])
async def test_a_worktree_gets_the_listed_ignored_files_and_is_kept_if_they_change(golem, clone, work, is_kept):
    golem.configure("[worktrees]\ncopy = ['.env', 'secrets/', 'notes.txt']")
    (clone / "secrets").mkdir(mode=0o700)
    for name in (".env", "secrets/key", "build.log", "notes.txt"):
        (clone / name).write_text(name)
    (clone / ".env").chmod(0o600)
    await golem.ctl("run", "-n", "a", "--worktree", "fix", "--", "sh", "-c", work, cwd=clone)
    folder = Path((await golem.sessions())["a"].cwd)
    assert git(folder, "ls-files", "--others").split() == [".env", "secrets/key"]
    assert [(folder / name).stat().st_mode & 0o777 for name in (".env", "secrets")] == [0o600, 0o700]
    await golem.ctl("rm", "a")
    assert folder.exists() == is_kept


async def test_mcp_runs_with_an_environment_and_a_worktree(golem, clone):
    client = McpClient(await golem.spawn(GOLEMCTL, "mcp", stdin=subprocess.PIPE))
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    await client.request("initialize", **hello)
    await client.notify("notifications/initialized")
    command = ["sh", "-c", "echo $COLOUR on $(git branch --show-current)"]
    started = await client.call("run", command=command, name="a", cwd=str(clone), env={"COLOUR": "red"}, worktree="fix")
    assert started["worktree"]["branch"] == "fix"
    await golem.shows("a", "red on fix")
    assert "not in a git repository" in await client.call("run", command=command, worktree="fix")


@pytest.mark.shared_daemon(False)
async def test_a_program_on_another_host_gets_the_path_of_a_login(golem, box):  # noqa: F811
    there = box.there
    install(there, "only-here", "echo found $1", "tools")
    (there.home / ".bash_profile").write_text("echo noise; case $- in *i*) PATH=$HOME/tools:$PATH;; esac")
    there.env["SHELL"] = "/bin/bash"
    make_repository(there.home / "repo")
    await box.start_sshd()
    await golem.ctl("--host", "box", "run", "-d", "-n", "a", "--", "only-here", "directly")
    await there.shows("a", "found directly")
    await golem.ctl(
        "--host", "box", "run", "-d", "-n", "b", "--cwd", "repo", "--worktree", "x", "--", "only-here", "too"
    )
    await there.shows("b", "found too")
    await golem.ctl("wait", "box:a", "box:b", "--for", "exited")
    await golem.ctl("rm", "box:b", "box:a")
    assert await there.sessions() == {}


async def test_a_terminal_that_gets_the_focus_takes_its_size_back(golem):
    # No trap: bash drops a SIGWINCH that comes while it handles the one before.
    await golem.start("a", 'echo ready; while sleep 0.1; do b=$(stty size); [ "$a" = "$b" ] || echo $b; a=$b; done')
    own = await golem.attach("a", shows="ready", cols=100, rows=30)
    await (await golem.attach("a", shows="20 60", cols=60, rows=20)).detach()
    while (await golem.sessions())["a"].attached > 1:
        pass
    own.type(b"\x1b[I")
    await own.until(lambda: own.text.endswith("20 60\n30 100"))
