"""Questions on a line that hold a default as text to edit, or may take one key and no Enter."""

import pytest
from msgspec.structs import replace
from trio.lowlevel import checkpoint

from golemd.detect.process import Process
from golemd.drive.answer import answer
from tests.support.fake_target import PERSON, outcome, running
from tests.support.stage import CARET, GREY, PLAIN
from tests.unit.test_any_program import EDITOR, HIDE, KEY, KEYS, LINE, SSH, under
from tests.unit.test_forms import answered


class Edited:
    """A line editor that starts with a default."""

    def __init__(self, question, default=""):
        self.question, self.typed, self.result = question, default, None

    def rows(self):
        return ["Thank you"] if self.result else f"\x1b[?25h{self.question}{self.typed}".split("\n")

    def press(self, key):
        key = key.removeprefix("\x1b[200~").removesuffix("\x1b[201~")
        self.result = self.typed if key == "\r" else None
        self.typed = "" if key == "\x15" else self.typed[:-1] if key == "\x7f" else self.typed + key.strip("\r")


@pytest.mark.parametrize(
    ("question", "default", "choice", "result"),
    [
        ("Install? [Y/n] ", "Y", "no", "n"),
        ("Install? [y/n]: ", "n", "n", "n"),
        ("Install? [yes/no] ", "yes", "No", "no"),
        ("1) UDP\n2) TCP\nProtocol [1-2]: ", "1", "TCP", "2"),
        ("1. Apple  2. Pear\n\nWhich do you want? ", "1", "Pear", "2"),
    ],
)
async def test_an_option_replaces_the_default_that_stands_at_its_line(
    autojump_clock, question, default, choice, result
):
    assert (await answered(program := Edited(question, default), choice), program.result) == ("confirmed", result)


class Drawn(Edited):
    """It draws its own caret, and breaks its line itself."""

    def rows(self):
        line = self.question + self.typed
        rows = [line[start : start + 60] for start in range(0, len(line) + 1, 60)]
        return ["Thank you"] if self.result else [*(HIDE + row for row in rows[:-1]), HIDE + rows[-1] + CARET]


@pytest.mark.parametrize(("default", "result"), [("alice", "bob"), ("some words " * 5 + "more", None)])
async def test_nothing_is_left_of_a_default_before_a_drawn_caret(autojump_clock, default, result):
    outcome = await answered(program := Drawn("? Name: ", default), "bob")
    assert (outcome == "confirmed", program.result) == (bool(result), result)


class OneKey:
    """It echoes one key, pauses, and later gives whatever else has come to its next question."""

    def __init__(self):
        self.key, self.ahead = "", ""

    def rows(self):
        return [f"\x1b[?25hGo on? [y/N] {self.key}"]

    def press(self, key):
        if self.key:
            self.ahead = self.ahead[:-1] if key == "\x7f" else self.ahead + key
        self.key = self.key or key


async def relayed(program, choice):
    async with running(program) as target:
        target.kernel = SSH
        target.look()
        return await outcome(answer(target.driver, PERSON, [choice], checkpoint))


async def test_behind_a_relay_a_key_that_cannot_be_erased_gets_no_enter(autojump_clock):
    await relayed(program := OneKey(), "yes")
    assert (program.key, program.ahead) == ("y", "")


async def test_behind_a_relay_a_key_that_can_be_erased_is_typed_again_with_enter(autojump_clock):
    assert (await relayed(program := Edited("Go on? [y/N] "), "yes"), program.result) == ("confirmed", "y")


def test_an_underlined_question_with_its_default_is_no_highlighted_option():
    prompt = under(KEYS).print(f"{EDITOR}Some words.\n\n\x1b[4mWhich do you want? {PLAIN}alice", wait=3).prompt
    assert (prompt.question, prompt.options) == ("Which do you want? alice", [])


def test_a_default_may_stand_before_a_drawn_caret():
    assert under(KEYS).print(f"{HIDE}Which one? alice{CARET}\n", wait=3).state == "blocked"


@pytest.mark.parametrize(
    ("kernel", "text"), [(LINE, "1) Apple   2) Pear\n?# "), (KEY, "Which fruit?\n [ 0] Apple\n [ 1] Pear\n > ")]
)
def test_a_mark_like_a_shells_asks_under_its_list(kernel, text):
    assert under(kernel).print(text, wait=3).prompt.options == ["Apple", "Pear"]


@pytest.mark.parametrize(("first", "state"), [("Go on? ", "blocked"), ("db> ", "idle")])
def test_a_step_that_an_answer_leads_to_asks_under_its_list(first, state):
    stage = under(LINE).print(first, wait=3).press("2\r")
    assert stage.print("2\n  1: a.txt\n  2: b.txt\nUpdate>> ", wait=3).state == state


@pytest.mark.parametrize(
    ("question", "text", "result"),
    [
        ("Press Enter to continue or Ctrl-C to abort: ", "abort", None),
        ("Press Enter to continue or Ctrl-C to abort: ", "no", None),
        ("Press Enter to continue or Ctrl-C to abort: ", "Ctrl-C", None),
        ("Press Enter to continue or Ctrl-C to abort: ", "ok", "ok"),
        ("Press Enter to continue, or type abort: ", "abort", "abort"),
        ("Press Enter to continue, anything else to stop: ", "stop", "stop"),
        ("Press Enter to continue, or any other key to abort: ", "no", "no"),
        ("Telemetry? Press Enter to accept the default (yes): ", "no", "no"),
        ("It drops the database (press Enter to continue, Ctrl-C to abort): ", "abort", None),
        ("Anything else is reset to default. Press Enter to continue: ", "no", None),
        ("Reason: ", "no", "no"),
    ],
)
async def test_a_refusal_is_not_typed_where_any_line_goes_on(autojump_clock, question, text, result):
    outcome = await answered(program := Edited(EDITOR + question), text)
    assert (outcome, program.result) == ("confirmed" if result else "refused", result)


async def test_a_slider_takes_no_text(autojump_clock):
    program = Edited("Volume --o-- 5\n(Use ←/→ arrow keys, press Enter to select)")
    assert (await answered(program, "7"), program.typed) == ("refused", "")


@pytest.mark.parametrize(("program", "state"), [("bash", "blocked"), ("node", "idle")])
def test_a_scripts_line_editor_may_hold_a_default_of_several_words(program, state):
    kernel = replace(KEYS, foreground=(Process((program, "install")),))
    assert under(kernel).print(f"{EDITOR}Location: My Cool App", wait=3).state == state


class Previewing(Edited):
    """It says what a key means before its list of keys, on a new row, and waits for Enter."""

    def rows(self):
        preview = "\r\n>> Show the diff" * bool(self.typed)
        return ["Thank you"] if self.result else [f"\x1b[?2004l{HIDE}? Conflict:{preview} (yadXh) {self.typed}"]


async def test_a_key_whose_meaning_is_only_shown_is_not_yet_an_answer(autojump_clock):
    assert (await answered(program := Previewing(""), "d"), program.result) == ("unconfirmed", None)


class WrappedDefault(Edited):
    """A library whose placeholder runs on to a second row, where it leaves the cursor."""

    def rows(self):
        asked = f"\x1b[?2004l\x1b[?25h? \x1b[1mThe short description of it:{PLAIN} "
        placeholder = [f"{asked}\x1b[2m(An example that was made by {PLAIN}", f"\x1b[2ma tool.){PLAIN}\x1b[3G"]
        return ["Thank you"] if self.result else [asked + self.typed] if self.typed else placeholder


async def test_an_answer_may_take_fewer_rows_than_the_default_that_it_replaces(autojump_clock):
    assert (await answered(program := WrappedDefault(""), "A block"), program.result) == ("confirmed", "A block")


class Placeholder:
    def __init__(self):
        self.typed = ""

    def rows(self):
        field = f"? Name › {self.typed or f'{GREY}demo{PLAIN}'}"
        return ["\x1b[?2004l\x1b[?25h" + ("Done\r\n" if self.typed.endswith("\r") else field)]

    def press(self, key):
        self.typed = self.typed[:-1] if key == "\x7f" else self.typed + key


async def test_an_answer_may_equal_the_placeholder_before_the_cursor(autojump_clock):
    assert (await answered(program := Placeholder(), "demo"), program.typed) == ("confirmed", "demo\r")


class Prefilled(Placeholder):
    def __init__(self, default):
        self.typed = default

    def rows(self):
        return ["\x1b[?2004l\x1b[?25h" + ("Done\r\n" if self.typed.endswith("\r") else f"[?] Value: {self.typed}")]


@pytest.mark.parametrize("default", ["80%", "Ada <ada@example.com>", "C#", "5$"])
async def test_a_default_that_ends_as_a_prompt_does_is_erased_too(autojump_clock, default):
    assert (await answered(program := Prefilled(default), "new"), program.typed) == ("confirmed", "new\r")


def test_a_dim_default_may_have_blanks_after_its_commas():
    assert under(KEYS).print(f"? Tags: {GREY}(a, b){PLAIN} ", wait=4).prompt.options == []
