import json
import os
import sys

import pytest

from golemd.protocol.model import Size
from tests.support.golem import GOLEMCTL
from tests.support.system import Lines, gone, require

pytestmark = pytest.mark.shared_daemon


@pytest.mark.shared_daemon(False)  # the first command has to start the daemon
async def test_a_program_gets_the_callers_world_and_not_the_daemons(golem):
    await golem.ctl("ls", env={"FROM_DAEMON": "1"})
    folder = golem.home / "api"
    (folder / "bin").mkdir(parents=True)
    (folder / "bin" / "agent").write_text("umask; pwd; stty size; ulimit -Sn; yes | head -1; env >env")
    (folder / "bin" / "agent").chmod(0o755)
    markers = [
        "CLAUDECODE",
        "CLAUDE_CODE_CHILD_SESSION",
        "CLAUDE_CODE_SESSION_ID",
        "TMUX",
        "NOTIFY_SOCKET",
        "INVOCATION_ID",
    ]
    env = dict.fromkeys(markers, "1") | {"PATH": "bin:" + golem.env["PATH"], "MINE": "a=b", "LANG": "C"}
    done = await golem.execute(
        "sh", "-c", "umask 027; ulimit -Sn 777; golemctl run -d -e EXTRA=1 -- agent", env=env, cwd=folder
    )
    assert done.stdout == "agent-api\n"
    session = await golem.reaches("agent-api", "exited")
    assert await golem.screen("agent-api") == f"0027\n{folder}\n36 120\n777\ny"
    seen = dict(line.split("=", 1) for line in (folder / "env").read_text().splitlines())
    assert not {*markers, "FROM_DAEMON", "LC_CTYPE"} & set(seen)
    assert (seen["MINE"], seen["EXTRA"], seen["GOLEMD_SESSION"]) == ("a=b", "1", "agent-api")
    assert (seen["GOLEMD_SESSION_ID"], seen["GOLEMD_SOCKET"]) == (session.id, str(golem.locations.socket))


async def test_a_program_starts_with_no_signal_blocked_and_no_stray_descriptor(golem):
    await golem.start("other", "sleep 600")
    await golem.start("signals", ["grep", "-E", "Sig(Blk|Ign)", "/proc/self/status"])
    await golem.start("files", ["ls", "-1", "/proc/self/fd"])
    assert (await golem.shows("signals", "SigIgn")).split()[1::2] == ["0" * 16] * 2
    await golem.reaches("files", "exited")
    assert (await golem.screen("files")).split() == ["0", "1", "2", "3"]


async def test_bytes_that_are_not_utf8_arrive_intact(golem):
    await golem.ctl("run", "-d", "-n", "a", "-e", b"V=\xfe", "--", "sh", "-c", 'printf %s "$V$0" >out', b"\xff")
    await golem.reaches("a", "exited")
    assert (golem.home / "out").read_bytes() == b"\xfe\xff"
    assert (await golem.ctl_json("ls"))[0]["command"][-1] == "\ufffd"


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        (["--", "no-such-program"], 1, "command not found: no-such-program"),
        (["--cwd", "nowhere", "--", "true"], 1, "there is no folder"),
        (["--", "./plain"], 1, "not an executable file"),
        (["--", "./orphan"], 1, "interpreter"),
        (["-n", "../up", "--", "true"], 1, "cannot be a session name"),
        (["--size", "big", "--", "true"], 2, "COLSxROWS"),
        (["-e", "NAME", "--", "true"], 2, "NAME=VALUE"),
        (["--record", "plain", "--", "true"], 1, "is not a recording"),
        ([], 2, "Missing argument"),
    ],
)
async def test_a_failed_run_leaves_no_session(golem, arguments, status, complaint):
    (golem.home / "plain").write_text("text")
    (golem.home / "orphan").write_text("#!/no/such/interpreter\n")
    (golem.home / "orphan").chmod(0o755)
    assert complaint in await golem.error("run", "-d", *arguments, status=status)
    assert await golem.sessions() == {}


async def test_run_without_a_terminal_relays_and_passes_on_the_status(golem):
    done = await golem.execute(
        GOLEMCTL, "run", "sh", "-c", "read x; echo got $x; kill -TERM $$", stdin=b"it\n", status=143
    )
    assert done.stdout == "it\r\ngot it\r\n"


async def test_ls_puts_the_longest_wait_first(golem):
    await golem.start("busy", "sleep 600")
    gate = golem.gate()
    await golem.start("later", "read <gate; read -p 'Second? ' x")
    await golem.start("sooner", "read -p 'First? ' x")
    await golem.reaches("sooner", "blocked")
    await gate.open()
    await golem.reaches("later", "blocked")
    listed = await golem.ctl_json("ls")
    assert [(s["name"], s["needs_you"]) for s in listed] == [("sooner", True), ("later", True), ("busy", False)]
    assert {"state", "since", "pid", "command", "cwd", "exit_code", "prompt"} < set(listed[0])
    assert set(listed[0]["prompt"]) == {
        *("id", "question", "context", "options", "secret"),
        *("partial", "multiple", "selected", "form", "numbers"),
    }
    name, state, waited, question = (await golem.ctl("ls")).splitlines()[1].split()
    assert (name, state, waited[-1], question) == ("sooner", "blocked", "s", "First?")


async def test_ls_shows_no_control_sequence_of_a_command(golem):
    await golem.start("a", ["sh", "-c", "sleep 600", "\x1b[2J\x9b"])
    listed = await golem.ctl("ls")
    assert "[2J" in listed and listed.replace("\n", "").isprintable()


async def test_a_session_from_start_to_removal(golem):
    await golem.ctl(
        "run", "-d", "-n", "job", "--size", "40x5", "-e", "B=kept", "--", "sh", "-c", "echo $A $B; exec sleep 600"
    )
    assert "exists" in await golem.error("run", "-d", "-n", "job", "--", "true")
    assert "golemctl kill job" in await golem.error("rm", "job")
    assert "still running" in await golem.error("restart", "job")
    assert "did you mean job?" in await golem.error("screen", "jbo")
    await golem.ctl("kill", "job")
    ended = (await golem.sessions())["job"]
    assert (ended.state, ended.exit_code, ended.needs_you, await golem.screen("job")) == ("exited", 129, False, "kept")
    await golem.ctl("restart", "job", env={"A": "new"})
    assert await golem.shows("job", "kept") == "new kept"
    assert (await golem.sessions())["job"].size == Size(40, 5)
    await golem.ctl("kill", "job")
    await golem.ctl("rm", "job")
    assert await golem.sessions() == {}


@pytest.mark.parametrize(("wrapper", "status"), [("trap '' HUP", 137), ("", 129)])
async def test_kill_ends_a_program_that_ignores_the_hang_up(golem, wrapper, status):
    golem.configure("[sessions]\nkill_grace_seconds = 0.2")
    await golem.start("a", wrapper + """\nsh -c 'trap "" HUP; echo child $$; exec sleep 600'; true""")
    child = int((await golem.shows("a", "child")).split()[1])
    await golem.ctl("kill", "a")
    assert (await golem.sessions())["a"].exit_code == status
    await gone(child)


async def test_a_background_child_does_not_delay_the_exit(golem):
    gate = golem.gate()
    await golem.start("a", "trap '' HUP; cat gate & echo done; exit 3")
    assert (await golem.reaches("a", "exited")).exit_code == 3
    await gate.open()


async def test_screen_as_text_with_history_and_with_styles(golem):
    await golem.start("a", r"seq 5; printf '\e[31mred\e[0m 0123456789012'", size=Size(10, 4))
    await golem.reaches("a", "exited")
    assert await golem.ctl("screen", "a") == "4\n5\nred 012345\n6789012\n"
    assert await golem.ctl("screen", "a", "--history") == "1\n2\n3\n4\n5\nred 0123456789012\n"
    assert "\x1b[38;5;1mred" in await golem.ctl("screen", "a", "--ansi")


async def test_events_follow_a_session_across_a_rename_and_a_crash(golem):
    gate = golem.gate()
    await golem.start("a", "read <gate; read -p 'Sure? ' x")
    process = await golem.spawn(GOLEMCTL, "events", "a", "--json", "--current")
    lines = Lines(process.stdout)
    assert json.loads(await lines.next())["state"] == "working"
    await golem.ctl("rename", "a", "b")
    assert json.loads(await lines.next())["previous"] == "a"
    await golem.kill_daemon()
    await gate.open()
    event = json.loads(await lines.next())
    assert (event["type"], event["session"], event["state"], event["prompt"]["question"]) == (
        "state",
        "b",
        "blocked",
        "Sure?",
    )


async def test_events_ends_quietly_when_its_reader_leaves(golem):
    await golem.start("a", "sleep 600")
    done = await golem.execute("sh", "-c", "golemctl events --current | head -1")
    assert done.stdout.endswith("a  working\n") and not done.stderr


async def test_a_mistyped_command_gets_a_suggestion(golem):
    assert "did you mean attach?" in await golem.error("atach", status=2)


async def test_ls_loads_only_the_thin_client(golem):
    await golem.status()
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from golemctl.main import main; main()"
    loaded = set((await golem.execute(sys.executable, "-c", script, "ls")).stdout.split())
    assert {name.split(".")[1] for name in loaded if name.startswith("golemd.")} == {"client", "protocol", "paths"}
    assert not {"trio", "rich", "pyghostty"} & loaded


async def test_the_daemon_loads_no_asyncio_and_leaves_no_half_loaded_dbus_next(golem):
    script = "import sys, golemd.server.daemon; print(*sys.modules)"
    loaded = set((await golem.execute(sys.executable, "-c", script)).stdout.split())
    assert "golemd.dbus.bus" in loaded
    assert not {"asyncio", "dbus_next", "dbus_next.message"} & loaded


@pytest.mark.shared_daemon(False)
async def test_service_install_writes_a_unit_that_runs_this_golemd(golem):
    await golem.ctl("service", "install")
    unit = golem.home / ".config/systemd/user/golemd.service"
    settings = dict(line.split("=", 1) for line in unit.read_text().splitlines() if "=" in line)
    assert os.path.isabs(settings["ExecStart"])  # noqa: PTH117
    assert (await golem.execute(settings["ExecStart"], "--version")).stdout.startswith("golemd ")
    await golem.execute(require("systemd-analyze"), "--user", "--man=no", "verify", unit)
    assert (golem.home / ".local/share/man/man5/golemd.toml.5").exists()
    assert await golem.ctl_json("ls") == []  # there is no manager here to start the unit
    await golem.ctl("service", "uninstall")
    assert not unit.exists() and not [path for path in (golem.home / ".local").rglob("*") if path.is_file()]


async def test_bash_completes_session_names(golem):
    await golem.start("claude-api", "sleep 600")
    await golem.ctl("service", "install")
    script = """. ~/.local/share/bash-completion/completions/golemctl
    COMP_WORDS=(golemctl attach cl) COMP_CWORD=2; _golemctl_completion golemctl; echo "${COMPREPLY[@]}" """
    assert (await golem.execute("bash", "-c", script)).stdout == "claude-api\n"
