"""Worktrees, `doctor`, a missing extra and completions."""

import sys
from pathlib import Path

import pytest

from tests.support import deploy_tool
from tests.support.golem import GOLEMCTL
from tests.support.system import require

GIT = "git -c user.name=Test -c user.email=test@example.org"


@pytest.mark.shared_daemon
@pytest.mark.parametrize(
    ("work", "kept_because"),
    [
        ("mkdir __pycache__; touch __pycache__/x", None),
        (f"touch new; git add new; {GIT} commit -m new; git -C ~/repo merge fix/it", None),
        ("touch new", "not committed"),
        ("touch .env", "not committed"),
        (f"{GIT} commit --allow-empty -m new", "not merged"),
        (f"git checkout --detach; {GIT} commit --allow-empty -m new", "not merged"),
    ],
)
async def test_rm_removes_a_worktree_only_if_nothing_is_lost(golem, work, kept_because):
    require("git")
    start = f"git init -q repo; cd repo; printf '.env\\n__pycache__\\n' >.gitignore; git add .; {GIT} commit -qm first"
    await golem.execute("sh", "-ec", start)
    script = f'test "$(git branch --show-current)" = fix/it; {work}'
    await golem.ctl("run", "-n", "a", "--worktree", "fix/it", "--", "sh", "-ec", script, cwd=golem.home / "repo")
    folder = Path((await golem.sessions())["a"].cwd)
    said = (await golem.execute(GOLEMCTL, "rm", "a")).stderr
    assert (folder.exists(), kept_because in said if kept_because else said == "") == (bool(kept_because), True)
    assert "not in a git repository" in await golem.error("run", "--worktree", "x", "--", "true")


async def test_doctor_names_each_fix_and_sends_a_test_alert(golem, desktop):
    path = golem.configure("[alerts]\nbel = true")
    report = await golem.ctl("doctor", status=1, env={"DBUS_SESSION_BUS_ADDRESS": ""})
    assert [line.split()[1] for line in report.splitlines() if line.startswith("FAIL")] == [
        "config",
        "bus",
        "notification",
    ]
    assert "did you mean 'alerts.bell'" in report and "fix: start one, such as dunst" in report
    assert await golem.ctl("ls", "--format", "{total}") == "0\n" and not golem.locations.socket.exists()
    path.unlink()
    await golem.start("a", "sleep 600")
    report = await golem.ctl("doctor", "--notify")
    assert "test server" in report and ", 1 session, " in report
    await desktop.until_showing("golemd test alert")


@pytest.mark.shared_daemon
async def test_mcp_without_its_extra_names_the_command_of_the_readme(golem):
    without_mcp = "import sys; sys.modules['mcp'] = None; from golemctl.main import main; main()"
    done = await golem.execute(sys.executable, "-c", without_mcp, "mcp", status=1)
    assert "uv tool install '.[mcp]'" in done.stderr


@pytest.mark.shared_daemon
@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
async def test_shells_complete_sessions_tools_and_options(golem, shell):
    golem.configure(Path(deploy_tool.__file__).read_text(), "tools/deploy.py")
    await golem.ctl("service", "install")
    await golem.start("claude-api", "sleep 600")
    share = golem.home / ".local/share"
    setup = {
        "bash": f". {share}/bash-completion/completions/golemctl",
        "zsh": f"fpath+={share}/zsh/site-functions; autoload compinit; compinit -uD",
        "fish": "true",
    }[shell]
    if shell == "fish":
        (share / "fish/generated_completions").mkdir()  # or it starts to read every man page
    terminal = await golem.terminal(require(shell), *{"bash": ["--norc"], "zsh": ["-f"], "fish": []}[shell], cols=200)
    terminal.type(f"{setup}; echo set''up\r".encode())
    await terminal.shows("\nsetup\n")
    for typed, completed in (
        ("attach cl", "attach claude-api"),
        ("tool dep", "tool deploy"),
        ("tool deploy --dr", "--dry-run"),
        ("run --workt", "--worktree"),
    ):
        terminal.type(f"\x15golemctl {typed}\t".encode())
        await terminal.until(lambda completed=completed: terminal.text.endswith(completed))
