"""Starting a program in a new session: attached, detached or driven."""

import contextlib
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from golemctl.attach.console import probe_terminal, terminal_size
from golemctl.attach.loop import AttachLoop
from golemctl.output import warn
from golemd.client import ClientError
from golemd.client.blocking import Client, connect
from golemd.client.caller import plain_caller, working_folder
from golemd.client.errors import if_unanswered
from golemd.protocol.plain import Plain, as_plain

if TYPE_CHECKING:
    from golemd.client.remote import Host
    from golemd.protocol.model import Size, Worktree


class Program(NamedTuple):
    argv: list[bytes]
    folder: str | None
    name: str | None = None
    size: "Size | None" = None
    extra_env: dict[bytes, bytes] | None = None
    recording: str | None = None
    worker: str | None = None
    worktree: "Worktree | None" = None
    host: "Host | None" = None
    is_for_shell: bool = False  # it was typed by its own name, and must seem to run without golemd
    memory_limit: int | None = None

    def request(self, client: Client, viewer: Plain | None) -> Plain:
        """Return the Run that starts it."""
        caller = plain_caller(viewer["terminal"] if viewer else probe_terminal(), client.login)
        limit = {} if self.memory_limit is None else {"type": "runwithlimit", "memory_limit": self.memory_limit}
        return {
            "type": "run",
            "argv": self.argv,
            "cwd": working_folder(self.folder, client.login),
            "caller": caller | {"verbatim": self.is_for_shell},
            "name": self.name,
            "size": as_plain(self.size) if self.size else terminal_size(),
            "extra_env": self.extra_env or {},
            "record": None if self.recording is None else working_folder(self.recording, client.login),
            "worktree": self.worktree and as_plain(self.worktree),
            "viewer": viewer,
            "worker": self.worker,
            "transient": self.is_for_shell,
            **limit,
        }


def start_program(program: Program, *, detach: bool) -> int:
    with connect(host=program.host) as client:
        if not detach:
            return AttachLoop(client, keep_size=program.size is not None).run(
                partial(program.request, client), starts_program=True
            )
        with if_unanswered():
            started = client.request_plain(program.request(client, None), "sessions")
        print(started["sessions"][0]["name"])
        for notice in started.get("notices", ()):
            warn(notice)
        return 0


def drive_program(program: Program, timeout: float | None, *, no_wait: bool, on_blocked: str, clean: bool) -> int:
    """Start the program, drive it from standard input, and then remove its session."""
    from golemctl.drive.loop import DriveLoop
    from golemctl.drive.script import Pacing
    from golemd.client import Golem

    with connect(host=program.host) as client:
        loop = DriveLoop(client, Pacing(timeout, no_wait, on_blocked == "wait"), clean=clean)
        try:
            return loop.drive(partial(program.request, client), starts_program=True)
        finally:
            if loop.session:
                with contextlib.suppress(ClientError), Golem(host=program.host) as golem:
                    golem.kill(loop.session.id)
                    golem.rm(loop.session.id)
