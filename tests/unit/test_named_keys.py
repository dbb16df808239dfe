"""Options that are keys, such as Esc, and what shows that one was taken."""

import msgspec
import pytest
from trio.lowlevel import checkpoint

from golemd.drive.answer import answer
from golemd.protocol.model import Size
from tests.support.fake_target import PERSON, RAW, outcome, running
from tests.unit.test_any_program import HIDE
from tests.unit.test_curses_fields import at, window
from tests.unit.test_hand_made_pages import PAGE

LINE = "\x1b[?2004l\x1b[?25h"


class Asking:
    """It shows `text` until one of the `ends` comes, and then `after`."""

    def __init__(self, text, ends="\r\x1b\x03", after=f"{LINE}Done\r\n"):
        self.text, self.ends, self.after, self.typed = text, tuple(ends), after, ""

    def rows(self):
        return [self.after if self.typed.endswith(self.ends) else self.text + self.typed]

    def press(self, key):
        self.typed += key


async def answered(program, choice, kernel=RAW):
    async with running(program, size=Size(80, 24)) as target:
        target.kernel = kernel
        return await outcome(answer(target.driver, PERSON, [choice], checkpoint)), program.typed


@pytest.mark.parametrize(
    ("line", "choice", "typed"),
    [
        ("Go on? [Enter/Esc] ", "Esc", "\x1b"),
        ("Go on? [Enter/n] ", "Enter", "\r"),
        ("Go on? (y/n/Esc) ", "esc", "\x1b"),
        ("Go on? [y/n/^C] ", "^C", "\x03"),
        ("Go on? [y/n/Ctrl-C] ", "3", "\x03"),
        ("Indent with? (tab/space) ", "space", "space\r"),
        ("Next move? (fight/escape) ", "escape", "escape\r"),
        ("Action? (enter/exit) ", "enter", "enter\r"),
        ("Press Y to continue or N to cancel ", "n", "N\r"),
    ],
)
async def test_the_name_of_a_key_is_pressed_and_a_word_is_typed(autojump_clock, line, choice, typed):
    assert await answered(Asking(LINE + line), choice) == ("confirmed", typed)


@pytest.mark.parametrize(
    ("line", "choice"),
    [("Go on? (y/n/return) ", "return"), ("Go on? (yes/no/Esc) ", "Esc"), ("Apply? (yes/edit/escape) ", "escape")],
)
async def test_a_name_that_may_be_a_key_or_a_word_is_refused(autojump_clock, line, choice):
    assert await answered(Asking(LINE + line), choice) == ("refused", "")


async def test_esc_is_refused_where_the_kernel_reads_a_line(autojump_clock):
    kernel = msgspec.structs.replace(RAW, canonical=True, echo=True, reading=True)
    assert await answered(Asking(LINE + "Go on? (y/n/Esc) "), "Esc", kernel) == ("refused", "")


@pytest.mark.parametrize("keys", ["[c] Confirm   [Esc] Cancel", "Press Enter to confirm, Esc to cancel"])
async def test_esc_is_pressed_in_a_window_whose_cursor_stands_behind_its_keys(autojump_clock, keys):
    dialog = LINE + PAGE + window("Delete it?", "", keys) + at(11, 22 + len(keys))
    assert await answered(Asking(dialog, after=PAGE + "Kept"), "cancel") == ("confirmed", "\x1b")


@pytest.mark.parametrize(
    ("first", "second", "result"),
    [
        ("Delete the one of 03:00?", "Delete the one of 04:00?", "confirmed"),
        ("Go on (9s)?", "Go on (8s)?", "unconfirmed"),
    ],
)
async def test_another_time_makes_another_question_unless_it_is_a_timer(autojump_clock, first, second, result):
    dialog, after = (PAGE + window(f"{text} (y/n)") + HIDE for text in (first, second))
    assert await answered(Asking(dialog, "y", after), "y") == (result, "y")
