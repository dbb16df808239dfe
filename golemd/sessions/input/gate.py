"""One session's input: whose turn it is to type, and whether the program is ready for it."""

import math
from typing import TYPE_CHECKING, Literal

import trio

from golemd.detect.detectors.question import asks
from golemd.detect.detectors.verdict import Question
from golemd.detect.evidence.observation import Observation
from golemd.protocol.model import State
from golemd.sessions.input.composer import Composer, draft_in, squeeze
from golemd.sessions.input.turn import Turn
from golemd.timing import TIMING

if TYPE_CHECKING:
    from golemd.sessions.input.origin import Origin
    from golemd.sessions.input.typist import Typist
    from golemd.sessions.session import Session

Stance = Literal["ready", "asking", "busy"]
_NO_SIGN_OF_WORK = ("nobody", "stall", "kernel")


class Gate:
    def __init__(self, session: "Session") -> None:
        self.senders = trio.StrictFIFOLock()  # held from before a send waits for the program until it has typed
        self.lock = trio.StrictFIFOLock()  # held while anything types
        self.typist: Typist | None = None
        self.turn: Turn | None = None  # of the last message that was sent
        self.last_message = ""  # until a person types
        self.left_behind: Composer | None = None  # text that was typed and that an Enter did not take
        self.entered_row = math.inf  # where the last message was submitted, counted from the top of history
        self._last_rest = -math.inf
        self.last_person_key = self.last_interrupt = self._last_agent_key = -math.inf
        self._session = session
        self._open_turns: list[Turn] = []

    @property
    def question(self) -> Question | None:
        """What was being asked at the last look, confirmed or not. Mere silence asks nothing."""
        tracker = self._session.tracker
        question = tracker.verdict.question
        return None if question and tracker.decided_by == "stall" and not asks(question.text) else question

    @property
    def stance(self) -> Stance:
        """As of the last look. A state that is about to change counts as busy."""
        session, tracker = self._session, self._session.tracker
        if not (seen := tracker.memory.seen):
            return "busy"
        if self.question:
            occurrence = tracker.occurrence if tracker.confirm_at == math.inf else None
            if occurrence and occurrence.was_answered:  # the program is slow to show it, or ignored the key
                return (
                    "asking"
                    if seen.is_listening and seen.now - seen.keyboard.last_key > TIMING.silent_ready
                    else "busy"
                )
            return "asking" if occurrence else "busy"
        if session.state == tracker.verdict.state == "idle":
            return "ready"
        silence = seen.now - max(seen.last_output, seen.keyboard.last_submit, tracker.memory.started)
        needed = TIMING.asleep_ready if seen.kernel and seen.kernel.sleeping else TIMING.silent_ready
        return "ready" if silence >= needed and self.takes_input_unprompted(seen) else "busy"

    @property
    def wants_a_message(self) -> bool:
        """A program that reads line after line, with no prompt of its own, reads as blocked and yet asks nothing."""
        question, seen = self.question, self._session.tracker.memory.seen
        if not question or not seen:
            return not self._session.has_exited
        return not (question.options or question.secret or question.line.strip() or is_pointed(question, seen))

    @property
    def is_in_turn(self) -> bool:
        return self.turn is not None and not self.turn.is_over

    @property
    def is_awaited(self) -> bool:
        """A program is waiting for this turn, so its end is no news to the user."""
        return self.is_in_turn and self.turn is not None and self.turn.is_awaited

    @property
    def settled_state(self) -> State:
        """The session's state, except that a message in hand or an answer just given counts as work."""
        session, occurrence = self._session, self._session.tracker.occurrence
        answered = occurrence is not None and occurrence.was_answered and self.stance == "busy"
        return "working" if not session.has_exited and (self.is_in_turn or answered) else session.state

    @property
    def is_at_rest(self) -> bool:
        return self._session.has_exited or not (self.stance == "busy" or self.is_in_turn or self.typist)

    def takes_input_unprompted(self, seen: Observation) -> bool:
        """It never reads as idle, and yet it accepts keys and shows no sign of work."""
        tracker, kernel = self._session.tracker, seen.kernel
        if not kernel or tracker.decided_by not in _NO_SIGN_OF_WORK or seen.profile:
            return False
        if tracker.memory.has_seen_it_rest:
            return self._has_printed_past_its_prompt(seen)
        return not kernel.canonical or kernel.reading or (kernel.selecting and not tracker.status.has_rested)

    def _has_printed_past_its_prompt(self, seen: Observation) -> bool:
        """A REPL does not draw its prompt again after output from a timer or a thread."""
        kernel, frame, prompt = seen.kernel, seen.scene.frame, (seen.resting_line or "").strip()
        if not (kernel and seen.is_listening and any(process.is_repl for process in kernel.foreground)):
            return False
        later_rows = (row for y, row in enumerate(frame.rows, frame.scrolled) if y > self.entered_row)
        was_prompted = bool(prompt) and any(row.startswith(prompt) for row in later_rows)
        return was_prompted or self._last_rest > seen.keyboard.last_submit

    def begin(self, turn: Turn) -> None:
        self.turn = turn
        self._open_turns.append(turn)

    def update(self) -> None:
        """After each look, and after the exit."""
        seen = self._session.tracker.memory.seen
        if seen and self._session.tracker.verdict.state == "idle" and seen.scene.field and not seen.scene.field.text:
            self._last_rest = seen.now
        for turn in self._open_turns:
            if self._session.has_exited:
                turn.end()
            elif seen and not (self.typist and turn is self.turn):
                turn.update(seen)
        self._open_turns = [turn for turn in self._open_turns if not turn.is_over]

    def yield_to_person(self) -> None:
        """Before a key from an attached terminal is written."""
        self.last_person_key, self.last_message, self.entered_row = trio.current_time(), "", math.inf
        if self.typist:
            self.typist.abort()

    def note_author(self, origin: "Origin") -> None:
        """Before keys are written to a worker. An agent's keys count until a person starts on an empty prompt."""
        session, seen = self._session, self._session.tracker.memory.seen
        typed = session.record.agent_typed
        if origin.agent:
            typed, self._last_agent_key = True, trio.current_time()
        elif typed and seen and session.state == "idle" and seen.now > self._last_agent_key + TIMING.agent_echo:
            typed = bool(draft_in(seen) or (session.pty and session.pty.unread_bytes))
        if typed != session.record.agent_typed:
            session.record.agent_typed = typed
            session.save()


def is_pointed(question: Question, seen: Observation) -> bool:
    """As opposed to a program that just reads line after line."""
    on_its_own_line = question.layout != "line" or bool(question.line.strip()) or seen.keyboard.last_submit == -math.inf
    echoed = squeeze(seen.keyboard.submitted_line)[-20:]
    repeats_input = bool(echoed) and squeeze(question.text).endswith(echoed)
    return question.layout in ("field", "unknown") or (asks(question.text) and (on_its_own_line or not repeats_input))
