"""Requests to daemons and runs of golemctl. Each has a thread of its own, so that none holds up the interface."""

import contextlib
import signal
import subprocess
import threading
from collections.abc import Callable
from typing import TypeVar

from textual.app import App

from golemctl.top.feeds import host_named
from golemctl.top.status import Status
from golemd.client import ClientError, Golem, SessionInfo
from golemd.paths import golemctl_command

Result = TypeVar("Result")


class Requests:
    def __init__(self, app: App[None], status: Status) -> None:
        self._app, self._status = app, status
        self.unfinished: list[str] = []  # those that carry the user's text, which quitting would lose

    def fetch(
        self, request: Callable[[], Result], then: Callable[[Result], object], fail: Callable[[str], object]
    ) -> None:
        """Call `then` with the result, or `fail` with the reason, on the interface's thread."""

        def run() -> None:
            try:
                result = request()
            except (ClientError, OSError, ValueError) as error:
                self._app.call_later(fail, str(error))
            else:
                self._app.call_later(then, result)

        threading.Thread(target=run, daemon=True).start()

    def act(self, doing: str, request: Callable[[], object], keep_text: Callable[[], str] | None = None) -> None:
        """Say what is being done and how it ends. A request that returns a string has a warning for the user.

        If it fails, `keep_text` puts the user's text aside, and says how to get it back.
        """

        def end(warning: object, problem: str = "") -> None:
            if keep_text:
                self.unfinished.remove(doing)
            if problem:
                self._status.complain(f"{doing}: {problem.rstrip('.')}. {keep_text() if keep_text else ''}")
            elif warning and isinstance(warning, str):
                self._status.complain(f"{doing}: done, but {warning}")
            else:
                self._status.say(f"{doing}: done")

        self.unfinished += [doing] if keep_text else []
        self._status.clear()
        self._status.say(f"{doing}…", stays=True)
        self.fetch(request, end, lambda problem: end(None, problem))

    def run_in_terminal(self, *words: str, pause: bool = False) -> None:
        """Lend the terminal to golemctl until it ends."""
        with self._app.suspend():
            previous = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the command
            failed = subprocess.run([*golemctl_command(), *words], check=False).returncode
            if pause or failed:
                with contextlib.suppress(EOFError):
                    input("Press Enter to go back. ")
            signal.signal(signal.SIGINT, previous)


def golem_on(host: str | None) -> Golem:
    return Golem(host=host_named(host), via="top")


def address(session: SessionInfo) -> str:
    """Name a session to golemctl by its id, since its name may pass to another."""
    return f"{session.host}:{session.id}" if session.host else session.id


def golemctl(*words: str) -> tuple[str, str]:
    """Run golemctl out of the terminal's reach, and return its output and its warnings. Raises ClientError."""
    done = subprocess.run(
        [*golemctl_command(), *words],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        start_new_session=True,
        check=False,
    )
    warnings = "; ".join(line.removeprefix("golemctl: ") for line in done.stderr.splitlines())
    if done.returncode:
        raise ClientError(warnings or f"`golemctl {' '.join(words)}` ended with status {done.returncode}")
    return done.stdout, warnings
