import os
import signal
import socket
import stat
import sys

import pytest
import trio

from golemd.client.errors import RequestError
from golemd.protocol import messages
from golemd.protocol.framing import FrameReader, encode
from golemd.protocol.model import Size
from tests.support.golem import GOLEMD
from tests.support.system import PATIENCE, Lines, gone, is_alive


async def test_status_never_starts_a_daemon(golem):
    assert "no daemon is running" in await golem.error("status")
    assert not golem.locations.socket.exists()
    await golem.ctl("shutdown")
    assert not golem.locations.socket.exists()


async def test_ten_clients_at_once_start_one_daemon(golem):
    async with trio.open_nursery() as clients:
        for _ in range(10):
            clients.start_soon(golem.ctl, "run", "-d", "--", "sleep", "600")
    assert len(await golem.sessions()) == 10
    assert golem.locations.log.read_text().count("serves") == 1


async def test_folder_and_socket_are_private(golem):
    golem.locations.folder.mkdir(mode=0o755)
    await golem.start("a", "echo secret; sleep 600")
    assert stat.S_IMODE(golem.locations.folder.stat().st_mode) == 0o700
    assert stat.S_IMODE(golem.locations.socket.stat().st_mode) == 0o600
    assert [stat.S_IMODE(path.stat().st_mode) for path in golem.locations.output.iterdir()] == [0o600]


async def test_a_shared_folder_is_refused_and_left_alone(golem):
    shared = golem.home / "project"
    shared.mkdir()
    shared.chmod(0o755)
    (shared / "notes").touch()
    assert "open to other users" in await golem.error("ls", env={"GOLEMD_SOCKET": str(shared / "s.sock")})
    assert stat.S_IMODE(shared.stat().st_mode) == 0o755


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
async def test_another_uid_is_refused_even_if_the_modes_let_it_in(golem):
    await golem.status()
    hello = encode(messages.Hello(messages.PROTOCOL_VERSION, "0"))
    golem.locations.socket.chmod(0o666)
    golem.locations.folder.chmod(0o755)
    script = f"""
import contextlib, os, socket, encodings.idna
os.chdir({str(golem.locations.folder)!r}); os.setuid(65534)
peer = socket.socket(socket.AF_UNIX); peer.connect("control.sock"); print("connected")
with contextlib.suppress(ConnectionError):
    peer.send({hello!r}); assert peer.recv(100) == b""
"""
    assert (await golem.execute(sys.executable, "-c", script)).stdout == "connected\n"
    assert "refused a connection from uid 65534" in golem.locations.log.read_text()


async def test_a_stale_socket_is_replaced(golem):
    golem.locations.folder.mkdir(mode=0o700)
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(bytes(golem.locations.socket))
    assert await golem.ctl_json("ls") == []


async def test_an_explicit_daemon_takes_over_and_then_stays(golem):
    session = await golem.start("a", "sleep 600")
    first = await golem.status()
    daemon, _ = await golem.explicit_daemon()
    await gone(first.pid)
    status = await golem.ctl_json("status")
    assert (status["pid"], status["keeper_pid"]) == (daemon.pid, first.keeper_pid)
    assert (await golem.sessions())["a"].pid == session.pid
    assert f"pid {daemon.pid}" in (await golem.execute(GOLEMD, status=1)).stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
async def test_sessions_outlive_the_daemon(golem, number):
    gate = golem.gate()
    await golem.start(
        "asks", r"seq 100; printf '\a\e[c'; read -rsd c; read -p 'Go on? ' x; echo said $x", size=Size(50, 10)
    )
    await golem.start("ends", "echo first; read <gate; echo last; exit 7")
    before = await golem.reaches("asks", "blocked")
    await golem.ctl("rename", "asks", "renamed")
    ending = (await golem.sessions())["ends"]
    await golem.kill_daemon(number)
    await gate.open()
    await gone(ending.pid)
    await golem.ctl("ls")
    after = await golem.sessions()
    assert (after["renamed"].pid, after["renamed"].prompt, after["renamed"].since) == (
        before.pid,
        before.prompt,
        before.since,
    )
    assert (after["ends"].exit_code, await golem.screen("ends")) == (7, "first\nlast")
    await golem.type("renamed", b"yes\r")
    # A second reply to the stored query would have become part of the answer.
    assert await golem.shows("renamed", "said") == "\n".join([*map(str, range(1, 101)), "Go on? yes", "said yes"])


async def test_history_survives_a_crash_after_the_journal_was_rewritten(golem):
    await golem.start("a", "seq 900000; sleep 600")
    await golem.shows("a", "900000")
    await golem.kill_daemon()
    lines = (await golem.ctl("screen", "a", "--history")).split()
    assert lines == [str(number) for number in range(900000 - 10034, 900001)]


async def test_a_dead_keeper_is_replaced(golem):
    await golem.start("a", "read -p 'Name? ' x; echo hello $x")
    await golem.reaches("a", "blocked")
    keeper = (await golem.status()).keeper_pid
    os.kill(keeper, signal.SIGKILL)
    await gone(keeper)
    await golem.start("b", "sleep 600")
    await golem.type("a", b"you\r")
    assert (await golem.reaches("a", "exited")).exit_code is None
    assert "hello you" in await golem.screen("a")


async def test_shutdown_warns_and_leaves_programs_running(golem):
    session = await golem.start("a", "sleep 600")
    status = await golem.status()
    assert "will pause" in (await golem.execute("golemctl", "shutdown")).stderr
    await golem.error("status")
    assert is_alive(session.pid) and is_alive(status.keeper_pid)
    await golem.ctl("shutdown", "--all")
    assert not is_alive(session.pid) and not is_alive(status.keeper_pid)
    assert list(golem.locations.output.iterdir()) == []


@pytest.mark.parametrize(
    ("sent", "complaint"),
    [
        (encode(messages.Hello(99, "9.9")), "speaks protocol 99"),
        (encode(messages.List()), "starts with hello"),
        (b"\xff\xff\xff\xff", "over the limit"),
        (b"\0\0\0\x02\xc1\xc1", "unreadable"),
    ],
)
@pytest.mark.shared_daemon
async def test_a_bad_opening_is_told_why_and_costs_nobody_else(golem, sent, complaint):
    pid = (await golem.status()).pid
    frames = FrameReader(messages.DaemonMessage)
    with trio.fail_after(PATIENCE):
        async with await trio.open_unix_socket(golem.locations.socket) as stream:
            await stream.send_all(sent)
            async for data in stream:
                frames.feed(data)
    assert complaint in frames.next_message().message
    assert (await golem.status()).pid == pid


@pytest.mark.shared_daemon
async def test_a_nul_in_a_command_reaches_no_fork(golem):
    with pytest.raises(RequestError, match="NUL"):
        await golem.start("a", ["echo", "a\0b"])


async def test_a_bad_config_stops_the_start_and_says_why(golem):
    path = golem.configure("[alerts]\nbel = false\n")
    assert f"{path}: unknown key 'alerts.bel'; did you mean 'alerts.bell'?" in await golem.error("ls")


async def test_a_bad_reload_keeps_the_old_config(golem):
    golem.configure("[alerts]\ndesktop = false\n")
    daemon, log = await golem.explicit_daemon()
    golem.configure("[alerts]\ndesktop = 'yes'\n")
    daemon.send_signal(signal.SIGHUP)
    assert "alerts.desktop" in await log.until("keeping the old configuration")
    assert "true or false" in await golem.error("reload")
    assert (await golem.status()).notifications == "off"
    golem.configure("")
    await golem.ctl("reload")
    assert (await golem.status()).notifications != "off"


@pytest.mark.shared_daemon
async def test_the_log_holds_no_terminal_content(golem):
    await golem.start("a", "read -p 'Use the key hunter2? ' x")
    await golem.reaches("a", "blocked")
    await golem.ctl("kill", "a")
    log = golem.locations.log.read_text()
    assert "a exited" in log and "hunter2" not in log


async def test_systemd_hears_of_readiness_and_life(golem):
    with trio.socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager, trio.fail_after(PATIENCE):
        await manager.bind(str(golem.home / "notify"))
        await golem.explicit_daemon({"NOTIFY_SOCKET": str(golem.home / "notify"), "WATCHDOG_USEC": "300000"})
        assert [await manager.recv(100) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]


async def test_a_bad_config_does_not_strand_sessions(golem):
    await golem.start("a", "sleep 600")
    golem.configure("[alerts]\nbel = false\n")
    await golem.kill_daemon()
    done = await golem.execute("golemctl", "ls")
    assert "sleep 600" in done.stdout and "runs on its defaults" in done.stderr and "alerts.bel" in done.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
async def test_a_client_sends_nothing_to_another_users_socket(golem):
    golem.locations.folder.mkdir(mode=0o700)
    script = f"""
import os, socket
listener = socket.socket(socket.AF_UNIX); listener.bind({str(golem.locations.socket)!r})
os.setuid(65534); listener.listen(); print("listens", flush=True)
print(listener.accept()[0].recv(100))
"""
    said = Lines((await golem.spawn(sys.executable, "-c", script)).stdout)
    await said.until("listens")
    assert "served by another user" in await golem.error("ls")
    assert await said.next() == "b''"
