"""Opening a terminal window that is attached to a session."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import trio

from golemd.alerts.launch import prepare_launch
from golemd.config import AlertSettings
from golemd.paths import golemctl_command
from golemd.protocol.model import SessionInfo
from golemd.timing import TIMING

_FIX = "set alerts.terminal in the configuration"


class TerminalError(Exception):
    """The message names the cause and the fix."""


def activation_variables(token: str) -> dict[str, str]:
    """Return the variables that pass a click's right to the focus on, under Wayland and under X11."""
    return {"XDG_ACTIVATION_TOKEN": token, "DESKTOP_STARTUP_ID": token} if token else {}


def attach_command(session: SessionInfo) -> list[str]:
    """Return what a new terminal runs. It would close at once on a session that has exited, so that one is held."""
    return [*golemctl_command(), "attach", session.name, *["--hold"] * (session.state == "exited")]


async def open_terminal(settings: AlertSettings, socket: Path, session: SessionInfo, token: str = "") -> None:
    """Open a window attached to `session`, and wait for its command. If cancelled, the window stays.

    Raises TerminalError.
    """
    program, variables = "a terminal", {"GOLEMD_SOCKET": str(socket)} | activation_variables(token)

    def find_command() -> list[str]:
        nonlocal program
        program, *arguments = terminal_command(settings) + attach_command(session)
        if "INVOCATION_ID" in os.environ and "NOTIFY_SOCKET" in os.environ and shutil.which("systemd-run"):
            # Outside our unit it survives our restarts, and gets the display of a desktop that started after us.
            options = ["--user", "--quiet", "--collect", "--wait", "-pKillMode=process"]
            escaped = (word.replace("$", "$$") for word in arguments)
            options += (f"--setenv={key}={value}" for key, value in variables.items())
            return ["systemd-run", *options, "--", program, *escaped]
        return [program, *arguments]

    try:
        launch = await prepare_launch(find_command)
        started = trio.current_time()
        process = await trio.lowlevel.open_process(
            launch.argv,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=launch.env | variables,
            cwd=launch.cwd,
            start_new_session=True,
        )
    except TimeoutError as error:
        raise TerminalError(str(error)) from None
    except (OSError, ValueError) as error:
        raise TerminalError(f"cannot run {program} ({error}); {_FIX}") from None
    if (status := await process.wait()) and trio.current_time() - started < TIMING.terminal_failure:
        raise TerminalError(f"{program} failed with status {status}; {_FIX}")


def terminal_command(settings: AlertSettings) -> list[str]:
    """Return the command that opens a terminal, without the program for it. Raises TerminalError."""
    try:
        configured = shlex.split(settings.terminal) if isinstance(settings.terminal, str) else settings.terminal
        preferred = shlex.split(os.environ.get("TERMINAL", ""))
    except ValueError as error:
        raise TerminalError(f"the terminal's command cannot be read ({error}); {_FIX}") from None
    if configured:
        return [os.path.expanduser(configured[0]), *configured[1:]]  # noqa: PTH111
    for command in (["xdg-terminal-exec"], preferred and [*preferred, "-e"], ["x-terminal-emulator", "-e"]):
        if command and shutil.which(command[0]):
            return command
    raise TerminalError(f"no terminal emulator was found; install xdg-terminal-exec, or {_FIX}")
