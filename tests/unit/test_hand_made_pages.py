"""Menus and labels that a program places on a full screen by itself."""

import re

import pytest

from golemd.detect.process import KernelView, Process
from tests.support.stage import CYAN, PLAIN
from tests.unit.test_any_program import HIDE, KEY, KEYS, SSH, under
from tests.unit.test_forms import answered

PAGE, INVERSE, BOLD = "\x1b[?1049h\x1b[?1h\x1b[H\x1b[2J", "\x1b[7m", "\x1b[1m"
LABELS = ("New game", "Load a saved game", "Settings", "Quit")
VIM = KernelView(canonical=False, echo=False, reading=True, foreground=(Process(("vim",)),))


def at(y, x, text):
    return "".join(f"\x1b[{y + n + 1};{x + 1}H{line}" for n, line in enumerate(text.split("\n")))


def centred(y, text):
    return at(y, 50 - len(re.sub(r"\x1b\[[\d;]*m", "", text)) // 2, text)


def box(y, x, width, height):
    return at(y, x, f"┌{'─' * width}┐\n" + f"│{' ' * width}│\n" * height + f"└{'─' * width}┘")


def menu(look, highlighted, labels=LABELS, step=1):
    rows = (look.format(label) if n == highlighted else label for n, label in enumerate(labels))
    return "".join(centred(10 + n * step, row) for n, row in enumerate(rows))


def shown(text, kernel=KEY):
    return under(kernel, cols=100, rows=30).print(PAGE + text, wait=4)


@pytest.mark.parametrize("look", [INVERSE + "{}" + PLAIN, "> {} <", "[ {} ]", "> {}", BOLD + CYAN + "{}" + PLAIN])
@pytest.mark.parametrize(("frame", "step"), [("", 1), (HIDE, 2), (box(5, 28, 42, 14), 1), (box(0, 0, 98, 27), 2)])
def test_a_centred_menu_reads_the_same_whichever_row_is_highlighted(look, frame, step):
    for highlighted in range(len(LABELS)):
        question = shown(frame + centred(7, "Tool") + menu(look, highlighted, step=step)).snapshot.question
        assert (question.options, question.highlighted) == (LABELS, highlighted)


@pytest.mark.parametrize(
    "around", [centred(8, "Main Menu"), centred(8, "What next?"), centred(20, "Arrows to move, Enter to select")]
)
def test_a_list_with_no_way_out_needs_a_title_or_a_hint(around):
    rows = menu(INVERSE + "{}" + PLAIN, 1, LABELS[:3])
    assert shown(HIDE + around + rows).snapshot.question.options == LABELS[:3]
    assert shown(HIDE + rows).state != "blocked"


def test_a_title_in_line_with_the_options_is_none_of_them():
    rows = menu(INVERSE + "{}" + PLAIN, 0)
    for title in ("Main Menu", BOLD + "Tool" + PLAIN):
        assert shown(HIDE + centred(9, title) + rows).snapshot.question.options == LABELS


def test_rows_of_a_centred_menu_that_start_in_one_column_are_not_all_of_it():
    labels = ("Start", "Stats", "Change the settings", "Exit")
    assert (
        shown(HIDE + centred(8, "Pick one:") + menu(INVERSE + "{}" + PLAIN, 0, labels)).snapshot.question.options
        == labels
    )


def test_a_bold_first_row_is_a_title_and_no_highlight():
    assert shown(HIDE + menu(BOLD + "{}" + PLAIN, 0, ("Keys", "Move", "Fire", "Quit"))).state != "blocked"


@pytest.mark.parametrize("rows", ["[one]\n two\n three", "<< one >>\n   two\n   three", "one <\ntwo\nthree"])
def test_a_highlight_may_stand_around_or_behind_its_label(rows):
    question = under(KEYS).print(f"Which?\n{rows}\n", wait=2).snapshot.question
    assert (question.options, question.highlighted) == (("one", "two", "three"), 0)


def test_a_label_keeps_its_own_brackets():
    stage = under(KEYS).print(f"{HIDE}Which?\n{CYAN}one{PLAIN}\n[new]\nthree\n", wait=2)
    assert stage.snapshot.question.options == ("one", "[new]", "three")


@pytest.mark.parametrize("kernel", [KEY, KEYS, SSH])
@pytest.mark.parametrize(
    "around", [at(29, 0, "F1 Help  F10 Quit"), at(28, 0, "─" * 100 + "\nScore 0"), box(8, 26, 50, 3)]
)
@pytest.mark.parametrize("label", ["Enter your name: ", "How many players? ", "Password: ", "File name: "])
def test_a_label_with_the_cursor_behind_it_asks(kernel, around, label):
    prompt = shown(centred(2, "Tool") + around + at(10, 30, label), kernel).prompt
    assert (prompt.question, prompt.secret) == (label.strip(), label == "Password: ")


def test_a_label_under_a_list_has_its_options():
    stage = shown(at(5, 30, "1. Start\n2. Quit") + at(28, 0, "─" * 100 + "\nScore 0") + at(8, 30, "Choose: "))
    assert stage.snapshot.question.options == ("Start", "Quit")


@pytest.mark.parametrize(
    "text",
    [
        at(29, 0, "F1 Help") + at(0, 0, "Search: "),
        at(29, 0, "F1 Help") + at(0, 0, "Enter your message: "),
        box(0, 0, 98, 1) + box(3, 0, 98, 20) + at(29, 0, "F1 Help") + at(1, 2, "URL: "),
        at(29, 0, "F1 Help") + at(0, 0, "name: "),
    ],
)
def test_the_own_input_of_a_page_is_idle(text):
    assert shown(text).state == "idle"


def test_a_label_in_an_editor_is_idle():
    assert shown(at(29, 0, "-- INSERT --") + at(0, 0, "Name: "), VIM).state == "idle"
    stage = shown(at(29, 0, "-- INSERT --") + at(0, 0, ""), SSH)
    for key in "Name: ":
        stage.press(key).print(key, wait=0.1)
    assert stage.press("\x1b[F").wait(4).state == "idle"
    assert "blocked" not in stage.states


@pytest.mark.parametrize("first", ['Open "notes"', "Add + edit", "Back to menu"])
def test_the_first_option_may_have_any_words(first):
    labels = (first, "Resume", "Restart", "Quit")
    stage = shown(HIDE + centred(7, "Paused") + menu(INVERSE + "{}" + PLAIN, 1, labels))
    assert stage.snapshot.question.options == labels


def test_a_list_is_not_read_without_a_row_that_may_belong_to_it():
    labels = ("Sound [on]", "Resume", "Restart it all", "Quit")
    assert shown(HIDE + centred(7, "Paused") + menu(INVERSE + "{}" + PLAIN, 1, labels)).state != "blocked"


@pytest.mark.parametrize(
    ("title", "labels"),
    [
        ("CPU 12%", ("Overview", "All the logs", "Quit")),
        ("Files", ("src", "documents", "back")),
        ("Todo", ("Buy milk", "Call", "Stop smoking")),
        ("What is new today", ("Rain", "A long drought", "Snow fell")),
    ],
)
def test_a_pages_own_list_is_no_menu(title, labels):
    assert shown(HIDE + centred(7, title) + menu(INVERSE + "{}" + PLAIN, 1, labels)).state != "blocked"


@pytest.mark.parametrize("title", ["Shopping", "Select a fruit:"])
def test_a_file_with_a_bullet_behind_a_relay_is_no_menu(title):
    assert shown(at(0, 0, f"{title}\n\n* Apples\n  Pears\n  Exit") + at(29, 0, "notes (END)"), SSH).state == "idle"


def test_a_page_that_lists_keys_is_a_menu_unless_it_is_a_legend():
    keys = HIDE + at(20, 17, "[H]  How to play\n[E]  Editor\n[Q]  Quit")
    question = shown(centred(18, "Press any key to play") + keys).snapshot.question
    assert (question.options, question.keys) == (("How to play", "Editor", "Quit"), ("h", "e", "q"))
    assert shown(centred(18, "Watching for changes") + keys).state != "blocked"


def test_a_page_that_orders_a_choice_needs_no_way_out():
    assert shown(HIDE + "Choose the game:\n1 : Single\n2 : Multi\n").prompt.options == ["Single", "Multi"]
    assert shown(HIDE + "Menu\nr - Restart\no - Open in a browser\n").state != "blocked"


class KeyPage:
    """A page of keys that only adds `reply` under its list."""

    def __init__(self, reply):
        self.reply, self.typed = reply, ""

    def rows(self):
        return [PAGE + "Choose the game:", "1 : Single", "2 : Multi", "", self.reply * bool(self.typed)]

    def press(self, key):
        self.typed += key


@pytest.mark.parametrize(
    ("reply", "outcome"), [("Starting", "confirmed"), ("Unknown key", "unconfirmed"), ("2", "unconfirmed")]
)
async def test_a_key_is_confirmed_by_new_text_that_is_no_complaint_and_no_echo(autojump_clock, reply, outcome):
    assert (await answered(page := KeyPage(reply), "Multi"), page.typed) == (outcome, "2")


@pytest.mark.parametrize("hint", ["Press q to quit.", "(press q to quit)"])
@pytest.mark.parametrize("rows", ["> one\n  two\n  three", f"{CYAN}> [ ] one{PLAIN}\n  [ ] two\n  [ ] three"])
def test_a_list_with_a_pointer_under_a_plain_title_is_a_menu_though_it_names_a_key_to_quit(rows, hint):
    stage = under(KEYS).print(f"{HIDE}Framework\n\n{rows}\n\n{hint}\n", wait=4)
    assert (stage.prompt.question, stage.prompt.options) == ("Framework", ["one", "two", "three"])


@pytest.mark.parametrize("rows", ["> build 40%\n  test\n  pack", "> api  localhost:80\n  web  localhost:81\n  db"])
def test_a_list_of_gauges_or_addresses_with_a_key_to_quit_is_none(rows):
    assert under(KEYS).print(f"{HIDE}Tasks\n\n{rows}\n\nPress q to quit.\n", wait=20).state != "blocked"


@pytest.mark.parametrize("at", range(3))
def test_a_pointer_may_take_the_place_of_its_label(at):
    rows = "\n".join(f"{CYAN}> {x}{PLAIN}" if n == at else x for n, x in enumerate(["one", "two", "three"]))
    stage = under(KEYS).print(f"{HIDE}Which?\n{rows}\n", wait=4)
    assert (stage.prompt.options, stage.snapshot.question.highlighted) == (["one", "two", "three"], at)


def test_y_or_n_needs_no_brackets():
    assert under(KEYS).print("Overwrite the file, Y or N? ", wait=4).prompt.options == ["Y", "N"]


def test_steps_under_a_word_on_progress_are_no_menu():
    text = f"{HIDE}Deploying the app\n\n  build\n{CYAN}> upload{PLAIN}\n  restart\n\nPress q to quit\n"
    assert under(KEYS).print(text, wait=20).state != "blocked"


def test_a_menu_may_sleep_between_its_checks_for_a_key_but_not_once_it_is_answered():
    sleeping = KernelView(canonical=False, echo=False, reading=False, deaf=True, sleeping=True)
    stage = under(sleeping).print(f"{PAGE}Main Menu\n\n  {INVERSE}Play{PLAIN}\n  Options\n  Quit", wait=4)
    assert stage.prompt.options == ["Play", "Options", "Quit"]
    assert stage.press("\r").wait(8).state != "blocked"


def test_letters_with_only_a_blank_after_them_are_keys_under_a_call_to_choose():
    rows = "a /srv/one\nb /srv/two\n     w=up x=down\nTwo match.\n"
    assert under(KEY).print(rows + "Please choose one: ", wait=4).prompt.options == ["/srv/one", "/srv/two"]
    assert under(KEY).print(rows + "Name: ", wait=4).prompt.options == []


def test_a_question_is_not_the_end_of_a_full_row_above_it():
    above = "✔ The folder is not empty, do you want to go on anyway? … yes"
    text = f"{HIDE}{above}\n? Which ones? › - Space to select.\nInstructions:\n    a: Toggle all\n"
    text += f"◉   \x1b[4ma{PLAIN}\n◯   b"
    assert under(KEYS, cols=len(above) + 1).print(text, wait=4).prompt.question == "Which ones?"
