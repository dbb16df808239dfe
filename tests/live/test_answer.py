import stat

import pytest
import trio

from golemd.protocol import messages
from tests.support.golem import GOLEMCTL
from tests.support.system import require

pytestmark = pytest.mark.shared_daemon

BLENDING_FOCUS = "window=,black button=white,black compactbutton=black,white"


@pytest.mark.parametrize("kind", ["digits", "arrows", "moves", "buttons"])
@pytest.mark.parametrize(("choice", "chosen"), [("yes", "Yes"), ("3", "No")])
async def test_each_kind_of_menu_is_worked_and_no_key_reaches_the_next(golem, kind, choice, chosen):
    first = await golem.open_dialog("a", kind, count=2)
    await golem.ctl("answer", "a", choice)
    second = (await golem.reaches("a", "blocked")).prompt
    assert golem.heard("chose") == [chosen]
    assert second.id != first.id
    assert "no longer open" in await golem.error("answer", "a", choice, "--prompt", first.id, status=3)
    await golem.ctl("answer", "a", "yes a", "--prompt", second.id)
    assert golem.heard("chose") == [chosen, "Yes, always"]


async def test_a_choice_that_is_unclear_types_nothing(golem):
    await golem.open_dialog("a")
    assert "fits several options of a; choose from 1 'Yes', 2 'Yes, always'" in await golem.error(
        "answer", "a", "y", status=3
    )
    for choice in ("4", "0", "maybe", ""):
        assert "is no option" in await golem.error("answer", "a", choice, status=3)
    await golem.ctl("answer", "a", "NO")
    assert "asks nothing" in await golem.error("answer", "a", "1", status=3)
    assert (golem.heard("chose"), golem.heard("message")) == (["No"], ["ask 1"])


async def test_of_two_answers_at_once_the_second_does_not_get_the_next_prompt(golem):
    await golem.open_dialog("a", count=2)
    async with golem.client() as first, golem.client() as second:
        await first.request(messages.Answer("a", "yes"), messages.Typing)
        await second.request(messages.Answer("a", "yes"), messages.Typing)
        assert isinstance(await first.receive(), messages.Outcome)
        assert (await second.receive()).code == "refused"
    assert golem.heard("chose") == ["Yes"]


@pytest.mark.parametrize(
    ("asking", "choice", "received"),
    [
        ("read -p 'Deploy? [y/N] ' x", "yes", "y"),
        ("read -p 'Deploy? [y/N] ' x", "no", "n"),
        ("read -n1 -p 'Deploy? [y/N] ' x", "y", "y"),
        ("read -e -p 'Run it? (Y)es/(N)o [Yes]: ' x", "no", "n"),
        ("read -p 'Continue (yes/no)? ' x", "y", "yes"),
        ("read -p 'Project name: ' x", "golem é", "golem é"),
        ("read -e -p 'Project name: ' x", "golem é", "golem é"),
        (r"printf 'Which?\n❯ 1. Red\n  2. Green\n'; read -rsn1 x", "red", "1"),
        ("select x in red green; do break; done", "gr", "green"),
        ("whiptail --yesno 'Format the disk?' 8 40; x=$?", "no", "1"),
        (f"NEWT_COLORS='{BLENDING_FOCUS}' whiptail --yesno 'Format the disk?' 8 40; x=$?", "no", "1"),
        ("whiptail --fullbuttons --yesno 'Format the disk?' 10 40; x=$?", "no", "1"),
        ("x=$(whiptail --menu 'Which colour?' 12 40 3 red '' green '' blue '' 3>&1 1>&2 2>&3)", "blue", "blue"),
        ("x=$(whiptail --menu Which 14 50 4 a 'Add one' b Build ' ' ' ' q Leave 3>&1 1>&2 2>&3)", "Leave", "q"),
    ],
)
async def test_ordinary_prompts_get_what_they_expect_and_nothing_more(golem, asking, choice, received):
    if "whiptail" in asking:
        require("whiptail")
    await golem.start("a", f'{asking}; echo; echo "got [$x]"; read -p "Next? "; echo leaked')
    await golem.reaches("a", "blocked")
    await golem.ctl("answer", "a", choice)
    assert (await golem.reaches("a", "blocked")).prompt.question == "Next?"
    assert f"got [{received}]" in await golem.screen("a")


async def test_a_script_that_draws_the_same_menu_again_gets_one_key(golem):
    await golem.start(
        "a", r"while printf '\e[H\e[2JAllow it?\n❯ 1. Yes\n  2. No\n'; read -rsn1; do echo $REPLY >>got; done"
    )
    await golem.reaches("a", "blocked")
    assert "same menu is still drawn" in await golem.error("answer", "a", "no", status=4)
    assert (golem.home / "got").read_text() == "2\n"


async def test_the_rest_of_an_answer_does_not_go_to_the_next_question(golem):
    await golem.start("a", "read -sn1 -p 'Press any key to continue...'; echo; read -p 'Name? '; echo got $REPLY.; cat")
    await golem.reaches("a", "blocked")
    assert "read a single key" in await golem.error("answer", "a", "okay", status=4)
    await golem.ctl("keys", "a", "enter")
    await golem.shows("a", "got .")


@pytest.mark.parametrize("then", ["exit", "read -p 'Name? '"])
async def test_yes_or_no_is_answered_by_its_first_letter_where_one_key_is_read(golem, then):
    await golem.start("a", f"read -sn1 -p 'Create it? (yes/no): '; echo; echo got $REPLY.; {then}")
    await golem.reaches("a", "blocked")
    await golem.ctl("answer", "a", "no")
    assert (await golem.screen("a")).rstrip().endswith(("got n.", "got n.\nName?"))


async def test_a_second_line_does_not_go_to_the_next_question(golem):
    await golem.start("a", "echo 'Commit message?'; read; read -p 'Push? [y/n] '")
    await golem.reaches("a", "blocked")
    assert "asks for one line" in await golem.error("answer", "a", "tidy\ny", status=3)


async def test_a_secret_comes_from_stdin_or_the_terminal_and_is_kept_nowhere(golem):
    script = "for n in 1 2; do read -sp 'Password: ' x; echo; echo ${#x} characters; done"
    await golem.ctl("run", "-d", "-n", "a", "--record", "a.cast", "--", "bash", "-c", script)
    await golem.reaches("a", "blocked")
    assert "asks for a secret" in await golem.error("answer", "a", "yes", status=3)
    await golem.ctl("answer", "a", "-", stdin=b"hunter2\n")
    await golem.reaches("a", "blocked")
    terminal = await golem.terminal(GOLEMCTL, "answer", "a")
    await terminal.shows("Password:")
    terminal.type(b"hunter234\r")
    assert await terminal.exit_status() == 0
    assert "7 characters" in await golem.shows("a", "9 characters")
    assert [(entry["answer"], entry["by"]["via"]) for entry in await golem.ctl_json("history")] == [
        (None, "answer")
    ] * 2
    stored = b"".join(
        path.read_bytes() for folder in (golem.home, golem.base) for path in folder.rglob("*") if path.is_file()
    )
    assert b"9 characters" in stored and b"Password:" in terminal.received
    assert b"hunter2" not in stored + terminal.received


async def test_history_says_who_answered_what(golem):
    await golem.open_dialog("a", count=3)
    await golem.type("a", b"2")
    await golem.ctl("wait", "a")
    await golem.ctl("answer", "a", "no")
    await golem.ctl("wait", "a")
    await golem.ctl("kill", "a")
    await golem.kill_daemon()
    entries = await golem.ctl_json("history", "a")
    assert [(entry["answer"], entry["by"] and entry["by"]["via"]) for entry in entries] == [
        ("Yes, always", "terminal"),
        ("No", "answer"),
        (None, None),
    ]
    assert (entries[1]["by"]["process"], entries[1]["prompt"]["context"]) == ("golemctl", "rm -r build")
    assert "nobody  Do you want to proceed? rm -r build" in await golem.ctl("history", "-n", "1")
    (log,) = (golem.base / ".local/state/golemd").rglob("history*")
    assert stat.S_IMODE(log.stat().st_mode) == 0o600


async def test_an_agent_answers_only_in_sessions_that_it_started(golem):
    golem.configure("", "profiles/agent.toml")
    await golem.start("theirs", "read -p 'Name? '")
    await golem.reaches("theirs", "blocked")
    await golem.start("reader", "cat")
    await golem.start_agent("a")

    async def as_agent(command):
        await golem.ctl("send", "a", f"run {command}", "--wait")
        return golem.heard("status")[-1], golem.heard("stderr")[-1]

    others = ("answer theirs x", "send theirs x", "keys theirs enter", "interrupt theirs")
    (golem.home / "lines").write_text("x\n")
    for command in (*others, "drive theirs <lines", "attach theirs <lines"):
        status, complaint = await as_agent(f"golemctl {command}")
        assert (status, "only in sessions that it started" in complaint) == (3, True), complaint
    status, complaint = await as_agent("setsid -w golemctl keys a enter")
    assert (status, "its own session" in complaint) == (3, True)
    assert await as_agent("golemctl send reader hello") == (0, "")
    own = "golemctl run -d -n own -- bash -c 'read -p Name?'; golemctl wait own; golemctl answer own x"
    assert await as_agent(own) == (0, "")
    golem.configure("[agents]\nanswer_anywhere = true")
    await golem.ctl("reload")
    assert await as_agent("golemctl answer theirs x") == (0, "")
    assert {(entry["by"]["origin"], entry["by"]["session"]) for entry in await golem.ctl_json("history")} == {
        ("agent", "a")
    }


async def test_a_person_in_a_shell_session_answers_anywhere(golem):
    await golem.start("theirs", "read -p 'Name? '")
    await golem.reaches("theirs", "blocked")
    await golem.start("a", "golemctl answer theirs x")
    assert (await golem.reaches("a", "exited")).exit_code == 0


async def test_a_button_answers_and_a_stale_click_says_that_it_did_nothing(golem, desktop):
    await golem.start_agent("a")
    await golem.ctl("send", "a", "ask 2")
    (first,) = await desktop.until_showing("a needs you")
    assert first["actions"][1::2] == ["Open", "Yes", "Yes, always", "No"]
    await desktop.click(first, "No")
    while (await desktop.next_call()).get("actions", first["actions"]) == first["actions"]:
        pass
    await desktop.click(first, "Yes")
    await desktop.until_showing("a needs you", "Nothing was done")
    assert "no longer open" in desktop.calls[-1]["body"]
    assert golem.heard("chose") == ["No"]
    assert [entry["by"]["via"] for entry in await golem.ctl_json("history")] == ["button"]


@pytest.mark.parametrize("through", ["config", "TERMINAL"])
@pytest.mark.shared_daemon(False)
async def test_a_click_on_the_notification_opens_an_attached_terminal(golem, desktop, through):
    opened = golem.gate("opened")
    terminal = golem.home / "term"
    terminal.write_text('#!/bin/sh\necho "$@" >arguments; read _ <opened')
    terminal.chmod(0o755)
    if through == "config":
        golem.configure(f'[alerts]\nterminal = "{terminal} -e"')
    golem.env |= {"TERMINAL": str(terminal) if through == "TERMINAL" else "false", "PATH": f"{golem.home}/bin"}
    await golem.start("a", ["/bin/bash", "-c", "read -p 'Sure? [y/N] '"])
    (shown,) = await desktop.until_showing("a needs you")
    await desktop.click(shown, "Open")
    await opened.open()
    assert await trio.Path(golem.home / "arguments").read_text() == f"-e {GOLEMCTL} attach a\n"
