"""A scope for each session, under a real user manager: how it is made, what it shows, and what `kill` ends in it."""

import contextlib
import json
import os
import re
import shutil
import signal
import sys

import pytest
import trio

from golemd.client import Golem as Client
from golemd.client import RequestError
from golemd.protocol import messages
from golemd.protocol.model import AlertEvent, Caller
from tests.support.golem import GOLEMCTL
from tests.support.ordeals import kill_keeper
from tests.support.system import children, eventually, gone, is_alive, require
from tests.support.user_manager import unit_of

INHERITED = "grep -E 'Sig(Blk|Ign)|Umask' /proc/self/status; cat /proc/$$/limits; ls /proc/self/fd; env | cut -d= -f1"
HOG = f"{sys.executable} -Sc 'b\"x\" * (200 << 20)'"


@pytest.fixture
def memory_controller(shared_manager):
    if not shared_manager.has_memory_controller:
        pytest.skip("the memory controller is not in cgroup v2 on this machine")


@pytest.fixture
def no_memory_controller(shared_manager):
    if shared_manager.has_memory_controller:
        pytest.skip("this machine has the memory controller")


async def pids_of(golem, name):
    """The numbers that a session has printed before the word `ready`."""
    return [int(word) for word in (await golem.shows(name, "ready")).split() if word.isdigit()]


async def exit_alert(golem, name, end):
    async with golem.events(name) as events:
        await end()
        return await events.next(AlertEvent)


async def test_a_program_is_in_its_scope_before_it_forks_and_inherits_what_it_would_without(golem, shared_manager):
    script = f"{INHERITED}; echo ready; read"
    assert (await golem.start("bare", script)).scope is None
    shared_manager.lend_to(golem)
    session = await golem.start("scoped", script)
    assert await golem.shows("scoped", "ready") == await golem.shows("bare", "ready")
    assert unit_of(session.pid) == session.scope and str(session.pid) in children((await golem.status()).keeper_pid)
    assert shared_manager.show(session.scope, "Description") == "golemd session scoped"

    async with trio.open_nursery() as tasks:
        for number in range(8):
            tasks.start_soon(golem.start, f"s{number}", "grep -o 'golemd-session.*' /proc/self/cgroup; echo ready")
    for number in range(8):
        ended = await golem.reaches(f"s{number}", "exited")
        assert (await golem.screen(ended.name)).split() == [ended.scope, "ready"] and ended.id in ended.scope
    await eventually(lambda: shared_manager.systemctl("list-units", "--all", "golemd-session-*").count(".scope") == 1)


async def test_memory_and_cpu_are_listed_also_by_the_next_daemon_and_keeper(golem, manager):
    busy = "import time\nkept = b'x' * (40 << 20)\nwhile time.process_time() < 0.2: pass\ninput('ready')"
    session = await golem.start("a", f'{sys.executable} -Sc "{busy}"; exit')
    await golem.shows("a", "ready")
    await kill_keeper(golem)
    await golem.start("b", ["cat"])
    await golem.kill_daemon()
    listed = {each["name"]: each for each in await golem.ctl_json("ls")}
    assert listed["a"]["scope"] == session.scope == unit_of(session.pid)
    assert listed["b"]["memory"] < 40 << 20 < listed["a"]["memory"] < 80 << 20
    assert listed["b"]["cpu_seconds"] < 0.2 <= listed["a"]["cpu_seconds"]

    top = await golem.terminal(GOLEMCTL, "top", cols=120)
    await top.shows("0%")
    assert "MEM   CPU" in (screen := top.text) and re.search(r" a .* [4-7]\dM +\d+%", screen), screen

    report = (await golem.execute(GOLEMCTL, "doctor", status=None)).stdout
    assert re.search(r"ok +scopes", report), report
    assert re.search(rf"{'ok' if manager.has_memory_controller else 'warn'} +memory limits", report), report


async def test_a_manager_that_hangs_restarts_or_refuses_loses_no_start(golem, manager):
    await golem.start("first", ["cat"])
    with manager.stopped():
        assert [(await golem.start(name, ["cat"])).scope for name in ("a", "b")] == [None, None]
    assert "a gets no scope, because the systemd user manager does not answer" in golem.locations.log.read_text()
    await eventually(lambda: scope_of_a_start(golem))

    os.kill(manager.pid, signal.SIGRTMIN + 25)  # daemon-reexec, without waiting for it
    started = [await golem.start(f"r{number}", ["cat"]) for number in range(3)]
    assert all(is_alive(each.pid) and each.scope in (None, unit_of(each.pid)) for each in started)
    await eventually(lambda: scope_of_a_start(golem))

    (rule := manager.units / "golemd-session-.scope.d").mkdir()
    try:
        (rule / "refuse.conf").write_text("[Unit]\nAssertPathExists=/nonexistent\n")
        manager.systemctl("daemon-reload")
        assert (refused := await golem.start("refused", ["cat"])).scope is None and is_alive(refused.pid)
    finally:
        shutil.rmtree(rule)
        manager.systemctl("daemon-reload")
    assert "refused gets no scope, because the systemd user manager refused" in golem.locations.log.read_text()


async def scope_of_a_start(golem):
    return (await golem.start(None, ["true"])).scope


@pytest.mark.parametrize("victim", ["pid", "keeper_pid"])
async def test_a_held_child_never_starts_once_its_daemon_or_keeper_has_died(golem, manager, victim):
    status = await golem.status()
    run = messages.Run([b"/bin/touch", b"started"], bytes(golem.home), Caller({})).with_memory_limit(1 << 30)
    with manager.stopped():
        async with golem.client() as client:
            await client.send(run)
            (child,) = await eventually(lambda: children(status.keeper_pid))
            os.kill(getattr(status, victim), signal.SIGKILL)
            await gone(int(child))
    await golem.ctl("ls")
    assert not (golem.home / "started").exists() and await golem.sessions() == {}


async def test_kill_ends_what_every_run_has_left_behind_and_nothing_of_another_session(golem, manager):
    golem.configure("[sessions]\nkill_grace_seconds = 0.3\n")
    script = """
        nohup sleep 600 &>/dev/null & echo $!
        (setsid sleep 600 & echo $!)
        trap '' HUP TERM; setsid sleep 600 & echo $!; trap - HUP TERM
        setsid sh -c 'trap "touch tidied; exit" TERM HUP; echo $$ ready; sleep 600 & wait' &
        read
    """
    await golem.start("other", script)
    await golem.start("a", script)
    others, earlier = await pids_of(golem, "other"), await pids_of(golem, "a")
    await golem.type("a", b"\r")
    await golem.reaches("a", "exited")
    await golem.ctl("restart", "a")
    later = await pids_of(golem, "a")
    assert len({*earlier, *later}) == 8 and all(map(is_alive, earlier[2:]))  # an exit by itself ends nothing
    await golem.request(messages.Kill("a"))
    assert not any(map(is_alive, earlier + later)) and all(map(is_alive, others))
    assert (golem.home / "tidied").exists()

    await golem.type("other", b"\r")
    await golem.reaches("other", "exited")
    await golem.request(messages.Kill("other"))
    assert not any(map(is_alive, others))


async def test_shared_servers_leave_the_scope_and_outlive_a_kill(golem, manager):
    (golem.home / "codex").write_text("sleep 600 & echo $$ $! >$1; wait\n")
    script = f"""
        {require("tmux")} -S tmux.sock new -d -P -F '#{{pid}} #{{pane_pid}}' 'exec sleep 600' >tmux
        setsid sh ./codex app-server & setsid sh ./codex exec &
        until [ -s app-server -a -s exec ]; do sleep 0.01; done; cat tmux app-server exec; echo ready; read
    """
    session = await golem.start("a", script)
    *shared, own, own_child = await pids_of(golem, "a")
    try:
        await eventually(lambda: all(unit_of(pid).startswith("golemd-shared-") for pid in (shared[0], *shared[2:])))
        assert unit_of(own) == session.scope
        await golem.request(messages.Kill("a"))
        assert [is_alive(pid) for pid in (*shared, own, own_child)] == [True] * 4 + [False] * 2
    finally:
        manager.systemctl("stop", "golemd-shared-*")


async def test_a_kill_spares_the_credential_cache_and_a_forked_ssh_with_its_proxy(golem, manager):
    (golem.home / "ssh").symlink_to(sys.executable)
    (golem.home / "client").write_text(
        "import os, subprocess, sys, time\n"
        "proxy = subprocess.Popen('cat', stdin=-1, stdout=-1, start_new_session=True)\n"
        "if sys.argv[1] == 'master' and os.fork(): os._exit(0)\n"
        "os.setsid(); open(sys.argv[1], 'w').write(f'{os.getpid()} {proxy.pid} '); time.sleep(600)\n"
    )
    script = f"""
        ./ssh -S client master; ./ssh -S client command &
        setsid "$({require("git")} --exec-path)/git" credential-cache--daemon "$PWD/cache/socket" >cached & cache=$!
        until [ -s master -a -s command -a -s cached ]; do sleep 0.01; done; cat master command; echo $cache ready; read
    """
    await golem.start("a", script)
    pids = await pids_of(golem, "a")
    try:
        await golem.request(messages.Kill("a"))
        assert list(map(is_alive, pids)) == [True, True, False, False, True]
    finally:
        for pid in filter(is_alive, pids):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


async def test_a_daemon_that_a_session_has_started_outlives_the_kill_of_that_session(golem, manager):
    gate = golem.gate()
    await golem.start("a", "read <gate; golemctl kill a")
    await golem.kill_daemon()
    await gate.open()
    await eventually(lambda: "a exited" in golem.locations.log.read_text())
    daemon = (await golem.status()).pid
    await golem.request(messages.Kill("a"))
    await eventually(lambda: unit_of(daemon).startswith("golemd-shared-"))
    assert (await golem.status()).pid == daemon


async def test_the_mark_of_oomd_tells_its_kill_from_another(golem, manager):
    async def kill(session, *, marked):
        (cgroup,) = manager.cgroup.rglob(session.scope)
        os.kill(daemon := (await golem.status()).pid, signal.SIGSTOP)  # so that the cgroup is gone before it looks
        try:
            os.setxattr(cgroup, "user.oomd_ooms", b"1") if marked else None
            (cgroup / "cgroup.kill").write_text("1")
            await eventually(lambda: not cgroup.exists())
        finally:
            os.kill(daemon, signal.SIGCONT)

    plain, victim = [await golem.start(name, ["cat"]) for name in ("plain", "victim")]
    assert (await exit_alert(golem, "plain", lambda: kill(plain, marked=False))).body == "Exit status 137 (SIGKILL)"
    alert = await exit_alert(golem, "victim", lambda: kill(victim, marked=True))
    assert (alert.body, alert.exit_code) == ("Killed for memory by systemd-oomd", 137)
    assert (await golem.sessions())["plain"].exit_reason is None
    await golem.reboot()
    assert "Killed for memory by systemd-oomd; `golemctl restart victim`" in await golem.ctl("ls")


async def test_a_limit_kills_the_build_or_else_the_program_and_is_kept_by_a_restart(golem, manager, memory_controller):
    golem.configure('[sessions]\nmemory_limit = "48M"\n')
    await golem.ctl("run", "-d", "-n", "hog", "--memory-limit", "64M", "--", "bash", "-c", f"read; exec {HOG}")
    await golem.ctl("run", "-d", "-n", "free", "--memory-limit", "none", "--", "bash", "-c", f"{HOG} && echo ready")
    await golem.start("agent", f"{HOG}; echo build ended with $?; read")
    plain = await golem.start("plain", ["cat"])
    await golem.shows("agent", "build ended with 137")
    await golem.shows("free", "ready")

    async def kill_plain():
        os.kill(plain.pid, signal.SIGKILL)

    assert (await exit_alert(golem, "plain", kill_plain)).body == "Exit status 137 (SIGKILL)"
    for _ in range(2):
        alert = await exit_alert(golem, "hog", lambda: golem.type("hog", b"\r"))
        assert alert.body == "Killed for memory by the kernel, with a limit of 64M"
        assert alert.body in await golem.ctl("ls")
        await golem.kill_daemon()
        await golem.ctl("restart", "hog")
    sessions = await golem.sessions()
    assert [sessions[name].memory_limit for name in ("hog", "free", "agent")] == [64 << 20, None, 48 << 20]
    assert sessions["agent"].state != "exited" and sessions["hog"].exit_reason is None


async def test_without_the_memory_controller_a_limit_is_refused(golem, manager, no_memory_controller):
    assert "no memory controller" in await golem.error("run", "-d", "--memory-limit", "1G", "--", "touch", "started")
    assert not (golem.home / "started").exists() and await golem.sessions() == {}


@pytest.mark.shared_daemon
async def test_without_a_manager_a_given_limit_is_refused_and_a_configured_one_is_reported(golem):
    with Client(golem.locations.socket) as client, pytest.raises(RequestError, match=r"of 1\.5G cannot be enforced"):
        await golem.status()
        client.run(["true"], memory_limit=3 << 29)
    assert "such as 512M" in await golem.error("run", "--memory-limit", "512", "--", "true", status=2)
    golem.configure('[sessions]\nmemory_limit = "8G"\n')
    warning = "no memory limit for a, because no systemd user manager runs"
    assert warning in (await golem.execute(GOLEMCTL, "run", "-d", "-n", "a", "--", "cat")).stderr
    listed = await golem.execute(GOLEMCTL, "ls", "--json")
    (session,) = json.loads(listed.stdout)
    assert warning in listed.stderr and {session[key] for key in ("scope", "memory", "memory_limit")} == {None}
    await (await golem.terminal(GOLEMCTL, "run", "-n", "b", "--", "cat")).shows("no memory limit for b")
