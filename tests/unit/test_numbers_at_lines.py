"""A number at a line with lettered options, where it could mean an option's place or something of the program's."""

import pytest

from tests.unit.test_any_program import LINE, under
from tests.unit.test_forms import answered

FILES = "[1] a.txt\n[2] b.txt\n\nSeveral may be given.\n"


class Asker:
    def __init__(self, text):
        self.text, self.typed, self.result = text, "", None

    def rows(self):
        return ["Thank you"] if self.result else f"\x1b[?25h{self.text}{self.typed}".split("\n")

    def press(self, key):
        key = key.removeprefix("\x1b[200~").removesuffix("\x1b[201~")
        self.result = self.typed if key == "\r" else None
        self.typed = self.typed[:-1] if key == "\x7f" else self.typed + key.strip()


@pytest.mark.parametrize(
    ("text", "result"),
    [
        (FILES + "Keep which files? (1 - 2, [a]ll, [n]one): ", "2"),
        (FILES + "Choose [1-2] or (s)kip, (q)uit: ", "2"),
        (FILES + "Enter a number, (s)kip, (q)uit: ", "2"),
        ("Which track? [1-12/a/q] ", "2"),
        ("Keep it? [y/n/1-3] ", "2"),
        (FILES + "What now? (s)kip, (q)uit, (r)etry: ", None),
        (FILES + "Delete lines 1-2? [y/n] ", "n"),
        ("Version 1.0-2 failed. (s)kip, (q)uit, (r)etry: ", "q"),
    ],
)
async def test_a_number_is_a_place_only_where_the_program_has_no_use_for_it(autojump_clock, text, result):
    outcome = await answered(program := Asker(text), "2")
    assert (outcome, program.result) == ("confirmed" if result else "refused", result)


def test_a_line_that_takes_numbers_too_lists_no_options():
    assert under(LINE).print("Keep which? (1 - 3, [a]ll, [n]one): ").prompt.options == []


@pytest.mark.parametrize(
    ("line", "result"),
    [
        ("Keep which? (1 - 2, [a]ll, [n]one): ", "a"),
        ("Choose [1-2/a]: ", "a"),
        ("Choose a number, or a for all: ", "a"),
        ("Choose a number: ", "2"),
    ],
)
async def test_a_letter_that_the_line_names_is_not_the_start_of_a_label(autojump_clock, line, result):
    program = Asker(f"1) web\n2) api\n{line}")
    assert (await answered(program, "a"), program.result) == ("confirmed", result)
