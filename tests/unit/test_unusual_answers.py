"""Answers where the screen does not say how the prompt is worked, against a fake Target on a virtual clock."""

import pytest

from tests.support.stage import CYAN, PLAIN
from tests.unit.test_forms import DOWN, UP, answered

LABELS = ["api", "web app", "mail"]


class PlainList:
    """A list with no boxes and no hints. `space` says what that key does."""

    def __init__(self, space, ticks=()):
        self.space, self.ticks, self.at, self.search, self.result = space, {*ticks}, 0, "", None
        self.added = []

    @property
    def shown(self):
        return [label for label in LABELS if self.search in label]

    def rows(self):
        if self.result is not None:
            return ["\x1b[?25hWhich?", *LABELS * (self.space == "cancels"), f"Got {self.result}"]
        labels = [label + " ✔" * (label in self.ticks) for label in self.shown]
        return ["Which?", *(f"{CYAN}❯ {text}{PLAIN}" if n == self.at else f"  {text}" for n, text in enumerate(labels))]

    def press(self, key):
        label = self.shown[self.at]
        if key in (UP, DOWN):
            self.at = min(max(self.at + (1 if key == DOWN else -1), 0), len(self.shown) - 1)
        elif key == "\r" or (key, self.space) == (" ", "chooses"):
            self.result = sorted(self.ticks) if self.space == "ticks" else label
        elif self.space == "searches":
            self.search, self.at = " " if key == " " else "", 0
        elif self.space == "ticks":
            self.ticks ^= {label}
        elif self.space == "adds":
            self.added, self.at = [*self.added, label], 0
        elif self.space == "cancels":
            self.result = "nothing"


@pytest.mark.parametrize("ticks", [(), ("api",), ("mail",)])
@pytest.mark.parametrize("choices", [["mail"], ["mail", "web app"]])
async def test_a_multi_select_that_shows_no_boxes_gets_exactly_its_ticks(autojump_clock, ticks, choices):
    program = PlainList("ticks", ticks)
    assert (await answered(program, *choices), program.result) == ("confirmed", choices)


@pytest.mark.parametrize("space", ["does nothing", "chooses", "searches"])
@pytest.mark.parametrize("label", LABELS)
async def test_a_single_select_that_looks_the_same_gets_its_choice(autojump_clock, space, label):
    program = PlainList(space)
    assert (await answered(program, label), program.result) == ("confirmed", label)


async def test_a_list_that_goes_without_a_sign_of_the_choice_is_unconfirmed(autojump_clock):
    assert await answered(PlainList("cancels"), "mail") == "unconfirmed"


async def test_a_list_that_takes_space_and_asks_again_is_not_answered_twice(autojump_clock):
    program = PlainList("adds")
    assert (await answered(program, "mail"), program.added, program.result) == ("unconfirmed", ["mail"], None)


async def test_several_choices_are_refused_once_space_has_ticked_nothing(autojump_clock):
    program = PlainList("does nothing")
    assert (await answered(program, "mail", "api"), program.result) == ("refused", None)


class Question:
    """It is done at Enter, or at the first key if that is among `at_once`."""

    def __init__(self, text, at_once=""):
        self.text, self.at_once, self.keys = text, at_once, ""

    def rows(self):
        is_done = self.keys.endswith("\r") or (self.keys and self.keys[0] in self.at_once)
        return ["\x1b[?1049lThank you"] if is_done else [f"\x1b[?2004l{self.text}{self.keys}"]

    def press(self, key):
        self.keys += key


@pytest.mark.parametrize(
    ("text", "at_once", "choice", "keys"),
    [
        ("\x1b[?25hSteps:\r\n1. build\r\n2. test\r\nTarget: ", "", "test", "test\r"),
        ("\x1b[?25hCommit? [y/n/<feedback>]: ", "", "yes", "y\r"),
        ("\x1b[?25hCommit? [y/n/<feedback>]: ", "", "not so long", "not so long\r"),
        ("\x1b[?25hWhat now? [keep/skip]: ", "ks", "skip", "s"),
        ("\x1b[?1049h\x1b[2J\x1b[HDelete it? (y/n)\r\n", "yn", "no", "n"),
    ],
)
async def test_a_question_gets_the_keys_that_its_answer_takes(autojump_clock, text, at_once, choice, keys):
    program = Question(text, at_once)
    assert (await answered(program, choice), program.keys) == ("confirmed", keys)
