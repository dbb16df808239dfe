import pytest

from golemd.config import ConfigError
from golemd.detect.process import Process
from golemd.detect.profiles.loading import load_profiles
from golemd.detect.profiles.profile import find_profile
from tests.support.stage import BOX, Stage


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("claude --resume", "claude"),
        ("/home/u/.local/share/claude/versions/2.1.0", "claude"),
        ("node --no-warnings /usr/lib/node_modules/@google/gemini-cli/dist/index.js", "gemini"),
        ("npx -y @openai/codex@latest", "codex"),
        ("/venv/bin/python3.12 /venv/bin/aider", "aider"),
        ("uvx aider-chat", "aider"),
        ("env A=1 opencode", "opencode"),
        ("vim claude", None),
        ("bash -c claude", None),
        ("git commit -m codex", None),
    ],
)
def test_a_program_is_known_however_it_was_started(tmp_path, command, name):
    profile = find_profile(load_profiles(tmp_path), [Process(tuple(command.split()))])
    assert (profile and profile.name) == name


def test_a_users_file_overrides_key_by_key(tmp_path):
    (tmp_path / "claude.toml").write_bytes(b"\xef\xbb\xbf[working]\r\ntitle = 'busy'\r\n")
    (claude,) = [profile for profile in load_profiles(tmp_path) if profile.name == "claude"]
    assert (claude.working.title, claude.working.footer, claude.interrupt) == ("busy", "esc to interrupt", ["esc"])


def test_a_users_profile_changes_the_verdict(tmp_path):
    (tmp_path / "mine.toml").write_text("[working]\nfooter = 'brewing'\n[blocked]\nscreen = '^Sign here'")
    stage = Stage(command="mine", profiles=load_profiles(tmp_path))
    assert stage.draw(BOX + "\nbrewing", wait=5).state == "working"
    assert stage.draw("Sign here please").prompt.question == "Sign here please"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[working]\ntitel = 'x'", "did you mean 'working.title'"),
        ("[idle]\nscreen = '('", "idle.screen is not an RE2 pattern"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, complaint):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(ConfigError, match=rf"mine\.toml.*{complaint}"):
        load_profiles(tmp_path)
