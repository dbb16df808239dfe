"""Another machine's daemon, reached through `ssh HOST golemctl relay`, which joins its stdio to that socket."""

import contextlib
import os
import socket
import subprocess
import threading
from dataclasses import dataclass

import msgspec

from golemd.client.errors import ClientError, HostDownError
from golemd.config import ConfigError, RemoteSettings, load_config
from golemd.protocol.framing import ProtocolError, decode
from golemd.protocol.model import Caller

GREETING = b"\0golemd relay 1\0"  # a login script may print something first
_OWN_VARIABLES = (b"TERM", b"COLORTERM", b"TERM_PROGRAM", b"NO_COLOR")
_USER_INSTALL = ".local/bin/golemctl"  # which a shell that is not interactive often lacks on its PATH
_NOT_FOUND = 127
_MAX_NOISE_BYTES = 1 << 16


class Login(msgspec.Struct, frozen=True):
    """The environment that a program started on the host inherits. It follows GREETING, as a frame."""

    caller: Caller
    home: bytes

    def caller_here(self) -> Caller:
        """Return the login's caller, with the variables that describe this terminal."""
        own = {name: os.environb[name] for name in _OWN_VARIABLES if name in os.environb}
        env = {b"LANG": b"C.UTF-8"} | {k: v for k, v in self.caller.env.items() if not k.startswith(b"SSH_")} | own
        return msgspec.structs.replace(self.caller, env=env)

    def folder(self, chosen: str | None) -> bytes:
        return os.path.normpath(os.path.join(self.home, os.fsencode((chosen or ".").removeprefix("~/"))))  # noqa: PTH118


@dataclass(frozen=True)
class Host:
    name: str
    unattended: bool = False  # ssh must not ask for a password
    seconds: float = 60

    def ssh_command(self, *options: str) -> list[str]:
        if not self.name or self.name.startswith("-"):
            raise ClientError(f"{self.name!r} is not a host; give a name that ssh knows")
        batch = ["-oBatchMode=yes"] * self.unattended
        return [*remote_settings().ssh, *options, *batch, "-oServerAliveInterval=5", self.name]

    def open(self, *, start: bool) -> tuple[socket.socket, Login]:
        """Start ssh, and return a socket to the host's daemon. Closing it ends ssh. Raises HostDownError."""
        command = remote_settings().command
        try:
            return self._open(command, start)
        except HostDownError as error:
            if error.status != _NOT_FOUND:
                raise
        with contextlib.suppress(HostDownError):
            return self._open(_USER_INSTALL, start)
        raise HostDownError(self.name, f"{command} was not found there; install it, or set remote.command")

    def _open(self, command: str, start: bool) -> tuple[socket.socket, Login]:
        argv = [*self.ssh_command("-T"), command, "relay", *["--no-start"] * (not start)]
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                ssh = subprocess.Popen(argv, stdin=theirs.fileno(), stdout=theirs.fileno(), stderr=subprocess.PIPE)
        except OSError as error:
            ours.close()
            raise HostDownError(self.name, f"cannot run {argv[0]}: {error.strerror}") from None
        complaints: list[bytes] = []
        reaper = threading.Thread(target=lambda: complaints.append(ssh.communicate()[1]), daemon=True)
        reaper.start()
        try:
            ours.settimeout(self.seconds)
            return ours, _read_login(ours)
        except BaseException as error:
            ours.close()
            reaper.join(0.5 if isinstance(error, EOFError) else 0)
            ssh.kill()
            if not isinstance(error, OSError | EOFError | ProtocolError):
                raise
            said = b"".join(complaints).decode(errors="replace").strip().rpartition("\n")[2].removeprefix("golemctl: ")
            timed_out = isinstance(error, TimeoutError)
            raise HostDownError(self.name, said or "it does not answer", ssh.returncode, timed_out=timed_out) from None


def remote_settings() -> RemoteSettings:
    try:
        return load_config().remote
    except ConfigError as error:
        raise ClientError(str(error)) from None


def _read_login(connection: socket.socket) -> Login:
    def read(count: int) -> bytes:
        data = b""
        while len(data) < count:
            if not (more := connection.recv(count - len(data))):
                raise EOFError
            data += more
        return data

    noise = read(len(GREETING))
    while not noise.endswith(GREETING):
        if len(noise) > _MAX_NOISE_BYTES:
            raise EOFError
        noise += read(1)
    login: Login = decode(bytearray(read(int.from_bytes(read(4)))), Login)
    return login
