"""Notices, windows and forms that a curses program draws by hand."""

import pytest
from trio.lowlevel import checkpoint

from golemd.drive.answer import answer
from golemd.protocol.model import Size
from tests.support.fake_target import PERSON, running
from tests.support.fake_target import outcome as outcome_of
from tests.support.stage import CYAN, PLAIN
from tests.unit.test_any_program import HIDE, KEY, SSH, under
from tests.unit.test_forms import answered
from tests.unit.test_hand_made_pages import INVERSE, PAGE


def at(y, x, text=""):
    return "".join(f"\x1b[{y + n + 1};{x + 1}H{line}" for n, line in enumerate(text.split("\n")))


def window(*rows, title=""):
    return at(8, 20, f"┌{title:─^38}┐\n" + "".join(f"│ {row:37}│\n" for row in rows) + f"└{'─' * 38}┘")


FILES = at(0, 0, "\n".join(f"file{n}.txt   {n * 37} bytes" for n in range(23)))


def shown(text, kernel=KEY, wait=4):
    return under(kernel, cols=80, rows=24).print(PAGE + text, wait=wait)


@pytest.mark.parametrize("kernel", [KEY, SSH])
@pytest.mark.parametrize("cursor", [HIDE, at(0, 0), ""])
@pytest.mark.parametrize("call", ["Press any key to continue", "[ Press Enter to start ]", "Hit any key..."])
def test_a_notice_that_waits_for_a_key_asks(kernel, cursor, call):
    for text in (FILES + window("Welcome.", "", call), at(8, 20, f"Welcome.\n\n{call}")):
        stage = shown(text + cursor, kernel)
        assert (stage.prompt.question, stage.prompt.context.strip()) == (call, "Welcome.")


@pytest.mark.parametrize(
    "text",
    [
        at(8, 20, "Screen saver\n\nPress any key to quit"),
        at(8, 20, "00:00\n\nPress Space to start"),
        at(0, 0, "Press any key to continue\n" + "~\n" * 20),
        at(8, 20, "It then says: press any key to continue"),
    ],
)
def test_a_way_out_a_clock_and_quoted_words_are_no_notice(text):
    assert shown(text + at(0, 0)).state != "blocked"


@pytest.mark.parametrize("page", ["", FILES])
@pytest.mark.parametrize("room", ["", "_" * 20, "." * 20, f"{INVERSE}{' ' * 20}{PLAIN}"])
@pytest.mark.parametrize(
    ("drawing", "y", "x", "question"),
    [
        (window("", title="File name"), 9, 22, "File name"),
        (window("Save as:", "", ""), 11, 22, "Save as:"),
        (window("", "Enter your name", "", title="Input"), 11, 22, "Enter your name"),
        (window("", "Save as:", ""), 10, 31, "Save as:"),
    ],
)
def test_a_window_asks_in_its_title_above_its_field_or_before_it(page, room, drawing, y, x, question):
    assert shown(page + drawing + at(y, x, room) + at(y, x)).prompt.question == question


@pytest.mark.parametrize(
    "text",
    [
        window("", title="Search") + at(9, 22),
        window("", title="Info") + at(9, 22, "All done"),
        window("Copying:", "") + at(10, 22, "a.txt"),
        window("Result:", "") + at(10, 22, "42"),
        window("") + at(9, 22, "Status: ok"),
        window("Results:", "", "") + at(10, 22),
        window("You:", "") + at(10, 22),
        at(4, 4, "Status:      running\nLast error:  \n\nq quits") + at(5, 17),
        at(4, 4, "Speed:   12\nScore:   0\nLevel:   1"),
        at(4, 4, "Filter:\nSearch:") + at(4, 12),
    ],
)
def test_a_cursor_that_rests_behind_a_message_or_in_a_search_asks_nothing(text):
    assert shown(text).state != "blocked"


@pytest.mark.parametrize(
    ("names", "room"),
    [(("Player 1:", "Player 2:"), ""), (("Host", "Port"), "_" * 20), (("Host", "Port"), f"{INVERSE}    {PLAIN}")],
)
def test_a_form_asks_for_the_field_that_has_the_cursor(names, room):
    stage = shown(at(4, 4, "\n\n".join(f"{name:12}{room}" for name in names)) + at(4, 16))
    assert stage.prompt.question == names[0]
    assert stage.press("ann\r").print("ann" + at(6, 16), wait=4).prompt.question == names[1]


def test_a_form_may_have_its_defaults_filled_in():
    stage = shown(at(4, 4, "Player 1:   Ann\nPlayer 2:") + at(4, 19))
    assert stage.prompt.question.startswith("Player 1:")
    assert stage.press("\x7f\x7f\x7fJo\r").print(at(4, 16, "Jo \nBob"), wait=4).prompt.question.startswith("Player 2:")


@pytest.mark.parametrize(
    ("label", "is_secret"),
    [
        ("Enter the secret, at most 128 characters: ", True),
        ("Token for example.com: ", True),
        ("Token (leave it empty to skip): ", True),
        ("Name of the secret (such as db): ", False),
        ("Path to the private key (such as id_rsa): ", False),
        ("Token limit, at most 4096: ", False),
    ],
)
def test_a_remark_may_follow_the_name_of_a_secret(label, is_secret):
    assert under(SSH).print(label, wait=4).prompt.secret is is_secret


class Described:
    """A list under a `heading`, in which {n} is the highlight's place."""

    def __init__(self, heading, labels):
        self.heading, self.labels, self.at, self.result = heading, labels, 0, None

    def rows(self):
        options = (f"{CYAN}❯ {x}{PLAIN}" if n == self.at else f"  {x}" for n, x in enumerate(self.labels))
        return [f"Took {self.result}"] if self.result else [*self.heading.format(n=self.at + 1).split("\n"), *options]

    def press(self, key):
        self.at = (self.at + {"\x1b[A": -1, "\x1b[B": 1}.get(key, 0)) % 3
        self.result = self.labels[self.at] if key == "\r" else None


@pytest.mark.parametrize(
    ("heading", "labels", "result"),
    [
        ("About option {n}\n? Which?", ("red", "green", "blue"), "blue"),
        ("? Which? ({n}/3)", ("red", "green", "blue"), "blue"),
        ("rm file{n}\n? Go on?", ("Yes", "No", "blue"), None),
        ("file{n}\nsize{n}\n? Which?", ("red", "green", "blue"), None),
        ("? Which for file{n}?", ("red", "green", "blue"), None),
    ],
)
async def test_one_row_above_a_list_that_cannot_refuse_may_follow_the_highlight(
    autojump_clock, heading, labels, result
):
    outcome = await answered(program := Described(heading, labels), "blue")
    assert (outcome, program.result) == ("confirmed" if result else "unconfirmed", result)


@pytest.mark.parametrize("cursor", [HIDE + at(0, 0), at(11, 32)])
@pytest.mark.parametrize(
    ("text", "buttons", "options"),
    [
        ("Save it?", f"{INVERSE} Yes {PLAIN}    No", ["Yes", "No"]),
        ("It was saved.", f"{INVERSE}  OK  {PLAIN}", ["OK"]),
        ("It has changed.", "(Y)es  (N)o", ["(Y)es", "(N)o"]),
        ("Save it?", "Enter: confirm   Esc: cancel", ["confirm", "cancel"]),
    ],
)
def test_a_window_with_buttons_or_keys_may_leave_its_cursor_on_them(cursor, text, buttons, options):
    stage = shown(FILES + window(text, "", "") + at(11, 30, buttons) + cursor)
    assert (stage.prompt.question, stage.prompt.options) == (text, options)


def test_enter_and_esc_are_no_options_under_a_question_that_wants_text():
    assert shown(window("Which name?", "", "Enter: confirm   Esc: cancel") + HIDE).prompt is None


def test_a_window_that_a_key_has_opened_is_a_field_only_if_it_has_one_row():
    for rows, state in ((1, "blocked"), (5, "idle")):
        assert shown(FILES).press("r").print(window(*[""] * rows, title="Rename") + at(9, 22), wait=4).state == state


def test_a_notice_that_enter_does_not_answer_has_its_key_for_an_option():
    assert shown(at(8, 20, "Welcome.\n\nPress Space to start") + HIDE).prompt.options == ["space"]


class Window:
    """It asks for a name, and then leaves its cursor behind `last_words`, on a row that curses has painted."""

    def __init__(self, last_words):
        self.last_words, self.typed = last_words, ""

    def rows(self):
        page = f"\x1b[40m{self.last_words:60}{PLAIN}" + at(0, len(self.last_words))
        dialog = window("Enter a name:", self.typed) + at(10, 22 + len(self.typed))
        return [f"\x1b[?2004l\x1b[?25h{PAGE}" + (page if self.typed.endswith("\r") else dialog)]

    def press(self, key):
        self.typed = self.typed[:-1] if key == "\x7f" else self.typed + key


@pytest.mark.parametrize(("last_words", "outcome"), [("Finished", "confirmed"), ("Invalid name", "unconfirmed")])
async def test_an_answer_is_taken_once_its_window_has_closed(autojump_clock, last_words, outcome):
    async with running(program := Window(last_words), size=Size(80, 24)) as target:
        assert await outcome_of(answer(target.driver, PERSON, ["ann"], checkpoint)) == outcome
    assert program.typed == "ann\r"


@pytest.mark.parametrize("lit", [0, 1])
@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Delete 3 files?", ["Delete", "Cancel"]),
        ("Unsaved changes:", ["Save", "Discard", "Cancel"]),
        ("Choose a side:", ["Left", "Cancel"]),
        ("Which side?", ["Left", "Right"]),
    ],
)
def test_any_buttons_may_have_the_cursor_behind_them(lit, text, labels):
    buttons = "   ".join(f"{INVERSE * (n == lit)} {label} {PLAIN}" for n, label in enumerate(labels))
    assert shown(FILES + window(text, "", "") + at(11, 24, buttons)).prompt.options == labels


def test_a_field_may_stand_above_a_lone_button():
    stage = shown(FILES + window("Enter file name:", "", "", "") + at(12, 36, f"{INVERSE}  OK  {PLAIN}") + at(10, 22))
    assert (stage.prompt.question, stage.prompt.options) == ("Enter file name:", [])


def test_a_badge_under_a_name_is_no_button():
    assert shown(window("Database health", "") + at(10, 36, f"\x1b[42m OK {PLAIN}") + HIDE).prompt is None


@pytest.mark.parametrize(
    ("call", "keys"),
    [("Press C to continue or Q to quit", ("c", "q")), ("Press Space to continue, Esc to cancel.", ("space", "esc"))],
)
def test_a_notice_offers_the_key_that_declines_too(call, keys):
    assert shown(at(8, 20, f"This erases the disk.\n\n{call}") + HIDE).snapshot.question.keys == keys
