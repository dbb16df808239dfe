"""A fault in one session's work, or a file system that hangs, stays with that session."""

import fcntl
import json
import os
import re
import shutil
import signal
import sys
import tty

import pytest
import trio

from golemd.drive.target import MovedOnError
from golemd.protocol import messages
from golemd.protocol.model import DEFAULT_SIZE, StateEvent
from golemd.sessions.recap.work_tree import Baselines
from golemd.sessions.session import Services, Session
from golemd.store.mutes import Mutes
from golemd.store.record import SessionRecord
from tests.support.fake_target import PERSON
from tests.support.golem import PROGRAMS
from tests.support.system import PATIENCE, Lines

STAGES = {
    "reading": "golemd.sessions.pty:Pty.read_into",
    "the screen": "golemd.terminal.screen:Screen.feed",
    "showing": "golemd.sessions.attach.audience:Audience.show",
    "recording": "golemd.store.recorder:Recorder.output",
    "the kernel probe": "golemd.sessions.probe:Probe.view",
    "detection": "golemd.detect.settle.tracker:Tracker.look",
    "noting the answer": "golemd.drive.answer_note:AnswerNote.entry",
    "storing": "golemd.store.archive:Archive.note",
    "events": "golemd.server.bus:EventBus.publish",
    "alerts": "golemd.alerts.policy:AlertPolicy.raise_alert",
    "history": "golemd.store.answer_log:AnswerLog.add",
    "replies": "golemd.drive.driver:Driver.follow_replies",
}
ASKING = 'n=0; while read -t {} -p "Question $((n += 1))? " || echo; do :; done'


async def faulty_daemon(golem, *breakable):
    daemon = await golem.spawn(sys.executable, PROGRAMS / "faulty_daemon.py", *breakable)
    log = Lines(daemon.stderr)
    await log.until("serves")
    return daemon, log


async def is_answered(golem, name):
    before = (await golem.reaches(name, "blocked")).prompt
    async with golem.client() as client:
        await client.request(messages.Answer(name, "x", before.id), messages.Typing)
        return isinstance(await client.receive(), messages.Outcome)


async def test_a_fault_in_any_stage_is_logged_once_shown_and_kept_from_the_others(golem):
    daemon, log = await faulty_daemon(golem, *STAGES.values())
    await golem.start("victim", ASKING.format(0.5), record=bytes(golem.home / "cast"))
    await golem.start("other", ASKING.format(600))
    for stage, method in STAGES.items():
        (golem.home / "break").write_text(method)
        assert "ZeroDivisionError" in await log.until(f"internal error in {stage} of victim")
        assert await is_answered(golem, "other")
        with trio.fail_after(PATIENCE):
            while stage not in ((sessions := await golem.sessions())["victim"].fault or ""):
                await golem.screen("victim")
        assert sessions["other"].fault is None
        if stage == "detection":
            for command in (["ls"], ["explain", "victim"]):  # an earlier stage may not have worked again yet
                assert re.search("golemd fails at .*detection", await golem.ctl(*command))
    (golem.home / "break").unlink()
    async with golem.events("victim") as events:
        await events.next(StateEvent, state="blocked")
        while (await golem.sessions())["victim"].fault:
            await events.next(StateEvent, state="blocked")
    await golem.ctl("shutdown", "--all")
    assert await daemon.wait() == 0
    assert "internal error" not in b"".join([data async for data in daemon.stderr]).decode()


@pytest.mark.parametrize("option", ["--cwd={}", "-ePATH={}", "--record={}/cast"])
async def test_a_run_on_a_dead_mount_fails_and_stops_nobody(golem, option, nursery):
    await faulty_daemon(golem)
    (mount := golem.home / "dead-mount").mkdir()
    (golem.home / "hang").touch()
    await golem.start("other", ASKING.format(600))
    assert "check the mounts" in await golem.error("run", "-d", option.format(mount), "--", "true")
    assert await is_answered(golem, "other")
    assert list(await golem.sessions()) == ["other"]


async def test_a_program_that_hangs_in_its_exec_fails_stops_nobody_and_never_starts(golem, nursery):
    await faulty_daemon(golem)
    await golem.start("other", "sleep 600")
    program = shutil.copy(shutil.which("touch"), golem.home / "touch")
    # A lease lets `stat` through and holds up `exec`. Its holder gets SIGIO when someone waits.
    with trio.open_signal_receiver(signal.SIGIO) as waiting, program.open() as leased:
        fcntl.fcntl(leased, fcntl.F_SETLEASE, fcntl.F_WRLCK)

        async def run():
            assert "check the mounts" in await golem.error("run", "-d", "--", program, golem.home / "started")

        with trio.fail_after(PATIENCE):
            async with trio.open_nursery() as tasks:
                tasks.start_soon(run)
                await anext(waiting)
                await golem.ctl("kill", "other")
    await golem.start("later", "true")
    await golem.reaches("later", "exited")
    assert set(await golem.sessions()) == {"other", "later"}
    assert not (golem.home / "started").exists()


@pytest.mark.parametrize(
    "method",
    [
        "golemd.drive.answer_note:AnswerNote.begin",
        "golemd.sessions.authors:Authors.end_span",
        "golemd.sessions.session:readable",
    ],
)
async def test_a_fault_hides_no_prompt_exit_or_listing(golem, method):
    await faulty_daemon(golem, method)
    await golem.start("victim", 'while [ ! -e ~/go ]; do sleep .05; done; read -p "Deploy? [y/N] "; exit 4')
    async with golem.events("victim") as events:
        (golem.home / "break").write_text(method)
        (golem.home / "go").touch()
        await events.next(StateEvent, state="blocked")
        await golem.ctl("kill", "victim")
        await events.next(StateEvent, state="exited")
    assert "ZeroDivisionError" in await golem.ctl("explain", "victim")
    await golem.ctl("rm", "victim")


async def test_a_recording_that_hangs_is_given_up_and_the_session_goes_on(golem):
    _, log = await faulty_daemon(golem)
    (mount := golem.home / "dead-mount").mkdir()
    await golem.start("a", ASKING.format(600), record=bytes(mount / "cast"))
    await golem.reaches("a", "blocked")
    (golem.home / "hang").touch()
    await golem.kill_daemon()
    _, log = await faulty_daemon(golem)
    assert await is_answered(golem, "a")
    with trio.fail_after(PATIENCE):
        while not (fault := (await golem.sessions())["a"].fault):
            await is_answered(golem, "a")
    assert "recording (the file system gave no answer" in fault
    await log.until("stopped recording")


async def test_a_bug_in_typing_is_that_sessions_fault_and_is_unconfirmed(golem):
    _, log = await faulty_daemon(golem, method := "golemd.sessions.terminal:Terminal.write")
    await golem.start("victim", ASKING.format(600))
    await golem.reaches("victim", "blocked")
    (golem.home / "break").write_text(method)
    assert "golemd failed while typing" in await golem.error("answer", "victim", "x", status=4)
    await log.until("internal error in typing of victim")
    assert "typing" in (await golem.sessions())["victim"].fault


@pytest.mark.shared_daemon
async def test_a_recording_has_the_burst_that_comes_just_before_an_exit(golem):
    for number in range(12):
        await golem.start(f"s{number}", f"sleep .1; seq {3000 + 300 * number}", record=bytes(golem.home / f"{number}"))
    for number in range(12):
        await golem.reaches(f"s{number}", "exited")
    await golem.ctl("ls")
    for number in range(12):
        events = map(json.loads, (golem.home / f"{number}").read_text().splitlines()[1:])
        printed = "".join(data for _, code, data in events if code == "o")
        assert printed.split() == [str(line + 1) for line in range(3000 + 300 * number)]


async def test_a_terminal_refuses_a_write_once_the_program_has_printed(tmp_path, nursery):
    master, program = os.openpty()
    tty.setraw(program)
    record = SessionRecord(id="a", name="a", argv=[b"a"], cwd=b"/", size=DEFAULT_SIZE, started=0, since=0)
    mutes = Mutes(tmp_path / "mutes", (), print)
    services = Services(
        {}, lambda _: None, trio.lowlevel.checkpoint, nursery.start_soon, {}, Baselines(tmp_path), print, mutes
    )
    session = Session(record, 0, master, journal=tmp_path / "a", history_lines=0, services=services)
    target = session.driver.target

    async def look():
        while not (seen := target.look()):
            await trio.lowlevel.checkpoint()
        return seen

    stale = await look()
    os.write(program, b"Delete it all? [y/N] ")
    with pytest.raises(MovedOnError):
        target.write(b"stale", after=stale, origin=PERSON)
    target.write(b"fresh", after=await look(), origin=PERSON)
    assert os.read(program, 100) == b"fresh"
    nursery.start_soon(session.terminal.run, 0)
    os.close(program)
