"""What is reported is what happened, also when the keeper hangs, is gone, or cannot be reached."""

import contextlib
import os
import shutil
import signal
import sys
from unittest import mock

import pytest
import trio

from golemd.client import RequestError
from golemd.keeper import messages as keeper_messages
from golemd.paths import PathError
from golemd.protocol import messages
from golemd.protocol.framing import FrameReader, encode
from golemd.protocol.model import Caller
from golemd.server import ownership
from golemd.store.record import decode_record, encode_record
from golemd.timing import Timing
from tests.support.golem import PROGRAMS
from tests.support.ordeals import kill_keeper
from tests.support.scripted_daemon import ScriptedDaemon
from tests.support.system import PATIENCE, Lines, children, gone, is_alive


async def impatient_daemon(golem, *faults):
    daemon = await golem.spawn(sys.executable, PROGRAMS / "impatient_daemon.py", *faults)
    await (log := Lines(daemon.stderr)).until("serves")
    return daemon, log


@pytest.mark.parametrize("keeper", ["new", "without-deadlines"])
async def test_a_run_that_failed_leaves_nothing_running_when_the_keeper_goes_on(golem, keeper):
    _, log = await impatient_daemon(golem, "brief-starts", keeper)
    os.kill(pid := (await golem.status()).keeper_pid, signal.SIGSTOP)
    try:
        for name in ("x", "retry"):
            with pytest.raises(RequestError, match=f"kill -9 {pid}"):
                await golem.start(name, "touch ran; sleep 600")
    finally:
        os.kill(pid, signal.SIGCONT)
    with trio.fail_after(PATIENCE):
        while not await starts(golem, "later"):
            pass
        while list(sessions := await golem.sessions()) != ["later"]:
            pass
    assert children(pid) == [str(sessions["later"].pid)]
    if keeper == "new":
        assert not (golem.home / "ran").exists()
    else:
        await log.until("ending x, which the keeper started too late")


async def starts(golem, name):
    with contextlib.suppress(RequestError):
        return await golem.start(name, ["sleep", "600"])


@pytest.mark.shared_daemon
async def test_a_run_whose_client_gave_up_on_a_hanging_daemon_never_starts(golem):
    pid = (await golem.status()).pid
    try:
        async with golem.client() as client:
            os.kill(pid, signal.SIGSTOP)
            await client.send(messages.Run([b"/bin/sleep", b"600"], b"/", Caller({}), "x"))
    finally:
        os.kill(pid, signal.SIGCONT)
    await golem.start("later", ["true"])
    with trio.fail_after(PATIENCE):
        while not await starts(golem, "x"):  # the name is taken until the request has been dropped
            assert "x" not in await golem.sessions()


async def test_without_a_keeper_shutdown_refuses_and_programs_can_still_be_ended(golem):
    daemon, log = await impatient_daemon(golem, "brief-stops")
    pids = [(await golem.start(name, ["sleep", "600"])).pid for name in ("a", "b")]
    (golem.home / "uninstalled").touch()
    await kill_keeper(golem)
    await log.until("lost the keeper")
    assert "2 programs cannot outlive the daemon" in await golem.error("shutdown")
    await golem.request(messages.Kill("a"))
    assert {name: s.state == "exited" for name, s in (await golem.sessions()).items()} == {"a": True, "b": False}
    assert (await golem.request(messages.Shutdown(all=True), messages.Sessions)).sessions == []
    assert await daemon.wait() == 0 and not any(map(is_alive, pids))


async def test_without_a_keeper_sigterm_ends_the_programs_and_logs_that(golem):
    daemon, log = await impatient_daemon(golem, "brief-stops")
    session = await golem.start("a", ["sleep", "600"])
    (golem.home / "uninstalled").touch()
    await kill_keeper(golem)
    await log.until("lost the keeper")
    assert is_alive(session.pid)
    daemon.terminate()
    await log.until("1 program cannot outlive the daemon")
    assert await daemon.wait() == 0
    await gone(session.pid)


async def test_a_deleted_socket_folder_is_made_again_by_the_daemon_or_by_the_keeper_alone(golem):
    await impatient_daemon(golem)
    session = await golem.start("a", "echo first; read -p 'Go? '; exit 7")
    await golem.shows("a", "Go?")
    before = await golem.status()
    os.kill(before.pid, signal.SIGSTOP)  # so that another daemon comes first
    try:
        shutil.rmtree(golem.locations.folder)
        with pytest.raises(PathError, match=f"still runs.*kill {before.keeper_pid}.*kill {before.pid}"):
            await trio.to_thread.run_sync(try_to_own, golem.locations)
    finally:
        os.kill(before.pid, signal.SIGCONT)
    with trio.fail_after(PATIENCE):
        while not all(path.exists() for path in (golem.locations.output / session.id, golem.locations.keeper_socket)):
            await trio.sleep(0.01)
    assert (await golem.status()).pid == before.pid
    await golem.kill_daemon()
    for path in golem.locations.folder.glob("control.[kls]*"):
        path.unlink()
    assert await golem.ctl("screen", "a") == "first\nGo?\n"
    await golem.type("a", b"\r")
    assert ((await golem.reaches("a", "exited")).exit_code, (await golem.status()).keeper_pid) == (7, before.keeper_pid)


async def test_a_client_starts_no_second_daemon_while_it_waits_for_a_deleted_socket(golem):
    daemon, _ = await impatient_daemon(golem)
    os.kill(daemon.pid, signal.SIGSTOP)
    async with trio.open_nursery() as tasks:
        try:
            golem.locations.socket.unlink()
            tasks.start_soon(golem.ctl, "shutdown")
            await trio.sleep(0.5)
        finally:
            os.kill(daemon.pid, signal.SIGCONT)
    assert await daemon.wait() == 0
    assert not golem.locations.log.exists()  # which a client makes for a daemon that it starts


def try_to_own(locations):
    with (
        mock.patch.object(ownership, "TIMING", Timing(socket_takeover=0.2)),
        ownership.own_socket(locations, take_over=True),
    ):
        pass


async def test_a_keeper_that_does_not_make_its_socket_again_is_replaced_before_the_daemon_stops(golem):
    daemon, _ = await impatient_daemon(golem)
    session = await golem.start("a", "cat")
    os.kill(keeper := (await golem.status()).keeper_pid, signal.SIGSTOP)
    golem.locations.keeper_socket.unlink()
    await golem.request(messages.Shutdown(), messages.Sessions)
    await daemon.wait()
    assert (await golem.sessions())["a"].state != "exited"
    assert (is_alive(keeper), is_alive(session.pid)) == (False, True)


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("run -d -- touch ran", "may have started; see `golemctl ls`"),
        ("run -- touch ran", "may have started; see `golemctl ls`"),
        ("shell-run -- touch ran", "may have started; see `golemctl ls`"),
        ("restart a", "may have started; see `golemctl ls`"),
        ("send a --queue hello", "may be queued; see `golemctl queue a`"),
    ],
)
async def test_a_request_that_the_daemon_died_on_is_reported_as_in_doubt(golem, command, advice):
    daemon = await ScriptedDaemon.start(golem, None)
    daemon.dies_on = (messages.Run, messages.Restart, messages.Enqueue)
    assert advice in await golem.error(*command.split(), env=daemon.env)
    assert not (golem.home / "ran").exists()


async def test_what_a_daemon_stored_last_is_kept_although_the_next_one_is_heard_first(golem):
    await golem.start("a", "sleep 600")
    pid = (await golem.status()).keeper_pid
    await golem.kill_daemon()

    async def held_by(connection):
        frames = FrameReader(keeper_messages.FromKeeper)
        async for data in connection:
            frames.feed(data)
            for message in iter(frames.next_message, None):
                if isinstance(message, keeper_messages.Held):
                    return message
        raise AssertionError("the keeper hung up")

    async with await trio.open_unix_socket(golem.locations.keeper_socket) as dying:
        record = decode_record((await held_by(dying)).blob)
        record.name = "renamed"
        os.kill(pid, signal.SIGSTOP)
        try:
            following = await trio.open_unix_socket(golem.locations.keeper_socket)
            await dying.send_all(encode(keeper_messages.Store(record.id, encode_record(record))))
        finally:
            os.kill(pid, signal.SIGCONT)
    async with following:
        assert decode_record((await held_by(following)).blob).name == "renamed"
    assert "renamed" in await golem.ctl("ls")
