"""Who would get a line that is typed now, and what a key did with it. The screens follow those of the real agents."""

import os
from pathlib import Path

import pytest

from golemd.detect.process import KernelView, Process
from golemd.detect.profiles.loading import load_profiles
from golemd.sessions.queue import obstacle_to_queued
from golemd.sessions.recap.commands import may_run
from golemd.sessions.recap.other_key import Press, has_submitted
from golemd.sessions.recipient import is_agent
from tests.support.stage import BOX, CARET, RULE, Stage

PROFILES = load_profiles(Path(os.devnull))


def stage_of(command):
    stage = Stage(command=command, profiles=PROFILES)
    stage.kernel = KernelView(False, False, False, selecting=True, foreground=(Process(tuple(command.split())),))
    return stage


def box(line, footer=""):
    return f"{RULE}\n{line}\n{RULE}\n  {footer}"


@pytest.mark.parametrize("is_relayed", [False, True])
@pytest.mark.parametrize(
    ("agent", "screen"),
    [
        ("unknown", box(f"! {CARET}")),
        ("unknown", box(f"$ {CARET}")),
        ("unknown", box("❯", "find: \x1b[?25h")),
        ("claude", box(f"❯ {CARET}describe a task for a new session", "enter to return")),
        ("claude", box(f"❯ {CARET}reply", "enter to open · space to close · ctrl+x to remove")),
        ("codex", "› Ask Codex to do anything\n\n  reverse-i-search: \x1b[?25h"),
        ("codex", box(f"› {CARET}", "Browsing · ^t details · ↵ rewind · esc back")),
        ("opencode", f"  ┃\n  ┃  {CARET}\n  ┃\n  ┃  Shell\n\n  /project   esc exit shell mode"),
    ],
)
def test_a_queued_message_waits_for_the_message_box(agent, screen, is_relayed):
    stage = stage_of("ssh host" if is_relayed else agent).draw(BOX, 3)
    assert obstacle_to_queued(stage.press("\x12").draw(screen, 3).snapshot, PROFILES)
    assert obstacle_to_queued(stage.press("\x1b").draw(BOX, 3).snapshot, PROFILES) is None


@pytest.mark.parametrize(
    ("command", "screen"),
    [
        ("gemini", box(f"* {CARET}")),
        ("claude", f"● It says: describe a task for a new session\n{BOX}"),
        ("bash", box(f"$ {CARET}")),
        ("ssh host", "me@host:~$ \x1b[?25h"),
    ],
)
def test_nothing_else_is_taken_for_another_input(command, screen):
    assert obstacle_to_queued(stage_of(command).draw(screen, 3).snapshot, PROFILES) is None


@pytest.mark.parametrize(
    ("screen", "submitted"),
    [
        (f"> fix it\n● Done.\n{BOX}", True),
        (f"\x1b]7501;state=working\a{BOX}", True),
        (box(f"❯ fix items.py{CARET}"), False),
        (box(f"❯ {CARET}", "stashed: fix it"), False),
    ],
)
def test_another_key_has_submitted_only_if_a_turn_shows(screen, submitted):
    stage = stage_of("unknown").draw(BOX, 3).press("fix it").draw(box(f"❯ fix it{CARET}"))
    press = Press(0, stage.snapshot, stage.snapshot.scene, "fix it")
    assert has_submitted(press, stage.press("\t").draw(screen).snapshot) == submitted


@pytest.mark.parametrize(
    ("word", "listed", "runs"),
    [
        ("/ps", "› /ps  list background terminals", False),
        ("/ps", "  /ps  list background terminals\n› /permissions  choose what is allowed", True),
        ("/ps", "", True),
        ("/perm", "› /permissions  choose what is allowed", True),
        ("/model", "", False),
    ],
)
def test_a_command_that_its_list_shows_whole_stands_for_no_other(word, listed, runs):
    scene = stage_of("codex").draw(f"{listed}\n{box(f'› {word}{CARET}')}").snapshot.scene
    assert may_run(word, ["/permissions"], scene) == runs


@pytest.mark.parametrize(
    ("prompt", "is_chat"),
    [("(Pdb) ", False), ("(gdb) ", False), ("(Cmd) ", False), ("You: ", True), ("you> ", True), ("(llama3) ", True)],
)
def test_a_debuggers_prompt_is_no_chat(prompt, is_chat):
    stage = stage_of("python3 program.py").print(prompt, 3)
    assert (stage.state, is_agent(stage.snapshot)) == ("idle", is_chat)
    assert is_agent(stage.press("why").print("why").snapshot) == is_chat
