"""From verdicts to states that do not flap, and when to look next.

A verdict becomes the state only once a second look, a moment later, agrees with it. That is what keeps a
half-drawn frame from being judged where the program does not mark its frames.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from golemd.config import DetectionSettings
from golemd.detect.detectors.report import UNNAMED_ERROR
from golemd.detect.failure import find_failure
from golemd.detect.keyboard import Keyboard
from golemd.detect.motion import Motion
from golemd.detect.observation import Observation
from golemd.detect.occurrence import Occurrence
from golemd.detect.process import KernelView, Process
from golemd.detect.profile import Profile, find_profile
from golemd.detect.scene import Scene
from golemd.detect.signals import Signals
from golemd.detect.status import Change, Status, as_question, new_prompt
from golemd.detect.verdict import Verdict
from golemd.detect.weigh import Verdicts, consult, weigh
from golemd.terminal.frame import Frame

_REPAINT_SECONDS = 0.5  # after a resize, from the program's first output
_NO_REPAINT_SECONDS = 2.0
_OWN_DOING_SECONDS = 3.0  # a turn that ends this soon after Esc or Ctrl-C was ended by the user
_QUICK_TURN_SECONDS = 5.0
_ERROR_DRAWN_SECONDS = 0.5
_NO_VERDICT = Verdict("working", "no detector has a verdict", firm=False)


@dataclass
class _Candidate:
    key: tuple[str, str]
    since: float
    due: float


class Tracker:
    def __init__(self, status: Status, command: Process, new_id: Callable[[], str], now: float) -> None:
        """A `status` from before `now` is one that an earlier daemon had reached."""
        self.status = status
        self.settings = DetectionSettings()
        self.profiles: Sequence[Profile] = ()
        self.keyboard, self.signals, self.motion = Keyboard(), Signals(), Motion()
        self.last_output = status.since
        self.seen: Observation | None = None
        self.verdicts: Verdicts = {}
        self.decided_by = "nobody yet"
        self.occurrence = Occurrence(as_question(status.prompt), restored=True) if status.prompt else None
        self._command = command
        self._new_id = new_id
        self._candidate: _Candidate | None = None
        self._answered: Occurrence | None = None
        self._rows_at_submit: tuple[str, ...] = ()
        self._resized_at = self._repainted_at = -math.inf
        self._resting_line: str | None = None
        self._last_look = now
        self._restored_until = now + _NO_REPAINT_SECONDS if status.since < now and status.state == "working" else now
        self._talks_while_reading = False
        self._shown_work = 0.0  # seconds of this spell of work with evidence for it
        self._failure_checked = -math.inf

    @property
    def confirm_at(self) -> float:
        """When a verdict that differs from the state wants its second look."""
        return self._candidate.due if self._candidate else math.inf

    @property
    def program(self) -> str:
        if self.seen and self.seen.profile:
            return self.seen.profile.name
        return (
            self.seen.kernel.foreground[0]
            if self.seen and self.seen.kernel and self.seen.kernel.foreground
            else self._command
        ).name

    def note_output(self, now: float) -> None:
        self.last_output = now
        self._repainted_at = min(self._repainted_at, now)

    def note_input(self, text: str, now: float) -> None:
        keys = self.keyboard.note(text, now)
        if self.seen and self.status.state == "idle":
            self._rows_at_submit = self.seen.scene.frame.rows
        self.signals.interactive = self._talks_while_reading = False
        if self.occurrence:
            self.occurrence.note_keys(keys, now)

    def note_resize(self, now: float) -> None:
        self._resized_at, self._repainted_at, self._candidate = now, math.inf, None
        if self.occurrence:
            self.occurrence.note_resize()

    def look(self, now: float, frame: Frame, kernel: KernelView | None) -> Change | None:
        seen = self._observe(now, frame, kernel)
        self.verdicts = consult(seen)
        self._strike_out_answered_menu(seen)
        self.decided_by, verdict = self._decide(seen)
        if (
            self.status.state == "working"
            and self.decided_by in ("activity", "report", "profile")
            and verdict.state == "working"
        ):
            self._shown_work += now - self._last_look
        self._last_look = now
        if verdict.state == "idle" and not self.keyboard.is_composing:
            self._resting_line = frame.before_cursor
        if self._agrees(verdict, seen):
            self._candidate = None
            return self._quick_failure(verdict, seen)
        key = (verdict.state, verdict.question.content if verdict.question else "")
        if not self._candidate or self._candidate.key != key:
            self._candidate = _Candidate(key, now, now + self._doubt(verdict, seen))
        if now < self._candidate.due:
            return None
        return self._adopt(verdict, seen, self._candidate.since)

    def _observe(self, now: float, frame: Frame, kernel: KernelView | None) -> Observation:
        before = self.seen
        scene = before.scene if before and before.scene.frame == frame else Scene(frame)
        front = kernel.foreground if kernel and kernel.foreground else (self._command,)
        was_front = before.kernel.foreground if before and before.kernel else ()
        if was_front and front[0] != was_front[0] and front[0].is_interactive_shell:
            self.signals.forget(before=self._last_look)
        profile = before.profile if before and front == was_front and before.profile in self.profiles else None
        if before is None and self.status.state == "idle":
            self._resting_line = frame.before_cursor
        if not (kernel and kernel.reading) or front[:1] != was_front[:1]:
            self._talks_while_reading = False
        elif before and before.stopped_reading and self.keyboard.last_key < before.now - 1:
            self._talks_while_reading |= frame.rows != before.scene.frame.rows and self._resized_at < before.now - 1
        self.signals.note_frame(frame)
        self.motion.note(frame, now, self.keyboard.last_key, self._resized_at)
        self.seen = Observation(
            now,
            scene,
            kernel,
            self.keyboard,
            self.motion,
            self.signals,
            profile or find_profile(self.profiles, front),
            self.settings,
            self.last_output,
            self._talks_while_reading,
            self._resting_line,
        )
        return self.seen

    def _strike_out_answered_menu(self, seen: Observation) -> None:
        menu = self.verdicts["menu"]
        if self.occurrence and self.occurrence.answered_at < math.inf:
            self._answered = self.occurrence
        if menu and menu.question and self._answered and self._answered.is_left_behind(menu.question, seen):
            self.verdicts["menu"] = None
        elif menu:
            self._answered = None

    def _decide(self, seen: Observation) -> tuple[str, Verdict]:
        """What `weigh` picks, except where the past says that nothing can have changed."""
        name, verdict = weigh(self.verdicts) or ("nobody", _NO_VERDICT)
        state, occurrence = self.status.state, self.occurrence
        standing = Verdict(state, "", occurrence.question if occurrence else None)
        repainting = seen.now < min(self._repainted_at + _REPAINT_SECONDS, self._resized_at + _NO_REPAINT_SECONDS)
        if repainting and self.keyboard.last_key < self._resized_at:
            return "the last verdict, until the program has repainted", standing
        if seen.now < self._restored_until and name == "input box":
            return "the last verdict, until a spinner could have shown", standing
        if occurrence and occurrence.is_being_answered(seen):
            return "the last verdict, while the answer is typed", standing
        if occurrence and occurrence.is_reflowing and name in ("nobody", "stall", "handover"):
            return "the last verdict, since only the window has changed", standing
        if state == "idle" and self.keyboard.last_submit < self.status.since:
            browsing = self.keyboard.last_key > max(self.status.since, self.motion.last_new_text - _NO_REPAINT_SECONDS)
            drafted = verdict.question and verdict.question.layout == "line" and not verdict.firm and self.keyboard.line
            if name == "nobody" or drafted or (name == "stall" and browsing):
                return "the last verdict, since nothing was submitted", standing
        return name, verdict

    def _agrees(self, verdict: Verdict, seen: Observation) -> bool:
        if self.occurrence is None:
            return verdict.state == self.status.state
        if verdict.question is self.occurrence.question:
            return True
        if verdict.question is None:
            self.occurrence.note_absent()
            return False
        return self.occurrence.continues_as(verdict.question, seen)

    def _doubt(self, verdict: Verdict, seen: Observation) -> float:
        """How long a verdict has to hold."""
        exact = self.decided_by in ("kernel", "report") and verdict.firm
        prompted = seen.now - self.keyboard.last_key < 1
        if verdict.state == "blocked":
            if not verdict.question or verdict.question.layout != "unknown":
                return 0.12
            # A report tends to come ahead of its dialog, which says more, and may wait for the input box to go.
            report = self.signals.foremost
            return 1.5 if seen.scene.field and seen.scene.field.boxed and not (report and report.message) else 0.35
        if exact:
            return 0.3 if verdict.error else 0.12
        if self.status.state == "blocked":
            return 0.15 if prompted and verdict.state == "working" else 0.7
        if verdict.state == "idle":
            field = seen.scene.field
            return 0.8 if field is None or field.boxed else 0.25  # a box stays up between the steps of a turn
        return 0.12 if verdict.firm or prompted else 0.4

    def _adopt(self, verdict: Verdict, seen: Observation, since: float) -> Change:
        before, self._candidate = self.status, None
        spell = since - before.since if before.has_rested else self._shown_work
        worked = before.worked + (spell if before.state == "working" else 0)
        self._shown_work = 0
        self.occurrence = Occurrence(verdict.question) if verdict.question else None
        if verdict.state != "idle":
            prompt = new_prompt(verdict.question, self._new_id) if verdict.question else None
            self.status = Status(verdict.state, since, prompt, before.has_rested, worked)
            return Change(self.status)
        had_turn = before.has_rested or worked > 0
        by_user = since - self.keyboard.last_stop < _OWN_DOING_SECONDS
        error = self._failure(verdict, seen) if had_turn and not by_user else None
        self._failure_checked = seen.now if error or by_user else self._failure_checked
        self.status = Status("idle", since, has_rested=True, error=error)
        return Change(self.status, worked if had_turn and not by_user else None)

    def _quick_failure(self, verdict: Verdict, seen: Observation) -> Change | None:
        """A turn can fail too fast to be seen working, and its error can be drawn just after it ends."""
        submitted = self.keyboard.last_submit
        if self.status.state != "idle" or self._failure_checked >= max(submitted, self._reported_at(verdict)):
            return None
        recent = seen.now - submitted < _QUICK_TURN_SECONDS and not self.keyboard.is_composing
        settled = seen.now - max(submitted, self._reported_at(verdict)) > _ERROR_DRAWN_SECONDS
        if not (settled and (recent or verdict.error) and (error := self._failure(verdict, seen))):
            return None
        self._failure_checked = seen.now
        self.status = replace(self.status, error=error)
        return Change(self.status, 0)

    def _reported_at(self, verdict: Verdict) -> float:
        return self.signals.foremost.at if verdict.error and self.signals.foremost else -math.inf

    def _failure(self, verdict: Verdict, seen: Observation) -> str | None:
        """A shell's commands print errors all day; only an agent's screen is searched."""
        field = seen.scene.field
        is_agent = seen.profile or (field and field.boxed) or verdict.error
        on_screen = find_failure(seen.scene, seen.profile, self._rows_at_submit) if is_agent else None
        return on_screen or verdict.error if verdict.error in (None, UNNAMED_ERROR) else verdict.error
