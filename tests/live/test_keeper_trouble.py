"""What is reported is what happened, also when the keeper hangs, is gone, or cannot be reached."""

import contextlib
import os
import signal
import sys

import pytest
import trio

from golemd.client import RequestError
from golemd.protocol import messages
from golemd.protocol.model import Caller
from tests.support.golem import PROGRAMS
from tests.support.ordeals import kill_keeper
from tests.support.system import PATIENCE, Lines, children, is_alive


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
    daemon, log = await impatient_daemon(golem)
    pids = [(await golem.start(name, ["sleep", "600"])).pid for name in ("a", "b")]
    (golem.home / "uninstalled").touch()
    await kill_keeper(golem)
    await log.until("lost the keeper")
    assert "2 programs cannot outlive the daemon" in await golem.error("shutdown")
    await golem.request(messages.Kill("a"))
    assert {name: s.state == "exited" for name, s in (await golem.sessions()).items()} == {"a": True, "b": False}
    assert (await golem.request(messages.Shutdown(all=True), messages.Sessions)).sessions == []
    assert await daemon.wait() == 0 and not any(map(is_alive, pids))
