"""Choosing an option of a drawn menu. Menus differ, so each key's effect is watched before the next is pressed."""

from typing import Literal

from golemd.detect.snapshot import Question, Snapshot
from golemd.drive.line import ENTER
from golemd.drive.typist import Typist
from golemd.errors import SessionError
from golemd.protocol.keys import Key
from golemd.timing import TIMING

_Effect = Literal["closed", "moved", "redrawn", "none"]


class Menu:
    def __init__(self, typist: Typist, asked: Snapshot, question: Question, wanted: int) -> None:
        self._typist, self._asked, self._question, self._wanted = typist, asked, question, wanted

    async def work(self) -> None:
        """Choose the option, and return once the confirming key has had an effect. Raises SessionError."""
        try:
            await self._choose()
        except SessionError:
            if not (self._typist.target.exit_error and self._typist.has_typed):
                raise

    async def _choose(self) -> None:
        question, wanted, asked = self._question, self._wanted, self._asked
        shortcut = Key(question.keys[wanted]) if question.keys and len(question.keys[wanted]) == 1 else None
        await self._typist.until(lambda seen: seen.now - asked.status.since >= TIMING.young_dialog, TIMING.young_dialog)
        if shortcut and asked.kernel and any(process.is_shell for process in asked.kernel.foreground[-1:]):
            # A script takes any byte for an answer, Enter and each third of an arrow key too, and asks again in a loop.
            if (effect := await self._press(shortcut, confirms=True)) == "closed":
                return
            if effect == "redrawn":
                raise self._typist.failure("the same menu was drawn again, so it either ignored the key or asks anew")
        elif question.highlighted == wanted:
            # One key only, unless that one does nothing at all.
            if await self._press(ENTER, confirms=True) == "none" and shortcut:
                await self._press(shortcut, confirms=True)
            return
        elif shortcut and await self._press(shortcut, confirms=True) == "closed":
            return
        for _ in range(2 * len(question.options)):
            if (at := self._question.highlighted) == wanted or at is None:
                break
            forward, back = ("right", "left") if question.layout == "buttons" else ("down", "up")
            if await self._press(Key(forward if at < wanted else back), confirms=False) != "moved":
                raise self._typist.failure("an arrow key did not move the highlight, so nothing was confirmed")
        await self._press(ENTER, confirms=True)

    async def _press(self, key: Key, *, confirms: bool) -> _Effect:
        typist = self._typist

        def check(seen: Snapshot) -> None:
            question = self._same_menu(seen)
            unmoved = question and question.highlighted == self._question.highlighted
            if not question or not unmoved or (not typist.has_typed and seen.prompt != self._asked.prompt):
                raise typist.failure(f"the prompt of {typist.name} changed before it was answered; look again")
            if key == ENTER and question.highlighted != self._wanted:
                raise typist.failure("the highlight is not on that option, so nothing was confirmed")

        before = await typist.write(key, await typist.look(), check)
        if not await typist.until_read():
            raise typist.withdraw()
        return await self._watch(before, confirms)

    async def _watch(self, before: Snapshot, confirms: bool) -> _Effect:
        effect: _Effect = "none"
        moved_at, open_at = 0.0, before.now

        def has_settled(seen: Snapshot) -> bool:
            nonlocal effect, moved_at, open_at
            question, waited = self._same_menu(seen), seen.now - before.now
            if not question:
                effect = "closed"
                is_gone = _words(seen) != _words(before) or seen.now - open_at > TIMING.between_reads
                return is_gone and (confirms or waited > TIMING.menu_linger)
            open_at = seen.now
            listening = seen.is_listening or not before.is_listening
            if question.highlighted != self._question.highlighted:
                effect, moved_at = "moved", moved_at or seen.now
                return listening and seen.now - moved_at >= (TIMING.menu_linger if confirms else TIMING.after_arrow)
            if confirms and _words(seen) != _words(before):
                effect = "closed"  # and another like it has opened
                return waited > TIMING.menu_linger
            effect = "redrawn" if seen.last_output > before.now else "none"
            came_back = confirms and effect == "redrawn" and _was_entered(seen) and seen.prompt != self._asked.prompt
            return came_back or (listening and waited > TIMING.key_ignored)

        if not (seen := await self._typist.until(has_settled, TIMING.confirm)):
            raise self._typist.failure("the program took a key and has not come back from it")
        self._question = self._same_menu(seen) or self._question
        return effect

    def _same_menu(self, seen: Snapshot) -> Question | None:
        """Return the question if it is still this menu. A preview may follow the highlight, and change the context."""
        now, known = seen.verdict.question, self._question
        if not now or (now.text, len(now.options), now.layout) != (known.text, len(known.options), known.layout):
            return None
        if now.highlighted == known.highlighted:
            return now if now.content == known.content else None
        same_label = now.options[self._wanted][:12] == known.options[self._wanted][:12]
        may_be_preview = now.position == known.position and not seen.keyboard.line and not _was_entered(seen)
        return now if same_label and (now.context == known.context or may_be_preview) else None


def _was_entered(seen: Snapshot) -> bool:
    return seen.keyboard.last_submit == seen.keyboard.last_key


def _words(seen: Snapshot) -> str:
    """Return the screen's letters, which a blinking mark or a timer does not change."""
    return "".join(filter(str.isalpha, "".join(seen.scene.frame.rows)))
