"""Where the socket, the files beside it and the configuration live."""

import contextlib
import os
import stat
import sys
from pathlib import Path

MAX_SOCKET_PATH_BYTES = 107
BUILT_IN_PROFILES = Path(__file__).parent / "detect" / "profiles"


class PathError(Exception):
    """A location cannot be used. The message names the cause and the fix."""


def xdg_home(variable: str, fallback: str) -> Path:
    value = os.environ.get(variable, "")
    return Path(value) if value.startswith("/") else Path.home() / fallback


def config_home() -> Path:
    return xdg_home("XDG_CONFIG_HOME", ".config")


def state_home() -> Path:
    return xdg_home("XDG_STATE_HOME", ".local/state") / "golemd"


def sandbox_caches() -> Path:
    return xdg_home("XDG_CACHE_HOME", ".cache") / "golemd" / "sandboxes"


def config_file() -> Path:
    return config_home() / "golemd" / "config.toml"


def profiles_folder() -> Path:
    return config_home() / "golemd" / "profiles"


def unit_file() -> Path:
    return config_home() / "systemd" / "user" / "golemd.service"


def golemctl_command() -> list[str]:
    """Return the words that run this installation's golemctl, whatever is on PATH."""
    return installed_command("golemctl")


def installed_command(name: str) -> list[str]:
    """Return the words that run this installation's golemd or golemctl."""
    script = Path(sys.executable).parent / name
    return [str(script)] if os.access(script, os.X_OK) else [sys.executable, "-P", "-m", name]


def boot_id() -> str:
    with contextlib.suppress(OSError):
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return ""


def runtime_folder() -> Path | None:
    """The login's runtime folder, which also holds the session bus and the user manager's socket."""
    value = os.environ.get("XDG_RUNTIME_DIR", "")
    if value.startswith("/"):
        return Path(value)
    standard = Path(f"/run/user/{os.getuid()}")
    return standard if standard.is_dir() else None


def default_socket() -> Path:
    runtime = runtime_folder()
    return (runtime / "golemd" if runtime else Path(f"/tmp/golemd-{os.getuid()}")) / "control.sock"


class Locations:
    """One daemon's socket and the files beside it."""

    def __init__(self, socket: Path | None = None) -> None:
        self.socket = (socket or Path(os.environ.get("GOLEMD_SOCKET") or default_socket())).absolute()
        self.folder = self.socket.parent
        stem = self.socket.name.removesuffix(".sock")
        self.daemon_lock = self.folder / f"{stem}.lock"
        self.start_lock = self.folder / f"{stem}.start"
        self.keeper_socket = self.folder / f"{stem}.keep"
        self.log = self.folder / f"{stem}.log"
        self.notifications = self.folder / f"{stem}.shown"
        self.ssh_agents = self.folder / f"{stem}.ssh"
        self.output = self.folder / f"{stem}.output"

    @property
    def is_default(self) -> bool:
        return self.socket == default_socket()

    @property
    def state(self) -> Path:
        """What outlasts a reboot."""
        import hashlib

        own = "default" if self.is_default else hashlib.sha256(bytes(self.socket)).hexdigest()[:16]
        return state_home() / own

    @property
    def baselines(self) -> Path:
        return self.state / "baselines"

    def conversation(self, session_id: str) -> Path:
        return self.state / "conversations" / f"{session_id}.json"

    def prepare(self) -> None:
        """Make the socket's folder, private to this user, or raise PathError."""
        if len(bytes(self.keeper_socket)) > MAX_SOCKET_PATH_BYTES:
            raise PathError(f"{self.socket} is too long for a Unix socket; set GOLEMD_SOCKET to a shorter path")
        elsewhere = "set GOLEMD_SOCKET to a path in a private folder"
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            found = self.folder.stat()
            if {found.st_uid, self.folder.lstat().st_uid} != {os.getuid()}:
                raise PathError(f"{self.folder} belongs to another user; {elsewhere}")
            if stat.S_IMODE(found.st_mode) != 0o700:
                if not self._folder_is_dedicated():
                    raise PathError(f"{self.folder} is open to other users; {elsewhere}, or chmod it to 700")
                self.folder.chmod(0o700)
        except OSError as error:
            raise PathError(f"cannot use {self.folder}: {error.strerror}; {elsewhere}") from None

    def _folder_is_dedicated(self) -> bool:
        """Whether its mode is ours to change: that of /tmp or of a project is not."""
        ours = (self.socket.name, f"{self.daemon_lock.stem}.")
        return self.is_default or all(entry.name.startswith(ours) for entry in self.folder.iterdir())
