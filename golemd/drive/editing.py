"""Keys that edit an input and submit nothing: emptying it, and making it take text as text."""

from collections.abc import Callable

from golemd.detect.snapshot import InputRows, Snapshot
from golemd.drive.typist import Typist
from golemd.protocol.keys import Key
from golemd.protocol.text import squeeze
from golemd.timing import TIMING

_BACKSPACE, _DELETE, _CTRL_U = b"\x7f", b"\x1b[3~", Key("u", ctrl=True)
PROBE_KEY = "x"  # typed and erased again, where the text's own first key would show nothing
_MAX_BURST, _MAX_BURSTS, _MAX_STEPS = 1000, 50, 1000


class Editor:
    """Its methods return the last look, and raise SessionError."""

    def __init__(self, typist: Typist, check: Callable[[Snapshot], None]) -> None:
        """`check` is called before each key, and raises for a look that does not allow one."""
        self._typist, self._check = typist, check

    async def press(self, key: bytes | Key, seen: Snapshot, *, is_first: bool = False) -> Snapshot:
        """Press a key, and wait a moment for the input to change. A first key must mean what it did in `seen`."""
        typist = self._typist
        before = appearance(await typist.write(key, seen, None if is_first else self._check))
        if not await typist.until_read():
            raise typist.withdraw()
        return await typist.until(lambda now: appearance(now) != before, TIMING.no_echo) or await typist.look()

    async def backspace(self, seen: Snapshot) -> Snapshot:
        return await self.press(_BACKSPACE, seen)

    async def erase(self, seen: Snapshot, count: int, is_done: Callable[[Snapshot], bool]) -> Snapshot:
        """Press Backspace, `count` times at once, until `is_done`, nothing changes or the line grows."""
        for _ in range(_MAX_BURSTS):
            before, seen = seen, await self.press(_BACKSPACE * min(max(count, 1), _MAX_BURST), seen)
            has_grown = len(seen.composer.content) > len(before.composer.content) and not seen.composer.boxed
            if is_done(seen) or appearance(seen) == appearance(before) or has_grown:  # then it takes them for answers
                break
        return seen

    async def erase_all(self, key: bytes, seen: Snapshot, before: Snapshot) -> Snapshot:
        """Erase `key`, which was typed after `before`, and all that the input held then. What stays is its prompt.

        Each round types the key again and erases, until only the key goes. So no round has to wait for nothing.
        """
        knows_ctrl_u = seen.accepts_paste and not seen.composer.boxed  # such an editor beeps at a spare Backspace
        if not (knows_ctrl_u or seen.composer.boxed):
            typed, seen = seen, await self.backspace(seen)
            if len(seen.composer.line) > len(typed.composer.line):
                raise self._typist.failure("its input cannot be erased, so Enter was not pressed")
            if not seen.scene.frame.cursor_visible:  # a field that draws its own caret may keep a burst as text
                return await self._erase_singly(seen)
            seen = await self.press(key, seen)
        for _ in range(_MAX_BURSTS):
            typed, burst = seen, _BACKSPACE * min(len(seen.composer.line) + 1, _MAX_BURST)
            seen = await self.press(_CTRL_U if knows_ctrl_u else burst, typed)
            if knows_ctrl_u and len(seen.composer.line) >= len(typed.composer.line):
                seen = await self.press(burst, seen)
            if seen.composer.content == before.composer.content or appearance(seen) == appearance(typed):
                return seen
            before, seen, knows_ctrl_u = seen, await self.press(key, seen), False
        raise self._typist.failure("the input could not be emptied, so Enter was not pressed")

    async def _erase_singly(self, seen: Snapshot) -> Snapshot:
        """Press Backspace until two in a row change nothing. One may only take a blank at which the text wraps."""
        unchanged = 0
        for _ in range(_MAX_BURST):
            before, seen = seen, await self.backspace(seen)
            unchanged = unchanged + 1 if appearance(seen) == appearance(before) else 0
            if unchanged == 2:
                return seen
        raise self._typist.failure("the input could not be emptied, so Enter was not pressed")

    async def move_behind_text(self, seen: Snapshot) -> Snapshot:
        """Press Right until no text follows the caret. End differs between terminals, and may pass for Esc."""
        row = seen.scene.frame.cursor_row
        for step in range(_MAX_STEPS):
            before, seen = seen, await self.press(Key("right"), seen, is_first=not step)
            if seen.scene.frame.cursor_row != row:
                break
            if not InputRows.of(seen.scene).beside.strip("_") or appearance(seen) == appearance(before):
                return seen
        raise self._typist.failure("the end of its default was not found, so nothing was typed")

    async def clear_unseen(self, seen: Snapshot) -> Snapshot:
        """Empty a field that may hold a default and not show it. Some fields take the key for a character."""
        cleared = await self.press(_CTRL_U, seen, is_first=True)
        if _caret_index(cleared) > _caret_index(seen):
            cleared = await self.backspace(cleared)
            if _caret_index(cleared) > _caret_index(seen):
                raise self._typist.failure("its input cannot be erased, so Enter was not pressed")
        return cleared

    async def take_back(self, seen: Snapshot, empty: Snapshot, text: str) -> bool:
        """Erase `text`, and return whether the input is as it was in `empty` and no line of it was submitted."""

        def is_empty(now: Snapshot) -> bool:
            here, there = now.composer, empty.composer
            lost_its_hint = here.content and there.content.startswith(here.content)
            return here.boxed == there.boxed and bool(here.content == there.content or lost_its_hint)

        if added := _added_behind(seen, empty):
            seen = await self.press(_DELETE * len(added), seen)
        held, seen = seen.composer, await self.erase(seen, len(text), is_empty)
        if not is_empty(seen) and (held.boxed or len(seen.composer.content) <= len(held.content)):
            seen = await self.press(_CTRL_U, seen)
        first = squeeze(text.partition("\n")[0])[:20]
        shown, earlier = (squeeze("".join(look.scene.frame.rows)).count(first) for look in (seen, empty))
        went_on = seen.composer.row != empty.composer.row or seen.shows_work or (first and shown > earlier)
        return holds_the_same(seen, empty) and not ("\n" in text and went_on)

    async def insert_space(self, seen: Snapshot) -> tuple[Snapshot, Snapshot]:
        """Type a space into a line editor, leaving vi's command mode if need be. Return the looks around it."""
        before, seen = seen, await self.press(b" ", seen, is_first=True)
        if not _has_grown(seen, before):  # as a command, a space changes no text
            before = await self.press(b"A", seen)
            if appearance(seen := await self.press(b" ", before)) == appearance(before):
                raise self._typist.failure("its prompt does not take text; attach to see why")
        return before, seen

    async def close_list(self, seen: Snapshot) -> None:
        """Type a space and erase it. A line editor opens its completions as text grows, and not as it shrinks."""
        if _has_grown(spaced := await self.press(b" ", seen), seen):
            await self.backspace(spaced)

    async def unindent(self, seen: Snapshot) -> Snapshot:
        """Remove the indentation that a REPL has put after its prompt."""
        return await self.erase(seen, 1, lambda now: not now.composer.line.endswith("  "))


def appearance(seen: Snapshot) -> object:
    """Return what changes whenever the input does."""
    here, rows = seen.composer, InputRows.of(seen.scene)
    return here.content, here.row, rows.rows[-1], rows.behind


def holds_the_same(seen: Snapshot, before: Snapshot) -> bool:
    """Whether the input has the same text at both looks, before the caret, under it and behind it."""
    now, then = (
        (look.composer.boxed, look.composer.content, InputRows.of(look.scene).text_behind) for look in (seen, before)
    )
    return now == then


def _caret_index(seen: Snapshot) -> int:
    return len(InputRows.of(seen.scene).rows[-1])


def _has_grown(seen: Snapshot, before: Snapshot) -> bool:
    """Whether a key has changed the input, and has not just moved the caret along its text."""
    now, then = (InputRows.of(look.scene) for look in (seen, before))
    has_only_moved = then.text_behind and now.rows[-1] + now.text_behind == then.rows[-1] + then.text_behind
    return appearance(seen) != appearance(before) and not has_only_moved


def _added_behind(seen: Snapshot, empty: Snapshot) -> str:
    now = InputRows.of(seen.scene)
    return "" if now.is_hint or now.behind == InputRows.of(empty.scene).behind else now.behind
