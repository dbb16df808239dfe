"""Submitting one piece of text: type it, see it arrive, press Enter once, and see the program take it."""

from collections.abc import Callable, Iterator

import trio

from golemd.detect.detectors.verdict import normalized
from golemd.detect.evidence.observation import Observation
from golemd.detect.settle.weigh import SIGNS_OF_WORK
from golemd.errors import SessionError
from golemd.protocol.keys import Key
from golemd.sessions.input.composer import Composer, squeeze, tail_of
from golemd.sessions.input.typist import Typist
from golemd.terminal.keyboard import PASTE_END, PASTE_START
from golemd.timing import TIMING

MAX_CANONICAL_BYTES = 4095  # the kernel drops the rest of a longer line
_PIECE_CHARACTERS = 1000  # at most what the kernel's buffer holds, so that what is unread can be counted
# Some programs take an Enter that closely follows a paste, or a burst of keys, to be part of it.
_SIGNS_OF_WORK = (*SIGNS_OF_WORK, "kernel", "handover")
ENTER = Key("enter")


class Line:
    """Make it from a fresh look, and `submit` it at once."""

    def __init__(self, typist: Typist, seen: Observation, text: str) -> None:
        self.before = self.held = Composer.of(seen)
        self.was_echoed = bool(seen.kernel and seen.kernel.canonical and seen.kernel.echo)
        self.is_type_ahead = False  # the program is known to be busy, so it may read the text much later
        self.patience = TIMING.confirm
        self._typist, self._session, self._seen, self._text = typist, typist.session, seen, text
        self._question = self._session.input.question
        self._prompt = self._session.prompt if self._question else None
        self._was_working = self._session.tracker.verdict.state == "working"
        self._is_pasted = accepts_paste(seen) and not self._is_secret

    async def submit(self, on_enter: Callable[[Observation], None], *, in_one_go: bool = False) -> None:
        """`on_enter` is called just before Enter is written. Raises SessionError."""
        typist, seen = self._typist, self._seen
        canonical = bool(seen.kernel and seen.kernel.canonical)
        if canonical:
            check_length(typist, self._text)
        if canonical or in_one_go or not self._text:
            on_enter(seen)
            await self._type(self._text, b"\r" if canonical else self._session.screen.encode_key(ENTER))
            return
        await self._type(await self._try_first_key())
        if seen_now := await self._see_it_arrive():
            on_enter(seen_now)
            typist.press(ENTER)
            await self._until_read()
            await self._see_it_taken()

    @property
    def _is_secret(self) -> bool:
        return bool(self._question and self._question.secret)

    async def _try_first_key(self) -> str:
        """Returns the rest. Had the question wanted one key only, that would go to whatever is asked next."""
        typist, kernel, question = self._typist, self._seen.kernel, self._question
        reads_keys = question and question.layout != "field" and not question.secret and kernel and kernel.reading
        if not reads_keys or self._is_pasted or len(self._text) < 2:
            return self._text
        await self._type(self._text[0])
        await typist.until(lambda seen: seen.is_blocked_in_read, TIMING.no_echo)
        seen = await typist.look()
        if (seen.kernel and seen.kernel.canonical) or self._has_moved_on(Composer.of(seen)):
            raise typist.failure(f"it read a single key, {self._text[0]!r}, and went on, so the rest was not typed")
        return self._text[1:]

    async def _type(self, text: str, ending: bytes = b"") -> None:
        pasted = self._is_pasted and bool(text) and not ending
        whole = bool(self._seen.kernel and self._seen.kernel.canonical)
        pieces = [text] if whole else list(_pieces(text))
        for index, piece in enumerate(pieces):
            first, last = index == 0, index == len(pieces) - 1
            if not first:
                await self._typist.look()
                question = self._session.input.question
                if question and question.layout != "line" and self._is_foreign(quoted_is_ours=True):
                    raise self._typist.failure("a prompt opened while the text was being typed")
            data = PASTE_START * (pasted and first) + piece.encode() + (PASTE_END * pasted + ending) * last
            self._typist.write(data, paste_open=pasted and not last)
            await self._until_read(nothing_else=len(data) if first else 0)

    async def _until_read(self, nothing_else: int = 0) -> None:
        if await self._typist.until_read(self.patience):
            return
        if self.is_type_ahead:
            raise self._typist.failure("the program has not read it yet, and will when it next reads")
        pty = self._session.pty
        raise self._typist.withdraw(paste_too=bool(pty and pty.unread_bytes == nothing_else))

    async def _see_it_arrive(self) -> Observation | None:
        """The look after which Enter is safe, or None if the program needs none."""
        typist, read_at = self._typist, trio.current_time()
        shown, shown_at = self.before, read_at
        must_show = (self.before.has_prompt or self._question is not None) and not self._is_secret
        is_shell = self._session.tracker.decided_by == "kernel" and not self._question
        pause = 0 if is_shell else TIMING.enter_after_paste if self._is_pasted else TIMING.enter_after_keys
        while True:
            seen = await typist.look()
            here = Composer.of(seen)
            if self._was_one_key_enough(seen, here):
                return None
            if self._is_foreign(quoted_is_ours=self._is_on_screen(seen)) or here.is_in_a_new_question(
                self.before, self._text
            ):
                raise typist.failure("a prompt opened before Enter was pressed, so it was not")
            if here.content != shown.content or here.row != shown.row:
                shown, shown_at = here, seen.now
            arrived = self._has_arrived(seen, here)
            steady = seen.now - shown_at >= (
                pause if here.ends_with(self._text) else max(pause, TIMING.placeholder_steady)
            )
            blind = not must_show and seen.now - read_at >= (pause if self._is_secret else TIMING.no_echo)
            if (arrived and steady) or (blind and not arrived):
                self.held, self.was_echoed = here, arrived
                return seen
            if seen.now - read_at > TIMING.confirm:
                raise typist.failure("the text did not appear, so Enter was not pressed")
            await trio.sleep(0.02)

    def _has_arrived(self, seen: Observation, here: Composer) -> bool:
        """Itself, or something that stands for it, such as "[Pasted text]"."""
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

    def _is_on_screen(self, seen: Observation, within: Composer | None = None) -> bool:
        tail = tail_of(self._text)
        if within:  # the caret may be on an empty line below it
            return squeeze(within.line).endswith(tail) and squeeze(within.line) != squeeze(self.before.line)
        shown, before = (squeeze("".join(look.scene.frame.rows)) for look in (seen, self._seen))
        return Composer.of(seen).ends_with(self._text) or shown.count(tail) > before.count(tail)

    def _is_foreign(self, *, quoted_is_ours: bool) -> bool:
        """Whether something is being asked, other than what this answers and what its own words look like."""
        session, question = self._session, self._session.input.question
        if not question or (self._prompt and session.prompt == self._prompt and session.input.stance == "asking"):
            return False
        if question.layout == "line" and quoted_is_ours:
            return False  # Composer.is_in_a_new_question tells those apart
        words = normalized(self._text)
        quoted = all(normalized(part) in words for part in (question.text, *question.options))
        return not (quoted and quoted_is_ours)

    def _was_one_key_enough(self, seen: Observation, here: Composer) -> bool:
        """Some questions take a single key. An Enter after it would go to the next."""
        if not self._question or self._question.layout == "field" or len(self._text) > 1:
            return False
        stopped_listening = bool(self._seen.kernel and self._seen.kernel.reading and not seen.is_listening)
        left_raw_mode = bool(seen.kernel and seen.kernel.canonical)
        has_paused = stopped_listening and seen.now - seen.keyboard.last_key > 0.1
        return left_raw_mode or self._has_moved_on(here) or has_paused

    def _has_moved_on(self, here: Composer) -> bool:
        return here.row != self.before.row or not here.content.startswith(self.before.content)

    async def _see_it_taken(self) -> None:
        try:
            if not self.was_echoed or await self._typist.until(self._was_taken, self.patience):
                return
        except SessionError:
            if self._session.has_exited:
                return
            raise
        self._session.input.left_behind = self.held
        raise self._typist.failure("Enter was pressed once, and the text is still where it was typed")

    def _was_taken(self, seen: Observation) -> bool:
        here, held, tracker = Composer.of(seen), self.held, self._session.tracker
        at_work = tracker.verdict.state == "working" and tracker.decided_by in _SIGNS_OF_WORK and not self._was_working
        if here.boxed:
            return not here.typed and not (held.content and squeeze(here.line).endswith(held.content[-200:]))
        if self.before.boxed:
            return held.boxed or at_work or self._is_foreign(quoted_is_ours=True)
        if (here.row, here.content) == (held.row, held.content):
            return at_work
        still_editing = self._is_pasted and seen.scene.frame.bracketed_paste and seen.is_listening
        only_a_newline = here.row <= held.row + 1 and not here.content and self.before.has_prompt
        return at_work or not (still_editing and only_a_newline)


def accepts_paste(seen: Observation) -> bool:
    """A program that has crashed or started a child may have left the mode on."""
    return seen.scene.frame.bracketed_paste and not (seen.kernel and seen.kernel.canonical)


def check_length(typist: Typist, line: str) -> None:
    if (size := len(line.encode())) > MAX_CANONICAL_BYTES:
        raise typist.failure(
            f"a line of {size} bytes is too long for {typist.session.name}, whose terminal takes "
            f"{MAX_CANONICAL_BYTES} at most; break it up, or pass it in a file"
        )


def _pieces(text: str) -> Iterator[str]:
    return (text[start : start + _PIECE_CHARACTERS] for start in range(0, len(text) or 1, _PIECE_CHARACTERS))
