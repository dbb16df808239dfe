import os
import socket
import subprocess
from pathlib import Path

import pytest

from golemd.paths import Locations
from golemd.tools import ToolContext, ToolError, flags, trust
from golemd.tools.approval import Approver
from golemd.tools.call import Call
from golemd.tools.confinement.launch import why_unconfined
from golemd.tools.loading import load_tools
from golemd.tools.sandbox import Sandbox
from golemd.web.access import Access
from golemd.worker.slash import complete_command, include_files, parse_command
from tests.support import deploy_tool
from tests.support.deploy_tool import deploy
from tests.support.system import require


@pytest.fixture
def root(tmp_path, model):
    (tmp_path / "project" / ".git").mkdir(parents=True)
    (tmp_path / "secret").write_text("hidden\n")
    (tmp_path / "project" / "out").symlink_to(tmp_path)
    (tmp_path / "project" / "link").symlink_to(tmp_path / "secret")
    (tmp_path / "project" / "inner").symlink_to(".git")
    return tmp_path / "project"


async def run(root, tool, /, by_model=True, **arguments):
    call = Call(load_tools(root).tools[tool], arguments, ToolContext(Sandbox(root), by_model))
    return await call.run(Approver("approve-all", None))


def test_fields_and_schema_come_from_the_struct():
    assert [(f.flag, f.kind, f.required, f.default, f.description, f.options) for f in deploy.info.fields] == [
        ("--env", "select", True, None, "Where to", ["staging", "production"]),
        ("--version", "text", False, None, "", []),
        ("--dry-run", "boolean", False, False, "", []),
        ("--offset", "number", False, 0, "", []),
    ]
    assert (deploy.schema["type"], deploy.schema["required"]) == ("object", ["env"])
    assert complete_command("/de", [deploy.info]) == ["/deploy"]
    assert complete_command("/t deploy --d", [deploy.info]) == ["--dry-run"]
    assert complete_command("/deploy --env p", [deploy.info]) == ["production"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ('--version "a b" --dry-run', {"version": "a b", "dry_run": True}),
        ("--version=a=b --offset -5", {"version": "a=b", "offset": -5}),
        ("--version '' --dry-run=no", {"version": "", "dry_run": False}),
        ("--version= --no-dry-run", {"version": "", "dry_run": False}),
        ("--version 007", {"version": "007"}),
        ('--version "open', "unclosed quote"),
        ("--version --dry-run", "--version needs a value"),
        ("--offset nan", "give a number"),
        ("--env prod", "one of staging, production"),
        ("--dry", "did you mean --dry-run?"),
    ],
)
def test_flags(typed, expected):
    def parse():
        return flags.parse_flags(deploy.info, parse_command(f"/deploy --env staging {typed}").words).values

    if isinstance(expected, dict):
        assert parse() == {"env": "staging", **expected}
    else:
        with pytest.raises(ToolError, match=expected):
            parse()


@pytest.mark.parametrize("path", ["../secret", "out/secret", "link", "sub/../../secret", "/etc/passwd"])
async def test_no_path_leads_out_of_the_sandbox(root, path):
    for tool, more in (
        ("read_file", {}),
        ("write_file", {"content": ""}),
        ("search_files", {"pattern": "."}),
        ("list_files", {}),
    ):
        assert "outside the sandbox" in (await run(root, tool, path=path, **more)).text
    with pytest.raises(ToolError, match="outside the sandbox"):
        include_files(f"see @{path}", Sandbox(root))
    assert (await run(root, "search_files", pattern="hidden")).text == "(no match)"


@pytest.mark.parametrize("path", [".git/config", ".golem/tools/x.py", "inner/hooks/x", "sub/.git/config", ".GIT/x"])
async def test_git_and_golem_folders_are_not_written(root, path):
    assert "may not write" in (await run(root, "write_file", path=path, content="")).text


async def test_an_edit_keeps_how_the_file_was_saved_and_does_not_follow_a_hard_link(root):
    (root / "a").write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\ncaf\xe9\r\ntwo\r\n")
    (root / "a").chmod(0o751)
    assert "2 times" in (await run(root, "edit_file", path="a", old="two", new="2")).text
    await run(root, "edit_file", path="a", old="one\ntwo", new="1\n2")
    assert ((root / "a").read_bytes(), (root / "a").stat().st_mode & 0o777) == (
        b"\xef\xbb\xbf1\r\n2\r\ncaf\xe9\r\ntwo\r\n",
        0o751,
    )
    assert (await run(root, "search_files", pattern="^two$")).text == "a:4:two"
    os.link(root.parent / "secret", root / "hard")
    await run(root, "write_file", path="hard", content="changed")
    assert (root.parent / "secret").read_text() == "hidden\n"


def test_mentions_include_files_and_leave_other_at_signs_alone(root):
    (root / "a.txt").write_text("one")
    message, missing = include_files("see @a.txt, ask me@x.org about @staticmethod and @b.txt", Sandbox(root))
    assert (message.endswith('<file path="a.txt">\none\n</file>'), missing) == (True, ["b.txt"])
    assert parse_command("/etc/hosts is wrong") is None


async def test_the_shell_is_bounded_in_time_and_output(root):
    assert (
        "started\n[timed out after 1 s" in (await run(root, "shell", command="echo started; sleep 600", timeout=1)).text
    )
    flood = await run(root, "shell", command="seq 500000; exit 3")
    assert flood.state == "failed" and flood.text.endswith("500000\n[exit status 3]") and len(flood.text) < 25_000
    assert (await run(root, "shell", command="sleep 600 & cat; echo done")).text.endswith("done")


async def test_the_shell_writes_only_the_root_and_cannot_reach_the_socket_or_the_token(root, monkeypatch):
    # The machine is asked, and not golemd, or a fault in golemd's own trial would skip the test.
    isolation = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid", "--unshare-ipc"]
    if subprocess.run([require("bwrap"), *isolation, "true"], capture_output=True).returncode:
        pytest.skip("bubblewrap does not work here")
    assert why_unconfined() is None
    (root / "run").mkdir()
    monkeypatch.chdir(root / "run")
    monkeypatch.setenv("GOLEMD_SOCKET", str(root / "run" / "c.sock"))
    monkeypatch.setenv("XDG_STATE_HOME", str(root / "state"))
    token = Access(Locations(), pytest.fail).token
    assert token not in (await run(root, "shell", command="cat state/*/*/*")).text
    with socket.socket(socket.AF_UNIX) as control:
        control.bind("c.sock")
        script = 'touch ok .git/x ../escaped; test -S "$GOLEMD_SOCKET" || echo "no socket, key=$OPENAI_API_KEY."'
        assert (await run(root, "shell", command=script)).text.endswith("no socket, key=.")
    assert [path.exists() for path in (root / "ok", root / ".git/x", root.parent / "escaped")] == [True, False, False]


async def test_without_bubblewrap_the_shell_says_so(root, monkeypatch):
    (root / "bin").mkdir()
    monkeypatch.setenv("PATH", str(root / "bin"))
    why_unconfined.cache_clear()
    try:
        assert (await run(root, "shell", command="echo hi")).text == "[not sandboxed: bubblewrap is not installed]\nhi"
    finally:
        why_unconfined.cache_clear()


async def test_git_from_status_to_push(root):
    def git(*arguments):
        return subprocess.check_output([require("git"), "-C", root, *arguments], text=True)

    git("init", "-qb", "main")
    git("init", "-q", "--bare", "../remote")
    git("config", "user.name", "Test")
    git("config", "user.email", "test@example.org")
    (root / "a").write_text("one\n")
    assert "?? a" in (await run(root, "git_status")).text
    assert (await run(root, "git_commit", message="--amend $(x)", paths=["a"])).state == "done"
    (root / "a").write_text("two\n")
    assert "-one\n+two" in (await run(root, "git_diff")).text
    assert (await run(root, "git_push", remote="../remote")).state == "denied"
    assert (await run(root, "git_push", by_model=False, remote="../remote")).state == "done"
    assert git("--git-dir=../remote", "log", "--format=%s", "main") == "--amend $(x)\n"


@pytest.mark.parametrize("by_model", [True, False])
async def test_run_tests_needs_approval_only_from_a_model(root, by_model):
    require("make")
    (root / "Makefile").write_text("test:\n\t@echo 3 passed\n")
    call = Call(load_tools(root).tools["run_tests"], {}, ToolContext(Sandbox(root), by_model))
    assert bool(call.unapproved(Approver("interactive", None))) == by_model
    assert (await call.run(Approver("approve-all", None))).text.endswith("3 passed")


async def test_project_tools_run_only_while_they_are_as_trusted(root):
    folder = root / ".golem" / "tools"
    folder.mkdir(parents=True)
    (folder / "a.py").write_bytes(b"\xef\xbb\xbf" + Path(deploy_tool.__file__).read_bytes().replace(b"\n", b"\r\n"))
    (folder / "b.py").write_text(
        "import asyncio\nfrom golemd.tools import tool\n@tool\nasync def nap(): return await asyncio.sleep(0, 'up')"
    )
    (folder / "c.py").write_text("\n1 / 0")
    assert "deploy" not in load_tools(root).tools and "are not trusted" in load_tools(root).problems[0]
    trust.set_trust(folder, trust.read_sources(folder))
    assert "deploy" in load_tools(root).tools and "c.py:2: ZeroDivisionError" in load_tools(root).problems[0]
    assert (await run(root, "nap")).text == "up"
    (folder / "d.py").write_text("")
    assert "deploy" not in load_tools(root).tools and "have changed" in load_tools(root).problems[0]
