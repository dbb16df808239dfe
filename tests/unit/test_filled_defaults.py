"""Questions whose line does not end as one does, each beside a look-alike that asks nothing."""

import pytest

from golemd.detect.process import KernelView, Process
from tests.support.stage import CARET, CYAN, GREY, PLAIN, RED
from tests.unit.test_any_program import EDITOR, HIDE, KEYS, LINE, SSH, under
from tests.unit.test_forms import answered

PAGE, BOLD = "\x1b[?1049h\x1b[?1h", "\x1b[1m"
SHELL = KernelView(canonical=False, echo=False, reading=False, selecting=True, foreground=(Process(("bash",)),))
TOOL = KernelView(canonical=False, echo=False, reading=True, foreground=(Process(("tool", "a")),))


@pytest.mark.parametrize(
    ("kernel", "line", "asks"),
    [
        (KEYS, EDITOR + "Version: 1.0.0", True),
        (KEYS, "package name: demo", True),
        (KEYS, "Where should it go? ./my-app", True),
        (SSH, EDITOR + "Commit message: Fix the login page", True),
        (KEYS, "Version: 1.0.0", False),
        (SSH, "File name: a.txt", False),
        (KEYS, "Copying the file name: a.txt", False),
        (KEYS, EDITOR + "You: hello", False),
        (KEYS, EDITOR + "Host name: prod ❯", False),
        (KEYS, EDITOR + "Status: up to date", False),
        (KEYS, f"> {BOLD}Project{PLAIN} {GREY}(demo){PLAIN} ", True),
        (KEYS, f"{EDITOR} {BOLD}Project{PLAIN} {CYAN}demo{PLAIN}", True),
        (KEYS, f"{EDITOR} {BOLD}Project{PLAIN} demo", False),
        (KEYS, f"{BOLD}Building{PLAIN} {CYAN}demo{PLAIN}", False),
        (KEYS, f"{HIDE}Project name?\n> demo{CARET}", True),
        (KEYS, f"{HIDE}Welcome\n> demo{CARET}", False),
        (SHELL, EDITOR + "host name: ls", False),
    ],
)
def test_a_default_may_be_filled_in_behind_the_label(kernel, line, asks):
    assert (under(kernel).print(line, wait=3).state == "blocked") == asks


def test_a_question_may_wrap_in_a_plain_remark_before_its_default():
    first = f"{CYAN}?{PLAIN} \x1b[1mWhich version?{PLAIN} If it is left out, the one in the project's"
    prompt = under(KEYS).print(f"{EDITOR}{first}\n file is used {CYAN}1.0{PLAIN}", wait=2).prompt
    assert prompt.question.startswith("Which version? If it is left out")


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("Enter a name for your project (letters, digits, underscore): ", []),
        ("Host type (web, db): ", ["web", "db"]),
        ("Username (letters, digits): ", []),
        ("Choose a new role (admin, guest): ", ["admin", "guest"]),
        ("Enter a level (debug, info, error): ", ["debug", "info", "error"]),
        ("Enter a new name? (y, n): ", ["y", "n"]),
    ],
)
def test_the_rules_for_a_value_are_not_its_options(line, options):
    assert under(LINE).print(line).prompt.options == options


@pytest.mark.parametrize(("key", "row", "state"), [("g", 18, "blocked"), ("g", 9, "idle"), ("", 18, "idle")])
def test_a_label_asks_if_a_key_opens_it_at_the_foot_of_a_page(key, row, state):
    page = f"{PAGE}Notes\x1b[19HArrows move\nH)elp Q)uit\x1b[{row}HJump to: "
    assert (under(TOOL).press(key) if key else under(TOOL)).print(page, wait=3).state == state


@pytest.mark.parametrize(("style", "options"), [("\x1b[7m", ["y", "n"]), ("", None)])
def test_an_editor_may_ask_under_its_status_line_and_leave_the_cursor_in_the_text(style, options):
    page = f"{PAGE}hello\x1b[19H{style}{'a.txt':<60}{PLAIN}\x1b[20HSave file a.txt? (y or n)\x1b[H"
    prompt = under(TOOL).print(page, wait=3).prompt
    assert (prompt and prompt.options) == options


@pytest.mark.parametrize(("line", "state"), [("Enter your reply: Hello", "blocked"), ("Type check: 3 ok", "working")])
def test_another_thread_may_print_behind_the_prompt(line, state):
    kernel = KernelView(canonical=True, echo=True, reading=True, on_the_side=True)
    assert under(kernel).print(line + "\n", wait=3).state == state


@pytest.mark.parametrize(("error", "counts"), [("Error code: 401 - bad key", True), ("Error: size: 512 MB", False)])
def test_only_a_failed_request_is_the_error_of_a_program_that_may_be_no_agent(error, counts):
    kernel = KernelView(canonical=True, echo=True, reading=True, foreground=(Process(("tool", "a")),))
    stage = under(kernel).print("gpt-4o ➤ ", wait=2).press("hello\r")
    assert stage.print(f"hello\n{RED}{error}{PLAIN}\ngpt-4o ➤ ", wait=3).snapshot.status.error == (
        error if counts else None
    )


def test_a_verb_may_stand_before_each_marked_letter():
    prompt = under(LINE).print("(R)eject, accept (t)emporarily or accept (p)ermanently? ").prompt
    assert prompt.options == ["(R)eject", "(t)emporarily", "(p)ermanently"]


@pytest.mark.parametrize("line", ["Country name [AU]:", "Type the name of the app to confirm (shop) > "])
def test_a_label_needs_no_blank_and_an_order_may_end_in_an_arrow(line):
    assert under(KEYS).print(line, wait=3).prompt.question == line.strip()


class ManyLines:
    """A line editor in which Enter adds a line."""

    def __init__(self):
        self.text = ""

    def rows(self):
        return f"{EDITOR}\x1b[?25hNotes: {self.text}".replace("\r", "\n       ").split("\n")

    def press(self, key):
        key = key.removeprefix("\x1b[200~").removesuffix("\x1b[201~")
        self.text = self.text[:-1] if key == "\x7f" else self.text + key


async def test_an_answer_is_not_done_where_enter_only_adds_a_line(autojump_clock):
    assert (await answered(program := ManyLines(), "blog"), program.text) == ("unconfirmed", "blog\r")


@pytest.mark.parametrize("label", ["? Your name? › ", "? Your name: ", "Name of the app? "])
@pytest.mark.parametrize("default", ["app", "My first app"])
def test_erasing_a_default_raises_no_new_prompt(label, default):
    stage = under(KEYS).print(f"\x1b[?2004h{label}{default}", wait=3)
    asked = stage.prompt
    for _ in default:
        stage.press("\x7f").print("\b \b", wait=0.5)
    assert asked and stage.states == ["blocked"] and stage.prompt == asked
