"""Programs without a profile, live: chats, toolkits, relays, wrappers, and the case that a user saves."""

import json
import shlex
import shutil
import sys

import pytest
import trio

from golemd.protocol.model import StateEvent
from golemd.sessions.probe import Probe, Pty
from tests.support.system import PATIENCE, require

pytestmark = pytest.mark.shared_daemon

PYTHON = sys.executable
TEXTUAL = """
from textual.app import App
from textual.widgets import Input
class Chat(App):
    def compose(self): yield Input(placeholder="Message")
    def on_input_submitted(self, event): self.exit(event.value)
print("GOT", Chat().run())
"""


async def test_a_whole_conversation_with_a_line_oriented_agent(golem):
    await golem.start_program("a", "chat", "Query: ")
    await golem.reaches("a", "blocked")  # at first sight it is a question like any other
    assert await golem.ctl("send", "a", "one two", "--wait") == "Reply: owt eno\n"
    assert (await golem.sessions())["a"].state == "idle"
    printed = await golem.ctl("drive", "a", "--clean", stdin=b"edit it\ny\nthree\n")
    assert "applied" in printed and "Reply: eerht" in printed
    await golem.reaches("a", "idle")


@pytest.mark.shared_daemon(False)
async def test_a_line_oriented_agent_has_a_reply_and_alerts_when_that_asks(golem, desktop):
    golem.configure("[alerts]\ntyping_seconds = 0")
    await golem.start_program("a", "chat", "You: ")
    await golem.reaches("a", "idle")
    await golem.type("a", b"?eno hcihw\r")
    (shown,) = await desktop.until_showing("a finished")
    assert "Reply: which one?" in shown["body"]
    assert await golem.ctl("last", "a") == "Reply: which one?\n"


async def test_a_toolkits_input_takes_a_message(golem):
    await golem.start("a", [PYTHON, "-c", TEXTUAL])
    await golem.reaches("a", "idle")
    await golem.ctl("send", "a", "hello")
    await golem.shows("a", "GOT hello")


@pytest.mark.parametrize("relay", ["script -qec {} /dev/null", "tmux -S socket -f /dev/null new {}"])
async def test_a_label_is_answered_through_a_relay(golem, relay):
    require(relay.split()[0])
    script = shlex.quote("""bash -c 'read -p "Your answer: " x; echo GOT $x; read -p "Done? "'""")
    await golem.start("a", relay.format(script))
    assert (await golem.reaches("a", "blocked")).prompt.question == "Your answer:"
    await golem.ctl("answer", "a", "demo")
    await golem.shows("a", "GOT demo")
    await golem.reaches("a", "blocked")
    await golem.type("a", b"\r")
    await golem.reaches("a", "exited")


@pytest.mark.parametrize("real_name", [".claude-unwrapped", "anything"])
async def test_a_wrapped_program_keeps_its_profile(golem, real_name):
    shutil.copy(shutil.which("bash"), golem.home / real_name)
    (launcher := golem.home / "claude").write_text(f"#!/bin/sh\nexec ./{real_name} -c 'read -p Sure?; true'\n")
    launcher.chmod(0o755)
    await golem.start("a", [launcher])
    await golem.reaches("a", "blocked")
    assert (await golem.ctl_json("explain", "a"))["profile"] == "claude"


async def test_a_menu_that_the_user_opens_calls_for_nobody(golem):
    menu = r"\e[?25lSelect a model\n\e[36m❯ 1. Small\e[0m\n  2. Large\n"
    await golem.start("a", f"printf '> '; read; printf '{menu}'; read -rsn1")
    await golem.reaches("a", "idle")
    async with golem.events("a") as events:
        await golem.type("a", b"/model\r")
        await events.next(StateEvent, state="blocked")
    assert not (await golem.sessions())["a"].needs_you
    assert [event.state for event in events.seen] == ["blocked"]


async def test_a_saved_case_replays_and_tries_a_profile_out(golem):
    (golem.home / "mine").write_text("read -sp 'Key: ' x; echo; read -p 'Next step '")
    await golem.start("a", ["bash", "mine", "--token=hunter1"])
    await golem.reaches("a", "blocked")
    await golem.type("a", b"hunter2\r")
    await golem.shows("a", "Next step")
    assert "case" not in await golem.ctl_json("explain", "a", "--save", "a.case")
    case = golem.home / "a.case"
    assert "hunter" not in case.read_text() and case.stat().st_mode & 0o777 == 0o600
    replayed = json.loads(await golem.ctl("replay", "a.case", "--json"))
    assert (replayed["state"], replayed["detector"], replayed["prompt"]["question"]) == (
        "blocked",
        "kernel",
        "Next step",
    )

    golem.configure("[lines]\ninput = '^Next step'", "profiles/mine.toml")
    assert json.loads(await golem.ctl("replay", "a.case", "--json"))["state"] == "idle"
    await golem.ctl("explain", "a", "--save", "a.case")
    assert "is not a recording" in await golem.error("explain", "a", "--save", "mine")
    assert (golem.home / "mine").read_text().startswith("read")


@pytest.mark.parametrize(
    ("code", "is_watching", "is_deaf"),
    [
        ("e = select.epoll(); e.register(0, select.EPOLLIN); print('up'); e.poll()", True, False),
        ("e = select.epoll(); print('up'); e.poll()", False, True),
        ("threading.Thread(target=select.select, args=([0], [], [])).start(); print('up')", False, False),
    ],
)
async def test_the_probe_tells_whether_anything_listens(golem, code, is_watching, is_deaf):
    terminal = await golem.terminal(PYTHON, "-c", f"import select, threading, tty; tty.setraw(0); {code}")
    await terminal.shows("up")
    probe = Probe(pty := Pty(terminal.master))
    with trio.fail_after(PATIENCE), open(pty.slave, "rb", buffering=0):
        # Each view is a second after the last, which is longer than a program may be busy with a key.
        for now in range(0, 10**9, 2):
            if (view := probe.view(now) and probe.view(now + 1)) and (view.watching, view.deaf) == (
                is_watching,
                is_deaf,
            ):
                break
            await trio.lowlevel.checkpoint()
    assert not view.canonical


@pytest.mark.parametrize(
    "wait",
    [
        "e = select.epoll(); e.register(tty, select.EPOLLIN); wait = e.poll",
        "wait = lambda: select.select([tty], [], [])",
    ],
)
async def test_a_question_is_read_where_another_thread_waits_for_the_line(golem, wait):
    ask = "print('Go on? (y/N) ', end='', flush=True); threading.Thread(target=wait).start()"
    await golem.start("a", [PYTHON, "-c", f"import select, threading; tty = open('/dev/tty'); {wait}; {ask}"])
    assert (await golem.reaches("a", "blocked")).prompt.options == ["y", "N"]
