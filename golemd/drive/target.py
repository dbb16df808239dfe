"""All that `drive` knows of a session. A terminal and a worker implement it."""

from typing import NamedTuple, Protocol

from golemd.detect.snapshot import Scene, Snapshot, Submission
from golemd.drive.origin import Access, Origin
from golemd.errors import SessionError
from golemd.protocol.keys import Key
from golemd.protocol.model import SessionInfo


class MovedOnError(Exception):
    """The screen is no longer the one that the input was decided on. Nothing was written."""


class Message(NamedTuple):
    text: str


class Answer(NamedTuple):
    choice: str | int  # text, or an option's index


class Stop(NamedTuple):
    pass


Intent = Message | Answer | Stop


class Output(Protocol):
    """What a program prints, as text."""

    @property
    def untold_lines(self) -> list[str]:
        """The new lines on the screen, finished or not."""

    def take(self) -> str:
        """Return the lines that were finished since the last call."""


class Target(Protocol):
    @property
    def access(self) -> Access: ...

    @property
    def snapshot(self) -> Snapshot:
        """The last look. It is for reporting: decide input on a new one."""

    @property
    def exit_error(self) -> SessionError | None:
        """The error that says so, once the program has exited."""

    @property
    def unread_bytes(self) -> int: ...

    def info(self) -> SessionInfo: ...

    async def connect(self) -> None:
        """Wait until input can be delivered. Raises SessionError."""

    def look(self, *, even_if_printing: bool = False) -> Snapshot | None:
        """Read all that the program has printed, and judge it. Return None if it is still drawing."""

    def scene(self) -> Scene:
        """Return the screen as it has been read so far, unjudged. After an exit, it has what the last look missed."""

    async def next_look(self) -> None:
        """Wait for the next look, or the exit."""

    def write(self, data: bytes | Key, *, after: Snapshot, origin: Origin, paste_open: bool = False) -> None:
        """Read all that the program has printed, and write unless the screen has moved on. Raises MovedOnError."""

    async def deliver(self, intent: Intent, *, after: Snapshot, origin: Origin) -> bool:
        """Hand `intent` over whole, or return False if it has to be typed. Raises MovedOnError or SessionError."""

    def shares_draft_with(self, origin: Origin) -> bool:
        """Whether a message from `origin` would join what is half typed on the screen."""

    def end_paste(self, origin: Origin) -> None: ...

    def withdraw(self, *, paste_too: bool) -> None:
        """Take back the input that the program has not read."""

    def begin_turn(self, message: Submission) -> None: ...

    def note_reply(self, has_begun: bool) -> None:
        """Say whether the program has printed more than its echo of the last message."""

    def interrupt_turn(self) -> None: ...

    def follow_output(self) -> Output:
        """Start to collect what the program prints, until `stop_following`."""

    def expect_echo(self, text: str) -> None:
        """Count all that follows the echo of `text` as new output."""

    def stop_following(self, output: Output) -> None: ...
