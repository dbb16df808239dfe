"""From a caller's request to what the keeper needs in order to start a program."""

import os
import shutil
from pathlib import Path

from golemd.conversation.program_resume import TOKEN_VARIABLE
from golemd.errors import SessionError
from golemd.keeper.messages import Spawn
from golemd.protocol.model import Caller
from golemd.protocol.text import readable
from golemd.store.record import SessionRecord, encode_record
from golemd.store.recorder import begin_recording
from golemd.supervisor.ssh_agents import VARIABLE, SshAgents
from golemd.threads import in_thread
from golemd.timing import TIMING

# These describe where the caller runs. A program that inherited them would behave as if it ran there.
_PARENT_AGENT = (
    b"CLAUDECODE CLAUDE_CODE_CHILD_SESSION CLAUDE_CODE_SESSION_ID CLAUDE_CODE_ENTRYPOINT GEMINI_CLI CODEX_THREAD_ID"
)
_MULTIPLEXER = b"TMUX TMUX_PANE STY ZELLIJ ZELLIJ_PANE_ID ZELLIJ_SESSION_NAME"
_SYSTEMD = (
    b"NOTIFY_SOCKET WATCHDOG_PID WATCHDOG_USEC LISTEN_PID LISTEN_FDS LISTEN_FDNAMES INVOCATION_ID JOURNAL_STREAM"
    b" MAINPID MANAGERPID MANAGERPIDFDID SYSTEMD_EXEC_PID MEMORY_PRESSURE_WATCH MEMORY_PRESSURE_WRITE FDSTORE"
    b" RUNTIME_DIRECTORY STATE_DIRECTORY CACHE_DIRECTORY LOGS_DIRECTORY CONFIGURATION_DIRECTORY CREDENTIALS_DIRECTORY"
)
DROPPED_VARIABLES = frozenset(b" ".join((_PARENT_AGENT, _MULTIPLEXER, _SYSTEMD)).split())


async def prepare_spawn(record: SessionRecord, caller: Caller, socket: Path, agents: SshAgents) -> Spawn:
    """Check that the program can start, begin its recording, and return the keeper's order. Raises SessionError."""
    places = f"the folder {readable(record.cwd)} and those on your PATH"
    try:
        spawn = await in_thread(_plan_spawn, record, caller, socket, agents)
        if record.recording:
            places = f"the folder of {readable(record.recording)}"
            await in_thread(begin_recording, record, record.recording, spawn.env)
    except TimeoutError as error:
        raise SessionError(f"nothing was started, because {error.strerror}; check the mounts of {places}") from None
    return spawn


def _plan_spawn(record: SessionRecord, caller: Caller, socket: Path, agents: SshAgents) -> Spawn:
    env = _environment(record, caller, socket)
    if not record.argv or not record.argv[0]:
        raise SessionError("no command given; try `golemctl run -- claude`")
    if any(b"\0" in text for text in (*record.argv, record.cwd, *env, *env.values())):
        raise SessionError("the command, its folder or its environment holds a NUL byte; remove it")
    folder = Path(os.fsdecode(record.cwd))
    if not folder.is_absolute() or not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises for some errors)
        raise SessionError(f"there is no folder {readable(record.cwd)}; create it or give another with --cwd")
    executable = _find_executable(os.fsdecode(record.argv[0]), folder, os.fsdecode(env.get(b"PATH", os.defpath)))
    if env.get(VARIABLE) and VARIABLE not in record.extra_env:
        env[VARIABLE] = agents.link(record.id, env[VARIABLE])
    return Spawn(
        id=record.id,
        executable=os.fsencode(executable),
        argv=record.argv,
        env=env,
        cwd=record.cwd,
        umask=caller.umask,
        soft_limits=caller.soft_limits,
        cols=record.size.cols,
        rows=record.size.rows,
        blob=encode_record(record),
        niceness=caller.niceness,
        start_seconds=TIMING.file_system,
    )


def _environment(record: SessionRecord, caller: Caller, socket: Path) -> dict[bytes, bytes]:
    env = {name: value for name, value in caller.env.items() if caller.verbatim or name not in DROPPED_VARIABLES}
    env[b"TERM"] = env.get(b"TERM") or b"xterm-256color"
    env[b"PWD"] = record.cwd
    ours = {
        b"GOLEMD_SOCKET": bytes(socket),
        b"GOLEMD_SESSION": record.name.encode(),
        b"GOLEMD_SESSION_ID": record.id.encode(),
        TOKEN_VARIABLE: record.resume_token.encode(),
    }
    return env | record.extra_env | ours


def _find_executable(command: str, folder: Path, path: str) -> str:
    shown = readable(os.fsencode(command))
    if "/" not in command:
        search = os.pathsep.join(str(folder / entry) for entry in path.split(os.pathsep))
        if found := shutil.which(command, path=search):
            return found
        hint = (
            "give each argument as its own word, or use `sh -c`" if " " in command else "check its name and your PATH"
        )
        raise SessionError(f"command not found: {shown}; {hint}")
    if not os.path.exists(folder / command):  # noqa: PTH110
        raise SessionError(f"command not found: {shown}; check the path, which starts from {readable(bytes(folder))}")
    if not shutil.which(folder / command):
        raise SessionError(f"{shown} is not an executable file; `chmod +x` it, or run it through its interpreter")
    return command
