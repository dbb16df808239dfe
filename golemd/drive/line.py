"""Submitting one piece of text: type it, see that the input holds it, press Enter once, and see the program take it."""

import re
from collections.abc import Callable

import trio

from golemd.detect.snapshot import Decider, InputRows, Snapshot
from golemd.drive.completion import first_offer, has_list_below, is_continued, needs_space, took_suggestion
from golemd.drive.echo import ARRIVED, Echo, Shown
from golemd.drive.editing import Editor, appearance
from golemd.drive.lookout import Lookout
from golemd.drive.no_text import may_be_under_menu
from golemd.drive.opening import Opening, ends_as_prompt, is_at_label
from golemd.drive.search_field import shows_results
from golemd.drive.send_key import may_hide_its_text, other_send_key
from golemd.drive.typist import Leftover, Typist
from golemd.errors import SessionError
from golemd.protocol.keys import ENTER, PASTE_END, PASTE_START, Key
from golemd.protocol.text import squeeze
from golemd.timing import TIMING

MAX_CANONICAL_BYTES = 4095  # the kernel drops the rest of a longer line
_PIECE_CHARACTERS = 1000  # at most what the kernel's buffer holds, so that what is unread can be counted


class Line:
    def __init__(self, typist: Typist, seen: Snapshot, text: str) -> None:
        """`seen` is the look that the text was decided on."""
        self.before = self.held = seen.composer
        self.was_echoed = bool(seen.kernel and seen.kernel.canonical and seen.kernel.echo)
        self.is_type_ahead = False  # the program is known to be busy, so it may read the text much later
        self.is_private = False  # nobody else saw the text, so it may go to a field that turns out to be secret
        self.is_followed = False  # by another line, whose sender sees this one taken
        self.patience = TIMING.confirm
        self._typist, self._seen, self._text, self._question = typist, seen, text, seen.question
        self._editor, self._echo = Editor(typist, self._check_no_dialog), Echo(seen, text)
        self._lookout = Lookout(seen, text, self._echo)
        self._opening = Opening(typist, self._editor, seen, text)
        self._had_typed = typist.has_typed
        self._is_secret = bool(seen.question and seen.question.secret)
        self._is_pasted = seen.accepts_paste and not (self._is_secret or (seen.question and seen.question.options))

    async def submit(self, on_enter: Callable[[Snapshot], None], *, in_one_go: bool = False) -> None:
        """Submit the text. `on_enter` is called as Enter is written. Raises SessionError.

        `in_one_go` is for a program that is known not to echo.
        """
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
            if at_enter := await self._type_and_enter():
                on_enter(at_enter)
                await self._until_read()
                await self._see_it_taken(at_enter)

    async def _type_and_enter(self) -> Snapshot | None:
        """Return the look before Enter, or None if the question took a single key for its answer."""
        try:
            vocabulary = self._seen.scene.vocabulary
            initials = {word[0] for word in vocabulary["yes_words"] + vocabulary["no_words"]}
            if self._opening.is_one_key and not self.is_private and self._text.casefold() in initials:
                self._typist.note.note_one_key()
            rest, seen = self._text, self._seen
            if self._question or not self.is_type_ahead:
                await self._opening.prepare_editor()
                self._start_afresh()
                rest, seen = await self._opening.try_first_key()
                self._start_afresh()
            await self._type_rest(rest, seen)
            return await self._enter_once_it_has_arrived()
        except SessionError:
            if self._opening.is_one_key and self._typist.has_typed and self._typist.target.exit_error:
                return None
            raise

    def _start_afresh(self) -> None:
        """Judge the text against the input as the opening keys have left it."""
        seen = self._seen = self._opening.empty
        self._echo = Echo(seen, self._text, self._opening.first_masks, had_placeholder=self._opening.had_placeholder)
        self._lookout = Lookout(seen, self._text, self._echo)
        self.before = self.held = seen.composer

    async def _type_rest(self, text: str, seen: Snapshot) -> None:
        """Type `text`. A tab that is not pasted goes alone, since the program may take it for completion."""
        watches_tabs = not self._is_pasted and self.before.content and not self.is_type_ahead
        for piece in filter(None, re.split("(\t)", text) if watches_tabs else [text]):
            if piece == "\t" and watches_tabs:
                line = (seen := await self._typist.look()).composer.line
                seen = await self._editor.press(b"\t", seen)
                # One blank after a word is what completion adds.
                if not re.fullmatch(r"  +|\^I" + "| " * line.endswith(" "), seen.composer.line.removeprefix(line)):
                    raise await self._take_back(seen, "it takes a tab for a key, such as completion")
            elif watches_tabs and "\t" in text:
                for start in range(0, len(piece), _PIECE_CHARACTERS):
                    seen = await self._editor.press(piece[start : start + _PIECE_CHARACTERS].encode(), seen)
            else:
                await self._type(piece, seen)

    async def _type(self, text: str, seen: Snapshot) -> None:
        pasted, is_fresh = self._is_pasted, seen is self._seen
        for start in range(0, len(text), _PIECE_CHARACTERS):
            first, last = start == 0, start + _PIECE_CHARACTERS >= len(text)
            piece = text[start : start + _PIECE_CHARACTERS].encode()
            data = PASTE_START * (pasted and first) + piece + PASTE_END * (pasted and last)
            after = seen if first else await self._typist.look()
            check = None if first and is_fresh else self._check_no_dialog
            await self._typist.write(data, after, check, paste_open=pasted and not last)
            await self._until_read(nothing_else=len(data) if first else 0)

    def _check_no_dialog(self, seen: Snapshot) -> None:
        if self._lookout.is_foreign(seen, quoted_is_ours=True) or self._lookout.is_in_new_question(seen):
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
        drawn, drawn_at, is_closed = appearance(self._seen), read_at, False
        while True:
            seen = await typist.look()
            shown = self._echo.judge(seen)
            arrived = shown in ARRIVED
            if self._opening.was_one_key_enough(seen, arrived):
                return None
            if arrived and self._opening.may_have_kept_default:
                raise typist.failure("the key may have joined a default, so Enter was not pressed")
            is_ours = arrived or shown is Shown.OTHER or self._lookout.is_on_screen(seen)
            if self._lookout.is_foreign(seen, quoted_is_ours=is_ours) or (
                not arrived and self._lookout.is_in_new_question(seen)
            ):
                raise typist.failure("a prompt opened before Enter was pressed, so it was not")
            if appearance(seen) != drawn:
                drawn, drawn_at = appearance(seen), seen.now
            if shown is Shown.MASKS and self._question and not (self._is_secret or self.is_private):
                raise await self._take_back(seen, f"it masks what is typed, so it asks for a secret; {self._how}")
            waited = seen.now - (drawn_at if arrived else read_at)
            if (needed := self._pause_before_enter(seen, shown)) is not None:
                may_complete = waited >= needed and shown is Shown.TEXT and not is_closed
                if may_complete and not self._question and needs_space(self._text, self._seen, seen):
                    is_closed = True
                    await self._editor.press(b" ", seen)
                elif may_complete and self._question and self._is_pasted and has_list_below(self._seen, seen):
                    is_closed = True
                    await self._editor.close_list(seen)
                elif waited >= needed and typist.try_write(ENTER, seen):
                    self.held, self.was_echoed = seen.composer, arrived and shown is not Shown.MASKS
                    typist.note.note_echo(self.was_echoed)
                    return seen
            elif shown is Shown.OTHER and seen.now - drawn_at > TIMING.wrong_echo:
                raise await self._take_back(seen, "its input changed the text or kept only a part")
            elif waited > TIMING.wrong_echo and self._is_hiding(seen, shown):
                await self._editor.erase(seen, len(self._text), lambda _: True)
                raise typist.failure(self._why_unseen)
            if seen.now - read_at > TIMING.confirm:
                raise typist.failure("the text did not appear, so Enter was not pressed")
            await trio.sleep(TIMING.between_keys)

    @property
    def _how(self) -> str:
        return f"pipe that to `golemctl answer {self._typist.name} -`"

    @property
    def _why_unseen(self) -> str:
        if may_be_under_menu(self._seen):
            return "it does not show the text, and may be at a menu, so Enter was not pressed; use `golemctl keys`"
        return f"it hides what is typed, so Enter was not pressed; for a secret, {self._how}"

    def _pause_before_enter(self, seen: Snapshot, shown: Shown) -> float | None:
        """Return how long the input must have shown this before Enter, or None if this allows no Enter."""
        question, before = self._question, self.before
        is_prompt = self.is_followed or (self._seen.decided_by is Decider.KERNEL and not question)
        pause = 0 if is_prompt else TIMING.enter_after_paste if self._is_pasted else TIMING.enter_after_keys
        if shown is Shown.MASKS and seen.composer.content[-1:] == self._text[-1]:
            return TIMING.wrong_echo  # or the last character would stay on the screen
        if shown in ARRIVED:
            return pause if shown is Shown.TEXT else max(pause, TIMING.placeholder_steady)
        if self._is_secret:
            return None if shown is Shown.OTHER else pause
        may_be_secret = self.is_private and not may_be_under_menu(self._seen)
        if question:
            return TIMING.no_echo if may_be_secret and self._is_hiding(seen, shown) else None
        is_edited = shown is Shown.OTHER and seen.composer.content.startswith(before.content)
        must_echo = self._seen.must_echo or (
            self._seen.may_have_menu and not (may_be_secret and is_at_label(self._seen))
        )
        return None if must_echo or (is_edited and not self.is_type_ahead) else TIMING.no_echo

    def _is_hiding(self, seen: Snapshot, shown: Shown) -> bool:
        """Whether a field seems to take the text unseen. One that beeps or still shows a default has rejected it."""
        question, before = self._question, self._seen
        if not question or question.options or question.layout == "unknown" or self._opening.is_one_key:
            return False
        has_default = InputRows.of(seen.scene).behind or not ends_as_prompt(seen)
        still_waits = seen.is_listening or not before.is_listening
        return shown is Shown.NOTHING and still_waits and not has_default and seen.last_bell < before.now

    async def _take_back(self, seen: Snapshot, reason: str) -> SessionError:
        """Erase what was typed, and return the error to raise: a refusal if nothing of this input is left."""
        typist = self._typist
        typist.note.retract()  # the program may take an erasing key for the end of its answer
        if not await self._editor.take_back(seen, self._seen, self._text):
            return typist.failure(f"{reason}; Enter was not pressed, and some of it may be left or taken")
        typist.note.retract()
        if self._opening.has_erased_default:
            return typist.failure(f"{reason}; nothing was submitted, but what the input held before is erased too")
        typist.has_typed = self._had_typed
        if typist.has_typed:
            return typist.failure(f"{reason}; this line was erased again, and only those before it were submitted")
        return typist.failure(f"nothing was submitted to {typist.name}, and the text was erased again: {reason}")

    async def _enter_past_list(self, at_enter: Snapshot) -> None:
        """Press Enter again if the first only closed a list of commands, and the input still holds just the text."""
        typist, text = self._typist, self._text

        def is_left(seen: Snapshot) -> bool:
            is_same = seen.composer.row == at_enter.composer.row and self._echo.judge(seen) is Shown.TEXT
            return is_same and not (first_offer(text, self._seen, seen) or seen.question or seen.shows_work)

        seen = await typist.until(lambda now: self._was_taken(now) or is_left(now), self.patience)
        if seen and not await typist.until(lambda now: not is_left(now), TIMING.no_echo):
            while is_left(seen := await typist.look()) and not typist.try_write(ENTER, seen):
                await trio.sleep(TIMING.between_keys)
            await self._until_read()

    async def _enter_past_backslash(self, at_enter: Snapshot) -> None:
        """If Enter started a new line, undo that, and submit with a space after the backslash."""
        seen = await self._typist.until(lambda now: self._was_taken(now) or is_continued(at_enter, now), self.patience)
        if seen and not self._was_taken(seen):
            seen = await self._editor.erase(seen, 1, lambda _: True)
            await self._editor.press(b" " if self._echo.judge(seen) is Shown.TEXT else b"\\ ", seen)
            await self._enter_once_it_has_arrived()
            await self._until_read()

    async def _send_past_newline(self, at_enter: Snapshot, key: Key) -> None:
        """If Enter started a new line, undo that, and press the key that the box names for sending."""

        def has_new_line(now: Snapshot) -> bool:
            return is_continued(at_enter, now) or (now.composer.boxed and may_hide_its_text(now, self._seen))

        def holds_text(now: Snapshot) -> bool:
            return self._echo.judge(now) is Shown.TEXT and appearance(now) == appearance(at_enter)

        def check(now: Snapshot) -> None:
            self._check_no_dialog(now)
            if not holds_text(now):
                raise self._typist.failure("Enter started a new line, and the text is not as it was before that")

        seen = await self._typist.until(lambda now: self._was_taken(now) or has_new_line(now), self.patience)
        if seen and not await self._typist.until(lambda now: not has_new_line(now), TIMING.no_echo):
            seen = await self._editor.erase(await self._typist.look(), 1, lambda _: True)
            await self._typist.write(key, await self._typist.until(holds_text, TIMING.no_echo) or seen, check)
            await self._until_read()

    async def _see_it_taken(self, at_enter: Snapshot) -> None:
        try:
            if self.before.boxed and first_offer(self._text, self._seen, at_enter) == self._text:
                await self._enter_past_list(at_enter)
            elif self.before.boxed and self._text.endswith("\\") and self.held.ends_with("\\"):
                await self._enter_past_backslash(at_enter)
            elif key := other_send_key(self._seen):
                await self._send_past_newline(at_enter, key)
            if self.is_followed or not (self.was_echoed or self._question):
                return
            if seen := await self._typist.until(self._was_taken, self.patience):
                if took_suggestion(at_enter, seen):
                    raise self._typist.failure("Enter also accepted what the program suggested after the text")
                return
        except SessionError:
            if self._typist.target.exit_error:
                return
            raise
        can_be_told = self.held.content != self.before.content and not ends_as_prompt(at_enter)
        self._typist.left_behind = Leftover(self.held, can_be_told)
        raise self._typist.failure("Enter was pressed, and the text is still where it was typed")

    def _was_taken(self, seen: Snapshot) -> bool:
        here, held = seen.composer, self.held
        let_go = seen.verdict.state == "working" and seen.decided_by in (Decider.KERNEL, Decider.HANDOVER)
        at_work = (seen.shows_work or let_go) and self._seen.verdict.state != "working"
        if here.boxed and not at_work and may_hide_its_text(seen, self._seen):
            return False
        if here.boxed and self._lookout.has_next_field(seen, holds_text=here.content == held.content):
            return True
        if here.boxed and held.content not in here.content and self._lookout.has_question_gone(seen):
            return True  # what now reads as a draft is the page that the dialog has covered
        if here.boxed and here.content == held.content and shows_results(seen, self._seen):
            return True
        if here.boxed:
            return not here.typed and not (held.content and squeeze(here.line).endswith(held.content[-200:]))
        if self.before.boxed:
            return held.boxed or at_work or self._lookout.is_foreign(seen, quoted_is_ours=True)
        if (here.row, here.content) == (held.row, held.content):
            return at_work
        still_editing = self._is_pasted and seen.scene.frame.bracketed_paste and seen.is_listening
        may_go_on = self.before.has_prompt or not self.before.content or seen.scene.frame.before_cursor.isspace()
        only_a_newline = here.row <= held.row + 1 and not here.content and may_go_on
        return at_work or not (still_editing and only_a_newline)


def check_length(typist: Typist, line: str) -> None:
    if (size := len(line.encode())) > MAX_CANONICAL_BYTES:
        raise typist.failure(
            f"a line of {size} bytes is too long for {typist.name}, whose terminal takes "
            f"{MAX_CANONICAL_BYTES} at most; break it up, or pass it in a file"
        )
