"""What has happened in a session so far, as far as detectors need it."""

import math
import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from golemd.config import DetectionSettings
from golemd.detect.evidence.blink import Blink
from golemd.detect.evidence.browsing import Browsing
from golemd.detect.evidence.evidence import Evidence
from golemd.detect.evidence.habits import Habits
from golemd.detect.evidence.keyboard import Keyboard
from golemd.detect.evidence.motion import Motion
from golemd.detect.evidence.observation import Observation
from golemd.detect.evidence.signals import Signals
from golemd.detect.parse.dialog import ASKING_MARK
from golemd.detect.parse.extent import Anchor
from golemd.detect.parse.long_question import with_plain_question
from golemd.detect.parse.multiplexer import pane_of
from golemd.detect.parse.scene import Scene
from golemd.detect.process import KernelView, Process
from golemd.detect.profiles.profile import Profile, find_profile
from golemd.protocol.model import State
from golemd.protocol.text import squeeze
from golemd.terminal.frame import Frame
from golemd.timing import TIMING
from golemd.vocabulary import DEFAULT, extended

_EDITOR_STARTS = b"\x1b[?2004h"
_SEQUENCE = re.compile(rb"\x1b\[[0-?]*+[ -/]*+[@-~]|\x08")
_PROMPT_BYTES = 1024


class Memory:
    def __init__(self, command: Process, last_output: float) -> None:
        self.settings = DetectionSettings()
        self.profiles: Sequence[Profile] = ()
        self._searched_profiles: Sequence[Profile] = ()
        self.keyboard, self.signals, self.motion = Keyboard(), Signals(), Motion()
        self.started = self.last_output = last_output
        self.resized_at = self.repainted_at = -math.inf
        self.seen: Observation | None = None
        self.command = command
        self.anchor: Anchor | None = None
        self.entered_row = math.inf  # of the last Enter, counted from the top of history, if that is known
        self.prompted_at = -math.inf  # when the program last showed an empty prompt
        self.habits, self.browsed, self._blink = Habits(), Browsing(), Blink()
        self._resting_line: str | None = None
        self._rested_leader: Process | None = None
        self._boxed_leader: Process | None = None
        self._resting_rows: tuple[str, ...] = ()
        self._talks_while_reading = False
        self._lone_key_row = math.inf  # where a single key has been typed at a question, counted as `entered_row` is

    @property
    def profile(self) -> Profile | None:
        return self.seen.profile if self.seen else None

    @property
    def program(self) -> str:
        return (self.profile or self._foreground(self.seen.kernel if self.seen else None)[0]).name

    @property
    def has_seen_it_rest(self) -> bool:
        """Whether the program that is now in the foreground has ever been judged idle."""
        return self.seen is not None and self._rested_leader == self._foreground(self.seen.kernel)[0]

    @property
    def has_had_box(self) -> bool:
        """Whether the program that is now in the foreground last took its input in a box."""
        return self.seen is not None and self._boxed_leader == self._foreground(self.seen.kernel)[0]

    def note_output(self, shown: bytes | bytearray, now: float) -> None:
        if (start := shown.rfind(_EDITOR_STARTS)) >= 0:
            prompt, printed = self.habits.input_line.strip(), _SEQUENCE.sub(b"", shown[start : start + _PROMPT_BYTES])
            self.habits = replace(self.habits, is_editor_at_input=printed.strip() == prompt.encode(errors="replace"))
        elif self.habits.is_editor_at_input and b"\n" in shown:  # the program has gone on, and may work or ask
            self.habits = replace(self.habits, is_editor_at_input=False)
        self.last_output = now
        self.repainted_at = min(self.repainted_at, now)

    def note_input(self, text: str, now: float, state: State, *, in_own_menu: bool) -> list[str]:
        """Return the keys in `text`, plainly encoded."""
        if self.seen and state == "idle":
            self._resting_rows = self.seen.scene.frame.rows
        self.signals.interactive = self._talks_while_reading = False
        self.keyboard, keys = self.keyboard.after(text, now)
        self._lone_key_row = math.inf
        if self.seen and state == "blocked" and len(self.keyboard.line) == 1:
            self._lone_key_row = self.seen.scene.frame.scrolled + self.seen.scene.frame.cursor_row
        if self.seen and (state == "idle" or in_own_menu):
            self.browsed = Browsing.after(keys, self.keyboard, self.seen.scene, in_own_menu=in_own_menu)
        elif self.keyboard.last_submit == now:
            self.browsed = Browsing()
        if self.seen and self.keyboard.last_submit == now:
            frame, is_current = self.seen.scene.frame, self.seen.now >= self.last_output
            self.entered_row = frame.scrolled + frame.cursor_row if is_current else math.inf
        if is_submitted := self.keyboard.last_submit == now:
            self.habits = replace(self.habits, is_editor_at_input=False)
        # A key in a menu leaves its question open, and with it the context above that.
        may_answer = self.seen and state == "blocked" and not _has_open_menu(self.seen.scene)
        if self.seen and (may_answer or (state in ("blocked", "idle") and is_submitted)):
            self._note_anchor(self.seen, is_answer=state == "blocked")
        return keys

    def _note_anchor(self, seen: Observation, *, is_answer: bool) -> None:
        """Remember the line that is being entered, by what it showed at the last look and what was typed since."""
        shown = seen.scene.layout.caret_line()[1].removesuffix(seen.keyboard.line * is_answer).rstrip()
        typed = "" if is_answer else self.keyboard.submitted_line.removeprefix(seen.keyboard.line).strip()
        is_telling = any(map(str.isalnum, shown + typed)) and not (
            seen.scene.choices and not seen.scene.frame.cursor_visible
        )
        if shown and is_telling and not seen.scene.has_input_box:
            self.anchor = Anchor(shown, typed.rpartition("\n")[2][-40:])

    def note_resize(self, now: float) -> None:
        self.resized_at, self.repainted_at = now, math.inf

    def note_rest(self, frame: Frame, input_line: str = "", *, is_confirmed: bool = True) -> None:
        habits = self.habits
        self.habits = replace(
            habits, input_line=input_line or habits.input_line, has_rested=habits.has_rested or is_confirmed
        )
        self._rested_leader = self._foreground(self.seen.kernel if self.seen else None)[0]
        if self.seen and (field := self.seen.scene.field):
            self._boxed_leader = self._rested_leader if field.boxed else None
            if not field.text:
                self.prompted_at = self.seen.now
            if not field.boxed and not self.seen.scene.has_agent_prompt:  # a shell, perhaps behind a relay
                self.habits = Habits()
        if not self.keyboard.is_composing:
            self._resting_line = frame.before_cursor

    def observe(
        self, now: float, frame: Frame, kernel: KernelView | None, state: State, with_history: Callable[[], Scene]
    ) -> Observation:
        before, front = self.seen, self._foreground(kernel)
        pane, window = self._pane(frame, kernel)
        frame = self._blink.restore(pane, now, max(self.keyboard.last_key, self.motion.last_new_text))
        if before:
            self._compare(before, frame, kernel, state)
        elif state == "idle" and self._resting_line is None:  # an earlier daemon found it so
            self.note_rest(frame)
        self.signals.note_frame(frame)
        self.motion.note(window, now, self.keyboard.last_key, self.resized_at)  # work in any pane counts
        known = before and front == self._foreground(before.kernel) and before.profile in self.profiles
        known = known or (before and kernel == before.kernel and self.profiles is self._searched_profiles)
        profile = self.profile if known else self._find_profile(front, kernel)
        self._searched_profiles = self.profiles
        scene = Scene(frame, extended(profile.vocabulary) if profile else DEFAULT)
        scene = before.scene if before and before.scene == scene else scene
        self._forget_taken_key(scene, kernel)
        if (caret := scene.layout.drawn_caret) and caret != frame.blinked_caret:
            self._blink.note(caret, frame, now)
        if not before and state == "idle" and not scene.field and not self.keyboard.is_composing:
            self.habits = replace(self.habits, input_line=self.habits.input_line or scene.layout.caret_line()[1])
        self.seen = Observation(
            now,
            scene,
            kernel,
            self.keyboard,
            self.motion,
            self.signals,
            profile,
            self.settings,
            self.last_output,
            self._talks_while_reading,
            self._resting_line,
            self._resting_rows,
            self.anchor,
            self.entered_row,
            self.habits,
            with_history,
        )
        return self.seen

    def _forget_taken_key(self, scene: Scene, kernel: KernelView | None) -> None:
        """Forget a key that was a whole answer, once the program asks further down. It would pass for a draft there."""
        if self._lone_key_row == math.inf or (kernel and kernel.canonical):
            return
        start, line = scene.layout.caret_line()
        # Behind a relay, the key may still wait in a line that is read whole, unless a library has the keyboard.
        is_raw = (kernel and not kernel.is_relay) or ASKING_MARK(scene.vocabulary).match(scene.layout.rows[start].raw)
        is_further = scene.frame.scrolled + start > self._lone_key_row and line.strip()
        if is_raw and is_further and not line.endswith(" " + self.keyboard.line):
            self.keyboard, self._lone_key_row = replace(self.keyboard, line=""), math.inf

    def export(self, seen: Observation) -> Evidence:
        """Return the evidence behind that look, with no text that is not on its screen or in a report."""
        rows, kernel = seen.scene.frame.rows, seen.kernel
        shown = squeeze("".join(rows))

        def if_shown(text: str) -> str:
            return text if squeeze(text) in shown else "***"

        keys, asked = self.keyboard, self.habits.asked
        return Evidence(
            now=seen.now,
            command=self.command.without_arguments(),
            kernel=kernel and kernel.without_arguments(),
            keyboard=replace(keys, line=if_shown(keys.line), submitted_line=if_shown(keys.submitted_line)),
            signals=self.signals,
            motion=self.motion.without_text_of_the_past(),
            browsed=self.browsed,
            habits=replace(
                self.habits,
                asked=asked and replace(asked, line=if_shown(asked.line)),
                input_line=if_shown(self.habits.input_line),
            ),
            caret=seen.scene.frame.blinked_caret,
            last_output=self.last_output,
            talks_while_reading=self._talks_while_reading,
            resting_line=self._resting_line and if_shown(self._resting_line),
            resting_rows=tuple(row if row in rows else "" for row in self._resting_rows),
        )

    def take_up(self, evidence: Evidence, frame: Frame) -> None:
        """Continue from `evidence`, which was exported at this frame."""
        self.keyboard, self.signals, self.motion = evidence.keyboard, evidence.signals, evidence.motion
        self.browsed, self.habits, self.last_output = evidence.browsed, evidence.habits, evidence.last_output
        self._resting_line, self._resting_rows = evidence.resting_line, evidence.resting_rows
        self._talks_while_reading = evidence.talks_while_reading
        frame, window = self._pane(frame, evidence.kernel)
        self.motion.start_from(window)
        if evidence.caret:
            self._blink.note(evidence.caret, frame, evidence.now)

    def _pane(self, frame: Frame, kernel: KernelView | None) -> tuple[Frame, Frame]:
        pane, window = pane_of(frame, is_multiplexer=any(each.is_multiplexer for each in self._foreground(kernel)))
        return with_plain_question(pane), window

    def _find_profile(self, front: tuple[Process, ...], kernel: KernelView | None) -> Profile | None:
        """A launcher may have put a program of any name in its own place, so the command that was started counts."""
        is_launched = kernel and kernel.is_first_job and not any(process.is_interactive_shell for process in front)
        return find_profile(self.profiles, (*front, self.command) if is_launched else front)

    def _foreground(self, kernel: KernelView | None) -> tuple[Process, ...]:
        return kernel.foreground if kernel and kernel.foreground else (self.command,)

    def _compare(self, before: Observation, frame: Frame, kernel: KernelView | None, state: State) -> None:
        leader = self._foreground(kernel)[0]
        replaced = leader != self._foreground(before.kernel)[0]
        if replaced:  # its line editor may have started before this look
            self.habits = Habits(is_editor_at_input=self.habits.is_editor_at_input and not self.habits.input_line)
        if replaced and leader.is_interactive_shell:
            self.signals.forget(before=before.now)
        if replaced or not (kernel and kernel.reading):
            self._talks_while_reading = False
        elif state == "blocked" and before.is_blocked_in_read:
            unprovoked = max(self.keyboard.last_key, self.resized_at) + TIMING.key_reaction < before.now
            self._talks_while_reading |= unprovoked and frame.rows != before.scene.frame.rows


def _has_open_menu(scene: Scene) -> bool:
    """Whether options with a highlight stand at or under the cursor."""
    return any(each.highlighted is not None and each.last_row >= scene.frame.cursor_row for each in scene.choices)
