"""Each agent comes back in its own conversation, with the rights that it had."""

import sys
from pathlib import Path

import pytest
import trio

from golemd.protocol import messages
from tests.support.chat_logs import TREATISE
from tests.support.golem import GOLEMCTL
from tests.support.talkers import install_talker, listed, say, start_talker

RESTRICTIONS = {
    "claude": ["--tools", "Read", "Grep", "--not-yet-invented=1"],
    "gemini": ["--policy", "strict.toml"],
    "opencode": ["--pure"],
}
REPORTER = """
import base64, hashlib, os, sys, time
words = [sys.executable, sys.argv[0], "--session", "a b;c"]
argv = ",".join(base64.b64encode(word.encode()).decode() for word in words)
def report(fields, token=os.environ["OSC7577_TOKEN"]):
    body = f"pid={os.getpid()}:time={int(time.time())}:{fields}"
    print(f"\\x1b]7577;{body}:mac={hashlib.sha256(f'{body}:{token}'.encode()).hexdigest()}\\x1b\\\\", end="")
report(f"argv={argv}")
report("clear=1", token="forged")
print("given", sys.argv[1:], flush=True)
input()
"""


@pytest.mark.parametrize("agent", ["claude", "gemini", "opencode"])  # codex's log is found as gemini's is
async def test_two_in_one_folder_each_resume_their_own_also_after_a_clear(golem, agent):
    await golem.status()
    await start_talker(golem, "a", agent, *RESTRICTIONS[agent])
    await start_talker(golem, "b", agent)
    async with trio.open_nursery() as both:
        both.start_soon(say, golem, "a", "key-two")
        both.start_soon(say, golem, "b", "key-two")
    await golem.type("a", b"/clear\r")
    await listed(golem, "a", lambda session: session.reply is None)
    await golem.type("a", b"key-three\r")
    await listed(golem, "a", lambda session: session.reply)
    _, of_b, of_a = golem.heard("entered")
    assert {name: s.conversation for name, s in (await golem.sessions()).items()} == {"a": of_a, "b": of_b}

    await golem.reboot()
    assert not any(b"key-" in path.read_bytes() for path in (golem.home / ".local/state").rglob("*.json*"))
    done = await golem.execute(GOLEMCTL, "restart", "--all")
    assert (done.stdout, done.stderr) == ("a\nb\n", "")
    a, b = [await listed(golem, name, lambda s: s.state == "idle" and s.task) for name in "ab"]
    assert (a.command[-len(RESTRICTIONS[agent]) - 1 :], b.command[-1]) == ([of_a, *RESTRICTIONS[agent]], of_b)
    assert (a.task, b.task, a.needs_you) == ("key-three", "key-two", False)


async def test_a_resume_inside_the_agent_is_followed_and_an_unknown_conversation_is_never_guessed(golem):
    await start_talker(golem, "a", "opencode")
    await say(golem, "a", "first")
    await golem.type("a", b"/clear\r")
    await listed(golem, "a", lambda session: session.conversation is None)
    await say(golem, "a", "other")
    first, _ = golem.heard("entered")
    await golem.type("a", b"/resume\r")
    await golem.reaches("a", "blocked")
    await golem.type("a", b"\x1b")
    await listed(golem, "a", lambda session: session.state == "idle" and session.conversation)
    assert (await golem.request(messages.ReadHistory(), messages.History)).entries == []
    await golem.type("a", f"/resume {first}\r".encode())
    await listed(golem, "a", lambda session: (session.conversation, session.task) == (first, "first"))
    await golem.type("a", b"/resume ses_elsewhere\r")
    await golem.request(messages.Kill("a"))
    refusal = await golem.error("restart", "a", "--resume", status=3)
    assert "its conversation is not known" in refusal and "choose one with /sessions" in refusal


async def test_without_an_id_the_picker_opens_and_the_parting_words_give_one(golem):
    await golem.status()
    for name in "ab":
        await start_talker(golem, name, "codex", "-m", "small", "the first prompt", log="missing")
    await golem.type("b", b"/exit\r")
    assert (await golem.reaches("b", "exited")).conversation == (of_b := golem.heard("entered")[1])
    await golem.request(messages.Kill("a"))
    assert "could be that of b; choose one in its picker" in (
        (await golem.execute(GOLEMCTL, "restart", "a", "--resume")).stderr
    )
    await golem.ctl("restart", "b", "--resume")
    assert {name: s.command[1:] for name, s in (await golem.sessions()).items()} == {
        "a": ["resume", "-m", "small"],
        "b": ["resume", of_b, "-m", "small"],
    }


async def test_what_could_give_it_more_rights_is_refused_with_the_command_to_run(golem):
    await start_talker(golem, "word", "claude", "--unheard-of", "strict")
    golem.env["CLAUDE_CONFIG_DIR"] = str(golem.home / ".claude")
    await start_talker(golem, "variable", "claude")
    del golem.env["CLAUDE_CONFIG_DIR"]
    await golem.start("wrapped", "./claude --restricted; true")
    await golem.reaches("wrapped", "idle")
    for name in ("word", "wrapped"):
        await golem.type(name, b"hello\r")
    word, wrapped = [await listed(golem, name, lambda session: session.reply) for name in ("word", "wrapped")]
    await golem.reboot()
    done = await golem.execute(GOLEMCTL, "restart", "--all", status=1)
    lines = {line.split()[1]: line for line in done.stderr.splitlines()}
    assert lines["word"].endswith(f"claude --resume {word.conversation} --unheard-of strict")
    assert "CLAUDE_CONFIG_DIR is not as it was" in lines["variable"]
    assert lines["wrapped"].endswith(f"-- claude --resume {wrapped.conversation} --restricted")
    assert {session.state for session in (await golem.sessions()).values()} == {"exited"}


async def test_a_cancelled_new_keeps_the_conversation_and_anothers_is_never_taken(golem):
    await golem.status()
    for name in "ab":
        await start_talker(golem, name, "codex")
        await say(golem, name, f"for {name}")
    of_a, of_b = golem.heard("entered")
    await golem.type("a", b"/new\r")
    await golem.reaches("a", "blocked")
    await golem.type("a", b"\x1b")
    await listed(golem, "a", lambda session: session.state == "idle" and session.conversation == of_a and session.reply)
    await golem.type("a", f"/resume {of_b}\r".encode())
    await golem.shows("a", "for b")
    await golem.ctl("wait", "a")
    assert (await golem.ctl_json("last", "a"))["session"]["conversation"] is None


async def test_a_message_counts_whichever_key_submits_it(golem):
    await start_talker(golem, "a", "codex")
    await golem.type("a", b"first\t")
    await listed(golem, "a", lambda session: session.conversation and session.reply and session.task == "first")
    await say(golem, "a", "/clear")
    await golem.type("a", b"ask\t")
    await golem.reaches("a", "blocked")
    await golem.type("a", b"\x1b")
    session = await listed(golem, "a", lambda each: each.conversation and each.reply == "Done with 3 characters.")
    assert (session.conversation, session.task) == (golem.heard("entered")[1], "ask")
    await golem.type("a", b"/clear")
    await golem.shows("a", "/clear")
    await golem.ctl("wait", "a")
    await golem.type("a", b"\t")
    await listed(golem, "a", lambda session: session.conversation is None)


@pytest.mark.parametrize("says_its_id", [False, True])
async def test_a_log_that_has_lost_its_id_is_read_and_never_resumed(golem, says_its_id):
    await start_talker(golem, "a", "gemini", "--policy", "strict", log="headless")
    assert await golem.ctl("send", "a", "treatise", "--wait") == TREATISE + "\n"
    assert (await golem.sessions())["a"].conversation is None
    await (golem.type("a", b"/exit\r") if says_its_id else golem.request(messages.Kill("a")))
    assert bool((await golem.reaches("a", "exited")).conversation) == says_its_id
    assert await golem.ctl("last", "a") == TREATISE + "\n"
    refusal = await golem.error("restart", "a", "--resume", status=3)
    assert "To begin a new one" in refusal and refusal.strip().endswith("gemini --policy strict")


async def test_a_given_variable_a_changed_mode_and_a_wrapper_are_not_dropped(golem):
    await start_talker(golem, "variable", "claude", log="missing")
    await start_talker(golem, "mode", "claude", "--permission-mode", "acceptEdits")
    await golem.type("mode", b"\x1b[Z")
    await start_talker(golem, "plan", "opencode", "--agent", "build")
    await golem.type("plan", b"\t")
    await golem.start("wrapped", ["timeout", "--foreground", "500", "./claude"])
    await golem.reaches("wrapped", "idle")
    await say(golem, "wrapped", "hello")
    await golem.reboot()
    done = await golem.execute(GOLEMCTL, "restart", "--all", status=1)
    lines = {line.split()[1]: line for line in done.stderr.splitlines()}
    assert "LOG=VALUE golemctl restart" in lines["variable"] and "`--permission-mode` would undo" in lines["mode"]
    assert "`--agent` would undo" in lines["plan"]
    assert "-- timeout --foreground 500 ./claude --resume " in lines["wrapped"]


@pytest.mark.parametrize("program", ["agent", "reporter"])
async def test_a_narrowed_variable_never_comes_back_wider(golem, program):
    (golem.home / "reporter.py").write_text(REPORTER)
    command = [install_talker(golem, "claude")] if program == "agent" else [sys.executable, "reporter.py"]
    await golem.start("a", command, extra_env={b"GH_TOKEN": b"readonly", b"SSH_AUTH_SOCK": b""})
    await listed(golem, "a", lambda session: session.conversation)
    await golem.reboot()
    assert not any(b"readonly" in path.read_bytes() for path in (golem.home / ".local/state").rglob("*.json*"))
    golem.env |= {"GH_TOKEN": "admin", "SSH_AUTH_SOCK": "/agent"}
    refusal = await golem.error("restart", "a", "--resume", status=3)
    assert "run: env GH_TOKEN=VALUE golemctl restart a --resume" in refusal
    golem.env["GH_TOKEN"] = "readonly"
    await golem.ctl("restart", "a", "--resume")
    variables = Path(f"/proc/{(await golem.sessions())['a'].pid}/environ").read_bytes().split(b"\0")
    assert {b"GH_TOKEN=readonly", b"SSH_AUTH_SOCK="} <= set(variables)


async def test_a_program_that_names_its_own_resume_command_gets_it_back(golem):
    (golem.home / "reporter.py").write_text(REPORTER)
    for name, options in (("plain", []), ("confined", ["--no-tools"]), ("done", [])):
        await golem.start(name, [sys.executable, "reporter.py", *options])
        await listed(golem, name, lambda session: session.conversation == "a b;c")
    await golem.type("done", b"\r")
    await golem.reaches("done", "exited")
    await golem.reboot()
    done = await golem.execute(GOLEMCTL, "restart", "--all", status=1)
    assert done.stdout == "plain\n" and "leaves out `--no-tools`" in done.stderr
    await golem.shows("plain", "given ['--session', 'a b;c']")
    assert "has no conversation" in await golem.error("restart", "done", "--resume", status=3)
