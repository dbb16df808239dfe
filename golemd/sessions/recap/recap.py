"""What a session was last asked, and the word that a turn has ended, once its reply and its changes are known."""

import re
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import trio
from msgspec.structs import replace

from golemd.conversation.questions import ends_in_question
from golemd.detect.snapshot import Composer, Snapshot
from golemd.drive.driver import Driver
from golemd.drive.reply import Exchange
from golemd.protocol.model import LastReply
from golemd.protocol.text import one_line, squeeze, tail_of
from golemd.sessions.recap.commands import is_command
from golemd.sessions.recap.identity import Identity
from golemd.sessions.recap.other_key import Press, has_submitted, may_submit
from golemd.sessions.recap.replies import Replies
from golemd.sessions.recap.screen_reply import echoes_of, without_trailer
from golemd.sessions.recap.turns import Turns
from golemd.sessions.recap.work_tree import WorkTree
from golemd.sessions.recipient import is_agent, is_at_shell
from golemd.sessions.surroundings import Surroundings
from golemd.sessions.terminal import Terminal
from golemd.store.record import LastInput, OpenTurn, SessionRecord
from golemd.timing import TIMING

_TASK_CHARACTERS = 200


class Ending(NamedTuple):
    """A turn that ended by itself, and that no input has followed."""

    turn: OpenTurn
    is_awaited: bool  # by a program
    was_printed: bool  # by `send --wait`
    has_agents_reply: bool = False  # unlike a shell's turn, an agent's start, or a command that asks no model
    asks: bool = False  # that reply ends in a question


class Recap:
    def __init__(
        self,
        record: SessionRecord,
        terminal: Terminal,
        driver: Driver,
        identity: Identity,
        work_tree: WorkTree,
        around: Surroundings,
        on_ending: Callable[[Ending], None],
    ) -> None:
        self.task = record.task
        self.replies = Replies(record, terminal, identity, self._on_logged_message)
        self._terminal, self._driver, self._identity, self._work_tree = terminal, driver, identity, work_tree
        self._around, self._on_ending = around, on_ending
        rested_at = record.started if record.status is None else time.time()
        self._turns = Turns(record.turn, terminal.monitor.snapshot, rested_at)
        self._closing: list[OpenTurn] = []  # over, and not yet told
        self._closed = trio.lowlevel.ParkingLot()
        self._typist: object = None  # that began the open turn
        self._unechoed = ""  # submitted, and not yet seen on the screen
        self._other_key: Press | None = None  # the last key, if it was not Enter and may yet turn out to have submitted
        self._inputs, self._profile_name = 0, ""
        self._conversation = identity.note.id if identity.note else None  # the last that was known
        identity.on_found = self.recall

    @property
    def untold_turn(self) -> OpenTurn | None:
        return self._turns.turn or next(reversed(self._closing), None)

    @property
    def title(self) -> str | None:
        """The program's own title for its window, without a spinner or a mark before it."""
        title = one_line(self._terminal.monitor.snapshot.scene.frame.title, _TASK_CHARACTERS)
        return re.sub(r"^[^\w\s~/] +", "", title).strip() or None

    def note_keys(self, keys: Sequence[str], before: Snapshot, at: float) -> None:
        """Note keys that were written at the time of day `at`, after the look `before`."""
        monitor, keyboard = self._terminal.monitor, self._terminal.monitor.snapshot.keyboard
        if self._other_key:  # these keys may have come before the next look
            self._follow_other_key(replace(before, scene=monitor.scene()))
        self._identity.note_keys(keys)
        if "\r" not in keys and ("\n" not in keys or before.composer.boxed):
            if any(may_submit(key, before) for key in keys):
                self._other_key = Press(at, before, monitor.scene(), keyboard.line)
            elif any(keys):
                self._other_key = None
            return
        self._other_key = None
        if not (question := before.question):
            self._note_submission(Press(at, before, monitor.scene(), keyboard.submitted_line))
            return
        self._identity.note_enter(at, (), before)
        if not (is_agent(before) or question.options or question.secret):  # a program that asks for line after line
            self.replies.mark(monitor.scene(), keyboard.submitted_line, LastInput(at, [], False))

    def note_message(self, text: str) -> None:
        """Note a message that a worker is given without keys."""
        seen, at = self._terminal.monitor.snapshot, time.time()
        self.replies.mark(seen.scene, "", LastInput(at, echoes_of(seen.composer, text)[-1:], to_agent=True))
        self._submit(at, is_message=True, joins=seen.state != "idle")
        if not is_command(text):
            self._set_task(text)

    def note_attention(self) -> None:
        """Note that someone has attached or given input, and so needs no word of a turn that has just ended."""
        self._inputs += 1

    def follow(self, seen: Snapshot) -> None:
        self._follow_other_key(seen)
        if self._unechoed and tail_of(self._unechoed) in squeeze("".join(seen.scene.frame.rows)):
            self._set_task(self._unechoed)
        if seen.profile and (seen.profile.name != self._profile_name or not self._identity.note):
            self._identity.find_agent(seen)
            if self._identity.note:
                self._work_tree.follow_agent(self._identity.note.folder)
        self._profile_name = seen.profile.name if seen.profile else ""
        before, driver = self._turns.turn, self._driver
        ended = self._turns.follow(
            *(seen, time.time()),
            is_typing=driver.typist is not None,
            was_sent=driver.last_exchange is not None,
            awaits_reply=partial(self._awaits_reply, seen),
        )
        if ended:
            if not seen.profile and ended.is_asked and not self.replies.answers_agent_input:
                self._identity.forget_if_gone()
            self._close(ended, seen)
        elif before != self._turns.turn:
            self._around.changed()

    def note_exit(self) -> None:
        if turn := self._turns.close(time.time()):
            self._close(turn, self._terminal.monitor.snapshot)
        self.replies.close()

    def recall(self) -> None:
        """Read the task and the reply from the chat log, after a reboot or a change of conversation."""

        async def read() -> None:
            inputs = self._inputs
            if (tail := await self._identity.read(None)) and inputs == self._inputs and not self._closing:
                self.replies.keep_tail(tail)
                self._around.changed()

        if not ((note := self._identity.note) and note.id):
            return
        if note.is_switching and self._conversation not in (None, note.id):  # what was said belongs to the other one
            self.task = self.replies.last_input = None
            self.replies.forget()
        self._conversation = note.id
        if not self.replies.answers_agent_input:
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
        self._terminal.drain()
        self._terminal.look()
        await self.until_told()
        return await self.replies.last(self._terminal.monitor.snapshot, is_in_turn=self._turns.turn is not None)

    async def reply_to(self, exchange: Exchange) -> LastReply:
        """Return the reply to a message that was sent, once its exchange is over: at a prompt, the reply so far."""
        await self.until_told()
        printed, seen = exchange.reply.text if exchange.reply else "", self._terminal.monitor.snapshot
        last, turn = exchange.last_reply, self._turns.turn
        if turn and seen.prompt and not last and (tail := await self._identity.read(turn.started)) and tail.reply:
            return LastReply(tail.reply, "chat_log")
        if last and last.source == "chat_log":
            return last
        printed = without_trailer(printed, seen) if seen.profile else printed
        return LastReply(printed, "screen", bool(last and last.incomplete and exchange.submission.owes_reply))

    def _follow_other_key(self, seen: Snapshot) -> None:
        if (press := self._other_key) and has_submitted(press, seen):
            self._other_key = None
            self._terminal.monitor.withdraw_input(paste_too=False)  # or it would count as part of the next message
            self._note_submission(press, is_enter=False)

    def _note_submission(self, press: Press, *, is_enter: bool = True) -> None:
        at, before, scene, typed = press
        typist, to_agent = self._driver.typist, is_agent(before)
        here, sent = Composer.of(scene), typist.message if typist else ""
        text = sent or press.text
        is_choice = not sent and self._identity.leaves_it_to_the_log
        if self._identity.note_enter(at, (text, typed, here.typed), before, is_sure=is_enter):
            self.task = None
            self.replies.forget()
        if not text.strip() and (to_agent or self._turns.turn or (is_at_shell(before) and here.has_prompt)):
            return
        is_message = not (to_agent and (is_command(text) or is_choice))
        joins = self._turns.turn is not None and (before.state != "idle" or (bool(typist) and typist is self._typist))
        if not is_message:
            self.replies.last_input = None
        elif not joins or to_agent or not before.status.has_rested:
            self.replies.mark(scene, typed, LastInput(at, echoes_of(here, typed), to_agent))
        self._typist = typist
        self._submit(at, is_message=is_message, joins=joins)
        is_echoed = here.typed or (before.kernel and before.kernel.canonical and before.kernel.echo)
        if is_message and is_echoed and (sent or not press.is_screen_behind):
            self._set_task(text)
        elif is_message:  # it may be a secret that the program does not show
            self._unechoed = text

    def _submit(self, at: float, *, is_message: bool, joins: bool) -> None:
        async def store() -> None:  # on a task, so that the Enter's echo does not wait for it
            self._around.changed()

        self._turns.submit(at, self._terminal.monitor.snapshot, is_message=is_message, joins=joins)
        self._around.start("storing", store)

    def _on_logged_message(self, text: str) -> None:
        if not (self._turns.turn and self._turns.turn.is_asked):  # or there is a newer one
            self._set_task(text)

    def _set_task(self, text: str) -> None:
        words = text.split(maxsplit=_TASK_CHARACTERS)[:_TASK_CHARACTERS]
        self.task, self._unechoed = one_line(" ".join(words), _TASK_CHARACTERS) or self.task, ""

    def _awaits_reply(self, seen: Snapshot) -> bool:
        return self.replies.answers_agent_input and not seen.draft and not self.replies.on_screen(seen).text

    def _close(self, turn: OpenTurn, seen: Snapshot) -> None:
        """Take from the screen and the driver what the next look may change, and leave the rest to a task."""
        self._unechoed, self._typist = "", None
        replies, exchange = self.replies, self._driver.last_exchange
        ending = Ending(turn, bool(exchange and exchange.is_awaited), bool(exchange and exchange.is_printed))
        has_agent, shown = replies.has_agent(seen), None
        if not has_agent:
            replies.keep_output(seen)
        elif replies.answers_agent_input or not (self._terminal.pty or replies.end):
            shown = replies.on_screen(seen)

        async def tell(inputs: int) -> None:
            try:
                counted = self._work_tree.count_soon()
                reply = await replies.keep_agents(turn, seen, shown, exchange) if has_agent else None
                if exchange:
                    exchange.last_reply = reply
                with trio.move_on_after(0 if self._work_tree.is_slow else TIMING.changes_awaited):
                    await counted.wait()
            finally:
                self._closing.remove(turn)
                self._closed.unpark_all()
            self._around.changed()
            if inputs == self._inputs and not (self._turns.turn or turn.was_stopped) and self._terminal.pty:
                asks = reply is not None and ends_in_question(reply.text, seen.scene.vocabulary)
                self._on_ending(ending._replace(has_agents_reply=reply is not None, asks=asks))

        self._closing.append(turn)
        self._around.start("ending the turn", partial(tell, self._inputs))
