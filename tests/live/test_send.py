import json
import signal
import sys

import pytest
import trio

from golemd.protocol import messages
from tests.support.golem import GOLEMCTL
from tests.support.system import require

pytestmark = pytest.mark.shared_daemon

BIG = "".join(f"línea {number}: 漢字 and 🙂 {'x' * 650}\n" for number in range(300)) + "the end"
SHELL = ["bash", "--norc", "-i"]


async def test_a_multi_line_message_is_submitted_once_though_an_early_enter_would_be_swallowed(golem):
    await golem.start_agent("a")
    await golem.ctl("send", "a", "-", stdin="\ufeffone\r\n  two?\r\n".encode())
    assert (golem.heard("message"), golem.heard("swallowed")) == (["one\n  two?"], [])


async def test_control_bytes_cannot_end_the_paste(golem):
    await golem.start_agent("a")
    await golem.ctl("send", "a", "a\x1b[201~\x03b\rc")
    assert golem.heard("message") == ["a␛[201~␃b\nc"]


async def test_an_enter_that_is_not_taken_is_reported_and_not_repeated(golem):
    async def try_twice(look):
        await golem.start_agent(look, "deaf", look)
        assert "unconfirmed" in await golem.error("send", look, "hello", status=4)
        assert "draft ('hello')" in await golem.error("send", look, "again", status=3)

    async with trio.open_nursery() as senders:
        for look in ("boxed", "plain"):
            senders.start_soon(try_twice, look)
    assert golem.heard("swallowed") == [True, True]


async def test_nothing_is_typed_at_a_menu(golem):
    prompt = await golem.open_dialog("a")
    for options in ([], ["--now"]):
        assert "Do you want to proceed? (Yes / Yes, always / No)" in await golem.error(
            "send", "a", "1", *options, status=3
        )
    assert (await golem.sessions())["a"].prompt == prompt
    assert golem.heard("chose") == []


async def test_enter_is_held_back_from_a_dialog_that_opens_after_the_paste(golem):
    await golem.start_agent("a", "trap")
    assert "a prompt opened before Enter" in await golem.error("send", "a", "hello", status=4)
    assert golem.heard("chose") == []


@pytest.mark.parametrize("question", ["read -p 'Delete it all? '", "read -p 'Go on [y/N] '", "read -sp 'Password: '"])
async def test_a_message_that_waited_does_not_answer_a_question_that_came_meanwhile(golem, question):
    gate = golem.gate()
    await golem.start("a", f"read <gate; {question}; touch answered")
    async with golem.client() as client:
        await client.send(messages.Send("a", "y"))
        await golem.status()
        await gate.open()
        while isinstance(reply := await client.receive(), messages.Typing):
            pass
    assert (reply.code, reply.session.state) == ("refused", "blocked")
    assert not (golem.home / "answered").exists()


async def test_a_message_answers_a_free_text_question_that_is_open(golem):
    await golem.start("a", "read -p 'Your name? ' name; echo Hello $name; read -p 'Age? '")
    await golem.reaches("a", "blocked")
    assert await golem.ctl("send", "a", "Ada", "--wait") == "Hello Ada\n\nAge?\n"


@pytest.mark.parametrize("program", ["agent", "shell"])
async def test_a_draft_is_left_alone_also_after_a_restart(golem, program):
    await (golem.start_agent("a") if program == "agent" else golem.start("a", SHELL))
    await golem.reaches("a", "idle")
    await golem.type("a", b"half a tho")
    assert "half a tho" in await golem.error("send", "a", "echo hello", status=3)
    await golem.kill_daemon(signal.SIGTERM)
    assert "half a tho" in await golem.error("send", "a", "echo hello", status=3)
    await golem.ctl("keys", "a", "ctrl-u")
    reply = {"agent": "Heard 10 characters\n", "shell": "hello\n"}[program]
    assert await golem.ctl("send", "a", "echo hello", "--wait") == reply


async def test_a_key_from_a_person_aborts_it(golem):
    await golem.start_agent("a")
    async with golem.client() as client:
        await client.request(messages.Send("a", "hello"), messages.Typing)
        await golem.shows("a", "❯ hello")
        await golem.type("a", b"!")
        assert (await client.receive()).code == "unconfirmed"
    assert golem.heard("message") == []


async def test_concurrent_senders_each_get_their_own_turn(golem):
    await golem.start_agent("a")
    replies = {}

    async def send(size):
        replies[size] = await golem.ctl("send", "a", "--wait", "x\n" + "y" * (size - 2))

    async with trio.open_nursery() as senders:
        for size in (10, 20, 30, 40):
            senders.start_soon(send, size)
    assert sorted(golem.heard("message")) == ["x\n" + "y" * (size - 2) for size in (10, 20, 30, 40)]
    assert replies == {size: f"Heard {size} characters\n" for size in replies}


async def test_it_waits_while_the_session_works_and_a_sender_that_gives_up_types_nothing(golem):
    gate = golem.gate()
    await golem.start("a", SHELL)
    await golem.ctl("send", "a", "cat gate")
    assert "nothing was typed" in await golem.error("send", "a", "touch late", "--timeout", "0.3", status=124)
    async with golem.client() as client:
        await client.send(messages.Send("a", "touch abandoned"))
    await golem.status()
    await gate.open()
    assert await golem.ctl("send", "a", "ls", "--wait") == "gate\n"


async def test_now_types_into_a_working_session(golem):
    await golem.start("a", [sys.executable, "-c", "import select; select.select([0], [], []); print('got', input())"])
    await golem.ctl("send", "a", "hurry", "--now")
    await golem.shows("a", "got hurry")


async def test_200_kb_arrive_intact_as_a_paste_in_a_slow_reader(golem):
    await golem.start_agent("a", "slow")
    assert len(BIG.encode()) > 200_000
    await golem.ctl("send", "a", "-", stdin=BIG.encode())
    assert golem.heard("message") == [BIG]


@pytest.mark.parametrize("setup", ["", "stty raw -echo;"])
async def test_200_kb_arrive_intact_line_by_line(golem, setup):
    await golem.start("a", f"{setup} cat >got")
    await golem.ctl("send", "a", "-", stdin=BIG.encode())
    await golem.ctl("wait", "a", "--for", "idle,working")
    await golem.ctl("kill", "a")
    assert (golem.home / "got").read_text() == BIG + "\n"


async def test_a_line_too_long_for_a_canonical_terminal_is_refused_whole(golem):
    await golem.start("a", "cat >got")
    assert "4096 bytes is too long" in await golem.error("send", "a", "fits\n" + "é" * 2048, status=3)
    await golem.ctl("send", "a", "x" * 4095, "--wait")
    assert (golem.home / "got").read_text() == "x" * 4095 + "\n"


@pytest.mark.parametrize(
    ("message", "printed"),
    [
        ("hi", "Heard 2 characters\n"),
        ("late 7", "Sorry for the delay\n"),
        ("ask", "rm -r build\nDo you want to proceed?\n  1. Yes\n  2. Yes, always\n  3. No\n"),
    ],
)
async def test_wait_returns_with_the_output_of_that_turn(golem, message, printed):
    await golem.start_agent("a")
    await golem.ctl("send", "a", "an earlier message")
    assert await golem.ctl("send", "a", message, "--wait") == printed


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("cd /", ""),
        ("printf 'no newline'", "no newline\n"),
        ("sleep 1; echo a; echo; echo a", "a\n\na\n"),
        ("seq 30000", "".join(f"{number}\n" for number in range(1, 30001))),
        ("echo bye; exit 3", "bye\nexit\n"),
    ],
    ids=["silent", "unended", "repeats", "flood", "exit"],
)
async def test_wait_in_a_shell(golem, command, printed):
    await golem.start("a", SHELL)
    assert await golem.ctl("send", "a", command, "--wait") == printed


async def test_wait_prints_no_earlier_turn_as_the_context_of_a_prompt(golem):
    await golem.start("a", "while read -p '> ' x; do [ $x = one ] && echo first || read -p 'Sure? [y/n] '; done")
    assert await golem.ctl("send", "a", "one", "--wait") == "first\n"
    assert await golem.ctl("send", "a", "two", "--wait") == "Sure? [y/n]\n  1. y\n  2. n\n"


async def test_a_repl_whose_timer_prints_past_the_prompt_takes_the_next_message(golem):
    require("node")
    await golem.start("a", ["node"])
    await golem.ctl("send", "a", "setTimeout(() => console.log(6 * 7), 50); 0")
    await golem.shows("a", "> 42")
    assert await golem.ctl("send", "a", "7 * 8", "--wait") == "56\n"


async def test_wait_after_send_waits_for_that_turn(golem):
    await golem.start_agent("a")
    await golem.ctl("send", "a", "late 2")
    assert await golem.ctl("wait", "a") == "idle\n"
    assert "Sorry for the delay" in await golem.screen("a")


async def test_wait_for_states_and_text(golem):
    gate = golem.gate()
    await golem.start("a", "read <gate; echo step 42; seq 500; read -p 'Sure? '")
    await golem.error("wait", "a", "--timeout", "0.1", status=124)
    await golem.error("wait", "a", "--text", "step", "--timeout", "0.1", status=124)
    assert await golem.ctl("wait", "a", "--for", "working", "--timeout", "0") == "working\n"
    waiting = await golem.spawn(GOLEMCTL, "wait", "a", "--text", r"^step \d+$", "--for", "blocked,idle", "--json")
    await gate.open()
    assert json.loads(await waiting.stdout.receive_some())["prompt"]["question"] == "Sure?"
    await golem.ctl("answer", "a", "")
    assert await golem.ctl("wait", "a") == "exited\n"
    assert "has exited with status 0" in await golem.error("wait", "a", "--for", "idle")
    assert "without showing 'never'" in await golem.error("wait", "a", "--text", "never")
    assert "has exited" in await golem.error("send", "a", "hello")
    assert "'busy' is not a state" in await golem.error("wait", "a", "--for", "busy", status=2)
    assert "not a regular expression" in await golem.error("wait", "a", "--text", "(", status=2)


async def test_keys_are_encoded_as_the_program_asked(golem):
    await golem.start_program("a", "puppet", "", r"\x1b[?1h\x1b[>1uswitched")
    await golem.shows("a", "ready")
    await golem.ctl("keys", "a", "up", "esc", "C-c", "Enter", "shift-tab", "alt-x", "é", "Y", "!")
    await golem.shows("a", "switched")
    await golem.ctl("keys", "a", "esc", "ctrl-c", "shift-enter", ".")
    await golem.shows("a", "got")
    received = (golem.home / "input").read_bytes()
    assert received == "\x1b[A\x1b\x03\r\x1b[Z\x1bxéY!\x1b[27u\x1b[99;5u\x1b[13;2u.".encode()
    assert "did you mean enter?" in await golem.error("keys", "a", "y", "entre", status=2)


async def test_interrupt_stops_a_turn_and_leaves_an_idle_agent_alone(golem):
    await golem.start_agent("a", "restores")
    await golem.ctl("send", "a", "work 600")
    await golem.ctl("interrupt", "a")
    assert (await golem.sessions())["a"].state == "idle"
    await golem.ctl("interrupt", "a")
    assert await golem.ctl("send", "a", "next", "--wait") == "Heard 4 characters\n"


async def test_interrupt_uses_the_profiles_key_and_says_when_the_work_goes_on(golem):
    golem.configure('interrupt = ["f5", "esc"]', "profiles/puppet.toml")
    await golem.start_program("a", "puppet")
    await golem.shows("a", "ready")
    assert "it is still working" in await golem.error("interrupt", "a", status=4)
    assert (golem.home / "input").read_bytes() == b"\x1b[15~\x1b"


async def test_input_in_flight_at_a_crash_is_unconfirmed_and_one_that_waited_is_sent_once(golem):
    await golem.start_agent("a", "deaf")
    sender = await golem.spawn(GOLEMCTL, "send", "a", "hello")
    await golem.shows("a", "❯ hello")
    gate = golem.gate()
    await golem.start("b", "read <gate; cat >got")
    patient = await golem.spawn(GOLEMCTL, "send", "b", "once", "--wait")
    await golem.error("wait", "b", "--timeout", "0.5", status=124)
    await golem.kill_daemon()
    assert await sender.wait() == 4
    await gate.open()
    assert await patient.wait() == 0
    assert (golem.home / "got").read_text() == "once\n"
    assert (await golem.screen("a")).count("hello") == 1
