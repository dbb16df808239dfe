"""Opening a terminal window that is attached to a session."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import trio

from golemd.alerts.launch import prepare_launch
from golemd.config import AlertSettings
from golemd.timing import TIMING

_FIX = "set alerts.terminal in the configuration"


class TerminalError(Exception):
    """The message names the cause and the fix."""


async def open_terminal(settings: AlertSettings, socket: Path, name: str) -> None:
    """Open a window attached to `name`, and wait for its command. If cancelled, the window stays.

    Raises TerminalError.
    """
    program = "a terminal"

    def find_command() -> list[str]:
        nonlocal program
        script = Path(sys.executable).parent / "golemctl"
        golemctl = [str(script)] if os.access(script, os.X_OK) else [sys.executable, "-P", "-m", "golemctl"]
        program, *arguments = _terminal_command(settings) + golemctl + ["attach", name]
        if "INVOCATION_ID" in os.environ and "NOTIFY_SOCKET" in os.environ and shutil.which("systemd-run"):
            # Outside our unit it survives our restarts, and gets the display of a desktop that started after us.
            options = ["--user", "--quiet", "--collect", "--wait", "-pKillMode=process"]
            escaped = (word.replace("$", "$$") for word in arguments)
            return ["systemd-run", *options, f"--setenv=GOLEMD_SOCKET={socket}", "--", program, *escaped]
        return [program, *arguments]

    try:
        launch = await prepare_launch(find_command)
        started = trio.current_time()
        process = await trio.lowlevel.open_process(
            launch.argv,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=launch.env | {"GOLEMD_SOCKET": str(socket)},
            cwd=launch.cwd,
            start_new_session=True,
        )
    except TimeoutError as error:
        raise TerminalError(str(error)) from None
    except (OSError, ValueError) as error:
        raise TerminalError(f"cannot run {program} ({error}); {_FIX}") from None
    if (status := await process.wait()) and trio.current_time() - started < TIMING.terminal_failure:
        raise TerminalError(f"{program} failed with status {status}; {_FIX}")


def _terminal_command(settings: AlertSettings) -> list[str]:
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
