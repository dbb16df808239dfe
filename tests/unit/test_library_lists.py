"""Lists under a prompt library's question, with titles, tables, icons or a single option."""

import pytest

from tests.support.stage import CARET, CYAN, GREY, PLAIN, RED
from tests.unit.test_any_program import HIDE, KEYS, SSH, under
from tests.unit.test_forms import DOWN, UP, answered

BOLD, UNDERLINED = "\x1b[1m", "\x1b[4m"
QUESTION = f"{HIDE}{CYAN}?{PLAIN} {BOLD}Choose what to use.{PLAIN}"
HINT = f"{GREY}↑↓ navigate • ⏎ select{PLAIN}"


class Grouped:
    """Its rows that are set in are titles. It shows `window` rows, and goes round."""

    def __init__(self, rows, box="", at=0, window=99):
        self.entries, self.box, self.window, self.ticks, self.result = rows, box, window, set(), None
        self.labels = [row for row in rows if row[:1].isalpha()]
        self.at = at

    def rows(self):
        if self.result:
            return ["Thank you"]
        top = self.entries.index(self.labels[self.at]) - self.window // 2
        top = min(max(top, 0), max(len(self.entries) - self.window, 0))
        return [QUESTION, *map(self.row, self.entries[top : top + self.window]), "", HINT]

    def row(self, entry):
        if entry not in self.labels:
            return entry
        text = f"{'◉' if entry in self.ticks else self.box} {entry}"
        return f"{CYAN}❯{text}{PLAIN}" if entry == self.labels[self.at] else f" {text}"

    def press(self, key):
        self.at = (self.at + {UP: -1, DOWN: 1}.get(key, 0)) % len(self.labels)
        self.ticks ^= {self.labels[self.at]} if key == " " and self.box else set()
        self.result = (self.ticks if self.box else self.labels[self.at]) if key == "\r" else None


def read(rows, kernel=KEYS):
    return under(kernel).print("\n".join(rows), wait=4).prompt


@pytest.mark.parametrize("at", range(3))
@pytest.mark.parametrize("box", ["", "◯"])
@pytest.mark.parametrize(
    "rows",
    [
        [" Front", "react", "vue", " Back", "django"],
        ["", " Front", "react", "vue", "", " Back", "django"],
        [" Front:", "react", "vue", " Back:", "django"],
        [f"  {GREY}Front{PLAIN}", "react", "vue", f"  {GREY}Back{PLAIN}", "django"],
        [" Front", f"  {GREY}Back   Latest{PLAIN}", "react", "vue", "django"],
    ],
)
def test_titles_are_context_whichever_option_has_the_highlight(rows, box, at):
    prompt = read(Grouped(rows, box, at).rows())
    assert (prompt.question, prompt.options) == ("Choose what to use.", ["react", "vue", "django"])
    assert "Front" in prompt.context and "Back" in prompt.context


@pytest.mark.parametrize(("box", "result"), [("", "c2"), ("◯", {"c2"})])
async def test_titles_may_scroll_in_and_out_on_the_way_to_an_option(autojump_clock, box, result):
    rows = [row for group in "abc" for row in ("", f" Group {group}", f"{group}1", f"{group}2")]
    assert (await answered(program := Grouped(rows, box, window=7), "c2"), program.result) == ("confirmed", result)


def test_another_title_makes_another_prompt():
    stage = under(KEYS)
    ids = {stage.draw("\n".join(Grouped([title, "api", "web"]).rows()), 2).prompt.id for title in (" Test", " Live")}
    assert len(ids) == 2


@pytest.mark.parametrize("above", [["main", f"{GREY}old{PLAIN}"], [f"{GREY}main{PLAIN}", "old"]])
def test_one_grey_option_is_no_title(above):
    rows = [QUESTION, *(f"  {row}" for row in above), f"{CYAN}❯ next{PLAIN}"]
    assert read(rows).options == ["main", "old", "next"]


def test_one_option_that_ends_in_a_colon_is_no_title():
    rows = [QUESTION, f"{CYAN}❯ Yes{PLAIN}", "  No, do this:", "  Cancel"]
    assert read(rows).options == ["Yes", "No, do this:", "Cancel"]


def test_titles_that_end_in_colons_head_several_groups():
    rows = [QUESTION, "  Front:", f"{CYAN}❯ react{PLAIN}", "  vue", "  Back:", "  django"]
    assert read(rows).options == ["react", "vue", "django"]


def test_numbers_that_are_values_stay_the_labels():
    assert read([QUESTION, f"{CYAN}❯ 4   small{PLAIN}", "  8   large"]).options == ["4", "8"]


@pytest.mark.parametrize("labels", [["✔ passed", "✖ failed"], ["1. api", "2. web"], ["[a] api", "← Back"]])
def test_only_the_first_glyph_of_a_row_is_its_tick(labels):
    rows = [QUESTION, f"{GREY}✔{PLAIN} {UNDERLINED}{labels[0]}{PLAIN}", f"{GREY}✔{PLAIN} {labels[1]}"]
    prompt = read(rows)
    assert (prompt.options, prompt.multiple, prompt.selected) == (labels, True, [])


def test_a_tick_does_not_change_how_a_disabled_option_reads():
    lists = ([QUESTION, f" {box} api", " - old (disabled)", f"{CYAN}❯◯ web{PLAIN}", " ◯ mail"] for box in "◯◉")
    before, after = map(read, lists)
    assert (after.options, after.multiple, after.selected) == (before.options, True, ["api"])


def test_icons_of_many_kinds_are_no_ticks():
    prompt = read([QUESTION, f"{CYAN}❯ ✔ passed{PLAIN}", "  ✖ failed", "  ● running"])
    assert (prompt.options, prompt.multiple) == (["✔ passed", "✖ failed", "● running"], False)


@pytest.mark.parametrize("tick", [f"{GREY}✔{PLAIN}", "◯"])
@pytest.mark.parametrize("first", [("1  ", "2  "), ("api", "api")])
def test_a_first_column_that_does_not_name_the_options_gets_the_second(first, tick):
    rows = [QUESTION, f"{tick} {UNDERLINED}{first[0]}  test  1.0{PLAIN}", f"{tick} {first[1]}  live  2.0"]
    assert read(rows).options == [f"{first[0].strip()} test", f"{first[1].strip()} live"]


@pytest.mark.parametrize(("box", "result"), [("", "api"), ("◯", {"api"})])
async def test_a_single_option_is_chosen(autojump_clock, box, result):
    assert (await answered(program := Grouped(["api"], box), "api"), program.result) == ("confirmed", result)


@pytest.mark.parametrize("kernel", [KEYS, SSH])
@pytest.mark.parametrize(
    "rows",
    [
        [f"{QUESTION} {CYAN}shop{PLAIN}", f"{CYAN}✔ Installed{PLAIN}"],
        [QUESTION, f"{RED}> That name is taken{PLAIN}"],
        [QUESTION, f"{CYAN}> shop{PLAIN}{CARET}"],
    ],
)
def test_a_result_a_complaint_or_a_field_is_no_single_option(rows, kernel):
    prompt = read(rows, kernel)
    assert not (prompt and prompt.options)


@pytest.mark.parametrize("at", range(3))
def test_questions_that_start_with_another_pointer_are_no_options(at):
    rows = [f"{CYAN}▸ {name}{PLAIN}" if n == at else f"  {name}" for n, name in enumerate(["api", "web", "mail"])]
    asked = [
        f"{HIDE}{GREY}❯{PLAIN} {BOLD}{text}{PLAIN}"
        for text in ("Which kit · Slim", "Which app …  Press <ENTER> to select")
    ]
    assert read([*asked, *rows]).options == ["api", "web", "mail"]


def test_a_search_field_over_a_list_is_no_option():
    page = f"\x1b[?1049hQUERY>\n{UNDERLINED}\x1b[45m{'main':<60}{PLAIN}\x1b[3Hdevelop\nfix\x1b[1;8H"
    assert under(KEYS).print(page, wait=4).prompt.options == ["main", "develop", "fix"]


def test_coloured_words_in_a_label_are_no_description():
    lit = f"{CYAN}❯ Default ({RED}babel{CYAN}){PLAIN}"
    assert read([QUESTION, lit, "  By hand"]).options == ["Default (babel)", "By hand"]


def test_the_mark_of_a_step_is_no_option():
    rows = [
        f"{HIDE}○  Folder?",
        "│  shop",
        "│",
        "●  Pick a registry",
        f"│  {CYAN}●{PLAIN} npm",
        f"│  {GREY}○ other{PLAIN}",
        "└",
    ]
    prompt = read(rows)
    assert (prompt.question, prompt.options, prompt.multiple) == ("Pick a registry", ["npm", "other"], False)
