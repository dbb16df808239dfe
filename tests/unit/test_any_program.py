"""What is read, and what stays quiet, in programs that have no profile."""

import base64
import json
from pathlib import Path

import pytest

from golemd.config import ConfigError, DetectionSettings
from golemd.detect.process import KernelView, Process
from golemd.detect.profiles.loading import load_profiles
from golemd.detect.profiles.profile import GENERIC_DETECTORS
from golemd.detect.replay import Replay
from golemd.detect.settle.weigh import DETECTORS
from tests.support.stage import BOX, CARET, CYAN, GREY, PLAIN, RED, Stage

LINE = KernelView(canonical=True, echo=True, reading=True)
KEYS = KernelView(canonical=False, echo=False, reading=False, selecting=True, watching=True)
KEY = KernelView(canonical=False, echo=False, reading=True)
DEAF = KernelView(canonical=False, echo=False, reading=False, deaf=True)
SSH = KernelView(canonical=False, echo=False, reading=False, selecting=True, foreground=(Process(("ssh", "h")),))
HIDE, EDITOR = "\x1b[?25l", "\x1b[?2004h"
SPINNER = [f"{glyph} Thinking\n{BOX}" for glyph in "⠋⠙⠹⠸"]
PICKER = f"Select a model\n{CYAN}❯ 1. Small{PLAIN}\n  2. Large"


def under(kernel, **options):
    stage = Stage(**options)
    stage.kernel = kernel
    return stage


def replayed(*lines):
    return list(Replay(DetectionSettings(), ()).transitions(json.dumps(line).encode() for line in lines))


@pytest.mark.parametrize("kernel", [KEYS, SSH, None])
@pytest.mark.parametrize(
    "rows",
    [
        "⇒ one\n  two\n  three",
        "* one\n  two\n  three",
        "(x) one\n( ) two\n( ) three",
        f"\x1b[7m one{PLAIN}\n two\n three",
        f"\x1b[4mone{PLAIN}\ntwo\nthree",
        f"│ one\n│ {GREY}first{PLAIN}\n\n  two\n  {GREY}second{PLAIN}\n\n  three\n  {GREY}third{PLAIN}\n\n↑/↓ move",
    ],
)
def test_a_list_of_any_look_is_read(kernel, rows):
    stage = under(kernel).print(f"{HIDE}Which?\n{rows}\n", wait=2)
    assert (stage.prompt.question, stage.prompt.options) == ("Which?", ["one", "two", "three"])
    assert stage.snapshot.question.highlighted == 0


@pytest.mark.parametrize(
    ("kernel", "text"),
    [
        (DEAF, f"{HIDE}Which?\n⇒ one\n  two\n  three\n"),
        (KEYS, "Results\n* a point that goes\n  on in the next row\n"),
        (KEYS, f"Built:\n  {CYAN}✔{PLAIN} a.js\n  {RED}✖{PLAIN} b.js\n  {CYAN}✔{PLAIN} c.js\nin 2s\n"),
        (KEYS, "Watch Usage\n › Press q to quit watch mode.\n › Press Enter to trigger a test run.\n"),
        (DEAF, f"{HIDE}\x1b[?2026hThinking\x1b[?2026l"),
        (KEYS, f"\x1b[?1049h{HIDE}Every 60s: uname     12:30:01\n\nLinux"),
        (KEYS, f"\x1b[?1049h{HIDE}pending 12\n\nq to quit"),
        (SSH, f"{HIDE}Copying\n███░░░ 40%"),
        (SSH, f"{HIDE}Local: http://localhost:5173/\npress h + enter to show help\n"),
        (SSH, f"{HIDE}\x1b[?25hstep one is done\n"),
        (SSH, "Compiling: "),
        (KEYS, f"{HIDE}Found 0 errors. Watching for file changes.\n"),
        (KEYS, f"{HIDE}Controls:\n r     : run again\n q     : quit\n"),
        (KEYS, "Ready on http://localhost:8787\n[b] open a browser, [c] clear, [r] reload, [x] to exit\n"),
        (KEY, "one\ntwo\n--More--(45%)"),
        (KEYS, f"{HIDE}{EDITOR}⣾ Ready to deploy?\r"),
        (LINE, "Serving on http://127.0.0.1:8000\nPress Enter to stop"),
    ],
)
def test_what_only_shows_things_stays_quiet(kernel, text):
    assert under(kernel).print(text, wait=60).states == []


@pytest.mark.parametrize(
    ("kernel", "text"),
    [
        (LINE, "Open http://localhost:8080/auth (Ctrl+C to quit)\nPaste the code here: "),
        (KEY, "Press Enter to continue or q to quit\n"),
        (KEY, "Copied 100%\nInsert the next disk and press Enter\n"),
        (KEYS, f"{HIDE}12:30:01 the disk is 95% full\nd delete them  k keep them\n"),
        (KEYS, f"\x1b[?1049h{HIDE}Copied 100%\n\nType YES to go on."),
        (SSH, "Testing framework: "),
        (KEY, "API key> "),
        (KEY, "A server has localhost:8080\n(r) replace (k) keep (q) quit\n"),
        (KEYS, "Send it to localhost:25?\n[s] send, [e] edit, [q] quit\n"),
    ],
)
def test_a_figure_or_a_hint_nearby_does_not_silence_a_prompt(kernel, text):
    assert under(kernel).print(text, wait=12).state == "blocked"


@pytest.mark.parametrize(
    ("line", "keys"),
    [
        ("Delete these files (a.txt, b.txt)? ", ()),
        ("Tags (comma-separated, optional): ", ()),
        ("Born (DD/MM/YYYY): ", ()),
        ("Pick file(s), folder(s): ", ()),
        ("Region [us-east/eu-west]: ", ("us-east", "eu-west")),
        ("replace a? [y]es, [n]o, [A]ll, [N]one, [r]ename: ", ("y", "n", "A", "N", "r")),
        ("Stage it [y,n,J,/,?]? ", ("y", "n", "J", "/", "?")),
    ],
)
def test_only_choices_are_options_and_their_keys_keep_their_case(line, keys):
    assert under(LINE).print(line).snapshot.question.keys == keys


def test_a_question_about_one_thing_after_another_stays_a_question():
    stage = under(LINE).print("Found alpha, which conflicts with yours\nWhat to do: ").press("keep mine\r")
    assert stage.print("keep mine\nFound beta, which conflicts with yours\nWhat to do: ").state == "blocked"


def test_replies_that_sound_like_complaints_are_still_a_chat():
    stage = under(LINE).print("Ask: ").press("why\r").print("why\nThat is not known.\nAsk: ").press("how\r")
    assert stage.print("how\nSorry, nobody can say.\nAsk: ").states == ["blocked", "blocked", "idle"]


@pytest.mark.parametrize("kernel", [KEYS, None])
@pytest.mark.parametrize("sequence", ["\x1b[?2026l", HIDE, "\x1b[?1049h"])
def test_the_stall_rule_stays_where_something_listens(kernel, sequence):
    stage = under(kernel).print(f"{sequence}something unknown\n", wait=9)
    assert (stage.state, stage.wait(2).state) == ("working", "blocked")


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("Apply? [y/N/d/q/?]  ", ["y", "N", "d", "q", "?"]),
        ("Run it [y/n/a] > ", ["y", "n", "a"]),
        ("Run it? (y/n) Enter means no ", ["y", "n"]),
        ("Run it? [y/n/e]\n> ", ["y", "n", "e"]),
        ("Shall I run it? [y/N]\nYou: ", ["y", "N"]),
        ("[E]xecute, [D]escribe, [A]bort: ", ["[E]xecute", "[D]escribe", "[A]bort"]),
        *((f"{'x' * n} now? (Y)es/(N)o [Yes]: ", ["(Y)es", "(N)o"]) for n in range(34, 50, 2)),
    ],
)
def test_choices_are_a_question_whatever_follows_and_however_they_wrap(line, options):
    stage = under(KEYS).print(f"{EDITOR}You: ").press("go on\r").print(f"go on\n{line}", wait=2)
    assert (stage.states, stage.prompt.options) == (["idle", "blocked"], options)


def test_an_option_that_is_cut_off_at_the_edge_does_not_swallow_the_next():
    stage = under(KEYS).print(f"{HIDE}? Which\n » one\n   {('two ' * 20)[:57]}\n   three\n")
    assert stage.prompt.options[::2] == ["one", "three"]


def test_numbers_in_columns_are_all_options():
    stage = under(LINE).print("1) red     3) blue\n2) green   4) dark grey\n#? ")
    assert stage.prompt.options == ["red", "green", "blue", "dark grey"]


@pytest.mark.parametrize("kernel", [LINE, KEYS, SSH, None])
@pytest.mark.parametrize(
    ("prompt", "typed", "reply", "state"),
    [
        ("Query: ", "hello", "Hi there.\n", "idle"),
        ("Query: ", "hello", "line\n" * 40, "idle"),
        ("What next? ", "tell me more", "There is no more.\n", "idle"),
        ("Email: ", "nobody", "That is not a valid address.\n", "blocked"),
        ("Name: ", "", "", "blocked"),
        ("Age: ", "500", "Hm.\n", "blocked"),
        ("Allow it? ", "yes", "Ran it.\nNext: rm -r build\n", "blocked"),
        ("Go on [y/n]: ", "maybe later", "Hm.\n", "blocked"),
        ("Type drop it to confirm: ", "drop it", "Dropped.\nNext is b.\n", "blocked"),
        ("Password: ", "open sesame", "Hm.\n", "blocked"),
        ("Enter a value: ", "north", "Shall it be applied?\n", "blocked"),
        ("Your answer: ", "north", "Right.\nAnd where does the sun set?\n", "blocked"),
        ("  Enter a value: ", "north", "\nApply the plan?\n  Only yes will do.\n\n", "blocked"),
        ("  Text: ", "hello", "Hi there.\n", "idle"),
    ],
)
def test_a_prompt_that_comes_back_after_an_exchange_is_the_input(kernel, prompt, typed, reply, state):
    stage = under(kernel).print(prompt, wait=2)
    assert stage.state == "blocked"
    assert stage.press(typed + "\r").print(f"{typed}\n{reply}{prompt}", wait=15).state == state


@pytest.mark.parametrize("line", ["Syncing mirror [eu-west] ", "test_upload [postgres] ", "Backup [####....] "])
def test_through_a_relay_an_unfinished_line_with_brackets_is_no_question(line):
    assert under(SSH).print(line, wait=20).states == []


def test_the_same_question_of_a_later_command_is_a_question_again():
    stage = under(SSH).print("Name: ", wait=2).press("Ada\r").print("Ada\nHello Ada\nme@h:~$ ", wait=2)
    assert stage.press("./greet\r").print("./greet\nName: ", wait=15).states == ["blocked", "idle", "blocked"]


@pytest.mark.parametrize(("name", "seconds"), [("Assistant", 60), ("Eliza", 8)])
def test_the_label_before_a_reply_is_no_question(name, seconds):
    stage = under(KEYS).print("You: ").press("hi\r").print(f"hi\n{name}: ", wait=seconds)
    assert stage.print("Hello.\nYou: ").states == ["idle", "working", "idle"]


def test_a_recording_without_keys_shows_a_chat_too():
    events = [[0.1, "o", "Query: "], [3, "o", "hello\r\n"], [2, "o", "Hi.\r\nQuery: "], [5, "x", "0"]]
    changes = replayed({"version": 3, "term": {"cols": 40, "rows": 9}}, *events)
    assert [(round(change.t), change.state) for change in changes[1:]] == [(1, "blocked"), (4, "working"), (5, "idle")]


@pytest.mark.parametrize(
    ("text", "state"),
    [
        (f"Favourite colour?\n\n> {CARET}\n\n(esc to quit)\n", "blocked"),
        (f"Scope\n> {CARET}\n\nenter submit\n", "blocked"),
        (f"How can I help?\n> {CARET}{GREY}Send a message{PLAIN}\n", "idle"),
    ],
)
def test_a_drawn_field_keeps_its_state_while_its_caret_blinks(text, state):
    stage = under(KEYS).animate([text, text.replace(CARET, " ")], 6, step=0.5)
    assert stage.wait(30).states == [state]


@pytest.mark.parametrize(
    ("keys", "is_own"), [("/model\r", True), ("\x10", True), ("pick a model\r", False), ("a", False)]
)
def test_a_menu_is_the_users_own_only_after_a_key_that_opens_one(keys, is_own):
    stage = Stage().draw(BOX, wait=2).press(keys).draw(PICKER)
    assert (stage.state, stage.snapshot.status.is_own_menu) == ("blocked", is_own)


def test_an_own_menu_is_no_turn_and_what_follows_it_rings():
    stage = Stage().draw(BOX, wait=2).press("/model\r").draw(PICKER, wait=60).press("\r").draw(BOX, wait=2)
    assert (stage.states, stage.changes[-1].turn_work) == (["idle", "blocked", "idle"], None)
    approval = f"Run it?\n{CYAN}❯ 1. Yes{PLAIN}\n  2. No"
    assert not stage.press("/commit\r").draw(approval).snapshot.status.is_own_menu
    stage.press("\r").draw(BOX, wait=2).press("/deploy\r").draw(approval.replace("Yes", "Run").replace("No", "Skip"))
    assert not stage.snapshot.status.is_own_menu
    stage.press("\r").draw(BOX, wait=2).press("/plan\r").animate(SPINNER, 4)
    assert not stage.draw(PICKER).snapshot.status.is_own_menu


def test_a_panel_that_a_slash_command_opens_is_neither_work_nor_a_question():
    assert Stage().draw(BOX, wait=2).press("/usage\r").draw("Usage\nplenty left", wait=60).states == ["idle"]


def test_a_count_that_follows_the_keys_is_no_work():
    stage = Stage().draw(f"{BOX}\n0 characters", wait=2)
    for count in range(1, 20):
        stage.press("a").draw(f"{BOX.replace(CARET, 'a' * count + CARET)}\n{count} characters", wait=0.15)
    assert stage.states == ["idle"]


@pytest.mark.parametrize("signal", ["\x1b]7501;state=working\a", "\x1b]9;4;3\a", "\x1b]0;◐ Claude\a"])
def test_a_signal_that_an_idle_screen_contradicts_lapses_for_good(tmp_path, signal):
    stage = Stage(command="claude", profiles=load_profiles(tmp_path)).draw(BOX, wait=5).print(signal, wait=20)
    assert stage.state == "working"
    assert (stage.wait(10).state, stage.changes[-1].turn_work) == ("idle", None)
    assert stage.press("x").draw(f"A notice\n{BOX}", wait=5).states == ["idle", "working", "idle"]


def test_a_signal_stands_while_nothing_shows_rest():
    assert under(KEYS).print(f"{HIDE}step one\x1b]7501;state=working\a", wait=600).states == []


@pytest.mark.parametrize(
    ("pieces", "question"),
    [
        ([";Look"], "Look"),
        (["i=1:d=0;Build", f"i=1:p=body:e=1;{base64.b64encode('très fini'.encode()).decode()}"], "Build: très fini"),
        (["i=1:p=?;"], None),
        (["i=1:p=close;"], None),
        (["i=1:d=0;Half"], None),
    ],
)
def test_kittys_notification_calls_for_attention(pieces, question):
    prompt = Stage().print("screen" + "".join(f"\x1b]99;{piece}\x1b\\" for piece in pieces), wait=2).prompt
    assert (prompt and prompt.question) == question


@pytest.mark.parametrize(
    ("ending", "error"),
    [
        ("  ⎿  You've hit your limit · resets 8pm\n     /extra to ask your admin for more.", "resets 8pm /extra"),
        ("  ⎿  You're out of extra usage · resets 5pm (UTC)", "resets 5pm (UTC)"),
        ("Daily quota exhausted.\n\nUpgrade your plan, or try again at 09:00.", "try again at 09:00"),
        ("Insufficient balance", "Insufficient balance"),
        (f"{RED}■ Usage limit reached.{' Much more is said.' * 17} Try again in 4h.{PLAIN}", "… Try again in 4h"),
        ('⎿ API Error: 500\n  {"type": "error", "message": "it broke down today"}', "it broke down today"),
        ("Sorry, you have no credits left. Come back tomorrow at 09:00.", "tomorrow at 09:00"),
        ("The function hit the recursion limit.", None),
        ("The + operator is overloaded.", None),
        ("Done. No more messages in the queue.", None),
        ("Bot: Too many requests usually means you should retry with backoff.", None),
        ("Rate limited clients should retry after 30 seconds.", None),
        ("401 Unauthorized\n402 Payment Required\n403 Forbidden", None),
        ("● The rate limit was exceeded in the test, so it retries.", None),
        ("● If you hit your usage limit, it resets at 5pm.", None),
        ("● The log says:\n  Error: no such file\n    at the start of the main function", None),
        ("Rate limit reached. Retry in 3s.\n\n● All done, after one more try.", None),
    ],
)
def test_errors_and_limits_of_several_rows(ending, error):
    stage = Stage().draw(BOX, wait=2).press("go\r").animate(SPINNER, 3).draw(f"> go\n\n{ending}\n{BOX}", wait=9)
    found = stage.snapshot.status.error
    assert error in found if error else found is None


@pytest.mark.parametrize(
    ("table", "kernel", "text", "before", "after"),
    [
        ("[lines]\ninput = '^Order: '", LINE, "Order: ", "blocked", "idle"),
        ("[lines]\nquestion = '^\\$ $'", LINE, "$ ", "idle", "blocked"),
        ("[lines]\nnothing = '^Ready'", LINE, "Ready? ", "blocked", "working"),
        ("[lines]\nnothing = 'to interrupt'", None, f"{HIDE}{BOX}\nesc to interrupt", "working", "idle"),
        ("disabled = ['stall']", KEYS, f"{HIDE}something", "blocked", "working"),
        ("[working]\nscreen = 'Small'\noverrules = ['menu']", KEYS, HIDE + PICKER, "blocked", "working"),
        ("[idle]\nscreen = 'Order'\noverrules = ['all']", LINE, "Order: ", "blocked", "idle"),
    ],
)
def test_a_profile_mends_any_misreading(tmp_path, table, kernel, text, before, after):
    (tmp_path / "mine.toml").write_text(table)
    stages = (under(kernel, command=name, profiles=load_profiles(tmp_path)) for name in ("other", "mine"))
    assert [stage.print(text, wait=20).state for stage in stages] == [before, after]


def test_a_profile_can_name_every_generic_detector_and_no_other(tmp_path):
    assert {*GENERIC_DETECTORS, "profile"} == set(DETECTORS)
    (tmp_path / "mine.toml").write_text("[idle]\noverrules = ['menus']")
    with pytest.raises(ConfigError, match=r"idle\.overrules: no detector is called 'menus'; choose from .*'menu'"):
        load_profiles(tmp_path)


def test_a_case_holds_the_motion_that_the_screen_alone_does_not_show():
    stage = Stage().draw(BOX, wait=2).press("\r").animate([f"Busy for {n}s\n{BOX}" for n in range(99)], 3, step=0.5)
    (change,) = Replay(DetectionSettings(), ()).transitions(stage.monitor.case().encode().splitlines())
    assert (change.state, change.detector) == ("working", "activity")


def test_a_case_of_format_one_opens():
    with (Path(__file__).parents[1] / "fixtures" / "case-v1.cast").open("rb") as lines:
        (change,) = Replay(DetectionSettings(), ()).transitions(lines)
    assert (change.state, change.prompt.options) == ("blocked", ["y", "N"])


@pytest.mark.parametrize("unit", ["a@b,", "@", "↑", ". ", "(a)b/", "[y/", "│ ▒"])
def test_a_line_that_fills_a_large_screen_is_judged(unit):
    """A pattern that backtracks would take hours on this."""
    stage = under(LINE, cols=500, rows=100).print("a" + unit * (49_000 // len(unit)) + " go on? ", wait=0.3)
    assert stage.prompt.question.endswith("go on?")
