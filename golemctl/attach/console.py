"""The user's terminal, or whatever stands in for it on standard input and output."""

import contextlib
import os
import select
import signal
import termios
import time
import tty
from collections.abc import Iterator

from golemctl.attach.facts import FactFinder
from golemctl.attach.keys import KeyScanner, Reply, Scanned
from golemd.protocol.plain import MAX_COLS, MAX_ROWS, Plain

STDIN, STDOUT, STDERR = 0, 1, 2
_FATAL_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)
_WRITE_TIMEOUT_SECONDS = 2.0


class SignalledError(Exception):
    def __init__(self, number: int) -> None:
        self.exit_status = 128 + number


def terminal_size(*descriptors: int) -> Plain | None:
    """Return the Size of the first of them that is a terminal."""
    for descriptor in descriptors or (STDOUT, STDIN, STDERR):
        with contextlib.suppress(OSError):
            cols, rows = os.get_terminal_size(descriptor)
            if cols and rows:
                return {"cols": min(cols, MAX_COLS), "rows": min(rows, MAX_ROWS)}
    return None


def write_all(descriptor: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        try:
            view = view[os.write(descriptor, view) :]
        except BlockingIOError:  # someone else made the shared descriptor non-blocking
            select.select([], [descriptor], [])


def write_with_timeout(descriptor: int, data: bytes) -> None:
    """Write to a terminal that may have stopped reading or be gone, and ignore failure."""
    previous = signal.signal(signal.SIGALRM, _raise_signalled)
    signal.setitimer(signal.ITIMER_REAL, _WRITE_TIMEOUT_SECONDS)
    with contextlib.suppress(OSError, SignalledError):
        write_all(descriptor, data)
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, previous)


@contextlib.contextmanager
def signals_as_errors() -> Iterator[None]:
    """Turn the first fatal signal into SignalledError. Later ones are ignored, so that clean-up finishes."""
    previous = {number: signal.signal(number, _raise_signalled) for number in _FATAL_SIGNALS}
    previous[signal.SIGTSTP] = signal.signal(signal.SIGTSTP, signal.SIG_IGN)  # it would leave the terminal raw
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextlib.contextmanager
def raw_mode() -> Iterator[None]:
    saved = termios.tcgetattr(STDIN)
    try:
        tty.setraw(STDIN, termios.TCSANOW)
        yield
    finally:
        with contextlib.suppress(termios.error):
            termios.tcsetattr(STDIN, termios.TCSANOW, saved)


def await_replies(finder: FactFinder, scanner: KeyScanner) -> list[Scanned]:
    """Read until the terminal has answered or is taken not to. Returns whatever else it sent meanwhile."""
    deadline = time.monotonic() + (2.0 if "SSH_CONNECTION" in os.environ else 0.5)
    other: list[Scanned] = []
    while finder.is_waiting and select.select([STDIN], [], [], max(deadline - time.monotonic(), 0))[0]:
        if not (data := os.read(STDIN, 4096)):
            break
        for item in scanner.feed(data):
            if isinstance(item, Reply):
                finder.note(item.data)
            else:
                other.append(item)
    return other


def probe_terminal() -> Plain | None:
    """Ask the terminal what it is, without attaching. Return None if it is in use or being typed at."""
    output = next((descriptor for descriptor in (STDOUT, STDERR) if os.isatty(descriptor)), None)
    try:
        if output is None or os.environ.get("TERM") == "dumb" or os.tcgetpgrp(STDIN) != os.getpgrp():
            return None
        with signals_as_errors(), raw_mode():
            if select.select([STDIN], [], [], 0)[0]:
                return None
            finder = FactFinder()
            write_all(output, finder.ask())
            await_replies(finder, KeyScanner())
            return finder.facts
    except (OSError, termios.error):
        return None


def _raise_signalled(number: int, _: object) -> None:
    for fatal in _FATAL_SIGNALS:
        signal.signal(fatal, signal.SIG_IGN)
    raise SignalledError(number)
