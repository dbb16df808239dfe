import json
import re

import pytest

from tests.support.golem import GOLEMCTL
from tests.support.system import require

pytestmark = pytest.mark.shared_daemon


async def choose(top, digit):
    """A digit that comes too soon after its question is turned down, so wait for the hint as a reader would."""
    await top.shows("A digit answers")
    top.type(digit)


async def test_it_lists_previews_answers_and_attaches_at_80x24_without_colour(golem):
    await golem.execute(require("git"), "init", "-qb", "fix-login")
    await golem.start("calm", r"printf '[red]markup[/red]\n$ '; cat")
    top = await golem.terminal("env", "NO_COLOR=1", GOLEMCTL, "top")
    await top.shows("[red]markup[/red]")
    await golem.start_agent("a")
    await golem.ctl("send", "a", "ask")
    await top.shows("3 No")
    assert re.search(r"NAME.*\n> a +blocked +\d+s +~ +fix-login +ask +Do you want to proceed\?\n  calm", top.text), (
        top.text
    )
    await top.until(lambda: top.bells)
    await choose(top, b"3")
    await top.shows("a: No: done")
    top.type(b"/")
    await top.shows("Show only")
    top.type(b"agent\r")
    await top.until(lambda: "calm" not in top.text and "You chose No" in top.text)
    top.type(b"s")
    await top.shows("Message for a")
    top.type(b"work 600\r")
    await top.shows("Thinking")
    top.type(b"i")
    await top.shows("Interrupting a: done")
    top.type(b"\r")
    await top.until(lambda: "QUESTION" not in top.text and "❯" in top.text)
    top.type(b"\x1cd")
    await top.shows("QUESTION")
    top.type(b"k")
    await top.shows("Kill a?")
    top.type(b"\x1b[B\r")
    await top.shows("exited")
    top.type(b"n")
    await top.shows("Command to start")
    top.type(b"sleep 600\r")
    await top.shows("sleep 600: done")
    top.type(b"q")
    assert await top.exit_status() == 0
    assert (golem.heard("chose"), len(await golem.sessions())) == (["No"], 3)
    assert not re.search(rb"\x1b\[(?:\d+;)*(?:3[1-6]|38)[;m]", top.received.partition(b"\x1b[?1049l")[0])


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
