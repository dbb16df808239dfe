import json
import os
import signal

import pytest

from tests.support.golem import GOLEMCTL
from tests.support.shells import SHELLS, Shell, install
from tests.support.terminal import PREFIX

pytestmark = pytest.mark.shared_daemon

REPORT = (
    'python -c "import json, os, sys; print(json.dumps([sys.argv[1:], os.getcwd(), dict(os.environ)]))" "$@" >report'
    "; exit 5"
)
OURS = {"GOLEMD_SOCKET", "GOLEMD_SESSION", "GOLEMD_SESSION_ID", "OSC7577_TOKEN"}


def report(golem):
    return json.loads((golem.home / "report").read_text())


def was_in_session(golem):
    return "GOLEMD_SESSION_ID" in report(golem)[2]


@pytest.mark.parametrize("name", SHELLS)
async def test_an_agent_gets_what_it_would_without_golemd(golem, name):
    install(golem, "claude", REPORT)
    golem.env |= {"TMUX": "/nowhere,1,0", "TMUX_PANE": "%9"}
    shell, arguments = await Shell.start(golem, name), "'two words' '' '*' -- -p --check"
    assert await shell.run(f"X=1 command claude {arguments}") == 5
    plain = report(golem)
    assert await shell.run(f"X=1 claude {arguments}") == 5
    words, folder, env = report(golem)
    assert env.keys() - plain[2].keys() == OURS
    assert [words, folder, {key: value for key, value in env.items() if key not in OURS}] == plain
    assert await golem.sessions() == {}
    for line in ("claude -p hi", "claude | cat", "echo | claude", "claude 2>errors"):
        await shell.run(line)
        assert not was_in_session(golem), line
    assert await shell.run("gemini") == 127


@pytest.mark.parametrize("name", SHELLS)
async def test_aliases_and_functions_of_the_same_name_go_on_working(golem, name):
    golem.configure("[shell]\ncommands = ['my-agent']")
    for program, folder in (("claude", "bin"), ("my-agent", "bin"), ("gemini", "bin"), ("codex", "local")):
        install(golem, program, REPORT, folder)
    own = "function gemini; command gemini own; end" if name == "fish" else "gemini() { command gemini own; }"
    shell = await Shell.start(golem, name, f"alias claude='claude --model x'\nalias codex='~/local/codex -m y'\n{own}")
    await shell.run(
        f"golemctl shell-init {name} | source" if name == "fish" else f'eval "$(golemctl shell-init {name})"'
    )
    for line, words, in_session in (
        ("claude hi", ["--model", "x", "hi"], True),
        ("codex hi", ["-m", "y", "hi"], True),
        ("my-agent", [], True),
        ("gemini", ["own"], False),
    ):
        assert await shell.run(line) == 5
        assert (report(golem)[0], was_in_session(golem)) == (words, in_session)


@pytest.mark.shared_daemon(False)
@pytest.mark.parametrize("name", SHELLS)
async def test_the_agent_runs_after_one_line_if_golemd_cannot(golem, name):
    install(golem, "claude", REPORT)
    broken = install(golem, "golemctl", "echo Traceback >&2; exit 1", "broken")
    golem.configure("[alerts]\nbel = true")
    script = await golem.ctl("shell-init", name)
    (golem.home / "init").write_text(script.replace(GOLEMCTL, str(broken)))
    for init, cause in ((None, "did you mean 'alerts.bell'"), ("cat init", "it does not start")):
        shell = await Shell.start(golem, name, "", init)
        assert not golem.locations.socket.exists()
        assert await shell.run("claude") == 5
        said = shell.terminal.text.rpartition("ended1''.")[2].partition("5 ended1.")[0].replace("\n", "")
        assert said.count("golemctl:") == 1 and cause in said and "Traceback" not in said
        assert not was_in_session(golem)


async def test_what_no_session_can_start_runs_directly(golem):
    install(golem, "claude", "").write_text("echo no first line; exit 6\n")
    install(golem, "codex", 'cat "$1"')
    shell = await Shell.start(golem, "bash")
    assert await shell.run("GOLEMD_SOCKET=/proc/none golemctl shell-run -- claude") == 6
    assert "claude runs without golemd" in shell.terminal.text
    assert await shell.run("codex <(echo sub''stituted)") == 0
    assert "substituted" in shell.terminal.text


async def test_only_an_end_that_was_watched_leaves_no_row(golem):
    install(golem, "claude", "echo started $1; read; exit 3")
    shell = await Shell.start(golem, "bash")
    user, name = shell.terminal, f"claude-{golem.home.name}"
    for number in range(3):
        user.type(b"claude %d\r" % number)
        await user.shows(f"started {number}")
        user.type(PREFIX + b"d")
        await user.until(lambda: user.text.endswith("ready>"))
    await golem.ctl("keys", name, "enter", status=None)
    await golem.reaches(name, "exited")
    later = await golem.attach(f"{name}-2", shows="started 1")
    later.type(b"\r")
    assert await later.exit_status() == 3
    at_shutdown = await golem.attach(f"{name}-3", shows="started 2")
    os.kill((await golem.sessions())[f"{name}-3"].pid, signal.SIGTERM)
    assert await at_shutdown.exit_status() == 143
    assert set(await golem.sessions()) == {name, f"{name}-3"}


async def test_the_rest_of_the_command_line_waits_for_a_real_success(golem):
    install(golem, "claude", "echo started; sleep 600")
    await golem.start("other", "read -p 'Go on? '")
    await golem.reaches("other", "blocked")
    user = (await Shell.start(golem, "bash")).terminal
    user.type(b"claude || echo first $?\r")
    await user.shows("started")
    user.type(PREFIX + b"d")
    await user.shows("first 148")
    user.type(b"claude || echo second $?\r")
    await user.until(lambda: user.text == "started")
    user.type(PREFIX + b"n")
    await user.shows("Go on?")
    user.type(b"\r")
    await user.shows("second 148")
    assert "was left running" in user.text


@pytest.mark.parametrize("name", SHELLS)
async def test_an_alias_that_goes_past_functions_is_led_to_golemd(golem, name):
    for program in ("claude", "codex", "gemini"):
        install(golem, program, REPORT)
    aliases = ("claude='\"$HOME/bin/claude\" x'", "codex='X=1 Y=2 $HOME/bin/codex x'", "gemini='X=1 command gemini x'")
    shell = await Shell.start(golem, name, "\n".join(f"alias {alias}" for alias in aliases))
    for program, variable in (("claude", None), ("codex", "1"), ("gemini", "1")):
        assert await shell.run(f"{program} b") == 5
        assert (report(golem)[0], report(golem)[2].get("X"), was_in_session(golem)) == (["x", "b"], variable, True)
