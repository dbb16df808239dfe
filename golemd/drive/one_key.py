"""Answering with one key, and seeing the program act on it. It may ignore the key, or wait for Enter."""

import re

from golemd.detect.snapshot import Decider, Question, Snapshot, normalized, same_words
from golemd.drive.lookout import COMPLAINT
from golemd.drive.typist import Typist
from golemd.protocol.keys import ENTER, Key, parse_key
from golemd.timing import TIMING

_CHORD = re.compile(r"(?:ctrl[-+]|\^)[a-z]", re.IGNORECASE)
_KEY_NAME = re.compile(r"esc(?:ape)?|enter|return|space", re.IGNORECASE)


def named_key(text: str, question: Question) -> Key | None:
    """Return the key that an option plainly names: a chord, or a name such as "Enter" among other keys."""
    is_no_word = "esc" in question.keys or not text.islower()
    is_name = _KEY_NAME.fullmatch(text) and is_no_word and _is_among_keys(text, question)
    return parse_key(text.replace("^", "ctrl-")) if is_name or _CHORD.fullmatch(text) else None


def may_be_key(text: str, question: Question) -> bool:
    """Whether an option could name a key. Among other words, as in "(tab/space)", such a name is only a word."""
    has_same_initial = text.lower() == "escape" and sum(key[:1] in "eE" for key in question.keys) > 1
    is_doubtful = text.lower() == "esc" or has_same_initial or _is_among_keys(text, question)
    return bool(_KEY_NAME.fullmatch(text)) and is_doubtful


def _is_among_keys(text: str, question: Question) -> bool:
    others = [key for key in question.keys if key != text]
    return bool(others) and all(len(key) == 1 or _CHORD.fullmatch(key) or _KEY_NAME.fullmatch(key) for key in others)


async def press_one_key(typist: Typist, asked: Snapshot, pressed: Key) -> None:
    """Raises SessionError unless the program has acted."""
    key = f"ctrl-{pressed.name}" if pressed.ctrl else pressed.name

    def is_in_box(seen: Snapshot) -> bool:
        return asked.composer.boxed and seen.composer.boxed and seen.composer.typed == key

    def has_acted(seen: Snapshot) -> bool:
        return not is_in_box(seen) and _has_acted(asked, seen, key)

    await _press(typist, asked, pressed)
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
        await _press(typist, seen, ENTER)
    if not await typist.until_done(has_acted, TIMING.confirm):
        raise typist.failure(f"the key {key} went into the input box, and may not have answered")


async def _press(typist: Typist, seen: Snapshot, key: Key) -> None:
    await typist.write(key, seen)
    if not await typist.until_read():
        raise typist.withdraw()


def _above_input(seen: Snapshot) -> str:
    field = seen.scene.field
    return _words("".join(seen.scene.frame.rows[: field.first_row if field else None]))


def _has_acted(asked: Snapshot, seen: Snapshot, key: str) -> bool:
    """Whether the program has drawn other words than an echo of the key, or a complaint."""
    old, new = asked.scene.frame, seen.scene.frame
    if seen.is_canonical or new.alternate_screen != old.alternate_screen or _asks_for_other_time(asked, seen):
        return True
    if not (old.alternate_screen or asked.composer.boxed):
        return _words("\n".join(new.rows)).removeprefix(_words("\n".join(old.rows))) not in ("", key)
    pairs = zip(old.rows, new.rows, strict=False)
    changed = [(was, row) for was, row in pairs if _words(row).removesuffix(key) != _words(was) != _words(row)]
    added = " ".join(row for was, row in changed if not _words(was))
    is_news = added and not COMPLAINT(seen.scene.vocabulary).search(added)
    return bool(is_news) or any(_words(was) for was, _ in changed)


def _asks_for_other_time(asked: Snapshot, seen: Snapshot) -> bool:
    """Whether the next question differs only in a time that is no timer, as that of a backup is."""
    old, new = (each.question.text if each.question else "" for each in (asked, seen))
    return _words(old) == _words(new) and not same_words(old, new, seen.now - asked.now)


def _words(text: str) -> str:
    """Return the letters and digits, which a spinner or a timer does not change."""
    return "".join(filter(str.isalnum, normalized(text)))
