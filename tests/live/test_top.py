"""`top` in a real terminal, on a real daemon."""

import json
import re

import pytest

from tests.support.golem import GOLEMCTL
from tests.support.system import require
from tests.support.top import DOWN, choose, click, find, paste, selected, start_top, wheel

pytestmark = pytest.mark.shared_daemon


async def test_it_lists_previews_answers_and_attaches_at_80x24_without_colour(golem):
    await golem.execute(require("git"), "init", "-qb", "fix-login")
    await golem.start("calm", r"printf '[red]markup[/red] \e]8;;http://link\e\\here\e]8;;\e\\\n$ '; cat")
    top = await start_top(golem, "NO_COLOR=1")
    await top.shows("[red]markup[/red] here")
    await golem.start_agent("a")
    await golem.ctl("send", "a", "ask 1")
    await top.until(lambda: re.search(r"\n  a +blocked +\d+s +fix-login .*ask 1 +Do you want to.*\n> calm", top.text))
    await top.until(lambda: top.bells)
    top.type(b"\t")
    await choose(top, b"3")
    await top.shows("a: No: done")
    top.type(b"/agenx\x7ft\r")
    await top.until(lambda: "calm" not in top.text and "filter: agent (1 of 2" in top.text and "chose No" in top.text)
    top.type(b"swork 600\r")
    await top.shows("Sending to a: done")
    top.type(b"e" + paste("first 1\nk\x1b[2J q") + b"\r")
    await top.shows("Queueing for a: done")
    assert [each.text for each in (await golem.sessions())["a"].queued] == ["first 1\nk␛[2J q"]
    await top.until(lambda: "QUEUE" in top.text)
    top.type(b"c")
    await top.shows("Waiting, because it is working")
    top.type(DOWN + b"\r")
    await top.shows("Cancelling a message for a: done")
    top.type(b"i")
    await top.shows("Interrupting a: done")
    top.type(b"\r")
    await top.until(lambda: "NAME" not in top.text and "❯" in top.text)
    top.type(b"\x1cd")
    await top.shows("NAME")
    top.type(b"k" + DOWN + b"\r")
    await top.shows("exited")
    top.type(b"nsleep 600\r")
    await top.shows("sleep 600: done")
    top.type(b"q")
    assert await top.exit_status() == 0
    top.assert_restored()
    assert (golem.heard("chose"), len(await golem.sessions())) == (["No"], 3)
    drawn = top.received.partition(b"\x1b[?1049l")[0]
    assert not re.search(rb"\x1b\[(?:\d+;)*(?:3[1-6]|38)[;m]|\x1b\]8;", drawn)


async def test_it_previews_reply_and_diff_and_manages_a_session(golem):
    (golem.home / ".gitignore").write_text("heard\n")
    await golem.execute(require("git"), "init", "-q")
    await golem.start_agent("a")
    top = await start_top(golem)
    await top.shows("❯")
    top.type(b"srun seq -f line%g 70 >new\r")
    await top.shows("+70 -0")
    top.type(b"v")
    await top.until(lambda: "❯" not in top.text and "\nStatus 0" in top.text)
    click(top, *find(top, "Diff"))
    await top.shows("\n+line1")
    wheel(top, 10, 10, 40)
    await top.shows("+line70")

    top.type(b"m" + DOWN * 3 + b"\r")
    await top.shows("For how long?")
    top.type(b"2h\r")
    await top.until(lambda: re.search(r"> a +idle\*? muted", top.text))
    top.type(b"v")
    await top.shows("muted 1h59m")
    top.type(b"M\r")
    await top.until(lambda: "muted" not in top.text)

    top.type(b"rno good\r")
    await top.shows("r brings it back")
    top.type(b"r" + b"\x7f" * 5 + b"w\r")
    await top.until(lambda: selected(top) == "now")
    await golem.type("now", b"\x03")
    await top.shows("exited (130)")
    top.type(b"x")
    await top.shows("as seen: done")
    assert not (await golem.sessions())["now"].needs_you
    top.type(b"shello\r")
    await top.shows("brings it back")
    top.type(b"R\r")
    await top.shows("Restarting now: done")
    top.type(b"s\r")
    await top.shows("Sending to now: done")
    assert golem.heard("message")[-1] == "hello"

    await golem.kill_daemon()
    await golem.ctl("kill", "now")
    await top.until(lambda: re.search(r"> now +exited", top.text))
    top.type(b"k" + DOWN + b"\r")
    await top.shows("No sessions")


async def test_a_manual_tool_is_chosen_and_asked_about(golem):
    golem.configure(
        "from golemd.tools import tool\n@tool(mode='manual', category='A')\ndef hi(): return 'hello'", "tools/t.py"
    )
    top = await golem.terminal(GOLEMCTL, "top")
    await top.shows("No sessions")
    top.type(b"t")
    await top.shows("A: Hi")
    top.type(b"\r")
    await top.shows("hello\nPress Enter")
    top.type(b"\r")
    await top.shows("No sessions")


async def test_one_line_for_a_status_bar(golem):
    await golem.start("asks", "read -p '<b>Sure</b>? '")
    await golem.start("busy", "sleep 600")
    await golem.reaches("asks", "blocked")
    assert await golem.ctl("ls", "--format", "{needs_you}/{total} {names}") == "1/2 asks\n"
    assert await golem.ctl("ls", "--format", "tmux") == "#[reverse] asks #[noreverse] 1 working\n"
    bar = json.loads(await golem.ctl("ls", "--format", "waybar"))
    assert bar == {"text": "asks", "tooltip": "asks: &lt;b&gt;Sure&lt;/b&gt;?\nbusy: working", "class": "blocked"}
    assert "{needs_you}" in await golem.error("ls", "--format", "{nope}", status=2)
