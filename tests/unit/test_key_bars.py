"""Pages with two rows of keys at their foot, as alpine and pico draw them."""

import pytest
from msgspec.structs import replace

from golemd.detect.process import Process
from tests.support.stage import PLAIN
from tests.unit.test_any_program import HIDE, KEYS, SSH, under

ANSWERS = ("Y [Yes]", "N No,^C Cancel")
EVERYDAY = ("? Help,P Prev,R Notes", "O Other,N Next,Y Print")


def page(line, bar, body="MAIN MENU\n\n  C  Compose\n  Q  Quit", cursor=None):
    cells = ((cell.split(" ", 1) for cell in row.split(",")) for row in bar)
    rows = ("".join(f"\x1b[7m{key}{PLAIN} {label:14}" for key, label in row) for row in cells)
    return f"\x1b[?1049h{body}\x1b[19H{next(rows)}\x1b[20H{next(rows)}\x1b[18H{line}{cursor or ''}"


@pytest.mark.parametrize("kernel", [KEYS, SSH])
@pytest.mark.parametrize("line", ["Send it? ", 'Save it (ANSWERING "No" WILL DESTROY CHANGES) ? '])
def test_a_question_over_its_answers_takes_one_key(kernel, line):
    question = under(kernel).print(page(line, ANSWERS), wait=3).snapshot.question
    assert (question.text, question.options, question.keys) == (line.strip(), ("Yes", "No"), ("y", "n"))
    assert question.takes_one_key and question.partial


@pytest.mark.parametrize(
    "text",
    [
        page("Are you coming?", EVERYDAY),
        page("Are you coming?", ANSWERS, cursor="\x1b[H"),
        page("3 of 9 flagged", ANSWERS),
        page("Are you coming?", ANSWERS).replace("\x1b[7m", ""),
        page("Are you coming?", ANSWERS).removeprefix("\x1b[?1049h"),
        page("Are you coming?", ("Y Yes", "12:00 No mail")),
    ],
)
def test_a_row_that_only_stands_over_keys_is_not_answered_with_them(text):
    prompt = under(KEYS).print(text, wait=3).prompt
    assert not (prompt and prompt.options)


def test_an_editor_that_asks_on_leaving_stays_idle():
    kernel = replace(KEYS, foreground=(Process(("nano",)),))
    assert under(kernel).print(page("Save it? ", ANSWERS), wait=12).states == ["idle"]


@pytest.mark.parametrize("kernel", [KEYS, SSH])
@pytest.mark.parametrize("bell", ["", "\a"])
def test_a_page_at_rest_does_not_ring(kernel, bell):
    assert under(kernel).print(HIDE + page("[No new mail]", EVERYDAY, cursor="\r") + bell, wait=30).states == []


@pytest.mark.parametrize(
    "text",
    [
        page("", EVERYDAY) + "\x1b]9;New mail\a",
        page("Password: ", EVERYDAY) + "\a",
        page("Folder to open ", EVERYDAY) + "\a",
        page("", EVERYDAY, body="Trust this certificate?\n\nIt has expired.") + "\a",
        page("", ("? Help,A Accept,R Reject", "O Other,N Next,D Details")) + "\a",
        page("", ("? Help", "R Retry,S Skip")) + "\a",
        page("[Write failed]", ("? Help,R Retry,S Skip", "A Abort,O Other,D Details")) + "\a",
        page("[Signed out]", EVERYDAY, body="User name: ", cursor="\x1b[1;12H") + "\a",
        HIDE + page("[Press Enter to retry]", EVERYDAY) + "\a",
        HIDE + page("[Key changed]", EVERYDAY, body="Trust it (y/n)") + "\a",
        HIDE + page("[Conflict]", EVERYDAY, body="Choose which side to keep") + "\a",
        HIDE + page("Save as: notes.txt", EVERYDAY) + "\a",
        HIDE + page("", EVERYDAY, body="Target disk\n\n> sda\n  sdb") + "\a",
    ],
)
def test_a_page_that_may_want_something_still_rings(text):
    assert under(KEYS).print(text, wait=3).state == "blocked"


def test_a_call_for_a_key_far_above_the_bar_rings_without_a_bell():
    text = HIDE + page("", EVERYDAY, body="The disk is full.\n\nPress any key to continue")
    assert under(KEYS).print(text, wait=30).state == "blocked"
