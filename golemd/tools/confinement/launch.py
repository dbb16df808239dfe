"""The command line that runs a program in a sandbox: the guard, then bubblewrap, then the program."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from golemd import paths
from golemd.tools.confinement.access import real_path
from golemd.tools.confinement.mounts import mount_options
from golemd.tools.confinement.secrets import public_part
from golemd.tools.errors import ToolError
from golemd.tools.sandbox import Sandbox

CONFINEMENT_FIX = "install bubblewrap and libseccomp, and allow user namespaces"
_ISOLATION = ("--unshare-pid", "--unshare-ipc", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
_NAME_SERVICES = (
    "/run/systemd/resolve/io.systemd.Resolve",
    "/run/nscd/socket",
    "/run/avahi-daemon/socket",
    "/var/lib/sss/pipes/nss",
)
# Both are fixed now, since golemd may be installed in the very project that a command is about to change.
_PYTHON = os.path.realpath(sys.executable)
_GUARD_SOURCE = Path(__file__).with_name("guard.py").read_bytes()


class Launch(NamedTuple):
    argv: Sequence[str]
    folder: Path
    stdin: int = subprocess.DEVNULL
    descriptors: Sequence[int] = ()  # to be inherited


@cache
def why_unconfined() -> str | None:
    """Return why commands cannot be confined, or None if they can."""
    if not (bwrap := _find_bubblewrap(Sandbox(real_path(".")))):
        return "bubblewrap is not installed"
    command = [bwrap, *_ISOLATION, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "/bin/sh", "-c", ":"]
    try:
        with _guarded(command, ()) as launch:
            trial = subprocess.run(
                launch.argv, cwd=launch.folder, stdin=launch.stdin, capture_output=True, timeout=10, check=False
            )
    except (OSError, subprocess.TimeoutExpired):
        return "bubblewrap does not work here"
    if trial.stdout.startswith(b"cannot guard"):
        return f"golemd {trial.stdout.decode(errors='replace').strip()}"
    return "bubblewrap does not work here" if trial.returncode else None


def find_program(name: str, sandbox: Sandbox, folders: Sequence[str] = ()) -> str | None:
    """Find a program in `folders`, by default on PATH. One that a command could have put there comes last."""
    found = [Path(path).absolute() for at in folders or os.get_exec_path() if (path := shutil.which(name, path=at))]

    def is_replaceable(path: Path) -> bool:
        return any(sandbox.may_hold_planted(real_path(part)) for part in (path, *path.parents))

    return str(min(found, key=is_replaceable)) if found else None


def _find_bubblewrap(sandbox: Sandbox) -> str | None:
    """Prefer the system's, since any other may be the work of a command in another sandbox."""
    return find_program("bwrap", sandbox, sorted(os.get_exec_path(), key=lambda at: not at.startswith("/usr/")))


@contextlib.contextmanager
def confined_launch(argv: Sequence[str], sandbox: Sandbox, more_mounts: Sequence[str]) -> Iterator[Launch]:
    """Yield how to start `argv` in `sandbox`, which must be done within the block. Raises ToolError or OSError."""
    if (settings := real_path(paths.config_home() / "golemd")).is_relative_to(sandbox.root):
        settings.mkdir(parents=True, exist_ok=True)  # its tools are run unasked, and a mount protects only what exists
    rules = sandbox.current_rules()
    if not (bwrap := _find_bubblewrap(sandbox)):
        raise ToolError("bubblewrap is no longer installed")
    sockets = [*sandbox.allowed_sockets(), *map(real_path, _NAME_SERVICES if sandbox.network else ())]
    with contextlib.ExitStack() as opened:
        descriptors: list[int] = []

        def stand_in(hidden_file: Path) -> int:
            descriptors.append(opened.enter_context(_file_of(public_part(hidden_file))))
            return descriptors[-1]

        options = [*_ISOLATION, *mount_options(rules, more_mounts, stand_in), "--chdir", str(sandbox.root)]
        options += ["--unshare-net"] * (not sandbox.network)
        with _guarded([bwrap, *options, "--", *argv], sockets) as launch:
            yield launch._replace(descriptors=descriptors)


@contextlib.contextmanager
def _guarded(command: Sequence[str], sockets: Sequence[Path]) -> Iterator[Launch]:
    with _file_of(_GUARD_SOURCE) as source:
        argv = [_PYTHON, "-I", "-S", "-", str(os.getpid()), *map(str, sockets), "--", *command]
        yield Launch(argv, Path("/"), source)  # in the root, an empty entry of LD_LIBRARY_PATH would load its libraries


@contextlib.contextmanager
def _file_of(content: bytes) -> Iterator[int]:
    """Yield a descriptor from which `content` can be read."""
    with tempfile.TemporaryFile() as file:
        os.pwrite(file.fileno(), content, 0)
        yield file.fileno()
