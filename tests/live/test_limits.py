"""The limits of docs/reliability.md that no other test reaches. Those that are costly to reach are made smaller."""

import sys

import pytest
import trio

from golemd.client.errors import RequestError
from golemd.protocol import messages
from golemd.protocol.framing import encode
from golemd.protocol.model import Size
from tests.support.golem import GOLEMCTL
from tests.support.repositories import make_repository
from tests.support.system import PATIENCE, Lines

pytestmark = pytest.mark.shared_daemon
SMALL_LIMITS = """
from golemd.changes import baseline
from golemd.supervisor import registry
registry.MAX_SESSIONS, baseline.MAX_PATCH_BYTES, baseline._MAX_COPIED_BYTES = 2, 500, 1000
import golemd.__main__
"""


@pytest.mark.shared_daemon(False)
async def test_a_diff_a_baseline_and_the_number_of_sessions_are_bounded_and_say_so(golem):
    daemon = await golem.spawn(sys.executable, "-c", SMALL_LIMITS)
    await Lines(daemon.stderr).until("serves")
    make_repository(golem.home, ignored="*\n!*.txt\n")
    await golem.start("a", "seq 1000 >new.txt")
    await golem.reaches("a", "exited")
    done = await golem.execute(GOLEMCTL, "diff", "a", status=1)
    assert len(done.stdout) == 500 and "cut" in done.stderr
    await golem.start("b", ["true"])
    with pytest.raises(RequestError, match="neither committed nor ignored"):
        await golem.request(messages.ReadDiff("b", None), messages.Patch)
    with pytest.raises(RequestError, match="there are 2 sessions, the most there can be"):
        await golem.start("c", ["true"])


async def test_a_queue_takes_100_messages_of_1_mb_together(golem):
    await golem.start("a", ["sleep", "600"])
    async with golem.client() as client:
        await client.request(messages.Enqueue("a", "first"), messages.Queue)
        with pytest.raises(RequestError, match="holds 1 MB"):
            await client.request(messages.Enqueue("a", "x" * (2**20 - 4)), messages.Queue)
        for _ in range(99):
            await client.request(messages.Enqueue("a", "more"), messages.Queue)
        with pytest.raises(RequestError, match="has 100 messages queued"):
            await client.request(messages.Enqueue("a", "more"), messages.Queue)


async def test_a_window_has_1000_columns_and_500_rows_at_most(golem):
    assert (await golem.start("a", ["true"], size=Size(1000, 500))).size == Size(1000, 500)
    for size in (Size(1001, 500), Size(1000, 501)):
        with pytest.raises(RequestError, match=r"<= [15]00"):
            await golem.start("b", ["true"], size=size)


@pytest.mark.parametrize(("opening", "limit"), [(b"", 4096), (encode(messages.Hello(1, "0")), 8 * 2**20)])
async def test_a_frame_has_8_mb_and_4_kb_before_the_handshake(golem, opening, limit):
    await golem.status()
    with trio.fail_after(PATIENCE):
        async with await trio.open_unix_socket(golem.locations.socket) as stream:
            await stream.send_all(opening + (limit + 1).to_bytes(4))
            assert b"over the limit of %d" % limit in b"".join([data async for data in stream])
