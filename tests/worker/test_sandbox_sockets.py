"""Which sockets a confined command reaches. Every socket here is the test's own."""

import contextlib
import os
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import trio

from golemd.tools.commands import describe_sandbox
from tests.support import socket_probe
from tests.support.sandbox import use

PROBE = [os.path.realpath(sys.executable), "-ISc", Path(socket_probe.__file__).read_text()]
OWN = [
    "connect(listen('own'))",
    "connect(os.path.abspath('own'))",
    "connect(by_descriptor('own'))",
    "connect(listen('/tmp/own'))",
    "connect(linked('/tmp/own', 'link'))",
    "connect(listen('@' + os.getcwd()))",
    "connect_under_signals('busy')",
    "stays_nonblocking('@n' + os.getcwd())",
    "use_pair(SOCK_STREAM)",
    "use_pair(SOCK_DGRAM)",
    "forbid_core_dumps(1), connect('own'), forbid_core_dumps(0)",
]


@pytest.fixture
def listen(world):
    """Makes a socket, by a path from the home folder or by an abstract name after an @."""
    with contextlib.ExitStack() as opened:

        def listen(name, kind=socket.SOCK_STREAM):
            server = opened.enter_context(socket.socket(socket.AF_UNIX, kind))
            if not name.startswith("@"):
                (world.home / name).parent.mkdir(parents=True, exist_ok=True)
                name = str(world.home / name)
            server.bind(name.replace("@", "\0"))
            if kind == socket.SOCK_STREAM:
                server.listen()
            return name

        yield listen


@pytest.fixture
def probe(world, monkeypatch):
    """Returns the attempts that work in a sandbox, or with None outside any."""
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{sys.base_prefix}")  # which shows a Python that is in /tmp

    async def probe(sandbox, attempts, first=":"):
        if sandbox:
            output = await use(sandbox, "shell", command=f"{first}; {shlex.join([*PROBE, *attempts])}")
        else:
            output = subprocess.check_output([*PROBE, *attempts], cwd=world.home, text=True)
        assert output.split()[-1] == "end", output
        return [attempts[int(position)] for position in output.split()[:-1]]

    return probe


@pytest.mark.parametrize("network", ["true", "false"])
async def test_a_command_reaches_its_own_unix_sockets_and_no_others(world, listen, probe, network):
    odd, abstract, datagram = listen("odd/place"), listen(f"@{world.home}"), listen("log", socket.SOCK_DGRAM)
    refused = [
        *(f"connect({listen(name)!r})" for name in ("run/bus", "run/golemd/control.sock", "project/editor")),
        f"connect({odd!r})",
        f"connect(linked({odd!r}, 'way-out'))",
        f"connect(by_descriptor({odd!r}))",
        f"connect('/proc/self/root{odd}')",
        f"connect({abstract!r})",
        f"listen({abstract!r}, SOCK_SEQPACKET), connect({abstract!r})",
        f"send({datagram!r})",
        "socket(AF_UNIX, SOCK_DGRAM)",
        f"send({datagram!r}, SOCK_RAW)",
        f"send_from_pair({datagram!r})",
    ]
    with socket.create_server(("127.0.0.1", 0)) as server:
        tcp = [f"connect({server.getsockname()}, AF_INET)"]
        assert await probe(None, refused + tcp) == refused + tcp
        working = await probe(world.sandbox(f"network: {network}"), OWN + tcp + refused)
    assert working == OWN + tcp * (network == "true")


async def test_a_socket_made_after_the_command_started_is_refused_too(world, listen, probe):
    attempts = [f"os.stat('{world.home}/late')", f"connect('{world.home}/late')"]
    os.mkfifo(world.root / "turn")

    async def listen_late():
        async with await trio.open_file(world.root / "turn", "w"):
            listen("late")

    async with trio.open_nursery() as tasks:
        tasks.start_soon(listen_late)
        assert await probe(world.sandbox(), attempts, first="cat turn") == attempts[:1]
    assert await probe(None, attempts) == attempts


async def test_there_is_no_other_way_to_connect_and_no_keyring(world, listen, probe):
    path = listen("engine")
    attempts = ["io_uring()", "keyring()", f"connect_32_bit({path!r})", "datagram_socket_by_socketcall()"]
    if not (available := await probe(None, attempts)):
        pytest.skip("this kernel has none of them")
    assert await probe(world.sandbox(), available) == []


async def test_a_worker_file_can_allow_a_socket(world, listen, probe, home):
    allowed = [listen("db/socket"), listen("run/db"), listen(f"{home}/db"), listen("project/db")]
    attempts = [f"connect({path!r})" for path in (*allowed, listen("db/other"))]
    key = world.write(".ssh/key")
    caller = world.sandbox(f"network: false, sockets: [{', '.join(allowed)}, {key}]")
    assert await probe(caller, [*attempts, f"open('{key}')"]) == attempts[:4]
    assert f"connect to {allowed[0]}" in describe_sandbox(caller)["widened"]
    sub_worker = world.definition("sockets: [~/db/socket, ~/db/other]").sandbox_within(caller)
    assert await probe(sub_worker, attempts) == attempts[:1]


async def test_name_services_are_reached_only_with_the_network_on(world, listen, probe, monkeypatch):
    resolver = listen("resolver")
    monkeypatch.setattr("golemd.tools.confinement.launch._NAME_SERVICES", [resolver])
    attempts = [f"connect({resolver!r})"]
    assert [await probe(world.sandbox(f"network: {on}"), attempts) for on in ("true", "false")] == [attempts, []]


def test_where_calls_cannot_be_handed_over_only_pairs_work(world, listen):
    """The kernel allows one seccomp listener, so a worker that runs under one, as on WSL, cannot have its own."""
    script = """if True:
        import pathlib, sys, trio
        from golemd.tools.commands import run_command
        from golemd.tools.confinement import guard
        from golemd.tools.sandbox import Sandbox
        outer = guard._Filter()
        outer.add(guard._NOTIFY, "acct")
        outer.load(guard._NEW_LISTENER)
        sandbox = Sandbox(pathlib.Path.cwd(), readable=(pathlib.Path(sys.base_prefix).resolve(),))
        print(trio.run(lambda: run_command(sys.argv[1:], sandbox, seconds=30, confined=True)).output)
    """
    with socket.create_server(("127.0.0.1", 0)) as server:
        allowed = ["use_pair(SOCK_STREAM)", f"connect({server.getsockname()}, AF_INET)"]
        refused = [f"connect({listen('engine')!r})", f"send_from_pair({listen('log', socket.SOCK_DGRAM)!r})"]
        command = [sys.executable, "-c", script, *PROBE, *allowed, *refused]
        assert subprocess.check_output(command, cwd=world.root, text=True).split() == ["0", "1", "end"]


async def test_the_network_is_all_local_ports_or_none_also_for_a_sub_worker(world, probe):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        attempts = [f"connect({tcp.getsockname()}, AF_INET)", f"send_udp({udp.getsockname()})"]
        assert await probe(world.sandbox(), attempts) == attempts
        assert await probe(world.definition().sandbox_within(world.sandbox("network: false")), attempts) == []


async def test_anothers_socket_in_the_root_is_reached_if_the_kernel_lists_it_under_no_such_path(world, listen, probe):
    """The docs list this among what is not confined."""
    Path(listen("project/first")).rename(world.root / "renamed")
    attempts = ["connect('renamed')", f"connect({listen('project/plain')!r})"]
    assert await probe(world.sandbox("network: false"), attempts) == attempts[:1]
