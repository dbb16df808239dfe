import shlex

import pytest

from golemctl.shell.interactive import is_interactive


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("claude", True),
        ("claude 'fix the -p flag'", True),
        ("claude --model doctor", True),
        ("claude -- -p", True),
        ("claude fix mcp", True),
        ("claude --resume", True),
        ("claude hi -p", False),
        ("claude -cp hi", False),
        ("claude --version", False),
        ("claude --model opus mcp list", False),
        ("/opt/claude/bin/claude -h", False),
        ("codex -p work", True),
        ("codex resume --last", True),
        ("codex exec hi", False),
        ("codex -m o3 e hi", False),
        ("gemini -i hi", True),
        ("gemini --prompt=hi", False),
        ("opencode src", True),
        ("opencode run hi", False),
        ("aider main.py", True),
        ("aider main.py --message hi", False),
        ("unknown -p", True),
        ("unknown sub --help", False),
    ],
)
def test_the_profile_says_which_calls_are_interactive(monkeypatch, tmp_path, command, expected):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert is_interactive(shlex.split(command)) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_users_own_profile_counts_however_it_was_saved(monkeypatch, tmp_path, encoding):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (folder := tmp_path / "golemd" / "profiles").mkdir(parents=True)
    (folder / "mine.toml").write_text('not_interactive = ["--once", "-z"]\r\n', encoding)
    assert [is_interactive(["mine", word]) for word in ("--once=1", "-yz", "--twice")] == [False, False, True]
