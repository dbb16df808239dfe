"""A Target with no PTY and no process: a scripted program behind the real screen and detectors, on trio's clock."""

import itertools
import re
from contextlib import asynccontextmanager

import msgspec
import trio

from golemd.detect.monitor import Monitor
from golemd.detect.process import KernelView, Process
from golemd.detect.snapshot import Status
from golemd.drive.driver import Driver
from golemd.drive.origin import Access, Origin
from golemd.drive.target import MovedOnError
from golemd.errors import SessionError
from golemd.protocol.keys import PASTE_END, Key
from golemd.protocol.model import Actor, Size
from golemd.sessions.transcript import Transcript
from golemd.terminal.screen import Screen
from golemd.timing import TIMING
from tests.support.stage import CARET, CYAN, PLAIN, RULE

PERSON = Origin(Actor("test"))
KEY = re.compile(r"\x1b\[200~.*?\x1b\[201~|\x1b\[[A-D]|.", re.DOTALL)
RAW = KernelView(canonical=False, echo=False, reading=False, selecting=True, foreground=(Process(("agent",)),))


class Agent:
    """An input box, or a dialog about `command` in its place. `log` has each key with the dialog that took it."""

    OPTIONS = ("Yes", "Always", "No")

    def __init__(self, command=None, digits=True):
        self.command, self.digits, self.at, self.draft = command, digits, 0, ""
        self.said, self.log, self.chosen, self.messages = [], [], [], []

    def ask(self, command):
        self.command, self.at = command, 0

    def rows(self):
        if not self.command:
            return [*self.said, "", RULE, f"❯ {self.draft}{CARET}", RULE]
        labels = [f"{n}. {label}" if self.digits else label for n, label in enumerate(self.OPTIONS, 1)]
        options = [f"{CYAN} ❯ {label}{PLAIN}" if n == self.at else f"   {label}" for n, label in enumerate(labels)]
        return [*self.said, RULE, *(f" {line}" for line in self.command.split("\n")), "", " Go on?", *options]

    def press(self, key):
        self.log.append((key, self.command))
        if self.command:
            is_digit = self.digits and key in ("1", "2", "3")
            self.at = int(key) - 1 if is_digit else (self.at + {"\x1b[A": -1, "\x1b[B": 1}.get(key, 0)) % 3
            if is_digit or key == "\r":
                self.chosen.append((self.command, self.OPTIONS[self.at]))
                self.command = None
        elif key == "\r":
            self.messages.append(self.draft)
            self.said, self.draft = [*self.said, f"> {self.draft}", f"Reply {len(self.messages)}."], ""
        else:
            self.draft = "" if key == "\x15" else self.draft + re.sub(r"\x1b\[20[01]~", "", key)


class FakeTarget:
    """`on_step(number)` is called before each look and each write, so a test can change the screen between any two."""

    access, unread_bytes = Access("id", "fake"), 0

    def __init__(self, program, size=Size(60, 20)):  # noqa: B008
        self.program, self.exit_error, self.on_step, self.steps = program, None, lambda _: None, 0
        self.screen, self.kernel, self.driver = Screen(size, 1000), RAW, None
        self._ids = map(str, itertools.count(1))
        self.monitor = Monitor(self.screen, Process(("agent",)), lambda: next(self._ids), trio.current_time())
        self._unread, self._transcripts, self._looked = b"", [], trio.lowlevel.ParkingLot()
        self.draw()

    @property
    def snapshot(self):
        return self.monitor.snapshot

    def info(self):
        return None

    def draw(self):
        """Have the program print its screen. As on a PTY, nobody knows until it is read."""
        self.print("\x1b[?25l\x1b[?2004h\x1b[H\x1b[2J\x1b[3J" + "\r\n".join(self.program.rows()))

    def print(self, text):
        self._unread += text.encode()

    def resize(self, cols, rows):
        self._drain()
        self.monitor.resize(Size(cols, rows), trio.current_time())
        self.draw()

    def restart(self):
        """Lose all but what the next daemon gets: the screen, and the status as it is stored."""
        self._drain()
        status = msgspec.msgpack.decode(msgspec.msgpack.encode(self.snapshot.status), type=Status)
        self.monitor = Monitor(self.screen, Process(("agent",)), lambda: next(self._ids), trio.current_time(), status)
        self.driver = Driver(self)

    def exit(self):
        self.exit_error = SessionError("fake has exited", "exited")
        self.driver.follow_replies()
        self._looked.unpark_all()

    async def watch(self):
        while True:
            await trio.sleep(0.05)
            self._drain()
            if self.monitor.next_look() <= trio.current_time() or self._looked or self.snapshot.in_turn:
                self._judge()

    async def connect(self):
        pass

    def look(self, *, even_if_printing=False):
        self._step()
        has_paused = trio.current_time() - self.monitor.last_output >= TIMING.output_paused
        return self._judge() if has_paused or even_if_printing else None

    def scene(self):
        self._drain()
        return self.monitor.scene()

    async def next_look(self):
        await self._looked.park()

    def write(self, data, *, after, origin, paste_open=False):
        self._step()
        if not (self.monitor.is_current or after.is_steady):
            self._judge(force=True)
        if self.exit_error or self.monitor.has_moved_on(after):
            raise MovedOnError
        self.type(self.screen.encode_key(data) if isinstance(data, Key) else data, origin)

    def type(self, data, origin=PERSON):
        before = self.snapshot
        keys = self.monitor.input(data, trio.current_time())
        self.driver.note.note_keys(origin, keys, before, self.snapshot.keyboard)
        for key in KEY.findall(data.decode()):
            self.program.press(key)
        self.draw()

    async def deliver(self, intent, *, after, origin):
        return False

    def shares_draft_with(self, origin):
        return True

    def end_paste(self, origin):
        self.type(PASTE_END, origin)

    def withdraw(self, *, paste_too):
        self.unread_bytes = 0

    def begin_turn(self, message):
        self.monitor.begin_turn(message)

    def note_reply(self, has_begun):
        self.monitor.note_reply(has_begun)

    def interrupt_turn(self):
        self.monitor.interrupt_turn()

    def follow_output(self):
        self._transcripts.append(Transcript(self.screen, self.monitor.scene()))
        return self._transcripts[-1]

    def expect_echo(self, text):
        pass

    def stop_following(self, output):
        output.follow(self.monitor.scene(), trio.current_time(), at_rest=True)
        self._transcripts.remove(output)
        output.close()

    def _step(self):
        self.steps += 1
        self.on_step(self.steps)
        self._drain()

    def _drain(self):
        data, self._unread = self._unread, b""
        if data:
            self.monitor.output(data, trio.current_time())

    def _judge(self, force=False):
        before = self.snapshot
        if seen := self.monitor.look(
            trio.current_time(), lambda: self.kernel, unread=self.unread_bytes > 0, force=force
        ):
            for transcript in self._transcripts:
                transcript.follow(seen.scene, seen.now)
            if seen.prompt_id != before.prompt_id and not seen.is_redrawn:
                self.driver.note.begin(seen)
            self.driver.follow_replies()
            self._looked.unpark_all()
        return seen


@asynccontextmanager
async def running(program, **options):
    """Yields the target of a program that has settled into its first state."""
    target = FakeTarget(program, **options)
    target.driver = Driver(target)
    async with trio.open_nursery() as tasks:
        tasks.start_soon(target.watch)
        await trio.sleep(2)
        yield target
        tasks.cancel_scope.cancel()


async def outcome(work):
    """What a client would hear: "confirmed", or the failure's code."""
    try:
        await work
    except SessionError as error:
        return error.code
    return "confirmed"
