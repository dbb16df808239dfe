import json
import signal

import pytest
import trio

from golemd.protocol.model import AlertEvent, StateEvent
from tests.support.golem import GOLEMCTL
from tests.support.system import PATIENCE, Lines, gone

pytestmark = pytest.mark.shared_daemon

ASK = "read -p 'Go on? ' x; sleep 600"


@pytest.mark.shared_daemon(False)
async def test_the_main_job(golem, desktop):
    golem.configure("[alerts]\ntyping_seconds = 0")
    await golem.start("other", "echo elsewhere; sleep 600")
    elsewhere = await golem.attach("other", shows="elsewhere")
    await golem.start_program("agent", "agent")
    await golem.reaches("agent", "idle")
    await golem.type("agent", b"ask\r")
    (shown,) = await desktop.until_showing("agent needs you")
    assert (shown["body"], shown["urgency"]) == ("Do you want to proceed?\nrm -r build", 1)
    await elsewhere.until(lambda: elsewhere.bells == 1)
    terminal = await golem.terminal(GOLEMCTL, "attach")
    await terminal.shows("❯ 1. Yes")
    terminal.type(b"1")
    await terminal.shows("You chose Yes")
    await desktop.until_showing()
    assert (len(desktop.calls), elsewhere.bells) == (2, 1)


async def test_program_text_stays_text(golem, desktop):
    await golem.start(
        "a", r"printf '\e]7501;state=blocked:msg=%s\a' $(printf '<b>x</b> & \0\e[2J' | base64); sleep 600"
    )
    (shown,) = await desktop.until_showing("a needs you")
    assert shown["body"] == "&lt;b&gt;x&lt;/b&gt; &amp;   [2J"


async def test_a_new_question_replaces_the_notification(golem, desktop):
    gate = golem.gate()
    await golem.start("a", "golemctl report blocked One; read <gate; golemctl report blocked Two; sleep 600")
    first = await desktop.next_call()
    await gate.open()
    second = await desktop.next_call()
    assert (first["body"], second["body"], second["id"]) == ("One", "Two", first["id"])


async def test_many_at_once_fold_into_one(golem, desktop):
    names = [f"s{number}" for number in range(6)]
    await golem.status()
    async with trio.open_nursery() as starts:
        for name in names:
            starts.start_soon(golem.start, name, ASK)
    (shown,) = await desktop.until_showing("6 sessions need you")
    assert sorted(shown["body"].splitlines()) == [f"{name}: Go on?" for name in names]
    for name in names[1:]:
        await golem.type(name, b"\r")
    await desktop.until_showing("s0 needs you")


async def test_a_long_turn_alerts_and_needs_you_until_seen(golem, desktop):
    golem.configure("[alerts]\nmin_turn_seconds = 1\ntyping_seconds = 0")
    await golem.start("a", ["bash", "--norc", "-i"])
    await golem.reaches("a", "idle")
    await golem.type("a", b"sleep 2\r")
    (shown,) = await desktop.until_showing("a finished")
    assert shown["urgency"] == 1 and (await golem.sessions())["a"].needs_you
    await golem.attach("a", shows="sleep 2")
    await desktop.until_showing()
    assert not (await golem.sessions())["a"].needs_you


async def test_only_an_unattended_exit_alerts(golem, desktop):
    await golem.start("killed", "sleep 600")
    await golem.ctl("kill", "killed")
    await golem.ctl("run", "-n", "watched", "--", "true")
    await golem.start("alone", "exit 3")
    call = await desktop.next_call()
    assert (call["summary"], call["body"], call["urgency"]) == ("alone exited", "Exit status 3", 1)
    assert [name for name, session in (await golem.sessions()).items() if session.needs_you] == ["alone"]


async def test_focus_defers_an_alert_and_reports_are_not_typing(golem):
    golem.configure("[alerts]\ntyping_seconds = 600\nmax_defer_seconds = 600")
    gate = golem.gate()
    await golem.start("a", f"stty -echo; echo ready; read <gate; {ASK}")
    terminal = await golem.attach("a", shows="ready")
    terminal.type(b"\x1b[I\x1b[<35;5;5M\x1b[12;40R\x1c?")
    await terminal.shows("d detach")
    async with golem.events() as events:
        await gate.open()
        await events.next(StateEvent, state="blocked")
        await golem.start("later", ASK)
        assert (await events.next(AlertEvent)).session == "later"
        terminal.type(b"\x1b[O")
        assert (await events.next(AlertEvent)).session == "a"


async def test_the_bell_never_cuts_into_a_sequence(golem):
    gate = golem.gate()
    await golem.start(
        "a", r"echo ready; read <gate; printf 'x\e]2;half'; read <gate; printf ' a title\aend'; sleep 600"
    )
    terminal = await golem.attach("a", shows="ready")
    await gate.open()
    await terminal.shows("x")
    await golem.start("b", ASK)
    await terminal.until(lambda: terminal.bells == 1)
    await gate.open()
    await terminal.shows("end")
    assert b"x\x07\x1b]2;half a title\x07end" in terminal.received


async def test_events_rings_on_request(golem):
    await golem.start("first", "sleep 600")
    terminal = await golem.terminal(GOLEMCTL, "events", "--bell", "--current")
    await terminal.shows("first")
    await golem.start("a", ASK)
    await terminal.until(lambda: terminal.bells == 1)
    assert "alert: a needs you: Go on?" in terminal.text


@pytest.mark.shared_daemon(False)
async def test_a_missing_or_restarted_server_or_bus_is_picked_up(golem, desktop):
    desktop.server.kill()
    await desktop.server.wait()
    await golem.start("a", ASK)
    await golem.reaches("a", "blocked")
    for restart_bus in (False, False, True):
        desktop.server.kill()
        if restart_bus:
            desktop.bus.kill()
            await desktop.bus.wait()
            await desktop.start_bus()
        await desktop.server.wait()
        await desktop.start_server()
        await desktop.until_showing("a needs you")


async def test_a_hung_bus_costs_nothing_else(golem, desktop):
    await golem.start("a", ASK)
    await desktop.until_showing("a needs you")
    desktop.bus.send_signal(signal.SIGSTOP)
    async with golem.events() as events:
        await golem.start("b", ASK)
        await events.next(AlertEvent, session="b")
    desktop.bus.send_signal(signal.SIGCONT)
    await desktop.until_showing("a needs you", "b needs you")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.shared_daemon(False)
async def test_an_open_prompt_is_shown_once_across_a_restart(golem, desktop, number):
    await golem.start("a", ASK)
    await desktop.until_showing("a needs you")
    await golem.ctl("ls")  # by now the daemon has the server's reply
    await golem.kill_daemon(number)
    await golem.ctl("ls")
    await desktop.until_showing()
    await desktop.until_showing("a needs you")


@pytest.mark.shared_daemon(False)
async def test_the_command_gets_the_event_and_is_ended_at_its_limit(golem):
    golem.gate("pipe")
    golem.configure("""[alerts]\ncommand = '(cat; sleep 600 & echo $!; wait) >pipe'\ncommand_timeout_seconds = 2""")
    reader = Lines((await golem.spawn("cat", "pipe")).stdout)
    await golem.start("a", "read -p '$(touch injected)? ' x")
    event = json.loads(await reader.next())
    assert (event["type"], event["session"], event["prompt"]["question"]) == ("alert", "a", "$(touch injected)?")
    with trio.fail_after(PATIENCE):
        await gone(int(await reader.next()))
    assert not (golem.home / "injected").exists()


@pytest.mark.shared_daemon(False)
async def test_a_restart_neither_repeats_nor_loses_an_alert(golem, desktop):
    golem.gate("pipe")
    golem.configure("[alerts]\ncommand = 'cat >pipe'")
    reader = Lines((await golem.spawn("sh", "-c", "cat 0<>pipe")).stdout)
    for name, script in (("asks", ASK), ("ends", "exit 7")):
        await golem.start(name, script)
        assert json.loads(await reader.next())["session"] == name
    await desktop.until_showing("asks needs you", "ends exited")
    await golem.ctl("shutdown")
    await desktop.until_showing()
    await golem.start("later", ASK)
    await desktop.until_showing("asks needs you", "ends exited", "later needs you")
    assert json.loads(await reader.next())["session"] == "later"


async def test_an_exit_in_a_hidden_tab_alerts(golem, desktop):
    gate = golem.gate()
    await golem.start("a", "echo ready; read <gate")
    terminal = await golem.attach("a", shows="ready")
    terminal.type(b"\x1b[O\x1c?")
    await terminal.shows("d detach")
    await gate.open()
    await desktop.until_showing("a exited")
