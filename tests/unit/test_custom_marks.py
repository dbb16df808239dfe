"""Prompts whose marks, labels or neighbours are not the ones that their library draws by default."""

import msgspec
import pytest

from golemd.detect.parse.caret import find_drawn_caret
from golemd.detect.process import Process
from tests.support.fake_target import outcome, running
from tests.support.stage import CARET, CYAN, PLAIN
from tests.unit.test_any_program import EDITOR, HIDE, KEY, KEYS, LINE, SSH, under
from tests.unit.test_curses_fields import at, window
from tests.unit.test_driving import send
from tests.unit.test_hand_made_pages import INVERSE, PAGE

READLINE = msgspec.structs.replace(KEYS, watching=False)
LIST = f"  None\n{CYAN}> SQLite{PLAIN}\n  MySQL"
BOXED_YOU = "╭────────╮\n│ 🧑 You │\n╰────────╯\n"


@pytest.mark.parametrize("mark", "❯>#")
def test_a_lists_question_may_start_as_a_prompt_does(mark):
    stage = under(KEYS).print(f"{EDITOR}{mark} Database \x1b7\n{LIST}\x1b8", wait=4)
    assert stage.prompt.options == ["None", "SQLite", "MySQL"]
    assert stage.press("\x1b[B", wait=4).state == "blocked"


@pytest.mark.parametrize("mark", ["❯", "#", "*", ""])
@pytest.mark.parametrize(("words", "state"), [("Project name", "blocked"), ("My project", "idle"), ("file", "idle")])
def test_a_line_editors_first_words_ask_if_they_call_for_a_value(mark, words, state):
    assert under(KEYS).print(f"{EDITOR}{mark} {words} ", wait=4).state == state


def test_what_the_user_has_typed_above_completions_is_no_question():
    stage = under(KEYS).print(f"{EDITOR}> ", wait=4).press("use ")
    assert stage.print(f"use \x1b7\n{LIST}\x1b8", wait=4).state == "idle"


@pytest.mark.parametrize("kernel", [LINE, SSH])
@pytest.mark.parametrize("mark", ["?> ", "> "])
def test_a_bare_prompt_under_an_order_and_its_explanation_asks(kernel, mark):
    text = 'Please choose a mode:\n enter "x" for expert,\n anything else for standard.\n'
    assert under(kernel).print(text + mark, wait=4).prompt.question == "Please choose a mode:"
    assert under(kernel).print(text.replace("Please choose a", "Known") + "> ", wait=4).state == "idle"


@pytest.mark.parametrize(("status", "state"), [("Pick a branch", "blocked"), ("branches.txt", "idle")])
def test_the_order_to_choose_may_stand_in_the_status_line(status, state):
    page = f" {INVERSE} main    {PLAIN}\n  develop\n  release\x1b[20;1H{INVERSE} tool     {status}     1,  0% {PLAIN}"
    assert under(KEY).print(f"{PAGE}\x1b[?1h{page}\x1b[1;10H", wait=4).state == state


def test_the_hints_of_an_answered_question_are_not_the_next_ones():
    done = f"{CYAN}?{PLAIN} Tools (space = toggle, enter = confirm) done\n"
    text = f"{HIDE}{done}{CYAN}?{PLAIN} Create it? (Use arrow keys)\n » Yes\n   No"
    assert not under(KEYS).print(text, wait=4).prompt.multiple


@pytest.mark.parametrize(("last", "is_partial"), [("kotlin", False), ("Cancel", True)])
def test_a_logs_ellipsis_cuts_nothing_from_a_plain_choice(last, is_partial):
    text = f"{HIDE}Fetching versions...\n{CYAN}?{PLAIN} Language:\n{CYAN}❯ java{PLAIN}\n  {last}"
    assert under(KEYS).print(text, wait=4).prompt.partial is is_partial


def test_widgets_to_the_left_of_a_field_are_no_draft():
    rows = ["▔▔▔▊▔▔▔▎▊▔▔▔▔▔▔▔▔▎", f" v ▊   ▎▊ {CARET}      ▎", "▁▁▁▊▁▁▁▎▊▁▁▁▁▁▁▁▁▎"]
    page = "\n".join([f"┏{'━' * 22}┓", *(f"┃ {row} x ┃" for row in rows), f"┗{'━' * 22}┛"])
    field = under(KEYS).print(PAGE + HIDE + page, wait=4).snapshot.scene.field
    assert (field.first_row, field.text) == (2, "")


class Chat:
    """Its prompt is a `label` above the cursor or before it. Enter sends the message, or only adds a `line`."""

    def __init__(self, label, line=None):
        self.label, self.line, self.text = label, line, "\x1b[?25h" + label

    def rows(self):
        return self.text.split("\n")

    def press(self, key):
        entered = f"\nHello to you.\n{self.label}" if self.line is None else self.line
        self.text += entered if key == "\r" else key.removeprefix("\x1b[200~").removesuffix("\x1b[201~")


@pytest.mark.parametrize("label", [BOXED_YOU, "──── You ────\n", "You\n", "👤:\n"])
async def test_a_speakers_name_may_head_the_input(autojump_clock, label):
    async with running(Chat(label)) as target:
        assert target.snapshot.state == "idle"
        sent = await send(target, "hello", collect=True)
        while not sent.is_over:
            await target.next_look()
    assert sent.reply.text == "Hello to you."


@pytest.mark.parametrize(("label", "line"), [(BOXED_YOU, "\n"), ("You: ", "\n     ")])
async def test_a_message_is_not_taken_where_enter_only_adds_a_line(autojump_clock, label, line):
    async with running(Chat(label, line)) as target:
        assert await outcome(send(target, "hello")) == "unconfirmed"


@pytest.mark.parametrize(
    ("last", "state"),
    [
        ("No warranty.", "idle"),
        ("Your name", "blocked"),
        ("Type DELETE to confirm.", "working"),
        ("Type ? for help\nReady", "working"),
        ("Installing...", "working"),
        ("Run it? [y/N]\nThis cannot be undone.", "blocked"),
        ("Which branch?\n(leave empty for main)", "blocked"),
    ],
)
def test_a_line_editor_may_have_no_prompt(last, state):
    assert under(READLINE).print(f"{last}\n{EDITOR}", wait=4).state == state


def test_an_event_loop_that_takes_pastes_may_be_at_work():
    assert under(KEYS).print(f"Step one\n{EDITOR}", wait=4).state == "working"


def test_a_repls_prompt_under_the_password_that_was_entered_asks_nothing():
    stage = under(msgspec.structs.replace(LINE, echo=False)).print("Passphrase: ").press("sesame\r")
    stage.kernel = LINE
    assert stage.print("\nvault> ", wait=2).state == "idle"


@pytest.mark.parametrize("prompt", ["?- ", "| ?- "])
def test_prologs_prompt_asks_nothing(prompt):
    assert under(KEY).print(f"Welcome\n{prompt}", wait=2).state == "idle"


@pytest.mark.parametrize(
    ("note", "keys"),
    [
        ("Type the name:", ("a", "b")),
        *[
            (note, ("1", "2"))
            for note in ("Type the name or number:", "Type a new name:", "Or enter a name.", "Enter your name: Bob")
        ],
    ],
)
def test_a_numbered_list_may_want_the_name(note, keys):
    assert under(LINE).print(f"Accounts:\n  1. a\n  2. b\n{note}\nYour choice: ").snapshot.question.keys == keys


@pytest.mark.parametrize("lit", range(3))
def test_marks_that_the_highlight_underlines_are_no_check_boxes(lit):
    labels = ["○ None", "◆ Cognito", "◆ Auth0"]
    rows = (f"{CYAN}❯{PLAIN}   \x1b[4m{label}{PLAIN}" if n == lit else f"    {label}" for n, label in enumerate(labels))
    prompt = under(KEYS).print(f"{HIDE}{CYAN}?{PLAIN} Provider:\n" + "\n".join(rows), wait=4).prompt
    assert (prompt.options, prompt.multiple) == (labels, False)


@pytest.mark.parametrize(
    "text",
    [
        f"{EDITOR}> Enter your message ",
        f"Type /bye to exit.\n{EDITOR}> Your file name ",
        f"Type /quit to leave.\nChoose a model with:\n  /model NAME\n{EDITOR}> ",
    ],
)
def test_a_chat_that_greets_with_a_call_asks_nothing(text):
    assert under(KEYS).print(text, wait=4).state == "idle"


@pytest.mark.parametrize("words", ["Project name", "Enter the input file"])
def test_a_form_may_tell_how_to_leave(words):
    assert under(KEYS).print(f"Type 'exit' to cancel.\n{EDITOR}> {words} ", wait=4).state == "blocked"


def test_the_last_row_of_a_list_is_no_speaker():
    assert under(LINE).print("Who plays first?\n  computer\n  human\n", wait=4).state == "blocked"


def test_a_sentence_under_a_list_is_no_option():
    text = f"{HIDE}{CYAN}?{PLAIN} Region\n{CYAN}❯ eu{PLAIN}\n  us\n\n  It cannot be changed later."
    assert under(KEYS).print(text, wait=4).prompt.options == ["eu", "us"]


def test_a_line_editor_with_no_prompt_may_start_as_its_program_takes_over():
    stage = under(LINE).print("$ ", wait=2).press("calc\r")
    stage.kernel = msgspec.structs.replace(READLINE, foreground=(Process(("calc",)),))
    assert stage.print(f"calc\nNo warranty.\n{EDITOR}", wait=4).state == "idle"


@pytest.mark.parametrize(("icon", "state"), [("👤", "idle"), ("🔑", "blocked")])
def test_a_picture_of_a_person_is_a_chats_prompt(icon, state):
    assert under(KEYS).print(f"Welcome\n{EDITOR}{icon}: ", wait=4).state == state
    assert under(LINE).print(f"Please log in\n{icon}: ", wait=4).state == "blocked"


@pytest.mark.parametrize("y", range(3))
def test_buttons_under_one_another_are_a_list(y):
    labels = ["Game", "Utility", "Exit"]
    first, second, third = (f"< {label:30}>" for label in labels)
    page = window("Main menu", "", first, second, "", third) + at((11, 12, 14)[y], 24)
    question = under(KEYS, cols=80, rows=24).print(PAGE + page, wait=4).snapshot.question
    assert (question.text, list(question.options), question.highlighted) == ("Main menu", labels, y)


def test_the_ticks_that_a_library_repeats_above_its_list_are_no_question():
    text = f"{HIDE}{CYAN}?{PLAIN} Filter by:\nTitles\n [ ] Specs\n{CYAN}>[✔] Titles{PLAIN}\n-[x] Tags (disabled)"
    prompt = under(KEYS).print(text, wait=4).prompt
    assert (prompt.question, prompt.options, prompt.selected) == ("Filter by:", ["Specs", "Titles"], ["Titles"])


def test_a_row_of_many_fills_before_a_fields_edge_has_no_caret():
    row = "".join(f"\x1b[48;5;{n}m " for n in range(20, 60)) + f"{PLAIN} ▎ Send"
    assert find_drawn_caret(under(KEYS).print(PAGE + HIDE + row).snapshot.scene.frame) is None
