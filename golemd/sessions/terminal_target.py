"""A session as `drive` sees it, for a program that is worked by keys."""

import trio

from golemd.detect.snapshot import Scene, Snapshot, Submission
from golemd.drive.origin import Access, Origin
from golemd.drive.target import Intent, MovedOnError, Output
from golemd.errors import SessionError
from golemd.protocol.keys import PASTE_END, Key
from golemd.protocol.text import tail_of
from golemd.sessions.door import Door
from golemd.sessions.terminal import Terminal
from golemd.timing import TIMING


class TerminalTarget:
    """`golemd.drive.target.Target` describes the methods."""

    def __init__(self, terminal: Terminal, door: Door) -> None:
        self._terminal, self._monitor, self._door = terminal, terminal.monitor, door
        self.info, self.next_look = door.info, terminal.schedule.next_look
        self.follow_output, self.interrupt_turn = terminal.follow_output, terminal.monitor.interrupt_turn
        self.note_reply = terminal.monitor.note_reply

    @property
    def access(self) -> Access:
        return self._door.access

    @property
    def snapshot(self) -> Snapshot:
        return self._monitor.snapshot

    def scene(self) -> Scene:
        return self._monitor.scene()

    @property
    def unread_bytes(self) -> int:
        return self._terminal.unread_bytes

    @property
    def exit_error(self) -> SessionError | None:
        if self._terminal.pty:
            return None
        info = self.info()
        status = "" if info.exit_code is None else f" with status {info.exit_code}"
        hint = f"`golemctl screen {info.name}` shows its last output"
        return SessionError(f"{info.name} has exited{status}; {hint}", "exited", info)

    async def connect(self) -> None:
        pass

    def look(self, *, even_if_printing: bool = False) -> Snapshot | None:
        is_complete = self._terminal.is_blocked_in_read
        self._terminal.drain()
        has_paused = trio.current_time() - self._monitor.last_output >= TIMING.output_paused
        return self._terminal.look() if is_complete or has_paused or even_if_printing else None

    def write(self, data: bytes | Key, *, after: Snapshot, origin: Origin, paste_open: bool = False) -> None:
        terminal = self._terminal
        terminal.drain()
        if not (self._monitor.is_current or after.is_steady):
            terminal.look(force=True)
            if after.is_questioning:  # judging took time, and the gap before an answer must be as short as it can be
                terminal.drain()
        encoded = terminal.screen.encode_key(data) if isinstance(data, Key) else data
        mode_changed = not terminal.pty or (after.kernel and terminal.pty.is_canonical != after.is_canonical)
        if mode_changed or self._monitor.has_moved_on(after):
            raise MovedOnError
        self._door.write(encoded, origin, paste_open=paste_open)

    async def deliver(self, intent: Intent, *, after: Snapshot, origin: Origin) -> bool:
        return False

    def shares_draft_with(self, origin: Origin) -> bool:
        return True

    def end_paste(self, origin: Origin) -> None:
        self._door.write(PASTE_END, origin)

    def withdraw(self, *, paste_too: bool) -> None:
        if self._terminal.pty:
            self._terminal.pty.discard_unread()
            self._monitor.withdraw_input(paste_too=paste_too)

    def begin_turn(self, message: Submission) -> None:
        self._monitor.begin_turn(message)
        self._terminal.schedule.update()

    def expect_echo(self, text: str) -> None:
        for transcript in self._terminal.transcripts:
            transcript.awaited_echo = tail_of(text)

    def stop_following(self, output: Output) -> None:
        transcript = next(transcript for transcript in self._terminal.transcripts if transcript is output)
        try:
            if self.snapshot.state == "working" or not self._terminal.pty:
                transcript.finish(self._monitor.scene(), trio.current_time())
            else:
                transcript.follow(self._monitor.scene(), trio.current_time(), at_rest=True)
        finally:
            self._terminal.unfollow_output(transcript)
