"""Lists, pop-ups and carets that have none of the usual shapes."""

import textwrap

import pytest
from msgspec.structs import replace

from golemd.detect.process import Process
from tests.support.stage import CARET, CYAN, GREY, PLAIN
from tests.unit.test_any_program import HIDE, KEY, KEYS, SSH, under

FULL_SCREEN = f"\x1b[?1049h{HIDE}"
PAGE = FULL_SCREEN + "".join(f"\x1b[{y};1Hfile{y}.txt   {y}0 KB" for y in range(1, 20)) + "\x1b[20;1Hq quit"


def box(*lines, top=3):
    rows = ["┌" + "─" * 30 + "┐", *(f"│ {line:29}│" for line in lines), "└" + "─" * 30 + "┘"]
    return "".join(f"\x1b[{top + n};15H{row}" for n, row in enumerate(rows))


def filled(*lines, top=3, left=15, width=30):
    return "".join(f"\x1b[{top + n};{left}H\x1b[44m{line:^{width}}{PLAIN}" for n, line in enumerate(lines))


@pytest.mark.parametrize("kernel", [KEY, KEYS, SSH])
@pytest.mark.parametrize(
    "text",
    [
        PAGE + filled("", "Delete it?", "", "(Y)es  (N)o", ""),
        PAGE + filled("Delete it? [y/n]", "It cannot be undone.", left=8),
        PAGE + box("Delete it? (y/n)"),
        PAGE + box("Delete it?", "", "y: yes   n: no"),
        PAGE + box("Delete it?", "", "[Y]es        (N)o"),
        PAGE + box("Delete it?", "", "y confirm • n cancel"),
        PAGE + box("Delete it? (y/n)", "It cannot be undone."),
        PAGE + "\x1b[20;1HDelete it? [y/n]\x1b[H",
        f"{FULL_SCREEN}\n\n  Delete it? (y/n)\n",
    ],
)
def test_a_question_for_one_key_is_read_on_a_page(kernel, text):
    question = under(kernel).print(text, wait=3).snapshot.question
    assert (question.text[:10], question.keys, question.takes_one_key) == ("Delete it?", ("y", "n"), True)


@pytest.mark.parametrize(
    "text",
    [
        "\x1b[9;1HErase? (y/n)      ",
        box(*["log"] * 14, "Erase? (y/n)", top=1),
        filled("Erase? (y/n)"),
        filled(*["log"] * 14, "Erase? (y/n)", top=1),
        filled("log", "Erase? (y/n)", left=3, width=50),
        filled("log", "Erase? (y/n)", left=30, width=29),
        filled("Need more keys?", "y copy   n new file   d delete", left=12, width=36),
    ],
)
def test_a_question_that_a_page_quotes_is_no_pop_up(text):
    assert under(KEYS).print(PAGE + text, wait=8).states == []


@pytest.mark.parametrize("kernel", [KEYS, SSH])
@pytest.mark.parametrize(("above", "state"), [("notes", "idle"), ("Delete it?", "blocked")])
def test_a_page_with_a_drawn_caret_is_idle_unless_it_asks(kernel, above, state):
    text = f"{FULL_SCREEN}{above}\n\x1b[30;47ms{PLAIN}ome text\n" + "~\n" * 8
    assert under(kernel).print(text, wait=30).states == [state]


@pytest.mark.parametrize(
    ("first", "second", "is_caret"),
    [
        (f"\x1b[47ms\x1b[44m{'ome text':59}", f"{'~':60}", True),
        (f"\x1b[47mS\x1b[44mave {PLAIN}", "~", False),
        (f"\x1b[47m1\x1b[44m{'st row':59}", f"\x1b[47m2\x1b[44m{'nd row':59}", False),
    ],
)
def test_a_caret_on_a_page_with_a_fill_is_told_from_a_hot_key_and_a_gutter(first, second, is_caret):
    stage = under(SSH).print(f"{FULL_SCREEN}{first}\n{second}\n" + "~\n" * 8, wait=5)
    assert (stage.state == "idle") == is_caret


@pytest.mark.parametrize("kernel", [KEYS, SSH])
@pytest.mark.parametrize(
    "text",
    [
        f"? Version ›\n      one\n{CYAN}❯     two{PLAIN}\n    three\n",
        f"Which?\n{CYAN}❯ one{PLAIN}\n  two\n  ──────\n  three\n",
        "Flavour\n\n→ one\n  two\n  three\n\nThe first of them.",
        "Flavour\n * one\n   two\n   three",
    ],
)
def test_a_list_is_read_whole_and_stays_while_its_highlight_moves(kernel, text):
    stage = under(kernel).print(HIDE + text, wait=5)
    assert stage.prompt.options == ["one", "two", "three"]
    assert stage.press("\x1b[B").print(f"\x1b[H{text}", wait=15).states == ["blocked"]


def test_a_highlight_on_a_tag_does_not_cut_the_label():
    rows = f"\x1b[7m>[GPT]{PLAIN} new map (most machines)\n [Mac] old map (legacy)"
    stage = under(KEY).print(f"{FULL_SCREEN}Select a type\n{rows}", wait=2)
    assert stage.prompt.options[0] == "[GPT] new map (most machines)"


@pytest.mark.parametrize("answered", ["✔ What kind? › App", "Ready to begin?"])
def test_a_librarys_open_question_outranks_any_above_it(answered):
    stage = under(KEYS).print(f"{HIDE}{answered}\n? Pick a type:\n{CYAN}❯ one{PLAIN}\n  two\n", wait=3)
    assert stage.prompt.question == "Pick a type:"


@pytest.mark.parametrize("options", [f"{CYAN}●{PLAIN} Yes  ○ No", f"{CYAN}❯ Yes{PLAIN}\n  No"])
def test_a_question_with_a_remark_outranks_any_above_it(options):
    text = f"{HIDE}Which template?\n{GREY}Blog{PLAIN}\n\nMake a repository? (optional)\n{options}\n"
    assert under(KEYS).print(text, wait=3).prompt.question == "Make a repository?"


@pytest.mark.parametrize("aside", ["Not sure? (take the first)", "There are two.\nNeed help? (docs)"])
def test_an_aside_under_a_question_does_not_replace_it(aside):
    text = f"{HIDE}Which template?\n{aside}\n{CYAN}❯ Blog{PLAIN}\n  Shop\n"
    assert under(KEYS).print(text, wait=3).prompt.question == "Which template?"


def test_a_label_may_have_a_status_line_under_it():
    kernel = replace(KEYS, foreground=(Process(("tidy",)),))
    stage = under(kernel)
    last = stage.screen.size.rows
    text = f"\x1b[?1049h\x1b[?1hfiles\x1b[{last};1HReady\x1b[{last - 1};1HFiles to keep: "
    assert stage.print(text, wait=5).prompt.question == "Files to keep:"


def with_footer(title, footer, rows=f"{CYAN}> docs{PLAIN}\n  src\n  tests"):
    return f"{FULL_SCREEN}{title}\n\n{rows}\x1b[20;1H{footer}"


@pytest.mark.parametrize("kernel", [KEY, KEYS, SSH])
@pytest.mark.parametrize(
    "text",
    [
        with_footer("~/work", "Hint: Enter leaves visual   0 B   12/29 13:02"),
        with_footer("Files", "↑↓ move  enter open  d delete  r rename  q quit"),
        with_footer("Monitor", "[s]ort [p]ause [h]elp [q]uit", "eth0 3 kB/s"),
        with_footer("Monitor", "(q)uit, (r)efresh, (s)ort", "cpu 3%"),
        with_footer("Monitor", "? Help  q Quit  / Search", "eth0 3 kB/s"),
        with_footer("Monitor", "q quit  h help  Filter:", "eth0 3 kB/s"),
    ],
)
def test_the_list_and_the_footer_of_a_page_ask_nothing(kernel, text):
    assert under(kernel).print(text, wait=30).states == []


@pytest.mark.parametrize(
    "text",
    [
        with_footer("Which folder?", "d delete  q quit  12:00"),
        with_footer("Folder", "↑↓ move  q quit"),
        with_footer("It exists and differs.", "↑/↓ move • enter apply • q quit"),
        with_footer("Step 2 of 4", "[#####-----] 50%   ↑/↓ move  esc back"),
        with_footer("Merge", "Conflict in a.py: [m]ine [t]heirs [e]dit [h]elp", "a.py"),
        with_footer("Folder", "enter: pick  n new  q quit"),
        with_footer("Run rm -r build", "context 40%", f"{CYAN}> Allow{PLAIN}\n  Deny"),
        with_footer("Copy", "[r]etry [i]gnore [h]elp", "40%"),
        with_footer("Copy", "It exists. What now? [o]pen [m]ove [h]elp", "40%"),
    ],
)
def test_a_page_that_calls_for_a_choice_still_asks(text):
    assert under(KEYS).print(text, wait=8).prompt.options


def test_the_bottom_row_of_a_page_needs_no_question_mark_to_offer_yes_and_no():
    assert under(SSH).print(PAGE + "\x1b[20;1HQuit the program [y/N]\x1b[H", wait=3).prompt.options == ["y", "N"]


def test_a_question_that_a_hot_key_opens_is_no_draft_and_may_have_a_warning_under_it():
    stage = under(replace(KEY, foreground=(Process(("partition",)),))).print("\x1b[?1049h\x1b[?1hDisks\n", wait=3)
    assert stage.state == "idle"
    stage.press("w").print("\x1b[18;9HThis may destroy data!\x1b[16;3HWrite the table? (yes or no): ", wait=3)
    assert stage.prompt.options == ["yes", "no"]


def test_a_default_button_may_have_both_kinds_of_bracket():
    buttons = f"\x1b[6;17H\x1b[7m[<Yes>]{PLAIN}  [ No ]  [ Cancel ]"
    assert under(KEYS).print(PAGE + box("Save it?", "", "") + buttons, wait=3).prompt.options == ["Yes", "No", "Cancel"]


def test_a_hot_key_on_a_page_with_a_fill_hides_no_menu():
    rows = "".join(f"\x1b[44m{row:59}\n" for row in ("Disk", "", "> sda", "  sdb", ""))
    stage = under(KEYS).print(f"{FULL_SCREEN}{rows}\x1b[47mQ\x1b[44m{'uit':58}{PLAIN}", wait=14)
    assert stage.prompt.options == ["sda", "sdb"]


@pytest.mark.parametrize("blank", ["\xa0", "\u200a", "\u2003", "\u202f"])
def test_a_list_may_be_indented_with_any_blank(blank):
    rows = [f"{CYAN}● Small{PLAIN}", "○ Medium", "○ Large"]
    text = f"{HIDE}Which size?\n" + "".join(f"{blank * 2}{row}\n" for row in rows)
    assert under(KEYS).print(text, wait=2).prompt.options == ["Small", "Medium", "Large"]


@pytest.mark.parametrize("rate", ["0.000 KB/sec", "0 MiB/s", "0 bit/s"])
@pytest.mark.parametrize(("last", "states"), [("", []), ("\nPress Enter to continue", ["blocked"])])
def test_a_still_page_of_rates_is_a_monitor_unless_it_says_how_to_go_on(rate, last, states):
    text = f"{FULL_SCREEN}Traffic\n\nTOTAL  {rate}{last}"
    assert under(KEYS).print(text, wait=20).states == states


@pytest.mark.parametrize("rate", ["2.0 MB/s", "10 kB/s", "1.5 MB/s, from 3 MB/s"])
def test_a_rate_that_a_dialog_mentions_does_not_make_it_a_monitor(rate):
    text = f"{FULL_SCREEN}Upload paused at {rate}\nThe file exists.\n\no overwrite   s skip   r rename"
    assert under(KEYS).print(text, wait=20).states == ["blocked"]


def test_text_that_touches_the_border_keeps_its_first_letter():
    rows = ["┌" + "─" * 20 + "┐", "│rm -r old/          │", "│Run it all the same?│"]
    rows += [f"│  \x1b[7m[ Yes ]{PLAIN}   [ No ]  │", "└" + "─" * 20 + "┘"]
    prompt = under(KEYS).print(FULL_SCREEN + "".join(f"   {row}\n" for row in rows), wait=3).prompt
    assert (prompt.question, prompt.context) == ("Run it all the same?", "rm -r old/")


def two_panes(side, first_row):
    right = ["╭" + "─" * 28 + "╮", f"│ {first_row}{' ' * 20}\x1b[50G│", "╰" + "─" * 28 + "╯"]
    left = ["╭" + "─" * 18 + "╮", *(f"│ {line:17}│" for line in side), "╰" + "─" * 18 + "╯"]
    rows = (a + b for a, b in zip(left, [*right, ""], strict=True))
    return f"{FULL_SCREEN}\x1b[?2004h" + "\n".join(rows)


@pytest.mark.parametrize("side", [("▶ memory db", "▶ other db"), ("notes.txt", ""), ("", "漢")])
@pytest.mark.parametrize(("shown", "draft"), [("", ""), (f"{CYAN}1  {PLAIN}", ""), ("1 ", "1"), ("hi", "hi")])
def test_a_box_to_the_left_of_an_input_is_no_part_of_its_draft(side, shown, draft):
    seen = under(KEYS).print(two_panes(side, f"{shown}{CARET}"), wait=3).snapshot
    assert (seen.state, seen.scene.has_input_box, seen.draft) == ("idle", True, draft)


NOTES = "\x1b[15HNote:\nCheck the size of each disk.\nA wrong one spoils the copy.\nSee the manual for more."


@pytest.mark.parametrize(
    ("title", "buttons", "is_read"),
    [
        ("Select a disk:", "", True),
        ("Select a disk:", ">[Proceed]  [Quit]", True),
        ("Select a disk:", " [Proceed] >[Quit]", False),
        ("Disks", "", False),
    ],
)
def test_a_list_under_an_order_to_choose_may_have_notes_at_the_foot(title, buttons, is_read):
    text = f"{FULL_SCREEN}{title}\n\x1b[7m>first{PLAIN}\n second\x1b[13H{buttons}{NOTES}"
    prompt = under(KEY).print(text, wait=2).prompt
    assert (prompt and prompt.options) == (["first", "second"] if is_read else None)


@pytest.mark.parametrize("prompt", [">", ">>>", "❯"])
def test_a_prompt_that_is_pinned_under_the_output_is_an_input_box(prompt):
    seen = under(KEYS).print(f"{HIDE}Welcome\n\x1b7\x1b[18H{prompt} {CARET}\nmodel | 0 tokens\x1b8", wait=3).snapshot
    assert (seen.state, seen.scene.footer) == ("idle", ["model | 0 tokens"])


@pytest.mark.parametrize("screen", ["", "\x1b[?1049h"])
@pytest.mark.parametrize("typed", ["", "page.html"])
def test_a_strip_of_colour_under_a_label_and_above_buttons_is_a_field(screen, typed):
    strip = f"\x1b[5;17H\x1b[44m{typed:26}{PLAIN}\x1b[5;{17 + len(typed)}H"
    seen = under(KEYS).print(screen + box("Enter URL", "", "", "   [ OK ]  [ Cancel ]") + strip, wait=3).snapshot
    assert (seen.prompt.question, seen.prompt.options, seen.composer.typed) == ("Enter URL", [], typed)


def test_a_dialog_whose_text_is_an_essay_is_named_by_its_title():
    essay = textwrap.wrap("This tool builds the modules of a kernel, for which it needs their source. " * 3, 28)
    dialog = box(*essay, "", f"\x1b[7m> Update{PLAIN}{' ' * 21}", "  Exit")
    text = f"{FULL_SCREEN}{dialog}\x1b[3;15H\x1b[47m┌─ Modules {PLAIN}"
    assert under(KEYS).print(text, wait=3).prompt.question == "Modules"


@pytest.mark.parametrize("thumb", [range(2, 3), range(2, 6)])
@pytest.mark.parametrize("caret", ["\x1b[48;5;231m", "\x1b[7m"])
def test_a_scroll_bar_beside_a_long_line_is_no_caret(thumb, caret):
    bar = "".join(f"\x1b[{y}H{'word ' * 11}   \x1b[7m {PLAIN}" for y in thumb)
    field = box(f"{caret} {PLAIN}{' ' * 28}", top=15)
    seen = under(KEYS).print(f"{FULL_SCREEN}{bar}{field}\x1b[16;17H", wait=3).snapshot
    assert (seen.state, seen.scene.field.first_row) == ("idle", 15)


def test_a_box_to_the_left_of_an_input_may_hold_a_menu():
    scene = under(KEYS).print(two_panes(("Remove it?", "❯ Yes"), CARET)).snapshot.scene
    assert "Remove it?" in scene.layout.rows[1].content
