"""A pipe that is shown a session's transcript in place of its output."""

from collections.abc import Callable

import trio

from golemd.sessions.attach.attachment import Attachment, Update
from golemd.sessions.terminal import Terminal
from golemd.terminal.screen import Screen


class TextAttachment(Attachment):
    def __init__(self, terminal: Terminal, is_at_rest: Callable[[], bool], *, read_only: bool) -> None:
        super().__init__(None, read_only=read_only, keep_size=True, is_pipe=True, history=False)
        self._terminal, self._is_at_rest = terminal, is_at_rest
        self._transcript = terminal.follow_output()

    def start(self, screen: Screen) -> None:
        self._needs_redraw = False

    def show(self, output: bytes, rang: bool = False) -> None:
        self._pass_on()

    def looked(self) -> None:
        if self._is_at_rest():
            scene = self._terminal.monitor.scene()
            self._transcript.follow(scene, trio.current_time(), at_rest=True)
            self._transcript.tell_open_line(scene)
        self._pass_on()

    def end(self) -> None:
        self._transcript.finish(self._terminal.monitor.scene(), trio.current_time())
        self._pass_on()
        super().end()

    def leave(self) -> None:
        self._terminal.unfollow_output(self._transcript)
        super().leave()

    def ring(self) -> None:
        pass

    def sizes_changed(self, screen: Screen) -> None:
        pass

    def _redraw(self, screen: Screen) -> Update:
        """Mark the gap in a pipe that fell far behind while another terminal set the pace."""
        self._needs_redraw = False
        return Update("output", b"[output was skipped]\n")

    def _pass_on(self) -> None:
        if text := self._transcript.take():
            super().show(text.encode(errors="replace"))
