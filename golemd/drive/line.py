"""Submitting one piece of text: type it, see it arrive, press Enter once, and see the program take it."""

from collections.abc import Callable

import trio

from golemd.detect.snapshot import Composer, Decider, Readiness, Snapshot, normalized
from golemd.drive.typist import Typist
from golemd.errors import SessionError
from golemd.protocol.keys import PASTE_END, PASTE_START, Key
from golemd.protocol.text import squeeze, tail_of
from golemd.timing import TIMING

MAX_CANONICAL_BYTES = 4095  # the kernel drops the rest of a longer line
_PIECE_CHARACTERS = 1000  # at most what the kernel's buffer holds, so that what is unread can be counted
ENTER = Key("enter")


class Line:
    def __init__(self, typist: Typist, seen: Snapshot, text: str) -> None:
        """`seen` is the look that the text was decided on."""
        self.before = self.held = seen.composer
        self.was_echoed = bool(seen.kernel and seen.kernel.canonical and seen.kernel.echo)
        self.is_type_ahead = False  # the program is known to be busy, so it may read the text much later
        self.patience = TIMING.confirm
        self._typist, self._seen, self._text, self._question = typist, seen, text, seen.question
        self._is_secret = bool(seen.question and seen.question.secret)
        self._is_pasted = seen.accepts_paste and not self._is_secret

    async def submit(self, on_enter: Callable[[Snapshot], None], *, in_one_go: bool = False) -> None:
        """Submit the text. `on_enter` is called as Enter is written. Raises SessionError."""
        typist, seen = self._typist, self._seen
        if seen.is_canonical:  # the kernel is the line editor
            check_length(typist, self._text)
            data = self._text.encode() + b"\r"
            on_enter(await typist.write(data, seen))
            await self._until_read(len(data))
        elif in_one_go or not self._text:
            if self._text:
                await self._type(self._text, seen)
            on_enter(await typist.write(ENTER, await typist.look() if self._text else seen, self._check_no_dialog))
            await self._until_read()
        else:
            await self._type(*await self._try_first_key())
            if at_enter := await self._enter_once_it_has_arrived():
                on_enter(at_enter)
                await self._until_read()
                await self._see_it_taken()

    async def _try_first_key(self) -> tuple[str, Snapshot]:
        """Type one key alone if the question may want no more. Return the rest, and the look to type it after."""
        typist, question, seen = self._typist, self._question, self._seen
        reads_keys = question and question.layout != "field" and not question.secret and seen.is_blocked_in_read
        if not reads_keys or self._is_pasted or len(self._text) < 2:
            return self._text, seen
        await self._type(self._text[0], seen)
        seen = await typist.until(lambda now: now.is_blocked_in_read, TIMING.no_echo) or await typist.look()
        if seen.is_canonical or self._has_moved_on(seen.composer):
            raise typist.failure(f"it read a single key, {self._text[0]!r}, and went on, so the rest was not typed")
        return self._text[1:], seen

    async def _type(self, text: str, seen: Snapshot) -> None:
        pasted = self._is_pasted
        for start in range(0, len(text), _PIECE_CHARACTERS):
            first, last = start == 0, start + _PIECE_CHARACTERS >= len(text)
            piece = text[start : start + _PIECE_CHARACTERS].encode()
            data = PASTE_START * (pasted and first) + piece + PASTE_END * (pasted and last)
            after, check = (seen, None) if first else (await self._typist.look(), self._check_no_dialog)
            await self._typist.write(data, after, check, paste_open=pasted and not last)
            await self._until_read(nothing_else=len(data) if first else 0)

    def _check_no_dialog(self, seen: Snapshot) -> None:
        if self._is_foreign(seen, quoted_is_ours=True):
            raise self._typist.failure("a prompt opened while the text was being typed")

    async def _until_read(self, nothing_else: int = 0) -> None:
        if await self._typist.until_read(self.patience):
            return
        if self.is_type_ahead:
            raise self._typist.failure("the program has not read it yet, and will when it next reads")
        raise self._typist.withdraw(paste_too=self._typist.target.unread_bytes == nothing_else)

    async def _enter_once_it_has_arrived(self) -> Snapshot | None:
        """Press Enter when that is safe, and return the look before it. Return None if the program needs none."""
        typist, read_at = self._typist, trio.current_time()
        shown, shown_at = self.before, read_at
        must_show = (self.before.has_prompt or self._question is not None) and not self._is_secret
        is_shell = self._seen.decided_by is Decider.KERNEL and not self._question
        pause = 0 if is_shell else TIMING.enter_after_paste if self._is_pasted else TIMING.enter_after_keys
        while True:
            seen = await typist.look()
            here = seen.composer
            if self._was_one_key_enough(seen, here):
                return None
            if self._is_foreign(seen, quoted_is_ours=self._is_on_screen(seen)) or self._is_in_new_question(seen):
                raise typist.failure("a prompt opened before Enter was pressed, so it was not")
            if here.content != shown.content or here.row != shown.row:
                shown, shown_at = here, seen.now
            arrived = self._has_arrived(seen, here)
            needed = pause if here.ends_with(self._text) else max(pause, TIMING.placeholder_steady)
            blind = not must_show and seen.now - read_at >= (pause if self._is_secret else TIMING.no_echo)
            if (seen.now - shown_at >= needed if arrived else blind) and typist.try_write(ENTER, seen):
                self.held, self.was_echoed = here, arrived
                return seen
            if seen.now - read_at > TIMING.confirm:
                raise typist.failure("the text did not appear, so Enter was not pressed")
            await trio.sleep(TIMING.between_keys)

    def _is_in_new_question(self, seen: Snapshot) -> bool:
        """Whether the text has landed behind a question that was not there when it was typed."""
        here = seen.composer
        lead = here.line.rstrip().removesuffix(self._text.rpartition("\n")[2].strip())
        is_known = squeeze(lead) == self.before.content or tail_of(lead) in squeeze(self._text)
        return not (here.boxed or is_known) and seen.asks(lead)

    def _has_arrived(self, seen: Snapshot, here: Composer) -> bool:
        """Whether the text, or a placeholder such as `[Pasted text]`, is before the cursor."""
        before = self.before
        if not squeeze(self._text):
            return here.boxed == before.boxed
        if before.boxed and not here.boxed:  # too tall to be known as a box, or something else has taken its place
            return self._is_on_screen(seen)
        changed = here.content != before.content or here.row != before.row
        if before.boxed:
            return (changed and bool(here.content)) or self._is_on_screen(seen, within=here)
        in_place = here.row == before.row and here.content.startswith(before.content)
        return changed and (in_place or self._is_on_screen(seen))

    def _is_on_screen(self, seen: Snapshot, within: Composer | None = None) -> bool:
        tail = tail_of(self._text)
        if within:  # the caret may be on an empty line below it
            return squeeze(within.line).endswith(tail) and squeeze(within.line) != squeeze(self.before.line)
        shown, before = (squeeze("".join(look.scene.frame.rows)) for look in (seen, self._seen))
        return seen.composer.ends_with(self._text) or shown.count(tail) > before.count(tail)

    def _is_foreign(self, seen: Snapshot, *, quoted_is_ours: bool) -> bool:
        """Whether something is being asked, other than what this answers and what its own words look like."""
        question, answered = seen.question, self._seen.prompt if self._question else None
        if not question or (answered and seen.prompt == answered and seen.readiness is Readiness.ASKING):
            return False
        if question.layout == "line" and quoted_is_ours:
            return False  # _is_in_new_question tells those apart
        words = normalized(self._text)
        quoted = all(normalized(part) in words for part in (question.text, *question.options))
        return not (quoted and quoted_is_ours)

    def _was_one_key_enough(self, seen: Snapshot, here: Composer) -> bool:
        """Whether the question has taken a single key for its answer, so that Enter would go to the next."""
        if not self._question or self._question.layout == "field" or len(self._text) > 1:
            return False
        stopped_listening = self._seen.is_blocked_in_read and not seen.is_listening
        has_paused = stopped_listening and seen.now - seen.keyboard.last_key > TIMING.look_gap
        return seen.is_canonical or self._has_moved_on(here) or has_paused

    def _has_moved_on(self, here: Composer) -> bool:
        return here.row != self.before.row or not here.content.startswith(self.before.content)

    async def _see_it_taken(self) -> None:
        try:
            if not self.was_echoed or await self._typist.until(self._was_taken, self.patience):
                return
        except SessionError:
            if self._typist.target.exit_error:
                return
            raise
        self._typist.left_behind = self.held
        raise self._typist.failure("Enter was pressed once, and the text is still where it was typed")

    def _was_taken(self, seen: Snapshot) -> bool:
        here, held = seen.composer, self.held
        let_go = seen.verdict.state == "working" and seen.decided_by in (Decider.KERNEL, Decider.HANDOVER)
        at_work = (seen.shows_work or let_go) and self._seen.verdict.state != "working"
        if here.boxed:
            return not here.typed and not (held.content and squeeze(here.line).endswith(held.content[-200:]))
        if self.before.boxed:
            return held.boxed or at_work or self._is_foreign(seen, quoted_is_ours=True)
        if (here.row, here.content) == (held.row, held.content):
            return at_work
        still_editing = self._is_pasted and seen.scene.frame.bracketed_paste and seen.is_listening
        only_a_newline = here.row <= held.row + 1 and not here.content and self.before.has_prompt
        return at_work or not (still_editing and only_a_newline)


def check_length(typist: Typist, line: str) -> None:
    if (size := len(line.encode())) > MAX_CANONICAL_BYTES:
        raise typist.failure(
            f"a line of {size} bytes is too long for {typist.name}, whose terminal takes "
            f"{MAX_CANONICAL_BYTES} at most; break it up, or pass it in a file"
        )
