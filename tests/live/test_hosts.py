import json
import os
import socket
from pathlib import Path

import pytest
import trio

from tests.support.golem import GOLEMCTL, Golem
from tests.support.system import PATIENCE, Lines, require
from tests.support.top import choose


class Box:
    """Another machine: its own home and daemon, behind a real sshd on loopback."""

    def __init__(self, here, nursery):
        (here.home / "box").mkdir()
        self.here, self.there = here, Golem(here.home / "box", nursery)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    async def start_sshd(self):
        home = self.here.home
        env = " ".join(map("=".join, self.there.env.items()))
        enter = f'echo a login banner; cd {self.there.home}; exec env {env} WHERE=box sh -c "$SSH_ORIGINAL_COMMAND"'
        options = [
            f"ListenAddress=127.0.0.1:{self.port}",
            f"AuthorizedKeysFile={home}/key.pub",
            f"ForceCommand={enter}",
        ]
        options += ["StrictModes=no", "UsePAM=yes", "PidFile=none", f"HostKey={home}/key"]
        self.sshd = await self.here.spawn(require("sshd"), "-De", "-f/dev/null", *(f"-o{option}" for option in options))
        await Lines(self.sshd.stderr).until("listening")


@pytest.fixture
async def box(golem, nursery):
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    await golem.execute(require("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", golem.home / "key")
    box = Box(golem, nursery)
    options = ["HostName=127.0.0.1", f"Port={box.port}", "StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null"]
    options.append("KexAlgorithms=curve25519-sha256")  # the default costs far more CPU for each connection
    ssh = ["ssh", "-F/dev/null", f"-i{golem.home}/key", "-oLogLevel=ERROR", *(f"-o{option}" for option in options)]
    golem.configure(f"[remote]\nhosts = ['box']\nssh = {json.dumps(ssh)}")
    try:
        yield box
    finally:
        with trio.CancelScope(shield=True):
            await box.there.clean_up()


async def test_session_commands_work_through_ssh(golem, box):
    await box.start_sshd()
    await golem.ctl("--host", "box", "run", "-d", "-n", "a", "--", "bash", "--norc", "-i", env={"WHERE": "here"})
    assert await golem.ctl("send", "box:a", "echo $WHERE $PWD", "--wait") == f"box {box.there.home}\n"
    await golem.start("local", "sleep 600")
    assert [(s["name"], s["host"]) for s in await golem.ctl_json("ls")] == [("local", None), ("box:a", "box")]
    terminal = await golem.attach("box:a", shows="echo $WHERE")
    await box.there.kill_daemon()
    while not (await box.there.ctl_json("ls"))[0]["attached"]:
        pass
    await box.there.type("a", b"read -p 'Sure? [y/N] '\r")
    await terminal.until(lambda: terminal.text.endswith("\nSure? [y/N]"))
    await terminal.detach()
    terminal.assert_restored()
    assert "is asking" in await golem.error("--host", "box", "send", "a", "ls", status=3)
    assert "git_push" in await golem.ctl("--host", "box", "tools")


async def test_a_host_that_hangs_is_down_and_is_not_waited_for_twice(golem, box):
    with socket.create_server(("127.0.0.1", box.port)):
        assert "box:  down" in await golem.ctl("ls")
        assert list(golem.locations.folder.glob("*.down-box"))
    assert "cannot reach golemd on box" in await golem.error("--host", "box", "ls")
    await box.start_sshd()
    with trio.fail_after(30):
        while "down" in await golem.ctl("ls"):
            pass


async def test_top_finds_a_host_that_comes_up_and_brings_its_alerts_here(golem, desktop, box):
    top = await golem.terminal(GOLEMCTL, "top", cols=120)
    await top.shows("box: down")
    await box.there.start_agent("a")
    await box.start_sshd()
    await top.shows("box:a")
    await box.there.ctl("send", "a", "ask 2")
    (shown,) = await desktop.until_showing("box:a needs you")
    await top.until(lambda: top.bells)
    await desktop.click(shown, "No")
    await top.until(lambda: "You chose No" in top.text)
    while (await desktop.next_call()).get("actions", shown["actions"]) == shown["actions"]:
        pass
    # The second prompt looks like the first, so the hint may be the old one, and a digit be turned down.
    with trio.fail_after(PATIENCE):
        while "You chose Yes" not in top.text:
            await choose(top, b"1")
            with trio.move_on_after(3):
                await top.until(lambda: "You chose Yes" in top.text)
    await desktop.until_showing()
    assert box.there.heard("chose") == ["No", "Yes"]
