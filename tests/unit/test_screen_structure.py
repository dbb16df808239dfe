"""What the detectors make of a screen, with no profile and no help from the kernel."""

import pytest

from tests.support.stage import BOX, CARET, CYAN, GREY, PLAIN, RULE, Stage

BLUE_FILL, DARK_FILL = "\x1b[44m", "\x1b[48;5;235m"
QUOTED = "Do you want to proceed?\n❯ 1. Yes\n  2. No"

MENUS = {
    "numbers, hints and a wrapped label": (
        f"""
        {RULE}
         Shell
         rm -r build
         Do you want to proceed?
         {CYAN}❯ 1. Yes (y){PLAIN}
           2. Yes, and do not ask again about anything inside of
              this folder (shift+tab)
           3. No (keep it)

         {GREY}esc to cancel{PLAIN}""",
        "Do you want to proceed?",
        "Shell\nrm -r build",
        ["Yes", "Yes, and do not ask again about anything inside of this folder", "No (keep it)"],
    ),
    "a box with descriptions": (
        f"""
        earlier output
        ╭─ Datenbank ──────────────╮
        │ Welche soll es sein?     │
        │   1. SQLite              │
        │      {GREY}Eine Datei{PLAIN}          │
        │ {CYAN}● 2. PostgreSQL{PLAIN}          │
        │      {GREY}Ein Server{PLAIN}          │
        ╰──────────────────────────╯""",
        "Welche soll es sein?",
        "Datenbank\nSQLite: Eine Datei\nPostgreSQL: Ein Server",
        ["SQLite", "PostgreSQL"],
    ),
    "no colour, in Japanese": ("実行しますか？\n❯ 1. はい\n  2. いいえ", "実行しますか？", "", ["はい", "いいえ"]),
    "no numbers": (f"? Pick one (Use arrow keys)\n  Left\n{CYAN}» Right{PLAIN}", "Pick one", "", ["Left", "Right"]),
    "radio marks": ("◆  Pick one\n│  ○ Left\n│  ● Right\n└", "Pick one", "", ["Left", "Right"]),
    "check boxes": (f"◆  Pick some\n│  ◻ Left\n│  {GREY}◻ Right{PLAIN}\n└", "Pick some", "", ["Left", "Right"]),
    "a fill and no marker": (f"Which?\n\n 1. Left\n {BLUE_FILL}2. Right{PLAIN}", "Which?", "", ["Left", "Right"]),
    "buttons": (
        f"┃ △ Permiso\n┃ $ ls\n┃\n┃ {BLUE_FILL} Una vez {PLAIN}  Siempre   Rechazar  enter confirm",
        "Permiso",
        "$ ls",
        ["Una vez", "Siempre", "Rechazar"],
    ),
    "bracketed buttons": (f"Overwrite?\n\n  <Yes>   {BLUE_FILL}<No>{PLAIN}", "Overwrite?", "", ["Yes", "No"]),
}


@pytest.mark.parametrize(("screen", "question", "context", "options"), MENUS.values(), ids=MENUS)
def test_a_menu_is_read(screen, question, context, options):
    prompt = Stage().draw(screen, wait=0.3).prompt
    assert (prompt.question, prompt.context, prompt.options) == (question, context, options)


def test_a_side_pane_is_no_part_of_a_dialog():
    rows = ["", "", "┃ Permission", "┃ $ ls", "┃", f"┃ {BLUE_FILL} Allow {PLAIN}  Deny", "┃", ""]
    screen = "".join(
        f"\x1b[{y + 1}H{row}\x1b[71G{DARK_FILL}{f' pane text {y}':30}{PLAIN}" for y, row in enumerate(rows)
    )
    prompt = Stage(100, 8).print("\x1b[?1049h\x1b[?25l" + screen).prompt
    assert (prompt.question, prompt.context, prompt.options) == ("Permission", "$ ls", ["Allow", "Deny"])


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("Deploy? [y/N] ", ["y", "N"]),
        ("Run it? (Y)es/(N)o/(D)on't ask again [Yes]: ", ["(Y)es", "(N)o", "(D)on't ask again"]),
        ("Continue connecting (yes/no/[fingerprint])? ", ["yes", "no", "fingerprint"]),
        ("Proceed ([y]/n)? ", ["y", "n"]),
        ("¿Cómo te llamas? ", []),
    ],
)
def test_a_question_at_the_cursor_is_read(line, options):
    prompt = Stage(30).print("about this\n" + line).prompt
    assert (prompt.question, prompt.context, prompt.options) == (line.strip(), "about this", options)


def test_a_password_prompt_is_secret_without_the_kernel():
    assert Stage().print("me@host's password: ").prompt.secret


def test_a_text_field_inside_a_dialog_is_a_question():
    screen = f"╭──────────────╮\n│ Enter a key: │\n│ ╭────╮ │\n│ │ {CARET}       │ │\n│ ╰────╯ │\n╰──────────────╯"
    assert Stage().draw(screen).prompt.question == "Enter a key:"


AT_REST = {
    "a quoted dialog": f"{QUOTED}\n\n{BOX}",
    "a quoted dialog in colour": f"Go on?\n{CYAN}❯ 1. Yes{PLAIN}\n  2. No\n{BOX}",
    "a quoted dialog, and the caret blinked off": f"{QUOTED}\n{RULE}\n❯\n{RULE}",
    "a quoted dialog at a shell": f"{QUOTED}\nme@host:~$ \x1b[?25h",
    "a quoted hint": f"Busy ones show (esc to interrupt)\n{BOX}",
    "a mention of background work": f"I left 1 background process running.\n{BOX}",
    "a pop-up below": f"{RULE}\n❯ /c{CARET}\n{RULE}\n{CYAN}❯ /clear{PLAIN}\n  /compact\n  enter to select",
    "a pop-up above": f"Commands:\n{CYAN}❯ /clear{PLAIN}\n  /compact\n┃\n┃ /c\x1b[?25h",
    "a draft that is a list": f"Which?\n{RULE}\n{CYAN}❯{PLAIN} 1. Yes\n  2. No{CARET}\n{RULE}",
    "a draft that is a question": f"{RULE}\n❯ Overwrite? [y/N] {CARET}\n{RULE}",
    "a box with a mark of its own": "╭──────────╮\n│ ● ▋Ask   │\n╰──────────╯\n folder",
    "a box with a side bar": "┃\n┃\n┃ model\x1b[2;3H\x1b[?25h",
}


@pytest.mark.parametrize("screen", AT_REST.values(), ids=AT_REST)
def test_what_only_looks_like_a_prompt_is_idle(screen):
    assert Stage().draw(screen, wait=60).states == ["idle"]


def test_a_dialog_quoted_in_a_stream_is_no_prompt():
    stage = Stage().print("\x1b[?25l")
    for word in f"It looks like this:\n\n{QUOTED}\n\nand so on and on".split(" "):
        stage.print(word + " ", wait=0.5)
    assert stage.states == []


WORK = {
    "a spinner": ([f"{glyph} Denke nach\n{BOX}" for glyph in "⠋⠙⠹⠸"], 0.1),
    "a spinner with no words": ([f"{glyph}\n{BOX}" for glyph in "|/-\\"], 0.1),
    "a timer": ([f"考え中 {seconds}s\n{BOX}" for seconds in range(99)], 1),
    "a title": ([f"\x1b]0;{glyph} agent\a{BOX}" for glyph in "◐◑"], 1),
    "streaming text": ([f"{'word ' * count}\n{BOX}" for count in range(99)], 0.4),
    "an offer to interrupt": ([f"{BOX}\n esc to interrupt"], 5),
    "a spinner that is stuck": ([f"⠙ Thinking\n{BOX}"], 5),
    "an offer to cancel": ([f"{BOX}\n esc cancel"], 5),
    "background work": ([f"{BOX}\n auto · 2 shells · ? for help"], 5),
}


@pytest.mark.parametrize(("frames", "step"), WORK.values(), ids=WORK)
def test_work_shows_although_the_input_box_stays(frames, step):
    stage = (
        Stage().draw(BOX, wait=5).press("go\r").animate(frames, 20, step).draw("\x1b]0;agent\aDone.\n" + BOX, wait=4)
    )
    assert stage.states == ["idle", "working", "idle"]
    assert 17 < stage.changes[-1].turn_work < 24


NO_WORK = {
    "a blinking caret": ([BOX, BOX.replace(CARET, " ")], 0.5),
    "a blinking mark": ([f"● tool\n{BOX}", f"  tool\n{BOX}"], 0.5),
    "a clock": ([f"{BOX}\n main 14:05:{second:02}" for second in range(60)], 1),
    "changing tips": ([f"Tip: {tip}\n{BOX}" for tip in ("one", "two", "three")], 4),
    "a moving logo": ([f"{glyph * 4} name\n{glyph * 5} version\n{BOX}" for glyph in "▛▜▙▟"], 0.1),
}


@pytest.mark.parametrize(("frames", "step"), NO_WORK.values(), ids=NO_WORK)
def test_movement_that_is_no_work(frames, step):
    assert Stage().animate(frames, 30, step).states == ["idle"]


def test_typing_is_no_work():
    stage = Stage().draw(BOX, wait=2)
    text = "1 2 3 ... a long draft, typed slowly?"
    for count, key in enumerate(text, 1):
        stage.press(key).draw(BOX.replace(CARET, text[:count] + CARET), wait=0.2)
    assert stage.wait(30).states == ["idle"]


def test_a_dialog_outranks_a_spinner_beside_it():
    stage = Stage().animate([f"{glyph} Waiting\n{RULE}\nGo on?\n{CYAN}❯ Yes{PLAIN}\n  No" for glyph in "⠋⠙⠹⠸"], 20)
    assert stage.states == ["blocked"]


def test_the_page_behind_a_floating_dialog_is_no_part_of_it():
    box = [
        "╭──────────────────╮",
        "│ Permission       │",
        "│ rm x             │",
        f"│ {BLUE_FILL} Allow {PLAIN}  Deny    │",
        "╰──────────────────╯",
    ]
    screen = "\x1b[?1049h" + "\n".join(f"│ why not?{'':10}{row} page" for row in box)
    prompt = Stage().print("\x1b[?25l" + screen).prompt
    assert (prompt.question, prompt.context, prompt.options) == ("Permission", "rm x", ["Allow", "Deny"])
