"""Every kind of form, against a fake Target on a virtual clock."""

import pytest
from trio.lowlevel import checkpoint

from golemd.drive.answer import answer
from golemd.drive.choice import matching_options
from golemd.drive.send import Sender, send_after_refusal
from golemd.errors import SessionError
from tests.support.fake_target import PERSON, Agent, outcome, running
from tests.support.stage import CARET, CYAN, PLAIN, RULE

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "June", "July", "Aug", "Sep", "Oct", "Nov", "Dec", "Jun"]
UP, DOWN = "\x1b[A", "\x1b[B"


class List:
    """`ticks` makes it a multi-select. With `submit`, Enter ticks too, and a row of that name submits."""

    def __init__(self, labels, ticks=None, submit=None, window=99, loops=False, at=0):
        self.labels, self.ticks, self.submit = [*labels, *[submit] * bool(submit)], ticks, submit
        self.window, self.loops, self.at, self.text, self.result, self.keys = window, loops, at, "", None, []

    def rows(self):
        if self.result is not None:
            return ["Thank you"]
        top = min(max(self.at - self.window // 2, 0), max(len(self.labels) - self.window, 0))
        rows = [RULE, " Which?", *map(self.row, range(len(self.labels))[top : top + self.window])]
        return rows + [" space to toggle"] * (self.ticks is not None)

    def row(self, n):
        label = self.labels[n]
        box = (
            "" if self.ticks is None else "    " if label == self.submit else "[x] " if label in self.ticks else "[ ] "
        )
        if label.startswith("Type"):
            label = (self.text or label) + CARET * (n == self.at)
        return f"{CYAN} ❯ {box}{label}{PLAIN}" if n == self.at else f"   {box}{label}"

    def press(self, key):
        self.keys.append(key)
        label, count = self.labels[self.at], len(self.labels)
        if key in (UP, DOWN):
            at = self.at + (1 if key == DOWN else -1)
            self.at = at % count if self.loops else min(max(at, 0), count - 1)
        elif label.startswith("Type") and key != "\r":
            self.text += key.removeprefix("\x1b[200~").removesuffix("\x1b[201~")
            self.ticks = self.ticks if self.ticks is None else self.ticks | {label}
        elif self.ticks is not None and label != self.submit and (key == " " or self.submit):
            self.ticks ^= {label}
        elif key == "\r":
            self.result = label if self.ticks is None else self.ticks


async def answered(program, *choices, **options):
    async with running(program) as target:
        return await outcome(answer(target.driver, PERSON, choices, checkpoint, **options))


@pytest.mark.parametrize("submit", [None, "Submit"])
@pytest.mark.parametrize("choices", [(), ("b",), ("c", "a"), ("1", "2", "3")])
async def test_exactly_the_choices_end_up_ticked(autojump_clock, submit, choices):
    assert await answered(form := List("abc", {"b"}, submit), *choices) == "confirmed"
    assert form.result == {"abc"[int(choice) - 1] if choice.isdigit() else choice for choice in choices}


async def test_ticks_show_in_the_prompt_and_keep_its_id(autojump_clock):
    async with running(List("abc", {"b"}, "Submit")) as target:
        before = target.snapshot.prompt
        target.type(b" ")
        while target.snapshot.prompt == before:
            await target.next_look()
        after = target.snapshot.prompt
    assert (before.options, before.multiple, before.form, before.selected) == (["a", "b", "c"], True, True, ["b"])
    assert (after.id, after.selected) == (before.id, ["a", "b"])


@pytest.mark.parametrize("loops", [True, False])
@pytest.mark.parametrize(("at", "choice"), [(0, "Nov"), (12, "feb"), (3, "Jun")])
async def test_an_option_out_of_sight_is_found(autojump_clock, loops, at, choice):
    assert await answered(form := List(MONTHS, window=7, loops=loops, at=at), choice) == "confirmed"
    assert form.result == choice.title()


async def test_a_tick_out_of_sight_is_cleared(autojump_clock):
    assert await answered(form := List(MONTHS, {"Nov"}, window=5), "Feb") == "confirmed"
    assert form.result == {"Feb"}


async def test_a_search_that_finds_nothing_leaves_the_list_as_it_was(autojump_clock):
    assert await answered(form := List(MONTHS, window=7, at=4), "Smarch") == "refused"
    assert (form.at, form.result, set(form.keys)) == (4, None, {UP, DOWN})


@pytest.mark.parametrize(("ticks", "choices"), [(None, ["type"]), (set(), ["type", "a"])])
async def test_text_goes_into_the_options_field(autojump_clock, ticks, choices):
    form = List(["a", "Type something", "b"], ticks, None if ticks is None else "Done")
    assert await answered(form, *choices, text="1 of my own") == "confirmed"
    assert (form.text, form.result) == ("1 of my own", "Type something" if ticks is None else {"a", "Type something"})


@pytest.mark.parametrize(
    ("choices", "text"), [(["type"], None), (["type"], "two\nlines"), (["Yes", "No"], None), ([], None), (["Yes"], "x")]
)
async def test_an_answer_that_does_not_fit_the_form_presses_nothing(autojump_clock, choices, text):
    assert await answered(form := List(["Yes", "No", "Type something"]), *choices, text=text) == "refused"
    assert form.keys == []


async def test_text_follows_a_refusal_as_the_next_message(autojump_clock):
    async with running(agent := Agent("rm -rf src")) as target:
        text = await answer(target.driver, PERSON, ["no"], checkpoint, text="use git clean")
        await send_after_refusal(target.driver, PERSON, text)
    assert (agent.chosen, agent.messages) == ([("rm -rf src", "No")], ["use git clean"])


async def test_text_never_follows_a_refusal_into_a_shell(autojump_clock):
    form = List(["Yes", "No"])
    rows, form.rows = form.rows, lambda: ["\x1b[?25h$ "] if form.result else rows()
    async with running(form) as target:
        text = await answer(target.driver, PERSON, ["no"], checkpoint, text="rm is too risky")
        assert await outcome(send_after_refusal(target.driver, PERSON, text)) == "unconfirmed"
    assert form.keys == [DOWN, "\r"]


async def test_a_script_line_works_a_form(autojump_clock):
    async with running(form := List("abc", set())) as target:
        await Sender(target.driver, PERSON, "a, c", scripted=True).send(checkpoint)
    async with running(agent := Agent("rm -rf src")) as target:
        await Sender(target.driver, PERSON, "No: try again", scripted=True).send(checkpoint)
    assert (form.result, agent.messages) == ({"a", "c"}, ["try again"])


@pytest.mark.parametrize("line", ["Nov", "Se", "Mar: later", "what next"])
async def test_a_script_line_chooses_by_a_whole_label_alone(autojump_clock, line):
    async with running(form := List(MONTHS, window=7)) as target:
        result = await outcome(Sender(target.driver, PERSON, line, scripted=True).send(checkpoint))
    assert (result, form.result) == (("confirmed", line) if line in MONTHS else ("refused", None))


async def test_a_private_choice_is_not_repeated_in_the_error(autojump_clock):
    async with running(List(["Yes", "No"])) as target:
        with pytest.raises(SessionError, match=r"^the choice is no option"):
            await answer(target.driver, PERSON, ["hunter2"], checkpoint, is_private=True)


async def test_a_menu_that_ignores_enter_is_not_reported_as_answered(autojump_clock):
    form = List(["Yes", "No"])
    form.press = form.keys.append
    assert await answered(form, "yes") == "unconfirmed"


@pytest.mark.parametrize(
    ("choice", "labels", "expected"),
    [
        ("no", ["Cancel", "Now deploy"], []),
        ("n", ["Cancel", "Normalize"], []),
        ("n", ["No, exit", "Normalize"], [0]),
        ("ye", ["Yesterday", "Today"], []),
        ("ok", ["Okta", "Google"], []),
        ("stop", ["Stopwatch", "Timer"], []),
        ("norm", ["Cancel", "Normalize"], [1]),
        ("now", ["Cancel", "Now deploy"], [1]),
        ("2", ["2 cores", "4 cores"], [0, 1]),
        ("1.5", ["15", "20"], []),
    ],
)
def test_a_prefix_is_never_taken_for_yes_or_no(choice, labels, expected):
    assert matching_options(choice, labels, []) == expected


@pytest.mark.parametrize(
    ("choice", "labels", "expected"),
    [
        ("C#", ["C", "Go"], []),
        ("c++", ["C", "C++"], [1]),
        ("1.5 GB", ["15 GB", "30 GB"], []),
        ("15 GB", ["1.5 GB", "30 GB"], []),
        ("./build", ["/build", "/tmp"], []),
        ("python 3.1", ["python 3.12", "python 3.9"], []),
        ("3.12", ["3.11 (stable)", "3.12 (latest)"], [1]),
        ("3", ["1", "2", "4", "8"], []),
        ("nodejs", ["Node.js", "Deno"], [0]),
        ("yes and dont", ["Yes", "Yes, and don't ask again"], [1]),
        ("deploy", ["🚀 Deploy", "Deploy later"], [0]),
    ],
)
def test_marks_and_digits_that_tell_options_apart_count(choice, labels, expected):
    assert matching_options(choice, labels, []) == expected


@pytest.mark.parametrize(
    ("near", "choice", "far"),
    [(["Main", *MONTHS], "main", "main"), ([*map(str, range(22, 4, -2))], "4", "4"), (["C", *MONTHS], "c++", "C++")],
)
async def test_a_looser_match_in_view_does_not_end_the_search(autojump_clock, near, choice, far):
    assert await answered(form := List([*near, far], window=7), choice) == "confirmed"
    assert form.result == far


async def test_a_number_that_is_a_place_and_starts_a_hidden_label_is_refused(autojump_clock):
    assert await answered(List([f"{n} cores" for n in range(20, 0, -2)], window=5), "2") == "refused"


async def test_a_tick_is_cleared_however_small_the_window(autojump_clock):
    assert await answered(form := List(MONTHS, {"Nov"}, window=3), "Feb") == "confirmed"
    assert form.result == {"Feb"}


class Grasping(List):
    """Its Enter adds the highlighted option, and it has no hints."""

    def rows(self):
        return super().rows()[: 2 + len(self.labels)]

    def press(self, key):
        self.ticks |= {self.labels[self.at]} if key == "\r" else set()
        super().press(key)


@pytest.mark.parametrize(("choices", "result"), [(["a"], {"a"}), (["c"], {"c"}), ([], None)])
async def test_enter_adds_nothing_to_the_ticks(autojump_clock, choices, result):
    assert await answered(form := Grasping("abc", {"c"}), *choices) == ("confirmed" if result else "refused")
    assert form.result == result


async def test_ticks_that_the_program_rejects_are_not_reported_as_taken(autojump_clock):
    form = List("abc", set())
    shown = form.rows()
    form.rows = lambda: shown + ["> Choose at least one"] * (form.result is not None)
    assert await answered(form) == "unconfirmed"


async def test_a_mark_that_space_does_not_move_is_no_tick(autojump_clock):
    form = List("abc")
    form.row = lambda n: f"{CYAN} ❯ ○ {'abc'[n]}{PLAIN}" if n == form.at else f"   ○ {'abc'[n]}"
    rows, form.rows = form.rows, lambda: [row.replace("Which?", "Which? (Use arrow keys)") for row in rows()]
    assert (await answered(form, "c"), form.result) == ("confirmed", "c")


async def test_a_list_whose_scroll_marks_take_a_row_is_followed(autojump_clock):
    class Dotted(List):
        def rows(self):
            rule, question, *options = [*super().rows(), "", ""][:8]
            if self.result:
                return [rule]
            first = options[0] if "Jan" in options[0] else "   ..."
            return [rule, question, first, *options[1:-1], options[-1] if "Jun" in options[-1][-4:] else "   ..."]

        def row(self, n):
            return f"{CYAN} ● {self.labels[n]}{PLAIN}" if n == self.at else f" ○ {self.labels[n]}"

    assert (await answered(form := Dotted(MONTHS, window=6), "Oct"), form.result) == ("confirmed", "Oct")


async def test_other_options_under_the_same_heading_are_not_taken_for_scrolling(autojump_clock):
    class Swapping(List):
        def press(self, key):
            super().press(key)
            self.labels = ["Wipe", "Keep", "Copy", "Apr", "Move"]

    assert (await answered(form := Swapping(MONTHS[:5], at=1), "Apr"), form.keys) == ("unconfirmed", [DOWN])


async def test_a_script_can_tick_nothing(autojump_clock):
    async with running(form := List("abc", {"a"})) as target:
        await Sender(target.driver, PERSON, "(none)", scripted=True).send(checkpoint)
    assert form.result == set()


class EchoingList(List):
    """Its heading has a long hint until the first key, and then the labels that are ticked."""

    HINT = "(Press ↑/↓ to move, Space to select (all|none) and Enter to finish when you are content with them all)"

    def rows(self):
        if self.result is not None:
            return ["Thank you"]
        after = ", ".join(sorted(self.ticks, reverse=True)) if self.keys else self.HINT
        return [f"Which? {after}", *map(self.row, range(len(self.labels)))]


async def test_a_heading_may_lose_its_hint_and_echo_the_ticks(autojump_clock):
    assert await answered(form := EchoingList(["api", "db", "web"], set()), "db", "web") == "confirmed"
    assert form.result == {"db", "web"}
