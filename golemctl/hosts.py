"""Other machines: running a command on one, and the sessions of those in the configuration."""

import contextlib
import os
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, NoReturn
from urllib.parse import quote

from msgspec.structs import replace

from golemd.client import ClientError, SessionInfo, blocking
from golemd.client.errors import HostDownError
from golemd.client.remote import Host, remote_settings
from golemd.paths import Locations
from golemd.protocol import messages

_LISTING_SECONDS = 3
_RECHECK_SECONDS = 10


class HostListing(NamedTuple):
    host: str
    sessions: list[SessionInfo]
    problem: str | None = None


def run_on_host(host: Host, words: list[str]) -> NoReturn:
    """Replace this process with golemctl on `host`, for a command that works with that machine's files."""
    argv = command_on(host, words)
    sys.stdout.flush()
    os.execvp(argv[0], argv)


def command_on(host: Host, words: list[str]) -> list[str]:
    """Return the command that runs golemctl with `words` on `host`, with the PATH of a login there."""
    ssh = host.ssh_command("-t" if sys.stdin.isatty() and sys.stdout.isatty() else "-T")
    variables = ('PATH="$PATH:$HOME/.local/bin"', "GOLEMD_LOGIN_PATH=1")
    return [*ssh, "env", *variables, remote_settings().command, shlex.join(words)]


def qualified(host: str, session: SessionInfo) -> SessionInfo:
    return replace(session, name=f"{host}:{session.name}", host=host)


def list_hosts(names: list[str], *, usage: bool = False) -> list[HostListing]:
    with ThreadPoolExecutor(len(names)) as pool:
        return list(pool.map(partial(_list_host, usage=usage), names))


def _list_host(name: str, *, usage: bool) -> HostListing:
    """List one host's sessions. A host that timed out is skipped until a background check finds it up."""
    marker = Locations().folder / f"{Locations().daemon_lock.stem}.down-{quote(name, safe='')}"
    with contextlib.suppress(FileNotFoundError):
        if time.time() - marker.stat().st_mtime > _RECHECK_SECONDS or not marker.stat().st_size:
            marker.write_text("checking")
            _recheck(name, str(marker))
        return HostListing(name, [], "it does not answer")
    try:
        with blocking.connect(
            host=Host(name, unattended=True, seconds=_LISTING_SECONDS), timeout=_LISTING_SECONDS
        ) as client:
            return HostListing(
                name, [qualified(name, s) for s in client.request(messages.List(usage), messages.Sessions).sessions]
            )
    except HostDownError as error:
        if error.timed_out:
            with contextlib.suppress(OSError):
                marker.touch()
        return HostListing(name, [], error.reason)
    except ClientError as error:
        return HostListing(name, [], str(error))


def _recheck(name: str, marker: str) -> None:
    ssh = Host(name, unattended=True).ssh_command("-T", f"-oConnectTimeout={_RECHECK_SECONDS}")
    quiet = subprocess.DEVNULL
    script = '("$@" true && rm -f -- "$0") &'
    subprocess.run(["sh", "-c", script, marker, *ssh], stdin=quiet, stdout=quiet, stderr=quiet, check=False)
