"""Questions that a program writes without a prompt library's marks."""

import pytest

from tests.support.stage import CYAN, GREY, PLAIN
from tests.unit.test_any_program import EDITOR, HIDE, KEYS, LINE, SSH, under

MODES = [(KEYS, ""), (KEYS, EDITOR), (SSH, ""), (LINE, "")]


def after(kernel, text):
    return under(kernel, cols=100).print(text, wait=3)


@pytest.mark.parametrize(("kernel", "mode"), MODES)
@pytest.mark.parametrize(
    "line",
    [
        " API key (leave blank to skip) › ",
        "[1/3] Display name [demo] > ",
        "🔑 GitHub user or org → ",
        "Workspace: › ",
        "Region (e.g. eu-west-1) > ",
        "│  Project name: ",
    ],
)
def test_a_label_may_have_a_lead_a_remark_and_any_arrow(kernel, mode, line):
    assert after(kernel, f"Setup\n\n{mode}{line}").state == "blocked"


@pytest.mark.parametrize("line", ["MariaDB [(none)]> ", "[1] pry(main)> ", "msf6 exploit(x) > ", "gpt-4o (default) > "])
def test_a_prompt_with_brackets_of_its_own_is_no_label(line):
    assert after(KEYS, EDITOR + line).state == "idle"


@pytest.mark.parametrize(("kernel", "mode"), MODES)
@pytest.mark.parametrize("mark", ["> ", ">> ", "→ "])
@pytest.mark.parametrize(
    ("question", "note"),
    [
        ("What is the module called?", "(<Org>::<Name>)\n"),
        ("Region:", "Example: eu-west-1\n"),
        ("Choose a colour", "Leave blank for red.\n"),
        ("Which port should it use?", "\n"),
        ("Please provide a project name.", ""),
    ],
)
def test_notes_may_part_a_question_from_its_mark(kernel, mode, mark, question, note):
    assert after(kernel, f"Setup\n\n{question}\n{note}{mode}{mark}").prompt.question == question


@pytest.mark.parametrize(("kernel", "mode"), [(KEYS, EDITOR), (LINE, "")])
@pytest.mark.parametrize(
    "greeting",
    [
        "What shall we build?\n\n",
        "What shall we build?\n(type exit to leave)\n",
        "Ready.\n(gpt-4o)\n",
        "Choose a plan later\n(see the docs)\n",
        "Keys:\nh - help\nl - list\nq - quit\n",
        "What should I build?\nExample: a todo app\n",
        "Please provide an API key with --key to use remote models.\n",
    ],
)
def test_a_greeting_over_a_chats_mark_asks_nothing(kernel, mode, greeting):
    assert after(kernel, f"{greeting}{mode}> ").state == "idle"


@pytest.mark.parametrize("kernel", [KEYS, SSH])
@pytest.mark.parametrize("hint", ["", f"\n{GREY}y/n: choose  enter: confirm{PLAIN}"])
@pytest.mark.parametrize(
    "row",
    [
        f"{GREY}  Yes{PLAIN}  {CYAN}> No{PLAIN}",
        "Yes  [No]",
        f"Yes / \x1b[4mNo{PLAIN}",
        f"{GREY}Yes{PLAIN}   {CYAN}No{PLAIN}",
    ],
)
def test_yes_and_no_need_no_question_mark(kernel, hint, row):
    question = after(kernel, f"{HIDE}Use the cache\n\n{row}\n{hint}").snapshot.question
    assert (question.text, question.options, question.highlighted) == ("Use the cache", ("Yes", "No"), 1)


def test_keys_may_touch_the_words_before_them():
    question = after(LINE, "Make a new resource(r) or a module(m) or a hook(h)?.\n>> ").snapshot.question
    assert (question.options, question.keys) == (("resource", "module", "hook"), ("r", "m", "h"))


def test_plurals_are_no_keys():
    assert after(LINE, "Name of a server(s) or a site(s)? ").snapshot.question.options == ()


def test_a_librarys_question_keeps_the_sentence_that_follows_it():
    stage = after(KEYS, f"{HIDE}? Is it one of these? Then pick it.\n{CYAN}❯ one{PLAIN}\n  two\n")
    assert stage.prompt.question == "Is it one of these? Then pick it."


@pytest.mark.parametrize("line", ["Choice: ", "> "])
@pytest.mark.parametrize("end", ["", "-" * 30 + "\n\n"])
@pytest.mark.parametrize("row", ["{} -> {}", "<{}> {}", "{} | {}", "[{}]-{}", "Press {} for {}", "{}.{}"])
def test_a_printed_menu_may_set_its_keys_off_in_any_way(row, end, line):
    labels = ("Import data", "Status", "Exit")
    rows = "".join(row.format(n, label) + "\n" for n, label in enumerate(labels, 1))
    question = after(LINE, f"Tool v1\n{rows}{end}{line}").snapshot.question
    assert (question.options, question.keys) == (labels, ("1", "2", "3"))


def test_choices_on_a_row_of_their_own_belong_to_the_words_above():
    assert after(LINE, "Overwrite the file\n[y/N] ").prompt.question == "Overwrite the file [y/N]"


def test_a_bold_grey_word_beside_a_plain_one_shows_no_highlight():
    question = after(KEYS, f"{HIDE}Delete it?\n\n\x1b[1;90mYes{PLAIN}   No\n").snapshot.question
    assert not question or question.highlighted is None


def test_numbers_may_stand_behind_their_options():
    question = after(LINE, "Which framework?\nstarlette [0], fast api [1], quart [2]\n").snapshot.question
    assert (question.text, question.options) == ("Which framework?", ("starlette", "fast api", "quart"))
    assert question.keys == ("0", "1", "2")


@pytest.mark.parametrize("line", ["Found warnings (1), errors (2): ", "Rows [1], columns [4]: "])
def test_counts_and_references_are_no_options(line):
    assert after(LINE, line).prompt.options == []


def test_a_link_to_help_is_not_the_question():
    assert after(SSH, "Author's name:\n>> HELP: https://example.com\n[?] : ").prompt.question == "Author's name:"


def test_a_minus_sign_stays_with_its_label():
    assert after(LINE, "1)-5 dB\n2)-date\nChoice: ").prompt.options == ["-5 dB", "-date"]


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("What size do you want? (3072) ", []),
        ("Your selection? ", ["RSA", "DSA"]),
        ("Select another option: ", ["RSA", "DSA"]),
    ],
)
def test_a_list_that_was_answered_gives_the_next_question_no_options(line, options):
    assert after(SSH, f"Select a kind:\n   (1) RSA\n   (2) DSA\nYour selection? 1\n{line}").prompt.options == options


def test_a_translation_in_brackets_does_not_shut_out_other_text():
    assert after(LINE, "Owner (所有者/组织): ").snapshot.question.takes_text


def test_a_remark_that_wraps_whole_stays_with_its_option():
    remark = f"{GREY}(~/{'folder/' * 12}){PLAIN}"
    rows = f"│  {GREY}◻ one{PLAIN}\n│  {CYAN}◻{PLAIN} two\n{remark}\n│  {GREY}◻ three{PLAIN}\n└\n"
    question = after(KEYS, f"{HIDE}◆  Select agents\n{rows}").snapshot.question
    assert (question.options, question.highlighted) == (("one", "two", "three"), 1)


def test_an_empty_question_stays_the_same_once_its_hint_has_gone():
    stage = after(KEYS, f"{HIDE}a.md\n?   (Use arrow keys)\n{CYAN}❯ one{PLAIN}\n  two")
    first = stage.prompt
    stage.press("\x1b[B").print(f"\x1b[2A\r\x1b[J?  \n  one\n{CYAN}❯ two{PLAIN}", wait=3)
    assert stage.prompt == first


def test_a_line_with_keys_may_call_for_a_named_number_too():
    assert after(LINE, "Type a lesson number ([H]ide [Q]uit)? ").snapshot.question.takes_numbers
