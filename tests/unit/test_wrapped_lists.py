"""Lists whose options wrap, are disabled or scroll by rows, as prompt libraries draw them."""

import textwrap

import pytest

from tests.support.stage import CYAN, GREY, PLAIN
from tests.unit.test_any_program import HIDE, KEY, KEYS, LINE, SSH, under
from tests.unit.test_forms import DOWN, UP, answered

BOLD, COLS = "\x1b[1m", 60
QUESTION = f"{CYAN}?{PLAIN} {BOLD}Which one?{PLAIN}"
LONG = "web application with a linter, a formatter, coverage reports and a release workflow"
LABELS = ["api", LONG, "mail", "cron"]
BREAKS = {
    "by the terminal": lambda row: row,
    "at a blank": lambda row: "\n".join(textwrap.wrap(row, COLS, drop_whitespace=True)),
    "anywhere": lambda row: "\n".join(row[n : n + COLS] for n in range(0, len(row), COLS)),
}


def listed(labels, at, wrap, on="❯ ", off="  "):
    rows = (f"{CYAN}{wrap(on + label)}{PLAIN}" if n == at else wrap(off + label) for n, label in enumerate(labels))
    return "\n".join(rows)


@pytest.mark.parametrize("kernel", [KEYS, SSH])
@pytest.mark.parametrize("wrap", BREAKS)
@pytest.mark.parametrize("marks", [("❯ ", "  "), ("❯◯ ", " ◯ "), ("> [ ] ", "  [ ] "), ("│  ● ", "│  ○ ")])
@pytest.mark.parametrize("at", range(3))
def test_an_option_that_runs_on_at_the_margin_does_not_end_the_list(kernel, wrap, marks, at):
    question = under(kernel).print(f"{HIDE}{QUESTION}\n{listed(LABELS, at, BREAKS[wrap], *marks)}").snapshot.question
    squeezed = [label.replace(" ", "") for label in question.options]
    assert (question.text, question.highlighted) == ("Which one?", at)
    assert squeezed == [label.replace(" ", "") for label in LABELS]


@pytest.mark.parametrize("wrap", BREAKS)
def test_a_wrapped_label_is_joined_as_it_was_written(wrap):
    assert under(KEYS).print(f"{HIDE}{QUESTION}\n{listed(LABELS, 0, BREAKS[wrap])}").prompt.options == LABELS


@pytest.mark.parametrize("search", ["", f"│  {GREY}Search:{PLAIN} \x1b[7m {PLAIN}\n"])
def test_a_hint_that_wraps_under_the_highlight_is_no_part_of_its_label(search):
    hint = f"{GREY}(with a linter, a formatter, unit tests and a\n{PLAIN}│  {GREY}release workflow){PLAIN}"
    rows = f"│  {CYAN}●{PLAIN} web {hint}\n│  {GREY}○ api{PLAIN}\n│  {GREY}○ mail{PLAIN}\n└\n"
    assert under(KEYS).print(f"{HIDE}◆  Which one?\n{search}{rows}").prompt.options == ["web", "api", "mail"]


@pytest.mark.parametrize("under_list", ["(Use arrow keys to move)", f"  {GREY}↑/↓ move, enter select{PLAIN}"])
def test_a_hint_under_a_full_last_option_stays_a_hint(under_list):
    labels = ["api", "mail", LONG[:57].strip()]
    assert under(KEYS).print(f"{HIDE}{QUESTION}\n{listed(labels, 0, str)}\n{under_list}").prompt.options == labels


def test_a_hint_in_line_with_the_labels_is_no_option():
    rows = f"{listed(['dev', 'prod'], 0, str)}\n  (↑/↓ to move, enter to select)"
    assert under(KEYS).print(f"{HIDE}{QUESTION}\n{rows}").prompt.options == ["dev", "prod"]


@pytest.mark.parametrize("labels", [["api", "- none (skip)", "mail"], ["api", "mail", "[Enter a new name]"]])
def test_an_option_may_start_with_a_dash_or_name_a_key(labels):
    assert under(KEYS).print(f"{HIDE}{QUESTION}\n{listed(labels, 0, str)}").prompt.options == labels


def test_a_wider_number_under_a_full_row_starts_an_option():
    labels = [f"{n:2}. {LONG[:53] if n == 9 else f'job {n}'}" for n in range(1, 12)]
    assert len(under(KEYS).print(f"{HIDE}{QUESTION}\n{listed(labels, 0, str)}").prompt.options) == len(labels)


def test_a_seventh_option_that_fills_its_row_is_kept_where_nothing_says_that_the_list_scrolls():
    labels = [*"abcdef", "x " * (COLS // 2 - 2) + "xx"]
    assert under(KEYS).print(f"{HIDE}{QUESTION}\n{listed(labels, 0, str)}").prompt.options == labels


def test_dim_descriptions_of_any_length_hide_no_option():
    pairs = [
        ("minimal starter", "basics"),
        ("web", "pages and routes"),
        ("command line", "flags"),
        ("lib", "a package"),
    ]
    rows = "\n".join(f"{f'{CYAN}❯' if not n else ' '} {a}{PLAIN}{GREY} - {b}{PLAIN}" for n, (a, b) in enumerate(pairs))
    assert under(KEYS).print(f"{HIDE}{QUESTION}\n{rows}").prompt.options == [f"{a} - {b}" for a, b in pairs]


def test_the_widest_label_is_parted_from_a_dim_second_column():
    rows = f"{CYAN}❯{PLAIN} add         {GREY}create it{PLAIN}\n  name › full {GREY}rename it{PLAIN}"
    assert under(KEYS).print(f"{HIDE}Is it new?\n{rows}").prompt.options == ["add", "name › full"]


@pytest.mark.parametrize("unset", ["\x1b[30m", "\x1b[90m", GREY])
def test_a_tick_in_black_or_grey_is_not_set(unset):
    rows = f"{unset}✔{PLAIN} {CYAN}api{PLAIN}\n\x1b[32m✔{PLAIN} mail\n{unset}✔{PLAIN} Why?\n{unset}✔{PLAIN} ♻️ cron\n"
    prompt = under(KEYS).print(f"{HIDE}{QUESTION}\n{rows}").prompt
    assert (prompt.options, prompt.selected) == (["api", "mail", "Why?", "♻️ cron"], ["mail"])


def test_a_count_of_pages_is_no_part_of_the_question():
    question = under(KEYS).print(f"{HIDE}Which one?: [Page 1/2]\n> api\n  mail\n").snapshot.question
    assert (question.text, question.may_scroll) == ("Which one?:", True)


def test_a_list_that_is_left_above_a_later_line_is_no_menu():
    rows = f"{listed(['Approve', 'Reject'], 1, str)}\n\n↑/↓ move · enter select\n\nWhat should change: "
    prompt = under(LINE).print(f"What now?\n{rows}").prompt
    assert (prompt.question, prompt.options) == ("What should change:", [])


def test_a_list_that_is_left_above_the_next_question_is_no_menu():
    rows = f"[?] Which ones?:\n {CYAN}> [X] api{PLAIN}\n   [ ] mail\n\n[?] Name: "
    prompt = under(KEY).print(rows).prompt
    assert (prompt.question, prompt.options) == ("Name:", [])


@pytest.mark.parametrize("at", range(3))
@pytest.mark.parametrize("hint", ["", " (Press <space> to select)"])
def test_check_boxes_in_groups_are_one_list(at, hint):
    first, *rest = listed(["ms", "semver", "tar"], at, str, "❯◯ ", " ◯ ").split("\n")
    groups = f" {BOLD}Patch{PLAIN} Fixes.\n{first}\n\n {BOLD}Minor{PLAIN} Features.\n" + "\n".join(rest)
    drawing = f"{HIDE}? {BOLD}Choose what to update.{PLAIN}{hint}\n\n{groups}\n\n Enter to start."
    prompt = under(KEYS).print(drawing).prompt
    assert (prompt.question, prompt.options) == ("Choose what to update.", ["ms", "semver", "tar"])


@pytest.mark.parametrize("gap", ["", "\n"])
def test_a_wrapped_hint_may_go_without_making_it_another_prompt(gap):
    rows, hint = gap + listed(["api", "mail"], 0, str, "❯◯ ", " ◯ "), "(Press <space> to select, <a> to toggle all, <i>"
    stage = under(KEYS).print(f"{HIDE}? Which? {hint}\nto invert selection, and <enter> to proceed)\n{rows}")
    asked = stage.prompt.id
    assert stage.print(f"\x1b[H\x1b[2J? Which?\n{rows}").prompt.id == asked


class Window:
    """A list that goes round and shows seven rows, with the highlight in the middle."""

    def __init__(self, wrap, foot):
        self.labels = ["api", LONG, *(f"job {name}" for name in "abcdefgh")]
        self.wrap, self.foot, self.at, self.ticks, self.result = wrap, foot, 0, set(), None

    def rows(self):
        if self.result is not None:
            return ["\x1b[?25hDone."]
        rows, middle = [], 0
        for n, label in enumerate(self.labels):
            lines = self.wrap(f"{' ❯'[n == self.at]}{'◯◉'[label in self.ticks]} {label}").split("\n")
            middle = len(rows) if n == self.at else middle
            rows += [f"{CYAN}{line}{PLAIN}" if n == self.at else line for line in lines]
        return [QUESTION, *(rows[(middle + step) % len(rows)] for step in range(-3, 4)), *self.foot]

    def press(self, key):
        self.at = (self.at + {UP: -1, DOWN: 1}.get(key, 0)) % len(self.labels)
        self.ticks ^= {self.labels[self.at]} if key == " " else set()
        self.result = self.ticks if key == "\r" else None


@pytest.mark.parametrize(
    ("wrap", "foot"),
    [("at a blank", ["(Move up and down to reveal more choices)"]), ("anywhere", ["", "space select • ⏎ submit"])],
)
async def test_a_window_that_cuts_a_wrapped_option_is_scrolled_through(autojump_clock, wrap, foot):
    assert await answered(program := Window(BREAKS[wrap], foot), "web", "job e") == "confirmed"
    assert program.result == {LONG, "job e"}


def test_a_prompt_is_partial_while_a_row_under_its_question_is_left_out():
    rows = f"release workflow\n{listed(['api', 'mail'], 0, str)}\n(Move up and down to reveal more choices)"
    prompt = under(KEYS).print(f"{HIDE}{QUESTION}\n{rows}").prompt
    assert (prompt.question, prompt.context, prompt.partial) == ("Which one?", "", True)


class MovesOn(Window):
    """A list of five rows in which a tick moves the highlight on, and so may scroll it."""

    def __init__(self):
        super().__init__(str, [])
        self.labels, self.top = [f"job {name}" for name in "abcdefgh"], 0

    def rows(self):
        self.top = min(max(self.top, self.at - 4), self.at)
        rows = listed([f"[{' x'[label in self.ticks]}] {label}" for label in self.labels], self.at, str).split("\n")
        return [QUESTION, *rows[self.top : self.top + 5]] if self.result is None else ["\x1b[?25hDone."]

    def press(self, key):
        self.ticks ^= {self.labels[self.at]} if key == " " else set()
        self.at = min(max(self.at + {UP: -1, DOWN: 1, " ": 1}.get(key, 0), 0), len(self.labels) - 1)
        self.result = self.ticks if key == "\r" else None


async def test_a_tick_may_scroll_its_list(autojump_clock):
    assert await answered(program := MovesOn(), "job a", "job f", "job g") == "confirmed"
    assert program.result == {"job a", "job f", "job g"}


class WithDisabled:
    """A list whose highlight rests on its disabled option too, and then shows a warning."""

    LABELS = ("api", "web", "mail")

    def __init__(self, disabled):
        self.disabled, self.at, self.result = disabled, 0, None

    def rows(self):
        if self.result:
            return [f"\x1b[?25hGot {self.result}"]
        rows = [f"{CYAN}❯ {label}{PLAIN}" if n == self.at else f"  {label}" for n, label in enumerate(self.LABELS)]
        rows[1] = f"\x1b[90m❯ web{PLAIN}" if self.at == 1 else self.disabled
        return [QUESTION + " › - This option is disabled" * (self.at == 1), *rows]

    def press(self, key):
        self.at = (self.at + {UP: -1, DOWN: 1}.get(key, 0)) % 3
        self.result = self.LABELS[self.at] if key == "\r" else None


@pytest.mark.parametrize("disabled", [f"  \x1b[9;90mweb{PLAIN}", f"{GREY}- web (disabled){PLAIN}"])
async def test_the_highlight_is_moved_on_past_a_disabled_option(autojump_clock, disabled):
    assert (await answered(program := WithDisabled(disabled), "mail"), program.result) == ("confirmed", "mail")
    assert (await answered(program := WithDisabled(disabled), "web") == "confirmed", program.result) == (False, None)


async def test_check_boxes_with_no_colours_are_asked_but_not_answered(autojump_clock):
    program, keys = WithDisabled(""), []
    program.rows, program.press = lambda: ["? Which ones? ›", "✔ api", "✔ mail", ""], keys.append
    assert (await answered(program, "api", "mail"), keys) == ("refused", [])
    assert under(KEYS).print(HIDE + "\n".join(program.rows()), wait=3).prompt.options == ["api", "mail"]


class TickWindow:
    """Check boxes in a window of seven rows with no word on scrolling. Its first redraw leaves `stale` rows."""

    def __init__(self, labels, stale=0):
        self.labels, self.stale, self.at, self.ticks, self.result, self.left = labels, stale, 0, set(), None, []

    def drawing(self):
        marks = (("❯" if n == self.at else " ") + "◯◉"[label in self.ticks] for n, label in enumerate(self.labels))
        options = [textwrap.wrap(f"{mark} {label}", COLS) for mark, label in zip(marks, self.labels, strict=True)]
        options[self.at] = [f"{CYAN}{row}{PLAIN}" for row in options[self.at]]
        rows = [row for option in options[max(min(self.at - 3, len(options) - 6), 0) :] for row in option]
        return [f"{HIDE}{QUESTION}", *rows[:7], "", "↑↓ navigate • space select • ⏎ submit"]

    def rows(self):
        return ["Thank you"] if self.result is not None else [*self.left, *self.drawing()]

    def press(self, key):
        self.left = self.left or self.drawing()[: self.stale]
        self.at = min(max(self.at + (key == DOWN) - (key == UP), 0), len(self.labels) - 1)
        self.ticks ^= {self.labels[self.at]} if key == " " else set()
        self.result = self.ticks if key == "\r" else None


async def test_a_label_that_the_window_has_cut_at_a_blank_is_known_once_it_is_whole(autojump_clock):
    assert await answered(menu := TickWindow([*"abcdef", LONG, "g", "h"]), "web", "h") == "confirmed"
    assert menu.result == {LONG, "h"}


@pytest.mark.parametrize("stale", [1, 3])
async def test_rows_that_a_redraw_leaves_behind_make_no_other_prompt(autojump_clock, stale):
    assert await answered(menu := TickWindow(["api", "mail", "cron"], stale), "cron") == "confirmed"
    assert menu.result == {"cron"}


@pytest.mark.parametrize("mark", ["?", "[?]", "◆"])
def test_a_stale_question_is_no_context_whatever_its_mark(mark):
    prompt = under(KEYS).print(HIDE + f"{mark} Which one?\n" * 3 + listed(["api", "mail"], 0, str)).prompt
    assert (prompt.question, prompt.context) == ("Which one?", "")


def test_the_same_question_with_its_answer_stays_in_the_context():
    prompt = under(KEYS).print(f"{HIDE}{QUESTION} api\n{QUESTION}\n{listed(['api', 'mail'], 0, str)}").prompt
    assert prompt.context == "? Which one? api"


@pytest.mark.parametrize(("at", "highlighted"), [(0, 0), (2, 1), (3, 2)])
def test_a_table_with_a_column_for_the_pointer_is_a_list(at, highlighted):
    cells = [("git", "Keep it in a repository of its own, and"), ("s3", "Keep it in a bucket"), ("", "None of these")]
    cells.insert(1, ("", "push that"))
    rows = [f"│ {CYAN}>{PLAIN}  │ " if n == at else "│    │ " for n in range(4)]
    body = [f"{row}{name:5}│ {text:40}│" for row, (name, text) in zip(rows, cells, strict=True)]
    head = ["┏━━━━┳━━━━━━┳" + "━" * 41 + "┓", f"┃    ┃ Name ┃ {'Use':40}┃", "┡━━━━╇━━━━━━╇" + "━" * 41 + "┩"]
    text = "\n".join([HIDE + QUESTION, *head, *body, "└────┴──────┴" + "─" * 41 + "┘"])
    question = under(KEYS).print(text).snapshot.question
    assert (question.text, question.options) == ("Which one?", ("git", "s3", "None of these"))
    assert question.highlighted == highlighted
    printed = text.replace(HIDE + QUESTION, "Recipes") + "\nHow many copies? "
    assert under(LINE).print(printed, wait=3).prompt.options == []


@pytest.mark.parametrize("more", ["", f"\n\nSee the manual for the {'sizes of the images ' * 2}and how to change them"])
def test_a_hint_that_names_the_question_mark_is_no_question(more):
    heading = f"{CYAN}? {PLAIN}{BOLD}Choose an image:{more}{PLAIN}  {CYAN}[Use arrows, ? for help]{PLAIN}"
    prompt = under(KEYS).print(f"{HIDE}{heading}\n{listed(['large', 'small'], 0, str)}").prompt
    assert prompt.question == "Choose an image:" and prompt.context.startswith(more.strip())
    assert not prompt.context.startswith("for help")


def test_a_description_whose_option_has_scrolled_away_is_no_part_of_the_question():
    rows = f"    about a\n  b\n    about b\n{CYAN}❯ c{PLAIN}\n    about c\n  d\n    about d\n\n↑↓ navigate"
    prompt = under(KEYS).print(f"{HIDE}{QUESTION}\n{rows}").prompt
    assert prompt.options == ["b", "c", "d"] and prompt.partial and "about a" not in prompt.context


def test_a_hint_in_several_styles_may_run_on_to_a_second_row():
    hint = f"(Press {CYAN}<space>{PLAIN} to select, {CYAN}<i>{PLAIN}\nto invert, and {CYAN}<enter>{PLAIN} to proceed)"
    heading = f"{CYAN}?{PLAIN} {BOLD}Select the tests to set up here{PLAIN} {hint}"
    prompt = under(KEYS, cols=66).print(f"{HIDE}{heading}\n{listed(['unit', 'page'], 0, str, '❯◯ ', ' ◯ ')}").prompt
    assert (prompt.question, prompt.context) == ("Select the tests to set up here", "")


@pytest.mark.parametrize("glyph", "◓⠙")
def test_an_answer_above_a_spinner_that_has_yet_to_turn_is_no_list(glyph):
    rows = f"◇  Select plugins:\n│  {GREY}api, mail{PLAIN}\n│\n{CYAN}{glyph}{PLAIN}  Installing 3 packages"
    assert under(KEYS).print(HIDE + rows, wait=2).states == []


@pytest.mark.parametrize("kernel", [LINE, KEYS, SSH])
@pytest.mark.parametrize("label", ["Name: ", "Enter a name: "])
def test_a_list_that_its_library_leaves_standing_is_not_what_a_later_line_asks(kernel, label):
    prompt = under(kernel).print(f"[?] Size:\n{listed(['small', 'large'], 1, str)}\n\n{label}", wait=4).prompt
    assert (prompt.question, prompt.options) == (label.strip(), [])


@pytest.mark.parametrize("at", range(3))
@pytest.mark.parametrize("current", range(3))
@pytest.mark.parametrize("mark", "*✓")
def test_a_mark_in_the_column_of_the_labels_belongs_to_its_label(mark, current, at):
    labels = [f"{mark} {name}" if n == current else name for n, name in enumerate(["dev", "main", "fix"])]
    question = under(KEYS).print(f"{HIDE}{QUESTION}\n{listed(labels, at, str)}", wait=4).snapshot.question
    assert (list(question.options), question.highlighted, question.form.multiple) == (labels, at, False)


@pytest.mark.parametrize("start", range(4))
@pytest.mark.parametrize(
    ("pointed", "other", "off"), [("❯◯ ", " ◯ ", " - "), ("❯◯ ", " ◯ ", "- "), ("❯ ", "  ", "  - ")]
)
def test_a_disabled_row_is_no_option_wherever_the_window_has_it(pointed, other, off, start):
    rows = [f"{off}a (Disabled)", f"{CYAN}{pointed}b{PLAIN}", f"{off}c (Disabled)", f"{other}d"]
    text = "\n".join(rows[start:] + rows[:start])
    question = under(KEYS).print(f"{HIDE}{QUESTION}\n{text}", wait=4).snapshot.question
    assert (question.text, question.context, sorted(question.options)) == ("Which one?", "", ["b", "d"])


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (["● a (first)", "○ b (1)", "○ a", "● b (1) (second)", "○ c"], ["a", "b (1)", "c"]),
        (["● a", "○ b", "○ a (TS)", "○ b (TS)"], ["a", "b", "a (TS)", "b (TS)"]),
    ],
)
def test_options_that_a_redraw_has_left_in_a_side_bar_are_not_listed_twice(rows, options):
    text = "".join(f"│  {row}\n".replace(" (s", f" {GREY}(s").replace("d)", f"d){PLAIN}") for row in rows)
    assert under(KEYS).print(f"{HIDE}◆  Which one?\n{text}└\n", wait=4).prompt.options == options


def test_an_icon_in_a_column_of_its_own_is_not_the_whole_label():
    text = f"1.  ✨    feat   - A feature\n2.  {CYAN}🐛    fix{PLAIN}    - A mend\nChoose the type: "
    assert [label.split()[:2] for label in under(LINE).print(text).prompt.options] == [["✨", "feat"], ["🐛", "fix"]]


def test_a_list_above_its_librarys_next_question_is_stale():
    mark = f"{CYAN}◆{PLAIN}"
    text = f"{mark}  Which one?\n│  {CYAN}●{PLAIN} a\n│  {GREY}○ b{PLAIN}\n◇  Which one?\n│  {GREY}b{PLAIN}\n│\n"
    text += f"{mark}  Install?\n│  {CYAN}●{PLAIN} Yes {GREY}/ ○ No{PLAIN}\n└\n"
    prompt = under(KEYS).print(HIDE + text, wait=4).prompt
    assert (prompt.question, prompt.options) == ("Install?", ["Yes", "No"])


@pytest.mark.parametrize("at", range(3))
@pytest.mark.parametrize("separator", ["  ", f"  \n  {GREY}Other:{PLAIN}"])
def test_a_blank_separator_does_not_end_a_librarys_list(separator, at):
    first, second, third = listed(labels := ["dev", "prod", "None of the above"], at, str).split("\n")
    text = f"{HIDE}{QUESTION}\n{first}\n{second}\n{separator}\n{third}"
    assert under(KEYS).print(text, wait=4).prompt.options == labels


def test_a_question_that_was_skipped_does_not_head_the_next_list():
    text = f"{CYAN}?{PLAIN} Message (press enter to skip)\nForce push to main\n1) Yes\n2) No\n> "
    assert under(LINE).print(text).prompt.question == "Force push to main"


def test_a_title_that_ends_with_the_numbers_under_it_is_no_option():
    text = f"{HIDE}[?] Name:\n Licence\n   \x1b[1m>  1. MIT{PLAIN}\n      2. GPL\n      3. BSD"
    assert under(KEYS).print(text, wait=4).prompt.options == ["MIT", "GPL", "BSD"]


def test_a_question_that_each_turn_of_a_chat_asks_does_not_become_its_input():
    stage = under(LINE).print("You: ")
    for message in ("save the first", "save the second", "save the third"):
        assert stage.press(message + "\r").print(f"{message}\nFilename: ", wait=2).state == "blocked"
        assert stage.press("notes.txt\r").print(f"notes.txt\nAI: saved, {message}\nYou: ", wait=2).state == "idle"
