"""The forms that a question takes on a line, above a prompt and in a box, and what only looks like one."""

import pytest

from golemctl.output import describe_options
from golemd.detect.process import KernelView, Process
from golemd.drive.choice import matching_options
from tests.support.stage import BOX, CARET, CYAN, GREY, PLAIN, RED
from tests.unit.test_any_program import EDITOR, HIDE, KEY, KEYS, LINE, SPINNER, SSH, under


@pytest.mark.parametrize("kernel", [LINE, KEY, KEYS, SSH])
@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Plan:\n1. build\n2. ship\nProceed? [y/N] ", ["y", "N"]),
        ("[i] found 3\n[w] 1 is old\nProceed? [y/N] ", ["y", "N"]),
        ("e) Edit\nn) New\nq) Quit\ne/n/q> ", ["Edit", "New", "Quit"]),
        ("y) Yes\nn) No\ny/n> ", ["Yes", "No"]),
        ("   (1) RSA\n   (4) DSA\n  (14) Card\nYour selection? ", ["RSA", "DSA", "Card"]),
        ("1) Start\n2) Stop\nq) Quit\nChoice: ", ["Start", "Stop", "Quit"]),
        ("Which?\n  [0] dev\n  [1] prod\n > ", ["dev", "prod"]),
        (" Name of the entity:\n > ", []),
        ("Packages to leave out: (such as 1 2)\n==> ", []),
        ("Accept the terms? [yes|no]\n>>> ", ["yes", "no"]),
        ("Allow this? [y/n/t]:\n\n> ", ["y", "n", "t"]),
        ("Run it? Enter to confirm, or say why not\n> ", []),
        ("Time zone [Europe/Paris]: ", []),
        ("Install location [local/global]: ", ["local", "global"]),
        ("1: unused import\n17: long line\nCommit message: ", []),
        ("> Project name: ", []),
        (">>> Your name? ", []),
        ("Enter your choice => ", []),
        ("Overwrite it? (h for help) [Ynaq] ", ["Y", "n", "a", "q"]),
        ("  1 = some\n  2 = full\n  m = back\n\nYour decision? ", ["some", "full", "back"]),
        ("What is your name?\n", []),
        ("  Run this code? (y/n)\n\n  ", ["y", "n"]),
        (f"\x1b[41m Execute? [Y/n/e] {PLAIN} ", ["Y", "n", "e"]),
        (f"\x1b[44mYour name: {PLAIN}", []),
        ("text\n\x1b[44mSave it? (y/n) \x1b[K", ["y", "n"]),
    ],
)
def test_a_line_question_of_any_form_is_read_and_stays(kernel, text, options):
    stage = under(kernel).print(text, wait=8)
    assert (stage.states, stage.prompt.options) == (["blocked"], options)


@pytest.mark.parametrize("kernel", [KEYS, SSH])
@pytest.mark.parametrize(
    "text",
    [
        "Type exit to quit:\n> ",
        "Your message:\n> ",
        "Tips:\n1. be brief\n2. be kind\n> ",
        "How can I help?\n>>> ",
        "me in ~:\n> ",
        "me@host /u/l/b> ",
        "[1] pry(main)> ",
        "MariaDB [(none)]> ",
    ],
)
def test_a_prompt_that_asks_nothing_is_idle(kernel, text):
    assert under(kernel).print(text, wait=30).states == ["idle"]


@pytest.mark.parametrize("kernel", [KEYS, SSH])
def test_in_a_chat_only_choices_above_the_cursor_ask_and_never_the_users_own(kernel):
    stage = under(kernel).print("> ").press("is it (y/n)").print("is it (y/n)").press("\r").print("\n", wait=5)
    assert "blocked" not in stage.print("Shall I look?\n", wait=5).states
    assert stage.print("Run this code? (y/n)\n\n", wait=3).prompt.options == ["y", "n"]
    assert stage.press("\r").print("\n", wait=3).state == "working"


def test_a_draft_that_ends_as_a_label_does_is_no_question():
    assert under(KEYS).print("> ").press("note: ").print("note: ", wait=8).states == ["idle"]


@pytest.mark.parametrize(
    ("start", "title", "state"),
    [
        ("\x1b[?1049h", "Input", "idle"),
        ("\x1b[?1049h", " Message ", "idle"),
        ("\x1b[?1049h", "─ Ask anything: ", "idle"),
        ("\x1b[?1049h", "Password", "blocked"),
        ("\x1b[?1049h", "─ Which branch? ", "blocked"),
        (HIDE, " Project name ", "blocked"),
    ],
)
def test_a_title_in_a_fields_border_names_the_input_or_asks(start, title, state):
    box = f"┌{title:─<30}┐\n│ {CARET if start == HIDE else ' '}{'':28}│\n└{'─' * 30}┘\x1b[2;3H"
    assert under(KEYS).print(start + box, wait=15).states == [state]


@pytest.mark.parametrize("row", [f"{CYAN}●{PLAIN} Yes / ○ No", f"○ Yes / {CYAN}●{PLAIN} No"])
def test_radio_buttons_in_a_box_are_no_input(row):
    stage = under(KEYS).print(f"{HIDE}┌ Accept? {'─' * 11}┐\n│ {row}{'':7}│\n└{'─' * 20}┘\n", wait=3)
    assert (stage.prompt.question, stage.prompt.options) == ("Accept?", ["Yes", "No"])


@pytest.mark.parametrize(
    ("rows", "shown"),
    [("1) a\n2) b", ["1. a", "2. b"]), ("1) a\n3) b", ["1. a", "3. b"]), ("0) a\nq) b", ["0. a", "q. b"])],
)
def test_options_are_shown_with_the_numbers_that_choose_them(rows, shown):
    seen = under(LINE).print(f"{rows}\nWhich? ").snapshot
    assert describe_options(seen.prompt) == shown
    for place, line in enumerate(shown):
        assert matching_options(line[0], seen.question.options, seen.question.keys) == [place]


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Select a disk\n1) a\n2) b\nYour choice (1): ", "Select a disk"),
        ("These were found\n1) a\n2) b\nYour choice (1): ", "Your choice (1):"),
        ("Select a disk\n1) a\n2) b\nDisk to erase: ", "Disk to erase:"),
        ("All will be lost. Go on?\nYes/No? ", "All will be lost. Go on?"),
    ],
)
def test_a_line_that_only_calls_for_a_choice_takes_its_question_from_above(text, question):
    assert under(LINE).print(text).prompt.question == question


def test_a_greeting_with_a_key_hint_is_no_approval():
    assert under(KEYS).print("How can I help? Enter to send\n> ", wait=15).states == ["idle"]


@pytest.mark.parametrize("kernel", [KEYS, SSH])
@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ("1) Allow once\n2) Deny", ["Allow once", "Deny"]),
        ("[y] Yes  [n] No  [a] Always", ["Yes", "No", "Always"]),
        ("1. Allow port 22\n2. Deny all other traffic", None),
        ("1. Yes, since it is fast\n2. No, since it is large", None),
        ("To leave vim? Type :q and press Enter to confirm.", None),
        ("Answer these (yes/no):\n", None),
    ],
)
def test_in_a_chat_a_list_above_the_prompt_asks_only_if_it_approves_and_refuses(kernel, rows, options):
    stage = under(kernel).print("> ").press("go on\r").print("go on\n").print(f"Next step\n{rows}\n> ", wait=5)
    assert (stage.state, stage.prompt and stage.prompt.options) == ("blocked" if options else "idle", options)


def test_the_widest_label_loses_its_second_column_as_the_others_do():
    rows = f"{CYAN}❯ CSS      [ plain ]{PLAIN}\n  Sass old [ nests ]\n  Less     [ small ]"
    assert under(KEYS).print(f"{HIDE}? Which?\n{rows}\n").prompt.options == ["CSS", "Sass old", "Less"]


def test_a_default_on_a_line_of_its_own_belongs_to_the_question_above():
    assert (
        under(SSH).print("What is your name?\n  [Nobody]:  ", wait=2).prompt.question == "What is your name? [Nobody]:"
    )


def test_a_question_over_a_note_is_read_until_it_is_answered():
    stage = under(KEYS).print(f"{HIDE}? Replace it? [y/n] › yes\n\nhint: --clear skips this", wait=2)
    assert stage.prompt.options == ["y", "n"]
    assert stage.press("n").wait(3).state == "working"


@pytest.mark.parametrize(("error", "counts"), [("429: rate limit reached", True), ("API returned 404", False)])
def test_at_a_prompt_that_may_be_no_agents_only_a_usage_limit_counts(error, counts):
    stage = under(KernelView(False, False, False, True, foreground=(Process(("tool",)),))).print(
        f"{EDITOR}tool ➤ ", wait=2
    )
    stage.press("hello\r").print("hello\n", wait=0.2).print(f"{RED}Error: {error}{PLAIN}\ntool ➤ ", wait=3)
    assert (stage.state, stage.snapshot.status.error) == ("idle", f"Error: {error}" if counts else None)


def test_an_aside_is_no_part_of_a_label_that_is_highlighted_or_ticked():
    aside = f" {GREY}(a long word on what it is){PLAIN}"
    rows = f"│  ◼ {GREY}one{PLAIN}{aside}\n│  {CYAN}◻{PLAIN} two (old){aside}\n│  {GREY}◻ three{PLAIN}"
    stage = under(KEYS).print(f"{HIDE}◆  Which?\n{rows}\n└\n", wait=2)
    assert (stage.prompt.options, stage.prompt.selected) == (["one", "two (old)", "three"], ["one"])
    assert stage.snapshot.question.highlighted == 1


@pytest.mark.parametrize(("mark", "multiple"), [("◉", True), ("●", False)])
def test_one_round_tick_tells_a_multi_select_by_its_glyph(mark, multiple):
    stage = under(KEYS).print(f"{HIDE}? Which?\n{mark} \x1b[4mone{PLAIN}\n◯ two\n◯ three\n", wait=2)
    assert stage.prompt.multiple == multiple


@pytest.mark.parametrize(("text", "is_error"), [("Tip: use /login", False), ("Please use /login", True)])
def test_advice_in_an_alarming_colour_is_no_error(text, is_error):
    stage = under(KEYS).animate(SPINNER, 3).draw(f"\x1b[33m{text}{PLAIN}\n{BOX}", wait=5)
    assert (stage.state, bool(stage.snapshot.status.error)) == ("idle", is_error)


def test_a_relayed_log_that_pauses_after_brackets_asks_nothing():
    assert under(SSH).print("Building the image [linux/amd64]\n", wait=8).states == []


def test_a_shells_prompt_of_two_rows_is_idle_through_a_relay():
    assert under(SSH).print(f"{EDITOR}me in project:\n> ", wait=15).states == ["idle"]


@pytest.mark.parametrize(
    ("text", "is_error"),
    [
        ("Error calling the model: RateLimitError: try again in 6m", True),
        ("Error handling in short: raise early", False),
    ],
)
def test_an_error_may_say_what_failed_before_its_colon(text, is_error):
    stage = under(KEYS).print("You: ").press("hello\r").print("hello\n", wait=2).print(f"{text}\n\nYou: ", wait=3)
    assert stage.snapshot.status.error == (text if is_error else None)


def test_a_list_that_is_not_read_rings_though_its_last_option_ends_in_dots():
    rows = f"      major 2.0\n{CYAN}❯{PLAIN}   next 1.3\n conventional 1.3\n   custom ..."
    assert under(KEYS).print(f"{HIDE}? Version ›\n{rows}", wait=12).state == "blocked"
