"""Turns: how much work was in one, and whether it ended by itself, by the user's key or in an error."""

import math

from msgspec.structs import replace

from golemd.detect.detectors.failure import find_failure
from golemd.detect.detectors.report import UNNAMED_ERROR
from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.settle.status import Change, Status
from golemd.protocol.model import Prompt
from golemd.timing import TIMING


class Turns:
    def __init__(self) -> None:
        self.shown_work = 0.0  # seconds with evidence of work: all that counts before the first rest
        self._failure_checked = -math.inf

    def advance(
        self, before: Status, verdict: Verdict, prompt: Prompt | None, seen: Observation, since: float
    ) -> Change:
        """The change to the verdict's state, which has held from `since`."""
        spell = since - before.since if before.has_rested else self.shown_work
        worked = before.worked + (spell if before.state == "working" else 0)
        self.shown_work = 0
        if verdict.state != "idle":
            return Change(Status(verdict.state, since, prompt, before.has_rested, worked))
        by_user = since - seen.keyboard.last_stop < TIMING.interrupted
        ended_by_itself = (before.has_rested or worked > 0) and not by_user
        error = _failure(verdict, seen) if ended_by_itself else None
        if error or by_user:
            self._failure_checked = seen.now
        return Change(Status("idle", since, has_rested=True, error=error), worked if ended_by_itself else None)

    def late_failure(self, status: Status, verdict: Verdict, seen: Observation) -> Change | None:
        """A turn can fail too fast to be seen working, and its error can be drawn just after it ends."""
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
    """A shell's commands print errors all day; only an agent's screen is searched."""
    if verdict.error not in (None, UNNAMED_ERROR):
        return verdict.error
    is_agent = seen.profile or seen.scene.has_input_box or verdict.error
    return (find_failure(seen.scene, seen.profile, seen.resting_rows) if is_agent else None) or verdict.error
