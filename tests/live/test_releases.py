"""The two promises, against each release: an upgrade loses no session, and the public interfaces only gain things."""

import fcntl
import json
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
import trio

import golemd
from golemd.client import RequestError
from golemd.protocol import messages
from tests.support import deploy_tool
from tests.support.golem import GOLEMCTL, PROGRAMS
from tests.support.ordeals import kill_keeper
from tests.support.release import Installation, unpack
from tests.support.system import Lines, gone, is_alive

RELEASES = [
    "a18ef92",  # 0.1.0
]

pytestmark = pytest.mark.xdist_group("releases")  # so that each release is unpacked and compiled once

AGENT = ("--", sys.executable, PROGRAMS / "agent.py")
ASKS = ("--", "bash", "-c", "seq 3000; read -p 'Go on? [y/N] ' x; echo said $x; exit 5")
ASKS_BRIEFLY = ("--", "bash", "-c", "echo rm -rf build; read -p 'Go on? [y/N] '")
WORKER_FILE = """---
name: lead
description: It has every key of a worker file.
model: openai:m
tools: [read_file]
workers: [helper]
sandbox: {root: ., readonly: true, network: false}
---
"""
# How to make each command that has --json print it, beside the sessions of `test_no_json_key_or_exit_status_is_lost`.
JSON_COMMANDS = {
    "ls": [],
    "status": [],
    "explain": ["asks"],
    "wait": ["asks"],
    "send": ["cat", "hello", "--wait"],
    "history": [],
    "events": ["asks", "--current"],
    "replay": ["asks.cast"],
    "tools": [],
}
FAILURES = {  # by exit status
    1: ["screen", "nobody"],
    2: ["keys", "cat", "entre"],
    3: ["send", "asks", "hello"],
    124: ["wait", "cat", "--for", "exited", "--timeout", "0"],
}
CLIENT_SCRIPT = """
import golemd
from golemd.client import Golem, RefusedError

with Golem() as client:
    name = client.run(["bash", "--norc", "-i"], env={"N": "42"}, size=(80, 24)).name
    assert client.send(name, "echo $N", wait=True).output == "42"
    prompt = client.send(name, "read -p 'Sure? [y/N] '; sleep 600", wait=True).session.prompt
    try:
        raise SystemExit(client.send(name, "ls"))
    except RefusedError as refusal:
        assert refusal.session.prompt == prompt
    client.answer(name, "no", prompt=prompt.id)
    assert client.interrupt(name).acted
    assert client.wait_until_ready(name).session.state == "idle"
    client.keys(name, "z", "q")
    client.wait(name, text="zq")
    assert "Sure? [y/N] n" in client.screen(name)
    assert [entry.answer for entry in client.history(name)] == ["N"]
    client.kill(name)
    client.rm(name)
    assert client.ls() == []
print(golemd.__version__)
"""


@pytest.fixture(scope="module", params=RELEASES)
def unpacked(request, tmp_path_factory):
    unpack(request.param, source := tmp_path_factory.mktemp("release"))
    return request.param, source


@pytest.fixture
def release(unpacked, tmp_path):
    return Installation(*unpacked, tmp_path / "env")


@pytest.fixture
async def old_ctl(golem, release):
    """Runs the release's golemctl, and returns its output."""

    async def run(*arguments, **options):
        return (await golem.execute(*release.golemctl, *arguments, **options)).stdout

    return run


async def run_each(golem, python, *commands, statuses=None):
    """Runs the commands in turn with that Python's golemctl, and returns their outputs."""
    done = await golem.execute(python, "-P", PROGRAMS / "batch.py", json.dumps(commands, default=str))
    results = json.loads(done.stdout)
    assert [status for status, _ in results] == (statuses or [0] * len(commands)), done.stderr
    return [output for _, output in results]


def key_paths(value, path=""):
    """Every key of a JSON value, at any depth."""
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, f"{path}[]")}
    if isinstance(value, dict):
        return {found for key in value for found in (f"{path}.{key}", *key_paths(value[key], f"{path}.{key}"))}
    return set()


def assert_kept(old, new):
    """Asserts that `new` has all the keys and values of `old`, at any depth. It may have more keys."""

    def trimmed(old, new):
        if isinstance(old, dict) and isinstance(new, dict):
            return {key: trimmed(old[key], new[key]) for key in old.keys() & new.keys()}
        if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            return list(map(trimmed, old, new))
        return new

    assert old and trimmed(old, new) == old


async def test_its_sessions_are_adopted_whole_and_new_ones_start_under_its_keeper(golem, release):
    golem.configure(Path(deploy_tool.__file__).read_text(), "tools/deploy.py")
    gate = golem.gate()
    await run_each(
        golem,
        release.python,
        ("run", "-d", "-n", "dialog", *AGENT),
        ("run", "-d", "-n", "asks", "--size", "50x10", *ASKS),
        ("run", "-d", "-n", "brief", *ASKS_BRIEFLY),
        ("run", "-d", "-n", "idle", "--", "bash", "--norc", "-i"),
        ("run", "-d", "-n", "busy", "--", "bash", "-c", "echo first; read <gate; echo last; exit 7"),
        ("run", "-d", "-n", "ended", "--", "sh", "-c", "echo bye; exit 3"),
        ("worker", "-d", "-n", "worker"),
        ("send", "worker", "/deploy --env production", "--wait"),
        ("send", "dialog", "ask 2", "--wait"),
        ("answer", "dialog", "no"),
    )
    states = dict.fromkeys(("dialog", "asks", "brief", "worker"), "blocked") | {
        "idle": "idle",
        "busy": "working",
        "ended": "exited",
    }
    before = {name: await golem.reaches(name, state) for name, state in states.items()}
    screens = {name: await golem.screen(name, history=True, ansi=True) for name in states}
    listed, history = map(json.loads, await run_each(golem, release.python, ("ls", "--json"), ("history", "--json")))
    old = await golem.status()
    assert old.version.endswith(release.mark)
    assert Path(f"/proc/{old.keeper_pid}/cmdline").read_text().startswith(f"{release.python}\0")

    await golem.explicit_daemon()
    await gone(old.pid)
    assert {name: await golem.screen(name, history=True, ansi=True) for name in states} == screens
    assert_kept(history, await golem.ctl_json("history"))
    # By the time that a new session's question is confirmed, the adopted ones have been looked at afresh.
    await golem.ctl("run", "-d", "-n", "new", *ASKS)
    before["new"] = await golem.reaches("new", "blocked")
    adopted = [session for session in await golem.ctl_json("ls") if session["name"] != "new"]
    # The release's context of "asks" stops at the top of the window. More words need a new id.
    clipped, whole = (next(s["prompt"] for s in sessions if s["name"] == "asks") for sessions in (listed, adopted))
    assert whole["context"].endswith(clipped["context"]) and whole["partial"] and whole["id"] != clipped["id"]
    await golem.ctl("answer", "asks", "yes", "--prompt", clipped["id"], status=3)
    clipped.update(id=whole["id"], context=whole["context"])
    before["asks"] = await golem.reaches("asks", "blocked")
    listed.sort(key=lambda session: session["needs_you"] and session["state"] == "blocked", reverse=True)
    assert_kept(listed, adopted)  # but for the order: a question now comes before an exit
    new = await golem.status()
    assert (new.version, new.keeper_pid) == (golemd.__version__, old.keeper_pid)
    assert f"\nPPid:\t{old.keeper_pid}\n" in Path(f"/proc/{before['new'].pid}/status").read_text()

    asking = ("dialog", "asks", "brief", "worker", "new")
    await run_each(golem, sys.executable, *(("answer", n, "yes", "--prompt", before[n].prompt.id) for n in asking))
    await gate.open()
    assert [(await golem.reaches(name, "exited")).exit_code for name in ("asks", "new", "busy")] == [5, 5, 7]
    assert (await golem.screen("asks", history=True)).splitlines() == [
        *map(str, range(1, 3001)),
        "Go on? [y/N] y",
        "said y",
    ]
    assert (await golem.screen("busy"), golem.heard("chose")) == ("first\nlast", ["No", "Yes"])
    await golem.shows("worker", '"env": "production"')
    assert await golem.ctl("send", "idle", "echo $((6*7))", "--wait") == "42\n"


async def test_its_keeper_makes_no_scopes_and_a_limit_is_never_ignored(golem, old_ctl, manager):
    await old_ctl("run", "-d", "-n", "old", "--", "cat")
    limited = ("run", "-d", "--memory-limit", "1G", "--", "cat")
    assert "`golemctl shutdown` lets the new version take over" in await golem.error(*limited)
    await golem.explicit_daemon()
    assert "the keeper is from an earlier release" in await golem.error(*limited)
    assert (await golem.start("a", ["cat"])).scope is None
    await kill_keeper(golem)  # as `doctor` advises
    assert (await golem.start("b", ["cat"])).scope and (await golem.sessions())["a"].state != "exited"


async def test_a_new_daemon_refuses_to_start_beside_its_keeper_whose_socket_was_deleted(golem, old_ctl):
    await old_ctl("run", "-d", "-n", "old", "--", "sleep", "600")
    keeper, session = (await golem.status()).keeper_pid, (await golem.sessions())["old"]
    await golem.kill_daemon(signal.SIGTERM)
    golem.locations.keeper_socket.unlink()
    try:
        refused = await golem.execute(sys.executable, PROGRAMS / "impatient_daemon.py", status=1)
        assert f"a keeper (pid {keeper}) still holds programs" in refused.stderr and is_alive(session.pid)
    finally:
        os.kill(keeper, signal.SIGTERM)
    await gone(session.pid)


async def test_its_keeper_stalls_on_a_dead_mount_and_what_it_starts_late_is_killed(golem, old_ctl):
    await old_ctl("run", "-d", "-n", "old", "--", "sleep", "600")
    daemon = await golem.spawn(sys.executable, PROGRAMS / "impatient_daemon.py", "brief-starts")
    await (log := Lines(daemon.stderr)).until("serves")
    program = shutil.copy(shutil.which("sleep"), golem.home / "sleep")
    # A lease holds up `exec` as a dead mount does. Its holder gets SIGIO when someone waits.
    with trio.open_signal_receiver(signal.SIGIO) as waiting, program.open() as leased:
        fcntl.fcntl(leased, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        for name, argv in (("late", [program, "600"]), ("next", ["true"])):
            with pytest.raises(RequestError, match="the keeper does not answer"):
                await golem.start(name, argv)
        await anext(waiting)
    await log.until("ending late, which the keeper started too late")
    await log.until("late exited with status 137")
    await golem.request(messages.Kill("old"))


async def test_its_golemctl_and_python_client_work_with_this_daemon(golem, release, old_ctl):
    assert (await golem.status()).version == golemd.__version__
    assert release.mark in await old_ctl("--version")
    assert release.mark in (await golem.execute(release.python, "-c", CLIENT_SCRIPT)).stdout
    terminal = await golem.terminal(*release.golemctl, "run", "-n", "a", *AGENT)
    await terminal.shows("❯")
    assert "1. Yes" in await old_ctl("send", "a", "ask 2", "--wait")
    await terminal.shows("Do you want to proceed?")
    terminal.type(b"2")
    await terminal.shows("You chose Yes, always")
    await terminal.detach()
    terminal.assert_restored()
    assert await old_ctl("wait", "a") == "blocked\n"
    await run_each(golem, release.python, ("answer", "a", "no"), ("rename", "a", "b"))
    assert "Heard 5 characters" in await old_ctl("drive", "b", "--clean", stdin=b"hello\n")
    assert "You chose No" in await old_ctl("screen", "b")
    await run_each(golem, release.python, ("kill", "b"), ("restart", "b"))
    assert (await golem.reaches("b", "idle")).exit_code is None
    await old_ctl("shutdown", "--all")
    assert not golem.locations.socket.exists()


async def test_its_stored_files_open_after_a_reboot(golem, release, old_ctl, model):
    golem.env |= model.env
    (golem.home / ".golem/tools").mkdir(parents=True)
    shutil.copy(deploy_tool.__file__, golem.home / ".golem/tools")
    (golem.home / "lead.worker").write_text(WORKER_FILE)
    (golem.home / "helper.worker").write_text("---\n---\n")
    await run_each(
        golem,
        release.python,
        ("trust",),
        ("worker", "lead.worker", "-d", "-n", "worker"),
        ("run", "-d", "-n", "ended", *ASKS),
        ("run", "-d", "-n", "live", "-e", "A=b", "--size", "50x10", "--", "sh", "-c", "stty size; sleep 600"),
    )
    await golem.reaches("ended", "blocked")
    await old_ctl("answer", "ended", "yes")
    await golem.reaches("ended", "exited")
    await old_ctl("send", "worker", "one", "--wait")
    before, history = await golem.sessions(), json.loads(await old_ctl("history", "--json"))
    assert (await golem.status()).version.endswith(release.mark)

    await golem.reboot()
    release.upgrade()  # a stored worker's command names that installation's Python
    assert await old_ctl("--version") == f"golemctl {golemd.__version__}\n"
    after = await golem.sessions()
    assert {name: (s.id, s.command, s.cwd, s.size, s.worker) for name, s in after.items()} == {
        name: (s.id, s.command, s.cwd, s.size, s.worker) for name, s in before.items()
    }
    assert {name: (s.state, s.exit_code, bool(s.exit_reason)) for name, s in after.items()} == {
        "worker": ("exited", None, True),
        "ended": ("exited", 5, False),
        "live": ("exited", None, True),
    }
    assert_kept(history, await golem.ctl_json("history"))
    assert await golem.ctl("restart", "--all") == "worker\n"
    await golem.ctl("restart", "live")
    await golem.shows("live", "10 50")
    assert json.loads(await golem.ctl("tool", "deploy", "--env", "staging"))["env"] == "staging"
    await golem.ctl("send", "worker", "two", "--wait")
    assert model.requests[-1].turns == [("user", "one"), ("assistant", "Noted."), ("user", "two")]


async def test_trusted_projects_of_format_one_open_and_are_kept(golem):
    folder, file = golem.home / ".golem/tools", golem.home / ".local/state/golemd/trusted.json"
    for path in (folder, file.parent):
        path.mkdir(parents=True)
    shutil.copy(deploy_tool.__file__, folder)
    stored = (Path(__file__).parents[1] / "fixtures/trusted-v1.json").read_text()
    # The digest covers the files' paths, so in another folder the entry is found and no longer matches.
    file.write_text(stored.replace("file:///srv/api", golem.home.as_uri()))
    assert "have changed since you trusted them" in (await golem.execute(GOLEMCTL, "tools")).stderr
    file.write_text(stored)
    await golem.ctl("trust")
    assert_kept(json.loads(stored)["folders"], json.loads(file.read_text())["folders"])


async def test_no_command_flag_setting_message_route_or_exported_name_is_lost(golem, release):
    await golem.status()
    old, new = [
        json.loads((await golem.execute(python, "-P", PROGRAMS / "interfaces.py")).stdout)
        for python in (release.python, sys.executable)
    ]
    assert old["version"].endswith(release.mark) and new["version"] == golemd.__version__
    kinds = {line.split()[0] for line in old["offers"]}
    assert kinds == {"command", "flag", "config", "profile", "protocol", "route", "export"}
    lost = sorted(set(old["offers"]) - set(new["offers"]))
    assert not lost, "\n".join(lost)
    required = {(owner, name) for owner in old["demands"] for name in new["demands"].get(owner, ())}
    assert sorted((owner, name) for owner, name in required if name not in old["demands"][owner]) == []
    with_json = {line.split()[2] for line in old["offers"] if line.endswith(" --json")}
    assert with_json <= set(JSON_COMMANDS), "add the release's new commands to JSON_COMMANDS"


async def test_no_json_key_or_exit_status_is_lost(golem, release):
    golem.configure(Path(deploy_tool.__file__).read_text(), "tools/deploy.py")
    await golem.start("cat", ["cat"])
    await run_each(
        golem,
        sys.executable,
        ("run", "-d", "-n", "asks", "--record", "asks.cast", *AGENT),
        ("send", "asks", "ask 2", "--wait"),
        ("answer", "asks", "no"),
    )
    await golem.reaches("asks", "blocked")

    async def printed_keys(python):
        commands = [(name, *words, "--json") for name, words in JSON_COMMANDS.items() if name != "events"]
        statuses = [0] * len(commands) + list(FAILURES)
        outputs = await run_each(golem, python, *commands, *FAILURES.values(), statuses=statuses)
        printed = {words[0]: output for words, output in zip(commands, outputs, strict=False)}
        events = await golem.spawn(python, "-P", "-m", "golemctl", "events", *JSON_COMMANDS["events"], "--json")
        printed["events"] = await Lines(events.stdout).next()  # it never ends
        return {name: key_paths(list(map(json.loads, output.splitlines()))) for name, output in printed.items()}

    old, new = await printed_keys(release.python), await printed_keys(sys.executable)
    for command in JSON_COMMANDS:
        assert old[command] and sorted(old[command] - new[command]) == [], command
