"""`focus` with real terminals and window managers. Those beyond X11 are tried where they are installed."""

import json
import os
import shutil

import pytest
import trio

from tests.support.golem import GOLEMCTL
from tests.support.system import PATIENCE, Lines, require

pytestmark = pytest.mark.shared_daemon


def optional(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


async def eventually(golem, *argv, prints):
    with trio.move_on_after(PATIENCE):
        while not prints(printed := (await golem.execute(*argv, status=None)).stdout):
            await trio.sleep(0.05)
    assert prints(printed), printed


async def attached(golem, *names):
    await eventually(
        golem,
        GOLEMCTL,
        "ls",
        "--json",
        prints=lambda text: all(s["attached"] for s in json.loads(text) if s["name"] in names),
    )


@pytest.fixture
async def sessions(golem):
    golem.configure("[alerts]\nterminal = 'false'")
    for name in "ab":
        await golem.start(name, "sleep 600")


@pytest.fixture
async def x11(golem):
    require("xdotool")
    server = await golem.spawn(require("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-noreset")
    golem.env["DISPLAY"] = ":" + await Lines(server.stdout).next()
    manager = await golem.spawn(require("openbox"), "--startup", "echo started")
    await Lines(manager.stdout).until("started")
    yield
    with trio.CancelScope(shield=True):
        server.terminate()  # so that it removes its socket
        await server.wait()


async def test_x11_with_and_without_the_windows_id(golem, sessions, x11):
    await golem.spawn(require("xterm"), "-T", "a", "-e", GOLEMCTL, "attach", "a")
    await golem.spawn("xterm", "-T", "b", "-e", "env", "-u", "WINDOWID", GOLEMCTL, "attach", "b")
    await attached(golem, "a", "b")
    for name in "aba":
        await golem.ctl("focus", name)
        await eventually(golem, "xdotool", "getactivewindow", "getwindowname", prints=f"{name}\n".__eq__)


async def test_a_tab_of_kitty(golem, sessions, x11):
    (tabs := golem.home / "tabs").write_text("".join(f"new_tab {n}\nlaunch {GOLEMCTL} attach {n}\n" for n in "ab"))
    address = f"unix:{golem.home}/kitty"
    options = ("-o", "allow_remote_control=socket-only", "-o", "update_check_interval=0", "--listen-on", address)
    await golem.spawn(optional("kitty"), *options, "--session", str(tabs))
    await attached(golem, "a", "b")
    for name in "ab":
        await golem.ctl("focus", name)
        (window,) = json.loads((await golem.execute("kitty", "@", "--to", address, "ls")).stdout)
        assert [tab["title"] for tab in window["tabs"] if tab["is_focused"]] == [name]


async def test_a_window_under_sway(golem, sessions):
    optional("foot")
    (folder := golem.home / "sway").mkdir(mode=0o700)
    as_user = ("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups") * (os.geteuid() == 0)  # it refuses root
    if as_user:
        golem.home.chmod(0o711)
        os.chown(folder, 65534, 65534)
    golem.env |= {"SWAYSOCK": f"{folder}/ipc", "WAYLAND_DISPLAY": f"{folder}/wayland-1"}
    (config := folder / "config").write_text("xwayland disable")
    headless = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "XDG_RUNTIME_DIR": str(folder)}
    await golem.spawn(*as_user, optional("sway"), "-c", str(config), env=headless)
    await eventually(golem, "swaymsg", "-t", "get_workspaces", prints=lambda text: "focused" in text)
    for name in "ab":
        await golem.execute("swaymsg", "workspace", name)
        await golem.spawn("foot", "-T", f"shows {name}", GOLEMCTL, "attach", name)
        await eventually(golem, "swaymsg", "-t", "get_tree", prints=lambda text, name=name: f"shows {name}" in text)
    await attached(golem, "a", "b")
    for name in "ab":
        await golem.ctl("focus", name)
        assert f"Workspace {name} (focused)" in (await golem.execute("swaymsg", "-pt", "get_workspaces")).stdout


async def test_a_pane_of_zellij(golem, sessions):
    zellij = optional("zellij")
    golem.env["PATH"] += f":{os.path.dirname(zellij)}"  # noqa: PTH120
    (config := golem.home / "config.kdl").write_text("show_startup_tips false\nshow_release_notes false\n")
    pane = f'pane command="{GOLEMCTL}" {{ args "attach" "%s"; }}'
    (layout := golem.home / "layout.kdl").write_text(
        f"layout {{\ntab {{ pane; {pane % 'a'}; }}\ntab {{ {pane % 'b'}; }}\n}}"
    )
    await golem.terminal(zellij, "--config", str(config), "-s", "z", "-n", str(layout))
    try:
        await attached(golem, "a", "b")
        for name in "ba":
            await golem.ctl("focus", name)
            assert f"attach {name}" in (await golem.execute(zellij, "-s", "z", "action", "list-clients")).stdout
    finally:
        await golem.execute(zellij, "kill-session", "z")
