"""Prompts and errors whose parts stand apart, each beside look-alikes that are something else."""

import pytest

from golemd.detect.parse.offers import inline_offer
from golemd.detect.process import KernelView, Process
from golemd.vocabulary import DEFAULT
from tests.support.stage import CYAN, GREY, PLAIN
from tests.unit.test_any_program import KEYS, LINE, SSH, under

BOLD = "\x1b[1m"
MARK = f"\x1b[34m?{PLAIN} "


def broken(message):
    """The message as Inquirer draws it on 60 columns, with line breaks of its own."""
    cells = [
        MARK,
        "",
        *(BOLD + each + PLAIN for each in message),
        " ",
        *(GREY + each + PLAIN for each in "(none)"),
        " ",
    ]
    return "\n".join("".join(cells[at : at + 60]) for at in range(0, len(cells), 60))


@pytest.mark.parametrize("kernel", [KEYS, SSH])
@pytest.mark.parametrize("words", [0, 1, 2, 3, 4, 5, 21, 23, 24])
def test_a_question_that_its_library_breaks_is_read_whole(kernel, words):
    message = "What command should be run before the tests? Say" + " it" * words + "."
    trace = "Error: connect ECONNREFUSED\n    at afterConnect (node:net:1611:16)\n"
    stage = under(kernel).print(trace + broken(message), wait=3)
    assert stage.prompt.question == f"{message} (none)"


@pytest.mark.parametrize("kernel", [KEYS, SSH])
@pytest.mark.parametrize(
    ("after", "question"),
    [
        ("user@host:~$ ", None),
        (f"{CYAN}user@host{PLAIN}:~$ ", None),
        ("Installing packages ", None),
        (f"{CYAN}Installing packages{PLAIN}", None),
        (f"{MARK}{BOLD}Licence?{PLAIN} ", "Licence?"),
        ("Password: ", "Password:"),
        (f"{BOLD}Password:{PLAIN} ", "Password:"),
    ],
)
def test_an_answered_question_that_fills_its_row_is_not_joined_to_the_next(kernel, after, question):
    stage = under(kernel).print(f"{MARK}{BOLD}Description{PLAIN} {CYAN}{'x' * 46}{PLAIN}\n{after}", wait=3)
    assert (stage.prompt and stage.prompt.question) == question


@pytest.mark.parametrize("length", [54, 55, 56, 57, 58])
def test_a_broken_question_stays_the_same_while_it_is_answered(length):
    stage = under(KEYS).print(broken("Delete it".ljust(length - 1, "t") + "?"), wait=3)
    asked = stage.prompt
    assert stage.press("y").print("y", wait=3).prompt.id == asked.id


def test_typing_is_judged_against_the_last_row_of_a_broken_question():
    """An answer that runs on is not joined to the rows above, so these would seem to have changed."""
    stage = under(KEYS).print(broken("x" * 58 + "Delete it?"), wait=3)
    assert stage.snapshot.composer.line == "Delete it? (none) "


def test_faint_output_under_a_faint_answer_is_no_default():
    text = f"{MARK}{BOLD}Path{PLAIN} {GREY}{'x' * 53}\nDownloading (this may take a while){PLAIN}"
    assert not under(SSH).print(text, wait=3).prompt


@pytest.mark.parametrize("name", ["a-1.txt", "src/a, b (1).txt", "(a) or (b)"])
def test_a_choice_may_quote_a_name(name):
    offer = inline_offer(f'(r)ename to "{name}", (R)ename all, (o)verwrite, (s)kip, (q)uit? ', DEFAULT)
    assert (offer.labels[0], offer.keys) == (f'(r)ename to "{name}"', tuple("rRosq"))


@pytest.mark.parametrize(
    "line",
    [
        'Overwrite file(s) "a.txt", (y)es, (n)o, (a)ll? ',
        'Delete (1) "a.txt", (y)es, (n)o, (a)ll? ',
        'Accept the licence (c) "Acme", (y)es, (n)o, (a)ll? ',
        '(R)emove "a.txt"? (y)es, (n)o, (a)ll ',
        'replace "a.txt"? [y]es, [n]o, [a]ll: ',
    ],
)
def test_a_quoted_name_before_the_choices_is_none_of_them(line):
    assert inline_offer(line, DEFAULT).keys == tuple("yna")


@pytest.mark.parametrize(
    "line",
    [
        '(k)eep "a", (o)verwrite "b", (r)ename to "c" or (s)kip? ',
        '(k)eep "a", (m)erge, (u)se "b" instead, (q)uit? ',
        '(u)se "main", (c)reate "dev", (l)ist, or type a name: ',
    ],
)
def test_choices_with_names_are_not_read_in_part(line):
    assert inline_offer(line, DEFAULT) is None


RUN = "Do you want to execute this code? (Y/n)"


@pytest.mark.parametrize("is_from_shell", [False, True])
def test_a_question_may_stand_above_the_code_that_it_asks_about(is_from_shell):
    stage = under(LINE)
    if is_from_shell:
        stage.print("$ ").press("gpte").print("gpte").press("\r").print("\n", wait=0)
    prompt = stage.print(f"{RUN}\n\npip install .\npython3 main.py\n\n", wait=2).prompt
    assert (prompt.question, prompt.options) == (RUN, ["Y", "n"])
    assert prompt.context.endswith("pip install .\npython3 main.py")
    assert stage.press("n").print("n", wait=5).prompt.id == prompt.id


@pytest.mark.parametrize(("keys", "echo"), [("y\r", "y\n"), ("\r", "\n"), ("y", "")])
def test_an_answered_question_is_not_asked_again_by_the_code_that_it_ran(keys, echo):
    stage = under(LINE).print(f"{RUN}\n\npython3 main.py\n\n").press(keys).print(f"{echo}ready\n", wait=12)
    assert not (stage.prompt and stage.prompt.options)


@pytest.mark.parametrize(
    "text",
    [
        f"{RUN} y\n\npython3 main.py\n\n",
        f"{RUN}\ny\n\npython3 main.py\n\n",
        f"{RUN}\n\npython3 main.py\nname:\n",
        f"{RUN}\n\npython3 main.py\nname ",
        f"{RUN}\n\nPaste the key, then an empty line\n",
        f"{RUN}\n\nAssuming yes.\nready\n",
        f"{RUN}\n\npython3 main.py\n\nguess a number from 1 to 9\n",
        f"{RUN}\n\npython3 main.py\n\n2. Paste the token\n\n",
        f"{RUN}\n\npython3 main.py\n\n^C\nskipped\n\n",
        "Remove these packages? [Y/n]\n\nremoving foo\nenter the new hostname\n",
        "Do you want to continue? [Y/n]\n\nreading from stdin\n",
        'print("Run this? (y/n)")\n\nmain()\n',
    ],
)
def test_a_question_further_up_is_otherwise_not_the_open_one(text):
    assert not under(LINE).print(text, wait=2).prompt.options


QUOTA = 'HTTP 429: {"error": {"message": "You exceeded your current quota, please check your plan and billing."}}'
CHAT = KernelView(canonical=False, echo=False, reading=False, selecting=True, foreground=(Process(("chat",)),))


def replied(prompt, reply, delay):
    stage = under(CHAT, cols=100).print(prompt, wait=3).press("tell me more").print("tell me more").press("\r")
    return stage.print("\n", wait=delay).print(f"{reply}\n{prompt}", wait=5).snapshot.status


@pytest.mark.parametrize("delay", [0.01, 3])
@pytest.mark.parametrize("prompt", ["🐋 > ", "You: "])
def test_a_limit_in_the_body_of_a_response_is_an_error(prompt, delay):
    assert replied(prompt, QUOTA, delay).error == QUOTA


@pytest.mark.parametrize(
    "reply",
    [
        'HTTP 200: {"error": null}',
        'HTTP 404: {"error": {"message": "no such key"}}',
        "Error: no such table: quota",
        "Error: open data.db: quota exceeded; contact your admin",
        "Error: line 3: the quota exceeded column is missing",
    ],
)
def test_other_output_at_a_prompt_that_may_be_a_tool_is_no_error(reply):
    assert replied("🐋 > ", reply, 0.01).error is None


WHICH, NOTE = "Which database would you like to use?", "(Don't see the one you want? https://example.com/adapters)"


@pytest.mark.parametrize("note", ["", f"\n{NOTE}\n\n"])
@pytest.mark.parametrize("labels", [("postgres",), ("postgres", "duckdb")])
def test_a_list_under_its_question_may_have_one_entry_and_a_note(labels, note):
    rows = "".join(f"[{number}] {label}\n" for number, label in enumerate(labels, 1))
    prompt = under(LINE, cols=80).print(f"{WHICH}\n{rows}{note}Enter a number: ", wait=2).prompt
    assert (prompt.question, prompt.options) == (WHICH, [*labels])


@pytest.mark.parametrize(
    "text",
    [
        "[1] 12345\nEnter a number: ",
        '[1] "Guess it"\nEnter a number: ',
        "What is your guess?\n[1] 50\nEnter a number: ",
        'Which is it?\n[1] "too low"\nEnter a number: ',
        "See the manual [1].\n[1] https://example.com\nEnter a number: ",
        "How to play:\n1. Think of a number\nEnter a number: ",
        f"{WHICH}\n[1] postgres\n\n{NOTE}\n\nEnter a number: 1\nport: ",
        f"{WHICH}\n[1] postgres\n\n{NOTE}\n\nName of the database: ",
        f"{WHICH}\n[1] postgres\n\n(or 0 for none)\n\nEnter a number: ",
        f"{WHICH}\n[1] postgres\n\n(q quits)\n\nEnter a number: ",
        f"{WHICH}\n[1] postgres\n(or type another)\nYour choice: ",
        f"{WHICH}\n[1] postgres\n(or paste any URL)\nYour choice: ",
        f"{WHICH}\n1) postgres\nChoice (0 to cancel): ",
        f"{WHICH}\n1) postgres (0 to cancel)\nChoice: ",
        f"{WHICH}\n1) postgres   q) Quit\nChoice: ",
        f"{WHICH}\n[1] Production/[2] Staging\nChoice: ",
    ],
)
def test_any_other_lone_entry_or_note_leaves_the_answer_free(text):
    assert not under(LINE, cols=80).print(text, wait=2).prompt.options
