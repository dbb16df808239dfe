"""Lines that come again: a question that has timed out, a chat's label over the cursor, and a log's prefix."""

import pytest
from msgspec.structs import replace

from tests.support.fake_target import running
from tests.unit.test_any_program import KEYS, LINE, SSH, under
from tests.unit.test_driving import send

READLINE = replace(KEYS, watching=False)


def rings(stage):
    return sum(change.state == "blocked" and not change.is_redrawn for change in stage.changes)


@pytest.mark.parametrize("kernel", [KEYS, SSH])
@pytest.mark.parametrize("question", ["Go on? [y/n] ", "Kind of package\n[s/i/l]?\n"])
@pytest.mark.parametrize("between", ["\n", "\nPlease answer.\n"])
def test_a_question_that_is_asked_anew_rings_once_and_gets_a_new_id(kernel, question, between):
    stage = under(kernel).print("Starting\n").print(question, wait=5)  # three bursts of text look like a stream
    first = stage.prompt.id
    for _ in range(8):
        stage.print(between + question, wait=5)
    assert rings(stage) == 1 and stage.prompt.id != first


@pytest.mark.parametrize(
    ("keys", "then"),
    [
        ("", "\nb.txt\nDelete it? [y/n] "),
        ("", "\nerror: b.txt\nerror: it is locked\nDelete it? [y/n] "),
        ("", "\nb.txt already exists\nDelete it? [y/n] "),
        ("", "\nit\nDelete it? [y/n] "),
        ("", "\x1b[H\x1b[2JDelete it? [y/n] "),
        ("", "\nKeep it? [y/n] "),
        ("y", "\nDelete it? [y/n] "),
        ("x\r", "x\nPlease answer.\nDelete it? [y/n] "),
    ],
)
def test_it_rings_again_after_a_key_or_about_something_else(keys, then):
    stage = under(KEYS).print("a.txt\nDelete it? [y/n] ", wait=5)
    assert rings((stage.press(keys) if keys else stage).print(then, wait=5)) == 2


def test_it_rings_again_about_a_part_of_what_it_listed():
    stage = under(KEYS).print("Files:\na.txt\nb.txt\nDelete? [y/n] ", wait=5)
    assert rings(stage.print("\nFiles:\nb.txt\nDelete? [y/n] ", wait=5)) == 2


def exchange(stage, message, reply):
    return stage.press(message).print(message).press("\r").print(f"\n{reply}", wait=15)


@pytest.mark.parametrize("kernel", [LINE, READLINE])
def test_a_nickname_over_the_cursor_is_a_chats_prompt_under_a_way_to_leave(kernel):
    stage = under(kernel).print("!exit: closes it\n\n<ada>:\n", wait=15)
    exchange(stage, "hello", "<bot>:\n" + "More.\n" * 25 + "Which one?\n\n<ada>:\n")
    assert (stage.state, rings(stage)) == ("idle", 0)


@pytest.mark.parametrize(
    "text",
    [
        *("<ada>:\n", "!exit: closes it\n<hostname>:\n", "!exit: closes it\nCity:\n"),
        *("Type 'help' for help\n<branch>: ", "Target branch (!quit to leave): ", "if (!exit) {\nMessage: "),
    ],
)
def test_another_label_over_the_cursor_asks(text):
    assert under(LINE).print(text, wait=3).state == "blocked"


def test_a_chats_label_under_an_offer_asks():
    stage = under(LINE).print("!exit: closes it\n\n<ada>:\n", wait=3)
    assert exchange(stage, "clean up", "Run rm -r build? [y/n]\n<ada>:\n").state == "blocked"


def test_the_models_nickname_is_no_prompt():
    stage = under(KEYS).print("!exit: closes it\n\n<ada>:\n", wait=3)
    assert exchange(stage, "hello", "<bot>:\n").state != "idle"


@pytest.mark.parametrize("kernel", [LINE, READLINE])
@pytest.mark.parametrize("replier", ["Bot: ", "<small-1>:\n"])
def test_any_label_over_the_cursor_is_the_prompt_once_it_has_come_back_under_a_reply(kernel, replier):
    stage = under(kernel).print("Ada:\n", wait=15)
    assert exchange(stage, "hello", f"{replier}Hello to you.\n\nAda:\n").state == "idle"
    assert exchange(stage, "ok", "More.\n" * 25 + "Ada:\n").state == "idle" and rings(stage) == 1


@pytest.mark.parametrize(
    ("lead", "label", "message", "reply"),
    [
        ("", "City:", "Atlantis", "Unknown city.\n"),
        ("", "City:", "Atlantis", ""),
        ("", "Keep:", "yes", "Bot: Kept a.txt\n"),
        ("", "Amount:", "12", "Bot: Added.\n"),
        ("", "Your answer:", "the blue one", "Bot: Next.\n"),
        ("", "File name:", "notes", "Bot: Added.\n"),
        ("", "Passphrase:", "open sesame", "Bot: Once more.\n"),
        ("", "Action:", "skip", "Bot: Skipped.\n"),
        ("", "Describe the change:", "fix it", "That is a bit short.\n"),
        ("sea.jpg\n", "Caption:", "At sea", "beach.png\n"),
    ],
)
def test_a_label_that_is_asked_again_stays_a_question(lead, label, message, reply):
    stage = under(LINE).print(f"{lead}{label}\n", wait=3)
    assert exchange(stage, message, f"{reply}{label}\n").state == "blocked"


def test_a_heading_that_comes_again_in_a_log_is_no_prompt():
    stage = exchange(under(SSH).print("$ ", wait=3), "make all", "Running:\nmake all\nall good\nRunning:\n")
    assert stage.state != "idle"


class LabelledChat:
    text = "\x1b[?25hYou:\n"

    def rows(self):
        return self.text.split("\n")

    def press(self, key):
        self.text += (
            "\nHello to you.\n\nYou:\n" if key == "\r" else key.removeprefix("\x1b[200~").removesuffix("\x1b[201~")
        )


async def test_a_label_over_the_cursor_is_no_part_of_the_reply(autojump_clock):
    async with running(LabelledChat()) as target:
        sent = await send(target, "hello", collect=True)
        while not sent.is_over:
            await target.next_look()
    assert sent.reply.text == "Hello to you."


def logged(prefix, *lines):
    return "\n".join(prefix + line for line in lines)


@pytest.mark.parametrize("kernel", [LINE, SSH])
@pytest.mark.parametrize("prefix", ["tool: ", "[setup] "])
@pytest.mark.parametrize(
    "lines", [("(1) red", "(2) blue", "Enter your choice: "), ("1. red", "2. blue", "Which one? ")]
)
def test_options_may_share_a_logs_prefix_with_their_question(kernel, prefix, lines):
    question = under(kernel).print(logged(prefix, *lines), wait=3).snapshot.question
    assert (question.options, question.keys) == (("red", "blue"), ("1", "2"))


@pytest.mark.parametrize(
    "text",
    [
        logged("tool: ", "Steps done:", "1. built", "2. tested", "What is the release called? "),
        logged("tool: ", "1. built", "2. tested", "Your name: "),
        logged("tool: ", "4. built", "5. tested", "Choice: "),
        logged("tool: ", "1. built", "2. tested", "All is well.", "Waiting.", "Choice: "),
        logged("Option: ", "1. milk", "2. eggs", ""),
        logged("warning: ", "1. unused", "2. shadowed") + "\nChoice: ",
        "one.txt: 1. milk\ntwo.txt: 2. eggs\ntwo.txt: Choice: ",
    ],
)
def test_a_numbered_log_is_no_list_of_options(text):
    assert under(LINE).print(text, wait=3).prompt.options == []


def test_a_logged_plan_leaves_a_question_its_own_options():
    text = logged("tool: ", "1. build", "2. test", "Go on? [y/n] ")
    assert under(LINE).print(text, wait=3).prompt.options == ["y", "n"]
