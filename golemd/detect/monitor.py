"""The way into `detect`: what happens to a terminal goes in, and snapshots come out. `replay` runs on it too."""

import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext

from msgspec.structs import replace

from golemd.config import DetectionSettings
from golemd.detect.case import VERSION as CASE_VERSION
from golemd.detect.case import Case, write_case
from golemd.detect.detectors import menu
from golemd.detect.evidence.memory import Memory
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.extent import Anchor
from golemd.detect.process import KernelView, Process
from golemd.detect.profiles.profile import Profile
from golemd.detect.settle.aftermath import Aftermath
from golemd.detect.settle.memo import Memo
from golemd.detect.settle.readiness import accepts_keys, judge_readiness
from golemd.detect.settle.tracker import Tracker
from golemd.detect.settle.turn import Phase, Turn
from golemd.detect.settle.weigh import Guard, consult
from golemd.detect.snapshot import Declaration, Readiness, Scene, Snapshot, Status, StatusReport, Submission
from golemd.detect.status import as_question, new_prompt
from golemd.protocol.model import Size
from golemd.terminal.frame import Frame
from golemd.terminal.screen import Effects, Screen
from golemd.timing import TIMING

_CONTEXT_HISTORY_ROWS, _CONTEXT_HISTORY_CHARACTERS = 400, 32_000


class Monitor:
    def __init__(
        self,
        screen: Screen,
        command: Process,
        new_id: Callable[[], str],
        now: float,
        status: Status | None = None,
        guard: Guard = lambda _: nullcontext(),
    ) -> None:
        """`status` is what an earlier daemon had reached. Each detector runs inside `guard`."""
        status = status or Status("working", now)
        self.last_event = self.last_look = self._unseen_since = now
        self._screen, self._guard = screen, guard
        self._memory, self._turn = Memory(command, status.since), Turn()
        self._tracker = Tracker(status, self._memory, self._turn, new_id, now)
        self._frame: Frame | None = None
        self._tall_scene: Scene | None = None
        self._aftermath, self._memo = Aftermath(), Memo()
        if status.drawing and status.drawing.anchor:
            self._memory.anchor = Anchor(status.drawing.anchor)
        self._frame_open_since = math.inf
        self.snapshot = self._capture(-math.inf, Scene(screen.frame()), None)  # of the last look, and the keys since

    def configure(self, settings: DetectionSettings, profiles: Sequence[Profile]) -> None:
        self._memory.settings, self._memory.profiles = settings, profiles

    def restore(self, reports: Mapping[str, StatusReport], *, composing: bool, declared: bool) -> None:
        """Take up what an earlier daemon knew. A `declared` status stands until the next declaration."""
        memory, status = self._memory, self._tracker.status
        for key, report in reports.items():
            memory.signals.put(replace(report, at=self.last_event), key)
        if composing:
            memory.keyboard = replace(memory.keyboard, last_key=status.since - 1)
            self.snapshot = replace(self.snapshot, keyboard=memory.keyboard)
        if declared:
            prompt = status.prompt
            self.declare(
                Declaration(status.state, as_question(prompt), prompt.id) if prompt else Declaration(status.state)
            )

    @property
    def reports(self) -> dict[str, StatusReport]:
        return dict(self._memory.signals.records)

    @property
    def last_output(self) -> float:
        return self._memory.last_output

    def output(self, data: bytes, now: float) -> Effects:
        if not self._aftermath.is_open(now):
            return self._feed(data, now)
        effects = Effects()
        for piece in self._aftermath.split(data):
            if self._aftermath.is_open(now) and self._aftermath.ends_a_frame(piece) and self._memory.seen:
                with self._guard("the menu detector"):
                    self._examine_frame(dataclasses.replace(self._memory.seen, scene=self.scene()))
            effects.extend(self._feed(piece, now))
        return effects

    def _examine_frame(self, seen: Observation) -> None:
        """Note a menu other than the answered one. Its context begins where the next look's will, at the new anchor."""
        verdict = menu.judge(seen)
        if not (verdict and verdict.question and self._aftermath.is_other(verdict.question)):
            return
        anchor = self._memory.anchor
        anew = menu.judge(dataclasses.replace(seen, anchor=anchor)) if anchor != seen.anchor else None
        self._aftermath.note((anew and anew.question) or verdict.question)

    def _feed(self, data: bytes, now: float) -> Effects:
        effects = self._screen.feed(data)
        if effects.shown:  # a program that only polls its terminal is silent
            self._frame = self._tall_scene = None
            self._note_event(now)
            self._memory.note_output(effects.shown, now)
            self._memory.signals.note_output(effects.shown, effects.signals, effects.rang, now)
            if self._frame_open_since < math.inf and b"2026l" in effects.shown:
                self._frame_open_since = math.inf
        return effects

    def input(self, data: bytes, now: float) -> list[str]:
        """Return the keys in `data`, plainly encoded. The program counts as busy until the next look."""
        self._note_event(now)
        status = self.snapshot.status
        keys = self._memory.note_input(data.decode(errors="replace"), now, status.state, in_own_menu=status.is_own_menu)
        if occurrence := self._tracker.occurrence:
            occurrence.note_keys(keys, now)
        answered = bool(occurrence and occurrence.was_answered)
        closing = occurrence.question if occurrence and answered and occurrence.question.choices else None
        self._aftermath.note_key(closing, status.since, now)
        self.snapshot = replace(
            self.snapshot, keyboard=self._memory.keyboard, is_answered=answered, readiness=Readiness.BUSY
        )
        return keys

    def withdraw_input(self, *, paste_too: bool) -> None:
        """Forget what was typed since Enter, because it has been taken back."""
        keyboard = self._memory.keyboard
        self._memory.keyboard = replace(keyboard, line="", in_paste=keyboard.in_paste and not paste_too)

    def resize(self, size: Size, now: float) -> bytes:
        """Return what to tell the program, beyond SIGWINCH."""
        self._memory.note_resize(now)
        self._tracker.note_resize()
        self._frame = self._tall_scene = None
        self._note_event(now)
        return self._screen.resize(size)

    def report(self, report: StatusReport) -> None:
        self._memory.signals.put(report)
        self._note_event(report.at)

    def declare(self, declaration: Declaration) -> None:
        self._tracker.declaration = declaration

    def begin_turn(self, message: Submission) -> None:
        self._turn.submit(message)
        self.snapshot = replace(self.snapshot, in_turn=True, readiness=Readiness.BUSY)

    def note_reply(self, has_begun: bool) -> None:
        self._turn.has_reply = has_begun

    def interrupt_turn(self) -> None:
        self._turn.interrupt()

    def next_look(self) -> float:
        """Return when to look: soon after anything happens, then more rarely, and in the end not at all."""
        if self._unseen_since < math.inf:
            drawn = self.last_event + TIMING.frame_drawn
            if self._frame_open_since < math.inf:
                closed = min(drawn, self._frame_open_since + TIMING.open_frame)
                return max(closed, self.last_look + TIMING.open_frame_gap)
            patience = TIMING.flood_look if self._screen.is_behind else TIMING.unsettled_look
            return max(min(drawn, self._unseen_since + patience), self.last_look + TIMING.look_gap)
        memory, quiet = self._memory, self.last_look - self.last_event
        probe = self.last_look + max(quiet / 4, TIMING.unsettled_look) if quiet < TIMING.quiet else math.inf
        stall = max(
            memory.last_output + memory.settings.stall_seconds,
            memory.keyboard.last_key + memory.settings.stall_typing_seconds,
        )
        timed = (at + 0.001 for at in (stall, self._tracker.verdict.lapses_at) if at >= self.last_look)
        return min(probe, self._tracker.confirm_at, *timed)

    def look(
        self,
        now: float,
        probe: Callable[[], KernelView | None],
        *,
        unread: bool = False,
        force: bool = False,
        is_routine: bool = False,
    ) -> Snapshot | None:
        """Judge the screen, or without `force` return None if it is half drawn. `unread` says that input waits.

        A routine look is one that `next_look` asked for. It may use verdicts again; any other reaches them afresh.
        """
        self.last_look = now
        if self._frame is None and self._screen.is_mid_frame and not force:
            self._frame_open_since = min(self._frame_open_since, now)
            if now - self._frame_open_since < TIMING.open_frame:
                return None
        self._unseen_since = self._frame_open_since = math.inf
        frame, self._frame = self._frame or self._screen.frame(), None  # a look that fails leaves nothing current
        memory, tracker = self._memory, self._tracker
        observed = memory.observe(now, frame, probe(), tracker.status.state, self._with_history)
        self._memo.begin_look(observed, afresh=not is_routine)
        change = tracker.look(observed, consult(observed, self._guard, self._memo))
        seen = self._capture(now, observed.scene, observed.kernel)
        seen = replace(seen, has_unread_input=unread, accepts_keys=accepts_keys(seen, memory))
        readiness = judge_readiness(seen, memory, is_confirmed=tracker.is_confirmed)
        seen = replace(seen, readiness=readiness, may_have_strayed=self._aftermath.has_strayed(seen.question))
        if change:
            seen = replace(seen, turn_work=change.turn_work, is_redrawn=change.is_redrawn)
        self._turn.follow(seen)
        self.snapshot = (
            seen if self._turn.phase is Phase.NONE else replace(seen, in_turn=True, readiness=Readiness.BUSY)
        )
        self._frame = frame
        return self.snapshot

    @property
    def is_current(self) -> bool:
        """Whether the last look saw the screen as it is now."""
        return self._frame is not None

    def has_moved_on(self, since: Snapshot) -> bool:
        """Whether input that was decided on `since` might now mean something else.

        After a pause in the output, any change to the screen counts: it may be the start of a dialog. Output that
        never pauses would then keep every key out, Ctrl-C too, so there only what bears on keys counts.
        """
        now = self.snapshot
        if not self.is_current or (since.is_steady and now.scene.frame != since.scene.frame):
            return True
        return now is not since and not now.takes_input_as(since)

    def case(self) -> str:
        """Return the screen and the evidence of the last look, for `replay`."""
        memory, seen = self._memory, self.snapshot
        observed = memory.seen or memory.observe(self.last_event, seen.scene.frame, None, seen.state, self.scene)
        findings = [f"{each.detector}: {each.state}, {each.evidence}" for each in seen.findings if each.state]
        findings.append(f"{seen.state}, decided by {seen.decided_by}")
        case = Case(CASE_VERSION, memory.export(observed), seen.state == "idle", seen.status.error, findings)
        return write_case(self._screen.size, self._screen.redraw(0), case)

    def judge_case(self, case: Case) -> Snapshot:
        """Judge the screen by the evidence of `case`. The verdict is taken for the state, with no second look."""
        self._memory.take_up(case.evidence, self._screen.frame())
        seen = self.look(case.evidence.now, lambda: case.evidence.kernel, force=True)
        assert seen
        question, is_idle = seen.verdict.question, seen.verdict.state == "idle"
        prompt = new_prompt(question, "1") if question else None
        error = (seen.verdict.error or case.error) if is_idle else None
        return replace(seen, status=Status(seen.verdict.state, seen.now, prompt, error=error))

    def scene(self) -> Scene:
        """Return the whole screen as it is now, without judging it."""
        last = self.snapshot.scene
        return last if self.is_current and not last.frame.is_pane else Scene(self._screen.frame(), last.vocabulary)

    def _with_history(self) -> Scene:
        vocabulary = (self._memory.seen.scene if self._memory.seen else self.snapshot.scene).vocabulary
        if not self._tall_scene:
            rows = self._screen.history_within(_CONTEXT_HISTORY_ROWS, _CONTEXT_HISTORY_CHARACTERS)
            self._tall_scene = Scene(self._screen.frame(rows), vocabulary)
        return self._tall_scene

    def _capture(self, now: float, scene: Scene, kernel: KernelView | None) -> Snapshot:
        memory, tracker, occurrence = self._memory, self._tracker, self._tracker.occurrence
        return Snapshot(
            now=now,
            scene=scene,
            keyboard=memory.keyboard,
            kernel=kernel,
            last_output=memory.last_output,
            last_new_text=memory.motion.last_new_text,
            last_bell=memory.signals.last_bell,
            resting_line=memory.seen.resting_line if memory.seen else None,
            report=memory.signals.foremost,
            program=memory.program,
            profile=memory.profile,
            has_had_box=memory.has_had_box,
            verdicts=tuple(tracker.verdicts.items()),
            decided_by=tracker.decided_by,
            verdict=tracker.verdict,
            status=tracker.status,
            open_question=occurrence.question if occurrence else None,
            is_answered=bool(occurrence and occurrence.was_answered),
            person_only=bool(tracker.declaration and tracker.declaration.person_only),
        )

    def _note_event(self, now: float) -> None:
        self.last_event = now
        self._unseen_since = min(self._unseen_since, now)
