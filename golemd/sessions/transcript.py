"""A session's output as readable text, with each finished line once.

Programs redraw, so the bytes do not say what is new. Each picture of the screen is lined up with the one before
instead. A line is finished when it has scrolled away, when the program has come to rest, or when it has stood
above the cursor for a while. An input box and what is under it never count.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from golemd.detect.snapshot import Scene, normalized
from golemd.sessions.alignment import align
from golemd.terminal.frame import width
from golemd.terminal.screen import Screen
from golemd.timing import TIMING

_DUE_ROWS, _MAX_TOOLBAR_ROWS = 500, 3
_LINED_UP_LINES, _REMEMBERED_LINES = 2000, 100
_ARTWORK = re.compile(r"[\s\u2500-\u259f]*")


@dataclass
class _Line:
    text: str
    blanks_before: int
    since: float
    told: bool = False
    erased: float = math.inf  # it is remembered for a moment, since it may be about to be drawn again

    @cached_property
    def key(self) -> str:
        return normalized(self.text) or self.text


@dataclass
class _Page:
    """What is known of the primary screen, or of the alternate one."""

    lines: list[_Line] = field(default_factory=list)
    above: list[_Line] = field(default_factory=list)  # those that a program scrolled away itself, and may bring back

    def turn_to(self, lines: list[_Line], in_history: int, now: float, *, repainted: bool) -> list[_Line]:
        """Pass on to each line what is known of it. Returns those that left the top without entering the history."""
        before = self.above + [line for line in self.lines if now - line.erased < TIMING.line_erased]
        after = lines[-_LINED_UP_LINES:] if repainted else lines[:_LINED_UP_LINES]
        old, new = [line.key for line in before], [line.key for line in after]
        top, pairs = align(old, new, len(self.above), scrolled=not repainted)
        for later, earlier in pairs.items():
            after[later].told = before[earlier].told
            if after[later].text == before[earlier].text:
                after[later].since = before[earlier].since
        if pairs and (repainted or self.above) and before[pairs[min(pairs)]].told:
            for line in lines[: len(lines) - len(after) if repainted else 0] + after[: min(pairs)]:
                line.told = True  # older text has been printed again, or a heading repeats it
        kept = set(pairs.values())
        gone = [line for at, line in enumerate(before[:top]) if at not in kept]
        erased = before[max(kept, default=top - 1) + 1 :] if len(after) - 1 == max(pairs, default=-1) else []
        for line in erased:
            line.erased = min(line.erased, now)
        self.above = [] if in_history else gone[-_REMEMBERED_LINES:]
        self.lines = lines[in_history:] + [line for line in erased if line.told]
        return gone


class Transcript:
    """The text that follows what is on the screen now. Close it when done."""

    def __init__(self, screen: Screen, scene: Scene) -> None:
        self._bookmark = screen.bookmark()
        self._pages = {False: _Page(), True: _Page()}  # by whether on the alternate screen
        self.awaited_echo = ""  # the end of a message that was just submitted, without blanks
        self._text: list[str] = []
        self._open_line = ""  # told already, without its end
        self.follow(scene, 0, at_rest=True)
        self._text.clear()

    @property
    def is_due(self) -> bool:
        return self._bookmark.unread_rows > _DUE_ROWS

    @property
    def untold_lines(self) -> list[str]:
        """What is new on the screen, finished or not."""
        return [line.text for page in self._pages.values() for line in page.lines if not line.told]

    def take(self) -> str:
        text, self._text = "".join(self._text), []
        return text

    def follow(self, scene: Scene, now: float, *, at_rest: bool = False) -> None:
        frame = scene.frame
        was_cleared, (scrolled, carried) = self._bookmark.is_lost, self._bookmark.read()
        self._bookmark.advance()
        past = _lines(scrolled, now)
        rows = lines_above_input(scene, carried)
        lines = past + _lines([""] * _trailing_blanks(scrolled) + rows, now)
        gone = self._pages[frame.alternate_screen].turn_to(lines, len(past), now, repainted=was_cleared)
        if self.awaited_echo:
            self._note_echo(lines)
            self.awaited_echo *= not at_rest
        full_screen = frame.alternate_screen or scene.has_input_box
        finished = gone + past
        for line in lines[len(past) :] if at_rest or not full_screen else ():
            if not (at_rest or line.told or now - line.since >= TIMING.line_finished):
                break
            finished.append(line)
        for line in finished:
            self._tell(line, tidy=full_screen or len(line.text) >= frame.size.cols - 1)

    def tell_open_line(self, scene: Scene) -> None:
        """Add the prompt or question that the cursor stands behind. Its end follows when it has one."""
        line = scene.layout.cursor_line()[1] if has_open_line(scene) else ""
        if line.strip() and line.rstrip() != self._open_line.rstrip():
            self._text.append(self._continuation(line))
            self._open_line = line

    def finish(self, scene: Scene, now: float) -> None:
        self.follow(scene, now, at_rest=True)
        self.tell_open_line(scene)
        if self._open_line:
            self._text.append("\n")
            self._open_line = ""

    def close(self) -> None:
        self._bookmark.close()

    def _note_echo(self, lines: list[_Line]) -> None:
        """Count what follows the echo as new, even if the message before got the very same reply."""
        for at, line in enumerate(lines):
            if not line.told and self.awaited_echo in "".join(line.text.split()):
                for later in lines[at:]:
                    later.told = False
                return

    def _tell(self, line: _Line, *, tidy: bool) -> None:
        if line.told:
            return
        line.told = True
        if tidy and _ARTWORK.fullmatch(line.text):
            return
        blanks = 0 if self._open_line else min(line.blanks_before, 1) if tidy else line.blanks_before
        self._text.append("\n" * blanks + self._continuation(line.text) + "\n")
        self._open_line = ""

    def _continuation(self, text: str) -> str:
        if text.startswith(self._open_line.rstrip()):
            return text[len(self._open_line) :]
        return "\n" + text


def has_open_line(scene: Scene) -> bool:
    frame = scene.frame
    if frame.alternate_screen or scene.has_input_box:
        return False
    below = scene.layout.filled_below(frame.cursor_row)
    return not below or _is_toolbar(scene, below)


def _is_toolbar(scene: Scene, below: list[int]) -> bool:
    """Whether the rows under a line editor's prompt are only its status, which it keeps at the foot of the screen."""
    frame = scene.frame
    is_editing = frame.bracketed_paste and frame.cursor_visible and bool(frame.before_cursor.strip())
    if not is_editing or below[0] < len(frame.rows) - _MAX_TOOLBAR_ROWS:
        return False
    return below[0] > frame.cursor_row + 2 or all(scene.layout.style_at(y, 0).fill for y in below)


def lines_above_input(scene: Scene, carried: str) -> list[str]:
    """Return the screen's lines, down to where the user types."""
    frame, layout, field = scene.frame, scene.layout, scene.field
    stop = len(layout.rows)
    if field and field.boxed:
        stop = field.first_row
        while stop and (not (row := layout.rows[stop - 1]).content or row.indent > frame.size.cols // 2):
            stop -= 1  # hints are set flush right above the box
    elif has_open_line(scene) and (frame.before_cursor.strip() or frame.rows[frame.cursor_row]):
        stop = layout.cursor_line()[0]
    rows = [row.raw for row in layout.rows] if frame.alternate_screen else frame.rows
    lines, line = [], carried
    for y in range(stop):
        if y in frame.wrapped and not frame.alternate_screen:
            line += rows[y] + " " * (frame.size.cols - width(rows[y]) - (width(rows[min(y + 1, stop - 1)][:1]) == 2))
        else:
            lines.append(line + rows[y])
            line = ""
    return lines


def _lines(texts: Sequence[str], now: float) -> list[_Line]:
    lines, blanks = [], 0
    for text in map(str.rstrip, texts):
        if text:
            lines.append(_Line(text, blanks, now))
        blanks = 0 if text else blanks + 1
    return lines


def _trailing_blanks(texts: list[str]) -> int:
    return next((count for count, text in enumerate(reversed(texts)) if text.strip()), len(texts))
