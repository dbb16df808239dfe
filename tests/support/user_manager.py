"""A real `systemd --user` in a cgroup and a folder of its own. PID 1 need not be systemd, but this takes root."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from tests.support.system import PATIENCE, do_without, require

# The manager wants to see a machine that systemd has booted, with cgroup v2 alone.
_BOOT = """
echo $$ >"$1/cgroup.procs"
mount --bind "$2" /sys/fs/cgroup
mount -t tmpfs none /run
mkdir -p /run/systemd/system
exec "$3" --user --unit=basic.target --log-target=null
"""


class UserManager:
    def __init__(self, folder, cgroup):
        self.cgroup, self.runtime = cgroup, folder / "run"
        self.units = folder / ".config/systemd/user"
        self.env = {"HOME": str(folder), "XDG_RUNTIME_DIR": str(self.runtime), "PATH": "/usr/bin:/bin"}
        self.pid = None

    @classmethod
    @contextlib.contextmanager
    def running(cls):
        systemd = Path(require("systemctl")).resolve().parents[1] / "lib/systemd/systemd"
        if os.geteuid() != 0:
            pytest.skip("only root can give a user manager a cgroup")
        mounts = re.findall(r"^\S+ (\S+) cgroup2 ", Path("/proc/mounts").read_text(), re.MULTILINE)
        if not mounts or not os.access(mounts[0], os.W_OK):
            do_without("no cgroup v2 is mounted for writing")
        with tempfile.TemporaryDirectory(prefix="golem-") as name:
            manager = cls(Path(name), Path(mounts[0], Path(name).name))
            with manager._own_cgroup(), manager._process(systemd, mounts[0]):
                yield manager

    def lend_to(self, golem):
        (golem.base / "run/systemd").symlink_to(self.runtime / "systemd")

    def systemctl(self, *arguments):
        command = ["systemctl", "--user", *arguments]
        return subprocess.check_output(command, env=self.env, text=True, timeout=PATIENCE).strip()

    def show(self, unit, key):
        return self.systemctl("show", "--value", f"--property={key}", unit)

    @property
    def has_memory_controller(self):
        return "memory" in (self.cgroup / "cgroup.controllers").read_text().split()

    @contextlib.contextmanager
    def stopped(self):
        os.kill(self.pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(self.pid, signal.SIGCONT)

    @contextlib.contextmanager
    def _own_cgroup(self):
        self.cgroup.mkdir()
        try:
            yield
        finally:
            (self.cgroup / "cgroup.kill").write_text("1")
            while "populated 1" in (self.cgroup / "cgroup.events").read_text():
                time.sleep(0.01)
            for folder, _, _ in os.walk(self.cgroup, topdown=False):
                Path(folder).rmdir()

    @contextlib.contextmanager
    def _process(self, systemd, mount):
        self.runtime.mkdir(mode=0o700)
        self.units.mkdir(parents=True)
        # None of the machine's own user units is to start.
        (self.units / "basic.target").write_text("[Unit]\nDefaultDependencies=no\n")
        (self.units / "systemd-tmpfiles-setup.service").symlink_to(os.devnull)
        command = [require("unshare"), "--mount", "sh", "-ec", _BOOT, "sh", self.cgroup, mount, systemd]
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notices:
            notices.bind(address := str(self.runtime / "ready"))
            notices.settimeout(PATIENCE)
            env = self.env | {"NOTIFY_SOCKET": address}
            with subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, start_new_session=True) as process:
                try:
                    while b"READY=1" not in notices.recv(4096):
                        pass
                    notices.close()  # or the manager would stall once this was full
                    self.pid = process.pid
                    yield
                finally:
                    process.kill()


def unit_of(pid):
    """The name of the unit that a process is in."""
    return Path(f"/proc/{pid}/cgroup").read_text().partition("0::")[2].strip().rpartition("/")[2]
