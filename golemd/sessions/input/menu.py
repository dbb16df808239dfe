"""Choosing an option of a drawn menu. Menus differ, so each key's effect is watched before the next is pressed."""

from typing import Literal

from golemd.detect.detectors.verdict import Question
from golemd.detect.evidence.observation import Observation
from golemd.errors import SessionError
from golemd.protocol.keys import Key
from golemd.sessions.input.line import ENTER
from golemd.sessions.input.typist import Typist
from golemd.timing import TIMING

_Effect = Literal["closed", "moved", "redrawn", "none"]


class Menu:
    def __init__(self, typist: Typist, question: Question, target: int) -> None:
        self._typist, self._session = typist, typist.session
        self._question, self._target = question, target
        self._prompt = typist.session.prompt

    async def work(self) -> None:
        """Returns once the confirming key has had an effect. Raises SessionError."""
        try:
            await self._choose()
        except SessionError:
            if not (self._session.has_exited and self._typist.has_typed):
                raise

    async def _choose(self) -> None:
        question, target = self._question, self._target
        shortcut = Key(question.keys[target]) if question.keys and len(question.keys[target]) == 1 else None
        opened = self._session.tracker.status.since
        await self._typist.until(lambda seen: seen.now - opened >= TIMING.young_dialog, TIMING.young_dialog)
        if shortcut and _is_shell_script(self._session.tracker.memory.seen):
            # It takes any byte for an answer, Enter and each third of an arrow key too, and asks again in a loop.
            if (effect := await self._press(shortcut, confirms=True)) == "closed":
                return
            if effect == "redrawn":
                raise self._typist.failure("the same menu was drawn again, so it either ignored the key or asks anew")
        elif question.highlighted == target:
            # One key only, unless that one does nothing at all.
            if await self._press(ENTER, confirms=True) == "none" and shortcut:
                await self._press(shortcut, confirms=True)
            return
        elif shortcut and await self._press(shortcut, confirms=True) == "closed":
            return
        for _ in range(2 * len(question.options)):
            if (at := self._question.highlighted) == target or at is None:
                break
            forward, back = ("right", "left") if question.layout == "buttons" else ("down", "up")
            if await self._press(Key(forward if at < target else back), confirms=False) != "moved":
                raise self._typist.failure("an arrow key did not move the highlight, so nothing was confirmed")
        await self._press(ENTER, confirms=True, only_on_target=True)

    async def _press(self, key: Key, *, confirms: bool, only_on_target: bool = False) -> _Effect:
        typist = self._typist
        before, question = await typist.look(), self._same_menu()
        unmoved = question and question.highlighted == self._question.highlighted
        if not question or not unmoved or (not typist.has_typed and self._session.prompt != self._prompt):
            raise typist.failure(f"the prompt of {self._session.name} changed before it was answered; look again")
        if only_on_target and question.highlighted != self._target:
            raise typist.failure("the highlight is not on that option, so nothing was confirmed")
        typist.press(key)
        if not await typist.until_read():
            raise typist.withdraw()
        effect = await self._watch(before, confirms)
        self._question = self._same_menu() or self._question
        return effect

    async def _watch(self, before: Observation, confirms: bool) -> _Effect:
        effect: _Effect = "none"
        moved_at, open_at = 0.0, before.now

        def has_settled(seen: Observation) -> bool:
            nonlocal effect, moved_at, open_at
            question = self._same_menu()
            if not question:
                effect = "closed"
                is_gone = _words(seen) != _words(before) or seen.now - open_at > TIMING.between_reads
                return is_gone and (confirms or seen.now - before.now > TIMING.menu_linger)
            open_at = seen.now
            listening = seen.is_listening or not before.is_listening
            if question.highlighted != self._question.highlighted:
                effect, moved_at = "moved", moved_at or seen.now
                return listening and seen.now - moved_at >= (TIMING.menu_linger if confirms else TIMING.after_arrow)
            if confirms and _words(seen) != _words(before):
                effect = "closed"  # and another like it has opened
                return seen.now - before.now > TIMING.menu_linger
            effect = "redrawn" if seen.last_output > before.now else "none"
            return listening and seen.now - before.now > TIMING.key_ignored

        def is_done(seen: Observation) -> bool:
            return has_settled(seen) or (
                confirms and effect == "redrawn" and self._entered and self._session.prompt != self._prompt
            )

        if not await self._typist.until(is_done, TIMING.confirm):
            raise self._typist.failure("the program took a key and has not come back from it")
        return effect

    @property
    def _entered(self) -> bool:
        keyboard = self._session.tracker.memory.keyboard
        return keyboard.last_submit == keyboard.last_key

    def _same_menu(self) -> Question | None:
        """A preview may follow the highlight, so the context counts only while that stays."""
        now, known = self._session.tracker.verdict.question, self._question
        if not now or (now.text, len(now.options), now.layout) != (known.text, len(known.options), known.layout):
            return None
        if now.highlighted == known.highlighted:
            return now if now.content == known.content else None
        same_label = now.options[self._target][:12] == known.options[self._target][:12]
        return now if same_label and (now.context == known.context or self._may_be_preview(now)) else None

    def _may_be_preview(self, now: Question) -> bool:
        keyboard = self._session.tracker.memory.keyboard
        return now.position == self._question.position and not keyboard.line and not self._entered


def _is_shell_script(seen: Observation | None) -> bool:
    front = seen.kernel.foreground if seen and seen.kernel else ()
    return bool(front) and front[-1].is_shell


def _words(seen: Observation) -> str:
    """A blinking mark or a timer is not among them."""
    return "".join(filter(str.isalpha, "".join(seen.scene.frame.rows)))
