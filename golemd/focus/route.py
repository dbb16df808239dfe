"""From a process to the panes, the tab and the window that it is shown in. All of this blocks.

Variables such as TMUX_PANE are inherited, also by a terminal that was started from a pane. So one counts only if the
process that provides the terminal does not have the same value: then it is that one which has set it.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import termios
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from golemd.sessions.lineage import Ancestor, ancestors, environment
from golemd.timing import TIMING

_MAX_LAYERS = 8
_MAX_WINDOW_OWNERS = 3  # an editor's terminal comes from a helper process, and its window from that one's parent


class Way(msgspec.Struct, frozen=True):
    """One entry of ways.toml, which describes the fields."""

    name: str
    kind: Literal["pane", "tab", "window"]
    needs: list[str]
    program: str
    show: str
    marks: list[str] = []
    client: str = ""
    open: str = ""

    def fits(self, env: dict[str, str], inherited: dict[str, str]) -> bool:
        is_own = not self.marks or any(env.get(name) != inherited.get(name) for name in self.marks)
        return is_own and all(map(env.get, self.needs))


class Step(NamedTuple):
    way: Way
    env: dict[str, str]

    @property
    def is_installed(self) -> bool:
        return shutil.which(self.way.program, path=self.env.get("PATH")) is not None


@dataclass
class Route:
    panes: list[Step] = field(default_factory=list)  # the innermost first
    tabs: list[Step] = field(default_factory=list)
    windows: list[Step] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)  # of the outermost process
    window_owners: list[int] = field(default_factory=list)  # the likeliest first
    is_shown: bool = True  # false if no client is attached to its multiplexer


@cache
def known_ways() -> list[Way]:
    return msgspec.convert(tomllib.loads(Path(__file__).with_name("ways.toml").read_text())["way"], list[Way])


def find_route(pid: int) -> Route:
    route = Route()
    for _ in range(_MAX_LAYERS):
        line, env = list(ancestors(pid)), environment(pid)
        outside = next((line[at:] for at, each in enumerate(line) if each.terminal != line[0].terminal), [])
        inherited = next(filter(None, (environment(each.pid) for each in outside)), {})  # xterm's cannot be read
        steps = [Step(way, env) for way in known_ways() if way.fits(env, inherited)]
        if pane := next((step for step in steps if step.way.kind == "pane"), None):
            printed = run_script(pane.way.client, env)
            client, _, name = (printed or "").strip().partition(" ")
            route.panes.append(Step(pane.way, env | {"GOLEMD_CLIENT": name}))
            route.is_shown = printed is not None
            if not client.isdigit():
                break
            pid = int(client)
        elif outside and _is_relay(outside[0]):
            pid = outside[0].pid
        else:
            route.tabs, route.windows = ([s for s in steps if s.way.kind == kind] for kind in ("tab", "window"))
            route.env, route.window_owners = env, [each.pid for each in outside[:_MAX_WINDOW_OWNERS]]
            break
    return route


def run_script(script: str | Sequence[str], env: dict[str, str], *arguments: str) -> str | None:
    """Run a script in sh, or a list of words. Return what it printed, or None if it failed or took too long."""
    argv = ["/bin/sh", "-c", script, "sh", *arguments] if isinstance(script, str) else list(script)
    quiet = subprocess.DEVNULL
    # A file takes the output, since a program that the script leaves running would hold a pipe open.
    with contextlib.suppress(OSError, ValueError), tempfile.TemporaryFile("w+", errors="replace") as output:
        process = subprocess.Popen(
            argv, env=env, cwd="/", stdin=quiet, stdout=output, stderr=quiet, start_new_session=True
        )
        try:
            if process.wait(TIMING.focus_step) == 0:
                output.seek(0)
                return output.read()
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    return None


def _is_relay(process: Ancestor) -> bool:
    """Whether it shows the terminal that it provides on its own, as script, `poetry shell` and an editor do."""
    if not (process.terminal and process.in_foreground):
        return False
    try:
        terminal = os.open(f"/dev/pts/{os.minor(process.terminal)}", os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            return not termios.tcgetattr(terminal)[3] & termios.ICANON
        finally:
            os.close(terminal)
    except (OSError, termios.error):
        return False
