"""The text field that an option of a menu is, or opens: "Type something else"."""

import trio

from golemd.detect.snapshot import Question, Snapshot
from golemd.drive.menu import Menu
from golemd.drive.typist import Typist
from golemd.protocol.keys import ENTER, PASTE_END, PASTE_START
from golemd.protocol.text import squeeze
from golemd.timing import TIMING

_TELLING_CHARACTERS = 40  # a field scrolls, so only the end of a long text shows


def has_caret(question: Question | None) -> bool:
    """Whether the highlighted option is a text field that has the focus."""
    return bool(question and question.choices and question.choices.has_caret and not question.form.buttons)


class OptionField:
    """The field of the highlighted option. Its methods raise SessionError."""

    def __init__(self, typist: Typist, menu: Menu, *, has_opened: bool = False) -> None:
        self._typist, self._menu, self._has_opened = typist, menu, has_opened
        self.is_inline = has_caret(menu.question)  # it needs no Enter to open it, nor one to close it

    async def fill(self, text: str) -> None:
        """Open the field if need be, type `text` and see it there."""
        typist = self._typist
        if not (self.is_inline or self._has_opened):
            await self._menu.press(ENTER)
        seen = await typist.until(self.is_open, TIMING.key_ignored) or await typist.look()
        data = PASTE_START + text.encode() + PASTE_END if seen.accepts_paste else text.encode()
        tail = squeeze(text)[-_TELLING_CHARACTERS:]
        before = _screen(await typist.write(data, seen, self._check)).count(tail)
        if not await typist.until(lambda now: _screen(now).count(tail) > before, TIMING.confirm):
            raise typist.failure("the text did not appear in its field, so nothing was submitted")
        await trio.sleep(TIMING.enter_after_paste)

    async def close(self) -> None:
        """Press Enter, and see the field close."""
        typist = self._typist
        await typist.write(ENTER, await typist.look(), self._check)
        if not await typist.until_done(lambda seen: not self.is_open(seen), TIMING.confirm):
            raise typist.failure("Enter was pressed once, and the text field is still open")

    def is_open(self, seen: Snapshot) -> bool:
        scene, question = seen.scene, seen.question
        if question and question.options:
            return self._menu.has_heading(seen) and (has_caret(question) or scene.frame.cursor_visible)
        # Only a field close under the question is its field: the program's own input box may have come back.
        rows = [squeeze(row) for row in scene.frame.rows]
        labels = "".join(rows[: scene.frame.cursor_row + 1])
        has_menu = all(squeeze(label)[:10] in labels for label in self._menu.question.options[:2])
        return bool(question and question.layout != "unknown") or (
            scene.frame.cursor_visible and has_menu and squeeze(self._menu.question.text) in labels
        )

    def _check(self, seen: Snapshot) -> None:
        if not self.is_open(seen):
            raise self._typist.failure("no text field is open, so the text was not submitted")


def _screen(seen: Snapshot) -> str:
    return squeeze("".join(seen.scene.frame.rows))
