"""What a session said, and that no finished turn goes unnoticed."""

import pytest

from golemd.protocol import messages
from golemd.protocol.model import AlertEvent
from tests.support.chat_logs import TREATISE
from tests.support.golem import GOLEMCTL
from tests.support.talkers import listed, say, start_talker

pytestmark = pytest.mark.shared_daemon


async def last(golem, name):
    return (await golem.request(messages.ReadLast(name), messages.Last)).reply


async def test_a_reply_that_the_screen_cannot_hold_is_whole(golem):
    await start_talker(golem, "a", "codex")
    done = await golem.execute(GOLEMCTL, "send", "a", "treatise", "--wait")
    assert (done.stdout, done.stderr) == (TREATISE + "\n", "")
    await golem.kill_daemon()
    assert await golem.ctl("last", "a") == TREATISE + "\n"
    row = (await golem.ctl("ls")).splitlines()[1]
    assert "treatise" in row and row.endswith("number 80: something matters here.") and "*" not in row


@pytest.mark.parametrize("log", ["missing", "cut", "unknown"])
async def test_the_screen_stands_in_for_a_chat_log_that_is_of_no_use(golem, log):
    await start_talker(golem, "a", "claude", log=log)
    await golem.type("a", b"hello\r")
    await listed(golem, "a", lambda session: session.reply == "Done with 5 characters.")
    assert not (await last(golem, "a")).incomplete
    await golem.type("a", b"treatise\r")
    await listed(golem, "a", lambda session: "number 80" in session.reply)
    done = await golem.execute(GOLEMCTL, "last", "a")
    assert TREATISE.endswith(done.stdout.rstrip()) and "may be incomplete" in done.stderr


async def test_a_short_turn_is_marked_and_alerts_only_with_a_question_or_a_prompt(golem):
    golem.configure("[alerts]\ntyping_seconds = 0")
    await start_talker(golem, "a", "gemini")
    await golem.start("shell", ["bash", "--norc", "-i"])
    await golem.reaches("shell", "idle")
    async with golem.events() as events:
        await golem.type("shell", b"echo 'really?'\r")
        await golem.type("a", b"hello\r")
        await listed(golem, "a", lambda session: session.needs_you and session.reply == "Done with 5 characters.")
        await golem.type("a", b"quickq\r")
        alert = await events.next(AlertEvent)
        assert (alert.session, alert.kind, alert.task) == ("a", "finished", "quickq")
        assert alert.body.endswith(alert.reply) and alert.reply == "Do you mean the v1 or the v2 API?"

        golem.configure("[alerts]\ntyping_seconds = 0\nshow_text = false")
        await golem.type("a", b"ask\r")
        assert (await events.next(AlertEvent)).kind == "blocked"
        await golem.type("a", b"1")
        alert = await events.next(AlertEvent)
    assert (alert.kind, alert.task, alert.reply, alert.body.count("\n")) == ("finished", None, None, 0)
    shell = (await golem.sessions())["shell"]
    assert (shell.needs_you, shell.task, shell.reply) == (False, "echo 'really?'", "really?")


async def test_a_turn_that_someone_watches_is_no_news(golem):
    await start_talker(golem, "a", "opencode")
    terminal = await golem.attach("a", shows="❯")
    terminal.type(b"\x1b[Iquickq\r")
    await listed(golem, "a", lambda session: session.reply)
    assert not (await golem.request(messages.Wait("a"), messages.Outcome)).session.needs_you


async def test_any_program_has_a_last_reply(golem):
    await golem.start("shell", ["bash", "--norc", "-i"])
    await golem.start("batch", "echo one; printf two")
    await say(golem, "shell", "seq 7")
    await say(golem, "shell", "seq 300; printf end")
    expected = "".join(f"{number}\n" for number in range(1, 301)) + "end"
    assert await golem.ctl("last", "shell") == expected + "\n"
    await say(golem, "shell", "read -sp 'Password: '; echo taken")
    await golem.type("shell", b"hunter2\r")
    session = await listed(golem, "shell", lambda session: session.state == "idle" and "taken" in session.reply)
    assert "hunter2" not in repr(session)
    await golem.reaches("batch", "exited")
    printed = await golem.ctl_json("last", "batch")
    assert (printed["text"], printed["source"], printed["incomplete"]) == ("one\ntwo", "screen", False)


QUOTING_CHAT = """
import prompt_toolkit
keys = prompt_toolkit.key_binding.KeyBindings()
keys.add("enter")(lambda event: event.current_buffer.validate_and_handle())
while text := prompt_toolkit.prompt("> ", multiline=True, prompt_continuation="> ", key_bindings=keys):
    print("Lines:", len(text.splitlines()))
"""


async def test_a_blank_line_does_not_end_the_echo_of_a_message(golem):
    await golem.start("a", ["python", "-c", QUOTING_CHAT])
    await golem.reaches("a", "idle")
    assert await golem.ctl("send", "a", "one\n\ntwo", "--wait") == "Lines: 3\n"


@pytest.mark.shared_daemon(False)
async def test_output_of_very_many_rows_is_cut_and_marked(golem):
    golem.configure("[sessions]\nhistory_lines = 100000")
    await golem.start("a", "PS1='$ ' exec bash --norc")
    await golem.ctl("send", "a", "seq 60000", "--wait")
    last = await golem.ctl_json("last", "a")
    lines = last["text"].split("\n")
    assert last["incomplete"] and 50_000 <= len(lines) < 50_100
    assert lines == [str(number) for number in range(60_001 - len(lines), 60_001)]
