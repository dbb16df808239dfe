"""An answer goes to the words of its id, or nowhere."""

import random
from collections import Counter

import pytest
import trio
from trio.lowlevel import checkpoint

from golemd.detect.process import KernelView
from golemd.drive.answer import answer
from tests.support.fake_target import PERSON, Agent, outcome, running
from tests.support.stage import Stage
from tests.unit.test_tracker import dialog

TAIL = "".join(f"\necho step {number}" for number in range(25))
LONG = "tar czf backup.tgz alpha beta gamma delta epsilon zeta eta theta iota kappa"
LOOK_ALIKES = [
    ("rm -rf /tmp/build", "rm -rf / tmp/build", "rm -rf  /tmp/build"),
    ("prune --filter until=4320m", "prune --filter until=1m", "prune --filter until=1s"),
    ("sleep 30s", "sleep 29s", "sleep 30m"),
    ("rm -rf build", "rm -rf build src", "rm -rf build\nsrc"),
    ("ls" + TAIL, "rm -rf src" + TAIL, "ls\n\n\nrm x" + TAIL),
    (LONG, LONG.replace("eta theta", "etatheta"), LONG.replace(" iota", "\niota")),
    ("a → b", "a ← b", "a b"),
    ("rm x\n=============\nls", "rm y\n=============\nls", "rm x\n+----+\nls"),
]


async def disturbed_answer(chance):
    """Answers a dialog while it is replaced, scrolled, resized and restarted. Returns the outcome."""
    commands, choice = chance.choice(LOOK_ALIKES), chance.choice(Agent.OPTIONS)
    meant, rate = chance.choice(commands), chance.choice([0, 0.01, 0.03, 0.1])
    async with running(agent := Agent(meant, digits=chance.random() < 0.5)) as target:
        prompt, attempt, result = target.snapshot.prompt, trio.CancelScope(), "daemon died"

        def disturb(_=None):
            kind = chance.choice(["replace", "replace", "scroll", "resize", "restart", "highlight"])
            if not agent.command:
                return
            if kind == "replace":
                agent.command, agent.at = chance.choice(commands), chance.choice([0, agent.at])
            elif kind == "scroll":
                agent.said = [f"said {number}" for number in range(chance.randrange(40))]
            elif kind == "highlight":
                agent.at = chance.randrange(3)
            elif kind == "resize":
                target.resize(chance.randrange(30, 100), chance.randrange(8, 40))
            else:
                attempt.cancel()
                target.restart()
            target.draw()

        for _ in range(chance.randrange(3)):
            disturb()
            await trio.sleep(chance.choice([0, 0.05, 0.2, 3]))
        target.on_step = lambda _: chance.random() < rate and disturb()
        for _ in range(2):  # a client tries again after the daemon's death
            if result == "daemon died":
                with trio.CancelScope() as attempt:
                    result = await outcome(answer(target.driver, PERSON, [choice], checkpoint, prompt_id=prompt.id))
    assert {command for _, command in agent.log} <= {meant}
    assert agent.chosen in ([], [(meant, choice)])
    assert agent.chosen or result != "confirmed"
    return result


@pytest.mark.parametrize("first_seed", range(0, 300, 100))
async def test_no_key_ever_goes_to_words_other_than_those_of_the_id(autojump_clock, first_seed):
    results = Counter()
    for seed in range(first_seed, first_seed + 100):
        try:
            results[await disturbed_answer(random.Random(seed))] += 1
        except* AssertionError as failure:
            raise AssertionError(f"seed {seed}") from failure
    assert results["confirmed"] > 25 and results["refused"] > 10, results


@pytest.mark.parametrize("commands", LOOK_ALIKES)
def test_look_alikes_never_share_an_id(commands):
    stage = Stage(cols=100)
    ids = [stage.draw("\x1b[3J" + "\n".join(Agent(command).rows())).prompt.id for command in commands]
    assert len(set(ids)) == len(commands)


@pytest.mark.parametrize(
    ("before", "after", "is_same"),
    [
        ("Denied in 30s", "Denied in 29s", True),
        ("0:30 left", "0:29 left", True),
        ("Denied in 30s", "Denied in 3s", False),
        ("Reboot in 5m", "Reboot in 300s", False),
        ("Set the timeout (1s)?", "Set the timeout (2s)?", False),
        ("$ shutdown in 30s", "$ shutdown in 29s", False),
        ("timeout 30s make", "timeout 29s make", False),
    ],
)
def test_only_a_countdown_that_keeps_time_keeps_the_id(before, after, is_same):
    assert (Stage().draw(dialog(before)).draw(dialog(after)).prompt.id == "1") == is_same


def test_a_new_id_in_doubt_is_no_new_call_for_the_user():
    stage = Stage().draw(dialog("rm -rf build")).resize(50, 20).draw(dialog("rm -rf build src"), wait=3)
    assert [(seen.prompt.id, seen.is_redrawn) for seen in stage.changes] == [("1", False), ("2", True)]


async def test_a_restart_keeps_the_id_of_the_same_words(autojump_clock):
    async with running(agent := Agent("ls" + TAIL)) as target:
        prompt = target.snapshot.prompt
        target.restart()
        await answer(target.driver, PERSON, ["no"], checkpoint, prompt_id=prompt.id)
    assert agent.chosen == [("ls" + TAIL, "No")]


async def test_an_answer_without_an_id_does_not_get_a_prompt_that_opens_later(autojump_clock):
    async with running(agent := Agent()) as target:

        async def open_dialog():
            agent.ask("rm -rf src")
            target.draw()
            await trio.sleep(1)

        assert await outcome(answer(target.driver, PERSON, ["yes"], open_dialog)) == "refused"
    assert agent.log == []


@pytest.mark.parametrize(("takes_key", "result"), [("rm -rf src", "unconfirmed"), ("ls", "confirmed")])
async def test_an_answer_is_unconfirmed_if_another_dialog_came_and_went_as_it_arrived(
    autojump_clock, takes_key, result
):
    async with running(agent := Agent("ls")) as target:
        press = agent.press

        def replace_and_press(key):
            agent.ask(takes_key)
            target.draw()
            press(key)
            agent.ask("make")

        agent.press = replace_and_press
        assert await outcome(answer(target.driver, PERSON, ["yes"], checkpoint)) == result


def menu(command, **options):
    rows = ["─" * 40, " Bash command", "", *(f"   {line}" for line in command.split("\n")), "", " Go on?"]
    return Stage(**options).print("\x1b[?25l" + "\n".join([*rows, "\x1b[36m ❯ 1. Yes\x1b[0m", "   2. No", ""])).prompt


@pytest.mark.parametrize(
    "command",
    ["rm a\n\n\n\nls", "rm a\n=============\nls", "rm a\n+---+\n| b |\n+---+", "rm a\n────────\nls", "rm a" + TAIL * 3],
)
def test_a_dialogs_context_reaches_past_blanks_rules_and_the_top_of_the_screen(command):
    prompt = menu(command)
    assert not prompt.partial
    assert prompt.context.split() == ["Bash", "command", *command.replace("─", "").split()]


@pytest.mark.parametrize("command", ["ls\n… +12 lines", "ls a b…", "... 5 hidden (Ctrl+O) ...\nls", "ls\n[21 lines]"])
def test_what_the_program_has_clipped_is_partial(command):
    assert menu(command).partial


def test_a_dialog_whose_top_is_out_of_reach_is_partial():
    rows = "\n".join(Agent("rm a" + TAIL).rows())
    assert Stage().draw("\x1b[?1049h" + rows).prompt.partial
    assert not Stage().draw(rows).prompt.partial


def test_a_box_whose_top_was_not_drawn_is_partial():
    rows = [f"│ {text:20} │" for text in ("touch f4", "Go on?", "❯ 1. Yes", "  2. No")]
    prompt = Stage().draw("\n".join(["Running it.", *rows, f"╰{'─' * 22}╯"])).prompt
    assert (prompt.context, prompt.partial) == ("touch f4", True)


def test_a_question_about_a_plan_has_the_plan():
    plan = "● Plan\n\n  1. Drop the users table\n  2. Recreate it\n"
    prompt = Stage().draw(plan + "▔" * 60 + "\n  Exit plan mode?\n\n\x1b[36m  ❯ Yes\x1b[0m\n    No").prompt
    assert "Drop the users table" in prompt.context


def test_a_line_questions_context_is_all_since_the_users_last_line():
    stage = Stage(cols=24, rows=8)
    stage.kernel = KernelView(canonical=True, echo=True, reading=True)
    stage.print("old output\n$ ").press("./go\r").print("./go\nrm -rf src\n\n\n" + "echo ab; " * 30 + "\nRun? [y/N] ")
    assert (stage.prompt.context.splitlines()[:2], stage.prompt.partial) == (["$ ./go", "rm -rf src"], False)
    assert stage.press("n\r").print("n\nls\nRun? [y/N] ").prompt.context == "Run? [y/N] n\nls"


def asking(question, *options, above="", below="", at=0):
    """A prompt library's menu, which has no frame."""
    options = options or ("Yes", "No")
    rows = [f"\x1b[36m❯ {option}\x1b[0m" if n == at else f"  {option}" for n, option in enumerate(options)]
    return "\n".join(filter(None, [above, f"? {question}", *rows, below]))


PLACES = {
    "in parentheses": lambda words: asking(f"Erase it? ({words})"),
    "in brackets": lambda words: asking(f"Erase it? [{words}] (Use arrow keys)"),
    "after a chevron": lambda words: asking(f"Erase Disks › {words}?"),
    "after a chevron, with no question mark": lambda words: asking(f"Erase Disks › {words}"),
    "in a second column": lambda words: asking("Which?", f"Erase   {words}", "Keep"),
    "in a third column": lambda words: asking("Which?", f"Erase   disk   {words}", "Keep"),
    "in a description": lambda words: asking("Which?", f"Erase\n    \x1b[0;2m{words}", "Keep"),
    "under the options": lambda words: asking("Erase it?", below=f"\n\x1b[2m{words}\x1b[0m"),
    "in a box": lambda words: asking("Erase it?", above=f"╭{'─' * 58}╮\n│ {words:56} │\n╰{'─' * 58}╯"),
    "above a rule": lambda words: asking("Erase it?", above=f"{words}\n{'─' * 60}\n1 step"),
}


@pytest.mark.parametrize("draw", PLACES.values(), ids=PLACES)
def test_words_count_and_are_shown_wherever_the_menu_has_them(draw):
    stage = Stage()
    first, second = (stage.draw(draw(words)).prompt for words in ("/dev/sda1", "/dev/sda2"))
    assert first.id != second.id
    assert "/dev/sda2" in second.question + second.context and "arrow" not in second.question + second.context


def test_a_note_may_follow_the_highlight_only_after_a_key():
    yes, no = (asking("Clean up?", below=f"\x1b[2m{note}\x1b[0m", at=n) for n, note in enumerate(["rm -r", "nothing"]))
    assert Stage().draw(yes).press("\x1b[B").draw(no).prompt.id == "1"
    assert Stage().draw(yes).draw(no).prompt.id == "2"


def test_options_that_differ_in_their_second_column_have_it_in_their_labels():
    prompt = Stage().draw(asking("Which?", "web   staging", "web   production")).prompt
    assert prompt.options == ["web staging", "web production"]


def test_printed_lines_above_a_menu_are_not_joined():
    printed = f"echo {'word ' * 10}end\nrm -rf src"
    assert Stage().draw(asking("Run these?", above=printed)).prompt.context == printed


def test_a_blank_line_counts():
    stage = Stage()
    assert len({stage.draw("\n".join(Agent(f"echo \\{gap}rm a").rows())).prompt.id for gap in ("\n", "\n\n")}) == 2


def test_a_bare_number_that_counts_down_does_not_call_the_user_again():
    stage = Stage().draw(dialog("60")).draw(dialog("59"))
    assert [(seen.prompt.id, seen.is_redrawn) for seen in stage.changes] == [("1", False), ("2", True)]


async def test_a_restart_keeps_the_id_of_a_menu_with_notes(autojump_clock):
    (agent := Agent("ls")).OPTIONS = ("Yes   runs it", "Always", "No")
    async with running(agent) as target:
        before = target.snapshot.prompt
        target.restart()
        await trio.sleep(3)
        assert target.snapshot.prompt == before and before.context.endswith("Yes: runs it")


def test_output_under_an_answered_question_is_no_dialog_that_flashed_past():
    stage = Stage()
    stage.kernel = KernelView(canonical=False, echo=False, reading=False, selecting=True)
    stage.print("\x1b[?25l? Server: \n » \x1b[7mone\x1b[0m\n   two", wait=3).press("\r", wait=0)
    stage.print(
        "\x1b[2A\r\x1b[J? Server: one\n\nSetting it up\n\nNothing is stored yet\n\x1b[J? Add one? (Y/n) \x1b[?25h",
        wait=0.1,
    )
    assert not stage.snapshot.may_have_strayed


@pytest.mark.parametrize(
    ("pause", "flashed", "has_strayed"), [(0, "mkdir a", False), (0, "mkdir b", True), (5, "mkdir a", True)]
)
def test_a_confirmation_may_uncover_the_dialog_that_opened_it(pause, flashed, has_strayed):
    stage = Stage().draw(dialog("mkdir a")).press("\r", wait=0).draw("Running", wait=pause)
    stage.draw(dialog("Allow it from now on"), wait=3).press("\r", wait=0)
    stage.draw(dialog(flashed), wait=0).draw("Running", wait=0.1)
    assert stage.snapshot.may_have_strayed == has_strayed
