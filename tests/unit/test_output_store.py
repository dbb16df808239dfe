"""What the next daemon gets back from a journal, after a crash at an awkward moment."""

import io

import pytest
from msgspec.structs import replace

from golemd.protocol.model import Size
from golemd.store import journal, output_store
from golemd.store.output_store import OutputStore
from golemd.terminal.screen import Screen
from golemd.timing import TIMING
from tests.support.system import full_disk

SIZE = Size(80, 10)


def numbered(count, mark=b"P"):
    return b"".join(b"%s%d\r\n" % (mark, number) for number in range(count))


class Stored:
    """A screen and its store, as a session runs them."""

    def __init__(self, path, history_lines=500):
        self.path, self.screen = path, Screen(SIZE, history_lines)
        self.store = OutputStore(path, self.screen)
        self.store.restore()
        self.store.checkpoint()

    async def show(self, output):
        source = io.BytesIO(output)
        while data := self.store.read_through(source.readinto, 4096):
            self.screen.feed(data)
            if self.store.wants_checkpoint:
                await self.store.checkpoint_in_steps()

    def restored(self, then=b""):
        """The screen and history that a daemon would have which started now."""
        OutputStore(self.path, copy := Screen(SIZE, self.screen.history_lines)).restore()
        copy.feed(then)
        return copy.text(history=True)


@pytest.mark.parametrize("before", [numbered(300), numbered(100_000)], ids=["short", "flood"])
async def test_a_flood_on_the_alternate_screen_leaves_the_history_beneath_it(tmp_path, monkeypatch, before):
    monkeypatch.setattr(journal, "_ROOM_BYTES", 600_000)
    session = Stored(tmp_path / "s")
    await session.show(before)
    history = session.screen.text(history=True)
    await session.show(b"\x1b[?1049h")
    for _ in range(4):
        await session.show(numbered(6000, b"x" * 70))
        assert session.restored(then=b"\x1b[?1049l") == history
    session.store.close()


async def test_a_daemon_that_starts_on_a_full_disk_keeps_what_was_stored(tmp_path):
    first = Stored(tmp_path / "s")
    await first.show(numbered(300) + b"Go? ")
    first.store.close()
    with full_disk():
        second = Stored(first.path)
        second.store.close()
    assert second.restored() == first.screen.text(history=True)


async def test_output_that_could_not_be_stored_leaves_a_mark_and_no_old_question_on_the_screen(tmp_path):
    first = Stored(tmp_path / "s")
    await first.show(numbered(300) + b"Keep it? ")
    stored = first.screen.text(history=True)
    with full_disk():
        first.store.checkpoint()
        await first.show(b"y\r\nDelete it? ")
        Stored(first.path)  # a daemon in between changes nothing
    second = Stored(first.path)
    second.store.close()
    assert "is missing" in (mark := second.screen.text()) and "\n" not in mark
    assert second.restored() == f"{stored}\n{mark}"


async def test_a_crash_while_an_outdated_journal_is_overwritten_leaves_a_mark(tmp_path):
    first = Stored(tmp_path / "s")
    await first.show(numbered(300))
    first.store.close()
    assert journal.recycle(first.path, 100)
    assert "is missing" in (mark := first.restored()) and "P1" not in mark
    second = Stored(first.path)
    await second.show(b"later")
    second.store.close()
    assert second.restored() == f"{mark}\nlater" and list(tmp_path.iterdir()) == [first.path]


@pytest.mark.parametrize("has_exited", [False, True])
async def test_storing_is_tried_again_without_more_output(tmp_path, monkeypatch, has_exited):
    monkeypatch.setattr(output_store, "TIMING", replace(TIMING, storing_retry=0))
    session = Stored(tmp_path / "s")
    with full_disk():
        await session.show(numbered(300))
        session.store.close() if has_exited else None
    assert session.store.is_retry_due
    await session.store.checkpoint_in_steps()
    assert not session.store.is_retry_due and session.restored() == session.screen.text(history=True)
    session.store.close()


async def test_a_full_disk_keeps_no_secret_that_was_to_be_scrubbed(tmp_path):
    session = Stored(tmp_path / "s")
    await session.show(b"hunter2\r*******")
    with full_disk():
        session.store.scrub()
    assert not any(b"hunter2" in path.read_bytes() for path in tmp_path.iterdir())


async def test_a_crash_leaves_little_more_to_read_than_a_stop(tmp_path):
    session = Stored(tmp_path / "s")
    await session.show(numbered(300))
    after_crash = session.path.stat().st_size
    session.store.close()
    assert after_crash < 3 * session.path.stat().st_size


async def test_the_modes_come_back_and_the_files_are_private(tmp_path):
    session = Stored(tmp_path / "s")
    await session.show(b"\x1b[?2004h\x1b[?1h\x1b[?25l\x1b]2;title\a")
    frame = Stored(Stored(session.path).path).screen.frame()
    assert (frame.bracketed_paste, frame.application_keys, frame.cursor_visible, frame.title) == (
        True,
        True,
        False,
        "title",
    )
    assert session.path.stat().st_mode & 0o777 == 0o600


async def test_a_journal_starts_afresh_after_4_mb(tmp_path):
    session = Stored(tmp_path / "s")
    for _ in range(5):
        await session.show((b"\x1b[H" + b"x" * 509) * 2048)
        assert session.path.stat().st_size < 4.5 * 2**20
    session.store.close()
