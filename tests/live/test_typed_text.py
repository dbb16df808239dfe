import sys

import pytest
import trio

from tests.support.system import PATIENCE, require

pytestmark = pytest.mark.shared_daemon

GLIMPSING = r"""
import os, sys, tty
tty.setraw(0)
text = ""
os.write(1, b"? Magic word: ")
while (key := os.read(0, 4).decode()) != "\r":
    text += key
    os.write(1, f"\r? Magic word: {'*' * (len(text) - 1)}{key}".encode())
os.write(1, f"\r? Magic word: {'*' * len(text)}\r\n".encode())
os.execvp("bash", ["bash", "-c", "stty sane; read -p 'Next? '; true", text])
"""
SHOWING_ITS_END = r"""
import sys, tty
tty.setcbreak(0)
text, shown = "", int(sys.argv[1])
print("Password: ", end="", flush=True)
while (key := sys.stdin.read(1)) not in "\r\n":
    text += key
    print("\rPassword: " + text[-shown:].rjust(len(text), "*"), end="", flush=True)
print("\ngot", len(text))
"""


async def test_readline_gets_no_tab_as_completion_and_no_text_as_vi_commands(golem):
    (golem.home / ".inputrc").write_text("set enable-bracketed-paste off\n")
    await golem.start("a", ["bash", "--norc", "-i", "-o", "vi"])
    assert "takes a tab for a key" in await golem.error("send", "a", "echo 'zq\tb'", status=3)
    await golem.ctl("keys", "a", "esc", "esc")
    assert await golem.ctl("send", "a", "echo two", "--wait") == "two\n"


async def test_a_paste_that_is_taller_than_the_screen_reaches_a_shell(golem):
    await golem.start("a", ["bash", "--norc", "-i"])
    await golem.ctl("send", "a", "".join(f"echo {number} >>got\n" for number in range(80)) + "echo $((6*7))x")
    await golem.shows("a", "42x")
    assert (golem.home / "got").read_text().split() == list(map(str, range(80)))


async def test_a_default_behind_the_cursor_is_replaced(golem):
    dialog = "prompt_toolkit.shortcuts.input_dialog('New', 'Name:', default='old  one')"
    await golem.start("a", ["python", "-c", f"import prompt_toolkit; print('got', repr({dialog}.run())); input()"])
    await golem.reaches("a", "blocked")
    await golem.ctl("answer", "a", "sesame")
    await golem.shows("a", "got 'sesame'")


@pytest.mark.parametrize(
    ("box", "logged"), [("--inputbox Word 8 40 old", "sesame"), ("--passwordbox Word 8 40 old", None)]
)
async def test_a_curses_field_gets_just_the_answer(golem, box, logged):
    require("whiptail")
    await golem.start("a", f"whiptail {box} 2>got; read -p 'Next? '")
    await golem.reaches("a", "blocked")
    assert "asks for one line" in await golem.error("answer", "a", "one\ntwo", status=3)
    assert "would take a tab" in await golem.error("answer", "a", "one\ttwo", status=3)
    await golem.ctl("answer", "a", "-", stdin=b"sesame\n")
    await golem.shows("a", "Next?")
    assert (golem.home / "got").read_text() == "sesame"
    assert (await golem.ctl_json("history", "a"))[-1]["answer"] == logged


async def test_a_secret_that_shows_key_by_key_and_becomes_an_argument_is_kept_nowhere(golem):
    (golem.home / "ask.py").write_text(GLIMPSING)
    await golem.ctl("run", "-d", "-n", "a", "--record", "a.cast", "--", sys.executable, "ask.py")
    await golem.reaches("a", "blocked")
    for key in "ЖЩЮ":
        await golem.type("a", key.encode())
        await golem.shows("a", key)
    await golem.type("a", b"\r")
    await golem.shows("a", "Next?")
    await golem.ctl("wait", "a", "--for", "blocked")
    await golem.ctl("answer", "a", "bye")
    await golem.reaches("a", "exited")
    files = [path for folder in (golem.home, golem.base) for path in folder.rglob("*") if path.is_file()]
    assert b"Next?" in (golem.home / "a.cast").read_bytes()
    assert [(path.name, key) for path in files for key in "ЖЩЮ" if key.encode() in path.read_bytes()] == []


@pytest.mark.parametrize("shown", [1, 4])
async def test_a_piped_secret_is_not_recorded_from_a_field_that_shows_its_end(golem, shown):
    (golem.home / "ask.py").write_text(SHOWING_ITS_END)
    await golem.ctl("run", "-d", "-n", "a", "--record", "a.cast", "--", sys.executable, "ask.py", str(shown))
    await golem.reaches("a", "blocked")
    await golem.ctl("answer", "a", "-", stdin="ЖЩЮЯБГД\n".encode())
    await golem.reaches("a", "exited")
    with trio.fail_after(PATIENCE):
        while "got 7" not in (recording := (golem.home / "a.cast").read_text()):
            await trio.sleep(0.02)  # the recorder's thread tells nobody
    assert set(recording).isdisjoint("ЖЩЮЯБГД")
