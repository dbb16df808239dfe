"""Snapshots, readiness and the turn machine, on a virtual clock."""

import dataclasses

import pytest

from golemd.detect.process import KernelView
from golemd.detect.snapshot import Declaration, Readiness, Submission
from tests.support.stage import BOX, Stage
from tests.unit.test_tracker import SPINNER, dialog


def look(stage, seconds=0.0, **options):
    """The look that a waiting client would cause."""
    return stage.wait(seconds).monitor.look(stage.now, lambda: stage.kernel, **options)


def submitted(has_reply=False, **options):
    stage = Stage().draw(BOX, wait=2)
    at_enter = look(stage)
    stage.press("go\r").monitor.begin_turn(Submission(at_enter, True, **options))
    stage.monitor.note_reply(has_reply)
    return stage


def test_a_snapshot_stays_as_it_was():
    stage = Stage().draw(dialog("ls"))
    seen = stage.snapshot
    stage.press("x").draw(dialog("rm"))
    assert (seen.question.context, seen.prompt.context, seen.keyboard.line) == ("ls", "ls", "")
    for part, field in ((seen, "now"), (seen.keyboard, "line"), (seen.question, "text"), (seen.scene, "frame")):
        with pytest.raises((AttributeError, dataclasses.FrozenInstanceError)):
            setattr(part, field, None)


def test_a_state_that_is_about_to_change_is_busy():
    stage = Stage().draw(BOX, wait=2)
    assert look(stage).readiness is Readiness.READY
    assert look(stage, unread=True).readiness is Readiness.BUSY
    assert (look(stage.draw(dialog(), wait=0.05)).readiness, stage.state) == (Readiness.BUSY, "idle")
    assert look(stage, 0.2).readiness is Readiness.ASKING
    assert stage.press("\r", wait=0).snapshot.readiness is Readiness.BUSY
    assert look(stage, 0.5).readiness is Readiness.BUSY


def test_a_program_that_is_never_idle_is_ready_after_a_silence():
    stage = Stage()
    stage.kernel = KernelView(canonical=False, echo=False, reading=False, selecting=True)
    assert look(stage.print("started\n"), 0.5).readiness is Readiness.BUSY
    assert look(stage, 1).readiness is Readiness.READY


def test_a_turn_waits_for_an_agent_that_starts_late_but_not_for_ever():
    stage = submitted()
    assert (look(stage, 14).in_turn, stage.state, stage.snapshot.readiness) == (True, "idle", Readiness.BUSY)
    assert look(stage, 2).readiness is Readiness.READY


def test_a_slash_command_need_not_reply():
    assert not look(submitted(is_command=True), 2.5).in_turn


def test_a_reply_ends_a_turn_once_it_has_stopped_growing():
    stage = submitted(True).draw(f"Hello\n{BOX}", wait=0.5)
    assert look(stage).in_turn
    assert not look(stage, 0.5).in_turn


def test_visible_work_ends_a_turn_without_a_reply():
    stage = submitted().animate(SPINNER, 20)
    assert look(stage).in_turn
    assert not look(stage.draw(BOX, wait=2)).in_turn


def test_a_question_ends_the_wait_but_not_the_work():
    stage = submitted().animate(SPINNER, 3).draw(dialog())
    assert (stage.snapshot.in_turn, stage.snapshot.readiness, stage.snapshot.turn_work) == (
        False,
        Readiness.ASKING,
        None,
    )


def test_an_interrupted_turn_owes_no_reply():
    stage = submitted()
    stage.monitor.interrupt_turn()
    assert not look(stage, 1).in_turn


@pytest.mark.parametrize(("interrupted", "work"), [(False, 30), (True, None)])
def test_a_workers_turn_is_counted_by_the_same_machine(interrupted, work):
    stage = Stage()
    for declaration, seconds in ((Declaration("idle"), 5), (Declaration("working"), 30)):
        stage.monitor.declare(declaration)
        look(stage)
        stage.wait(seconds)
    stage.monitor.declare(Declaration("idle", interrupted=interrupted))
    assert look(stage).turn_work == work
