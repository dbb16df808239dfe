"""Line-oriented agents with no profile: their prompt at first sight, their approvals and their errors."""

import pytest

from golemd.detect.process import KernelView
from tests.unit.test_any_program import EDITOR, KEYS, LINE, SSH, under

BUSY = KernelView(canonical=True, echo=True, reading=False)
LIMIT = "Rate limit reached for this model. Please try again in 20s."
every_kernel = pytest.mark.parametrize("kernel", [LINE, KEYS, SSH])


def say(stage, message, reply):
    waiting, stage.kernel = stage.kernel, BUSY if stage.kernel is LINE else stage.kernel
    stage.press(message + "\r").print(message + "\n", wait=1.5).kernel = waiting
    return stage.print(reply, wait=5)


def chat(kernel, prompt):
    return say(under(kernel, cols=100).print(prompt, wait=2), "hello there", f"Hi.\n{prompt}")


@every_kernel
@pytest.mark.parametrize(
    ("greeting", "prompt"),
    [
        ("", "query (type 'quit' to exit): "),
        ("", "You [0 tokens]: "),
        ("", "😎 User : "),
        ("", "Ask me anything > "),
        ("", "What next? (type exit to quit) "),
        ("", "gpt-4o ➤ "),
        ("", "You:\n"),
        ("", "Type your message (or /quit):\n> "),
        ("", "╭─ You\n╰─> "),
        ("", "me@project (main) ❯ "),
        ("How can I help you today?\n", "> "),
        ("Type /help for commands.\n", "User: "),
        ("Ctrl+C to exit\n", "Enter your message: "),
        ("Type exit to leave\n", "Agent > "),
    ],
)
def test_a_chat_never_rings_for_its_own_prompt(kernel, greeting, prompt):
    stage = under(kernel, cols=100).print(greeting + prompt, wait=15)
    say(say(stage, "hello there", f"Shall I go on?\n{prompt}"), "yes do", f"Done.\n{prompt}").wait(15)
    assert (stage.state, "blocked" in stage.states) == ("idle", False)


@every_kernel
@pytest.mark.parametrize(
    "text",
    [
        "User: ",
        "Message: ",
        "Ctrl+C to quit\nEnter user: ",
        "Ctrl+C to quit\nUser [root]: ",
        "Type 'help' for help\nPassword: ",
        "File name (or 'quit'): ",
        "Name > ",
        "Email> ",
        "? User: ",
        "[*] User: ",
        "1. sda\n2. sdb\nDisk to erase (or 'quit'): ",
        "Type WIPE to erase the disk, or 'exit' to stop: ",
    ],
)
def test_a_label_that_a_form_could_have_stays_a_question(kernel, text):
    assert under(kernel).print(text, wait=5).states == ["blocked"]


@every_kernel
@pytest.mark.parametrize("prompt", ["You: ", "> "])
@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Approve this action?\n> ", "Approve this action?"),
        ("Allow this tool?\n\n> ", "Allow this tool?"),
        ("╭─────────────────╮\n│ Allow it? (y/n) │\n╰─────────────────╯\n> ", "Allow it? (y/n)"),
        ("Is it safe?\n1. Yes\n2. No, and say why\n> ", "Is it safe?"),
        ("Name > ", "Name >"),
        ("approve> ", "approve>"),
        ("Choice: ", "Choice:"),
        ("Press y to run it ", "Press y to run it"),
    ],
)
def test_a_question_in_a_chat_is_not_its_input(kernel, prompt, text, question):
    assert say(chat(kernel, prompt), "clean up", text).prompt.question == question


@pytest.mark.parametrize("kernel", [KEYS, SSH])
def test_any_question_counts_above_a_prompt_that_is_not_the_chats_own(kernel):
    assert say(chat(kernel, "You: "), "clean up", "Which file do you mean?\n> ").state == "blocked"


@pytest.mark.parametrize(
    ("reply", "is_error"),
    [
        (f"An error occurred: Error code: 429 - {{'error': {{'message': '{LIMIT}'}}}}", True),
        (f"2026-01-01 10:00:00 | ERROR | agent:run:12 - {LIMIT}", True),
        (f"Sorry, I encountered an error: {LIMIT}", True),
        (f"Traceback:\n    raise Fault(e)\napp.chat.ServiceError: {'x' * 90} {LIMIT}", True),
        (f"  (calling the model)\nERROR    Error in the run: {LIMIT}", True),
        (f"If you see this error: {LIMIT}", False),
    ],
)
def test_a_limit_is_an_error_behind_any_lead_in(reply, is_error):
    stage = say(chat(KEYS, "You: "), "tell me more", f"{reply}\nYou: ")
    assert ("try again in 20s" in (stage.snapshot.status.error or "")) == is_error


@pytest.mark.parametrize("label", ["(reverse-i-search)`': ", "\x1b[?1049hreverse-i-search: "])
@pytest.mark.parametrize("kernel", [KEYS, SSH])
def test_a_search_of_the_history_asks_nothing(kernel, label):
    assert "blocked" not in under(kernel).press("\x12").print(EDITOR + label, wait=60).states


def test_steps_that_a_reply_proposes_are_no_approval():
    assert say(chat(KEYS, "> "), "what now", "1. Apply the patch now\n2. Skip it\n> ").state == "idle"


def test_a_key_that_a_server_offers_asks_nothing():
    assert "blocked" not in under(SSH).print("Server up. Press r to restart", wait=30).states


@pytest.mark.parametrize(
    ("reply", "is_error"),
    [
        ("✗ API request failed with status 429", True),
        ("An error occurred: 401 Unauthorized", True),
        ('POST "http://a/v1": 429 Too Many Requests', True),
        ('{"error": {"message": "Invalid key"}}', True),
        ("Error: call failed\n\nCaused by:\n    The key has been revoked by its owner.", True),
        ("Error: code 401\nPlease check your API key and run it again.", True),
        ("Error: code 500\nI tried again and then it worked.", False),
        ("The request failed with status 429", False),
        ("Fixed the error that gave status 500", False),
        ("Added error handling for HTTP 429.", False),
        ("Error code 404 means that the page was not found.", False),
        ("Common errors: 404 Not Found", False),
        ('It returns:\n{"error": {"message": "Invalid key"}}', False),
        ("Exception: a class for errors", False),
    ],
)
def test_a_failed_request_is_an_error_and_a_sentence_about_one_is_not(reply, is_error):
    stage = say(chat(KEYS, "You: "), "tell me more", f"{reply}\nYou: ")
    assert (stage.state, bool(stage.snapshot.status.error)) == ("idle", is_error)


@every_kernel
def test_a_bare_mark_under_a_speakers_name_is_the_input(kernel):
    stage = chat(kernel, "Human (q to quit)\n: ")
    assert stage.state == "idle" and "blocked" not in stage.states


@every_kernel
@pytest.mark.parametrize("asked", ["Proceed with deleting 14 files?", "Continue with force push?", "Continue?"])
def test_a_call_to_go_on_asks_though_the_chats_own_prompt_is_under_it(kernel, asked):
    assert say(chat(kernel, "> "), "clean up", f"Tool: shell\n{asked}\n> ").state == "blocked"
