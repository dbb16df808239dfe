"""The rules for agents, one step removed: through a person's shell, and under codex's shared server."""

import os
import shlex
import signal
import sys
import time

import pytest
import trio

from golemd.protocol import messages
from golemd.timing import TIMING
from tests.support.golem import PROGRAMS
from tests.support.system import PATIENCE, gone, require

pytestmark = pytest.mark.shared_daemon

DEPLOY = "golemctl tool deploy --env production"
# A client that is quicker to start than golemctl. It prints its argument, and whom the daemon takes it for.
WHO = """import sys
from golemd.client.blocking import connect
from golemd.protocol import messages
print(sys.argv[1], "is", connect().request(messages.Locate(), messages.Whereabouts).origin + ".")
"""
# A client that sends as the MCP server does.
MCP = """import sys
from golemd.client.blocking import connect
from golemd.protocol import messages
with connect(via="mcp") as client:
    client.request(messages.Send("shell", sys.argv[1], now=True), messages.Typing)
    client.receive()
"""


@pytest.fixture
async def shell(golem):
    """A person's shell, named `shell`, and an agent, `a`."""
    golem.configure((PROGRAMS.parent / "deploy_tool.py").read_text(), "tools/deploy.py")
    golem.configure("", "profiles/agent.toml")
    golem.env["PS1"] = "$ "
    script(golem, "who", f"#!{sys.executable}\n{WHO}")
    script(golem, "mcp", f"#!{sys.executable}\n{MCP}")
    await start_shell(golem, "shell")
    await start_agent(golem, "a")


def script(golem, name, text):
    (golem.home / name).write_text(text)
    (golem.home / name).chmod(0o755)


async def start_shell(golem, name):
    await golem.start(name, ["bash", "--norc"])
    await golem.reaches(name, "idle")


async def start_agent(golem, name):
    script(golem, f"agent.{name}", f"#!/bin/bash\n{serve(golem, name)}")
    await golem.start(name, [f"./agent.{name}"])


def serve(golem, name):
    """Return a loop that runs the commands that `as_agent` gives it."""
    golem.gate(f"{name}.jobs")
    golem.gate(f"{name}.status")
    return f'while read -r job <{name}.jobs; do sh -c "$job" </dev/null >out 2>&1; echo $? >{name}.status; done'


async def as_agent(golem, command, name="a"):
    """Have a stand-in agent run the command, and return its status and its output."""
    jobs, status = golem.home / f"{name}.jobs", golem.home / f"{name}.status"
    with trio.fail_after(PATIENCE):
        await trio.to_thread.run_sync(jobs.write_text, f"{command}\n", abandon_on_cancel=True)
        return int(await trio.to_thread.run_sync(status.read_text, abandon_on_cancel=True)), (
            golem.home / "out"
        ).read_text()


async def agent_sends(golem, line, options="--wait"):
    status, output = await as_agent(golem, f"golemctl send shell {shlex.quote(line)} {options}")
    assert status == 0, output


async def person_types(golem, line, name="shell"):
    await golem.reaches(name, "idle")
    await trio.sleep(TIMING.agent_echo)  # sooner than this, a key is not taken for a fresh start
    await golem.type(name, f"{line}\r".encode())


async def who(golem, label, name="shell"):
    screen = await golem.shows(name, f"{label} is ")
    return screen.partition(f"{label} is ")[2].partition(".")[0]


async def test_what_an_agent_types_into_a_shell_has_its_rights_and_the_person_is_told_why(golem, shell):
    (golem.home / ".golem" / "tools").mkdir(parents=True)
    await golem.start("theirs", "read -p 'Name? '")
    await golem.reaches("theirs", "blocked")
    commands = (f"{DEPLOY} -y", "golemctl trust", "golemctl answer theirs x", "golemctl keys a enter")
    await agent_sends(golem, "".join(f"{command}; s=$s$?; " for command in commands) + "echo status $s.")
    screen = (await golem.shows("shell", "status 3333.")).replace("\n", "")
    assert screen.count("an agent has typed into shell") == screen.count("type it again") == 4
    assert not (golem.home / "deployed").exists()
    await person_types(golem, f"{DEPLOY} -y; echo status $?.")
    await golem.shows("shell", "status 0.")
    await as_agent(golem, "golemctl run -d -n own -- bash --norc")
    await person_types(golem, DEPLOY, "own")
    await golem.shows("own", "an agent started own")


async def test_an_agents_commands_stay_its_own_later_and_in_a_further_shell_across_a_restart(golem, shell):
    await start_shell(golem, "further")
    background, foreground = golem.gate("background"), golem.gate("foreground")
    await agent_sends(
        golem, "(read <background; timeout 20 ./who job; golemctl send further './who relayed') & bash --norc"
    )
    await agent_sends(golem, "cat foreground; ./who queued", "")
    await golem.type("shell", b" ")
    await foreground.open()
    assert await who(golem, "queued") == "agent"
    await golem.type("shell", b"\x15\r")
    await person_types(golem, "./who nested")
    assert await who(golem, "nested") == "person"
    await agent_sends(golem, "cat foreground; ./who resumed", "")
    await golem.kill_daemon()
    await golem.ctl("ls")
    await foreground.open()
    assert await who(golem, "resumed") == "agent"
    await person_types(golem, "./who last")
    assert await who(golem, "last") == "person"
    await background.open()
    assert (await who(golem, "job"), await who(golem, "relayed", "further")) == ("agent", "agent")


async def test_a_line_that_an_agent_began_is_the_agents_by_any_route(golem, shell):
    await as_agent(golem, "golemctl keys shell . / w h o space x")
    await person_types(golem, "1")
    assert await who(golem, "x1") == "agent"
    for route, command in (
        ("mcp", "./mcp './who mcp'"),
        ("drive", "echo ./who drive | golemctl drive shell"),
        ("attach", "echo './who attach; exit' | golemctl attach shell"),
    ):
        await person_types(golem, f"./who before-{route}-it")
        assert await who(golem, f"before-{route}-it") == "person"
        await as_agent(golem, command)
        assert await who(golem, route) == "agent"


async def test_an_agents_keys_stay_its_own_through_a_persons_attach(golem, shell):
    await start_shell(golem, "further")
    await person_types(golem, "echo this is $GOLEMD_SESSION.", "further")
    await person_types(golem, "golemctl attach further")
    await golem.shows("shell", "this is further.")
    await as_agent(golem, "golemctl keys shell . / w h o space x enter")
    assert await who(golem, "x", "further") == "agent"


async def test_the_input_of_two_agents_has_the_rights_of_neither(golem, shell):
    await start_agent(golem, "b")
    await as_agent(golem, "golemctl run -d -n own -- bash -c 'read -p Name?'", "b")
    gate = golem.gate()
    await agent_sends(golem, "cat gate; golemctl answer own x; echo status $?.", "")
    await as_agent(golem, "golemctl keys shell enter", "b")
    await gate.open()
    await golem.shows("shell", "status 3.")
    await golem.reaches("shell", "idle")
    await as_agent(golem, "golemctl send shell 'golemctl answer own x; echo status $?.'", "b")
    await golem.shows("shell", "status 0.")


@pytest.mark.parametrize(
    ("program", "begun", "rest"),
    [
        ("bash --norc", "./who it &&", ["true"]),
        ("zsh -f", "if true; then ./who it", ["true", "fi"]),
        ("fish --no-config", "begin; ./who it", ["end"]),
    ],
)
async def test_a_command_that_a_person_continues_is_the_agents_across_a_restart(golem, shell, program, begun, rest):
    require(program.split()[0])
    await person_types(golem, f"exec {program}")
    await agent_sends(golem, begun)
    await golem.kill_daemon()
    await golem.ctl("ls")
    for line in rest:
        await person_types(golem, line)
    assert await who(golem, "it") == "agent"
    await person_types(golem, "./who next")
    assert await who(golem, "next") == "person"


async def test_a_first_prompt_that_looks_like_a_continuation_can_be_taken_back(golem, shell):
    await agent_sends(golem, "PS1='> '")
    await person_types(golem, "\x03")
    await person_types(golem, "./who cancelled")
    assert await who(golem, "cancelled") == "person"
    await agent_sends(golem, "true")
    await person_types(golem, "./who unchanged")
    assert await who(golem, "unchanged") == "person"


@pytest.mark.parametrize("prompt", ["usr> ", "✘ "])
async def test_a_prompt_that_an_agents_command_changes_is_no_continuation(golem, shell, prompt):
    await agent_sends(golem, f"PS1='{prompt}'")
    await person_types(golem, "./who it")
    assert await who(golem, "it") == "person"


async def test_a_persons_earlier_jobs_stay_theirs(golem, shell):
    job, orphan = golem.gate("job"), golem.gate("orphan")
    await person_types(
        golem, "(read <job; ./who job; true) & setsid -f sh -c 'read x <orphan; ./who orphan; true'; ./who first"
    )
    await who(golem, "first")
    await agent_sends(golem, "true")
    for label, gate in (("job", job), ("orphan", orphan)):
        await gate.open()
        assert await who(golem, label) == "person"


@pytest.fixture
async def tmux(golem):
    """The command for a tmux server of the test's own."""
    command = [require("tmux"), "-f/dev/null", "-S", str(golem.home / "tmux")]
    yield command
    with trio.CancelScope(shield=True):
        await golem.execute(*command, "kill-server", status=None)


async def who_in_pane(golem, tmux, pane):
    """Whom the daemon takes a command for that reaches the pane through no session."""
    await golem.execute(*tmux, "send-keys", "-t", pane, "./who it >verdict; tmux wait-for -S done", "Enter")
    await golem.execute(*tmux, "wait-for", "done")
    return (golem.home / "verdict").read_text()


async def test_a_detached_tmux_that_the_person_started_in_the_session_stays_theirs(golem, shell, tmux):
    await person_types(golem, f"{shlex.join(tmux)} new -d -s own bash --norc; ./who first")
    await who(golem, "first")
    await agent_sends(golem, "true")
    assert await who_in_pane(golem, tmux, "own") == "it is person.\n"


async def test_keys_are_followed_into_a_tmux_from_outside_but_not_to_its_other_users(golem, shell, tmux):
    gate = golem.gate()
    await golem.execute(*tmux, "new", "-d", "-s", "shown", "bash", "--norc")
    job = "read x <gate; ./who it >verdict; tmux wait-for -S done"
    pane = await golem.execute(*tmux, "new", "-d", "-P", "-F#{pane_tty}", job)
    os.utime(pane.stdout.strip(), (0, 0))  # as if it had long had no input
    await golem.start("relay", [*tmux, "attach", "-t", "shown"])
    await as_agent(golem, "golemctl send relay './who sent'")
    assert await who(golem, "sent", "relay") == "agent"
    await gate.open()
    await golem.execute(*tmux, "wait-for", "done")
    assert (golem.home / "verdict").read_text() == "it is person.\n"
    await golem.shows("relay", "sent is agent.\n$")  # tmux counts as idle while a command runs
    await person_types(golem, "./who typed", "relay")
    assert await who(golem, "typed", "relay") == "person"
    await as_agent(golem, "golemctl send relay './who again'")
    assert await who(golem, "again", "relay") == "agent"
    terminal = await golem.terminal(*tmux, "attach", "-t", "shown")
    await terminal.shows("again is")
    terminal.type(b"./who elsewhere\r")
    await terminal.shows("elsewhere is person")


async def test_an_agents_line_stays_its_own_while_the_person_works_in_another_pane(golem, shell, tmux):
    gate = golem.gate()
    await golem.execute(*tmux, "new", "-d", "bash", "--norc")
    await golem.start("relay", [*tmux, "attach"])
    await as_agent(golem, "golemctl send relay 'read x <gate; ./who it >verdict; tmux wait-for -S done'")
    await trio.sleep(8.1 - time.time() % 8)  # the kernel notes a terminal's input in steps of 8 seconds
    await golem.execute(*tmux, "new-window", "bash", "--norc")
    await person_types(golem, "./who typed", "relay")
    assert await who(golem, "typed", "relay") == "person"
    await gate.open()
    await golem.execute(*tmux, "wait-for", "done")
    assert (golem.home / "verdict").read_text() == "it is agent.\n"


async def test_a_command_that_an_agent_restarts_is_the_agents_but_a_shell_can_be_taken_back(golem, shell):
    await golem.start("job", ["./who", "it"])
    await golem.reaches("job", "exited")
    await golem.request(messages.Kill("shell"))
    await as_agent(golem, "golemctl restart job; golemctl restart shell")
    assert await who(golem, "it", "job") == "agent"
    await person_types(golem, "./who it")
    assert await who(golem, "it") == "person"
    await golem.reaches("job", "exited")
    await golem.ctl("restart", "job")
    assert await who(golem, "it", "job") == "person"


async def test_only_a_person_answers_the_approval_of_a_tool_in_a_shell(golem, shell):
    golem.configure("[agents]\nanswer_anywhere = true")
    await golem.request(messages.Reload())
    gate = golem.gate("gate")
    golem.configure("print('loading', flush=True); open('gate').read()", "tools/slow.py")
    await person_types(golem, f"{DEPLOY}; echo status $?.")
    await golem.shows("shell", "loading")
    await as_agent(golem, "./mcp y")  # ahead of the question
    (golem.base / ".config/golemd/tools/slow.py").rename(golem.home / "slow.py")
    await gate.open()
    assert "only a person can answer" in await golem.shows("shell", "status 3.")
    assert not (golem.home / "deployed").exists()
    await person_types(golem, f"{DEPLOY}; echo status $?.")
    await golem.reaches("shell", "blocked")
    for command in ("answer shell y", "keys shell y enter"):
        status, complaint = await as_agent(golem, f"golemctl {command}")
        assert (status, "about a manual tool" in complaint) == (3, True)
    await golem.type("shell", b"y\r")
    await golem.shows("shell", "status 0.")


async def test_a_tool_of_codexs_shared_server_has_the_rights_of_its_conversation_alone(golem):
    script(golem, "who", f"#!{sys.executable}\n{WHO}")
    script(
        golem,
        "codex",
        f"""#!/bin/bash
        case $1 in
        app-server) {serve(golem, "codex")};;
        first) setsid ./codex app-server & echo $! >server; cat;;
        --no-daemon) CODEX_THREAD_ID=3 sh -c 'golemctl keys alone x; golemctl keys second x; echo status $?.'; cat;;
        *) cat;;
        esac""",
    )

    async def tool(conversation, command):
        return await as_agent(golem, f"export CODEX_THREAD_ID={conversation}; {command}", "codex")

    await golem.start("first", ["./codex", "first"])
    await golem.start("second", ["./codex"])
    try:
        assert await tool(1, "golemctl run -d -n own -- bash -c 'read -p Name?'") == (0, "own\n")
        await golem.reaches("own", "blocked")
        assert (await tool(2, "golemctl answer own x"))[0] == 3
        # Another machine is told of the conversation, and not of the session that the server came from.
        remote_name = "import golemd.client.blocking as b; print(b._agent_here(b.Locations(), ''))"
        names = {await tool(number, shlex.join([sys.executable, "-c", remote_name])) for number in (1, 2)}
        assert [status for status, _ in names] == [0, 0]
        await golem.request(messages.Kill("first"))
        await golem.request(messages.Remove("first"))
        await golem.kill_daemon()
        for command in ("golemctl keys second enter", "echo x | golemctl attach second"):
            status, complaint = await tool(2, command)
            assert (status, "cannot tell which" in complaint) == (3, True), complaint
        assert await tool(2, "env -u CODEX_THREAD_ID ./who it") == (0, "it is agent.\n")
        assert await tool(2, "setsid -f ./who orphan | cat") == (0, "orphan is agent.\n")
        assert (await tool(1, "golemctl answer own x"))[0] == 0
        await golem.start("alone", ["./codex", "--no-daemon"])
        assert "its own session, alone" in await golem.shows("alone", "status 0.")
    finally:
        os.killpg(server := int((golem.home / "server").read_text()), signal.SIGKILL)
        await gone(server)
