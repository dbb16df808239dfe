import os
import shutil
import signal
import stat
from pathlib import Path

import pytest

import golemctl
import golemd
from golemd.protocol import messages
from tests.support import ordeals
from tests.support.golem import GOLEMCTL
from tests.support.kills.ordeal import Kills
from tests.support.system import Lines, gone, require

FIXTURES = Path(__file__).parents[1] / "fixtures"
TELL = 'echo "args: $*, in $PWD, mark $MARK"; exec sleep 600'


def state_folder(golem):
    return golem.home / ".local/state/golemd/default"


async def test_kills_at_random_moments_lose_and_repeat_no_line_and_no_input(golem):
    await (ordeal := Kills(golem, seed=39)).run(3)
    assert {"daemon", "keeper"} <= set(ordeal.counts["kills"])


async def test_wait_follows_the_daemon_through_a_crash_and_a_new_keeper(golem):
    gate = golem.gate()
    await golem.start("a", "read <gate; read -p 'Sure? '")
    waits = [await golem.spawn(GOLEMCTL, "wait", "a", *how) for how in ([], ["--text", "Sure", "--for", "blocked"])]
    await golem.error("wait", "a", "--timeout", "0.5", status=124)
    await ordeals.kill_keeper(golem)
    await golem.start("b", "true")
    await golem.kill_daemon()
    await gate.open()
    assert [await Lines(wait.stdout).next() for wait in waits] == ["blocked"] * 2


async def test_closing_the_terminal_that_started_the_daemon_changes_nothing(golem):
    terminal = await golem.terminal("bash", "-c", "golemctl run -n a -- cat; true")
    await terminal.until(lambda: b"\x1b[?1004h" in terminal.received)
    before = await golem.status()
    terminal.close()
    await terminal.process.wait()
    assert await golem.ctl("send", "a", "still here", "--wait") == "still here\n"
    assert ((await golem.status()).pid, (await golem.status()).keeper_pid) == (before.pid, before.keeper_pid)


async def test_another_version_takes_over_the_sessions_and_serves_this_client(golem):
    for package in (golemd, golemctl):
        shutil.copytree(Path(package.__file__).parent, golem.home / "new" / package.__name__)
    with (golem.home / "new/golemd/__init__.py").open("a") as version:
        version.write('__version__ = "99.0"\n')
    prompt = await golem.open_dialog("a")
    await golem.explicit_daemon(env={"PYTHONPATH": str(golem.home / "new")})
    assert (await golem.ctl_json("status"))["version"] == "99.0"
    await golem.ctl("answer", "a", "no", "--prompt", prompt.id)
    assert golem.heard("chose") == ["No"]


async def test_after_a_reboot_agents_resume_and_other_programs_wait_to_be_asked(golem):
    (golem.home / "project").mkdir()
    (golem.home / "claude").write_text(f"#!/bin/sh\n{TELL}")
    (golem.home / "claude").chmod(0o755)
    agent = ("--", str(golem.home / "claude"), "--model", "opus", "the first prompt", "--unknown")
    await golem.ctl(
        "run", "-d", "-n", "agent", "--cwd", "project", "-e", "TOKEN=secret-1", *agent, env={"MARK": "secret-2"}
    )
    await golem.ctl("run", "-d", "-n", "ended", *agent)
    await golem.ctl("worker", "-d", "-n", "w")
    await golem.start("script", "echo secret-$((1+2)); sleep 600")
    await golem.ctl("kill", "ended")
    await golem.shows("script", "secret-3")
    await golem.reboot()
    stored = [path for path in (golem.home / ".local").rglob("*") if path.is_file()]
    assert {stat.S_IMODE(path.stat().st_mode) for path in stored} == {0o600}
    assert not any(b"secret-" in path.read_bytes() or b"c2VjcmV0" in path.read_bytes() for path in stored)
    listed = {s["name"]: (s["state"], s["exit_code"], bool(s["exit_reason"])) for s in await golem.ctl_json("ls")}
    assert listed == {"ended": ("exited", 129, False)} | dict.fromkeys(("agent", "w", "script"), ("exited", None, True))
    assert "reboot; `golemctl restart script`" in await golem.ctl("ls")
    assert await golem.ctl("restart", "--all", env={"MARK": "new"}) == "agent\nw\n"
    await golem.shows("agent", f"args: --continue --model opus --unknown, in {golem.home}/project, mark new")
    assert await golem.ctl("restart", "--all") == ""
    await golem.ctl("restart", "script")
    await golem.ctl("shutdown", "--all")
    assert await golem.ctl_json("ls") == []


async def test_state_of_format_one_opens_and_damaged_or_newer_files_are_kept(golem):
    shutil.copytree(FIXTURES / "state-v1", state_folder(golem))
    sessions = state_folder(golem) / "sessions"
    (sessions / f"{'a' * 16}.json").write_text('{"version": 1, "na')
    (sessions / f"{'b' * 16}.json").write_text('{"version": 2}')
    (session,) = await golem.ctl_json("ls")
    assert (session["name"], session["command"], session["cwd"]) == ("claude-api", ["claude", "fix it"], "/srv/api")
    assert session["exit_reason"] == "ended by a reboot"
    assert [(entry["answer"], entry["by"]["via"]) for entry in await golem.ctl_json("history")] == [("Yes", "button")]
    assert (sessions / f"{'a' * 16}.json.corrupt").exists() and "is damaged" in golem.locations.log.read_text()
    await golem.ctl("shutdown", "--all")
    assert (sessions / f"{'b' * 16}.json").read_text() == '{"version": 2}'


@pytest.mark.parametrize(("header", "suffix"), [(b"golemd-out\0\0\x63\0\0\0", ""), (b"nonsense", ".corrupt")])
async def test_stored_output_that_cannot_be_used_is_kept_and_costs_only_the_screen(golem, header, suffix):
    session = await golem.start("a", "cat")
    await golem.kill_daemon()
    journal = golem.locations.output / session.id
    journal.write_bytes(content := header.ljust(5000, b"x"))
    assert await golem.ctl("send", "a", "hello", "--wait") == "hello\n"
    assert journal.with_suffix(suffix).read_bytes() == content


async def test_a_full_disk_gives_one_warning_and_stops_nothing_else(golem):
    if (await golem.execute(require("unshare"), "-rm", "true", status=None)).returncode:
        pytest.skip("mount namespaces are not allowed here")
    script = """
        mkdir small; mount -t tmpfs -o size=256k tmpfs small
        export GOLEMD_SOCKET=$PWD/small/run/c.sock XDG_STATE_HOME=$PWD/small
        golemd & trap 'golemctl shutdown --all; wait' EXIT
        until golemctl status >/dev/null 2>&1; do :; done
        for name in a b; do
            golemctl run -d -n $name -- sh -c 'seq 200000; printf "Name? "; read name; echo hello $name' >/dev/null
            golemctl wait $name --for blocked >/dev/null; golemctl send $name you --wait
        done
        golemctl wait a --for exited >/dev/null; golemctl shutdown
        golemctl screen a | tail -n 1  # its own flood had filled the disk, and made room for its last screen"""
    done = await golem.execute("unshare", "-rm", "bash", "-ec", script)
    assert (done.stdout, done.stderr.count("No space left"), "error" in done.stderr) == ("hello you\n" * 3, 1, False)


async def test_when_both_die_programs_are_hung_up_and_only_a_reboot_takes_their_screens(golem):
    session = await golem.start("a", "echo last words; exec sleep 600")
    await golem.shows("a", "last words")
    await golem.request(messages.Enqueue("a", "secret-message"), messages.Queue)
    await golem.request(messages.Rename("a", "a"))  # returns once all is stored
    status = await golem.status()
    for number, pid in (
        (signal.SIGSTOP, status.pid),
        (signal.SIGKILL, status.keeper_pid),
        (signal.SIGKILL, status.pid),
    ):
        os.kill(pid, number)
    await gone(session.pid)
    (listed,) = await golem.ctl_json("ls")
    assert (listed["state"], await golem.screen("a")) == ("exited", "last words")
    assert "ended with the keeper" in listed["exit_reason"]
    (lost,) = (await golem.request(messages.ReadQueue("a"), messages.Queue)).messages
    assert (lost.text, "queue it again" in lost.problem) == ("", True)
    assert not any(b"secret-" in path.read_bytes() for path in state_folder(golem).rglob("*") if path.is_file())
    await golem.reboot()
    assert await golem.screen("a") == ""
