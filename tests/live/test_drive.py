import subprocess
import sys

import pytest
import trio

from tests.support.golem import GOLEMCTL, PROGRAMS
from tests.support.system import Lines

pytestmark = pytest.mark.shared_daemon

AGENT = ("--", sys.executable, PROGRAMS / "agent.py")
SHELL = ("--", "env", "PS1=$ ", "bash", "--norc", "-i")


async def test_lines_are_submitted_in_order_and_the_temporary_session_is_closed(golem):
    script = "\ufeffhello\r\ntwo\\\r\nlines\r\nwork 0.5\r\nC:\\\\Users\\\\\r\npending\\"
    output = await golem.ctl("drive", *AGENT, stdin=script.encode())
    assert golem.heard("message") == ["hello", "two\nlines", "work 0.5", "C:\\Users\\", "pending"]
    assert "\x1b[?2026h" in output and "Heard 7 characters" in output
    assert await golem.sessions() == {}


async def test_clean_prints_each_finished_line_once(golem):
    output = await golem.ctl("drive", "--clean", *AGENT, stdin=b"hi\nwork 1\n" + b"hi\nhey\nhi\nhi\n")
    assert [line for line in output.splitlines() if line] == [
        *("> hi", "Heard 2 characters", "> work 1"),
        *("> hi", "Heard 2 characters", "> hey", "Heard 3 characters"),
        *("> hi", "Heard 2 characters") * 2,
    ]


async def test_clean_loses_no_line_of_a_flood_and_no_frame_of_a_progress_bar_shows(golem):
    script = b"seq 40000\nfor n in 1 2 3; do printf '\\r\\e[32m%s0%%\\e[m' $n; sleep 0.2; done; echo\n"
    lines = (await golem.ctl("drive", "--clean", *SHELL, stdin=script)).splitlines()
    assert lines[:40001] == ["$ seq 40000", *map(str, range(1, 40001))]
    assert lines[40002:] == ["30%", "$ "]


async def test_a_repl_without_bracketed_paste_gets_a_block_line_by_line(golem):
    script = b"def double(x):\\\n    return 2 * x\\\n\nx = double(21)\n\nprint(x)\nexit(5)\nnever\nsent\n"
    done = await golem.execute(
        GOLEMCTL, "drive", "--clean", "--", sys.executable, "-q", stdin=script, status=5, env={"PYTHON_BASIC_REPL": "1"}
    )
    assert "\n42\n" in done.stdout
    assert done.stderr == "golemctl: the program has exited; 2 lines were left unsent, from line 8\n"


async def test_a_program_that_is_never_idle_is_ready_after_silence(golem):
    program = (
        "import os, tty\ntty.setraw(0)\nprint('welcome')\nwhile True: os.write(1, os.read(0, 99).upper() + b'\\n')"
    )
    output = await golem.ctl("drive", "--", sys.executable, "-c", program, stdin=b"one\ntwo\n")
    assert output.split() == ["welcome", "ONE", "TWO"]


async def test_a_line_answers_a_free_text_question_and_only_a_whole_label_or_number_a_menu(golem):
    await golem.ctl("drive", *AGENT, stdin=b"ask 2\nyes, always\n3\nbye\n")
    assert golem.heard("chose") == ["Yes, always", "No"]
    script = "sleep 0.3; read -p 'Name? ' name; echo Hello $name"
    assert await golem.ctl("drive", "--clean", "--", "bash", "-c", script, stdin=b"Ada\n") == "Name? Ada\nHello Ada\n"


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (b"ask\nN\nmore\n", "line 2 is no answer"),
        (b"ask\n\n", "line 2 is no answer"),
        (b"ask\n", "the input has ended"),
    ],
)
async def test_anything_else_at_a_menu_stops_it_and_leaves_a_named_session_running(golem, script, reason):
    await golem.start_agent("a")
    complaint = await golem.error("drive", "a", stdin=script, status=3)
    assert "Do you want to proceed? [1] Yes [2] Yes, always [3] No" in complaint and reason in complaint
    assert ("2 lines were left unsent" in complaint) == (b"more" in script)
    assert ((await golem.sessions())["a"].state, golem.heard("chose")) == ("blocked", [])


async def test_a_secret_is_not_scripted(golem):
    complaint = await golem.error("drive", "--", "bash", "-c", "read -sp 'Password: '", stdin=b"ls\n", status=3)
    assert "Password:" in complaint


async def test_on_blocked_wait_leaves_the_prompt_to_a_person(golem):
    await golem.start_agent("a")
    driver = await golem.spawn(GOLEMCTL, "drive", "a", "--clean", "--on-blocked", "wait", stdin=subprocess.PIPE)
    await driver.stdin.send_all(b"ask\nafterwards\n")
    await driver.stdin.aclose()
    await Lines(driver.stderr).until("Do you want to proceed?")
    await golem.ctl("answer", "a", "no")
    assert await driver.wait() == 0
    assert golem.heard("message") == ["ask", "afterwards"]


async def test_a_parent_writes_as_it_reads_also_across_a_crash(golem):
    driver = await golem.spawn(GOLEMCTL, "drive", "--clean", *SHELL, stdin=subprocess.PIPE)
    output = Lines(driver.stdout)
    await driver.stdin.send_all(b"echo $((6*7))\n")
    await output.until("42")
    await golem.kill_daemon()
    while not any(session.attached for session in (await golem.ctl("ls") and await golem.sessions()).values()):
        await trio.lowlevel.checkpoint()
    await driver.stdin.send_all(b"echo $((7*8)); exit 9\n")
    await output.until("56")
    assert await driver.wait() == 9


async def test_timeouts_and_no_wait(golem):
    assert "1 line was left unsent" in await golem.error(
        "drive", "--timeout", "0.5", "--", "sleep", "60", stdin=b"a\n", status=124
    )
    late_reader = "import select; select.select([0], [], []); print('got', input())"
    assert "got a" in await golem.ctl("drive", "--no-wait", "--", sys.executable, "-c", late_reader, stdin=b"a\n")
    assert await golem.sessions() == {}


async def test_closed_pipes_and_no_input_leave_no_trace(golem):
    for line in (
        "echo yes | golemctl drive -- bash --norc -i | head -1",
        "golemctl drive -- cat </dev/null",
        "golemctl drive -- cat <&-",
    ):
        assert (await golem.execute("bash", "-c", line)).stderr == ""
    assert await golem.sessions() == {}


async def test_a_terminal_is_not_asked_for_input_and_is_restored(golem):
    modes = r"\x1b[?1049;1003h\x1b[>1u\x1b[?25l\x1b[31m"
    command = f"{GOLEMCTL} drive -- {sys.executable} {PROGRAMS / 'puppet.py'} '{modes}' <gate"
    golem.gate()
    terminal = await golem.terminal("bash", "-c", command)
    async with await trio.open_file(golem.home / "gate", "w"):
        await terminal.shows("ready")
        assert (terminal.emulator.mode(1049), terminal.emulator.mode(1003)) == (True, False)
    assert await terminal.exit_status() == 0
    terminal.assert_restored()


async def test_wrong_usage_and_input_that_is_not_text(golem):
    assert "after --" in await golem.error("drive", "python3", "x.py", status=2)
    assert "no session named" in await golem.error("drive", "nobody")
    assert "line 2 is not UTF-8" in await golem.error("drive", "--", "cat", stdin=b"fine\ncaf\xe9\n")
