"""An unknown agent's approval, near something that looks like its input box."""

import pytest

from tests.support.stage import BOX, CARET, CYAN, GREY, PLAIN, RULE
from tests.unit.test_any_program import KEYS, under
from tests.unit.test_forms import answered

LIST = f"{CYAN}❯ 1. Yes{PLAIN}\n  2. No\n"
ECHO = f"{RULE}\n❯ run it\n{RULE}\n\nI will run it.\n\n● bash(touch a)\n\n"
DEAD_BOX = f"\n{RULE}\n❯ {GREY}Waiting{PLAIN}\n{RULE}"


def in_turn(text):
    stage = under(KEYS, cols=80, rows=30).draw(BOX, wait=3).press("run it").press("\r").draw("⠋ Thinking", wait=0.3)
    return stage.draw(text, wait=4)


@pytest.mark.parametrize("title", ["Allow this command?", "Permission required"])
def test_a_sent_message_between_rules_is_no_input_box(title):
    assert in_turn(f"{ECHO}{title}\n{LIST}").prompt.options == ["Yes", "No"]


def test_a_draft_whose_caret_has_blinked_out_keeps_its_completions():
    rows = f"  /mcp\n  /memory\n{CYAN}❯ /model{PLAIN}\n"
    assert under(KEYS).draw(f"{RULE}\n❯ /m\n{RULE}\n{rows}", wait=4).state == "idle"


@pytest.mark.parametrize("options", [LIST, f" \x1b[7m Yes {PLAIN}   No \n"])
def test_an_approval_has_the_keys_if_the_box_under_it_has_lost_its_caret(options):
    dialog = f"● bash(touch a)\n\nAllow this command?\n{options}"
    assert in_turn(dialog + DEAD_BOX).prompt.options == ["Yes", "No"]
    assert in_turn(f"{dialog}\n{BOX}").state == "idle"
    assert in_turn(f"{dialog}{DEAD_BOX}\n? for shortcuts").state == "idle"
    assert in_turn(f"{dialog}\nThat is what it looked like.\n{DEAD_BOX}").state == "idle"


@pytest.mark.parametrize("status", ["", f"\n{GREY}gpt-4o · 12k tokens{PLAIN}"])
@pytest.mark.parametrize("keys", ["y allow · n deny · a always", "[y] yes  [n] no  [a] always"])
def test_a_row_of_keys_under_a_question_is_read_above_a_line_of_status(keys, status):
    stage = in_turn(f"● bash(touch a)\n\nAllow this command?\n{keys}\n{status}")
    assert (stage.prompt.question, stage.snapshot.question.keys) == ("Allow this command?", ("y", "n", "a"))
    assert "touch a" in stage.prompt.context


@pytest.mark.parametrize(
    "text",
    [
        f"You: is it linear?\nIt is linear in n, and y stays fixed.\n\n{GREY}gpt-4o{PLAIN}",
        f"Overwrite it? [y/N]\n{GREY}auto-approved\nWatching for changes{PLAIN}",
        f"[dev] listening\n[dev] GET /a 200\n[dev] GET /b 200\n{GREY}press h for help{PLAIN}",
        f"{RULE}\n❯ git\n{RULE}\n  git add\n  git diff\n{CYAN}❯ git log{PLAIN}",
        f"{RULE}\n❯ fix it\n{RULE}\n\n{GREY}Need help?{PLAIN}",
    ],
)
def test_prose_a_log_and_what_follows_a_draft_ask_nothing(text):
    assert in_turn(text).state != "blocked"


class OneKey:
    def __init__(self, takes, echoes):
        self.takes, self.echoes, self.typed = takes, echoes, ""

    def rows(self):
        return ["Done"] if self.typed == self.takes else ["Run it?", "y allow · n deny", self.typed * self.echoes]

    def press(self, key):
        self.typed += key


@pytest.mark.parametrize(
    ("takes", "echoes", "outcome"),
    [("n", False, "confirmed"), ("N", False, "unconfirmed"), ("n\r", True, "unconfirmed")],
)
async def test_one_key_is_confirmed_only_if_the_program_acts_on_it(autojump_clock, takes, echoes, outcome):
    assert (await answered(program := OneKey(takes, echoes), "n"), program.typed) == (outcome, "n")


def boxed(*rows, colour="", room=64):
    side = f"{colour}│{PLAIN}"
    top, bottom = f"{colour}╭{'─' * (room + 1)}╮{PLAIN}\n", f"╰{'─' * (room + 1)}╯\n"
    return top + "".join(f"{side} {row:{room}}{side}\n" for row in rows) + bottom


TOOL = "● bash(touch a)\n\n"
AWAITING_BOX = f"\n{RULE}\n❯ {CARET}{GREY}Waiting for approval{PLAIN}\n{RULE}"
KEYED = [
    ("Allow this command? (y/n)\n", "Allow this command? (y/n)", ("y", "n")),
    ("Allow this command?\n[y] yes  [n] no  [a] always\n", "Allow this command?", ("y", "n", "a")),
    ("Permission required: bash\n(y)es / (n)o / (a)lways\n", "Permission required: bash", ("y", "n", "a")),
    ("Press y to approve, n to reject\n", "Press y to approve, n to reject", ("y", "n")),
    (f"Run it?\n{GREY}enter to approve · esc to reject{PLAIN}\n", "Run it?", ("enter", "esc")),
    ("Apply changes?\n  y) yes\n  n) no\n", "Apply changes?", ("y", "n")),
]


@pytest.mark.parametrize("below", [f"\n{GREY}gpt-4o · 12k tokens{PLAIN}", AWAITING_BOX, f"\n{BOX}\nPermission needed"])
@pytest.mark.parametrize(("dialog", "question", "keys"), KEYED)
def test_an_approval_for_one_key_is_read_above_a_status_or_a_box_that_waits_for_it(dialog, question, keys, below):
    stage = in_turn(TOOL + dialog + below)
    assert (stage.prompt.question, stage.snapshot.question.keys) == (question, keys)
    assert "touch a" in stage.prompt.context


@pytest.mark.parametrize(
    "text",
    [
        f"{TOOL}Allow this command? (y/n)\n{DEAD_BOX}",
        TOOL + boxed("Allow this command?", "y allow · n deny") + DEAD_BOX,
        TOOL + boxed("Allow this command?", "y allow · n deny", colour=CYAN) + BOX,
        f"{TOOL}{BOX}\nAllow this command? [y/n]",
        f"{TOOL}{RULE}\n❯ {CARET}{GREY}Allow this command? [y/n]{PLAIN}\n{RULE}",
    ],
)
def test_an_approval_for_one_key_is_the_programs_own_by_its_place_or_its_border(text):
    assert in_turn(text).snapshot.question.keys == ("y", "n")


@pytest.mark.parametrize(
    "text",
    [
        f"Allow this command? (y/n)\n\n{BOX}",
        f"Shall I go on with part two? (y/n)\n{DEAD_BOX}",
        boxed("Allow this command?", "y allow · n deny") + BOX,
        boxed("Delete it?", "y allow · n deny", colour=CYAN, room=20) + BOX,
        boxed("Delete it?", "y allow · n deny", colour=CYAN) + f"{BOX}\nType a message",
        f"Shall I go on? (y/n)\n\n{BOX}\nFix the permission error · auto-approve on",
        f"Done.\n{RULE}\n❯ {CARET}{GREY}run the tests? y/n{PLAIN}\n{RULE}",
        f"Allow this command? (y/n)\nThat is what it prints.\n{AWAITING_BOX}",
    ],
)
def test_a_reply_that_ends_in_yes_or_no_asks_nothing(text):
    assert in_turn(text).state == "idle"


def test_a_footer_that_always_speaks_of_approval_awaits_none():
    stage = (
        under(KEYS).draw(f"{BOX}\nauto-approve off · 1k", wait=3).press("go").press("\r").draw("⠋ Thinking", wait=0.3)
    )
    assert stage.draw(f"Shall I go on? (y/n)\n\n{BOX}\nauto-approve off · 2k", wait=4).state == "idle"


class KeyAtBox:
    """It `takes` these keys for its answer. The box under its question may hold them meanwhile, or for good."""

    def __init__(self, takes, echoes, keeps=False):
        self.takes, self.echoes, self.keeps, self.typed = takes, echoes, keeps, ""

    def rows(self):
        is_open = not self.typed.startswith(self.takes)
        draft = self.typed.strip() * (self.echoes and (is_open or self.keeps))
        dialog = boxed("Run it?", "y allow · n deny", colour=CYAN, room=54) if is_open else "Denied"
        return [*dialog.splitlines(), RULE, f"❯ {draft}{CARET}", RULE]

    def press(self, key):
        self.typed += key


@pytest.mark.parametrize(
    ("program", "outcome", "typed"),
    [
        (("n", False), "confirmed", "n"),
        (("n\r", True), "confirmed", "n\r"),
        (("n", True, True), "unconfirmed", "n"),
        (("N", False), "unconfirmed", "n"),
        (("N", True), "unconfirmed", "n\r"),
    ],
)
async def test_enter_follows_the_key_only_if_the_box_holds_it_and_nothing_else_has_changed(
    autojump_clock, program, outcome, typed
):
    assert (await answered(agent := KeyAtBox(*program), "n"), agent.typed) == (outcome, typed)


class EchoOnPage(OneKey):
    def rows(self):
        return ["\x1b[?1049h\x1b[2J\x1b[HRun it?", f"y allow · n deny {self.typed}"]


async def test_a_key_that_a_full_screen_only_echoes_behind_its_question_is_no_answer(autojump_clock):
    assert await answered(EchoOnPage("n\r", echoes=True), "n") == "unconfirmed"


class Spinning(OneKey):
    def rows(self):
        return ["Run it? [y/n]", RULE, f"❯ {CARET}", RULE, f"{'⠋⠙'[bool(self.typed)]} Waiting for approval · y/n"]


async def test_a_spinner_that_turns_on_is_no_sign_that_the_key_was_taken(autojump_clock):
    assert await answered(program := Spinning("N", echoes=False), "n") == "unconfirmed"
    assert program.typed == "n"
