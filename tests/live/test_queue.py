"""Queued messages arrive once and in order, or are reported."""

import sys

import pytest

from golemd.protocol import messages
from golemd.protocol.model import AlertEvent
from tests.support.golem import GOLEMCTL
from tests.support.system import require
from tests.support.talkers import install_talker, listed, say, start_talker

pytestmark = pytest.mark.shared_daemon

CHAT = "import readline\nprint('Welcome')\nwhile input({!r}) != '/exit': print('Noted.')"


async def enqueue(golem, name, text):
    return await golem.request(messages.Enqueue(name, text), messages.Queue)


async def test_they_wait_for_a_draft_and_a_prompt_and_outlive_the_daemon(golem):
    await start_talker(golem, "a", "claude")
    await golem.type("a", b"half")
    await golem.shows("a", "half")
    await golem.ctl("wait", "a")
    first = (await golem.ctl("send", "a", "ask", "--queue")).strip()
    _, dropped, third = [(await enqueue(golem, "a", text)) for text in ("two", "never", "three")]
    assert third.obstacle == "it has a half-typed draft"
    await golem.ctl("queue", "a", "--cancel", dropped.messages[0].id)
    assert (await golem.ctl_json("queue", "a"))[0] == {"id": first, "text": "ask"}
    await golem.type("a", b"\x15")
    await listed(golem, "a", lambda session: session.prompt and len(session.queued) == 2)
    await golem.kill_daemon()
    assert (await golem.ctl("ls")).splitlines()[1].split()[3] == "2"
    assert golem.heard("message") == ["ask"]
    await golem.type("a", b"1")
    await listed(golem, "a", lambda session: not session.queued and session.needs_you and session.task == "three")
    assert (golem.heard("message"), golem.heard("chose")) == (["ask", "two", "three"], ["1"])


async def test_one_that_is_unconfirmed_is_not_repeated_and_what_is_left_is_reported(golem):
    await start_talker(golem, "a", "claude")
    held = (await enqueue(golem, "a", "mute")).messages[0].id
    await enqueue(golem, "a", "later")
    await golem.shows("a", "mute")
    await golem.kill_daemon()
    await golem.ctl("ls")
    session = await listed(golem, "a", lambda session: session.queue_problem)
    assert session.needs_you and [each.text for each in session.queued] == ["mute", "later"]
    done = await golem.execute(GOLEMCTL, "queue", "a")
    assert f"{held} is held" in done.stderr and "unconfirmed" in done.stderr
    async with golem.events("a") as events:
        await golem.request(messages.Kill("a"))
        assert "2 queued messages not delivered" in (await events.next(AlertEvent, summary="a exited")).body
    assert (await golem.execute(GOLEMCTL, "rm", "a")).stderr.endswith(": later\n")
    assert golem.heard("message") in ([], ["mute"])


async def test_one_that_is_refused_alerts_and_cancelling_it_lets_the_rest_go(golem):
    await golem.start("cat", ["cat"])
    await golem.reaches("cat", "idle")
    async with golem.events("cat") as events:
        too_long = (await enqueue(golem, "cat", "x" * 5000)).messages[0].id
        await enqueue(golem, "cat", "next")
        assert (await events.next(AlertEvent)).summary == "cat has a queued message on hold"
    assert await golem.screen("cat") == ""
    await golem.request(messages.CancelQueued("cat", too_long), messages.Queue)
    assert not (await listed(golem, "cat", lambda session: session.reply == "next")).needs_you


async def test_it_waits_until_the_agent_has_left_its_shell_mode(golem):
    await start_talker(golem, "a", "claude")
    await golem.type("a", b"!")
    await golem.shows("a", "!")
    await golem.ctl("wait", "a")
    assert (await enqueue(golem, "a", "hello")).obstacle == "its input is not the one for messages"
    await golem.type("a", b"\x15")
    await listed(golem, "a", lambda session: session.reply)
    assert golem.heard("message") == ["hello"]


@pytest.mark.parametrize(
    ("is_relayed", "shell_prompt", "chat_prompt"),
    [(False, "$ ", None), (True, "$ ", None), (True, "❯ ", None), (True, "$ ", "You: "), (True, "❯ ", "> ")],
)
async def test_a_shell_never_gets_what_was_meant_for_its_agent(golem, is_relayed, shell_prompt, chat_prompt):
    shell = f"PS1='{shell_prompt}' bash --norc -i"
    await golem.start("a", [require("script"), "-qc", shell, "/dev/null"] if is_relayed else shell)
    await golem.reaches("a", "idle")
    (golem.home / "chat.py").write_text(CHAT.format(chat_prompt))
    agent = f"{sys.executable} chat.py" if chat_prompt else install_talker(golem, "claude")
    await golem.type("a", f"{agent}\r".encode())
    await golem.shows("a", f"Welcome\n{chat_prompt.strip()}" if chat_prompt else "────")
    await golem.type("a", b"half")  # so that both are queued before the first goes
    await golem.shows("a", "half")
    await golem.ctl("wait", "a")
    for text in ("/exit", "touch ran"):
        await enqueue(golem, "a", text)
    await golem.type("a", b"\x15")
    session = await listed(golem, "a", lambda session: session.queue_problem)
    assert [each.text for each in session.queued] == ["touch ran"] and not (golem.home / "ran").exists()


async def test_what_was_queued_before_the_agent_started_is_the_agents_too(golem):
    gate = golem.gate()
    await golem.start("a", ["bash", "--norc", "-i"])
    await golem.type("a", f"cat gate; {install_talker(golem, 'claude')}\r".encode())
    await golem.reaches("a", "working")
    for text in ("/exit", "touch ran"):
        await enqueue(golem, "a", text)
    await gate.open()
    session = await listed(golem, "a", lambda session: session.queue_problem)
    assert [each.text for each in session.queued] == ["touch ran"] and not (golem.home / "ran").exists()


@pytest.mark.shared_daemon(False)
async def test_it_stays_out_of_a_hidden_read_and_is_reported_at_the_end(golem):
    await golem.start("a", "read -s secret")
    await golem.reaches("a", "idle")
    assert "echo off" in (await enqueue(golem, "a", "hello")).obstacle
    assert "1 queued message not delivered" in (await golem.execute(GOLEMCTL, "wait", "a")).stderr
    assert (await golem.execute(GOLEMCTL, "shutdown", "--all")).stderr.endswith("queued for a and is dropped: hello\n")


async def test_an_agents_message_stays_an_agents(golem):
    golem.configure("", "profiles/agent.toml")
    await golem.start_agent("lead")
    await golem.start("shell", ["bash", "--norc", "-i"])
    await golem.start("asks", "read -p 'Go on? [y/N] '")
    await golem.reaches("asks", "blocked")
    own = (await enqueue(golem, "asks", "the user's")).messages[0].id
    commands = (
        "golemctl send lead hi --queue",
        f"golemctl queue asks --cancel {own}",
        "golemctl send shell 'golemctl answer asks y; echo status $?' --queue",
    )
    await say(golem, "lead", f"run {'; '.join(commands)}")
    (complaints,) = golem.heard("stderr")
    assert "its own session" in complaints and "only the messages that it queued" in complaints
    await golem.shows("shell", "status 3")
