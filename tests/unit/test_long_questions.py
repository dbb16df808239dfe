"""Questions that take several rows, or whose answer is typed somewhere else than behind them."""

import pytest
from trio.lowlevel import checkpoint

from golemd.drive.answer import answer
from tests.support.fake_target import PERSON, outcome, running
from tests.support.stage import CARET, CYAN, GREY, PLAIN
from tests.unit.test_any_program import EDITOR, HIDE, KEY, KEYS, LINE, SSH, under
from tests.unit.test_forms import answered
from tests.unit.test_rare_shapes import TMUX

BOLD, MARK = "\x1b[1m", f"{CYAN}?{PLAIN}"
START, END = "Some files in the folder that you chose would be", "overwritten. Go on anyway?"


@pytest.mark.parametrize("lag", ["", "\x1b[4D"])
def test_a_question_that_its_library_wraps_at_a_blank_is_read_whole(lag):
    prompt = under(KEYS).print(f"{MARK} {BOLD}{START} \n{END}{PLAIN} {GREY}(Y/n) {PLAIN}{lag}").prompt
    assert (prompt.question, prompt.options) == (f"{START} {END} (Y/n)", ["Y", "n"])


def test_a_hidden_cursor_in_the_first_row_does_not_end_the_question():
    prompt = under(KEYS).print(f"{HIDE}{MARK} {BOLD}It builds two.\nGo on?{PLAIN} {GREY}(y/N){PLAIN}\x1b[A").prompt
    assert (prompt.question, prompt.options) == ("It builds two. Go on? (y/N)", ["y", "N"])


def test_an_answered_question_does_not_join_the_next_line():
    prompt = under(KEYS).print(f"{MARK} {BOLD}Name{PLAIN} {CYAN}shop{PLAIN}\n{BOLD}Go on?{PLAIN} (y/N) ").prompt
    assert prompt.question == "Go on? (y/N)"


@pytest.mark.parametrize("rest", [f"│  {END}", END])
def test_a_question_that_wraps_above_its_field_is_not_taken_for_typed_text(rest):
    stage = under(KEYS).print(f"{HIDE}◆  {START}\n{rest}\n│  {CARET}\n└\n")
    assert (stage.prompt.question, stage.snapshot.composer.typed) == (f"{START} {END}", "")


@pytest.mark.parametrize("kernel", [KEYS, KEY, SSH])
@pytest.mark.parametrize(
    "drawing",
    [
        f"  \x1b[7m dir {PLAIN}  Project folder?\n         {GREY}./app{PLAIN}\x1b[5D",
        f"  {BOLD}app{PLAIN}    Project folder:\n         ",
        f"{MARK} {BOLD}Project folder:{PLAIN}\n (0) ",
        f"{MARK} {BOLD}Project folder:{PLAIN}\n {GREY}[80 more allowed]{PLAIN}\n ",
        f"{HIDE}? Project folder ›\n\nenter confirm • esc quit\r",
        f"{HIDE}{CYAN}▲{PLAIN}  Project folder\n│  b█\n└  {CYAN}Not allowed{PLAIN}\n",
        f"{HIDE}◆  Project folder\n│  ./█\n└\n",
        f"{HIDE}◆  Project folder\n│  ./app\n└\n",
        f"{HIDE}{CYAN}✔{PLAIN} {BOLD}Project folder:{PLAIN} █/app\n",
        f"{HIDE}╭{'─' * 20}╮\n│ {BOLD}Project folder:{PLAIN}    │\n│ {CARET}{' ' * 18}│\n╰{'─' * 20}╯\n",
    ],
)
def test_a_field_is_found_under_or_behind_its_question(kernel, drawing):
    prompt = under(kernel).print(drawing, wait=3).prompt
    assert ("Project folder" in prompt.question, prompt.options) == (True, [])


@pytest.mark.parametrize(
    "drawing",
    [
        f"  {BOLD}app{PLAIN}    Installing packages\n         ",
        "  app    Project folder\n         ",
        f"  {BOLD}app{PLAIN}    Project folder\n",
        f"{HIDE}{MARK} {BOLD}Project folder:{PLAIN} {CYAN}app{PLAIN}\n{GREY}(this takes a while){PLAIN}\n",
        f"{HIDE}Copied: █▓░░░░ of all\n",
    ],
)
def test_output_that_only_resembles_such_a_field_asks_nothing(drawing):
    assert "blocked" not in under(KEYS).print(drawing, wait=5).states


def test_a_count_of_characters_is_no_part_of_the_answer_but_a_default_stays():
    stage = under(KEYS).print(f"{MARK} {BOLD}Subject:{PLAIN}\n (0) ")
    asked = stage.prompt.id
    assert (stage.press("fix").print("\r (3) fix").snapshot.composer.content, stage.prompt.id) == ("fix", asked)
    assert under(KEYS).print(f"{MARK} {BOLD}Port:{PLAIN}\n (80) ").snapshot.composer.content == "(80)"


@pytest.mark.parametrize("kernel", [KEYS, SSH])
def test_a_question_is_read_after_one_that_took_a_single_key(kernel):
    stage = under(kernel).print(f"{EDITOR}{MARK} {BOLD}Use the defaults?{PLAIN} (Y/n) ")
    stage.press("n").print(f"\x1b[6D\x1b[K{CYAN}No{PLAIN}\n{MARK} {BOLD}Project name {PLAIN}", wait=3)
    assert (stage.prompt.question, stage.snapshot.draft) == ("Project name", "")


def test_a_key_that_waits_in_a_line_is_not_forgotten_when_more_is_printed():
    stage = under(LINE).print("Name: ").press("a").print("a\nwarning: slow disk\nName: ")
    assert stage.snapshot.keyboard.line == "a"


def test_a_question_that_is_ticked_off_asks_no_more():
    assert "blocked" not in under(KEYS).print("✔ Install it? (y/N) · false\n", wait=5).states


@pytest.mark.parametrize("kernel", [KEYS, SSH])
@pytest.mark.parametrize(("reply", "state"), [(f"{GREY}(Y/n){PLAIN}", "blocked"), (f"{CYAN}Yes{PLAIN}", "working")])
def test_a_library_may_ask_under_a_list_of_tasks_whose_spinner_turns(kernel, reply, state):
    stage = under(kernel)
    for glyph in "⠋⠙⠹⠸⠼⠴" * 6:
        stage.print(f"{HIDE}\x1b[H{glyph} Publish\n◼ Push tags\n\n{MARK} {BOLD}Publish now?{PLAIN} {reply}\n", 0.1)
    assert stage.state == state


@pytest.mark.parametrize("drawing", ["Start over [Y/n] ", "Start over? Y/n\n", f"Start over\n{CYAN}● Yes{PLAIN}  ○ No"])
def test_yes_or_no_is_a_question_through_a_relay_although_the_cursor_is_hidden(drawing):
    assert "Start over" in under(SSH).print(HIDE + drawing, wait=3).prompt.question


def test_a_default_that_comes_back_under_another_question_is_no_chat():
    stage = under(LINE).print("What is your name?\n  [Unknown]:  ").press("Ann\r")
    assert stage.print("Ann\nWhich city do you live in?\n  [Unknown]:  ").prompt.question.startswith("Which city")


def test_an_earlier_answer_is_not_the_question_of_a_list():
    assert under(LINE).print("#? 7\nPlease select a zone.\n1) East\n2) West\n#? ").prompt.question == (
        "Please select a zone."
    )


@pytest.mark.parametrize("line", ["Where should it go? [./my-app]: ", "Where? [../app]: ", "Delay (0.1, 0.5) [0.5]: "])
def test_a_path_or_a_figure_in_brackets_is_no_option(line):
    assert under(LINE).print(line).prompt.options == []


@pytest.mark.parametrize(
    "drawing",
    [
        f"{HIDE}Progress: █--------- 10%",
        f"{CYAN}INFO{PLAIN}  The schema is up to date\n      ",
        f"{HIDE}{MARK} {BOLD}Password{PLAIN} {GREY}[hidden]{PLAIN}\n",
        f"{HIDE}? Need help with the server?\npress h to show help, q to quit\n",
    ],
)
def test_paused_output_behind_a_relay_is_no_field(drawing):
    assert "blocked" not in under(SSH).print(drawing, wait=5).states


def test_a_question_may_follow_a_tick_on_its_row():
    assert under(SSH).print("✔ Built. Deploy now? (y/n)\n", wait=3).prompt.options == ["y", "n"]


class Confirms:
    """Two questions with a hidden cursor. One key answers each, and so does Enter."""

    def __init__(self, keeps_first):
        self.keeps_first, self.keys = keeps_first, []

    def rows(self):
        if not self.keys:
            return ["\x1b[?2004l? Use Jest? › (Y/n)"]
        return ["\x1b[?2004l✔ Use Jest? … no"] * self.keeps_first + [
            "\x1b[?2004l? Run many nodes in any tidy way? › (y/N)"
        ]

    def press(self, key):
        self.keys.append(key)


@pytest.mark.parametrize("keeps_first", [True, False])
@pytest.mark.parametrize("choice", ["no", "yes"])
async def test_no_enter_follows_a_key_whose_letter_is_in_the_next_question(autojump_clock, keeps_first, choice):
    assert (await answered(program := Confirms(keeps_first), choice), program.keys) == ("confirmed", [choice[0]])


def test_a_default_in_brackets_after_lettered_options_is_none_of_them():
    assert under(LINE).print("Run it? [e]dit, [y]es, [n]o (y): ").prompt.options == ["[e]dit", "[y]es", "[n]o"]


class OneKey:
    """A script behind a relay that reads one key at each of its questions, and echoes it."""

    def __init__(self, question, then):
        self.question, self.then, self.keys = question, then, []

    def rows(self):
        return ("\x1b[?25h\x1b[?2004l" + self.question + "".join(key + self.then for key in self.keys)).split("\n")

    def press(self, key):
        self.keys.append(key)


@pytest.mark.parametrize(
    ("question", "then"),
    [
        ("Delete a? [y/N] ", "\n"),
        ("Delete a? [y/N] ", "\nDelete a? [y/N] "),
        ("Delete a? [y/N] ", "Delete b? [Y/n] "),
        ("Grade (a-z): ", "\nGrade (a-z): "),
        ("Grade (a-z): ", "Grade (a-z): "),
    ],
)
async def test_nothing_follows_an_echoed_key_once_the_program_has_printed_past_it(autojump_clock, question, then):
    async with running(program := OneKey(question, then)) as target:
        target.kernel = SSH
        result = await outcome(answer(target.driver, PERSON, ["n"], checkpoint))
    assert program.keys == ["n"]
    assert result == "confirmed" or "\n" not in then  # on the same row, the next question may pass for the first


async def test_no_enter_follows_a_key_that_has_scrolled_up_in_a_pane(autojump_clock):
    program = OneKey("Delete a? [y/N] ", "\n")
    rows = program.rows
    program.rows = lambda: ["\x1b[?1049h\x1b[2J\x1b[H" + "\r\n".join([*"x" * 19, *rows()][-19:])]
    async with running(program) as target:
        target.kernel = TMUX
        assert (await outcome(answer(target.driver, PERSON, ["n"], checkpoint)), program.keys) == ("confirmed", ["n"])
