"""How the screen has been changing: spinners, running timers, a spinning title, text that streams in.

A row animates when it keeps its letters while its other characters change. That holds in any language, and
follows the row as the screen scrolls. A blinking cursor or mark has only two forms, and is no animation.
"""

import math
import re
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct, field

from golemd.terminal.frame import Frame
from golemd.timing import TIMING
from golemd.vocabulary import DEFAULT, pattern

_NOT_LETTERS = re.compile(r"[\W\d_]+")
_NUMBER = re.compile(r"\d+")
_TIME_OF_DAY = pattern(r"\b(?:0?[1-9]|1\d|2[0-3]):[0-5]\d:[0-5]\d\b|\b\d{1,2}:\d\d(?::\d\d)? ?(?i:{day_halves})\b")
_TIME = pattern(r"\b\d++(?: ?{time_units}|:\d\d)\b")
_BLOCK = re.compile("[\u2580-\u259f]")
_BARE_SPINNER_CHARACTERS = 16
_MAX_FORMS, _MAX_GROWTH = 24, 8
_LONGEST_PAUSE = 1.7


class _Animation(Struct):
    forms: list[tuple[float, str]]
    distinct_forms: int  # that it takes to be an animation
    at_rest: str  # how it looked before it began to move

    @classmethod
    def of(cls, first: str, distinct_forms: int) -> "_Animation":
        return cls([(-math.inf, first)], distinct_forms, first)

    @property
    def last_change(self) -> float:
        return self.forms[-1][0]

    @property
    def counts(self) -> bool:
        """Whether its numbers change: a timer rather than just a spinner."""
        return len({_numbers(form) for _, form in self.forms}) > 1

    def show(self, form: str, now: float) -> None:
        shown_at, shown = self.forms[-1]
        if form != shown:
            if now - shown_at > TIMING.animation_window:
                self.forms, self.at_rest = [(-math.inf, shown)], shown
            self.forms = [*self.forms[1 - _MAX_FORMS :], (now, form)]

    def is_running(self, now: float) -> bool:
        last_change = self.last_change
        if now - last_change >= max(TIMING.animation_frozen, _LONGEST_PAUSE):
            return False
        forms = [form for _, form in self.forms]
        times = [time for time, _ in self.forms if last_change - time < TIMING.animation_window]
        if len(times) < 2 or len(set(forms[-len(times) - 1 :])) < self.distinct_forms:
            return False
        if forms[-1] == self.at_rest and forms[-1] not in forms[1:-1]:
            return False
        in_its_cycle = forms[-1] in forms[1:-1]
        return now - last_change < (TIMING.animation_frozen if in_its_cycle else _longest_pause(times))


class Motion(Struct, dict=True):
    last_change: float = -math.inf  # of the screen's text
    last_new_text: float = -math.inf
    animations: dict[str, _Animation] = {}  # by the letters of their rows
    growth: list[float] = []  # when new text last came by itself
    title: _Animation = field(default_factory=lambda: _Animation.of("", 2))
    title_since: float = -math.inf  # when it took its words, or began to spin

    def __post_init__(self) -> None:
        self._screen: tuple[str, ...] = ()
        self._rows: dict[str, str] = {}  # by their letters
        self._running: tuple[float, list[str]] = (math.nan, [])  # the keys of the animations that ran at that time

    @property
    def last_growth(self) -> float:
        return self.growth[-1] if self.growth else -math.inf

    def start_from(self, frame: Frame) -> None:
        self._screen, self._rows = frame.rows, _by_letters(frame.rows)

    def without_text_of_the_past(self) -> "Motion":
        """Return a copy without the earlier forms of rows that have stopped, such as a field that showed a secret."""
        running = {key: each for key, each in self.animations.items() if each.is_running(self.last_change)}
        return Motion(self.last_change, self.last_new_text, running, self.growth, self.title, self.title_since)

    def note(self, frame: Frame, now: float, last_key: float, last_resize: float) -> None:
        self._note_title(frame.title, now)
        if self._screen == frame.rows:
            return
        self._screen, self.last_change, self._running = frame.rows, now, (math.nan, [])
        rows = _by_letters(frame.rows)
        echoing = now - last_key < TIMING.key_echo
        typed_in = _letters(frame.rows[frame.cursor_row]) if echoing else None
        changed = {key: row for key, row in rows.items() if self._rows.get(key) != row}
        artwork = sum(key.startswith("\0") for key in changed) > 2
        for key, row in changed.items():
            # What begins to move as the user types, such as a count of characters or matches, moves because of that.
            follows_keys = echoing and not (key in self.animations and self.animations[key].is_running(now))
            if key in self._rows and key != typed_in and not (follows_keys or (key.startswith("\0") and artwork)):
                self.animations.setdefault(key, _Animation.of(self._rows[key], 3)).show(row, now)
        if (
            any(key not in self._rows and not key.startswith("\0") for key in changed)
            and now - last_resize > TIMING.resize_text
        ):
            self.last_new_text = now
            if not echoing:
                self.growth = [*self.growth[1 - _MAX_GROWTH :], now]
        self._rows = rows
        self.animations = {key: animation for key, animation in self.animations.items() if key in rows}

    def animated_rows(self, now: float) -> list[tuple[str, bool]]:
        """Return each row that is animating, and whether its numbers change."""
        rows = [(self._rows[key], self.animations[key].counts) for key in self._running_keys(now)]
        logo = [(row, counts) for row, counts in rows if not counts and len(_BLOCK.findall(row)) >= 3]
        return [row for row in rows if row not in logo] if len(logo) > 1 else rows

    def is_animated(self, row: str, y: int, now: float) -> bool:
        """Whether `row`, which is row `y` of the screen, is animating."""
        return (_letters_and_text(row)[0] or f"\0{y}") in self._running_keys(now)

    def counts_down(self, row: str) -> bool:
        """Whether the last change of that row was only that a time in it grew shorter."""
        if not (animation := self.animations.get(_letters(row))) or len(animation.forms) < 2:
            return False
        (_, old), (_, new) = animation.forms[-2:]
        before, after = ([int(number[:9]) for number in _NUMBER.findall(form)] for form in (old, new))
        return _without_times(old) == _without_times(new) and after < before

    def title_spins(self, now: float) -> bool:
        return self.title.is_running(now)

    def is_streaming(self, now: float) -> bool:
        times = self._recent_growth()
        return len(times) >= 4 and now - times[-1] < _longest_pause(times)

    def may_still_stream(self, now: float, last_output: float) -> bool:
        """Whether text streamed in lately and the program still repaints, so that the stream may only be pausing."""
        times = [time for time in self.growth if now - time < TIMING.stream_pause]
        return len(times) >= 3 and now - last_output < max(_longest_pause(times[-4:]), 1.0)

    def _running_keys(self, now: float) -> list[str]:
        if self._running[0] != now:
            self._running = now, [key for key, animation in self.animations.items() if animation.is_running(now)]
        return self._running[1]

    def _recent_growth(self) -> list[float]:
        return [time for time in self.growth if self.growth[-1] - time < TIMING.animation_window]

    def _note_title(self, title: str, now: float) -> None:
        form = _NUMBER.sub("", title)
        if _letters(form) != _letters(self.title.at_rest):
            self.title, self.title_since = _Animation.of(form, 2), now
        elif form != self.title.forms[-1][1]:
            self.title_since = self.title_since if now - self.title.last_change < TIMING.animation_window else now
            self.title.show(form, now)


def _without_times(text: str) -> str:
    """Remove each time such as "9s" or "0:09", which a countdown changes."""
    return _TIME(DEFAULT).sub("", text)


def _longest_pause(times: list[float]) -> float:
    """Return how long after the last of these steps the next may still come."""
    return min(max(2.5 * max(later - earlier for earlier, later in pairwise(times)), 0.6), _LONGEST_PAUSE)


@lru_cache(maxsize=1024)
def _numbers(text: str) -> tuple[str, ...]:
    return tuple(_NUMBER.findall(text))


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)


@lru_cache(maxsize=4096)
def _letters_and_text(row: str) -> tuple[str, str]:
    row = " ".join((_TIME_OF_DAY(DEFAULT).sub("", row) if ":" in row else row).split())
    return _letters(row), row


def _by_letters(rows: tuple[str, ...]) -> dict[str, str]:
    """Index rows by their letters, or by their place if they are short and have none. Of equals, the last counts."""
    found = {}
    for y, (letters, row) in enumerate(map(_letters_and_text, rows)):
        if letters:
            found[letters] = row
        elif 0 < len(row) <= _BARE_SPINNER_CHARACTERS:
            found[f"\0{y}"] = row
    return found
