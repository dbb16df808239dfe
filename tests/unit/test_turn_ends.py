"""When a turn counts as over, on a virtual clock."""

from golemd.sessions.recap.turns import Turns
from tests.support.stage import BOX, RULE, Stage

DIALOG = f"{RULE}\nDo you want to proceed?\n\x1b[36m❯ 1. Yes\x1b[0m\n  2. No"
SPINNER = [f"{glyph} Thinking\n{BOX}" for glyph in "⠋⠙⠹⠸⠼⠴"]


class Chat(Stage):
    """An agent at rest, with the turns that have ended since."""

    def __init__(self):
        super().__init__()
        self.turns, self.ended, self.has_replied = Turns(None, self.snapshot, 0), [], False
        look = self.monitor.look

        def look_and_follow(*arguments, **options):
            seen = look(*arguments, **options)
            turn = self.turns.follow(seen, seen.now, is_typing=False, was_sent=False, awaits_reply=self.awaits_reply)
            self.ended += [turn] if turn else []
            return seen

        self.monitor.look = look_and_follow
        self.draw(BOX, wait=5).ended.clear()

    def awaits_reply(self):
        return not self.has_replied

    def submit(self):
        self.monitor.input(b"hello\r", self.now)
        self.turns.submit(self.now, self.snapshot, is_message=True, joins=False)
        return self.draw(f"> hello\n{BOX}", wait=0.1)

    def reply(self):
        self.has_replied = True
        return self.draw(f"> hello\nDone.\n{BOX}", wait=5)


def test_one_that_never_left_idle_ends_once():
    chat = Chat().submit().reply().wait(60)
    assert [(turn.is_asked, turn.worked, turn.was_stopped) for turn in chat.ended] == [(True, 0, False)]


def test_an_agent_that_starts_late_has_not_finished():
    chat = Chat().submit().wait(3)
    assert chat.ended == []
    (turn,) = chat.animate(SPINNER, 4).reply().ended
    assert turn.is_asked and 2 < turn.worked < 6


def test_a_prompt_is_part_of_its_turn():
    chat = Chat().submit().draw(DIALOG, wait=30)
    assert chat.ended == []
    (turn,) = chat.press("1").reply().ended
    assert turn.had_prompt and turn.worked < 5


def test_one_that_the_user_stopped_says_so_and_the_next_does_not():
    chat = Chat().submit().animate(SPINNER, 4).press("\x1b").reply().submit().reply()
    assert [turn.was_stopped for turn in chat.ended] == [True, False]
