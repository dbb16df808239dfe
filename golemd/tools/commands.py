"""Running a program for a tool: bounded in time and output, confined where that works, and ended with its children."""

import contextlib
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import trio

from golemd import paths
from golemd.tools.errors import ToolError
from golemd.tools.sandbox import PROTECTED, Sandbox

_KEPT_BYTES = 12_000  # of the start, and as much of the end
_STRAGGLER_SECONDS = 0.2
_MODEL_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY")
_ISOLATION = ("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid", "--unshare-ipc")
_TMP = Path("/tmp")


class Finished(NamedTuple):
    status: int
    output: str

    def checked(self) -> str:
        if self.status:
            raise ToolError(f"{self.output}\n[exit status {self.status}]".lstrip())
        return self.output or "(no output)"


@cache
def why_unconfined() -> str | None:
    """Return why commands cannot be confined, or None if bubblewrap works here."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    try:
        trial = subprocess.run(
            ["bwrap", *_ISOLATION, "/bin/sh", "-c", ":"], capture_output=True, timeout=10, check=False
        )
    except (OSError, subprocess.TimeoutExpired):
        return "bubblewrap does not work here"
    return "bubblewrap does not work here" if trial.returncode else None


def describe_sandbox(sandbox: Sandbox) -> dict[str, str]:
    """Return the rows that /status shows of a sandbox."""
    limits = [str(sandbox.root), *["read-only"] * sandbox.readonly, *["no network"] * (not sandbox.network)]
    reason = why_unconfined()
    return {"sandbox": ", ".join(limits), "commands": f"NOT sandboxed: {reason}" if reason else "run in bubblewrap"}


async def run_command(argv: Sequence[str], sandbox: Sandbox, *, seconds: float, confined: bool) -> Finished:
    """Run a command in the sandbox's root. Raises ToolError if it cannot start or takes too long."""
    env = dict(os.environ, GIT_TERMINAL_PROMPT="0", GIT_PAGER="cat", PAGER="cat", NO_COLOR="1", PWD=str(sandbox.root))
    if confined:
        env = {name: value for name, value in env.items() if name not in _MODEL_KEYS}
        if not why_unconfined():
            argv = ["bwrap", *_confinement(sandbox), "--", *argv]
    try:
        process = await trio.lowlevel.open_process(
            argv,
            cwd=sandbox.root,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise ToolError(f"cannot run {argv[0]}: {error}") from None
    assert process.stdout
    output = _Output()
    try:
        with trio.move_on_after(seconds) as limit:
            async with trio.open_nursery() as tasks:
                tasks.start_soon(output.read, process.stdout, tasks.cancel_scope, process)
                await process.wait()
                tasks.cancel_scope.deadline = trio.current_time() + _STRAGGLER_SECONDS
    finally:
        _kill_tree(process)
        with trio.CancelScope(shield=True):
            await process.wait()
            await process.stdout.aclose()
    if limit.cancelled_caught:
        raise ToolError(f"{output.text}\n[timed out after {seconds:g} s, and was ended]".lstrip())
    return Finished(process.returncode or 0, output.text)


class _Output:
    def __init__(self) -> None:
        self._kept, self._dropped = bytearray(), 0

    @property
    def text(self) -> str:
        gap = f"\n[{self._dropped} bytes left out]\n".encode() if self._dropped else b""
        return (self._kept[:_KEPT_BYTES] + gap + self._kept[_KEPT_BYTES:]).decode(errors="replace").rstrip()

    async def read(self, stream: trio.abc.ReceiveStream, scope: trio.CancelScope, process: trio.Process) -> None:
        async for data in stream:
            self._kept += data
            if (excess := len(self._kept) - 2 * _KEPT_BYTES) > 0:
                del self._kept[_KEPT_BYTES : _KEPT_BYTES + excess]
                self._dropped += excess
        await process.wait()
        scope.cancel()


def _confinement(sandbox: Sandbox) -> list[str]:
    """Return bubblewrap's options: only the root is writable, and the sockets and tokens that lead out are hidden."""
    root, locations = sandbox.root, paths.Locations()
    places = (paths.runtime_folder(), paths.default_socket().parent, locations.folder, paths.state_home())
    private = sorted({Path(os.path.realpath(place)) for place in places if place and place.is_dir()})
    on_path = {Path(entry) for entry in os.get_exec_path() if Path(entry).parent.is_relative_to(_TMP)}
    options = [*_ISOLATION, "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--tmpfs", str(_TMP)]
    for folder in on_path:  # a virtual environment needs the folder above its bin too
        kept = folder.parent if (folder.parent / "pyvenv.cfg").exists() else folder
        options += ["--ro-bind-try", str(kept), str(kept)]
    options += (word for folder in private if root.is_relative_to(folder) for word in ("--tmpfs", str(folder)))
    options += ["--ro-bind" if sandbox.readonly else "--bind", str(root), str(root)]
    options += (word for name in PROTECTED for word in ("--ro-bind-try", *[os.path.realpath(root / name)] * 2))
    options += (word for folder in private if not root.is_relative_to(folder) for word in ("--tmpfs", str(folder)))
    for socket in (locations.socket, locations.keeper_socket) if root in private else ():
        options += ["--ro-bind", "/dev/null", str(socket)] if socket.exists() else []
    return [*options, *([] if sandbox.network else ["--unshare-net"]), "--unsetenv", "TMPDIR", "--chdir", str(root)]


def _kill_tree(process: trio.Process) -> None:
    """Kill the process's group and its descendants, which may have groups of their own."""
    for pid in list(_descendants(process.pid)) if process.returncode is None else ():
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGKILL)
    with contextlib.suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)


def _descendants(pid: int) -> Iterator[int]:
    with contextlib.suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, listing.read_text().split()):
                yield child
                yield from _descendants(child)
