"""The first keys of a text: finding out how the input takes keys and where its prompt ends, and emptying it."""

from golemd.detect.snapshot import InputRows, Snapshot, same_words
from golemd.drive.echo import ARRIVED, Echo, Shown
from golemd.drive.editing import PROBE_KEY, Editor, holds_the_same
from golemd.drive.typist import Typist
from golemd.timing import TIMING
from golemd.vocabulary import pattern

_PROMPT_END = pattern(r"(?:^|[\s{colons}{question_marks}{hint_marks}{agent_prompts}{word_prompt_ends}%])$")
_WORD_BEHIND_PROMPT = pattern(r"[\]){colons}{question_marks}{hint_marks}{agent_prompts}] \w{1,32}+$")
_VALUE_BEHIND_LABEL = pattern(
    r"[{colons}{question_marks}] [^{colons}{question_marks}]{1,48}+(?<=\w[%$#>])$"
)  # as "80%"
_TELLING_CHARACTERS, _TAIL_CHARACTERS = 8, 48
_NO_HOT_KEY = "0"  # a letter could press a button that has the focus


class Opening:
    """Its coroutines raise SessionError."""

    def __init__(self, typist: Typist, editor: Editor, seen: Snapshot, text: str) -> None:
        self.empty = seen  # the look at the input just before the text
        self.first_masks = ""  # what a field showed in place of the first key
        self.has_erased_default = self.may_have_kept_default = self.had_placeholder = False
        self._is_key_fixed = False  # Backspace has not erased it
        self.is_one_key = bool(seen.question and seen.question.layout != "field" and len(text) == 1)
        self._typist, self._editor, self._text, self._question = typist, editor, text, seen.question

    async def prepare_editor(self) -> None:
        """Get the caret behind a dialog's default, and a line editor out of vi's command mode and empty."""
        seen, question = self.empty, self._question
        if _is_before_default(seen):
            self.empty = await self._editor.move_behind_text(seen)
        if not _is_line_editor(seen):
            return
        is_plain = seen.composer.has_prompt and not seen.composer.typed
        if not (question or is_plain):
            before, seen = await self._editor.insert_space(seen)
            self._note_emptied(await self._editor.erase_all(b" ", seen, before), before)
        elif seen.keyboard.last_stop > seen.keyboard.last_submit:
            _, seen = await self._editor.insert_space(seen)
            self.empty = await self._editor.erase(seen, 1, lambda _: True)
        if not question and self.empty.composer.has_prompt and self.empty.composer.line.endswith("   "):
            self.empty = await self._editor.unindent(self.empty)

    async def try_first_key(self) -> tuple[str, Snapshot]:
        """Type one key alone if the input may want no more, or may hold a default, which is then erased.

        Return what is left to type, and the look to type it after.
        """
        question, before, first = self._question, self.empty, self._text[0]
        may_have_default = _may_have_default(before)
        if question and question.secret and question.layout == "field" and not may_have_default:
            return self._text, await self._editor.clear_unseen(before)
        if not may_have_default and (first.isspace() or not question or question.layout == "field"):
            return self._text, before
        has_buttons = bool(question and question.layout == "field" and before.scene.bracketed_buttons)
        key = PROBE_KEY if first.isspace() else _NO_HOT_KEY if has_buttons else first
        was_one_key, self.is_one_key = self.is_one_key, self.is_one_key or self._is_told_by_initial()
        seen = await self._editor.press(key.encode(), before, is_first=True)  # the program may exit at it
        shown, prompt = Echo(before, key).judge(seen), before.composer.content
        if may_have_default and shown is Shown.NOTHING and before.accepts_paste and not self.is_one_key:
            key = PROBE_KEY  # an editor may swallow a key that repeats the end of its default, such as a path's slash
            seen = await self._editor.press(key.encode(), seen)
            shown = Echo(before, key).judge(seen)
        if shown is Shown.MASKS:
            self.first_masks = seen.composer.content.removeprefix(prompt)
        is_field = bool(question and question.layout == "field")  # its text may scroll sideways
        is_taken = question is not None and not is_field and self._seems_taken(key, seen)
        if is_taken and may_have_default and not seen.is_canonical:
            seen = await self._past_redraw(key)
            shown, is_taken = Echo(before, key).judge(seen), self._seems_taken(key, seen)
        if is_taken:
            if not self.is_one_key:
                raise self._typist.failure("it read a single key and went on, so the rest was not typed")
            self.may_have_kept_default = may_have_default
            return "", seen
        self.is_one_key = was_one_key
        is_added = is_field or (shown in ARRIVED and seen.composer.content.startswith(prompt))
        if key == first and not (may_have_default and is_added and await self._wants_more()):
            self.had_placeholder = shown is Shown.TEXT and not seen.composer.content.startswith(prompt)
            is_relayed = before.kernel and before.kernel.is_relay
            may_be_taken = is_relayed and self.is_one_key and shown is Shown.TEXT and not before.composer.boxed
            return await self._try_erasing(seen) if may_be_taken else (self._text[1:], seen)
        seen = await self._editor.erase_all(key.encode(), seen, before)
        if has_buttons and shown is Shown.NOTHING and before.composer.typed and holds_the_same(seen, before):
            raise self._typist.failure("its field takes no keys, so a button may have the focus; Enter was not pressed")
        if not (prompt.startswith(seen.composer.content) or (is_field and ends_as_prompt(seen))):
            raise self._typist.failure("the input could not be emptied, so Enter was not pressed")
        self._note_emptied(seen, before)
        return self._text, seen

    async def _try_erasing(self, seen: Snapshot) -> tuple[str, Snapshot]:
        """Tell a line from a question that has echoed its one key and paused. Only the first lets the key be erased.

        Behind a relay nothing else shows that, and Enter would answer whatever is asked next.
        """
        if not await self._wants_more():
            return "", await self._typist.look()
        echo, seen = Echo(self.empty, self._text), await self._editor.backspace(await self._typist.look())
        erased = await self._typist.until(lambda now: echo.judge(now) is not Shown.TEXT, TIMING.key_ignored)
        if erased and holds_the_same(erased, self.empty) and erased.composer.row == self.empty.composer.row:
            return self._text, erased
        if erased and erased.composer.content.endswith("^?"):
            raise self._typist.failure("its input cannot be erased, so Enter was not pressed")
        self._is_key_fixed = True
        return "", erased or seen

    def was_one_key_enough(self, seen: Snapshot, is_echoed: bool) -> bool:
        """Whether the question has taken a single key for its answer, so that another would go to the next."""
        if not self.is_one_key:
            return False
        stopped_listening = self.empty.is_blocked_in_read and not seen.is_listening
        has_paused = stopped_listening and seen.now - seen.keyboard.last_key > TIMING.look_gap
        has_gone_on = not is_echoed and self._has_moved_on(seen) and not self._stands_in_field(seen)
        is_over = self._is_key_fixed or seen.is_canonical or has_paused or has_gone_on
        return is_over or self._has_printed_past(self._text[0], seen)

    def _seems_taken(self, key: str, seen: Snapshot) -> bool:
        """Whether the program has gone on at the first key."""
        is_echoed = Echo(self.empty, key).judge(seen) in ARRIVED
        return self._has_printed_past(key, seen) or (not is_echoed and (seen.is_canonical or self._has_moved_on(seen)))

    async def _past_redraw(self, key: str) -> Snapshot:
        """Give a line that may be only half drawn a moment to show the key."""
        shown = await self._typist.until(lambda now: not self._seems_taken(key, now), TIMING.enter_after_keys)
        return shown or await self._typist.look()

    def _has_printed_past(self, key: str, seen: Snapshot) -> bool:
        """Whether the cursor has left the question for a later row, or a next question has followed on its own.

        An echo of the key then tells nothing: a program that reads one key may echo it too.
        """
        here, before = seen.composer, self.empty.composer
        if here.boxed or before.boxed or not (self._question and seen.scene.frame.cursor_visible):
            return False
        if here.row > before.row or self._has_scrolled_past(key, seen):
            # A line editor draws its line anew under what is printed meanwhile.
            start = before.content[:_TELLING_CHARACTERS]
            is_redrawn = here.content != before.content and here.content.startswith(start)
            return not ((is_redrawn and here.line.endswith(key)) or Echo(self.empty, key).judge(seen) is Shown.MASKS)
        added = here.line.removeprefix(before.line).removeprefix(key) if here.line.startswith(before.line) else ""
        return bool(before.content) and (seen.asks(added) or added.endswith(": ")) and len(added.strip()) > 2

    def _has_scrolled_past(self, key: str, seen: Snapshot) -> bool:
        """Whether the question and its key have moved up a row. In a multiplexer's pane, no history counts that."""
        frame, was = seen.scene.frame, self.empty.scene.frame
        if not (frame.is_pane and frame.cursor_row and was.before_cursor.strip()) or frame.rows == was.rows:
            return False
        return frame.rows[frame.cursor_row - 1] in (was.before_cursor + key, was.before_cursor.rstrip())

    def _stands_in_field(self, seen: Snapshot) -> bool:
        """Whether free text is before the caret, on its row. Some programs change their label once a key has come."""
        here, is_free_text = seen.composer, not (self._question and self._question.options)
        return is_free_text and here.row == self.empty.composer.row and here.line.endswith(" " + self._text)

    async def _wants_more(self) -> bool:
        """Whether the input still waits after the first key. A program may echo its one key and then go on."""
        echo = Echo(self.empty, self._text)
        return not self.is_one_key or not await self._typist.until(
            lambda now: self.was_one_key_enough(now, echo.judge(now) in ARRIVED), TIMING.enter_after_keys
        )

    def _is_told_by_initial(self) -> bool:
        """Whether the text is one of the question's options, and no other starts with its letter."""
        vocabulary, text = self.empty.scene.vocabulary, self._text.casefold()
        keys = [key.casefold() for key in (self._question.keys if self._question else ())]
        is_option = text in (*vocabulary["yes_words"], *vocabulary["no_words"]) or (text in keys and text[0].isalpha())
        return is_option and sum(key[0] == text[0] for key in keys) == 1

    def _has_moved_on(self, seen: Snapshot) -> bool:
        here, before = seen.composer, self.empty.composer
        if self._is_previewed(seen):
            return False
        has_only_ticked = same_words(before.line, here.line, seen.now - self.empty.now)
        is_same_line = here.content.startswith(before.content) or (has_only_ticked and not here.boxed)
        return here.row != before.row or not is_same_line or self._asks_next_in_place(seen)

    def _is_previewed(self, seen: Snapshot) -> bool:
        """Whether the key still stands behind the end of its prompt, which a note on its meaning has moved down."""
        here, before = seen.composer, self.empty.composer
        end = before.content[-_TELLING_CHARACTERS + 1 :] + self._text[0]
        is_hidden = not (seen.scene.frame.cursor_visible or seen.is_canonical or here.boxed)
        return is_hidden and bool(before.content) and here.row > before.row and here.content.endswith(end)

    def _asks_next_in_place(self, seen: Snapshot) -> bool:
        """Whether a full screen has other options over the same empty prompt, so that the key was its answer."""
        asked, question = self._question, seen.question
        if not (asked and asked.options and question and question.options and seen.scene.frame.alternate_screen):
            return False
        return seen.composer == self.empty.composer and question.options != asked.options

    def _note_emptied(self, seen: Snapshot, before: Snapshot) -> None:
        self.empty, self.has_erased_default = seen, not holds_the_same(seen, before)


def ends_as_prompt(seen: Snapshot) -> bool:
    """Whether nothing shows before the caret that looks like a default. One may be there all the same."""
    here = seen.composer
    return not here.typed if here.boxed else bool(_PROMPT_END(seen.scene.vocabulary).search(here.line))


def is_at_label(seen: Snapshot) -> bool:
    """Whether the cursor stands behind a label, or under one line of text, which is too little for a menu."""
    frame = seen.scene.frame
    if seen.composer.content:
        return ends_as_prompt(seen)
    return not frame.alternate_screen and len(seen.scene.layout.filled_rows) == 1


def _is_before_default(seen: Snapshot) -> bool:
    """Whether a dialog's field has text behind its cursor. In an inner box with no label, that may be a whole file."""
    frame = seen.scene.frame
    is_dialog = seen.question and seen.question.layout == "field" and seen.scene.bracketed_buttons
    is_in_inner_box = len(seen.scene.layout.rows[frame.cursor_row].bars) > 1
    may_be_file = is_in_inner_box and not any(map(str.isalpha, frame.before_cursor))
    return bool(is_dialog and not may_be_file and InputRows.of(seen.scene).text_behind)


def _is_line_editor(seen: Snapshot) -> bool:
    """Whether a space can be typed and erased here to no harm."""
    here, question, frame = seen.composer, seen.question, seen.scene.frame
    if here.boxed or (question and (question.options or question.secret)):
        return False
    takes_pastes = seen.accepts_paste and frame.cursor_visible and not frame.alternate_screen
    return bool(takes_pastes and here.content) or (here.has_prompt and not question)


def _may_have_default(seen: Snapshot) -> bool:
    """Whether typed text might join what stands before the caret. Only erasing tells a default from its question."""
    here, question = seen.composer, seen.question
    if not question:
        is_page = seen.scene.frame.alternate_screen
        return not (here.boxed or is_page or _is_line_editor(seen) or ends_as_prompt(seen))
    if question.options:
        return bool(_WORD_BEHIND_PROMPT(seen.scene.vocabulary).search(here.line[-_TAIL_CHARACTERS:]))
    # Only an editor that takes pastes is sure to erase. A plain loop over keys would keep Backspace as text.
    is_told_by_sight = here.boxed or question.secret or not here.content or not seen.accepts_paste
    is_behind_label = _VALUE_BEHIND_LABEL(seen.scene.vocabulary).search(here.line[-_TAIL_CHARACTERS:])
    return bool(is_behind_label) or not (is_told_by_sight and ends_as_prompt(seen))
