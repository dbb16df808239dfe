"""The shipped unit under a real user manager: the sessions outlive its restart, its stop and its watchdog."""

import contextlib
import os
import shutil
import signal
import socket

import pytest

from golemctl.commands.service import unit_text
from golemd.protocol.peer import peer_of
from tests.support.system import eventually, gone, is_alive
from tests.support.user_manager import unit_of

SLOW_STOP = "ExecStop=/bin/sleep 0.3"  # so that a scope which is not ordered after the unit ends first


@pytest.fixture
async def service(golem, manager):
    """Installs the unit for this world, and returns a function that starts it with more settings."""

    def start(*settings):
        variables = [f'Environment="{name}={value}"' for name, value in golem.env.items()]
        lines = [unit_text(), "[Service]", *variables, f"StandardError=append:{golem.home}/log", *settings, ""]
        (manager.units / "golemd.service").write_text("\n".join(lines))
        manager.systemctl("daemon-reload")
        manager.systemctl("start", "golemd")

    yield start
    manager.systemctl("stop", "golemd")
    assert "Traceback" not in (golem.home / "log").read_text()


async def assert_lives_on(golem, manager, before):
    """Asserts that the service serves the session as it was, and that its exit status still arrives."""
    assert (await golem.status()).pid == int(manager.show("golemd", "MainPID"))
    after = (await golem.sessions())["a"]
    assert (after.pid, after.prompt, after.scope) == (before.pid, before.prompt, unit_of(before.pid))
    assert (await golem.ctl_json("ls"))[0]["memory"] > 0
    await golem.type("a", b"y\r")
    assert (await golem.reaches("a", "exited")).exit_code == 7


async def asking_session(golem):
    await golem.start("a", "read -p 'Go on? [y/N] '; exit 7")
    return await golem.reaches("a", "blocked")


async def test_sessions_outlive_a_restart_and_a_stop(golem, manager, service):
    service()
    session, first = await asking_session(golem), await golem.status()
    assert unit_of(first.pid) == "golemd.service" and unit_of(first.keeper_pid).startswith("golemd-keeper-")
    manager.systemctl("restart", "golemd")
    assert not is_alive(first.pid)
    manager.systemctl("stop", "golemd")
    assert manager.show("golemd", "Result") == "success" and not golem.locations.socket.exists()
    manager.systemctl("start", "golemd")
    await assert_lives_on(golem, manager, session)


async def test_the_watchdog_replaces_a_daemon_that_hangs(golem, manager, service):
    service("WatchdogSec=3", "LimitCORE=0")
    session, hung = await asking_session(golem), (await golem.status()).pid
    os.kill(hung, signal.SIGSTOP)
    await gone(hung)
    await eventually(lambda: manager.show("golemd", "MainPID") not in ("0", str(hung)))
    await eventually(lambda: manager.show("golemd", "SubState") == "running")
    await assert_lives_on(golem, manager, session)


async def test_a_program_that_quits_at_a_logout_counts_as_ended_by_it(golem, manager, service):
    (slow := manager.units / "golemd-keeper-.service.d").mkdir()
    (slow / "slow.conf").write_text(f"[Service]\n{SLOW_STOP}\n")
    service(SLOW_STOP)
    session = await golem.start("a", "trap 'exit 0' TERM HUP; echo ready; sleep 600 & wait")
    await golem.shows("a", "ready")
    await golem.ctl("rename", "a", "a")  # returns once all is stored
    manager.systemctl("stop", "app.slice")
    shutil.rmtree(slow)
    assert not is_alive(session.pid)
    # The daemon may have started another keeper meanwhile, which the manager's own end would kill.
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
        connection.connect(bytes(golem.locations.keeper_socket))
        os.kill(keeper := peer_of(connection).pid, signal.SIGKILL)
        await gone(keeper)
    manager.systemctl("start", "golemd")
    assert "as at a logout" in (await golem.sessions())["a"].exit_reason
