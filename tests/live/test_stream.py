import pytest
import trio

from golemd.client import ClientError, DisconnectedError
from golemd.client.asynchronous import stay_connected
from golemd.client.stream import Stream
from golemd.protocol import messages
from tests.support.system import PATIENCE


def watching(connected):
    def exchange(client):
        pid = client.request(messages.GetStatus(), messages.Status).pid
        client.request(messages.Subscribe(None), messages.Done)
        trio.from_thread.run(connected.send, pid)
        while True:
            client.receive()

    return exchange


@pytest.fixture(autouse=True)
def private_environment(golem, monkeypatch):
    """A daemon that a stream starts by mistake must also live in the test's folder."""
    for name, value in golem.env.items():
        monkeypatch.setenv(name, value)


async def test_a_stream_gives_up_on_a_daemon_that_was_stopped(golem):
    await golem.ctl("ls")
    connected, pids = trio.open_memory_channel(1)

    async def stop_once_connected():
        await pids.receive()
        await golem.ctl("shutdown")

    async with trio.open_nursery() as tasks:
        tasks.start_soon(stop_once_connected)
        with pytest.raises(ClientError, match="the daemon was stopped"):
            await trio.to_thread.run_sync(Stream(golem.locations).run, watching(connected))
    assert not golem.locations.socket.exists()


async def test_streams_that_report_errors_wait_for_the_next_daemon_and_start_none(golem):
    await golem.ctl("ls")
    connected, pids = trio.open_memory_channel(2)
    failed, errors = trio.open_memory_channel(1000)
    stream = Stream(golem.locations, on_error=lambda error: trio.from_thread.run(failed.send, str(error)))

    async def on_a_thread():
        with pytest.raises(DisconnectedError):
            await trio.to_thread.run_sync(stream.run, watching(connected))

    async def exchange(client):
        pid = (await client.request(messages.GetStatus(), messages.Status)).pid
        await client.request(messages.Subscribe(None), messages.Done)
        await connected.send(pid)
        while True:
            await client.receive()

    with trio.fail_after(PATIENCE):
        async with trio.open_nursery() as tasks:
            tasks.start_soon(on_a_thread)
            tasks.start_soon(stay_connected, exchange, golem.locations)
            try:
                assert {await pids.receive(), await pids.receive()} == {(await golem.status()).pid}
                await golem.ctl("shutdown")
                while "no daemon is running" not in await errors.receive():
                    pass
                assert not golem.locations.socket.exists()
                await golem.ctl("ls")
                assert {await pids.receive(), await pids.receive()} == {(await golem.status()).pid}
            finally:
                stream.close()
            tasks.cancel_scope.cancel()
