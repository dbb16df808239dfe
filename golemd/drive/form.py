"""Answering a drawn menu of any kind: one option, a set of ticks, an option out of sight, or one with a text field."""

import re
from collections.abc import Sequence

from golemd.approval import TEXT_OPTION, refuses
from golemd.detect.snapshot import Question, Snapshot
from golemd.drive.choice import exact_option, matching_options, numbers_of
from golemd.drive.hidden_ticks import has_room_for_ticks, may_hide_ticks, see_it_taken
from golemd.drive.menu import LEFT, MAX_TABS, RIGHT, Menu, Option, options_of
from golemd.drive.option_field import OptionField, has_caret
from golemd.drive.summary import check_summary
from golemd.drive.typist import Typist
from golemd.errors import SessionError
from golemd.protocol.keys import ENTER, Key, parse_key
from golemd.protocol.text import one_line
from golemd.timing import TIMING

NO_TICKS = "(none)"  # in the history, and in a script
_SPACE, _TAB, _ESC = Key("space"), Key("tab"), parse_key("esc")


class Form:
    def __init__(
        self, typist: Typist, asked: Snapshot, question: Question, *, is_private: bool, whole_labels: bool
    ) -> None:
        self._is_private, self._whole_labels = is_private, whole_labels
        self._typist, self._asked, self._question = typist, asked, question
        self._menu = Menu(typist, asked, question)
        self._submit_row = question.options[len(question.labels) :]
        has_select_all = question.form.multiple and question.choices and question.choices.starts_with_select_all
        self._select_all = options_of(question)[0] if has_select_all else None
        self.is_refusal = False

    async def answer(self, choices: Sequence[str | int], text: str | None) -> str | None:
        """Make the choices and submit them. Return `text` if no field of the menu took it. Raises SessionError."""
        typist, question = self._typist, self._question
        if len(choices) != 1 and not question.form.multiple:
            raise typist.failure(f"{typist.name} takes one choice here, and {len(choices)} were given")
        if not choices and not (question.form.tick_key or question.form.buttons or self._submit_row):
            raise typist.failure(
                f"with nothing ticked, {typist.name} may take the highlighted option; attach to submit it empty"
            )
        if question.form.multiple and question.highlighted is None:
            raise typist.failure(f"{typist.name} does not show which option is highlighted; use `golemctl keys`")
        if (button := self._button_named(choices)) is not None:
            await self._press_button(button)
            return text
        wanted = await self._find(choices)
        if self._select_all in wanted:
            raise self._refusal(f"that row of {typist.name} only stands for the other options; name those instead")
        field = next((option for option in wanted if self._is_text_option(option)), None)
        # In an agent's form such an option is itself the field. A prompt library asks for the text in a new question.
        asks_next = question.form.is_library and not (self._asked.profile or question.form.multiple)
        is_unfit = ("\n" in text or "\t" in text) if text else not asks_next
        if field and is_unfit:
            raise self._needs_text(field)
        if question.form.multiple and text is not None and not field:
            raise self._refusal(f"none of those options of {typist.name} takes text")
        self.is_refusal = len(wanted) == 1 and refuses(wanted[0].label)
        if text is not None and not (field or question.form.multiple) and self._is_assent(wanted[0]):
            raise self._refusal(f"{wanted[0].label!r} of {typist.name} takes no text; send it afterwards")
        if question.choices and question.choices.looks and not await self._menu.find_highlight():
            raise self._refusal(unknown_highlight(typist.name))
        if question.layout == "buttons" and not await self._menu.reach_buttons():
            raise self._refusal(unknown_highlight(typist.name))
        said = ", ".join(option.label for option in wanted) or NO_TICKS
        typist.note.state(typist.origin, said)
        await self._menu.settle()
        if question.form.multiple:
            await self._submit_ticks(wanted, field, text or "")
            return None
        return await self._choose(wanted[0], text)

    async def _find(self, choices: Sequence[str | int]) -> list[Option]:
        """Return the options that the choices mean, scrolling through the list if some may be out of sight."""
        menu, question = self._menu, self._question
        start, shown = menu.highlighted, list(menu.known)

        def is_in_view() -> bool:
            """Whether no option that is still out of sight could fit better."""
            names = {name for option in menu.known for name in (option.label, option.key)}
            has_figures = any(option.label[:1].isdigit() for option in menu.known)
            return all(
                isinstance(choice, int) or choice in names or (choice.isdigit() and not (question.keys or has_figures))
                for choice in choices
            )

        if question.may_scroll and (question.form.multiple or not is_in_view()):
            await menu.settle()
            await menu.explore(lambda: not question.form.multiple and is_in_view())
        try:
            return list(dict.fromkeys(self._one(choice, shown) for choice in choices))
        except SessionError:
            await menu.move_to(start)
            raise

    def _offered(self) -> list[Option]:
        return [option for option in self._menu.known if option.label not in self._submit_row]

    def _matches(self, choice: str | int, options: Sequence[Option] | None = None) -> list[Option]:
        question, options = self._question, options or self._offered()
        if isinstance(choice, int):
            return list(options[choice : choice + 1])
        labels, keys = [option.label for option in options], [option.key for option in options if option.key]
        hot_keys = question.choices.hot_keys if question.choices and len(options) == len(question.labels) else ()
        aliases = [label.partition(" ")[2] for label in labels] if question.form.buttons else hot_keys
        if described := [option for option in options if self._is_written_out(choice, option)]:
            return described
        if self._whole_labels:
            untagged = [option for option, alias in zip(options, aliases, strict=False) if alias == choice]
            return [options[n] for n in exact_option(choice, labels, keys)] or untagged * bool(question.form.buttons)
        found = matching_options(choice, labels, keys, self._asked.scene.vocabulary, aliases[: len(labels)])
        return [options[index] for index in found]

    def _is_written_out(self, choice: str, option: Option) -> bool:
        """Whether `choice` is the option's label with the description that stands behind it, and no other's label."""
        note = self._menu.question.drawing.notes.beside.get(option.label)
        fits = bool(note) and choice in (f"{option.label} {note}", f"{option.label} - {note}")
        return fits and all(choice != other.label for other in self._offered())

    def _one(self, choice: str | int, shown: list[Option]) -> Option:
        """Return the one option that `choice` means. A place counts among those that the prompt listed."""
        options = self._offered()
        by_place = isinstance(choice, int) or (choice.strip().isdigit() and not self._question.keys)
        if by_place and choice not in [option.label for option in options]:
            named = [option for option in options if option.label.startswith(f"{choice} ")]
            options = list(dict.fromkeys([*shown[: len(self._question.labels)], *named]))
        if len(found := self._matches(choice, options)) == 1:
            return found[0]
        labels, keys = [option.label for option in options], [option.key for option in options if option.key]
        fitting = [options.index(option) for option in found]
        raise self._refusal(
            no_such_option(self._typist.name, None if self._is_private else str(choice), labels, keys, fitting)
        )

    def _refusal(self, reason: str) -> SessionError:
        """Make a refusal. The arrow keys that may have been pressed have decided nothing."""
        return SessionError(reason, "refused", self._typist.target.info())

    def _needs_text(self, option: Option) -> SessionError:
        return self._refusal(f"{option.label!r} takes one line of text; give that with --text")

    def _is_text_option(self, option: Option) -> bool:
        return bool(TEXT_OPTION(self._asked.scene.vocabulary).match(option.label))

    def _is_assent(self, option: Option) -> bool:
        vocabulary = self._asked.scene.vocabulary
        return re.split(r"\W", option.label.casefold())[0] in vocabulary["yes_words"] + vocabulary["assents"]

    async def _choose(self, option: Option, text: str | None) -> str | None:
        menu, kernel = self._menu, self._asked.kernel
        shortcut = Key(option.key) if len(option.key) == 1 else None
        # A script takes any byte for an answer, Enter and each third of an arrow key too, and asks again in a loop.
        is_script = kernel and kernel.is_script
        is_for_keys = is_script or self._question.layout == "buttons"  # those that show keys may ignore the arrows
        if shortcut and (is_for_keys or not await menu.move_to(option, TIMING.arrow_ignored)):  # noqa: SIM102
            if await self._decide(shortcut):
                return text
        if not await menu.move_to(option):
            raise menu.stuck()
        if text and (self._is_text_option(option) or (has_caret(menu.question) and "\n" not in text)):
            await (box := OptionField(self._typist, menu)).fill(text)
            await box.close()
            return None
        if menu.question.form.has_unread_ticks:
            raise self._refusal(f"{self._typist.name} has ticks that golemd cannot set; attach, or use `golemctl keys`")
        if self._is_text_option(option) and has_caret(menu.question):
            raise self._needs_text(option)
        if self.is_refusal and has_caret(menu.question) and _is_for_esc(menu.question):
            await self._confirm(_ESC)  # the option has become a text field, which may ignore Enter while it is empty
            return text
        if has_room_for_ticks(menu.question, self._asked.scene.vocabulary):
            if await menu.decide(_SPACE) == "closed":
                await see_it_taken(self._typist, option.label, self._asked, self._question, by_space=True)
                return text
            if not await menu.move_to(option):
                raise menu.stuck()
        # Enter takes the marked option, and not the highlighted one, unless Space cannot move the mark.
        marks = next(
            filter(None, (each.choices and each.choices.marks for each in (self._question, menu.question))), ""
        )
        if (
            marks
            and menu.ticked != {option}
            and (option in menu.ticked or await menu.adjust(_SPACE) or marks != "round")
        ):
            await self._set_ticks([option], _SPACE)
        await self._confirm(ENTER, shortcut)
        check_summary(self._typist, option.label, [each.label for each in menu.known], self._asked)
        if may_hide_ticks(self._asked, self._question):
            await see_it_taken(self._typist, option.label, self._asked, self._question)
        box, seen = OptionField(self._typist, menu, has_opened=True), self._typist.target.snapshot
        if not (text and seen.scene.has_input_box and seen.prompt_id == self._asked.prompt_id and box.is_open(seen)):
            return text
        await box.fill(text)  # the menu has stayed, and opened a field under itself
        await box.close()
        return None

    async def _decide(self, key: Key) -> bool:
        """Press a key that may answer the menu, and return whether it did."""
        if (effect := await self._menu.decide(key)) == "redrawn":
            raise self._typist.failure("the same menu is still drawn, so it rejected or ignored the key, or asks anew")
        return effect == "closed"

    async def _confirm(self, key: Key, fallback: Key | None = None) -> None:
        buttons, choices = self._menu.question.form.buttons, self._menu.question.choices
        # In a list of marks that has the focus, Enter may change a mark. Its first button always submits.
        if buttons and (buttons.highlighted or (buttons.highlighted is None and choices and choices.marks)):
            await self._focus_button(0)
        if not (await self._decide(key) or (fallback and await self._decide(fallback))):
            raise self._typist.failure("the prompt is still open")

    async def _submit_ticks(self, wanted: list[Option], field: Option | None, text: str) -> None:
        menu, form = self._menu, self._question.form
        submit = next((option for option in menu.known if option not in self._offered()), None)
        plain = [option for option in wanted if option != field]
        await self._set_ticks(plain, parse_key(form.tick_key or "space"), ENTER if submit else None, leave=field)
        if field:
            if not await menu.move_to(field):
                raise menu.stuck()
            await (box := OptionField(self._typist, menu)).fill(text)
            if not box.is_inline:
                await box.close()
            seen = await self._typist.until(menu.has_heading, TIMING.key_ignored)
            if not (seen and menu.adopt(seen) and menu.ticked >= set(plain) and len(menu.ticked) == len(wanted)):
                raise self._typist.failure("the text was typed, but its option is not ticked, so nothing was submitted")
        # In some lists Enter adds the highlighted option to the ticks.
        last = submit or (plain[-1] if plain and not (field or form.enter_ticks or menu.highlighted in plain) else None)
        if last and not await menu.move_to(last):
            raise menu.stuck()
        if form.submit_key and not submit:
            await self._confirm(Key(form.submit_key))
        else:
            await self._confirm(_TAB if form.enter_ticks and not submit else ENTER)

    async def _set_ticks(
        self, wanted: list[Option], key: Key, other_key: Key | None = None, *, leave: Option | None = None
    ) -> None:
        """Tick exactly `wanted`. `other_key` is tried if `key` ticks nothing."""
        menu = self._menu
        for option in self._offered() if self._question.form.multiple else [*wanted, *self._offered()]:
            if option != leave and (option in menu.ticked) != (option in wanted):
                if not await menu.move_to(option):
                    raise menu.stuck()
                # In some lists a tick also moves the highlight on, which may scroll them.
                pressed = LEFT if key == RIGHT and option not in wanted else key
                if not await menu.adjust(pressed, scrolls=menu.question.may_scroll) and other_key:
                    key, other_key = other_key, None
                    await menu.adjust(key)
        if menu.ticked - {leave} != set(wanted):
            raise self._typist.failure("the ticks did not come out as asked, so nothing was submitted")

    def _button_named(self, choices: Sequence[str | int]) -> int | None:
        """Return the button under the list that the one choice means, such as Cancel, unless an option fits it."""
        buttons = self._question.form.buttons
        if not buttons or len(choices) != 1 or (choice := str(choices[0])).isdigit() or self._matches(choice):
            return None
        return next(iter(exact_option(choice, buttons.labels, ())), None)

    async def _press_button(self, button: int) -> None:
        assert self._question.form.buttons
        self._typist.note.state(self._typist.origin, self._question.form.buttons.labels[button])
        await self._menu.settle()
        await self._focus_button(button)
        if not await self._decide(ENTER):
            raise self._typist.failure("the prompt is still open")

    async def _focus_button(self, button: int) -> None:
        menu = self._menu
        for _ in range(MAX_TABS):
            if (buttons := menu.question.form.buttons) and buttons.highlighted == button:
                return
            await menu.adjust(_TAB)
        raise self._typist.failure("Tab did not reach that button, so nothing was confirmed")


def _is_for_esc(question: Question) -> bool:
    """Whether the highlighted option names Esc as its own key."""
    hot_keys = question.choices.hot_keys if question.choices else ()
    return "".join(hot_keys[question.highlighted or 0 :][:1]).casefold().startswith("esc")


def unknown_highlight(name: str) -> str:
    return f"the colours of {name} do not tell which button is highlighted; attach, or use `golemctl keys`"


def no_such_option(
    name: str,
    choice: str | None,
    labels: Sequence[str],
    keys: Sequence[str],
    fitting: Sequence[int],
    *,
    by_key: bool = False,
) -> str:
    """Say that `choice` fits several of the options, or none. One that may be a secret is given as None."""
    numbers = keys if by_key else numbers_of(labels, keys)
    listed = ", ".join(f"{numbers[n]} {one_line(labels[n], 60)!r}" for n in fitting or range(len(labels)))
    verdict = "fits several options" if fitting else "is no option"
    quoted = "the choice" if choice is None else repr(one_line(choice, 40))
    return f"{quoted} {verdict} of {name}; choose from {listed}"
