"""What could not be written to the state folder is written once there is room."""

import pytest
import trio
from msgspec.structs import replace

from golemd import threads
from golemd.errors import SessionError
from golemd.protocol.model import DEFAULT_SIZE, FOREVER, HistoryEntry, Prompt
from golemd.store.answer_log import AnswerLog
from golemd.store.archive import Archive
from golemd.store.mutes import Mutes
from golemd.store.record import SessionRecord
from golemd.timing import TIMING
from tests.support.system import PATIENCE, full_disk


def record(digit, name):
    return SessionRecord(id=digit * 16, name=name, argv=[b"a"], cwd=b"/", size=DEFAULT_SIZE, started=0, since=0)


def entry(number, context=""):
    return HistoryEntry(number, "a", "a" * 16, 0, Prompt("1", "Go?", context, []), "yes", None)


async def test_sessions_are_stored_as_they_last_were_once_there_is_room(tmp_path):
    archive = Archive(tmp_path)
    archive.note(record("a", "before"), exited=False, exit_code=None)
    await archive.flush()
    with full_disk():
        for changed in (record("a", "renamed"), record("b", "during"), record("c", "removed")):
            archive.note(changed, exited=False, exit_code=None)
        await archive.flush()
        archive.forget("c" * 16)
        await archive.flush()
    assert [stored.name for stored in Archive(tmp_path).load().values()] == ["before"]
    await archive.flush()
    assert [stored.name for stored in Archive(tmp_path).load().values()] == ["renamed", "during"]


def test_a_draft_that_a_killed_daemon_left_is_deleted_by_the_next(tmp_path):
    (tmp_path / f".{'a' * 16}.json.4711").write_text('{"argv": ["with a key in it')
    assert Archive(tmp_path).load() == {} and not list(tmp_path.iterdir())


async def test_ends_around_a_stop_signal_stay_in_doubt_however_long_the_stop_takes(tmp_path, mock_clock):
    archive, records = Archive(tmp_path), [record("a", "before"), record("b", "after"), record("c", "by-itself")]
    for live in records:
        archive.note(live, exited=False, exit_code=None)
    await archive.flush()
    archive.note(records[0], exited=True, exit_code=143)
    archive.believe_no_doubtful_end()
    archive.note(records[1], exited=True, exit_code=143)
    archive.note(records[2], exited=True, exit_code=1)
    mock_clock.jump(10 * TIMING.doubtful_exit)
    await archive.flush()
    assert [stored.exit_code for stored in Archive(tmp_path).load().values()] == [None, None, 1]


async def test_answers_are_logged_once_and_in_order_though_a_write_was_cut_short(tmp_path):
    answers = AnswerLog(tmp_path)
    with full_disk(room=400):
        for number in range(5):
            answers.add(entry(number))
        assert 0 < len(await answers.entries()) < 5
    assert await answers.entries() == [entry(number) for number in range(5)]


async def test_a_mute_is_stored_later_without_being_asked_again(tmp_path, monkeypatch):
    monkeypatch.setattr(threads, "TIMING", replace(TIMING, storing_retry=0.01))
    mutes, later = (Mutes(tmp_path / "mutes", (), print) for _ in range(2))
    with full_disk(), pytest.raises(SessionError, match="cannot be written"):
        await mutes.change(mutes.table.muting(None, FOREVER))
    with trio.fail_after(PATIENCE):
        while later.table != mutes.table:
            await later.load()


async def test_the_answer_log_is_bounded_and_keeps_the_latest(tmp_path):
    answers = AnswerLog(tmp_path)
    for number in range(300):
        answers.add(entry(number, "x" * 10_000))
    times = [found.time for found in await answers.entries()]
    assert times == list(range(300 - len(times), 300)) and len(times) > 100
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 2.1 * 2**20
