"""Sending a message: wait for the program, make sure that Enter can only submit, and submit."""

import math
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import trio

from golemd.detect.detectors.verdict import Question
from golemd.detect.evidence.observation import Observation
from golemd.errors import time_limit
from golemd.protocol.keys import Key
from golemd.protocol.text import one_line
from golemd.sessions.input.answer import check_takes_text, choose
from golemd.sessions.input.choice import exact_option
from golemd.sessions.input.composer import Composer, draft_in, squeeze, tail_of
from golemd.sessions.input.gate import is_pointed
from golemd.sessions.input.line import Line, accepts_paste, check_length
from golemd.sessions.input.origin import Origin
from golemd.sessions.input.turn import Reply, Turn, is_conversation
from golemd.sessions.input.typist import Announce, Typist, take_over
from golemd.sessions.input.worker import deliver_answer, deliver_message
from golemd.sessions.worker_link import WorkerLink
from golemd.terminal.keyboard import inert
from golemd.timing import TIMING

if TYPE_CHECKING:
    from golemd.sessions.session import Session


@dataclass
class Sender:
    session: "Session"
    origin: Origin
    text: str
    now: bool = False  # do not wait for the program
    collect: bool = False  # keep what it prints
    scripted: bool = False  # the sender follows the session's questions, and may answer a menu
    deadline: float = math.inf

    def __post_init__(self) -> None:
        self.text = inert(self.text)
        self._expected = self.session.input.question
        self._reply: Reply | None = None

    async def send(self, announce: Announce) -> Turn | None:
        """Returns once the program has taken it. There is no turn if it answered a menu. Raises SessionError."""
        session, gate = self.session, self.session.input
        self.origin.check_may_type(session)
        queue = trio.Lock() if self.now else gate.senders
        with self._in_time():
            await queue.acquire()
        try:
            while True:
                with self._in_time():
                    while not self._may_begin():
                        await session.next_look()
                async with take_over(session, self.origin, announce) as typist:
                    seen = await typist.look()
                    if self._may_begin(typist):
                        return await self._deliver(typist, seen)
        finally:
            queue.release()
            if self._reply and not (gate.turn and gate.turn.reply is self._reply):
                self._reply.close()

    def _in_time(self) -> AbstractContextManager[None]:
        return time_limit(self.deadline, f"{self.session.name} was not ready in time, so nothing was typed")

    def _may_begin(self, typist: Typist | None = None) -> bool:
        gate = self.session.input
        if self.session.has_exited:
            raise self.session.exited_error("exited")
        if self.now:
            return gate.stance == "asking" or not gate.question
        unread = bool(self.session.pty and self.session.pty.unread_bytes) and not gate.question
        return gate.stance != "busy" and not gate.is_in_turn and not unread and gate.typist is typist

    async def _deliver(self, typist: Typist, seen: Observation) -> Turn | None:
        session, gate = self.session, self.session.input
        if question := gate.question:
            chosen = exact_option(self.text, question.options, question.keys) if self.scripted else []
            if len(chosen) == 1:
                await choose(typist, seen, chosen[0])
                return None
            self._check_question(typist, seen, question)
        if session.worker and question:
            await deliver_answer(typist, session.worker, self.text)
            return None
        if not (session.worker and self.origin.actor.via == "web"):  # each of its interfaces has a draft of its own
            seen = await self._clear_the_way(typist, seen)
        if session.worker:
            return await self._deliver_to_worker(typist, seen, session.worker)
        lines = [self.text] if accepts_paste(seen) else self.text.split("\n")
        for text in lines if seen.kernel and seen.kernel.canonical else ():
            check_length(typist, text)
        before = Composer.of(seen)
        if self.collect or is_conversation(session, seen, before):
            self._reply = Reply(session, self.text, before)
        for number, text in enumerate(lines, 1):
            if number > 1:
                seen = await self._await_next_line(typist, number)
            await self._submit(typist, seen, text, is_last=number == len(lines))
        gate.last_message = self.text
        return gate.turn

    async def _deliver_to_worker(self, typist: Typist, seen: Observation, link: WorkerLink) -> Turn:
        before = Composer.of(seen)
        self._reply = Reply(self.session, self.text, before) if self.collect else None
        self.session.input.begin(turn := Turn(self.session, seen, before, self.text, self._reply))
        await deliver_message(typist, link, self.text)
        return turn

    def _check_question(self, typist: Typist, seen: Observation, question: Question) -> None:
        """A message may answer a free-text question, if that cannot have come as a surprise."""
        self.origin.check_may_answer(self.session)
        expected = self.scripted or (self._expected and self._expected.text == question.text)
        report = seen.signals.foremost if question.layout == "unknown" else None
        if (
            question.options
            or question.secret
            or (report and report.kind == "permission")
            or (is_pointed(question, seen) and not expected)
        ):
            raise typist.failure(self.session.describe_prompt())
        check_takes_text(typist, seen, question, self.text, by_line=True)
        self.session.answer_note.state(self.origin, self.text)

    async def _clear_the_way(self, typist: Typist, seen: Observation) -> Observation:
        session = self.session
        draft = draft_in(seen)
        if draft and squeeze(draft) == squeeze(session.input.last_message):
            # An agent that is interrupted early puts the message back in its box. That is nobody's draft.
            for _ in range(2 * session.input.last_message.count("\n") + 4):
                typist.press(Key("u", ctrl=True))
                held = Composer.of(seen)
                await typist.until(lambda now, held=held: Composer.of(now) != held, 1)  # type: ignore[misc]
                seen = await typist.look()
                if session.input.question or not (draft := draft_in(seen)):
                    break
            if session.input.question:
                raise typist.failure("a prompt opened")
        if not draft and (here := Composer.of(seen)) == session.input.left_behind:
            draft = here.typed or here.line  # outside a box, the keyboard says that Enter came last
        if draft and self.text:
            shown = "" if session.prompt and session.prompt.secret else f" ({one_line(draft, 40)!r})"
            raise typist.failure(
                f"{session.name} has a half-typed draft{shown}; attach to finish it, "
                f"or clear it with `golemctl keys {session.name} ctrl-u`"
            )
        if draft:
            raise typist.failure(f"Enter would submit a half-typed draft in {session.name}; attach to finish it")
        return seen

    async def _submit(self, typist: Typist, seen: Observation, text: str, *, is_last: bool) -> None:
        session, line = self.session, Line(typist, seen, text)
        line.is_type_ahead = self.now and session.input.stance == "busy"
        if line.is_type_ahead and self.scripted:
            line.patience = max(self.deadline - seen.now, TIMING.confirm)

        def begin_turn(at_enter: Observation) -> None:
            if self._reply and len(self._reply.echoes) == 1:
                self._reply.echoes = [self.text, line.held.typed or self.text] if line.was_echoed else []
            for transcript in session.transcripts if line.before.boxed else ():
                transcript.awaited_echo = tail_of(text)
            session.input.entered_row = at_enter.scene.frame.scrolled + at_enter.scene.frame.cursor_row
            if is_last:
                session.input.begin(Turn(session, at_enter, line.before, self.text, self._reply))

        await line.submit(begin_turn, in_one_go=not is_last and not line.before.boxed)
        if is_last and not session.input.is_in_turn and not session.has_exited:  # one key was enough
            session.input.begin(Turn(session, seen, line.before, "", self._reply))

    async def _await_next_line(self, typist: Typist, number: int) -> Observation:
        """The program is not expected to come to rest between the lines of one message, only to want more."""
        session, gate = self.session, self.session.input

        def wants_more(seen: Observation) -> bool:
            question, verdict = gate.question, session.tracker.verdict
            if question and (question.options or question.secret or is_pointed(question, seen)):
                if gate.stance == "asking":
                    raise typist.failure(f"a prompt opened before line {number}, so the rest was not typed")
                return False
            if seen.kernel and seen.kernel.canonical:
                return seen.kernel.reading or (self.now and not self.collect) or gate.takes_input_unprompted(seen)
            prompted = verdict.state != "working" and seen.last_output > seen.keyboard.last_submit
            if prompted and not seen.scene.has_input_box:
                return bool(seen.scene.frame.before_cursor.strip())
            return gate.takes_input_unprompted(seen) or (
                prompted and seen.now - seen.keyboard.last_submit > 1 and gate.stance == "ready"
            )

        if not await typist.until(wants_more, self.deadline - trio.current_time()):
            raise typist.failure(f"the program was not ready for line {number} in time")
        assert session.tracker.memory.seen
        return session.tracker.memory.seen
