"""The turn machine: when a turn is over, how much work was in it, and how it ended.

A turn runs from one `idle` status to the next, and time spent `blocked` is not work. The status alone cannot
tell a sender that its message has been dealt with: it is still `idle` just after Enter, and stays so through a
turn that is very short or starts late. So a message moves through phases:

    NONE       --submit-->                                         SUBMITTED
    SUBMITTED  --the program visibly works, or is interrupted-->   STARTED
    SUBMITTED  --it is ready, and has replied or is overdue-->     NONE
    STARTED    --it is ready-->                                    NONE
    either     --it asks something new-->                          NONE

A program that owes no reply, such as a shell, starts in STARTED. A second message joins the turn of the first.
"""

import math
from enum import Enum, auto

from msgspec.structs import replace

from golemd.detect.detectors.failure import find_failure, is_from_service
from golemd.detect.detectors.report import UNNAMED_ERROR
from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.snapshot import Decider, Readiness, Snapshot, Submission
from golemd.detect.status import Change, Declaration, Status
from golemd.protocol.model import Prompt
from golemd.timing import TIMING


class Phase(Enum):
    NONE = auto()
    SUBMITTED = auto()
    STARTED = auto()


class Turn:
    def __init__(self) -> None:
        self.phase = Phase.NONE
        self.shown_work = 0.0  # seconds with evidence of work: all that counts before the first rest
        self.has_reply = False  # as the sender sees it, who knows what is only an echo
        self._message: Submission | None = None
        self._last_busy = self._failure_checked = -math.inf
        self._rows_at_start: set[str] = set()  # above the input box, when the program last left its rest

    def submit(self, message: Submission) -> None:
        self._message, self._last_busy, self.has_reply = message, message.at_enter.now, False
        self.phase = Phase.SUBMITTED if message.owes_reply else Phase.STARTED

    def interrupt(self) -> None:
        """Expect no reply any more."""
        if self.phase is Phase.SUBMITTED:
            self.phase = Phase.STARTED

    def follow(self, seen: Snapshot) -> None:
        """Move the message on. `seen` has the readiness of the program alone, as if there were no message."""
        if not self._message:
            return
        if seen.readiness is Readiness.BUSY or seen.has_unread_input:
            self._last_busy = seen.now
            self.phase = Phase.STARTED if seen.shows_work else self.phase
        elif self._is_dealt_with(self._message, seen):
            self.phase, self._message = Phase.NONE, None

    def _is_dealt_with(self, message: Submission, seen: Snapshot) -> bool:
        before = message.at_enter
        if seen.readiness is Readiness.ASKING:
            return seen.prompt_id != before.prompt_id or seen.now - before.now > TIMING.command_start
        if seen.decided_by is Decider.WORKER:
            return True
        overdue = seen.now - self._last_busy > (TIMING.command_start if message.is_command else TIMING.reply_start)
        if before.is_listening and not seen.is_listening and not overdue:
            return False
        if seen.state != "idle" or (seen.decided_by is Decider.KERNEL and seen.verdict.firm):
            return True
        steady_for = seen.now - max(seen.last_new_text, self._last_busy)
        if not message.owes_reply:
            return steady_for >= TIMING.line_steady
        if seen.status.since <= before.now and steady_for < TIMING.box_steady:
            return False
        looks_the_same = message.is_repeat and _rows_above_box(before) == _rows_above_box(seen)
        return self.phase is Phase.STARTED or overdue or looks_the_same or self.has_reply

    def advance(
        self,
        before: Status,
        verdict: Verdict,
        prompt: Prompt | None,
        seen: Observation,
        since: float,
        declared: Declaration | None = None,
        *,
        has_lapsed: bool = False,
    ) -> Change:
        """Return the change to the verdict's state, which has held from `since`.

        With `has_lapsed`, only a stale signal kept the state up, and the work ended when the screen went still.
        """
        spell = since - before.since if before.has_rested or declared else self.shown_work
        if has_lapsed:
            spell = min(spell, max(seen.motion.last_growth - before.since, 0))
        worked = before.worked + (spell if before.state == "working" else 0)
        self.shown_work = 0
        if verdict.state != "idle":
            if before.state == "idle":
                self._rows_at_start = {*_rows_above_box(seen)} if seen.scene.has_input_box else set()
            drawing = verdict.question.drawing if verdict.question else None
            return Change(Status(verdict.state, since, prompt, before.has_rested, worked, drawing=drawing))
        by_user = declared.interrupted if declared else since - seen.keyboard.last_stop < TIMING.interrupted
        by_user |= before.is_own_menu
        ended_by_itself = (worked > 0 or (before.has_rested and not has_lapsed)) and not by_user
        error = declared.error if declared else _failure(verdict, seen) if ended_by_itself else None
        if not (declared or error) and self._has_only_started_up(seen):
            ended_by_itself = False
        if error or by_user:
            self._failure_checked = seen.now
        return Change(Status("idle", since, has_rested=True, error=error), worked if ended_by_itself else None)

    def _has_only_started_up(self, seen: Observation) -> bool:
        """Whether the program has worked behind its input box before any key, and has nothing to show for it."""
        is_untouched = seen.keyboard.last_key == -math.inf
        return is_untouched and bool(self._rows_at_start) and self._rows_at_start >= {*_rows_above_box(seen)}

    def late_failure(self, status: Status, verdict: Verdict, seen: Observation) -> Change | None:
        """Find the error of a turn that failed too fast to be seen working, or that was drawn after its end."""
        submitted, report = seen.keyboard.last_submit, seen.signals.foremost
        latest = max(submitted, report.at if verdict.error and report else -math.inf)
        if status.state != "idle" or self._failure_checked >= latest or seen.now - latest < TIMING.error_drawn:
            return None
        recent = seen.now - submitted < TIMING.quick_turn and not seen.keyboard.is_composing
        if not (error := _failure(verdict, seen) if recent or verdict.error else None):
            return None
        self._failure_checked = seen.now
        return Change(replace(status, error=error), 0)


def _failure(verdict: Verdict, seen: Observation) -> str | None:
    """Return the turn's error. A shell's commands print errors all day, so only an agent's screen is searched.

    At the prompt of a program that may be no agent, only a usage limit or a failed request counts.
    """
    if verdict.error not in (None, UNNAMED_ERROR):
        return verdict.error
    front = seen.kernel.foreground if seen.kernel else ()
    has_prompt = seen.scene.has_agent_prompt
    is_own_program = bool(front) and not any(each.is_repl or each.is_interactive_shell for each in front)
    is_chat = is_own_program and has_prompt and not seen.is_relayed
    is_agent = seen.profile or seen.scene.has_input_box or verdict.error or verdict.input_line or is_chat
    if not (is_agent or (is_own_program and (has_prompt or not seen.is_relayed))):
        return None
    found = find_failure(seen.scene, seen.profile, seen.resting_rows)
    counts = found and (is_agent or is_from_service(found, seen.scene.vocabulary))
    return found if counts else verdict.error


def _rows_above_box(seen: Snapshot | Observation) -> tuple[str, ...]:
    return seen.scene.frame.rows[: seen.scene.field.first_row if seen.scene.field else None]
