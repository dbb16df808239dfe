"""Answering with one key, and seeing the program act on it. It may ignore the key, or wait for Enter."""

import re

from golemd.detect.snapshot import Snapshot
from golemd.drive.lookout import COMPLAINT
from golemd.drive.typist import Typist
from golemd.protocol.keys import Key
from golemd.protocol.text import squeeze
from golemd.timing import TIMING

_LINES = re.compile(r"[\u2500-\u259f]")


async def press_one_key(typist: Typist, asked: Snapshot, key: str) -> None:
    """Raises SessionError unless the program has acted."""

    def is_in_box(seen: Snapshot) -> bool:
        return asked.composer.boxed and seen.composer.boxed and seen.composer.typed == key

    def has_acted(seen: Snapshot) -> bool:
        return not is_in_box(seen) and _has_acted(asked, seen, key)

    await _press(typist, asked, key)
    if not await typist.until_done(lambda seen: has_acted(seen) or is_in_box(seen), TIMING.confirm):
        raise typist.failure(f"the key {key} was pressed, and the question still stands as it did")
    if typist.target.exit_error or not is_in_box(typist.target.snapshot):
        return

    def has_moved_on(seen: Snapshot) -> bool:
        return not is_in_box(seen) or _above_input(seen) != _above_input(asked) or seen.shows_work

    # The box may want Enter. But its program may also have taken the key, and Enter would then send it as a message.
    if not await typist.until_done(has_moved_on, TIMING.no_echo):
        if has_moved_on(seen := await typist.look()):
            raise typist.failure(f"the screen changed after the key {key}, so Enter was not pressed")
        await _press(typist, seen, "enter")
    if not await typist.until_done(has_acted, TIMING.confirm):
        raise typist.failure(f"the key {key} went into the input box, and may not have answered")


async def _press(typist: Typist, seen: Snapshot, key: str) -> None:
    await typist.write(Key(key), seen)
    if not await typist.until_read():
        raise typist.withdraw()


def _above_input(seen: Snapshot) -> list[str]:
    field = seen.scene.field
    return [row for row in seen.scene.frame.rows[: field.first_row if field else None] if row]


def _has_acted(asked: Snapshot, seen: Snapshot, key: str) -> bool:
    """Whether the program has drawn more than an echo of the key, or a complaint."""
    old, new = asked.scene.frame, seen.scene.frame
    if seen.is_canonical or new.alternate_screen != old.alternate_screen:
        return True
    if not (old.alternate_screen or asked.composer.boxed):
        return squeeze("".join(new.rows)).removeprefix(squeeze("".join(old.rows))) not in ("", key)
    changed = [y for y, rows in enumerate(zip(old.styled_rows, new.styled_rows, strict=False)) if len({*rows}) > 1]
    changed = [y for y in changed if _words(new.rows[y]) != _words(old.rows[y]) + key]
    added = " ".join(new.rows[y] for y in changed if not old.rows[y])
    is_news = squeeze(added) and not COMPLAINT(seen.scene.vocabulary).search(added)
    return bool(is_news) or any(old.rows[y] for y in changed)


def _words(row: str) -> str:
    return squeeze(_LINES.sub("", row))
