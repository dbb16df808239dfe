"""A session's last reply, from the best source that has it: the agent's chat log, a worker's word, or the screen."""

from collections.abc import Callable

import trio
from msgspec.structs import replace

from golemd.conversation.entries import Tail
from golemd.detect.snapshot import Scene, Snapshot
from golemd.drive.reply import Exchange
from golemd.protocol.model import LastReply
from golemd.protocol.text import end_of, squeeze
from golemd.sessions.recap.identity import Identity
from golemd.sessions.recap.screen_reply import ScreenReply, without_trailer
from golemd.sessions.recipient import is_agent
from golemd.sessions.terminal import Terminal
from golemd.store.record import LastInput, OpenTurn, SessionRecord
from golemd.timing import TIMING

_END_CHARACTERS = 300
_KEPT_OUTPUT_CHARACTERS = 20_000  # longer output is read from the history again, which holds it packed


class Replies:
    def __init__(
        self, record: SessionRecord, terminal: Terminal, identity: Identity, on_message: Callable[[str], None]
    ) -> None:
        """`on_message` is given the message that a reply from the chat log answers."""
        self.end, self.last_input = record.reply, record.last_input
        self.declared: Callable[[], str] = str  # a worker's own word
        self._terminal, self._identity, self._on_message = terminal, identity, on_message
        self._screen = ScreenReply(terminal.screen)
        self._last: LastReply | None = None

    @property
    def answers_agent_input(self) -> bool:
        return self.last_input is not None and self.last_input.to_agent

    def mark(self, scene: Scene, typed: str, last_input: LastInput) -> None:
        """Note the input that the next reply follows."""
        self._screen.mark(scene, typed)
        self.last_input = last_input

    def forget(self) -> None:
        self.end = self._last = None

    def has_agent(self, seen: Snapshot) -> bool:
        return is_agent(seen) or (not self._terminal.pty and self._identity.note is not None)

    def on_screen(self, seen: Snapshot) -> LastReply:
        echoes = self.last_input.echoes if self.last_input else None
        return self._screen.read(seen, self._terminal.monitor.scene(), echoes, has_exited=not self._terminal.pty)

    def keep_output(self, seen: Snapshot) -> None:
        """Take what a program that is no agent has printed for its reply."""
        self._keep(shown := self.on_screen(seen))
        if seen.scene.frame.alternate_screen:  # an editor or a pager changes it without another turn
            self.forget()
        elif len(shown.text) > _KEPT_OUTPUT_CHARACTERS:
            self._last = None

    def keep_tail(self, tail: Tail) -> None:
        if tail.reply:
            self._keep(LastReply(tail.reply, "chat_log", not tail.is_complete))
        if tail.messages and not tail.messages[-1].text.startswith("<"):  # as an agent's notes to itself do
            self._on_message(tail.messages[-1].text)

    async def keep_agents(
        self, turn: OpenTurn, seen: Snapshot, shown: LastReply | None, exchange: Exchange | None
    ) -> LastReply | None:
        """Keep an agent's reply after `turn`, and return it if that turn brought it. `shown` is the screen's."""
        tail = await self._read_log(turn, seen)
        if shown and shown.incomplete and exchange and exchange.reply:  # it has seen what has scrolled away since
            followed = without_trailer(exchange.reply.text, seen)
            shown = LastReply(followed, "screen", True) if len(followed) > len(shown.text) else shown
        if tail and tail.reply:
            is_new = tail.replied_at >= turn.started
            if tail.is_complete or not (shown and is_new) or (shown.incomplete and len(shown.text) < len(tail.reply)):
                self.keep_tail(tail)
                return self._last if is_new else None
        if not shown:
            return None
        if declared := self.declared():
            shown = LastReply(declared, "worker")
        shown = replace(shown, incomplete=shown.incomplete or turn.was_stopped)
        is_as_before = bool(self.end) and squeeze(shown.text).endswith(squeeze((self.end or "").removeprefix("…")))
        if not (bool(shown.text or turn.worked) if turn.is_asked else turn.worked and not is_as_before):
            return None
        self._keep(shown)
        return shown

    async def last(self, seen: Snapshot, *, is_in_turn: bool) -> LastReply:
        """Return the last reply. During a turn that is an agent's reply before it, if there was one."""
        last, has_agent, note = self._last, self.has_agent(seen), self._identity.note
        if last and note and note.is_switching and not note.id:  # it may be in another conversation by now
            return replace(last, incomplete=True)
        if last and (has_agent if is_in_turn else not last.incomplete):
            return last
        asked_at = self.last_input.at if self.last_input and self.answers_agent_input and not is_in_turn else None
        tail = await self._identity.read(asked_at) if has_agent else None
        if tail and tail.reply and (tail.is_complete or not last or len(tail.reply) >= len(last.text)):
            return LastReply(tail.reply, "chat_log", not tail.is_complete)
        if declared := self.declared():
            return LastReply(declared, "worker", is_in_turn)
        if last and not is_in_turn:
            return last
        if note and note.is_blank and seen.profile and note.home:
            return LastReply("", "screen")
        shown = self.on_screen(seen)
        return LastReply(shown.text, "screen", shown.incomplete or is_in_turn or (has_agent and not self.last_input))

    def close(self) -> None:
        self._screen.close()

    async def _read_log(self, turn: OpenTurn, seen: Snapshot) -> Tail | None:
        """Read the end of the chat log. An agent may draw its reply a moment before it has written it down."""
        deadline = trio.current_time() + (0 if turn.was_stopped or seen.status.error else TIMING.chat_log_lag)
        last_input = self.last_input
        while True:
            tail = await self._identity.read(turn.started if turn.is_asked else None)
            is_behind = tail and tail.messages and tail.messages[-1].time >= turn.started and not tail.is_complete
            if not is_behind or self.last_input is not last_input or trio.current_time() >= deadline:
                return tail
            await trio.sleep(TIMING.chat_log_lag / 10)

    def _keep(self, reply: LastReply) -> None:
        self._last, self.end = reply, end_of(reply.text, _END_CHARACTERS) or None
