"""What a new program inherits from the process that asks for it."""

import contextlib
import os
import resource
from pathlib import Path
from typing import TYPE_CHECKING

from golemd.client.errors import ClientError
from golemd.paths import boot_id
from golemd.protocol.plain import Plain, as_plain

if TYPE_CHECKING:
    from golemd.client.remote import Login
    from golemd.protocol.model import Caller

_LIMITS = [limit for name, limit in vars(resource).items() if name.startswith("RLIMIT_")]


def plain_caller(terminal: Plain | None, login: "Login | None" = None) -> Plain:
    """Return the Caller that a new program inherits from: this process, or a remote `login`."""
    if login:
        return as_plain(login.caller_here()) | {"terminal": terminal}
    umask = os.umask(0o077)
    os.umask(umask)
    limits = {limit: resource.getrlimit(limit)[0] for limit in _LIMITS}
    env = own_environment()
    return {"env": env, "umask": umask, "soft_limits": limits, "terminal": terminal, "niceness": os.nice(0)}


def describe_caller(terminal: Plain | None, login: "Login | None" = None) -> "Caller":
    import msgspec

    from golemd.protocol.model import Caller

    return msgspec.convert(plain_caller(terminal, login), Caller)


def this_machine() -> str:
    """Return the boot and the namespace in which this process's pid means something."""
    with contextlib.suppress(OSError):
        if boot := boot_id():
            return f"{boot} {Path('/proc/self/ns/pid').readlink()}"
    return ""


def this_place() -> Plain:
    """Return this process as a Place, for whoever wants to bring up its terminal."""
    parent = None if os.getsid(0) == os.getpid() else os.getppid()
    return {"machine": this_machine(), "pid": os.getpid(), "parent": parent}


def working_folder(chosen: str | None, login: "Login | None" = None) -> bytes:
    """Return `chosen` or the current folder as an absolute path, keeping the shell's symbolic links."""
    if login:
        return login.folder(chosen)
    if chosen and chosen.startswith("/"):
        return os.fsencode(Path(chosen))
    try:
        here, named = Path.cwd(), Path(os.environ.get("PWD", ""))
    except OSError:
        raise ClientError("the current folder no longer exists; change to another, or give --cwd") from None
    if named.is_absolute() and os.path.realpath(named) == str(here):
        here = named
    folder = here / (chosen or "")
    return os.fsencode(os.path.realpath(folder) if ".." in folder.parts else folder)


def own_environment() -> dict[bytes, bytes]:
    """Return the environment, without the LC_CTYPE that Python sets for itself in the C locale."""
    env = dict(os.environb)
    try:
        original = Path("/proc/self/environ").read_bytes().split(b"\0")
    except OSError:
        return env
    env.pop(b"LC_CTYPE", None)
    return env | dict(entry.partition(b"=")[::2] for entry in original if entry.startswith(b"LC_CTYPE="))
