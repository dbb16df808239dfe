"""What spares work must give what the long way gives."""

import random

import pytest
from msgspec.structs import replace

from golemctl.attach.modes import ModeTracker
from golemd.detect.detectors import menu
from golemd.detect.process import KernelView, Process
from golemd.detect.settle import weigh
from golemd.detect.status import Decider
from golemd.protocol.model import Size
from golemd.terminal import screen
from golemd.terminal.queries import UNSEEN_TERMINAL
from tests.support.stage import BOX, CYAN, PLAIN, Stage

GLYPHS = "⠋⠙⠹⠸⠼"
INVERSE = "\x1b[7m"
PROGRAM = (Process(("unknown",)),)
KERNELS = [
    None,
    *(KernelView(canonical=c, echo=c, reading=r, selecting=not r, foreground=PROGRAM) for c in (0, 1) for r in (0, 1)),
]
# Each is a screen at work, and the least that turns it into a prompt. @ stands for the spinner, and # for the timer.
CHANGES = {
    "a dialog under the spinner": (f"@ Thinking\n{BOX}", f"@ Thinking\nGo on?\n{CYAN}❯ 1. Yes{PLAIN}\n  2. No"),
    "a colour on a still row": ("@ Go\nGo on?\n1. Yes\n2. No", f"@ Go\nGo on?\n{CYAN}1. Yes{PLAIN}\n2. No"),
    "a colour on the timer's row": ("Go on?\n1. Yes (#s)\n2. No", f"Go on?\n{CYAN}1. Yes (#s){PLAIN}\n2. No"),
    "a fill on the timer's row": ("Go on?\n  Yes (#s)   No", f"Go on?\n  {INVERSE}Yes (#s){PLAIN}   No"),
    "a pointer on the timer's row": ("Go on?\n  Yes (#s)\n  No", "Go on?\n❯ Yes (#s)\n  No"),
    "a question mark on the timer's row": ("\x1b[?25hGo on in #s  ", "\x1b[?25hGo on in #s? "),
    "dots on still rows": (f"@ Go\nGo on?\n{CYAN}1 Yes{PLAIN}\n2 No", f"@ Go\nGo on?\n{CYAN}1. Yes{PLAIN}\n2. No"),
    "the cursor's place": ("\x1b[?25h@ Go\nGo on? [y/n] \x1b[1;1H", "\x1b[?25h@ Go\nGo on? [y/n] "),
    "the cursor's showing": ("\x1b[?2004l@ Go\nGo on? [y/n] ", "\x1b[?2004l\x1b[?25h@ Go\nGo on? [y/n] "),
}


def turn(stage, picture, steps, step=0.1):
    for _ in range(steps):
        count = round(stage.now * 10)
        stage.draw(picture.replace("@", GLYPHS[count % 5]).replace("#", str(900 - count // 3)) + PLAIN, step)
    return stage


def both_ways(play):
    """Play it with routine looks and with fresh ones, check that every look agrees, and return the former's stage."""
    short, long = Stage(rows=8), Stage(rows=8)
    long.is_routine = False
    play(short), play(long)
    for one, other in zip(short.looks, long.looks, strict=True):
        assert (one.now, one.verdicts, one.status, one.readiness) == (
            (other.now, other.verdicts, other.status, other.readiness)
        )
    return short


@pytest.fixture
def searches(monkeypatch):
    times = []
    monkeypatch.setitem(weigh.DETECTORS, Decider.MENU, lambda seen: times.append(seen.now) or menu.judge(seen))
    return times


@pytest.mark.parametrize("change", CHANGES)
def test_the_least_change_to_a_screen_with_a_spinner_is_seen_at_once(change):
    working, asking = CHANGES[change]
    stage = both_ways(lambda stage: turn(turn(stage, working, 13), asking, 4))
    first = next(seen for seen in stage.looks if seen.now > 1.33)
    assert stage.states == ["blocked"] and stage.snapshot.status.since == first.now


def test_a_line_editor_that_starts_under_a_spinner_is_seen_at_once():
    picture = "\x1b[?25h@ Go\nabc"
    stage = both_ways(lambda stage: turn(turn(stage, "\x1b[?2004l" + picture, 13), picture, 2))
    assert dict(stage.snapshot.verdicts)[Decider.INPUT_BOX].evidence == "a line editor has the cursor"


@pytest.mark.parametrize("seed", range(8))
def test_routine_looks_find_what_fresh_ones_find(seed):
    pictures = [picture for pair in CHANGES.values() for picture in pair]
    pictures += ["Go on?\n> Yes\n  No", f"  Red\n{CYAN}❯ Green{PLAIN}\n  Blue", "\x1b[?2004l\x1b[?25hName: "]

    def play(stage):
        chance = random.Random(seed)
        for _ in range(5):
            picture = chance.choice(pictures)
            for word in ["some", "more", "streamed", "text"] * chance.randrange(2):
                stage.draw(word, 0.2)
            for _ in range(3):
                turn(stage, picture, chance.randrange(1, 7), chance.choice([0.03, 0.1, 0.3]))
                stage.kernel = chance.choice([stage.kernel] * 5 + KERNELS)
                if keys := chance.choice(["", "", "", "\r", "y", "\x1b[B"]):
                    stage.press(keys)
                stage.wait(chance.choice([0, 0, 1, 4]))

    assert both_ways(play).changes


def test_a_turning_spinner_is_searched_rarely_but_afresh_for_whoever_asks(searches):
    stage = turn(Stage(), f"@ Thinking (#s)\n{BOX}", 10)
    searches.clear()
    turn(stage, f"@ Thinking (#s)\n{BOX}", 50)
    assert 2 <= len(searches) <= 4
    assert stage.snapshot.scene.frame.rows == stage.screen.frame().rows
    stage.monitor.look(stage.now, lambda: None)
    assert searches[-1] == stage.now


@pytest.mark.parametrize("seed", range(5))
def test_passing_over_ordinary_output_misses_no_query_or_setting(seed, monkeypatch):
    ordinary = [b"text \xff\r\n" * 9, b"\x1b[1;31m", b"\x1b[2;3H", b"\x1b[?25l", b"\x1b[?2026h", b"\x1b]0;title\x1b\\"]
    special = b"[6n [c Z [?2048h [?1;2048h [?2026$p [>1u [s 7 c [300b ]11;?\x07 ]9;hi\x07 ]21;a=?\x07 ]52;c;?\x07 [?4m"
    chance = random.Random(seed)
    pieces = [
        b"".join([*chance.choices(ordinary, k=60), b"\x1b" + sequence, *chance.choices(ordinary, k=3)])
        for sequence in special.split()
    ]

    def outcome():
        fed = screen.Screen(Size(40, 5), 100)
        fed.learn(replace(UNSEEN_TERMINAL, modes={2048: False}))
        return [(fed.feed(piece), fed.redraw(0)) for piece in pieces]

    monkeypatch.setattr(screen, "_SHORT_BYTES", 0)
    short = outcome()
    monkeypatch.setattr(screen, "_SHORT_BYTES", 10**9)
    assert short == outcome() and sum(bool(effects.replies) for effects, _ in short) >= 6


def test_a_frame_that_is_left_open_is_closed_on_detaching_and_the_cursor_shown():
    modes = ModeTracker(focus_reports=False)
    modes.note(b"\x1b[?2026h\x1b[?25lhalf a frame")
    undone = modes.undo(None, 80)
    assert b"\x1b[?2026l" in undone and b"\x1b[?25h" in undone
