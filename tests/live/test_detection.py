import json
import os
import sys

import pytest
import trio

from golemd.protocol.model import StateEvent
from golemd.sessions import probe
from tests.support.golem import GOLEMCTL, PROGRAMS
from tests.support.system import PATIENCE, require

pytestmark = pytest.mark.shared_daemon

PYTHON = sys.executable


@pytest.mark.parametrize(
    ("script", "question", "options", "secret"),
    [
        ("read -p 'Deploy? [y/N] ' x", "Deploy? [y/N]", ["y", "N"], False),
        ("read -t 600 -p 'Name ' x", "Name", [], False),
        ("read -rsn1 -p 'Hit something'", "Hit something", [], False),
        ("echo Check the output; read", "Check the output", [], False),
        (f"{PYTHON} -c 'import getpass; getpass.getpass(\"Key: \")'", "Key:", [], True),
        ("sh -c 'printf Deep:; read x' | cat", "Deep:", [], False),
        ("echo Which:; select x in a 'b c'; do :; done", "Which:", ["a", "b c"], False),
        (r"printf 'Edit it?\n❯ 1. Yes\n  2. No\n'; read -rsn1", "Edit it?", ["Yes", "No"], False),
        (r"printf 'Pick one:\n1) Apple\n2) Pear\n'; read -rsn1", "Pick one:", ["Apple", "Pear"], False),
        ("whiptail --yesno 'Overwrite?' 10 40", "Overwrite?", ["Yes", "No"], False),
    ],
)
async def test_programs_that_ask(golem, script, question, options, secret):
    require("whiptail") if "whiptail" in script else None
    await golem.start("a", script)
    prompt = (await golem.reaches("a", "blocked")).prompt
    assert (prompt.question, prompt.options, prompt.secret) == (question, options, secret)


@pytest.mark.parametrize("script", ["bash --norc -i", "dash -i", f"{PYTHON} -q", "cat", "seq 500 | less"])
async def test_programs_at_rest(golem, script):
    require(script.split()[-1] if "|" in script else script.split()[0])
    async with golem.events() as events:
        await golem.start("a", script)
        await events.next(StateEvent, state="idle")
    assert [event.state for event in events.seen] == ["working", "idle"]


@pytest.mark.parametrize(
    "script",
    [
        "printf 'Ready? '; cat gate | cat",
        r"printf 'Go on?\n❯ 1. Yes\n  2. No\n'; cat gate",
        f'{PYTHON} -c \'import threading as t; t.Thread(target=input).start(); print("serving"); open("gate").read()\'',
    ],
)
async def test_programs_that_only_seem_to_ask(golem, script):
    golem.configure("[detection]\nstall_seconds = 0\nstall_typing_seconds = 0")
    golem.gate()
    await golem.start("a", script)
    # A real question, asked later, shows that there has been time enough to raise a false one.
    await golem.start("later", "sleep 1.5; read -p 'Now? '")
    await golem.reaches("later", "blocked")
    assert (await golem.sessions())["a"].state == "working"


@pytest.mark.parametrize("shell", ["bash --norc -i", "dash -i"])
async def test_a_shell_through_its_states(golem, shell):
    require(shell.split()[0])
    gate = golem.gate()
    await golem.start("a", shell)
    await golem.reaches("a", "idle")
    await golem.type("a", b"cat gate; printf 'Sure? '; read x\r")
    await golem.reaches("a", "working")
    await gate.open()
    assert (await golem.reaches("a", "blocked")).prompt.question == "Sure?"
    await golem.type("a", b"y\r")
    await golem.reaches("a", "idle")


async def test_an_agent_started_from_a_shell_gets_its_profile_and_its_reports_end_with_it(golem):
    golem.configure("commands = ['agent']", "profiles/mine.toml")
    await golem.start("a", "bash --norc -i")
    await golem.reaches("a", "idle")
    await golem.type("a", f"sh -c 'golemctl report working; {PYTHON} {PROGRAMS}/agent.py; true'\r".encode())
    await golem.shows("a", "❯")
    await golem.type("a", b"ask\r")
    await golem.reaches("a", "blocked")
    explained = await golem.ctl_json("explain", "a")
    assert (explained["profile"], explained["decided_by"]) == ("mine", "menu")
    assert {"detector": "stall", "state": None, "evidence": ""} in explained["findings"]
    assert "3 options at row" in await golem.ctl("explain", "a")


async def test_a_failed_turn_alerts_with_its_error(golem, desktop):
    golem.configure("[alerts]\ntyping_seconds = 0")
    await golem.start_program("a", "agent")
    await golem.reaches("a", "idle")
    await golem.type("a", b"fail\r")
    (shown,) = await desktop.until_showing("a stopped on an error")
    assert shown["body"] == "API Error: 401 your login has expired"


async def test_a_report_outlasts_a_restart_of_the_daemon(golem):
    await golem.start("a", "golemctl report blocked $'Ship it?\\nv2' --option Yes --option No; sleep 600")
    prompt = (await golem.reaches("a", "blocked")).prompt
    assert (prompt.question, prompt.context, prompt.options) == ("Ship it?", "v2", ["Yes", "No"])
    await golem.ctl("shutdown")
    await golem.start("later", "sleep 1.5; read -p 'Now? '")
    await golem.reaches("later", "blocked")
    assert (await golem.sessions())["a"].prompt == prompt


@pytest.mark.shared_daemon(False)
async def test_report_is_silent_and_starts_nothing_without_a_daemon(golem):
    done = await golem.execute(GOLEMCTL, "report", "idle", env={"GOLEMD_SESSION_ID": "gone"})
    assert (done.stdout, done.stderr, golem.locations.socket.exists()) == ("", "", False)
    assert "not a state" in await golem.error("report", "busy", status=2)


async def test_a_recording_masks_typing_and_replays_to_the_same_states(golem):
    script = "read -sp 'Key ' x; echo; printf 'Ready? '; sleep 1; echo; read -p 'Again '"
    await golem.ctl("run", "-d", "-n", "a", "--record", "a.cast", "--", "bash", "-c", script)
    await golem.reaches("a", "blocked")
    await golem.type("a", "hüs\x1b[104u\x1b[200~sh\x1b[201~\x1b[A\r".encode())
    await golem.reaches("a", "working")
    await golem.reaches("a", "blocked")
    header, *events = map(json.loads, (golem.home / "a.cast").read_text().splitlines())
    assert (header["version"], header["width"], header["command"][:7]) == (2, 120, "bash -c")
    assert [data for _, code, data in events if code == "i"] == ["****\x1b[200~**\x1b[201~\x1b[A\r"]
    replayed = map(json.loads, (await golem.ctl("replay", "a.cast", "--json")).splitlines())
    assert [(line["state"], line["prompt"] and line["prompt"]["question"]) for line in replayed] == [
        ("working", None),
        ("blocked", "Key"),
        ("working", None),
        ("blocked", "Again"),
    ]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "line 1 is not an asciicast header"),
        ('{"version": 1}', "version 1"),
        ('{"version": 2, "golemd": "1"}', "ends before its evidence"),
        ('{"version": 2, "golemd": "1"}\n[0, "e", "{\\"version\\": 2}"]', "a newer golemd saved it"),
        ('{"version": 2, "golemd": "1"}\n[0, "e", "[]"]', "line 2 does not hold a case's evidence"),
        ('{"version": 2}\n\n[1, "o"', "line 3 is not an event"),
        ('{"version": 2}\n[1, "r", "wide"]', "line 2 is not a valid 'r' event"),
    ],
)
async def test_a_bad_recording_is_named(golem, content, complaint):
    (golem.home / "a.cast").write_text(content)
    assert complaint in await golem.error("replay", "a.cast")


async def test_a_recording_with_a_bom_and_crlf_reads_the_same(golem):
    (golem.home / "a.cast").write_bytes(b'\xef\xbb\xbf{"version": 2}\r\n\r\n[1, "o", "Sure? "]\r\n')
    assert "Sure?" in await golem.ctl("replay", "a.cast")


async def test_proc_stands_in_where_the_lock_shows_nothing(golem, monkeypatch):
    terminal = await golem.terminal("bash", "-c", "read -p 'Sure? '")
    await terminal.shows("Sure?")
    monkeypatch.setattr(probe, "lock_probe_works", lambda: False)
    pty = probe.Pty(terminal.master)
    with trio.fail_after(PATIENCE):
        while not (view := probe.Probe(pty).view(0)) or not view.reading:
            await trio.lowlevel.checkpoint()
    os.close(pty.slave)
    assert view.canonical and view.foreground[0].is_shell
