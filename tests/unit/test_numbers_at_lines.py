"""A number at a line with lettered options, where it could mean an option's place or something of the program's."""

import pytest

from tests.unit.test_any_program import LINE, under
from tests.unit.test_forms import answered
from tests.unit.test_line_defaults import Edited

FILES = "[1] a.txt\n[2] b.txt\n\nSeveral may be given.\n"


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
    outcome = await answered(program := Edited(text), "2")
    assert (outcome, program.result) == ("confirmed" if result else "refused", result)


@pytest.mark.parametrize(
    ("line", "choice", "result"),
    [
        ("Enter a number, [n]ext page, [p]revious page, [q]uit: ", "quit", "q"),
        ("Rate this answer (1-5), or [s]kip, [q]uit: ", "skip", "s"),
        ("Rate this answer (1-5), or [s]kip, [q]uit: ", "2", "2"),
        ("Keep which? (1 - 3, [a]ll, [n]one): ", "1,3", "1,3"),
        ("Showing [1-10] of 42. (n)ext, (p)rev, (q)uit: ", "quit", "q"),
        ("Showing [1-10] of 42. (n)ext, (p)rev, (q)uit: ", "2", None),
        ("Remove them (daily, 1-7)? [y/N] ", "2", "n"),
        ("Mode (5 s, or 1-2 minutes in full) [quick/full]: ", "2", "full"),
        ("Allow symbols or numbers in it? [y/N] ", "1", "y"),
        ("Sort by name or number? [name/number]: ", "2", "number"),
    ],
)
async def test_a_line_that_speaks_of_numbers_keeps_its_options(autojump_clock, line, choice, result):
    outcome = await answered(program := Edited(line), choice)
    assert (outcome, program.result) == ("confirmed" if result else "refused", result)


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
        ("Enter a number, or 'all': ", "all", None),
        ("Enter a number, or type all for each: ", "all", None),
        ("Enter number(s): ", "s", None),
        ("Enter numbers: ", "1,3", "1,3"),
        ("Enter numbers: ", "1,4", None),
        ("Enter a number (0 to go back): ", "0", "0"),
        ("Enter a number: ", "0", None),
    ],
)
async def test_a_key_of_the_program_is_not_the_start_of_a_label(autojump_clock, line, choice, result):
    outcome = await answered(program := Edited(f"1) web\n2) all-in-one\n3) R\n{line}"), choice)
    assert (outcome, program.result) == ("confirmed" if result else "refused", result)


@pytest.mark.parametrize(
    ("text", "choice", "result"),
    [
        ("1) debug build\n2) release build\nEnter a number (default: release): ", "release", "2"),
        ("1) Asia (Tokyo)\n2) Europe (Paris)\nChoice [Europe]: ", "Europe", "2"),
        ("1) Start\n2) Quit\nEnter a number (q to quit): ", "q", "2"),
        ("1) Rust\n2) C compiler\nChoice: ", "c", "2"),
        ("1) Yes, go on\n2) No, stop\nChoice (1/2, y/n): ", "n", "2"),
        ("Install (1=full install, 2=minimal install) [1]: ", "minimal", "2"),
        ("1) speed\n2) quality\nEnter a number or 'quit': ", "q", None),
        ("1) Start\n2) Quit\nA number, or (q)uit: ", "q", "2"),
        ("1) Start\n2) Back\nChoice (b to go back): ", "b", "2"),
        ("Prefix for the name (letters, digits): ", "bob", "bob"),
        ("Protocol for the host (http, ssh): ", "2", "ssh"),
        ("1) Delete it\n2) Keep it\nDelete it? Choose 1-2, or d for the diff: ", "d", None),
        ("1) Start it\n2) Logs\nHow to start? [1-2, s=skip]: ", "s", None),
        ("1) foo\n2) bar\n(a)llow all, (d)eny all, (q)uit: ", "2", None),
        ("10) foo\n2) bar\n[k]ill all, [s]kip, [q]uit: ", "2", None),
        ("1) foo\n2) bar\nInstall all, or a number from the list (y/n)? ", "2", None),
        ("1) foo\n2) bar\nUpgrade all [y/n] or pick (1-2): ", "2", None),
        ("Enter a number or name, [a]ll, [n]one: ", "foo", "foo"),
        ("1) Fargo\n2) No Country\nSelect a number, (n)ext page or (q)uit: ", "n", None),
    ],
)
async def test_a_line_may_name_one_of_its_own_options(autojump_clock, text, choice, result):
    outcome = await answered(program := Edited(text), choice)
    assert (outcome, program.result) == ("confirmed" if result else "refused", result)


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("Enter path to input file (csv, json): ", []),
        ("Name of the project (lowercase, hyphens): ", []),
        ("Protocol for the host (http, ssh): ", ["http", "ssh"]),
        ("Region [ny]: ", []),
        ("Host type (web, db): ", ["web", "db"]),
    ],
)
def test_words_in_brackets_are_a_remark_if_the_label_is_about_a_value(line, options):
    assert under(LINE).print(line).prompt.options == options


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (":: Select a fruit\n  1 apple\n  2 pear\n> ", ["apple", "pear"]),
        ("0 a.txt\n1 b.txt\nWhat file to restore [0..1]: ", ["a.txt", "b.txt"]),
        ("1 error\n2 warnings\nChoice: ", []),
        ("1 error\n2 warnings\nLevel [1-5]: ", []),
        ("Select a size\n1 GB\n4 GB\nSize: ", []),
    ],
)
def test_rows_with_bare_numbers_are_options_under_an_order_or_above_their_range(text, options):
    assert under(LINE).print(text, wait=3).prompt.options == options


async def test_a_key_that_was_not_read_is_not_the_start_of_a_label(autojump_clock):
    program = Edited("[A]pply, [U]se as-is, as [T]racks, a[B]ort? ")
    assert (await answered(program, "a"), program.result) == ("confirmed", "a")


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("2 aur/foo-git\n1 extra/foo\n==> Packages to install (eg: 1 2 3, 1-3)\n==> ", "blocked"),
        ("Choose a number from below.\n 1 / Owner only\n   (private)\n 2 / All\n   (public)\nacl> ", "blocked"),
        ("Enter package # to add\n [ 0] requests\n [ 1] httpx\n > ", "blocked"),
        ("1) foo\n2) bar\nEnter a number (q to quit)\n> ", "blocked"),
        ("1. What is it?\n2. Who made it?\nType a number or a question, or quit.\n> ", "idle"),
        ("Loaded:\n1 table\n2 views\ndb> ", "idle"),
        ("Try:\n1. Sum it up\n2. Find a bug\nType a number to run one, or ask anything.\n> ", "idle"),
        ("2 plugins loaded\n14 commands\nType line numbers to jump.\ndbg> ", "idle"),
    ],
)
def test_a_prompt_like_that_of_a_repl_asks_under_a_call_for_a_number(text, state):
    assert under(LINE).print(text, wait=3).state == state
