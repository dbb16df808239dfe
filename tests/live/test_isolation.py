import os
import resource
import socket
import struct
import sys

import pytest
import trio

from golemd.client.errors import RequestError
from golemd.protocol import messages
from golemd.protocol.framing import encode
from golemd.protocol.model import MAX_CONNECTIONS
from tests.support import ordeals
from tests.support.golem import GOLEMCTL
from tests.support.programs.hostile import KINDS
from tests.support.system import PATIENCE, Lines, descriptors, memory_kb

pytestmark = pytest.mark.shared_daemon
MEGABYTES = {"one line": 10, "endless OSC": 60, "images": 60, "links": 2.5, "yes": 2, "endless tmux wrapper": 10}


async def echoes(golem):
    await golem.start("calm", "cat")
    await golem.type("calm", b"ping\r")
    await golem.shows("calm", "ping\nping")
    await golem.request(messages.Kill("calm"))
    await golem.request(messages.Remove("calm"))


@pytest.mark.parametrize("kind", KINDS)
async def test_hostile_output_leaves_others_served_and_memory_bounded(golem, kind):
    pid = (await golem.status()).pid
    before = memory_kb(pid, "RssAnon")
    await golem.start_program("hostile", "hostile", kind, str(MEGABYTES.get(kind, 0.1)))
    async with golem.client() as stuck:
        await stuck.send(messages.Attach("hostile", messages.Viewer(read_only=True)))
        await echoes(golem)
        assert await golem.ctl("wait", "hostile", "--text", "finished")
        assert memory_kb(pid, "RssAnon") - before < 50_000


async def test_all_256_bytes_pass_both_ways(golem):
    everything = bytes(range(256))
    await golem.start(
        "a", "stty raw -echo; printf ready; head -c 256 >got; cat got; printf '\\030\\033\\\\end'; sleep 600"
    )
    await golem.shows("a", "ready")
    async with golem.client() as client:
        await client.request(messages.Attach("a", messages.Viewer()), messages.Attached)
        await client.receive()
        await client.send(messages.Input(everything))
        received = b""
        while not received.endswith(b"end"):
            received += (await client.receive()).data
    assert ((golem.home / "got").read_bytes(), received[:256]) == (everything, everything)


async def test_a_paste_that_is_never_read_is_held_back_and_blocks_no_detach(golem):
    await golem.start("a", "stty raw -echo; echo ready; sleep 600")
    await golem.shows("a", "ready")
    pid = (await golem.status()).pid
    before, sent = memory_kb(pid, "RssAnon"), 0
    async with golem.client() as client:
        await client.request(messages.Attach("a", messages.Viewer()), messages.Attached)
        async with trio.open_nursery() as tasks:

            async def paste():
                nonlocal sent
                while True:
                    await client.send(messages.Input(b"x" * 65536))
                    sent += 65536

            tasks.start_soon(paste)
            await echoes(golem)
            tasks.cancel_scope.cancel()
    assert 0 < sent < 4_000_000 and memory_kb(pid, "RssAnon") - before < 20_000


async def test_a_resize_storm_through_nothing_keeps_the_history(golem):
    await golem.start("a", "seq -f '%0100g' 3000; sleep 600")
    before = await golem.shows("a", "3000")
    await ordeals.resize_storm(golem, "a", 300)
    terminal = await golem.attach("a", shows="3000")
    for size in [(0, 0), (1, 1), (120, 36)] * 20:
        terminal.set_window(*size)
    await terminal.detach()
    assert await golem.screen("a", history=True) == before


async def test_a_pattern_that_would_backtrack_holds_up_nobody(golem):
    golem.configure("commands = ['sleep']\n[blocked]\nscreen = '^(a+)+$'", "profiles/slow.toml")
    await golem.start("a", f"echo {'a' * 60}b; exec sleep 600")
    await golem.shows("a", "ab")
    await golem.error("wait", "a", "--text", "^(a+)+$", "--timeout", "0", status=124)
    await echoes(golem)


@pytest.mark.shared_daemon(False)
async def test_a_detector_that_raises_is_left_out_and_the_others_decide(golem):
    broken = "from golemd.detect.settle import weigh; weigh.DETECTORS['menu'] = lambda _: 1 / 0; import golemd.__main__"
    daemon = await golem.spawn(sys.executable, "-c", broken)
    log = Lines(daemon.stderr)
    await log.until("serves")
    await golem.start("a", "read -p 'Sure? '")
    await golem.reaches("a", "blocked")
    assert "ZeroDivisionError" in await log.until("internal error")


@pytest.mark.shared_daemon(False)
@pytest.mark.parametrize("who", ["pid", "keeper_pid"])
async def test_running_out_of_descriptors_is_told_and_passes(golem, who):
    pid = getattr(await golem.status(), who)
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (descriptors(pid) + 25,) * 2)
    with pytest.raises(RequestError, match="out of file descriptors"):
        for number in range(30):
            await golem.start(f"s{number}", ["cat"])
    await golem.ctl("kill", "s1")
    await golem.ctl("rm", "s1")
    await echoes(golem)


@pytest.mark.shared_daemon(False)
@pytest.mark.parametrize("scarce", ["connections", "descriptors"])
async def test_too_many_connections_are_turned_away_at_once(golem, scarce):
    pid, hard = (await golem.status()).pid, resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    if scarce == "descriptors":
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (50, 50))
    crowd = [socket.socket(socket.AF_UNIX) for _ in range(MAX_CONNECTIONS if scarce == "connections" else 50)]
    for client in crowd:
        client.connect(bytes(golem.locations.socket))
    assert "close some" in await golem.error("ls")
    for client in crowd:
        client.close()
    with trio.fail_after(PATIENCE):
        while (await golem.execute(GOLEMCTL, "ls", status=None)).returncode:
            pass


async def test_running_out_of_ptys_is_told(golem):
    if (await golem.execute("unshare", "-rm", "true", status=None)).returncode:
        pytest.skip("mount namespaces are not allowed here")
    script = """
        mount -t devpts -o newinstance,max=1,ptmxmode=666 devpts /dev/pts; mount --bind /dev/pts/ptmx /dev/ptmx
        export GOLEMD_SOCKET=$PWD/own/c.sock; trap 'golemctl shutdown --all' EXIT
        golemctl run -d -n a -- cat; golemctl run -d -n b -- cat || golemctl send a alive --wait"""
    done = await golem.execute("unshare", "-rm", "bash", "-ec", script)
    assert (done.stdout, "no PTY is free" in done.stderr) == ("a\nalive\n", True)


@pytest.mark.parametrize(
    "frame",
    [b"\0\0\0\x03\xc1\xc1\xc1", struct.pack(">I", 2**31), b"\0\0\0\x0a\x81\xa4type\xa3new", b"\0\0\0\x09\x81"],
    ids=["garbage", "oversized", "unknown", "truncated"],
)
async def test_a_bad_frame_closes_only_its_own_connection(golem, frame):
    async with golem.client() as good, await trio.open_unix_socket(golem.locations.socket) as bad:
        await bad.send_all(encode(messages.Hello(1, "99.0")) + frame)
        await bad.send_eof() if frame.endswith(b"\x81") else None
        reply = b"".join([data async for data in bad])
        assert (b"golemctl shutdown" in reply) != frame.endswith(b"\x81")
        await good.request(messages.List(), messages.Sessions)


@pytest.mark.shared_daemon(False)
async def test_starting_and_exiting_leaks_nothing(golem):
    assert await ordeals.start_and_exit(golem, 40) < 3000


async def test_no_name_is_a_path_or_a_control_sequence(golem):
    for name in ("../x", "a/b", "..", "a\x1b[2J", "a\nb", "x" * 65):
        assert "\x1b" not in await golem.error("run", "-d", "-n", name, "--", "true")


@pytest.mark.shared_daemon(False)
async def test_a_socket_folder_of_another_user_is_refused(golem):
    if os.getuid():
        pytest.skip("only root can give a folder away")
    golem.locations.folder.mkdir(mode=0o700)
    os.chown(golem.locations.folder, 65534, 65534)
    assert "belongs to another user" in await golem.error("ls")
