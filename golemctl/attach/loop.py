"""The attach loop. It never blocks on the daemon, so the detach key works even if the daemon hangs."""

import contextlib
import math
import os
import queue
import select
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from golemctl.attach import console
from golemctl.attach.console import STDIN, STDOUT
from golemctl.attach.display import Display
from golemctl.attach.facts import FactFinder
from golemctl.attach.keys import Command, FocusChange, Keys, KeyScanner, Reply, Scanned
from golemctl.attach.letters import is_letter, pass_letters
from golemctl.attach.ssh_agent import AgentWatch
from golemctl.attach.tmux import TmuxWindow
from golemd.client import errors
from golemd.client.blocking import Client
from golemd.client.caller import this_place
from golemd.client.stream import Stream
from golemd.paths import Locations
from golemd.protocol.framing import encode
from golemd.protocol.plain import Plain
from golemd.protocol.text import readable

HELP = "Ctrl-\\ then:  Ctrl-D or d detach   n next that needs you   Ctrl-\\ send it"
_INPUT_BYTES = 64 * 1024
_MAX_UNSENT_BYTES = 64 * 1024 * 1024
_FINAL_SEND_SECONDS = 0.5
_POLL_SECONDS = 0.1  # for a new connection
_COLOUR_SCHEME_REPORT = b"\x1b[?997;"

Opening = Callable[[Plain], Plain]  # makes the Attach or the Run for a Viewer


class Shown(NamedTuple):
    id: str
    name: str


class AttachLoop:
    def __init__(
        self,
        client: Client,
        *,
        read_only: bool = False,
        keep_size: bool = False,
        takes_input: bool = True,
        as_text: bool = False,
    ) -> None:
        """The loop owns `client`, and closes it."""
        self.has_exited = self.has_left = False
        self._as_text, self._is_local = as_text, client.login is None
        self._wake: int | None = None
        self._client: Client | None = client
        self._read_only, self._keep_size = read_only, keep_size
        self._raw = takes_input and os.isatty(STDIN)
        self._interactive = self._raw and os.isatty(STDOUT)
        self._finder, self._scanner = FactFinder(), KeyScanner()
        self._display = Display(self._finder, self._report_progress, interactive=self._interactive, plain=as_text)
        self._window = TmuxWindow()
        self._agent = AgentWatch(self._window)
        self.session: Shown | None = None
        self.first_session: Shown | None = None
        self._unsent = bytearray()
        self._inputs = [STDIN] if takes_input else []
        self._flush_at: float | None = None
        self._new_page, self._skip_redraw = True, False
        self._announced = self._drawn = 0  # sessions, on this connection
        self._piped_input = self._is_typing = False
        self._focused = False
        self._scheme_report = b""
        self._reconnection: queue.SimpleQueue[Client | errors.ClientError] = queue.SimpleQueue()
        self._exit_status: int | None = None
        self._detached = self._starts_program = False

    def run(self, opening: Opening, *, starts_program: bool) -> int:
        """Attach until the user detaches or the program exits, and return the exit status.

        Raises ClientError, with the terminal restored.
        """
        try:
            with console.signals_as_errors(), console.raw_mode() if self._raw else contextlib.nullcontext():
                try:
                    with _resize_notices() as (resized, self._wake):
                        self._open(opening, starts_program)
                        while self._exit_status is None:
                            self._step(resized)
                            if self._is_typing:
                                self._pass_letters(resized)
                finally:
                    self._clean_up()
        except console.SignalledError as signalled:
            return signalled.exit_status
        if self._detached and self.session:
            print(f"[detached from {self.session.name}]", flush=True)
        return self._exit_status

    def wake(self) -> None:
        """Make the loop call `_woken`. Any thread may call this."""
        if self._wake is not None:
            with contextlib.suppress(OSError):
                os.write(self._wake, b"\0")

    def _woken(self) -> None:
        pass

    def _open(self, opening: Opening, starts_program: bool) -> None:
        typed_ahead: list[Scanned] = []
        self._starts_program = starts_program
        self._skip_redraw = starts_program and not (self._display.is_terminal or self._as_text)
        if self._interactive and starts_program:  # its first act may be to ask
            self._display.write(self._finder.ask())
            typed_ahead = console.await_replies(self._finder, self._scanner)
        self._send(opening(self._viewer()))
        self._take_input(typed_ahead)

    def _viewer(self) -> Plain:
        return {
            "size": None if self._as_text else console.terminal_size(STDOUT),
            "read_only": self._read_only,
            "keep_size": self._keep_size,
            "is_pipe": not self._display.is_terminal,
            "as_text": self._as_text,
            "terminal": self._finder.facts,
            "inside": readable(os.environb.get(b"GOLEMD_SESSION_ID", b"")) or None,
            "device": os.fstat(STDOUT).st_rdev if self._display.is_terminal and self._is_local else None,
            "place": this_place() if self._interactive else None,
            "ssh_agent": self._agent.find() if self._interactive and self._is_local else None,
        }

    def _step(self, resized: int) -> None:
        daemon = [self._client.socket.fileno()] if self._client else []
        inputs = self._inputs if len(self._unsent) < (_MAX_UNSENT_BYTES if self._raw else _INPUT_BYTES) else []
        due = min(self._flush_at or math.inf, self._agent.check_at)
        timeout = None if due == math.inf else max(due - time.monotonic(), 0)
        readable, writable, _ = select.select(
            [resized, *inputs, *daemon],
            daemon if self._unsent else [],
            [],
            timeout if daemon else _POLL_SECONDS,
        )
        if resized in readable:
            if (
                signal.SIGWINCH in os.read(resized, 4096)
                and not self._as_text
                and (size := console.terminal_size(STDOUT))
            ):
                self._send({"type": "resize", "size": size})
            self._woken()
        if STDIN in readable:
            self._read_input()
        elif self._flush_at is not None and time.monotonic() >= self._flush_at:
            self._flush_at = None
            self._take_input(self._scanner.flush())
        if time.monotonic() >= self._agent.check_at and (agent := self._agent.renewed()) and self._finder.facts:
            self._send({"type": "learnt", "terminal": self._finder.facts, "ssh_agent": agent})
        if writable:
            self._transmit()
        if self._exit_status is None and (not daemon or daemon[0] in readable):
            self._read_daemon()

    def _pass_letters(self, resized: int) -> None:
        """After one letter, expect more."""
        self._is_typing, client = False, self._client
        is_clear = self._exit_status is None and self._scanner.passes_letters and not self._unsent
        if is_clear and client and client.is_between_frames:
            left = pass_letters(client.socket.fileno(), resized, self._drawn, self._agent.check_at)
            self._unsent += left.unsent
            if left.typed:
                self._take_typed(left.typed)
            client.feed(left.received)
            self._handle_buffered(client)

    def _read_input(self) -> None:
        try:
            data = os.read(STDIN, _INPUT_BYTES)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data and self._raw:
            raise console.SignalledError(signal.SIGHUP)
        if not data:
            self._inputs = []
            if self._piped_input:  # /dev/null must not answer a question
                self._send({"type": "endofinput"})
        elif not self._raw:
            self._piped_input = True
            self._send({"type": "input", "data": data})
        else:
            self._take_typed(data)

    def _take_typed(self, data: bytes) -> None:
        self._take_input(self._scanner.feed(data))
        has_kitty_keys = self._display.modes.uses_kitty_keys and "kitty_flags" in (self._finder.facts or ())
        flush_delay = self._scanner.flush_delay(has_kitty_keys)
        self._flush_at = None if flush_delay is None else time.monotonic() + flush_delay
        self._is_typing = is_letter(data)

    def _take_input(self, scanned: Iterable[Scanned]) -> None:
        for item in scanned:
            match item:
                case Keys(data, typed, paste_open):
                    keys = {"type": "input", "data": data, "typed": typed, "paste_open": paste_open}
                    self._send(keys | {"drawn": self._drawn})
                case FocusChange():
                    self._focused = item.focused
                    self._send({"type": "focus", "focused": item.focused})
                case Reply():
                    self._take_reply(item.data)
                case Command("d"):
                    self._exit_status, self._detached = 0, True
                case Command("n"):
                    self._send({"type": "nextsession"})
                case Command():
                    self._send({"type": "shownotice", "text": HELP})
            if self._detached and not self._finder.is_waiting:
                return

    def _take_reply(self, reply: bytes) -> None:
        """Handle a reply from the terminal.

        After a change of colour scheme, the daemon must learn the new colours before the program asks for them.
        """
        unasked = not self._finder.is_waiting
        if self._finder.note(reply) and self._finder.facts:
            self._send({"type": "learnt", "terminal": self._finder.facts})
            if self._scheme_report and self._display.modes.is_set(2031):
                self._send({"type": "input", "data": self._scheme_report, "typed": False})
            self._scheme_report = b""
        elif unasked and self._interactive and reply.startswith(_COLOUR_SCHEME_REPORT):
            self._scheme_report = reply
            self._display.write(self._finder.ask_colours_again())

    def _send(self, message: Plain) -> None:
        """Queue a message for the daemon. With no daemon it is dropped: later, a key could mean something else."""
        if self._client and not self._detached:
            self._unsent += encode(message)
            self._transmit()

    def _report_progress(self) -> None:
        if self._announced:
            self._send({"type": "progress"})

    def _transmit(self) -> None:
        if self._client and self._unsent:
            if self._client.socket.getblocking():
                self._client.socket.setblocking(False)
            try:
                del self._unsent[: self._client.socket.send(self._unsent)]
            except BlockingIOError:
                pass
            except OSError:
                self._unsent.clear()  # reading will tell why

    def _read_daemon(self) -> None:
        if not self._client:
            self._reconnect()
            return
        try:
            self._client.read_more()
        except errors.DisconnectedError:
            if not self.session and self._starts_program:
                raise errors.UnansweredError from None
            if not self.session:
                raise
            self._client.close()
            threading.Thread(target=self._find_daemon, args=(self._client,), daemon=True).start()
            self._client, self._announced, self._drawn = None, 0, 0
            self._unsent.clear()
            return
        self._handle_buffered(self._client)

    def _handle_buffered(self, client: Client) -> None:
        while self._exit_status is None and (message := client.buffered_plain()):
            self._handle(message)

    def _find_daemon(self, lost: Client) -> None:
        try:
            self._reconnection.put(Stream(Locations(), host=lost.host).reconnect(lost))
        except errors.ClientError as error:
            self._reconnection.put(error)

    def _reconnect(self) -> None:
        if self.session and not self._reconnection.empty():
            if isinstance(found := self._reconnection.get(), errors.ClientError):
                raise found
            self._client = found
            self._send(attach_request(self.session.id, self._viewer(), history=False))
            if self._focused:
                self._send({"type": "focus", "focused": True})

    def _handle(self, message: Plain) -> None:
        match message["type"]:
            case "output":
                self._display.output(message["data"])
            case "redraw":
                if not self._skip_redraw:
                    self._display.redraw(message["data"], new_page=self._new_page)
                self._new_page = self._skip_redraw = False
                self._drawn = self._announced
            case "bell" if self._display.is_terminal:
                self._display.write(b"\a")
                self._window.pass_bell_on()
            case "attached":
                self._on_attached(Shown(message["session"]["id"], message["session"]["name"]))
            case "happened" if self.session and message["event"]["type"] == "renamed":
                self.session = self.session._replace(name=message["event"]["session"])
                self._window.show(self.session.name)
            case "exited":
                self._exit_status = 1 if message["exit_code"] is None else message["exit_code"]
                self.has_exited = True
            case "done":
                self._exit_status, self.has_left = 0, True
            case "failure":
                raise errors.plain_request_error(message)

    def _on_attached(self, session: Shown) -> None:
        self._new_page = not self.session or self.session.id != session.id
        if self._interactive and not (self.session or self._finder.facts or self._finder.is_waiting):
            self._display.write(self._finder.ask())
        self.session, self.first_session = session, self.first_session or session
        self._announced += 1
        if self._interactive:
            self._window.show(session.name)
        if self._is_local:
            self._agent.begin()

    def _clean_up(self) -> None:
        """Restore the terminal and close the connection. Replies still on their way must not reach the shell."""
        self._wake = None
        provoked = self._interactive and self._display.modes.provokes_input and self._finder.facts
        self._display.restore(fresh_line=not self.has_exited)
        with contextlib.suppress(OSError):
            if provoked and not self._finder.is_waiting:
                console.write_with_timeout(STDOUT, self._finder.ask_for_receipt())
            if self._interactive:
                console.await_replies(self._finder, self._scanner)
        self._window.restore()
        if self._client:
            with contextlib.suppress(OSError), self._client:
                self._client.socket.settimeout(_FINAL_SEND_SECONDS)
                self._client.socket.sendall(self._unsent)


def attach_request(session: str | None, viewer: Plain, *, history: bool = True) -> Plain:
    return {"type": "attach", "session": session, "viewer": viewer, "history": history}


@contextlib.contextmanager
def _resize_notices() -> Iterator[tuple[int, int]]:
    """Yield both ends of a pipe that receives each signal's number, SIGWINCH included."""
    woken, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    previous = signal.signal(signal.SIGWINCH, lambda *_: None)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    try:
        yield woken, wake
    finally:
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGWINCH, previous)
        os.close(woken)
        os.close(wake)
