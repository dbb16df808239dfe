"""Dialogs and input boxes on a full screen, among the page's own text, scroll bars and placeholders."""

import pytest
from msgspec.structs import replace
from trio.lowlevel import checkpoint

from golemd.detect.process import KernelView, Process
from golemd.drive.answer import answer
from tests.support.fake_target import PERSON, Agent, outcome, running
from tests.support.stage import BOX, CARET, CYAN, GREY, PLAIN, RED, RULE, Stage
from tests.unit.test_any_program import HIDE, KEYS, SSH, under
from tests.unit.test_driving import send
from tests.unit.test_forms import DOWN, answered

FULL, INVERSE, BOLD = "\x1b[?1049h\x1b[?1h", "\x1b[7m", "\x1b[1m"
TOOL = KernelView(canonical=False, echo=False, reading=True, foreground=(Process(("tool",)),))
PAGE = FULL + "\n".join(f"line {n} of the page, which goes on for some way" for n in range(19))


def at(top, left, *rows):
    return "".join(f"\x1b[{top + n};{left}H{row}" for n, row in enumerate(rows))


def boxed(*rows):
    return [f"┌{'─' * 38}┐", *(f"│ {row}{' ' * (37 - len(row))}│" for row in rows), f"└{'─' * 38}┘"]


def test_a_dialog_with_a_border_of_blocks_is_read_over_the_page():
    texts = ["Really quit?" + " " * 25, " " * 37, f"  {INVERSE} Quit {PLAIN}    Cancel" + " " * 19]
    rows = ["█" + "▀" * 38 + "█", *(f"█ {text}█" for text in texts), "█" + "▄" * 38 + "█"]
    prompt = under(KEYS).print(HIDE + PAGE + at(7, 11, *rows)).prompt
    assert (prompt.question, prompt.options) == ("Really quit?", ["Quit", "Cancel"])


def test_a_shaded_scroll_bar_is_not_the_edge_of_its_dialog():
    listed = (f"{'':10}zone{name}  {mark}" for name, mark in zip("abcde", "↑▮▒▒↓", strict=True))
    rows = boxed("Which zone?", "", *listed, "", "    <Ok>      <Cancel>")
    prompt = under(KEYS).print(HIDE + FULL + "\x1b[47m" + at(4, 11, *rows) + at(7, 23, f"{INVERSE}zonea{PLAIN}")).prompt
    assert prompt.options == [f"zone{name}" for name in "abcde"]


def test_plain_yes_and_no_in_a_box_are_its_keys():
    stage = under(TOOL).print(HIDE + PAGE + at(8, 11, *boxed("Leave, with 1 sheet changed?", "   yes       no")))
    assert (stage.prompt.options, stage.snapshot.question.keys) == (["yes", "no"], ("y", "n"))


@pytest.mark.parametrize(
    "drawing",
    [
        at(8, 1, "\x1b[K", "\x1b[K", "\x1b[K") + at(9, 18, "Save it (Yes/No/Cancel) ?"),
        at(18, 1, "\x1b[44m\x1b[K", f"{PLAIN}Arrow keys move", "H)elp Q)uit") + at(18, 1, "\x1b[44mSave it? (y) "),
    ],
)
@pytest.mark.parametrize(("program", "state"), [("tool", "blocked"), ("vim", "idle")])
def test_a_question_at_the_cursor_inside_a_page_follows_a_hot_key(drawing, program, state):
    stage = under(replace(TOOL, foreground=(Process((program,)),))).print(PAGE + "\x1b[H", wait=2)
    assert stage.press("41q").print(drawing, wait=2).state == state


def test_a_box_asks_although_the_cursor_is_parked_on_the_status_line():
    dialog = at(8, 11, *boxed("Discard your edits?", "", "<Y for yes, N for no>"))
    assert under(TOOL).print(PAGE + dialog + at(20, 1, "draft.txt | 1 word"), wait=2).prompt.options == ["yes", "no"]


def test_a_title_may_fill_the_top_of_its_box():
    rows = boxed("", "arch", "date", "", "<Ok>   <Cancel>")
    rows[0] = f"┌┤ {'Toggle the status notifications':34} ├┐"
    drawing = HIDE + FULL + "\x1b[47m" + at(4, 11, *rows) + at(6, 13, "\x1b[41march")
    assert under(KEYS).print(drawing).prompt.question == "Toggle the status notifications"


def test_one_underlined_cell_at_the_hidden_cursor_is_a_caret():
    drawing = HIDE + FULL + "\x1b[?2004h" + at(15, 1, *boxed("> Type your message", "", ""))
    assert under(KEYS).print(drawing + at(16, 3, f"\x1b[4m>{PLAIN}\b"), wait=2).state == "idle"


def test_a_question_in_the_text_of_an_unknown_editor_asks_nothing():
    drawing = PAGE + at(8, 1, "\x1b[K", "\x1b[K", "\x1b[K") + at(9, 1, "Continue? [y/N] ")
    assert under(TOOL).print(drawing, wait=5).states == ["idle"]


def test_a_page_that_says_which_key_gives_help_asks_nothing():
    rows = f"Use arrow keys to move, press ? for help\n--- /srv ---\n{INVERSE}  4 KiB a.txt{PLAIN}\n  4 KiB b.txt"
    assert "blocked" not in under(KEYS).print(HIDE + FULL + rows + at(20, 1, "Total: 8 KiB"), wait=30).states


def test_rows_that_line_up_with_an_input_box_are_no_menu():
    box = "\n".join(f"  \x1b[48;5;236m│ {text:50}{PLAIN}" for text in ("", "Ask anything", ""))
    drawing = f"{FULL}  chat v1\n\n\n    default model\n{box}\n    Getting ready…\x1b[6;5H"
    assert under(KEYS).print(drawing, wait=5).states == ["idle"]


@pytest.mark.parametrize(("style", "typed"), [(GREY, ""), ("", "Ask me anything...")])
def test_a_dim_placeholder_before_the_caret_is_no_draft(style, typed):
    assert Stage().draw(f"{RULE}\n❯ {style}Ask me anything...{PLAIN}{CARET}\n{RULE}").snapshot.draft == typed


def test_the_thumb_of_a_scroll_bar_is_no_caret():
    assert Stage().print(HIDE + FULL + "some text" + at(5, 59, CARET)).snapshot.scene.layout.drawn_caret is None


@pytest.mark.parametrize(
    ("row", "error"),
    [
        (f"{RED}✗{PLAIN} Authentication failed (HTTP 401).", "Authentication failed (HTTP 401)."),
        (f"{RED}✗{PLAIN} Two of the tests failed.", None),
        (f"{CYAN}●{PLAIN} The login failed with HTTP 401.", None),
    ],
)
def test_a_failed_request_may_have_only_its_mark_in_colour(row, error):
    def page(*rows):
        return FULL + "\n".join(f"{text}\x1b[60G┃" for text in (*rows, *[""] * (12 - len(rows)))) + f"\n{BOX}"

    stage = Stage().draw(page("hello"), wait=2).press("hi\r").draw(page("❯ hi", "", "Thinking")[: -len(BOX)], wait=2)
    assert stage.draw(page("❯ hi", "", row), wait=3).snapshot.status.error == error


class Field:
    """A dialog with a text field, which takes Ctrl-U for a letter."""

    def __init__(self, label, foot=""):
        self.label, self.foot, self.text, self.result = label, foot, "", None

    def rows(self):
        if self.result is not None:
            return ["\x1b[?25hDone."]
        shown = "*" * len(self.text) if "Password" in self.label else self.text
        rows = boxed(self.label, shown + "@", self.foot)
        return [row.replace("@", CARET).replace(self.label, BOLD + self.label + PLAIN) for row in rows]

    def press(self, key):
        self.result = self.text if key == "\r" else None
        typed = key.removeprefix("\x1b[200~").removesuffix("\x1b[201~").replace("\x15", "u")
        self.text = self.text[:-1] if key == "\x7f" else self.text + typed


async def test_a_secret_gets_no_letter_from_the_key_that_empties_its_field(autojump_clock):
    assert (await answered(field := Field("Password:"), "s3cret", is_private=True), field.result) == (
        "confirmed",
        "s3cret",
    )


@pytest.mark.parametrize("text", ["Cancel", "ok"])
async def test_the_label_of_a_button_is_not_typed_into_the_field(autojump_clock, text):
    field = Field("Copy to [backup]:", "Then:  [ OK ] [ Cancel ]")
    assert (await answered(field, text), field.text) == ("refused", "")
    assert (await answered(field, "backup"), field.result) == ("confirmed", "backup")


class Licence:
    """A dialog whose text has the focus, until Tab moves that to its buttons."""

    def __init__(self, labels):
        self.labels, self.at, self.result = labels, -1, None

    def rows(self):
        rows = boxed("Do you accept these terms?", "", "  ".join(f"<{label}>" for label in self.labels))
        lit = f"<{self.labels[self.at]}>" if self.at >= 0 else "@"
        return ["\x1b[?25hDone."] if self.result else [FULL, *(row.replace(lit, INVERSE + lit + PLAIN) for row in rows)]

    def press(self, key):
        self.result = self.labels[self.at] if key == "\r" else None
        self.at = (self.at + 1) % len(self.labels) if key == "\t" else self.at


@pytest.mark.parametrize("label", ["Yes", "No"])
async def test_tab_reaches_the_buttons_of_a_dialog_whose_text_has_the_focus(autojump_clock, label):
    assert (await answered(dialog := Licence(["Yes", "No"]), label), dialog.result) == ("confirmed", label)


def test_a_bar_of_buttons_that_settle_nothing_is_no_dialog():
    assert "blocked" not in under(KEYS).print(HIDE + "\n".join(Licence(["Logs", "Stats"]).rows()), wait=5).states


async def test_buttons_that_show_keys_get_their_key(autojump_clock):
    program, keys = Agent(), []
    asking = ["Approve this call?", "", f"{INVERSE} [y] Approve {PLAIN}  [n] Deny", ""]
    program.rows, program.press = lambda: ["\x1b[?25hDenied."] if keys else asking, keys.append
    assert (await answered(program, "Deny"), keys) == ("confirmed", ["n"])


async def test_a_refusal_that_has_become_an_empty_field_gets_the_esc_that_it_names(autojump_clock):
    program, keys = Agent(), []

    def rows():
        yes, no = "1. Yes", "2. No, and say why (Esc to stop)"
        options = [f"{CYAN}❯ {yes}{PLAIN}", f"  {no}"]
        if DOWN in keys:
            options = [f"  {yes}", f"{CYAN}❯ 2. {INVERSE}N\x1b[27m{no[4:]}{PLAIN}"]
        return ["\x1b[?25hStopped."] if "\x1b" in keys else ["Run it?", *options]

    program.rows, program.press = rows, keys.append
    assert (await answered(program, "No"), keys) == ("confirmed", [DOWN, "\x1b"])


class TextArea(Agent):
    """An input box in which Enter starts a new line, and Ctrl-J sends."""

    def __init__(self, above, below):
        super().__init__()
        self.above, self.below = above, below

    def rows(self):
        return [self.above, *self.said, *boxed(*f"{self.draft}@".split("\n"))[:-1], f"└{'─' * 38}┘", self.below]

    def press(self, key):
        if key == "\x7f":
            self.draft = self.draft[:-1]
        else:
            super().press({"\r": "\n", "\n": "\r"}.get(key, key))


@pytest.mark.parametrize(
    ("above", "below", "result", "messages"),
    [
        ("", "^j Send message", "confirmed", ["hello"]),
        ("", "^f Send file  ^j Send", "confirmed", ["hello"]),
        ("", "^j Send feedback", "unconfirmed", []),
        ("", "^j Send  ^s Submit", "unconfirmed", []),
        ("Reply: ^j sends; use ^j to send", "", "unconfirmed", []),
    ],
)
async def test_the_key_that_a_footer_names_sends_where_enter_does_not(autojump_clock, above, below, result, messages):
    program = TextArea(above, below)
    drawn = program.rows
    program.rows = lambda: [row.replace("@", CARET) for row in drawn()]
    async with running(program) as target:
        assert (await outcome(send(target, "hello")), program.messages) == (result, messages)


async def test_a_choice_is_borne_out_by_what_the_program_prints_as_it_exits(autojump_clock):
    program, keys = Agent(), []
    program.rows = lambda: ["Took api."] if keys else ["Which?", f"{CYAN}❯ api{PLAIN}", "  mail"]
    async with running(program) as target:
        program.press = lambda key: (keys.append(key), target.exit())
        assert await outcome(answer(target.driver, PERSON, ["api"], checkpoint)) == "confirmed"


@pytest.mark.parametrize(("line", "states"), [("Your name?", ["blocked"]), ("Welcome", ["idle"])])
def test_a_form_floats_over_a_page_that_keeps_its_own_caret(line, states):
    stage = under(KEYS).print(f"{FULL}{HIDE}{at(17, 1, *BOX.splitlines())}", wait=0)
    form = at(4, 11, *boxed(line, f"┌{'─' * 30}┐", f"│{' ' * 30}│", f"└{'─' * 30}┘", "Enter to continue"))
    stage.print(form, wait=0)
    for caret in [CARET, " "] * 4:
        stage.print(at(7, 15, caret), wait=0.5)
    assert stage.states == states


def test_a_marked_cell_does_not_hide_a_question_on_the_bottom_row():
    page = f"{FULL}{HIDE}{INVERSE}1{PLAIN} 2 3\na.txt\x1b[20HFile or folder?"
    assert under(TOOL).print(page, wait=3).prompt.question == "File or folder?"


def test_an_editor_in_tmux_asks_under_its_status_line_with_the_cursor_hidden():
    bars = at(18, 1, f"{INVERSE}{'a.txt':<60}{PLAIN}", "", f"\x1b[42m{'[0] 0:edit*':<60}{PLAIN}")
    stage = under(SSH).print(f"{FULL}{HIDE}text{bars}{at(19, 1, 'Quit without saving? [y/N]')}", wait=3)
    assert stage.prompt.options == ["y", "N"]


@pytest.mark.parametrize(("hint", "asks"), [("Press <enter> to confirm.", True), ("Some more text.", False)])
def test_a_page_that_is_only_a_menu_may_have_prose_under_its_hint(hint, asks):
    rows = ["Tool 1.0", "", f"{INVERSE} * 1. Update{PLAIN}", "   2. Remove", "", hint, *["All rights reserved."] * 4]
    prompt = under(TOOL).print(FULL + "\n".join(rows) + at(3, 13, ""), wait=3).prompt
    assert (prompt and prompt.options) == (["Update", "Remove"] if asks else None)


@pytest.mark.parametrize("lit", range(3))
def test_a_narrow_menu_with_hot_letters_goes_on_past_its_rules(lit):
    labels, fills = ["Detailed statistics", "Filters", "Exit"], ["\x1b[45m" if n == lit else "" for n in range(3)]
    rows = [f"│{fill} {RED}{text[0]}\x1b[39m{text[1:]:<19}{PLAIN}│" for text, fill in zip(labels, fills, strict=True)]
    box = at(5, 20, f"┌{'─' * 21}┐", *rows[:2], f"│{'─' * 21}│", rows[2], f"└{'─' * 21}┘")
    page = f"{FULL}{HIDE}Tool 1.0{box}{at(20, 1, 'Enter-execute')}{at(6 + lit + lit // 2, 22, '')}"
    assert under(TOOL).print(page, wait=3).prompt.options == labels


@pytest.mark.parametrize(
    ("title", "hint"),
    [
        ("Containers", "Enter: select  s: stop  q: quit"),
        ("Playing", "Enter select  Space pause  q quit"),
        ("CPU 12%", "Enter: select  q: quit"),
        ("/srv/app", "Enter: select  q: quit"),
    ],
)
def test_the_list_of_a_monitor_or_a_browser_is_no_menu(title, hint):
    rows = [title, "", f"{INVERSE}web  {PLAIN}", "db", "cache", "", hint]
    assert under(TOOL).print(FULL + "\n".join(rows) + at(3, 1, ""), wait=4).prompt is None


def test_a_label_that_wraps_before_a_capital_in_a_narrow_box_is_one_option():
    labels = [
        f"{CYAN}❯ Yes                 {PLAIN}",
        "  Yes, and always for ",
        "  Visual Studio       ",
        f"{'  No':<22}",
    ]
    box = at(5, 10, f"╭{'─' * 22}╮", f"│{' Open it?':<22}│", *(f"│{label}│" for label in labels), f"╰{'─' * 22}╯")
    prompt = under(TOOL).print(FULL + HIDE + box, wait=3).prompt
    assert prompt.options == ["Yes", "Yes, and always for Visual Studio", "No"]


def test_a_box_that_is_made_to_fit_labels_with_a_pointer_does_not_wrap_them():
    labels = ["Option 1", "Option 2", "Option 3", "Exit"]
    rows = [f"│ {'>' if label == 'Option 2' else ' '} {label:<8} │" for label in labels]
    box = at(5, 20, f"╭{'─' * 12}╮", *rows, f"╰{'─' * 12}╯")
    assert under(TOOL).print(FULL + HIDE + "Which one?" + box, wait=4).prompt.options == labels


def test_a_box_that_is_made_to_fit_its_longest_label_does_not_wrap_it():
    labels = ["Save", "Discard changes", "Keep editing", "Cancel"]
    rows = [f"│ {INVERSE * (label == 'Save')}{label:<15}{PLAIN} │" for label in ["What next?", "", *labels]]
    box = at(5, 20, f"┌{'─' * 17}┐", *rows, f"└{'─' * 17}┘")
    assert under(TOOL).print(FULL + HIDE + box, wait=3).prompt.options == labels


@pytest.mark.parametrize(
    ("title", "options"), [("Which one?", ["web", "db", "cache"]), ("Notes", None), ("Thread: Lunch on Friday?", None)]
)
def test_a_page_that_asks_and_keeps_its_cursor_on_a_bar_is_a_menu(title, options):
    rows = [title, "", f" {INVERSE} web      {PLAIN}", "  db", "  cache"]
    prompt = under(TOOL).print(FULL + "\n".join(rows) + at(20, 1, "Deploy") + at(3, 11, ""), wait=4).prompt
    assert (prompt and prompt.options) == options


ON_RED, ON_GREY = "\x1b[41m", "\x1b[47m"


def with_boxed_buttons(rows, labels, lit):
    """As newt draws them: the highlighted label has the colour of the dialog, inside a box of another."""
    width = 37 - sum(len(label) + 6 for label in labels)
    edges = [[f"{ends[0]}{'─' * (len(label) + 2)}{ends[1]}" for label in labels] for ends in ("┌┐", "└┘")]
    middle = [f"│{ON_GREY * (n == lit)} {label} {ON_RED}│" for n, label in enumerate(labels)]
    buttons = [
        "".join(f"{ON_RED}{part}{ON_GREY}  " for part in row) + " " * width for row in (edges[0], middle, edges[1])
    ]
    top, *rows, bottom = boxed(*rows)
    return FULL + HIDE + ON_GREY + at(5, 10, top, *rows, *(f"│ {row}│" for row in buttons), bottom)


@pytest.mark.parametrize(
    ("labels", "lit"), [(("Yes", "No"), 0), (("Yes", "No"), 1), (("Ok",), 0), (("A1", "B2", "C3"), 2)]
)
def test_buttons_in_boxes_of_their_own_are_read(labels, lit):
    question = under(TOOL).print(with_boxed_buttons(["Remove it?", ""], labels, lit), wait=3).snapshot.question
    assert (question.text, question.options, question.highlighted) == ("Remove it?", labels, lit)


def test_the_blocks_at_the_sides_of_flat_buttons_are_no_labels():
    rows = ["Remove it?", "▄" * 26, f"█    Yes    ██    {INVERSE} No {PLAIN}   █", "▀" * 26]
    question = under(KEYS).print(FULL + HIDE + "\n".join(rows), wait=3).snapshot.question
    assert (question.options, question.highlighted) == (("Yes", "No"), 1)


ON_BLUE = "\x1b[44m"


def test_the_page_beside_a_narrow_dialog_is_not_what_its_buttons_stand_on():
    rows = [f"┌{'─' * 17}┐", f"│{' When?':<17}│", f"│{ON_BLUE}<  OK  >{ON_GREY} <Cancel>│", f"└{'─' * 17}┘"]
    stage = under(TOOL).print(FULL + HIDE + at(5, 9, *(f"{ON_BLUE} {ON_GREY}{row}" for row in rows)), wait=3)
    assert stage.snapshot.question.highlighted == 0


def in_dialog(*rows):
    inner = [f"│ {row} │" for row in rows]
    buttons = f"│   {INVERSE}<  OK  >{PLAIN}   <Cancel>{' ' * 16}│"
    top, question, bottom = boxed("Which one?")
    return FULL + at(3, 10, top, question, *inner, f"├{'─' * 38}┤", buttons, bottom)


def test_two_lists_side_by_side_are_not_one():
    panes = [f"│{'Apple':<15}│  │{'Pear':<15}│", f"│{INVERSE}{'Fig':<15}{PLAIN}│  │{'':<15}│"]
    edges = [f"{left}{'─' * 15}{right}  " * 2 for left, right in ("┌┐", "└┘")]
    stage = under(TOOL).print(in_dialog(edges[0][:-2], *panes, edges[1][:-2]) + HIDE, wait=3)
    assert stage.prompt.options == ["OK", "Cancel"]


def test_a_list_with_the_cursor_on_its_highlight_is_no_field():
    rows = [f"┌{'─' * 34}┐", f"│ {INVERSE}Apple{PLAIN}{'':<28}│", f"│ {'Pear':<33}│", f"└{'─' * 34}┘"]
    assert under(TOOL).print(in_dialog(*rows) + at(6, 14, ""), wait=3).prompt.options == ["Apple", "Pear"]


def test_a_scroll_bar_does_not_make_a_label_wrap():
    labels, marks = ["item1", "item2", "item3", "item4"], "↑▮▒↓"
    rows = [f"│  {INVERSE * (n == 2)}{labels[n]}{PLAIN}{'':<10}{marks[n]}   │" for n in range(4)]
    box = [f"┌{'─' * 21}┐", f"│{' Which one?':<21}│", f"│{'':<21}│", *rows, f"│{'':<21}│", f"│{'<Ok>':^21}│"]
    assert under(TOOL).print(FULL + HIDE + at(3, 20, *box, f"└{'─' * 21}┘"), wait=3).prompt.options == labels


@pytest.mark.parametrize(("glyph", "has_unread_ticks"), [("●", False), ("X", True)])
def test_marks_that_are_set_by_their_colour_are_no_part_of_a_label(glyph, has_unread_ticks):
    rows = [f"▊ ▐{glyph}▌{ON_BLUE * (label == 'Apple')} {label:<20}{PLAIN}▎" for label in ("Apple", "Pear", "Fig")]
    page = "\n".join(["Which fruit?", f"▊{'▔' * 25}▎", *rows, f"▊{'▁' * 25}▎"])
    question = under(KEYS).print(FULL + HIDE + page, wait=4).snapshot.question
    assert (question.options, question.form.has_unread_ticks) == (("Apple", "Pear", "Fig"), has_unread_ticks)


class UnfocusedField:
    """It shows the cursor behind its default, but the keys go to its buttons."""

    result = None

    def rows(self):
        rows = [f"┌{'─' * 34}┐", f"│{'alice':<34}│", f"└{'─' * 34}┘"]
        return ["Thank you"] if self.result else [in_dialog(*rows) + at(6, 18, "\x1b[?25h")]

    def press(self, key):
        self.result = self.result or next((letter for letter in key if letter in "oc\r"), None)


@pytest.mark.parametrize("text", ["bob", "carl"])
async def test_no_letter_goes_to_a_field_that_has_lost_the_focus_to_its_buttons(autojump_clock, text):
    assert (await answered(form := UnfocusedField(), text), form.result) == ("unconfirmed", None)


def test_buttons_under_a_line_may_have_only_a_blank_between_them():
    top, text, bottom = boxed("Save it?")
    buttons = f"│ {INVERSE}Save{PLAIN} Discard Cancel{' ' * 18}│"
    stage = under(TOOL).print(FULL + at(5, 10, top, text, f"├{'─' * 38}┤", buttons, bottom) + at(8, 16, ""), wait=3)
    assert stage.prompt.options == ["Save", "Discard", "Cancel"]


def test_a_caret_may_cover_the_first_letter_of_a_placeholder():
    top, _, bottom = boxed("")
    field = f"│\x1b[34;47mS\x1b[37;44m{'earch...':<37}{PLAIN}│"
    assert under(KEYS).print(FULL + HIDE + at(2, 2, top, field, bottom), wait=3).state == "idle"


def test_the_text_above_an_underlined_field_is_no_draft():
    top, text, bottom = boxed("Hello")
    field = f"│\x1b[4m{' ' * 38}{PLAIN}│"
    stage = under(TOOL).print(FULL + at(5, 10, top, text, f"│{' ' * 38}│", field, bottom) + at(8, 11, ""), wait=3)
    assert (stage.state, stage.snapshot.draft) == ("idle", "")


@pytest.mark.parametrize("draft", ["", "hello"])
def test_the_label_of_a_field_in_a_window_is_no_draft(draft):
    field = f"│ {CYAN}Message: {PLAIN}{draft}{CARET}{' ' * (27 - len(draft))}│"
    top, text, bottom = boxed("No messages yet")
    stage = under(TOOL).print(FULL + HIDE + at(5, 10, top, text, f"│{' ' * 38}│", field, bottom), wait=3)
    assert (stage.state, stage.snapshot.draft) == ("idle", draft)


@pytest.mark.parametrize("to_ascii", [{}, str.maketrans("┌┐└┘─│", "++++-|")])
@pytest.mark.parametrize(("cursor", "options"), [("", ["y", "n"]), ("\x1b[2;5H", None)])
def test_a_box_asks_if_the_cursor_was_only_left_behind_it(to_ascii, cursor, options):
    dialog = at(8, 11, *boxed("", "Delete them all? (y/n)", "")).translate(to_ascii)
    prompt = under(TOOL).print(PAGE + dialog + cursor, wait=2).prompt
    assert (prompt and prompt.options) == options


def test_a_table_on_a_page_is_no_box():
    rows = [
        "+----------+-----------+",
        "| Healthy? | Degraded? |",
        "| yes no   | yes no    |",
        "+----------+-----------+",
    ]
    assert not under(TOOL).print(HIDE + PAGE + at(8, 11, *rows), wait=3).prompt


@pytest.mark.parametrize(
    ("tint", "draft"), [(at(7, 13, "\x1b[46m" + " " * 30), ""), (at(7, 12, "\x1b[46m" + " " * 38), "Dear all")]
)
def test_a_strip_of_colour_is_a_field_of_its_own_and_a_tinted_line_is_not(tint, draft):
    stage = under(TOOL).print(FULL + at(4, 11, *boxed("Dear all", "", "")) + tint + at(7, 13, PLAIN), wait=2)
    assert (stage.state, stage.snapshot.draft) == ("idle", draft)


def test_an_option_that_is_a_text_field_leaves_its_menu_a_menu():
    rows = boxed("Which one?", "", "  1. Small", "  2. Large", "● 3. Enter a custom value", "", "Enter to submit")
    lit = at(6, 3, f"{CYAN}● 3. {INVERSE}E{PLAIN}{GREY}nter a custom value{PLAIN}")
    stage = under(KEYS).print(HIDE + at(1, 1, *rows) + at(2, 3, f"{BOLD}Which one?{PLAIN}") + lit, wait=2)
    assert stage.prompt.options == ["Small", "Large", "Enter a custom value"]


@pytest.mark.parametrize(
    ("text", "buttons", "options"),
    [
        ("Save the notes?", "Yes ▓  No ▓  Cancel ▓", ["Yes", "No", "Cancel"]),
        ("Save the notes?", "OK ▓  Cancel ▓", ["OK", "Cancel"]),
        ("Healthy? | Degraded?", "yes | no", None),
        ("Notes saved?", "Yes, all", None),
        ("Answers so far", "Yes ▓  No ▓", None),
    ],
)
def test_a_box_asks_although_its_buttons_are_of_no_known_kind(text, buttons, options):
    prompt = under(TOOL).print(PAGE + at(8, 11, *boxed(text, "", buttons, "▓▓▓▓")) + at(20, 1, ""), wait=3).prompt
    assert (prompt and prompt.options) == options


@pytest.mark.parametrize(("argv", "state"), [(("view", "a"), "idle"), (("python", "view.py"), "blocked")])
def test_a_script_that_is_named_like_an_editor_is_none(argv, state):
    stage = under(replace(TOOL, foreground=(Process(argv),)))
    assert stage.print(HIDE + PAGE + at(8, 11, *boxed("Delete them all? (y/n)")), wait=3).state == state


@pytest.mark.parametrize(("typed", "state"), [("", "blocked"), ("Save it? (y/n)", "idle")])
def test_a_box_inside_a_pane_asks_if_the_cursor_is_behind_its_choices(typed, state):
    pane = [f"┌{'─' * 58}┐", f"│{'some text':58}│", *[f"│{'':58}│"] * 16, f"└{'─' * 58}┘"]
    stage = under(TOOL).print(FULL + at(1, 1, *pane) + at(2, 2, ""), wait=2).press(typed)
    assert stage.print(at(8, 15, *boxed("", "Save it? (y/n)", "")) + at(10, 32, ""), wait=3).state == state


@pytest.mark.parametrize(("row", "is_idle"), [(" 1  ", True), ("12 + 30 = ", False)])
def test_an_empty_editor_with_a_caret_of_its_own_is_idle(row, is_idle):
    assert (under(KEYS).print(f"{HIDE}{FULL}{row}{CARET}", wait=3).state == "idle") == is_idle
