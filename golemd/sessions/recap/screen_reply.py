"""A program's last reply, read off its screen and history: what stands between the echo of the input and the prompt."""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from golemd.detect.profiles.profile import matches
from golemd.detect.snapshot import Composer, Scene, Snapshot
from golemd.drive.reply import unended_output
from golemd.protocol.model import LastReply
from golemd.protocol.text import squeeze
from golemd.sessions.transcript import has_open_line, lines_above_input
from golemd.terminal.bookmark import Bookmark
from golemd.terminal.screen import Screen
from golemd.vocabulary import pattern

_ECHO_CHARACTERS, _MAX_ECHO_LINES, _PINNED_ROWS = 40, 40, 4
_SURELY_KEPT_LINES = 2500  # a longer history may have lost its start
_MAX_ROWS = 50_000  # reading unpacks them, and holds up all other sessions
_LEAD = pattern(r"[^\w{message_marks}]*(?:{speakers}\W)?", re.IGNORECASE)  # before an agent's echo of a message


def echoes_of(composer: Composer, typed: str) -> list[str]:
    """Return the ends of the forms in which submitted text may stand on the screen later, the most telling first."""
    shown = composer.typed if composer.boxed else composer.line
    is_behind = bool(typed) and squeeze(typed).startswith(squeeze(composer.typed)) and not composer.ends_with(typed)
    forms = (squeeze(text)[-_ECHO_CHARACTERS:] for text in ("" if is_behind else shown, typed))
    return list(dict.fromkeys(filter(None, forms)))


class ScreenReply:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._bookmark: Bookmark | None = None
        self._above: tuple[int, str] | None = None  # how many lines stood above the input, and the last of them
        self._prompt = ""

    def mark(self, scene: Scene, typed: str) -> None:
        """Note where the screen stands at an Enter."""
        self.close()
        here = Composer.of(scene)
        if not (here.boxed or scene.frame.alternate_screen):  # those are redrawn at will
            self._bookmark = self._screen.bookmark()
            lines = self._lines(scene, self._bookmark)
            cursor_is_on_blank_line = not scene.frame.rows[scene.frame.cursor_row].strip()
            if cursor_is_on_blank_line:
                del lines[max(len(lines) - (len(scene.frame.rows) - scene.frame.cursor_row), 0) :]
            self._above = len(lines), "".join(lines[-1:])
            self._prompt = here.content.removesuffix(squeeze(here.typed or typed))

    def read(self, seen: Snapshot, scene: Scene, echoes: Sequence[str] | None, *, has_exited: bool) -> LastReply:
        """Return what follows the last input, which had these `echoes`. With None there has been no input."""
        bookmark = self._bookmark or self._screen.bookmark()
        if not self._bookmark:
            bookmark.close()  # so that all of the history is unread
        lines, start, is_cut = self._lines(scene, bookmark), None, bookmark.unread_rows > _MAX_ROWS
        if self._above and not (bookmark.is_lost or is_cut or scene.frame.alternate_screen):
            count, last = self._above
            start = count if "".join(lines[count - 1 : count] if count else ()) == last else None
        after = None if is_cut and self._bookmark else _after_echo(lines, echoes or (), start, scene)
        if after is None and start is not None:
            has_prompt_line = bool(self._prompt) and squeeze("".join(lines[start : start + 1])).startswith(self._prompt)
            after = start + has_prompt_line
        reply = lines[after or 0 :]
        if has_open_line(scene):
            line = scene.layout.cursor_line()[1]
            is_at_prompt = seen.state == "idle" and not has_exited
            reply.append(unended_output(line, self._prompt) if is_at_prompt else line)
        is_all_output = (
            echoes is None and not (is_cut or scene.frame.alternate_screen) and len(lines) < _SURELY_KEPT_LINES
        )
        is_whole = is_all_output if after is None else not _may_be_pinned(after, len(reply), scene)
        return LastReply(without_trailer("\n".join(map(str.rstrip, reply)), seen), "screen", not is_whole)

    def close(self) -> None:
        if self._bookmark:
            self._bookmark.close()
        self._bookmark, self._above, self._prompt = None, None, ""

    def _lines(self, scene: Scene, bookmark: Bookmark) -> list[str]:
        scrolled, carried = bookmark.read(_MAX_ROWS)
        return scrolled + lines_above_input(scene, carried)


def without_trailer(text: str, seen: Snapshot) -> str:
    """Drop the blank lines around a reply, and what the agent prints after each one, such as its duration."""
    lines, trailer = text.split("\n"), seen.profile.conversation.trailer if seen.profile else ""
    for row in _footer(seen):
        while lines and not squeeze(lines[-1]):
            lines.pop()
        if lines and lines[-1].rstrip() == row.rstrip():
            lines.pop()
    while lines and (not squeeze(lines[-1]) or matches(trailer, lines[-1])):
        lines.pop()
    return "\n".join(dropwhile(lambda line: not squeeze(line), lines))


def _footer(seen: Snapshot) -> list[str]:
    """Return, from the bottom up, the lines that are part of an idle agent's prompt, such as the files in its chat."""
    if not (seen.profile and (start := seen.profile.conversation.footer) and seen.state == "idle"):
        return []
    lines = [*takewhile(str.strip, reversed(lines_above_input(seen.scene, "")))]
    return next((lines[: n + 1] for n, line in enumerate(lines) if matches(start, line)), [])


def _may_be_pinned(after: int, reply_lines: int, scene: Scene) -> bool:
    """Whether the echo may be a heading that stays at the top of a full screen while the reply scrolls under it."""
    frame = scene.frame
    return frame.alternate_screen and after <= _PINNED_ROWS and reply_lines > frame.size.rows // 2


def _after_echo(lines: list[str], echoes: Sequence[str], start: int | None, scene: Scene) -> int | None:
    """Return the index of the line after the echo: the first one from `start` on, or else the last of all."""
    for echo in echoes:
        for index in range(len(lines) - 1, -1, -1) if start is None else range(start, len(lines)):
            if not (line := squeeze(lines[index])) or not (line.endswith(echo) or echo.endswith(line)):
                continue
            if not squeeze("".join(lines[max(index + 1 - _MAX_ECHO_LINES, 0) : index + 1])).endswith(echo):
                continue
            is_quoted = len(echo) < _ECHO_CHARACTERS and not _LEAD(scene.vocabulary).fullmatch(line[: -len(echo)])
            if not (scene.has_input_box and is_quoted):
                return index + 1
    return None
