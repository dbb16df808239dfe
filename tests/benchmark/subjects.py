"""The things that are compared. Each runs shell scripts in 120x36 terminals."""

import contextlib
import itertools
import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

from ptyprocess import PtyProcess

from golemd.client import Golem
from golemd.client.blocking import connect
from golemd.protocol import messages
from tests.support.golem import GOLEMCTL
from tests.support.system import memory_kb

_names = (f"s{number}" for number in itertools.count())


class Terminal:
    """It reads as fast as it can, and draws nothing."""

    def __init__(self, *argv):
        self._process = PtyProcess.spawn(list(argv), dimensions=(36, 120), cwd=os.environ["HOME"])
        self._process.delayafterclose = 0.05
        self.descriptor = self._process.fd

    def type(self, data):
        os.write(self.descriptor, data)

    def read_until(self, marker):
        seen = b""
        while marker not in seen:
            seen = seen[-len(marker) :] + os.read(self.descriptor, 65536)

    def answer_until(self, marker):
        """Read until `marker`, and answer the one query that every terminal answers, as a real one would."""
        seen = b""
        while marker not in seen:
            seen += os.read(self.descriptor, 65536)
            if b"\x1b[c" in seen:
                seen = seen.replace(b"\x1b[c", b"")
                self.type(b"\x1b[?62;22c")

    def settle(self, seconds=0.7):
        while select.select([self.descriptor], [], [], seconds)[0]:
            os.read(self.descriptor, 65536)

    def close(self):
        self._process.close(force=True)


class Subject:
    pids = ()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def cpu_seconds(self):
        threads = (path for pid in self.pids for path in Path(f"/proc/{pid}/task").glob("*/schedstat"))
        return sum(int(path.read_text().split()[0]) for path in threads) / 1e9

    def cpu_share(self, seconds):
        before = self.cpu_seconds()
        time.sleep(seconds)
        return (self.cpu_seconds() - before) / seconds

    def megabytes(self):
        return sum(map(memory_kb, self.pids)) / 1024


class Bare(Subject):
    name = "bare PTY"

    def attached(self, script):
        return Terminal(*self.command(script))

    def command(self, script):
        return ["sh", "-c", script]


class Dtach(Subject):
    """It emulates nothing, so it shows the least that a relay in two processes can cost."""

    name = "dtach"

    def __init__(self, folder):
        self._folder = folder
        self._servers = folder / next(_names)  # their pids, as the programs write them down

    def attached(self, script):
        return Terminal(*self.command(script))

    def command(self, script):
        noting = f"echo $PPID >>{self._servers}; {script}"
        return ["dtach", "-c", str(self._folder / next(_names)), "-r", "none", "sh", "-c", noting]

    def __exit__(self, *_):
        for pid in self._servers.read_text().split():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGTERM)


class Tmux(Subject):
    name = "tmux"

    def __init__(self, folder):
        (folder / "tmux.conf").write_text("set -g status off\nset -g history-limit 10000\nset -g escape-time 0\n")
        self._command = ["tmux", "-u", "-S", str(folder / next(_names)), "-f", str(folder / "tmux.conf")]
        self.start("sleep 9999")
        self.pids = (int(self.ask("display", "-p", "#{pid}")),)

    def ask(self, *words):
        return subprocess.check_output([*self._command, *words])

    def start(self, script):
        self.ask("new", "-d", "-s", name := next(_names), "-x", "120", "-y", "36", "sh", "-c", script)
        return name

    def attached(self, script):
        return Terminal(*self._command, "attach", "-t", self.start(script))

    def command(self, script):
        return [*self._command, "new", "sh", "-c", script]

    def __exit__(self, *_):
        self.ask("kill-server")


class Golemd(Subject):
    name = "golemd"

    def __init__(self, folder):
        self._output = folder / "golemd" / "control.output"
        self._golem = Golem()
        with connect() as client:
            status = client.request(messages.GetStatus(), messages.Status)
        self.pids = (status.pid, status.keeper_pid)

    def start(self, script):
        return self._golem.run(["sh", "-c", script], name=next(_names)).name

    def attached(self, script):
        return Terminal(GOLEMCTL, "attach", self.start(script))

    def command(self, script):
        return [str(GOLEMCTL), "run", "--", "sh", "-c", script]

    def stored_megabytes(self):
        """Beside the socket, which is usually in memory too."""
        return sum(path.stat().st_blocks for path in self._output.iterdir()) / 2048

    def __exit__(self, *_):
        subprocess.run([GOLEMCTL, "shutdown", "--all"], check=True)


@contextlib.contextmanager
def helper(*argv, **options):
    with subprocess.Popen([sys.executable if word == "python" else word for word in argv], **options) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGKILL)
