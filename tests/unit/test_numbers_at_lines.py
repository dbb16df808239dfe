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
        (FILES + "Delete? [y/n/a/q, or a number]: ", "2"),
        (FILES + "[a]pprove, [r]eject, [e]dit? ", "r"),
        ('Replace "numbers.txt"? [o]verwrite, [s]kip, [r]ename: ', "s"),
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
    ("line", "choice", "result"),
    [
        ("Keep which? (1 - 3, [a]ll, [n]one): ", "n", "n"),
        ("Keep which? (1 - 3, [a]ll, [n]one): ", "a", None),
        ("Keep which? [1 - 3, all]: ", "all", None),
        ("Choose a number, or x to leave: ", "x", "x"),
        ("Choose a number: ", "w", "1"),
        ("Choose a number (W to wait): ", "w", None),
        ("(w to wait)\nChoice: ", "w", None),
        ("Choose a number, Wait, aBort: ", "w", None),
        ("Choose one [R]: ", "R", "3"),
    ],
)
async def test_a_key_of_the_program_is_not_the_start_of_a_label(autojump_clock, line, choice, result):
    outcome = await answered(program := Asker(f"1) web\n2) all-in-one\n3) R\n{line}"), choice)
    assert (outcome, program.result) == ("confirmed" if result else "refused", result)


async def test_a_key_that_was_not_read_is_not_the_start_of_a_label(autojump_clock):
    program = Asker("[A]pply, [U]se as-is, as [T]racks, a[B]ort? ")
    assert (await answered(program, "a"), program.result) == ("confirmed", "a")


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("2 aur/foo-git\n1 extra/foo\n==> Packages to install (eg: 1 2 3, 1-3)\n==> ", "blocked"),
        ("Choose a number from below.\n 1 / Owner only\n   (private)\n 2 / All\n   (public)\nacl> ", "blocked"),
        ("Enter package # to add\n [ 0] requests\n [ 1] httpx\n > ", "blocked"),
        ("Loaded:\n1 table\n2 views\ndb> ", "idle"),
    ],
)
def test_a_prompt_like_that_of_a_repl_asks_under_a_call_for_a_number(text, state):
    assert under(LINE).print(text, wait=3).state == state
