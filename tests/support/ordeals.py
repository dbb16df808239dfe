"""Ordeals that the tests go through briefly, and the soak at length."""

import os
import signal

import trio

from golemd.protocol import messages
from golemd.protocol.model import Size, StateEvent
from tests.support.system import children, descriptors, gone, memory_kb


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
