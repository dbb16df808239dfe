"""When a turn is over, however short it was and whoever began it. There is no I/O and no clock.

A turn opens at a key that submits and answers no prompt, or when the program leaves `idle`. It is over when it is
idle and no sender has it in hand. One that never left `idle` is over once the screen has stood still, and for an
agent only when a reply shows or is overdue.
"""

import math
from collections.abc import Callable

from msgspec.structs import replace

from golemd.detect.snapshot import Decider, Readiness, Snapshot
from golemd.store.record import OpenTurn
from golemd.timing import TIMING


class Turns:
    def __init__(self, turn: OpenTurn | None, seen: Snapshot, rested_at: float) -> None:
        """`turn` is what an earlier daemon left open. Times of day are arguments; a snapshot has the monitor's."""
        self.turn = turn
        self._state, self._rested_at = seen.state, rested_at
        self._submitted, self._is_due = -math.inf, False

    def submit(self, at: float, seen: Snapshot, *, is_message: bool, joins: bool) -> None:
        """Note an Enter. With `joins` it is part of the open turn. An agent's /command is no message."""
        turn = self.turn if joins and self.turn else OpenTurn(at)
        self.turn = replace(turn, is_asked=turn.is_asked or is_message)
        self._submitted, self._is_due = max(seen.now, seen.keyboard.last_submit), False

    def follow(
        self, seen: Snapshot, at: float, *, is_typing: bool, was_sent: bool, awaits_reply: Callable[[], bool]
    ) -> OpenTurn | None:
        """Move on after a look, and return the turn if it is over. With `was_sent`, the monitor follows its message."""
        came_to_rest, self._state = self._state != "idle" == seen.state, seen.state
        if not (turn := self.turn or (OpenTurn(self._rested_at) if seen.state != "idle" else None)):
            return None
        if seen.state == "blocked" and not (turn.had_prompt or seen.status.is_own_menu):
            turn = replace(turn, had_prompt=True)
        if seen.turn_work is not None:
            turn = replace(turn, worked=turn.worked + seen.turn_work, was_stopped=False)
        elif came_to_rest or (seen.state == "idle" and not turn.worked):
            by_worker = came_to_rest and seen.decided_by is Decider.WORKER
            turn = replace(turn, was_stopped=turn.was_stopped or by_worker or seen.keyboard.last_stop > self._submitted)
        self.turn, self._is_due = turn, self._is_due or came_to_rest or was_sent
        if seen.state != "idle" or seen.in_turn or is_typing:
            return None
        return self.close(at) if self._is_due or self._has_passed_unseen(turn, seen, awaits_reply) else None

    def close(self, at: float) -> OpenTurn | None:
        turn, self.turn, self._rested_at, self._is_due = self.turn, None, at, False
        return turn

    def _has_passed_unseen(self, turn: OpenTurn, seen: Snapshot, awaits_reply: Callable[[], bool]) -> bool:
        steady = TIMING.box_steady if seen.composer.boxed or seen.profile else TIMING.line_steady
        if seen.readiness is not Readiness.READY or seen.now - max(seen.last_new_text, self._submitted) < steady:
            return False
        is_overdue = seen.now - self._submitted > TIMING.reply_start
        return is_overdue or turn.was_stopped or not turn.is_asked or not awaits_reply()
