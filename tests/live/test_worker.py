import json
from pathlib import Path

import pytest

from tests.support import deploy_tool
from tests.support.golem import GOLEMCTL
from tests.support.model import Reply, call

pytestmark = pytest.mark.shared_daemon
WRITE = call("write_file", path="a.txt", content="one\n")
WORKER = ("worker", "--model", "openai:m", "-n", "w")


@pytest.fixture
async def golem(golem, model):
    golem.env |= model.env
    golem.configure(Path(deploy_tool.__file__).read_text(), "tools/deploy.py")
    return golem


async def test_driver_mode(golem, model):
    model.script = [Reply("An old **pond**\na frog\x1b[2J&#27;[H jumps in"), WRITE]
    script = (
        b"/help\nwrite a\\\nhaiku\n/nope\nnow a file\nyes\n/deploy -i --version=1 --dry-run --offset=0\n2\nno\n/exit\n"
    )
    output = await golem.ctl(*WORKER, "--driver", "--clean", stdin=script)
    for expected in (
        "/model [name]",
        "\nAn old pond\na frog [2J\ufffd[H jumps in\n",
        "unknown command /nope",
        "+one\n",
        "(required): production\n",
    ):
        assert output.count(expected) == 1, output
    assert model.requests[-1].texts("user") == ["write a\nhaiku", "now a file"]
    assert ((golem.home / "a.txt").read_text(), await golem.sessions()) == ("one\n", {})


@pytest.mark.shared_daemon(False)
async def test_an_approval_is_an_ordinary_prompt_that_outlives_the_daemon(golem, model, desktop):
    model.script = [WRITE]
    await golem.ctl(*WORKER, "-d", "--task", "go")
    prompt = (await golem.reaches("w", "blocked")).prompt
    assert (prompt.question, prompt.options) == ("Create a.txt?", ["Yes", "No", "Remember for this session"])
    assert prompt.context.endswith("+one")
    await desktop.until_showing("w needs you")
    await golem.kill_daemon()
    await golem.ctl("ls")
    while (shown := await desktop.next_call())["call"] != "notify":
        pass
    assert (await golem.sessions())["w"].prompt == prompt
    await desktop.click(shown, "Yes")
    await golem.reaches("w", "idle")
    assert (golem.home / "a.txt").exists()
    assert [(entry["answer"], entry["by"]["via"]) for entry in await golem.ctl_json("history")] == [("Yes", "button")]


async def test_at_the_terminal(golem, model):
    model.script = [Reply("Thinking aloud", ending="never"), WRITE, Reply("So be it.")]
    terminal = await golem.terminal(GOLEMCTL, *WORKER)
    await terminal.shows("\n>")
    terminal.type(b"first\r")
    await terminal.shows("Thinking aloud")
    terminal.type(b"\x1b")
    await terminal.shows("[Interrupted]")
    terminal.type(b"second\ry\r")  # typed ahead, so not meant for the question
    await terminal.shows("[r]emember")
    terminal.type(b"yep\r")
    await terminal.shows("> y\n")
    assert "was denied" in model.requests[2].texts("result")[0]
    await golem.ctl("wait", "w")
    await terminal.until(lambda: terminal.text.endswith(" tokens used"))
    terminal.type(b"/depl")
    await terminal.shows("> /depl")
    await golem.ctl("tool", "-s", "w", "deploy", "--env", "staging")  # what it prints leaves the draft alone
    await terminal.until(lambda: terminal.text.endswith("0}\n> /depl"))
    terminal.type(b"\t")
    await terminal.shows("> /deploy")
    terminal.type(b" -i\r")
    for field, typed in (("env", b"2"), ("version", b""), ("dry_run", b"y"), ("offset", b"-1"), ("[y]es", b"y")):
        await terminal.until(lambda field=field: terminal.text.splitlines()[-1].startswith(field))
        terminal.type(typed + b"\r")
    await terminal.shows('{"env": "production", "version": null, "dry_run": true, "offset": -1}')
    await golem.ctl("wait", "w")
    terminal.type(b"\x04")
    assert await terminal.exit_status() == 0
    terminal.assert_restored()


async def test_send_interrupt_and_restart(golem, model):
    model.script = [Reply("Well", ending="never")]
    await golem.ctl(*WORKER, "-d", "--task", "one", "--max-output-tokens", "900", "--reasoning-effort", "low")
    await model.until(model.hanging)
    assert model.requests[0].body.items() >= {"max_tokens": 900, "reasoning_effort": "low"}.items()
    await golem.ctl("interrupt", "w")
    assert await golem.ctl("send", "w", "two\nlines", "--wait") == "Noted.\n"
    model.script = [WRITE]
    assert (await golem.ctl("send", "w", "write", "--wait")).count("+one") == 1
    await golem.ctl("interrupt", "w")
    await golem.ctl("wait", "w", "--for", "idle")
    assert (await golem.ctl_json("history"))[-1]["answer"] == "(interrupt)"
    await golem.ctl("kill", "w")
    await golem.ctl("restart", "w")
    await golem.ctl("send", "w", "three", "--wait")
    assert model.requests[-1].texts("user") == ["one", "two\nlines", "write", "three"]
    assert "The task and the recent turns are kept" in await golem.ctl("send", "w", "/compact", "--wait")
    assert await golem.ctl("send", "w", "/clear", "--wait") == "The conversation is cleared.\n"
    model.script = [Reply("expired", status=401)]
    await golem.ctl("send", "w", "four", "--wait")
    assert "401: expired" in (await golem.sessions())["w"].error
    assert model.requests[-1].texts("user") == ["four"]
    await golem.ctl("kill", "w")
    assert list((golem.base / ".local/state").rglob("conversations/*"))
    await golem.ctl("rm", "w")
    assert not list((golem.base / ".local/state").rglob("conversations/*"))


async def test_a_manual_tool_runs_here_in_a_sessions_folder_or_in_a_worker(golem, model):
    assert "Operations\n  deploy     Deploy: Deploy the application." in await golem.ctl("tools")
    assert "--env staging|production  Where to (required)" in await golem.ctl("tool", "deploy", "--help")
    assert json.loads(await golem.ctl("tool", "deploy", "--env=staging", "--offset", "-5"))["offset"] == -5
    assert "give --yes" in await golem.error("tool", "deploy", "--env", "production", status=3)
    assert "needs --env" in await golem.error("tool", "deploy", status=2)
    terminal = await golem.terminal(GOLEMCTL, "tool", "deploy", "-i", "--version=1", "--dry-run", "--offset=0")
    terminal.type(b"production\nsure\n")
    assert await terminal.exit_status() == 3
    (golem.home / "other").mkdir()
    await golem.ctl("run", "-d", "-n", "o", "--cwd", "other", "--", "cat")
    await golem.ctl("tool", "-s", "o", "deploy", "--env", "production", "--yes")
    assert [(golem.home / name).read_text() for name in ("deployed", "other/deployed")] == ["staging", "production"]
    await golem.ctl(*WORKER, "-d")
    await golem.error("tool", "-s", "w", "deploy", "--env", "production", status=3)
    await golem.ctl("tool", "-s", "w", "deploy", "--env", "production", "--version", "v7", "--yes")
    await golem.ctl("send", "w", "what happened?", "--wait")
    assert '"version": "v7"' in model.requests[0].texts("user")[0]


async def test_an_agent_reaches_no_manual_tool_by_any_route(golem):
    golem.configure("", "profiles/agent.toml")
    golem.configure("[agents]\nanswer_anywhere = true")
    await golem.ctl(*WORKER, "-d")
    await golem.start_agent("a")
    keys = " ".join(key if key != " " else "space" for key in "/t deploy --env staging")
    (golem.home / "attempts").write_text(
        "golemctl tool deploy --env staging --yes; a=$?; golemctl tool -s w deploy --env staging --yes; b=$?\n"
        f"golemctl send w '/deploy --env staging' --wait; golemctl keys w -- {keys} enter\n"
        "golemctl wait w --text '(?s)refused.*refused.*refused'; exit $a$b"
    )
    await golem.ctl("send", "a", "run sh attempts", "--wait")
    assert (golem.heard("status"), (golem.home / "deployed").exists()) == ([33], False)
    await golem.type("w", b"/deploy --env production\r")
    await golem.reaches("w", "blocked")
    await golem.ctl("send", "a", "run golemctl answer w yes", "--wait")
    assert "about a manual tool" in golem.heard("stderr")[-1]


async def test_trust_and_a_mistake_in_a_worker_file(golem):
    (golem.home / ".golem" / "tools").mkdir(parents=True)
    (golem.home / ".golem" / "tools" / "t.py").write_text(
        "from golemd.tools import tool\n@tool(mode='both')\ndef hi(): return 'hello'"
    )
    (golem.home / "a.worker").write_text("---\ntools: [hi]\n---\n")
    assert "a.worker:2: there is no tool 'hi'" in await golem.error("worker", "a.worker", "-d")
    assert await golem.sessions() == {}
    await golem.ctl("trust")
    assert await golem.ctl("tool", "hi") == "hello\n"
    await golem.ctl("trust", "--revoke")
    assert "golemctl trust" in (await golem.execute(GOLEMCTL, "tools")).stderr
