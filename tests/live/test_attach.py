import os
import re
import signal
import sys
import time

import pytest

from golemd.protocol.model import Size
from tests.support.golem import GOLEMCTL, PROGRAMS
from tests.support.system import require
from tests.support.terminal import PREFIX

pytestmark = pytest.mark.shared_daemon

EVERY_MODE = (
    r"\x1b[>1u\x1b[?1049h\x1b[>7u\x1b[>4;2m\x1b[?1;1002;1006;2004;2031h\x1b=\x1b[?25l\x1b[5 q\x1b[2;20r\x1b[4h\x1b[?7l"
    r"\x1b]11;rgb:11/22/33\x07\x1b]4;1;rgb:01/02/03\x07\x1b]2;its title\x07\x1b[1;35m"
)
QUERIES = r"\x1b[6n\x1b]11;?\x07\x1b[?u\x1b[c"


async def received(golem, terminal):
    """All that the puppet has been sent."""
    terminal.type(b".")
    log = golem.home / "input"
    await terminal.until(lambda: log.read_bytes().endswith(b".") and f"got {log.stat().st_size}" in terminal.text)
    return log.read_bytes()[:-1]


async def test_run_attaches_and_passes_output_through_unchanged(golem):
    output = r"\x1b[31mred\x1b]8;;https://example.org\x1b\\link\x1b]8;;\x1b\\\x1b]52;c;aGk=\x07漢\x1b[0m"
    terminal = await golem.terminal(
        GOLEMCTL, "run", "sh", "-c", f"stty size; /usr/bin/printf '{output}'; exit 5", cols=70, rows=20
    )
    assert await terminal.exit_status() == 5
    assert (
        b"20 70\r\n\x1b[31mred\x1b]8;;https://example.org\x1b\\link\x1b]8;;\x1b\\\x1b]52;c;aGk=\x07\xe6\xbc\xa2"
        in terminal.received
    )
    terminal.assert_restored()


async def test_a_slow_terminal_loses_no_line(golem):
    terminal = await golem.terminal(GOLEMCTL, "run", "seq", "700000")
    assert await terminal.exit_status() == 0
    assert b"".join(b"%d\r\n" % number for number in range(1, 700001)) in terminal.received


async def test_a_terminal_that_stops_reading_holds_nothing_up_and_is_redrawn(golem):
    gate = golem.gate()
    await golem.start("a", "echo ready; read <gate; seq 1000000; read -p 'Done? ' x")
    terminal = await golem.attach("a", shows="ready")
    terminal.stop_reading()
    await gate.open()
    await golem.reaches("a", "blocked")
    golem.nursery.start_soon(terminal.run)
    await terminal.shows("Done?")
    assert terminal.text == await golem.screen("a")


async def test_attaching_redraws_history_screen_and_cursor(golem):
    await golem.start("a", r"seq 100; printf 'one\ntwo\e[A'; sleep 600", size=Size(80, 24))
    await golem.shows("a", "two")
    terminal = await golem.terminal("sh", "-c", "echo before; golemctl attach a")
    await terminal.until(lambda: "two" in terminal.text and terminal.emulator.cursor == (3, 22))
    assert terminal.emulator.contents().split() == ["before", *map(str, range(1, 101)), "one", "two"]


@pytest.mark.parametrize(
    "how",
    [
        *("key", signal.SIGTERM, signal.SIGHUP, "exit", "hung daemon"),
        pytest.param("error", marks=pytest.mark.shared_daemon(False)),
    ],
)
@pytest.mark.parametrize("set_while_attached", [False, True])
async def test_every_mode_is_set_and_then_restored(golem, how, set_while_attached):
    await golem.start_program("a", "puppet", "" if set_while_attached else EVERY_MODE, EVERY_MODE, size=Size(80, 24))
    await golem.shows("a", "ready")
    terminal = await golem.attach("a", shows="ready")
    terminal.type(b"!" if set_while_attached else b"")
    wanted = [b"\x1b[?7u", b"\x1bP1$r0;1;35m\x1b\\", b"\x1bP1$r5 q\x1b\\", b"\x1bP1$r2;20r\x1b\\"]
    await terminal.until(lambda: terminal.state()[1][:4] == wanted)
    modes, replies = terminal.state()
    assert {mode for mode, is_set in modes.items() if is_set} == {1, 66, 1002, 1004, 1006, 1049, 2004, 2031}
    assert replies[4:] == [b"\x1b]11;rgb:1111/2222/3333\x07", b"\x1b]4;1;rgb:0101/0202/0303\x07", b"\x1b[4;1$y"]
    daemon = (await golem.status()).pid
    if how == "key":
        await terminal.detach()
    elif how == "hung daemon":
        os.kill(daemon, signal.SIGSTOP)
        try:
            await terminal.detach()
        finally:
            os.kill(daemon, signal.SIGCONT)
    elif how in ("exit", "error"):
        await golem.ctl(*(("kill", "a") if how == "exit" else ("shutdown",)))
        assert await terminal.exit_status() == (129 if how == "exit" else 1)
    else:
        terminal.process.send_signal(how)
        assert await terminal.exit_status() == 128 + how
    terminal.assert_restored()
    assert re.findall(rb"\x1b\[>4[;\d]*m", terminal.received)[-2:] == [b"\x1b[>4;2m", b"\x1b[>4m"]
    assert terminal.received.count(b"\x1b[22;0t") == terminal.received.count(b"\x1b[23;0t") > 0


async def test_the_screen_under_a_full_screen_program_comes_back(golem):
    await golem.start_program("a", "puppet", r"shell line\r\n\x1b[?1049h", r"\x1b[?1049lback")
    await golem.shows("a", "ready")
    terminal = await golem.attach("a", shows="ready")
    terminal.type(b"!")
    await terminal.shows("back")
    assert terminal.text == "shell line\nback"


async def test_keys_arrive_unchanged_and_a_paste_never_detaches(golem):
    await golem.start_program("a", "puppet")
    terminal = await golem.attach("a", shows="ready")
    keys = "é\x03\x1a\x13\r\x1b[13;2u\x1b[<0;3;4M\x1bOA\x1b[200~a\x1cd\x1b[Ib\x1b[201~".encode()
    terminal.type(keys + PREFIX + PREFIX)
    assert await received(golem, terminal) == keys + PREFIX
    terminal.type(b"\x1b[92;133u\x1b[92;133:3u\x1b[100;129u")
    assert await terminal.exit_status() == 0


async def test_the_help_line_goes_away_without_a_trace(golem):
    await golem.start_program("a", "puppet", r"\x1b[24;1Hbottom row\x1b[H")
    terminal = await golem.attach("a", shows="ready")
    terminal.type(PREFIX + b"?")
    await terminal.shows("d detach")
    assert await received(golem, terminal) == b""
    assert terminal.text == await golem.screen("a") and "bottom row" in terminal.text


@pytest.mark.parametrize("clients", [0, 1, 3])
async def test_queries_get_one_reply_however_many_clients_there_are(golem, clients):
    await golem.start_program("a", "puppet", "", r"\x1b[3;7H" + QUERIES + "asked")
    await golem.shows("a", "ready")
    terminals = [await golem.attach("a", shows="ready") for _ in range(clients)]
    await golem.type("a", b"!")
    await golem.shows("a", "asked")
    for terminal in terminals:
        await terminal.shows("asked")
        assert b"\x1b[3;7Hasked" in terminal.received
    await golem.type("a", b".")
    await golem.shows("a", "got")
    assert (golem.home / "input").read_bytes() == b"!\x1b[3;7R\x1b]11;rgb:0000/0000/0000\x07\x1b[?0u\x1b[?62;22c."


@pytest.mark.parametrize("detached", [False, True])
async def test_the_first_replies_are_those_of_the_callers_terminal(golem, detached):
    command = [GOLEMCTL, "run", "-n", "a", *["-d"] * detached, "--", sys.executable, PROGRAMS / "puppet.py", QUERIES]
    terminal = await golem.terminal(*command, background=(250, 240, 230), ignores=rb"\x1b\[\?u")
    await (terminal.exit_status() if detached else terminal.shows("ready"))
    await golem.shows("a", "ready")
    await golem.type("a", b".")
    await golem.shows("a", "got")
    assert (golem.home / "input").read_bytes() == b"\x1b[1;1R\x1b]11;rgb:fafa/f0f0/e6e6\x07\x1b[?62;22c."
    assert (await golem.sessions())["a"].size == Size(80, 24)


async def test_a_terminal_that_answers_nothing_still_works(golem):
    terminal = await golem.terminal(
        GOLEMCTL, "run", "--", sys.executable, PROGRAMS / "puppet.py", r"\x1b[c", answers=False
    )
    await terminal.shows("ready")
    assert await received(golem, terminal) == b"\x1b[?62;22c"
    await terminal.detach()


async def test_a_redraw_rings_nothing(golem):
    await golem.start("a", r"printf '\a\e]2;title\aready'; sleep 600")
    await golem.shows("a", "ready")
    terminal = await golem.attach("a", shows="ready")
    await terminal.detach()
    assert terminal.bells == 0


async def test_the_size_follows_whoever_attached_or_typed_last(golem):
    await golem.start_program("a", "puppet", "x" * 70 + r"\r\n")
    await golem.shows("a", "ready")
    small = await golem.attach("a", shows="ready", cols=40, rows=10)
    large = await golem.attach("a", shows="ready", cols=100, rows=30)
    watcher = await golem.attach("a", "--read-only", shows="ready", cols=30, rows=5)
    watcher.type(b"ignored")
    large.type(b"=")
    await small.shows("size 100x30")
    await watcher.shows("size 100x30")
    assert (small.text, watcher.text) == ("x" * 40 + "\nready\nsize 100x30", "x" * 30 + "\nready\nsize 100x30")
    small.type(b"=")
    await large.shows("size 40x10")
    small.resize(50, 12)
    await large.until(lambda: "x" * 50 in large.text)
    for terminal in (small, large, watcher):
        await terminal.detach()
    assert (await golem.sessions())["a"].size == Size(50, 12)
    assert (golem.home / "input").read_bytes() == b"=="


async def test_focus_reaches_only_a_program_that_asked(golem):
    await golem.start_program("a", "puppet", r"\x1b[?1004h\x1b[?1004l", r"\x1b[?1004hlistening")
    terminal = await golem.attach("a", shows="ready")
    await terminal.until(lambda: terminal.emulator.mode(1004))
    terminal.type(b"\x1b[I\x1b[O!")
    await terminal.shows("listening")
    terminal.type(b"\x1b[I")
    assert await received(golem, terminal) == b"!\x1b[I"


async def test_attaching_from_inside_is_refused_also_by_a_detour(golem):
    gate = golem.gate()
    await golem.start("self", "env -u GOLEMD_SESSION_ID golemctl attach self; echo status $?")
    assert "cannot attach to self from inside it" in await golem.shows("self", "status 1")
    await golem.start("b", "echo in b; read <gate; golemctl attach a; echo status $?; sleep 600")
    await golem.start("a", "golemctl attach b")
    await golem.shows("a", "in b")
    await gate.open()
    await golem.shows("b", "status 1")


async def test_attach_and_next_go_round_those_that_need_you(golem):
    await golem.start("busy", "sleep 600")
    for name in ("first", "second"):
        await golem.start(name, f"read -p 'The {name} question? ' x; echo {name} got $x; sleep 600")
        await golem.reaches(name, "blocked")
    terminal = await golem.terminal(GOLEMCTL, "attach")
    await terminal.shows("The first question?")
    terminal.type(PREFIX + b"n")
    await terminal.until(lambda: terminal.text == "The second question?")
    terminal.type(b"two\r")
    await golem.reaches("second", "working")
    terminal.type(PREFIX + b"n")
    await terminal.until(lambda: terminal.text == "The first question?")
    terminal.type(PREFIX + b"n")
    await terminal.shows("No other session")
    await terminal.detach()
    assert terminal.text.endswith("[detached from first]")


async def test_an_attached_client_follows_the_daemon_through_a_crash(golem):
    gate = golem.gate()
    await golem.start("a", "echo ready; read <gate; echo after; sleep 600")
    terminal = await golem.attach("a", shows="ready")
    await golem.kill_daemon()
    await gate.open()
    await terminal.shows("after")
    assert terminal.emulator.contents().split() == ["ready", "after"]


async def test_inside_tmux(golem):
    await golem.start("a", "read -p 'Go on? ' x; echo said $x; sleep 600")
    tmux = [require("tmux"), "-S", golem.home / "tmux", "-f", "/dev/null"]
    terminal = await golem.terminal(*tmux, "new-session", "golemctl attach a; echo left with $?; read x")
    try:
        await terminal.shows("Go on?")
        terminal.type(b"yes\r")
        await terminal.shows("said yes")
        terminal.type(PREFIX + b"d")
        await terminal.shows("left with 0")
        assert (await golem.execute(*tmux, "capture-pane", "-p")).stdout.split("\n")[:2] == ["Go on? yes", "said yes"]
    finally:
        await golem.execute(*tmux, "kill-server")


async def test_over_ssh(golem):
    sshd, home = require("sshd"), golem.home
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)  # noqa: PTH103
    await golem.execute("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / "key")
    server = (
        f"{sshd} -i -f /dev/null -h {home}/key -o AuthorizedKeysFile={home}/key.pub -o StrictModes=no -o UsePAM=yes"
    )
    options = [f"ProxyCommand={server}", "StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "BatchMode=yes"]
    program = f"{sys.executable} {PROGRAMS}/puppet.py '{EVERY_MODE}\\x1b]10;?\\x07'"
    await golem.status()
    remote = f"cd {home}; GOLEMD_SOCKET={golem.locations.socket} {GOLEMCTL} run -- {program}"
    terminal = await golem.terminal(
        "ssh", "-qt", "-F", "/dev/null", "-i", home / "key", *(f"-o{o}" for o in options), "test", remote
    )
    await terminal.shows("ready")
    assert await received(golem, terminal) == b"\x1b]10;rgb:c8c8/c8c8/c8c8\x07"
    await terminal.detach()
    terminal.assert_restored()


async def test_keys_typed_before_a_question_is_drawn_do_not_answer_it(golem):
    await golem.start("a", "read -p 'Delete it? ' x; echo answer $x; sleep 600")
    await golem.reaches("a", "blocked")
    terminal = await golem.terminal(GOLEMCTL, "attach")
    terminal.type(b"y\r")
    await terminal.shows("Delete it?")
    terminal.type(b"n\r")
    assert await golem.shows("a", "answer") == "Delete it? n\nanswer n"


async def test_a_key_does_not_answer_what_the_help_line_kept_from_view(golem):
    async def answer_taken(name):
        """Types y behind the help line and n once the question shows, and returns the key read and the time taken."""
        gate = golem.gate(name)
        await golem.start(name, f"echo ready; read <{name}; read -n1 -p 'Delete it? ' x; echo ' got' $x.; sleep 600")
        terminal = await golem.attach(name, shows="ready")
        started = time.monotonic()
        terminal.type(PREFIX + b"?")
        await terminal.shows("d detach")
        await gate.open()
        await golem.shows(name, "Delete it?")
        terminal.type(b"y")
        await terminal.shows("Delete it?")
        terminal.type(b"n")
        return (await golem.shows(name, ".")).partition("got ")[2][0], time.monotonic() - started

    # The help line holds output back for 1.5 s. After that y is a fair answer, so a stalled machine gets another try.
    key, seconds = await answer_taken("a")
    if key == "y" and seconds > 1.5:
        key, _ = await answer_taken("b")
    assert key == "n"


async def test_a_program_that_suspends_itself_is_continued(golem):
    await golem.start("a", "stty raw; echo ready; head -c1; stty sane; kill -STOP $$; echo continued")
    (await golem.attach("a", shows="ready")).type(b"\x1a")
    await golem.shows("a", "continued")


async def test_a_pipe_that_pauses_loses_nothing_and_its_end_reaches_the_program(golem):
    done = await golem.execute("sh", "-c", "golemctl run -- seq 300000 </dev/null | (sleep 4; wc -l)")
    assert done.stdout == "300000\n"
    assert await golem.ctl("run", "wc", "-c", stdin=b"abc") == "abc3\r\n"
