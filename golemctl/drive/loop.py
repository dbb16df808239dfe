"""Showing the session while a script drives it."""

import contextlib
import os
import queue
import re
import termios
import threading
from collections.abc import Iterator

from golemctl.attach.console import STDIN, STDOUT
from golemctl.attach.loop import AttachLoop, Opening
from golemctl.drive.script import Pacing, Script
from golemctl.output import CommandError, warn
from golemd.client import ClientError, Golem
from golemd.client.blocking import Client
from golemd.protocol.plain import Plain

_LAST_LINE_SECONDS = 5
# Nobody reads the terminal, so it must not be asked to report anything, nor to send Ctrl-C in another form.
_INPUT_MODES = {b"9", b"1000", b"1002", b"1003", b"1004", b"2004", b"2031", b"2048"}
_INPUT_SETTING = re.compile(rb"\x1b\[(?:\?([\d;]+)h|[>=<][\d;]*u|>4[\d;]*m)|\x1b\]52;[^;]*;\?(?:\x07|\x1b\\)")


class DriveLoop(AttachLoop):
    def __init__(self, client: Client, pacing: Pacing, *, clean: bool) -> None:
        super().__init__(client, takes_input=False, as_text=clean)
        self._notices: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._script = Script(Golem(host=client.host), pacing, self._tell)
        self._thread: threading.Thread | None = None
        self._failure: ClientError | CommandError | None = None
        self._script_ended = False

    def drive(self, opening: Opening, *, starts_program: bool) -> int:
        """Run the script, report any lines left unsent, and return the exit status.

        Raises ClientError or CommandError.
        """
        try:
            with _newlines_untouched(self._display.is_terminal):
                status = self.run(opening, starts_program=starts_program)
        finally:
            self._script.stop(at_once=not self.has_exited)
            if self._thread:
                self._thread.join(_LAST_LINE_SECONDS)
        unsent = self._script.describe_unsent()
        if self._failure and self.has_left:
            self._failure.args = (f"{self._failure} ({unsent})" if unsent else str(self._failure),)
            raise self._failure
        if unsent:
            warn(f"{'the program has exited' if self.has_exited else 'stopped'}; {unsent}")
        return status

    def _tell(self, notice: str) -> None:
        self._notices.put(notice)
        self.wake()

    def _run_script(self, session_id: str) -> None:
        try:
            self._script.run(session_id)
        except (ClientError, CommandError) as error:
            self._failure = error
        finally:
            self._script_ended = True
            self.wake()

    def _woken(self) -> None:
        while not self._notices.empty():
            warn(self._notices.get())
        if self._script_ended and self._announced:
            self._send({"type": "leave"})

    def _handle(self, message: Plain) -> None:
        if message["type"] in ("output", "redraw") and self._display.is_terminal:
            message["data"] = _INPUT_SETTING.sub(_without_input_modes, message["data"])
        super()._handle(message)
        if message["type"] == "attached":
            if not self._thread:
                self._thread = threading.Thread(target=self._run_script, args=(message["session"]["id"],), daemon=True)
                self._thread.start()
            self._woken()


def _without_input_modes(setting: re.Match[bytes]) -> bytes:
    modes = [mode for mode in (setting[1] or b"").split(b";") if mode and mode not in _INPUT_MODES]
    return b"\x1b[?%sh" % b";".join(modes) if modes else b""


@contextlib.contextmanager
def _newlines_untouched(on_terminal: bool) -> Iterator[None]:
    """Stop the terminal from turning LF into CRLF, which would spoil a full-screen program.

    If a person types the lines, it is left alone so that Enter echoes as usual.
    """
    if not on_terminal or os.isatty(STDIN):
        yield
        return
    saved = termios.tcgetattr(STDOUT)
    termios.tcsetattr(STDOUT, termios.TCSADRAIN, [saved[0], saved[1] & ~termios.OPOST, *saved[2:]])
    try:
        yield
    finally:
        with contextlib.suppress(termios.error):
            termios.tcsetattr(STDOUT, termios.TCSADRAIN, saved)
