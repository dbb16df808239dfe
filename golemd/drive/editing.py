"""Keys that edit an input and submit nothing: emptying it, and making it take text as text."""

from collections.abc import Callable

from golemd.detect.snapshot import InputRows, Snapshot
from golemd.drive.typist import Typist
from golemd.protocol.keys import Key
from golemd.protocol.text import squeeze
from golemd.timing import TIMING
from golemd.vocabulary import pattern

_BACKSPACE, _DELETE, _CTRL_U = b"\x7f", b"\x1b[3~", Key("u", ctrl=True)
_MAX_BURST, _MAX_BURSTS = 1000, 50
_PROMPT_END = pattern(r"(?:^|[\s{colons}{question_marks}{hint_marks}{agent_prompts}{word_prompt_ends}%])$")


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

    async def erase(self, seen: Snapshot, count: int, is_done: Callable[[Snapshot], bool]) -> Snapshot:
        """Press Backspace, `count` times at once, until `is_done` or nothing changes."""
        for _ in range(_MAX_BURSTS):
            before, seen = seen, await self.press(_BACKSPACE * min(max(count, 1), _MAX_BURST), seen)
            if is_done(seen) or appearance(seen) == appearance(before):
                break
        return seen

    async def take_back(self, seen: Snapshot, empty: Snapshot, text: str) -> bool:
        """Erase `text`, and return whether the input is as it was in `empty` and no line of it was submitted."""

        def is_empty(now: Snapshot) -> bool:
            here, there = now.composer, empty.composer
            lost_its_hint = here.content and there.content.startswith(here.content)
            return here.boxed == there.boxed and bool(here.content == there.content or lost_its_hint)

        if added := _added_behind(seen, empty):
            seen = await self.press(_DELETE * len(added), seen)
        seen = await self.erase(seen, len(text), is_empty)
        if not is_empty(seen):
            seen = await self.press(_CTRL_U, seen)
        first = squeeze(text.partition("\n")[0])[:20]
        shown, earlier = (squeeze("".join(look.scene.frame.rows)).count(first) for look in (seen, empty))
        went_on = seen.composer.row != empty.composer.row or seen.shows_work or (first and shown > earlier)
        return is_empty(seen) and not _added_behind(seen, empty) and not ("\n" in text and went_on)

    async def leave_command_mode(self, seen: Snapshot) -> Snapshot:
        """Make sure that a line editor inserts keys. After Esc, one in vi mode takes them for commands."""
        empty = appearance(seen)  # as a command, a space does nothing to an empty line
        if appearance(seen := await self.press(b" ", seen, is_first=True)) == empty:
            seen = await self.press(b"i", seen)
            empty = appearance(seen)
            if appearance(seen := await self.press(b" ", seen)) == empty:
                raise self._typist.failure("its prompt does not take text; attach to see why")
        return await self.press(_BACKSPACE, seen)

    async def unindent(self, seen: Snapshot) -> Snapshot:
        """Remove the indentation that a REPL has put after its prompt."""
        return await self.erase(seen, 1, lambda now: not now.composer.line.endswith("  "))


def appearance(seen: Snapshot) -> object:
    """Return what changes whenever the input does."""
    here, rows = seen.composer, InputRows.of(seen.scene)
    return here.content, here.row, rows.rows[-1], rows.behind


def may_be_prefilled(seen: Snapshot) -> bool:
    """Whether the end of what stands before the caret may be a default, which typed text would join."""
    here, question = seen.composer, seen.question
    if question and question.options:
        return False
    if here.boxed:
        return bool(question and here.typed)
    is_editor = seen.scene.frame.alternate_screen and not question
    return not is_editor and not _PROMPT_END(seen.scene.vocabulary).search(here.line)


def _added_behind(seen: Snapshot, empty: Snapshot) -> str:
    now = InputRows.of(seen.scene)
    return "" if now.is_hint or now.behind == InputRows.of(empty.scene).behind else now.behind
