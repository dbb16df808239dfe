"""Ordeals that the tests go through briefly, and the soak at length."""

import os
import random
import signal
import subprocess
import sys

import trio

from golemd.protocol import messages
from golemd.protocol.model import Size, StateEvent
from tests.support.system import children, descriptors, gone, memory_kb

COUNTER = (
    "import itertools, time\nfor n in itertools.count(1):\n print('line', n, flush=True); time.sleep(0.002 * (n % 5))"
)


async def crash_repeatedly(golem, sessions, rounds):
    """Returns how many lines were checked."""
    chance = random.Random(6)
    pids = {f"s{n}": (await golem.start(f"s{n}", [sys.executable, "-Sc", COUNTER])).pid for n in range(sessions)}
    await golem.kill_daemon()
    for _ in range(rounds):
        daemon = await golem.spawn(sys.executable, "-m", "golemd", stderr=subprocess.DEVNULL)
        await trio.sleep(chance.uniform(0.3, 2))  # the moment is what is random: starting, adopting or serving
        daemon.kill()
        await daemon.wait()
    await golem.ctl("ls")
    assert {name: (s.pid, s.exit_code) for name, s in (await golem.sessions()).items()} == {
        n: (p, None) for n, p in pids.items()
    }
    checked = 0
    for name in pids:
        *lines, _ = (await golem.shows(name, "\nline")).splitlines()
        first = int(lines[0].split()[1])
        assert lines == [f"line {number}" for number in range(first, first + len(lines))]
        assert first == 1 or len(lines) >= 10_000
        checked += len(lines)
    return checked


async def start_and_exit(golem, cycles):
    """Returns the growth of the daemon and the keeper together, in kB."""

    async def cycle(count):
        for _ in range(count):
            await golem.start("a", ["echo", "hello"])
            async with golem.events("a", current=True) as events:
                await events.next(StateEvent, state="exited")
            await golem.request(messages.Remove("a"))

    await cycle(cycles // 5)
    async with golem.client() as client:
        status = await client.request(messages.GetStatus(), messages.Status)
        both = (status.pid, status.keeper_pid)
        before = sum(map(descriptors, both)), sum(map(memory_kb, both))
        await cycle(cycles)
        with trio.fail_after(10):
            while sum(map(descriptors, both)) > before[0]:
                await client.request(messages.GetStatus(), messages.Status)
    assert [children(pid) for pid in both] == [[], []]
    assert list(golem.locations.output.iterdir()) == list(golem.base.glob(".local/state/golemd/*/sessions/*")) == []
    return sum(map(memory_kb, both)) - before[1]


async def resize_storm(golem, name, count):
    async with golem.client() as client:
        await client.request(messages.Attach(name, messages.Viewer(Size(80, 24))), messages.Attached)
        async with trio.open_nursery() as tasks:
            tasks.start_soon(_read_until_done, client)
            for number in range(count):
                await client.send(messages.Resize([Size(1, 1), Size(1000, 500), Size(37, 11)][number % 3]))
            await client.send(messages.Resize(Size(120, 36)))
            await client.send(messages.Leave())


async def _read_until_done(client):
    while not isinstance(await client.receive(), messages.Done):
        pass


async def kill_keeper(golem):
    keeper = (await golem.status()).keeper_pid
    os.kill(keeper, signal.SIGKILL)
    await gone(keeper)
