"""A session's task and last reply, and the word that a turn has ended."""

import re
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import trio

from golemd.conversation.entries import Tail
from golemd.conversation.questions import ends_in_question
from golemd.detect.snapshot import Composer, Decider, Snapshot
from golemd.drive.driver import Driver
from golemd.drive.reply import Exchange
from golemd.drive.send import is_conversation
from golemd.protocol.model import LastReply
from golemd.protocol.text import end_of, one_line, squeeze, tail_of
from golemd.sessions.recap.identity import Identity
from golemd.sessions.recap.screen_reply import ScreenReply, echoes_of, without_trailer
from golemd.sessions.recap.turns import Turns
from golemd.sessions.recap.work_tree import WorkTree
from golemd.sessions.surroundings import Surroundings
from golemd.sessions.terminal import Terminal
from golemd.store.record import LastInput, OpenTurn, SessionRecord
from golemd.timing import TIMING

TASK_CHARACTERS, REPLY_CHARACTERS = 200, 300
_NO_REPLY = LastReply("", "screen")


class Ending(NamedTuple):
    """A turn that ended by itself, and that no input has followed."""

    turn: OpenTurn
    is_agents: bool  # and not the start of one, or a command that it ran without its model
    asks: bool  # the reply ends in a question
    is_awaited: bool  # by a program
    was_printed: bool  # by `send --wait`


class Recap:
    def __init__(
        self,
        record: SessionRecord,
        terminal: Terminal,
        driver: Driver,
        parts: tuple[Identity, WorkTree],
        around: Surroundings,
        on_ending: Callable[[Ending], None],
    ) -> None:
        self.task, self.reply, self.last_input = record.task, record.reply, record.last_input
        self.declared_reply: Callable[[], str] = str  # a worker's own word
        self._identity, self._work_tree = parts
        self._terminal, self._driver, self._around, self._on_ending = terminal, driver, around, on_ending
        seen = terminal.monitor.snapshot
        self._turns = Turns(record.turn, seen, record.started if record.status is None else time.time())
        self._screen = ScreenReply(terminal.screen)
        self._identity.on_found = self.recall
        self._last: LastReply | None = None
        self._closing: list[OpenTurn] = []  # over, and not yet told
        self._closed = trio.lowlevel.ParkingLot()
        self._typist: object = None
        self._unechoed, self._inputs, self._profile_name = "", 0, ""

    @property
    def untold_turn(self) -> OpenTurn | None:
        return self._turns.turn or next(reversed(self._closing), None)

    @property
    def title(self) -> str | None:
        """The program's own title for its window, without a spinner or a mark before it."""
        title = one_line(self._terminal.monitor.snapshot.scene.frame.title, TASK_CHARACTERS)
        return re.sub(r"^[^\w\s~/] +", "", title).strip() or None

    def note_keys(self, keys: Sequence[str], before: Snapshot, at: float) -> None:
        """Note keys that were written at the time of day `at`, after the look `before`."""
        self._inputs += 1
        self._identity.note_keys(keys)
        if "\r" not in keys and ("\n" not in keys or before.composer.boxed):
            return
        monitor, typist = self._terminal.monitor, self._driver.typist
        scene, typed = monitor.scene(), monitor.snapshot.keyboard.submitted_line
        here, is_agent = Composer.of(scene), _is_agent(before)
        if question := before.question:
            self._identity.note_enter(at, (), before)
            if not (is_agent or question.options or question.secret):  # a program that asks for line after line
                self._screen.mark(scene, typed)
                self.last_input = LastInput(at, [], to_agent=False)
            return
        is_screen_behind = squeeze(typed).startswith(squeeze(here.typed))
        text = (typist.message if typist else "") or (typed if is_screen_behind else here.typed)
        is_choice = not (typist and typist.message) and self._identity.leaves_it_to_the_log
        starts_anew = self._identity.note_enter(at, (text, typed, here.typed), before)
        is_message = not (is_agent and (text.startswith("/") or is_choice))
        if not text.strip() and (is_agent or self._turns.turn):
            return
        joins = self._turns.turn is not None and (before.state != "idle" or (bool(typist) and typist is self._typist))
        if not joins or is_agent or not before.status.has_rested:
            self._screen.mark(scene, typed)
            self.last_input = LastInput(at, echoes_of(here, typed), is_agent)
        self._typist = typist
        self._submit(at, monitor.snapshot, is_message=is_message, joins=joins)
        if starts_anew:
            self.task = self.reply = self._last = None
        if not is_message:
            self.last_input = None
        elif here.typed and (typist or not is_screen_behind):
            self._set_task(text)
        else:  # it may be a secret that the program does not show
            self._unechoed = text

    def note_message(self, text: str) -> None:
        """Note a message that a worker is given without keys."""
        self._inputs += 1
        seen = self._terminal.monitor.snapshot
        if not seen.prompt:
            self.last_input = LastInput(time.time(), echoes_of(seen.composer, text)[-1:], to_agent=True)
            self._submit(time.time(), seen, is_message=True, joins=seen.state != "idle")
            if not text.startswith("/"):
                self._set_task(text)

    def note_attention(self) -> None:
        self._inputs += 1

    def follow(self, seen: Snapshot) -> None:
        if self._unechoed and tail_of(self._unechoed) in squeeze("".join(seen.scene.frame.rows)):
            self._set_task(self._unechoed)
        if seen.profile and (seen.profile.name != self._profile_name or not self._identity.note):
            self._identity.find_agent(seen)
            if self._identity.note:
                self._work_tree.follow_agent(self._identity.note.folder)
        self._profile_name = seen.profile.name if seen.profile else ""
        before = self._turns.turn
        ended = self._turns.follow(
            seen, time.time(), is_typing=self._driver.typist is not None, awaits_reply=partial(self._awaits_reply, seen)
        )
        if ended:
            if not seen.profile and ended.is_asked and self.last_input and not self.last_input.to_agent:
                self._identity.forget_if_gone()
            self._close(ended, seen, has_exited=False)
        elif before != self._turns.turn:
            self._around.changed()

    def note_exit(self) -> None:
        if turn := self._turns.close(time.time()):
            self._close(turn, self._terminal.monitor.snapshot, has_exited=True)
        self._screen.close()

    def recall(self) -> None:
        """Read the task and the reply from the chat log, after a reboot or a change of conversation."""

        async def read() -> None:
            inputs = self._inputs
            if (tail := await self._identity.read(None)) and inputs == self._inputs and not self._closing:
                self._take_tail(tail)
                self._around.changed()

        if self._identity.note and self._identity.note.id and not self._asked_since() and not self._is_asked:
            self._around.start("reading the chat log", read)

    async def until_told(self) -> None:
        """Wait until the turns that are over have their replies and, unless git is slow, their changes."""
        while self._closing:
            await self._closed.park()

    async def is_between_turns(self) -> bool:
        """Whether an idle program is done with its last input. It may look idle for a moment after Enter."""
        await self.until_told()
        return self._turns.turn is None or self._terminal.monitor.snapshot.state != "idle"

    async def last(self) -> LastReply:
        """Return the last reply. While a turn is open that is an agent's reply before it, if there was one."""
        self._terminal.drain()
        self._terminal.look()
        await self.until_told()
        seen, last, is_open = self._terminal.monitor.snapshot, self._last, self._turns.turn is not None
        has_exited = not self._terminal.pty
        if last and not (is_open and not _is_agent(seen)) and (is_open or not last.incomplete):
            return last
        is_agent = _is_agent(seen) or (has_exited and self._identity.note is not None)
        tail = await self._identity.read(self._asked_since()) if is_agent else None
        if tail and tail.reply and (tail.is_complete or not last or len(tail.reply) >= len(last.text)):
            return LastReply(tail.reply, "chat_log", not tail.is_complete)
        if declared := self.declared_reply():
            return LastReply(declared, "worker", is_open)
        if last and not is_open:
            return last
        if self._identity.note and self._identity.note.is_blank and seen.profile:
            return _NO_REPLY
        shown = self._read_screen(seen, has_exited=has_exited)
        return LastReply(shown.text, "screen", shown.incomplete or is_open or (is_agent and not self.last_input))

    async def reply_to(self, exchange: Exchange) -> LastReply:
        """Return the reply to a message that was sent, once its exchange is over: at a prompt, the reply so far."""
        await self.until_told()
        printed, seen = exchange.reply.text if exchange.reply else "", self._terminal.monitor.snapshot
        last, turn = exchange.last_reply, self._turns.turn
        if turn and seen.prompt and not last and (tail := await self._identity.read(turn.started)) and tail.reply:
            return LastReply(tail.reply, "chat_log")
        if last and last.source == "chat_log":
            return last
        return LastReply(printed, "screen", bool(last and last.incomplete and exchange.submission.owes_reply))

    def _submit(self, at: float, seen: Snapshot, *, is_message: bool, joins: bool) -> None:
        self._turns.submit(at, seen, is_message=is_message, joins=joins)
        self._around.start("storing", self._store_soon)

    async def _store_soon(self) -> None:
        self._around.changed()  # not in the path of the Enter, whose echo the user waits for

    @property
    def _is_asked(self) -> bool:
        return self._turns.turn is not None and self._turns.turn.is_asked

    def _asked_since(self) -> float | None:
        """Return when the last turn began, if a chat log's earlier reply would not be the last."""
        return self.last_input.at if self.last_input and self.last_input.to_agent and not self._turns.turn else None

    def _set_task(self, text: str) -> None:
        self._unechoed = ""
        if words := one_line(" ".join(text[: 4 * TASK_CHARACTERS].split()), TASK_CHARACTERS):
            self.task = words + "…" * (len(text) > 4 * TASK_CHARACTERS and not words.endswith("…"))

    def _awaits_reply(self, seen: Snapshot) -> bool:
        is_agents = self.last_input is not None and self.last_input.to_agent and not seen.draft
        return is_agents and not self._read_screen(seen, has_exited=False).text

    def _read_screen(self, seen: Snapshot, *, has_exited: bool) -> LastReply:
        echoes = self.last_input.echoes if self.last_input else None
        return self._screen.read(seen, self._terminal.monitor.scene(), echoes, has_exited=has_exited)

    def _close(self, turn: OpenTurn, seen: Snapshot, *, has_exited: bool) -> None:
        self._unechoed, self._typist = "", None
        is_agent = _is_agent(seen) or (has_exited and self._identity.note is not None)
        is_reply = not is_agent or (self.last_input is not None and self.last_input.to_agent)
        shown = self._read_screen(seen, has_exited=has_exited) if is_reply or (has_exited and not self.reply) else None
        if not is_agent and shown:
            self._keep(shown)
        exchange = self._driver.last_exchange
        waiting = (exchange.is_awaited, exchange.is_printed) if exchange else (False, False)
        self._closing.append(turn)
        self._around.start("ending the turn", partial(self._tell, turn, seen, is_agent, shown, exchange, waiting))

    async def _tell(
        self,
        turn: OpenTurn,
        seen: Snapshot,
        is_agent: bool,
        shown: LastReply | None,
        exchange: Exchange | None,
        waiting: tuple[bool, bool],
    ) -> None:
        inputs, counted = self._inputs, trio.Event()

        async def count() -> None:
            await self._work_tree.count()
            counted.set()

        try:
            self._around.start("counting the changes", count)
            reply = await self._new_reply(turn, seen, shown, exchange) if is_agent else None
            if exchange:
                exchange.last_reply = reply
            with trio.move_on_after(TIMING.changes_awaited):
                await counted.wait()
        finally:
            self._closing.remove(turn)
            self._closed.unpark_all()
        self._around.changed()
        if inputs == self._inputs and not (self._turns.turn or turn.was_stopped) and self._terminal.pty:
            asks = reply is not None and ends_in_question(reply.text, seen.scene.vocabulary)
            self._on_ending(Ending(turn, reply is not None, asks, *waiting))

    async def _new_reply(
        self, turn: OpenTurn, seen: Snapshot, shown: LastReply | None, exchange: Exchange | None
    ) -> LastReply | None:
        """Keep an agent's last reply, and return it if this turn has brought it."""
        tail = await self._read_log(turn, seen)
        if shown and shown.incomplete and exchange and exchange.reply:  # it has seen what has scrolled away since
            followed = without_trailer(exchange.reply.text, seen)
            shown = LastReply(followed, "screen", True) if len(followed) > len(shown.text) else shown
        if tail and tail.reply:
            is_new = tail.replied_at >= turn.started
            if tail.is_complete or not (shown and is_new) or (shown.incomplete and len(shown.text) < len(tail.reply)):
                self._take_tail(tail)
                return self._last if is_new else None
        if not shown:
            return None
        if declared := self.declared_reply():
            shown = LastReply(declared, "worker", turn.was_stopped)
        is_new = bool(shown.text or turn.worked) if turn.is_asked else bool(turn.worked) and shown != self._last
        if is_new:
            self._keep(shown)
        return shown if is_new else None

    async def _read_log(self, turn: OpenTurn, seen: Snapshot) -> Tail | None:
        """Read the end of the chat log. An agent may draw its reply a moment before it has written it down."""
        deadline = trio.current_time() + (0 if turn.was_stopped or seen.status.error else TIMING.chat_log_lag)
        while True:
            tail = await self._identity.read(turn.started if turn.is_asked else None)
            is_behind = tail and tail.messages and tail.messages[-1].time >= turn.started and not tail.is_complete
            if not is_behind or self._turns.turn or trio.current_time() >= deadline:
                return tail
            await trio.sleep(TIMING.chat_log_lag / 10)

    def _take_tail(self, tail: Tail) -> None:
        if tail.reply:
            self._keep(LastReply(tail.reply, "chat_log", not tail.is_complete))
        if tail.messages and not (self._is_asked or tail.messages[-1].text.startswith("<")):  # the agent's own notes
            self._set_task(tail.messages[-1].text)

    def _keep(self, reply: LastReply) -> None:
        self._last, self.reply = reply, end_of(reply.text, REPLY_CHARACTERS) or None


def _is_agent(seen: Snapshot) -> bool:
    """Whether the program is an agent. A shell, here or on another machine, may have a prompt that looks like one's."""
    if seen.profile or seen.decided_by is Decider.WORKER or seen.composer.boxed:
        return not (seen.kernel and seen.kernel.foreground and seen.kernel.foreground[-1].is_interactive_shell)
    kernel = seen.kernel
    is_shell = kernel and (kernel.is_relay or any(process.is_interactive_shell for process in kernel.foreground))
    return not is_shell and is_conversation(seen)
