"""Reading the last reply off the screen."""

from golemd.detect.snapshot import Composer
from golemd.sessions.recap.screen_reply import ScreenReply, echoes_of
from tests.support.stage import BOX, Stage


def test_the_reply_follows_an_echo_of_many_short_lines():
    message, stage = "one\n\ntwo\nthree\nfour\nfive", Stage().draw(BOX, wait=2)
    echoes = echoes_of(Composer.of(stage.snapshot.scene), message)
    seen = stage.draw(f"Welcome\n❯ {message}\nNoted.\n{BOX}", wait=2).snapshot
    reply = ScreenReply(stage.screen).read(seen, seen.scene, echoes, has_exited=False)
    assert (reply.text, reply.incomplete) == ("Noted.", False)
