"""Reading the last reply off the screen."""

import pytest

from golemd.detect.profiles.loading import load_profiles
from golemd.detect.snapshot import Composer
from golemd.sessions.recap.screen_reply import ScreenReply, echoes_of, without_trailer
from tests.support.stage import BOX, RULE, Stage


def test_the_reply_follows_an_echo_of_many_short_lines():
    message, stage = "one\n\ntwo\nthree\nfour\nfive", Stage().draw(BOX, wait=2)
    echoes = echoes_of(Composer.of(stage.snapshot.scene), message)
    seen = stage.draw(f"Welcome\n❯ {message}\nNoted.\n{BOX}", wait=2).snapshot
    reply = ScreenReply(stage.screen).read(seen, seen.scene, echoes, has_exited=False)
    assert (reply.text, reply.incomplete) == ("Noted.", False)


@pytest.mark.parametrize("files", ["", "app.py\n", "Readonly: notes.md\nEditable: app.py lib.py\n"])
@pytest.mark.parametrize("reply", ["Hello.", "See\napp.py", f"One\n{RULE}\nTwo"])
def test_the_lines_above_an_agents_prompt_are_no_part_of_its_reply(reply, files, tmp_path):
    stage = Stage(command="aider", profiles=load_profiles(tmp_path))
    seen = stage.print(f"> hi\n\n{reply}\n\nTokens: 2k sent.\n{RULE}\n{files}\x1b[?2004h> ", wait=2).snapshot
    assert ScreenReply(stage.screen).read(seen, seen.scene, [">hi"], has_exited=False).text == reply
    assert without_trailer(f"{reply}\n\nTokens: 2k sent.\n{files}", seen) == reply  # a transcript has no rules


@pytest.mark.parametrize(
    ("top", "below"),
    [(1, "\x1b[20H model | 12 tokens"), (17, "\n\x1b[7m model | 12 tokens\x1b[0m")],
    ids=["far", "directly below"],
)
@pytest.mark.parametrize("prompt", ["❯ ", "You: "])
def test_nor_is_a_line_editors_prompt_with_its_toolbar(prompt, top, below):
    stage = Stage().print(f"\x1b[?2004h\x1b[{top}H{prompt}hi")
    (reply := ScreenReply(stage.screen)).mark(stage.snapshot.scene, "hi")
    seen = stage.print(f"\nHello.\n{prompt}\x1b7{below}\x1b8", wait=2).snapshot
    assert reply.read(seen, seen.scene, ["hi"], has_exited=False).text == "Hello."


def test_a_rule_in_the_reply_is_no_footer(tmp_path):
    stage, reply = Stage(command="aider", profiles=load_profiles(tmp_path)), f"Name\n{RULE}\napp"
    seen = stage.print(f"> hi\n\n{reply}\n\n\x1b[?2004h> ", wait=2).snapshot
    assert without_trailer(reply, seen) == reply
