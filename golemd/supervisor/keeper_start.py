"""Starting the keeper outside the daemon's own unit, process group and terminal, so that it outlives them."""

import contextlib
import hashlib
import os
import secrets
import signal
import subprocess
import sys
from pathlib import Path

import trio

from golemd import paths
from golemd.protocol.endpoint import find_listener
from golemd.supervisor.user_manager import manager_socket
from golemd.timing import TIMING


async def recall_keeper(socket: Path) -> int | None:
    """Have a keeper whose socket was deleted make it again. Return its pid if it does not, as an old one cannot."""
    with trio.move_on_after(TIMING.keeper_returns):
        while not socket.exists() and (pid := find_listener(socket)):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGHUP)
            await trio.sleep(5 * TIMING.poll)
        return None
    return None if socket.exists() else pid


async def start_keeper(socket: Path, *, use_systemd: bool) -> None:
    command = [sys.executable, "-P", "-m", "golemd.keeper", str(socket)]
    env = {name: value for name, value in os.environ.items() if name.startswith(("PYTHON", "LD_LIBRARY_PATH"))}
    if use_systemd and await _start_as_unit(command, env, socket):
        return
    # The shell leaves at once, so the keeper is nobody's child to reap.
    await trio.run_process(
        ["/bin/sh", "-c", '"$@" &', "sh", *command],
        env=env,
        cwd="/",
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


async def _start_as_unit(command: list[str], env: dict[str, str], socket: Path) -> bool:
    if not manager_socket():
        return False
    unit = f"golemd-keeper-{hashlib.sha256(bytes(socket)).hexdigest()[:8]}-{secrets.token_hex(3)}"
    options = [
        *("--user", "--quiet", "--collect", f"--unit={unit}", "--description=golemd keeper"),
        # Neither the keeper's end nor one program running out of memory may take the other programs along.
        *("--property=KillMode=process", "--property=OOMPolicy=continue", "--property=TasksMax=infinity"),
        *(f"--setenv={name}={value}" for name, value in env.items()),
    ]
    with trio.move_on_after(TIMING.systemd_run):
        try:
            done = await trio.run_process(
                ["systemd-run", *options, "--", command[0], *(word.replace("$", "$$") for word in command[1:])],
                env=os.environ | {"XDG_RUNTIME_DIR": str(paths.runtime_folder())},
                capture_stdout=True,
                capture_stderr=True,
                check=False,
            )
        except OSError:
            return False
        return done.returncode == 0
    return False
