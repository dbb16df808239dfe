"""Check boxes that each start a paragraph, with a description at the margin."""

import pytest

from tests.support.stage import CYAN, PLAIN
from tests.unit.test_any_program import HIDE, KEYS, SSH, under
from tests.unit.test_forms import List, answered

NOTES = {"one": ["The first"], "two": ["The second,", "at length"], "three": ["The last goes on" + " and on" * 9]}


class Boxes:
    """Enter ticks as Space does, unless it is the key that submits."""

    def __init__(self, at=0, gap=("",), hint="Press y to confirm choice.", submit="y"):
        self.at, self.gap, self.hint, self.submit = at, gap, hint, submit
        self.ticked, self.result = {"two"}, None

    def rows(self):
        rows = ["Which parts?", *self.gap]
        for n, (label, notes) in enumerate(NOTES.items()):
            box = "[x]" if label in self.ticked else "[ ]"
            rows.append(f"{CYAN}> {box}  {label}{PLAIN}" if n == self.at else f"  {box} {label}")
            rows += [*((" " * (n == self.at) + note)[:60] for note in notes), ""]
        return ["Done"] if self.result else [*rows, self.hint]

    def press(self, key):
        self.at = min(max(self.at + {"\x1b[A": -1, "\x1b[B": 1}.get(key, 0), 0), 2)
        if key == self.submit:
            self.result = self.ticked
        elif key in " \r":
            self.ticked ^= {list(NOTES)[self.at]}


@pytest.mark.parametrize("kernel", [KEYS, SSH])
@pytest.mark.parametrize("at", range(3))
@pytest.mark.parametrize("gap", [(), ("",)])
def test_they_read_the_same_wherever_the_highlight_is(kernel, at, gap):
    prompt = under(kernel).print(HIDE + "\n".join(Boxes(at, gap).rows()), wait=3).prompt
    assert (prompt.question, prompt.options, prompt.selected) == ("Which parts?", list(NOTES), ["two"])
    assert "two: The second, at length" in prompt.context


@pytest.mark.parametrize(
    "form", [{}, {"hint": "enter to submit", "submit": "\r"}, {"hint": "space to toggle, q to quit", "submit": "\r"}]
)
async def test_they_are_submitted_with_the_key_that_the_hint_names(autojump_clock, form):
    assert (await answered(boxes := Boxes(**form), "one", "three"), boxes.result) == ("confirmed", {"one", "three"})


@pytest.mark.parametrize("hint", ["Press ^d to confirm", "Press ⌥s to continue", "Press r to review"])
async def test_a_letter_with_a_modifier_or_for_another_page_does_not_submit(autojump_clock, hint):
    form = List("abc", {"b"}, None)
    rows, press, keys = form.rows, form.press, []
    form.rows, form.press = lambda: [*rows(), hint], lambda key: (keys.append(key), press(key))
    assert (await answered(form, "a"), form.result, keys[-1]) == ("confirmed", {"a"}, "\r")


async def test_an_enter_that_only_ticks_is_not_reported_as_done(autojump_clock):
    assert (await answered(boxes := Boxes(hint="space to toggle"), "one"), boxes.result) == ("unconfirmed", None)


DRAWN, UNEXPLAINED = "\n".join([*Boxes().rows(), ""]), "\n".join(Boxes(hint="").rows())


@pytest.mark.parametrize(
    "text",
    [
        DRAWN,
        HIDE + UNEXPLAINED,
        HIDE + UNEXPLAINED + "⠋ Working (esc to interrupt)",
        HIDE + UNEXPLAINED + "Start on these? (y/n) ",
        HIDE + UNEXPLAINED.rstrip() + f"\nGo on?\n{CYAN}❯ Yes{PLAIN}\n  No",
        HIDE + DRAWN + "Installing",
        HIDE + DRAWN.replace(CYAN, "").replace(PLAIN, ""),
        HIDE + DRAWN.replace(">", " "),
        HIDE + DRAWN + "I will start on these.\nFirst the parser.\nThen the rest.\nThat is all.",
        HIDE + DRAWN.replace("  [ ] three", "Others\n  [ ] three"),
        HIDE + DRAWN.replace("  [ ] three", "      [ ] three"),
    ],
)
def test_a_list_of_tasks_and_a_part_of_a_list_are_no_menu(text):
    prompt = under(KEYS).print(text, wait=2).prompt
    assert not (prompt and "one" in prompt.options)
