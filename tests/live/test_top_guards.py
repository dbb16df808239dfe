"""What `top` sends, and what it must not, for prompts and lists that a scripted daemon makes up."""

import re
import signal

from msgspec.structs import replace

from golemd.protocol.messages import Answer, Choose
from golemd.protocol.model import Prompt
from tests.support.scripted_daemon import LONG, PARTIAL, SHORT, TICKS, ScriptedDaemon, asking
from tests.support.top import PAGE_UP, choose, click, find, mouse, paste, selected, start_top, wheel

MANY = Prompt("many", "Which one?", "", [f"Pick {letter}" for letter in "ABCDEFGHIJKL"])


async def scripted(golem, prompt, unread_seconds=0, **options):
    daemon = await ScriptedDaemon.start(golem, prompt)
    socket = f"GOLEMD_SOCKET={daemon.env['GOLEMD_SOCKET']}"
    return daemon, await start_top(golem, socket, unread_seconds=unread_seconds, **options)


def first_row(top):
    return int(re.search(r"rows (\d+)-", top.text)[1])


async def test_only_rows_that_were_painted_count_as_read(golem):
    daemon, top = await scripted(golem, LONG, rows=40, ignores=rb"\x1b\[\?2048\$p")  # it reports sizes by signal alone
    await top.shows("Space shows more")
    top.type(b"2")
    await top.shows("Nothing was done. Not all of this")
    top.type(b" ")
    await top.shows("3 No\nA digit answers")
    top.type(PAGE_UP)
    await top.shows("rows 1-")
    await choose(top, b"2")
    assert await daemon.next_answer() == Answer("id_a", "Yes", "long", True)
    top.resize(30, 9)
    await top.shows("Not all of this has been show…")
    top.type(b"23")
    assert (await daemon.next_answer()).choice == "No"

    await daemon.ask(None)  # or its hint could be taken for that of the next prompt
    await top.until(lambda: "idle" in top.text and "Not all of this" not in top.text)
    top.resize(80, 24)
    await top.shows("m mute")
    await daemon.ask(replace(LONG, id="dragged", question="Dragged?"))
    await top.until(lambda: "\nDragged?" in top.text and "Space shows more" in top.text)
    top.type(mouse(0, 79, find(top, "Dragged?")[1]) + b"8")
    await top.shows("There is no option 8")  # by now the scrollbar has taken the pointer
    top.type(mouse(32, 79, 23))
    await top.shows("3 No")
    top.type(mouse(0, 79, 23, "m"))
    click(top, *find(top, "2 Yes"))
    await top.shows("Nothing was done. Not all of this")
    while (before := first_row(top)) > 8:
        wheel(top, 10, 12, -4)
        await top.until(lambda before=before: first_row(top) < before)
    await choose(top, b"1")
    assert await daemon.next_answer() == Answer("id_a", "Always allow", "dragged", True)


async def test_every_kind_of_form_is_answered(golem):
    daemon, top = await scripted(golem, PARTIAL)
    await top.shows("may not be all that is being decided; Enter attaches")
    top.type(b"2syes\r")
    await top.shows("s brings it back")
    top.type(b"w3use make\r")
    assert await daemon.next_answer() == Choose("id_a", ["No"], "use make", "partial", True)

    await daemon.ask(TICKS)
    await top.shows("a submits")
    top.type(paste("1a\x1b[B3a") + b"12")
    click(top, *find(top, "Blue"))
    await top.shows("1 [x] Red\n2 [ ] Green\n3 [x] Blue")
    click(top, *find(top, "a submits"))
    assert await daemon.next_answer() == Choose("id_a", ["Red", "Blue"], None, "ticks", True)

    await daemon.ask(MANY)
    await top.shows("12 Pick L\nA digit answers")
    top.type(b"12\r")
    assert await daemon.next_answer() == Answer("id_a", "Pick L", "many", True)
    await daemon.ask(replace(SHORT, question="From zero?", numbers=["0", "1", "2"]))
    await top.shows("2 No\nA digit answers")
    top.type(mouse(0, *find(top, "0 Always")) + mouse(0, *find(top, "1 Yes"), "m") + b"2")
    assert (await daemon.next_answer()).choice == "No"

    await daemon.ask(Prompt("secret", "Password:", secret=True))
    await top.shows("which is not shown")
    top.type(b"shunter" + paste("a\nb") + paste("2\n"))
    await top.shows("•••••••")
    await daemon.ask(Prompt("later", "Your name:"))
    await top.shows("\nYour name:")
    top.type(b"\r")
    assert await daemon.next_answer() == Answer("id_a", "hunter2", "secret", True)
    assert b"hunter" not in top.received


async def test_nothing_counts_for_a_prompt_or_a_selection_that_has_only_just_come_up(golem):
    daemon, top = await scripted(golem, SHORT, unread_seconds=600)
    await top.shows("3 No")
    for press in (lambda: top.type(b"2"), lambda: click(top, *find(top, "2 Yes")), lambda: top.type(b"sYes\r")):
        press()
        await top.shows("only just come up")
        top.type(b"\x1b")
        await top.until(lambda: "only just" not in top.text)
    await daemon.list([asking(None, "b")])
    await top.until(lambda: selected(top) == "b")
    top.type(b"i")
    await top.shows("Nothing was done. The selected session had just left")
    top.type(b"shello\r")
    await top.shows("Nothing was sent")
    top.type(b"\x1b[Hi")
    assert (await daemon.next_answer()).session == "id_b"


async def test_the_selection_stays_on_its_session_among_200(golem):
    daemon, top = await scripted(golem, None)
    await top.until(lambda: selected(top) == "a")
    sessions = [asking(None, f"s{number}") for number in range(200)]
    await daemon.list(sessions)
    await top.shows("200 idle")
    wheel(top, 10, 3, 150)
    await top.shows("s199")
    click(top, *find(top, "s197"), then=b"s")
    await top.shows("Message for s197")
    sessions[198], sessions[5] = asking(SHORT, "s198"), replace(sessions[5], needs_you=True, since=-1, muted_until=9e9)
    await daemon.list(sessions[::-1])
    await top.shows("1 blocked, 1 with news")
    top.type(b"hello\r")
    sent = await daemon.next_answer()
    assert (sent.session, sent.text) == ("id_s197", "hello")
    await top.until(lambda: selected(top) == "s197")
    top.type(b"\t")
    await top.until(lambda: re.search(r"\n> s198 +blocked.*\n  s5 +idle\* muted", top.text))
    top.type(b"?")
    await top.shows("submit the ticks")


async def test_an_option_that_the_daemon_would_mistake_is_refused_and_yes_can_be_typed(golem):
    daemon, top = await scripted(golem, Prompt("twins", "Which size?", "", ["8", "8", "1"], numbers=["1", "2", "3"]))
    await choose(top, b"1")
    await top.shows("another option has that label")
    top.type(b"2")
    assert (await daemon.next_answer()).choice == "2"
    await daemon.ask(Prompt("plain", "Deploy?", "", ["Yes", "No"]))
    await top.shows("2 No\nA digit answers")
    top.type(b"yes\r")
    assert await daemon.next_answer() == Answer("id_a", "yes", "plain", True)


async def test_a_password_for_a_prompt_that_has_just_gone_is_no_message(golem):
    daemon, top = await scripted(golem, Prompt("secret", "Password:", secret=True), unread_seconds=600)
    await top.shows("a asks")
    await daemon.ask(None)
    await top.shows("1 idle")
    top.type(b"shunter")
    await top.shows("••••••")
    assert b"hunter" not in top.received


async def test_text_that_was_not_sent_comes_back_and_holds_up_quitting(golem):
    daemon, top = await scripted(golem, None)
    await top.until(lambda: selected(top) == "a")
    top.type(b"sfirst\x03")
    top.type(b"s half")
    await top.shows("first half")
    await daemon.ask(SHORT)
    await top.shows("1 blocked")
    top.type(b"\r")
    await top.shows("e brings it back")
    top.type(b"q")
    await top.shows("would be lost")
    top.type(b"\r")
    await top.until(lambda: "would be lost" not in top.text)
    top.type(b"e\r")
    assert (await daemon.next_answer()).text == "first half"


async def test_a_hang_up_signal_leaves_the_terminal_as_it_was(golem):
    _, top = await scripted(golem, None)
    await top.shows("q quit")
    top.process.send_signal(signal.SIGHUP)
    await top.exit_status()
    top.assert_restored()


async def test_the_letter_that_opens_a_field_is_in_it_and_goes_with_esc(golem):
    daemon, top = await scripted(golem, Prompt("plain", "Deploy?", "", ["Yes", "No"]))
    await choose(top, b"y\x03sn\r")
    assert (await daemon.next_answer()).choice == "n"
    await daemon.ask(Prompt("secret", "Password:", secret=True))
    await top.shows("which is not shown")
    top.type(b"yellow\r")
    assert (await daemon.next_answer()).choice == "yellow"
