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


class Tagged(Grouped):
    """A multi-select with a prompt over it, which names what is ticked."""

    def rows(self):
        if self.result:
            return ["Thank you"]
        hint = "<backspace> to remove one" if self.ticks else "<space> to select"
        prompt = ">> " + "".join(f"{label} " for label in sorted(self.ticks))
        rows = [f"[{'✔' if label in self.ticks else ' '}] {label}" for label in self.labels]
        rows = [f"{CYAN}>{row}{PLAIN}" if n == self.at else f" {row}" for n, row in enumerate(rows)]
        return [f"{QUESTION} (Press {hint})", prompt, *rows[:-1], f"{rows[-1]}\x1b[2;{len(prompt) + 1}H\x1b[?25h"]


async def test_a_prompt_between_the_question_and_its_boxes_is_no_input(autojump_clock):
    assert await answered(form := Tagged(["web", "db", "cache"], "[ ]"), "db", "cache") == "confirmed"
    assert form.result == {"db", "cache"}


def test_a_list_that_names_its_ticks_as_it_closes_is_no_other_dialog():
    boxes = f" [ ] web\n{CYAN}>[✔] db{PLAIN}"
    stage = under(KEYS).print(f"{QUESTION}\n>> db\n{boxes}\x1b[2A\x1b[7G", wait=3).press("\r", wait=0)
    stage.print(f"\x1b[A\r\x1b[J{QUESTION} (Press <backspace>)\n>> db\n{boxes}\x1b[3A\r\x1b[J", wait=0)
    stage.print(f"{QUESTION} db\n", wait=0.5)
    assert not stage.snapshot.may_have_strayed


class Sideways(Grouped):
    """A multi-select with no pointer, in which Right ticks and Left unticks."""

    def rows(self):
        looks = [BOLD if n == self.at else GREY for n in range(len(self.labels))]
        rows = [
            f"  {'○●'[each in self.ticks]} {look}{each}{PLAIN}" for each, look in zip(self.labels, looks, strict=True)
        ]
        return ["Thank you"] if self.result else [f"{QUESTION} (←/→ toggle, ⏎ submit)", *rows]

    def press(self, key):
        if key == ("\x1b[D" if self.labels[self.at] in self.ticks else "\x1b[C"):
            super().press(" ")
        elif key != " ":
            super().press(key)


async def test_ticks_are_set_with_the_arrows_where_a_hint_says_so(autojump_clock):
    form = Sideways(["web", "db", "cache"], "○")
    form.ticks = {"web"}
    assert (await answered(form, "db", "cache"), form.result) == ("confirmed", {"db", "cache"})


async def test_a_label_may_be_given_without_the_key_that_it_starts_with(autojump_clock):
    form = Grouped(["web", "db"])
    form.entries = form.labels = ["[1]Start it", "[2]Stop it", "[q]quit"]
    assert (await answered(form, "Stop it"), form.result) == ("confirmed", "[2]Stop it")


class Marked(Grouped):
    """One option is ticked from the start, with the glyph of the pointer."""

    def row(self, entry):
        tick = "❯" if entry == "db" else " "
        return f"{CYAN}❯{tick}{entry}{PLAIN}" if entry == self.labels[self.at] else f" {tick}{entry}"


class Counted(Grouped):
    """Its ticks show only in the count beside its matches."""

    def rows(self):
        return ["Thank you"] if self.result else [*map(self.row, self.labels), "  3/3 (2)", "> \x1b[?25h"]


class Pictured(Grouped):
    """Its ticks are emoji."""

    def rows(self):
        bars = ["\x1b[7m" * (n == self.at) for n in range(len(self.labels))]
        rows = [f"{'⬜✅'[each == 'db']} {bar} {each} {PLAIN}" for each, bar in zip(self.labels, bars, strict=True)]
        return ["Thank you"] if self.result else [f"{HIDE}Select parts (space to toggle)", *rows]


@pytest.mark.parametrize("kind", [Marked, Counted, Pictured])
async def test_a_list_with_ticks_that_were_not_read_is_not_submitted(autojump_clock, kind):
    assert (
        await answered(form := kind(["web", "db", "cache"]), "⬜ web" if kind is Pictured else "web"),
        form.result,
    ) == ("refused", None)


class Switch:
    """It shows no key, but its hidden cursor moves on with each."""

    def __init__(self, look):
        self.look, self.is_on, self.keys, self.result = look, False, 0, None

    def rows(self):
        sides = f"no / {self.look}yes{PLAIN}" if self.is_on else f"{self.look}no{PLAIN} / yes"
        return ["Thank you"] if self.result is not None else [f"{HIDE}? Go on? {sides}{' ' * self.keys}"]

    def press(self, key):
        self.is_on ^= key in ("\x1b[C", "\x1b[D")
        self.keys += key.isalpha()
        self.result = self.is_on if key == "\r" else None


@pytest.mark.parametrize(("look", "outcome", "result"), [(CYAN, "confirmed", True), ("", "unconfirmed", None)])
async def test_the_last_word_of_a_question_is_no_echo_of_the_answer(autojump_clock, look, outcome, result):
    assert (await answered(form := Switch(look), "yes"), form.result) == (outcome, result)


def test_a_tag_in_a_highlighted_label_stays():
    rows = [QUESTION, f"{CYAN}❯ Editor {RED}(Paid){PLAIN} for video", "  Blank", "  Audio"]
    assert read(rows).options == ["Editor (Paid) for video", "Blank", "Audio"]


def test_a_count_under_a_search_prompt_may_have_words_behind_it():
    rows = ["> ", "  3/3 fuzzy mode", f"{CYAN}> whale{PLAIN}", "  giraffe", "  monkey\x1b[1;3H"]
    assert read(rows).options == ["whale", "giraffe", "monkey"]


class Remarked(Grouped):
    """Its highlighted option gains `addition` behind its description."""

    addition = ""

    def row(self, entry):
        is_lit = entry == self.labels[self.at]
        label = f"{CYAN}❯ {entry:<24}{PLAIN}" if is_lit else f"  {entry:<24}"
        return f"{label}{GREY}a starter{self.addition * is_lit}{PLAIN}"


@pytest.mark.parametrize(("addition", "outcome"), [(" (by others)", "confirmed"), (" and more", "unconfirmed")])
async def test_the_highlighted_option_may_add_a_remark_to_its_description(autojump_clock, addition, outcome):
    form = Remarked(["web", "db", "cache"])
    form.addition = addition
    assert await answered(form, "cache") == outcome


async def test_an_option_that_leads_to_a_question_for_text_needs_none_itself(autojump_clock):
    assert await answered(form := Grouped(["web", "Type a custom name"]), "2") == "confirmed"
    assert form.result == "Type a custom name"


def test_of_several_steps_with_a_tag_the_last_is_the_question():
    steps = [f"{HIDE}  {BOLD}git{PLAIN}   Make a repository? No", f"   {BOLD}db{PLAIN}   Pick a database"]
    prompt = read([*steps, f"        {CYAN}● SQLite{PLAIN}", "        ○ Postgres"])
    assert (prompt.question.endswith("Pick a database"), prompt.options) == (True, ["SQLite", "Postgres"])


def test_the_lines_of_a_log_are_no_steps():
    rows = [f"{HIDE}Drop it?", "warn  All rows go", "warn  No backup", f"{CYAN}❯ Yes{PLAIN}", "  No"]
    assert read(rows).question == "Drop it?"


class Steps:
    """Fields that replace one another, each with a title and a default."""

    def __init__(self, *steps):
        self.steps, self.text, self.result = list(steps), steps[0][1], None

    def rows(self):
        return [f"┃ {BOLD}{self.steps[0][0]}{PLAIN}", f"┃ > {self.text}{CARET}"]

    def press(self, key):
        if key == "\r":
            self.result, self.steps, self.text = self.text, self.steps[1:], self.steps[1][1]
        else:
            typed = key.removeprefix("\x1b[200~").removesuffix("\x1b[201~")
            self.text = (
                ""
                if key == "\x15"
                else self.text[:-1]
                if key == "\x7f"
                else self.text + typed * (key >= " " or typed != key)
            )


@pytest.mark.parametrize(
    ("following", "outcome"),
    [
        (("SSH host:", "other"), "confirmed"),
        (("SSH host:", "db1"), "confirmed"),
        (("API host: *", "db1"), "unconfirmed"),
        (("Invalid host:", "db1"), "unconfirmed"),
    ],
)
async def test_the_next_field_may_hold_a_default_where_the_answer_stood(autojump_clock, following, outcome):
    assert (await answered(form := Steps(("API host:", ""), following), "db1"), form.result) == (outcome, "db1")


class Reopened(Steps):
    def rows(self):
        title, field = super().rows()
        return [f"\x1b[?1049h\x1b[H\x1b[2J{title}", field]


async def test_a_full_screen_that_comes_back_with_the_answer_may_have_rejected_it(autojump_clock):
    form = Reopened(("Port:", ""), ("One above 1024:", "80"))
    assert (await answered(form, "80"), form.result) == ("unconfirmed", "80")


def test_a_field_whose_side_bar_starts_on_the_first_row_is_whole():
    prompt = read([HIDE + row for row in Steps(("API host:", "")).rows()])
    assert (prompt.question, prompt.partial) == ("API host:", False)


def test_ticks_that_are_named_before_a_hint_are_no_part_of_the_question():
    def drawn(heading):
        return under(KEYS, cols=100).print(f"{HIDE}{heading}\n  ⬡ web\n‣ {CYAN}⬢{PLAIN} db", wait=3).snapshot.question

    first = drawn(f"Parts? db {GREY}(Press ↑/↓ arrow to move, Space to select and Enter to finish){PLAIN}")
    assert first.has_words_of(drawn("Parts? db"), 1)


@pytest.mark.parametrize(
    ("first", "later", "is_same"),
    [
        ("(Move down for the rest)(Use arrow keys)", "(Move down for the rest)", True),
        ("(Use arrow keys)", "", True),
        ("(return; rm -rf src)", "", False),
    ],
)
def test_a_hint_on_a_row_of_its_own_may_go_at_the_first_key(first, later, is_same):
    def drawn(hint):
        rows = (f"{CYAN}?{PLAIN} {BOLD}Which part?{PLAIN}", "  Answer:", hint, f"{CYAN}‣ web{PLAIN}", "  db")
        return under(KEYS).print(HIDE + "\n".join(filter(None, rows)), wait=3).snapshot.question

    assert drawn(first).has_words_of(drawn(later), 1) == is_same


@pytest.mark.parametrize("lit", ["main", "next"])
def test_a_bare_prompt_over_its_matches_is_no_option(lit):
    rows = [f"\x1b[7m{label}{PLAIN}" if label == lit else label for label in ("main", "next", "old")]
    assert under(KEYS).print("\n".join(["> ", *rows]) + "\x1b[1;3H", wait=3).prompt.options == ["main", "next", "old"]


def test_a_question_may_start_under_its_mark():
    rows = (
        f"{CYAN}?{PLAIN}",
        "It is 1.0 now",
        "How should it change? (Use arrow keys)",
        f"{CYAN}❯ major{PLAIN}",
        "  minor",
    )
    assert under(KEYS).print(HIDE + "\n".join(rows), wait=3).prompt.question == "How should it change?"


def test_a_count_of_matches_may_have_a_second_one_at_the_right():
    rows = ("  old", f"{RED}>{PLAIN} \x1b[100mmain{PLAIN}", f"  2/2{'0/0':>55}", "> ")
    prompt = under(KEYS).print("\x1b[?1049h\x1b[?2004h\x1b[17H" + "\n".join(rows), wait=3).prompt
    assert prompt.options == ["old", "main"]
