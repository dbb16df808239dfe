"""Answering with one key, and seeing the program act on it. It may ignore the key, or wait for Enter."""

from golemd.detect.snapshot import Decider, Snapshot, normalized
from golemd.drive.lookout import COMPLAINT
from golemd.drive.typist import Typist
from golemd.protocol.keys import Key
from golemd.timing import TIMING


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
        has_begun_work = seen.shows_work and not dict(asked.verdicts).get(Decider.ACTIVITY)
        return not is_in_box(seen) or _above_input(seen) != _above_input(asked) or has_begun_work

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


def _above_input(seen: Snapshot) -> str:
    field = seen.scene.field
    return _words("".join(seen.scene.frame.rows[: field.first_row if field else None]))


def _has_acted(asked: Snapshot, seen: Snapshot, key: str) -> bool:
    """Whether the program has drawn other words than an echo of the key, or a complaint."""
    old, new = asked.scene.frame, seen.scene.frame
    if seen.is_canonical or new.alternate_screen != old.alternate_screen:
        return True
    if not (old.alternate_screen or asked.composer.boxed):
        return _words("\n".join(new.rows)).removeprefix(_words("\n".join(old.rows))) not in ("", key)
    pairs = zip(old.rows, new.rows, strict=False)
    changed = [(was, row) for was, row in pairs if _words(row).removesuffix(key) != _words(was) != _words(row)]
    added = " ".join(row for was, row in changed if not _words(was))
    is_news = added and not COMPLAINT(seen.scene.vocabulary).search(added)
    return bool(is_news) or any(_words(was) for was, _ in changed)


def _words(text: str) -> str:
    """Return the letters and digits, which a spinner or a timer does not change."""
    return "".join(filter(str.isalnum, normalized(text)))
