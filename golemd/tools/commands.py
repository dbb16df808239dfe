"""Running a program for a tool: bounded in time and output, confined where that works, and ended with its children."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import trio

from golemd.protocol.text import one_line
from golemd.tools.confinement import caches, repository
from golemd.tools.confinement.launch import Launch, confined_launch, why_unconfined
from golemd.tools.confinement.planted import setting_aside
from golemd.tools.confinement.secrets import without_secrets
from golemd.tools.errors import ToolError
from golemd.tools.sandbox import Sandbox

_BYTES_PER_END = 12_000  # kept of the output
_STRAGGLER_SECONDS = 0.2


class Finished(NamedTuple):
    status: int
    output: str

    def checked(self) -> str:
        if self.status:
            raise ToolError(f"{self.output}\n[exit status {self.status}]".lstrip())
        return self.output or "(no output)"


def describe_sandbox(sandbox: Sandbox) -> dict[str, str]:
    """Return the rows that /status shows of a sandbox."""
    limits = [str(sandbox.root), *["read-only"] * sandbox.readonly, *["no network"] * (not sandbox.network)]
    reason = why_unconfined()
    rows = {
        "sandbox": ", ".join(limits),
        "commands": f"NOT sandboxed: {reason}" if reason else "run in bubblewrap",
        "hidden": ", ".join(map(str, sandbox.hidden)),
        "widened": describe_widening(sandbox),
        "cache": "" if reason else str(caches.cache_folder(sandbox.root, readonly=sandbox.readonly)),
    }
    return {name: text for name, text in rows.items() if text}


def describe_widening(sandbox: Sandbox) -> str:
    """Return what a worker file allows beyond the default, by real paths, or an empty text."""
    plain = Sandbox(sandbox.root)
    revealed = [path for path in sandbox.readable if plain.hides(path) or not path.is_relative_to(sandbox.root)]
    grants: dict[str, Sequence[Path | str]] = {
        "read": [path for path in revealed if not sandbox.hides(path)],
        "write": [path for path in sandbox.writable if not sandbox.hides(path)],
        "connect to": sandbox.allowed_sockets(),
        "use": [f"${name}" for name in sandbox.allowed_variables()],
    }
    parts = [f"{verb} {', '.join(map(str, granted))}" for verb, granted in grants.items() if granted]
    return one_line(f"its commands may also {'; '.join(parts)}") if parts else ""


def describe_limits(sandbox: Sandbox) -> str:
    """Return what the model is told of its sandbox, so that it does not take a limit for a fault."""
    limits = ["It is read-only."] if sandbox.readonly else []
    limits += [] if sandbox.network else ["Commands have no network."]
    limits += [f"Hidden from you: {', '.join(map(str, sandbox.hidden))}."] if sandbox.hidden else []
    return " ".join([f"The project's folder is {sandbox.root}.", *limits])


async def run_command(
    argv: Sequence[str],
    sandbox: Sandbox,
    *,
    seconds: float,
    confined: bool,
    cached: bool = True,
    bytes_per_end: int = _BYTES_PER_END,
) -> Finished:
    """Run a command in the sandbox's root. Raises ToolError if it cannot start or takes too long.

    A confined command gets the project's private cache if `cached` is true.
    """
    env = dict(os.environ, GIT_TERMINAL_PROMPT="0", GIT_PAGER="cat", PAGER="cat", NO_COLOR="1", PWD=str(sandbox.root))
    if confined:
        env = without_secrets(env, sandbox.allowed_variables())
    output = _Output(bytes_per_end)
    notes: list[str] = []
    try:
        with contextlib.ExitStack() as stack:
            launch = Launch(argv, sandbox.root)
            if confined and not why_unconfined():
                env.pop("TMPDIR", None)
                env |= _lfs_variables(sandbox, env)
                mounts: list[str] = []
                if cached:
                    prepare = partial(caches.prepare_cache, sandbox.root, readonly=sandbox.readonly)
                    cache = await trio.to_thread.run_sync(prepare, abandon_on_cancel=True)
                    mounts = cache.mounts
                    env |= cache.variables(env, sandbox.root, network=sandbox.network)
                launch = stack.enter_context(confined_launch(argv, sandbox, mounts))
                notes = stack.enter_context(setting_aside(sandbox.creatable_entries()))
            status = await _run(launch, env, seconds, output)
    except (OSError, ValueError) as error:
        raise ToolError(f"cannot run {argv[0]}: {error}") from None
    text = "\n".join(filter(None, (output.text, *notes)))
    if status is None:
        raise ToolError(f"{text}\n[timed out after {seconds:g} s, and was ended]".lstrip())
    return Finished(status, text)


def _lfs_variables(sandbox: Sandbox, env: dict[str, str]) -> dict[str, str]:
    """Return the variables that send Git LFS to /tmp. Even for `git status` it writes in the git folder."""
    top = repository.top_of(sandbox.root)
    stores = [folder / "lfs" for folder in repository.git_folders(top / ".git")] if top else []
    if not any(store.is_dir() and store.parent not in sandbox.writable for store in stores):
        return {}
    count = int(env.get("GIT_CONFIG_COUNT") or 0)
    setting = {f"GIT_CONFIG_KEY_{count}": "lfs.storage", f"GIT_CONFIG_VALUE_{count}": "/tmp/.lfs"}
    return setting | {"GIT_CONFIG_COUNT": str(count + 1)}


async def _run(launch: Launch, env: dict[str, str], seconds: float, output: "_Output") -> int | None:
    """Return the command's exit status, or None if it took too long."""
    process = await trio.lowlevel.open_process(
        launch.argv,
        cwd=launch.folder,
        env=env,
        stdin=launch.stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        pass_fds=launch.descriptors,
        start_new_session=True,
    )
    assert process.stdout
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
    return None if limit.cancelled_caught else process.returncode or 0


class _Output:
    def __init__(self, bytes_per_end: int) -> None:
        self._half, self._kept, self._dropped = bytes_per_end, bytearray(), 0

    @property
    def text(self) -> str:
        gap = f"\n[{self._dropped} bytes left out]\n".encode() if self._dropped else b""
        return (self._kept[: self._half] + gap + self._kept[self._half :]).decode(errors="replace").rstrip()

    async def read(self, stream: trio.abc.ReceiveStream, scope: trio.CancelScope, process: trio.Process) -> None:
        async for data in stream:
            self._kept += data
            if (excess := len(self._kept) - 2 * self._half) > 0:
                del self._kept[self._half : self._half + excess]
                self._dropped += excess
        await process.wait()
        scope.cancel()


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
