import socket
from pathlib import Path

import pytest

from golemd.protocol.model import AlertEvent
from tests.support.golem import GOLEMCTL
from tests.support.shells import SHELLS, install, shell_command
from tests.support.terminal import PREFIX
from tests.support.tmux import tmux_server

pytestmark = pytest.mark.shared_daemon

BASH = ("bash", "--norc", "-i")
ASK = "read -p 'Go on? [y/N] ' x; sleep 600"
SNIPPET = Path(__file__).parents[2] / "contrib" / "tmux" / "golemd.conf"


@pytest.mark.parametrize("shell", SHELLS)
async def test_the_whole_round(golem, desktop, shell):
    golem.configure(f"[alerts]\ntyping_seconds = 0\nterminal = ['sh', '-c', 'touch {golem.home}/opened']")
    gate = golem.gate()
    install(golem, "claude", "echo started; read <gate; read -p 'Proceed? [y/N] ' x; [ $x = y ] && exit 7")
    await golem.start("other", "echo elsewhere; sleep 600")
    name, status = f"claude-{golem.home.name}", "$status" if shell == "fish" else "$?"
    async with tmux_server(golem, *shell_command(golem, shell)) as tmux:
        user = await tmux.attach("main")
        await user.shows("ready>")
        user.type(b"claude\r")
        await user.shows("started")
        await tmux("new-window", GOLEMCTL, "attach", "other", ";", "new-window", "-n", "work", *BASH)
        await tmux.until_windows(name, "other", "work*")
        await gate.open()
        (shown,) = await desktop.until_showing(f"{name} needs you")
        await tmux.until_windows(f"{name}!", "other", "work*")
        await desktop.click(shown, "Open")
        await tmux.until_windows(f"{name}*", "other", "work")
        await user.shows("Proceed?")
        user.type(b"y\r")
        await user.shows("ready>")
        user.type(f"echo status={status}\r".encode())
        await user.shows("status=7")
        await tmux.until_windows(f"{shell}*", "other", "work")
    await desktop.until_showing()
    assert list(await golem.sessions()) == ["other"]
    assert not (golem.home / "opened").exists()


async def test_a_window_gets_its_own_name_back_whichever_pane_leaves_last(golem):
    own = "-a #S \\ é;"
    for name in "ab":
        await golem.start(name, f"echo this is {name}; sleep 600")
    async with tmux_server(golem, *BASH) as tmux:
        await tmux("rename-window", "--", "-a ##S \\ é\\;", ";", "split-window", *BASH)
        (before,) = await tmux.windows()
        assert before.replace("\\\\", "\\") == own + "*"
        for pane, name in (("%0", "a"), ("%1", "b")):
            await tmux.enter(pane, f"golemctl attach {name}")
            await tmux.until_windows(f"{name}*")
        await golem.ctl("rename", "a", "renamed")
        await tmux.until_windows("renamed*")
        for pane, left in (("%0", "b*"), ("%1", before)):
            await tmux("send-keys", "-t", pane, "C-\\", "C-d")
            await tmux.until_windows(left)
        assert await tmux("show-options", "-w") == "automatic-rename off"


async def test_a_name_that_the_user_gives_meanwhile_stays(golem):
    await golem.start("a", "sleep 600")
    async with tmux_server(golem, "sh", "-c", "golemctl attach a; echo back; sleep 600") as tmux:
        user = await tmux.attach("main")
        await tmux.until_windows("a*")
        await tmux("rename-window", "mine")
        user.type(PREFIX + b"d")
        await user.shows("back")
        assert await tmux.windows() == ["mine*"]


async def test_a_terminal_that_only_inherits_the_pane_leaves_it_alone(golem):
    golem.configure(f"[alerts]\nterminal = ['sh', '-c', 'touch {golem.home}/opened']")
    await golem.start("a", "echo ready; sleep 600")
    async with tmux_server(golem, "-n", "first", *BASH) as tmux:
        await tmux.attach("main")
        await tmux("new-window", "-n", "second", *BASH)
        # It provides a terminal of its own, as an emulator that is started from a pane does.
        emulator = "import os, pty, sys; p, m = pty.fork(); p or os.execvp(sys.argv[1], sys.argv[1:]); os.wait()"
        await tmux.enter("%0", f"python -c '{emulator}' golemctl attach a")
        while not (await golem.sessions())["a"].attached:
            pass
        await golem.ctl("focus", "a")
        assert await tmux.windows() == ["first", "second*"]
        assert (golem.home / "opened").exists()


async def test_focus_crosses_sessions_and_relays_and_ends_at_the_users_command(golem):
    script = f'echo "$GOLEMD_SESSION $XDG_ACTIVATION_TOKEN $TERM" >{golem.home}/focused'
    golem.configure(f"[alerts]\nfocus_command = '{script}'")
    await golem.start("api", f"echo ready; {ASK}")
    await golem.reaches("api", "blocked")
    async with tmux_server(golem, "-n", "home", *BASH) as tmux:
        user = await tmux.attach("main")
        await tmux(
            "new-session", "-d", "-s", "far", "-n", "relayed", "script", "-qc", "golemctl attach api", "/dev/null"
        )
        await tmux("split-window", "-t", "far", *BASH, ";", "new-window", "-t", "far", "-n", "last", *BASH)
        while not (await golem.sessions())["api"].attached:
            pass
        await golem.ctl("focus", env={"XDG_ACTIVATION_TOKEN": "granted"})
        await user.shows("Go on?")
        assert await tmux("list-clients", "-F", "#{session_name} #{pane_id}") == "far %1"
        assert (golem.home / "focused").read_text() == "api granted xterm-256color\n"
        await tmux.enter("%2", "golemctl doctor | grep -A1 click")
        await user.shows("brings up the pane by tmux, then the window by alerts.focus_command")


async def test_the_snippet_has_a_status_line_a_popup_and_a_key(golem):
    await golem.start("api", ASK)
    await golem.reaches("api", "blocked")
    async with tmux_server(golem, "-n", "home", *BASH, config=SNIPPET) as tmux:
        await tmux("source-file", str(SNIPPET))
        assert (await tmux("show-options", "-gv", "status-right")).count("golemctl") == 1
        user = await tmux.attach("main")
        await user.shows(" api ")
        for _ in range(2):  # the second time there is a window to go to
            user.type(b"\x02a")
            await tmux.until_windows("home", "api*")
            await tmux("select-window", "-t", "home")
        await user.until(lambda: "Go on?" not in user.text)
        user.type(b"\x02g")
        await user.shows("Go on?")
        assert "┌" in user.text
        user.type(b"q")
        await user.until(lambda: "┌" not in user.text)  # the popup takes the keys until its frame has gone
        await golem.ctl("kill", "api")
        user.type(b"\x02a")
        await user.shows("no session needs you")


async def test_the_key_goes_round_the_questions_and_passes_a_muted_one(golem):
    for name in ("muted", "a", "b"):
        await golem.start(name, ASK)
        await golem.reaches(name, "blocked")
    await golem.ctl("mute", "muted")
    async with tmux_server(golem, "-n", "home", *BASH, config=SNIPPET) as tmux:
        user = await tmux.attach("main")
        await user.shows("1 muted")
        for windows in (("a*",), ("a", "b*"), ("a*", "b")):
            user.type(b"\x02a")
            await tmux.until_windows("home", *windows)


async def test_a_hidden_pane_rings_the_real_terminal_and_follows_a_new_login(golem):
    golem.configure("[alerts]\ntyping_seconds = 0")
    for name in ("old", "new"):
        with socket.socket(socket.AF_UNIX) as agent:
            agent.bind(str(golem.home / name))
    gate, golem.env["SSH_AUTH_SOCK"] = golem.gate(), str(golem.home / "old")
    follow = "until [ $SSH_AUTH_SOCK -ef new ]; do sleep 0.1; done"
    await golem.start("a", f"read <gate; {follow}; read -p $(basename $(readlink $SSH_AUTH_SOCK))?")
    async with tmux_server(golem, GOLEMCTL, "attach", "a") as tmux:
        await tmux.until_windows("a*")
        await tmux("new-session", "-d", "-s", "other", *BASH)
        golem.env["SSH_AUTH_SOCK"] = str(golem.home / "new")
        user = await tmux.attach("other")
        await gate.open()
        await user.until(lambda: user.bells)
        assert (await golem.sessions())["a"].prompt.question == "new?"


async def test_an_exit_in_a_hidden_window_flags_that_one_and_a_click_goes_there(golem, desktop):
    golem.configure("[alerts]\nmin_turn_seconds = 0\nterminal = 'false'")
    gate = golem.gate()
    await golem.start("a", "read <gate; exit 3")
    await golem.start("other", "sleep 600")
    async with tmux_server(golem, "-n", "own", "sh", "-c", "golemctl attach a; sleep 600") as tmux:
        await tmux.attach("main")
        await tmux("new-window", GOLEMCTL, "attach", "other", ";", "new-window", "-n", "work", *BASH)
        await tmux.until_windows("a", "other", "work*")
        await gate.open()
        (shown,) = await desktop.until_showing("a exited")
        await tmux.until_windows("own!", "other", "work*")
        await desktop.click(shown, "Open")
        await tmux.until_windows("own*", "other", "work")


async def test_the_key_keeps_the_last_screen_of_an_exit_up(golem):
    async with golem.events() as events:
        await golem.start("a", "echo last words; exit 1")
        await events.next(AlertEvent)
    async with tmux_server(golem, "-n", "home", *BASH, config=SNIPPET) as tmux:
        user = await tmux.attach("main")
        user.type(b"\x02a")
        await user.until(lambda: "last words" in user.text and "status 1" in user.text)
        user.type(b"\r")
        await tmux.until_windows("home*")
