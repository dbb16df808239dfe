"""An unknown agent's approval, near something that looks like its input box."""

import pytest

from tests.support.stage import BOX, CYAN, GREY, PLAIN, RULE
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
