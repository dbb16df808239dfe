"""Killing the daemon or the keeper over and over, and checking after each recovery that nothing is lost."""

import contextlib
import os
import random
import signal
import sys
import threading
from collections import Counter, defaultdict
from pathlib import Path
from unittest import mock

import trio

from golemd.client import ClientError, Golem
from golemd.config import SessionSettings
from golemd.protocol.endpoint import find_listener
from tests.support.kills.audit import check_history
from tests.support.kills.users import Answerer, Queuer, Sender
from tests.support.system import PATIENCE, gone, is_alive

_COUNTER = "import itertools, time\nfor n in itertools.count(1):\n print(n, flush=True); time.sleep(0.02 * (n % 5))"
# Plain lines are skipped in a flood. With a mode in each they are all emulated, and the journal starts afresh sooner.
_FLOODS = {"plain": ["seq", "1", "inf"], "emulated": ["seq", "-f", "\x1b[?25l%.0f", "1", "inf"]}
_USERS = (
    *((Sender, "send"), (Queuer, "queue"), (Answerer, "arrows")),
    *((Sender, "sendline", "lines"), (Queuer, "queueline", "lines"), (Answerer, "digits", "digits")),
)


class Kills:
    """The seed decides whom to kill, after how long, and what is typed. The machine's own timing does the rest."""

    def __init__(self, golem, seed):
        self.counts = defaultdict(Counter)
        self._golem, self._chance = golem, random.Random(seed)
        self._users = [kind(golem, name, seed, *quirks) for kind, name, *quirks in _USERS]
        self._client = Golem(golem.locations.socket)
        self._seen_up_to, self._recovery_seconds = Counter(), {"daemon": 1.0, "keeper": 0.2}

    async def run(self, kills, report=lambda _: None):
        """Raises AssertionError at the first loss in a history, and for inputs at the end."""
        over = threading.Event()
        with mock.patch.dict(os.environ, self._golem.env, clear=True):  # the clients start each new daemon
            await self._start_programs()
            async with trio.open_nursery() as tasks:
                for user in self._users:
                    tasks.start_soon(trio.to_thread.run_sync, user.run, over)
                try:
                    while (left := kills - self.counts["kills"].total()) > 0:
                        await self._kill_and_recover(left)
                        await trio.to_thread.run_sync(self._check_sessions)
                        report(self.counts)
                finally:
                    over.set()
            for user in self._users:
                self.counts[user.kind] += user.check()
            await self._check_leaks()

    async def _start_programs(self):
        for name, argv in _FLOODS.items():
            os.kill((await self._golem.start(name, argv)).pid, signal.SIGSTOP)
        for name in ("count1", "count2", "count3"):
            await self._golem.start(name, [sys.executable, "-Sc", _COUNTER])
        for user in self._users:
            await user.start()
        self._pids = {name: session.pid for name, session in (await self._golem.sessions()).items()}
        await self._recover()

    async def _kill_and_recover(self, most):
        """Kill one of the two, perhaps in a flood, and at times its successors too while they start."""
        chance = self._chance
        victim = chance.choice(("daemon", "daemon", "keeper"))
        floods = [self._pids[name] for name in _FLOODS if chance.random() < 0.4]
        await trio.sleep(chance.uniform(0, 1.5))
        _signal(floods, signal.SIGCONT)
        await trio.sleep(chance.uniform(0, 0.5))
        await self._kill(victim, self._status.pid if victim == "daemon" else self._status.keeper_pid)
        _signal(floods, signal.SIGSTOP)  # so that the lines around the kill are still in the history at the check
        self.counts["kills in a flood"][victim] += bool(floods)
        for _ in range(min(chance.choice((0, 0, 0, 0, 1, 2)), most - 1)):
            await trio.sleep(chance.random() * self._recovery_seconds[victim])
            for pid in (
                _own_daemons()[:1] if victim == "daemon" else [find_listener(self._golem.locations.keeper_socket)]
            ):
                await self._kill(f"{victim}, again at once", pid) if pid else None
        started = trio.current_time()
        await self._recover()
        self._recovery_seconds[victim] = (self._recovery_seconds[victim] + trio.current_time() - started) / 2

    async def _kill(self, what, pid):
        _signal([pid], signal.SIGKILL)
        await gone(pid)
        self.counts["kills"][what] += 1

    async def _recover(self):
        """Wait until both hold every terminal. To kill the other one sooner would be to kill both at once."""
        with trio.fail_after(2 * PATIENCE):
            while True:
                with contextlib.suppress(ClientError, FileNotFoundError, ProcessLookupError):
                    await trio.to_thread.run_sync(self._client.ls)
                    status = self._status = await self._golem.status()
                    if status.keeper_pid and _open_files(status.keeper_pid)["ptmx"] >= len(self._pids):
                        return
                assert all(map(is_alive, self._pids.values())), "a program has ended"
                await trio.sleep(0.02)

    def _check_sessions(self):
        listed = {each.name: (each.pid, each.state == "exited", each.fault) for each in self._client.ls()}
        assert listed == {name: (pid, False, None) for name, pid in self._pids.items()}, listed
        assert all(map(is_alive, self._pids.values())), "a program has ended"
        for name in (name for name in self._pids if name in _FLOODS or name.startswith("count")):
            history, seen = self._client.screen(name, history=True), self._seen_up_to[name]
            numbers = check_history(history, seen, SessionSettings().history_lines, may_outrun=name in _FLOODS)
            self.counts["lines"]["of floods" if name in _FLOODS else "steady"] += sum(each > seen for each in numbers)
            self._seen_up_to[name] = max(numbers[-1:], default=0)
        for pid in (self._status.pid, self._status.keeper_pid):
            assert _open_files(pid)["ptmx"] == len(self._pids), f"{pid} has leaked terminals: {_open_files(pid)}"

    async def _check_leaks(self):
        """With the clients gone, each of the two must have as many sockets as a new one, and no file be left over."""
        daemon, keeper = self._status.pid, self._status.keeper_pid
        assert set(_own_daemons()) <= {daemon}
        assert _open_files(keeper)["socket"] == 2, _open_files(keeper)  # its listener, and the daemon
        with trio.move_on_after(PATIENCE):
            while _open_files(daemon)["socket"] > 6:  # its listener, the keeper, and trio's two pairs
                await trio.sleep(0.05)
        assert _open_files(daemon)["socket"] == 6, _open_files(daemon)
        ids = {session.id for session in (await self._golem.sessions()).values()}
        await self._golem.ctl("shutdown")  # so that no draft is being written
        files = [*self._golem.locations.output.iterdir(), *self._golem.base.glob(".local/state/golemd/*/sessions/*")]
        assert not (left := [path for path in files if path.stem not in ids or path.suffix == ".corrupt"]), left


def _signal(pids, number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def _own_daemons():
    """Return the live daemons that this process's clients have started, ready or not."""
    found = []
    for listing in Path("/proc/self/task").glob("*/children"):
        with contextlib.suppress(OSError):
            found += [int(p) for p in listing.read_text().split() if b"--auto-started" in _command_of(p)]
    return found


def _command_of(pid):
    return Path(f"/proc/{pid}/cmdline").read_bytes()


def _open_files(pid):
    """Count a process's descriptors by kind, such as socket or ptmx."""
    kinds = Counter()
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            kinds[link.readlink().name.partition(":")[0]] += 1
    return kinds
