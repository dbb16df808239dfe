"""A real daemon in a private folder, and ways to wait for it."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import trio

from golemd.client.asynchronous import open_client
from golemd.client.blocking import Client
from golemd.client.errors import ClientError, NotRunningError
from golemd.paths import Locations
from golemd.protocol import messages
from golemd.protocol.model import Caller, StateEvent
from tests.support.system import PATIENCE, Lines, gone
from tests.support.terminal import UserTerminal

BIN = Path(sys.executable).parent
GOLEMCTL, GOLEMD = str(BIN / "golemctl"), str(BIN / "golemd")
PROGRAMS = Path(__file__).parent / "programs"


class Golem:
    def __init__(self, home, nursery, shared=None):
        """With `shared`, a folder, the daemon lives there and serves the next test too."""
        self.home, self.nursery, self.base = home, nursery, shared or home
        (self.base / "run").mkdir(mode=0o700, exist_ok=True)
        self.locations = Locations(self.base / "run" / "golemd" / "control.sock")
        self.env = {
            "PATH": f"{BIN}:/usr/local/bin:/usr/bin:/bin",
            "HOME": str(home),
            "XDG_RUNTIME_DIR": str(self.base / "run"),
            "XDG_CONFIG_HOME": str(self.base / ".config"),
            "XDG_STATE_HOME": str(self.base / ".local/state"),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
        }
        self._processes, self._terminals = [], []
        self.is_reusable = shared is not None

    def configure(self, text, name="config.toml"):
        path = self.base / ".config" / "golemd" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        if self.base != self.home:
            with contextlib.suppress(NotRunningError), Client(self.locations) as client:
                client.request(messages.Reload(), messages.Done)
        return path

    async def execute(self, *argv, status=0, env=None, cwd=None, stdin=b""):
        with trio.fail_after(PATIENCE):
            done = await trio.run_process(
                argv,
                env=self.env | (env or {}),
                cwd=cwd or self.home,
                stdin=stdin,
                capture_stdout=True,
                capture_stderr=True,
                check=False,
                start_new_session=True,
            )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert status is None or done.returncode == status, done
        return done

    async def ctl(self, *arguments, **options):
        return (await self.execute(GOLEMCTL, *arguments, **options)).stdout

    async def ctl_json(self, *arguments):
        return json.loads(await self.ctl(*arguments, "--json"))

    async def error(self, *arguments, status=1, **options):
        """The one line that a failing command prints."""
        stderr = (await self.execute(GOLEMCTL, *arguments, status=status, **options)).stderr
        assert stderr.startswith("golemctl: ") and stderr.count("\n") == 1, stderr
        return stderr

    async def spawn(self, *argv, env=None, **options):
        """A process that is killed, if need be, when the test ends."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        process = await trio.lowlevel.open_process(
            argv, env=self.env | (env or {}), cwd=self.home, start_new_session=True, **options
        )
        self._processes.append(process)
        return process

    async def explicit_daemon(self, env=None):
        process = await self.spawn(GOLEMD, env=env)
        log = Lines(process.stderr)
        await log.until("serves")
        return process, log

    async def terminal(self, *argv, **options):
        terminal = UserTerminal(**options)
        self._terminals.append(terminal)
        terminal.process = await self.spawn(*argv, **terminal.stdio())
        self.nursery.start_soon(terminal.run)
        return terminal

    async def attach(self, name, *options, shows, **terminal_options):
        terminal = await self.terminal(GOLEMCTL, "attach", name, *options, **terminal_options)
        await terminal.shows(shows)
        return terminal

    @contextlib.asynccontextmanager
    async def client(self):
        if not self.locations.socket.exists():
            await self.ctl("ls")
        async with open_client(self.locations) as client:
            yield client

    async def request(self, message, reply_type=messages.Done):
        async with self.client() as client:
            return await client.request(message, reply_type)

    async def status(self):
        return await self.request(messages.GetStatus(), messages.Status)

    async def start(self, name, script, **options):
        """A session that runs a bash script, or an argument list."""
        argv = ["bash", "-c", script] if isinstance(script, str) else script
        caller = Caller({key.encode(): value.encode() for key, value in self.env.items()})
        request = messages.Run([os.fsencode(word) for word in argv], bytes(self.home), caller, name, **options)
        return (await self.request(request, messages.Sessions)).sessions[0]

    async def start_program(self, name, program, *arguments, **options):
        return await self.start(name, [sys.executable, PROGRAMS / f"{program}.py", *arguments], **options)

    async def start_agent(self, name, *quirks):
        await self.start_program(name, "agent", *quirks)
        return await self.reaches(name, "idle")

    async def open_dialog(self, name, *quirks, count=1):
        """Returns the prompt of a new stand-in agent."""
        await self.start_agent(name, *quirks)
        await self.type(name, b"ask %d\r" % count)
        return (await self.reaches(name, "blocked")).prompt

    def heard(self, key):
        """What the stand-in agents have logged under that key."""
        lines = (self.home / "heard").read_text().splitlines() if (self.home / "heard").exists() else []
        return [entry[key] for entry in map(json.loads, lines) if key in entry]

    async def sessions(self):
        return {session.name: session for session in (await self.request(messages.List(), messages.Sessions)).sessions}

    async def screen(self, name, **options):
        return (await self.request(messages.ReadScreen(name, **options), messages.ScreenText)).text

    async def type(self, name, data):
        """As a terminal of no particular size would."""
        async with self.client() as client:
            await client.request(messages.Attach(name, messages.Viewer()), messages.Attached)
            await client.send(messages.Input(data))
            await client.send(messages.ShowNotice("typed"))
            while b" typed " not in getattr(message := await client.receive(), "data", b"") and not isinstance(
                message, messages.Exited
            ):
                pass

    async def shows(self, name, text):
        """Returns the screen with its history, once `text` is on it."""
        async with self.client() as client:
            await client.request(messages.Attach(name, messages.Viewer(read_only=True)), messages.Attached)
            with trio.move_on_after(PATIENCE):
                while text not in (screen := await self.screen(name, history=True)):
                    if isinstance(await client.receive(), messages.Exited):
                        break
        screen = await self.screen(name, history=True)
        assert text in screen, screen
        return screen

    @contextlib.asynccontextmanager
    async def events(self, name=None, current=False):
        async with self.client() as client:
            await client.request(messages.Subscribe(name, current), messages.Done)
            yield Events(client)

    async def reaches(self, name, state):
        async with self.events(name, current=True) as events:
            try:
                await events.next(StateEvent, state=state)
            except trio.TooSlowError:
                raise AssertionError(await self.ctl("explain", name) + await self.screen(name)) from None
        return (await self.sessions())[name]

    def gate(self, name="gate"):
        """A FIFO that a script can wait at with `read <NAME`, without touching its terminal."""
        os.mkfifo(self.home / name)
        return Gate(self.home / name)

    async def kill_daemon(self, number=signal.SIGKILL):
        pid = (await self.status()).pid
        os.kill(pid, number)
        await gone(pid)

    async def reboot(self):
        """End everything at once, and empty the runtime folder."""
        await self.request(messages.Rename(*[next(iter(await self.sessions()))] * 2))  # returns once all is stored
        status, live = await self.status(), [s.pid for s in (await self.sessions()).values() if s.state != "exited"]
        for pid in (status.pid, status.keeper_pid, *live):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
            await gone(pid)
        shutil.rmtree(self.locations.folder)

    async def clean_up(self):
        for process in self._processes:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL) if process.returncode is None else None
            await process.wait()
            for stream in (process.stdin, process.stdout, process.stderr):
                await stream.aclose() if stream else None
        for terminal in self._terminals:
            terminal.close()
        for path in (self.base / ".config").rglob("*.toml"):
            path.unlink()
        if not self.is_reusable:
            await self.shut_down()
        if self.base != self.home:
            await self._clear_daemon()
        log = self.locations.log.read_text() if self.locations.log.exists() else ""
        self.locations.log.write_text("") if log else None
        assert "internal error" not in log and "Traceback" not in log, log

    async def _clear_daemon(self):
        if self.locations.socket.exists():
            await self.ctl("ls") if not await self._answers() else None
            for name in await self.sessions():
                with contextlib.suppress(ClientError):
                    await self.request(messages.Kill(name))
                    await self.request(messages.Remove(name))
            await self.request(messages.Reload())
        for folder in (".local", ".config"):
            shutil.rmtree(self.base / folder, ignore_errors=True)

    async def _answers(self):
        with contextlib.suppress(ClientError):
            return bool(await self.status())

    async def shut_down(self):
        pids = []
        with contextlib.suppress(ClientError):
            async with open_client(self.locations) as client:
                status = await client.request(messages.GetStatus(), messages.Status)
                pids = [status.pid, status.keeper_pid]
                await client.request(messages.Shutdown(all=True), messages.Sessions)
        if not pids and self.locations.keeper_socket.exists():
            await self.ctl("shutdown", "--all", status=None)
        for pid in filter(None, pids):
            await gone(pid)


class Events:
    def __init__(self, client):
        self._client = client
        self.seen = []

    async def next(self, kind, **fields):
        with trio.fail_after(PATIENCE):
            while True:
                message = await self._client.receive()
                event = message.event if isinstance(message, messages.Happened) else message
                self.seen.append(event)
                if isinstance(event, kind) and all(getattr(event, key) == value for key, value in fields.items()):
                    return event


class Gate:
    def __init__(self, path):
        self._path = path

    async def open(self):
        with trio.fail_after(PATIENCE):
            await trio.to_thread.run_sync(self._let_one_through, abandon_on_cancel=True)

    def _let_one_through(self):
        with self._path.open("w") as pipe:
            # A reader that comes straight back would find this end still open, and pass again when it closes.
            os.mkfifo(fresh := self._path.with_name(self._path.name + ".next"))
            fresh.replace(self._path)
            pipe.write("\n")
