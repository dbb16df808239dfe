"""The short ways that starts and letters take must do what the long ones do."""

import os
import signal
import sys

import msgspec
import pytest
import trio

from golemd.protocol import messages
from golemd.protocol.framing import FrameReader
from tests.support.golem import GOLEMCTL
from tests.support.terminal import PREFIX

pytestmark = pytest.mark.shared_daemon

LISTS_MODULES = (
    "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from golemctl.main import main; main()"
)


async def type_letters(terminal, letters, before=""):
    for count, letter in enumerate(letters, 1):
        terminal.type(letter.encode())
        await terminal.shows((before + letters[:count]).rstrip())


def assert_all_arrived(sent, understood, where):
    if isinstance(sent, dict):
        for key, value in sent.items():
            assert key in understood, f"the daemon knows no {where}.{key}"
            assert_all_arrived(value, understood[key], f"{where}.{key}")
    else:
        assert sent == (list(understood) if isinstance(understood, tuple) else understood), where


@pytest.mark.parametrize(
    "words",
    [
        ["run", "-d", "-n", "b", "--", "true"],
        ["run", "true"],
        ["attach", "ended"],
        ["report", "working"],
        ["shell-run", "--", "true"],
    ],
    ids=" ".join,
)
async def test_the_common_commands_load_nothing_heavy(golem, words):
    await golem.start("ended", "true")
    done = await golem.execute(sys.executable, "-c", LISTS_MODULES, *words, env={"GOLEMD_SESSION_ID": "another"})
    loaded = set(done.stdout.split())
    assert "msgpack" in loaded and not {"msgspec", "typer", "dataclasses", "subprocess"} & loaded


async def test_the_daemon_knows_every_field_of_the_plain_messages(golem):
    status, frames, sent = await golem.status(), FrameReader(dict), []

    async def relay(client):
        async def copy(source, sink):
            async for data in source:
                if source is client:
                    frames.feed(data)
                    sent.extend(iter(frames.next_message, None))
                await sink.send_all(data)
            both.cancel_scope.cancel()

        async with await trio.open_unix_socket(status.socket) as daemon, trio.open_nursery() as both:
            both.start_soon(copy, client, daemon)
            both.start_soon(copy, daemon, client)

    listener = trio.socket.socket(trio.socket.AF_UNIX)
    await listener.bind(between := str(golem.home / "between.sock"))
    listener.listen()
    await golem.nursery.start(trio.serve_listeners, relay, [trio.SocketListener(listener)])
    through = ["env", f"GOLEMD_SOCKET={between}", GOLEMCTL]
    terminal = await golem.terminal(*through, "run", "-n", "a", "-e", "A=b", "sh", "-c", "echo ready; cat")
    await terminal.shows("ready")
    await type_letters(terminal, "xyz")
    terminal.resize(70, 20)
    terminal.type(b"\x1b[I" + PREFIX + b"?" + PREFIX + b"n")
    await terminal.shows("No other session")
    await terminal.detach()
    terminal = await golem.attach("a", shows="ready")
    await golem.execute(*through, "report", "-s", "a", "blocked", "Go on?", "--option", "Yes")
    await golem.execute(*through, "attach", "a", stdin=b"\n")
    kinds = {"hello", "run", "attach", "report", "input", "endofinput", "resize", "focus", "shownotice", "nextsession"}
    assert kinds <= {message["type"] for message in sent}
    for message in sent:
        typed = msgspec.convert(message, messages.ClientMessage)
        assert_all_arrived(message, msgspec.to_builtins(typed, builtin_types=(bytes,)), message["type"])


async def test_letters_typed_one_by_one_are_shown_stored_and_noted_once(golem):
    await golem.start("a", "PS1='$ ' exec bash --norc")
    terminal = await golem.attach("a", shows="$")
    await type_letters(terminal, "echo a-b", before="$ ")
    assert terminal.text == await golem.screen("a") == "$ echo a-b"
    assert "echo a-b" in await golem.error("send", "a", "ls", "--timeout", "10", status=3)
    terminal.type(b"\r")
    await terminal.shows("a-b\na-b")
    await type_letters(terminal, "cd", before="$ ")
    await golem.kill_daemon()
    assert (await golem.ctl("screen", "a")) == "$ echo a-b\na-b\n$ cd\n"


async def test_amid_letters_a_resize_passes_and_the_detach_key_outlasts_a_hung_daemon(golem):
    await golem.start("a", "echo ready; while sleep 0.05; do stty size; done | stdbuf -oL uniq")
    terminal = await golem.attach("a", shows="24 80")
    await type_letters(terminal, "xyz")
    terminal.resize(70, 20)
    await terminal.shows("20 70")
    terminal.resize(80, 24)
    await terminal.shows("20 70\n24 80")
    await type_letters(terminal, "uvw")
    daemon = (await golem.status()).pid
    os.kill(daemon, signal.SIGSTOP)
    try:
        for _ in range(600):  # more frames than the socket holds
            terminal.type(b"q")
            await trio.sleep(0.0005)
        await terminal.detach()
    finally:
        os.kill(daemon, signal.SIGCONT)
    terminal.assert_restored()


@pytest.mark.parametrize("options", ["", "--size 80x24"])
async def test_a_reader_that_leaves_gives_status_one_however_the_line_was_read(golem, options):
    script = f"GOLEMD_SESSION_ID=$'\\xff' golemctl run {options} seq 100000 | head -1; echo ${{PIPESTATUS[0]}}"
    done = await golem.execute("bash", "-c", script)
    assert (done.stdout.split(), done.stderr) == (["1", "1"], "")


async def test_the_client_package_has_all_its_names_before_any_is_used(golem):
    script = "import golemd.client as c; c.blocking.connect, c.golem.Golem; print(*(getattr(c, n) for n in c.__all__))"
    assert "Golem" in (await golem.execute(sys.executable, "-c", script)).stdout
