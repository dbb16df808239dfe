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
