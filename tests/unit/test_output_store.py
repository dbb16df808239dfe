"""What the next daemon gets back from a journal, after a crash at an awkward moment."""

import io

import pytest

from golemd.protocol.model import Size
from golemd.store import journal
from golemd.store.output_store import OutputStore
from golemd.terminal.screen import Screen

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
